//! The backup rule of chance modulo a prime, in machine code. Residues cannot be compared, so a position with a choice
//! of moves has no value here. Nor has one where the prime divides a denominator.

use std::cell::Cell;

use num_integer::Integer;

use super::accumulator::Accumulator;
use super::cell::Child;
use super::format::UNKNOWN;
use crate::compiler::ir::{Edge, Op};
use crate::compiler::jit::assembler::{Assembler, Label, Variable, Word};
use crate::game::Outcome;

const BIAS: i64 = UNKNOWN + 1;
const KEPT_INVERSES: usize = 4096;

thread_local! {
    /// A residue, its prime, and its inverse.
    static INVERSES: Box<[Cell<[i64; 3]>]> = vec![Cell::default(); KEPT_INVERSES].into();
}

/// The inverse of a residue, or 0 for 0.
extern "C" fn inverse(residue: i64, prime: i64) -> i64 {
    INVERSES.with(|kept| {
        let kept = &kept[residue as usize % KEPT_INVERSES];
        if kept.get()[..2] != [residue, prime] {
            kept.set([residue, prime, residue.extended_gcd(&prime).x.rem_euclid(prime)]);
        }
        kept.get()[2]
    })
}

pub struct Residues {
    points: bool,
    prime: i64,
    unknown: Label,
    /// Over the branches so far: for the mover, and for a chance of winning between two players for the other.
    sums: Vec<Variable>,
    /// The probability of leaving the position.
    leaving: Variable,
    /// Whether there has been a branch, and whether a move with one has ended.
    begun: Variable,
    ended: Variable,
}

impl Residues {
    pub fn new(asm: &mut Assembler, points: bool, sides: usize, prime: i64, unknown: Label) -> Residues {
        let (zero, one) = (asm.constant(0), asm.constant(1));
        let sums = (0..sides).map(|_| asm.variable(zero)).collect();
        let [leaving, begun, ended] = [one, zero, zero].map(|first| asm.variable(first));
        Residues { points, prime, unknown, sums, leaving, begun, ended }
    }

    fn of(&self, asm: &mut Assembler, number: Word) -> Word {
        let (sign, negated) = (asm.with(Op::Lt, number, 0), asm.with(Op::Mul, number, -1));
        let size = asm.select(sign, negated, number);
        let residue = asm.remainder(size, self.prime);
        let opposite = self.opposite(asm, residue);
        asm.select(sign, opposite, residue)
    }

    fn opposite(&self, asm: &mut Assembler, residue: Word) -> Word {
        let prime = asm.constant(self.prime);
        let rest = asm.op(Op::Sub, prime, residue);
        asm.select(residue, rest, residue)
    }

    fn product(&self, asm: &mut Assembler, a: Word, b: Word) -> Word {
        let product = asm.op(Op::Mul, a, b);
        asm.remainder(product, self.prime)
    }

    fn quotient(&self, asm: &mut Assembler, above: Word, below: Word) -> Word {
        let (is_zero, prime) = (asm.with(Op::Eq, below, 0), asm.constant(self.prime));
        asm.jump_if(is_zero, self.unknown);
        let inverse = asm.call(inverse, [below, prime]);
        self.product(asm, above, inverse)
    }

    /// Notes the branch, and gives its probability.
    fn begin(&self, asm: &mut Assembler, edge: &Edge) -> Word {
        let (is_choice, one) = (asm.get(self.ended), asm.constant(1));
        asm.jump_if(is_choice, self.unknown);
        asm.set(self.begun, one);
        let invertible = edge.odds[1].constant().map(|below| below % self.prime).filter(|&below| below != 0);
        let inverse = invertible.map(|below| inverse(below, self.prime));
        if let Some((above, inverse)) = edge.odds[0].constant().zip(inverse) {
            return asm.constant(above % self.prime * inverse % self.prime);
        }
        // Odds are positive.
        let [above, below] = edge.odds.map(|part| asm.operand(part)).map(|part| asm.remainder(part, self.prime));
        match inverse.map(|inverse| asm.constant(inverse)) {
            Some(inverse) => self.product(asm, above, inverse),
            None => self.quotient(asm, above, below),
        }
    }

    /// `value` is below twice the prime. The sum is only kept below 2^63, which needs no division.
    fn add_product(&self, asm: &mut Assembler, sum: Variable, probability: Word, value: Word) {
        let (old, term) = (asm.get(sum), asm.op(Op::Mul, probability, value));
        let (new, multiple) = (asm.op(Op::Add, old, term), asm.constant(i64::MAX / self.prime * self.prime));
        let (is_small, lowered) = (asm.above(multiple, new), asm.op(Op::Sub, new, multiple));
        let new = asm.select(is_small, new, lowered);
        asm.set(sum, new);
    }

    fn gain(&self, asm: &mut Assembler, edge: &Edge) -> Word {
        let gain = asm.operand(edge.gain);
        self.of(asm, gain)
    }

    fn store_side(asm: &mut Assembler, residue: Word, address: Word, side: usize) {
        let stored = asm.with(Op::Add, residue, BIAS);
        asm.store(8, stored, address, 8 * side);
    }
}

impl Accumulator for Residues {
    fn branch(&self, asm: &mut Assembler, edge: &Edge, child: Child, _: Option<Label>) {
        let (probability, again) = (self.begin(asm, edge), asm.operand(edge.again));
        let sides = (0..self.sums.len()).map(|side| {
            let stored = asm.load(8, child.address, 8 * side);
            asm.with(Op::Sub, stored, BIAS)
        });
        let sides: Vec<Word> = sides.collect();
        for (side, &sum) in self.sums.iter().enumerate() {
            let other = if self.points { self.opposite(asm, sides[0]) } else { sides[sides.len() - 1 - side] };
            let mut value = asm.select(again, sides[side], other);
            if self.points {
                let gain = self.gain(asm, edge);
                value = asm.op(Op::Add, value, gain);
            }
            self.add_product(asm, sum, probability, value);
        }
    }

    fn self_loop(&self, asm: &mut Assembler, edge: &Edge) {
        let (probability, again) = (self.begin(asm, edge), asm.operand(edge.again));
        let (passes, minus_one) = (asm.with(Op::Eq, again, 0), asm.constant(self.prime - 1));
        asm.jump_if(passes, self.unknown);
        self.add_product(asm, self.leaving, probability, minus_one);
        if self.points {
            let gain = self.gain(asm, edge);
            self.add_product(asm, self.sums[0], probability, gain);
        }
    }

    fn end_move(&self, asm: &mut Assembler) {
        let begun = asm.get(self.begun);
        asm.set(self.ended, begun);
    }

    /// A move that is repeated until it leaves the position is worth its other branches, scaled up to certainty.
    fn store(&self, asm: &mut Assembler, address: Word) {
        for &sum in self.sums.iter().chain([&self.leaving]) {
            let total = asm.get(sum);
            let residue = asm.remainder(total, self.prime);
            asm.set(sum, residue);
        }
        let (scale, after, leaving) = (asm.label(), asm.label(), asm.get(self.leaving));
        let may_stay = asm.with(Op::Ne, leaving, 1);
        asm.branch(may_stay, scale, after);
        asm.place(scale);
        for &sum in &self.sums {
            let old = asm.get(sum);
            let new = self.quotient(asm, old, leaving);
            asm.set(sum, new);
        }
        asm.jump(after);
        asm.place(after);
        for (side, &sum) in self.sums.iter().enumerate() {
            let residue = asm.get(sum);
            Residues::store_side(asm, residue, address, side);
        }
    }

    fn store_ending(&self, asm: &mut Assembler, ending: Word, address: Word) {
        for (side, result) in [Outcome::Win, Outcome::Lose].into_iter().enumerate().take(self.sums.len()) {
            let residue = if self.points { self.of(asm, ending) } else { asm.with(Op::Eq, ending, result as i64) };
            Residues::store_side(asm, residue, address, side);
        }
    }
}
