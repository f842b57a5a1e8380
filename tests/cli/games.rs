//! The bundled games.

use std::fs;

use crate::run::{repository, zug};

fn names() -> Vec<String> {
    let files = fs::read_dir(repository("games")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<String> = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".game")?.into())).collect();
    names.sort();
    names
}

#[test]
fn every_file_is_listed() {
    let listing = zug(["games"]).run().status(0).says("Connect Four").stdout;
    let listed: Vec<&str> = listing.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(listed, names());
}

#[test]
fn a_game_is_printed_as_it_is_written() {
    let text = fs::read_to_string(repository("games/nim.game")).unwrap();
    assert_eq!(zug(["games", "nim"]).run().status(0).stdout, text);
    zug(["games", "nimm"]).run().status(2).complains("no bundled game named `nimm`");
}
