//! Games in which endless play has a value of its own, by value iteration.
//!
//! Round `k` gives the values of the game that is cut off after `k` moves inside the component, and then counts as
//! endless. They stop changing at the true values.

use super::component::{Component, Goal};
use super::graph::Edge;
use crate::game::{End, Endless, GameValue, Measure, Outcome};
use crate::support::diagnostic::{Error, Result};

impl Component<'_> {
    /// For `Outcome`, `Remoteness` or `Score`.
    pub fn iterate(&self, measure: Measure) -> Result<Vec<GameValue>> {
        let instance = &self.graph.instance;
        let (traits, size) = (instance.program.traits, self.nodes().len());
        if let Endless::Score(_) = traits.endless {
            self.refuse_gain_on_cycle()?;
        }
        let cut_off = |member: usize| match (traits.endless, instance.endless_outcome(self.position(member).mover)) {
            (Endless::Score(score), _) => GameValue::Score(score),
            (_, outcome) if traits.points => GameValue::Endless(outcome),
            (_, outcome) => GameValue::Remoteness(outcome, None),
        };
        let mut values: Vec<GameValue> = (0..size).map(cut_off).collect();
        // For each member, where the move leads that last changed its value.
        let mut choices = vec![None; size];
        let bound = self.largest_score();
        for round in 0.. {
            instance.budget.poll()?;
            let mut next = values.clone();
            for (member, node) in self.nodes().enumerate() {
                let options = node.edges().map(|edge| Ok((self.after(edge, &values)?, Some(edge))));
                let (best, edge) = match node.end {
                    Some(End::Score(score)) => (fitting(Some(score))?, None),
                    Some(End::Outcome(outcome)) => (GameValue::Remoteness(outcome, Some(0)), None),
                    None => {
                        let options: Vec<_> = options.collect::<Result<_>>()?;
                        options.into_iter().max_by_key(|(value, _)| rank(value)).expect("it has a move")
                    }
                };
                if best != values[member] {
                    choices[member] = edge.and_then(|edge| self.member(edge));
                    if let GameValue::Score(score) = best
                        && !matches!(traits.endless, Endless::Score(_))
                        && (i128::from(score).abs() > bound || traits.one_player && round > size)
                    {
                        return Err(self.cycle_from(member, |member| choices[member]));
                    }
                    next[member] = best;
                }
            }
            if next == values {
                break;
            }
            values = next;
        }
        let answer = |value| match value {
            GameValue::Remoteness(outcome, _) if measure == Measure::Outcome => GameValue::Outcome(outcome),
            GameValue::Remoteness(Outcome::Lose, _) if traits.one_player => GameValue::Remoteness(Outcome::Lose, None),
            GameValue::Remoteness(Outcome::Draw, _) => GameValue::Remoteness(Outcome::Draw, None),
            value => value,
        };
        Ok(values.into_iter().map(answer).collect())
    }

    /// What a move is worth to its mover.
    fn after(&self, edge: &Edge, values: &[GameValue]) -> Result<GameValue> {
        let later = match self.goal(edge) {
            Goal::Member(member) => values[member].clone(),
            Goal::Solved(entry) => entry.worth.clone(),
        };
        Ok(match if edge.again { later } else { later.flipped() } {
            GameValue::Score(score) => fitting(score.checked_add(edge.gain))?,
            GameValue::Outcome(outcome) | GameValue::Remoteness(outcome @ Outcome::Draw, _) => {
                GameValue::Remoteness(outcome, None)
            }
            GameValue::Remoteness(outcome, moves) => GameValue::Remoteness(outcome, moves.map(|moves| moves + 1)),
            endless => endless,
        })
    }

    fn member(&self, edge: &Edge) -> Option<usize> {
        if let Goal::Member(member) = self.goal(edge) { Some(member) } else { None }
    }

    /// No play that visits each member at most once scores more than this.
    fn largest_score(&self) -> i128 {
        let size = |score: i64| i128::from(score).abs();
        let later = |edge: &Edge| match self.goal(edge) {
            Goal::Solved(entry) if let GameValue::Score(score) = entry.worth => size(score),
            _ => 0,
        };
        let each = self.nodes().map(|node| match node.end {
            Some(End::Score(score)) => size(score),
            _ => node.edges().map(|edge| size(edge.gain) + later(edge)).max().unwrap_or(0),
        });
        each.sum()
    }

    fn refuse_gain_on_cycle(&self) -> Result<()> {
        let inside = |member: usize| self.nodes().nth(member).into_iter().flat_map(|node| node.edges());
        for (from, node) in self.nodes().enumerate() {
            let Some(to) = node.edges().filter(|edge| edge.gain != 0).find_map(|edge| self.member(edge)) else {
                continue;
            };
            // Breadth first, back to the move's own position.
            let (mut parents, mut queue) = (vec![None; self.nodes().len()], std::collections::VecDeque::from([to]));
            parents[to] = Some(from);
            while let Some(member) = queue.pop_front() {
                for next in inside(member).filter_map(|edge| self.member(edge)) {
                    if parents[next].is_none() {
                        parents[next] = Some(member);
                        queue.push_back(next);
                    }
                }
            }
            let mut successors = vec![None; parents.len()];
            let mut member = from;
            while let Some(parent) = parents[member].filter(|&parent| successors[parent].is_none()) {
                (successors[parent], member) = (Some(member), parent);
            }
            return Err(self.cycle_from(from, |member| successors[member]));
        }
        Ok(())
    }

    fn cycle_from(&self, first: usize, next: impl Fn(usize) -> Option<usize>) -> Error {
        let mut seen = vec![false; self.nodes().len()];
        let walk = std::iter::successors(Some(first), |&member| next(member));
        let walk: Vec<usize> = walk.take_while(|&member| !std::mem::replace(&mut seen[member], true)).collect();
        let again = walk.last().and_then(|&last| next(last));
        let cycle = walk.iter().skip_while(|&&member| again.is_some_and(|again| again != member));
        let cycle: Vec<_> = cycle.map(|&member| self.position(member).clone()).collect();
        self.graph.instance.cycle_error(&cycle, Measure::Score)
    }
}

/// A score whose negative fits in 64 bits too.
fn fitting(score: Option<i64>) -> Result<GameValue> {
    let score = score.filter(|&score| score != i64::MIN);
    score.map(GameValue::Score).ok_or_else(|| Error::fault("overflow: a score does not fit in 64 bits"))
}

/// Greater is better for the mover: a quick win, then a slow one, then an endless one.
fn rank(value: &GameValue) -> (Outcome, i128) {
    let length = |moves: Option<u64>| i128::from(moves.unwrap_or(u64::MAX));
    match *value {
        GameValue::Remoteness(Outcome::Win, moves) => (Outcome::Win, -length(moves)),
        GameValue::Remoteness(outcome, moves) => (outcome, length(moves)),
        GameValue::Score(score) => (Outcome::Draw, score.into()),
        _ => (value.outcome().unwrap_or(Outcome::Draw), 0),
    }
}
