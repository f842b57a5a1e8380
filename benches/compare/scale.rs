//! Runs each method at two sizes about ten times apart, to show whether the cost of a position stays level.

use serde_json::Value;

use crate::Result;
use crate::run::{Run, median, run, zug};

pub const HEADING: &str = "\
| Method | Game | Positions | Time | Memory | Time for each | Memory for each |
| --- | --- | ---: | ---: | ---: | ---: | ---: |";

const RUNS: usize = 3;

/// Each is asked something that needs every reachable position or nearly, and has about as many moves for each at both sizes.
pub struct Ladder {
    /// A word that `--verbose` uses for it.
    pub method: &'static str,
    pub game: &'static str,
    options: &'static str,
    pub sizes: [&'static str; 2],
}

pub const LADDERS: [Ladder; 8] = [
    Ladder {
        method: "search",
        game: "chomp",
        options: "--ask remoteness",
        sizes: ["width=10 height=9", "width=12 height=10"],
    },
    Ladder {
        method: "compiled recursion",
        game: "can_i_win",
        options: "target=999 --ask remoteness",
        sizes: ["largest=19", "largest=22"],
    },
    Ladder {
        method: "breadth-first",
        game: "sliding_puzzle",
        options: "--ask remoteness",
        sizes: ["rows=[[8,6,7],[2,5,4],[3,0,1]]", "rows=[[0,5,3,2,1],[9,4,8,7,6]]"],
    },
    Ladder {
        method: "retrograde",
        game: "benches/games/chase.game",
        options: "--all --ask outcome",
        sizes: ["side=20", "side=36"],
    },
    Ladder { method: "chance", game: "pig", options: "--ask win_chance", sizes: ["goal=56", "goal=120"] },
    Ladder {
        method: "layers",
        game: "connect_four",
        options: "--all --ask outcome",
        sizes: ["width=3 height=8", "width=3 height=9"],
    },
    Ladder {
        method: "perfect hash",
        game: "connect_four",
        options: "--all --ask outcome",
        sizes: ["width=4 height=5", "width=4 height=6"],
    },
    Ladder {
        method: "dynamic programming",
        game: "benches/games/ends.game",
        options: "--ask score",
        sizes: ["n=3000", "n=9500"],
    },
];

/// The cells of the row for one size: CPU time on one thread, and peak memory.
pub fn measure(ladder: &Ladder, size: &str) -> Result<String> {
    let solve = |options: &str| {
        let mut command = zug("solve", ladder.game, false);
        run(command.args(size.split(' ')).args(options.split(' ')).args(["--json", "--verbose"]), "")
    };
    let settings: Vec<&str> = ladder.options.split(' ').filter(|word| word.contains('=')).collect();
    let counted: Value =
        serde_json::from_str(&solve(&[&settings[..], &["--ask=positions"]].concat().join(" "))?.stdout)?;
    let positions = counted["positions"].as_f64().ok_or("zug gave no count of positions")?;

    let runs: Vec<Run> = (0..RUNS).map(|_| solve(ladder.options)).collect::<Result<_>>()?;
    let notes = &runs[0].stderr;
    if !notes.lines().any(|line| line.starts_with("method:") && line.contains(ladder.method)) {
        return Err(format!("zug chose otherwise: {}", notes.lines().next().unwrap_or_default()).into());
    }
    let seconds = median(runs.iter().map(|run| run.cpu_seconds));
    let mebibytes = median(runs.iter().map(|run| run.mebibytes));
    Ok(format!(
        "{positions} | {:.0} ms | {mebibytes:.0} MiB | {:.1} ns | {:.1} bytes",
        seconds * 1e3,
        seconds * 1e9 / positions,
        mebibytes * 1024.0 * 1024.0 / positions
    ))
}
