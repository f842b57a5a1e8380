//! The positions solved so far. Only final values enter, so a method may stop at any moment.

use super::layers::Layers;
use super::ranked::Ranked;
use super::scale::Scale;
use super::table::TranspositionTable;

pub struct Known {
    pub scale: Scale,
    pub table: TranspositionTable,
    pub layers: Option<Layers>,
    pub ranked: Option<Ranked>,
}

impl Known {
    pub fn new(scale: Scale, bits: u32) -> Known {
        Known { scale, table: TranspositionTable::new(bits, scale.width()), layers: None, ranked: None }
    }

    /// A position's code, or 0.
    #[inline(always)]
    pub fn get(&self, key: &[u64]) -> u64 {
        match self.table.get(key) {
            0 if self.layers.is_some() || self.ranked.is_some() => self.get_elsewhere(key),
            code => code,
        }
    }

    fn get_elsewhere(&self, key: &[u64]) -> u64 {
        match self.ranked.as_ref().map_or(0, |ranked| ranked.get(key)) {
            0 => self.layers.as_ref().map_or(0, |layers| layers.get(key)),
            code => code,
        }
    }
}
