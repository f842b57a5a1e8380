//! How much room each part of the state gets in a key. An open range has no size, so its room is guessed from the
//! positions seen, and grows when play outgrows it.

use std::ops::RangeInclusive;

use crate::language::interpreter::{Extent, Position};
use crate::language::value::Value;

/// A closed range with at most this many bits gets room for all of it at once.
const WHOLE_RANGE_BITS: u32 = 16;
/// The most members that a set in a key may have room for.
pub const MAX_SET: usize = 1 << 12;

/// The most values that a key may hold.
const MAX_VALUES: usize = 1 << 17;

/// A list in a key has room for at least this many items, in at most this many bits. Beyond that, the unused room costs
/// more than interning does.
const MIN_ROOM: usize = 4;
const MAX_SEQUENCE_BITS: usize = 1024;

/// A character gets room for all of its class at once.
const LETTER_CLASSES: [RangeInclusive<char>; 3] = ['0'..='9', 'a'..='z', 'A'..='Z'];

/// A shape for each state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateBounds(pub Vec<Shape>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The `2^bits` integers from `low` up.
    Scalar {
        low: i64,
        bits: u32,
    },
    /// A scalar that has `low` itself for `none`.
    ScalarOrNone {
        low: i64,
        bits: u32,
    },
    Optional(Box<Shape>),
    Tuple(Vec<Shape>),
    List(usize, Box<Shape>),
    Set(Universe),
    /// A list that changes its length, or the members of a set that has no small universe, in ascending order. It is
    /// stored as a [`Shape::List`] of optional items, with `none` for each that is not there.
    Sequence {
        items: Box<Shape>,
        is_set: bool,
    },
}

impl Shape {
    fn bits(&self) -> usize {
        match self {
            Shape::Scalar { bits, .. } | Shape::ScalarOrNone { bits, .. } => *bits as usize,
            Shape::Optional(item) => 1 + item.bits(),
            Shape::Tuple(fields) => fields.iter().map(Shape::bits).sum(),
            Shape::List(length, item) => length.saturating_mul(item.bits()),
            Shape::Set(universe) => universe.size(),
            Shape::Sequence { items, .. } => items.bits(),
        }
    }
}

/// The values that a set can hold, numbered in ascending order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Universe {
    Range { low: i64, size: usize },
    Tuple(Vec<Universe>),
}

impl StateBounds {
    /// Room for a position and those like it, unless the state has a type that keys cannot hold. A list whose
    /// lengths are `fixed` is stored as an array, if its rows are equally long.
    pub fn around(extents: &[Extent], at: &Position, fixed: &[bool]) -> Option<StateBounds> {
        if !at.fits_in(MAX_VALUES) {
            return None;
        }
        let shapes = extents.iter().zip(&at.state).zip(fixed).map(|((extent, value), &fixed)| {
            let array = (fixed && value.len() > 0).then(|| shape(&as_array(extent), &[value], None));
            array.flatten().or_else(|| shape(extent, &[value], None))
        });
        shapes.collect::<Option<Vec<Shape>>>().map(StateBounds)
    }

    /// Room for `at` as well, with some to spare. `None` if its arrays have other lengths.
    pub fn grown(&self, extents: &[Extent], at: &Position) -> Option<StateBounds> {
        let states = extents.iter().zip(&at.state).zip(&self.0);
        states.map(|((extent, value), old)| shape(extent, &[value], Some(old))).collect::<Option<_>>().map(StateBounds)
    }
}

fn as_array(extent: &Extent) -> Extent {
    match extent {
        Extent::Sequence(item) => Extent::List(None, as_array(item).into()),
        Extent::List(length, item) => Extent::List(*length, as_array(item).into()),
        other => other.clone(),
    }
}

fn shape(extent: &Extent, values: &[&Value], old: Option<&Shape>) -> Option<Shape> {
    let parts = |value: &'_ Value| -> Vec<Value> {
        if let Value::List(items) | Value::Tuple(items) = value { items.to_vec() } else { Vec::new() }
    };
    let inner = match old {
        Some(Shape::Optional(inner) | Shape::List(_, inner)) => Some(&**inner),
        _ => None,
    };
    Some(match extent {
        &Extent::Range(low, high) => {
            let (low, bits) = scalar(low, high, 0, values, old);
            Shape::Scalar { low, bits }
        }
        Extent::Optional(item) => match **item {
            Extent::Range(low, high) if low > i64::MIN => {
                let (low, bits) = scalar(low, high, 1, values, old);
                Shape::ScalarOrNone { low, bits }
            }
            _ => {
                let present: Vec<&Value> = values.iter().copied().filter(|value| **value != Value::None).collect();
                Shape::Optional(Box::new(shape(item, &present, inner)?))
            }
        },
        Extent::Tuple(fields) => {
            let rows: Vec<Vec<Value>> = values.iter().map(|value| parts(value)).collect();
            let field = |(at, extent): (usize, &Extent)| {
                let old = if let Some(Shape::Tuple(old)) = old { old.get(at) } else { None };
                shape(extent, &rows.iter().filter_map(|row| row.get(at)).collect::<Vec<_>>(), old)
            };
            Shape::Tuple(fields.iter().enumerate().map(field).collect::<Option<_>>()?)
        }
        Extent::List(length, item) => {
            let rows: Vec<Vec<Value>> = values.iter().map(|value| parts(value)).collect();
            let known = if let Some(&Shape::List(length, _)) = old { Some(length) } else { *length };
            let length = known.or(rows.first().map(Vec::len)).unwrap_or(0);
            if rows.iter().any(|row| row.len() != length) {
                return None;
            }
            Shape::List(length, Box::new(shape(item, &rows.iter().flatten().collect::<Vec<_>>(), inner)?))
        }
        Extent::Sequence(_) if let Some(Shape::List(..)) = old => shape(&as_array(extent), values, old)?,
        Extent::Set(member) if let Some(universe) = Universe::of(member) => Shape::Set(universe),
        Extent::Sequence(item) | Extent::Set(item) if !matches!(**item, Extent::Optional(_)) => {
            let (room, inner) = match old {
                Some(Shape::Sequence { items, .. }) if let Shape::List(room, item) = &**items => (*room, Some(&**item)),
                _ => (0, None),
            };
            let longest = values.iter().map(|value| value.len()).max().unwrap_or(0);
            let room = if old.is_some() && longest <= room { room } else { longest.max(room + room / 2).max(MIN_ROOM) };
            let members: Vec<Value> = values.iter().flat_map(|value| value.members()).collect();
            let item = shape(&Extent::Optional(item.clone()), &members.iter().collect::<Vec<_>>(), inner)?;
            let items = Some(Shape::List(room, Box::new(item))).filter(|items| items.bits() <= MAX_SEQUENCE_BITS)?;
            Shape::Sequence { items: Box::new(items), is_set: matches!(extent, Extent::Set(_)) }
        }
        _ => return None,
    })
}

/// The lowest value and the bits for a number in `low..=high`, with `spare` more codes below it.
fn scalar(low: i64, high: i64, spare: i64, values: &[&Value], old: Option<&Shape>) -> (i64, u32) {
    let bits_for = |from: i128, to: i128| 128 - (to - from).max(0).leading_zeros();
    let (floor, ceiling) = (i128::from(low - spare), i128::from(high));
    if bits_for(floor, ceiling) <= WHOLE_RANGE_BITS {
        return (low - spare, bits_for(floor, ceiling));
    }
    let numbers = values.iter().filter_map(|value| if let Value::Int(n) = value { Some(i128::from(*n)) } else { None });
    // Numbers tend to run down to 0, and letters to stay near each other.
    let is_letter = (low, high) == (0, char::MAX as i64);
    let anchor = numbers.clone().next().filter(|_| is_letter).unwrap_or(0.clamp(floor, ceiling));
    let (mut least, mut most) = numbers.fold((anchor, anchor), |(least, most), n| (least.min(n), most.max(n)));
    let has_all = |class: &&RangeInclusive<char>| *class.start() as i128 <= least && most <= *class.end() as i128;
    if let Some(class) = LETTER_CLASSES.iter().find(has_all).filter(|_| is_letter) {
        (least, most) = (*class.start() as i128, *class.end() as i128);
    }
    // `none` is the lowest code. Unless the values are letters, a range that has it starts at its very bottom.
    least = if spare > 0 && !is_letter { floor } else { (least - i128::from(spare)).max(floor) };
    if let Some(&(Shape::Scalar { low, bits } | Shape::ScalarOrNone { low, bits })) = old {
        let (from, to) = (i128::from(low), i128::from(low) + (1 << bits) - 1);
        if from <= least && most <= to {
            return (low, bits);
        }
        // Growing by half as many bits again keeps the number of restarts small.
        let slack = 1 << (bits + (bits / 2).max(2)).min(64);
        least = if least < from { least.min(to - slack + 1) } else { from };
        most = if most > to { most.max(from + slack - 1) } else { to };
    }
    let least = least.max(floor);
    let bits = bits_for(least, most.min(ceiling)).max(1);
    if bits >= 64 { (if spare > 0 { low - spare } else { i64::MIN }, 64) } else { (least as i64, bits) }
}

impl Universe {
    fn of(extent: &Extent) -> Option<Universe> {
        match extent {
            &Extent::Range(low, high) => Universe::range(low, high),
            Extent::Tuple(fields) => Universe::tuple(fields.iter().map(Universe::of).collect::<Option<_>>()?),
            _ => None,
        }
    }

    pub fn range(low: i64, high: i64) -> Option<Universe> {
        let size = usize::try_from((i128::from(high) - i128::from(low) + 1).max(0)).ok()?;
        (size <= MAX_SET).then_some(Universe::Range { low, size })
    }

    pub fn tuple(fields: Vec<Universe>) -> Option<Universe> {
        let size = fields.iter().try_fold(1, |size: usize, field| size.checked_mul(field.size()))?;
        (size <= MAX_SET).then_some(Universe::Tuple(fields))
    }

    /// The smallest universe that holds both.
    pub fn hull(&self, other: &Universe) -> Option<Universe> {
        match (self, other) {
            (empty, full) | (full, empty) if empty.size() == 0 => Some(full.clone()),
            (&Universe::Range { low: a, size: m }, &Universe::Range { low: b, size: n }) => {
                Universe::range(a.min(b), (a + (m as i64 - 1)).max(b + (n as i64 - 1)))
            }
            (Universe::Tuple(a), Universe::Tuple(b)) => {
                Universe::tuple(a.iter().zip(b).map(|(a, b)| a.hull(b)).collect::<Option<_>>()?)
            }
            _ => None,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Universe::Range { size, .. } => *size,
            Universe::Tuple(fields) => fields.iter().map(Universe::size).product(),
        }
    }

    pub fn rank(&self, member: &Value) -> Option<usize> {
        match (self, member) {
            (&Universe::Range { low, size }, &Value::Int(n)) => {
                usize::try_from(n.checked_sub(low)?).ok().filter(|&rank| rank < size)
            }
            (Universe::Tuple(fields), Value::Tuple(values)) => {
                let mut pairs = fields.iter().zip(values.iter());
                pairs.try_fold(0, |rank, (field, value)| Some(rank * field.size() + field.rank(value)?))
            }
            _ => None,
        }
    }

    pub fn member(&self, rank: usize) -> Value {
        match self {
            Universe::Range { low, .. } => Value::Int(low + rank as i64),
            Universe::Tuple(fields) => {
                let mut step = self.size();
                let values = fields.iter().map(|field| {
                    step /= field.size();
                    field.member(rank / step % field.size())
                });
                Value::Tuple(values.collect::<Vec<Value>>().into())
            }
        }
    }
}
