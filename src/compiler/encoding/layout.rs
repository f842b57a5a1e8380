//! Where each part of a position lies in its key, and the way from one to the other.

use super::bounds::{Shape, StateBounds, Universe};
use crate::compiler::ir::interval::Interval;
use crate::compiler::passes::masks::ones;
use crate::game::{Field, Outcome, Traits};
use crate::language::interpreter::{Extent, Position};
use crate::language::program::StateId;
use crate::language::value::Value;

/// An array this short is faster as separate numbers than as a packed word.
const MAX_LOOSE_ARRAY_LENGTH: usize = 2;
/// Coordinates stay within this of 0, so that sums of a few of them cannot overflow.
pub const MAX_COORDINATE: i64 = 1 << 60;
/// A set with room for at most this many members is a coordinate too: the number that its bits spell.
const MAX_COORDINATE_SET: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// As few bits as there is room for. Arrays of numbers stay packed while a move runs.
    Tight,
    /// The same, but arrays are taken apart, so that an item may leave its range for a moment.
    Loose,
    /// Each number has a word to itself and is stored as it is.
    Coordinates,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    pub packing: Packing,
    pub states: Vec<Slot>,
    /// Whose turn it is, where that is part of a position.
    pub mover: Option<Place>,
    /// The greatest number that `mover` holds.
    pub last_player: i64,
    /// 0, or one more than the outcome with which a move has ended play.
    pub ended: Option<Place>,
    /// The states that are indexed by player and are stored with the mover's item first.
    pub relative: Vec<StateId>,
    /// The turn is left out of keys, although the rules mention it.
    drops_turn: bool,
    /// Each state is a number that is stored as it is.
    is_own_key: bool,
    pub fields: Vec<Field>,
    /// How many bits of each word are in use.
    used: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub word: usize,
    pub shift: u32,
    pub bits: u32,
}

/// A number is stored less `bias`. If it may be `none`, that is stored as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coding {
    pub bias: i64,
    pub bits: u32,
    pub optional: bool,
    /// The numbers that fit.
    pub range: Interval,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Slot {
    Scalar(Coding, Place),
    /// A bit for whether there is a value, and the value or zeros.
    Optional(Place, Box<Slot>),
    Tuple(Vec<Slot>),
    List(Vec<Slot>),
    /// An array or grid of numbers in row order, as many to a chunk as fit in a word.
    Packed {
        sizes: Vec<usize>,
        coding: Coding,
        chunks: Vec<Place>,
    },
    Set(Universe, Vec<Place>),
    /// See [`Shape::Sequence`].
    Sequence {
        items: Box<Slot>,
        room: usize,
        is_set: bool,
    },
}

impl Place {
    #[inline]
    pub fn get(self, key: &[u64]) -> u64 {
        key[self.word] >> self.shift & ones(self.bits)
    }

    #[inline]
    pub fn set(self, key: &mut [u64], code: u64) {
        key[self.word] = key[self.word] & !(ones(self.bits) << self.shift) | code << self.shift;
    }
}

impl Coding {
    pub fn per_chunk(self) -> usize {
        (64 / self.bits.max(1)) as usize
    }

    fn cell(self, chunks: &[Place], index: usize) -> Place {
        let chunk = chunks[index / self.per_chunk()];
        Place { shift: chunk.shift + (index % self.per_chunk()) as u32 * self.bits, bits: self.bits, ..chunk }
    }

    #[inline]
    fn encode(self, value: &Value) -> Option<u64> {
        match *value {
            Value::Int(n) if Interval::only(n).within(self.range) => Some(n.wrapping_sub(self.bias) as u64),
            Value::None if self.optional => Some(0),
            _ => None,
        }
    }

    fn decode(self, code: u64) -> Value {
        if self.optional && code == 0 { Value::None } else { Value::Int(self.bias.wrapping_add(code as i64)) }
    }
}

impl Layout {
    /// `relative` lists the states indexed by player, if positions are to be stored as the mover sees them.
    pub fn new(room: &StateBounds, traits: Traits, packing: Packing, relative: Option<&[StateId]>) -> Layout {
        let mut layout = Layout {
            packing,
            states: Vec::new(),
            mover: None,
            last_player: traits.many_players.map_or(1, |count| i64::from(count) - 1),
            ended: None,
            relative: relative.unwrap_or_default().to_vec(),
            drops_turn: relative.is_some(),
            is_own_key: false,
            fields: Vec::new(),
            used: vec![0],
        };
        layout.states = room.0.iter().enumerate().map(|(state, shape)| layout.slot(state, shape)).collect();
        layout.mover = (traits.turn && relative.is_none()).then(|| layout.place(layout.last_player.ilog2() + 1));
        layout.is_own_key = packing == Packing::Coordinates
            && layout.mover.is_none()
            && room.0.iter().all(|shape| matches!(shape, Shape::Scalar { .. }));
        layout.ended = traits.ending_moves.then(|| layout.place(2));
        layout
    }

    pub fn is_relative(&self) -> bool {
        self.drops_turn
    }

    pub fn bits(&self) -> u32 {
        64 * (self.used.len() as u32 - 1) + self.used[self.used.len() - 1]
    }

    /// Whether a bit of a key belongs to some part of the position.
    pub fn uses_bit(&self, bit: usize) -> bool {
        self.used.get(bit / 64).is_some_and(|&used| bit % 64 < used as usize)
    }

    pub fn words(&self) -> usize {
        self.bits() as usize / 64 + 1
    }

    fn place(&mut self, bits: u32) -> Place {
        let bits = if self.packing == Packing::Coordinates { 64 } else { bits };
        let word = self.used.iter().position(|&used| used + bits.max(1) <= 64).unwrap_or_else(|| {
            self.used.push(0);
            self.used.len() - 1
        });
        self.used[word] += bits;
        Place { word, shift: self.used[word] - bits, bits }
    }

    fn chunks(&mut self, state: StateId, cells: usize, bits: u32) -> Vec<Place> {
        let per_chunk = (64 / bits.max(1)) as usize;
        let chunk = |first: usize| {
            let count = (cells - first).min(per_chunk) as u32;
            let place = self.place(count * bits);
            self.fields.push(Field { state, word: place.word, shift: place.shift, bits, count });
            place
        };
        (0..cells).step_by(per_chunk).map(chunk).collect()
    }

    fn coding(&self, shape: &Shape) -> Option<Coding> {
        let (&Shape::Scalar { low, bits } | &Shape::ScalarOrNone { low, bits }) = shape else { return None };
        let optional = matches!(shape, Shape::ScalarOrNone { .. });
        Some(if self.packing == Packing::Coordinates && !optional {
            Coding { bias: 0, bits: 64, optional, range: Interval::new(-MAX_COORDINATE, MAX_COORDINATE) }
        } else {
            let range = Interval::new(low + i64::from(optional), low.saturating_add_unsigned(ones(bits)));
            Coding { bias: low, bits: bits.max(optional.into()), optional, range }
        })
    }

    fn slot(&mut self, state: StateId, shape: &Shape) -> Slot {
        let (mut sizes, mut leaf) = (Vec::new(), shape);
        while let Shape::List(length, item) = leaf {
            sizes.push(*length);
            leaf = item;
        }
        let cells: usize = sizes.iter().product();
        match (shape, self.coding(leaf)) {
            (Shape::List(..), Some(coding))
                if self.packing == Packing::Tight
                    && cells > MAX_LOOSE_ARRAY_LENGTH
                    && (1..=32).contains(&coding.bits) =>
            {
                Slot::Packed { sizes, coding, chunks: self.chunks(state, cells, coding.bits) }
            }
            (Shape::List(length, item), _) => Slot::List((0..*length).map(|_| self.slot(state, item)).collect()),
            (Shape::Tuple(fields), _) => Slot::Tuple(fields.iter().map(|field| self.slot(state, field)).collect()),
            (Shape::Optional(item), _) => Slot::Optional(self.chunks(state, 1, 1)[0], Box::new(self.slot(state, item))),
            (Shape::Set(universe), _) => Slot::Set(universe.clone(), self.chunks(state, universe.size(), 1)),
            (Shape::Sequence { items, is_set }, _) => {
                let room = if let Shape::List(room, _) = **items { room } else { 0 };
                Slot::Sequence { items: Box::new(self.slot(state, items)), room, is_set: *is_set }
            }
            (_, Some(coding)) => Slot::Scalar(coding, self.chunks(state, 1, coding.bits)[0]),
            (_, None) => unreachable!("a scalar has a coding"),
        }
    }

    /// Writes a position's key, and says whether it fits.
    #[inline(always)]
    pub fn encode(&self, at: &Position, key: &mut [u64]) -> bool {
        if self.is_own_key && at.ended.is_none() {
            let fits = |number: &i64| number.unsigned_abs() <= MAX_COORDINATE as u64;
            let copy =
                |(word, value): (&mut u64, &Value)| value.as_int().filter(fits).map(|n| *word = n as u64).is_some();
            if key.iter_mut().zip(&at.state).all(copy) {
                return true;
            }
        }
        self.pack(at, key)
    }

    fn pack(&self, at: &Position, key: &mut [u64]) -> bool {
        key.fill(0);
        if let Some(place) = self.mover {
            place.set(key, at.mover.into());
        }
        if let (Some(place), Some(outcome)) = (self.ended, at.ended) {
            place.set(key, outcome as u64 + 1);
        }
        self.states.iter().zip(&at.state).enumerate().all(|(state, (slot, value))| match (slot, value) {
            (&Slot::Scalar(coding, place), _) => coding.encode(value).map(|code| place.set(key, code)).is_some(),
            (_, Value::List(items)) if at.mover == 1 && self.relative.contains(&state) => {
                slot.encode(&Value::list(items.iter().rev().cloned().collect()), key).is_some()
            }
            _ => slot.encode(value, key).is_some(),
        })
    }

    pub fn decode(&self, key: &[u64]) -> Position {
        Position {
            state: self.states.iter().map(|slot| slot.decode(key)).collect(),
            mover: self.mover.map_or(0, |place| place.get(key) as u8),
            ended: self.ended.and_then(|place| place.get(key).checked_sub(1)).map(|code| Outcome::ALL[code as usize]),
        }
    }

    /// The range of each word of a key made of coordinates, if the state is all numbers and small sets.
    pub fn ranges(&self, extents: &[Extent]) -> Option<Vec<(i64, i64)>> {
        fn add(slot: &Slot, extent: &Extent, ranges: &mut Vec<(i64, i64)>) -> Option<()> {
            match (slot, extent) {
                (Slot::Scalar(Coding { range, .. }, _), &Extent::Range(low, high)) => {
                    ranges.push((low.max(range.low), high.min(range.high)));
                    Some(())
                }
                (Slot::Scalar(coding, _), Extent::Optional(item)) if let Extent::Range(_, high) = **item => {
                    ranges.push((0, high.min(coding.range.high).checked_sub(coding.bias)?.min(MAX_COORDINATE)));
                    Some(())
                }
                (Slot::Set(universe, _), _) if (1..=MAX_COORDINATE_SET).contains(&universe.size()) => {
                    ranges.push((0, (1 << universe.size()) - 1));
                    Some(())
                }
                (Slot::List(slots), Extent::List(_, item)) => slots.iter().try_for_each(|slot| add(slot, item, ranges)),
                (Slot::Tuple(slots), Extent::Tuple(fields)) => {
                    slots.iter().zip(fields).try_for_each(|(slot, field)| add(slot, field, ranges))
                }
                _ => None,
            }
        }
        let mut ranges = Vec::new();
        self.states.iter().zip(extents).try_for_each(|(slot, extent)| add(slot, extent, &mut ranges))?;
        ranges.extend(self.mover.map(|_| (0, self.last_player)));
        Some(ranges)
    }

    /// For each item of an array, the places that hold it.
    pub fn items(&self, state: StateId) -> Vec<Vec<Place>> {
        let (length, places) = match &self.states[state] {
            slot @ Slot::Packed { sizes, .. } => (sizes[0], slot.places()),
            slot @ Slot::Sequence { room, .. } => (*room, slot.places()),
            slot @ Slot::List(items) => (items.len(), slot.places()),
            _ => (0, Vec::new()),
        };
        places.chunks((places.len() / length.max(1)).max(1)).map(<[Place]>::to_vec).collect()
    }
}

impl Slot {
    pub fn places(&self) -> Vec<Place> {
        match self {
            Slot::Scalar(_, place) => vec![*place],
            Slot::Optional(present, item) => [vec![*present], item.places()].concat(),
            Slot::Tuple(slots) | Slot::List(slots) => slots.iter().flat_map(Slot::places).collect(),
            Slot::Packed { sizes, coding, chunks } => {
                (0..sizes.iter().product()).map(|index| coding.cell(chunks, index)).collect()
            }
            Slot::Set(_, chunks) => chunks.clone(),
            Slot::Sequence { items, .. } => items.places(),
        }
    }

    fn encode(&self, value: &Value, key: &mut [u64]) -> Option<()> {
        match (self, value) {
            (Slot::Scalar(coding, place), _) => place.set(key, coding.encode(value)?),
            (Slot::Optional(..), Value::None) => {}
            (Slot::Optional(present, item), _) => {
                present.set(key, 1);
                item.encode(value, key)?;
            }
            (Slot::Tuple(slots), Value::Tuple(items)) | (Slot::List(slots), Value::List(items))
                if slots.len() == items.len() =>
            {
                slots.iter().zip(items.iter()).try_for_each(|(slot, item)| slot.encode(item, key))?;
            }
            (Slot::Packed { sizes, coding, chunks }, _) => {
                let (mut chunk, mut used): (usize, u32) = (0, 0);
                each_cell(value, sizes, &mut |cell| {
                    if used == chunks[chunk].bits {
                        (chunk, used) = (chunk + 1, 0);
                    }
                    key[chunks[chunk].word] |= coding.encode(cell)? << (chunks[chunk].shift + used);
                    used += coding.bits;
                    Some(())
                })?;
            }
            (Slot::Sequence { items, room, .. }, _) if value.len() <= *room => {
                items.encode(
                    &Value::list(value.members().chain(std::iter::repeat(Value::None)).take(*room).collect()),
                    key,
                )?;
            }
            (Slot::Set(universe, chunks), _) => {
                for member in value.members() {
                    let rank = universe.rank(&member)?;
                    key[chunks[rank / 64].word] |= 1 << (chunks[rank / 64].shift as usize + rank % 64);
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn decode(&self, key: &[u64]) -> Value {
        let each = |slots: &[Slot]| -> Vec<Value> { slots.iter().map(|slot| slot.decode(key)).collect() };
        match self {
            Slot::Scalar(coding, place) => coding.decode(place.get(key)),
            Slot::Optional(present, _) if present.get(key) == 0 => Value::None,
            Slot::Optional(_, item) => item.decode(key),
            Slot::Tuple(slots) => Value::Tuple(each(slots).into()),
            Slot::List(slots) => Value::list(each(slots)),
            Slot::Packed { sizes, coding, .. } => {
                let cells: Vec<Value> = self.places().iter().map(|place| coding.decode(place.get(key))).collect();
                let rows = |cells: Vec<Value>, &size: &usize| -> Vec<Value> {
                    cells.chunks(size).map(|row| Value::list(row.to_vec())).collect()
                };
                Value::list(sizes[1..].iter().rev().fold(cells, rows))
            }
            Slot::Sequence { items, is_set, .. } => {
                let present = items.decode(key).members().filter(|item| *item != Value::None).collect();
                if *is_set { Value::set(present) } else { Value::list(present) }
            }
            Slot::Set(universe, chunks) => {
                let ranks = (0..universe.size()).filter(|rank| chunks[rank / 64].get(key) >> (rank % 64) & 1 == 1);
                Value::set(ranks.map(|rank| universe.member(rank)).collect())
            }
        }
    }
}

/// Visits the cells of a grid in row order, and fails unless it has these sizes.
fn each_cell(grid: &Value, sizes: &[usize], visit: &mut impl FnMut(&Value) -> Option<()>) -> Option<()> {
    match (grid, sizes) {
        (Value::List(cells), [size]) if cells.len() == *size => cells.iter().try_for_each(visit),
        (Value::List(rows), [size, inner @ ..]) if rows.len() == *size => {
            rows.iter().try_for_each(|row| each_cell(row, inner, visit))
        }
        _ => None,
    }
}
