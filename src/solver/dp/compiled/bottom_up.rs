//! Nested loops in machine code that solve the cells of a box in order. The table is a ring, which is only as long as
//! the moves reach back.

use std::mem::offset_of;
use std::sync::Arc;

use super::accumulator::{Exits, accumulator};
use super::cell::{CellWriter, Child, Lookup, in_loop};
use super::format::{Format, Table};
use super::{FUEL, Kernels, Variant, length};
use crate::compiler::ir::{Code, Data, Edge, Instr, Op, Operand, Pure};
use crate::compiler::jit::assembler::{ARGUMENTS, Assembler, Label, Variable, Word};
use crate::game::{GameValue, Outcome};
use crate::solver::dp::MAX_COORDINATES;
use crate::solver::dp::dp_box::{Derived, DpBox};
use crate::solver::dp::invariant::Invariant;
use crate::solver::dp::table::{Cell, Restart};
use crate::solver::dp::trace::UNFENCED;
use crate::support::budget::Budget;

/// About how many instructions one call runs outside the rules' own loops.
const INSTRUCTIONS_PER_CALL: usize = 1 << 28;

/// Why a kernel has stopped short.
const EXHAUSTED: i64 = 1;
const OVERFLOW: i64 = 2;
const OUT_OF_REACH: i64 = 3;

/// What a kernel reads and writes besides its table. It takes this, the indices to start at and to stop before, and
/// fuel. It returns the index that it has got to.
#[repr(C)]
#[derive(Default)]
struct State {
    cells: i64,
    stamps: i64,
    mask: i64,
    /// By coordinate.
    axes: [Axis; MAX_COORDINATES],
    status: i64,
    /// How many cells back the move that was out of reach goes.
    distance: i64,
    /// A cell for each outcome with which a move can end play.
    endings: [[u64; 4]; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Axis {
    start: i64,
    low: i64,
    /// `high - low`.
    span: i64,
    /// How the index changes when the coordinate goes up by 1.
    stride: i64,
}

/// What a kernel assumes about its box.
#[derive(Clone, PartialEq, Eq)]
pub struct Loops {
    /// Each coordinate and its direction, from the outermost loop inwards.
    order: Vec<(usize, i64)>,
    /// For each coordinate, whether the rules allow values outside the box.
    fenced: Vec<bool>,
    /// Its coordinate has no loop, and its axis has its value in place of a start.
    invariant: Option<Invariant>,
    /// The word of a key that says whether a move has ended play.
    ended: Option<usize>,
}

pub struct BottomUp {
    kernels: Arc<Kernels>,
    table: Table,
    loops: Loops,
    one_player: bool,
    /// The ring grows to this many cells, and then wraps round.
    most: usize,
    /// How many cells are solved.
    pub solved: i64,
    /// Whether the kernel may stop listing a position's moves before the last.
    pub cuts: bool,
}

impl BottomUp {
    /// A table that outgrows `rolling` bytes keeps only the cells that moves still reach.
    pub fn new(
        kernels: Arc<Kernels>,
        dp_box: &DpBox,
        ended: Option<usize>,
        (format, one_player): (Format, bool),
        rolling: Option<usize>,
        budget: &Budget,
    ) -> Option<BottomUp> {
        let order = dp_box.digits.iter().map(|digit| (digit.coordinate, digit.sign)).collect();
        let fenced = dp_box.bounds.iter().map(|&bounds| bounds != UNFENCED).collect();
        let loops = Loops { order, fenced, invariant: dp_box.derived.map(|derived| derived.invariant), ended };
        // A single row is often asked about at many places, and is swept again if one has left the window.
        let spare: usize = if dp_box.digits.len() == 1 { 16 } else { 1 };
        let most = rolling.map_or(usize::MAX, |bytes| (spare * bytes / format.bytes()).next_power_of_two().max(2));
        let cuts = (0..kernels.code.blocks.len()).any(|block| in_loop(&kernels.code, block));
        Some(BottomUp { kernels, table: Table::new(format, 2, budget).ok()?, loops, one_player, most, solved: 0, cuts })
    }

    /// A cell that has been solved.
    #[inline]
    pub fn cell(&self, index: i64) -> Cell<GameValue> {
        if self.solved - index > self.table.cells as i64 {
            return Cell::Dropped;
        }
        self.table.get(index as usize, self.one_player).map_or(Cell::Unknown, Cell::Known)
    }

    /// Solves the cells up to and including `goal`, or as many as take a fraction of a second.
    pub fn advance(&mut self, goal: i64, dp_box: &DpBox, data: &Data, budget: &Budget) -> Result<(), Restart> {
        while self.solved <= goal {
            budget.poll()?;
            let variant = Variant::BottomUp(self.table.format, self.loops.clone());
            let kernel = self.kernels.get(variant).ok_or(Restart::Wasteful)?;
            let stop = (goal + 1).min(self.solved + (INSTRUCTIONS_PER_CALL / length(&self.kernels.code)) as i64);
            let needed = (goal as usize + 1).next_power_of_two().min(self.most);
            if needed > self.table.cells {
                self.table.grow(needed, budget)?;
            }
            let mut point = vec![0; dp_box.bounds.len()];
            dp_box.point(self.solved, &mut point);
            let [cells, stamps] = self.table.addresses();
            let mut state = State { cells, stamps, mask: self.table.cells as i64 - 1, ..State::default() };
            for digit in &dp_box.digits {
                let (start, span) = (point[digit.coordinate], digit.size - 1);
                let low = digit.origin.min(digit.origin + span * digit.sign);
                state.axes[digit.coordinate] = Axis { start, low, span, stride: digit.stride * digit.sign };
            }
            if let Some(Derived { invariant, value, low, high }) = dp_box.derived {
                state.axes[invariant.coordinate] = Axis { start: value, low, span: high - low, stride: 0 };
            }
            // SAFETY: the kernel masks each index to the table, which has the format that it was compiled for.
            let reached = unsafe { kernel.run(data, [&raw mut state as i64, self.solved, stop, FUEL]) };
            let progress = reached - std::mem::replace(&mut self.solved, reached);
            budget.count(progress as u64);
            let format = match state.status {
                OUT_OF_REACH if state.distance <= 0 => {
                    dp_box.point(reached, &mut point);
                    return Err(Restart::Disorder(point));
                }
                OUT_OF_REACH => {
                    self.most = self.most.max((state.distance as usize).saturating_mul(2).next_power_of_two());
                    self.table.format
                }
                OVERFLOW => self.table.format.widened().ok_or(Restart::Wasteful)?,
                EXHAUSTED if progress == 0 => return Err(Restart::Wasteful),
                _ => break,
            };
            (self.table, self.solved) = (Table::new(format, 2, budget)?, 0);
        }
        Ok(())
    }

    pub fn describe(&self) -> String {
        let window = format!(", a rolling window of {} cells", self.table.cells);
        let rolled = self.solved > self.table.cells as i64;
        let cells = if matches!(self.table.format, Format::Residues { .. }) { "residues" } else { "cells" };
        format!("compiled loops over {}-byte {cells}{}", self.table.format.bytes(), if rolled { &window } else { "" })
    }
}

struct Sweep<'a> {
    code: &'a Code,
    format: Format,
    loops: &'a Loops,
    state: Word,
    index: Variable,
    /// By coordinate: the loops' counters, and their values in the current cell.
    point: Vec<Variable>,
    here: Vec<Word>,
    distance: Variable,
    out_of_reach: Label,
}

impl Sweep<'_> {
    fn axis(&self, asm: &mut Assembler, coordinate: usize, field: usize) -> Word {
        asm.load_unchanging(self.state, offset_of!(State, axes) + coordinate * size_of::<Axis>() + field)
    }

    /// The first and the last value of a coordinate in its loop.
    fn ends(&self, asm: &mut Assembler, (coordinate, sign): (usize, i64)) -> (Word, Word) {
        let [low, span] =
            [offset_of!(Axis, low), offset_of!(Axis, span)].map(|field| self.axis(asm, coordinate, field));
        let high = asm.op(Op::Add, low, span);
        if sign > 0 { (low, high) } else { (high, low) }
    }

    fn address(&self, asm: &mut Assembler, index: Word) -> Word {
        let [cells, mask] =
            [offset_of!(State, cells), offset_of!(State, mask)].map(|at| asm.load_unchanging(self.state, at));
        let slot = asm.op(Op::And, index, mask);
        self.format.address(asm, cells, slot)
    }

    fn ending(&self, asm: &mut Assembler, outcome: i64) -> Word {
        asm.with(Op::Add, self.state, offset_of!(State, endings) as i64 + outcome * size_of::<[u64; 4]>() as i64)
    }

    /// Leaves the cell unknown unless a value of a coordinate lies in the box.
    fn require_inside(&self, asm: &mut Assembler, coordinate: usize, value: Word) {
        let [low, span] = [offset_of!(Axis, low), offset_of!(Axis, span)].map(|at| self.axis(asm, coordinate, at));
        let within = asm.op(Op::Sub, value, low);
        let outside = asm.above(within, span);
        asm.jump_if(outside, asm.bailed());
    }

    /// By how much a point falls short of the invariant's value.
    fn shortfall(&self, asm: &mut Assembler, invariant: Invariant, point: &[Word]) -> Word {
        let mut rest = self.axis(asm, invariant.coordinate, offset_of!(Axis, start));
        // With the innermost coordinate last, the others are summed outside its loop.
        for coordinate in [invariant.coordinate].into_iter().chain(self.loops.order.iter().map(|digit| digit.0)) {
            let term = asm.with(Op::Mul, point[coordinate], invariant.weights[coordinate]);
            rest = asm.op(Op::Sub, rest, term);
        }
        asm.with(Op::And, rest, invariant.mask())
    }

    /// Gives the coordinate that has no loop its value in the current cell.
    fn derive(&mut self, asm: &mut Assembler, invariant: Invariant) {
        let low = self.axis(asm, invariant.coordinate, offset_of!(Axis, low));
        self.here[invariant.coordinate] = low;
        let shortfall = self.shortfall(asm, invariant, &self.here);
        self.here[invariant.coordinate] = asm.op(Op::Add, low, shortfall);
        self.require_inside(asm, invariant.coordinate, self.here[invariant.coordinate]);
    }

    /// Leaves the cell unknown if an edge breaks the invariant.
    fn require_invariant(&self, asm: &mut Assembler, invariant: Invariant, edge: &Edge) {
        let key: &[Operand] = &edge.key[..self.here.len()];
        let step: Option<Vec<i64>> = key.iter().enumerate().map(|(word, &to)| offset(self.code, to, word)).collect();
        if step.is_none_or(|step| invariant.value(&step) != 0) {
            let child: Vec<Word> = key.iter().map(|&to| asm.operand(to)).collect();
            let shortfall = self.shortfall(asm, invariant, &child);
            asm.jump_if(shortfall, asm.bailed());
        }
    }

    /// How many cells back an edge goes. A child outside the box leaves the cell unknown.
    fn distance(&self, asm: &mut Assembler, edge: &Edge) -> Word {
        let mut distance = asm.constant(0);
        for (place, &(coordinate, sign)) in self.loops.order.iter().enumerate() {
            let (target, offset) =
                (asm.operand(edge.key[coordinate]), offset(self.code, edge.key[coordinate], coordinate));
            if self.loops.fenced[coordinate] && offset != Some(0) {
                self.require_inside(asm, coordinate, target);
            }
            // A constant change lets the distance be computed outside the loops.
            let own = self.here[coordinate];
            let fall = match offset {
                Some(offset) => asm.constant(offset.wrapping_neg()),
                None => asm.op(Op::Sub, own, target),
            };
            let innermost = place + 1 == self.loops.order.len();
            let stride =
                if innermost { asm.constant(sign) } else { self.axis(asm, coordinate, offset_of!(Axis, stride)) };
            let cells = asm.op(Op::Mul, fall, stride);
            distance = asm.op(Op::Add, distance, cells);
        }
        distance
    }
}

impl Lookup for Sweep<'_> {
    fn input(&self, asm: &mut Assembler, word: usize) -> Word {
        self.here.get(word).copied().unwrap_or_else(|| asm.constant(0))
    }

    fn child(&self, asm: &mut Assembler, edge: &Edge, itself: Option<Label>) -> Child {
        let address = match self.loops.ended.map_or(Operand::ZERO, |word| edge.key[word]) {
            Operand::Const(0) => {
                if let Some(invariant) = self.loops.invariant {
                    self.require_invariant(asm, invariant, edge);
                }
                let distance = self.distance(asm, edge);
                if let Some(itself) = itself {
                    let same = asm.with(Op::Eq, distance, 0);
                    asm.jump_if(same, itself);
                }
                let (gap, mask) =
                    (asm.with(Op::Sub, distance, 1), asm.load_unchanging(self.state, offset_of!(State, mask)));
                let (within_ring, next) = (asm.above(mask, gap), asm.label());
                asm.set(self.distance, distance);
                asm.branch(within_ring, next, self.out_of_reach);
                asm.place(next);
                let index = asm.get(self.index);
                let index = asm.op(Op::Sub, index, distance);
                self.address(asm, index)
            }
            Operand::Const(mark @ 1..=3) => self.ending(asm, mark - 1),
            _ => {
                // Lowering gives every edge a constant mark.
                let always = asm.constant(1);
                asm.jump_if(always, asm.bailed());
                self.ending(asm, 0)
            }
        };
        let (state, missing) = self.format.state(asm, address);
        asm.jump_if(missing, asm.bailed());
        Child { address, state }
    }

    fn own(&self, asm: &mut Assembler) -> Word {
        let index = asm.get(self.index);
        self.address(asm, index)
    }
}

/// The constant by which `value` exceeds a word of the position's key, if it is plain that there is one.
fn offset(code: &Code, value: Operand, word: usize) -> Option<i64> {
    let instrs = code.blocks.iter().flat_map(|block| &block.instrs);
    let mut writers = instrs.filter(|instr| instr.written().map(Operand::Reg) == Some(value));
    let (op, from, constant) = match *writers.next().filter(|_| writers.next().is_none())? {
        Instr::Pure(_, Pure::Input(input)) => return (input == word).then_some(0),
        Instr::Copy(_, from) => (Op::Add, from, 0),
        Instr::Pure(_, Pure::Binary(op @ (Op::Add | Op::Sub), from, Operand::Const(constant)))
        | Instr::Checked(_, op @ (Op::Add | Op::Sub), from, Operand::Const(constant)) => (op, from, constant),
        _ => return None,
    };
    Some(op.apply(offset(code, from, word)?, constant))
}

pub fn write(asm: &mut Assembler, arguments: [Word; ARGUMENTS], code: &Code, format: Format, loops: &Loops) {
    let [state, start, stop, fuel] = arguments;
    let [row, cell, solved, row_done, leave] = [(); 5].map(|()| asm.label());
    let [exhausted, overflow, out_of_reach] = [(); 3].map(|()| asm.cold_label());
    let (index, distance, fuel) = (asm.variable(start), asm.variable(start), asm.variable(fuel));
    let mut sweep =
        Sweep { code, format, loops, state, index, point: Vec::new(), here: Vec::new(), distance, out_of_reach };
    for coordinate in 0..loops.fenced.len() {
        let start = sweep.axis(asm, coordinate, offset_of!(Axis, start));
        sweep.point.push(asm.variable(start));
    }
    let stamps = asm.load_unchanging(state, offset_of!(State, stamps));
    for outcome in Outcome::ALL.into_iter().filter(|_| loops.ended.is_some()) {
        let (next, ending, address) = (asm.label(), asm.constant(outcome as i64), sweep.ending(asm, outcome as i64));
        let exits = Exits { unknown: next, overflow: next, restart: next };
        accumulator(asm, format, stamps, exits).store_ending(asm, ending, address);
        asm.jump(next);
        asm.place(next);
    }
    asm.jump(row);

    asm.place(row);
    let (&inner, outer) = loops.order.split_last().expect("a box has a coordinate");
    let ((first, last), at, row_start) = (sweep.ends(asm, inner), asm.get(sweep.point[inner.0]), asm.get(index));
    let ahead = asm.op(Op::Sub, last, at);
    let ahead = asm.with(Op::Mul, ahead, inner.1);
    let row_last = asm.op(Op::Add, row_start, ahead);
    let row_end = asm.with(Op::Add, row_last, 1);
    let row_end = asm.op(Op::Min, row_end, stop);
    // Read in the inner loop, the outer counters would seem to change in it.
    sweep.here = sweep.point.iter().map(|&counter| asm.get(counter)).collect();
    asm.jump(cell);

    asm.place(cell);
    sweep.here[inner.0] = asm.get(sweep.point[inner.0]);
    if let Some(invariant) = loops.invariant {
        sweep.derive(asm, invariant);
    }
    CellWriter { code, format, stamps, fuel, exhausted, solved, overflow, always_cut: false }.write(asm, &sweep);
    asm.place(asm.bailed());
    let own = sweep.own(asm);
    format.mark_unknown(asm, own);
    asm.jump(solved);

    asm.place(solved);
    step(asm, sweep.point[inner.0], inner.1);
    let next = step(asm, index, 1);
    let more = asm.op(Op::Lt, next, row_end);
    asm.branch(more, cell, row_done);

    asm.place(row_done);
    let finished = asm.op(Op::Le, stop, next);
    asm.jump_if(finished, leave);
    outer.iter().for_each(|&(coordinate, _)| asm.set(sweep.point[coordinate], sweep.here[coordinate]));
    asm.set(sweep.point[inner.0], first);
    for &(coordinate, sign) in outer.iter().rev() {
        let ((first, last), at) = (sweep.ends(asm, (coordinate, sign)), asm.get(sweep.point[coordinate]));
        step(asm, sweep.point[coordinate], sign);
        let more = asm.op(Op::Ne, at, last);
        asm.jump_if(more, row);
        asm.set(sweep.point[coordinate], first);
    }
    asm.jump(leave);

    for (label, status) in [(exhausted, EXHAUSTED), (overflow, OVERFLOW), (out_of_reach, OUT_OF_REACH)] {
        asm.place(label);
        if status == OUT_OF_REACH {
            let distance = asm.get(distance);
            asm.store(8, distance, state, offset_of!(State, distance));
        }
        let status = asm.constant(status);
        asm.store(8, status, state, offset_of!(State, status));
        asm.jump(leave);
    }
    asm.place(leave);
    let reached = asm.get(index);
    asm.finish(reached);
}

fn step(asm: &mut Assembler, variable: Variable, by: i64) -> Word {
    let old = asm.get(variable);
    let new = asm.with(Op::Add, old, by);
    asm.set(variable, new);
    new
}
