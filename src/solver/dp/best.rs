//! The recurrence for outcomes, distances, scores and possible results: the best of what the arrows lead to.

use std::ops::Range;

use super::affine::Affine;
use super::cells::Recurrence;
use super::history::History;
use super::kinds::Kind;
use super::plan::SHORT_RUN;
use super::records::Records;
use super::slide::{Slider, append_copies, is_short_slide};
use super::table::Stretch;
use super::terms::Term;
use super::trace::{Arrow, Stencil, Target, Verdict};
use super::window::{Shape, Windows};
use crate::solver::scale::Scale;

/// A stretch with no more cells than this does not repay making a history.
const SHORT_STRETCH: i64 = 48;
/// Where stretches are shorter than this as a rule, the ends of runs jump about.
const LONG_ROW: f64 = 8.0;
/// Runs with further strides or shapes are taken pick by pick.
const MAX_STRIDES: usize = 6;
const MAX_SHAPES: usize = 32;

pub struct Best<K: Kind> {
    range_folds: bool,
    /// For each stride of a run, and each of `again` and not, that has been met.
    records: Vec<((usize, bool), Records)>,
    windows: Vec<Windows<K>>,
    /// Which of the windows each arrow of each lane uses in this stretch.
    assigned: Vec<Vec<Option<usize>>>,
    /// A moving average of the lengths of the stretches.
    mean_length: f64,
    slider: Slider<K>,
    history: Option<History<K::Value>>,
    used_history: bool,
}

/// The cells so far, and the index of the first.
type Earlier<'a, K> = (&'a [<K as Kind>::Value], i64);

impl<K: Kind> Best<K> {
    /// Whether the best move of a run is the move to its best child.
    const HAS_RECORDS: bool = matches!(K::SCALE, Scale::Outcome | Scale::Remoteness);

    pub fn new(range_folds: bool) -> Best<K> {
        let (records, windows, assigned) = Default::default();
        Best {
            range_folds,
            records,
            windows,
            assigned,
            mean_length: LONG_ROW,
            slider: Slider::new(),
            history: None,
            used_history: false,
        }
    }

    /// Gives each long run of the stretch windows of its own, and the same as before where it can.
    fn assign_windows(&mut self, stretch: &Stretch) {
        self.mean_length += (stretch.length.min(SHORT_STRETCH) as f64 - self.mean_length) / 16.0;
        let (mut taken, is_jumpy): (u64, bool) = (0, self.mean_length < LONG_ROW);
        self.assigned.resize_with(stretch.lanes.len(), Vec::new);
        for (stencil, assigned) in stretch.lanes.iter().zip(&mut self.assigned) {
            assigned.clear();
            assigned.extend(stencil.arrows.iter().map(|arrow| {
                let long = arrow.picks.at.max(arrow.picks.after(stretch.length - 1)) >= SHORT_RUN;
                // Records take any range in a few hops, but in a long row a window that only moves up is faster.
                let rises = || arrow.span(0).zip(arrow.span(1)).is_some_and(|(now, next)| now.1 <= next.1);
                let suits = !Self::HAS_RECORDS || stretch.lanes.len() == 1 && !is_jumpy && rises();
                let shape = (self.range_folds && long && suits).then(|| Shape::of(arrow, stencil.terms(arrow)))??;
                let free = (0..self.windows.len()).find(|&at| taken >> at & 1 == 0 && self.windows[at].shape == shape);
                let at = Some(free.unwrap_or(self.windows.len())).filter(|&at| at < MAX_SHAPES)?;
                self.windows.extend(free.is_none().then(|| Windows::new(shape)));
                taken |= 1 << at;
                Some(at)
            }));
        }
    }

    /// The value of one arrow that has no windows.
    #[inline(always)]
    fn arrow(
        &mut self,
        stretch: &Stretch,
        (arrow, terms): (&Arrow, &[Term]),
        step: i64,
        earlier: Earlier<K>,
    ) -> K::Value {
        let (cells, base) = earlier;
        let cell = match arrow.target {
            Target::Cell(cell) => cell,
            Target::Ended(ending) => return K::through(K::ended(ending), arrow.again, 0),
            Target::Outside | Target::Nothing => return K::UNKNOWN,
        };
        let (first, picks) = (cell.after(step) - base, arrow.picks.after(step));
        if picks >= SHORT_RUN && self.range_folds && Self::HAS_RECORDS {
            let ends = [first, first + picks * cell.per_pick].map(|end| end as usize);
            let key = (cell.per_pick.unsigned_abs().max(1) as usize, arrow.again);
            if let Some(best) = self.best_in(key, cells, ends[0].min(ends[1]), ends[0].max(ends[1])) {
                return K::through(cells[best], arrow.again, 0);
            }
        }
        (0..picks + 1).fold(K::worst(), |best, pick| {
            let mut gain = 0;
            if K::SCALE == Scale::Score {
                let terms = terms.iter().map(|term| term.value(step, pick, stretch.data));
                gain = terms.fold(arrow.gain.value(step, pick), i64::wrapping_add);
            }
            K::best(best, K::through(cells[(first + pick * cell.per_pick) as usize], arrow.again, gain))
        })
    }

    /// Adds one arrow's moves at these steps, in order, to as many cells at the end of `cells`.
    #[inline(always)]
    fn add(
        &mut self,
        stretch: &Stretch,
        (lane, number): (usize, usize),
        steps: Range<i64>,
        (cells, base): (&mut [K::Value], i64),
    ) {
        let stencil = &stretch.lanes[lane];
        let arrow = (&stencil.arrows[number], stencil.terms(&stencil.arrows[number]));
        if let Some(at) = self.assigned[lane][number] {
            return self.windows[at].apply(arrow, stretch, steps, (cells, base));
        }
        for (own, step) in (cells.len() - (steps.end - steps.start) as usize..).zip(steps) {
            cells[own] = K::best(cells[own], self.arrow(stretch, arrow, step, (&cells[..own], base)));
        }
    }

    /// Which of the cells `low`, `low + stride`, ... `high` is the best to move to.
    fn best_in(&mut self, key: (usize, bool), cells: &[K::Value], low: usize, high: usize) -> Option<usize> {
        let known = self.records.iter().position(|(other, _)| *other == key);
        if known.is_none() && self.records.len() == MAX_STRIDES {
            return None;
        }
        let at = known.unwrap_or_else(|| {
            self.records.push((key, Records::new(key.0)));
            self.records.len() - 1
        });
        Some(self.records[at].1.best(low, high, |index| K::through(cells[index], key.1, 0)))
    }

    /// One lane's cells. An arrow that leads only to cells before the batch is done for the whole batch at once.
    fn append_row(&mut self, cells: &mut Vec<K::Value>, base: i64, stretch: &Stretch, steps: Range<i64>) {
        let (stencil, start) = (&stretch.lanes[0], cells.len());
        append_copies(cells, (steps.end - steps.start) as usize, K::worst());
        let is_before = |arrow: &Arrow| arrow.span(steps.end - 1).is_none_or(|(_, last)| last < base + start as i64);
        let (before, batch) = cells.split_at_mut(start);
        let short = stencil.arrows.iter().filter(|arrow| is_before(arrow) && is_short_slide(arrow));
        self.slider.apply_short(short, stencil, steps.start, (before, base), batch, stretch.data);
        let mut within: Vec<usize> = Vec::new();
        for (number, arrow) in stencil.arrows.iter().enumerate() {
            let (before, batch) = cells.split_at_mut(start);
            if !is_before(arrow) {
                within.push(number);
            } else if !is_short_slide(arrow)
                && !self.slider.apply_long(
                    arrow,
                    stencil.terms(arrow),
                    steps.start,
                    (before, base),
                    batch,
                    stretch.data,
                )
            {
                self.add(stretch, (0, number), steps.clone(), (cells, base));
            }
        }
        if let [only] = within[..] {
            return self.add(stretch, (0, only), steps, (cells, base));
        }
        for (own, step) in (start..).zip(steps).take_while(|_| !within.is_empty()) {
            for &number in &within {
                self.add(stretch, (0, number), step..step + 1, (&mut cells[..=own], base));
            }
        }
    }
}

/// The value of a cell before any of its moves is added.
#[inline(always)]
fn without_moves<K: Kind>(stencil: &Stencil, step: i64) -> K::Value {
    match stencil.verdict {
        Verdict::Ended(ending) => K::ended(ending.after(step)),
        Verdict::Unknown => K::UNKNOWN,
        Verdict::Moves => K::worst(),
    }
}

impl<K: Kind> Recurrence for Best<K> {
    type Value = K::Value;
    const UNKNOWN: K::Value = K::UNKNOWN;
    const REPEATS: bool = !matches!(K::SCALE, Scale::Score);

    fn append(&mut self, cells: &mut Vec<K::Value>, base: i64, stretch: &Stretch, steps: Range<i64>) {
        if steps.start == 0 {
            self.assign_windows(stretch);
        }
        if steps.start == 0 && self.range_folds {
            let worthwhile = stretch.length * stretch.lanes.len() as i64 > SHORT_STRETCH && stretch.reach > 0;
            self.history = (worthwhile && stretch.is_uniform()).then(|| History::new::<K>(stretch, cells)).flatten();
        }
        if let Some(history) = &mut self.history {
            self.used_history = true;
            return history.append(cells, steps.count());
        }
        match stretch.lanes {
            [Stencil { verdict: Verdict::Moves, .. }] => self.append_row(cells, base, stretch, steps),
            [only @ Stencil { verdict: Verdict::Unknown | Verdict::Ended(Affine { per_step: 0, .. }), .. }] => {
                append_copies(cells, steps.count(), without_moves::<K>(only, 0));
            }
            lanes => {
                for (step, lane) in steps.flat_map(|step| (0..lanes.len()).map(move |lane| (step, lane))) {
                    cells.push(without_moves::<K>(&lanes[lane], step));
                    for number in 0..lanes[lane].arrows.len() {
                        self.add(stretch, (lane, number), step..step + 1, (cells, base));
                    }
                }
            }
        }
    }

    fn depth(value: K::Value) -> i64 {
        K::depth(value)
    }

    fn delayed(value: K::Value, moves: i64) -> K::Value {
        K::delayed(value, moves)
    }

    fn forget(&mut self) {
        self.records.iter_mut().for_each(|(_, records)| records.clear());
    }

    fn folds_ranges(&self) -> bool {
        self.used_history || !self.records.is_empty() || !self.windows.is_empty() || self.slider.has_folded
    }
}
