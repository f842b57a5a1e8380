//! The backup rule of chance, in machine code. As in [`crate::solver::chance`], each value is a pair of bounds that is
//! widened by the worst that rounding can do.

use super::accumulator::{Accumulator, require_within};
use super::cell::Child;
use crate::compiler::ir::{Edge, Op, Operand};
use crate::compiler::jit::assembler::{Assembler, Label, Pair, PairOp, Variable, Word};
use crate::game::Outcome;
use crate::solver::chance::{ROUNDING, TINY};

/// The roundings in one term: three in its probability, two in adding its gain, the product, and three in the widening.
const ROUNDINGS_IN_A_TERM: i64 = 9;
const PAIR_BYTES: usize = size_of::<[f64; 2]>();

pub struct Expectation {
    points: bool,
    unknown: Label,
    /// The mover's side, and for a chance of winning between two players the other's.
    sides: Vec<Side>,
    /// For a score, the sum of the sizes of the move's terms. Chances are their own sizes.
    size: Variable,
    /// How many branches the move has had, and how many of them were self-loops.
    terms: Variable,
    self_loops: Variable,
    /// The probability of the other branches.
    leaving: Variable,
}

struct Side {
    choice: PairOp,
    best: Variable,
    /// Over the branches of the move so far.
    sum: Variable,
}

fn float(asm: &mut Assembler, integer: Operand) -> Pair {
    match integer {
        Operand::Const(integer) => asm.pair([integer as f64; 2]),
        Operand::Reg(_) => {
            let integer = asm.operand(integer);
            asm.pair_of(integer)
        }
    }
}

fn probability(asm: &mut Assembler, edge: &Edge) -> Pair {
    if let [Operand::Const(numerator), Operand::Const(denominator)] = edge.odds {
        return asm.pair([numerator as f64 / denominator as f64; 2]);
    }
    let [numerator, denominator] = edge.odds.map(|part| float(asm, part));
    asm.pair_op(PairOp::Div, numerator, denominator)
}

fn with(asm: &mut Assembler, op: PairOp, pair: Pair, constant: [f64; 2]) -> Pair {
    let constant = asm.pair(constant);
    asm.pair_op(op, pair, constant)
}

fn update(asm: &mut Assembler, variable: Variable, op: PairOp, by: Pair) {
    let old = asm.get_pair(variable);
    let new = asm.pair_op(op, old, by);
    asm.set_pair(variable, new);
}

fn add_product(asm: &mut Assembler, sum: Variable, a: Pair, b: Pair) {
    let product = asm.pair_op(PairOp::Mul, a, b);
    update(asm, sum, PairOp::Add, product);
}

fn increment(asm: &mut Assembler, counter: Variable) {
    let old = asm.get(counter);
    let new = asm.with(Op::Add, old, 1);
    asm.set(counter, new);
}

fn store(asm: &mut Assembler, bounds: Pair, address: Word, side: usize) {
    let stored = asm.pair_inverted(bounds);
    asm.store_pair(stored, address, side * PAIR_BYTES);
}

impl Expectation {
    pub fn new(asm: &mut Assembler, points: bool, sides: usize, unknown: Label) -> Expectation {
        let (none, zero) = (asm.constant(0), asm.pair([0.0; 2]));
        let side = |&(choice, worst): &(PairOp, f64)| {
            let worst = asm.pair([worst; 2]);
            Side { choice, best: asm.pair_variable(worst), sum: asm.pair_variable(zero) }
        };
        let sides =
            [(PairOp::Max, f64::NEG_INFINITY), (PairOp::Min, f64::INFINITY)][..sides].iter().map(side).collect();
        let (size, leaving) = (asm.pair_variable(zero), asm.pair_variable(zero));
        Expectation { points, unknown, sides, size, terms: asm.variable(none), self_loops: asm.variable(none), leaving }
    }

    /// What the child is worth to one side of this position.
    fn child(&self, asm: &mut Assembler, edge: &Edge, mut address: Word, side: usize) -> Pair {
        let again = asm.operand(edge.again);
        if self.sides.len() == 2 {
            let theirs = asm.with(Op::Xor, again, 1 - side as i64);
            let offset = asm.with(Op::Mul, theirs, PAIR_BYTES as i64);
            address = asm.op(Op::Add, address, offset);
        }
        let stored = asm.load_pair(address, 0);
        let value = asm.pair_inverted(stored);
        if !self.points {
            return value;
        }
        let swapped = asm.pair_swapped(value);
        let opposed = with(asm, PairOp::Mul, swapped, [-1.0; 2]);
        asm.pair_select(again, value, opposed)
    }

    /// Adds a term to a score's sum, for the gain and for the child if there is one.
    fn add_points(&self, asm: &mut Assembler, edge: &Edge, probability: Pair, child: Pair) {
        let gain = float(asm, edge.gain);
        let [child_size, gain_size] = [child, gain].map(|part| asm.pair_abs(part));
        let (value, size) = (asm.pair_op(PairOp::Add, child, gain), asm.pair_op(PairOp::Add, child_size, gain_size));
        add_product(asm, self.sides[0].sum, probability, value);
        add_product(asm, self.size, probability, size);
    }

    /// A move that is repeated until it leaves the position is worth its other branches, scaled up to certainty.
    fn resolve_self_loops(&self, asm: &mut Assembler) {
        let (scale, after) = (asm.cold_label(), asm.label());
        let (self_loops, terms) = (asm.get(self.self_loops), asm.get(self.terms));
        asm.branch(self_loops, scale, after);
        asm.place(scale);
        let endless = asm.op(Op::Eq, self_loops, terms);
        asm.jump_if(endless, self.unknown);
        let leaving = asm.get_pair(self.leaving);
        for sum in self.sides.iter().map(|side| side.sum).chain([self.size]) {
            update(asm, sum, PairOp::Div, leaving);
        }
        // The divisor has as many roundings again.
        let doubled = asm.with(Op::Mul, terms, 2);
        let roundings = asm.with(Op::Add, doubled, ROUNDINGS_IN_A_TERM);
        asm.set(self.terms, roundings);
        asm.jump(after);
        asm.place(after);
    }
}

impl Accumulator for Expectation {
    fn branch(&self, asm: &mut Assembler, edge: &Edge, child: Child, _: Option<Label>) {
        let children: Vec<Pair> =
            (0..self.sides.len()).map(|side| self.child(asm, edge, child.address, side)).collect();
        if edge.odds == [Operand::ONE; 2] && edge.gain == Operand::ZERO {
            return self
                .sides
                .iter()
                .zip(children)
                .for_each(|(side, child)| update(asm, side.best, side.choice, child));
        }
        let probability = probability(asm, edge);
        if self.points {
            self.add_points(asm, edge, probability, children[0]);
        } else {
            self.sides.iter().zip(children).for_each(|(side, child)| add_product(asm, side.sum, probability, child));
        }
        update(asm, self.leaving, PairOp::Add, probability);
        increment(asm, self.terms);
    }

    fn self_loop(&self, asm: &mut Assembler, edge: &Edge) {
        let again = asm.operand(edge.again);
        let passes = asm.with(Op::Eq, again, 0);
        asm.jump_if(passes, self.unknown);
        if self.points {
            let (probability, zero) = (probability(asm, edge), asm.pair([0.0; 2]));
            self.add_points(asm, edge, probability, zero);
        }
        increment(asm, self.terms);
        increment(asm, self.self_loops);
    }

    fn end_move(&self, asm: &mut Assembler) {
        let (widen, after, terms) = (asm.label(), asm.label(), asm.get(self.terms));
        asm.branch(terms, widen, after);
        asm.place(widen);
        self.resolve_self_loops(asm);
        let terms = asm.get(self.terms);
        let roundings = asm.with(Op::Add, terms, ROUNDINGS_IN_A_TERM);
        let roundings = asm.pair_of(roundings);
        let relative = with(asm, PairOp::Mul, roundings, [ROUNDING; 2]);
        for side in &self.sides {
            let size = asm.get_pair(if self.points { self.size } else { side.sum });
            // This is TINY unless the size is 0, and covers underflow.
            let floor = with(asm, PairOp::Mul, size, [1e100; 2]);
            let (floor, error) = (with(asm, PairOp::Min, floor, [TINY; 2]), asm.pair_op(PairOp::Mul, size, relative));
            let error = asm.pair_op(PairOp::Add, error, floor);
            let (outwards, sum) = (with(asm, PairOp::Mul, error, [-1.0, 1.0]), asm.get_pair(side.sum));
            let value = asm.pair_op(PairOp::Add, sum, outwards);
            update(asm, side.best, side.choice, value);
        }
        asm.jump(after);
        asm.place(after);
        let (none, zero) = (asm.constant(0), asm.pair([0.0; 2]));
        [self.terms, self.self_loops].into_iter().for_each(|counter| asm.set(counter, none));
        let sums = self.sides.iter().map(|side| side.sum).chain([self.size, self.leaving]);
        sums.for_each(|sum| asm.set_pair(sum, zero));
    }

    fn store(&self, asm: &mut Assembler, address: Word) {
        for (number, side) in self.sides.iter().enumerate() {
            let mut bounds = asm.get_pair(side.best);
            if !self.points {
                bounds = with(asm, PairOp::Min, bounds, [1.0; 2]);
                bounds = with(asm, PairOp::Max, bounds, [0.0; 2]);
            }
            store(asm, bounds, address, number);
        }
    }

    fn store_ending(&self, asm: &mut Assembler, ending: Word, address: Word) {
        if self.points {
            require_within(asm, ending, f64::MANTISSA_DIGITS.into(), self.unknown);
        }
        for (side, result) in [Outcome::Win, Outcome::Lose].into_iter().enumerate().take(self.sides.len()) {
            let value = if self.points { ending } else { asm.with(Op::Eq, ending, result as i64) };
            let exact = asm.pair_of(value);
            store(asm, exact, address, side);
        }
    }
}
