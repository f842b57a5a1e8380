//! What compiled code calls at run time: the heap, and the routines that its host provides.

mod fragment;
mod heap;

pub use fragment::{Fragment, Input, RulesRuntime};
pub use heap::{Heap, Memory};

use crate::compiler::ir::record::is_scalar;
use crate::language::program::{GlobalId, Query, Read, Type};
use crate::support::diagnostic::Span;

/// Something that compiled code has done for it. Moves use only [`Routine::Interpret`].
#[derive(Debug)]
pub enum Routine {
    /// Takes the records of the inputs, and gives the address of those of the outputs.
    Interpret(Fragment),
    /// Gives the address of a parameter's or a constant's record, and leaves that in the global's heap word.
    Global(GlobalId),
    /// Checks the parameters that have been read so far, and sets [`Heap::BOUND`].
    Bind,
    /// Takes the records of the lengths and the limits. Gives a scalar, and otherwise the address of the record.
    Read(Reading),
    WriteWords(String),
    /// Takes a record, and prints it with this character after it.
    Write(Type, Option<char>),
    /// Takes the record of each state, and the mover. Gives the answer's word if it is a scalar or a set of
    /// outcomes, and otherwise the address of its record.
    Ask(Query, Type, Span),
}

#[derive(Debug)]
pub struct Reading {
    pub read: Read,
    pub ty: Type,
    /// The code uses the value, and the host needs it only to interpret something.
    pub is_held: bool,
    /// It has no promise, and no limits other than scalars on its items.
    pub is_plain: bool,
}

impl Reading {
    pub fn new(read: &Read, ty: &Type, is_held: bool) -> Reading {
        let is_plain = read.promise.is_none()
            && read.length_limits.is_empty()
            && read.limits.iter().all(|(low, high)| is_scalar(&low.ty) && is_scalar(&high.ty));
        Reading { read: read.clone(), ty: ty.clone(), is_held, is_plain }
    }
}

/// The host of compiled code. `None` makes the code bail.
pub trait Runtime {
    /// Runs the routine with this number.
    fn call(&mut self, routine: usize, arguments: &[i64], memory: &mut Memory) -> Option<i64>;

    /// Whether code that has run for long may go on.
    fn refuel(&mut self) -> bool;
}
