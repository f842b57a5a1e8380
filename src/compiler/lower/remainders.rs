//! A filter on a remainder, as a loop with a stride or a loop over divisors.

use super::filters::Selection;
use super::probe::Probe;
use super::rounds::{Body, Rounds};
use super::{Lowered, Lowerer, Sym};
use crate::compiler::ir::{Op, Operand};
use crate::language::program::{BinaryOp, Expr, ExprKind};
use Operand::Const;

/// Fewer slots than this are tried sooner than a number is factorised.
const MIN_TRIED_DIVISORS: i64 = 256;

pub fn compares_remainder(test: &Expr) -> bool {
    let is_remainder = |side: &Expr| matches!(side.kind, ExprKind::Binary(BinaryOp::Remainder, ..));
    matches!(&test.kind, ExprKind::Binary(BinaryOp::Equal, a, b) if is_remainder(a) || is_remainder(b))
}

/// The parts of a test `dividend % divisor == rest`, where `rest` does not vary.
fn remainder_test(probe: &Probe, holds: Operand) -> Option<[Operand; 3]> {
    let (Op::Eq, a, b) = probe.binary(holds)? else { return None };
    let (remainder, rest) = if probe.varies(a) { (a, b) } else { (b, a) };
    let (Op::Mod, dividend, divisor) = probe.binary(remainder)? else { return None };
    (!probe.varies(rest)).then_some([dividend, divisor, rest])
}

impl<'a> Lowerer<'a> {
    /// The candidates for `number % slot == 0`.
    pub(super) fn divisors(&mut self, selection: &Selection, holds: Operand) -> Option<Sym> {
        let (probe, last) = (&selection.probe, selection.left.1);
        let [number, divisor, Const(0)] = remainder_test(probe, holds)? else { return None };
        let is_long = self.code.range(last).high >= MIN_TRIED_DIVISORS;
        // A range that ends at the number, as most do, is empty where the number has no divisors to list.
        let is_positive = self.code.range(number).low >= 1 || last.constant().is_none();
        (divisor == probe.slot && !probe.varies(number) && is_long && is_positive)
            .then(|| Sym::Divisors(self.code.within(number, Operand::ONE, Const(i64::MAX))))
    }

    /// The residue and the modulus of the slots that pass `(offset + slot) % modulus == rest`, or the same with a minus.
    pub(super) fn stride(&mut self, probe: &Probe, holds: Operand) -> Option<(Operand, Operand)> {
        let [mut dividend, modulus, rest] = remainder_test(probe, holds).filter(|parts| !probe.varies(parts[1]))?;
        // A number and its `abs` have the same divisors.
        if let Some((Op::Max, a, b)) = probe.binary(dividend).filter(|_| rest == Operand::ZERO) {
            let is_negated = |a: Operand, b: Operand| probe.binary(b) == Some((Op::Sub, Operand::ZERO, a));
            dividend = [(a, b), (b, a)].into_iter().find(|&(a, b)| is_negated(a, b))?.0;
        }
        let slope = probe.slope(&self.code, dividend).filter(|slope| matches!(slope, 1 | -1))?;
        let offset = probe.at(&mut self.code, dividend, Operand::ZERO);
        let (from, less) = if slope == 1 { (rest, offset) } else { (offset, rest) };
        Some((self.code.checked(Op::Sub, from, less), modulus))
    }

    /// A loop over the slots between two ends that have this residue.
    pub(super) fn strided(
        &mut self,
        source: &Sym,
        (first, last): (Operand, Operand),
        (residue, modulus): (Operand, Operand),
        rounds: Rounds,
        body: Body<'_, 'a>,
    ) -> Lowered<()> {
        let code = &mut self.code;
        let (slots, gap) = (code.range(first).hull(code.range(last)), code.checked(Op::Sub, residue, first));
        let skipped = code.op(Op::Mod, gap, modulus);
        let start = code.checked(Op::Add, first, skipped);
        let room = code.checked(Op::Sub, last, start);
        let steps = (Operand::ZERO, code.op(Op::Div, room, modulus));
        self.counted(&Sym::Range(steps.0, steps.1), steps, rounds, &mut |lowerer, step| {
            let distance = lowerer.code.op(Op::Mul, step.int()?, modulus);
            let slot = lowerer.code.op(Op::Add, start, distance);
            let slot = lowerer.code.narrowed(slot, slots);
            lowerer.code.learn_at_most(first, slot);
            lowerer.code.learn_at_most(slot, last);
            lowerer.round(source, slot, rounds, body)
        })
    }
}
