//! All that is kept for one set of parameters and array lengths: its keys, and a planner for each measure.

mod large;
mod rewritten;

use std::sync::Arc;

use super::Use;
use super::code_cache::SharedCache;
use super::keys::{Fidelity, Keys};
use crate::compiler::encoding::layout::{MAX_COORDINATE, Slot};
use crate::compiler::encoding::{Layout, Packing, Place, StateBounds};
use crate::compiler::ir::Data;
use crate::game::{Census, Field, GameValue, Grid, Halt, Measure, Rules, Traits};
use crate::language::interpreter::{Extent, Instance, Position};
use crate::solver::dp::compiled::Kernels;
use crate::solver::dp::{Dp, MAX_COORDINATES, Options};
use crate::solver::{self, DynamicProgramming, Planner, Start};
use crate::support::diagnostic::Result;

/// Dynamic programming ignores symmetry, which for more numbers than this costs more than it can make up.
const MAX_SYMMETRIC_COORDINATES: usize = 2;

pub struct Case {
    encoder: Encoder,
    planners: Vec<(Measure, Planner)>,
    /// Whether to ask the rewritten game first, and its case for the position that was last asked about.
    tries_rewritten: bool,
    rewritten: Option<Box<Case>>,
    /// A question has ended in an error, perhaps before any planner had a method to report.
    halted: bool,
    /// `--verbose` has said how the moves are run.
    reported: bool,
}

/// Puts positions into the forms that methods take.
struct Encoder {
    instance: Arc<Instance>,
    cache: SharedCache,
    keys: Option<Keys>,
    key: Vec<u64>,
    /// The layout of coordinates, and a buffer for them.
    coordinates: Option<(Arc<Layout>, Vec<u64>)>,
}

struct Asked<'a> {
    encoder: &'a mut Encoder,
    at: &'a Position,
}

impl Case {
    pub fn new(instance: &Arc<Instance>, cache: SharedCache) -> Case {
        let tries_rewritten = cache.borrow().rewritten.is_some();
        let encoder = Encoder { instance: instance.clone(), cache, keys: None, key: Vec::new(), coordinates: None };
        Case { encoder, planners: Vec::new(), tries_rewritten, rewritten: None, halted: false, reported: false }
    }

    #[inline]
    pub fn instance(&self) -> &Arc<Instance> {
        &self.encoder.instance
    }

    #[inline]
    pub fn value(&mut self, at: &Position, measure: Measure) -> Result<GameValue> {
        if self.tries_rewritten
            && let Some(value) = self.rewritten_value(at, measure)?
        {
            return Ok(value);
        }
        self.attempt(at, measure, |planner, encoder| planner.value(&mut Asked { encoder, at }))
    }

    /// See [`Engine::known`](crate::language::interpreter::Engine::known).
    #[inline]
    pub fn known(&self, point: &[i64], measure: Measure) -> Option<i64> {
        let (_, planner) = self.planners.iter().find(|(own, _)| *own == measure)?;
        point.iter().all(|number| number.unsigned_abs() <= MAX_COORDINATE as u64).then(|| planner.word_at(point))?
    }

    pub fn code_cache(&self) -> SharedCache {
        self.encoder.cache.clone()
    }

    pub fn census(&mut self, starts: &[Position], measure: Option<Measure>) -> Result<Census> {
        self.use_class_keys(&starts[0]);
        self.tries_rewritten &= measure.is_none();
        self.attempt(&starts[0], measure.unwrap_or(Measure::Outcome), |planner, encoder| {
            let keys = encoder.pack_all(starts)?;
            let rules = encoder.keys.as_ref().expect("a start has been packed").rules();
            match measure {
                Some(_) => planner.census(rules, &keys),
                None => {
                    Ok(Census { positions: solver::count(rules, &keys, &encoder.instance.budget)?, outcomes: None })
                }
            }
        })
    }

    /// A count needs the positions as they are, and its table then serves for later questions.
    fn use_class_keys(&mut self, at: &Position) {
        if self.encoder.keys.as_ref().is_none_or(|keys| keys.fidelity() < Fidelity::Classes) {
            let Encoder { cache, instance, .. } = &self.encoder;
            let keys = Keys::new(&mut cache.borrow_mut(), instance, at, Fidelity::Classes);
            self.restart_with(keys);
        }
    }

    /// Runs `task` again and again, until the keys have room for all that it meets.
    #[inline]
    fn attempt<T>(
        &mut self,
        at: &Position,
        measure: Measure,
        task: impl Fn(&mut Planner, &mut Encoder) -> Result<T, Halt>,
    ) -> Result<T> {
        loop {
            let known = self.planners.iter().position(|(own, _)| *own == measure);
            let index = known.unwrap_or_else(|| self.add_planner(at, measure));
            match task(&mut self.planners[index].1, &mut self.encoder) {
                Ok(done) => return Ok(done),
                Err(halt) => self.recover(halt, measure)?,
            }
        }
    }

    #[cold]
    fn add_planner(&mut self, at: &Position, measure: Measure) -> usize {
        let forced = self.encoder.cache.borrow().tuning.method;
        let mut planner = Planner::new(measure, forced, &self.encoder.instance.budget);
        if let Some(dp) = self.encoder.dynamic_programming(at, measure) {
            planner.prefer(dp);
        }
        self.planners.push((measure, planner));
        self.planners.len() - 1
    }

    #[cold]
    fn recover(&mut self, halt: Halt, measure: Measure) -> Result<()> {
        self.halted = true;
        let Encoder { cache, instance, keys, .. } = &self.encoder;
        let keys = match (keys, halt) {
            (Some(keys), halt) => keys.after(halt, measure, &mut cache.borrow_mut(), instance)?,
            (None, Halt::Error(error)) => return Err(error),
            (None, _) => unreachable!("the other halts are about keys"),
        };
        self.restart_with(keys);
        Ok(())
    }

    fn restart_with(&mut self, keys: Keys) {
        self.planners.clear();
        (self.encoder.keys, self.halted, self.reported) = (Some(keys), false, false);
    }

    pub fn notes(&mut self) -> Vec<String> {
        let mut notes: Vec<String> = self.planners.iter_mut().flat_map(|(_, planner)| planner.notes()).collect();
        notes.splice(0..0, self.rewritten_notes());
        if let Some(keys) = &self.encoder.keys
            && (self.halted || !notes.is_empty())
            && !std::mem::replace(&mut self.reported, true)
        {
            notes.push(keys.describe());
        }
        notes
    }
}

impl Encoder {
    fn packed(&mut self, at: &Position) -> Result<(&dyn Rules, &[u64]), Halt> {
        let keys =
            self.keys.get_or_insert_with(|| Keys::new(&mut self.cache.borrow_mut(), &self.instance, at, Fidelity::Any));
        keys.encode(at, &mut self.key)?;
        Ok((keys.rules(), &self.key))
    }

    /// The keys of the positions, side by side.
    fn pack_all(&mut self, positions: &[Position]) -> Result<Vec<u64>, Halt> {
        let mut keys = Vec::new();
        for position in positions {
            keys.extend(self.packed(position)?.1);
        }
        Ok(keys)
    }

    fn dynamic_programming(&mut self, at: &Position, measure: Measure) -> Option<DynamicProgramming> {
        let (mut cache, instance) = (self.cache.borrow_mut(), &self.instance);
        let (tuning, traits) = (cache.tuning, instance.program.traits);
        let most = if instance.program.symmetries.is_empty() { MAX_COORDINATES } else { MAX_SYMMETRIC_COORDINATES };
        let few = at.state.iter().map(|value| value.items().len().max(1)).sum::<usize>() <= most;
        // Play often reaches few of the subsets. Only the wide cells of chance gain enough from a sweep to risk that.
        let has_set = instance.extents.iter().any(|extent| extent.any(&|part| matches!(part, Extent::Set(_))));
        let skips_sets = has_set
            && !matches!(measure, Measure::WinChance | Measure::ExpectedScore | Measure::Residue { .. })
            && tuning.dp != Use::Always;
        if tuning.dp == Use::Never || !few || skips_sets || !Dp::answers(measure) {
            return None;
        }
        let layout = cache.layout(
            &StateBounds::around(&instance.extents, at, &cache.keeps_lengths)?,
            Packing::Coordinates,
            true,
        );
        let whole = layout.ranges(&instance.extents).filter(|whole| (1..=MAX_COORDINATES).contains(&whole.len()))?;
        let (layout, code) = cache.code(instance, layout);
        let (code, data) = code.ok()?;
        // Questions tend to stay near the file's own start, or below it.
        let mut point = vec![0; layout.words()];
        let usual = (whole.len() > 1).then(|| instance.start(&[]).ok()).flatten().and_then(|mut parts| parts.pop());
        usual.iter().chain([at]).find(|start| layout.encode(start, &mut point))?;
        let (eager, budget) = (tuning.dp == Use::Always, instance.budget.clone());
        let options = Options { alone: traits.one_player, shortcuts: tuning.shortcuts, eager, budget };
        let dp = Dp::new(measure, data, whole, bytemuck::cast_slice(&point), options);
        self.coordinates = Some((layout, point));
        Some(DynamicProgramming::new(dp, code.planner?, eager))
    }
}

impl Start for Asked<'_> {
    fn traits(&self) -> Traits {
        self.encoder.instance.program.traits
    }

    fn packed(&mut self) -> Result<(&dyn Rules, &[u64]), Halt> {
        self.encoder.packed(self.at)
    }

    fn kernels(&self) -> Option<(&Kernels, &Data)> {
        self.encoder.keys.as_ref()?.kernels()
    }

    fn grids(&self) -> Vec<Grid> {
        let Some(Keys::Packed { rules, .. }) = &self.encoder.keys else { return Vec::new() };
        let grid = |(state, slot): (usize, &Slot)| {
            let Slot::Packed { sizes, .. } = slot else { return None };
            let cell = |Place { word, shift, bits }| Field { state, word, shift, bits, count: 1 };
            Some(Grid { width: *sizes.last()?, cells: slot.places().into_iter().map(cell).collect() })
        };
        rules.layout.states.iter().enumerate().filter_map(grid).collect()
    }

    fn point(&mut self) -> Option<&[i64]> {
        let (layout, point) = self.encoder.coordinates.as_mut()?;
        (self.at.ended.is_none() && layout.encode(self.at, point)).then(|| bytemuck::cast_slice(point))
    }
}
