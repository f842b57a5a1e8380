//! The forward pass, which finds the positions of each layer and checks that every move makes progress.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use multiversion::multiversion;

use super::children::Children;
use super::partition;
use super::progress::{ProgressMeasure, Step};
use crate::game::{Batch, Branch, EndMark, Halt, Outcome, Rules};
use crate::solver::memory::{keep_if, key_at, push_key, release};
use crate::solver::pool::Pool;
use crate::solver::table::{TranspositionTable, hash};
use crate::support::budget::Budget;
use crate::support::diagnostic::{Error, Result};

/// The positions in a partition: enough to fill huge pages, or else few enough to share between threads.
const LARGE_PARTITION: usize = 1 << 19;
const SMALL_PARTITION: usize = 1 << 11;
/// The words of keys that a task gathers for a partition before it takes the lock.
const PARCEL: usize = 1024;
/// The most layers that the moves of one layer may lead to.
const MAX_OUTBOXES: usize = 512;

pub enum Stop {
    Halt(Halt),
    /// This move makes no progress.
    Refuted(Step),
    /// The layers are so many and small that search does better.
    Thin,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Halt(error.into())
    }
}

#[derive(Default)]
pub struct Discovered {
    pub positions: u64,
    /// How many have each end mark. Those with a mark need no listing and no table.
    pub marks: [u64; 4],
    /// Each layer's progress, and its partitions.
    pub layers: Vec<(i64, Vec<Partition>)>,
}

pub struct Partition {
    /// Its positions that have no end mark.
    pub keys: Vec<u64>,
    /// Whether each has a move that ends play with a win.
    pub wins_at_once: Vec<bool>,
}

/// A layer that may still gain positions: a set for each partition.
type Open = Arc<Vec<Mutex<TranspositionTable>>>;

/// What the tasks of one layer share.
struct Front<'a> {
    rules: &'a dyn Rules,
    progress: &'a ProgressMeasure,
    budget: &'a Budget,
    open: Mutex<BTreeMap<i64, Open>>,
    /// The likely size of the next layer.
    expected: usize,
}

/// The keys that one task has yet to deliver to the partitions of one layer.
struct Outbox {
    layer: Open,
    parcels: Vec<Vec<u64>>,
}

pub fn discover(
    rules: &dyn Rules,
    progress: &ProgressMeasure,
    starts: &[u64],
    keep: bool,
    pool: &Pool,
    budget: &Budget,
) -> Result<Discovered, Stop> {
    let mut front = Front { rules, progress, budget, open: Mutex::default(), expected: 1 };
    for key in starts.chunks_exact(rules.words()) {
        let layer = front.outbox(progress.of(key))?.layer;
        front.deliver(&layer[partition(hash(key), layer.len())], key)?;
    }
    let (mut found, mut previous, mut layers) = (Discovered::default(), 1, 0);
    loop {
        let Some((level, layer)) = lock(&front.open).pop_first() else { return Ok(found) };
        let sifted = pool.each(layer.iter().collect(), |set| lock(set).keys(budget).map(|keys| sift(keys, rules)))?;
        drop(layer);
        let size = sifted.iter().flat_map(|(_, marks)| marks).sum::<u64>() as usize;
        found.marks = std::array::from_fn(|mark| sifted.iter().fold(found.marks[mark], |all, one| all + one.1[mark]));
        let partitions: Vec<Vec<u64>> = sifted.into_iter().map(|(keys, _)| keys).collect();
        budget.count(size as u64);
        release(8 * size);
        (found.positions, layers) = (found.positions + size as u64, layers + 1);
        if layers > 4096 && found.positions < layers * 64 {
            return Err(Stop::Thin);
        }
        front.expected = (size as f64 * (size as f64 / previous as f64).min(3.0)) as usize;
        previous = size;
        let partitions: Vec<Partition> = pool.each(partitions, |keys| {
            expand(&front, level, &keys).map(|wins_at_once| Partition { keys, wins_at_once })
        })?;
        if keep {
            found.layers.push((level, partitions));
        }
    }
}

/// The keys that have no end mark, and how many keys have each mark.
fn sift(mut keys: Vec<u64>, rules: &dyn Rules) -> (Vec<u64>, [u64; 4]) {
    let (end_mark, words, mut marks, mut kept) = (rules.end_mark(), rules.words(), [0; 4], 0);
    for index in 0..keys.len() / words {
        let mark = end_mark.read(key_at(&keys, index, words));
        marks[mark] += 1;
        match words {
            1 => keep_if(mark == 0, &mut keys, index, &mut kept, 1),
            _ => keep_if(mark == 0, &mut keys, index, &mut kept, words),
        }
    }
    keys.truncate(kept * words);
    keys.shrink_to_fit();
    (keys, marks)
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+bmi1+bmi2+popcnt", "x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand(front: &Front, level: i64, keys: &[u64]) -> Result<Vec<bool>, Stop> {
    match front.rules.words() {
        1 => front.expand(level, keys, 1),
        words => front.expand(level, keys, words),
    }
}

impl Front<'_> {
    /// Sends the children of one partition's positions to their layers, and says which positions win at once.
    #[inline(always)]
    fn expand(&self, level: i64, mut keys: &[u64], words: usize) -> Result<Vec<bool>, Stop> {
        let (mut batch, mut all) = (Batch::default(), Children::default());
        let mut outboxes: BTreeMap<i64, Outbox> = BTreeMap::new();
        let (mut wins_at_once, mut tally) = (Vec::with_capacity(keys.len() / words), Vec::new());
        while !keys.is_empty() {
            self.budget.poll()?;
            self.rules.expand_batch(keys, &mut batch).map_err(Stop::Halt)?;
            find_wins(&batch, self.rules.end_mark(), words, &mut tally, &mut wins_at_once);
            all.gather(&batch.moves, words, self.progress, |_| true);
            for (reached, run) in all.runs() {
                let children: &[u64] = &all.keys[run.start * words..run.end * words];
                if reached <= level {
                    let at = key_at(keys, batch.owner(all.branches[run.start]), words);
                    return Err(Stop::Refuted((at.to_vec(), children[..words].to_vec())));
                } else if outboxes.len() > MAX_OUTBOXES {
                    return Err(Stop::Thin);
                }
                let outbox: &mut Outbox = match outboxes.entry(reached) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.outbox(reached)?),
                };
                self.post(outbox, children, words)?;
            }
            keys = &keys[batch.listings.len() * words..];
        }
        for Outbox { layer, parcels } in outboxes.values() {
            layer.iter().zip(parcels).try_for_each(|(set, parcel)| self.deliver(set, parcel))?;
        }
        Ok(wins_at_once)
    }

    /// Sorts keys into parcels, and delivers those that are full.
    #[inline(always)]
    fn post(&self, Outbox { layer, parcels }: &mut Outbox, keys: &[u64], words: usize) -> Result<()> {
        if let ([set], [parcel]) = (&layer[..], &mut parcels[..]) {
            parcel.extend_from_slice(keys);
            return self.deliver_if_full(set, parcel);
        }
        for key in keys.chunks_exact(words) {
            let index: usize = partition(hash(key), parcels.len());
            push_key(&mut parcels[index], key);
            self.deliver_if_full(&layer[index], &mut parcels[index])?;
        }
        Ok(())
    }

    #[inline(always)]
    fn deliver_if_full(&self, set: &Mutex<TranspositionTable>, parcel: &mut Vec<u64>) -> Result<()> {
        if parcel.len() >= PARCEL {
            self.deliver(set, parcel)?;
            parcel.clear();
        }
        Ok(())
    }

    /// An empty outbox for a layer, which is opened if it is new.
    fn outbox(&self, level: i64) -> Result<Outbox> {
        let mut open = lock(&self.open);
        if !open.contains_key(&level) {
            let shared: usize = (self.expected / SMALL_PARTITION).min((self.budget.threads() - 1) * 8);
            let count: usize = (self.expected / LARGE_PARTITION).max(shared).clamp(1, 256).next_power_of_two();
            // With several layers open there is no telling which of them will be large.
            let capacity: usize = if open.is_empty() { self.expected / count * 2 } else { 0 };
            let set = |_| TranspositionTable::partition(self.rules.bits(), 1, capacity, self.budget).map(Mutex::new);
            open.insert(level, Arc::new((0..count).map(set).collect::<Result<_>>()?));
        }
        let layer = Arc::clone(&open[&level]);
        Ok(Outbox { parcels: vec![Vec::new(); layer.len()], layer })
    }

    fn deliver(&self, set: &Mutex<TranspositionTable>, parcel: &[u64]) -> Result<()> {
        add_parcel(&mut lock(set), parcel, self.rules.words(), self.budget)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+bmi1+bmi2+popcnt", "x86_64+avx2+bmi1+bmi2+popcnt"))]
fn add_parcel(set: &mut TranspositionTable, keys: &[u64], words: usize, budget: &Budget) -> Result<()> {
    match words {
        1 => set.add_all(keys, 1, budget),
        _ => set.add_all(keys, words, budget),
    }
}

/// Appends whether each position of the batch has a move that ends play with a win.
#[inline(always)]
fn find_wins(batch: &Batch, end_mark: EndMark, words: usize, tally: &mut Vec<usize>, found: &mut Vec<bool>) {
    tally.resize(batch.moves.len + 1, 0);
    let mut so_far: usize = 0;
    for ((tally, key), branch) in
        tally[1..].iter_mut().zip(batch.moves.keys.chunks_exact(words)).zip(&batch.moves.branches)
    {
        let for_next_mover: Outcome = if branch.has(Branch::AGAIN) { Outcome::Win } else { Outcome::Lose };
        so_far += usize::from((end_mark.read(key) == for_next_mover as usize + 1) & !branch.has(Branch::NOTHING));
        *tally = so_far;
    }
    let mut before: usize = 0;
    found.extend(batch.listings.iter().map(|one| std::mem::replace(&mut before, tally[one.stop]) < tally[one.stop]));
}

/// A panic in another task reaches the caller through the pool, so poison adds nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
