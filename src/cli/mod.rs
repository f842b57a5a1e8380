//! The command line: one file a command. This is the only code that prints.

mod console;
mod games;
mod native;
mod options;

use clap::{Parser, Subcommand};

use crate::diagnostic::{Error, Kind, Result};
use console::Console;

/// Write a game's rules in a dozen lines, and solve it exactly.
#[derive(Parser)]
#[command(name = "zug", version, after_help = "Example:\n  zug solve subtraction stones=21")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Native(native::Arguments),
    Games(games::Arguments),
}

impl Command {
    fn run(self, console: &mut Console) -> Result<Status> {
        match self {
            Command::Native(arguments) => native::run(arguments, console),
            Command::Games(arguments) => games::run(arguments, console),
        }
    }
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done = 0,
    /// A test, claim or comparison failed, or no pattern was found.
    Failed = 1,
    /// A mistake in the command, the rule file or the input.
    Mistake = 2,
    /// Memory or time ran out.
    Limit = 3,
}

impl Status {
    fn of(error: &Error) -> Status {
        match error.kind() {
            Kind::Warning => Status::Done,
            Kind::Failure => Status::Failed,
            Kind::Mistake | Kind::Fault => Status::Mistake,
            Kind::Limit => Status::Limit,
        }
    }
}

/// Runs the `zug` program on this process's arguments, and ends the process.
pub fn command_line() -> ! {
    let mut console = Console::default();
    match Cli::parse().command.run(&mut console) {
        Ok(status) => console::exit(status, ""),
        Err(error) => console::exit(Status::of(&error), &console.render(&error)),
    }
}
