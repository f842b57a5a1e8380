//! Large games without cycles whose positions are a fair share of a [perfect hash](rank). The table stores no keys, and
//! each position's moves are listed once, by a depth-first recursion on batches. All threads share the table.

mod rank;
mod recursion;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::breadth::{Arrival, Walk};
use super::layers::{GUESSES, sample};
use super::memory::{charge, prefetch, zeroed};
use super::pool::Pool;
use super::scale::Scale;
use crate::game::{Census, Halt, Rules};
use crate::support::budget::Budget;
use rank::Ranking;
use recursion::{Recursion, Stop};

const MAX_BYTES: u64 = 384 << 20;
/// A table is made only once the game is known to have a position for this many of its bytes.
const BYTES_PER_POSITION: u64 = 1024;

/// The codes of every position reachable from some starts.
pub struct Ranked {
    ranking: Ranking,
    /// The bits of a cell, a power of two.
    width: u64,
    words: Vec<AtomicU64>,
}

impl Ranked {
    /// A position's code, or 0.
    pub fn get(&self, key: &[u64]) -> u64 {
        self.ranking.rank(key[0]).map_or(0, |rank| self.code(rank, self.width))
    }

    /// The caller may know the `width` as a constant.
    #[inline(always)]
    fn code(&self, rank: u64, width: u64) -> u64 {
        self.words[(rank * width / 64) as usize].load(Relaxed) >> (rank * width % 64) & ((1 << width) - 1)
    }

    #[inline(always)]
    fn prefetch(&self, rank: u64, width: u64) {
        prefetch(&self.words, (rank * width / 64) as usize);
    }

    /// Stores a code, and says whether the cell was empty. Threads that race for a cell have the same code for it.
    #[inline(always)]
    fn insert(&self, rank: u64, width: u64, code: u64, is_shared: bool) -> bool {
        let (word, shift) = (&self.words[(rank * width / 64) as usize], rank * width % 64);
        let old: u64 = if is_shared { word.fetch_or(code << shift, Relaxed) } else { word.load(Relaxed) };
        if !is_shared {
            word.store(old | code << shift, Relaxed);
        }
        old >> shift & ((1 << width) - 1) == 0
    }
}

/// Whether the keys and the values could suit it.
pub fn may_apply(rules: &dyn Rules, scale: Scale) -> bool {
    rules.words() == 1 && scale != Scale::Grundy && !rules.traits().sums && !rules.fields().is_empty()
}

/// Solves all that the starts reach. `None` if the game has a cycle or does not suit a ranking. Unless `eager`, nor
/// does a game that may be small for its table.
pub fn solve(
    rules: &dyn Rules,
    scale: Scale,
    starts: &[u64],
    eager: bool,
    budget: &Budget,
) -> Result<Option<(Ranked, Census)>, Halt> {
    let mut keys: Vec<u64> = starts.to_vec();
    keys.extend(sample(rules, starts, budget)?.into_iter().map(|(_, to)| to[0]));
    for _ in 0..GUESSES {
        let (Some(ranking), width) = (Ranking::guess(rules.fields(), &keys), u64::from(scale.width())) else { break };
        let Some(bits) = ranking.size().and_then(|size| size.checked_mul(width)) else { break };
        let (bytes, least) = (bits / 8, (bits / 8 / BYTES_PER_POSITION) as usize);
        if bytes > MAX_BYTES || !eager && Walk::new(rules).run(rules, starts, false, least, budget)? != Arrival::TooMany
        {
            break;
        } else if charge(bytes as usize, budget).is_err() {
            // Layers may need less memory.
            break;
        }
        let table = Ranked { ranking, width, words: shared(zeroed(bits.div_ceil(64) as usize)) };
        let stopped = AtomicBool::new(false);
        let counts = Pool::new(budget).each((0..budget.threads()).collect(), |thread| {
            let counts = Recursion::new(rules, scale, &table, thread, &stopped, budget).run(starts);
            counts.inspect_err(|_| stopped.store(true, Relaxed))
        });
        match counts {
            Ok(counts) => {
                let outcomes: [u64; 3] = std::array::from_fn(|at| counts.iter().map(|counts| counts[at]).sum());
                let outcomes_known = (scale != Scale::Possible).then_some(outcomes);
                return Ok(Some((table, Census { positions: outcomes.iter().sum(), outcomes: outcomes_known })));
            }
            Err(Stop::Halt(halt)) => return Err(halt),
            Err(Stop::Unranked(strays)) => keys.extend(strays),
            Err(Stop::Unsuited) => break,
        }
    }
    Ok(None)
}

/// Collecting reuses the memory, and so keeps its huge pages.
fn shared(words: Vec<u64>) -> Vec<AtomicU64> {
    words.into_iter().map(AtomicU64::new).collect()
}
