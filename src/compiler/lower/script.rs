//! Code that is no part of the rules: a judge block, an `expect` or a claim. It reads, prints and asks questions.
//!
//! The host keeps the settings. Where the code knows them all, it builds and checks a question's position itself, and
//! evaluates a trusted claim in line.

mod io;
mod start;

use std::sync::Arc;

use super::fallback::Fallbacks;
use super::flow::Var;
use super::heap::Source;
use super::{Given, Lowered, Lowerer, Output, Sym, Unsupported, reached, unsupported};
use crate::compiler::encoding::bounds::Universe;
use crate::compiler::encoding::{Layout, Packing, StateBounds};
use crate::compiler::ir::interval::Interval;
use crate::compiler::ir::record::{HEAP, has_record, is_scalar};
use crate::compiler::ir::{Code, Data, Exit, HeapOp, Op, Operand, Pure};
use crate::compiler::runtime::{Heap, Routine};
use crate::game::{Outcome, Traits};
use crate::language::interpreter::limits::MAX_ITEMS;
use crate::language::program::{Claim, Expr, ExprKind, GlobalId, Judge, Part, Program, Query, Question, Setting, Type};
use crate::support::diagnostic::Span;
use Operand::Const;

#[derive(Clone, Copy)]
pub enum Body<'a> {
    /// One case. The code's only input is its number.
    Case(&'a Judge),
    /// The code ends with the truth of a condition.
    Condition(&'a Expr),
    /// A claim about the host's position. The code ends with its truth, or with -1 if its `when` is false.
    Claim(&'a Claim),
}

/// What a script may assume about its host.
pub struct Context<'a> {
    /// [`Given::Unused`] stands for a global that the host is asked for.
    pub given: &'a [Given],
    /// Every setting that the host may hold, or that the script reads.
    pub settings: &'a [Setting],
    /// Parameters that only the start reads. The code checks their types, so that a new value needs no new instance.
    pub start_only: &'a [GlobalId],
    /// Whether the host records the situation of each question.
    pub is_recorded: bool,
    /// Whether a plain question, and one inside `trusted(...)`, is answered from claims.
    pub trusts: [bool; 2],
    /// The closed form of each claim that has one and may be evaluated in line, by the claim's number.
    pub closed_forms: &'a [Option<(Question, &'a Expr)>],
}

pub struct Script {
    pub code: Code,
    pub data: Data,
    pub routines: Arc<[Routine]>,
    pub interpreted: Vec<Unsupported>,
}

pub fn lower_script(program: &Program, body: Body, context: &Context) -> Result<Script, Unsupported> {
    let layout = Layout::new(&StateBounds(Vec::new()), Traits::default(), Packing::Tight, None);
    let ((code, output), interpreted) = Fallbacks::find(|fallbacks| {
        let mut output = Output::new(program);
        let mut lowerer = Lowerer::new(program, context.given, &layout, &mut output, fallbacks);
        (lowerer.context, lowerer.has_position) = (Some(context), false);
        if let Some(result) = reached(lowerer.script(body))? {
            lowerer.code.exit(Exit::End(result));
        }
        Ok((lowerer.code.finish(), output))
    })?;
    Ok(Script { code, data: output.constants.sealed(), routines: output.routines.into(), interpreted })
}

impl<'a> Lowerer<'a> {
    fn script(&mut self, body: Body) -> Lowered<Operand> {
        match body {
            Body::Condition(condition) => self.int(condition),
            Body::Claim(claim) => {
                for (state, declared) in self.program.states.iter().enumerate() {
                    let value = self.interpret(&Expr {
                        kind: ExprKind::State(state),
                        ty: declared.ty.clone(),
                        span: claim.span,
                    })?;
                    self.env.set(Var::State(state), value);
                }
                let applies = claim.guard.as_ref().map_or(Ok(Operand::ONE), |guard| self.int(guard))?;
                self.either(applies, |lowerer| lowerer.expr(&claim.statement), |_| Ok(Sym::constant(-1)))?.int()
            }
            Body::Case(judge) => {
                let case = self.code.pure(Pure::Input(0), Interval::ALL);
                self.env.set(Var::Local(judge.case), Sym::Int(case));
                self.block(&judge.body).map(|()| Operand::ZERO)
            }
        }
    }

    /// A word of the heap, which `routine` sets if it is 0.
    fn cached(&mut self, word: usize, routine: Routine) -> Lowered<Operand> {
        let known = self.heap(HeapOp::Load, &[Const(HEAP + word as i64)], Interval::ALL);
        let missing = self.code.op(Op::Eq, known, Operand::ZERO);
        let fetch = |lowerer: &mut Self| Ok(Sym::Int(lowerer.call_routine(routine, &[], Interval::ALL)));
        self.either(missing, fetch, |_| Ok(Sym::Int(known)))?.int()
    }

    pub(super) fn fetch_global(&mut self, global: GlobalId) -> Lowered<Sym> {
        let ty = &self.program.globals[global].ty;
        if self.context.is_none() || !has_record(ty) {
            return unsupported("this constant");
        }
        let address = self.cached(Heap::GLOBALS + global, Routine::Global(global))?;
        Ok(self.load(address, ty, Source::HEAP))
    }

    pub(super) fn ask(&mut self, expr: &Expr, query: &Query) -> Lowered<Sym> {
        let Some(context) = self.context.filter(|context| self.knows_position(context, query)) else {
            return self.interpret(expr);
        };
        let named = query.settings.iter().map(|(setting, value)| Ok((*setting, self.expr(value)?)));
        let named: Vec<(Setting, Sym)> = named.collect::<Lowered<_>>()?;
        let outer = self.env.clone();
        if context.given.contains(&Given::Unused) {
            self.cached(Heap::BOUND, Routine::Bind)?;
        }
        self.has_position = true;
        let answer = self.start(named).and_then(|parts| match parts {
            Some(parts) => self.answer_for_sum(parts, query, expr),
            None => self.answer(context, query, expr),
        });
        self.has_position = false;
        self.env.view(&outer);
        answer
    }

    /// Whether the position that a question is about follows from values that the code holds.
    fn knows_position(&self, context: &Context, query: &Query) -> bool {
        !self.has_position
            && !context.settings.contains(&Setting::Me)
            && !query.settings.iter().any(|(setting, _)| matches!(setting, Setting::Parameter(_)))
            && matches!(
                query.question,
                Question::Outcome
                    | Question::Wins
                    | Question::Remoteness
                    | Question::Score
                    | Question::Grundy
                    | Question::Possible
            )
            && self.knows_start(context, query)
    }

    fn answer(&mut self, context: &Context, query: &Query, expr: &Expr) -> Lowered<Sym> {
        let claimed = self.claim_for(context, query);
        let Some((number, Claim { guard, .. }, about, form)) = claimed else {
            return self.look_up_answer(query, &expr.ty, expr.span);
        };
        let applies = guard.as_ref().map_or(Ok(Operand::ONE), |guard| self.int(guard))?;
        let from_claim = |lowerer: &mut Self| {
            let mut value = lowerer.int(form)?;
            lowerer.heap(HeapOp::Store, &[Const(HEAP + Heap::CLAIM as i64), Const(number as i64 + 1)], Interval::ALL);
            if about == Question::Grundy {
                value = lowerer.code.within(value, Operand::ZERO, Const(i64::MAX));
            }
            Ok(Sym::Int(if about == query.question { value } else { lowerer.by_grundy(value, query.question) }))
        };
        self.either(applies, from_claim, |lowerer| lowerer.look_up_answer(query, &expr.ty, expr.span))
    }

    /// The answer that follows from a Grundy value.
    fn by_grundy(&mut self, grundy: Operand, question: Question) -> Operand {
        let wins = self.code.op(Op::Ne, grundy, Operand::ZERO);
        match question {
            Question::Grundy => grundy,
            Question::Wins => wins,
            _ => self.code.select(wins, Const(Outcome::Win as i64), Operand::ZERO),
        }
    }

    /// The xor of the parts' Grundy values. As in the interpreter, all parts are checked before any is solved.
    fn answer_for_sum(&mut self, parts: &[Part], query: &Query, expr: &Expr) -> Lowered<Sym> {
        let count = self.fold_parts(parts, Op::Add, &mut |lowerer| lowerer.check_start().map(|()| Operand::ONE))?;
        self.code.within(count, Operand::ZERO, Const(MAX_ITEMS as i64));
        let grundy = Query { question: Question::Grundy, settings: Vec::new(), ..*query };
        let sum =
            self.fold_parts(parts, Op::Xor, &mut |it| it.look_up_answer(&grundy, &Type::Int, expr.span)?.int())?;
        Ok(Sym::Int(self.by_grundy(sum, query.question)))
    }

    /// The first claim that a trusted question would try, if its closed form is a number that needs no question.
    fn claim_for<'c>(&self, context: &Context<'c>, query: &Query) -> Option<(usize, &'a Claim, Question, &'c Expr)> {
        let first = |question| context.closed_forms.iter().position(|form| form.is_some_and(|it| it.0 == question));
        let by_grundy =
            matches!(query.question, Question::Wins | Question::Outcome) && first(Question::Outcome).is_none();
        let number = first(query.question).or_else(|| first(Question::Grundy).filter(|_| by_grundy))?;
        let (claim, (about, form)) = (&self.program.claims[number], context.closed_forms[number]?);
        let mut asks = false;
        for expr in claim.guard.iter().chain([form]) {
            self.program.walk_through_calls(expr, &mut |expr| asks |= matches!(expr.kind, ExprKind::Query(_)));
        }
        let usable = context.trusts[usize::from(query.trusted)]
            && !self.program.traits.chance
            && self.program.coalition.is_none();
        (usable && !asks && is_scalar(&form.ty)).then_some((number, claim, about, form))
    }

    fn look_up_answer(&mut self, query: &Query, ty: &Type, span: Span) -> Lowered<Sym> {
        if !has_record(ty) {
            return unsupported("a number that is not exact");
        }
        let mut position = Vec::new();
        for (state, declared) in self.program.states.iter().enumerate() {
            position.extend(self.record(&self.read(Var::State(state))?, &declared.ty)?);
        }
        position.push(self.number(Var::Me)?);
        let word = self.call_routine(Routine::Ask(query.clone(), ty.clone(), span), &position, self.range_of(ty));
        Ok(match query.question {
            _ if is_scalar(ty) => Sym::Int(word),
            Question::Possible => Sym::Bits(Universe::Range { low: 0, size: Outcome::ALL.len() }.into(), [word].into()),
            _ => self.load(word, ty, Source::HEAP),
        })
    }
}
