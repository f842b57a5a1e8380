//! Any bytes, as the input of a judge block, give answers or a message. The first byte picks the block.
#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use zug::{Game, Limits};

const RULES: &str = "
    enum Piece { Pawn, King }
    param ratio = 0.5
    param word = \"a\"
    param letter = 'a'
    param flag = true
    param piece: Piece? = none
    param rows = [\"a\"]
    param grid = [[0]]
    param edges: list of (0..9, 0..9) = []
    param members: set of int = {}
    param mixed: list of (text, char, rational?, set of bool) = []
    state stones: 0..20 = 0
    state heaps: array of 0..2 = [1]
    move take(k in 1..2) when k <= stones { stones -= k }
";

const JUDGES: [&str; 8] = [
    "cases counted { read stones in 1..9, me; print wins }",
    "cases until 0 0 { read n in 1..3, m, xs[n, m] in 0..n; print xs }",
    "cases until negative { read ratio in 0.5..9.5; print fixed(ratio, 2), wins }",
    "cases until eof { read word in 'a'..'z', letter, flag, piece; print word, letter, flag, piece }",
    "cases until -1 { read h, w, rows[h, w]; print rows; read rows[h]; print rows }",
    "{ read grid, edges, members; print grid, edges, members, wins }",
    "cases until eof { read mixed; print len(mixed) }",
    "cases counted { read n, edges[n], members[n], heaps[n]; print outcome }",
];

static GAMES: LazyLock<[Game; 8]> =
    LazyLock::new(|| JUDGES.map(|judge| Game::parse("fuzz.game", format!("{RULES} judge {judge}")).unwrap()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [which, input @ ..] = bytes else { return };
    let limits = Limits::default().threads(1).timeout(Duration::from_secs(1));
    let mut solver = GAMES[usize::from(*which) % GAMES.len()].solver_within(limits).unwrap();
    if let Err(error) = solver.judge(input, std::io::sink()) {
        assert!(error.to_string().starts_with("error"));
    }
});
