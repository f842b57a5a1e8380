//! The plain meaning of a [`Program`](crate::language::program::Program). Every faster path is tested against it.
//!
//! An [`Instance`] is a program with its parameters bound: it makes start positions and lists moves. An [`Evaluator`]
//! runs code. Questions go out through [`Host`] and [`Engine`], so nothing here knows a solver.

mod alternatives;
mod arithmetic;
mod builtins;
mod choices;
mod collections;
mod describe;
mod explorer;
mod expressions;
mod extent;
mod fold;
mod grids;
mod host;
mod instance;
pub mod limits;
mod loops;
mod moves;
mod operators;
mod partizan;
mod primes;
mod reachable;
mod recursion;
mod scene;
mod start;
mod statements;
mod symmetry;
#[cfg(test)]
pub mod tests;

pub use alternatives::Alternatives;
pub use builtins::builtin;
pub use explorer::{Detail, Explorer, InterpretedExplorer};
pub use expressions::{Evaluator, Frame};
pub use extent::Extent;
pub use host::{Host, ReadBounds};
pub use instance::{Instance, Position, RulesId};
pub use moves::{Expansion, Play, Successor};
pub use operators::typed_binary;
pub use primes::{is_prime, list_divisors};
pub use reachable::Reached;
pub use scene::global;

use std::sync::Arc;

use crate::game::{Census, GameValue, Measure};
use crate::support::diagnostic::Result;

/// Something that solves positions. It keeps its tables for as long as it is handed the same `Arc`.
pub trait Engine {
    /// An engine like this one, for another case. The two may share compiled code.
    fn without_tables(&self) -> Box<dyn Engine>;

    /// The value of one part of a game. In a game of sums, only [`Measure::Grundy`] is asked.
    fn value(&mut self, instance: &Arc<Instance>, position: &Position, measure: Measure) -> Result<GameValue>;

    /// The value by a [`Measure::Residue`].
    fn residue(&mut self, instance: &Arc<Instance>, position: &Position, measure: Measure) -> Result<GameValue> {
        self.value(instance, position, measure.without_modulus())
    }

    /// The [word](GameValue::word) of a position of the last instance, if a table has it ready. Every state must be a
    /// scalar, and `point` holds the states and then the mover.
    fn known(&self, _point: &[i64], _measure: Measure) -> Option<i64> {
        None
    }

    /// Counts the positions that can be reached, and solves them all if there is a measure.
    fn census(&mut self, instance: &Arc<Instance>, starts: &[Position], measure: Option<Measure>) -> Result<Census>;

    /// The graph of the positions like `at`.
    fn explorer(&mut self, instance: &Arc<Instance>, _at: &Position, detail: Detail) -> Box<dyn Explorer> {
        Box::new(InterpretedExplorer::new(instance, detail == Detail::Classes))
    }

    /// The methods chosen since the last call, and why.
    fn notes(&mut self) -> Vec<String>;
}
