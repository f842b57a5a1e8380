//! Reference answers to well-known problems that the bundled games do not hold as `expect`s of their own.
//!
//! The figures are published ones (contest samples, the OEIS, other solvers' tables) or come from separate brute force.

use serde_json::{Value, json};

use crate::run::zug;

#[track_caller]
fn holds(game: &str, expression: &str) {
    assert_eq!(zug(["eval", game, expression]).run().status(0).stdout.trim(), "true", "{game}: {expression}");
}

#[track_caller]
fn judges(game: &str, input: &str, output: &str) {
    assert_eq!(zug(["judge", game]).stdin(input).run().status(0).stdout.trim(), output, "{game} on {input}");
}

/// What `zug solve` says, given its arguments.
fn solve(arguments: &str) -> Value {
    let run = zug(["solve", "--json"].into_iter().chain(arguments.split(' '))).run().status(0);
    serde_json::from_str(&run.stdout).unwrap()
}

/// The number of positions, and how many are won, drawn and lost.
fn census(arguments: &str) -> Value {
    let answer = solve(&format!("{arguments} --all --ask outcome --no-symmetry"));
    json!([answer["positions"], answer["won"], answer["drawn"], answer["lost"]])
}

/// Checks that no reachable position is won in more than `moves` moves, and that one needs them all.
#[track_caller]
fn longest_win(arguments: &[&str], moves: u32) {
    for (most, status) in [(moves, 0), (moves - 1, 1)] {
        let claim = format!("remoteness <= {most} when wins");
        zug([&["test"], arguments, &["--claim", &claim]].concat()).run().status(status);
    }
}

#[test]
fn a_million_sticks() {
    let letters = zug(["judge", "stick_game"]).stdin("1000000 3  1 3 4").run().status(0).stdout;
    assert_eq!(letters.matches('L').count(), 285_714);
}

#[test]
fn euclid_at_full_size() {
    judges("euclid", "1836311903 1134903170  1134903170 701408733  0 0", "Ollie wins\nStan wins");
}

#[test]
fn odd_balls() {
    judges("odd_balls", "2 4 6  1 2 3 50 999", "0 0 0 0 0");
    judges("odd_balls", "7 20 33  100 257 500 731 999", "0 0 0 0 0");
}

#[test]
fn kayles() {
    let values = "[0,1,2,3,1,4,3,2,1,4,2,6,4,1,2,7,1,4,3,2,1,4,6,7,4,1,2,8,5,4,7,2,1,8]";
    holds("kayles", &format!("[grundy(pins = n) for n in 0..33] == {values}"));
    holds("kayles", "max(n for n in 0..500 if grundy(pins = n) != grundy(pins = n + 12)) == 70");
    holds("kayles", "grundy(pins = 1000) == 1 and xor(grundy(pins = n) for n in [5, 11, 27]) == 10");
}

#[test]
fn tic_tac_toe() {
    assert_eq!(census("tic_tac_toe"), json!([5478, 2836, 1068, 1574]));
    holds(
        "tic_tac_toe",
        "best(mark, board = [[X, O, none], [none, none, none], [none, none, none]]) == [(1, 0), (1, 1), (2, 0)]",
    );
}

#[test]
fn connect_four() {
    for (width, height, positions) in [(3, 3, 869), (4, 3, 12_031), (3, 4, 6000), (5, 3, 158_911), (4, 4, 161_029)] {
        assert_eq!(census(&format!("connect_four width={width} height={height}"))[0], positions);
    }
}

#[test]
fn mu_torere() {
    assert_eq!(census("mu_torere"), json!([1180, 208, 844, 128]));
    longest_win(&["mu_torere"], 5);
}

#[test]
fn sliding_puzzles() {
    holds("sliding_puzzle", "positions == 181440 and remoteness(rows = [[6, 4, 7], [8, 5, 0], [3, 2, 1]]) == 31");
    holds("sliding_puzzle", "positions(rows = [[1, 2, 3, 4], [5, 6, 0, 7]]) == 20160");
    holds("sliding_puzzle_json", "positions == 360");
    longest_win(&["sliding_puzzle_json"], 21);
}

#[test]
fn pig() {
    for (goal, chance) in [(2, "0.857142857"), (10, "0.709424323"), (20, "0.615558550"), (50, "0.546150844")] {
        holds("pig", &format!("fixed(win_chance(goal = {goal}), 9) == \"{chance}\""));
    }
}

#[test]
#[ignore = "slow"]
fn pig_to_a_hundred() {
    holds("pig", "fixed(win_chance(goal = 100), 9) == \"0.530592725\"");
    holds("pig", "first(p for p in 1..99 if len(best(hold, goal = 100, pot = p)) > 0) == 21");
}

#[test]
#[ignore = "slow"]
fn larger_connect_four() {
    for (width, height, positions) in [(4, 5, 1_706_255), (5, 4, 3_945_711)] {
        assert_eq!(census(&format!("connect_four width={width} height={height}"))[0], positions);
        holds("connect_four", &format!("outcome(width = {width}, height = {height}) == draw"));
    }
}

#[test]
#[ignore = "slow"]
fn larger_kalah() {
    holds("kalah", "[score(size = 3, seeds = n) for n in 5..6] == [6, -8]");
    holds("kalah", "score(size = 4, seeds = 3, empty_capture = true) == 8");
    holds("kalah", "score(size = 6, seeds = 1) == 2 and score(size = 5, seeds = 2) == 2");
    let answer = solve("kalah size=4 seeds=3");
    let moves = answer["moves"].as_array().unwrap();
    let score = |pit: usize| &moves.iter().find(|it| it["move"] == format!("sow({pit})")).unwrap()["score"];
    assert_eq!([0, 1, 2, 3].map(score), [-6, 6, 2, -2]);
}

#[test]
#[ignore = "slow"]
fn larger_boards() {
    holds("chomp", "best(bite, width = 10, height = 8) == [(6, 5), (9, 4)]");
    holds("domineering", "class(5, 5) == \"2nd\"");
    holds("lights_out", "remoteness(n = 5) == 15");
}

#[test]
#[ignore = "slow"]
fn a_late_octal_period() {
    let g = |n: &str| format!("grundy(code = [1, 2, 7], beans = {n})");
    holds("octal", &format!("max(n for n in 0..50000 if {} != {}) == 46577", g("n"), g("n + 4")));
}
