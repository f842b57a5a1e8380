//! Large games without cycles, one layer at a time, on all cores, with no edges stored.
//!
//! A layer is the positions with the same [`ProgressMeasure`]. It is split by hash into partitions, the unit of work.

mod backward;
mod children;
mod forward;
mod progress;

use std::collections::BTreeMap;

use super::memory::release;
use super::pool::Pool;
use super::scale::Scale;
use super::table::{TranspositionTable, hash};
use crate::game::{Census, End, EndMark, Halt, Outcome, Rules};
use crate::support::budget::Budget;
use forward::{Discovered, Stop};
pub use progress::{ProgressMeasure, sample};

/// How often a measure of progress is guessed, each time knowing the move that refuted the last.
pub const GUESSES: usize = 4;

/// The codes of every position reachable from some starts.
pub struct Layers {
    progress: ProgressMeasure,
    layers: BTreeMap<i64, Vec<TranspositionTable>>,
    end_mark: EndMark,
    /// The code for each end mark that was found. The tables leave out the keys that have one.
    marked: [u64; 4],
}

impl Layers {
    /// A position's code, or 0.
    pub fn get(&self, key: &[u64]) -> u64 {
        if let mark @ 1.. = self.end_mark.read(key) {
            return self.marked[mark];
        }
        let hash = hash(key);
        let layer = self.layers.get(&self.progress.of(key));
        layer.map_or(0, |layer| layer[partition(hash, layer.len())].get_hashed(key, hash))
    }
}

/// Solves all that the starts reach. None if the game does not fall into layers.
pub fn solve(
    rules: &dyn Rules,
    scale: Scale,
    starts: &[u64],
    budget: &Budget,
) -> Result<Option<(Layers, Census)>, Halt> {
    let pool = Pool::new(budget);
    let Some((progress, found)) = discover(rules, starts, true, &pool, budget)? else { return Ok(None) };
    let mut layers = Layers { progress, layers: BTreeMap::new(), end_mark: rules.end_mark(), marked: [0; 4] };
    let mut outcomes: [u64; 3] = [0; 3];
    for mark in (1..4).filter(|&mark| found.marks[mark] > 0) {
        layers.marked[mark] = scale.end(End::Outcome(Outcome::ALL[mark - 1]))?;
        if let Some(outcome) = scale.outcome(layers.marked[mark]) {
            outcomes[outcome as usize] += found.marks[mark];
        }
    }
    budget.begin_pass(found.layers.iter().flat_map(|(_, layer)| layer).map(|one| one.keys.len() as u64).sum());
    for (level, partitions) in found.layers.into_iter().rev() {
        let words: usize = partitions.iter().map(|one| one.keys.len()).sum();
        let solved = pool.each(partitions, |one| backward::solve(rules, scale, &layers, one, budget))?;
        release(8 * words);
        budget.advance(words as u64);
        for (_, counts) in &solved {
            outcomes = std::array::from_fn(|outcome| outcomes[outcome] + counts[outcome]);
        }
        layers.layers.insert(level, solved.into_iter().map(|(table, _)| table).collect());
    }
    Ok(Some((layers, Census { positions: found.positions, outcomes: (scale != Scale::Possible).then_some(outcomes) })))
}

/// Counts all that the starts reach, and keeps only the layers ahead. None if the game does not fall into layers.
pub fn count(rules: &dyn Rules, starts: &[u64], budget: &Budget) -> Result<Option<u64>, Halt> {
    Ok(discover(rules, starts, false, &Pool::new(budget), budget)?.map(|(_, found)| found.positions))
}

fn discover(
    rules: &dyn Rules,
    starts: &[u64],
    keep: bool,
    pool: &Pool,
    budget: &Budget,
) -> Result<Option<(ProgressMeasure, Discovered)>, Halt> {
    let mut steps = sample(rules, starts, budget)?;
    for _ in 0..GUESSES {
        let Some(progress) = ProgressMeasure::guess(rules, &steps) else { break };
        match forward::discover(rules, &progress, starts, keep, pool, budget) {
            Ok(found) => return Ok(Some((progress, found))),
            Err(Stop::Halt(halt)) => return Err(halt),
            Err(Stop::Refuted(step)) => steps.push(step),
            Err(Stop::Thin) => break,
        }
    }
    Ok(None)
}

/// The partition of a key among `count`, a power of two. Tables go by the hash's other end.
#[inline(always)]
fn partition(hash: u64, count: usize) -> usize {
    hash as usize & (count - 1)
}
