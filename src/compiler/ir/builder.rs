//! Writes IR, and on the way folds constants, shares equal values and leaves out checks that intervals prove.

use ahash::AHashMap;

use super::facts::Fact;
use super::interval::Interval;
use super::{Block, BlockId, Code, Exit, HeapOp, Instr, Op, Operand, Pure, Reg};
use crate::compiler::passes::masks::{Pattern, Test};
use Operand::Const;

/// How deep a choice among constants is followed.
const MAX_CHOICES: u32 = 20;

pub struct Builder {
    blocks: Vec<Block>,
    pub current: BlockId,
    registers: Vec<Register>,
    /// Work that every path to the current block has done, with its result.
    done: AHashMap<Work, Operand>,
    /// The keys of `done`, oldest first.
    history: Vec<Work>,
    /// The comparisons that hold on the current path, oldest first.
    pub facts: Vec<Fact>,
}

struct Register {
    /// Holds wherever the value is used. One that is computed ahead of its guard, or stands beside a `none`, may be
    /// anything at all, so nothing that is used may depend on its range.
    range: Interval,
    /// It is 0 or 1 even then.
    is_bit: bool,
    source: Option<Pure>,
    pattern: Option<Pattern>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Work {
    Pure(Pure),
    Checked(Op, Operand, Operand),
    Within(Operand, Operand, Operand),
    BailIf(Operand),
}

/// A point to which the knowledge of finished work can be wound back.
#[derive(Clone, Copy)]
pub struct Mark {
    history: usize,
    facts: usize,
}

impl Builder {
    pub fn new() -> Builder {
        let (registers, done, history, facts) = Default::default();
        Builder { blocks: vec![Block::default()], current: 0, registers, done, history, facts }
    }

    pub fn finish(self) -> Code {
        let ranges: Vec<Interval> = self.registers.iter().map(|register| register.range).collect();
        crate::compiler::passes::prune::prune(Code { blocks: self.blocks, registers: ranges.len(), ranges })
    }

    /// A rough measure of how much has been written.
    pub fn size(&self) -> usize {
        self.registers.len()
    }

    pub fn block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    pub fn push(&mut self, instr: Instr) {
        self.blocks[self.current].instrs.push(instr);
    }

    pub fn exit(&mut self, exit: Exit) {
        self.blocks[self.current].exit = exit;
    }

    pub fn prepend(&mut self, block: BlockId, instr: Instr) {
        self.blocks[block].instrs.insert(0, instr);
    }

    /// Removes and returns a block's instructions.
    pub fn take(&mut self, block: BlockId) -> Vec<Instr> {
        std::mem::take(&mut self.blocks[block].instrs)
    }

    pub fn branch(&mut self, condition: Operand, yes: BlockId, no: BlockId) {
        let exit = match self.group_lines(condition) {
            Const(0) => Exit::Jump(no),
            Const(_) => Exit::Jump(yes),
            condition => Exit::Branch(condition, yes, no),
        };
        self.exit(exit);
    }

    /// Moves the instructions of `from` to the end of `to`, if they are few and can run on any path.
    pub fn hoist(&mut self, from: BlockId, to: BlockId, most: usize) -> bool {
        let instrs = &mut self.blocks[from].instrs;
        let harmless = |instr: &Instr| match instr {
            Instr::Pure(_, Pure::Binary(Op::IsPrime | Op::Gcd | Op::Divisor | Op::DivisorCount, ..)) => false,
            other => matches!(other, Instr::Pure(..) | Instr::Heap(_, HeapOp::Load, _)),
        };
        let movable = instrs.len() <= most && instrs.iter().all(harmless);
        if movable {
            let moved = std::mem::take(instrs);
            self.blocks[to].instrs.extend(moved);
        }
        movable
    }

    pub fn mark(&self) -> Mark {
        Mark { history: self.history.len(), facts: self.facts.len() }
    }

    /// Forgets the work done and the facts learnt since `mark`, because some path to the next block skips it.
    pub fn release(&mut self, mark: Mark) {
        self.facts.truncate(mark.facts);
        for work in self.history.drain(mark.history.min(self.history.len())..) {
            self.done.remove(&work);
        }
    }

    fn once(&mut self, work: Work, write: impl FnOnce(&mut Builder) -> Operand) -> Operand {
        if let Some(&result) = self.done.get(&work) {
            return result;
        }
        let result = write(self);
        self.done.insert(work, result);
        self.history.push(work);
        result
    }

    pub fn register(&mut self, range: Interval) -> Reg {
        self.registers.push(Register { range, is_bit: false, source: None, pattern: None });
        self.registers.len() as Reg - 1
    }

    /// Writes an instruction that sets a new register.
    pub fn define(&mut self, range: Interval, instr: impl FnOnce(Reg) -> Instr) -> Operand {
        let to = self.register(range);
        self.push(instr(to));
        Operand::Reg(to)
    }

    pub fn range(&self, value: Operand) -> Interval {
        match value {
            Const(value) => Interval::only(value),
            Operand::Reg(reg) => self.registers[reg as usize].range,
        }
    }

    /// Records a range that holds for `value` wherever it is computed.
    pub fn assume(&mut self, value: Operand, range: Interval) -> Operand {
        if let Operand::Reg(reg) = value {
            self.registers[reg as usize].range = self.range(value).meet(range);
        }
        value
    }

    fn known(&self, value: Operand) -> Option<&Register> {
        if let Operand::Reg(reg) = value { Some(&self.registers[reg as usize]) } else { None }
    }

    fn is_bit(&self, value: Operand) -> bool {
        matches!(value, Const(0 | 1)) || self.known(value).is_some_and(|register| register.is_bit)
    }

    /// Whether it is 0 or 1 wherever it is used.
    pub fn is_flag(&self, value: Operand) -> bool {
        self.range(value).within(Interval::BOOL)
    }

    /// Whether a value is one of a few constants, chosen by a tree of selects no deeper than `depth`.
    fn is_choice(&self, value: Operand, depth: u32) -> bool {
        match self.source(value) {
            Some(Pure::Select(_, yes, no)) => {
                let is_leaf = |side: Operand| side.constant().is_some() || self.is_bit(side);
                depth > 0
                    && (is_leaf(yes) || is_leaf(no))
                    && [yes, no].iter().all(|&side| is_leaf(side) || self.is_choice(side, depth - 1))
            }
            _ => false,
        }
    }

    pub fn source(&self, value: Operand) -> Option<Pure> {
        self.known(value)?.source
    }

    pub fn pattern(&self, value: Operand) -> Option<Pattern> {
        self.known(value)?.pattern
    }

    pub fn set_pattern(&mut self, value: Operand, pattern: Pattern) -> Operand {
        // A register that is older than the word may be used where the word has not been computed.
        let (Pattern::Cell { word, .. } | Pattern::Test(Test { word, .. })) = pattern;
        if let Operand::Reg(reg) = value
            && !matches!(word, Operand::Reg(word) if word >= reg)
        {
            self.registers[reg as usize].pattern.get_or_insert(pattern);
        }
        value
    }

    pub fn pure(&mut self, source: Pure, range: Interval) -> Operand {
        if range.low == range.high {
            return Const(range.low);
        }
        self.once(Work::Pure(source), |builder| {
            builder.define(range, |to| Instr::Pure(to, source));
            let last = builder.registers.len() - 1;
            builder.registers[last].is_bit = match source {
                Pure::Binary(Op::Eq | Op::Ne | Op::Lt | Op::Le, ..) => true,
                Pure::Binary(Op::And, a, b) => builder.is_bit(a) || builder.is_bit(b),
                Pure::Binary(Op::Or | Op::Xor, a, b) | Pure::Select(_, a, b) => builder.is_bit(a) && builder.is_bit(b),
                _ => false,
            };
            builder.registers[last].source = Some(source);
            Operand::Reg(last as Reg)
        })
    }

    pub fn op(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        match (a, b) {
            (Const(a), Const(b)) => Const(op.apply(a, b)),
            (Const(_), _) if op.commutes() => self.op(op, b, a),
            _ => self.simplified(op, a, b).or_else(|| self.on_cells(op, a, b)).unwrap_or_else(|| self.plain(op, a, b)),
        }
    }

    pub fn plain(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        self.pure(Pure::Binary(op, a, b), Interval::of(op, self.range(a), self.range(b)))
    }

    fn simplified(&mut self, op: Op, a: Operand, b: Operand) -> Option<Operand> {
        let (x, y) = (self.range(a), self.range(b));
        let power_of_two = |n: i64| n > 0 && n.count_ones() == 1;
        Some(match (op, b) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr | Op::Sar, Const(0)) => a,
            (Op::Mul | Op::Div, Const(1)) | (Op::And, Const(-1)) => a,
            (Op::And | Op::Or | Op::Min | Op::Max, _) if a == b => a,
            (Op::Sub | Op::Xor | Op::Ne | Op::Lt, _) if a == b => Operand::ZERO,
            (Op::Eq | Op::Le, _) if a == b => Operand::ONE,
            (Op::Sub, Const(n)) => self.op(Op::Add, a, Const(n.wrapping_neg())),
            (Op::Add, Const(n)) => match self.source(a)? {
                Pure::Binary(Op::Add, inner, Const(m)) => {
                    let sum = self.op(Op::Add, inner, Const(n.wrapping_add(m)));
                    // The inner sum may have had a tighter range than its operands show.
                    if !self.range(sum).within(Interval::of(op, x, y)) {
                        return None;
                    }
                    sum
                }
                _ => return None,
            },
            (Op::And, Const(n)) if power_of_two(n.wrapping_add(1)) && x.within(Interval::new(0, n)) => a,
            (Op::Or, Const(1)) if x.within(Interval::BOOL) => b,
            (Op::Eq, Const(1)) | (Op::Ne, Const(0)) if x.within(Interval::BOOL) => a,
            (Op::Mod, _) if x.low >= 0 && x.high < y.low => a,
            // A step round a ring passes its end at most once.
            (Op::Mod, Const(n)) if !power_of_two(n) && x.low >= 0 && x.high / 2 < n => {
                let (within, wrapped) = (self.plain(Op::Lt, a, b), self.plain(Op::Add, a, Const(-n)));
                self.pure(Pure::Select(within, a, wrapped), Interval::new(0, n - 1))
            }
            (Op::Min, _) if x.high <= y.low => a,
            (Op::Min, _) if y.high <= x.low => b,
            (Op::Max, _) if x.high <= y.low => b,
            (Op::Max, _) if y.high <= x.low => a,
            (Op::Lt, _) if a == Operand::ZERO && y.within(Interval::BOOL) => b,
            // A comparison moves into a choice among constants, which leaves a condition on the cells that chose.
            (Op::Eq | Op::Ne | Op::Lt | Op::Le, _) if a.constant().or(b.constant()).is_some() => {
                let choice = [a, b].into_iter().find(|&side| self.is_choice(side, MAX_CHOICES))?;
                let Pure::Select(condition, yes, no) = self.source(choice)? else { return None };
                let [yes, no] =
                    [yes, no].map(|side| if choice == a { self.op(op, side, b) } else { self.op(op, a, side) });
                self.select(condition, yes, no)
            }
            _ => return None,
        })
    }

    /// `a and b`, where `b` means nothing unless `a` holds.
    pub fn both(&mut self, a: Operand, b: Operand) -> Operand {
        self.select(a, b, Operand::ZERO)
    }

    pub fn not(&mut self, value: Operand) -> Operand {
        match self.source(value) {
            Some(Pure::Binary(Op::Eq, a, b)) => self.op(Op::Ne, a, b),
            Some(Pure::Binary(Op::Ne, a, b)) => self.op(Op::Eq, a, b),
            Some(Pure::Binary(Op::Lt, a, b)) => self.op(Op::Le, b, a),
            Some(Pure::Binary(Op::Le, a, b)) => self.op(Op::Lt, b, a),
            Some(Pure::Binary(Op::Xor, a, Const(1))) => a,
            _ => self.op(Op::Xor, value, Operand::ONE),
        }
    }

    pub fn select(&mut self, condition: Operand, yes: Operand, no: Operand) -> Operand {
        let range = self.range(yes).hull(self.range(no));
        match (condition, yes, no) {
            (Const(0), ..) => no,
            (Const(_), ..) => yes,
            _ if yes == no => yes,
            (_, Const(1), _) if self.is_bit(no) => self.op(Op::Or, condition, no),
            (_, _, Const(0)) if range == Interval::BOOL => self.op(Op::And, condition, yes),
            _ if range == Interval::BOOL && no == condition => self.op(Op::And, condition, yes),
            _ if self.is_bit(yes) && self.is_bit(no) && self.not(no) == condition => self.op(Op::Or, no, yes),
            _ => {
                let condition = self.group_lines(condition);
                self.pure(Pure::Select(condition, yes, no), range)
            }
        }
    }

    /// The number of the lowest bit that is set in `word`, and the word without that bit.
    pub fn lowest_bit(&mut self, word: Operand) -> (Operand, Operand) {
        let (less_one, inverse) = (self.op(Op::Sub, word, Operand::ONE), self.op(Op::Xor, word, Const(-1)));
        let below = self.op(Op::And, less_one, inverse);
        (self.op(Op::Popcount, below, Operand::ZERO), self.op(Op::And, word, less_one))
    }

    pub fn bail_if(&mut self, condition: Operand) {
        if condition != Operand::ZERO {
            self.once(Work::BailIf(condition), |builder| {
                builder.push(Instr::BailIf(condition));
                builder.learn(condition, false);
                condition
            });
        }
    }

    /// A sum, difference or product that bails on overflow.
    pub fn checked(&mut self, op: Op, a: Operand, b: Operand) -> Operand {
        let (x, y) = (self.range(a), self.range(b));
        if Interval::exact(op, x, y).is_some() {
            return self.op(op, a, b);
        }
        let natural = op != Op::Sub && x.low >= 0 && y.low >= 0;
        let range = if natural { Interval::new(0, i64::MAX) } else { Interval::ALL };
        self.once(Work::Checked(op, a, b), |builder| builder.define(range, |to| Instr::Checked(to, op, a, b)))
    }

    /// `value`, after bailing unless it lies in `low..=high`.
    pub fn within(&mut self, value: Operand, low: Operand, high: Operand) -> Operand {
        let outside = [self.op(Op::Lt, value, low), self.op(Op::Lt, high, value)];
        if outside == [Operand::ZERO; 2] {
            return value;
        }
        let range = Interval::new(self.range(low).low, self.range(high).high);
        let proved = [self.proves_at_most(low, value), self.proves_at_most(value, high)];
        if proved.contains(&true) {
            // This is not recorded as done, because it may be hoisted to where the facts do not hold.
            outside
                .into_iter()
                .zip(proved)
                .filter(|(_, proved)| !proved)
                .for_each(|(outside, _)| self.bail_if(outside));
            return self.narrowed(value, range);
        }
        self.once(Work::Within(value, low, high), |builder| {
            outside.into_iter().for_each(|outside| builder.bail_if(outside));
            builder.narrowed(value, range)
        })
    }

    /// A copy of `value` for use where it is known to lie in `range`.
    pub fn narrowed(&mut self, value: Operand, range: Interval) -> Operand {
        let range = self.range(value).meet(range);
        if range == self.range(value) {
            value
        } else if range.low == range.high {
            Const(range.low)
        } else {
            // Adding 0 is a copy that may be hoisted, and that keeps its own range.
            let source = Pure::Binary(Op::Add, value, Operand::ZERO);
            let copy = self.define(range, |to| Instr::Pure(to, source));
            self.registers.last_mut().expect("it has just been defined").source = Some(source);
            copy
        }
    }
}
