//! Comparisons that are known to hold on the current path. They remove the range checks that a guard has made.

use super::builder::Builder;
use super::interval::Interval;
use super::{Op, Operand, Pure};

/// Only the latest facts are searched, which keeps lowering linear.
const SEARCHED: usize = 48;

/// `low + gap <= high`.
#[derive(Clone, Copy)]
pub struct Fact {
    low: Operand,
    high: Operand,
    gap: i64,
}

impl Builder {
    /// Records that `condition` is true, or false, until [`Builder::facts`] is truncated.
    pub fn learn(&mut self, condition: Operand, holds: bool) {
        let mut open = vec![(condition, holds)];
        for _ in 0..SEARCHED {
            let Some((condition, holds)) = open.pop() else { return };
            let Some(Pure::Binary(op, a, b)) = self.source(condition) else { continue };
            let flags = self.is_flag(a) && self.is_flag(b);
            match (op, holds) {
                (Op::And, true) | (Op::Or, false) if flags => open.extend([(a, holds), (b, holds)]),
                (Op::Xor, _) if flags && b == Operand::ONE => open.push((a, !holds)),
                (Op::Le | Op::Lt, true) => self.facts.push(Fact { low: a, high: b, gap: (op == Op::Lt).into() }),
                (Op::Le | Op::Lt, false) => self.facts.push(Fact { low: b, high: a, gap: (op == Op::Le).into() }),
                // A number that is not one end of its range is within the rest.
                (Op::Eq, false) | (Op::Ne, true) if b == Operand::Const(self.range(a).high) => {
                    self.facts.push(Fact { low: a, high: b, gap: 1 });
                }
                (Op::Eq, false) | (Op::Ne, true) if b == Operand::Const(self.range(a).low) => {
                    self.facts.push(Fact { low: b, high: a, gap: 1 });
                }
                _ => {}
            }
        }
    }

    pub fn learn_at_most(&mut self, low: Operand, high: Operand) {
        self.facts.push(Fact { low, high, gap: 0 });
    }

    /// Whether `a <= b` follows from one fact, or from a chain of two.
    pub fn proves_at_most(&self, a: Operand, b: Operand) -> bool {
        let facts = || self.facts.iter().rev().take(SEARCHED);
        // With `a <= fact.high + over`, the rest of the way is from `fact.high` to `b`.
        let over = |a: Operand, fact: &Fact| self.excess(a, fact.low) - i128::from(fact.gap);
        let is_about = |a: Operand, fact: &Fact| self.offset(a).0 == self.offset(fact.low).0;
        facts().any(|first| {
            let chained = |second: &Fact| over(a, first) + over(first.high, second) + self.excess(second.high, b) <= 0;
            over(a, first) + self.excess(first.high, b) <= 0 || is_about(a, first) && facts().any(chained)
        })
    }

    /// An upper bound on `a - b`.
    fn excess(&self, a: Operand, b: Operand) -> i128 {
        let ((a_base, a_offset), (b_base, b_offset)) = (self.offset(a), self.offset(b));
        if a_base == b_base {
            return i128::from(a_offset) - i128::from(b_offset);
        }
        i128::from(self.range(a).high) - i128::from(self.range(b).low)
    }

    /// The value as a base plus a constant, where that sum cannot wrap.
    fn offset(&self, value: Operand) -> (Operand, i64) {
        match self.source(value) {
            Some(Pure::Binary(Op::Add, base, Operand::Const(offset)))
                if Interval::exact(Op::Add, self.range(base), Interval::only(offset)).is_some() =>
            {
                let (base, inner) = self.offset(base);
                inner.checked_add(offset).map_or((value, 0), |offset| (base, offset))
            }
            _ => (value, 0),
        }
    }
}
