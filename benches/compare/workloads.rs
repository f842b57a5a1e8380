//! What zug is timed on beside the hand-written C++, and how close it aims to be.

use std::fs;

use crate::{Result, repository};

pub enum Task {
    /// A judge input, for which both programs must print the same tokens.
    Judge(Input),
    /// The arguments of `zug solve`, and the answers it must give, as JSON.
    Solve(&'static str, &'static str),
}

pub enum Input {
    /// A file under `tests/cases/`.
    Case(&'static str),
    Text(&'static str),
}

impl Input {
    pub fn read(&self) -> Result<String> {
        match self {
            Input::Case(name) => Ok(fs::read_to_string(repository(&format!("tests/cases/{name}.in")))?),
            Input::Text(text) => Ok(text.to_string()),
        }
    }
}

pub struct Workload {
    pub name: &'static str,
    pub group: &'static str,
    pub game: &'static str,
    /// The C++ program and its arguments.
    pub baseline: &'static str,
    pub task: Task,
    /// The target: at most this many times the baseline's time.
    pub factor: f64,
    pub mebibytes: Option<f64>,
    /// Timed by the clock on the wall, with zug's default options. Otherwise by CPU time, on one thread.
    pub all_cores: bool,
}

pub fn workloads() -> Vec<Workload> {
    use Input::{Case, Text};
    use Task::{Judge, Solve};

    // A workload is named after its game, and as a rule so is its baseline.
    let work = |group, game, factor, task| Workload {
        name: game,
        group,
        game,
        baseline: game,
        task,
        factor,
        mebibytes: None,
        all_cores: false,
    };
    let small = Some(64.0);
    let many_balls = Text("5 8 1  999995 999996 999997 999998 999999");
    let many_stones = Text("10 8192000  7 16 3 11 9 14 2 12 5 15 8 13 4 16 6 10 1 9 12 3  0");
    let kayles = Solve("pins=20000 --ask grundy", r#"{"grundy": 1}"#);
    let pig = Solve("goal=100 --ask win_chance", r#"{"win_chance": 0.530592725}"#);
    let puzzle = Solve("rows=[[0,5,3,2,1],[9,4,8,7,6]] --ask remoteness", r#"{"remoteness": 55}"#);
    let five_by_four =
        Solve("width=5 height=4 --all --ask outcome --no-symmetry", r#"{"outcome": "draw", "positions": 3945711}"#);
    let five_by_five = Solve("width=5 height=5 --all --ask outcome", r#"{"outcome": "draw"}"#);
    vec![
        work("seeds", "peanut", 3.0, Judge(Case("peanut/all"))),
        Workload { name: "peanut_x1000", ..work("seeds", "peanut", 3.0, Judge(Text("1000000.0 -1"))) },
        Workload { name: "odd_balls_x1000", ..work("seeds", "odd_balls", 3.0, Judge(many_balls)) },
        work("seeds", "calendar", 3.0, Judge(Case("calendar/max"))),
        work("seeds", "team_nim", 3.0, Judge(Case("team_nim/max"))),
        Workload { name: "team_nim_x1000", mebibytes: small, ..work("seeds", "team_nim", 3.0, Judge(many_stones)) },
        Workload {
            baseline: "cheat_bitset",
            mebibytes: small,
            ..work("seeds", "cheat", 10.0, Judge(Case("cheat/max")))
        },
        work("seeds", "new_stone", 3.0, Judge(Case("new_stone/max"))),
        Workload { baseline: "octal 0.77 20000", ..work("kinds", "kayles", 2.0, kayles) },
        Workload { mebibytes: small, ..work("kinds", "removal", 3.0, Judge(Case("removal/max"))) },
        work("kinds", "cat_and_mouse", 3.0, Judge(Case("cat_and_mouse/large"))),
        Workload { baseline: "pig 100", ..work("kinds", "pig", 6.0, pig) },
        Workload { baseline: "sliding_puzzle 5 2", ..work("kinds", "sliding_puzzle", 4.0, puzzle) },
        Workload {
            name: "connect_four_5x4",
            baseline: "connect_four 5 4",
            ..work("boards", "connect_four", 1.5, five_by_four)
        },
        Workload {
            name: "connect_four_5x5",
            baseline: "connect_four 5 5",
            mebibytes: Some(770.0),
            all_cores: true,
            ..work("boards", "connect_four", 0.5, five_by_five)
        },
    ]
}
