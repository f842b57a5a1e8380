//! Writes the code that combines the values of a position's children into its own.

use super::cell::Child;
use super::expectation::Expectation;
use super::format::{Format, GRUNDY_LIMIT};
use super::residue::Residues;
use crate::compiler::ir::interval::Interval;
use crate::compiler::ir::{Edge, Op};
use crate::compiler::jit::assembler::{Assembler, Label, Variable, Word};
use crate::game::Outcome;
use crate::solver::scale::Scale;
use crate::solver::scale::backup::Arithmetic;

/// Gains and scores stay within plus or minus 2 to this power, so that the sum of two cannot overflow.
const SCORE_BITS: i64 = 61;

#[derive(Clone, Copy)]
pub struct Exits {
    pub unknown: Label,
    /// The value needs a wider cell.
    pub overflow: Label,
    /// Solves the cell from the start again.
    pub restart: Label,
}

pub trait Accumulator {
    /// Takes in a branch to a solved child. It may go to `cut` if no other can matter.
    fn branch(&self, asm: &mut Assembler, edge: &Edge, child: Child, cut: Option<Label>);

    /// Takes in a branch of chance that leads back to the same position.
    fn self_loop(&self, _: &mut Assembler, _: &Edge) {}

    /// Takes in a `split` into no parts.
    fn nothing(&self, _: &mut Assembler) {}

    /// Follows the branches of each move. It may also come where there have been none.
    fn end_move(&self, _: &mut Assembler) {}

    /// Stores the value that the moves give.
    fn store(&self, asm: &mut Assembler, address: Word);

    /// Stores the value of a position where play has ended.
    fn store_ending(&self, asm: &mut Assembler, ending: Word, address: Word);
}

/// Starts on a cell.
pub fn accumulator(asm: &mut Assembler, format: Format, stamps: Word, exits: Exits) -> Box<dyn Accumulator> {
    match format {
        Format::Integer { scale: Scale::Grundy, .. } => Box::new(Mex::new(asm, format, stamps, exits)),
        Format::Integer { scale, .. } => {
            let worst = asm.constant(scale.worst());
            Box::new(Best { scale, format, exits, best: asm.variable(worst) })
        }
        Format::Bounds { points, sides } => Box::new(Expectation::new(asm, points, sides, exits.unknown)),
        Format::Residues { points, sides, prime } => {
            Box::new(Residues::new(asm, points, sides, prime.into(), exits.unknown))
        }
    }
}

impl Arithmetic for Assembler<'_, '_> {
    type Word = Word;

    fn constant(&mut self, value: i64) -> Word {
        Assembler::constant(self, value)
    }

    fn op(&mut self, op: Op, a: Word, b: Word) -> Word {
        Assembler::op(self, op, a, b)
    }

    fn select(&mut self, condition: Word, yes: Word, no: Word) -> Word {
        Assembler::select(self, condition, yes, no)
    }
}

/// Goes to `otherwise` unless `value` lies in `-2^bits..2^bits`.
pub fn require_within(asm: &mut Assembler, value: Word, bits: i64, otherwise: Label) {
    let high = asm.with(Op::Sar, value, bits);
    let (high, one) = (asm.with(Op::Add, high, 1), asm.constant(1));
    let outside = asm.above(high, one);
    asm.jump_if(outside, otherwise);
}

fn load(asm: &mut Assembler, format: Format, child: Child) -> Word {
    asm.with(Op::Sub, child.state, format.bias())
}

fn store(asm: &mut Assembler, format: Format, value: Word, address: Word) {
    let stored = asm.with(Op::Add, value, format.bias());
    asm.store(format.bytes(), stored, address, 0);
}

/// The best of the branches, by the scale's backup rule.
struct Best {
    scale: Scale,
    format: Format,
    exits: Exits,
    best: Variable,
}

impl Best {
    fn store_value(&self, asm: &mut Assembler, value: Word, address: Word) {
        if self.scale == Scale::Score {
            let bits = SCORE_BITS.min(8 * self.format.bytes() as i64 - 2);
            let otherwise = if bits < SCORE_BITS { self.exits.overflow } else { self.exits.unknown };
            require_within(asm, value, bits, otherwise);
        }
        store(asm, self.format, value, address);
    }
}

impl Accumulator for Best {
    fn branch(&self, asm: &mut Assembler, edge: &Edge, child: Child, cut: Option<Label>) {
        let (child, again, gain) = (load(asm, self.format, child), asm.operand(edge.again), asm.operand(edge.gain));
        if self.scale == Scale::Score && !asm.range(edge.gain).within(Interval::new(-1 << SCORE_BITS, 1 << SCORE_BITS))
        {
            require_within(asm, gain, SCORE_BITS, self.exits.unknown);
        }
        let (value, best) = (self.scale.through(asm, child, again, gain), asm.get(self.best));
        let best = self.scale.best(asm, best, value);
        asm.set(self.best, best);
        if let (Some(cut), Some(unbeatable)) = (cut, self.scale.unbeatable()) {
            let decided = asm.with(Op::Eq, best, unbeatable);
            asm.jump_if(decided, cut);
        }
    }

    fn store(&self, asm: &mut Assembler, address: Word) {
        let best = asm.get(self.best);
        self.store_value(asm, best, address);
    }

    fn store_ending(&self, asm: &mut Assembler, ending: Word, address: Word) {
        let value = self.scale.ended(asm, ending);
        self.store_value(asm, value, address);
    }
}

/// The least Grundy value that no move leads to. The values that are reached get a stamp which no other cell has used.
struct Mex {
    format: Format,
    exits: Exits,
    stamps: Word,
    stamp: Word,
    /// The xor of the move's parts so far, or [`GRUNDY_LIMIT`] before the first.
    sum: Variable,
}

impl Mex {
    fn new(asm: &mut Assembler, format: Format, stamps: Word, exits: Exits) -> Mex {
        let last = asm.load(8, stamps, 0);
        let (stamp, no_move) = (asm.with(Op::Add, last, 1), asm.constant(GRUNDY_LIMIT));
        asm.store(8, stamp, stamps, 0);
        Mex { format, exits, stamps, stamp, sum: asm.variable(no_move) }
    }

    fn add_part(&self, asm: &mut Assembler, value: Word) {
        let sum = asm.get(self.sum);
        let sum = asm.op(Op::Xor, sum, value);
        let sum = asm.with(Op::And, sum, GRUNDY_LIMIT - 1);
        asm.set(self.sum, sum);
    }

    /// The address of the word before a value's stamp.
    fn slot(&self, asm: &mut Assembler, value: Word) -> Word {
        let offset = asm.with(Op::Shl, value, 3);
        asm.op(Op::Add, self.stamps, offset)
    }
}

impl Accumulator for Mex {
    fn branch(&self, asm: &mut Assembler, _: &Edge, child: Child, _: Option<Label>) {
        let value = load(asm, self.format, child);
        self.add_part(asm, value);
    }

    fn nothing(&self, asm: &mut Assembler) {
        let zero = asm.constant(0);
        self.add_part(asm, zero);
    }

    fn end_move(&self, asm: &mut Assembler) {
        let (sum, no_move) = (asm.get(self.sum), asm.constant(GRUNDY_LIMIT));
        let slot = self.slot(asm, sum);
        asm.store(8, self.stamp, slot, 8);
        asm.set(self.sum, no_move);
    }

    fn store(&self, asm: &mut Assembler, address: Word) {
        // A child that was solved meanwhile may have stamped over ours. Now all the children are solved.
        let latest = asm.load(8, self.stamps, 0);
        let stale = asm.op(Op::Ne, latest, self.stamp);
        asm.jump_if(stale, self.exits.restart);

        // The scan ends by the word after that of "no move", which is never stamped.
        let (scan, found, before) = (asm.label(), asm.label(), asm.constant(-1));
        let candidate = asm.variable(before);
        asm.jump(scan);
        asm.place(scan);
        let value = asm.get(candidate);
        let value = asm.with(Op::Add, value, 1);
        asm.set(candidate, value);
        let slot = self.slot(asm, value);
        let stamp = asm.load(8, slot, 8);
        let reached = asm.op(Op::Eq, stamp, self.stamp);
        asm.branch(reached, scan, found);
        asm.place(found);
        let too_large = asm.with(Op::And, value, GRUNDY_LIMIT);
        asm.jump_if(too_large, self.exits.unknown);
        store(asm, self.format, value, address);
    }

    fn store_ending(&self, asm: &mut Assembler, ending: Word, address: Word) {
        let (abnormal, zero) = (asm.with(Op::Ne, ending, Outcome::Lose as i64), asm.constant(0));
        asm.jump_if(abnormal, self.exits.unknown);
        store(asm, self.format, zero, address);
    }
}
