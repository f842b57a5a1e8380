//! A checked program to machine code: encode positions, lower to IR, optimise, and generate code.

pub mod encoding;
pub mod ir;
pub mod jit;
pub mod lower;
pub mod passes;
pub mod rewrite;
pub mod runtime;
