//! The forward pass, which finds the positions of each layer and checks that every move makes progress.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use multiversion::multiversion;

use super::progress::{Progress, Step};
use super::{Crew, partition};
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::model::{Branch, Halt, Moves, Rules};
use crate::solve::memory::{key_at, push_key};
use crate::solve::table::{Table, hash};

/// The positions in a partition: enough to fill huge pages, or else few enough to share between threads.
const LARGE_PARTITION: usize = 1 << 19;
const SMALL_PARTITION: usize = 1 << 11;
/// The words of keys that a task gathers for a partition before it takes the lock.
const PARCEL: usize = 1024;
/// The most layers that the moves of one layer may lead to.
const MOST_OUTBOXES: usize = 512;
/// How many keys ahead a parcel's slots are prefetched.
const AHEAD: usize = 48;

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
    /// Each layer's progress, and the keys of each of its partitions.
    pub layers: Vec<(i64, Vec<Vec<u64>>)>,
}

/// A layer that may still gain positions: a set for each partition.
type Open = Arc<Vec<Mutex<Table>>>;

/// What the tasks of one layer share.
struct Front<'a> {
    rules: &'a dyn Rules,
    progress: &'a Progress,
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
    progress: &Progress,
    starts: &[u64],
    keep: bool,
    crew: &Crew,
    budget: &Budget,
) -> Result<Discovered, Stop> {
    let mut front = Front { rules, progress, budget, open: Mutex::default(), expected: 1 };
    for key in starts.chunks_exact(rules.words()) {
        let layer: Open = front.outbox(progress.of(key))?.layer;
        front.deliver(&layer[partition(hash(key), layer.len())], key)?;
    }
    let (mut found, mut previous, mut layers) = (Discovered::default(), 1, 0);
    loop {
        let Some((level, layer)) = lock(&front.open).pop_first() else { return Ok(found) };
        let partitions: Vec<Vec<u64>> = crew.each(layer.iter().collect(), |set| lock(set).keys(budget))?;
        drop(layer);
        let size: usize = partitions.iter().map(Vec::len).sum::<usize>() / rules.words();
        budget.count(size as u64);
        (found.positions, layers) = (found.positions + size as u64, layers + 1);
        if layers > 4096 && found.positions < layers * 64 {
            return Err(Stop::Thin);
        }
        front.expected = (size as f64 * (size as f64 / previous as f64).min(3.0)) as usize;
        previous = size;
        crew.each(partitions.iter().collect(), |keys| expand(&front, level, keys))?;
        if keep {
            found.layers.push((level, partitions));
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+bmi1+bmi2+popcnt", "x86_64+avx2+bmi1+bmi2+popcnt"))]
fn expand(front: &Front, level: i64, keys: &[u64]) -> Result<(), Stop> {
    match front.rules.words() {
        1 => front.expand(level, keys, 1),
        words => front.expand(level, keys, words),
    }
}

impl Front<'_> {
    /// Sends the children of one partition's positions to their layers.
    #[inline(always)]
    fn expand(&self, level: i64, keys: &[u64], words: usize) -> Result<(), Stop> {
        let mut moves = Moves::default();
        let mut outboxes: Vec<(i64, Outbox)> = Vec::new();
        let mut latest: usize = 0;
        for at in keys.chunks_exact(words) {
            self.budget.poll()?;
            match self.rules.expand(at, &mut moves) {
                Ok(None) => {}
                Ok(Some(_)) => continue,
                Err(halt) => return Err(Stop::Halt(halt)),
            }
            for (branch, key) in moves.branches[..moves.len].iter().zip(moves.keys.chunks_exact(words)) {
                if branch.has(Branch::NOTHING) {
                    continue;
                }
                let reached: i64 = self.progress.of(key);
                if outboxes.get(latest).is_none_or(|(level, _)| *level != reached) {
                    if reached <= level {
                        return Err(Stop::Refuted((at.to_vec(), key.to_vec())));
                    } else if outboxes.len() > MOST_OUTBOXES {
                        return Err(Stop::Thin);
                    }
                    latest = outboxes.partition_point(|(level, _)| *level < reached);
                    if outboxes.get(latest).is_none_or(|(level, _)| *level != reached) {
                        outboxes.insert(latest, (reached, self.outbox(reached)?));
                    }
                }
                let Outbox { layer, parcels } = &mut outboxes[latest].1;
                let index: usize = partition(hash(key), parcels.len());
                let parcel: &mut Vec<u64> = &mut parcels[index];
                push_key(parcel, key);
                if parcel.len() >= PARCEL {
                    self.deliver(&layer[index], parcel)?;
                    parcel.clear();
                }
            }
        }
        for (_, Outbox { layer, parcels }) in &outboxes {
            layer.iter().zip(parcels).try_for_each(|(set, parcel)| self.deliver(set, parcel))?;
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
            let set = |_| Table::partition(self.rules.bits(), 1, capacity, self.budget).map(Mutex::new);
            open.insert(level, Arc::new((0..count).map(set).collect::<Result<_>>()?));
        }
        let layer: Open = Arc::clone(&open[&level]);
        Ok(Outbox { parcels: vec![Vec::new(); layer.len()], layer })
    }

    #[inline(always)]
    fn deliver(&self, set: &Mutex<Table>, parcel: &[u64]) -> Result<()> {
        match self.rules.words() {
            1 => add_all(&mut lock(set), parcel, 1, self.budget),
            words => add_all(&mut lock(set), parcel, words, self.budget),
        }
    }
}

#[inline(always)]
fn add_all(set: &mut Table, keys: &[u64], words: usize, budget: &Budget) -> Result<()> {
    let count: usize = keys.len() / words;
    keys.chunks_exact(words).take(AHEAD).for_each(|key| set.prefetch(key));
    for (index, key) in keys.chunks_exact(words).enumerate() {
        if index + AHEAD < count {
            set.prefetch(key_at(keys, index + AHEAD, words));
        }
        set.replace(key, 1, budget)?;
    }
    Ok(())
}

/// A panic in another task reaches the caller through the pool, so poison adds nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
