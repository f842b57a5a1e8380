//! What a sweep with stencils needs of a table.

use super::trace::{Stencil, Target, Verdict};
use crate::compiler::ir::Data;
use crate::support::budget::Budget;
use crate::support::diagnostic::Error;

/// Positions that are next in the order and share their stencils.
pub struct Stretch<'a> {
    /// The index of its first cell.
    pub start: i64,
    /// How many positions it has along the axis.
    pub length: i64,
    pub lanes: &'a [Stencil],
    /// How many cells back its arrows reach.
    pub reach: i64,
    /// The least index that they lead to.
    pub earliest: i64,
    pub data: &'a Data,
    pub budget: &'a Budget,
}

impl Stretch<'_> {
    /// Whether each step of the stretch has the same moves as the last, shifted by a step. Gains may differ.
    pub fn is_uniform(&self) -> bool {
        self.lanes.iter().all(|stencil| {
            !matches!(stencil.verdict, Verdict::Ended(value) if value.per_step != 0)
                && stencil.arrows.iter().all(|arrow| match arrow.target {
                    Target::Cell(cell) => cell.per_step == self.lanes.len() as i64 && arrow.picks.per_step == 0,
                    _ => true,
                })
        })
    }
}

pub trait DpTable: Send {
    /// How many cells have been solved.
    fn solved(&self) -> i64;

    /// The work done so far, in cells solved one by one.
    fn effort(&self) -> i64;

    /// Solves the stretch, or enough of it to pass the cell `goal`.
    fn extend(&mut self, stretch: &Stretch, goal: i64) -> Result<(), Restart>;

    /// A cell that has been solved.
    fn cell(&self, index: i64) -> Cell;

    fn describe(&self) -> String;
}

pub enum Cell<V = i64> {
    Known(V),
    Unknown,
    /// It has left the rolling window.
    Dropped,
}

impl Cell {
    #[inline]
    pub fn new<V: Into<i64> + Eq>(value: V, unknown: V) -> Cell {
        if value == unknown { Cell::Unknown } else { Cell::Known(value.into()) }
    }
}

/// Why a sweep must start again in another way.
#[derive(Debug)]
pub enum Restart {
    /// A move from this point leads to a later cell.
    Disorder(Vec<i64>),
    /// This kind of table cannot follow one of the stencils, or a move may have broken the invariant.
    Unsuited,
    /// A cell is needed that has been dropped.
    Dropped,
    /// The stencils are so short that a kernel is faster, or a kernel cannot go on.
    Wasteful,
    /// Memory or time has run out.
    Limit,
}

impl From<Error> for Restart {
    fn from(_: Error) -> Restart {
        Restart::Limit
    }
}

/// The shortcuts that a table may take.
#[derive(Clone, Copy, Debug)]
pub struct Shortcuts {
    /// A table that outgrows this many bytes keeps only the cells that moves still reach.
    pub rolling: Option<usize>,
    pub periods: bool,
    pub range_folds: bool,
    /// Rows of at least this many cells go on bit planes.
    pub planes: Option<i64>,
    pub pieces: bool,
    /// Rows may run diagonally.
    pub skew: bool,
    /// A coordinate that follows from the others may be left out.
    pub invariants: bool,
    /// Whether to use a compiled kernel in place of stencils. `None` takes whichever should be faster.
    pub kernel: Option<bool>,
}

impl Default for Shortcuts {
    fn default() -> Shortcuts {
        Shortcuts {
            rolling: Some(1 << 18),
            periods: true,
            range_folds: true,
            planes: Some(256),
            pieces: true,
            skew: true,
            invariants: true,
            kernel: None,
        }
    }
}
