//! Runs a judge block on an input, case by case.

mod compiled;
mod input;
pub mod promise;
pub mod read;
pub(super) mod records;

use std::io::Write;
use std::sync::Arc;

use crate::language::interpreter::{
    Alternatives, Evaluator, Extent, Frame, Host, Instance, Position, Reached, ReadBounds,
};
use crate::language::program::{Cases, GlobalId, Judge, Program, Query, Read, ReadTarget, Setting, StateId, Type};
use crate::language::value::Value;
use crate::support::diagnostic::{Error, Kind, Result, Span};
use crate::workspace::{Asker, Scene, Session, setting_name, setting_type};
pub(super) use compiled::JudgeCode;
pub(super) use input::Input;
use read::{Reader, collection, number};

/// How to judge, and what was noticed on the way.
#[derive(Default)]
pub struct Judging {
    /// What each case starts from, in place of the file's defaults.
    pub settings: Vec<(Setting, Value)>,
    /// Input beyond the statement's limits, or after the last case, is an error.
    pub strict: bool,
    /// `case` counts as if this many had come before the input.
    pub cases_before: i64,
    pub warnings: Vec<Error>,
    /// If set, it collects the other lines that `one_of` allows, with the offset in the output of the line they replace.
    pub accepted: Option<Vec<(usize, Vec<String>)>>,
}

/// Writes the answers to `out` as they come, so that those before an error are kept.
pub fn judge(session: &mut Session, input: &str, out: &mut dyn Write, judging: &mut Judging) -> Result<()> {
    let (program, budget, trust) = (session.program.clone(), session.budget.clone(), session.trust);
    let judge = judge_of(&program)?;
    let mut frame = Frame::new(&program);
    let asker = Asker { session, scene: &mut Scene::default(), trust };
    let mut host = JudgeHost {
        program: &program,
        asker,
        input: Input::new(input),
        out,
        judging,
        warned: Vec::new(),
        case: 0,
        written: 0,
        pending: None,
        alternatives: Alternatives::default(),
    };
    let total = host.case_count(judge)?;
    let mut code = JudgeCode::take(&mut host, judge);
    let mut run_cases = || {
        while if total.is_some() { Some(host.case) < total } else { !host.at_terminator(&judge.cases) } {
            budget.poll()?;
            host.case += 1;
            let left = host.input.left();
            if !code.run_case(&mut host, judge).map_err(|error| host.in_case(error))? {
                host.asker.scene.reset(&host.judging.settings);
                frame.set(judge.case, Value::Int(host.judging.cases_before + host.case));
                let interpreted = Evaluator::new(&program, &budget, &mut frame, &mut host).run(&judge.body);
                interpreted.map_err(|error| host.in_case(error))?;
            }
            if total.is_none() && host.input.left() == left {
                return Err(Error::mistake("this case read nothing, so the cases would never end").at(judge.span));
            }
        }
        host.check_leftovers()
    };
    let result = run_cases();
    session.judge_code = Some(code);
    result
}

pub fn judge_of(program: &Program) -> Result<&Judge> {
    program.judge.as_ref().ok_or_else(|| {
        Error::mistake("this game has no `judge` block")
            .help("add one, such as `judge { read n in 1..100  print outcome }`, or use `zug solve`")
    })
}

/// The host of a judge block: it reads and prints, and passes the rest on.
struct JudgeHost<'a> {
    program: &'a Program,
    asker: Asker<'a>,
    input: Input<'a>,
    out: &'a mut dyn Write,
    judging: &'a mut Judging,
    /// The limits and promises that have had their one warning.
    warned: Vec<Span>,
    case: i64,
    /// Bytes of output so far.
    written: usize,
    /// While compiled code runs, what its case has printed.
    pending: Option<String>,
    alternatives: Alternatives,
}

impl<'a> JudgeHost<'a> {
    /// How many cases there are, if that is known beforehand.
    fn case_count(&mut self, judge: &Judge) -> Result<Option<i64>> {
        match judge.cases {
            Cases::One => Ok(Some(1)),
            Cases::Counted => {
                let token = self.input.token();
                let count = token.parse::<i64>().ok().filter(|&count| count >= 0);
                let count = count.ok_or_else(|| self.input.unexpected(token, "the number of cases").at(judge.span))?;
                // A small count is taken at its word, so that the cases that are there get their answers.
                if count as u64 > self.input.left().max(1000) as u64 {
                    let message =
                        format!("the input promises {count} cases, but only {} bytes follow", self.input.left());
                    return Err(Error::mistake(message).at(judge.span));
                }
                Ok(Some(count))
            }
            _ => Ok(None),
        }
    }

    /// Whether the cases are over. If so, it takes the terminator.
    fn at_terminator(&mut self, cases: &Cases) -> bool {
        if self.input.at_end() {
            return true;
        }
        let mut ahead = self.input;
        let over = match cases {
            Cases::UntilNumbers(numbers) => {
                numbers.iter().all(|expected| number(ahead.token()).as_ref() == Some(expected))
            }
            Cases::UntilNegative => {
                let token = ahead.token();
                token.starts_with('-') && number(token).is_some_and(|number| number < Value::Int(0))
            }
            _ => false,
        };
        if over {
            self.input = ahead;
        }
        over
    }

    fn check_leftovers(&mut self) -> Result<()> {
        if self.input.token().is_empty() {
            return Ok(());
        }
        let message = format!("the input goes on after the last case, at line {}", self.input.line());
        self.object(Error::warning(message))
    }

    /// A warning, or under `strict` an error.
    fn object(&mut self, mut warning: Error) -> Result<()> {
        if self.judging.strict {
            warning.0.kind = Kind::Mistake;
            return Err(warning);
        }
        self.judging.warnings.push(warning);
        Ok(())
    }

    #[cold]
    fn in_case(&self, error: Error) -> Error {
        error.note(format!("in case {}, with the input read up to line {}", self.case, self.input.line()))
    }

    /// Reports input that breaks the limit or promise at `span`, once for each.
    #[cold]
    fn broken(&mut self, span: Span, message: String) -> Result<()> {
        if self.warned.contains(&span) {
            return Ok(());
        }
        self.warned.push(span);
        let warning = Error::warning(message).at(span);
        self.object(if self.judging.strict { warning } else { warning.note(format!("first in case {}", self.case)) })
    }

    #[cold]
    fn beyond_limits(&mut self, read: &Read, value: &Value, place: Input, limits: &(Value, Value)) -> Result<()> {
        let Some((low, high)) = &read.limits else { return Ok(()) };
        let span = low.span.to(high.span);
        // Counting lines takes a pass over the input.
        if self.warned.contains(&span) {
            return Ok(());
        }
        let ((name, _), line) = (target(self.program, read), place.line());
        let ty = if low.ty == Type::Char { Type::Char } else { Type::Rational };
        let [value, least, most] = [value, &limits.0, &limits.1].map(|value| self.program.show(value, &ty));
        self.broken(
            span,
            format!("line {line} of the input has {value} for `{name}`, beyond the limits {least}..{most}"),
        )
    }

    /// Checks a value that has just been read against its ranges of length and its promise.
    fn check_promises(&mut self, read: &Read, bounds: &ReadBounds, value: &Value) -> Result<()> {
        let (name, ty) = target(self.program, read);
        for (span, problem) in promise::violations(self.program, read, bounds, value, ty) {
            if !self.warned.contains(&span) {
                self.broken(span, format!("by line {} of the input, `{name}` {problem}", self.input.line()))?;
            }
        }
        Ok(())
    }

    /// The lengths to read an array with, where its type fixes more than `read` gives and no bracket follows.
    fn declared_lengths(&mut self, read: &Read, given: &[i64]) -> Option<Vec<i64>> {
        let item = given.iter().try_fold(target(self.program, read).1, |ty, _| ty.item())?.item()?;
        let mut ahead = self.input;
        if *item == Type::Char || ahead.eat("[({").is_some() {
            return None;
        }
        Some(fixed_lengths(&extent(self.program, &mut self.asker, read)?, target(self.program, read).1, given))
    }
}

/// The name and the type of what a `read` sets.
pub fn target<'a>(program: &'a Program, read: &Read) -> (&'a str, &'a Type) {
    match read.target {
        ReadTarget::Setting(setting) => (setting_name(program, setting), setting_type(program, setting)),
        ReadTarget::Local(local) => (&program.locals[local].name, &program.locals[local].ty),
    }
}

/// What the declared type of a `read`'s target allows, if what has been read so far settles that.
pub fn extent(program: &Program, asker: &mut Asker, read: &Read) -> Option<Extent> {
    let (domain, budget) = (read.target.domain(program)?, asker.session.budget.clone());
    Evaluator::new(program, &budget, &mut Frame::new(program), asker).extent(domain).ok()
}

/// The `given` lengths, and then those that the type fixes. A text is one token, so it needs none.
pub fn fixed_lengths(mut extent: &Extent, mut ty: &Type, given: &[i64]) -> Vec<i64> {
    let (mut lengths, mut level) = (given.to_vec(), 0);
    while let (Extent::List(length, inner), Some(item)) = (extent, ty.item()) {
        match length {
            _ if level < given.len() => {}
            Some(length) if *item != Type::Char => lengths.push(*length as i64),
            _ => break,
        }
        (extent, ty, level) = (inner, item, level + 1);
    }
    lengths
}

impl Host for JudgeHost<'_> {
    fn global(&mut self, id: GlobalId) -> Result<&Value> {
        self.asker.global(id)
    }

    fn state(&mut self, id: StateId) -> Result<&Value> {
        self.asker.state(id)
    }

    fn mover(&mut self) -> Result<u8> {
        self.asker.mover()
    }

    fn ask(&mut self, query: &Query, named: &[(Setting, Value)]) -> Result<Value> {
        self.asker.ask(query, named)
    }

    fn reachable(&mut self, query: &Query, named: &[(Setting, Value)]) -> Result<Reached> {
        self.asker.reachable(query, named)
    }

    fn visit(
        &mut self,
        instance: &Arc<Instance>,
        position: Position,
        code: &mut dyn FnMut(&mut dyn Host) -> Result<Value>,
    ) -> Result<Value> {
        self.asker.visit(instance, position, code)
    }

    fn read(&mut self, read: &Read, bounds: &ReadBounds) -> Result<Value> {
        let (name, ty) = target(self.program, read);
        let declared = self.declared_lengths(read, &bounds.lengths);
        // A graph's limits are its vertices, which its promise checks.
        let limits = bounds.limits.as_ref().filter(|_| !read.promise.is_some_and(|(promise, _)| promise.is_graph()));
        // A set is read as a list, so that its promise sees the order and the repeats.
        let as_list =
            ty.item().filter(|_| read.promise.is_some() && matches!(ty, Type::Set(_))).cloned().map(Type::list);
        let mut reader =
            Reader { program: self.program, input: &mut self.input, limits, beyond: None, path: Vec::new() };
        let lengths = declared.as_ref().unwrap_or(&bounds.lengths);
        let mut value = reader.read(as_list.as_ref().unwrap_or(ty), lengths).map_err(|error| {
            let indices: String = reader.path.iter().rev().map(|index| format!("[{index}]")).collect();
            error.note(format!("while reading `{name}{indices}`"))
        })?;
        if let (Some((number, place)), Some(limits)) = (reader.beyond, limits) {
            self.beyond_limits(read, &number, place, limits)?;
        }
        if read.promise.is_some() || !read.length_limits.is_empty() {
            self.check_promises(read, bounds, &value)?;
        }
        if as_list.is_some() {
            value = collection(ty, value.items().to_vec());
        }
        let ReadTarget::Setting(setting) = read.target else { return Ok(value) };
        self.asker.scene.set(setting, value);
        Ok(Value::None)
    }

    fn alternatives(&mut self) -> Option<&mut Alternatives> {
        self.judging.accepted.is_some().then_some(&mut self.alternatives)
    }

    fn print(&mut self, line: &str) -> Result<()> {
        if let Some(pending) = &mut self.pending {
            pending.push_str(line);
            return Ok(());
        }
        if let Some(accepted) = self.judging.accepted.as_mut().filter(|_| !self.alternatives.lines.is_empty()) {
            accepted.push((self.written, std::mem::take(&mut self.alternatives.lines)));
        }
        self.written += line.len();
        self.out.write_all(line.as_bytes()).map_err(|error| Error::mistake(format!("cannot write the output: {error}")))
    }
}
