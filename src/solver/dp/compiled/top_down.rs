//! Memoized recursion in machine code, over a table with a cell for every key. It needs no order of the positions and
//! visits only those that matter. It gives up at a cycle or where the rules bail.
//!
//! The recursion runs on the machine's stack up to a fixed depth. There it unwinds, and the positions that were being
//! solved wait in a list, to be started again one by one.

use std::mem::offset_of;

use super::cell::{CellWriter, Child, Lookup};
use super::format::{Format, Table};
use super::{FUEL, Kernels, Variant, length};
use crate::compiler::ir::{Code, Data, Edge, Op};
use crate::compiler::jit::assembler::{ARGUMENTS, Assembler, Label, Variable, Word};
use crate::game::GameValue;
use crate::solver::memory::make_room;
use crate::support::budget::Budget;
use crate::support::diagnostic::Result;

/// The most of the machine's stack that the recursion takes.
const STACK_BYTES: usize = 256 << 10;
/// What a call takes of it, besides a word for each instruction at most.
const FRAME_BYTES: usize = 256;
/// A cell counts as this many rounds of a loop.
const CELL_FUEL: i64 = 16;

/// A kernel returns the fuel that is left, or one of these.
const SUSPENDED: i64 = -1;
const FAILED: i64 = -2;
const OVERFLOW: i64 = -3;
const CYCLE: i64 = -4;

/// What a kernel reads and writes besides its table. It takes this, a key, the depth that it may go to, and fuel.
#[repr(C)]
struct State {
    cells: i64,
    stamps: i64,
    mask: usize,
    /// Where the next key is written while the recursion unwinds.
    unwound: *mut u64,
    solved: u64,
}

pub struct TopDown {
    table: Table,
    one_player: bool,
    /// The positions that the recursion has unwound from.
    waiting: Vec<u64>,
}

pub enum Descent {
    Solved(GameValue),
    /// The rules bail at this key.
    Failed(u64),
    Cycle,
}

impl TopDown {
    pub fn new(format: Format, bits: u32, one_player: bool, budget: &Budget) -> Result<TopDown> {
        Ok(TopDown { table: Table::new(format, 1 << bits, budget)?, one_player, waiting: Vec::new() })
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<GameValue> {
        self.table.get(key as usize, self.one_player)
    }

    /// The code must have keys of the bits that the table was made for.
    pub fn solve(&mut self, kernels: &Kernels, data: &Data, key: u64, budget: &Budget) -> Result<Descent> {
        let Some(kernel) = kernels.get(Variant::TopDown(self.table.format)) else {
            return Ok(Descent::Failed(key));
        };
        let depth = (STACK_BYTES / (FRAME_BYTES + 8 * length(&kernels.code))).max(2);
        let waiting = &mut self.waiting;
        waiting.clear();
        waiting.push(key);
        while let Some(next) = waiting.pop() {
            budget.poll()?;
            make_room(waiting, depth + 1, budget)?;
            let ([cells, stamps], before) = (self.table.addresses(), waiting.len());
            let free = waiting.spare_capacity_mut().as_mut_ptr().cast::<u64>();
            let mut state = State { cells, stamps, mask: self.table.cells - 1, unwound: free, solved: 0 };
            // SAFETY: the kernel masks each index to the table, which has the format that it was compiled for. Each
            // of its at most `depth + 1` nested calls writes at most one key, and there is room for those.
            let status = unsafe {
                let arguments = [&raw mut state as i64, (next as usize & state.mask) as i64, depth as i64, FUEL];
                let status = kernel.run(data, arguments);
                waiting.set_len(before + state.unwound.offset_from_unsigned(free));
                status
            };
            budget.count(state.solved);
            let stalled = status == SUSPENDED && state.solved == 0 && waiting.len() == before + 1;
            if let (OVERFLOW, Some(wider)) = (status, self.table.format.widened()) {
                let cells = std::mem::replace(&mut self.table, Table::new(wider, 1, budget)?).cells;
                self.table = Table::new(wider, cells, budget)?;
                return self.solve(kernels, data, key, budget);
            } else if status == CYCLE {
                return Ok(Descent::Cycle);
            } else if stalled || status < SUSPENDED {
                return Ok(Descent::Failed(waiting[before]));
            }
            waiting[before..].reverse();
        }
        Ok(self.get(key).map_or(Descent::Failed(key), Descent::Solved))
    }
}

struct Recursion {
    format: Format,
    state: Word,
    key: Word,
    depth: Word,
    /// The fuel that is left, or the status with which the recursion unwinds.
    fuel: Variable,
    unwind: Label,
    cycle: Label,
}

impl Recursion {
    fn address(&self, asm: &mut Assembler, key: Word) -> Word {
        let cells = asm.load_unchanging(self.state, offset_of!(State, cells));
        self.format.address(asm, cells, key)
    }

    /// Adds to a field of the state, and returns what it was.
    fn advance(&self, asm: &mut Assembler, field: usize, by: i64) -> Word {
        let old = asm.load(8, self.state, field);
        let new = asm.with(Op::Add, old, by);
        asm.store(8, new, self.state, field);
        old
    }
}

impl Lookup for Recursion {
    fn input(&self, _: &mut Assembler, _: usize) -> Word {
        self.key
    }

    fn child(&self, asm: &mut Assembler, edge: &Edge, itself: Option<Label>) -> Child {
        let (key, mask) = (asm.operand(edge.key[0]), asm.load_unchanging(self.state, offset_of!(State, mask)));
        let key = asm.op(Op::And, key, mask);
        let address = self.address(asm, key);
        let (descend, solved, (begun, missing)) = (asm.cold_label(), asm.label(), self.format.state(asm, address));
        asm.branch(missing, descend, solved);
        asm.place(descend);
        if let Some(itself) = itself {
            let same = asm.op(Op::Eq, key, self.key);
            asm.jump_if(same, itself);
        }
        asm.jump_if(begun, self.cycle);
        let (depth, fuel) = (asm.with(Op::Sub, self.depth, 1), asm.get(self.fuel));
        let status = asm.recurse([self.state, key, depth, fuel]);
        asm.set(self.fuel, status);
        let stopped = asm.with(Op::Lt, status, 0);
        asm.branch(stopped, self.unwind, solved);
        asm.place(solved);
        Child { address, state: self.format.state(asm, address).0 }
    }

    fn own(&self, asm: &mut Assembler) -> Word {
        self.address(asm, self.key)
    }
}

pub fn write(asm: &mut Assembler, [state, key, depth, fuel]: [Word; ARGUMENTS], code: &Code, format: Format) {
    let (solved, [unwind, exhausted, overflow, cycle]) = (asm.label(), [(); 4].map(|()| asm.cold_label()));
    let left = asm.with(Op::Sub, fuel, CELL_FUEL);
    let fuel = asm.variable(left);
    let recursion = Recursion { format, state, key, depth, fuel, unwind, cycle };

    // The mark stays until the cell is solved, so a move to a marked cell closes a cycle.
    let own = recursion.own(asm);
    format.mark_unknown(asm, own);
    for allowance in [depth, left] {
        let spent = asm.with(Op::Le, allowance, 0);
        asm.jump_if(spent, exhausted);
    }
    let stamps = asm.load_unchanging(state, offset_of!(State, stamps));
    CellWriter { code, format, stamps, fuel, exhausted, solved, overflow, always_cut: true }.write(asm, &recursion);

    asm.place(solved);
    recursion.advance(asm, offset_of!(State, solved), 1);
    let left = asm.get(fuel);
    asm.finish(left);

    for (label, status) in [(exhausted, SUSPENDED), (asm.bailed(), FAILED), (overflow, OVERFLOW), (cycle, CYCLE)] {
        asm.place(label);
        let status = asm.constant(status);
        asm.set(fuel, status);
        asm.jump(unwind);
    }
    asm.place(unwind);
    let slot = recursion.advance(asm, offset_of!(State, unwound), 8);
    asm.store(8, key, slot, 0);
    let status = asm.get(fuel);
    asm.finish(status);
}
