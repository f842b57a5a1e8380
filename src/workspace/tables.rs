//! The one owner of solved tables. It keeps an engine for each set of rules and array lengths, and decides which
//! to drop.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ahash::{AHashSet, RandomState};

use super::Survey;
use super::best::KnownBest;
use super::counting::PlayCounts;
use super::misere::Misere;
use super::postorder::Postorder;
use crate::game::partizan::Form;
use crate::language::interpreter::{Engine, Extent, Instance, Position};
use crate::language::program::{GlobalId, Program};
use crate::language::value::Value;
use crate::support::budget::Budget;
use crate::support::diagnostic::Result;

/// Most cases of a judge input are never asked about again, so only this many are kept in case they are.
const MAX_NEW_CASES: usize = 12;
/// Nor is a new case kept once it has counted this many positions.
const MAX_NEW_POSITIONS: u64 = 1 << 20;
/// Finding a case takes a pass over those that are kept.
const MAX_CASES: usize = 1024;
/// Asking the system for the memory in use takes longer than a small case does.
const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(10);
/// A judge input may have thousands of cases, and the notes of the first few tell enough.
const MAX_NOTES: usize = 12;

type Parameters = Vec<(GlobalId, Value)>;

/// All that is known about the positions with the same array lengths, in instances that differ only in their start.
pub(super) struct Case {
    pub instance: Arc<Instance>,
    pub engine: Box<dyn Engine>,
    /// Its symmetries have been sampled.
    pub sampled: bool,
    /// The last survey that found no cycle.
    pub acyclic: Option<Survey>,
    /// Positions from which no moves that keep the value go round a cycle.
    pub sure_to_end: AHashSet<Position>,
    pub plays: Option<PlayCounts>,
    pub forms: Option<Postorder<Form>>,
    pub misere: Option<Misere>,
    pub best: KnownBest,
    /// Each state whose lengths never change, with its [`shape`].
    shapes: Vec<(usize, usize)>,
    /// It was dropped once and then asked for again, so it is kept until memory runs short.
    recurring: bool,
    positions: u64,
}

pub(super) struct Tables {
    /// The engine that those of the cases are made from.
    prototype: Box<dyn Engine>,
    budget: Budget,
    /// The globals that the rules read.
    in_rules: Vec<GlobalId>,
    /// See [`Program::keeps_lengths`].
    keeps_lengths: Vec<bool>,
    /// The latest asked is last.
    cases: Vec<Case>,
    /// The latest instance that was asked for, which has no case until a question is asked. With it are the very values
    /// that it was asked for by, as a long list is compared at once only with itself.
    newest: Option<(Parameters, Arc<Instance>)>,
    /// The hashes of the cases that have been dropped.
    dropped: AHashSet<u64>,
    hasher: RandomState,
    notes: Vec<String>,
    /// What the budget had counted when the last case was switched to.
    counted: u64,
    memory_checked: Instant,
}

impl Tables {
    pub fn new(program: &Program, prototype: Box<dyn Engine>, budget: &Budget) -> Tables {
        let (cases, newest, dropped, hasher, notes, counted) = Default::default();
        let (budget, memory_checked) = (budget.clone(), Instant::now());
        let in_rules =
            program.globals_in_rules().into_iter().zip(0..).filter_map(|(read, id)| read.then_some(id)).collect();
        Tables {
            prototype,
            budget,
            in_rules,
            keeps_lengths: program.keeps_lengths(),
            cases,
            newest,
            dropped,
            hasher,
            notes,
            counted,
            memory_checked,
        }
    }

    /// The same `Arc` as before, if these parameters, in order of their ids, still have tables.
    pub fn instance(&mut self, program: &Arc<Program>, parameters: &[(GlobalId, Value)]) -> Result<Arc<Instance>> {
        let newest = self.newest.iter().map(|(given, instance)| (given, instance));
        let mut known = newest.chain(self.cases.iter().rev().map(|case| (&case.instance.parameters, &case.instance)));
        let instance = match known.find(|(given, _)| *given == parameters) {
            Some((_, instance)) => instance.clone(),
            None => Arc::new(self.with_shared_rules(Instance::new(program, parameters, &self.budget)?)),
        };
        let mut given = self.newest.take().map(|(given, _)| given).unwrap_or_default();
        parameters.clone_into(&mut given);
        Ok(self.newest.insert((given, instance)).1.clone())
    }

    /// Lets a new instance use the tables of one that differs only in its start.
    fn with_shared_rules(&mut self, mut new: Instance) -> Instance {
        let is_alike = |old: &&Arc<Instance>| {
            self.in_rules.iter().all(|&id| old.globals[id] == new.globals[id]) && old.extents == new.extents
        };
        if let Some(rules) = self.cases.iter().rev().map(|case| &case.instance).find(is_alike).map(|old| old.rules) {
            self.clear_if_short_of_memory();
            new.rules = rules;
        }
        new
    }

    /// For a new start. Starts that have no positions in common would fill a shared table for nothing.
    pub fn clear_if_short_of_memory(&mut self) {
        if self.is_short_of_memory() {
            self.cases.clear();
        }
    }

    /// Whether another case might not fit, as it may need as much again as all those so far.
    fn is_short_of_memory(&mut self) -> bool {
        if self.memory_checked.elapsed() <= MEMORY_CHECK_INTERVAL || self.cases.is_empty() {
            return false;
        }
        self.memory_checked = Instant::now();
        self.budget.reserve(self.budget.progress().memory as usize).is_err()
    }

    /// The case that a position belongs to.
    #[inline(always)]
    pub fn case(&mut self, instance: &Arc<Instance>, at: &Position) -> &mut Case {
        if !self.cases.last().is_some_and(|case| case.holds(instance, at)) {
            self.switch(instance, at);
        }
        self.cases.last_mut().expect("a case has been switched to")
    }

    /// The engine that was last asked, if it has the rules of this instance.
    #[inline(always)]
    pub fn latest_engine(&self, instance: &Instance) -> Option<&dyn Engine> {
        self.cases.last().filter(|case| case.instance.rules == instance.rules).map(|case| &*case.engine)
    }

    /// Whether so many cases have been made that each should get only a little checking.
    pub fn has_many_cases(&self) -> bool {
        self.cases.len() + self.dropped.len() > MAX_NEW_CASES / 2
    }

    fn switch(&mut self, instance: &Arc<Instance>, at: &Position) {
        let before = std::mem::replace(&mut self.counted, self.budget.positions());
        if let Some(last) = self.cases.last_mut() {
            last.positions += self.counted.saturating_sub(before);
        }
        if let Some(found) = self.cases.iter().rposition(|case| case.holds(instance, at)) {
            return self.cases[found..].rotate_left(1);
        }
        self.make_room();
        let is_array = |extent: &Extent| {
            matches!(extent, Extent::List(..)) && !extent.any(&|part| matches!(part, Extent::Sequence(_)))
        };
        let arrays =
            (0..at.state.len()).filter(|&state| self.keeps_lengths[state] || is_array(&instance.extents[state]));
        let shapes = arrays.map(|state| (state, shape(&at.state[state]))).collect();
        let (instance, engine) = (instance.clone(), self.prototype.without_tables());
        let mut case = Case {
            instance,
            engine,
            sampled: false,
            acyclic: None,
            sure_to_end: AHashSet::new(),
            plays: None,
            forms: None,
            misere: None,
            best: KnownBest::default(),
            shapes,
            recurring: false,
            positions: 0,
        };
        case.recurring = !self.dropped.is_empty() && self.dropped.contains(&self.hash(&case));
        self.cases.push(case);
    }

    /// Drops cases before another is added.
    fn make_room(&mut self) {
        let is_short = self.is_short_of_memory();
        let mut new_cases = 0;
        for (age, index) in (0..self.cases.len()).rev().enumerate() {
            let case = &self.cases[index];
            new_cases += usize::from(!case.recurring);
            let is_kept = case.recurring || new_cases < MAX_NEW_CASES && case.positions <= MAX_NEW_POSITIONS;
            if is_short || !is_kept || age + 1 >= MAX_CASES {
                let mut case = self.cases.remove(index);
                let hash = self.hash(&case);
                self.dropped.insert(hash);
                if self.notes.len() < MAX_NOTES {
                    self.notes.extend(case.engine.notes());
                }
            }
        }
    }

    fn hash(&self, case: &Case) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        self.in_rules.iter().for_each(|&id| case.instance.globals[id].hash(&mut hasher));
        case.shapes.hash(&mut hasher);
        hasher.finish()
    }

    /// The methods that the engines have chosen since the last call, and why.
    pub fn notes(&mut self) -> Vec<String> {
        let mut notes: Vec<String> = Vec::new();
        for note in self.notes.drain(..).chain(self.cases.iter_mut().flat_map(|case| case.engine.notes())) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        notes
    }

    /// Drops the tables, and makes later engines from what `wrap` makes of the present kind.
    pub fn wrap_engines(&mut self, wrap: impl FnOnce(Box<dyn Engine>) -> Box<dyn Engine>) {
        self.prototype = wrap(self.prototype.without_tables());
        self.clear();
    }

    pub fn clear(&mut self) {
        self.cases.clear();
    }
}

impl Case {
    #[inline]
    fn holds(&self, instance: &Arc<Instance>, at: &Position) -> bool {
        self.instance.rules == instance.rules && self.shapes.iter().all(|&(state, own)| shape(&at.state[state]) == own)
    }
}

/// A number that tells arrays of different lengths, and grids of different sizes, apart.
#[inline]
fn shape(array: &Value) -> usize {
    match array.items() {
        [row @ Value::List(_), ..] => shape(row).wrapping_mul(0x9e37_79b9).wrapping_add(array.items().len()),
        items => items.len(),
    }
}
