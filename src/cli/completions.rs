//! `zug completions`: a script that completes commands and options.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Console, Status};

/// Print a completion script for a shell
#[derive(Args)]
#[command(after_help = "Example:\n  zug completions bash > ~/.local/share/bash-completion/completions/zug")]
pub struct Arguments {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Status {
    clap_complete::generate(arguments.shell, &mut Cli::command(), "zug", console);
    Status::Done
}
