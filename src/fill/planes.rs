//! A table of bit planes, for long rows whose moves all lead to earlier rows. An arrow then shifts a whole row, and
//! vector instructions fill hundreds of cells at a time.

use std::collections::VecDeque;
use std::ops::Range;

use multiversion::multiversion;

use super::table::{Snag, Stretch, Table};
use super::trace::{Target, Verdict};
use crate::model::{Outcome, Worth};

/// A run of more picks than this is better served by a range fold.
const LONGEST_RUN: i64 = 64;

/// What the planes stand for. Either way, a position has a plane's bit if any of its moves does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// "At least a draw" and "a win".
    Outcome,
    /// A plane for each result that play can reach.
    Possible,
}

pub struct Planes {
    meaning: Meaning,
    /// Cells in a row.
    width: i64,
    /// Words in one plane of a row, with a spare one at each end for shifts to read.
    words: usize,
    /// The rows that are kept, each with its planes one after another.
    rows: VecDeque<Vec<u64>>,
    first_row: i64,
    filled: i64,
    /// The most rows back that any arrow has reached.
    window: i64,
    rolling: Option<usize>,
    sources: Vec<Source>,
}

/// Where an arrow gets its bits: a row, and how many cells further along it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    row: usize,
    offset: i64,
    again: bool,
}

/// Some words of a plane, to be shifted down and perhaps inverted.
#[derive(Clone, Copy)]
struct Shifted<'a> {
    words: &'a [u64],
    shift: u32,
    invert: u64,
}

impl Meaning {
    fn planes(self) -> usize {
        if self == Meaning::Outcome { 2 } else { 3 }
    }

    /// A bit for each plane, for a position where play has ended with the outcome of this number.
    fn ended(self, ending: i64) -> u8 {
        if self == Meaning::Outcome { (1 << ending) - 1 } else { 1 << ending }
    }

    /// The plane of the next position that gives a move this plane, and whether it is inverted.
    fn through(self, plane: usize, again: bool) -> (usize, bool) {
        if again { (plane, false) } else { (self.planes() - 1 - plane, self == Meaning::Outcome) }
    }

    fn all_through(self, bits: u8, again: bool) -> u8 {
        (0..self.planes()).fold(0, |all, plane| {
            let (from, inverted) = self.through(plane, again);
            all | (bits >> from & 1 ^ u8::from(inverted)) << plane
        })
    }
}

impl Planes {
    pub fn new(meaning: Meaning, width: i64, rolling: Option<usize>) -> Planes {
        let (words, rows, sources) = (width as usize / 64 + 3, VecDeque::new(), Vec::new());
        Planes { meaning, width, words, rows, first_row: 0, filled: 0, window: 1, rolling, sources }
    }

    fn begin_row(&mut self, stretch: &Stretch) -> Result<(), Snag> {
        let (size, rows) = (self.words * self.meaning.planes(), self.first_row as usize + self.rows.len());
        let mut spare: Option<Vec<u64>> = None;
        while self.rolling.is_some_and(|bytes| 8 * size * rows > bytes) && self.rows.len() as i64 > self.window {
            spare = self.rows.pop_front();
            self.first_row += 1;
        }
        if spare.is_none() {
            stretch.budget.reserve(8 * size)?;
        }
        self.rows.push_back(spare.unwrap_or_else(|| vec![0; size]));
        Ok(stretch.budget.poll()?)
    }

    /// The row that holds a cell, among those kept, and the cell's place in it.
    #[inline]
    fn locate(&self, index: i64) -> Result<(usize, i64), Snag> {
        let row = index / self.width;
        Ok((usize::try_from(row - self.first_row).map_err(|_| Snag::Dropped)?, index - row * self.width))
    }

    #[inline]
    fn bits(&self, index: i64) -> Result<u8, Snag> {
        let (row, cell) = self.locate(index)?;
        let (words, cell) = (&self.rows[row], cell as usize + 64);
        let bit = |plane: usize| ((words[plane * self.words + cell / 64] >> (cell % 64) & 1) as u8) << plane;
        Ok((0..self.meaning.planes()).map(bit).sum())
    }

    /// Lists the arrows that slide, and returns the planes that the others set all along the stretch.
    fn gather(&mut self, stretch: &Stretch, column: i64) -> Result<u8, Snag> {
        self.sources.clear();
        let mut constant = match stretch.lanes[0].verdict {
            Verdict::Ended(ending) if ending.is_flat() => self.meaning.ended(ending.at),
            Verdict::Moves => 0,
            _ => return Err(Snag::Unsuited),
        };
        for arrow in &stretch.lanes[0].arrows {
            let cell = match arrow.target {
                Target::Ended(ending) => {
                    constant |= self.meaning.all_through(self.meaning.ended(ending), arrow.again);
                    continue;
                }
                Target::Cell(cell) if arrow.picks.is_flat() && arrow.picks.at < LONGEST_RUN => cell,
                _ => return Err(Snag::Unsuited),
            };
            for index in (0..=arrow.picks.at).map(|pick| cell.at + pick * cell.per_pick) {
                let (row, from) = self.locate(index)?;
                self.window = self.window.max((self.rows.len() - 1 - row) as i64);
                match cell.per_step {
                    0 => constant |= self.meaning.all_through(self.bits(index)?, arrow.again),
                    1 if row + 1 < self.rows.len() && from + stretch.length <= self.width => {
                        self.sources.push(Source { row, offset: from - column, again: arrow.again });
                    }
                    _ => return Err(Snag::Unsuited),
                }
            }
        }
        self.sources.sort_unstable();
        self.sources.dedup();
        Ok(constant)
    }

    fn shifted(&self, source: Source, plane: usize, words: &Range<usize>) -> Shifted<'_> {
        let (plane, inverted) = self.meaning.through(plane, source.again);
        let bit = (64 * words.start as i64 + source.offset) as usize;
        let words = &self.rows[source.row][plane * self.words + bit / 64..][..=words.len()];
        Shifted { words, shift: bit as u32 % 64, invert: if inverted { u64::MAX } else { 0 } }
    }
}

impl Table for Planes {
    fn filled(&self) -> i64 {
        self.filled
    }

    fn extend(&mut self, stretch: &Stretch, _: i64) -> Result<(), Snag> {
        let column = stretch.start % self.width;
        if column == 0 {
            self.begin_row(stretch)?;
        }
        let constant = self.gather(stretch, column)?;
        let words = (column / 64 + 1) as usize..((column + stretch.length - 1) / 64 + 2) as usize;
        let last = self.rows.len() - 1;
        let mut row = std::mem::take(&mut self.rows[last]);
        for (plane, whole) in row.chunks_mut(self.words).enumerate() {
            // Whole words are written. What spills past the stretch is written again by the next one.
            let (target, earlier) = (&mut whole[words.clone()], (1_u64 << (column % 64)) - 1);
            let kept = target[0] & earlier;
            if constant >> plane & 1 == 1 || self.sources.is_empty() {
                target.fill(if constant >> plane & 1 == 1 { u64::MAX } else { 0 });
            } else {
                for (pass, pair) in self.sources.chunks(2).enumerate() {
                    let [a, b] = [pair[0], pair[pair.len() - 1]].map(|source| self.shifted(source, plane, &words));
                    combine(target, a, b, pass > 0);
                }
            }
            target[0] = target[0] & !earlier | kept;
        }
        self.rows[last] = row;
        self.filled += stretch.length;
        Ok(())
    }

    #[inline]
    fn worth(&self, index: i64) -> Result<Option<Worth>, Snag> {
        let bits = self.bits(index)?;
        Ok(Some(match self.meaning {
            Meaning::Outcome => Worth::Outcome(Outcome::ALL[bits.count_ones() as usize]),
            Meaning::Possible => Worth::Possible(bits),
        }))
    }

    fn describe(&self) -> String {
        let window =
            if self.first_row > 0 { format!(", a rolling window of {} rows", self.window + 1) } else { String::new() };
        format!("row kernels on bit planes{window}")
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn combine(target: &mut [u64], a: Shifted, b: Shifted, keep: bool) {
    let count = target.len();
    let (a_low, a_high, b_low, b_high) =
        (&a.words[..count], &a.words[1..=count], &b.words[..count], &b.words[1..=count]);
    let funnel = |low: u64, high: u64, by: Shifted| (low >> by.shift | high << 1 << (63 - by.shift)) ^ by.invert;
    for at in 0..count {
        let bits = funnel(a_low[at], a_high[at], a) | funnel(b_low[at], b_high[at], b);
        target[at] = if keep { target[at] | bits } else { bits };
    }
}
