//! The method follows from what the rules do, not from how they are written.

use std::fs;

use crate::run::{command, repository, with_rules, zug};

/// Checks the answers, and returns what `--verbose` says of the methods.
fn judged(game: &str, input: &str, answers: &str) -> String {
    let done = zug(["judge", game, "--verbose"]).stdin(input).run().status(0);
    assert!(done.stdout.split_whitespace().eq(answers.split_whitespace()), "{game}: {}", done.stdout);
    done.stderr
}

fn rewritten(name: &str) -> String {
    repository(&format!("tests/rewritten/{name}.game")).display().to_string()
}

fn case(name: &str) -> (String, String) {
    let read = |kind: &str| fs::read_to_string(repository(&format!("tests/cases/{name}.{kind}"))).unwrap();
    (read("in"), read("out"))
}

#[test]
fn each_seed_game_gets_the_same_method_when_it_is_written_another_way() {
    let seeds = [
        ("peanut", "max", "pieces of equal value"),
        ("odd_balls", "max2", "a proven period"),
        ("calendar", "max", "an order of the counters"),
        ("team_nim", "max", "range folds, a proven period"),
        ("cheat", "max", "row kernels on bit planes, a rolling window of 2 rows"),
    ];
    for (name, file, table) in seeds {
        let (input, answers) = case(&format!("{name}/{file}"));
        for game in [name.to_string(), rewritten(name)] {
            let notes = judged(&game, &input, &answers);
            assert!(
                notes.lines().any(|note| note.contains("dynamic programming: ") && note.contains(table)),
                "{game}: {notes}"
            );
        }
    }
}

#[test]
fn new_stone_is_searched_on_compiled_moves_however_it_is_written() {
    for game in ["new_stone".to_string(), rewritten("new_stone")] {
        let (input, answers) = case("new_stone/max");
        assert!(judged(&game, &input, &answers).contains("claim"));
        let searched = zug(["solve", &game, "--ask", "remoteness", "--verbose"]).run().status(0);
        searched.complains("method: search").complains("moves: compiled;");
    }
}

const SHRINKING_ROW: &str = "state row: list of 1..1000 = [1]
    move left when len(row) > 0 { row = row[1..]; gain sum(row) }
    move right when len(row) > 0 { row = row[0..<len(row) - 1]; gain sum(row) }
    judge { read n, row[n]; print score }";

#[test]
fn a_row_that_shrinks_at_its_ends_is_solved_as_an_interval() {
    let row: Vec<i64> = (0..700).map(|at| 1 + at * at * 31 % 1000).collect();
    let sums: Vec<i64> = (0..=row.len()).map(|end| row[..end].iter().sum()).collect();
    let mut margins = vec![0; row.len() + 1];
    for rest in 0..row.len() {
        let without = |low: usize| sums[low + rest] - sums[low] - margins[low];
        margins = (0..row.len() - rest).map(|low| without(low).max(without(low + 1))).collect();
    }
    let input = format!("700 {}", String::from_iter(row.iter().map(|stone| format!("{stone} "))));
    let done = with_rules(SHRINKING_ROW, "judge a.game --verbose").stdin(&input).run().status(0);
    assert_eq!(done.stdout, format!("{}\n", margins[0]));
    done.complains("two indices").complains("dynamic programming");
}

#[test]
fn a_fault_on_such_a_row_shows_the_row() {
    let rules = SHRINKING_ROW.replace("row[1..]; gain sum(row)", "row[1..]; gain row[11]");
    let done = with_rules(&rules, "judge a.game").stdin("12  7 1 1 1 1 1 1 1 1 1 1 9").run().status(2);
    done.complains("row[11]").complains("[7, 1, 1, 1");
}

#[test]
fn cases_share_a_table_unless_the_rules_or_a_range_read_what_differs() {
    // With 1 to k to take, the losing heaps are the multiples of k + 1. A floor leaves that many stones untouched.
    let rules = "param heap: 0.. = 5  param k: 1.. = 2  param low: 0.. = 0
        def most() = k
        const kept = low
        state stones: kept.. = heap
        move take(n in 1..most()) when stones - n >= kept { stones -= n }
        judge cases counted { read heap, k, low; print wins }";
    let cases = Vec::from_iter((0..600).map(|case| (100_000 + case, 1 + case % 3, case % 2)));
    let input = String::from_iter(cases.iter().map(|(heap, k, low)| format!("{heap} {k} {low}\n")));
    let answers = String::from_iter(cases.iter().map(|(heap, k, low)| format!("{}\n", (heap - low) % (k + 1) != 0)));
    let done = with_rules(rules, "judge a.game").stdin(format!("600\n{input}")).run().status(0);
    assert_eq!(done.stdout, answers);
}

#[test]
fn a_proven_period_answers_for_a_heap_that_no_table_could_hold() {
    // With 1, 3 or 4 to take, the losing heaps are those that leave 0 or 2 when divided by 7.
    for heap in (0..7).map(|more| 10_u64.pow(18) + more) {
        let answer = command(&format!("solve subtraction takes=1,3,4 stones={heap} --ask wins --json --memory 1G"))
            .run()
            .status(0);
        assert_eq!(answer.json()["wins"], !matches!(heap % 7, 0 | 2));
    }
}

#[test]
fn lengths_of_play_follow_the_period() {
    // With 1 to 3 to take, each round of two moves takes four stones, after the one move that takes the odd one.
    let answer = command("solve subtraction stones=1000000000000000001 --json --memory 1G").run().status(0);
    assert_eq!(answer.json()["remoteness"], 500_000_000_000_000_001_u64);
}

#[test]
fn a_counter_that_rises_for_ever_stops_at_the_memory_limit() {
    let rules = "state n: 0.. = 1  move grow(k in 1..2) when n > 0 { n += k }";
    with_rules(rules, "solve a.game --memory 60M").run().status(3).complains("memory");
}

#[test]
fn a_fault_in_the_box_that_play_cannot_reach_never_surfaces() {
    let rules = "state n: 0..9000 = 9000  move take(k in [2, 4]) when k <= n { n -= k * (2 // (2 - n % 2 * 2)) }";
    // This is taking 1 or 2 from 4500, which is lost.
    assert_eq!(with_rules(rules, "solve a.game --ask wins --json").run().status(0).json()["wins"], false);
    with_rules(rules, "solve a.game n=8999 --ask wins").run().status(2).complains("division by zero");
}

#[test]
fn a_range_with_no_end_gets_room_as_play_needs_it() {
    // The Collatz sequence from 27 takes 111 steps, and climbs to 9232 on the way.
    let rules = "players Solver  state n: 1.. = 27  move step { n = if n % 2 == 0 then n // 2 else 3 * n + 1 }  win when n == 1";
    assert_eq!(with_rules(rules, "solve a.game --ask remoteness --json").run().status(0).json()["remoteness"], 111);
}

#[test]
fn an_item_of_an_array_may_leave_its_range_during_a_move() {
    let rules = "state heaps: array[7] of 0..3 = 3
        move take(i in indices(heaps), k in 1..3) { heaps[i] -= k; require heaps[i] >= 0 }";
    let done = with_rules(rules, "solve a.game --ask grundy,positions --json --verbose").run().status(0);
    assert_eq!((&done.json()["grundy"], &done.json()["positions"]), (&3.into(), &4_u64.pow(7).into()));
    done.complains("moves: compiled;");
}

#[test]
fn the_engines_agree_on_rules_that_are_awkward_to_speed_up() {
    for entry in fs::read_dir(repository("tests/awkward")).unwrap() {
        let path = entry.unwrap().path().display().to_string();
        let rules = fs::read_to_string(&path).unwrap();
        let question = rules.lines().find_map(|line| line.strip_prefix("# ask: ")).unwrap();
        let answer =
            |engine: &str| zug(["eval", &path, question, "--engine", engine, "--memory", "2G"]).run().status(0).stdout;
        assert_eq!(answer("tuned"), answer("reference"), "{path}");
    }
}

#[test]
fn a_board_whose_lines_have_few_patterns_is_solved_without_keys() {
    // Tromp's count of the positions on a board of 4 by 4.
    for threads in [1, 3] {
        let line = format!("solve connect_four width=4 height=4 --all --no-symmetry --verbose --threads {threads}");
        let done = command(&line).run().status(0);
        assert!(done.stdout.contains("161,029 positions") && done.stdout.contains("It is a draw"), "{}", done.stdout);
        done.complains("method: perfect hash");
    }
}

#[test]
fn a_chance_modulo_a_prime_needs_no_fractions() {
    const PRIME: u128 = 998_244_353;
    const FIFTH: u128 = (3 * PRIME + 1) / 5;
    let rules = "players Solo  state at: 0..3004 = 0  move roll { random d in 1..5; at += d }
        win when at == 3000  lose when at > 3000
        judge { print modulo(win_chance, 998244353), modulo(1 - win_chance * 10 ** 18, 998244353) }";
    let mut visits = vec![1];
    for _ in 0..3000 {
        visits.push(visits.iter().rev().take(5).sum::<u128>() * FIFTH % PRIME);
    }
    let done = with_rules(rules, "judge a.game --verbose").stdin("").run().status(0);
    assert_eq!(
        done.stdout,
        format!("{} {}\n", visits[3000], (PRIME + 1 - visits[3000] * 10_u128.pow(18) % PRIME) % PRIME)
    );
    done.complains("residues");
}

#[test]
fn a_prime_that_divides_a_denominator_is_judged_by_the_fraction() {
    // Each roll has a chance of a sixth, and the chance of winning is a half.
    let rules =
        "players Solo  state d: 0..6 = 0  move roll { random k in 1..6; d = k }  win when d > 3  lose when d > 0";
    let modulo = |expr: &str| with_rules(rules, &format!("eval a.game modulo({expr})")).run();
    assert_eq!(modulo("win_chance,3").status(0).stdout, "2\n");
    assert_eq!(modulo("2*win_chance,2").status(0).stdout, "1\n");
    modulo("win_chance,2").status(2).complains("divides its denominator");
}

#[test]
fn a_filter_on_a_remainder_keeps_the_moves_that_pass_it() {
    let rules = "param a: list of 1.. = [1]  state at: 0..<len(a) = 0
        move jump(j in indices(a)) when a[j] > a[at] and abs(j - at) % a[at] == 0 { at = j }
        judge { read n, a[n]; for i in 0..<n { print wins(at = i) } }";
    let a = Vec::from_iter((0..1000_usize).map(|at| 1 + at * 377 % 1000));
    let mut wins = vec![false; a.len()];
    for at in (1..=a.len()).rev().map(|value| a.iter().position(|&own| own == value).unwrap()) {
        wins[at] = (0..a.len()).any(|to| a[to] > a[at] && to.abs_diff(at) % a[at] == 0 && !wins[to]);
    }
    let input = format!("1000 {}", String::from_iter(a.iter().map(|value| format!("{value} "))));
    let done = with_rules(rules, "judge a.game").stdin(&input).run().status(0);
    assert_eq!(done.stdout, String::from_iter(wins.iter().map(|wins| format!("{wins}\n"))));
}

#[test]
fn a_row_of_characters_takes_a_bit_for_each_and_a_new_character_adds_one() {
    // Kayles: a row of 10 has the Grundy value 2, and rows of 4 and 5 have 1 and 4.
    let rules = "state row: text = \"I\"
        move bowl(i in indices(row), k in 0..1) when i + k < len(row) and row[i] == 'I' and row[i + k] == 'I' {
          row[i] = '.'; row[i + k] = '.'
        }
        judge cases until eof { read row; print grundy }";
    let done = with_rules(rules, "judge a.game --verbose").stdin("IIIIIIIIII IIII#IIIII IIII.IIIII").run().status(0);
    assert_eq!(done.stdout, "2\n5\n5\n");
    done.complains("its rank among those in use");
}
