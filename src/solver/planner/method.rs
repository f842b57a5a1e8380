//! What the planner asks of a solving method, and what it gives one to work with.

use std::fmt;

use crate::compiler::ir::Data;
use crate::game::{Census, GameValue, Grid, Halt, Measure, Rules, Traits};
use crate::solver::dp::compiled::Kernels;
use crate::solver::known::Known;
use crate::solver::scale::Scale;
use crate::support::budget::Budget;

/// A way to solve one measure of one game. It may keep tables between questions.
pub trait Method {
    fn name(&self) -> MethodName;

    /// `None` if it cannot answer. Otherwise its cost, as the number of branches that memoized search should get first:
    /// search needs no set-up, and visits only what the answer depends on.
    fn cost(&mut self, job: &Job, start: &mut dyn Start) -> Result<Option<u64>, Halt>;

    /// Works on the position, until it is solved or until search should get another turn.
    fn run(&mut self, job: &mut Job, start: &mut dyn Start) -> Result<Step, Halt>;

    /// The position's value, if it has been solved already.
    fn lookup(&mut self, job: &mut Job, start: &mut dyn Start) -> Result<Option<GameValue>, Halt> {
        let (rules, key) = start.packed()?;
        Ok(job.known(rules, key))
    }

    /// The [word](GameValue::word) at these coordinates, if it has been solved already and needs no check.
    fn word_at(&self, _point: &[i64]) -> Option<i64> {
        None
    }

    /// Solves and counts all that `starts` reach, if it has a faster way than solving each position in turn.
    fn census(&mut self, _job: &mut Job, _rules: &dyn Rules, _starts: &[u64]) -> Result<Option<Census>, Halt> {
        Ok(None)
    }

    /// Takes the turn of search for a measure of chance. `None` after about this many branches.
    fn search(&mut self, _job: &mut Job, _start: &mut dyn Start, _branches: u64) -> Result<Option<GameValue>, Halt> {
        Ok(None)
    }

    /// Whether it is there to answer what search cannot, rather than to be faster.
    fn is_fallback(&self) -> bool {
        false
    }

    /// Adds what `--verbose` should say beyond the notes of the job.
    fn report(&mut self, _lines: &mut Vec<String>) {}
}

pub enum Step {
    Solved(GameValue),
    /// It has made progress, and its cost is to be asked again.
    Paused,
    /// It has found out that it cannot answer.
    Declined,
}

/// The position that is asked about. Each form is made on demand, since making one may mean compiling the rules.
pub trait Start {
    fn traits(&self) -> Traits;

    /// The rules on keys, and the position's key.
    fn packed(&mut self) -> Result<(&dyn Rules, &[u64]), Halt>;

    /// The code of the rules that [`Start::packed`] has given, if a kernel can be made of it.
    fn kernels(&self) -> Option<(&Kernels, &Data)> {
        None
    }

    /// The grids in the keys of [`Start::packed`].
    fn grids(&self) -> Vec<Grid> {
        Vec::new()
    }

    /// Its coordinates in a table of dynamic programming, if it has any.
    fn point(&mut self) -> Option<&[i64]> {
        None
    }
}

impl Start for (&dyn Rules, &[u64]) {
    fn traits(&self) -> Traits {
        self.0.traits()
    }

    fn packed(&mut self) -> Result<(&dyn Rules, &[u64]), Halt> {
        Ok(*self)
    }
}

/// What the methods of one measure and one game share.
pub struct Job {
    pub measure: Measure,
    /// `None` for a measure whose values are not whole numbers, which search cannot solve.
    pub scale: Option<Scale>,
    pub budget: Budget,
    /// The method that a test wants used wherever it can be.
    pub forced: Option<MethodName>,
    /// Search has met a cycle.
    pub cyclic: bool,
    /// How many branches search has looked at, over all questions.
    pub searched: u64,
    pub notes: Notes,
    /// Made on first use, when the size of a key is known.
    table: Option<Known>,
}

impl Job {
    pub fn new(measure: Measure, forced: Option<MethodName>, budget: &Budget) -> Job {
        let (scale, budget, notes) = (Scale::of(measure), budget.clone(), Notes::default());
        Job { measure, scale, budget, forced, cyclic: false, searched: 0, notes, table: None }
    }

    /// The transposition table that the methods share, and the budget that pays for it.
    pub fn table(&mut self, rules: &dyn Rules) -> (&mut Known, &Budget) {
        let scale = self.scale.expect("only a measure in whole numbers has a shared table");
        (self.table.get_or_insert_with(|| Known::new(scale, rules.bits())), &self.budget)
    }

    /// A position's value, if the shared table has it.
    pub fn known(&self, rules: &dyn Rules, key: &[u64]) -> Option<GameValue> {
        let table = self.table.as_ref()?;
        let code = table.get(key);
        (code != 0).then(|| table.scale.value(code, rules.traits().one_player))
    }

    /// How a method ends that has tried to put the position into the shared table.
    pub fn finish(&self, rules: &dyn Rules, key: &[u64]) -> Step {
        self.known(rules, key).map_or(Step::Declined, Step::Solved)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodName {
    Search,
    Dp,
    BreadthFirst,
    AlphaBeta,
    Retrograde,
    Dijkstra,
    Layers,
    PerfectHash,
}

impl fmt::Display for MethodName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            MethodName::Search => "search",
            MethodName::Dp => "dynamic programming",
            MethodName::BreadthFirst => "breadth-first",
            MethodName::AlphaBeta => "alpha-beta",
            MethodName::Retrograde => "retrograde",
            MethodName::Dijkstra => "dijkstra",
            MethodName::Layers => "layers",
            MethodName::PerfectHash => "perfect hash",
        })
    }
}

/// The methods used since they were last reported, and why. A method is noted if it gives an answer, or if it is at
/// work when the run halts.
#[derive(Default)]
pub struct Notes(Vec<(MethodName, &'static str)>);

impl Notes {
    pub fn add(&mut self, method: MethodName, why: &'static str) {
        if !self.0.contains(&(method, why)) {
            self.0.push((method, why));
        }
    }

    pub fn take(&mut self) -> impl Iterator<Item = String> {
        self.0.drain(..).map(|(method, why)| format!("{method}: {why}"))
    }
}
