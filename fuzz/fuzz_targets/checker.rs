//! The bytes pick a well-formed rule file, so that the effort goes into the checker. What it accepts must run without
//! a panic.
#![no_main]

use std::time::Duration;

use zug::{Game, Limits};

const FILE: &str = "
    enum Piece { Pawn, King }
    param p: 1..3 = 2
    param edges: list of (0..2, 0..2) = [(0, 1)]
    state n: 0..3 = 3
    state g: array[2, 2] of player? = none
    state s: set of 0..3 = {1}
    state t: (0..2, bool) = (0, false)
    state own: array[player] of 0..2 = 0
    def f(x) = @E
    def h(x) { let y = @E; @S; return @E }
    move m(x in 1..2) when x <= n { n -= x; let y = @E; @S }
    @D
    judge { let x = @E; let y = @E; @S; print @E }
";

/// What each `@` sign may become, split at ` ¦ `. The first choice is the one taken when the bytes have run out.
fn choices(sign: char) -> &'static str {
    match sign {
        'D' => {
            " ¦ @D @D ¦ const c = @E ¦ param c: @T = @E ¦ state c: @T = @E ¦ start { @S } ¦ require @E ¦ players A ¦ \
             move k(x in @E) when @E { @S } ¦ win when @E ¦ draw when stuck ¦ winner @E when @E ¦ score @E when @E ¦ \
             symmetry { @S } ¦ symmetry any_order(@N) ¦ claim @E ¦ claim wins == (@E) when @E ¦ expect @E"
        }
        'T' => {
            "int ¦ bool ¦ char ¦ player ¦ Piece ¦ rational ¦ text ¦ @E..@E ¦ @E..<@E ¦ (@T)? ¦ (@T, @T) ¦ \
             array[@E] of @T ¦ array of @T ¦ list of @T ¦ set of @T"
        }
        'S' => {
            " ¦ @S; @S ¦ let @P = @E ¦ @N = @E ¦ @N[@E] = @E ¦ @N, @N = @E ¦ @N, @N = @E, @E ¦ @N += @E ¦ @N -= @E ¦ \
             @N[@E] |= @E ¦ if @E { @S } else { @S } ¦ for @P in @E { @S } ¦ while @E { @S; break } ¦ continue ¦ \
             return @E ¦ choose @P in @E ¦ random @P in @E weight @E ¦ require @E ¦ win ¦ gain @E ¦ again ¦ \
             split (n = @E) for z in @E ¦ read @N ¦ read @N[@E] in @E..@E ¦ print @E"
        }
        'E' => {
            "1 ¦ 0 ¦ 2 ¦ -1 ¦ 0.5 ¦ 9223372036854775807 ¦ true ¦ none ¦ 'a' ¦ \"ab\" ¦ \"{@E}\" ¦ [] ¦ {} ¦ win ¦ King ¦ \
             Piece ¦ player ¦ opponent ¦ case ¦ @N ¦ @N ¦ @N ¦ @N ¦ @Q ¦ @Q(@N = @E) ¦ best(m) ¦ [@E] ¦ [@E, @E] ¦ \
             {@E, @E} ¦ (@E, @E) ¦ (@E @O @E) ¦ (@E @O @E) ¦ (@E <= @E < @E) ¦ (not @E) ¦ (-@E) ¦ @E[@E] ¦ \
             (if @E then @E else @E) ¦ [@E for @P in @E] ¦ {@E for @P in @E if @E} ¦ @F(@E) ¦ @F(@E) ¦ @F(@E, @E) ¦ \
             @F(@E for @P in @E) ¦ in_a_row(@E, @E, @E) ¦ f(@E) ¦ h(@E)"
        }
        'O' => {
            "+ ¦ - ¦ * ¦ / ¦ // ¦ % ¦ ** ¦ | ¦ & ¦ ^ ¦ << ¦ >> ¦ == ¦ != ¦ < ¦ >= ¦ in ¦ not in ¦ and ¦ or ¦ .. ¦ ..<"
        }
        'F' => {
            "len ¦ indices ¦ min ¦ max ¦ sum ¦ product ¦ xor ¦ count ¦ any ¦ all ¦ first ¦ sorted ¦ reversed ¦ abs ¦ gcd ¦ \
             isqrt ¦ popcount ¦ is_prime ¦ divisors ¦ digits ¦ int ¦ floor ¦ ceil ¦ fixed ¦ modulo ¦ cells ¦ inside ¦ \
             adjacent ¦ mirror ¦ transpose ¦ successors ¦ neighbours ¦ exact ¦ trusted"
        }
        'Q' => "wins ¦ outcome ¦ remoteness ¦ score ¦ grundy ¦ win_chance ¦ possible ¦ positions",
        'P' => "z ¦ w ¦ _ ¦ (z, w)",
        _ => "x ¦ y ¦ z ¦ w ¦ c ¦ p ¦ edges ¦ n ¦ g ¦ s ¦ t ¦ own ¦ me",
    }
}

/// Each `@` sign of the file has its own line of bytes, so that a change to one leaves the others as they were.
fn rule_file(bytes: &[u8]) -> String {
    let mut lines = bytes.split(|&byte| byte == 0xff);
    expand(FILE, &mut |sign| pick(sign, &mut lines.next().unwrap_or_default().iter().take(60)))
}

fn pick<'a>(sign: char, bytes: &mut impl Iterator<Item = &'a u8>) -> String {
    let choices: Vec<&str> = choices(sign).split(" ¦ ").collect();
    let chosen = choices[bytes.next().map_or(0, |&byte| usize::from(byte) % choices.len())];
    expand(chosen, &mut |sign| pick(sign, bytes))
}

fn expand(template: &str, fill: &mut dyn FnMut(char) -> String) -> String {
    let mut parts = template.split('@');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + &fill(part.as_bytes()[0].into()) + &part[1..])
}

fn run(rules: &str) {
    let limits = Limits::default().threads(1).memory(1 << 30).timeout(Duration::from_millis(100));
    if let Ok(mut solver) = Game::parse("fuzz.game", rules).and_then(|game| game.solver_within(limits)) {
        _ = solver.judge("2 1 0 3", std::io::sink());
        _ = solver.best_moves();
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let rules = rule_file(bytes);
    if std::env::var_os("SHOW_RULES").is_some() {
        eprintln!("{rules}");
    }
    run(&rules);
});
