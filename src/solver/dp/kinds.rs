//! The scales whose backup rule is "the best of the moves", each with the type of its cells and a mark for no value.

use super::history::AsSet;
use crate::solver::scale::Scale;
use crate::solver::scale::backup::{HORIZON, Native};

pub trait Kind {
    type Value: Copy + Ord + Into<i64> + Send;
    const SCALE: Scale;
    /// Swallows every other value in [`Kind::best`] and in [`Kind::through`].
    const UNKNOWN: Self::Value;
    const AS_SET: Option<AsSet<Self::Value>> = None;

    fn narrowed(value: i64) -> Self::Value;

    fn worst() -> Self::Value {
        Self::narrowed(Self::SCALE.worst())
    }

    #[inline]
    fn ended(ending: i64) -> Self::Value {
        Self::narrowed(Self::SCALE.ended(&mut Native, ending))
    }

    #[inline(always)]
    fn through(value: Self::Value, again: bool, gain: i64) -> Self::Value {
        let known = Self::narrowed(Self::SCALE.through(&mut Native, value.into(), again.into(), gain));
        if value == Self::UNKNOWN { value } else { known }
    }

    #[inline(always)]
    fn best(a: Self::Value, b: Self::Value) -> Self::Value {
        Self::narrowed(Self::SCALE.best(&mut Native, a.into(), b.into()))
    }

    /// See [`super::cells::Recurrence::depth`].
    fn depth(_: Self::Value) -> i64 {
        0
    }

    fn delayed(value: Self::Value, _moves: i64) -> Self::Value {
        value
    }
}

pub struct Outcomes;

impl Kind for Outcomes {
    type Value = u8;
    const SCALE: Scale = Scale::Outcome;
    const UNKNOWN: u8 = u8::MAX;
    const AS_SET: Option<AsSet<u8>> = Some(AsSet { set: |value| 1 << value, value: |set| (set | 1).ilog2() as u8 });

    #[inline(always)]
    fn narrowed(value: i64) -> u8 {
        value as u8
    }
}

pub struct Possibilities;

impl Kind for Possibilities {
    type Value = u8;
    const SCALE: Scale = Scale::Possible;
    const UNKNOWN: u8 = u8::MAX;
    const AS_SET: Option<AsSet<u8>> = Some(AsSet { set: |value| value, value: |set| set });

    #[inline(always)]
    fn narrowed(value: i64) -> u8 {
        value as u8
    }
}

pub struct Distances;

impl Kind for Distances {
    type Value = i64;
    const SCALE: Scale = Scale::Remoteness;
    const UNKNOWN: i64 = i64::MAX;

    #[inline(always)]
    fn narrowed(value: i64) -> i64 {
        value
    }

    fn depth(value: i64) -> i64 {
        if value == 0 || value == Self::UNKNOWN { 0 } else { HORIZON - value.abs() }
    }

    fn delayed(value: i64, moves: i64) -> i64 {
        if value == Self::UNKNOWN { value } else { value - moves * value.signum() }
    }
}

/// A score that comes anywhere near overflow is unknown, and is left to search.
pub struct Scores;

#[inline(always)]
fn is_modest(points: i64) -> bool {
    (points.wrapping_add(1 << 61) as u64) < 1 << 62
}

impl Kind for Scores {
    type Value = i64;
    const SCALE: Scale = Scale::Score;
    const UNKNOWN: i64 = i64::MAX;

    #[inline(always)]
    fn narrowed(value: i64) -> i64 {
        value
    }

    fn ended(ending: i64) -> i64 {
        if is_modest(ending) { ending } else { Self::UNKNOWN }
    }

    #[inline(always)]
    fn through(value: i64, again: bool, gain: i64) -> i64 {
        // A modest gain cannot bring the unknown value back among the modest ones.
        let total = Scale::Score.through(&mut Native, value, again.into(), gain);
        if is_modest(total) & is_modest(gain) { total } else { Self::UNKNOWN }
    }
}
