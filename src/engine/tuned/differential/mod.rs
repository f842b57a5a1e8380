//! The engines check each other: on random rule files, the tuned engine must match the reference in every position,
//! whatever method is forced and whichever optimisations are on.
//!
//! For a long run: `SEEDS=0..1000 cargo test --release --lib differential -- --ignored --nocapture`.

mod boards;
mod collections;
mod compare;
mod counters;
mod grammar;
mod graphs;
mod judges;
mod remainders;
mod tables;

use std::ops::Range;

use fastrand::Rng;

use compare::{Effort, Seen, compare};

/// Games from this seed on are compared briefly, so that a long run can try many.
const THOROUGH_SEEDS: u64 = 100_000;

/// A rule file, and literals for its parameters in each of several cases.
#[derive(Clone)]
struct RandomGame {
    rules: String,
    cases: Vec<Vec<(&'static str, String)>>,
    /// A start is left out if one position that it reaches has more branches than this.
    widest: u64,
    /// The box that dynamic programming would cover is small, so it can be forced.
    boxed: bool,
}

/// Drops lines of the file for as long as the engines still disagree.
fn shrunk(mut specimen: RandomGame, seed: u64, effort: Effort, mut complaint: String) -> String {
    for line in (0..specimen.rules.lines().count()).rev() {
        let kept: Vec<&str> =
            specimen.rules.lines().zip(0..).filter(|(_, at)| *at != line).map(|(text, _)| text).collect();
        let smaller = RandomGame { rules: kept.join("\n"), ..specimen.clone() };
        if let Err(again) = compare(&smaller, seed, effort, &mut Seen::default()) {
            (specimen, complaint) = (smaller, again);
        }
    }
    format!("seed {seed}: {complaint}\ncases: {:?}\n{}\n", specimen.cases, specimen.rules)
}

/// Tries one game for each seed, and stops after a few disagreements.
fn run(make: fn(&mut Rng) -> RandomGame, seeds: Range<u64>) -> Seen {
    let mut seen = Seen::default();
    let failures = seeds.filter_map(|seed| {
        let specimen = make(&mut Rng::with_seed(seed));
        let effort = if seed < THOROUGH_SEEDS { Effort::THOROUGH } else { Effort::BRIEF };
        compare(&specimen, seed, effort, &mut seen).err().map(|complaint| shrunk(specimen, seed, effort, complaint))
    });
    let failures: Vec<String> = failures.inspect(|failure| println!("{failure}")).take(8).collect();
    assert!(failures.is_empty(), "the engines disagree on {} games", failures.len());
    assert!(seen.refused.len() * 10 <= seen.games, "the checker refuses too many: {:#?}", seen.refused);
    seen
}

#[track_caller]
fn assert_used(seen: &Seen, methods: &[&str]) {
    for method in methods.iter().chain(&["disk", "saved"]) {
        assert!(seen.notes.iter().any(|note| note.contains(method)), "nothing used {method}: {seen:#?}");
    }
    assert!(seen.faults > 0 && seen.cycles > 0 && seen.answers > 100 * seen.games, "{seen:#?}");
}

#[test]
fn counter_games_agree() {
    assert_used(
        &run(counters::specimen, 0..40),
        &["compiled loops", "compiled recursion", "plane", "piece", "search", "retrograde", "layers"],
    );
}

#[test]
fn games_of_every_kind_agree() {
    assert_used(
        &run(boards::specimen, 0..50),
        &["compiled recursion", "search", "alpha-beta", "breadth-first", "retrograde", "layers", "perfect hash"],
    );
}

#[test]
fn games_on_a_list_agree() {
    let seen = run(tables::specimen, 0..40);
    for method in ["compiled loops", "compiled recursion", "range folds by diagonals", "follows from the others"] {
        assert!(seen.notes.iter().any(|note| note.contains(method)), "nothing used {method}: {seen:#?}");
    }
}

#[test]
fn games_on_remainders_agree() {
    let seen = run(remainders::specimen, 0..24);
    for method in ["compiled loops", "residues"] {
        assert!(seen.notes.iter().any(|note| note.contains(method)), "nothing used {method}: {seen:#?}");
    }
}

#[test]
fn games_on_a_graph_agree() {
    let seen = run(graphs::specimen, 0..80);
    for method in ["dijkstra", "retrograde"] {
        assert!(seen.notes.iter().any(|note| note.contains(method)), "nothing used {method}: {seen:#?}");
    }
}

#[test]
fn games_on_collections_agree() {
    let seen = run(collections::specimen, 0..60);
    for method in ["two indices", "its rank", "compiled loops", "compiled recursion"] {
        assert!(seen.notes.iter().any(|note| note.contains(method)), "nothing used {method}: {seen:#?}");
    }
}

fn long_seeds() -> Range<u64> {
    let seeds = std::env::var("SEEDS").unwrap_or_else(|_| "1000..10000".to_owned());
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range");
    first.parse().unwrap()..end.parse().unwrap()
}

fn long_run(make: fn(&mut Rng) -> RandomGame) {
    println!("{:#?}", run(make, long_seeds()));
}

#[test]
#[ignore = "takes minutes"]
fn many_counter_games_agree() {
    long_run(counters::specimen);
}

#[test]
#[ignore = "takes minutes"]
fn many_games_of_every_kind_agree() {
    long_run(boards::specimen);
}

#[test]
#[ignore = "takes minutes"]
fn many_games_on_a_list_agree() {
    long_run(tables::specimen);
}

#[test]
#[ignore = "takes minutes"]
fn many_games_on_a_graph_agree() {
    long_run(graphs::specimen);
}

#[test]
#[ignore = "takes minutes"]
fn many_games_on_collections_agree() {
    long_run(collections::specimen);
}

#[test]
#[ignore = "takes minutes"]
fn many_games_on_remainders_agree() {
    long_run(remainders::specimen);
}

#[test]
fn a_margin_that_does_not_fit_is_a_fault_for_both() {
    let at_the_end = "state x: 0..1 = 1  move go { x = 0 }  score -9223372036854775807 - 1 when x == 1";
    let of_a_bad_move = "state x: 0..2 = 2  move stop when x == 2 { x = 0 }
        move blunder when x == 2 { x = 1; gain -3 * 2 ** 61 }  move punish when x == 1 { x = 0; gain 3 * 2 ** 61 }";
    let alone = format!("players Solo  {at_the_end}");
    let with_a_cycle =
        "players Solo  state x: 0..2 = 2  move go(k in 0..2) { x = k }  score -9223372036854775807 - 1 when x == 0";
    for rules in [at_the_end, &alone, with_a_cycle, of_a_bad_move].map(str::to_owned) {
        let (game, mut seen) = (RandomGame { rules, cases: vec![Vec::new()], widest: 3, boxed: true }, Seen::default());
        compare(&game, 0, Effort::THOROUGH, &mut seen).unwrap();
        assert!(seen.faults > 0);
    }
}
