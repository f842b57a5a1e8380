//! Writes the code that solves one cell: the rules, with a lookup and a backup in place of each listed branch.

use ahash::AHashMap;

use super::accumulator::{Accumulator, Exits, accumulator};
use super::format::{Format, UNKNOWN};
use crate::compiler::ir::{Code, Edge, Exit, Instr, Op, Operand, Pure};
use crate::compiler::jit::assembler::{Assembler, Label, Variable, Word};

/// What differs between a bottom-up and a top-down kernel.
pub trait Lookup {
    /// A word of the position's key.
    fn input(&self, asm: &mut Assembler, word: usize) -> Word;

    /// The cell that an edge leads to, once it has a value. If there is a label for that, an edge back
    /// to the position itself goes there.
    fn child(&self, asm: &mut Assembler, edge: &Edge, itself: Option<Label>) -> Child;

    /// The address of the position's own cell.
    fn own(&self, asm: &mut Assembler) -> Word;
}

#[derive(Clone, Copy)]
pub struct Child {
    pub address: Word,
    /// See [`Format::state`].
    pub state: Word,
}

pub struct CellWriter<'a> {
    pub code: &'a Code,
    pub format: Format,
    /// The address of the table's stamps.
    pub stamps: Word,
    /// It is lowered in each round of a loop, and the code leaves for `exhausted` when it runs out.
    pub fuel: Variable,
    pub exhausted: Label,
    /// Where the code goes once it has stored a value, and when the value is too large for the format.
    pub solved: Label,
    pub overflow: Label,
    /// Stop at a winning move even outside loops, where the test is likely to be mispredicted.
    pub always_cut: bool,
}

impl CellWriter<'_> {
    /// Goes on from the current block. A cell with no value ends at [`Assembler::bailed`].
    pub fn write(&self, asm: &mut Assembler, lookup: &dyn Lookup) {
        let (start, decided) = (asm.label(), asm.label());
        let labels: Vec<Label> = self.code.blocks.iter().map(|_| asm.label()).collect();
        asm.jump(start);
        asm.place(start);
        let exits = Exits { unknown: asm.bailed(), overflow: self.overflow, restart: start };
        let accumulator = accumulator(asm, self.format, self.stamps, exits);
        let zero = asm.constant(0);
        let moved = asm.variable(zero);
        asm.jump(labels[0]);
        let may_cut = moves_settle_it(self.code);
        for (id, block) in self.code.blocks.iter().enumerate() {
            asm.place(labels[id]);
            let cut = (may_cut && (self.always_cut || in_loop(self.code, id))).then_some(decided);
            for instr in &block.instrs {
                match *instr {
                    Instr::Pure(to, Pure::Input(word)) => {
                        let input = lookup.input(asm, word);
                        asm.set_register(to, input);
                    }
                    Instr::Moved(to) => {
                        let moved = asm.get(moved);
                        asm.set_register(to, moved);
                    }
                    Instr::BeginMove => accumulator.end_move(asm),
                    Instr::Emit(ref edge) => self.branch(asm, lookup, &*accumulator, edge, cut),
                    Instr::EmitNothing => accumulator.nothing(asm),
                    _ => asm.instr(instr),
                }
                if matches!(instr, Instr::Emit(_) | Instr::EmitNothing) {
                    let one = asm.constant(1);
                    asm.set(moved, one);
                }
            }
            match block.exit {
                Exit::Jump(to) => asm.jump(labels[to]),
                Exit::Repeat(to) => {
                    let fuel = asm.get(self.fuel);
                    let fuel = asm.with(Op::Sub, fuel, 1);
                    asm.set(self.fuel, fuel);
                    asm.branch(fuel, labels[to], self.exhausted);
                }
                Exit::Branch(condition, yes, no) => {
                    let condition = asm.operand(condition);
                    asm.branch(condition, labels[yes], labels[no]);
                }
                Exit::Done => asm.jump(decided),
                Exit::End(ending) => {
                    let (ending, own) = (asm.operand(ending), lookup.own(asm));
                    accumulator.store_ending(asm, ending, own);
                    asm.jump(self.solved);
                }
                Exit::Bail => asm.jump(exits.unknown),
            }
        }
        asm.place(decided);
        accumulator.end_move(asm);
        let own = lookup.own(asm);
        accumulator.store(asm, own);
        asm.jump(self.solved);
    }

    fn branch(
        &self,
        asm: &mut Assembler,
        lookup: &dyn Lookup,
        into: &dyn Accumulator,
        edge: &Edge,
        cut: Option<Label>,
    ) {
        let certain = edge.odds == [Operand::ONE; 2];
        let may_stay = !matches!(self.format, Format::Integer { .. }) && !certain && edge.again != Operand::ZERO;
        let itself = may_stay.then(|| asm.cold_label());
        let child = lookup.child(asm, edge, itself);
        into.branch(asm, edge, child, cut);
        if let Some(itself) = itself {
            let after = asm.label();
            asm.jump(after);
            asm.place(itself);
            into.self_loop(asm, edge);
            asm.jump(after);
            asm.place(after);
        }
    }
}

impl Format {
    /// The address of the cell with this index.
    pub(super) fn address(self, asm: &mut Assembler, table: Word, index: Word) -> Word {
        let offset = asm.with(Op::Shl, index, self.bytes().ilog2().into());
        asm.op(Op::Add, table, offset)
    }

    /// The first word of a cell, and whether it shows that the cell has no value.
    pub(super) fn state(self, asm: &mut Assembler, address: Word) -> (Word, Word) {
        let (state, least) = (asm.load(self.bytes().min(8), address, 0), asm.constant(UNKNOWN + 1));
        (state, asm.above(least, state))
    }

    pub(super) fn mark_unknown(self, asm: &mut Assembler, address: Word) {
        let unknown = asm.constant(UNKNOWN);
        asm.store(self.bytes().min(8), unknown, address, 0);
    }
}

/// Blocks are in reverse postorder, so a loop's blocks lie between its head and its jump back.
pub fn in_loop(code: &Code, block: usize) -> bool {
    code.blocks[block..].iter().any(|later| matches!(later.exit, Exit::Repeat(head) if head <= block))
}

/// Whether a position that has a move is sure to be valued by its moves. An end rule that follows them could overrule a
/// winning one.
fn moves_settle_it(code: &Code) -> bool {
    let asks = |instr: &Instr| matches!(instr, Instr::Moved(_));
    let Some(mut block) = code.blocks.iter().find(|block| block.instrs.iter().any(asks)) else { return false };
    let mut known: AHashMap<Operand, i64> = AHashMap::new();
    let value = |known: &AHashMap<Operand, i64>, of: Operand| of.constant().or_else(|| known.get(&of).copied());
    for _ in 0..code.blocks.len() {
        for instr in &block.instrs {
            let result = match *instr {
                Instr::Moved(_) => Some(1),
                Instr::Copy(_, from) => value(&known, from),
                Instr::Pure(_, Pure::Select(condition, yes, no)) => {
                    value(&known, condition).and_then(|holds| value(&known, if holds != 0 { yes } else { no }))
                }
                Instr::Pure(_, Pure::Binary(op, a, b)) => match (op, value(&known, a), value(&known, b)) {
                    (_, Some(a), Some(b)) => Some(op.apply(a, b)),
                    (Op::And, Some(0), _) | (Op::And, _, Some(0)) => Some(0),
                    _ => None,
                },
                _ => None,
            };
            match (instr.written().map(Operand::Reg), result) {
                (Some(to), Some(result)) => drop(known.insert(to, result)),
                (Some(to), None) => drop(known.remove(&to)),
                (None, _) => {}
            }
        }
        block = &code.blocks[match block.exit {
            Exit::Jump(to) => to,
            Exit::Branch(condition, yes, no) if let Some(holds) = value(&known, condition) => {
                if holds != 0 {
                    yes
                } else {
                    no
                }
            }
            exit => return matches!(exit, Exit::Done),
        }];
    }
    false
}
