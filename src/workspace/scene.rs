//! What an expression's names and questions refer to, and what its named arguments do to that.

use std::sync::Arc;

use super::{QueryOptions, Session, Situation, Trust, measure};
use crate::game::{Measure, Outcome};
use crate::language::interpreter::{self, Evaluator, Host, Instance, Position, Reached};
use crate::language::program::{Expr, ExprKind, GlobalId, Program, Query, Question, Setting, StateId};
use crate::language::value::Value;
use crate::support::diagnostic::{Error, Result};

/// How many situations [`Session::asked`] collects.
const MAX_RECORDED: usize = 2000;

/// The settings so far, and what has been computed from them. Nothing is computed or checked until it is needed,
/// because a judge block sets one name at a time, and only the whole has to make sense.
#[derive(Default)]
pub struct Scene {
    /// In order of their ids.
    parameters: Vec<(GlobalId, Value)>,
    /// States and `me`.
    settings: Vec<(Setting, Value)>,
    /// Globals that were read before there was an instance.
    early: Vec<(GlobalId, Value)>,
    instance: Option<Arc<Instance>>,
    here: Slot,
    /// `here` was given, and is not the start that the settings describe.
    pinned: bool,
    /// The situation of the last question with named arguments, and the names. The next may just patch it.
    probe: Slot,
    probed: Vec<Setting>,
}

/// A situation whose storage outlives its meaning, so that the next one needs no allocation.
#[derive(Default)]
struct Slot {
    situation: Option<Situation>,
    current: bool,
}

impl Slot {
    fn start(&mut self, session: &mut Session, instance: &Arc<Instance>, settings: &[(Setting, Value)]) -> Result<()> {
        self.current = false;
        let empty = || Situation { instance: instance.clone(), parts: Vec::new(), mover: 0 };
        let at = self.situation.get_or_insert_with(empty);
        if !Arc::ptr_eq(&at.instance, instance) {
            at.instance = instance.clone();
        }
        instance.start_into(settings, &mut session.start_frame, &mut at.parts)?;
        at.mover = at.parts.first().map_or(0, |part| part.mover);
        self.current = true;
        Ok(())
    }

    #[inline(always)]
    fn patch(&mut self, settings: &[(Setting, Value)]) -> Result<()> {
        let Some(at) = &mut self.situation else { unreachable!("only a filled slot is patched") };
        for part in &mut at.parts {
            at.instance.apply(part, settings)?;
            at.mover = part.mover;
        }
        Ok(())
    }

    #[inline]
    fn get(&self) -> &Situation {
        self.situation.as_ref().expect("a slot is filled before it is read")
    }
}

impl Scene {
    /// The start of the game under these settings.
    pub fn new(settings: &[(Setting, Value)]) -> Scene {
        let mut scene = Scene::default();
        scene.reset(settings);
        scene
    }

    /// A situation in the course of play.
    pub fn at(situation: Situation) -> Scene {
        let instance = Some(situation.instance.clone());
        Scene { instance, here: Slot { situation: Some(situation), current: true }, pinned: true, ..Scene::default() }
    }

    /// Moves a scene that was made by [`Scene::at`] to another position of the same instance.
    pub(super) fn move_to(&mut self, position: Position) {
        let at = self.here.situation.as_mut().expect("the scene has a situation");
        at.mover = position.mover;
        at.parts.clear();
        at.parts.push(position);
        self.probe.current = false;
    }

    /// Becomes `Scene::new(settings)`, and keeps its storage.
    pub fn reset(&mut self, settings: &[(Setting, Value)]) {
        if !self.parameters.is_empty() || self.pinned {
            self.parameters.clear();
            self.forget_instance();
        }
        self.settings.clear();
        (self.here.current, self.probe.current, self.pinned) = (false, false, false);
        for (setting, value) in settings {
            self.set(*setting, value.clone());
        }
    }

    #[inline(always)]
    pub fn set(&mut self, setting: Setting, value: Value) {
        (self.here.current, self.probe.current) = (false, false);
        if let Setting::Parameter(id) = setting {
            set_parameter(&mut self.parameters, id, value);
            self.forget_instance();
        } else if let Some(earlier) = self.settings.iter_mut().find(|(known, _)| *known == setting) {
            earlier.1 = value;
        } else {
            self.settings.push((setting, value));
        }
    }

    /// What a question without arguments is about. This is where types and `require` are checked.
    #[inline]
    pub fn situation(&mut self, session: &mut Session) -> Result<&Situation> {
        if !self.here.current {
            self.bind(session)?;
            if let Some(instance) = &self.instance {
                self.here.start(session, instance, &self.settings)?;
            }
        }
        Ok(self.here.get())
    }

    /// What a question with these named arguments is about.
    #[inline(always)]
    pub fn situation_with(&mut self, session: &mut Session, named: &[(Setting, Value)]) -> Result<&Situation> {
        if named.is_empty() {
            return self.situation(session);
        }
        if self.probe.current && self.probed.iter().eq(named.iter().map(|(setting, _)| setting)) {
            self.probe.patch(named)?;
        } else {
            self.fill_probe(session, named)?;
        }
        Ok(self.probe.get())
    }

    fn fill_probe(&mut self, session: &mut Session, named: &[(Setting, Value)]) -> Result<()> {
        let restarts = named.iter().any(|(setting, _)| matches!(setting, Setting::Parameter(_)));
        let coalition = session.program.coalition.as_ref().map(|coalition| Setting::Parameter(coalition.parameter));
        let mut parameters = named.iter().filter(|(setting, _)| matches!(setting, Setting::Parameter(_)));
        // A coalition changes only whom the answer is for, so the position stays.
        if let (true, Some((only, members)), None) = (self.pinned, parameters.next(), parameters.next())
            && Some(*only) == coalition
        {
            let here = self.here.get().clone();
            let instance = session.with_coalition(&here.instance, members.clone())?;
            self.probe = Slot { situation: Some(Situation { instance, ..here }), current: false };
            return self.probe.patch(named);
        }
        self.probe.current = false;
        if self.pinned && !restarts {
            self.probe.situation = Some(self.here.get().clone());
            self.probe.patch(named)?;
        } else {
            let instance = if restarts { self.restarted(session, named)? } else { self.bind(session)?.clone() };
            let own = self.settings.len();
            self.settings.extend_from_slice(named);
            let started = self.probe.start(session, &instance, &self.settings);
            self.settings.truncate(own);
            started?;
        }
        self.probe.current = !restarts && (self.pinned || session.patchable);
        self.probed.clear();
        self.probed.extend(named.iter().map(|(setting, _)| *setting));
        Ok(())
    }

    fn restarted(&self, session: &mut Session, named: &[(Setting, Value)]) -> Result<Arc<Instance>> {
        let mut parameters =
            if self.pinned { self.here.get().instance.parameters.clone() } else { self.parameters.clone() };
        for (setting, value) in named {
            if let Setting::Parameter(id) = setting {
                set_parameter(&mut parameters, *id, value.clone());
            }
        }
        session.instance(&parameters)
    }

    /// The instance for the parameters so far.
    #[inline]
    pub(super) fn bind(&mut self, session: &mut Session) -> Result<&Arc<Instance>> {
        match &mut self.instance {
            Some(instance) => Ok(instance),
            none => Ok(none.insert(session.instance(&self.parameters)?)),
        }
    }

    /// The same, if it has been made.
    #[inline]
    pub(super) fn bound(&self) -> Option<&Instance> {
        self.instance.as_deref()
    }

    fn forget_instance(&mut self) {
        self.instance = None;
        self.early.clear();
    }
}

fn set_parameter(parameters: &mut Vec<(GlobalId, Value)>, id: GlobalId, value: Value) {
    match parameters.binary_search_by_key(&id, |(known, _)| *known) {
        Ok(found) => parameters[found].1 = value,
        Err(place) => parameters.insert(place, (id, value)),
    }
}

pub(super) fn reads_position(program: &Program, expr: &Expr) -> bool {
    let mut reads = false;
    program.walk_through_calls(expr, &mut |expr| {
        reads |= matches!(expr.kind, ExprKind::State(_) | ExprKind::Me | ExprKind::Opponent);
    });
    reads
}

/// The host of code that may ask questions.
pub struct Asker<'a> {
    pub session: &'a mut Session,
    pub scene: &'a mut Scene,
    pub trust: Trust,
}

impl Asker<'_> {
    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value> {
        let (program, budget) = (self.session.program.clone(), self.session.budget.clone());
        let Asker { session, scene, trust } = self;
        session.with_frame(|session, frame| {
            Evaluator::new(&program, &budget, frame, &mut Asker { session, scene, trust: *trust }).value(expr)
        })
    }
}

impl Host for Asker<'_> {
    fn global(&mut self, id: GlobalId) -> Result<&Value> {
        let Scene { instance, parameters, early, .. } = &mut *self.scene;
        if let Some(instance) = instance {
            return Ok(&instance.globals[id]);
        }
        if let Some((_, value)) = parameters.iter().find(|(known, _)| *known == id) {
            return Ok(value);
        }
        let found = early.iter().position(|(known, _)| *known == id).unwrap_or(early.len());
        if found == early.len() {
            early.push((id, interpreter::global(&self.session.program, parameters, id, &self.session.budget)?));
        }
        Ok(&early[found].1)
    }

    fn state(&mut self, id: StateId) -> Result<&Value> {
        if let Some(found) = self.scene.settings.iter().position(|(known, _)| *known == Setting::State(id)) {
            return Ok(&self.scene.settings[found].1);
        }
        match &self.scene.situation(self.session)?.parts[..] {
            [only] => Ok(&only.state[id]),
            parts => Err(Error::mistake(format!(
                "`{}` has no single value here, because the position is a sum of {} parts",
                self.session.program.states[id].name,
                parts.len()
            ))),
        }
    }

    fn mover(&mut self) -> Result<u8> {
        Ok(self.scene.situation(self.session)?.mover)
    }

    fn reachable(&mut self, _: &Query, named: &[(Setting, Value)]) -> Result<Reached> {
        let at = self.scene.situation_with(self.session, named)?;
        self.session.reachable(at)
    }

    fn visit(
        &mut self,
        instance: &Arc<Instance>,
        position: Position,
        code: &mut dyn FnMut(&mut dyn Host) -> Result<Value>,
    ) -> Result<Value> {
        let (mut scene, asked) = (Scene::at(Situation::of(instance, position)), self.session.asked.take());
        let value = code(&mut Asker { session: self.session, scene: &mut scene, trust: self.trust });
        self.session.asked = asked;
        value
    }

    #[inline]
    fn ask(&mut self, query: &Query, named: &[(Setting, Value)]) -> Result<Value> {
        let at = self.scene.situation_with(self.session, named)?;
        self.session.answer_query(at, query, self.trust)
    }
}

impl Session {
    /// Answers a question of an expression, and records that it was asked.
    #[inline(always)]
    pub(super) fn answer_query(&mut self, at: &Situation, query: &Query, trust: Trust) -> Result<Value> {
        if let Some(asked) = &mut self.asked
            && asked.len() < MAX_RECORDED
        {
            asked.push((at.clone(), query.trusted));
        }
        self.ask(
            at,
            query.question,
            QueryOptions { trusted: trust.covers(query), exact: query.exact, prime: query.prime },
        )
    }

    /// Whether a question must be recorded, or may be answered by a claim.
    #[inline(always)]
    pub(super) fn needs_more_than_tables(&self, query: &Query, trust: Trust) -> bool {
        self.asked.is_some() || trust.covers(query) && !self.program.claims.is_empty()
    }

    /// The answer as one word, if [`Engine::known`](interpreter::Engine::known) has it.
    #[inline(always)]
    pub(super) fn known_answer(&self, instance: &Instance, point: &[i64], query: &Query, trust: Trust) -> Option<i64> {
        if !self.is_plain || self.needs_more_than_tables(query, trust) {
            return None;
        }
        let measure = measure(self.program.traits, query.question, query.exact);
        let word = self.tables.latest_engine(instance)?.known(point, measure)?;
        match (query.question, measure) {
            (Question::Outcome, Measure::Outcome) | (Question::Grundy | Question::Score | Question::Possible, _) => {
                Some(word)
            }
            (Question::Wins, Measure::Outcome) => Some((word == Outcome::Win as i64).into()),
            (Question::Wins, _) => Some((word > 0).into()),
            _ => None,
        }
    }
}
