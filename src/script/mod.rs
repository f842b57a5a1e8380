//! Runs what a rule file asks of itself: its judge block, its `expect`s, and the checks of its claims and symmetries.

mod audit;
mod expect;
pub mod generate;
mod input;
mod judge;
mod read;
mod suite;

pub use judge::{Judging, judge, judge_of};
pub use suite::{Findings, test};
