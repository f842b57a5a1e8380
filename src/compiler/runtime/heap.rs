//! The memory for lists that compiled code builds. A list never changes once it is written, and nothing is freed
//! until the move or the case is over.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;

use crate::compiler::ir::record::{self, HEAP};
use crate::language::interpreter::limits::MAX_ITEMS;
use crate::language::program::Type;
use crate::language::value::Value;

/// This many lists can grow in place at one time.
const GROWING_LISTS: usize = 8;
/// The values of this many lists are remembered, if reading each took at least this many words.
const REMEMBERED_LISTS: usize = 4;
const MIN_REMEMBERED_WORDS: usize = 64;

pub struct Heap {
    /// Never empty.
    pub words: Vec<i64>,
    /// The unused words after the lists that grew last. The latest is last.
    spare: Vec<Range<usize>>,
    /// Code bails once the heap has more words than this, or routines have read more. The interpreter changes a list
    /// in place where compiled code copies it, so this bounds what the copies can cost.
    limit: usize,
    words_read: Cell<usize>,
    /// Long lists that routines have read, by their records. A loop may pass the same one in every round.
    remembered: RefCell<Vec<([i64; 2], Value)>>,
}

/// All that an address can refer to.
pub struct Memory<'m> {
    pub data: &'m [i64],
    pub heap: &'m mut Heap,
}

impl Heap {
    /// One more than the number of the last claim that gave an answer, or 0.
    pub const CLAIM: usize = 0;
    /// Whether the parameters have been checked.
    pub const BOUND: usize = 1;
    /// From here there is a word for each global: the address of its record, or 0.
    pub const GLOBALS: usize = 2;

    pub fn new(limit: usize) -> Heap {
        Heap {
            words: vec![0],
            spare: Vec::new(),
            limit: limit.min(record::MAX_WORDS as usize),
            words_read: Cell::new(0),
            remembered: RefCell::default(),
        }
    }

    /// Frees everything, and leaves this many zeros.
    #[inline]
    pub fn reset(&mut self, words: usize) {
        self.words.clear();
        self.words.resize(words.max(1), 0);
        self.spare.clear();
        self.words_read.set(0);
        self.remembered.get_mut().clear();
    }

    /// Appends what `write` does, and gives its address. Nothing is left of a `write` that fails.
    #[inline]
    pub fn append(&mut self, write: impl FnOnce(&mut Vec<i64>) -> Option<()>) -> Option<i64> {
        let first: usize = self.words.len();
        if write(&mut self.words).is_none() || self.words.len() > self.limit {
            self.words.truncate(first);
            return None;
        }
        Some(HEAP + first as i64)
    }

    /// Frees all but the first `words` words.
    pub fn release(&mut self, words: usize) {
        self.words.truncate(words.max(1));
        self.remembered.get_mut().clear();
        self.spare.retain(|spare| spare.end <= words);
    }
}

impl Memory<'_> {
    #[inline]
    pub fn slice(&self, address: i64, words: usize) -> Option<&[i64]> {
        let (all, first) = if address >= HEAP { (&self.heap.words[..], address - HEAP) } else { (self.data, address) };
        if words == 0 { Some(&[]) } else { all.get(usize::try_from(first).ok()?..)?.get(..words) }
    }

    /// The address of a list that has the `used` words at `first`, and room for `extra` more after them.
    pub fn extend(&mut self, first: i64, used: usize, extra: usize) -> Option<i64> {
        let end = (first.wrapping_sub(HEAP) as usize).wrapping_add(used);
        let spare = &mut self.heap.spare;
        if used > 0
            && first >= HEAP
            && let Some(found) = spare.iter().rposition(|spare| spare.start == end && spare.len() >= extra)
        {
            spare[found].start += extra;
            spare[found..].rotate_left(1);
            return (used + extra <= MAX_ITEMS).then_some(first);
        }
        let (start, room) = (self.heap.words.len(), 2 * (used + extra) + 4);
        (used + extra <= MAX_ITEMS && start + room <= self.heap.limit).then_some(())?;
        self.heap.words.resize(start + room, 0);
        self.copy(HEAP + start as i64, first, used)?;
        if self.heap.spare.len() == GROWING_LISTS {
            self.heap.spare.remove(0);
        }
        self.heap.spare.push(start + used + extra..start + room);
        Some(HEAP + start as i64)
    }

    /// Copies words to the heap.
    pub fn copy(&mut self, to: i64, from: i64, words: usize) -> Option<()> {
        self.slice(to, words).and(self.slice(from, words)).filter(|_| to >= HEAP)?;
        let (to, heap) = ((to - HEAP) as usize, &mut self.heap.words);
        match from {
            _ if words == 0 => {}
            HEAP.. => heap.copy_within((from - HEAP) as usize..(from - HEAP) as usize + words, to),
            _ => heap[to..][..words].copy_from_slice(&self.data[from as usize..][..words]),
        }
        Some(())
    }

    /// Puts the records of values on the heap, one after another, and returns the address of the first.
    pub fn store<'t>(&mut self, values: &[Value], types: impl Iterator<Item = &'t Type> + Clone) -> Option<i64> {
        let words = &mut self.heap.words;
        let (first, mut at) = (words.len(), words.len());
        words.resize(first + types.clone().map(record::width).sum::<usize>(), 0);
        for (value, ty) in values.iter().zip(types) {
            record::store(words, HEAP, at, value, ty)?;
            at += record::width(ty);
        }
        (words.len() <= self.heap.limit).then_some(HEAP + first as i64)
    }

    /// As [`Memory::take`], into a value whose storage is used again if it is a short list of the same shape.
    #[inline]
    pub fn take_into(&self, records: &mut &[i64], ty: &Type, value: &mut Value) -> Option<()> {
        match self.overwrite(records, ty, value) {
            Some(()) => *records = &records[record::width(ty)..],
            None => *value = self.take(records, ty)?,
        }
        Some(())
    }

    fn overwrite(&self, record: &[i64], ty: &Type, value: &mut Value) -> Option<()> {
        match (ty, value, record) {
            (_, Value::Int(old), &[new, ..]) if record::is_scalar(ty) => *old = new,
            (Type::List { item, .. }, Value::List(items), &[first, length, ..])
                if items.len() == length as usize && items.len() < MIN_REMEMBERED_WORDS =>
            {
                let (items, stride) = (Arc::get_mut(items)?, record::width(item));
                for (old, new) in items.iter_mut().zip(self.slice(first, length as usize * stride)?.chunks(stride)) {
                    match old {
                        Value::Int(old) if stride == 1 => *old = new[0],
                        _ => self.overwrite(new, item, old)?,
                    }
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// Takes the record of one value from the front of `records`.
    #[inline]
    pub fn take(&self, records: &mut &[i64], ty: &Type) -> Option<Value> {
        if record::is_scalar(ty) {
            return records.split_off_first().copied().map(Value::Int);
        }
        let items = |address, words| {
            self.heap.words_read.set(self.heap.words_read.get() + words);
            self.slice(address, words).filter(|_| self.heap.words_read.get() <= self.heap.limit)
        };
        let record = records.split_off(..record::width(ty))?;
        let (Type::List { .. }, &[first, length]) = (ty, record) else { return record::load(record, ty, &items) };
        let mut remembered = self.heap.remembered.borrow_mut();
        if let Some((_, value)) = remembered.iter().find(|(known, _)| *known == [first, length]) {
            return Some(value.clone());
        }
        let before: usize = self.heap.words_read.get();
        let value = record::load(record, ty, &items)?;
        if self.heap.words_read.get() - before >= MIN_REMEMBERED_WORDS {
            remembered.truncate(REMEMBERED_LISTS - 1);
            remembered.insert(0, ([first, length], value.clone()));
        }
        Some(value)
    }
}
