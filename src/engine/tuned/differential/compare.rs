//! Asks both engines about every position of a game, in a shuffled order and under random tunings.

mod stored;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use ahash::{AHashMap, AHashSet};
use fastrand::Rng;
use num_rational::BigRational;
use num_traits::Zero;

use super::RandomGame;
use crate::engine::reference::Reference;
use crate::engine::tuned::{Tuned, Tuning, Use};
use crate::game::{Bounds, Census, GameValue, Measure};
use crate::language::check;
use crate::language::interpreter::{Engine, Expansion, Extent, Instance, Position};
use crate::language::program::{Program, Question, Setting};
use crate::language::value::Value;
use crate::solver::MethodName;
use crate::solver::dp::Shortcuts;
use crate::support::budget::{Budget, Limits};
use crate::support::diagnostic::{Error, Kind, Result, Sources, Span};
use crate::workspace::measure;

/// The reference solves chance in fractions, which is slow beyond this many positions.
const MAX_UNDER_CHANCE: usize = 150;
/// An error leaves no table behind, so a measure is asked no further once it has had this many.
const MAX_ERRORS: usize = 12;
/// Forced layers start afresh for each new start, so they get only this many.
const MAX_BY_LAYERS: usize = 40;
/// Forced alpha-beta has a tiny table, and takes exponential time in a game with more questions than this.
const MAX_BY_PRUNING: usize = 4000;
/// The first often divides a denominator, and the second seldom.
const PRIMES: [u32; 2] = [7, 998_244_353];

/// How much of each game is compared.
#[derive(Clone, Copy)]
pub struct Effort {
    /// A case may have as many branches as this many of its widest positions.
    widest: u64,
    other_starts: usize,
    /// Besides one random tuning: the default, three more, first questions, and the solutions on disk.
    is_thorough: bool,
}

impl Effort {
    pub const THOROUGH: Effort = Effort { widest: 60, other_starts: 100, is_thorough: true };
    pub const BRIEF: Effort = Effort { widest: 6, other_starts: 6, is_thorough: false };
}

/// What a run has covered.
#[derive(Debug, Default)]
pub struct Seen {
    pub games: usize,
    pub answers: usize,
    pub faults: usize,
    pub cycles: usize,
    /// Why the checker refused each game that it did.
    pub refused: Vec<String>,
    /// The tuned engine's notes, without their figures.
    pub notes: BTreeSet<String>,
}

/// A question, with the reference engine's answer.
struct Probe {
    instance: Arc<Instance>,
    position: Position,
    expected: Expected,
    /// The place of each fault that the interpreter meets in this instance.
    faults: Arc<AHashSet<Option<Span>>>,
}

enum Expected {
    /// The flag says that the position's own moves fault, which no method can miss.
    GameValue(Measure, Result<GameValue>, bool),
    Census(Option<Measure>, Result<Census>),
}

/// Describes the first disagreement.
pub fn compare(specimen: &RandomGame, seed: u64, effort: Effort, seen: &mut Seen) -> Result<(), String> {
    let mut sources = Sources::default();
    let file = sources.add("random.game", specimen.rules.clone());
    seen.games += 1;
    let program = match check::compile(&sources, file, &check::Options::default()) {
        Ok((program, _)) => Arc::new(program),
        Err(errors) => {
            seen.refused.push(format!("seed {seed}: {}", errors[0].0.message));
            return Ok(());
        }
    };
    let mut rng = Rng::with_seed(seed);
    // The limits turn a runaway into a disagreement.
    let limits =
        Limits { threads: Some(rng.usize(1..=2)), memory: Some(3 << 30), time: Some(Duration::from_secs(120)) };
    let budget = Budget::new(limits, None).unwrap();
    let instances = specimen.cases.iter().filter_map(|case| instance(&program, case, &budget));
    let mut probes: Vec<Probe> =
        instances.flat_map(|instance| probes(&instance, specimen.widest, effort, &mut rng)).collect();
    for round in if effort.is_thorough { 0..5 } else { 1..2 } {
        let mut tuning = if round == 0 { Tuning::default() } else { tuning(&mut rng, specimen.boxed) };
        tuning.method.take_if(|method| *method == MethodName::AlphaBeta && probes.len() > MAX_BY_PRUNING);
        rng.shuffle(&mut probes);
        let most = if matches!(tuning.method, Some(MethodName::Layers | MethodName::PerfectHash)) {
            MAX_BY_LAYERS
        } else {
            usize::MAX
        };
        let asked = probes.iter().zip(0..).filter(|(probe, place)| *place < most || probe.is_census());
        let mut asked: Vec<&Probe> = asked.map(|(probe, _)| probe).collect();
        // A census replaces the tables that are being tested, so as a rule it comes last.
        if rng.u8(..4) > 0 {
            asked.sort_by_key(|probe| probe.is_census());
        }
        // An engine's first question takes paths of its own, above all in a puzzle.
        let firsts = asked.chunks(1).skip(1).take(if program.traits.one_player { 6 } else { 1 });
        for asked in firsts.filter(|_| effort.is_thorough).chain([asked.as_slice()]) {
            ask(asked, tuning, seen).map_err(|complaint| format!("{complaint}\nunder {tuning:?}"))?;
        }
    }
    if !effort.is_thorough {
        return Ok(());
    }
    let tuning = Tuning { method: None, ..tuning(&mut rng, false) };
    stored::check(&probes, tuning, seen).map_err(|complaint| format!("{complaint}\nstored under {tuning:?}"))
}

fn ask(probes: &[&Probe], tuning: Tuning, seen: &mut Seen) -> Result<(), String> {
    let (prototype, mut engines) = (Tuned::new(tuning), AHashMap::new());
    let check = |probe: &&Probe| {
        let engine = engines.entry(Arc::as_ptr(&probe.instance)).or_insert_with(|| prototype.without_tables());
        probe.check(&mut **engine, tuning.method == Some(MethodName::AlphaBeta), seen)
    };
    catch_unwind(AssertUnwindSafe(|| probes.iter().try_for_each(check)))
        .unwrap_or_else(|_| Err("a panic".to_owned()))?;
    let notes = engines.values_mut().flat_map(|engine| engine.notes());
    seen.notes.extend(notes.map(|note| note.replace(|c: char| c.is_ascii_digit() || c == ',', "")));
    Ok(())
}

fn tuning(rng: &mut Rng, boxed: bool) -> Tuning {
    let methods = [
        None,
        Some(MethodName::Search),
        Some(MethodName::Dp),
        Some(MethodName::BreadthFirst),
        Some(MethodName::Retrograde),
        Some(MethodName::Layers),
        Some(MethodName::PerfectHash),
        Some(MethodName::AlphaBeta),
    ];
    let eager = if boxed { Use::Always } else { Use::WhereItPays };
    let mut on = || rng.u8(..3) > 0;
    let (relative, packed_arrays, share_code, periods, range_folds, pieces) = (on(), on(), on(), on(), on(), on());
    let rolling = [None, Some(1), Some(256)][rng.usize(..3)];
    let planes = [None, Some(1), Some(64), Some(256)][rng.usize(..4)];
    Tuning {
        dp: [Use::Never, eager, eager][rng.usize(..3)],
        method: methods[rng.usize(..methods.len())],
        compile: if rng.u8(..8) == 0 { Use::Never } else { Use::Always },
        rewrite: if rng.u8(..4) == 0 { Use::Never } else { Use::Always },
        relative,
        packed_keys: rng.u8(..12) > 0,
        packed_arrays,
        share_code,
        shortcuts: Shortcuts {
            rolling,
            periods,
            range_folds,
            planes,
            pieces,
            skew: rng.bool(),
            invariants: rng.u8(..4) > 0,
            kernel: [None, Some(false), Some(true)][rng.usize(..3)],
        },
    }
}

fn instance(program: &Arc<Program>, case: &[(&str, String)], budget: &Budget) -> Option<Arc<Instance>> {
    let parameter = |(name, text): &(&str, String)| {
        let id = program.globals.iter().position(|global| global.name == *name)?;
        Some((id, check::literal(program, &program.globals[id].ty, text).unwrap()))
    };
    Instance::new(program, &case.iter().filter_map(parameter).collect::<Vec<_>>(), budget).ok().map(Arc::new)
}

fn measures(program: &Program, positions: usize) -> Vec<Measure> {
    use Question::{Grundy, Outcome, Possible, Remoteness, Score, WinChance};
    let mut measures = Vec::new();
    for question in [Outcome, Remoteness, Score, Grundy, WinChance, Possible] {
        let affordable = !program.traits.chance || question == Possible || positions <= MAX_UNDER_CHANCE;
        for measure in [false, true].map(|exact| measure(program.traits, question, exact)) {
            if affordable && check::refusal(program, question).is_none() && !measures.contains(&measure) {
                measures.push(measure);
            }
        }
    }
    measures
}

/// The file's own start, and then others with a number changed: play from one start may touch little of a table.
fn starts(instance: &Instance, others: usize, rng: &mut Rng) -> Vec<Position> {
    let mut starts = instance.start(&[]).unwrap_or_default();
    let Some(usual) = starts.first().map(|start| start.state.clone()) else { return starts };
    for _ in 0..others {
        let Some(state) = rng.choice(0..usual.len()) else { break };
        let (Value::Int(number), &Extent::Range(low, high)) = (&usual[state], &instance.extents[state]) else {
            continue;
        };
        let high = if high == i64::MAX { number + 3 } else { high };
        let changed = rng.i64(if low == i64::MIN { number - 3 } else { low }..=high);
        starts.extend(instance.start(&[(Setting::State(state), Value::Int(changed))]).unwrap_or_default());
    }
    starts
}

/// Every position that play reaches short of a fault, and the fault in its own moves, from as many starts as fit.
fn positions(
    instance: &Instance,
    starts: Vec<Position>,
    widest: u64,
    effort: Effort,
) -> Vec<(Position, Option<Error>)> {
    let (mut found, mut known, mut left) = (Vec::new(), AHashSet::new(), effort.widest * widest);
    for start in starts {
        let (before, mut waiting) = (found.len(), vec![start]);
        while let Some(position) = waiting.pop() {
            if !known.insert(instance.key(&position)) {
                continue;
            }
            let Some(expansion) = instance.expand_within(&position, left.min(widest)).transpose() else {
                found.truncate(before);
                return found;
            };
            found.push((position, expansion.as_ref().err().cloned()));
            if let Ok(Expansion::Moves(plays)) = expansion {
                left -= plays.iter().map(|play| play.branches.len() as u64).sum::<u64>();
                waiting.extend(plays.into_iter().flat_map(|play| play.branches).map(|branch| branch.position));
            }
        }
    }
    found
}

fn probes(instance: &Arc<Instance>, widest: u64, effort: Effort, rng: &mut Rng) -> Vec<Probe> {
    let mut positions = positions(instance, starts(instance, effort.other_starts, rng), widest, effort);
    let Some((first, _)) = positions.first().cloned() else { return Vec::new() };
    let (mut reference, mut probes) = (Reference::default(), Vec::new());
    let faults: Arc<AHashSet<_>> =
        Arc::new(positions.iter().filter_map(|(_, fault)| Some(fault.as_ref()?.0.span)).collect());
    let mut add = |position: &Position, expected: Expected| {
        probes.push(Probe { instance: instance.clone(), position: position.clone(), expected, faults: faults.clone() })
    };
    let measures = measures(&instance.program, positions.len());
    for &measure in &measures {
        rng.shuffle(&mut positions);
        let mut errors = 0;
        for (position, fault) in &positions {
            let worth = reference.value(instance, position, measure);
            errors += usize::from(worth.is_err());
            if matches!(measure, Measure::ExactWinChance | Measure::ExactExpectedScore) {
                let (points, prime) = (measure == Measure::ExactExpectedScore, PRIMES[rng.usize(..2)]);
                add(position, Expected::GameValue(Measure::Residue { points, prime }, worth.clone(), fault.is_some()));
            }
            add(position, Expected::GameValue(measure, worth, fault.is_some()));
            if errors == MAX_ERRORS {
                break;
            }
        }
    }
    for (start, measure) in [(&first, rng.choice(measures)), (&positions[0].0, None)] {
        add(start, Expected::Census(measure, reference.census(instance, std::slice::from_ref(start), measure)));
    }
    probes
}

impl Probe {
    fn is_census(&self) -> bool {
        matches!(self.expected, Expected::Census(..))
    }

    fn check(&self, engine: &mut dyn Engine, prunes: bool, seen: &mut Seen) -> Result<(), String> {
        let Probe { instance, position, expected, .. } = self;
        let complaint = match expected {
            Expected::GameValue(measure, expected, own_fault) => {
                let found = match *measure {
                    Measure::Residue { prime, .. } => engine.residue(instance, position, *measure).map(|found| {
                        let exact = expected.as_ref().ok().filter(|exact| is_residue(exact, &found, prime));
                        exact.cloned().unwrap_or(found)
                    }),
                    _ => engine.value(instance, position, *measure),
                };
                // A faster method may finish without meeting a fault that its answer does not depend on.
                // Nor need alpha-beta meet a cycle that a score does not depend on.
                let may_miss = |error: &Error| error.kind() == Kind::Fault || prunes && *measure == Measure::Score;
                let excused = found.is_ok() && !own_fault && expected.as_ref().is_err_and(may_miss);
                (!excused && !self.agree(expected, &found, same_value, seen))
                    .then(|| format!("{measure:?} is {expected:?}, not {found:?}"))
            }
            Expected::Census(measure, expected) => {
                let found = engine.census(instance, std::slice::from_ref(position), *measure);
                (!self.agree(expected, &found, Census::eq, seen))
                    .then(|| format!("the census by {measure:?} is {expected:?}, not {found:?}"))
            }
        };
        let parameters = &instance.parameters;
        complaint.map_or(Ok(()), |complaint| {
            Err(format!("at {} with {parameters:?}, {complaint}", instance.describe(position)))
        })
    }

    /// Of several faults, or of a fault and a forbidden cycle, any may be met first. A cycle may be shown from any move.
    fn agree<T>(&self, expected: &Result<T>, found: &Result<T>, same: fn(&T, &T) -> bool, seen: &mut Seen) -> bool {
        match (expected, found) {
            (Ok(expected), Ok(found)) => {
                seen.answers += 1;
                same(expected, found)
            }
            (Err(expected), Err(found)) => {
                let is_fault = expected.kind() == Kind::Fault;
                *(if is_fault { &mut seen.faults } else { &mut seen.cycles }) += 1;
                match found.kind() {
                    // A margin that overflows has no place, and so is not among `faults`.
                    Kind::Fault if is_fault && found.0.message.contains("score does not fit") => true,
                    Kind::Fault => is_fault && found.0.span == expected.0.span || self.faults.contains(&found.0.span),
                    Kind::Mistake if is_fault => found.0.message.contains("cycle"),
                    kind => kind == expected.kind() && found.0.message == expected.0.message,
                }
            }
            _ => false,
        }
    }
}

fn is_residue(exact: &GameValue, found: &GameValue, prime: u32) -> bool {
    let congruent = |a: &BigRational, b: &BigRational| ((a - b).numer() % prime).is_zero();
    match (exact, found) {
        (GameValue::ExactExpectedScore(exact), GameValue::ExactExpectedScore(found)) => congruent(exact, found),
        (GameValue::ExactWinChance { mine, theirs }, GameValue::ExactWinChance { mine: own, theirs: other }) => {
            congruent(mine, own) && congruent(theirs, other)
        }
        _ => false,
    }
}

fn same_value(expected: &GameValue, found: &GameValue) -> bool {
    // Both hold the true value, so they must meet.
    let close = |expected: &Bounds, found: &Bounds| {
        expected.low <= found.high
            && found.low <= expected.high
            && found.high - found.low <= 2e-12 * expected.high.abs().max(1.0)
    };
    match (expected, found) {
        (GameValue::ExpectedScore(expected), GameValue::ExpectedScore(found)) => close(expected, found),
        (GameValue::WinChance { mine, theirs }, GameValue::WinChance { mine: own, theirs: other }) => {
            close(mine, own) && close(theirs, other)
        }
        _ => expected == found,
    }
}
