//! The keys of one case: packed where the state's types allow, and otherwise interned.

use std::sync::Arc;

use super::Use;
use super::code_cache::CodeCache;
use super::interned_rules::InternedRules;
use super::packed_rules::{Need, PackedRules};
use crate::compiler::encoding::{Packing, StateBounds};
use crate::compiler::ir::Data;
use crate::compiler::lower::Unsupported;
use crate::game::{Halt, Measure, Rules};
use crate::language::interpreter::{Instance, Position};
use crate::language::symmetry;
use crate::solver::dp::compiled::Kernels;
use crate::support::diagnostic::{Kind, Result};

/// Finding the least image under a larger group of permutations may cost more than the search that it saves.
const MAX_CHEAP_GROUP: usize = 16;

/// With more words of data than this, the interpreter may take longer over one position than compiling does.
const MAX_INTERPRETED_DATA: usize = 1 << 16;

/// How keys stand for positions. Each kind serves wherever an earlier one does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// In whatever way is fastest, such as how the mover sees them.
    Any,
    /// As they are, which errors need.
    Literal,
    /// As they are, with one key for each class of the declared symmetries, which a count needs.
    Classes,
}

pub enum Keys {
    Packed {
        bounds: StateBounds,
        rules: Box<PackedRules>,
        fidelity: Fidelity,
        /// The construct that has no compiled form, if there is one.
        uncompiled: Option<Unsupported>,
        kernels: Option<Arc<Kernels>>,
    },
    Interned(InternedRules),
}

impl Keys {
    /// Keys with room for `at`.
    pub fn new(cache: &mut CodeCache, instance: &Arc<Instance>, at: &Position, fidelity: Fidelity) -> Keys {
        let packing = if cache.tuning.packed_arrays { Packing::Tight } else { Packing::Loose };
        let bounds = StateBounds::around(&instance.extents, at, &cache.keeps_lengths);
        Keys::within(cache, instance, bounds, fidelity, packing)
    }

    fn within(
        cache: &mut CodeCache,
        instance: &Arc<Instance>,
        bounds: Option<StateBounds>,
        fidelity: Fidelity,
        packing: Packing,
    ) -> Keys {
        let Some(bounds) = bounds.filter(|_| cache.tuning.packed_keys) else {
            return Keys::Interned(InternedRules::new(instance));
        };
        let (layout, code) = cache.code(instance, cache.layout(&bounds, packing, fidelity == Fidelity::Any));
        let uncompiled = code.as_ref().err().copied();
        let kernels = code.as_ref().ok().and_then(|(code, _)| code.kernels.clone());
        let code = code.ok().filter(|_| cache.tuning.compile != Use::Never).map(|(code, data)| (code.compiled, data));
        if let Some((compiled, data)) = &code
            && (cache.tuning.compile == Use::Always || data.words().len() > MAX_INTERPRETED_DATA)
        {
            compiled.compile();
        }
        let mut rules = Box::new(PackedRules::new(instance, layout, code));
        let mut found = if rules.layout.is_relative() { Fidelity::Any } else { Fidelity::Classes };
        if let Some(symmetries) = &mut rules.symmetries {
            let group = rules.code.as_ref().and_then(|(code, _)| code.permutations.as_ref());
            let is_needed = fidelity == Fidelity::Classes || symmetries.has_any_order();
            let is_cheap = group.is_some_and(|group| group.order() <= MAX_CHEAP_GROUP);
            let like = || rules.layout.decode(&vec![0; rules.layout.words()]);
            symmetries.proved = (is_needed || is_cheap) && symmetry::is_proved(instance, &like());
            // Checking blocks at each position costs more than solving without them.
            if !is_needed && !symmetries.proved {
                (rules.symmetries, found) = (None, found.min(Fidelity::Literal));
            }
        }
        Keys::Packed { bounds, rules, fidelity: found, uncompiled, kernels }
    }

    pub fn fidelity(&self) -> Fidelity {
        if let Keys::Packed { fidelity, .. } = self { *fidelity } else { Fidelity::Classes }
    }

    pub fn rules(&self) -> &dyn Rules {
        match self {
            Keys::Packed { rules, .. } => &**rules,
            Keys::Interned(rules) => rules,
        }
    }

    pub fn kernels(&self) -> Option<(&Kernels, &Data)> {
        let Keys::Packed { rules, kernels, .. } = self else { return None };
        Some((kernels.as_ref()?, &rules.code.as_ref()?.1))
    }

    /// Writes the key that stands for a position and all that are like it.
    pub fn encode(&self, at: &Position, key: &mut Vec<u64>) -> Result<(), Halt> {
        match self {
            Keys::Packed { rules, .. } => rules.key(at, key)?,
            Keys::Interned(rules) => *key = vec![rules.key(at)?],
        }
        Ok(())
    }

    pub fn decode(&self, key: &[u64]) -> Position {
        match self {
            Keys::Packed { rules, .. } => rules.layout.decode(key),
            Keys::Interned(rules) => rules.position(key),
        }
    }

    /// The keys with which to start again after a halt, or else the error that the halt stands for.
    #[cold]
    pub fn after(&self, halt: Halt, measure: Measure, cache: &mut CodeCache, instance: &Arc<Instance>) -> Result<Keys> {
        let (fidelity, literal) = (self.fidelity(), self.fidelity() >= Fidelity::Literal);
        match (halt, self) {
            (Halt::Error(error), _) if literal || error.kind() == Kind::Limit => Err(error),
            (Halt::Cycle(keys), _) if literal => Err(instance
                .cycle_error(&keys.iter().map(|key| self.decode(key)).collect::<Vec<_>>(), measure.without_modulus())),
            (Halt::Outgrown, Keys::Packed { bounds, rules, .. }) => Ok(match rules.take_need() {
                Some(Need::RoomFor(position)) => {
                    let grown = bounds.grown(&instance.extents, &position).filter(|grown| grown != bounds);
                    Keys::within(cache, instance, grown, fidelity, rules.layout.packing)
                }
                _ => Keys::within(cache, instance, Some(bounds.clone()), fidelity, Packing::Loose),
            }),
            // An error must show positions as they really are.
            (_, Keys::Packed { bounds, rules, .. }) => {
                Ok(Keys::within(cache, instance, Some(bounds.clone()), Fidelity::Literal, rules.layout.packing))
            }
            (_, Keys::Interned(_)) => unreachable!("interned keys are literal, and have room for every position"),
        }
    }

    /// How the moves are run, for `--verbose`.
    pub fn describe(&self) -> String {
        let Keys::Packed { rules, uncompiled, .. } = self else {
            return "moves: interpreted, as the state has a type that cannot be packed; interned keys".into();
        };
        let code = rules.code.as_ref().map(|(code, _)| code);
        let program = &rules.instance.program;
        let except = code.map(|code| Unsupported::exceptions(&code.graph.interpreted, program)).unwrap_or_default();
        let how = match (uncompiled, code.and_then(|code| code.failure()), rules.needless_bails()) {
            (Some(part), ..) => format!("interpreted, as there is no compiled form for {}", part.describe(program)),
            (_, Some(failure), _) => format!("interpreted, as compiling failed: {failure}"),
            _ if code.is_none_or(|code| code.machines().is_none()) => "too few to be worth compiling".into(),
            (.., 0) => format!("compiled{except}"),
            (.., bails) => format!("compiled{except}, but interpreted in {bails} positions"),
        };
        let symmetry = match &rules.symmetries {
            Some(symmetries) if symmetries.proved => "; symmetry proved from the rules",
            Some(_) => "; symmetry checked at each position",
            None if rules.instance.program.symmetries.is_empty() => "",
            None => "; symmetry not used, as it is unproved or would cost more than it saves",
        };
        format!("moves: {how}; keys of {} bits{symmetry}", rules.layout.bits())
    }
}
