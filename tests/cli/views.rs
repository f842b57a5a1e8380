//! `zug table`, `zug graph` and `zug play`.

use serde_json::json;

use crate::run::{command, with_rules};

/// Its title and its only move's pick are markup in every format.
const HOSTILE: &str = r#"game "</title><script>&\"\\"
    state n: 0..1 = 1
    move say(word in ["=<b>,\"x\""]) when n > 0 and len(word) > 0 { n = 0 }"#;

#[test]
fn where_lists_the_matching_starts() {
    assert_eq!(
        command("table subtraction takes=1,3,4 stones=0..<17 --where 'not wins'").run().stdout,
        "0, 2, 7, 9, 14, 16\n"
    );
    let pairs = command("table wythoff a=0..6 b=0..10 --where 'not wins and a <= b'").run().status(0);
    assert_eq!(pairs.stdout, "(0, 0), (1, 2), (3, 5), (4, 7), (6, 10)\n");
}

#[test]
fn a_parameter_may_run_across() {
    let rules = "param most = 1  state n: 0.. = 0  move take(k in 1..most) when k <= n { n -= k }";
    let csv = with_rules(rules, "table a.game n=3..7 most=1..3 --ask grundy --format csv").run().status(0).stdout;
    let rows = (3..=7).flat_map(|n| (1..=3).map(move |most| format!("{n},{most},{}\n", n % (most + 1))));
    assert_eq!(csv, "n,most,grundy\n".to_owned() + &rows.collect::<String>());
}

#[test]
fn refused_starts_are_left_out_and_counted() {
    let table = command("table calendar year=2001 month=9 day=30..31 --json").run().status(0).complains("1 start");
    assert_eq!(table.json(), json!({"ranges": ["day"], "rows": [{"day": 30, "outcome": "win"}], "basis": "solved"}));
    command("table calendar day=40..41").run().status(2).complains("outside its range");
}

#[test]
fn a_table_needs_one_or_two_ranges_of_a_sensible_size() {
    command("table subtraction").run().status(2).complains("one or two ranges");
    command("table subtraction stones=9..1").run().status(2).complains("is empty");
    command("table subtraction stones=0..10**18").run().status(2).complains("at most 4,000,000");
    command("table subtraction stones=0..3 --where stones").run().status(2).complains("needs a condition");
}

#[test]
fn a_plot_has_a_mark_for_each_value() {
    let map = command("table wythoff a=0..5 b=0..5 --plot w.svg").run().status(0).file("w.svg");
    // (0, 0), (1, 2), (3, 5), their mirror images, and the legend.
    assert_eq!(map.matches("#23356b").count(), 6);
    let scatter = command("table kayles pins=0..11 --plot k.svg").run().status(0).file("k.svg");
    assert!(scatter.matches("<circle").count() == 12 && scatter.contains(">pins<") && scatter.contains(">grundy<"));
}

#[test]
fn a_picture_replaces_a_file_only_by_force() {
    for line in ["table subtraction stones=0..3 --plot p.svg", "graph nim heaps=1 -o p.svg"] {
        assert_eq!(command(line).file("p.svg", "mine").run().status(2).complains("--force").file("p.svg"), "mine");
        assert!(
            command(&format!("{line} --force")).file("p.svg", "mine").run().status(0).file("p.svg").starts_with("<svg")
        );
    }
}

#[test]
fn a_graph_has_each_position_and_marks_best_moves() {
    let dot = command("graph subtraction stones=3").run().status(0).stdout;
    assert_eq!((dot.matches("fillcolor").count(), dot.matches(" -> ").count()), (4, 6));
    assert!(dot.lines().any(|line| line.contains("take(3)") && line.contains("penwidth=2.5")));
    assert_eq!(dot.matches("penwidth=2.5").count(), 3);
    command("graph tic_tac_toe -o t.svg").run().status(2).complains("300 positions").complains("--depth 4");
    // Up to symmetry there are 1, 3 and 12 boards after 0, 1 and 2 moves.
    command("graph tic_tac_toe --depth 2 -o t.svg").run().status(0).says("16 positions");
    for game in ["cat_and_mouse", "pig goal=3", "kayles pins=5", "subtraction stones=0"] {
        assert!(!command(&format!("graph {game} -o g.svg")).run().status(0).file("g.svg").contains("NaN"));
    }
}

#[test]
fn text_from_a_rule_file_stays_text() {
    for line in ["graph a.game -o p.svg", "table a.game n=0..1 --ask best(say) --plot p.svg"] {
        let svg = with_rules(HOSTILE, line).run().status(0).file("p.svg");
        assert!(svg.contains("&lt;script&gt;&amp;&quot;") && !svg.contains("<script") && !svg.contains("<b>"));
    }
    with_rules(HOSTILE, "graph a.game").run().status(0).says(r#"<script>&amp;\"\\"; labelloc"#);
    with_rules(HOSTILE, "table a.game n=1..1 --ask best(say)[0] --format csv").run().says(r#"1,"'=<b>,""x""""#);
    assert_eq!(with_rules(HOSTILE, "eval a.game best(say) --json").run().json()["value"], json!(["=<b>,\"x\""]));
}

#[test]
fn play_punishes_a_mistake_and_takes_it_back() {
    let played = command("play subtraction stones=5").stdin("9\nhint\ntake(2)\nundo\n1\n3\n").run().status(0);
    let played = played.says("`9` is not one of the moves").says("1) take(1)   wins in 3    best");
    played.says("Second plays take(3)\n  stones = 0\nSecond wins.").says("stones = 0\nFirst wins.");
}

#[test]
fn play_takes_either_side_and_draws_the_board() {
    let played = command("play tic_tac_toe --as o").stdin("mark((1, 1))\nquit\n").run().status(0);
    played.says("You play O").says("  0  X . .\n  1  . O .\n");
    command("play nim --as Third").run().status(2).complains("First, Second");
}

#[test]
fn play_rolls_the_same_dice_for_the_same_seed_and_counts_points() {
    let play =
        || command("play pig goal=8 --seed 3").stdin("roll\n".repeat(40)).run().status(0).says("die = ").says(" wins.");
    assert_eq!(play().stdout, play().stdout);
    command("play removal values=4,5,1,3")
        .stdin("right\nleft\n")
        .run()
        .says("First has 8, Second has 5\nFirst wins by 3.");
}
