//! Runs a judge block or a condition as machine code, and serves its routines.
//!
//! The code has the common case only. Where it bails, the caller undoes its input and output and interprets it.

mod print;
mod server;

use super::judge::Input;
use super::trust::closed_form;
use super::{Asker, Trust};
use crate::compiler::jit::Machine;
pub use crate::compiler::lower::script::Body;
use crate::compiler::lower::script::{Context, Script, lower_script};
use crate::compiler::lower::{Given, Unsupported};
use crate::compiler::runtime::Heap;
use crate::game::Traits;
use crate::language::interpreter::Host;
use crate::language::program::{Expr, ExprKind, GlobalId, Program, Read, ReadTarget, Setting, Stmt, StmtKind};
use crate::language::value::Value;
use crate::support::diagnostic::{Kind, Result};
use server::{ScriptState, Server};

/// How many words of lists a script may build, besides a few for each byte of its input.
const HEAP_LIMIT: usize = 1 << 22;
const HEAP_WORDS_PER_BYTE: usize = 8;

/// A [`Host`] with short paths for compiled code.
pub trait ScriptHost<'a>: Host {
    fn asker(&mut self) -> &mut Asker<'a>;

    fn input(&mut self) -> Option<&mut Input<'a>>;

    /// The text that has been printed and not yet written.
    fn output(&mut self) -> Option<&mut String>;
}

pub struct CompiledScript {
    script: Script,
    machine: Machine,
    heap: Heap,
    state: ScriptState,
}

impl CompiledScript {
    /// Code that is valid while the host's scene starts from `settings`. The error says why there is none.
    pub fn new(asker: &mut Asker, body: Body, settings: &[(Setting, Value)]) -> Result<CompiledScript, String> {
        let (program, budget) = (asker.session.program.clone(), asker.session.budget.clone());
        let read = match body {
            Body::Case(judge) => settings_read(&judge.body),
            Body::Condition(_) => Vec::new(),
            // Only the host knows whose turn it is, so it answers each question.
            Body::Claim(_) => vec![Setting::Me],
        };
        let parameters = read.iter().filter_map(|it| if let Setting::Parameter(id) = *it { Some(id) } else { None });
        let (start_only, others): (Vec<GlobalId>, Vec<GlobalId>) =
            parameters.partition(|&id| program.is_start_only(id));
        let mut given = if !others.is_empty() {
            vec![Given::Unused; program.globals.len()]
        } else {
            asker.scene.reset(settings);
            let instance = asker.scene.bind(asker.session).map_err(|error| error.0.message)?;
            instance.globals.iter().cloned().map(Given::Fixed).collect()
        };
        start_only.iter().for_each(|&id| given[id] = Given::Unused);
        // A claim that is evaluated in line would not be recorded as asked.
        let claims = program.claims.iter().filter(|_| asker.session.asked.is_none());
        let context = Context {
            given: &given,
            settings: &settings.iter().map(|(setting, _)| *setting).chain(read).collect::<Vec<_>>(),
            start_only: &start_only,
            is_recorded: asker.session.asked.is_some(),
            trusts: [asker.trust == Trust::Always, asker.trust != Trust::Never],
            closed_forms: &claims.map(closed_form).collect::<Vec<_>>(),
        };
        let script = lower_script(&program, body, &context)
            .map_err(|part| format!("there is no compiled form for {}", part.describe(&program)))?;
        let machine = Machine::compile(&script.code, 1, Traits::default())?;
        let state = ScriptState::new(&program, budget);
        Ok(CompiledScript { script, machine, heap: Heap::new(HEAP_LIMIT), state })
    }

    /// The parts that the code hands to the interpreter.
    pub fn interpreted(&self) -> &[Unsupported] {
        &self.script.interpreted
    }

    pub fn allow_for_input(&mut self, bytes: usize) {
        self.heap = Heap::new(HEAP_LIMIT + HEAP_WORDS_PER_BYTE * bytes);
    }

    /// Gives `None` if the code bails. The only errors are limits, which a second try would meet again.
    #[inline]
    pub fn run<'a>(&mut self, host: &mut impl ScriptHost<'a>, case: i64) -> Result<Option<i64>> {
        let CompiledScript { script, machine, heap, state } = self;
        heap.reset(Heap::GLOBALS + state.program.globals.len());
        state.held.clear();
        let server = &mut Server { routines: &script.routines, host, state };
        let result = machine.evaluate(&[case as u64], &script.data, heap, server);
        if let Some(claim) = (heap.words[Heap::CLAIM] as usize).checked_sub(1) {
            host.asker().session.basis.claim = Some(state.program.claims[claim].span);
        }
        state.error.take().filter(|error| error.kind() == Kind::Limit).map_or(Ok(result), Err)
    }
}

fn settings_read(block: &[Stmt]) -> Vec<Setting> {
    let mut settings = Vec::new();
    for stmt in block {
        stmt.walk_statements(&mut |stmt| {
            if let StmtKind::Read(Read { target: ReadTarget::Setting(setting), .. }) = stmt.kind {
                settings.push(setting);
            }
        });
    }
    settings
}

/// Whether code has a loop, or trusts a claim that has one. Without one, a single run is too short to compile for.
pub fn has_loop(program: &Program, stmts: &[Stmt], exprs: &[&Expr], trust: Trust) -> bool {
    let (mut exprs, mut blocks, mut found) = (exprs.to_vec(), vec![stmts], false);
    stmts.iter().for_each(|stmt| stmt.walk_statements(&mut |stmt| stmt.exprs(&mut |expr| exprs.push(expr))));
    let mut trusts = trust == Trust::Always;
    program.walk_all_through_calls(&exprs, &mut |expr| {
        trusts |= matches!(&expr.kind, ExprKind::Query(query) if query.trusted)
    });
    exprs.extend(program.claims.iter().filter(|_| trusts).map(|claim| &claim.statement));
    program.walk_all_through_calls(&exprs, &mut |expr| match expr.kind {
        ExprKind::Comprehension { .. } => found = true,
        ExprKind::Call(function, _) => blocks.push(&program.functions[function].body),
        _ => {}
    });
    for stmt in blocks.into_iter().flatten() {
        stmt.walk_statements(&mut |stmt| found |= matches!(stmt.kind, StmtKind::For { .. } | StmtKind::While { .. }));
    }
    found
}

impl<'a> ScriptHost<'a> for Asker<'a> {
    fn asker(&mut self) -> &mut Asker<'a> {
        self
    }

    fn input(&mut self) -> Option<&mut Input<'a>> {
        None
    }

    fn output(&mut self) -> Option<&mut String> {
        None
    }
}

impl Asker<'_> {
    /// Whether a condition holds at the file's own start. One with a loop is compiled.
    pub fn holds_at_start(&mut self, condition: &Expr) -> Result<bool> {
        self.scene.reset(&[]);
        if self.session.compiles_scripts
            && has_loop(&self.session.program, &[], &[condition], self.trust)
            && let Ok(mut script) = CompiledScript::new(self, Body::Condition(condition), &[])
            && let Some(truth) = script.run(self, 0)?
        {
            return Ok(truth != 0);
        }
        Ok(self.evaluate(condition)? == Value::bool(true))
    }
}
