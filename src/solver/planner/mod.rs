//! Chooses the method for each question. Each file beside this one says when one method pays, and runs it.

mod alpha_beta;
mod breadth_first;
mod chance;
mod disk;
mod dp;
mod endless;
mod method;
mod retrograde;
mod top_down;
mod vetting;
mod whole_game;

pub use disk::OnDisk;
pub use dp::DynamicProgramming;
pub use method::{MethodName, Notes, Start};

use super::search::{Found, Search};
use super::{walk_all, walk_unless_large};
use crate::game::{Census, GameValue, Halt, Measure, Rules};
use crate::support::budget::Budget;
use method::{Job, Method, Step};

/// The methods in order of preference. The last one uses the shared table, as search does.
fn methods(forced: Option<MethodName>) -> Vec<Box<dyn Method>> {
    vec![
        Box::new(breadth_first::BreadthFirst::default()),
        Box::new(top_down::ByRecursion::default()),
        Box::new(alpha_beta::Pruning::default()),
        Box::new(chance::ByComponents::default()),
        Box::new(whole_game::WholeGame::new(forced)),
        Box::new(endless::OnGraph::default()),
        Box::new(retrograde::Retrograde::default()),
    ]
}

/// Solves one measure of one game, and keeps its tables between questions. Always hand it the same rules.
pub struct Planner {
    job: Job,
    search: Search,
    methods: Vec<Box<dyn Method>>,
    /// The method whose table had the last answer.
    last: Option<usize>,
}

impl Planner {
    /// A `forced` method gives way where it cannot apply.
    pub fn new(measure: Measure, forced: Option<MethodName>, budget: &Budget) -> Planner {
        let mut methods = methods(forced);
        methods.retain(|method| forced.is_none_or(|name| name == method.name() || method.is_fallback()));
        Planner { job: Job::new(measure, forced, budget), search: Search::default(), methods, last: None }
    }

    /// Puts first a method that needs more than [`Rules`], and so is made by the caller.
    pub fn prefer(&mut self, method: impl Method + 'static) {
        self.methods.insert(0, Box::new(method));
        self.last = None;
    }

    #[inline]
    pub fn value(&mut self, start: &mut dyn Start) -> Result<GameValue, Halt> {
        if let Some(last) = self.last
            && let Some(value) = self.methods[last].lookup(&mut self.job, start)?
        {
            return Ok(value);
        }
        self.solve(start, false)
    }

    /// See [`Method::word_at`].
    #[inline]
    pub fn word_at(&self, point: &[i64]) -> Option<i64> {
        self.methods.first()?.word_at(point)
    }

    #[cfg(test)]
    pub fn value_of_key(&mut self, rules: &dyn Rules, key: &[u64]) -> Result<GameValue, Halt> {
        self.value(&mut (rules, key))
    }

    /// Tries each method in turn, and search before each for as long as that method's cost says.
    fn solve(&mut self, start: &mut dyn Start, fallbacks_only: bool) -> Result<GameValue, Halt> {
        for index in 0..self.methods.len() {
            if fallbacks_only && !self.methods[index].is_fallback() {
                continue;
            }
            while let Some(cost) = self.methods[index].cost(&self.job, start)? {
                let is_forced = self.job.forced == Some(self.methods[index].name());
                if !is_forced && let Some(value) = self.search(start, cost)? {
                    return Ok(value);
                }
                self.last = Some(index);
                if let Some(value) = self.methods[index].lookup(&mut self.job, start)? {
                    return Ok(value);
                }
                match self.methods[index].run(&mut self.job, start)? {
                    Step::Solved(value) => return Ok(value),
                    Step::Paused => {}
                    Step::Declined => break,
                }
            }
        }
        Ok(self.search(start, u64::MAX)?.expect("a fallback method takes all that search cannot answer"))
    }

    /// Memoized search. `None` after about this many branches, or at a cycle.
    pub(super) fn search(&mut self, start: &mut dyn Start, branches: u64) -> Result<Option<GameValue>, Halt> {
        let job = &mut self.job;
        if branches == 0 || job.cyclic {
            return Ok(None);
        }
        let Some(scale) = job.scale else {
            let mut answers = self.methods.iter_mut().map(|method| method.search(job, start, branches));
            return answers.find_map(Result::transpose).transpose();
        };
        let (rules, key) = start.packed()?;
        if job.known(rules, key).is_none() {
            let (mut left, (known, budget)) = (branches, job.table(rules));
            let found = self.search.run(rules, known, key, &mut left, budget);
            job.searched += branches - left;
            if matches!(found, Ok(Found::Solved) | Err(_)) {
                job.notes.add(MethodName::Search, "memoized, from the position asked");
            }
            match found? {
                Found::Cycle(cycle) if !scale.allows_cycles() && !rules.traits().values_endless_play() => {
                    return Err(Halt::Cycle(cycle));
                }
                Found::Cycle(_) => job.cyclic = true,
                Found::Solved | Found::Nothing => {}
            }
        }
        self.last = Some(self.methods.len() - 1);
        Ok(job.known(rules, key))
    }

    /// Solves and counts every position that the starts reach. Their keys lie side by side.
    pub fn census(&mut self, rules: &dyn Rules, starts: &[u64]) -> Result<Census, Halt> {
        let note_listing = |job: &mut Job| {
            job.notes.add(MethodName::BreadthFirst, "every position is listed before any is solved");
        };
        let mut walk = None;
        if self.job.forced.is_none() && self.job.scale.is_some() {
            walk = walk_unless_large(rules, starts, &self.job.budget).inspect_err(|_| note_listing(&mut self.job))?;
        }
        for (index, method) in self.methods.iter_mut().enumerate().filter(|_| walk.is_none()) {
            if let Some(census) = method.census(&mut self.job, rules, starts)? {
                self.last = Some(index);
                return Ok(census);
            }
        }
        let walk = walk.map_or_else(|| walk_all(rules, starts, &self.job.budget), Ok);
        let keys = walk.inspect_err(|_| note_listing(&mut self.job))?.keys;
        let mut outcomes = None;
        for key in keys.chunks_exact(rules.words()) {
            self.job.budget.poll()?;
            let value = self.job.known(rules, key).map_or_else(|| self.solve(&mut (rules, key), true), Ok)?;
            if let Some(outcome) = value.outcome() {
                outcomes.get_or_insert([0; 3])[outcome as usize] += 1;
            }
        }
        Ok(Census { positions: (keys.len() / rules.words()) as u64, outcomes })
    }

    /// The methods used since the last call. Each line starts with a method's name, then says why.
    pub fn notes(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        self.methods.iter_mut().for_each(|method| method.report(&mut lines));
        lines.extend(self.job.notes.take());
        lines
    }
}
