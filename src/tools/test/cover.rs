//! Checks every position that the starts reach: a small game with the interpreter, and a larger one with compiled code.

use std::sync::Arc;

use super::Settings;
use super::audit::Audit;
use super::sample::sample;
use crate::support::diagnostic::{Error, Kind, Result};
use crate::workspace::{ClaimCheck, Session, Situation};

/// How many moves the interpreter may list for all the starts together, and then for each further one.
const INTERPRETED_MOVES: u64 = 3_000;
const MOVES_FOR_A_START: u64 = 500;
/// Only the first few large starts are sampled.
const SAMPLED_STARTS: usize = 2;
/// In a game with more positions than this, a rule that did not fire in the sample is not looked for.
const MAX_SEARCHED_FOR_IDLE: u64 = 100_000;
/// That search ignores symmetry, so it is given up after this many moves for each position that was counted.
const MOVES_PER_POSITION: u64 = 32;

/// The last instance that compiled code has covered.
struct Compiled {
    start: Situation,
    claims: Option<ClaimCheck>,
    positions: u64,
}

/// Returns whether a rule that has not fired is sure not to fire anywhere.
pub fn cover(session: &mut Session, audit: &mut Audit, starts: &mut dyn Iterator<Item = Settings>) -> Result<bool> {
    let (mut whole, mut started, mut refusal) = (true, false, None);
    let (mut spare, mut samples, mut last) = (INTERPRETED_MOVES, 0, None::<Compiled>);
    for settings in starts {
        session.budget.poll()?;
        let start = match session.start(&settings) {
            Err(error) if error.kind() == Kind::Mistake => {
                refusal.get_or_insert(error);
                continue;
            }
            start => start?,
        };
        started = true;
        last = last.filter(|last| {
            Arc::ptr_eq(&last.start.instance, &start.instance) && lengths(&last.start) == lengths(&start)
        });
        if last.is_none() || start.parts.is_empty() {
            let allowed = if audit.needs_turn() { u64::MAX } else { spare.max(MOVES_FOR_A_START) };
            let spent = audit.walk(session, &start, allowed)?;
            spare = spare.saturating_sub(spent.unwrap_or(allowed));
            if spent.is_some() {
                continue;
            }
        }
        let compiled = last.get_or_insert(Compiled { start: start.clone(), claims: None, positions: 0 });
        let new = compiled.cover(session, audit, &start)?;
        if new > 0 && samples < SAMPLED_STARTS {
            samples += 1;
            sample(session, audit, &start)?;
        }
        if new > 0 && !audit.all_fired() {
            let allowed = INTERPRETED_MOVES + MOVES_PER_POSITION * compiled.positions;
            whole =
                whole && compiled.positions <= MAX_SEARCHED_FOR_IDLE && audit.search_for_idle_rules(&start, allowed)?;
        }
        audit.positions += new;
    }
    refusal.filter(|_| !started).map_or(Ok(whole), Err)
}

impl Compiled {
    /// Returns how many new positions it has checked.
    fn cover(&mut self, session: &mut Session, audit: &mut Audit, start: &Situation) -> Result<u64> {
        let checked = if session.program.claims.is_empty() {
            // Counting meets every fault, and checks each symmetry that has not been proved.
            session.census(start, None)?.positions
        } else {
            let claims = match &mut self.claims {
                Some(claims) => claims,
                none => none.insert(ClaimCheck::new(session, start)?),
            };
            match claims.cover(session, start, &mut audit.applied) {
                Ok(true) => {}
                Err(limit) if limit.kind() == Kind::Limit => return Err(limit),
                // The interpreter finds the simplest failure, with its line of play.
                failed => {
                    audit.walk(session, start, u64::MAX).and(failed)?;
                    return Err(Error::failure("a claim is false in compiled code and true in the interpreter")
                        .help("this is a bug in zug, not in the rules: please report it with this file"));
                }
            }
            claims.checked as u64
        };
        let new = checked.saturating_sub(self.positions);
        self.positions += new;
        Ok(new)
    }
}

/// The length of each state that is a list.
fn lengths(start: &Situation) -> Vec<usize> {
    start.parts.iter().take(1).flat_map(|part| &part.state).map(|value| value.items().len()).collect()
}
