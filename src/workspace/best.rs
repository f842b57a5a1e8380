//! The question `best`: the moves that keep a position's value, and that make progress where play could go round.

use std::collections::BTreeMap;

use super::{Choice, Identity, Ranking, Session, Situation, Step, Survey, measure};
use crate::game::{Measure, Outcome};
use crate::language::check;
use crate::language::interpreter::Position;
use crate::language::program::{MoveId, Question};
use crate::language::value::Value;
use crate::support::diagnostic::Result;

/// How many single values the positions and answers that one case keeps may have.
const MAX_KEPT_VALUES: usize = 1 << 18;

/// The answers to `best` that have been found by search.
#[derive(Default)]
pub(super) struct KnownBest {
    answers: BTreeMap<(MoveId, Position), Value>,
    values: usize,
}

impl Session {
    pub(super) fn best(&mut self, at: &Situation, family: MoveId, trusted: bool) -> Result<Value> {
        let ([only], false) = (&at.parts[..], trusted) else { return self.find_best(at, family, trusted) };
        let key = (family, only.clone());
        if let Some(answer) = self.tables.case(&at.instance, only).best.answers.get(&key) {
            return Ok(answer.clone());
        }
        let answer = self.find_best(at, family, trusted)?;
        let known = &mut self.tables.case(&at.instance, only).best;
        known.values += only.state.iter().chain([&answer]).map(Value::size).sum::<usize>();
        if known.values <= MAX_KEPT_VALUES {
            known.answers.insert(key, answer.clone());
        }
        Ok(answer)
    }

    fn find_best(&mut self, at: &Situation, family: MoveId, trusted: bool) -> Result<Value> {
        let traits = self.program.traits;
        let deciding = measure(traits, Question::Outcome, false);
        let mut kept = self.keeping(at, deciding, trusted)?;
        // A single move that keeps the value is beyond doubt, and must be the way forward.
        if kept.len() > 1 && traits.chance {
            kept = self.keeping(at, measure(traits, Question::Outcome, true), trusted)?;
        } else if kept.len() > 1 && deciding == Measure::Outcome && kept[0].outcome() == Some(Outcome::Win) {
            // A game with Grundy values has no cycle.
            let acyclic = trusted && self.closed_forms().contains(&Question::Grundy);
            if !acyclic && !traits.sums && at.instance.endless_outcome(at.mover) != Outcome::Win {
                let fastest = self.keeping(at, Measure::Remoteness, false)?;
                if fastest.len() < kept.len() && self.reaches_cycle(at)? {
                    kept = fastest;
                }
            }
        }
        let varying = check::picks_vary(&self.program.moves[family]);
        let picks = kept.into_iter().filter(|choice| choice.play.family == family).map(|choice| {
            let mut values: Vec<Value> = choice.play.picks.into_iter().map(|(_, value)| value).collect();
            match values.len() {
                _ if varying => Value::list(values),
                1 => values.remove(0),
                _ => Value::tuple(values),
            }
        });
        Ok(Value::list(picks.collect()))
    }

    fn keeping(&mut self, at: &Situation, measure: Measure, trusted: bool) -> Result<Vec<Choice>> {
        Ok(match self.weigh(at, measure, trusted)? {
            Ranking::Over(_) => Vec::new(),
            Ranking::Moves(choices) => choices.into_iter().filter(|choice| choice.best).collect(),
        })
    }

    fn reaches_cycle(&mut self, at: &Situation) -> Result<bool> {
        // A puzzle may have endlessly many positions, and the engine would have to see them all.
        if !self.program.traits.one_player && !self.may_not_end(at)? {
            return Ok(false);
        }
        if let Some(known) = &self.tables.case(&at.instance, &at.parts[0]).acyclic
            && known.find(&at.parts[0])?.is_some()
        {
            return Ok(false);
        }
        let mut survey = Survey::new(&at.instance, Identity::Class, &at.parts)?;
        while let Step::Expanded(node, _) = survey.step(u64::MAX)? {
            // Looking now and then finds a cycle even among endlessly many positions.
            if node.is_power_of_two() && survey.has_cycle() {
                return Ok(true);
            }
        }
        if survey.has_cycle() {
            return Ok(true);
        }
        self.tables.case(&at.instance, &at.parts[0]).acyclic = Some(survey);
        Ok(false)
    }
}
