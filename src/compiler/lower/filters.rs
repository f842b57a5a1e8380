//! Loops with a filter. A condition that ignores the loop's variable is hoisted, a linear one narrows the range,
//! one on a remainder gives it a stride, and an equality with constant data becomes a lookup in an index.
//!
//! A round is skipped only if it cannot fault before the filter rejects it, so the same faults surface.

use super::flow::Label;
use super::probe::{Checks, Probe};
use super::remainders::compares_remainder;
use super::rounds::{Body, Purpose, Rounds};
use super::{Lowered, Lowerer, Sym};
use crate::compiler::encoding::bounds::Universe;
use crate::compiler::ir::{Op, Operand};
use crate::language::program::{Clause, Expr, ExprKind, LocalId, Pattern, Program, Stmt, StmtKind};
use Operand::Const;

/// Conditions are followed into this many levels of functions, or of `and`.
const MAX_DEPTH: usize = 4;

/// One of the things that a round does before it has any effect.
pub enum Step<'e> {
    Loop(&'e Pattern, &'e Expr),
    Let(&'e Pattern, &'e Expr),
    Call(&'e [Pattern], &'e [Expr]),
    /// A conjunct of a filter, and how many calls deep it is.
    Test(&'e Expr, usize),
    /// The filter whose conjuncts follow.
    Whole(&'e Expr),
}

/// The steps at the start of the rest of a move.
pub fn steps_of_move<'e>(program: &'e Program, stmts: &[&'e Stmt]) -> Vec<Step<'e>> {
    let mut steps = Vec::new();
    for stmt in stmts {
        match &stmt.kind {
            StmtKind::Choose(pattern, source) => steps.push(Step::Loop(pattern, source)),
            StmtKind::Let(pattern, value) => steps.push(Step::Let(pattern, value)),
            StmtKind::Require(condition) => {
                steps.push(Step::Whole(condition));
                add_conjuncts(program, condition, 0, &mut steps);
            }
            _ => break,
        }
    }
    steps
}

pub fn steps_of_clauses<'e>(program: &'e Program, clauses: &'e [Clause]) -> Vec<Step<'e>> {
    let mut steps = Vec::new();
    for clause in clauses {
        match clause {
            Clause::For(pattern, source) => steps.push(Step::Loop(pattern, source)),
            Clause::If(condition) => add_conjuncts(program, condition, 0, &mut steps),
        }
    }
    steps
}

fn add_conjuncts<'e>(program: &'e Program, condition: &'e Expr, depth: usize, steps: &mut Vec<Step<'e>>) {
    match &condition.kind {
        ExprKind::And(a, b) => [a, b].into_iter().for_each(|part| add_conjuncts(program, part, depth, steps)),
        ExprKind::Call(function, arguments)
            if let [Stmt { kind: StmtKind::Return(formula), .. }] = &program.functions[*function].body[..]
                && depth < MAX_DEPTH =>
        {
            steps.push(Step::Call(&program.functions[*function].parameters, arguments));
            add_conjuncts(program, formula, depth + 1, steps);
        }
        _ => steps.push(Step::Test(condition, depth)),
    }
}

/// What is known so far about the rounds that pass the filter.
pub struct Selection {
    pub probe: Probe,
    /// All the slots of the source.
    pub all: (Operand, Operand),
    /// The slots that are left. There is at least one.
    pub left: (Operand, Operand),
    /// The locals that depend on a slot.
    varying: Vec<LocalId>,
    /// Every slot that is left has an item, and gets as far as the next step.
    all_arrive: bool,
    /// At least one does.
    some_arrive: bool,
    /// An unrolled loop has constant slots, which are worth more than a narrower range.
    unrolled: bool,
    candidates: Option<Sym>,
    /// A residue and a modulus that the slots must have.
    stride: Option<(Operand, Operand)>,
}

impl Selection {
    pub fn depends(&self, expr: &Expr) -> bool {
        expr.reads(&self.varying)
    }

    fn mark(&mut self, pattern: &Pattern, varies: bool) {
        match pattern {
            Pattern::Bind(local) if varies => self.varying.push(*local),
            Pattern::Bind(local) => self.varying.retain(|other| other != local),
            Pattern::Tuple(patterns) => patterns.iter().for_each(|pattern| self.mark(pattern, varies)),
        }
    }
}

impl<'a> Lowerer<'a> {
    /// As [`Lowerer::each`], but leaves out rounds that `steps` would reject. The body must still run the steps.
    pub(super) fn filtered(
        &mut self,
        (pattern, source): (&Pattern, &Sym),
        steps: &[Step],
        rounds: Rounds,
        body: Body<'_, 'a>,
    ) -> Lowered<()> {
        let last_test = steps.iter().rposition(|step| matches!(step, Step::Test(..)));
        let Some(last_test) = last_test.filter(|_| !matches!(source, Sym::Lazy(_) | Sym::Bag(_))) else {
            return self.each(source, rounds, body);
        };
        let all = self.slots(source)?;
        let unrolled = self.unrolls(source, all, rounds.purpose);
        // A branch would keep the unrolled rounds of a fold from merging into masks.
        if unrolled && rounds.purpose != Purpose::Pick {
            return self.each(source, rounds, body);
        }
        if unrolled && let Some(legal) = self.legal_slots((pattern, source), all, &steps[..=last_test]) {
            let settled = self.settled.len();
            self.settled.extend(steps.iter().filter_map(|step| match step {
                Step::Whole(test) => Some(std::ptr::from_ref(*test)),
                _ => None,
            }));
            let done = self.each(&legal, rounds, &mut |lowerer, slot| lowerer.round(source, slot.int()?, rounds, body));
            self.settled.truncate(settled);
            return done;
        }
        let (settled, facts) = (self.settled.len(), self.code.facts.len());
        let done = self.breakable(Label::Skip, |lowerer| {
            let env = lowerer.env.clone();
            let selection = lowerer.select_rounds((pattern, source), &steps[..=last_test], all, unrolled, rounds)?;
            lowerer.env = env;
            let (first, last) = selection.left;
            match (&selection.candidates, source) {
                (Some(candidates), _) => lowerer.each(candidates, rounds, &mut |lowerer, slot| {
                    let inside = match selection.left == all && !matches!(candidates, Sym::Divisors(_)) {
                        true => Operand::ONE,
                        false => lowerer.contains(&Sym::Range(first, last), &slot)?,
                    };
                    lowerer.when(inside, |lowerer| lowerer.round(source, slot.int()?, rounds, body))
                }),
                (None, _) if let Some(stride) = selection.stride => {
                    lowerer.strided(source, (first, last), stride, rounds, body)
                }
                (None, _) if selection.left == all => lowerer.each(source, rounds, body),
                (None, _) => lowerer.counted(source, (first, last), rounds, body),
            }
        });
        self.settled.truncate(settled);
        self.code.facts.truncate(facts);
        done
    }

    /// The set of the slots that pass a filter on a board, if one bitboard computes it for all of them.
    fn legal_slots(
        &mut self,
        (pattern, source): (&Pattern, &Sym),
        all: (Operand, Operand),
        steps: &[Step],
    ) -> Option<Sym> {
        let filters: Vec<&Expr> =
            steps.iter().filter_map(|step| if let Step::Whole(filter) = step { Some(*filter) } else { None }).collect();
        let is_plain = !filters.is_empty() && !steps.iter().any(|step| matches!(step, Step::Loop(..) | Step::Let(..)));
        let (Const(first), Const(last), true) = (all.0, all.1, is_plain && self.board().is_some()) else { return None };
        let passes = |lowerer: &mut Self, slot| {
            let (present, item) = lowerer.slot(source, Const(slot))?;
            lowerer.bind(pattern, item)?;
            filters.iter().try_fold(present, |all, filter| {
                lowerer.either(all, |it| it.expr(filter), |_| Ok(Sym::constant(0)))?.int()
            })
        };
        let conditions: Vec<Operand> =
            self.speculate(|lowerer| (first..=last).map(|slot| passes(lowerer, slot)).collect())?;
        // A test of a few cells is as quick as the test of one bit.
        let is_simple =
            conditions.iter().all(|&condition| condition.constant().is_some() || self.code.is_test(condition));
        let (word, true) = (!is_simple).then(|| self.code.bit_vector(&conditions))? else { return None };
        Some(Sym::Bits(Universe::range(first, last)?.into(), [word].into()))
    }

    fn select_rounds(
        &mut self,
        (pattern, source): (&Pattern, &Sym),
        steps: &[Step],
        all: (Operand, Operand),
        unrolled: bool,
        rounds: Rounds,
    ) -> Lowered<Selection> {
        let some = self.code.op(Op::Le, all.0, all.1);
        self.skip_unless(some)?;
        let mut probe = Probe::new(&mut self.code, all);
        let slot = probe.slot;
        let present = self.probed(&mut probe, Checks::None, |lowerer| {
            let (present, item) = lowerer.slot(source, slot)?;
            lowerer.bind(pattern, item).map(|()| present)
        });
        let dense = present == Some(Operand::ONE);
        let mut selection = Selection {
            probe,
            all,
            left: all,
            varying: Vec::new(),
            // A loop that may stop early need not get to its last slot.
            all_arrive: dense && rounds.until.is_none() && !unrolled,
            some_arrive: dense,
            unrolled,
            candidates: None,
            stride: None,
        };
        selection.mark(pattern, true);
        for step in steps.iter().take_while(|_| present.is_some()) {
            if selection.candidates.is_some() || self.take_step(&mut selection, step)?.is_none() {
                break;
            }
        }
        Ok(selection)
    }

    /// Gives `None` at a step that no later one can be moved ahead of.
    fn take_step(&mut self, selection: &mut Selection, step: &Step) -> Lowered<Option<()>> {
        let (patterns, exprs) = match *step {
            Step::Whole(_) => return Ok(Some(())),
            Step::Call(patterns, exprs) => (patterns, exprs),
            Step::Let(pattern, expr) | Step::Loop(pattern, expr) => {
                (std::slice::from_ref(pattern), std::slice::from_ref(expr))
            }
            Step::Test(expr, _) => (&[][..], std::slice::from_ref(expr)),
        };
        let depends: Vec<bool> = exprs.iter().map(|expr| selection.depends(expr)).collect();
        let mut values = Vec::new();
        for (expr, &depends) in exprs.iter().zip(&depends) {
            let checks = match (selection.all_arrive, selection.some_arrive) {
                (true, _) => Checks::AtEnds(selection.left.0, selection.left.1),
                (_, true) => Checks::Invariant,
                // A stride is worth a needless bail where the modulus is 0 and no round arrives.
                _ if matches!(step, Step::Test(..)) && compares_remainder(expr) => Checks::Invariant,
                _ => Checks::None,
            };
            let value = match !depends && selection.some_arrive && !matches!(step, Step::Loop(..)) {
                true => Some(self.expr(expr)?),
                false => self.probed(&mut selection.probe, checks, |lowerer| lowerer.expr(expr)),
            };
            let Some(value) = value else {
                if matches!(step, Step::Test(..)) && !selection.unrolled {
                    selection.candidates = self.look_up_checked(selection, expr)?;
                }
                return Ok(None);
            };
            values.push(value);
        }
        match *step {
            Step::Test(expr, depth) => {
                let exact = self.apply_test(selection, values[0].int()?, 0)?;
                // A function's body serves other calls too, so its conjuncts stay.
                self.settled.extend((exact && depth == 0).then_some(std::ptr::from_ref(expr)));
            }
            Step::Loop(pattern, _) => {
                (selection.all_arrive, selection.some_arrive) = (false, false);
                let slots = self.probed(&mut selection.probe, Checks::None, |lowerer| lowerer.slots(&values[0]));
                let Some(slots) = slots else { return Ok(None) };
                // The inner source may be empty, so the order of its ends is no fact.
                let facts = self.code.facts.len();
                let slot = selection.probe.symbol(&mut self.code, slots);
                self.code.facts.truncate(facts);
                selection.mark(pattern, true);
                return Ok(self.probed(&mut selection.probe, Checks::None, |lowerer| {
                    lowerer.slot(&values[0], slot).and_then(|(_, item)| lowerer.bind(pattern, item))
                }));
            }
            _ => {
                for ((pattern, value), depends) in patterns.iter().zip(values).zip(depends) {
                    selection.mark(pattern, depends);
                    self.bind(pattern, value)?;
                }
            }
        }
        Ok(Some(()))
    }

    /// Returns whether every round that is left passes the test.
    fn apply_test(&mut self, selection: &mut Selection, holds: Operand, depth: usize) -> Lowered<bool> {
        let exact = match selection.probe.binary(holds) {
            _ if !selection.probe.varies(holds) => self.skip_unless(holds).map(|()| true)?,
            Some((Op::And, a, b)) if self.code.is_flag(a) && self.code.is_flag(b) && depth < MAX_DEPTH => {
                self.apply_test(selection, a, depth + 1)? & self.apply_test(selection, b, depth + 1)?
            }
            _ if selection.unrolled || selection.candidates.is_some() => false,
            Some((op @ (Op::Le | Op::Lt), a, b)) => self.narrow(selection, a, b, op == Op::Lt)?,
            Some((Op::Eq, a, b)) if self.narrow(selection, a, b, false)? => self.narrow(selection, b, a, false)?,
            _ => {
                selection.candidates = self.look_up_equal(selection, holds).or_else(|| self.divisors(selection, holds));
                selection.stride = selection.stride.or_else(|| self.stride(&selection.probe, holds));
                false
            }
        };
        selection.all_arrive &= exact;
        selection.some_arrive &= exact;
        Ok(exact)
    }

    /// Narrows the slots towards those where `a <= b`, or `a < b`. Returns whether just those are left.
    fn narrow(&mut self, selection: &mut Selection, a: Operand, b: Operand, strict: bool) -> Lowered<bool> {
        let (probe, code, (first, last)) = (&selection.probe, &mut self.code, &mut selection.left);
        let slope = probe.slope(code, b).zip(probe.slope(code, a)).and_then(|(b, a)| b.checked_sub(a));
        let mut at_zero = |from: Operand, less: Operand, plus: i64| {
            let (from, less) = (probe.at(code, from, Operand::ZERO), probe.at(code, less, Operand::ZERO));
            let gap = code.checked(Op::Sub, from, less);
            code.checked(Op::Add, gap, Const(plus))
        };
        match slope {
            Some(slope @ 1..) => {
                let shortfall = at_zero(a, b, slope - 1 + i64::from(strict));
                let least = code.op(Op::Div, shortfall, Const(slope));
                *first = code.op(Op::Max, *first, least);
            }
            Some(slope) if slope < 0 && slope != i64::MIN => {
                let room = at_zero(b, a, -i64::from(strict));
                let most = code.op(Op::Div, room, Const(-slope));
                *last = code.op(Op::Min, *last, most);
            }
            None if probe.is_square(code, a) && !probe.varies(b) => {
                let most = code.op(Op::Isqrt, b, Operand::ZERO);
                *last = code.op(Op::Min, *last, most);
            }
            _ => return Ok(false),
        }
        let some = code.op(Op::Le, *first, *last);
        self.skip_unless(some)?;
        Ok(slope.is_some())
    }

    fn skip_unless(&mut self, holds: Operand) -> Lowered<()> {
        let fails = self.code.not(holds);
        self.when(fails, |lowerer| lowerer.leave(Label::Skip, Sym::None))?;
        self.code.learn(holds, true);
        Ok(())
    }
}
