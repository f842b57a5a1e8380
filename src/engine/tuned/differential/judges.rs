//! Random judge blocks, which read and change parameters. Compiled and on the tuned engine, each must print and warn
//! as it does when interpreted on the reference engine. Two errors agree only if their kind and place do.

use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;

use super::boards::{COMMON, FAULTS, PRELUDE};
use super::grammar::Grammar;
use crate::engine::reference::Reference;
use crate::engine::tuned::Tuned;
use crate::language::check;
use crate::language::interpreter::Engine;
use crate::language::program::Program;
use crate::support::budget::Budget;
use crate::support::diagnostic::{Error, Kind, Sources, Span};
use crate::workspace::Session;
use crate::workspace::judge::{Judging, judge};

/// The moves cannot fault, so both engines meet the same errors. The claims need not be true.
const GAME: &str = "param heaps: list of 0.. = [2, 3]
state x: 0..6 + p = 5
state row: array of 0..3 = [1, 0]
state at: (0..3, bool) = (0, false)
move take(k in 1..min(x, 1 + p % 3)) { x -= k }
move lower(j in indices(row)) when row[j] > ys[0] % 2 { row[j] -= 1 }";
const EXTRAS: [&str; 6] = [
    "require x != 4 or p > 0",
    "require len(row) < 3 or row[2] != 2 else \"too high\"",
    "claim wins == (x % (2 + p) != sum(r * r for r in row) % 2)",
    "claim grundy == x - row[0] when x % 2 == 0",
    "claim outcome == (if wins(x = 0) then win else lose) when x > 2",
    "start { row = reversed(row) }",
];
/// In place of the last of those: starts that are sums, and one that a parameter sets.
const STARTS: [&str; 3] = [
    "start { for r in heaps { if r > 0 { x = min(x + r, 6) } } }",
    "start { split (x = h % 7) for h in heaps }",
    "start { split (x = h, row = [h % 2]) for h in heaps if h != 1 }",
];
/// Sorts: `r` a `read`, `w` something to print, `n` named arguments, `j` any statement of a judge block.
const JUDGE: &str = "
    i x ¦ total ¦ case ¦ row[0] ¦ grundy$n ¦ trusted(grundy$n) ¦ or_zero(remoteness$n) ¦ len(kept) ¦ len(\"{$i}\") ¦ depth($i % 5)
    b wins$n ¦ trusted(wins$n) ¦ outcome$n == lose ¦ trusted(outcome$n) == win ¦ possible$n - {draw} == {win} ¦ me == First
    l kept ¦ row ¦ best(take) ¦ rows[$i % len(rows)]
    n (x = $i % 7) ¦ (x = $i % 7) ¦ (x = $6) ¦ (me = Second) ¦ (p = $i % 3) ¦ (heaps = [$i % 4, 2]) ¦ (row = [$i % 4]) ¦ (at = ($i % 4, $b), x = 1)
    a total = $i % 1000 ¦ total += $i % 9 ¦ kept += [$i] ¦ kept = $l ¦ rows += [$l] ¦ rows[0] = $l ¦ print $w ¦ print $w, $w
    w $i ¦ $i ¦ $b ¦ $l ¦ $s ¦ $t ¦ $o ¦ rows ¦ fixed($q, 2) ¦ if $b then \"yes\" else \"n{$i}\" ¦ \"case {case}: {$l}\" ¦ outcome$n
    r read x ¦ read x in 0..2 ¦ read p ¦ read p in 0..$3 ¦ read ys[1 + $1] ¦ read row[1 + $2] in 0..3 ¦ read @; total = @
    r read ~[$i % 3]; kept = ~ ¦ read x, @ in x..9; print @ ¦ read heaps[$3] ¦ read heaps[1 + $2] in 0..3 ¦ read at
    w cells(rows) ¦ count(rows[cell] > 0 for cell in cells(rows))
    j $p ¦ $p ¦ $r ¦ $r ¦ print $w ¦ print $w ¦ if $b { $j } ¦ for @ in 1..$i % 3 { $J; $J }";
const BAD_NAMES: &str = "n (x = $i) ¦ (at = ($i, true)) ¦ (row = [$i % 5, 0]) ¦ (p = $i % 4 - 1)";

fn specimen(rng: &mut Rng) -> (String, String) {
    let mut grammar = Grammar::new(rng);
    grammar.add(COMMON);
    grammar.add(JUDGE);
    grammar.add(JUDGE);
    grammar.add("f kept[$i] = 1");
    grammar.maybe(4, FAULTS);
    grammar.maybe(4, BAD_NAMES);
    let mut extras: Vec<&str> = EXTRAS.into_iter().filter(|_| grammar.rng.u8(..3) == 0).collect();
    if extras.last() != EXTRAS.last() && grammar.rng.bool() {
        extras.push(grammar.pick(&STARTS));
    }
    let body: Vec<String> = (0..grammar.rng.u8(2..6)).map(|_| grammar.fill("$j", 3)).collect();
    let (extras, body, first) = (extras.join("\n"), body.join("\n"), grammar.fill("$r", 1));
    let rules = format!(
        "{PRELUDE}\n{GAME}\n{extras}\ndef depth(k) = if k == 0 then 0 else 1 + depth(k - 1)
        judge cases until eof {{\nlet total = 0; let kept = [0]; let rows = [[0]]; for _ in 1..1 {{ total += 1 }}\n{first}\n{body}\n}}"
    );
    let tokens = (0..30).map(|_| {
        if grammar.rng.u8(..60) == 0 { grammar.pick(&["-1", "9", "x"]) } else { grammar.pick(&["0", "1", "2", "3"]) }
    });
    (rules, tokens.collect::<Vec<_>>().join(" "))
}

#[derive(Debug, PartialEq)]
struct Transcript {
    output: String,
    warnings: Vec<(Kind, Option<Span>)>,
    error: Option<(Kind, Option<Span>)>,
    claim: Option<Span>,
}

fn transcript(
    program: &Arc<Program>,
    input: &str,
    engine: Box<dyn Engine>,
    compile: bool,
) -> (Transcript, Vec<String>) {
    let mut session = Session::new(program.clone(), engine, &Budget::default());
    session.compiles_scripts = compile;
    let (mut output, mut judging) = (Vec::new(), Judging::default());
    let place = |error: &Error| (error.kind(), error.0.span);
    let error = judge(&mut session, input, &mut output, &mut judging).err().as_ref().map(place);
    let (output, warnings) = (String::from_utf8(output).unwrap(), judging.warnings.iter().map(place).collect());
    let claim = session.basis.claim.filter(|_| error.is_none());
    (Transcript { output, warnings, error, claim }, session.notes())
}

fn run(seeds: Range<u64>) {
    let (mut compiled, mut faults, mut wrong, count) = (0, 0, 0, seeds.end - seeds.start);
    for seed in seeds {
        let (rules, input) = specimen(&mut Rng::with_seed(seed));
        let mut sources = Sources::default();
        let file = sources.add("random.game", rules.clone());
        let Ok((program, _)) = check::compile(&sources, file, &check::Options::default()) else { continue };
        let program = Arc::new(program);
        let (expected, _) = transcript(&program, &input, Box::new(Reference::default()), false);
        let (found, notes) = transcript(&program, &input, Box::new(Tuned::default()), true);
        if found != expected {
            println!("seed {seed}: {expected:?}\nnot {found:?}\non {input}\n{}", &rules[PRELUDE.len()..]);
            wrong += 1;
        }
        compiled +=
            u64::from(!found.output.is_empty() && notes.iter().any(|note| note.starts_with("judge block: compiled")));
        faults += u64::from(found.error.is_some_and(|(kind, _)| kind == Kind::Fault));
    }
    println!("of {count} judge blocks, {compiled} printed from compiled code and {faults} met a fault");
    assert_eq!(wrong, 0);
    assert!(compiled > count / 2 && faults > 0);
}

#[test]
fn judge_blocks_agree() {
    run(0..120);
}

#[test]
#[ignore = "takes minutes"]
fn many_judge_blocks_agree() {
    run(super::long_seeds());
}
