//! What can be asked of one position, and the answers.

use num_rational::BigRational;
use num_traits::Signed;

/// A result for the player to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    Lose,
    Draw,
    Win,
}

impl Outcome {
    pub const ALL: [Outcome; 3] = [Outcome::Lose, Outcome::Draw, Outcome::Win];

    /// The same result, for the other player.
    pub fn flipped(self) -> Outcome {
        Outcome::ALL[2 - self as usize]
    }

    /// Its bit in [`GameValue::Possible`].
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// What a solver computes. Every question of the language follows from one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// Without chance or points.
    Outcome,
    /// Without chance, points or sums.
    Remoteness,
    /// With points and without chance.
    Score,
    Grundy,
    /// Without points or sums.
    Possible,
    /// With chance and without points.
    WinChance,
    ExactWinChance,
    /// With chance and points.
    ExpectedScore,
    ExactExpectedScore,
    /// The exact score or chance of winning, or a whole number that is congruent to it modulo a prime below 2^31.
    Residue {
        points: bool,
        prime: u32,
    },
}

impl Measure {
    /// The measure in fractions that can stand in for a residue. Any other stays as it is.
    pub fn without_modulus(self) -> Measure {
        match self {
            Measure::Residue { points: true, .. } => Measure::ExactExpectedScore,
            Measure::Residue { points: false, .. } => Measure::ExactWinChance,
            other => other,
        }
    }
}

/// The answer to the [`Measure`] of the same name, for the player to move.
#[derive(Clone, Debug, PartialEq)]
pub enum GameValue {
    Outcome(Outcome),
    /// No distance for a draw, nor for a single player who cannot win.
    Remoteness(Outcome, Option<u64>),
    Score(i64),
    /// The answer to [`Measure::Score`] where best play never ends.
    Endless(Outcome),
    Grundy(u64),
    /// A set of [`Outcome::bit`]s.
    Possible(u8),
    /// The chance of winning that the mover can guarantee, and the one that the opponent can (0 for one player).
    WinChance {
        mine: Bounds,
        theirs: Bounds,
    },
    ExactWinChance {
        mine: Box<BigRational>,
        theirs: Box<BigRational>,
    },
    ExpectedScore(Bounds),
    ExactExpectedScore(Box<BigRational>),
}

impl GameValue {
    /// The same value, for the other side.
    pub fn flipped(self) -> GameValue {
        use GameValue::*;
        match self {
            Outcome(outcome) => Outcome(outcome.flipped()),
            Remoteness(outcome, moves) => Remoteness(outcome.flipped(), moves),
            Score(score) => Score(-score),
            Endless(outcome) => Endless(outcome.flipped()),
            Grundy(_) => self,
            Possible(bits) => Possible(bits.reverse_bits() >> (u8::BITS as usize - self::Outcome::ALL.len())),
            WinChance { mine, theirs } => WinChance { mine: theirs, theirs: mine },
            ExactWinChance { mine, theirs } => ExactWinChance { mine: theirs, theirs: mine },
            ExpectedScore(Bounds { low, high }) => ExpectedScore(Bounds { low: -high, high: -low }),
            ExactExpectedScore(score) => ExactExpectedScore(Box::new(-*score)),
        }
    }

    /// The value as one number, if it is an outcome, a score, a Grundy value or a set of outcomes.
    #[inline(always)]
    pub fn word(&self) -> Option<i64> {
        match *self {
            GameValue::Outcome(outcome) => Some(outcome as i64),
            GameValue::Score(score) => Some(score),
            GameValue::Grundy(value) => Some(value as i64),
            GameValue::Possible(results) => Some(results.into()),
            _ => None,
        }
    }

    /// The result for the player to move, if the value implies one.
    pub fn outcome(&self) -> Option<Outcome> {
        let sign = |above: bool, below: bool| Some(Outcome::ALL[1 + usize::from(above) - usize::from(below)]);
        match self {
            GameValue::Outcome(outcome) | GameValue::Remoteness(outcome, _) => Some(*outcome),
            GameValue::Endless(outcome) => Some(*outcome),
            GameValue::Grundy(value) => sign(*value > 0, *value == 0),
            GameValue::Score(score) => sign(*score > 0, *score < 0),
            GameValue::ExactExpectedScore(score) => sign(score.is_positive(), score.is_negative()),
            GameValue::ExpectedScore(Bounds { low, high }) if *low > 0.0 || *high < 0.0 || low == high => {
                sign(*low > 0.0, *high < 0.0)
            }
            _ => None,
        }
    }
}

/// The true value is proven to lie between these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

/// A count of the reachable positions, up to the declared symmetry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    pub positions: u64,
    /// How many are lost, drawn and won for the mover, if they were solved by a measure that says.
    pub outcomes: Option<[u64; 3]>,
}
