//! Sliding folds, for long runs of moves.
//!
//! The children of a run lie on a line through the table, in any direction. The part of a gain that changes with the
//! pick is a function of the place on that line, so the next cell whose run lies on the same line can reuse the work.
//! Each line keeps its window in two parts, as a queue made of two stacks does. One that only grows upwards needs only the
//! second.

use std::ops::Range;

use num_integer::Integer;

use super::affine::Affine;
use super::kinds::Kind;
use super::table::Stretch;
use super::terms::{MAX_TERMS, Term};
use super::trace::{Arrow, Target};
use crate::solver::scale::Scale;

/// Runs whose children are further apart than this would need too many lines.
const MAX_STRIDE: i64 = 1 << 18;

/// What all the runs that share lines have in common. A *place* is an index divided by the stride.
#[derive(Clone, PartialEq, Eq)]
pub struct Shape {
    stride: i64,
    again: bool,
    /// How the affine part of the gain changes from one place to the next.
    slope: i64,
    /// For each term that changes with the pick, its factor and how its address changes from one place to the next.
    terms: Vec<(i64, i64)>,
}

pub struct Windows<K: Kind> {
    pub shape: Shape,
    /// By the remainder of an index.
    lines: Vec<Line<K::Value>>,
    /// For each line, the address of each of the shape's terms at place 0.
    origins: Vec<i64>,
    /// For each line, the first part of its window, from the end back: each place where the best move from there on
    /// changes, and that move. It is empty until some window has slid.
    suffixes: Vec<Vec<(i64, K::Value)>>,
}

/// A window on the places `low..end`, whose second part starts at `middle`.
#[derive(Clone, Copy)]
struct Line<V> {
    low: i64,
    middle: i64,
    end: i64,
    /// The best move in the second part.
    best: V,
}

impl<V: Copy + Eq> Line<V> {
    /// Moves the low end of the window, and returns the best move in its first part.
    #[inline]
    fn slide<K: Kind<Value = V>>(&mut self, low: i64, suffixes: &mut Vec<(i64, V)>, value_at: &impl Fn(i64) -> V) -> V {
        if low > self.middle {
            // The first part is used up, so the whole window becomes it.
            *self = Line { low: self.end, middle: self.end, end: self.end, best: K::worst() };
        }
        if self.low == self.middle {
            suffixes.clear();
        }
        while suffixes.pop_if(|(place, _)| *place < low).is_some() {}
        let mut best = suffixes.last().map_or(K::worst(), |&(_, best)| best);
        for place in (low..self.low).rev() {
            let better = K::best(best, value_at(place));
            suffixes.extend((std::mem::replace(&mut best, better) != better).then_some((place, better)));
        }
        self.low = low;
        best
    }
}

impl Shape {
    pub fn of(arrow: &Arrow, terms: &[Term]) -> Option<Shape> {
        let Target::Cell(cell) = arrow.target else { return None };
        let (stride, sign) = (cell.per_pick.abs(), cell.per_pick.signum());
        let varying = terms.iter().filter(|term| term.address.per_pick != 0);
        let terms = varying.map(|term| (term.factor, term.address.per_pick * sign)).collect();
        let shape = Shape { stride, again: arrow.again, slope: arrow.gain.per_pick * sign, terms };
        (1..=MAX_STRIDE).contains(&stride).then_some(shape)
    }
}

impl<K: Kind> Windows<K> {
    pub fn new(shape: Shape) -> Windows<K> {
        let lines = vec![Line { low: 0, middle: 0, end: 0, best: K::worst() }; shape.stride as usize];
        Windows { origins: vec![0; lines.len() * shape.terms.len()], lines, shape, suffixes: Vec::new() }
    }

    /// Adds the arrow's moves at these steps, in order, to as many cells at the end of `cells`. The first of `cells` has
    /// the index `base`.
    pub fn apply(
        &mut self,
        (arrow, terms): (&Arrow, &[Term]),
        stretch: &Stretch,
        steps: Range<i64>,
        (cells, base): (&mut [K::Value], i64),
    ) {
        let Windows { shape, lines, origins, suffixes } = self;
        let Target::Cell(cell) = arrow.target else { unreachable!("only an arrow to cells has a shape") };
        let (stride, data, is_score) = (shape.stride, stretch.data, K::SCALE == Scale::Score);
        // What a number is for the pick that leads to the lowest index.
        let lowest =
            |number: Affine| if cell.per_pick > 0 { number } else { number.plus(arrow.picks, number.per_pick) };
        let (mut low, mut remainder) = lowest(cell).after(steps.start).div_mod_floor(&stride);
        let (low_step, remainder_step) = lowest(cell).per_step.div_mod_floor(&stride);
        let (gain, first) = (lowest(arrow.gain), cells.len() - (steps.end - steps.start) as usize);
        for (own, step) in (first..).zip(steps) {
            let (line, end) = (&mut lines[remainder as usize], low + arrow.picks.after(step) + 1);
            let mut shared_gain = gain.after(step).wrapping_sub(shape.slope.wrapping_mul(low));
            let (mut same_line, mut own_origins, mut varying) = (true, [0; MAX_TERMS], 0);
            for term in terms.iter().filter(|_| is_score) {
                if term.address.per_pick == 0 {
                    shared_gain = shared_gain.wrapping_add(term.value(step, 0, data));
                } else {
                    let origin =
                        lowest(term.address).after(step).wrapping_sub(shape.terms[varying].1.wrapping_mul(low));
                    let known = &mut origins[remainder as usize * shape.terms.len() + varying];
                    same_line &= std::mem::replace(known, origin) == origin;
                    (own_origins[varying], varying) = (origin, varying + 1);
                }
            }
            let value_at = |place: i64| {
                let terms = shape.terms.iter().zip(&own_origins).filter(|_| is_score);
                let gain = terms.fold(shape.slope.wrapping_mul(place), |gain, (&(factor, slope), origin)| {
                    gain.wrapping_add(factor.wrapping_mul(data.at(origin.wrapping_add(slope.wrapping_mul(place)))))
                });
                K::through(cells[(place * stride + remainder - base) as usize], shape.again, gain)
            };
            if !same_line || end < line.end || line.end <= low {
                *line = Line { low, middle: low, end: low, best: K::worst() };
            }
            let mut best = K::worst();
            if low != line.low || low != line.middle {
                if suffixes.is_empty() {
                    suffixes.resize(stride as usize, Vec::new());
                }
                best = line.slide::<K>(low, &mut suffixes[remainder as usize], &value_at);
            }
            while line.end < end {
                (line.best, line.end) = (K::best(line.best, value_at(line.end)), line.end + 1);
            }
            best = K::best(best, line.best);
            cells[own] = K::best(cells[own], if is_score { K::through(best, true, shared_gain) } else { best });

            (low, remainder) = (low + low_step, remainder + remainder_step);
            if remainder >= stride {
                (low, remainder) = (low + 1, remainder - stride);
            }
        }
    }
}
