//! The options that several commands share.

use std::time::Duration;

use clap::Args;

use super::console::OBSERVER;
use crate::budget::{Budget, Limits, parse_bytes, parse_duration};
use crate::diagnostic::Result;

#[derive(Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Stop at this much memory, such as 4G [default: most of what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory: Option<u64>,
    /// Stop after this long, such as 60s
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
}

impl LimitOptions {
    /// Starts the clock. A command calls it once.
    pub fn budget(&self) -> Result<Budget> {
        let limits = Limits { threads: self.threads.map(usize::from), memory: self.memory, time: self.timeout };
        Budget::new(limits, Some(OBSERVER))
    }
}
