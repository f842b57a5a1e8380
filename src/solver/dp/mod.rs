//! Dynamic programming (DP) over a dense table.
//!
//! Where the state is a few counters, it finds an order in which every move leads to an earlier position, and sweeps
//! a box of positions in that order, in one of two ways:
//!
//! - With *stencils*. One trace of the rules gives the moves of a whole stretch of positions, and the table applies them
//!   with vector instructions, range folds or a period.
//! - With a [compiled] kernel, which runs the rules at each position.
//!
//! The box has positions that play cannot reach, where the rules may fault. Those cells are unknown, as is every cell
//! that leads to one, and a question about an unknown cell is left to search.

mod affine;
mod best;
mod cells;
pub mod compiled;
mod dp_box;
mod history;
mod invariant;
mod kernel;
mod kinds;
mod mex;
mod pieces;
mod plan;
mod planes;
mod planner;
mod records;
mod sample;
mod script;
mod slide;
mod sweep;
mod table;
mod terms;
mod trace;
mod window;

pub use planner::DpPlanner;
pub use table::Shortcuts;

use crate::compiler::ir::Data;
use crate::game::{GameValue, Measure};
use crate::solver::scale::Scale;
use crate::support::budget::Budget;
use compiled::{BottomUp, Format};
use dp_box::{Derived, DpBox};
use sweep::Sweep;
use table::{Cell, Restart};

/// A state with more numbers than this has too sparse a box.
pub const MAX_COORDINATES: usize = 6;
/// How often a sweep may start again in another way before DP gives up.
const MAX_RESTARTS: u32 = 12;
/// A table of more cells than this is swept again for an earlier cell, rather than kept whole.
const MAX_KEPT: i64 = 1 << 28;
/// A sweep that would take more advances than this, which is hours, gives up.
const MAX_SLICES: i64 = 1 << 16;
/// When a start lies outside the box, the box grows by about this factor.
const GROWTH: f64 = 16.0;
/// A sweep goes beyond the cell that was asked by at most this share of the bytes of a rolling window, in cells.
const LOOKAHEAD_SHARE: i64 = 128;
/// A box with more than two sides longer than this is likely to be sparse.
const SHORT_SIDE: i64 = 2;
/// Stencils cannot make up for a box that is this many times as large as a kernel's.
const STENCILS_GAIN: i64 = 16;

/// The DP of one case for one measure.
pub struct Dp {
    measure: Measure,
    data: Data,
    /// The range of each coordinate.
    whole: Vec<(i64, i64)>,
    /// A box around the starts asked so far.
    asked: Vec<(i64, i64)>,
    pass: Option<Pass>,
    /// There is no sweep for the box `asked`.
    refused: bool,
    /// A sweep may leave out the rows before the first move.
    skips_rows: bool,
    restarts: u32,
    options: Options,
}

#[derive(Clone)]
pub struct Options {
    pub alone: bool,
    pub shortcuts: Shortcuts,
    /// Use the DP wherever that is possible, even if search would be faster.
    pub eager: bool,
    pub budget: Budget,
}

/// A sweep through a box.
struct Pass {
    dp_box: DpBox,
    table: Table,
    /// For one cell.
    estimate: Estimate,
}

enum Table {
    Stencils(Scale, Sweep),
    Compiled(Box<BottomUp>),
}

pub enum DpStep {
    Answer(GameValue),
    Unfinished,
    Impossible,
}

/// How large a sweep would be.
#[derive(Clone, Copy)]
pub struct Estimate {
    /// About how many nanoseconds it takes.
    pub time: f64,
    /// Whether it may be much faster than that, by a period or by bit planes.
    pub has_shortcut: bool,
    /// Whether play is likely to reach only a small part of the box.
    pub sparse: bool,
}

impl Pass {
    #[inline]
    fn solved(&self) -> i64 {
        match &self.table {
            Table::Stencils(_, sweep) => sweep.solved,
            Table::Compiled(sweep) => sweep.solved,
        }
    }

    #[inline]
    fn cell(&self, index: i64, alone: bool) -> Cell<GameValue> {
        match &self.table {
            Table::Stencils(scale, sweep) => match sweep.table.cell(index) {
                Cell::Known(value) => Cell::Known(scale.game_value(value, alone)),
                Cell::Unknown => Cell::Unknown,
                Cell::Dropped => Cell::Dropped,
            },
            Table::Compiled(sweep) => sweep.cell(index),
        }
    }
}

impl Dp {
    pub fn answers(measure: Measure) -> bool {
        Format::new(measure, false, 0.0).is_some()
    }

    /// `usual` is a start that is likely to be asked about, or to lie beyond those that are.
    pub fn new(measure: Measure, data: Data, whole: Vec<(i64, i64)>, usual: &[i64], options: Options) -> Dp {
        let asked = usual[..whole.len()].iter().map(|&at| (at, at)).collect();
        Dp { measure, data, whole, asked, pass: None, refused: false, skips_rows: true, restarts: 0, options }
    }

    /// The value of a point, if the table holds it already.
    #[inline]
    pub fn known(&self, point: &[i64]) -> Option<GameValue> {
        let pass = self.pass.as_ref()?;
        let index = pass.dp_box.index(point).filter(|&index| index < pass.solved())?;
        if let Cell::Known(value) = pass.cell(index, self.options.alone) { Some(value) } else { None }
    }

    /// The size of the constants and parameters that the rules read.
    pub fn data_words(&self) -> usize {
        self.data.words().len()
    }

    /// Whether a cell may have been solved without listing all its moves.
    #[inline]
    pub fn cuts(&self) -> bool {
        matches!(&self.pass, Some(Pass { table: Table::Compiled(sweep), .. }) if sweep.cuts)
    }

    /// Gets ready to answer for `point`, and says how much is left to solve. `None` if it cannot be done.
    pub fn prepare(&mut self, planner: &mut DpPlanner, point: &[i64]) -> Option<Estimate> {
        let was_asked = || self.asked.iter().zip(point).all(|((low, high), at)| low <= at && at <= high);
        if self.restarts >= MAX_RESTARTS || self.refused && was_asked() {
            return None;
        }
        if self.pass.as_ref().is_none_or(|pass| pass.dp_box.index(point).is_none()) {
            // Starts that differ in the invariant need the whole box.
            let derived = self.pass.as_ref().and_then(|pass| pass.dp_box.derived);
            self.options.shortcuts.invariants &= derived.is_none_or(|it| it.invariant.value(point) == it.value);
            self.cover(point);
            self.pass = self.new_pass(planner, point);
            self.refused = self.pass.is_none();
        }
        let pass = self.pass.as_ref()?;
        let cells = (pass.dp_box.index(point)? - pass.solved()).max(0) as f64;
        Some(Estimate { time: cells * pass.estimate.time, ..pass.estimate })
    }

    /// Widens the box of starts, with room to spare so that it is seldom widened again.
    fn cover(&mut self, point: &[i64]) {
        let grows = self.pass.is_some() || self.refused;
        let spare = if grows { GROWTH.powf(1.0 / self.whole.len() as f64) - 1.0 } else { 0.0 };
        for (((low, high), &at), whole) in self.asked.iter_mut().zip(point).zip(&self.whole) {
            let slack = ((at.abs() + 1) as f64 * spare) as i64;
            *low = if at < *low { at.saturating_sub(slack).max(whole.0) } else { *low };
            *high = if at > *high { at.saturating_add(slack).min(whole.1) } else { *high };
        }
    }

    fn new_pass(&self, planner: &mut DpPlanner, point: &[i64]) -> Option<Pass> {
        let (Options { alone, shortcuts, eager, budget }, scale) = (&self.options, Scale::of(self.measure));
        let plan = planner.plan(&self.data, &self.whole, &self.asked, *eager)?;
        let bounds = plan.bounds(&mut planner.parts(&self.data).0, &self.whole, &self.asked);
        // Play that never stops along an open range has no end to start from.
        let endless =
            |(all, asked): (&(i64, i64), &(i64, i64))| (asked.0 - all.0).max(all.1 - asked.1) == sample::ENDLESS;
        if bounds.iter().zip(&self.asked).any(endless) || plan.self_loops && scale.is_some() {
            return None;
        }
        let cells = plan::cells(&bounds);
        let reduced = plan.reduced.as_ref().filter(|_| shortcuts.invariants && planner.kernels.is_some());
        let derived = reduced.and_then(|&(invariant, _)| {
            let (low, high) = bounds[invariant.coordinate];
            (!invariant.is_parity || high - low <= 1).then_some(Derived {
                invariant,
                value: invariant.value(point),
                low,
                high,
            })
        });
        let saved = derived.map_or(0, |derived| derived.high - derived.low);
        let long_sides = bounds.iter().filter(|(low, high)| high - low >= SHORT_SIDE).count();
        let sparse = long_sides - usize::from(saved >= SHORT_SIDE) > 2;
        if let Some(scale) = scale.filter(|_| saved < STENCILS_GAIN)
            && let Some(stencils) = planner.choose_stencils(&plan, scale, cells, &self.options)
        {
            let dp_box = DpBox::new(&stencils.order, bounds, &self.whole)?;
            let (mut tracer, buffers) = planner.parts(&self.data);
            let start =
                if self.skips_rows && dp_box.is_skewed() { buffers.first_needed(&dp_box, &mut tracer) } else { 0 };
            let on_bits = matches!(scale, Scale::Outcome | Scale::Possible) && !dp_box.is_skewed();
            let has_shortcut = dp_box.has_one_row() || stencils.rows_apart && on_bits;
            let table = Table::Stencils(scale, Sweep::new(&dp_box, stencils, scale, *shortcuts, start));
            return Some(Pass {
                dp_box,
                table,
                estimate: Estimate { time: stencils.time(), has_shortcut, sparse: sparse && !has_shortcut },
            });
        }
        let order = reduced.filter(|_| derived.is_some()).map_or(&plan.order, |(_, order)| order);
        let mut dp_box = DpBox::new(order, bounds, &self.whole)?;
        dp_box.derived = derived;
        // A rolling window is small, and so may as well have wide cells.
        let format = Format::new(self.measure, *alone, if shortcuts.rolling.is_some() { 0.0 } else { cells })?;
        let sweep = BottomUp::new(
            planner.kernels.clone()?,
            &dp_box,
            planner.ended,
            (format, *alone),
            shortcuts.rolling,
            budget,
        )?;
        let estimate = Estimate { time: plan.compiled_time(), has_shortcut: false, sparse };
        Some(Pass { dp_box, table: Table::Compiled(sweep.into()), estimate })
    }

    /// Works towards `point` for a fraction of a second.
    pub fn advance(&mut self, planner: &mut DpPlanner, point: &[i64]) -> DpStep {
        while self.prepare(planner, point).is_some() {
            let Some((index, pass)) = self.pass.as_mut().and_then(|pass| Some((pass.dp_box.index(point)?, pass)))
            else {
                break;
            };
            // Starts are often asked in rising order, so a sweep that goes on goes a little further than it must.
            let (Options { alone, shortcuts, eager, budget }, before) = (&self.options, pass.solved());
            let most = shortcuts.rolling.map_or(i64::MAX, |bytes| bytes as i64 / LOOKAHEAD_SHARE);
            let goal = (index + if index < before { 0 } else { before.min(most) }).min(pass.dp_box.last());
            let advanced = match &mut pass.table {
                Table::Stencils(_, sweep) => {
                    let (mut tracer, buffers) = planner.parts(&self.data);
                    sweep.advance(goal, &pass.dp_box, (&mut tracer, buffers), budget, !eager)
                }
                Table::Compiled(sweep) => sweep.advance(goal, &pass.dp_box, &self.data, budget),
            };
            let (left, done) = (index - pass.solved(), pass.solved() - before);
            match advanced.map(|()| (left < 0).then(|| pass.cell(index, *alone))) {
                Ok(Some(Cell::Known(value))) => return DpStep::Answer(value),
                Ok(Some(Cell::Unknown)) if pass.dp_box.derived.is_some() => {
                    self.recover(planner, Restart::Unsuited, index)
                }
                Ok(Some(Cell::Unknown)) => break,
                Ok(Some(Cell::Dropped)) => self.recover(planner, Restart::Dropped, index),
                // A kernel that has had to start again with a longer window is further back than it was.
                Ok(None) if done <= 0 || left / MAX_SLICES < done => return DpStep::Unfinished,
                Ok(None) => self.recover(planner, Restart::Limit, index),
                Err(restart) => self.recover(planner, restart, index),
            }
        }
        DpStep::Impossible
    }

    fn recover(&mut self, planner: &mut DpPlanner, restart: Restart, index: i64) {
        let Some(pass) = self.pass.take() else { return };
        let (shortcuts, solved) = (&mut self.options.shortcuts, pass.solved());
        self.restarts += 1;
        match restart {
            Restart::Wasteful if matches!(pass.table, Table::Stencils(..)) => shortcuts.kernel = Some(true),
            // Search may well need less memory. If it is time that has run out, search will say so.
            Restart::Limit | Restart::Wasteful => self.restarts = MAX_RESTARTS,
            Restart::Disorder(point) => planner.refute(point),
            Restart::Unsuited if pass.dp_box.derived.is_some() => shortcuts.invariants = false,
            Restart::Unsuited => (shortcuts.planes, shortcuts.pieces) = (None, false),
            Restart::Dropped if self.skips_rows && pass.dp_box.is_skewed() => self.skips_rows = false,
            Restart::Dropped if index < solved && solved > MAX_KEPT && shortcuts.rolling.is_some() => {
                self.restarts -= 1
            }
            Restart::Dropped if shortcuts.rolling.is_some() => shortcuts.rolling = None,
            Restart::Dropped => shortcuts.periods = false,
        }
    }

    pub fn describe(&self) -> String {
        self.pass.as_ref().map_or_else(String::new, |pass| match &pass.table {
            Table::Stencils(_, sweep) if pass.dp_box.is_skewed() => format!("{}, by diagonals", sweep.table.describe()),
            Table::Stencils(_, sweep) => sweep.table.describe(),
            Table::Compiled(sweep) if pass.dp_box.derived.is_some() => {
                format!("{}, less a counter that follows from the others", sweep.describe())
            }
            Table::Compiled(sweep) => sweep.describe(),
        })
    }
}
