//! Write a game's rules in a short file, and solve it exactly.
#![allow(dead_code, unused_imports)]

mod budget;

mod bundled;

mod cli;

mod check;

mod diagnostic;

mod interpret;

mod model;

mod native;

mod program;

mod reference;

mod syntax;

mod solve;

mod text;

mod value;

pub use cli::command_line;
