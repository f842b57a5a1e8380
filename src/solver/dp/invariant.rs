//! A coordinate that follows from the others, as one of several counts with a fixed sum does, or the turn where it
//! follows the parity of a counter. A kernel leaves it out of its box.
//!
//! It is guessed from sample moves. The kernel checks it at every move, and one that breaks it leaves its cell unknown.

use super::sample::Step;

/// No move changes the weighted sum of the coordinates, or where `is_parity` holds, whether that is even.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invariant {
    /// Its own weight is 1. For a parity it has two values.
    pub coordinate: usize,
    pub weights: Step,
    pub is_parity: bool,
}

impl Invariant {
    /// Those with weights of -1, 0 or 1 that hold for all the steps, the ones that save the most cells first.
    pub fn guesses(steps: &[Step], bounds: &[(i64, i64)]) -> Vec<Invariant> {
        let span = |coordinate: usize| bounds[coordinate].1 - bounds[coordinate].0;
        let mut guesses: Vec<Invariant> = Vec::new();
        for number in 0..3_i64.pow(bounds.len() as u32) {
            let weights: Step = std::array::from_fn(|at| [0, 1, -1][(number / 3_i64.pow(at as u32) % 3) as usize]);
            let moves = |coordinate: &usize| steps.iter().any(|step| step[*coordinate] != 0);
            for coordinate in (0..bounds.len()).filter(|&at| weights[at] == 1).filter(moves) {
                let guess = Invariant { coordinate, weights, is_parity: span(coordinate) == 1 };
                guesses.extend(steps.iter().all(|step| guess.value(step) == 0).then_some(guess));
            }
        }
        guesses.sort_by_key(|guess| -span(guess.coordinate));
        guesses
    }

    /// The bits of the sum that count.
    pub fn mask(&self) -> i64 {
        if self.is_parity { 1 } else { -1 }
    }

    #[inline]
    pub fn value(&self, point: &[i64]) -> i64 {
        point.iter().zip(self.weights).fold(0_i64, |sum, (at, weight)| sum.wrapping_add(at.wrapping_mul(weight)))
            & self.mask()
    }
}
