//! The routines that a script calls.

use std::sync::Arc;

use super::{ScriptHost, print};
use crate::compiler::ir::record::{is_scalar, width};
use crate::compiler::runtime::{Heap, Memory, Reading, Routine, Runtime};
use crate::language::interpreter::{Frame, Position, ReadBounds};
use crate::language::program::{GlobalId, Program, Query, Question, Read, ReadTarget, Setting, Type};
use crate::language::value::Value;
use crate::support::budget::Budget;
use crate::support::diagnostic::{Error, Result, Span};
use crate::workspace::judge::records;
use crate::workspace::{Asker, Situation, setting_type};

/// What the routines keep from one call to the next.
pub struct ScriptState {
    pub program: Arc<Program>,
    budget: Budget,
    frame: Frame,
    /// Every state is a scalar, so the arguments of a question are its position's coordinates.
    has_scalar_states: bool,
    /// The last position asked about, whose storage serves the next.
    position: Option<Situation>,
    /// The settings that have been read and that the host's scene lacks, each with what [`Routine::Read`] gave.
    pub held: Vec<(Setting, i64)>,
    /// A parameter has been read and held since the last question.
    has_new_start: bool,
    /// The error that stopped a routine.
    pub error: Option<Error>,
}

impl ScriptState {
    pub fn new(program: &Arc<Program>, budget: Budget) -> ScriptState {
        ScriptState {
            program: program.clone(),
            budget,
            frame: Frame::new(program),
            has_scalar_states: program.states.iter().all(|state| is_scalar(&state.ty)),
            position: None,
            held: Vec::new(),
            has_new_start: false,
            error: None,
        }
    }
}

pub struct Server<'s, H> {
    pub routines: &'s [Routine],
    pub host: &'s mut H,
    pub state: &'s mut ScriptState,
}

impl<'a, H: ScriptHost<'a>> Runtime for Server<'_, H> {
    fn call(&mut self, routine: usize, arguments: &[i64], memory: &mut Memory) -> Option<i64> {
        let routine = &self.routines[routine];
        let quick = match routine {
            Routine::Ask(query, ty, _)
                if self.state.has_scalar_states && (is_scalar(ty) || query.question == Question::Possible) =>
            {
                self.look_up(query, arguments)
            }
            Routine::Read(reading) if reading.is_plain => self.read_record(reading, arguments, memory),
            _ => None,
        };
        quick.or_else(|| self.slow_call(routine, arguments, memory))
    }

    fn refuel(&mut self) -> bool {
        self.state.error = self.state.budget.poll().err();
        self.state.error.is_none()
    }
}

impl<'a, H: ScriptHost<'a>> Server<'_, H> {
    /// The answer, if a table of dynamic programming has it.
    #[inline(always)]
    fn look_up(&mut self, query: &Query, point: &[i64]) -> Option<i64> {
        let Asker { session, scene, trust } = self.host.asker();
        session.known_answer(scene.bound()?, point, query, *trust)
    }

    /// Reads well-formed input within its limits straight into a record. Otherwise it reads nothing.
    #[inline(always)]
    fn read_record(
        &mut self,
        Reading { read, ty, is_held, .. }: &Reading,
        bounds: &[i64],
        memory: &mut Memory,
    ) -> Option<i64> {
        let (input, (lengths, limits)) = (self.host.input()?, bounds.split_at(read.lengths.len()));
        let (limits, mut ahead) = (limits.try_into().unwrap_or([i64::MIN, i64::MAX]), *input);
        let word = match ty {
            Type::Int => records::integer(&mut ahead, limits)?,
            _ if is_scalar(ty) || !is_held => return None,
            _ => memory.heap.append(|words| records::read(&mut ahead, ty, lengths, limits, words))?,
        };
        *input = ahead;
        if let ReadTarget::Setting(setting) = read.target {
            if let Setting::Parameter(_) = setting {
                self.forget_globals(memory);
                self.state.has_new_start |= is_held;
            }
            match self.state.held.iter_mut().find(|(known, _)| *known == setting) {
                Some((_, earlier)) => *earlier = word,
                None if *is_held => self.state.held.push((setting, word)),
                None => self.host.asker().scene.set(setting, Value::Int(word)),
            }
        }
        Some(word)
    }

    #[inline(never)]
    fn slow_call(&mut self, routine: &Routine, arguments: &[i64], memory: &mut Memory) -> Option<i64> {
        let result = match routine {
            Routine::Ask(query, ty, span) => self.ask(query, (ty, *span), arguments, memory),
            Routine::Read(reading) => self.read(reading, arguments, memory),
            Routine::WriteWords(words) => {
                self.host.output()?.push_str(words);
                return Some(0);
            }
            Routine::Write(ty, after) => {
                let out = self.host.output()?;
                print::write(&self.state.program, arguments, ty, memory, out)?;
                out.extend(*after);
                return Some(0);
            }
            Routine::Interpret(fragment) => {
                self.share_settings(memory)?;
                let ScriptState { program, budget, frame, .. } = &mut *self.state;
                let result = fragment.run((program, budget), (frame, &mut *self.host), arguments, memory);
                if fragment.stmt.is_some() {
                    self.forget_globals(memory);
                }
                result
            }
            Routine::Global(global) => self.global(*global, memory),
            Routine::Bind => {
                let Asker { session, scene, .. } = self.host.asker();
                memory.heap.words[Heap::BOUND] = 1;
                scene.bind(session).map(|_| Some(1))
            }
        };
        result.unwrap_or_else(|error| {
            self.state.error = Some(error);
            None
        })
    }

    /// Puts the held settings into the host's scene.
    fn share_settings(&mut self, memory: &Memory) -> Option<()> {
        for (setting, word) in self.state.held.drain(..) {
            let value = match setting_type(&self.state.program, setting) {
                ty if is_scalar(ty) => Value::Int(word),
                ty => memory.take(&mut memory.slice(word, width(ty))?, ty)?,
            };
            self.host.asker().scene.set(setting, value);
        }
        Some(())
    }

    #[inline(never)]
    fn global(&mut self, global: GlobalId, memory: &mut Memory) -> Result<Option<i64>> {
        let ty = &self.state.program.globals[global].ty;
        let address = match self.state.held.iter().find(|(setting, _)| *setting == Setting::Parameter(global)) {
            Some(&(_, number)) if is_scalar(ty) => memory.store(&[Value::Int(number)], std::iter::once(ty)),
            Some(&(_, address)) => Some(address),
            None => memory.store(std::slice::from_ref(self.host.global(global)?), std::iter::once(ty)),
        };
        Ok(address.inspect(|&address| memory.heap.words[Heap::GLOBALS + global] = address))
    }

    /// Clears the heap's words for the globals, after a parameter may have changed.
    fn forget_globals(&self, memory: &mut Memory) {
        memory.heap.words[Heap::BOUND..Heap::GLOBALS + self.state.program.globals.len()].fill(0);
    }

    /// Reads as the interpreter does, with its warnings and errors.
    #[inline(never)]
    fn read(&mut self, Reading { read, ty, .. }: &Reading, bounds: &[i64], memory: &mut Memory) -> Result<Option<i64>> {
        let Some(bounds) = self.share_settings(memory).and_then(|()| read_bounds(read, bounds, memory)) else {
            return Ok(None);
        };
        let local = self.host.read(read, &bounds)?;
        let value = match read.target {
            ReadTarget::Local(_) => &local,
            ReadTarget::Setting(Setting::State(state)) => self.host.state(state)?,
            ReadTarget::Setting(_) => {
                self.forget_globals(memory);
                return Ok(Some(0));
            }
        };
        Ok(word_for(value, ty, memory))
    }

    #[inline(never)]
    fn ask(
        &mut self,
        query: &Query,
        (ty, span): (&Type, Span),
        mut records: &[i64],
        memory: &mut Memory,
    ) -> Result<Option<i64>> {
        let Asker { session, trust, .. } = self.host.asker();
        if std::mem::take(&mut self.state.has_new_start) {
            session.tables.clear_if_short_of_memory();
        }
        // A claim, or whatever reads the record of questions, may use any parameter.
        if session.needs_more_than_tables(query, *trust) && self.share_settings(memory).is_none() {
            return Ok(None);
        }
        let (Asker { session, scene, trust }, states) = (self.host.asker(), &self.state.program.states);
        let instance = scene.bind(session).map_err(|error| error.at(span))?;
        let empty = || Position { state: vec![Value::None; states.len()], ..Position::default() };
        let at = self.state.position.get_or_insert_with(|| Situation::of(instance, empty()));
        if !Arc::ptr_eq(&at.instance, instance) {
            at.instance = instance.clone();
        }
        let part = &mut at.parts[0];
        for (value, state) in part.state.iter_mut().zip(states) {
            if memory.take_into(&mut records, &state.ty, value).is_none() {
                return Ok(None);
            }
        }
        (at.mover, part.mover) = (records[0] as u8, records[0] as u8);
        Ok(match session.answer_query(at, query, *trust).map_err(|error| error.at(span))? {
            Value::Bits(outcomes) => Some(outcomes as i64),
            other => word_for(&other, ty, memory),
        })
    }
}

/// A scalar itself, and otherwise the address of the value's record.
#[inline]
fn word_for(value: &Value, ty: &Type, memory: &mut Memory) -> Option<i64> {
    if is_scalar(ty) { value.as_int() } else { memory.store(std::slice::from_ref(value), std::iter::once(ty)) }
}

fn read_bounds(read: &Read, mut records: &[i64], memory: &Memory) -> Option<ReadBounds> {
    let lengths = records.split_off(..read.lengths.len())?.to_vec();
    let length_limits = records.split_off(..2 * read.length_limits.len())?.chunks(2).map(|it| (it[0], it[1])).collect();
    let limits = match &read.limits {
        Some((low, high)) => Some((memory.take(&mut records, &low.ty)?, memory.take(&mut records, &high.ty)?)),
        None => None,
    };
    Some(ReadBounds { lengths, length_limits, limits })
}
