//! Answers from the [rewritten game](crate::compiler::rewrite), for rules that have one.

use std::sync::Arc;

use super::Case;
use crate::engine::tuned::Use;
use crate::game::{GameValue, Measure};
use crate::language::interpreter::Position;
use crate::support::diagnostic::{Kind, Result};

impl Case {
    /// `None` leaves the question to the rules as they are written.
    #[inline(never)]
    pub(super) fn rewritten_value(&mut self, at: &Position, measure: Measure) -> Result<Option<GameValue>> {
        let cache = self.encoder.cache.borrow();
        let Some((game, code)) = cache.rewritten.as_ref() else { return Ok(None) };
        let earlier = self.rewritten.as_ref().map(|case| &**case.instance());
        let mut position = earlier.and_then(|instance| game.position(instance, at));
        if position.is_none() && (game.pays(at) || cache.tuning.rewrite == Use::Always) {
            let Some(instance) = game.instance(self.instance(), at, earlier) else {
                self.tries_rewritten = false;
                return Ok(None);
            };
            position = game.position(&instance, at);
            self.rewritten = Some(Box::new(Case::new(&Arc::new(instance), code.clone())));
        }
        let (Some(case), Some(position)) = (&mut self.rewritten, position) else { return Ok(None) };
        match case.value(&position, measure) {
            Err(error) if error.kind() != Kind::Limit => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub(super) fn rewritten_notes(&mut self) -> Vec<String> {
        let mut notes: Vec<String> = self.rewritten.iter_mut().flat_map(|case| case.notes()).collect();
        if let Some((game, _)) = self.encoder.cache.borrow().rewritten.as_ref().filter(|_| !notes.is_empty()) {
            notes.push(format!("state: {}", game.describe()));
        }
        notes
    }
}
