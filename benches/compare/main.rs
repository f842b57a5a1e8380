//! `cargo bench` times zug beside hand-written C++, checks the answers, and prints Markdown tables.
//!
//! `cargo bench -- NAME...` runs only those workloads, methods or groups: `seeds`, `kinds`, `boards`, `search`,
//! `contest`, `unseen`, `insight` and `scale`. It fails on a wrong answer, but not on a missed target, since timings vary.

mod contest;
mod run;
mod scale;
mod unseen;
mod versus;
mod workloads;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// These groups run only when they are named, as zug takes very long over some of their problems.
const SLOW: [&str; 2] = ["unseen", "insight"];

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn main() -> ExitCode {
    let (flags, only): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    // `cargo test --all-targets` runs this too, without the flag and unoptimised.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let (mut workloads, mut ladders) = (workloads::workloads(), Vec::from(scale::LADDERS));
    let names =
        workloads.iter().map(|work| [work.group, work.name]).chain(ladders.iter().map(|it| ["scale", it.method]));
    let mut known: Vec<&str> = names.flatten().collect();
    if let Some(unknown) = only.iter().find(|name| !known.contains(&name.as_str())) {
        known.sort_unstable();
        known.dedup();
        eprintln!("error: there is no workload or group `{unknown}`; there are {}", known.join(", "));
        return ExitCode::FAILURE;
    }
    let chosen = |names: [&str; 2]| {
        only.is_empty() && !SLOW.contains(&names[0]) || only.iter().any(|name| names.contains(&name.as_str()))
    };
    workloads.retain(|work| chosen([work.group, work.name]));
    ladders.retain(|ladder| chosen(["scale", ladder.method]));

    let compared =
        table(versus::HEADING, workloads.iter().map(|work| (format!("`{}`", work.name), versus::measure(work))));
    let sizes = ladders.iter().flat_map(|ladder| ladder.sizes.map(|size| (ladder, size)));
    let scaled = table(
        scale::HEADING,
        sizes.map(|(ladder, size)| {
            (format!("{} | `{} {size}`", ladder.method, ladder.game), scale::measure(ladder, size))
        }),
    );
    if compared && scaled { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Prints each row as soon as it is measured, and says whether all of them could be.
fn table(heading: &str, rows: impl Iterator<Item = (String, Result<String>)>) -> bool {
    let mut complete = true;
    for (at, (name, cells)) in rows.enumerate() {
        if at == 0 {
            println!("\n{heading}");
        }
        complete &= cells.is_ok();
        println!("| {name} | {} |", cells.unwrap_or_else(|error| format!("failed: {error}")));
    }
    complete
}
