//! `choose`, `random` and `split`: the statements after which the rest of a move runs more than once.
//!
//! As a rule a pick becomes a loop around the rest of the move. Inside a loop of the rules' own that cannot be done, so
//! the move is *replayed*: it runs once for each sequence of picks, which count up like an odometer in scratch memory.

use super::filters::steps_of_move;
use super::flow::Var;
use super::rounds::{Purpose, Rounds};
use super::{Lowered, Lowerer, Stop, Sym, reached};
use crate::compiler::ir::interval::Interval;
use crate::compiler::ir::{Exit, Instr, Op, Operand, SCRATCH_WORDS};
use crate::language::program::{BinaryOp, Expr, ExprKind, Part, Pattern, Stmt, StmtKind, Target};
use Operand::Const;

/// After this many copies of the rest of a move, one for each side of an `if` with a pick in it, the move is replayed.
const MAX_COPIES: usize = 8;

/// The odometer's first word is its length in words. Each wheel has a slot, its last slot, and whether it is a choice.
const LENGTH: Operand = Const(0);
const WHEEL: i64 = 3;

fn picks(stmt: &Stmt) -> bool {
    let mut found = false;
    stmt.walk_statements(&mut |stmt| found |= matches!(stmt.kind, StmtKind::Choose(..) | StmtKind::Random { .. }));
    found
}

impl Lowerer<'_> {
    pub(super) fn begin_move(&mut self, body: &[Stmt]) -> Lowered<()> {
        self.copies = 0;
        self.env.set(Var::Again, Sym::constant(0));
        self.env.set(Var::Gain, Sym::constant(0));
        self.env.set(Var::Odds, Sym::constant(1));
        self.code.push(Instr::BeginMove);
        self.rest_of_move(&body.iter().collect::<Vec<&Stmt>>())
    }

    /// Runs `body` as one way through a move, and goes on afterwards as if it had not run.
    pub(super) fn one_pick(&mut self, body: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        self.with_heap(|lowerer| {
            let (env, mark, after) = (lowerer.env.clone(), lowerer.code.mark(), lowerer.code.block());
            let outer = std::mem::replace(&mut lowerer.next_pick, after);
            if reached(body(lowerer))?.is_some() {
                lowerer.code.exit(Exit::Jump(after));
            }
            lowerer.code.release(mark);
            (lowerer.code.current, lowerer.env, lowerer.next_pick) = (after, env, outer);
            Ok(())
        })
    }

    pub(super) fn require(&mut self, legal: Operand) -> Lowered<()> {
        match legal {
            Const(0) => return self.end_pick(),
            Const(_) => {}
            _ => {
                let next = self.code.block();
                self.code.branch(legal, next, self.next_pick);
                self.code.current = next;
                self.code.learn(legal, true);
            }
        }
        Ok(())
    }

    pub(super) fn end_pick(&mut self) -> Lowered<()> {
        self.code.exit(Exit::Jump(self.next_pick));
        Err(Stop::Left)
    }

    fn rest_of_move(&mut self, stmts: &[&Stmt]) -> Lowered<()> {
        let plain = stmts.iter().take_while(|stmt| !picks(stmt)).count();
        stmts[..plain].iter().try_for_each(|stmt| self.stmt(stmt))?;
        let [stmt, rest @ ..] = &stmts[plain..] else { return self.finish_move(None) };
        match &stmt.kind {
            StmtKind::Choose(pattern, source) => self.choose(pattern, source, rest)?,
            StmtKind::Random { pattern, source, weight } => {
                let source = self.source(source)?;
                let total = self.total_weight(&source, pattern, weight.as_ref())?;
                self.each(&source, Rounds::PICKS, &mut |lowerer, item| {
                    lowerer.one_pick(|lowerer| {
                        lowerer.roll(pattern, item, weight.as_ref(), &total)?;
                        lowerer.rest_of_move(rest)
                    })
                })?;
            }
            StmtKind::If { condition, then, otherwise } if self.copies < MAX_COPIES => {
                self.copies += 1;
                let holds = self.int(condition)?;
                let side = |lowerer: &mut Self, block: &[Stmt]| {
                    lowerer.rest_of_move(&block.iter().chain(rest.iter().copied()).collect::<Vec<&Stmt>>())
                };
                self.if_else(holds, |lowerer| side(lowerer, then), |lowerer| side(lowerer, otherwise))?;
            }
            _ => self.replay(&stmts[plain..])?,
        }
        self.end_pick()
    }

    fn choose(&mut self, pattern: &Pattern, source: &Expr, rest: &[&Stmt]) -> Lowered<()> {
        // One list made of two would be as long as the longer.
        if let ExprKind::If { condition, then, otherwise } = &source.kind
            && self.copies < MAX_COPIES
        {
            self.copies += 1;
            let holds = self.int(condition)?;
            return self.if_else(holds, |it| it.choose(pattern, then, rest), |it| it.choose(pattern, otherwise, rest));
        }
        let (source, steps) = (self.choices(source)?, steps_of_move(self.program, rest));
        self.filtered((pattern, &source), &steps, Rounds::PICKS, &mut |lowerer, item| {
            lowerer.one_pick(|lowerer| {
                lowerer.code.push(Instr::BeginMove);
                lowerer.bind(pattern, item)?;
                lowerer.rest_of_move(rest)
            })
        })?;
        self.end_pick()
    }

    /// What to choose from. Order and repeats do not matter here, so no set needs building.
    fn choices(&mut self, source: &Expr) -> Lowered<Sym> {
        Ok(match self.lazy(source)? {
            Sym::Bag(items) => Sym::sparse(items.to_vec()),
            other => other,
        })
    }

    fn total_weight(&mut self, source: &Sym, pattern: &Pattern, weight: Option<&Expr>) -> Lowered<Sym> {
        let total = match weight {
            None => Sym::Int(self.length(source)?),
            Some(weight) => self.scope(|lowerer| {
                lowerer.total(source, &weight.ty, &mut |lowerer, item| {
                    lowerer.bind(pattern, item)?;
                    lowerer.expr(weight)
                })
            })?,
        };
        self.code.within(total.ratio()?.0, Operand::ONE, Const(i64::MAX));
        Ok(total)
    }

    fn roll(&mut self, pattern: &Pattern, item: Sym, weight: Option<&Expr>, total: &Sym) -> Lowered<()> {
        self.bind(pattern, item)?;
        let weight = weight.map_or(Ok(Sym::constant(1)), |weight| self.expr(weight))?;
        let above = self.code.within(weight.ratio()?.0, Operand::ZERO, Const(i64::MAX));
        let possible = self.code.op(Op::Ne, above, Operand::ZERO);
        self.require(possible)?;
        let share = self.binary(BinaryOp::Divide, &weight, total)?;
        let odds = self.binary(BinaryOp::Multiply, &self.read(Var::Odds)?, &share)?;
        self.env.set(Var::Odds, odds);
        Ok(())
    }

    fn replay(&mut self, stmts: &[&Stmt]) -> Lowered<()> {
        // A replayed move is no run of like picks.
        self.runs += 1;
        let (head, advance) = (self.code.block(), self.code.block());
        self.remember(LENGTH, Operand::ZERO);
        self.code.exit(Exit::Jump(head));
        self.code.current = head;
        self.env.set(Var::Picks, Sym::constant(0));
        self.one_pick(|lowerer| {
            stmts.iter().try_for_each(|stmt| lowerer.stmt(stmt))?;
            lowerer.finish_move(None)
        })?;
        self.code.exit(Exit::Jump(advance));
        self.code.current = advance;

        let length = self.recall(LENGTH);
        let going = self.code.op(Op::Ne, length, Operand::ZERO);
        self.require(going)?;
        let wheel = self.code.op(Op::Sub, length, Const(WHEEL));
        let addresses = self.wheel(wheel);
        let [slot, last, is_choice] = addresses.map(|address| self.recall(address));
        let more = self.code.op(Op::Lt, slot, last);
        let turn = |lowerer: &mut Self| {
            let next = lowerer.code.op(Op::Add, slot, Operand::ONE);
            lowerer.remember(addresses[0], next);
            lowerer.when(is_choice, |lowerer| {
                lowerer.code.push(Instr::BeginMove);
                Ok(())
            })?;
            lowerer.code.exit(Exit::Repeat(head));
            Err(Stop::Left)
        };
        self.when(more, turn)?;
        self.remember(LENGTH, wheel);
        self.code.exit(Exit::Repeat(advance));
        Err(Stop::Left)
    }

    pub(super) fn replayed_pick(&mut self, stmt: &Stmt) -> Lowered<()> {
        match &stmt.kind {
            StmtKind::Random { pattern, source, weight } => {
                let source = self.source(source).and_then(|source| self.ordered(&source))?;
                let total = self.total_weight(&source, pattern, weight.as_ref())?;
                self.turn_wheel(&source, false).and_then(|item| self.roll(pattern, item, weight.as_ref(), &total))
            }
            StmtKind::Choose(pattern, source) => {
                let source = self.choices(source).and_then(|source| self.ordered(&source))?;
                self.turn_wheel(&source, true).and_then(|item| self.bind(pattern, item))
            }
            _ => self.stmt(stmt),
        }
    }

    /// The item that the odometer's next wheel shows. A wheel that is not there yet starts at the first slot.
    fn turn_wheel(&mut self, source: &Sym, is_choice: bool) -> Lowered<Sym> {
        let (first, last) = self.slots(source)?;
        let some = self.code.op(Op::Le, first, last);
        self.require(some)?;
        let wheel = self.code.within(self.number(Var::Picks)?, Operand::ZERO, Const(SCRATCH_WORDS as i64 - WHEEL - 1));
        self.add_to(Var::Picks, Const(WHEEL))?;
        let (addresses, length, end) = (self.wheel(wheel), self.recall(LENGTH), self.number(Var::Picks)?);
        let (known, shown) = (self.code.op(Op::Lt, wheel, length), self.recall(addresses[0]));
        let (slot, length) = (self.code.select(known, shown, first), self.code.op(Op::Max, length, end));
        self.remember(LENGTH, length);
        for (address, value) in addresses.into_iter().zip([slot, last, Const(is_choice.into())]) {
            self.remember(address, value);
        }
        let slot = self.code.narrowed(slot, Interval::new(self.code.range(first).low, self.code.range(last).high));
        let (guard, item) = self.slot(source, slot)?;
        self.require(guard)?;
        Ok(item)
    }

    fn recall(&mut self, address: Operand) -> Operand {
        self.code.define(Interval::ALL, |to| Instr::Recall(to, address))
    }

    fn remember(&mut self, address: Operand, value: Operand) {
        self.code.push(Instr::Remember { address, value });
    }

    fn wheel(&mut self, start: Operand) -> [Operand; 3] {
        [1, 2, 3].map(|word| self.code.op(Op::Add, start, Const(word)))
    }

    pub(super) fn split(&mut self, parts: &[Part]) -> Lowered<()> {
        for part in parts {
            self.clauses(
                &part.clauses,
                Rounds { purpose: Purpose::Compute, carried: &[], until: None },
                &mut |lowerer| {
                    lowerer.one_pick(|lowerer| {
                        let values = part.values.iter().map(|(_, value)| lowerer.expr(value));
                        for (&(state, _), value) in part.values.iter().zip(values.collect::<Lowered<Vec<Sym>>>()?) {
                            lowerer.assign(Target::State(state), &[], value)?;
                        }
                        lowerer.finish_move(None)
                    })
                },
            )?;
        }
        if parts.iter().all(|part| !part.clauses.is_empty()) {
            self.code.push(Instr::EmitNothing);
        }
        self.end_pick()
    }
}
