//! The fine points of questions: named arguments, sums, `best` and `trusted`. Each answer is worked out by hand.

use crate::run::{command, with_rules, zug};

#[track_caller]
fn check(rules: &str, expression: &str, expected: &str) {
    for engine in ["tuned", "reference"] {
        let evaluated = zug(["eval", "a.game", expression, "--engine", engine]).file("a.game", rules).run().status(0);
        assert_eq!(evaluated.stdout.trim_end(), expected, "{expression} on the {engine} engine");
    }
}

const HEAP: &str = "param most = 2  state n: 0.. = 4  move take(k in 1..most) when k <= n { n -= k }";

#[test]
fn named_arguments_do_not_leak_into_later_questions() {
    check(HEAP, "[grundy(n = 5), grundy(n = 6), grundy, grundy(most = 4), grundy(n = 8), n]", "[2, 0, 1, 4, 2, 4]");
    check(HEAP, "[grundy(most = m, n = 9) for m in [1, 2, 3, 4, 5, 6, 1]]", "[1, 0, 1, 4, 3, 2, 1]");
}

#[test]
fn every_question_checks_types_and_requirements() {
    let rules = format!("{HEAP}  require n != 7 else \"not seven\"");
    with_rules(&rules, "eval a.game '[wins(n = i) for i in 5..9]'").run().status(2).complains("not seven");
    with_rules(HEAP, "eval a.game '[wins(n = i) for i in [1, 0, -1]]'").run().status(2).complains("outside its range");
}

#[test]
fn a_sum_is_the_xor_of_its_parts() {
    let rules = "param heaps = [3, 4, 5]  state n: 0.. = 0
        start { split (n = h) for h in heaps }
        move take(k in 1..n) { n -= k }";
    check(rules, "(grundy, outcome, best(take), positions)", "(2, win, [2], 6)");
    check(rules, "(outcome(heaps = []), outcome(heaps = [2, 2]))", "(lose, lose)");
    check(&format!("{rules}  claim grundy == n"), "trusted(grundy(heaps = [10 ** 12, 1]))", "1000000000001");
}

#[test]
fn best_lists_slow_wins_only_where_no_cycle_can_be_reached() {
    let finite = "players P  state n: 0..4 = 4  move down(k in 1..2) when k <= n { n -= k }  win when n == 0";
    check(finite, "best(down)", "[1, 2]");
    check(&format!("{finite}  move up when n == 1 {{ n = 2 }}"), "best(down)", "[2]");
    check(HEAP, "best(take, n = 3)", "[1, 2]");
}

#[test]
fn best_leaves_out_a_move_that_stalls_under_chance() {
    let rules = "players P  state room: 0..2 = 0
        move go(to in 0..2) when room == 0 { room = to }
        move back when room == 1 { room = 0 }
        move toss when room == 2 { random heads in [true, false]  if heads { win } else { lose } }";
    check(rules, "(exact(win_chance), best(go))", "(0.5, [2])");
    with_rules(rules, "solve a.game --line").run().status(0).says("1.   P   go(2)");
}

#[test]
fn the_sign_of_an_expected_score_of_nothing_is_a_draw() {
    let rules = "state done: bool = false
        move bet when not done { random x in [-2, 1, 1]  gain x  done = true }";
    check(rules, "(outcome, exact(score))", "(draw, 0)");
}

#[test]
fn a_claim_that_never_bottoms_out_gives_way_to_search() {
    check(&format!("{HEAP}  claim grundy == grundy(n = n + 3)"), "trusted(grundy(n = 5))", "2");
}

#[test]
fn not_winning_by_a_claim_is_not_taken_for_losing() {
    let rules = "state n: 0..1 = 1  move down when n > 0 { n = 0 }  draw when n == 0  claim wins == false";
    check(rules, "(trusted(wins), trusted(outcome))", "(false, draw)");
}

#[test]
fn eval_takes_settings_on_either_side() {
    assert_eq!(command("eval subtraction stones=8 'stones==8 and not wins'").run().status(0).stdout, "true\n");
    assert_eq!(command("eval pig 'fixed(win_chance, 3)' goal=2").run().status(0).stdout, "0.857\n");
    command("eval nim wins or true").run().status(2).complains("in quotes");
    command("eval nim winz").run().status(2).complains("expression:1:1");
}
