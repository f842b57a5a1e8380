//! The code of one rule file, shared between cases. It is first made for one case's parameters. A parameter that
//! turns out to change is from then on read at run time, so thousands of cases need only a few compilations. After a case
//! that took far longer than compiling does, the next gets code of its own again.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::compiled::Compiled;
use super::{Tuning, Use};
use crate::compiler::encoding::{Layout, Packing, StateBounds, players_are_alike};
use crate::compiler::ir::{Data, Magnitude};
use crate::compiler::lower::{Given, StateGraph, Unsupported, lower};
use crate::compiler::rewrite::{Rewrite, rewrite};
use crate::language::interpreter::{Instance, RulesId};
use crate::language::program::{Program, StateId};
use crate::solver::dp::DpPlanner;
use crate::solver::dp::compiled::Kernels;

/// Code is kept for this many layouts.
const KEPT_LAYOUTS: usize = 256;
/// A case is long if it takes this time, and this more for each register of its code.
const LONG_CASE: Duration = Duration::from_millis(15);
const LONG_CASE_PER_REGISTER: Duration = Duration::from_micros(150);

pub type SharedCache = Rc<RefCell<CodeCache>>;

pub struct CodeCache {
    pub program: Arc<Program>,
    pub tuning: Tuning,
    /// The same game with a smaller state, and its code.
    pub rewritten: Option<(Box<dyn Rewrite>, SharedCache)>,
    /// See [`Program::keeps_lengths`].
    pub keeps_lengths: Vec<bool>,
    /// See [`players_are_alike`].
    alike: Option<Vec<StateId>>,
    /// Whether the rules read each global.
    used: Vec<bool>,
    compiled: Vec<CompiledRules>,
    /// The code that was last handed out.
    latest: Option<Arc<Compiled>>,
}

/// The code for one layout.
struct CompiledRules {
    layout: Arc<Layout>,
    given: Vec<Given>,
    code: Option<Result<Code, Unsupported>>,
    /// The rules could not be wholly compiled with parameters at run time.
    specialised: bool,
    /// The last case that it was asked for, and when that first happened.
    last_case: (RulesId, Instant),
}

#[derive(Clone)]
pub struct Code {
    pub compiled: Arc<Compiled>,
    /// For a layout of coordinates.
    pub planner: Option<Arc<std::sync::Mutex<DpPlanner>>>,
    /// For keys of one word. A kernel knows nothing of symmetry.
    pub kernels: Option<Arc<Kernels>>,
}

impl CodeCache {
    pub fn new(program: &Arc<Program>, tuning: Tuning) -> CodeCache {
        let used = program.globals_in_rules();
        let alike = players_are_alike(program).filter(|_| tuning.relative);
        let rewritten = (tuning.rewrite != Use::Never).then(|| rewrite(program)).flatten().map(|game| {
            let code = CodeCache::new(game.program(), Tuning { rewrite: Use::Never, ..tuning });
            (game, Rc::new(RefCell::new(code)))
        });
        CodeCache {
            program: program.clone(),
            tuning,
            rewritten,
            keeps_lengths: program.keeps_lengths(),
            alike,
            used,
            compiled: Vec::new(),
            latest: None,
        }
    }

    /// `relative` allows positions to be stored as the mover sees them.
    pub fn layout(&self, room: &StateBounds, packing: Packing, relative: bool) -> Layout {
        Layout::new(room, self.program.traits, packing, self.alike.as_deref().filter(|_| relative))
    }

    /// The shared copy of `layout`, and code for it with the memory that it needs to play `instance`.
    pub fn code(
        &mut self,
        instance: &Arc<Instance>,
        layout: Layout,
    ) -> (Arc<Layout>, Result<(Code, Data), Unsupported>) {
        let known = self.compiled.iter().rposition(|entry| *entry.layout == layout);
        let at = known.unwrap_or_else(|| {
            if self.compiled.len() == KEPT_LAYOUTS {
                self.compiled.remove(0);
            }
            let specialised = !self.tuning.share_code;
            self.compiled.push(CompiledRules {
                layout: Arc::new(layout),
                given: fixed(instance, &self.used),
                code: None,
                specialised,
                last_case: (instance.rules, Instant::now()),
            });
            self.compiled.len() - 1
        });
        let entry = &mut self.compiled[at];
        entry.admit(instance, &self.used);
        let earlier = self.latest.as_ref().map(|latest| &latest.graph);
        let mut code = entry.lowered(instance, earlier);
        let is_whole = code.as_ref().is_ok_and(|(code, _)| code.compiled.graph.interpreted.is_empty());
        if !is_whole && entry.given.iter().any(|given| matches!(given, Given::AtRunTime(_))) {
            (entry.specialised, entry.given, entry.code) = (true, fixed(instance, &self.used), None);
            code = entry.lowered(instance, earlier);
        }
        self.latest = code.as_ref().ok().map(|(code, _)| code.compiled.clone());
        (entry.layout.clone(), code)
    }
}

fn fixed(instance: &Instance, used: &[bool]) -> Vec<Given> {
    instance
        .globals
        .iter()
        .zip(used)
        .map(|(value, &used)| if used { Given::Fixed(value.clone()) } else { Given::Unused })
        .collect()
}

impl CompiledRules {
    /// Drops the code if it assumes something that is not true of `instance`.
    fn admit(&mut self, instance: &Instance, used: &[bool]) {
        if self.last_case.0 != instance.rules {
            let began = std::mem::replace(&mut self.last_case, (instance.rules, Instant::now())).1;
            if let Some(Ok(code)) = &self.code
                && self.last_case.1 - began
                    > LONG_CASE + LONG_CASE_PER_REGISTER * code.compiled.graph.moves.registers as u32
                && self.given != fixed(instance, used)
            {
                (self.given, self.code) = (fixed(instance, used), None);
            }
        }
        for (given, value) in self.given.iter_mut().zip(&instance.globals) {
            let size = match given {
                Given::Fixed(old) if old != value => Magnitude::of(old).max(Magnitude::of(value)),
                Given::AtRunTime(size) if *size < Magnitude::of(value) => Magnitude::of(value),
                _ => continue,
            };
            (*given, self.code) = (Given::AtRunTime(size), None);
        }
        if self.specialised && self.code.is_none() {
            self.given = fixed(instance, used);
        }
    }

    fn lowered(&mut self, instance: &Arc<Instance>, earlier: Option<&StateGraph>) -> Result<(Code, Data), Unsupported> {
        let (program, layout) = (&instance.program, &self.layout);
        let code = self.code.get_or_insert_with(|| {
            let graph = lower(program, &self.given, layout, earlier)?;
            let planner = (layout.packing == Packing::Coordinates)
                .then(|| DpPlanner::new(&graph.moves, layout.ended.map(|place| place.word)))
                .flatten();
            let indexable = layout.words() == 1 && program.symmetries.is_empty();
            let kernels = indexable.then(|| Kernels::new(&graph.moves)).flatten().map(Arc::new);
            let compiled = Arc::new(Compiled::new(graph, layout, program.traits));
            Ok(Code { compiled, kernels, planner: planner.map(|planner| Arc::new(planner.into())) })
        });
        let code = code.clone()?;
        let data = code
            .compiled
            .graph
            .data(instance, &self.given)
            .ok_or(Unsupported("a rational with very large terms", None))?;
        Ok((code, data))
    }
}
