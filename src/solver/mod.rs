//! The solving methods. They know no syntax, and see a game only through [`Rules`].

mod alpha_beta;
mod breadth;
mod chance;
pub mod disk;
pub mod dp;
mod endless;
pub mod estimate;
mod known;
mod layers;
mod memory;
mod planner;
mod pool;
mod ranked;
mod retrograde;
mod scale;
mod search;
mod table;
#[cfg(test)]
mod tests;

pub use planner::{DynamicProgramming, MethodName, OnDisk, Planner, Start};

use crate::game::{Halt, Rules};
use crate::support::budget::Budget;
use breadth::{Arrival, Walk};
use planner::Notes;
pub use table::TranspositionTable;

/// A game with fewer positions than this is not worth sampling for layers.
const FEW_POSITIONS: usize = 1 << 15;
/// Keys of up to this many bits index a table directly, which layers cannot beat.
const DENSE_BITS: u32 = 26;

/// How many positions the starts reach. Their keys lie side by side.
pub fn count(rules: &dyn Rules, starts: &[u64], budget: &Budget) -> Result<u64, Halt> {
    if let Some(walk) = walk_unless_large(rules, starts, budget)? {
        return Ok(walk.positions() as u64);
    }
    match layers::count(rules, starts, budget)? {
        Some(positions) => Ok(positions),
        None => Ok(walk_all(rules, starts, budget)?.positions() as u64),
    }
}

/// The keys of the positions that the starts reach.
pub fn reachable(rules: &dyn Rules, starts: &[u64], budget: &Budget) -> Result<Vec<u64>, Halt> {
    Ok(walk_all(rules, starts, budget)?.keys)
}

/// Whether the game is one for layers, if it has any.
pub fn is_large_and_sparse(rules: &dyn Rules, starts: &[u64], budget: &Budget) -> Result<bool, Halt> {
    Ok(rules.bits() > DENSE_BITS && walk_unless_large(rules, starts, budget)?.is_none())
}

/// Every reachable position, unless the game is large and sparse enough for layers.
fn walk_unless_large(rules: &dyn Rules, starts: &[u64], budget: &Budget) -> Result<Option<Walk>, Halt> {
    let most = if rules.bits() <= DENSE_BITS { usize::MAX } else { FEW_POSITIONS };
    let mut walk = Walk::new(rules);
    Ok((walk.run(rules, starts, false, most, budget)? == Arrival::Everywhere).then_some(walk))
}

fn walk_all(rules: &dyn Rules, starts: &[u64], budget: &Budget) -> Result<Walk, Halt> {
    let mut walk = Walk::new(rules);
    walk.run(rules, starts, false, usize::MAX, budget)?;
    Ok(walk)
}
