//! The measures in whole numbers, by every method.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::games::{AGAIN, Arc, Game, Graph, LOST, PASS, WON, step};
use crate::game::{Census, End, Field, GameValue, Halt, Measure, Moves, Odds, Outcome, Rules, Traits};
use crate::solver::{MethodName, Planner, count};
use crate::support::budget::{Budget, Limits};
use crate::support::diagnostic::Kind;

const METHODS: [Option<MethodName>; 6] = [
    None,
    Some(MethodName::Search),
    Some(MethodName::BreadthFirst),
    Some(MethodName::Retrograde),
    Some(MethodName::Layers),
    Some(MethodName::PerfectHash),
];

fn solver(measure: Measure) -> Planner {
    Planner::new(measure, None, &Budget::default())
}

fn puzzle() -> Traits {
    Traits { one_player: true, ..Traits::default() }
}

/// Round `n` finds the positions that are won or lost in `n` moves.
fn remoteness(graph: &Graph) -> Vec<(Outcome, Option<u64>)> {
    let end = |end: &Option<End>| match end {
        Some(End::Outcome(outcome)) if *outcome != Outcome::Draw => (*outcome, Some(0)),
        _ => (Outcome::Draw, None),
    };
    let mut values: Vec<(Outcome, Option<u64>)> = graph.ends.iter().map(end).collect();
    for round in 1..=values.len() as u64 {
        let before = values.clone();
        for (from, value) in values.iter_mut().enumerate().filter(|(_, value)| value.1.is_none()) {
            let seen = |arc: &Arc| if arc.again { before[arc.to].0 } else { before[arc.to].0.flipped() };
            if let Some(best) = graph.arcs(from).map(seen).max().filter(|&best| best != Outcome::Draw) {
                *value = (best, Some(round));
            }
        }
    }
    values
}

/// Applies a rule to every position, as often as there are positions.
fn iterate<T: Clone + Default>(graph: &Graph, rule: impl Fn(usize, &[T]) -> T) -> Vec<T> {
    let size = graph.ends.len();
    (0..2 * size).fold(vec![T::default(); size], |values, _| (0..size).map(|from| rule(from, &values)).collect())
}

/// None where the measure has no meaning.
fn brute_force(graph: &Graph, measure: Measure) -> Vec<Option<GameValue>> {
    let endless = graph.endless();
    let worths: Vec<GameValue> = match measure {
        Measure::Outcome => remoteness(graph).into_iter().map(|(outcome, _)| GameValue::Outcome(outcome)).collect(),
        Measure::Remoteness => {
            let shown = |outcome: Outcome| outcome == Outcome::Win || !graph.traits.one_player;
            remoteness(graph)
                .into_iter()
                .map(|(outcome, moves)| GameValue::Remoteness(outcome, moves.filter(|_| shown(outcome))))
                .collect()
        }
        Measure::Possible => {
            let sets = iterate(graph, |from, sets: &[u8]| {
                let reached = |outcome: &Outcome| {
                    let seen = |arc: &Arc| if arc.again { *outcome } else { outcome.flipped() };
                    graph.ends[from] == Some(End::Outcome(*outcome))
                        || *outcome == Outcome::Draw && endless[from]
                        || graph.arcs(from).any(|arc| sets[arc.to] & seen(arc).bit() != 0)
                };
                Outcome::ALL.into_iter().filter(reached).map(Outcome::bit).sum()
            });
            return sets.into_iter().map(|set| Some(GameValue::Possible(set))).collect();
        }
        Measure::Score => {
            let scores: Vec<i64> = iterate(graph, |from, scores: &[i64]| match graph.ends[from] {
                Some(End::Score(score)) => score,
                _ => graph
                    .arcs(from)
                    .map(|arc| arc.gain + scores[arc.to] * if arc.again { 1 } else { -1 })
                    .max()
                    .unwrap(),
            });
            scores.into_iter().map(GameValue::Score).collect()
        }
        _ => {
            let values: Vec<u64> = iterate(graph, |from, values: &[u64]| {
                let sum = |arcs: &Vec<Arc>| arcs.iter().fold(0, |sum, arc| sum ^ values[arc.to]);
                (0..).find(|&value| graph.moves[from].iter().all(|arcs| sum(arcs) != value)).unwrap()
            });
            values.into_iter().map(GameValue::Grundy).collect()
        }
    };
    let on_cycle = |from: usize| graph.arcs(from).any(|arc| graph.reachable(&[arc.to]).contains(&from));
    let meaningful = |from: usize| {
        !matches!(measure, Measure::Score | Measure::Grundy) || !graph.reachable(&[from]).into_iter().any(on_cycle)
    };
    worths.into_iter().enumerate().map(|(from, worth)| meaningful(from).then_some(worth)).collect()
}

fn outcome_of(worth: &GameValue) -> Option<Outcome> {
    match *worth {
        GameValue::Outcome(outcome) | GameValue::Remoteness(outcome, _) => Some(outcome),
        GameValue::Score(score) => Some(Outcome::ALL[(score.signum() + 1) as usize]),
        GameValue::Grundy(value) => Some(if value == 0 { Outcome::Lose } else { Outcome::Win }),
        _ => None,
    }
}

#[test]
fn every_method_agrees_with_brute_force_on_random_graphs() {
    let budget = Budget::default();
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let measure = [Measure::Outcome, Measure::Remoteness, Measure::Score, Measure::Grundy, Measure::Possible]
            [seed as usize % 5];
        let sums = measure == Measure::Grundy;
        let traits = Traits {
            one_player: !sums && random.u8(..3) == 0,
            again: !sums && random.bool(),
            chance: measure == Measure::Possible && random.bool(),
            points: measure == Measure::Score,
            sums,
            ..Traits::default()
        };
        let (size, cyclic) = (random.usize(1..40), random.bool());
        let graph = Graph::random(&mut random, size, traits, cyclic);
        let expected = brute_force(&graph, measure);
        let starts: Vec<usize> = vec![0, random.usize(..size)];
        let (keys, reachable): (Vec<Vec<u64>>, _) =
            (starts.iter().map(|&at| graph.key(at)).collect(), graph.reachable(&starts));
        assert_eq!(count(&graph, &keys.concat(), &budget).unwrap(), reachable.len() as u64);
        for forced in METHODS {
            let mut solver = Planner::new(measure, forced, &budget);
            // Neither a halt nor a search that is cut short may leave anything false behind.
            graph.trap.store(random.u64(..size as u64), Ordering::Relaxed);
            let _ = solver.value_of_key(&graph, &graph.key(0));
            graph.trap.store(u64::MAX, Ordering::Relaxed);
            match solver.search(&mut (&graph as &dyn Rules, &graph.key(0)[..]), random.u64(..30)) {
                Err(Halt::Cycle(cycle)) if expected[0].is_none() => graph.assert_cycle(&cycle),
                found => assert!(found.unwrap().is_none_or(|worth| Some(worth) == expected[0]), "seed {seed}"),
            }
            if random.bool() && reachable.iter().all(|&at| expected[at].is_some()) {
                let outcomes = || reachable.iter().map(|&at| expected[at].as_ref().and_then(outcome_of));
                let tally =
                    Outcome::ALL.map(|outcome| outcomes().filter(|&other| other == Some(outcome)).count() as u64);
                let census = Census {
                    positions: reachable.len() as u64,
                    outcomes: (measure != Measure::Possible).then_some(tally),
                };
                assert_eq!(solver.census(&graph, &keys.concat()).unwrap(), census, "seed {seed}, {forced:?}");
            }
            let mut order: Vec<usize> = (0..size).collect();
            random.shuffle(&mut order);
            for at in order {
                match (solver.value_of_key(&graph, &graph.key(at)), &expected[at]) {
                    (Err(Halt::Cycle(cycle)), None) => graph.assert_cycle(&cycle),
                    // Cheapest paths are compared with the reference solver, on random rule files.
                    (_, None) if traits.one_player && traits.points => {}
                    (found, expected) => assert_eq!(&found.ok(), expected, "seed {seed}, {forced:?}, position {at}"),
                }
            }
        }
    }
}

#[test]
fn a_game_a_million_moves_deep_is_solved() {
    let game = Game::new(40, Traits::default(), |stones, out| {
        (1..=stones.min(2)).for_each(|taken| step(out, PASS, stones - taken));
        None
    });
    // The winner answers each move so as to take three stones a round.
    let worth = solver(Measure::Remoteness).value_of_key(&game, &[1_200_000]).unwrap();
    assert_eq!(worth, GameValue::Remoteness(Outcome::Lose, Some(800_000)));
}

#[test]
fn a_position_with_very_many_moves_sees_them_all() {
    let game = Game::new(10, Traits::default(), |stones, out| {
        (0..stones).for_each(|left| step(out, PASS, left));
        None
    });
    assert_eq!(solver(Measure::Grundy).value_of_key(&game, &[700]).unwrap(), GameValue::Grundy(700));
}

#[test]
fn search_stops_at_a_winning_move() {
    let game = Game::new(30, Traits::default(), |at, out| {
        if at > 0 {
            [0, at - 1].into_iter().for_each(|to| step(out, PASS, to));
        }
        None
    });
    assert_eq!(solver(Measure::Outcome).value_of_key(&game, &[1 << 29]).unwrap(), GameValue::Outcome(Outcome::Win));
    assert_eq!(game.expansions(), 2);
}

#[test]
fn a_score_that_overflows_is_a_fault() {
    let game = Game::new(2, Traits { points: true, ..puzzle() }, |at, out| {
        out.push(AGAIN, &[at.saturating_sub(1)], i64::MAX, Odds::CERTAIN);
        (at == 0).then_some(End::Score(0))
    });
    let mut solver = solver(Measure::Score);
    assert!(matches!(solver.value_of_key(&game, &[2]), Err(Halt::Error(error)) if error.kind() == Kind::Fault));
    assert_eq!(solver.value_of_key(&game, &[1]).unwrap(), GameValue::Score(i64::MAX));
}

#[test]
fn many_starts_of_a_puzzle_cost_about_one_solve() {
    const RING: u64 = 2000;
    let game = Game::new(11, puzzle(), |at, out| {
        [at + 1, at + RING - 1].into_iter().for_each(|to| step(out, AGAIN, to % RING));
        WON.filter(|_| at == 0)
    });
    let mut solver = solver(Measure::Remoteness);
    for at in 0..RING {
        assert_eq!(
            solver.value_of_key(&game, &[at]).unwrap(),
            GameValue::Remoteness(Outcome::Win, Some(at.min(RING - at)))
        );
    }
    assert!(game.expansions() < 8 * RING, "{} expansions", game.expansions());
}

#[test]
fn ever_larger_starts_of_a_puzzle_cost_about_one_solve() {
    let game = Game::new(11, puzzle(), |at, out| {
        step(out, AGAIN, at.saturating_sub(1));
        WON.filter(|_| at == 0)
    });
    let mut solver = solver(Measure::Remoteness);
    for at in 0..2000 {
        assert_eq!(solver.value_of_key(&game, &[at]).unwrap(), GameValue::Remoteness(Outcome::Win, Some(at)));
    }
    assert!(game.expansions() < 8000, "{} expansions", game.expansions());
}

#[test]
fn a_limit_stops_an_endless_game() {
    let game = Game::new(62, Traits::default(), |at, out| {
        step(out, PASS, at + 1);
        None
    });
    let budget = Budget::new(Limits { time: Some(Duration::from_millis(1)), ..Limits::default() }, None).unwrap();
    let measures = METHODS.map(|forced| (Measure::Remoteness, forced)).into_iter().chain([(Measure::WinChance, None)]);
    for (measure, forced) in measures {
        let halt = Planner::new(measure, forced, &budget).value_of_key(&game, &[0]);
        assert!(matches!(halt, Err(Halt::Error(error)) if error.kind() == Kind::Limit));
    }
}

#[test]
fn near_starts_of_a_huge_puzzle_stay_cheap() {
    let game = Game::new(60, puzzle(), |at, out| {
        [at + 1, at.saturating_sub(1)].into_iter().for_each(|to| step(out, AGAIN, to));
        WON.filter(|_| at == 0)
    });
    let mut solver = solver(Measure::Remoteness);
    for at in 0..50 {
        assert_eq!(solver.value_of_key(&game, &[at]).unwrap(), GameValue::Remoteness(Outcome::Win, Some(at)));
    }
    assert!(solver.notes().iter().all(|note| note.starts_with("breadth-first")));
}

#[test]
fn retrograde_stops_early_only_for_what_the_nearest_positions_force() {
    // The mover may stay, or go on round a ring with one way out, which wins.
    let ring = Game::new(16, Traits::default(), |at, out| {
        [at, (at + 1) % 60_000].into_iter().for_each(|to| step(out, AGAIN, to));
        if at == 5001 {
            step(out, PASS, 60_000);
        }
        LOST.filter(|_| at == 60_000)
    });
    let mut solver = solver(Measure::Outcome);
    assert_eq!(solver.value_of_key(&ring, &[0]).unwrap(), GameValue::Outcome(Outcome::Win));
    assert!(ring.expansions() < 20_000, "{} expansions", ring.expansions());
    // This win lies beyond what the first question saw, and must not have been taken for a draw.
    assert_eq!(solver.value_of_key(&ring, &[5002]).unwrap(), GameValue::Outcome(Outcome::Win));
}

/// Connect Four on a board of 4 by 4: the mover's discs, and above them the other player's.
fn connect_four() -> impl Rules {
    let mut game = Game::new(40, Traits::default(), |at: u64, out: &mut Moves| {
        let (mine, theirs) = (at & 0xf_ffff, at >> 20);
        if [1, 4, 5, 6].into_iter().any(|gap| (0..4).fold(!0, |all, disc| all & theirs >> (gap * disc)) != 0) {
            return LOST;
        }
        let drops = (0..4).map(|column| ((mine | theirs) + (1 << (5 * column))) & 15 << (5 * column));
        drops.filter(|&disc| disc != 0).for_each(|disc| step(out, PASS, theirs | (mine | disc) << 20));
        (out.len == 0).then_some(End::Outcome(Outcome::Draw))
    });
    game.fields = vec![Field { state: 0, word: 0, shift: 0, bits: 1, count: 40 }];
    game
}

#[test]
fn layers_give_the_published_count_on_any_number_of_threads() {
    let (game, starts) = (connect_four(), [0]);
    let mut search = Planner::new(Measure::Remoteness, Some(MethodName::Search), &Budget::default());
    let expected = search.census(&game, &starts).unwrap();
    assert_eq!(expected.positions, 161_029);
    for threads in [1, 3] {
        let budget = Budget::new(Limits { threads: Some(threads), ..Limits::default() }, None).unwrap();
        let mut solver = Planner::new(Measure::Remoteness, None, &budget);
        assert_eq!(solver.census(&game, &starts).unwrap(), expected);
        assert_eq!(solver.value_of_key(&game, &[1 << 20]).unwrap(), search.value_of_key(&game, &[1 << 20]).unwrap());
        assert!(matches!(&solver.notes()[..], [note] if note.starts_with("layers")));
        assert_eq!(count(&game, &starts, &budget).unwrap(), 161_029);
    }
}

#[test]
fn layers_give_way_when_a_move_that_no_sample_met_goes_back() {
    let game = Game::new(30, Traits::default(), |at, out| {
        step(out, PASS, if at == 3000 { 5 } else { at + 1 });
        None
    });
    let mut solver = Planner::new(Measure::Outcome, Some(MethodName::Layers), &Budget::default());
    assert_eq!(solver.census(&game, &[0]).unwrap(), Census { positions: 3001, outcomes: Some([0, 3001, 0]) });
    assert!(solver.notes()[0].starts_with("retrograde"));
}
