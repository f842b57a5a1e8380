//! Random games on rows that shrink, on words, on grids of letters and on subsets. They suit slices, indexes and dynamic programming on sets.

use fastrand::Rng;

use super::RandomGame;
use super::grammar::Grammar;

/// Sorts: `a` a move, `c` a change, `v` a number, `g` a guard, `e` an effect, `z` an end rule.
const COMMON: &str = "
    g $v > $v ¦ $v % 2 == 0 ¦ $v // 3 != $2 ¦ true ¦ true
    e let ~ = 0 ¦ $e; $e
    z lose when $v == 1$9";
const POINTS: &str = "
    e gain $v ¦ gain $v ¦ gain $v % 7 - $v // 5 ¦ if $g { again }";
const ROW: &str = "
    a PICK when len(ROW) > 0 { $e; $c } ¦ PICK when len(ROW) > 1 and $g { $c; $e } ¦ PICK when len(ROW) > $2 { $c; $c }
    a PICK { choose k in 1..len(ROW); $e; ROW = ROW[k..] } ¦ PICK when len(ROW) > 0 { if $g { $c } else { $c; $e } }
    c ROW = ROW[1..] ¦ ROW = ROW[0..<len(ROW) - 1] ¦ ROW = ROW[1..len(ROW) - 2] ¦ ROW = ROW[$2..$4] ¦ ROW = []
    c ROW = if $g then ROW[1..] else ROW[0..<len(ROW) // 2] ¦ ROW, n = ROW[1..], $v % 3 ¦ ROW = ROW[1..]
    v len(ROW) ¦ sum(ROW) ¦ count(x > $3 for x in ROW) ¦ n ¦ $9 ¦ sum(ROW[0..<len(ROW) // 2]) ¦ ROW[0]";
const ROW_RARELY: &str = "c ROW = reversed(ROW[1..]) ¦ ROW[0] = 0; ROW = ROW[0..<len(ROW) - 1]";
const ROW_SUMS: &str = "
    a { choose k in indices(row); require $g; split (row = row[0..<k]), (row = row[k + 1..]) }";
const WORDS: &str = "
    a (j in indices(words)) when $q { at = j } ¦ (j in indices(words)) when j > at and $q { at = j; $e }
    a (j in indices(words)) when len(words[j]) > 1 and $q { at = j } ¦ (j in indices(words)) when $q and j < at { at = j }
    q words[j][0] == last(words[at]) ¦ words[at][0] == words[j][$2] ¦ words[j][0..1] == words[at][len(words[at]) - 2..]
    q words[j][1..] == words[at] ¦ words[j] == words[at] + ['a'] ¦ words[j][0..<$4] == words[at] ¦ \"ab\" == words[j]
    v at ¦ len(words[at]) ¦ $9";
const LETTERS: &str = "
    a (r in indices(grid), c in indices(grid[r])) when grid[r][c] == 'a' and $g { grid[r][c] = $l; $e }
    a (r in indices(grid)) when grid[r][0] == 'b' { grid[r, 0] = 'c'; $e } ¦ when grid[0][0] == 'a' { grid[0][0] = 'z' }
    l 'b' ¦ 'c' ¦ '!' ¦ grid[0][0] ¦ mark ¦ max(grid[0] + \"b\") ¦ (if grid[1][0] in {'b', '!'} then 'c' else mark)
    g grid[0] < grid[1] ¦ grid[0] == \"ab\" ¦ grid[1][0] >= mark
    v count(x == 'a' for row in grid for x in row) ¦ len(grid[0]) ¦ $9";
/// These need the characters' codes.
const LETTERS_RARELY: &str =
    "l first(x for x in 'b'..'e' if x > grid[0][0] or x == 'e') \n g \"{grid[0][0]}\" == \"a\"";
const SUBSETS: &str = "
    a (i in left) when $g { left -= {i}; $e } ¦ (i in left) { $e; left -= {i}; held = i }
    a (i in left) when held != none and xs[i] >= xs[held] { left -= {i}; held = none; $e }
    a (i in left, d in divisors(1 + xs[i] * 99_991)) when d < 9 { left -= {i, d}; $e }
    a (i in if len(left) == len(xs) then indices(xs) else [$2, len(left)]) when i in left { left -= {i}; $e }
    v len(left) ¦ sum(xs[k] for k in left) ¦ (if held == none then $3 else xs[held]) ¦ $9
    v len(divisors(1 + len(left) * 1$9$9)) ¦ last(divisors(12 + len(left)))";
const SUBSETS_BY_CHANCE: &str = "
    a (i in left) { random hit in [false, true] weight if hit then 1 + xs[i] else 2; left -= {i}; if hit { held = i; $e } }
    a when len(left) > 0 { random i in left weight 0.1 + odds[i]; left -= {i}; $e }
    a (i in left) { random hit in [false, true] weight if hit then odds[i] else 7 - sum(odds); left -= {i}; if hit { $e } }";

pub fn specimen(rng: &mut Rng) -> RandomGame {
    let mut grammar = Grammar::new(rng);
    grammar.add(COMMON);
    let kind = grammar.rng.u8(..7);
    let sums = kind == 0 && grammar.maybe(2, ROW_SUMS);
    let points = !sums && grammar.maybe(2, POINTS);
    let mut rules: String = match kind {
        0 | 1 => "state row: list of 0..9 = xs\nstate n: 0..2 = 0\n",
        2 if grammar.rng.bool() => "state rows: array[2] of list of 0..9 = [xs, xs[1..2]]\nstate n: 0..2 = 0\n",
        2 => "state rows: array[player] of list of 0..9 = [xs, xs[1..2]]\nstate n: 0..2 = 0\n",
        3 => "state at: 0..<len(words) = 0\n",
        4 => "state grid: list of list of char = [[\"ab\"[x // 6] for x in xs[0..k]] for k in [1, 1 + xs[0] // 7]]\n",
        _ => "state left: set of 0..9 = {k for k in indices(xs)}\nstate held: (0..9)? = none\n",
    }
    .into();
    match kind {
        0..=2 => (grammar.add(ROW), grammar.maybe(8, ROW_RARELY)),
        3 => (grammar.add(WORDS), false),
        4 => (grammar.add(LETTERS), grammar.maybe(6, LETTERS_RARELY)),
        _ => (grammar.add(SUBSETS), grammar.maybe(3, SUBSETS_BY_CHANCE)),
    };
    // The turn is then in the key, where it may follow from the size of a set.
    if kind > 3 {
        grammar.maybe(3, "g me == First ¦ (me == Second or $g)");
    }
    if kind == 2 {
        grammar.add("v sum(len(one) for one in rows)");
    }
    for number in 0..grammar.rng.u8(1..=3) {
        rules += &grammar.fill(&format!("move m{number} $a\n"), 3);
    }
    if !points && !sums && kind != 2 && grammar.rng.bool() {
        rules += &grammar.fill("$z", 1);
    }
    let (pick, row) = match kind {
        2 if rules.contains("player") => ("", grammar.pick(&["rows[me]", "rows[opponent]"])),
        2 => ("(p in 0..1)", "rows[p]"),
        _ => ("", "row"),
    };
    let parameter = if kind == 3 {
        "words: list of text = [\"ab\"]"
    } else {
        "xs: list of 0..9 = [1, 2, 3]\nconst odds = [x / (9 + x % 3) for x in xs]\nconst mark = \"bcA\"[xs[1] % 3]"
    };
    let rules = format!("param {parameter}\n{}", rules.replace("PICK", pick).replace("ROW", row));
    let case = |rng: &mut Rng| {
        let shortest = rng.usize(1..=3);
        let word = |rng: &mut Rng| String::from_iter((0..rng.usize(shortest..=5)).map(|_| rng.char('a'..='c')));
        let words: Vec<String> = (0..rng.usize(25..40)).map(|_| word(rng)).collect();
        let xs: Vec<u8> = (0..rng.usize(3..if kind < 2 { 16 } else { 7 })).map(|_| rng.u8(..10)).collect();
        vec![("words", format!("{words:?}")), ("xs", format!("{xs:?}"))]
    };
    let cases = (0..grammar.rng.u8(1..=2)).map(|_| case(grammar.rng)).collect();
    RandomGame { rules, cases, widest: 200, boxed: true }
}
