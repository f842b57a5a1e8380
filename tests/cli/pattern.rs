//! `zug pattern`. The expected rules are the published ones for each game.

use std::fs;

use serde_json::{Value, json};

use crate::run::{repository, zug};

/// The rules of a bundled game or of one in `tests/patterns/`.
fn rules(game: &str) -> String {
    let file = |folder: &str| fs::read_to_string(repository(&format!("{folder}/{game}.game")));
    file("games").or_else(|_| file("tests/patterns")).unwrap()
}

/// What is found for `GAME [ARGUMENT]...`, once its claim has been pasted into the file and has passed `zug test`.
#[track_caller]
fn found(command: &str) -> Value {
    let mut words = command.split(' ');
    let rules = rules(words.next().unwrap());
    let run = zug(["pattern", "a.game", "--json"].into_iter().chain(words)).file("a.game", &rules).run().status(0);
    let finding: Value = serde_json::from_str(&run.stdout).unwrap();
    let definitions = finding["definitions"].as_str().unwrap_or_default();
    let pasted = format!("{rules}\n{definitions}{}\n", finding["claim"].as_str().unwrap());
    zug(["test", "a.game"]).file("a.game", pasted).run().status(0);
    assert!(finding["checked"].as_u64().unwrap() >= 40, "{finding}");
    finding
}

#[track_caller]
fn claims(command: &str, claim: &str) {
    assert_eq!(found(command)["claim"], format!("claim {claim}"));
}

#[track_caller]
fn has_period(command: &str, period: u32, last_exception: Option<u32>) {
    let finding = found(command);
    assert_eq!(json!([finding["period"], finding["last_exception"]]), json!([period, last_exception]), "{finding}");
}

#[test]
fn subtraction_games_are_periodic() {
    claims("subtraction", "wins == (stones % 4 != 0) when takes == [1, 2, 3]");
    claims("subtraction takes=1,3,4", "wins == (stones % 7 not in {0, 2}) when takes == [1, 3, 4]");
    has_period("subtraction takes=2,4,7 --ask grundy", 3, Some(7));
}

#[test]
fn octal_games_have_late_exceptions() {
    has_period("kayles", 12, Some(70));
    has_period("dawson", 34, Some(51));
}

#[test]
fn a_period_may_be_arithmetic() {
    claims("lasker", "grundy == [-1, 1, 2, 4][heap % 4] + 4 * (heap // 4) when heap >= 1");
}

#[test]
#[ignore = "slow"]
fn a_short_range_shows_no_period() {
    zug(["pattern", "dawson", "free=0..120", "--ask", "grundy"]).run().status(1).complains("no short rule");
}

#[test]
fn nim_is_xor() {
    claims("nim --ask grundy", "grundy == xor(heaps)");
}

#[test]
fn the_calendar_game_has_two_exceptions() {
    let formula = "(month + day) % 2 == 0 or (month, day) in {(9, 30), (11, 30)}";
    claims("calendar", &format!("wins == ({formula}) when not (date() > goal)"));
}

#[test]
fn a_formula_covers_the_parameters() {
    claims("bounded_take", "wins == (stones % (most + 1) != 0)");
    claims("bounded_take most=5", "wins == (stones % 6 != 0) when most == 5");
}

#[test]
fn a_list_that_gives_the_start_is_varied() {
    let formula = "if max(heaps) == 1 then xor(heaps) == 0 else xor(heaps) != 0";
    claims("listed_start", &format!("wins == ({formula}) when not (sum(heaps) == 0)"));
}

#[test]
fn the_files_own_claims_are_ignored() {
    let rules = "state n: 0.. = 9\nmove take when n > 0 { n -= 1 }\nclaim wins == (n > 3)";
    let run = zug(["pattern", "a.game", "--trust"]).file("a.game", rules).run().status(0);
    run.says("claim wins == (n % 2 != 0)\n# Period 2; no exception.\n").says("observed, not proved");
}

const LATE: &str = "state n: 0.. = 1000\nmove take(k in [1, 2, 300]) when k <= n { n -= k }";

#[test]
fn a_period_that_ends_before_the_start_is_not_printed() {
    for given in [&[][..], &["n=10"]] {
        let run = zug(["pattern", "a.game"].iter().chain(given)).file("a.game", LATE).run().status(0);
        let pasted = format!("{LATE}\n{}", run.says("# Period 301;").stdout);
        zug(["test", "a.game"]).file("a.game", pasted).run().status(0);
    }
    zug(["pattern", "a.game", "n=0..200"]).file("a.game", LATE).run().status(1).complains("it is false at n = ");
}

#[test]
#[ignore = "slow"]
fn a_start_that_is_too_large_is_sampled() {
    let run = zug(["pattern", "subtraction", "stones=1000000"]).run().status(0);
    run.says("The start stones = 1000000 reaches too much").says("was checked, up to stones = ");
    let late = LATE.replace("300", "30000").replace("1000", "1000000");
    zug(["pattern", "a.game"]).file("a.game", late).run().status(1).complains("it is false at n = ");
}

#[test]
fn what_cannot_be_asked_is_refused() {
    zug(["pattern", "pig"]).run().status(2).complains("`wins`, `outcome` or `grundy`");
    zug(["pattern", "odd_balls", "--ask", "grundy"]).run().status(2).complains("grundy");
    zug(["pattern", "subtraction", "stones=0..5"]).run().status(1).complains("too few");
}

#[test]
#[ignore = "slow"]
fn games_of_several_heaps() {
    claims("nim", "wins == (xor(heaps) != 0)");
    claims("misere_nim", "wins == (if max(heaps) > 1 then xor(heaps) != 0 else xor(heaps) == 0)");
    claims("stair", "wins == (xor(balls[i] for i in indices(balls) if i % 2 == 1) != 0)");
    claims("new_stone", "wins == any(count(y == x for y in piles) % 2 == 1 for x in piles if x != 0)");
}

#[test]
#[ignore = "slow"]
fn other_shapes_of_state() {
    for game in ["greedy_nim", "turtles", "empty_and_divide", "race", "wythoff"] {
        found(game);
    }
}

#[test]
#[ignore = "slow"]
fn derived_numbers_give_more_rules() {
    claims("moore", "wins == any(x % 3 != 0 for x in [sum((n >> b) % 2 for n in heaps) for b in 0..62])");
    claims("fibonacci", "wins == (stones != 0 and most >= least_fibonacci(stones))");
    let gaps = "at[i] - ([0] + at)[i] - 1 for i in indices(at) if (len(at) - i) % 2 == 1";
    claims("../proofs/silver_dollar", &format!("wins == (xor({gaps}) != 0)"));
    found("euclid");
    found("peanut");
}

#[test]
#[ignore = "slow"]
fn a_game_with_no_rule_gets_none() {
    let run = zug(["pattern", "a.game", "--json"]).file("a.game", rules("squares")).run().status(1);
    let object = run.complains("no short rule").json();
    assert!(object.get("claim").is_some_and(|claim| claim.is_null()) && object["error"].is_object(), "{object}");
}
