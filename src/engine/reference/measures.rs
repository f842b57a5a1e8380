//! The values of a component's members, by each measure that needs no probabilities.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::Entry;
use super::component::{Component, Goal};
use super::graph::{Edge, Node};
use crate::game::{End, GameValue, Measure, Outcome};
use crate::support::diagnostic::{Error, Result};

impl Component<'_> {
    pub fn solve(&self, measure: Measure) -> Result<Vec<Entry>> {
        use Measure::{ExactExpectedScore, ExpectedScore, Grundy, Score};
        let values_endless_play = self.graph.instance.program.traits.values_endless_play();
        if matches!(measure, Score | Grundy | ExpectedScore | ExactExpectedScore) && !values_endless_play {
            self.refuse_endless_play(measure)?;
        }
        let worths: Vec<GameValue> = match measure {
            Measure::Outcome | Measure::Remoteness | Score if values_endless_play => self.iterate(measure)?,
            Measure::Outcome => self.results().map(|(outcome, _)| GameValue::Outcome(outcome)).collect(),
            Measure::Remoteness => {
                self.results().map(|(outcome, moves)| GameValue::Remoteness(outcome, moves)).collect()
            }
            Measure::Possible => self.possible().into_iter().map(GameValue::Possible).collect(),
            Score => self.nodes().map(|node| self.score(node)).collect::<Result<_>>()?,
            Grundy => self.nodes().map(|node| self.grundy(node)).collect::<Result<_>>()?,
            _ => return self.expectations(measure),
        };
        Ok(worths.into_iter().map(|worth| Entry { worth, rounded: false }).collect())
    }

    /// Retrograde analysis, nearest the end first. What it never settles is a draw.
    fn results(&self) -> impl Iterator<Item = (Outcome, Option<u64>)> {
        // Each entry says that one move of a member has this result, in this many moves.
        let mut pending: BinaryHeap<Reverse<(u64, usize, Outcome)>> = BinaryHeap::new();
        for (member, node) in self.nodes().enumerate() {
            if let Some(End::Outcome(outcome)) = node.end {
                pending.push(Reverse((0, member, outcome)));
            }
            for edge in node.edges() {
                let (outcome, moves) = match self.known(edge) {
                    Some(&GameValue::Remoteness(outcome, moves)) => (outcome, moves),
                    Some(&GameValue::Outcome(outcome)) => (outcome, None),
                    _ => continue,
                };
                pending.push(Reverse((moves.unwrap_or(0) + 1, member, for_mover(outcome, edge.again))));
            }
        }
        let predecessors = self.predecessors();
        let mut not_lost: Vec<usize> = self.nodes().map(|node| node.moves.len().max(1)).collect();
        let mut results: Vec<Option<(Outcome, u64)>> = vec![None; not_lost.len()];
        while let Some(Reverse((moves, member, outcome))) = pending.pop() {
            not_lost[member] -= usize::from(outcome == Outcome::Lose);
            if results[member].is_none() && (outcome == Outcome::Win || not_lost[member] == 0) {
                results[member] = Some((outcome, moves));
                for &(earlier, again) in &predecessors[member] {
                    pending.push(Reverse((moves + 1, earlier, for_mover(outcome, again))));
                }
            }
        }
        let alone = self.graph.instance.program.traits.one_player;
        results.into_iter().map(move |result| match result {
            None => (Outcome::Draw, None),
            Some((Outcome::Lose, _)) if alone => (Outcome::Lose, None),
            Some((outcome, moves)) => (outcome, Some(moves)),
        })
    }

    fn possible(&self) -> Vec<u8> {
        let mut pending: Vec<(usize, Outcome)> = Vec::new();
        let endless = |member: usize| (member, self.graph.instance.endless_outcome(self.position(member).mover));
        pending.extend(self.endless_cycle().map(|cycle| endless(cycle[0])));
        for (member, node) in self.nodes().enumerate() {
            if let Some(End::Outcome(outcome)) = node.end {
                pending.push((member, outcome));
            }
            for edge in node.edges() {
                if let Some(GameValue::Possible(bits)) = self.known(edge) {
                    let outcomes = Outcome::ALL.into_iter().filter(|outcome| bits & outcome.bit() != 0);
                    pending.extend(outcomes.map(|outcome| (member, for_mover(outcome, edge.again))));
                }
            }
        }
        let predecessors = self.predecessors();
        let mut possible = vec![0; predecessors.len()];
        while let Some((member, outcome)) = pending.pop() {
            if possible[member] & outcome.bit() == 0 {
                possible[member] |= outcome.bit();
                pending
                    .extend(predecessors[member].iter().map(|&(earlier, again)| (earlier, for_mover(outcome, again))));
            }
        }
        possible
    }

    fn score(&self, node: &Node) -> Result<GameValue> {
        let margin = |edge: &Edge| {
            let Some(&GameValue::Score(later)) = self.known(edge) else { unreachable!("there is no cycle") };
            i128::from(edge.gain) + if edge.again { i128::from(later) } else { -i128::from(later) }
        };
        let margins: Vec<i128> = match node.end {
            Some(End::Score(score)) => vec![score.into()],
            _ => node.edges().map(margin).collect(),
        };
        // Every move's margin must fit, and so must its negative, which is the other player's.
        let (best, largest) =
            (margins.iter().max().unwrap_or(&0), margins.iter().map(|it| it.abs()).max().unwrap_or(0));
        i64::try_from(largest).map(|_| GameValue::Score(*best as i64)).map_err(|_| {
            Error::fault(format!("overflow: a margin of {largest} points does not fit in 64 bits"))
                .note(format!("in the position {}", self.graph.instance.describe(self.position(0))))
        })
    }

    fn grundy(&self, node: &Node) -> Result<GameValue> {
        if node.end.is_some_and(|end| end != End::Outcome(Outcome::Lose)) {
            let position = self.graph.instance.describe(self.position(0));
            return Err(Error::mistake("`grundy` needs a game in which the last mover always wins")
                .note(format!("play ends otherwise in the position {position}"))
                .help("ask for `outcome`"));
        }
        let part = |edge: &Edge| match self.known(edge) {
            Some(&GameValue::Grundy(value)) => value,
            _ => unreachable!("there is no cycle"),
        };
        let options: BTreeSet<u64> =
            node.moves.iter().map(|parts| parts.iter().fold(0, |sum, edge| sum ^ part(edge))).collect();
        Ok(GameValue::Grundy(options.iter().zip(0..).take_while(|&(&option, place)| option == place).count() as u64))
    }

    fn known(&self, edge: &Edge) -> Option<&GameValue> {
        match self.goal(edge) {
            Goal::Solved(entry) => Some(&entry.worth),
            Goal::Member(_) => None,
        }
    }
}

/// The result in the next position, for the player who moved there.
fn for_mover(outcome: Outcome, again: bool) -> Outcome {
    if again { outcome } else { outcome.flipped() }
}
