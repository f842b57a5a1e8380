//! Random games that read a list at their position, as contest problems do: on an interval, on a grid, and on a
//! permutation. They suit diagonal sweeps, sliding windows, compiled kernels and ranking.

use fastrand::Rng;

use super::RandomGame;
use super::grammar::Grammar;

/// Sorts: `a` a move, `s` the size of a step, `v` a value from the list, `g` a guard, `e` an effect, `z` an end rule.
/// `ROOM` is how far play may still go, and `LEFT k` and `RIGHT k` are its two ways to go on.
const COMMON: &str = "
    a when ROOM > 0 { $e; LEFT 1 } ¦ when ROOM > 0 { $e; RIGHT 1 } ¦ when ROOM > 1 and $g { LEFT 1; RIGHT 1; $e }
    a (k in 1..min($s, ROOM)) { $e; LEFT k } ¦ (k in 1..$s) when k <= ROOM { RIGHT k; $e }
    a when ROOM > 0 { let ~ = min($s, ROOM); choose k in 0..~; LEFT k; RIGHT ~ - k; $e }
    s 1 + $2 ¦ most ¦ most ¦ 1$9 ¦ 2$9 ¦ ROOM
    v xs[a] ¦ xs[b] ¦ xs[n - a] ¦ xs[(a + b) // 2] ¦ xs[0]
    g $v > 0 ¦ $v < $v ¦ (a + b) % 2 == 0 ¦ a != $9 ¦ true ¦ true
    e let ~ = 0 ¦ $e; $e";
const POINTS: &str = "
    e gain $v ¦ gain $v ¦ gain $v - $3 * $v + a ¦ gain if a < 1$9 then $v else -$v ¦ gain $v * $v ¦ gain $v * 2 ** 2$9
    a (k in 1..min($s, ROOM)) { gain sum(xs[a..<a + k]); LEFT k } ¦ (k in 1..min($s, ROOM)) { LEFT k; gain xs[a] - k }
    a (k in 1..min($s, ROOM)) { RIGHT k; gain $v + xs[k] } ¦ (k in 1..min($s, ROOM)) { RIGHT k; gain 2 * k - $v }
    a when ROOM > 0 { let ~ = min($s, ROOM); choose k in 0..~; gain sum(xs[a..<a + k]); LEFT k; RIGHT ~ - k; gain $v }
    e gain sum(xs[a + @] for @ in 0..<min($s, n - a + $1)) ¦ gain sum(xs[b - (@ - 1)] for @ in 1..min($s, b))
    a (k in 1..min(2 * b, ROOM)) { gain sum(xs[a..<a + k]); LEFT k; b = min(k, n) }
    z score $v when ROOM == 0 ¦ score $9 when stuck ¦ score a when ROOM == $3 and $g";
const ENDINGS: &str = "
    e if $v == $3 { win } ¦ if ROOM == $2 { lose }
    z draw when stuck and $g ¦ win when ROOM == 0 and $g ¦ lose when ROOM == $9 and $g";
const CHANCE: &str = "
    a when ROOM > 0 { random k in 0..1 weight 1 + k * abs($v); LEFT k; $e; if k == 0 and $g { again } }
    a when ROOM > 1 { random k in 0..2; RIGHT k; $e; again } ¦ when ROOM > 0 { random k in [false, true]; $e; if k { LEFT 1 } else { RIGHT 1 } }";
/// An item that is overwritten leaves the permutations.
const PERMUTATION: &str = "
    a (i in 0..4) { row[i], row[i + 1] = row[i + 1], row[i] } ¦ (i in 1..5) { row[0], row[i] = row[i], row[0] }
    a (i in 0..$4) when row[i] != $5 { row[i], row[5] = row[5], row[i] }
    a when row[0] == 5 and row[1] == 4 and row[2] == 3 and row[3] == $2 { row[4] = 0; win }";

pub fn specimen(rng: &mut Rng) -> RandomGame {
    let mut grammar = Grammar::new(rng);
    if grammar.rng.u8(..12) == 0 {
        return puzzle(&mut grammar);
    }
    let (interval, points, alone) = (grammar.rng.u8(..3) > 0, grammar.rng.u8(..3) > 0, grammar.rng.u8(..5) == 0);
    let mut rules = "param xs: list of int = [1]\nparam most: 1.. = 3\nconst n = len(xs) - 1\n".to_owned();
    rules += if alone { "players Solo\n" } else { "" };
    rules += if interval { "state a: 0..n = 0\nstate b: 0..n = n\n" } else { "state a: 0..n = 0\nstate b: 0..n = 0\n" };
    grammar.add(COMMON);
    grammar.add(if points { POINTS } else { ENDINGS });
    let chance = grammar.maybe(3, CHANCE);
    // A third counter that follows from the others, unless a rare effect breaks that.
    let counts = grammar.rng.u8(..4) == 0;
    if counts {
        rules += "state c: 0..2 * n = 0\n";
        grammar.maybe(3, "e if a == $9 and b == $9 { c = 0 }");
    }
    if !alone {
        grammar.maybe(3, "g me == First ¦ (me == Second or $g) \n a when ROOM > 0 and me == First { LEFT 1; $e }");
        grammar.maybe(4, "e again ¦ if $g { again }");
    }
    for number in 0..grammar.rng.u8(2..=3) {
        let mut family = grammar.fill(&format!("move m{number} $a"), 3);
        if counts {
            family = family.replacen("{", "{ let before = a + RIGHT_END;", 1);
            family.replace_range(family.len() - 1.., "; c = min(2 * n, c + a + RIGHT_END - before) }");
        }
        rules += &(family.replace("RIGHT_END", if interval { "(n - b)" } else { "b" }) + "\n");
    }
    if grammar.rng.bool() {
        rules += &grammar.fill("$z", 2);
    }
    let (room, right) = if interval { ("(b - a)", "b -=") } else { ("(n - max(a, b))", "b +=") };
    let mut rules = rules.replace("ROOM", room).replace("LEFT", "a +=").replace("RIGHT", right);
    if alone {
        rules = rules.replace("again", "let _ = 0");
    }
    let case = |grammar: &mut Grammar| {
        let length = grammar.rng.usize(if chance { 2..12 } else { 2..34 });
        let size = grammar.pick(&[3, 1000, 1000, 1 << 35]);
        let xs: Vec<i64> = (0..length).map(|_| grammar.rng.i64(-size..=size)).collect();
        vec![("xs", format!("{xs:?}")), ("most", grammar.pick(&[2, 17, 18, 25]).to_string())]
    };
    RandomGame {
        rules,
        cases: (0..grammar.rng.u8(1..=2)).map(|_| case(&mut grammar)).collect(),
        widest: 600,
        boxed: true,
    }
}

fn puzzle(grammar: &mut Grammar) -> RandomGame {
    grammar.add(PERMUTATION);
    let rules = "players Solo\nstate row: array[6] of 0..5 = [0, 1, 2, 3, 4, 5]\nmove m0 $a\nmove m1 $a\nmove m2 $a\n\
                 win when row[0] == 5 and row[1] == 4 and row[2] == $3 and row[3] == $2";
    RandomGame { rules: grammar.fill(rules, 1), cases: vec![Vec::new()], widest: 600, boxed: false }
}
