//! Lowers the rules to IR by running them on symbols: whatever is known already is computed at once, through the
//! interpreter's own operations, and whatever depends on the position becomes code. Functions are inlined.

mod builtins;
mod expr;
mod fallback;
mod filters;
mod flow;
mod folds;
mod grids;
mod heap;
mod lists;
mod lookups;
mod merge;
mod operators;
mod packed;
mod paths;
mod picks;
mod probe;
mod remainders;
mod rounds;
pub mod script;
mod sets;
mod state;
mod stmt;
mod sym;

use std::rc::Rc;
use std::sync::Arc;

use crate::compiler::encoding::{Layout, Packing};
use crate::compiler::ir::builder::Builder;
use crate::compiler::ir::{BlockId, Code, Data, Exit, Instr, Magnitude, Op, Operand};
use crate::compiler::passes::{branchless, prune};
use crate::compiler::runtime::{Routine, RulesRuntime};
use crate::game::Outcome;
use crate::language::interpreter::Instance;
use crate::language::program::{EndRule, Ending, Expr, ExprKind, Program, SymmetryKind};
use crate::language::value::Value;
use crate::support::diagnostic::Span;
use fallback::Fallbacks;
use flow::{Env, Path, Var};
use sym::{Sym, Table};

/// Lowering gives up on rules that unroll to more registers than this, or take more steps.
const MAX_CODE: usize = 400_000;
const MAX_STEPS: usize = 4_000_000;

/// What the code may assume about a parameter or a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Given {
    /// The rules never read it. A script asks its host for it.
    Unused,
    Fixed(Value),
    /// It is read from the [`Data`], so the code serves every case that gives it another value.
    AtRunTime(Magnitude),
}

/// A game as code.
#[derive(Debug)]
pub struct StateGraph {
    pub moves: Code,
    /// Lists a position's image under each `symmetry` block, as if each were a move.
    pub images: Option<Code>,
    /// The parts that the code hands to the interpreter.
    pub interpreted: Vec<Unsupported>,
    constants: Data,
    /// Present if the code uses the heap.
    routines: Option<Arc<[Routine]>>,
}

/// What is made along with the code.
struct Output {
    constants: Data,
    /// The constants of other code for these rules, which may have the same tables.
    earlier: Data,
    routines: Vec<Routine>,
}

impl Output {
    fn new(program: &Program) -> Output {
        Output { constants: Data::new(program), earlier: Data::default(), routines: Vec::new() }
    }
}

/// A part of the rules that has no compiled form, and where it is.
#[derive(Clone, Copy, Debug)]
pub struct Unsupported(pub &'static str, pub Option<Span>);

impl Unsupported {
    pub fn describe(self, program: &Program) -> String {
        match self.1.and_then(|span| program.sources.place(span)) {
            Some((_, line, _)) => format!("{} at line {line}", self.0),
            None => self.0.to_owned(),
        }
    }

    /// The words that follow "compiled" in a note.
    pub fn exceptions(parts: &[Unsupported], program: &Program) -> String {
        let mut parts: Vec<String> = parts.iter().map(|part| part.describe(program)).collect();
        parts.dedup();
        if parts.is_empty() {
            String::new()
        } else {
            format!(", with calls to the interpreter for {}", parts.join(" and "))
        }
    }
}

impl StateGraph {
    /// The memory that the code needs to play `instance`, whose globals must match `given`.
    pub fn data(&self, instance: &Arc<Instance>, given: &[Given]) -> Option<Data> {
        let mut data = self.constants.clone();
        for (global, _) in given.iter().enumerate().filter(|(_, given)| matches!(given, Given::AtRunTime(_))) {
            let address = Data::address_of(&instance.program, global);
            data.set(address, &instance.globals[global], &instance.program.globals[global].ty)?;
        }
        data.runtime = self.routines.clone().map(|routines| RulesRuntime { instance: instance.clone(), routines });
        Some(data.sealed())
    }
}

/// `earlier` is other code for these rules. It only saves time.
pub fn lower(
    program: &Program,
    given: &[Given],
    layout: &Layout,
    earlier: Option<&StateGraph>,
) -> Result<StateGraph, Unsupported> {
    let earlier = earlier.map_or_else(Data::default, |graph| graph.constants.clone());
    let (graph, interpreted) = Fallbacks::find(|fallbacks| {
        let mut output = Output { earlier: earlier.clone(), ..Output::new(program) };
        let mut write = |body: fn(&mut Lowerer) -> Lowered<()>| {
            let mut lowerer = Lowerer::new(program, given, layout, &mut output, fallbacks);
            reached(lowerer.read_position().and_then(|()| body(&mut lowerer))).map(|_| lowerer.code.finish())
        };
        let mut moves = write(|lowerer| lowerer.turn())?;
        if layout.packing != Packing::Coordinates {
            branchless::join_emits(&mut moves);
            moves = prune::prune(moves);
        }
        let has_maps = program.symmetries.iter().any(|symmetry| matches!(symmetry.kind, SymmetryKind::Map(_)));
        let images = has_maps.then(|| write(|lowerer| lowerer.images())).transpose()?;
        let uses_heap = moves.uses_heap() || images.as_ref().is_some_and(Code::uses_heap);
        let routines = uses_heap.then(|| output.routines.into());
        Ok(StateGraph { moves, images, interpreted: Vec::new(), constants: output.constants, routines })
    })?;
    let is_complete = !given.iter().any(|given| matches!(given, Given::AtRunTime(_)));
    let constants = if is_complete { graph.constants.sealed() } else { graph.constants };
    Ok(StateGraph { interpreted, constants, ..graph })
}

/// Why lowering did not reach the end of what it was given.
enum Stop {
    /// Every path has jumped elsewhere.
    Left,
    Unsupported(Unsupported),
    TooLarge,
    /// [`Lowerer::speculate`] has met a branch.
    Abandoned,
}

type Lowered<T> = Result<T, Stop>;

fn unsupported<T>(part: &'static str) -> Lowered<T> {
    Err(Stop::Unsupported(Unsupported(part, None)))
}

/// Runs on past [`Stop::Left`], for a caller that has somewhere else to go on from.
fn reached<T>(result: Lowered<T>) -> Lowered<Option<T>> {
    match result {
        Err(Stop::Left) => Ok(None),
        other => other.map(Some),
    }
}

struct Lowerer<'a> {
    program: &'a Program,
    given: &'a [Given],
    layout: &'a Layout,
    output: &'a mut Output,
    fallbacks: &'a Fallbacks,
    /// For a script, what it may assume.
    context: Option<&'a script::Context<'a>>,
    /// The environment holds a whole position. In a script it otherwise holds the states that have been read.
    has_position: bool,
    /// Each constant list that the code indexes or loops over, and its table.
    tables: Vec<(Sym, Rc<Table>)>,
    /// Each constant collection that the code tests for members, and its table of flags.
    flags: Vec<(Value, Rc<Table>)>,
    code: Builder,
    env: Env,
    /// Each state as the position has it.
    inputs: Vec<Sym>,
    /// For each enclosing loop, round and function, the paths that have left it.
    labels: Vec<(flow::Label, Vec<Path>)>,
    /// The conjuncts that an enclosing loop has already filtered its rounds by.
    settled: Vec<*const Expr>,
    /// The conditions of the enclosing rounds that are computed without a branch.
    guards: Vec<Operand>,
    /// Where to go when the move being made is finished or turns out illegal.
    next_pick: BlockId,
    /// How many loops over picks have been written as runs.
    runs: usize,
    /// How many times the rest of a move has been written out for both sides of an `if`.
    copies: usize,
    steps: usize,
    /// How many calls of [`Lowerer::speculate`] are under way.
    speculating: usize,
    /// Whether the current construct puts its lists on the heap.
    use_heap: bool,
    /// How many instructions that allocate have been written.
    allocations: usize,
}

impl<'a> Lowerer<'a> {
    fn new(
        program: &'a Program,
        given: &'a [Given],
        layout: &'a Layout,
        output: &'a mut Output,
        fallbacks: &'a Fallbacks,
    ) -> Lowerer<'a> {
        let (tables, flags, inputs, labels, settled, guards) = Default::default();
        let (code, env) = (Builder::new(), Env::new(program));
        Lowerer {
            program,
            given,
            layout,
            output,
            fallbacks,
            context: None,
            has_position: true,
            tables,
            flags,
            code,
            env,
            inputs,
            labels,
            settled,
            guards,
            next_pick: 0,
            runs: 0,
            copies: 0,
            steps: 0,
            speculating: 0,
            use_heap: fallbacks.heap_outside(),
            allocations: 0,
        }
    }

    /// The end rules and the moves. Rules from the first that needs `stuck` onwards wait until the moves are listed.
    fn turn(&mut self) -> Lowered<()> {
        if let Some(place) = self.layout.ended {
            let ended = self.read_flag(place, 3);
            let over = self.code.op(Op::Ne, ended, Operand::ZERO);
            self.end_if(over, |lowerer| Ok(lowerer.code.op(Op::Sub, ended, Operand::ONE)))?;
        }
        let program = self.program;
        let early = program.end_rules.iter().take_while(|rule| !self.needs_stuck(rule)).count();
        program.end_rules[..early].iter().try_for_each(|rule| self.end_rule(rule))?;
        for family in &program.moves {
            self.one_pick(|lowerer| lowerer.begin_move(&family.body))?;
        }
        let moved = self.code.define(crate::compiler::ir::interval::Interval::BOOL, Instr::Moved);
        let stuck = self.code.not(moved);
        self.env.set(Var::Stuck, Sym::Int(stuck));
        program.end_rules[early..].iter().try_for_each(|rule| self.end_rule(rule))?;
        // Being stuck is worth no points, or else it loses, and both are written 0.
        self.end_if(stuck, |_| Ok(Operand::ZERO))?;
        self.code.exit(Exit::Done);
        Ok(())
    }

    fn needs_stuck(&self, rule: &EndRule) -> bool {
        let mut found = false;
        let value = if let Ending::Winner(value) | Ending::Score(value) = &rule.ending { Some(value) } else { None };
        for expr in std::iter::once(&rule.condition).chain(value) {
            self.program.walk_through_calls(expr, &mut |expr| found |= matches!(expr.kind, ExprKind::Stuck));
        }
        found
    }

    fn end_rule(&mut self, rule: &EndRule) -> Lowered<()> {
        let holds = self.int(&rule.condition)?;
        self.end_if(holds, |lowerer| match &rule.ending {
            Ending::Outcome(outcome) => Ok(Operand::Const(*outcome as i64)),
            Ending::Score(points) => lowerer.int(points),
            Ending::Winner(player) => {
                let (winner, me) = (lowerer.int(player)?, lowerer.number(Var::Me)?);
                let wins = lowerer.code.op(Op::Eq, winner, me);
                Ok(lowerer.code.select(wins, Operand::Const(Outcome::Win as i64), Operand::ZERO))
            }
        })
    }

    fn end_if(&mut self, holds: Operand, value: impl FnOnce(&mut Self) -> Lowered<Operand>) -> Lowered<()> {
        self.when(holds, |lowerer| {
            let value = value(lowerer)?;
            lowerer.code.exit(Exit::End(value));
            Err(Stop::Left)
        })?;
        self.code.learn(holds, false);
        Ok(())
    }

    fn images(&mut self) -> Lowered<()> {
        for symmetry in &self.program.symmetries {
            if let SymmetryKind::Map(block) = &symmetry.kind {
                self.one_pick(|lowerer| lowerer.block(block).and_then(|()| lowerer.emit_image()))?;
            }
        }
        self.code.exit(Exit::Done);
        Ok(())
    }

    fn step(&mut self) -> Lowered<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.code.size() > MAX_CODE { Err(Stop::TooLarge) } else { Ok(()) }
    }

    /// Ends a path on which the rules fault for certain.
    fn bail<T>(&mut self) -> Lowered<T> {
        self.code.exit(Exit::Bail);
        Err(Stop::Left)
    }
}
