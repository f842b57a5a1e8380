//! Solves a game from its rules, finds its losing heaps, and judges a contest input.
//!
//! Run it with `cargo run --example subtraction`.

use zug::{Game, Outcome, Question};

const RULES: &str = "
    param takes: list of 1.. = [1, 2, 3]
    state stones: 0.. = 21
    move take(k in takes) when k <= stones { stones -= k }
    judge cases until eof { read stones  print outcome }
";

fn main() -> Result<(), zug::Error> {
    let mut solver = Game::parse("subtraction", RULES)?.solver()?;
    solver.set("takes", "1,3,4")?;
    for stones in 0..=10 {
        if solver.set("stones", stones)?.ask(Question::Outcome)?.as_outcome() == Some(Outcome::Lose) {
            println!("{stones} stones lose");
        }
    }
    println!("from 10 stones, play {}", solver.best_moves()?.join(" or "));
    solver.judge("7 8 9", std::io::stdout())?;
    Ok(())
}
