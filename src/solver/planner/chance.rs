//! The general method for the measures of chance, with a table of its own.

use super::method::{Job, Method, MethodName, Start, Step};
use crate::game::{Census, GameValue, Halt, Measure, Rules};
use crate::solver::chance::Chance;
use crate::solver::count;

/// A branch in fractions counts as this many, where the other methods work with residues.
const FRACTION_COST: u64 = 64;

#[derive(Default)]
pub struct ByComponents(Option<Chance>);

impl ByComponents {
    fn table(&mut self, job: &Job, rules: &dyn Rules) -> &mut Chance {
        self.0.get_or_insert_with(|| Chance::new(rules, job.measure.without_modulus(), &job.budget))
    }
}

impl Method for ByComponents {
    fn name(&self) -> MethodName {
        MethodName::Retrograde
    }

    fn cost(&mut self, job: &Job, _: &mut dyn Start) -> Result<Option<u64>, Halt> {
        Ok(job.scale.is_none().then_some(0))
    }

    fn run(&mut self, job: &mut Job, start: &mut dyn Start) -> Result<Step, Halt> {
        let (rules, key) = start.packed()?;
        self.table(job, rules).value(rules, key, &mut job.notes).map(Step::Solved)
    }

    fn search(&mut self, job: &mut Job, start: &mut dyn Start, branches: u64) -> Result<Option<GameValue>, Halt> {
        let (rules, key) = start.packed()?;
        let cost: u64 = if matches!(job.measure, Measure::Residue { .. }) { FRACTION_COST } else { 1 };
        let (chance, mut left) = (self.table(job, rules), branches.div_ceil(cost));
        let solved = chance.solve_within(rules, key, &mut left, &mut job.notes)?;
        (job.searched, job.cyclic) =
            (job.searched + branches.saturating_sub(left.saturating_mul(cost)), chance.has_long_cycles());
        solved.then(|| chance.value(rules, key, &mut job.notes)).transpose()
    }

    /// `run` looks in the table itself.
    fn lookup(&mut self, _: &mut Job, _: &mut dyn Start) -> Result<Option<GameValue>, Halt> {
        Ok(None)
    }

    fn census(&mut self, job: &mut Job, rules: &dyn Rules, starts: &[u64]) -> Result<Option<Census>, Halt> {
        if job.scale.is_some() {
            return Ok(None);
        }
        let chance = self.table(job, rules);
        let was_empty = chance.positions() == 0;
        for start in starts.chunks_exact(rules.words()) {
            chance.solve(rules, start, &mut job.notes)?;
        }
        let positions = if was_empty { chance.positions() } else { count(rules, starts, &job.budget)? };
        Ok(Some(Census { positions, outcomes: None }))
    }

    fn is_fallback(&self) -> bool {
        true
    }
}
