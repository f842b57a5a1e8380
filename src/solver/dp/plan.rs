//! Guesses from sample moves in which order to solve a box, and along which axis. A sweep checks every guess as it
//! goes, so a wrong one costs only time.

use super::affine::FURTHEST;
use super::dp_box::{Order, Skew, steps_within};
use super::invariant::Invariant;
use super::sample::{Sample, Step, reach};
use super::trace::{Stencil, Target, Tracer, Walk};

const MAX_LANES: f64 = 4096.0;
/// With this few lanes the axis goes first if it can, so that the sweep may find a period.
const FEW_LANES: f64 = 64.0;

/// Rough times in nanoseconds: for one traced instruction, for one instruction or one move in a kernel, and for applying
/// a stencil's move to one cell with vector instructions, without them, or as a fold over a long run.
pub const TRACED_INSTRUCTION: f64 = 3.0;
const COMPILED_INSTRUCTION: f64 = 0.1;
pub const COMPILED_MOVE: f64 = 1.5;
const VECTOR_MOVE: f64 = 0.4;
const SCALAR_MOVE: f64 = 4.0;
const RANGE_FOLD: f64 = 12.0;
/// A run with no more picks than this is taken pick by pick.
pub const SHORT_RUN: i64 = 16;

#[derive(Clone, Debug)]
pub struct Plan {
    /// See [`Sample::drifts`].
    drifts: Vec<[bool; 2]>,
    /// Some branch leads back to its own position, which only the backup rule of chance allows.
    pub self_loops: bool,
    /// How many moves a position has on average.
    pub moves: f64,
    /// How many instructions it takes to trace them.
    instructions: f64,
    /// The order for a compiled kernel.
    pub order: Order,
    /// The same without a coordinate that follows from the others.
    pub reduced: Option<(Invariant, Order)>,
    /// The best way to sweep with stencils along a coordinate, and along a diagonal.
    pub straight: Option<StencilPlan>,
    pub skewed: Option<StencilPlan>,
}

#[derive(Clone, Debug)]
pub struct StencilPlan {
    pub order: Order,
    /// No move stays within its row.
    pub rows_apart: bool,
    /// The moves of some stretch are not translates of each other.
    pub stretching: bool,
    /// The time for each cell that goes into tracing, and into applying the stencils.
    pub tracing: f64,
    pub applying: f64,
}

impl StencilPlan {
    pub fn time(&self) -> f64 {
        self.tracing + self.applying
    }
}

pub fn cells(bounds: &[(i64, i64)]) -> f64 {
    bounds.iter().map(|&(low, high)| (high - low + 1) as f64).product()
}

/// `whole` is the range of each coordinate, `asked` the box around the starts, and `tried` has the points at which
/// earlier plans went wrong. There is no plan if the tracer runs out of patience.
pub fn plan(tracer: &mut Tracer, whole: &[(i64, i64)], asked: &[(i64, i64)], tried: &[Vec<i64>]) -> Option<Plan> {
    let sample = Sample::new(tracer, whole, asked, tried)?;
    let mut steps: Vec<Step> = sample.steps.iter().copied().collect();
    let self_loops = steps.extract_if(.., |step| *step == Step::default()).count() > 0;
    let (Sample { bounds, points, .. }, mut moves) = (&sample, (sample.arrows / sample.traces) as f64);
    let order = loop_order(&steps, bounds, None)?;
    let reduce = |guess: Invariant| Some((guess, loop_order(&steps, bounds, Some(guess.coordinate))?));
    let reduced = Invariant::guesses(&steps, bounds).into_iter().find_map(reduce);
    let instructions = sample.work_per_trace(tracer) as f64;
    let rating: u64 = 2 * points.len() as u64 * sample.work_per_trace(tracer);
    let is_worth_rating = !points.is_empty() && !sample.is_costly(tracer);
    let mut rated = |axis: usize, skew: Option<Skew>| {
        let (order, rows_apart) = stencil_order(&signs(&steps, axis, skew), axis, bounds)?;
        (is_worth_rating && tracer.work + rating <= tracer.patience && (rows_apart || skew.is_none()))
            .then(|| rate(tracer, points, bounds, Order { skew, ..order }, rows_apart))
            .filter(|_| tracer.work < tracer.patience)
    };
    // Many lanes have neither vector instructions nor a sliding window each.
    let lanes = |Order { digits, axis, .. }: &Order| {
        digits[axis + 1..].iter().map(|&(at, _)| cells(&bounds[at..=at])).product::<f64>()
    };
    let cost = |plan: &StencilPlan| plan.tracing + if lanes(&plan.order) > FEW_LANES { SCALAR_MOVE } else { 0.0 };
    let axes = 0..whole.len();
    let straight = axes.clone().filter_map(|axis| rated(axis, None)).min_by(|a, b| cost(&a.0).total_cmp(&cost(&b.0)));
    let mut skewed = None;
    if straight.as_ref().is_none_or(|(plan, _)| !plan.rows_apart && plan.order.axis > 0) {
        let diagonals = axes.clone().flat_map(|axis| (axis + 1..axes.end).map(move |coordinate| (axis, coordinate)));
        let skews = diagonals.flat_map(|(axis, coordinate)| [-1, 1].map(|slope| (axis, Skew { coordinate, slope })));
        skewed =
            skews.filter_map(|(axis, skew)| rated(axis, Some(skew))).min_by(|a, b| a.0.time().total_cmp(&b.0.time()));
    }
    let [straight, skewed] =
        [straight, skewed].map(|rated| rated.inspect(|rated| moves = rated.1).map(|rated| rated.0));
    Some(Plan { drifts: sample.drifts, self_loops, moves, instructions, order, reduced, straight, skewed })
}

impl Plan {
    /// See [`reach`].
    pub fn bounds(&self, tracer: &mut Tracer, whole: &[(i64, i64)], asked: &[(i64, i64)]) -> Vec<(i64, i64)> {
        reach(tracer, &self.drifts, whole, asked)
    }

    /// The time that a kernel takes for each cell.
    pub fn compiled_time(&self) -> f64 {
        (COMPILED_MOVE * (self.moves + 1.0)).max(COMPILED_INSTRUCTION * self.instructions)
    }
}

/// The distinct directions of the steps, after any skew.
fn signs(steps: &[Step], axis: usize, skew: Option<Skew>) -> Vec<Step> {
    let mut signs = steps.to_vec();
    for step in &mut signs {
        if let Some(Skew { coordinate, slope }) = skew {
            step[coordinate] += slope * step[axis];
        }
        step.iter_mut().for_each(|change| *change = change.signum());
    }
    signs.sort_unstable();
    signs.dedup();
    signs
}

/// An order for nested loops. Coordinates that move by little go outside, so that few rows are kept, and of those
/// that the order does not need, the longest goes inside.
fn loop_order(steps: &[Step], bounds: &[(i64, i64)], left_out: Option<usize>) -> Option<Order> {
    let mut sorter = Sorter { open: steps.iter().collect(), digits: Vec::new() };
    let mut rest: Vec<usize> = (0..bounds.len()).filter(|&coordinate| Some(coordinate) != left_out).collect();
    rest.sort_by_cached_key(|&coordinate| steps.iter().map(|step| step[coordinate].abs()).max());
    sorter.take_useful(&mut rest);
    sorter.open.is_empty().then_some(())?;
    rest.sort_by_key(|&coordinate| bounds[coordinate].1 - bounds[coordinate].0);
    sorter.digits.extend(rest.into_iter().map(|coordinate| (coordinate, 1)));
    Some(Order { axis: sorter.digits.len() - 1, digits: sorter.digits, skew: None })
}

/// An order along `axis` that every step goes back in, and whether the digits before the axis see to that alone.
fn stencil_order(steps: &[Step], axis: usize, bounds: &[(i64, i64)]) -> Option<(Order, bool)> {
    let size = |coordinate: usize| cells(&bounds[coordinate..=coordinate]);
    let others = cells(bounds) / size(axis);
    let attempt = |axis_first: bool| {
        let mut sorter = Sorter { open: steps.iter().collect(), digits: Vec::new() };
        let mut rest: Vec<usize> = (0..bounds.len()).filter(|&coordinate| coordinate != axis).collect();
        if !axis_first {
            sorter.take_useful(&mut rest);
        }
        let rows_apart = sorter.open.is_empty() && !axis_first;
        if rows_apart {
            sorter.digits.extend(rest.drain(..).map(|coordinate| (coordinate, 1)));
        }
        let place = sorter.digits.len();
        sorter.take(axis)?;
        sorter.take_useful(&mut rest);
        sorter.digits.extend(rest.into_iter().map(|coordinate| (coordinate, 1)));
        let lanes: f64 = sorter.digits[place + 1..].iter().map(|&(coordinate, _)| size(coordinate)).product();
        (sorter.open.is_empty() && lanes <= MAX_LANES)
            .then_some((Order { digits: sorter.digits, axis: place, skew: None }, rows_apart))
    };
    let axis_first = others <= FEW_LANES && others < size(axis);
    attempt(axis_first).or_else(|| attempt(!axis_first))
}

/// Builds a dictionary order digit by digit. Any digit that no open step goes forwards in will do next.
struct Sorter<'s> {
    /// The steps that leave every digit so far as it is.
    open: Vec<&'s Step>,
    digits: Vec<(usize, i64)>,
}

impl Sorter<'_> {
    fn take(&mut self, coordinate: usize) -> Option<()> {
        let sign = [1, -1].into_iter().find(|sign| self.open.iter().all(|step| step[coordinate] * sign <= 0))?;
        self.open.retain(|step| step[coordinate] == 0);
        self.digits.push((coordinate, sign));
        Some(())
    }

    fn take_useful(&mut self, rest: &mut Vec<usize>) {
        let mut taken = |coordinate: &usize| {
            self.open.iter().any(|step| step[*coordinate] != 0) && self.take(*coordinate).is_some()
        };
        while let Some(at) = rest.iter().position(&mut taken) {
            rest.remove(at);
        }
    }
}

/// Averages over sample points. Also returns the number of moves.
fn rate(
    tracer: &mut Tracer,
    points: &[Vec<i64>],
    bounds: &[(i64, i64)],
    order: Order,
    rows_apart: bool,
) -> (StencilPlan, f64) {
    let (forward, mut stencil) = (order.direction(), Stencil::default());
    let backward: Vec<i64> = forward.iter().map(|change| -change).collect();
    let (mut work, mut moves, mut applying, mut stretching) = (0.0, 0.0, 0.0, false);
    // A point on a face is likelier than most to have a stencil of its own.
    let is_inner = |point: &&Vec<i64>| [&forward, &backward].iter().all(|way| steps_within(bounds, point, way) > 0);
    let inner: Vec<&Vec<i64>> = points.iter().filter(is_inner).collect();
    let points = if inner.is_empty() { points.iter().collect() } else { inner };
    for &point in &points {
        let (before, mut length) = (tracer.work, 1);
        for direction in [&backward, &forward] {
            let steps = steps_within(bounds, point, direction).clamp(0, FURTHEST);
            let steps = tracer.trace(&Walk { point, direction, steps, bounds }, &mut stencil);
            length += steps;
            for (arrow, target) in stencil.arrows.iter().zip(stencil.targets.chunks(point.len())) {
                let slides =
                    arrow.picks.per_step == 0 && target.iter().map(|to| &to.per_step).eq(&direction[..point.len()]);
                stretching |= steps > 0 && !slides && matches!(arrow.target, Target::Cell(_));
                let (picks, each) =
                    (arrow.picks.at as f64 + 1.0, if slides && rows_apart { VECTOR_MOVE } else { SCALAR_MOVE });
                moves += picks;
                applying += if arrow.picks.at < SHORT_RUN { picks * each } else { RANGE_FOLD };
            }
        }
        work += (tracer.work - before) as f64 / length as f64;
    }
    let [work, moves, applying] = [work, moves, applying].map(|total| total / (2 * points.len()) as f64);
    (StencilPlan { order, rows_apart, stretching, tracing: work * TRACED_INSTRUCTION, applying }, moves)
}
