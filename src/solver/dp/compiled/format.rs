//! How a kernel's table stores values.

use num_rational::BigRational;

use crate::game::{Bounds, GameValue, Measure};
use crate::solver::memory::{charge, zeroed};
use crate::solver::scale::Scale;
use crate::support::budget::Budget;
use crate::support::diagnostic::Result;

/// The first word of a cell is 0 until it is solved, or this if it has no value. A value is stored as neither.
pub const UNKNOWN: i64 = 1;
/// A table of scores starts with narrow cells if wide ones would take more bytes than this.
const LARGE_TABLE: f64 = (4 << 20) as f64;
/// Grundy values stay below this.
pub const GRUNDY_LIMIT: i64 = 1 << 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A value of the scale plus [`Format::bias`].
    Integer { scale: Scale, bytes: usize },
    /// A low and a high bound with their bits inverted, for each of `sides` players.
    Bounds { points: bool, sides: usize },
    /// A residue plus [`Format::bias`], for each of `sides` players.
    Residues { points: bool, sides: usize, prime: u32 },
}

impl Format {
    /// For a table that holds about this many cells at a time. `None` for a measure in fractions.
    pub fn new(measure: Measure, one_player: bool, cells: f64) -> Option<Format> {
        Some(match (Scale::of(measure), measure) {
            (Some(scale), _) => {
                let bytes = match scale {
                    Scale::Outcome | Scale::Possible => 1,
                    Scale::Grundy => 2,
                    Scale::Score if 8.0 * cells > LARGE_TABLE => 4,
                    Scale::Score | Scale::Remoteness => 8,
                };
                Format::Integer { scale, bytes }
            }
            (_, Measure::WinChance) => Format::Bounds { points: false, sides: if one_player { 1 } else { 2 } },
            (_, Measure::ExpectedScore) => Format::Bounds { points: true, sides: 1 },
            (_, Measure::Residue { points, prime }) => {
                Format::Residues { points, sides: if points || one_player { 1 } else { 2 }, prime }
            }
            _ => return None,
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Format::Integer { bytes, .. } => bytes,
            Format::Bounds { sides, .. } => sides * size_of::<[f64; 2]>(),
            Format::Residues { sides, .. } => sides * size_of::<u64>(),
        }
    }

    /// The format for values that this one has no room for.
    pub fn widened(self) -> Option<Format> {
        let Format::Integer { scale: Scale::Score, bytes: 4 } = self else { return None };
        Some(Format::Integer { scale: Scale::Score, bytes: 8 })
    }

    pub fn bias(self) -> i64 {
        match self {
            Format::Integer { scale: Scale::Score | Scale::Remoteness, bytes } => 1 << (8 * bytes - 1),
            _ => UNKNOWN + 1,
        }
    }

    /// Whether a kernel may have stopped listing moves on finding this value.
    pub fn is_unbeatable(value: &GameValue) -> bool {
        match *value {
            GameValue::Outcome(outcome) => Scale::Outcome.unbeatable() == Some(outcome as i64),
            GameValue::Possible(set) => Scale::Possible.unbeatable() == Some(set.into()),
            _ => false,
        }
    }
}

/// The cells that a kernel reads and writes. Their number is a power of two.
pub struct Table {
    pub format: Format,
    pub cells: usize,
    words: Vec<u64>,
    /// For Grundy values: a counter, and then for each value its count when a move last led to that value.
    stamps: Vec<u64>,
}

impl Table {
    pub fn new(format: Format, cells: usize, budget: &Budget) -> Result<Table> {
        let bytes = cells.saturating_mul(format.bytes());
        charge(bytes, budget)?;
        let grundy = matches!(format, Format::Integer { scale: Scale::Grundy, .. });
        let stamps = vec![0; if grundy { GRUNDY_LIMIT as usize + 3 } else { 0 }];
        Ok(Table { format, cells, words: zeroed(bytes.div_ceil(8)), stamps })
    }

    /// The same values, with room for more.
    pub fn grow(&mut self, cells: usize, budget: &Budget) -> Result<()> {
        let mut larger = Table::new(self.format, cells, budget)?;
        larger.words[..self.words.len()].copy_from_slice(&self.words);
        *self = larger;
        Ok(())
    }

    /// The addresses of the cells and of the stamps.
    pub fn addresses(&mut self) -> [i64; 2] {
        [self.words.as_mut_ptr() as i64, self.stamps.as_mut_ptr() as i64]
    }

    /// The value in a cell, if it has one. The index wraps round.
    #[inline]
    pub fn get(&self, index: usize, one_player: bool) -> Option<GameValue> {
        let index = index & (self.cells - 1);
        match self.format {
            Format::Integer { scale, bytes } => {
                let stored = match bytes {
                    1 => bytemuck::cast_slice::<u64, u8>(&self.words)[index].into(),
                    2 => bytemuck::cast_slice::<u64, u16>(&self.words)[index].into(),
                    4 => bytemuck::cast_slice::<u64, u32>(&self.words)[index].into(),
                    _ => self.words[index],
                };
                let value = (stored as i64).wrapping_sub(self.format.bias());
                (stored > UNKNOWN as u64).then(|| scale.game_value(value, one_player))
            }
            Format::Bounds { points, sides } => {
                let words = &self.words[index * 2 * sides..][..2 * sides];
                let bounds = |side: usize| {
                    let end = |end: usize| words.get(2 * side + end).map_or(0.0, |word| f64::from_bits(!word));
                    Bounds { low: end(0), high: end(1) }
                };
                (words[0] > UNKNOWN as u64).then(|| match points {
                    true => GameValue::ExpectedScore(bounds(0)),
                    false => GameValue::WinChance { mine: bounds(0), theirs: bounds(1) },
                })
            }
            Format::Residues { points, sides, .. } => {
                let words = &self.words[index * sides..][..sides];
                let residue = |side: usize| {
                    let number: i64 = words.get(side).map_or(0, |&word| word as i64 - self.format.bias());
                    Box::new(BigRational::from_integer(number.into()))
                };
                (words[0] > UNKNOWN as u64).then(|| match points {
                    true => GameValue::ExactExpectedScore(residue(0)),
                    false => GameValue::ExactWinChance { mine: residue(0), theirs: residue(1) },
                })
            }
        }
    }
}
