//! Rewritten games: the same play with a smaller state. A rewritten game faults wherever the original does, but with
//! other messages.

mod alphabet;
mod slices;

use std::sync::Arc;

use crate::language::interpreter::{Instance, Position};
use crate::language::program::Program;

pub trait Rewrite {
    fn program(&self) -> &Arc<Program>;

    /// Whether an instance for `at` is worth making.
    fn pays(&self, _at: &Position) -> bool {
        true
    }

    /// An instance that has a position for `at`, to replace `earlier`. `None` if the rewrite does not suit this case.
    fn instance(&self, original: &Instance, at: &Position, earlier: Option<&Instance>) -> Option<Instance>;

    /// The position of `instance` that stands for `at`, if there is one.
    fn position(&self, instance: &Instance, at: &Position) -> Option<Position>;

    /// What `--verbose` says.
    fn describe(&self) -> &'static str;
}

/// The first rewrite that applies to these rules.
pub fn rewrite(program: &Program) -> Option<Box<dyn Rewrite>> {
    match slices::SlicedGame::new(program) {
        Some(game) => Some(Box::new(game)),
        None => Some(Box::new(alphabet::RecodedGame::new(program)?)),
    }
}
