//! The kinds of value whose recurrence is "the best of what the moves lead to", each packed into one number.

use crate::model::{Outcome, Worth};

pub trait Kind {
    type Value: Copy + Ord + Into<i64> + Send;
    /// Swallows every other value in [`Kind::best`] and in [`Kind::through`].
    const UNKNOWN: Self::Value;
    /// Changes nothing in [`Kind::best`].
    const WORST: Self::Value;
    /// Whether [`Kind::best`] is the greater of the two.
    const ORDERED: bool = true;
    /// Whether values repeat where the rules do. Lengths of play and totals of points keep growing.
    const REPEATS: bool;

    /// The value of a position where play has ended. See [`crate::ir::Exit::End`].
    fn ended(ending: i64) -> Self::Value;

    /// What a move to a position of this value is worth to the player who makes it.
    fn through(value: Self::Value, again: bool, gain: i64) -> Self::Value;

    #[inline]
    fn best(a: Self::Value, b: Self::Value) -> Self::Value {
        a.max(b)
    }

    fn worth(value: Self::Value, alone: bool) -> Worth;
}

/// The number of an [`Outcome`].
pub struct Outcomes;

impl Kind for Outcomes {
    type Value = u8;
    const UNKNOWN: u8 = u8::MAX;
    const WORST: u8 = 0;
    const REPEATS: bool = true;

    fn ended(ending: i64) -> u8 {
        ending as u8
    }

    #[inline]
    fn through(value: u8, again: bool, _: i64) -> u8 {
        if again || value == Self::UNKNOWN { value } else { 2 - value }
    }

    fn worth(value: u8, _: bool) -> Worth {
        Worth::Outcome(Outcome::ALL[usize::from(value)])
    }
}

/// A set of [`Outcome::bit`]s.
pub struct Possibilities;

impl Kind for Possibilities {
    type Value = u8;
    const UNKNOWN: u8 = u8::MAX;
    const WORST: u8 = 0;
    const ORDERED: bool = false;
    const REPEATS: bool = true;

    fn ended(ending: i64) -> u8 {
        1 << ending
    }

    #[inline]
    fn through(value: u8, again: bool, _: i64) -> u8 {
        if again { value } else { value & !0b101 | (value & 1) << 2 | value >> 2 & 1 }
    }

    #[inline]
    fn best(a: u8, b: u8) -> u8 {
        a | b
    }

    fn worth(value: u8, _: bool) -> Worth {
        Worth::Possible(value)
    }
}

/// 0 for a draw. A win or a loss starts at plus or minus [`AT_ONCE`], and comes nearer to 0 with each move.
pub struct Distances;

const AT_ONCE: i64 = 1 << 62;

impl Kind for Distances {
    type Value = i64;
    const UNKNOWN: i64 = i64::MAX;
    const WORST: i64 = i64::MIN;
    const REPEATS: bool = false;

    fn ended(ending: i64) -> i64 {
        (ending - 1) * AT_ONCE
    }

    #[inline]
    fn through(value: i64, again: bool, _: i64) -> i64 {
        let later = value - value.signum();
        if value == Self::UNKNOWN {
            value
        } else if again {
            later
        } else {
            -later
        }
    }

    fn worth(value: i64, alone: bool) -> Worth {
        let finite = value > 0 || value < 0 && !alone;
        Worth::Remoteness(Outcome::ALL[(value.signum() + 1) as usize], finite.then(|| (AT_ONCE - value.abs()) as u64))
    }
}

/// A margin. One that comes anywhere near overflow is unknown, and is left to search.
pub struct Scores;

#[inline]
fn modest(points: i64) -> bool {
    (points.wrapping_add(1 << 61) as u64) < 1 << 62
}

impl Kind for Scores {
    type Value = i64;
    const UNKNOWN: i64 = i64::MAX;
    const WORST: i64 = i64::MIN;
    const REPEATS: bool = false;

    fn ended(ending: i64) -> i64 {
        if modest(ending) { ending } else { Self::UNKNOWN }
    }

    #[inline]
    fn through(value: i64, again: bool, gain: i64) -> i64 {
        // A modest gain cannot bring the unknown value back among the modest ones.
        let total = if again { gain.wrapping_add(value) } else { gain.wrapping_sub(value) };
        if modest(total) & modest(gain) { total } else { Self::UNKNOWN }
    }

    fn worth(value: i64, _: bool) -> Worth {
        Worth::Score(value)
    }
}
