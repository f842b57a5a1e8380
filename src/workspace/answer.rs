//! Which measure each question needs, and how its answer is read off a game value.

use super::{QueryOptions, Session, Situation, explain};
use crate::game::{GameValue, Measure, Outcome, Traits};
use crate::language::program::{Question, Type};
use crate::language::value::Value;
use crate::support::diagnostic::{Error, Result};

/// The cheapest measure that settles a question. For `best` and `positions`, the one that decides the game.
#[inline]
pub fn measure(traits: Traits, question: Question, exact: bool) -> Measure {
    match question {
        Question::Remoteness => Measure::Remoteness,
        Question::Grundy => Measure::Grundy,
        Question::Possible => Measure::Possible,
        _ if traits.adds_by_xor() => Measure::Grundy,
        _ => match (traits.chance, traits.points, exact) {
            (false, false, _) => Measure::Outcome,
            (false, true, _) => Measure::Score,
            (true, false, false) => Measure::WinChance,
            (true, false, true) => Measure::ExactWinChance,
            (true, true, false) => Measure::ExpectedScore,
            (true, true, true) => Measure::ExactExpectedScore,
        },
    }
}

/// The measure that says most about a move.
pub fn ranking_measure(traits: Traits) -> Measure {
    match measure(traits, Question::Outcome, false) {
        Measure::Outcome if !traits.sums => Measure::Remoteness,
        other => other,
    }
}

/// The type of the answer to any question but `best`.
pub fn answer_type(traits: Traits, question: Question) -> Type {
    match question {
        Question::Outcome => Type::Outcome,
        Question::Wins => Type::Bool,
        Question::Remoteness => Type::Optional(Box::new(Type::Int)),
        Question::Possible => Type::Set(Box::new(Type::Outcome)),
        Question::Score | Question::WinChance if traits.chance => Type::Approximate,
        Question::Value => Type::Game,
        _ => Type::Int,
    }
}

/// The answer to a question, if this game value settles it.
#[inline(always)]
pub fn read_off(question: Question, worth: &GameValue) -> Option<Value> {
    Some(match (question, worth) {
        (Question::Possible, GameValue::Possible(results)) => Value::Bits(u64::from(*results)),
        (Question::Outcome, _) => Value::outcome(worth.outcome()?),
        (Question::Wins, _) => Value::bool(worth.outcome()? == Outcome::Win),
        (Question::Remoteness, GameValue::Remoteness(_, moves)) => moves.map_or(Value::None, |n| Value::Int(n as i64)),
        (Question::Grundy, GameValue::Grundy(value)) => Value::Int(*value as i64),
        (Question::Score, GameValue::Score(score)) => Value::Int(*score),
        (Question::Score, GameValue::Endless(_)) => Value::None,
        (Question::Score, GameValue::ExpectedScore(bounds))
        | (Question::WinChance, GameValue::WinChance { mine: bounds, .. }) => {
            Value::approximate(bounds.low.midpoint(bounds.high))
        }
        (Question::Score, GameValue::ExactExpectedScore(value))
        | (Question::WinChance, GameValue::ExactWinChance { mine: value, .. }) => Value::rational((**value).clone()),
        _ => return None,
    })
}

impl Session {
    #[inline(always)]
    pub(super) fn measured(&mut self, at: &Situation, question: Question, options: QueryOptions) -> Result<Value> {
        let measure = measure(self.program.traits, question, options.exact);
        let answer = match &at.parts[..] {
            [_] if let Some(prime) = options.prime.filter(|_| self.is_plain && self.program.traits.chance) => {
                read_off(question, &self.residue(at, prime)?)
            }
            [only] if !options.trusted && self.is_plain => self.searched(
                &at.instance,
                only,
                measure,
                #[inline(always)]
                |session, worth| session.answer(question, worth),
            )?,
            _ => self.value(at, measure, options.trusted).map(|worth| self.answer(question, &worth))?,
        };
        match answer {
            Some(value) => Ok(value),
            None => self.settle_exactly(at, question),
        }
    }

    #[cold]
    fn residue(&mut self, at: &Situation, prime: u32) -> Result<GameValue> {
        let measure = Measure::Residue { points: self.program.traits.points, prime };
        let residue = self.engine(&at.instance, &at.parts)?.residue(&at.instance, &at.parts[0], measure);
        residue.map_err(|error| explain(error, &at.instance, &at.parts))
    }

    /// As [`read_off`], and notes the error of an approximate answer in the basis.
    #[inline(always)]
    pub fn answer(&mut self, question: Question, worth: &GameValue) -> Option<Value> {
        if let (Question::Score, GameValue::ExpectedScore(bounds))
        | (Question::WinChance, GameValue::WinChance { mine: bounds, .. }) = (question, worth)
        {
            let middle = bounds.low.midpoint(bounds.high);
            let error = (bounds.high - middle).max(middle - bounds.low);
            self.basis.error_bound = Some(self.basis.error_bound.unwrap_or(0.0).max(error));
        }
        read_off(question, worth)
    }

    /// The sign of an expectation whose bounds lie on both sides of 0, or the result after a random start.
    #[cold]
    fn settle_exactly(&mut self, at: &Situation, question: Question) -> Result<Value> {
        let worth = self.value(at, measure(self.program.traits, question, true), false)?;
        if let GameValue::ExactWinChance { mine, theirs } = &worth {
            if !mine.is_integer() || !theirs.is_integer() {
                return Err(Error::mistake("who wins depends on what `start` picks at random")
                    .help("ask for `win_chance`, or set the states that `start` assigns"));
            }
            let outcome = Outcome::ALL[(mine.cmp(theirs) as isize + 1) as usize];
            return Ok(read_off(question, &GameValue::Outcome(outcome)).unwrap_or(Value::None));
        }
        read_off(question, &worth).ok_or_else(|| Error::mistake("this question makes no sense for this game"))
    }
}
