//! The public library, used from outside the crate.

use std::time::Duration;

use zug::{ErrorKind, Game, Limits, Outcome, Question};

#[test]
fn answers_have_only_the_forms_that_fit_them() {
    let mut solver = Game::bundled("nim").unwrap().solver().unwrap();
    let grundy = solver.set("heaps", "1,2").unwrap().ask(Question::Grundy).unwrap();
    assert_eq!((grundy.as_int(), grundy.as_outcome(), grundy.as_bool()), (Some(3), None, None));
    let outcome = solver.ask(Question::Outcome).unwrap();
    assert_eq!((outcome.as_outcome(), outcome.as_int(), &*outcome.to_string()), (Some(Outcome::Win), None, "win"));
    assert_eq!(solver.ask(Question::Possible).unwrap().as_outcomes(), Some(vec![Outcome::Lose, Outcome::Win]));
    let chance =
        Game::bundled("pig").unwrap().solver().unwrap().set("goal", 2).unwrap().ask(Question::WinChance).unwrap();
    assert!((chance.as_f64().unwrap() - 6.0 / 7.0).abs() < 1e-12 && chance.error_bound().is_some());
}

#[test]
fn errors_have_a_kind_and_a_place() {
    let mistake = Game::parse("bad.game", "state n 3").unwrap_err();
    assert!(mistake.kind() == ErrorKind::Mistake && mistake.to_string().contains("bad.game:1:"));
    assert_eq!(
        Game::bundled("pig").unwrap().solver().unwrap().ask(Question::Outcome).unwrap_err().kind(),
        ErrorKind::Mistake
    );
    let faulty = Game::parse("faulty", "state n: 0..1 = 1  move down { n -= 1 }").unwrap();
    assert_eq!(faulty.solver().unwrap().ask(Question::Positions).unwrap_err().kind(), ErrorKind::Fault);
    let endless = Game::parse("endless", "state n: 0.. = 1  move up { n += 1 }").unwrap();
    let mut solver = endless.solver_within(Limits::default().timeout(Duration::from_millis(50))).unwrap();
    assert_eq!(solver.ask(Question::Outcome).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_judge_keeps_the_answers_before_an_error() {
    let (mut solver, mut output) = (Game::bundled("calendar").unwrap().solver().unwrap(), Vec::new());
    assert!(solver.judge("2  2001 11 3  2001 x", &mut output).unwrap_err().to_string().contains("`x`"));
    assert_eq!(output, b"YES\n");
}
