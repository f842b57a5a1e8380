//! Dynamic programming in machine code. The rules, the table lookups and the backup rule become one function, the
//! *kernel*, so no list of moves is ever made.
//!
//! A kernel runs [bottom-up](BottomUp), through a box in order, or [top-down](TopDown), as a memoized recursion.

mod accumulator;
mod bottom_up;
mod cell;
mod expectation;
mod format;
mod residue;
mod top_down;

use std::sync::{Arc, Mutex, PoisonError};

pub use bottom_up::BottomUp;
pub use format::Format;
pub use top_down::{Descent, TopDown};

use crate::compiler::ir::{Code, Instr};
use crate::compiler::jit::assembler::Routine;

/// Longer rules take longer to compile than a kernel is likely to save.
const MAX_INSTRUCTIONS: usize = 10_000;
/// How many rounds of the rules' loops one call may run, so that the caller can watch the clock.
const FUEL: i64 = 1 << 25;

/// The moves of a game, and the kernels that have been compiled from them.
pub struct Kernels {
    code: Code,
    /// `None` on a machine that has no compiler.
    compiled: Mutex<Vec<(Variant, Option<Arc<Routine>>)>>,
}

#[derive(PartialEq, Eq)]
enum Variant {
    BottomUp(Format, bottom_up::Loops),
    TopDown(Format),
}

impl Kernels {
    /// `None` for long rules, and for those that write to memory, which would not survive a recursive call.
    pub fn new(code: &Code) -> Option<Kernels> {
        let supported = |instr: &Instr| {
            use Instr::{BailIf, BeginMove, BeginRun, Checked, Copy, Emit, EmitNothing, EndRun, Moved, Pure};
            matches!(instr, Pure(..) | Checked(..) | Copy(..) | BailIf(_) | BeginRun { .. } | EndRun(_))
                || matches!(instr, BeginMove | Emit(_) | EmitNothing | Moved(_))
        };
        let fits =
            length(code) <= MAX_INSTRUCTIONS && code.blocks.iter().flat_map(|block| &block.instrs).all(supported);
        fits.then(|| Kernels { code: code.clone(), compiled: Mutex::default() })
    }

    /// Whether any kernel has been compiled.
    pub fn are_warm(&self) -> bool {
        !self.compiled.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    fn get(&self, variant: Variant) -> Option<Arc<Routine>> {
        let (code, mut kernels) = (&self.code, self.compiled.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some((_, kernel)) = kernels.iter().find(|(known, _)| *known == variant) {
            return kernel.clone();
        }
        let kernel = Routine::compile(code, |asm, arguments| match &variant {
            Variant::BottomUp(format, loops) => bottom_up::write(asm, arguments, code, *format, loops),
            Variant::TopDown(format) => top_down::write(asm, arguments, code, *format),
        });
        let kernel = kernel.ok().map(Arc::new);
        kernels.push((variant, kernel.clone()));
        kernel
    }
}

/// The number of instructions.
fn length(code: &Code) -> usize {
    code.blocks.iter().map(|block| block.instrs.len() + 1).sum()
}
