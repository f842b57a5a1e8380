//! Random games on one counter: filters on remainders, or chance with no choice, which residues can solve.

use fastrand::Rng;

use super::RandomGame;
use super::grammar::Grammar;

/// Sorts: `a` a move, `r` a range of picks, `q` a filter on `k`, `m` a modulus, `e` an effect, `z` an end rule.
const FILTERS: &str = "
    a (k in $r) when $q { n = max(0, n - k); $e } ¦ (k in $r) when $q and $q { n //= k + 1; $e }
    a (k in 0..<n) when xs[k % len(xs)] > 2 and $q { n = k } ¦ (k in $r) when k <= n and $q { n -= k; $e }
    a when any($q for k in $r) { n //= 2; $e } ¦ when n > 0 { n = sum(k for k in $r if $q) % n }
    r 1..n ¦ 1..<n ¦ 2..n // 2 ¦ 1..30$9 ¦ $2..min(n, 4$9) ¦ n // 3 + 1..n + $2
    q n % k == 0 ¦ 0 == (n + $3) % k ¦ (n - 2) % k == 0 ¦ k % $m == $2 ¦ abs(k - n) % $m == 0 ¦ (n - k) % $m == n % 3
    q abs(n - k - 1$9) % $m == $1 ¦ (k + xs[0] - 5) % $m == 0 ¦ 2 * k % $m == 1 ¦ k % $m == k // 7
    m 1$9 ¦ 2$9 ¦ 3 + $9 ¦ (n // 3 + 1) ¦ xs[n % len(xs)] ¦ (1 + xs[0] * 9) ¦ (n - 40)
    e let ~ = 0";
const CHANCE: &str = "
    a when n > 0 { random k in 0..$3 + 1; n = max(0, n - k); $e } ¦ when n > 0 { random k in 1..n; n -= k; $e }
    a when n > 0 { random k in 0..2 weight 1 + xs[(n + k) % len(xs)]; n -= min(k, n); $e; again }
    a when n > 0 { random k in 0..1 weight 1 / (k + n); random j in 0..2; n = max(0, n - k * j); $e; if k * j == 0 { again } }
    e let ~ = 0 ¦ if n % 3 == $2 { again }";
const POINTS: &str = "e gain n % 5 - $3 ¦ gain xs[0] * 2 ** 3$9 \n z score -n when n == $5 ¦ score $9 when stuck";
const ENDINGS: &str = "e if n == $9 { win } \n z lose when n == $5 ¦ draw when n == $5 ¦ win when n == $2";

pub fn specimen(rng: &mut Rng) -> RandomGame {
    let mut grammar = Grammar::new(rng);
    let (chance, points) = (grammar.rng.u8(..3) == 0, grammar.rng.bool());
    grammar.add(if chance { CHANCE } else { FILTERS });
    grammar.add(if points { POINTS } else { ENDINGS });
    let start = if chance { grammar.rng.u32(3..25) } else { grammar.rng.u32(20..90) };
    let range = grammar.pick(&["0..", "0..400"]);
    let mut rules = format!("param xs: list of 0..9 = [1]\nstate n: {range} = {start}\n");
    // A second move under chance is a choice, which must be left to fractions.
    for number in 0..=u8::from(grammar.rng.u8(..if chance { 5 } else { 2 }) == 0) {
        rules += &grammar.fill(&format!("move m{number} $a\n"), 3);
    }
    rules += &grammar.fill("$z", 1);
    if chance && grammar.rng.bool() {
        rules = format!("players Solo\n{}", rules.replace("again", "let _ = 0"));
    }
    let case = |rng: &mut Rng| vec![("xs", format!("{:?}", Vec::from_iter((0..5).map(|_| rng.u8(..10)))))];
    let cases = (0..grammar.rng.u8(1..=2)).map(|_| case(grammar.rng)).collect();
    RandomGame { rules, cases, widest: 400, boxed: true }
}
