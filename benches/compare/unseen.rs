//! One random input of full size for each problem in `unseen/`.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::contest::{Generator, numbers, repeat, word};

/// The problems that have a C++ baseline of their own.
pub const PROBLEMS: [(&str, Generator); 10] = [
    ("abc278f", |rng| format!("16\n{}", distinct_words(rng, 16))),
    ("abc361d", |rng| format!("14\n{}", repeat(2, || stones(rng, 7)))),
    ("abc413f", |rng| diagonal_goals(rng, 3000)),
    ("abc427d", |rng| format!("1\n50000 200000 10\n{}{}", word(rng, "AAAB", 50_000), digraph(rng, 50_000, 200_000))),
    ("cf518d", |rng| format!("{} 0.{} 2000\n", rng.u32(1900..=2000), rng.u32(95..=99))),
    ("cf87c", |rng| numbers(rng, 99_000..=100_000, 1)),
    ("hdu4597", |rng| format!("100\n{}", repeat(100, || format!("20\n{}", numbers(rng, 1..=10_000, 40))))),
    ("poj1085", |rng| format!("1000\n{}", repeat(1000, || opening(rng, 6)))),
    ("poj3322", |rng| repeat(5, || plane(rng, 500)) + "0 0\n"),
    ("tdpc_j", |rng| format!("16\n{}", permutation(rng, 16))),
];

/// Other wordings of contest problems, each with the problem whose input and baseline it shares.
pub const REWORDED: [(&str, &str); 5] = [
    ("abc195e_reworded", "abc195e"),
    ("abc303g_reworded", "abc303g"),
    ("abc354e_reworded", "abc354e"),
    ("cf38f_reworded", "cf38f"),
    ("cf786a_reworded", "cf786a"),
];

/// Words of only two letters, so that many can follow each.
fn distinct_words(rng: &mut Rng, count: usize) -> String {
    let mut words = BTreeSet::new();
    while words.len() < count {
        words.insert(word(rng, "ab", 10));
    }
    String::from_iter(words)
}

/// A row with that many stones of each colour.
fn stones(rng: &mut Rng, each: usize) -> String {
    let mut row = ['B', 'W'].repeat(each);
    rng.shuffle(&mut row);
    String::from_iter(row) + "\n"
}

/// A square grid of even side with a goal in each row, on the diagonal or beside it, so that every cell is won.
fn diagonal_goals(rng: &mut Rng, side: usize) -> String {
    let mut columns = Vec::from_iter(1..=side);
    for pair in columns.chunks_mut(2) {
        rng.shuffle(pair);
    }
    let goals = String::from_iter((1..=side).zip(columns).map(|(row, column)| format!("{row} {column}\n")));
    format!("{side} {side} {side}\n{goals}")
}

/// Distinct directed edges, at least one from each vertex.
fn digraph(rng: &mut Rng, vertices: u32, count: usize) -> String {
    let mut edges = BTreeSet::from_iter((1..=vertices).map(|from| (from, rng.u32(1..=vertices))));
    while edges.len() < count {
        edges.insert((rng.u32(1..=vertices), rng.u32(1..=vertices)));
    }
    let mut lines = Vec::from_iter(edges.iter().map(|(from, to)| format!("{from} {to}\n")));
    rng.shuffle(&mut lines);
    lines.concat()
}

/// A count, and that many of the 18 lines of Triangle War, which are the sides of its six upright triangles.
fn opening(rng: &mut Rng, count: usize) -> String {
    let upright = [(1, 2, 3), (2, 4, 5), (3, 5, 6), (4, 7, 8), (5, 8, 9), (6, 9, 10)];
    let mut lines = Vec::from_iter(upright.into_iter().flat_map(|(a, b, c)| [(a, b), (a, c), (b, c)]));
    rng.shuffle(&mut lines);
    format!("{count}\n{}", String::from_iter(lines[..count].iter().map(|(i, j)| format!("{i} {j}\n"))))
}

/// A square Bloxorz plane inside a border of holes, with the box and the target near opposite corners.
fn plane(rng: &mut Rng, side: usize) -> String {
    let mut rows = vec![vec!['#'; side]; side];
    for row in &mut rows[1..side - 1] {
        row[1..side - 1].fill_with(|| match rng.u32(..10) {
            0 => '#',
            1 => 'E',
            _ => '.',
        });
    }
    rows[5][5] = 'X';
    rows[side - 6][side - 6] = 'O';
    format!("{side} {side}\n{}", String::from_iter(rows.iter().map(|row| String::from_iter(row) + "\n")))
}

/// The numbers below `count` in a random order.
fn permutation(rng: &mut Rng, count: u32) -> String {
    let mut all = Vec::from_iter(0..count);
    rng.shuffle(&mut all);
    String::from_iter(all.iter().map(|number| format!("{number} "))) + "\n"
}
