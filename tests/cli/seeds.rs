//! The six seed games: the hand-written solvers and both engines give the expected answers to the same files.

use std::fs;

use crate::run::{repository, zug};

const GAMES: [&str; 6] = ["peanut", "odd_balls", "calendar", "team_nim", "cheat", "new_stone"];

struct Case {
    name: String,
    input: String,
    output: String,
}

fn cases(game: &str) -> Vec<Case> {
    let files = fs::read_dir(repository(&format!("tests/cases/{game}"))).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<Case> = (files.filter(|path| path.extension().is_some_and(|extension| extension == "in")))
        .map(|path| Case {
            name: path.file_stem().unwrap().to_str().unwrap().to_string(),
            input: fs::read_to_string(&path).unwrap(),
            output: fs::read_to_string(path.with_extension("out")).unwrap(),
        })
        .collect();
    assert!(cases.len() >= 4, "{game} has too few cases");
    cases
}

#[track_caller]
fn answers(arguments: &[&str], case: &Case) {
    let printed = zug(arguments).stdin(&case.input).run().status(0).stdout;
    let (ours, wanted): (Vec<&str>, Vec<&str>) =
        (printed.split_whitespace().collect(), case.output.split_whitespace().collect());
    let difference = (0..ours.len().max(wanted.len())).find(|&at| ours.get(at) != wanted.get(at));
    assert_eq!(difference, None, "{arguments:?} on {}.in differs at this token", case.name);
}

#[test]
fn the_native_solvers_answer_every_file() {
    for game in GAMES {
        cases(game).iter().for_each(|case| answers(&["native", game], case));
    }
}

#[test]
fn the_default_engine_answers_every_file() {
    for game in GAMES {
        cases(game).iter().for_each(|case| answers(&["judge", game], case));
    }
}

#[test]
fn the_reference_engine_answers_the_small_files() {
    for game in GAMES {
        let affordable = |case: &Case| match game {
            "calendar" | "new_stone" | "odd_balls" => true,
            "peanut" => case.name == "sample",
            _ => case.name == "sample" || case.name == "small",
        };
        for case in cases(game).into_iter().filter(affordable) {
            answers(&["judge", game, "--engine", "reference"], &case);
        }
    }
}

#[test]
fn cheat_gives_the_answers_of_its_literal_rules() {
    for case in cases("cheat").iter().filter(|case| case.name == "sample" || case.name == "small") {
        answers(&["judge", "cheat_literal"], case);
    }
}

#[test]
fn native_prints_earlier_answers_before_an_error() {
    let run = zug(["native", "team_nim"]).stdin("1 100 4 4\n1 101 4").run().status(2);
    assert_eq!(run.complains("input line 2, case 2: the input ends before a seat's limit").stdout, "1\n");
    zug(["native", "chess"]).run().status(2).complains("new_stone");
}

#[test]
fn native_reads_files_as_people_save_them() {
    let utf16: Vec<u8> = "\u{feff}1\r\n2001 11 3\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(zug(["native", "calendar"]).stdin(utf16).run().status(0).stdout, "YES\n");
}
