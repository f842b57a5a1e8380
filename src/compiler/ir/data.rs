//! The memory that compiled code reads: constant tables, and the parameters that it takes at run time.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::index::Index;
use super::interval::Interval;
use super::record;
use crate::compiler::runtime::RulesRuntime;
use crate::language::program::{GlobalId, Program, Type};
use crate::language::value::Value;

/// A table of at least this many words is remembered, so that other code for the same case can copy it.
const MIN_REMEMBERED: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Data {
    /// Shared, since they may be most of the input.
    words: Arc<Vec<i64>>,
    tables: Arc<Vec<Stored>>,
    largest: OnceLock<u64>,
    /// The indexes to build, each with the word that gets its address, or 0 if it is too large.
    indexes: Vec<(Index, usize)>,
    /// Whether the word at the address `-1 - n` is to hold the wrapping sum of the first `n` words.
    pub prefix_sums: bool,
    /// The host of moves that use the heap.
    pub runtime: Option<RulesRuntime>,
}

/// A constant list or set among the words.
#[derive(Clone, Debug)]
struct Stored {
    items: Value,
    ty: Type,
    words: Range<usize>,
    numbers: Interval,
}

/// All that shared code knows of the numbers in a run-time parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Magnitude {
    SmallNatural,
    Small,
    Any,
}

impl Magnitude {
    pub fn of(value: &Value) -> Magnitude {
        let numbers = hull(value);
        let fits = |magnitude: &Magnitude| numbers.within(magnitude.interval());
        [Magnitude::SmallNatural, Magnitude::Small].into_iter().find(fits).unwrap_or(Magnitude::Any)
    }

    pub fn interval(self) -> Interval {
        const SMALL: i64 = i32::MAX as i64;
        match self {
            Magnitude::SmallNatural => Interval::new(0, SMALL),
            Magnitude::Small => Interval::new(-SMALL, SMALL),
            Magnitude::Any => Interval::ALL,
        }
    }
}

/// An interval that holds 0 and every number in `value`.
fn hull(value: &Value) -> Interval {
    let zero = Interval::only(0);
    match value {
        Value::None => zero,
        &Value::Int(n) => zero.hull(Interval::only(n)),
        Value::Bits(_) => Interval::new(0, 63),
        Value::Tuple(items) | Value::List(items) | Value::Set(items) => {
            items.iter().fold(zero, |all, item| all.hull(item.as_int().map_or_else(|| hull(item), Interval::only)))
        }
        _ if let Some((above, below)) = record::terms(value) => {
            zero.hull(Interval::only(above)).hull(Interval::only(below))
        }
        _ => Interval::ALL,
    }
}

impl Data {
    /// Memory whose first words are set aside for the records of the globals.
    pub fn new(program: &Program) -> Data {
        Data { words: vec![0; Data::address_of(program, program.globals.len()).max(1)].into(), ..Data::default() }
    }

    /// After [`Data::sealed`] their number is a power of two, so a mask keeps any address among them.
    pub fn words(&self) -> &[i64] {
        &self.words
    }

    #[inline]
    pub fn at(&self, address: i64) -> i64 {
        self.words[address as usize & (self.words.len() - 1)]
    }

    /// No word is larger in size than this. Only for sealed data.
    pub fn largest(&self) -> u64 {
        *self.largest.get_or_init(|| self.words.iter().fold(0, |bits, word| bits | word.unsigned_abs()))
    }

    /// The address of the word that will hold the address of `index`.
    pub fn index(&mut self, index: Index) -> i64 {
        if let Some((_, place)) = self.indexes.iter().find(|(known, _)| *known == index) {
            return *place as i64;
        }
        self.indexes.push((index, self.words.len()));
        Arc::make_mut(&mut self.words).push(0);
        self.words.len() as i64 - 1
    }

    /// Adds the indexes and the prefix sums, once every record is there. Sealing it again changes nothing.
    pub fn sealed(mut self) -> Data {
        if !self.prefix_sums && self.indexes.is_empty() && self.words.len().is_power_of_two() {
            return self;
        }
        let (words, mut sums) = (Arc::make_mut(&mut self.words), Vec::new());
        if std::mem::take(&mut self.prefix_sums) {
            sums.push(0);
            words.iter().for_each(|word| sums.push(word.wrapping_add(sums[sums.len() - 1])));
        }
        for (index, place) in std::mem::take(&mut self.indexes) {
            let load = |at: i64| *if at < 0 { sums.get(!at as usize) } else { words.get(at as usize) }.unwrap_or(&0);
            if let Some(built) = index.build(words.len(), load) {
                words[place] = words.len() as i64;
                words.extend(built);
            }
        }
        words.resize((words.len() + sums.len()).next_power_of_two() - sums.len(), 0);
        words.extend(sums.iter().rev());
        self
    }

    /// The address of a global's record.
    pub fn address_of(program: &Program, global: GlobalId) -> usize {
        program.globals[..global].iter().map(|global| record::width(&global.ty)).sum()
    }

    /// Fails on a number that is too large for a word.
    pub fn set(&mut self, address: usize, value: &Value, ty: &Type) -> Option<()> {
        let words = Arc::make_mut(&mut self.words);
        // Growing by steps would copy a large table several times.
        words.reserve_exact((words.len() + record::items_size(value, ty)).next_power_of_two() - words.len());
        record::store(words, 0, address, value, ty)
    }

    /// As [`Data::add`], with an interval that holds the numbers. Copying the words from `earlier`, where they have the
    /// same addresses, is far quicker than following a nested value's pointers again.
    pub fn add_table(&mut self, items: &Value, ty: &Type, earlier: &Data) -> Option<(i64, Interval)> {
        let start = self.words.len();
        let is_same = |stored: &&Stored| stored.words.start == start && stored.ty == *ty && stored.items == *items;
        let numbers = match earlier.tables.iter().find(is_same) {
            Some(stored) => {
                Arc::make_mut(&mut self.words).extend_from_slice(&earlier.words[stored.words.clone()]);
                stored.numbers
            }
            None => self.add(items, ty).map(|_| record::hull(&self.words, start, 1, ty))?,
        };
        let words = start..self.words.len();
        if words.len() >= MIN_REMEMBERED {
            Arc::make_mut(&mut self.tables).push(Stored { items: items.clone(), ty: ty.clone(), words, numbers });
        }
        Some((self.words[start], numbers))
    }

    /// Adds the items of a list or a set, and returns the address of the first.
    pub fn add(&mut self, items: &Value, ty: &Type) -> Option<i64> {
        let address = self.words.len();
        Arc::make_mut(&mut self.words).resize(address + record::width(ty), 0);
        self.set(address, items, ty).map(|()| self.words[address])
    }
}
