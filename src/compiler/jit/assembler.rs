//! Lets a solving method write its own machine code around the instructions of the rules.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, F64X2, I8X16, I64, I64X2};
pub use cranelift_codegen::ir::{Block as Label, Value as Word};
use cranelift_codegen::ir::{Endianness, FuncRef, InstBuilder, MemFlagsData, Type};
pub use cranelift_frontend::Variable;

use super::Call;
use super::executable::Executable;
use super::translate::{Translator, UNCHANGING};
use crate::compiler::ir::interval::Interval;
use crate::compiler::ir::{Code, Data, Instr, Op, Operand, Reg};
use crate::game::Traits;

/// How many words a [`Routine`] takes.
pub const ARGUMENTS: usize = 4;

/// A function written with an [`Assembler`].
pub struct Routine(Executable);

impl Routine {
    /// `write` must end every block that it starts, and [`Assembler::bailed`] too.
    pub fn compile(code: &Code, write: impl FnOnce(&mut Assembler, [Word; ARGUMENTS])) -> Result<Routine, String> {
        if code.uses_heap() {
            return Err("the rules use the heap".into());
        }
        let executable = Executable::new(1 + ARGUMENTS, |builder, itself| {
            let translator = Translator::new(builder, code, 0, Traits::default());
            let entry = translator.builder.current_block().expect("the translator has begun a block");
            let arguments = std::array::from_fn(|at| translator.builder.block_params(entry)[1 + at]);
            write(&mut Assembler { translator, itself }, arguments);
        });
        executable.map(Routine)
    }

    /// # Safety
    /// The loads and stores that the routine was written with must be valid for these arguments.
    pub unsafe fn run(&self, data: &Data, [a, b, c, d]: [i64; ARGUMENTS]) -> i64 {
        type Entry = unsafe extern "C" fn(*mut Call, i64, i64, i64, i64) -> i64;
        // SAFETY: the function has this signature. The rules' own instructions read only `data`, at masked addresses.
        unsafe { std::mem::transmute::<*const u8, Entry>(self.0.entry())(&mut Call::new(data), a, b, c, d) }
    }
}

const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();
const LANES: MemFlagsData = MemFlagsData::new().with_endianness(Endianness::Little);

/// Two floating-point numbers in one vector register.
#[derive(Clone, Copy)]
pub struct Pair(Word);

#[derive(Clone, Copy)]
pub enum PairOp {
    Add,
    Mul,
    Div,
    Min,
    Max,
}

pub struct Assembler<'b, 'f> {
    translator: Translator<'b, 'f>,
    itself: FuncRef,
}

impl Assembler<'_, '_> {
    /// Writes an instruction of the rules that neither reads the position nor lists a move.
    pub fn instr(&mut self, instr: &Instr) {
        self.translator.instr(instr);
    }

    pub fn operand(&mut self, operand: Operand) -> Word {
        self.translator.get(operand)
    }

    pub fn range(&self, operand: Operand) -> Interval {
        self.translator.code.range(operand)
    }

    pub fn set_register(&mut self, register: Reg, value: Word) {
        self.translator.set(register, value);
    }

    /// Where the rules' instructions go when they bail.
    pub fn bailed(&self) -> Label {
        self.translator.bailed
    }

    pub fn constant(&mut self, value: i64) -> Word {
        self.operand(Operand::Const(value))
    }

    pub fn op(&mut self, op: Op, a: Word, b: Word) -> Word {
        self.translator.binary(op, a, b)
    }

    pub fn with(&mut self, op: Op, a: Word, constant: i64) -> Word {
        self.translator.with(op, a, constant)
    }

    /// The remainder of an unsigned number.
    pub fn remainder(&mut self, a: Word, divisor: i64) -> Word {
        let divisor = self.constant(divisor.max(1));
        self.translator.builder.ins().urem(a, divisor)
    }

    pub fn call(&mut self, function: extern "C" fn(i64, i64) -> i64, arguments: [Word; 2]) -> Word {
        self.translator.call_function(function as *const (), &arguments)
    }

    /// Whether `a > b` as unsigned numbers. Only for use as a condition.
    pub fn above(&mut self, a: Word, b: Word) -> Word {
        self.translator.builder.ins().icmp(IntCC::UnsignedGreaterThan, a, b)
    }

    pub fn select(&mut self, condition: Word, yes: Word, no: Word) -> Word {
        self.translator.builder.ins().select(condition, yes, no)
    }

    pub fn variable(&mut self, first: Word) -> Variable {
        let builder = &mut self.translator.builder;
        let variable = builder.declare_var(builder.func.dfg.value_type(first));
        builder.def_var(variable, first);
        variable
    }

    pub fn get(&mut self, variable: Variable) -> Word {
        self.translator.builder.use_var(variable)
    }

    pub fn set(&mut self, variable: Variable, value: Word) {
        self.translator.builder.def_var(variable, value);
    }

    pub fn label(&mut self) -> Label {
        self.translator.builder.create_block()
    }

    /// A label for code that seldom runs.
    pub fn cold_label(&mut self) -> Label {
        let label = self.label();
        self.translator.builder.set_cold_block(label);
        label
    }

    /// Starts the block at `label`. The block before must have been ended.
    pub fn place(&mut self, label: Label) {
        self.translator.builder.switch_to_block(label);
    }

    pub fn jump(&mut self, to: Label) {
        self.translator.builder.ins().jump(to, &[]);
    }

    pub fn branch(&mut self, condition: Word, yes: Label, no: Label) {
        self.translator.builder.ins().brif(condition, yes, &[], no, &[]);
    }

    pub fn jump_if(&mut self, condition: Word, to: Label) {
        self.translator.leave_if(condition, to);
    }

    pub fn finish(&mut self, result: Word) {
        self.translator.builder.ins().return_(&[result]);
    }

    /// Calls the routine that is being written.
    pub fn recurse(&mut self, [a, b, c, d]: [Word; ARGUMENTS]) -> Word {
        let Translator { builder, call, .. } = &mut self.translator;
        let call = builder.ins().call(self.itself, &[*call, a, b, c, d]);
        builder.inst_results(call)[0]
    }

    /// Loads an unsigned number of 1, 2, 4 or 8 bytes.
    pub fn load(&mut self, bytes: usize, address: Word, offset: usize) -> Word {
        let value = self.translator.builder.ins().load(integer(bytes), UNALIGNED, address, offset as i32);
        if bytes == 8 { value } else { self.translator.builder.ins().uextend(I64, value) }
    }

    /// Loads a word that is readable and unchanged from the start of the call to its end.
    pub fn load_unchanging(&mut self, address: Word, offset: usize) -> Word {
        self.translator.builder.ins().load(I64, UNCHANGING, address, offset as i32)
    }

    pub fn store(&mut self, bytes: usize, value: Word, address: Word, offset: usize) {
        let value = if bytes == 8 { value } else { self.translator.builder.ins().ireduce(integer(bytes), value) };
        self.translator.builder.ins().store(UNALIGNED, value, address, offset as i32);
    }

    pub fn pair(&mut self, [first, second]: [f64; 2]) -> Pair {
        let bytes = [first.to_le_bytes(), second.to_le_bytes()].concat();
        let constant = self.translator.builder.func.dfg.constants.insert(bytes.into());
        Pair(self.translator.builder.ins().vconst(F64X2, constant))
    }

    /// The nearest floating-point number to an integer, twice.
    pub fn pair_of(&mut self, integer: Word) -> Pair {
        let number = self.translator.builder.ins().fcvt_from_sint(F64, integer);
        Pair(self.translator.builder.ins().splat(F64X2, number))
    }

    /// Neither operand may hold a NaN.
    pub fn pair_op(&mut self, op: PairOp, Pair(a): Pair, Pair(b): Pair) -> Pair {
        let builder = &mut self.translator.builder;
        let (less, more) = match op {
            PairOp::Add => return Pair(builder.ins().fadd(a, b)),
            PairOp::Mul => return Pair(builder.ins().fmul(a, b)),
            PairOp::Div => return Pair(builder.ins().fdiv(a, b)),
            PairOp::Min => (a, b),
            PairOp::Max => (b, a),
        };
        // Cranelift makes one instruction of this, whereas its `fmin` and `fmax` spend several on NaNs.
        let take_first = builder.ins().fcmp(FloatCC::LessThan, less, more);
        let take_first = builder.ins().bitcast(F64X2, LANES, take_first);
        Pair(builder.ins().bitselect(take_first, a, b))
    }

    pub fn pair_abs(&mut self, Pair(pair): Pair) -> Pair {
        Pair(self.translator.builder.ins().fabs(pair))
    }

    pub fn pair_swapped(&mut self, Pair(pair): Pair) -> Pair {
        let builder = &mut self.translator.builder;
        let order = builder.func.dfg.immediates.push((8..16).chain(0..8).collect::<Vec<u8>>().into());
        let bytes = builder.ins().bitcast(I8X16, LANES, pair);
        let swapped = builder.ins().shuffle(bytes, bytes, order);
        Pair(builder.ins().bitcast(F64X2, LANES, swapped))
    }

    /// Flips every bit.
    pub fn pair_inverted(&mut self, Pair(pair): Pair) -> Pair {
        let builder = &mut self.translator.builder;
        let bits = builder.ins().bitcast(I64X2, LANES, pair);
        let inverted = builder.ins().bnot(bits);
        Pair(builder.ins().bitcast(F64X2, LANES, inverted))
    }

    pub fn pair_select(&mut self, condition: Word, Pair(yes): Pair, Pair(no): Pair) -> Pair {
        Pair(self.select(condition, yes, no))
    }

    pub fn pair_variable(&mut self, Pair(first): Pair) -> Variable {
        self.variable(first)
    }

    pub fn get_pair(&mut self, variable: Variable) -> Pair {
        Pair(self.get(variable))
    }

    pub fn set_pair(&mut self, variable: Variable, Pair(pair): Pair) {
        self.set(variable, pair);
    }

    pub fn load_pair(&mut self, address: Word, offset: usize) -> Pair {
        Pair(self.translator.builder.ins().load(F64X2, UNALIGNED, address, offset as i32))
    }

    pub fn store_pair(&mut self, Pair(pair): Pair, address: Word, offset: usize) {
        self.translator.builder.ins().store(UNALIGNED, pair, address, offset as i32);
    }
}

fn integer(bytes: usize) -> Type {
    Type::int_with_byte_size(bytes as u16).expect("an integer has 1, 2, 4 or 8 bytes")
}
