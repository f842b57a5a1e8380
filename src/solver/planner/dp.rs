//! Bottom-up dynamic programming solves a whole box of positions. Play may reach only a sliver of it, so search gets a
//! share of the time, before it and between its slices.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::method::{Job, Method, MethodName, Start, Step};
use super::vetting::{MIN_CHANCE_SHARE, Vetting};
use crate::game::{GameValue, Halt};
use crate::solver::dp::compiled::Format;
use crate::solver::dp::{Dp, DpPlanner, DpStep, Estimate};

/// A sweep of fewer nanoseconds than this is run without trying search first, unless its box is sparse.
const SHORT_SWEEP: f64 = 1e6;
const SHORT_SPARSE_SWEEP: f64 = 5e4;
/// Search needs its own copy of the rules' data, so each word of that makes this much more of a sweep count as short.
const SHORT_SWEEP_PER_WORD: f64 = 48.0;
/// Search gets one branch for this many nanoseconds of the sweep.
const TIME_PER_BRANCH: f64 = 2048.0;
const SPARSE_TIME_PER_BRANCH: f64 = 256.0;
/// The most branches that search first gets where the sweep may solve many cells at once.
const MAX_SHARE_WITH_SHORTCUT: f64 = 20_000.0;
/// Search gets no more branches than this at a time, so that it takes little memory.
const MAX_SHARE: u64 = 1 << 20;
/// Search gets at least this many branches between two slices.
const MIN_SHARE_BETWEEN_SLICES: u64 = MAX_SHARE / 8;
/// A vast sparse box is the exception: there search gets a branch for this many nanoseconds, up to a limit.
const VAST_TIME_PER_BRANCH: f64 = 1024.0;
const MAX_VAST_SHARE: u64 = 1 << 26;
/// Before the first sweep, if its time lies in this range, search gets only what needs no compiling.
const FIRST_SWEEP: Range<f64> = 1e5..3e7;
const INTERPRETED_SHARE: u64 = 400;

pub struct DynamicProgramming {
    dp: Dp,
    /// Shared by all cases that share code.
    planner: Arc<Mutex<DpPlanner>>,
    /// Search gets no share at all.
    eager: bool,
    /// The estimated time of the sweep, and the last share of search.
    time: f64,
    share: u64,
    paused: bool,
    vetting: Vetting,
    /// Set when `--verbose` has not yet reported this table.
    unreported: bool,
}

impl DynamicProgramming {
    pub fn new(dp: Dp, planner: Arc<Mutex<DpPlanner>>, eager: bool) -> DynamicProgramming {
        let vetting = Vetting::default();
        DynamicProgramming { dp, planner, eager, time: 0.0, share: 0, paused: false, vetting, unreported: false }
    }
}

impl Method for DynamicProgramming {
    fn name(&self) -> MethodName {
        MethodName::Dp
    }

    fn cost(&mut self, job: &Job, start: &mut dyn Start) -> Result<Option<u64>, Halt> {
        let mut planner = self.planner.lock().unwrap_or_else(PoisonError::into_inner);
        let estimate = start.point().and_then(|point| self.dp.prepare(&mut planner, point));
        let Some(Estimate { time, has_shortcut, sparse }) = estimate else { return Ok(None) };
        let has_cuts = job.scale.is_some_and(|scale| scale.unbeatable().is_some());
        if self.eager {
            return Ok(Some(0));
        } else if std::mem::take(&mut self.paused) {
            self.share = (2 * self.share).clamp(MIN_SHARE_BETWEEN_SLICES, 2 * MAX_SHARE);
            let most = if sparse || has_cuts { MAX_SHARE } else { (time / TIME_PER_BRANCH) as u64 };
            return Ok(Some(if self.share <= MAX_SHARE { self.share.min(most) } else { 0 }));
        }
        let (short, share) = match (has_shortcut, sparse) {
            (true, _) => (SHORT_SWEEP, (time / TIME_PER_BRANCH).min(MAX_SHARE_WITH_SHORTCUT)),
            (_, true) => (SHORT_SPARSE_SWEEP, time / SPARSE_TIME_PER_BRANCH),
            _ => (SHORT_SWEEP, time / TIME_PER_BRANCH),
        };
        let short = short + SHORT_SWEEP_PER_WORD * self.dp.data_words() as f64;
        // A sweep of about this size has beaten search in an earlier case.
        let has_won = time < 2.0 * planner.outran_search;
        let least = if job.scale.is_none() && !has_won { MIN_CHANCE_SHARE } else { 0 };
        let share = if has_won || time <= short { least } else { (share as u64).clamp(least, MAX_SHARE) };
        (self.time, self.share) = match sparse {
            true if !has_won => (time, share.max(((time / VAST_TIME_PER_BRANCH) as u64).min(MAX_VAST_SHARE))),
            // So short a search is no fair trial, so the sweep will not count as having beaten it.
            false if !has_cuts && FIRST_SWEEP.contains(&time) && std::mem::take(&mut planner.is_fresh) => {
                (0.0, if time <= short { 0 } else { INTERPRETED_SHARE })
            }
            _ => (time, share),
        };
        self.share = self.share.saturating_sub(job.searched);
        Ok(Some(self.share))
    }

    fn run(&mut self, job: &mut Job, start: &mut dyn Start) -> Result<Step, Halt> {
        let mut planner = self.planner.lock().unwrap_or_else(PoisonError::into_inner);
        match start.point().map_or(DpStep::Impossible, |point| self.dp.advance(&mut planner, point)) {
            DpStep::Answer(value) => {
                (self.unreported, planner.outran_search) = (true, planner.outran_search.max(self.time));
                Ok(self.vetting.vet(value, self.dp.cuts(), job, start)?.map_or(Step::Declined, Step::Solved))
            }
            DpStep::Unfinished => {
                (self.unreported, self.paused) = (true, true);
                Ok(Step::Paused)
            }
            DpStep::Impossible => Ok(Step::Declined),
        }
    }

    fn lookup(&mut self, job: &mut Job, start: &mut dyn Start) -> Result<Option<GameValue>, Halt> {
        let Some(point) = start.point() else { return Ok(None) };
        if job.scale.is_some() && !self.dp.cuts() {
            return Ok(self.dp.known(point));
        }
        let known = self.dp.known(point);
        known.map_or(Ok(None), |value| self.vetting.vet(value, self.dp.cuts(), job, start))
    }

    fn word_at(&self, point: &[i64]) -> Option<i64> {
        let value = self.dp.known(point)?;
        value.word().filter(|_| !self.dp.cuts() || !Format::is_unbeatable(&value))
    }

    fn report(&mut self, lines: &mut Vec<String>) {
        if std::mem::take(&mut self.unreported) {
            let table = self.dp.describe();
            lines.push(format!("{}: every move goes back in an order of the counters; {table}", self.name()));
        }
    }
}
