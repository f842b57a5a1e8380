//! The interpreter's and the reference solver's share in testing a game that is too large for them to cover.

use super::audit::Audit;
use crate::engine::reference::Reference;
use crate::game::Measure;
use crate::language::interpreter::{Engine, Expansion, Position};
use crate::language::program::Question;
use crate::support::diagnostic::{Error, Result};
use crate::workspace::{Identity, Session, Situation, Step, Survey, measure};

/// How many moves the random games of one start may list, and how long each game may be.
const PLAYED_MOVES: usize = 6_000;
const LONGEST_GAME: usize = 300;
/// The reference solver takes positions that reach at most this many moves, from the ends of this many games.
const SOLVED_MOVES: u64 = 150;
const SOLVED_GAMES: usize = 4;
/// It lists an orbit for each move, so it is allowed fewer moves where orbits are larger than a square's.
const USUAL_ORBIT: usize = 8;

/// Plays random games, which show rules firing late in play, and compares the two engines near their ends.
pub fn sample(session: &mut Session, audit: &mut Audit, start: &Situation) -> Result<()> {
    let (instance, mut random, mut listed) = (&start.instance, fastrand::Rng::with_seed(0), 0);
    for game in 0.. {
        let is_useful = listed < PLAYED_MOVES && (game < SOLVED_GAMES || !audit.all_fired());
        let Some(first) = random.choice(&start.parts).filter(|_| is_useful) else { break };
        let mut line = vec![first.clone()];
        while let Some(position) = line.last().filter(|_| line.len() < LONGEST_GAME && listed < 2 * PLAYED_MOVES) {
            let Some(expansion) = instance.expand_within(position, PLAYED_MOVES as u64)? else { return Ok(()) };
            audit.note_rules(instance, position, &expansion)?;
            listed += 1;
            let Expansion::Moves(plays) = expansion else { break };
            let branches: Vec<_> = plays.into_iter().flat_map(|play| play.branches).collect();
            listed += branches.len();
            let Some(next) = random.choice(branches) else { break };
            line.push(next.position);
        }
        if game < SOLVED_GAMES {
            compare_engines(session, start, &line)?;
        }
    }
    Ok(())
}

/// Solves the positions of a line with both engines, from its end back for as long as they are small.
fn compare_engines(session: &mut Session, start: &Situation, line: &[Position]) -> Result<()> {
    let (instance, traits) = (&start.instance, session.program.traits);
    // Under chance the bounds on a value differ between methods, and exact values are slow.
    let measure = if traits.chance { Measure::Possible } else { measure(traits, Question::Outcome, false) };
    let (mut survey, mut reference) = (Survey::new(instance, Identity::Literal, &[])?, Reference::default());
    for position in line.iter().rev() {
        survey.add(std::slice::from_ref(position))?;
        let allowed = SOLVED_MOVES / instance.orbit(position)?.len().div_ceil(USUAL_ORBIT) as u64;
        loop {
            match survey.step(allowed)? {
                Step::Expanded(..) => {}
                Step::Finished => break,
                Step::Spent => return Ok(()),
            }
        }
        // The game may have no such value, as with points and a cycle.
        let Ok(expected) = reference.value(instance, position, measure) else { return Ok(()) };
        let found = session.engine_value(instance, position, measure)?;
        if found != expected {
            return Err(Error::failure(format!("the two engines disagree at {}", instance.describe(position)))
                .note(format!("the reference solver finds {expected:?}, and the default engine {found:?}"))
                .help("this is a bug in zug, not in the rules: please report it with this file"));
        }
    }
    Ok(())
}
