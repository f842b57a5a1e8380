//! The language's questions, answered on top of any [`Engine`].
//!
//! An engine only measures one position. Everything else that a question means has its one home here: named
//! arguments, sums, claims, the ranking of moves, and the line of play that explains a fault.

mod answer;
mod best;
pub mod bundled;
mod chance;
mod claims;
mod coalition;
mod counting;
pub mod judge;
mod large;
mod line;
mod misere;
mod postorder;
mod rank;
mod rule_file;
mod scene;
mod script;
mod settings;
mod stalling;
mod sums;
mod survey;
mod tables;
mod trust;

use std::sync::Arc;

pub use answer::{answer_type, measure, ranking_measure, read_off};
pub use claims::ClaimCheck;
pub use line::Line;
pub use rank::{Choice, Ranking};
pub use rule_file::{Additions, RuleFile};
pub use scene::{Asker, Scene};
pub use settings::{setting, setting_name, setting_type};
pub use survey::{Identity, Step, Survey};

use crate::game::{Census, GameValue, Measure};
use crate::language::interpreter::{Engine, Frame, Instance, Position};
use crate::language::program::{Expr, GlobalId, Program, Query, Question, Setting};
use crate::language::symmetry;
use crate::language::value::Value;
use crate::support::budget::Budget;
use crate::support::diagnostic::{Error, Kind, Result, Span};
use tables::Tables;

/// Where a question is asked: one position, or the parts of a sum.
#[derive(Clone)]
pub struct Situation {
    pub instance: Arc<Instance>,
    pub parts: Vec<Position>,
    /// Kept apart from the parts, because a sum may have none.
    pub mover: u8,
}

impl Situation {
    pub fn of(instance: &Arc<Instance>, position: Position) -> Situation {
        Situation { instance: instance.clone(), mover: position.mover, parts: vec![position] }
    }

    pub fn describe(&self) -> String {
        let parts: Vec<String> = self.parts.iter().map(|part| self.instance.describe(part)).collect();
        match &parts[..] {
            [] => "nothing left".into(),
            [only] => only.clone(),
            _ => format!("({})", parts.join(") + (")),
        }
    }
}

/// Which questions are answered from the file's claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// None: even `trusted(...)` is searched.
    Never,
    /// Those inside `trusted(...)`.
    WhereAsked,
    Always,
}

impl Trust {
    #[inline]
    fn covers(self, query: &Query) -> bool {
        self == Trust::Always || query.trusted && self == Trust::WhereAsked
    }
}

/// How one question is to be answered.
#[derive(Clone, Copy, Debug, Default)]
pub struct QueryOptions {
    pub trusted: bool,
    /// Under chance, as a fraction.
    pub exact: bool,
    /// See [`Query::prime`].
    pub prime: Option<u32>,
}

/// What the answers so far rest on, besides search.
#[derive(Clone, Copy, Debug, Default)]
pub struct Basis {
    /// The last claim that gave an answer.
    pub claim: Option<Span>,
    /// The largest error that an approximate answer may have.
    pub error_bound: Option<f64>,
}

/// A game, and the tables of all that has been asked about it.
pub struct Session {
    pub program: Arc<Program>,
    pub budget: Budget,
    pub trust: Trust,
    pub basis: Basis,
    /// While this is `Some`, it collects the first situations that expressions ask about, and whether they are trusted.
    pub asked: Option<Vec<(Situation, bool)>>,
    /// Whether judge blocks and `expect`s may be compiled.
    pub compiles_scripts: bool,
    judge_code: Option<judge::JudgeCode>,
    tables: Tables,
    spare_frames: Vec<Frame>,
    /// For making start positions, which asks no question and so never nests.
    start_frame: Frame,
    /// How many claims are being read, one inside another.
    trust_depth: usize,
    /// Whether a start can be had from another by changing states: it does not split, and no `require` reads them.
    patchable: bool,
    /// An engine's value for a single part is the answer: there is no coalition, and no sum that xor does not settle.
    is_plain: bool,
}

impl Session {
    pub fn new(program: Arc<Program>, engine: Box<dyn Engine>, budget: &Budget) -> Session {
        Session {
            is_plain: program.coalition.is_none() && program.traits.sums == program.traits.adds_by_xor(),
            patchable: !program.traits.sums
                && program.random_start.is_none()
                && !program.requirements.iter().any(|rule| scene::reads_position(&program, &rule.condition)),
            start_frame: Frame::new(&program),
            tables: Tables::new(&program, engine, budget),
            program,
            budget: budget.clone(),
            trust: Trust::WhereAsked,
            basis: Basis::default(),
            asked: None,
            compiles_scripts: true,
            judge_code: None,
            spare_frames: Vec::new(),
            trust_depth: 0,
        }
    }

    /// The start of the game under these settings. Later ones win.
    pub fn start(&mut self, settings: &[(Setting, Value)]) -> Result<Situation> {
        Scene::new(settings).situation(self).cloned()
    }

    /// The value of an expression, which may ask questions.
    pub fn evaluate(&mut self, scene: &mut Scene, expr: &Expr) -> Result<Value> {
        let trust = self.trust;
        Asker { session: self, scene, trust }.evaluate(expr)
    }

    #[inline(always)]
    pub fn ask(&mut self, at: &Situation, question: Question, options: QueryOptions) -> Result<Value> {
        if options.trusted
            && let Some(value) = self.claimed(at, question, options.exact)?
        {
            return Ok(value);
        }
        match question {
            Question::Best(family) => self.with_sides(at).and_then(|at| self.best(&at, family, options.trusted)),
            Question::Plays(modulus) => self.plays(at, modulus, options.exact),
            Question::Value => self.form(at, options.trusted).map(Value::game),
            Question::Positions => Ok(Value::Int(self.census(at, None)?.positions as i64)),
            _ => self.measured(at, question, options),
        }
    }

    /// What a situation is worth to the player to move, or to the coalition if one is given. A sum is measured by
    /// `Grundy` where xor settles it, and otherwise by `Outcome`.
    #[inline(always)]
    pub fn value(&mut self, at: &Situation, measure: Measure, trusted: bool) -> Result<GameValue> {
        if !self.is_plain {
            return if self.program.traits.sums { self.sum_outcome(at) } else { self.value_for_coalition(at, measure) };
        }
        if let [only] = &at.parts[..] {
            return self.value_of_part(&at.instance, only, measure, trusted);
        }
        self.sum(at, trusted)
    }

    fn sum(&mut self, at: &Situation, trusted: bool) -> Result<GameValue> {
        let mut sum = 0;
        for part in &at.parts {
            sum ^= self.grundy(&at.instance, part, trusted)?;
        }
        Ok(GameValue::Grundy(sum))
    }

    /// Counts every reachable position, and solves them all if a measure is given.
    pub fn census(&mut self, at: &Situation, measure: Option<Measure>) -> Result<Census> {
        if at.parts.is_empty() {
            return Ok(Census { positions: 0, outcomes: measure.map(|_| [0; 3]) });
        }
        // The parts of a sum that xor does not settle have no results of their own to count.
        let measure = measure.filter(|_| self.is_plain || !self.program.traits.sums);
        let at = &self.with_sides(at)?;
        let case = self.tables.case(&at.instance, &at.parts[0]);
        // A count checks the symmetries in every position, so it needs no sample.
        let census = case.engine.census(&at.instance, &at.parts, measure);
        case.sampled |= census.is_ok();
        let mut census = census.map_err(|error| explain(error, &at.instance, &at.parts))?;
        census.positions -= u64::from(at.instance.is_before_draw(&at.parts[0]));
        Ok(census)
    }

    /// The methods that the engine has chosen since the last call, and why.
    pub fn notes(&mut self) -> Vec<String> {
        let judge = self.judge_code.as_ref().and_then(|code| code.describe(&self.program));
        self.tables.notes().into_iter().chain(judge).collect()
    }

    /// Frees every table.
    pub fn forget(&mut self) {
        self.tables.clear();
    }

    #[inline(always)]
    fn value_of_part(
        &mut self,
        instance: &Arc<Instance>,
        part: &Position,
        measure: Measure,
        trusted: bool,
    ) -> Result<GameValue> {
        if trusted && let Some(worth) = self.claimed_value(instance, part, measure)? {
            return Ok(worth);
        }
        self.searched(instance, part, measure, |_, worth| worth.clone())
    }

    /// Reads the engine's value in place: a judge block may ask millions of times, and moving the result is slow.
    #[inline(always)]
    fn searched<T>(
        &mut self,
        instance: &Arc<Instance>,
        part: &Position,
        measure: Measure,
        read: impl FnOnce(&mut Session, &GameValue) -> T,
    ) -> Result<T> {
        let starts = std::slice::from_ref(part);
        match &self.engine(instance, starts)?.value(instance, part, measure) {
            Ok(worth) => Ok(read(self, worth)),
            Err(error) => Err(explain(error.clone(), instance, starts)),
        }
    }

    /// The engine's own value of one position.
    pub fn engine_value(&mut self, instance: &Arc<Instance>, at: &Position, measure: Measure) -> Result<GameValue> {
        self.searched(instance, at, measure, |_, value| value.clone())
    }

    fn grundy(&mut self, instance: &Arc<Instance>, part: &Position, trusted: bool) -> Result<u64> {
        match self.value_of_part(instance, part, Measure::Grundy, trusted)? {
            GameValue::Grundy(value) => Ok(value),
            other => unreachable!("a Grundy value was asked for, not {other:?}"),
        }
    }

    /// The engine with the tables for these starts. Before its first question, the symmetries are sampled.
    #[inline(always)]
    fn engine(&mut self, instance: &Arc<Instance>, starts: &[Position]) -> Result<&mut dyn Engine> {
        let is_thorough = !self.tables.has_many_cases();
        let case = self.tables.case(instance, &starts[0]);
        if !case.sampled && !self.program.symmetries.is_empty() {
            symmetry::sample(instance, starts, is_thorough)?;
            case.sampled = true;
        }
        Ok(&mut *case.engine)
    }

    /// The instance for these parameters, which are in order of their ids.
    fn instance(&mut self, parameters: &[(GlobalId, Value)]) -> Result<Arc<Instance>> {
        self.tables.instance(&self.program, parameters)
    }

    fn with_frame<T>(&mut self, work: impl FnOnce(&mut Session, &mut Frame) -> T) -> T {
        let mut frame = self.spare_frames.pop().unwrap_or_else(|| Frame::new(&self.program));
        let result = work(self, &mut frame);
        self.spare_frames.push(frame);
        result
    }
}

/// Replaces an engine's fault by the one nearest the start, with its line of play, so that all engines report alike.
#[cold]
fn explain(error: Error, instance: &Arc<Instance>, starts: &[Position]) -> Error {
    if error.kind() == Kind::Fault { survey::nearest_fault(instance, starts, error) } else { error }
}
