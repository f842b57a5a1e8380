//! Games in which endless play has a value of its own, solved on the explicit graph of their positions.

mod graph;
mod paths;
mod zero_cycles;

use super::table::TranspositionTable;
use crate::game::{End, Endless, GameValue, Halt, Measure, Outcome, Rules};
use crate::support::budget::Budget;
use graph::{Graph, Leaf};

/// A [`GameValue`] in less room.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    /// With the number of moves, unless it is a draw or best play is endless.
    Result(Outcome, Option<u32>),
    Score(i64),
    Possible(u8),
}

/// The positions that one measure has solved so far.
pub struct Solved {
    /// One more than each key's index in `entries`.
    numbers: TranspositionTable,
    entries: Vec<Entry>,
}

impl Solved {
    pub fn new(rules: &dyn Rules) -> Solved {
        Solved { numbers: TranspositionTable::new(rules.bits(), u32::BITS), entries: Vec::new() }
    }

    pub fn get(&self, rules: &dyn Rules, key: &[u64], measure: Measure) -> Option<GameValue> {
        Some(match (self.entries[self.numbers.get(key).checked_sub(1)? as usize], measure) {
            (Entry::Score(score), _) => GameValue::Score(score),
            (Entry::Possible(bits), _) => GameValue::Possible(bits),
            (Entry::Result(outcome, _), Measure::Score) => GameValue::Endless(outcome),
            (Entry::Result(outcome, _), Measure::Outcome) => GameValue::Outcome(outcome),
            (Entry::Result(outcome, moves), _) => {
                let has_distance = outcome == Outcome::Win || !rules.traits().one_player;
                GameValue::Remoteness(outcome, moves.filter(|_| has_distance).map(u64::from))
            }
        })
    }

    /// Solves all that `start` reaches. A halt leaves the tables unfinished, so it consumes them.
    pub fn extend(
        mut self,
        rules: &dyn Rules,
        start: &[u64],
        measure: Measure,
        budget: &Budget,
    ) -> Result<Solved, Halt> {
        let leaf = |end: End| match (end, measure) {
            (End::Score(score), _) => Entry::Score(score),
            (End::Outcome(outcome), Measure::Possible) => Entry::Possible(outcome.bit()),
            (End::Outcome(outcome), _) => Entry::Result(outcome, Some(0)),
        };
        let graph = Graph::explore(rules, start, &mut self, leaf, budget)?;
        // A cost is the negative of a score, so that must fit too.
        for leaf in &graph.leaves {
            if let Entry::Score(score) = leaf.entry {
                graph::add(score, 0)?;
            }
        }
        self.entries.extend(match (measure, rules.traits().endless) {
            (Measure::Score, Endless::Score(score)) => zero_cycles::scores(&graph, score, budget)?,
            (Measure::Score, _) => paths::scores(&graph, budget)?,
            (Measure::Possible, _) => possible(&graph, budget)?,
            _ => results(&graph, budget)?,
        });
        Ok(self)
    }
}

/// A result for the side that wants play to end as one for the mover, and the other way round.
fn seen_by(graph: &Graph, node: usize, outcome: Outcome) -> Outcome {
    if graph.wants_end[node] { outcome } else { outcome.flipped() }
}

/// Whoever does not win endless play must force an end: a win if possible, and otherwise a draw.
fn results(graph: &Graph, budget: &Budget) -> Result<Vec<Entry>, Halt> {
    let forced = |by_ender: bool, accepted: &[Outcome]| {
        let distance = |&Leaf { node, entry }: &Leaf| match entry {
            Entry::Result(outcome, moves) if accepted.contains(&seen_by(graph, node, outcome)) => {
                moves.or((outcome == Outcome::Draw).then_some(0)).map(i64::from)
            }
            _ => None,
        };
        paths::attract(graph, |node| graph.wants_end[node] == by_ender, distance, |_, _| 1, budget)
    };
    let (wins, losses) = (forced(true, &[Outcome::Win])?, forced(false, &[Outcome::Lose])?);
    let draws = forced(true, &[Outcome::Win, Outcome::Draw])?;
    let entry = |node: usize| {
        let (outcome, moves) = match (wins[node], draws[node]) {
            (Some(win), _) => (Outcome::Win, Some(win)),
            (None, Some(_)) => (Outcome::Draw, None),
            (None, None) => (Outcome::Lose, losses[node]),
        };
        Entry::Result(seen_by(graph, node, outcome), moves.map(|moves| moves.cost as u32))
    };
    Ok((0..graph.len()).map(entry).collect())
}

fn possible(graph: &Graph, budget: &Budget) -> Result<Vec<Entry>, Halt> {
    let must_end = paths::attract(graph, |_| false, |_| Some(0), |_, _| 0, budget)?;
    let endless = |node: usize| if must_end[node].is_none() { seen_by(graph, node, Outcome::Lose).bit() } else { 0 };
    let mut results: Vec<u8> = (0..graph.len()).map(endless).collect();
    for outcome in Outcome::ALL {
        let has_it = |&Leaf { node, entry }: &Leaf| {
            matches!(entry, Entry::Possible(bits) if bits & seen_by(graph, node, outcome).bit() != 0).then_some(0)
        };
        let reached = paths::attract(graph, |_| true, has_it, |_, _| 0, budget)?;
        for node in (0..graph.len()).filter(|&node| reached[node].is_some()) {
            results[node] |= seen_by(graph, node, outcome).bit();
        }
    }
    Ok(results.into_iter().map(Entry::Possible).collect())
}
