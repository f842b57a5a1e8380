//! One thread's recursion. It takes a batch of positions at a time, so that their cache misses overlap, and few of its
//! branches are unpredictable.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use multiversion::multiversion;

use super::Ranked;
use crate::game::{Batch, End, Halt, Outcome, Rules};
use crate::solver::scale::Scale;
use crate::support::budget::Budget;
use crate::support::diagnostic::Error;

/// Play that lasts longer than this is taken for a cycle.
const MAX_DEPTH: usize = 200;
const RECENT: usize = 1 << 12;

pub enum Stop {
    Halt(Halt),
    /// Some of these keys have no rank.
    Unranked(Vec<u64>),
    /// Play is too long, or a code too wide.
    Unsuited,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Halt(error.into())
    }
}

pub struct Recursion<'a> {
    rules: &'a dyn Rules,
    scale: Scale,
    table: &'a Ranked,
    thread: usize,
    is_shared: bool,
    /// Another thread has failed, so the results do not matter.
    stopped: &'a AtomicBool,
    budget: &'a Budget,
    /// How many of the positions that it was first to store are lost, drawn and won.
    counts: [u64; 3],
    reported: u64,
    /// By a hash of its rank, the place where a child may be in the list of the unsolved.
    recent: Vec<u16>,
    ended: Vec<[u64; 2]>,
    codes: Vec<u64>,
    spare: Vec<Frame>,
}

#[derive(Default)]
struct Frame {
    batch: Batch,
    /// Of each branch's child.
    ranks: Vec<u64>,
    unsolved_keys: Vec<u64>,
    unsolved_ranks: Vec<u64>,
}

impl<'a> Recursion<'a> {
    pub fn new(
        rules: &'a dyn Rules,
        scale: Scale,
        table: &'a Ranked,
        thread: usize,
        stopped: &'a AtomicBool,
        budget: &'a Budget,
    ) -> Recursion<'a> {
        let (counts, reported, ended, codes, spare) = Default::default();
        Recursion {
            rules,
            scale,
            table,
            thread,
            is_shared: budget.threads() > 1,
            stopped,
            budget,
            counts,
            reported,
            recent: vec![0; RECENT],
            ended,
            codes,
            spare,
        }
    }

    pub fn run(mut self, starts: &[u64]) -> Result<[u64; 3], Stop> {
        let mut ranks: Vec<u64> = vec![0; starts.len()];
        self.table.ranking.rank_all(starts, &mut ranks);
        solve(&mut self, starts, &ranks, 0).map(|()| self.counts)
    }

    #[inline(always)]
    fn solve(&mut self, scale: Scale, mut keys: &[u64], mut ranks: &[u64], depth: usize) -> Result<(), Stop> {
        let mut frame: Frame = self.spare.pop().unwrap_or_default();
        while !keys.is_empty() && !self.stopped.load(Relaxed) {
            self.budget.poll()?;
            (depth < MAX_DEPTH).then_some(()).ok_or(Stop::Unsuited)?;
            self.rules.expand_batch(keys, &mut frame.batch).map_err(Stop::Halt)?;
            let unsolved: usize = self.find_unsolved(scale, &mut frame)?;
            let (next_keys, next_ranks) = (&mut frame.unsolved_keys[..unsolved], &mut frame.unsolved_ranks[..unsolved]);
            // Each thread starts at another place, and so finds much of the rest solved.
            let first: usize = unsolved * self.thread / self.budget.threads();
            next_keys.rotate_left(first);
            next_ranks.rotate_left(first);
            solve(self, next_keys, next_ranks, depth + 1)?;
            if !self.stopped.load(Relaxed) {
                self.back_up(scale, &frame, ranks)?;
            }
            (keys, ranks) = (&keys[frame.batch.listings.len()..], &ranks[frame.batch.listings.len()..]);
        }
        self.spare.push(frame);
        Ok(())
    }

    /// Ranks the children, stores those that a move has ended, and lists the others that have no code, most of them once.
    #[inline(always)]
    fn find_unsolved(&mut self, scale: Scale, frame: &mut Frame) -> Result<usize, Stop> {
        let Frame { batch, ranks, unsolved_keys, unsolved_ranks } = frame;
        let (children, table, width) = (&batch.moves.keys[..batch.moves.len], self.table, u64::from(scale.width()));
        [&mut *ranks, unsolved_keys, unsolved_ranks].into_iter().for_each(|list| list.resize(children.len(), 0));
        self.ended.resize(children.len(), [0; 2]);
        if !table.ranking.rank_all(children, ranks) {
            return Err(Stop::Unranked(children.to_vec()));
        }
        ranks.iter().for_each(|&rank| table.prefetch(rank, width));
        let (end_mark, mut unsolved, mut ended) = (self.rules.end_mark(), 0, 0);
        let (unsolved_keys, unsolved_ranks) = (&mut unsolved_keys[..], &mut unsolved_ranks[..]);
        for (&key, &rank) in children.iter().zip(ranks.iter()) {
            let (is_new, mark) = (table.code(rank, width) == 0, end_mark.read(&[key]));
            (unsolved_keys[unsolved], unsolved_ranks[unsolved], self.ended[ended]) = (key, rank, [rank, mark as u64]);
            unsolved += usize::from(is_new & (mark == 0));
            ended += usize::from(is_new & (mark != 0));
        }
        for index in 0..ended {
            let [rank, mark] = self.ended[index];
            self.store(scale, rank, scale.end(End::Outcome(Outcome::ALL[mark as usize - 1]))?)?;
        }
        let mut kept: usize = 0;
        for index in 0..unsolved {
            let (key, rank) = (unsolved_keys[index], unsolved_ranks[index]);
            let recent = &mut self.recent[(rank.wrapping_mul(0x9E37_79B9) >> 20) as usize % RECENT];
            let place: usize = usize::from(*recent).min(kept);
            let is_repeat: bool = (place < kept) & (unsolved_ranks[place] == rank);
            *recent = select_unpredictable(is_repeat, place, kept) as u16;
            (unsolved_keys[kept], unsolved_ranks[kept]) = (key, rank);
            kept += usize::from(!is_repeat);
        }
        Ok(kept)
    }

    /// Stores the codes of a batch whose children all have theirs.
    #[inline(always)]
    fn back_up(&mut self, scale: Scale, frame: &Frame, ranks: &[u64]) -> Result<(), Stop> {
        let (Batch { moves, listings, .. }, width) = (&frame.batch, u64::from(scale.width()));
        // A branch's entry first says whether it starts a position, and then holds the code of the branches so far.
        self.codes.clear();
        self.codes.resize(moves.len + 1, 0);
        listings.iter().for_each(|listing| self.codes[listing.stop] = 1);
        let mut best: u64 = 0;
        let branches = frame.ranks.iter().zip(&moves.branches).zip(&moves.gains);
        for (code, ((&child, &branch), &gain)) in self.codes.iter_mut().zip(branches) {
            best =
                scale.fold(select_unpredictable(*code == 1, 0, best), self.table.code(child, width), branch, gain)?;
            *code = best;
        }
        for (listing, &rank) in listings.iter().zip(ranks) {
            let code: u64 = listing.end.map_or_else(|| Ok(self.codes[listing.stop - 1]), |end| scale.end(end))?;
            self.store(scale, rank, code)?;
        }
        let total: u64 = self.counts.iter().sum();
        self.budget.count(total - std::mem::replace(&mut self.reported, total));
        Ok(())
    }

    #[inline(always)]
    fn store(&mut self, scale: Scale, rank: u64, code: u64) -> Result<(), Stop> {
        (code >> scale.width() == 0).then_some(()).ok_or(Stop::Unsuited)?;
        let is_first: bool = self.table.insert(rank, scale.width().into(), code, self.is_shared);
        self.counts[scale.outcome(code).map_or(0, |outcome| outcome as usize)] += u64::from(is_first);
        Ok(())
    }
}

/// Gives each of these positions its code.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn solve(recursion: &mut Recursion, keys: &[u64], ranks: &[u64], depth: usize) -> Result<(), Stop> {
    match recursion.scale {
        // The commonest scale gets code of its own.
        Scale::Outcome => recursion.solve(Scale::Outcome, keys, ranks, depth),
        scale => recursion.solve(scale, keys, ranks, depth),
    }
}
