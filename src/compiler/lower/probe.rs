//! Lowers part of a loop's body ahead of the loop, with a symbol for the loop's slot, to see how it depends on that.

use ahash::AHashMap;

use super::{Lowered, Lowerer};
use crate::compiler::ir::builder::Builder;
use crate::compiler::ir::index::Term;
use crate::compiler::ir::interval::Interval;
use crate::compiler::ir::{HeapOp, Instr, Op, Operand, Pure, Reg};
use Operand::Const;

/// Expressions are followed no deeper than this.
const MAX_DEPTH: u32 = 10;
const MAX_TERM_DEPTH: u32 = 16;

pub struct Probe {
    pub slot: Operand,
    /// The registers that depend on a slot, each with its instruction. None of those is ever run.
    varying: AHashMap<Reg, Option<Instr>>,
    /// The conditions of the checks that are left to [`Checks::InIndex`].
    pub faults: Vec<Operand>,
}

/// Which of the probed code's checks may be made ahead of the loop.
#[derive(Clone, Copy)]
pub enum Checks {
    None,
    /// The loop is sure to make the check in its first round.
    Invariant,
    /// It is sure to make it for every slot between these two, so a monotone check can be made at those alone.
    AtEnds(Operand, Operand),
    /// A check that depends on the slot is made for all slots when an index is built.
    InIndex,
}

impl Probe {
    pub fn new(code: &mut Builder, slots: (Operand, Operand)) -> Probe {
        let mut probe = Probe { slot: Operand::ZERO, varying: AHashMap::new(), faults: Vec::new() };
        probe.slot = probe.symbol(code, slots);
        probe
    }

    /// A register that stands for any number from `first` to `last`.
    pub fn symbol(&mut self, code: &mut Builder, (first, last): (Operand, Operand)) -> Operand {
        let low = code.range(first).low;
        let symbol = code.register(Interval::new(low, code.range(last).high.max(low)));
        self.varying.insert(symbol, None);
        code.learn_at_most(first, Operand::Reg(symbol));
        code.learn_at_most(Operand::Reg(symbol), last);
        Operand::Reg(symbol)
    }

    pub fn varies(&self, value: Operand) -> bool {
        matches!(value, Operand::Reg(reg) if self.varying.contains_key(&reg))
    }

    fn instr(&self, value: Operand) -> Option<&Instr> {
        if let Operand::Reg(reg) = value { self.varying.get(&reg)?.as_ref() } else { None }
    }

    /// The operation that gives a varying value.
    pub fn binary(&self, value: Operand) -> Option<(Op, Operand, Operand)> {
        match *self.instr(value)? {
            Instr::Pure(_, Pure::Binary(op, a, b)) | Instr::Checked(_, op, a, b) => Some((op, a, b)),
            _ => None,
        }
    }

    /// How much `value` grows from one slot to the next, if that is constant.
    pub fn slope(&self, code: &Builder, value: Operand) -> Option<i64> {
        self.slope_within(code, value, MAX_DEPTH)
    }

    fn slope_within(&self, code: &Builder, value: Operand, depth: u32) -> Option<i64> {
        if value == self.slot || !self.varies(value) {
            return Some((value == self.slot).into());
        }
        let ((op, a, b), depth) = (self.binary(value)?, depth.checked_sub(1)?);
        if !matches!(self.instr(value), Some(Instr::Checked(..))) {
            Interval::exact(op, code.range(a), code.range(b))?;
        }
        let slope = |operand| self.slope_within(code, operand, depth);
        match (op, a, b) {
            (Op::Add, ..) => slope(a)?.checked_add(slope(b)?),
            (Op::Sub, ..) => slope(a)?.checked_sub(slope(b)?),
            (Op::Mul, other, Const(factor)) | (Op::Mul, Const(factor), other) => slope(other)?.checked_mul(factor),
            _ => None,
        }
    }

    /// Whether `value` is the square of a slot that is never negative.
    pub fn is_square(&self, code: &Builder, value: Operand) -> bool {
        self.binary(value) == Some((Op::Mul, self.slot, self.slot)) && code.range(self.slot).low >= 0
    }

    fn is_monotone(&self, code: &Builder, check: &Instr) -> bool {
        let linear = |value| self.slope(code, value).is_some();
        match *check {
            Instr::Checked(to, ..) => linear(Operand::Reg(to)) || self.is_square(code, Operand::Reg(to)),
            Instr::BailIf(condition) => {
                matches!(self.binary(condition), Some((Op::Lt | Op::Le, a, b)) if linear(a) && linear(b))
            }
            _ => false,
        }
    }

    /// Writes the code for a linear or monotone `value` at one slot.
    pub fn at(&self, code: &mut Builder, value: Operand, slot: Operand) -> Operand {
        let Some((op, a, b)) = self.binary(value) else { return if value == self.slot { slot } else { value } };
        let (a, b) = (self.at(code, a, slot), self.at(code, b, slot));
        if matches!(op, Op::Add | Op::Sub | Op::Mul) { code.checked(op, a, b) } else { code.op(op, a, b) }
    }

    /// Whether `value` is computed from constant data that the slot selects.
    pub fn reads_data(&self, code: &Builder, value: Operand) -> bool {
        self.term(code, value).is_some_and(|term| term.loads())
    }

    /// `value` as a term, if it does not depend on the position.
    pub fn term(&self, code: &Builder, value: Operand) -> Option<Term> {
        self.term_within(code, value, MAX_TERM_DEPTH)
    }

    fn term_within(&self, code: &Builder, value: Operand, depth: u32) -> Option<Term> {
        let source = match (value, self.binary(value)) {
            (Const(number), _) => return Some(Term::Const(number)),
            _ if value == self.slot => return Some(Term::Slot),
            (_, Some((op, a, b))) => Pure::Binary(op, a, b),
            _ => code.source(value)?,
        };
        let term = |operand| self.term_within(code, operand, depth.checked_sub(1)?);
        Some(match source {
            Pure::Input(_) => return None,
            Pure::Load(address) => Term::Load(Box::new(term(address)?)),
            Pure::Binary(op, a, b) => Term::Binary(op, Box::new([term(a)?, term(b)?])),
            Pure::Select(condition, yes, no) => Term::Select(Box::new([term(condition)?, term(yes)?, term(no)?])),
        })
    }
}

impl Lowerer<'_> {
    /// Lowers `body`, and keeps the instructions that do not vary. Gives `None`, and keeps nothing, if the body
    /// branches or makes a check that `checks` does not allow.
    pub(super) fn probed<T>(
        &mut self,
        probe: &mut Probe,
        checks: Checks,
        body: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Option<T> {
        let (origin, env, mark, block) = (self.code.current, self.env.clone(), self.code.mark(), self.code.block());
        self.code.current = block;
        let facts = self.code.facts.len();
        let result = body(self).ok().filter(|_| self.code.current == block);
        // Not all of its checks are made.
        self.code.facts.truncate(facts);
        self.code.current = origin;
        let (mut invariant, mut monotone, mut allowed) = (Vec::new(), Vec::new(), result.is_some());
        for instr in self.code.take(block) {
            let varies = instr.read().into_iter().any(|operand| probe.varies(operand));
            if let Some(to) = instr.written().filter(|_| varies) {
                probe.varying.insert(to, Some(instr.clone()));
            }
            let is_check = matches!(instr, Instr::Checked(..) | Instr::BailIf(_));
            allowed &= match (checks, varies) {
                _ if !is_check => matches!(instr, Instr::Pure(..) | Instr::Heap(_, HeapOp::Load, _)),
                (Checks::Invariant | Checks::AtEnds(..), false) => true,
                (Checks::AtEnds(..), true) => probe.is_monotone(&self.code, &instr),
                (Checks::InIndex, true) => matches!(instr, Instr::BailIf(_)),
                _ => false,
            };
            if !varies {
                invariant.push(instr);
            } else if is_check {
                monotone.push(instr);
            }
        }
        if !allowed {
            self.code.release(mark);
            self.env = env;
            return None;
        }
        invariant.into_iter().for_each(|instr| self.code.push(instr));
        if let Checks::InIndex = checks {
            probe.faults.extend(monotone.iter().flat_map(Instr::read));
        } else if let Checks::AtEnds(first, last) = checks {
            for (check, end) in monotone.iter().flat_map(|check| [(check, first), (check, last)]) {
                if let Instr::BailIf(condition) = *check {
                    let fails = probe.at(&mut self.code, condition, end);
                    self.code.bail_if(fails);
                } else if let Some(to) = check.written() {
                    probe.at(&mut self.code, Operand::Reg(to), end);
                }
            }
        }
        result
    }
}
