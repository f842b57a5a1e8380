//! `zug solve`: its output, its settings and its errors.

use serde_json::json;

use crate::run::{command, with_rules};

#[test]
fn an_answer_names_the_players_and_ranks_the_moves() {
    let expected = "Subtraction, stones = 21, First to move against Second\nFirst wins in 11 moves\n\n  \
                    take(1)   wins in 11\n  take(2)   loses in 10\n  take(3)   loses in 10\n";
    for engine in ["tuned", "reference"] {
        let solved = command(&format!("solve subtraction stones=21 --engine {engine}")).run().status(0);
        assert_eq!((&*solved.stdout, &*solved.stderr), (expected, ""));
    }
    command("solve subtraction stones=4 me=Second").run().says("Second to move").says("First wins in 2 moves");
}

#[test]
fn json_has_the_names_of_the_questions() {
    let moves = json!([
        {"move": "take(2)", "outcome": "win", "remoteness": 1},
        {"move": "take(1)", "outcome": "lose", "remoteness": 2},
    ]);
    let expected = json!({"outcome": "win", "remoteness": 1, "basis": "solved", "moves": moves});
    assert_eq!(command("solve subtraction stones=2 --json").run().status(0).json(), expected);
    let asked = command("solve nim heaps=3,4,5 --ask grundy,best(take),possible --json").run().status(0).json();
    assert_eq!(asked, json!({"grundy": 2, "best(take)": [[0, 2]], "possible": ["lose", "win"], "basis": "solved"}));
}

#[test]
fn an_approximate_answer_lies_within_its_bound() {
    let answer = command("solve pig goal=2 --ask win_chance --json").run().status(0).json();
    let [chance, bound] = ["win_chance", "error_bound"].map(|key| answer[key].as_f64().unwrap());
    assert!(answer["basis"] == "approximate" && bound <= 1e-12 && (chance - 6.0 / 7.0).abs() <= bound + f64::EPSILON);
    let exact = command("solve pig goal=2 --ask exact(win_chance) --json").run().status(0).json();
    assert_eq!(exact, json!({"exact(win_chance)": "6/7", "basis": "solved"}));
}

#[test]
fn all_counts_the_published_positions_of_tic_tac_toe() {
    let all = |options: &str| command(&format!("solve tic_tac_toe --all --ask outcome --json {options}")).run().json();
    assert_eq!((&all("")["positions"], &all("--no-symmetry")["positions"]), (&json!(765), &json!(5478)));
    let heaps = command("solve subtraction stones=21 --all --ask positions --json").run().status(0).json();
    assert_eq!(heaps, json!({"positions": 22, "won": 16, "drawn": 0, "lost": 6, "basis": "solved"}));
}

#[test]
fn a_trusted_answer_is_labelled() {
    let answer = command("solve nim heaps=10**18,1 --trust --ask outcome,grundy --json").run().status(0).json();
    assert_eq!(answer, json!({"outcome": "win", "grundy": 1_000_000_000_000_000_001i64, "basis": "claimed"}));
    command("solve new_stone piles=90,80,90,80 --trust").run().status(0).says("wins = false").says("claimed");
    // The claim's `when` is false here, so this is searched.
    assert_eq!(
        command("solve kayles pins=70 --trust --ask grundy --json").run().json(),
        json!({"grundy": 6, "basis": "solved"})
    );
}

#[test]
fn after_follows_moves_chance_and_parts() {
    command("solve subtraction --after 'take(3), take( 1 )'").run().status(0).says("stones = 17, First to move");
    command("solve nim --after 'take(i = 0, k = 2)'").run().status(0).says("[1, 4, 5], Second to move");
    command("solve pig --after 'roll:4 roll:2 hold'").run().status(0).says("banked = [6, 0], pot = 0, Second");
    command("solve kayles pins=7 --after 'bowl(1,2) bowl(2,1)@2'")
        .run()
        .status(0)
        .says("(pins = 2) + (pins = 1) + (pins = 1)");
}

#[test]
fn an_illegal_move_is_explained() {
    let refused = |line: &str| command(line).run().status(2);
    refused("solve subtraction stones=5 --after 'take(3) take(3)'").complains("move 2").complains("take(1) take(2)");
    refused("solve subtraction --after 'grab(1)'").complains("no move named `grab`");
    refused("solve subtraction stones=1 --after 'take(1) take(1)'").complains("the game is over");
    refused("solve pig --after roll").complains("what chance picks").complains("roll:6");
    refused("solve kayles pins=7 --after 'bowl(1,3) bowl(1,0)'").complains("which part");
}

#[test]
fn a_line_is_as_long_as_the_remoteness_and_can_be_replayed() {
    let answer = command("solve nim --line --json").run().status(0).json();
    let line: Vec<&str> = answer["line"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
    assert_eq!(answer["remoteness"], line.len());
    command(&format!("solve nim --after '{}'", line.join(" "))).run().status(0).says("First wins: the game is over");
    command("solve cat_and_mouse --line").run().status(0).says("it repeats");
    command("solve removal values=4,5,1,3 --line").run().status(0).says("left    low = 3, high = 3\nFirst wins by 3");
}

#[test]
fn settings_are_read_and_bad_ones_named() {
    command("solve subtraction takes=@list stones=7").file("list", "[1, 3, 4]\r\n").run().status(0).says("Second wins");
    for (setting, cause) in [
        ("stone=3", "named `stone`"),
        ("stones=-1", "outside its range"),
        ("stones=many", "for `stones`"),
        ("stones=1..5", "zug table"),
        ("stones=1 stones=2", "set twice"),
        ("21", "name=value"),
        ("takes=@missing", "cannot read `missing`"),
        ("--ask score", "score"),
        ("--memory lots", "such as 512M"),
    ] {
        assert_eq!(command(&format!("solve subtraction {setting}")).run().status(2).complains(cause).stdout, "");
    }
    command("solve missing.game").run().status(2).complains("cannot read `missing.game`");
    command("solve calendar month=2 day=30").run().status(2).complains("no such date");
}

#[test]
fn a_fault_has_its_place_its_values_and_a_shortest_line() {
    let rules = "state n: 0..9 = 9\nmove down(k in [1, 4]) when n > 0 { n -= k }";
    for engine in ["tuned", "reference"] {
        let solved = with_rules(rules, &format!("solve a.game --all --engine {engine}")).run().status(2);
        solved.complains("a.game:2:37").complains("`n` is -3").complains("from n = 9 by: down(4) down(4)");
    }
    let deep = "state n: 0.. = 5000\nmove down { n -= 1 + 0 // n }";
    with_rules(deep, "solve a.game").run().status(2).complains("in 5,000 moves: down down").complains(" ... down");
}

#[test]
fn a_false_symmetry_stops_every_solve() {
    let rules = "state steps: array[3] of 0..6 = [1, 2, 3]
        move push(i in 1..2, k in 1..steps[i]) { steps[i] -= k  steps[i - 1] += k }
        symmetry any_order(steps)";
    with_rules(rules, "solve a.game").run().status(2).complains("symmetry does not hold").complains("image:");
    with_rules(rules, "solve a.game --no-symmetry").run().status(0).says("First wins");
}

#[test]
fn a_game_a_million_moves_deep_is_solved() {
    let answer = command("solve subtraction takes=1 stones=1000001 --ask remoteness,outcome --json").run().status(0);
    assert_eq!(answer.json(), json!({"remoteness": 1_000_001, "outcome": "win", "basis": "solved"}));
}
