//! The default engine. It packs positions into keys, compiles the moves, and hands each question to a planner.

mod case;
mod code_cache;
mod compiled;
#[cfg(test)]
mod differential;
mod explorer;
mod interned_rules;
mod keys;
mod large;
mod orbit;
mod packed_rules;
mod symmetry_check;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use crate::game::{Census, GameValue, Measure};
use crate::language::interpreter::{Detail, Engine, Explorer, Instance, InterpretedExplorer, Position};
use crate::solver::MethodName;
pub use crate::solver::disk::{Identity, Peers, Storage};
use crate::solver::dp::Shortcuts;
use crate::support::diagnostic::Result;
use case::Case;
use code_cache::{CodeCache, SharedCache};

/// Switches that force a method or turn an optimisation off, so that tests can check each against the others.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Whether to use bottom-up dynamic programming where it is possible.
    pub dp: Use,
    /// The method for what that leaves. It gives way where it cannot apply.
    pub method: Option<MethodName>,
    /// Whether to compile the moves to machine code.
    pub compile: Use,
    /// Whether to solve a [rewritten](crate::compiler::rewrite) game in place of the file's.
    pub rewrite: Use,
    /// Store positions as the mover sees them, where the rules allow.
    pub relative: bool,
    /// Pack positions into keys where their types allow, rather than intern them.
    pub packed_keys: bool,
    /// Keep arrays packed in words while a move runs.
    pub packed_arrays: bool,
    /// Take parameters that change from case to case at run time.
    pub share_code: bool,
    pub shortcuts: Shortcuts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Never,
    WhereItPays,
    Always,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            dp: Use::WhereItPays,
            method: None,
            compile: Use::WhereItPays,
            rewrite: Use::WhereItPays,
            relative: true,
            packed_keys: true,
            packed_arrays: true,
            share_code: true,
            shortcuts: Shortcuts::default(),
        }
    }
}

#[derive(Default)]
pub struct Tuned {
    tuning: Tuning,
    /// Shared by all engines that are made from one another.
    code: Rc<OnceCell<SharedCache>>,
    case: Option<Case>,
}

impl Tuned {
    #[cfg(test)]
    pub fn new(tuning: Tuning) -> Tuned {
        Tuned { tuning, ..Tuned::default() }
    }

    #[inline(always)]
    fn case(&mut self, instance: &Arc<Instance>) -> &mut Case {
        self.case.take_if(|case| case.instance().rules != instance.rules);
        self.case.get_or_insert_with(|| {
            let new_cache = || Rc::new(RefCell::new(CodeCache::new(&instance.program, self.tuning)));
            let shared = self.code.get_or_init(new_cache);
            let is_same_program = Arc::ptr_eq(&shared.borrow().program, &instance.program);
            Case::new(instance, if is_same_program { shared.clone() } else { new_cache() })
        })
    }
}

impl Engine for Tuned {
    fn without_tables(&self) -> Box<dyn Engine> {
        Box::new(Tuned { tuning: self.tuning, code: self.code.clone(), case: None })
    }

    fn value(&mut self, instance: &Arc<Instance>, position: &Position, measure: Measure) -> Result<GameValue> {
        self.case(instance).value(position, measure)
    }

    fn residue(&mut self, instance: &Arc<Instance>, position: &Position, measure: Measure) -> Result<GameValue> {
        self.case(instance).value(position, measure)
    }

    fn known(&self, point: &[i64], measure: Measure) -> Option<i64> {
        self.case.as_ref()?.known(point, measure)
    }

    fn census(&mut self, instance: &Arc<Instance>, starts: &[Position], measure: Option<Measure>) -> Result<Census> {
        self.case(instance).census(starts, measure)
    }

    fn explorer(&mut self, instance: &Arc<Instance>, at: &Position, detail: Detail) -> Box<dyn Explorer> {
        if detail == Detail::Moves && !explorer::lists_each_move_once(instance) {
            return Box::new(InterpretedExplorer::new(instance, false));
        }
        let cache = self.case(instance).code_cache();
        Box::new(explorer::PackedExplorer::new(instance, cache, at, detail == Detail::Classes))
    }

    fn notes(&mut self) -> Vec<String> {
        self.case.iter_mut().flat_map(Case::notes).collect()
    }
}
