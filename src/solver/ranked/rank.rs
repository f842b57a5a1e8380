//! A perfect hash of keys, guessed from samples. Each row or column of a board is one digit of a number: the rank of its
//! pattern among those that occur. The rest of the key is the top digit.

use std::collections::BTreeSet;

use crate::compiler::passes::masks::ones;
use crate::game::Field;

/// A digit has at most this many patterns, and a board this many lines.
const MAX_PATTERNS: usize = 256;
const MAX_LINES: u32 = 8;
const SLOT_BITS: u32 = 12;
const MAX_MULTIPLIERS: usize = 20_000;
/// No key has its top bit set.
const NO_PATTERN: u64 = u64::MAX;

pub struct Ranking {
    /// Where the first line starts in a key, and how far apart the lines are.
    shift: u32,
    step: u32,
    lines: u32,
    line: Digit,
    rest: Digit,
    /// Bits of which an even number are set in every key, or an odd number. One of them is then in no digit.
    parity: (u64, u32),
}

/// The patterns under a mask, in a table that a multiplier indexes without collisions.
struct Digit {
    mask: u64,
    multiplier: u64,
    radix: u64,
    /// A pattern and its rank.
    slots: Box<[[u64; 2]; 1 << SLOT_BITS]>,
}

impl Ranking {
    /// The ranking with the fewest ranks that has one for each of these keys.
    pub fn guess(fields: &[Field], keys: &[u64]) -> Option<Ranking> {
        let board: &Field = fields.iter().max_by_key(|field| field.count * field.bits)?;
        let cells = |step: u32, count: u32| (0..count).fold(0, |mask, at| mask | ones(board.bits) << (at * step));
        let shapes = (1..=board.count).filter(|&width| board.count.is_multiple_of(width)).flat_map(|width| {
            let (height, row) = (board.count / width, width * board.bits);
            [(cells(board.bits, width), row, height), (cells(row, height), board.bits, width)]
        });
        let ways = shapes.filter(|&(.., lines)| lines <= MAX_LINES).filter_map(|(mask, step, lines)| {
            let shifts: Vec<u32> = (0..lines).map(|line| board.shift + line * step).collect();
            let patterns = line_patterns(keys, &shifts, mask, board.bits)?;
            Some(((patterns.len() as u64).saturating_pow(lines), lines, step, mask, patterns))
        });
        let (_, lines, step, mask, patterns) = ways.min()?;
        let whole: u64 = ones(board.count * board.bits) << board.shift;
        let odd = |key: u64, mask: u64| (key & mask).count_ones() % 2;
        let first: u64 = *keys.first()?;
        let mut others = (0..u64::BITS).map(|bit| 1 << bit).filter(|bit| whole & bit == 0);
        let follows = |bit: &u64| keys.iter().all(|&key| odd(key, whole | bit) == odd(first, whole | bit));
        let varies = |bit: &u64| keys.iter().any(|key| (key ^ first) & bit != 0);
        let implied: Option<u64> = others.find(|bit| varies(bit) && follows(bit));
        let (checked, rest) = implied.map_or((0, !whole), |bit| (whole | bit, !whole & !bit));
        Some(Ranking {
            shift: board.shift,
            step,
            lines,
            line: Digit::new(mask, &patterns)?,
            rest: Digit::new(rest, &keys.iter().map(|key| key & rest).collect())?,
            parity: (checked, odd(first, checked)),
        })
    }

    /// How many ranks there are, unless that overflows.
    pub fn size(&self) -> Option<u64> {
        self.line.radix.checked_pow(self.lines)?.checked_mul(self.rest.radix)
    }

    /// Writes each key's rank, and says whether they all have one.
    #[inline(always)]
    pub fn rank_all(&self, keys: &[u64], ranks: &mut [u64]) -> bool {
        // Each usual number of lines gets an unrolled loop.
        match self.lines {
            4 => self.rank_by_lines(4, keys, ranks),
            5 => self.rank_by_lines(5, keys, ranks),
            6 => self.rank_by_lines(6, keys, ranks),
            lines => self.rank_by_lines(lines, keys, ranks),
        }
    }

    #[inline(always)]
    fn rank_by_lines(&self, lines: u32, keys: &[u64], ranks: &mut [u64]) -> bool {
        let (mut strays, (checked, odd)) = (0, self.parity);
        for (rank, &key) in ranks.iter_mut().zip(keys) {
            let (mut number, mut board) = (self.rest.of(key, &mut strays), key >> self.shift);
            strays |= u64::from(((key & checked).count_ones() % 2) ^ odd);
            for _ in 0..lines {
                number = number * self.line.radix + self.line.of(board, &mut strays);
                board >>= self.step;
            }
            *rank = number;
        }
        strays == 0
    }

    pub fn rank(&self, key: u64) -> Option<u64> {
        let mut rank: [u64; 1] = [0];
        self.rank_all(&[key], &mut rank).then_some(rank[0])
    }
}

impl Digit {
    fn new(mask: u64, patterns: &BTreeSet<u64>) -> Option<Digit> {
        (patterns.len() <= MAX_PATTERNS).then_some(())?;
        let mut random = fastrand::Rng::with_seed(1);
        let multiplier: u64 = std::iter::repeat_with(|| random.u64(..)).take(MAX_MULTIPLIERS).find(|&multiplier| {
            let mut taken = [false; 1 << SLOT_BITS];
            patterns.iter().all(|&pattern| !std::mem::replace(&mut taken[slot(pattern, multiplier)], true))
        })?;
        let mut slots = Box::new([[NO_PATTERN, 0]; 1 << SLOT_BITS]);
        patterns.iter().zip(0..).for_each(|(&pattern, rank)| slots[slot(pattern, multiplier)] = [pattern, rank]);
        Some(Digit { mask, multiplier, radix: patterns.len() as u64, slots })
    }

    /// Sets a bit of `strays` if the pattern is unknown.
    #[inline(always)]
    fn of(&self, bits: u64, strays: &mut u64) -> u64 {
        let pattern: u64 = bits & self.mask;
        let [known, rank] = self.slots[slot(pattern, self.multiplier)];
        *strays |= known ^ pattern;
        rank
    }
}

#[inline(always)]
fn slot(pattern: u64, multiplier: u64) -> usize {
    (pattern.wrapping_mul(multiplier) >> (u64::BITS - SLOT_BITS)) as usize
}

/// The patterns that the lines have in these keys, if they are few. Where that is most of what their cells could
/// spell, it is taken to be all of that.
fn line_patterns(keys: &[u64], shifts: &[u32], mask: u64, cell_bits: u32) -> Option<BTreeSet<u64>> {
    let mut seen: BTreeSet<u64> = BTreeSet::new();
    for key in keys {
        seen.extend(shifts.iter().map(|shift| key >> shift & mask));
        (seen.len() <= MAX_PATTERNS).then_some(())?;
    }
    let cells: Vec<u32> = (0..u64::BITS).step_by(cell_bits.max(1) as usize).filter(|at| mask >> at & 1 == 1).collect();
    let codes = seen.iter().flat_map(|pattern| cells.iter().map(move |at| pattern >> at & ones(cell_bits)));
    let codes: BTreeSet<u64> = codes.collect();
    if codes.len().saturating_pow(cells.len() as u32) >= 2 * seen.len() {
        return Some(seen);
    }
    let with_cell = |so_far: BTreeSet<u64>, at: &u32| {
        so_far.iter().flat_map(|pattern| codes.iter().map(move |code| pattern | code << at)).collect()
    };
    Some(cells.iter().fold(BTreeSet::from([0]), with_cell))
}
