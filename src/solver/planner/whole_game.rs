//! For large games without cycles, where every position must be seen: a perfect hash if one suits, and otherwise layers.

use super::method::{Job, Method, MethodName, Start, Step};
use crate::game::{Census, Halt, Rules};
use crate::solver::scale::Scale;
use crate::solver::{DENSE_BITS, FEW_POSITIONS, layers, ranked};

/// Sampling for a measure of progress pays only in a game with more branches than this.
const COST: u64 = 1 << 20;

pub struct WholeGame {
    /// [`MethodName::Layers`], unless the perfect hash is forced.
    name: MethodName,
    /// It has been run for a single position. A second run would solve the shared positions again.
    tried: bool,
}

impl WholeGame {
    pub fn new(forced: Option<MethodName>) -> WholeGame {
        WholeGame {
            name: forced.filter(|&name| name == MethodName::PerfectHash).unwrap_or(MethodName::Layers),
            tried: false,
        }
    }
}

impl Method for WholeGame {
    fn name(&self) -> MethodName {
        self.name
    }

    fn cost(&mut self, job: &Job, start: &mut dyn Start) -> Result<Option<u64>, Halt> {
        let Some(scale) = job.scale.filter(|_| !job.cyclic) else { return Ok(None) };
        // Search for an outcome skips most positions, which layers cannot do.
        let pays = scale != Scale::Outcome && !self.tried && start.packed()?.0.bits() > DENSE_BITS;
        Ok((pays || job.forced.is_some()).then_some(COST))
    }

    fn run(&mut self, job: &mut Job, start: &mut dyn Start) -> Result<Step, Halt> {
        let (rules, key) = start.packed()?;
        // Few positions for so many branches mean a deep or bushy game, whose layers would be thin.
        let table = &job.table(rules).0.table;
        let is_wide = table.len() >= FEW_POSITIONS && !table.is_direct();
        if !job.cyclic && (is_wide || job.forced.is_some()) {
            self.tried = true;
            self.census(job, rules, key)?;
        }
        Ok(job.finish(rules, key))
    }

    fn census(&mut self, job: &mut Job, rules: &dyn Rules, starts: &[u64]) -> Result<Option<Census>, Halt> {
        let Some(scale) = job.scale else { return Ok(None) };
        if job.forced != Some(MethodName::Layers) && ranked::may_apply(rules, scale) {
            let solved = ranked::solve(rules, scale, starts, job.forced.is_some(), &job.budget).transpose();
            if let Some(solved) = solved {
                job.notes.add(MethodName::PerfectHash, "the lines of a board have few patterns, so no key is stored");
                let (table, census) = solved?;
                job.table(rules).0.ranked = Some(table);
                return Ok(Some(census));
            }
        }
        let Some(solved) = layers::solve(rules, scale, starts, &job.budget).transpose() else { return Ok(None) };
        job.notes.add(MethodName::Layers, "every move makes progress, so the game is solved a layer at a time");
        let (layers, census) = solved?;
        job.table(rules).0.layers = Some(layers);
        Ok(Some(census))
    }
}
