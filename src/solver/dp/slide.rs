//! Applies an arrow to a whole batch of cells with vector instructions, where its children slide along with the cell.

use multiversion::multiversion;

use super::affine::Affine;
use super::kinds::Kind;
use super::plan::SHORT_RUN;
use super::terms::Term;
use super::trace::{Arrow, Stencil, Target};
use crate::compiler::ir::Data;
use crate::solver::scale::Scale;

/// A window is taken afresh for each batch, so it may be at most this many times as long as the batch.
const MAX_WINDOW_PER_CELL: usize = 8;

pub struct Slider<K: Kind> {
    gains: [Vec<i64>; 2],
    /// The values of the moves in a window, and a second buffer for them.
    values: [Vec<K::Value>; 2],
    pub has_folded: bool,
}

/// One move of each cell of a batch.
#[derive(Clone, Copy)]
struct Slide<'a, V> {
    children: &'a [V],
    gains: &'a [i64],
    again: bool,
}

/// Whether an arrow has a few picks, whose children slide along with the cell.
pub fn is_short_slide(arrow: &Arrow) -> bool {
    matches!(arrow.target, Target::Cell(Affine { per_step: 1, .. }))
        && arrow.picks.is_flat()
        && arrow.picks.at < SHORT_RUN
}

impl<K: Kind> Slider<K> {
    pub fn new() -> Slider<K> {
        Slider { gains: Default::default(), values: Default::default(), has_folded: false }
    }

    /// Adds the moves of [short slides](is_short_slide) to the batch that starts at `step`, two in each pass. Their
    /// children must lie among `cells`, whose first has the index `base`.
    pub fn apply_short<'s>(
        &mut self,
        arrows: impl Iterator<Item = &'s Arrow>,
        stencil: &Stencil,
        step: i64,
        (cells, base): (&[K::Value], i64),
        batch: &mut [K::Value],
        data: &Data,
    ) {
        let (mut picks, count) =
            (arrows.flat_map(|arrow| (0..=arrow.picks.at).map(move |pick| (arrow, pick))), batch.len());
        while let Some(first) = picks.next() {
            let mut buffers = self.gains.iter_mut();
            let mut moves = |(arrow, pick): (&Arrow, i64)| {
                let (Target::Cell(cell), Some(buffer)) = (arrow.target, buffers.next()) else {
                    unreachable!("a slide leads to cells, and a pass takes two")
                };
                let gains = gains::<K>(arrow.gain, stencil.terms(arrow).iter(), (step, pick), count, data, buffer);
                Slide { children: &cells[(cell.value(step, pick) - base) as usize..], gains, again: arrow.again }
            };
            match (moves(first), picks.next().map(moves)) {
                (first, Some(second)) => add_moves::<K, 2>(batch, [first, second]),
                (only, None) => add_moves::<K, 1>(batch, [only]),
            }
        }
    }

    /// The same for one arrow with a long run of picks, unless it does not suit.
    pub fn apply_long(
        &mut self,
        arrow: &Arrow,
        terms: &[Term],
        step: i64,
        (cells, base): (&[K::Value], i64),
        batch: &mut [K::Value],
        data: &Data,
    ) -> bool {
        let (Target::Cell(cell @ Affine { per_step: 1, .. }), true) = (arrow.target, arrow.picks.is_flat()) else {
            return false;
        };
        let (picks, count, buffer) = (arrow.picks.at, batch.len(), &mut self.gains[0]);

        // A term that changes with the pick must change in the same way with the step. It then belongs to the child.
        let of_child = |term: &&Term| term.address.per_pick != 0;
        let along =
            terms.iter().filter(of_child).all(|term| term.address.per_step == term.address.per_pick * cell.per_pick);
        if cell.per_pick.abs() != 1 || !along || picks as usize > MAX_WINDOW_PER_CELL * count {
            return false;
        }
        let (pick, slope) = (if cell.per_pick > 0 { 0 } else { picks }, arrow.gain.per_pick * cell.per_pick);
        let (child_gain, [values, spare]) = (Affine { per_step: slope, ..Affine::default() }, &mut self.values);
        values.clear();
        values.resize(count + picks as usize, K::worst());
        let child_gains =
            gains::<K>(child_gain, terms.iter().filter(of_child), (step, pick), values.len(), data, buffer);
        let children = &cells[(cell.value(step, pick) - base) as usize..];
        add_moves::<K, 1>(values, [Slide { children, gains: child_gains, again: arrow.again }]);

        // After each pass, an item stands for `covered` moves from its own on.
        let mut covered = 1;
        while covered <= picks as usize {
            let shift = covered.min(picks as usize + 1 - covered);
            spare.resize(values.len() - shift, K::worst());
            best_of_two::<K>(spare, values, &values[shift..]);
            std::mem::swap(values, spare);
            covered += shift;
        }
        if K::SCALE == Scale::Score {
            let own_terms = terms.iter().filter(|term| !of_child(term));
            let own_gains = gains::<K>(arrow.gain.plus(child_gain, -1), own_terms, (step, pick), count, data, buffer);
            add_moves::<K, 1>(batch, [Slide { children: values, gains: own_gains, again: true }]);
        } else {
            spare.clear();
            spare.extend_from_slice(batch);
            best_of_two::<K>(batch, spare, values);
        }
        self.has_folded = true;
        true
    }
}

/// The gains of one pick at `count` steps from `step` on. Only scores have any.
fn gains<'a, 't, K: Kind>(
    affine: Affine,
    terms: impl Iterator<Item = &'t Term> + Clone,
    (step, pick): (i64, i64),
    count: usize,
    data: &'a Data,
    buffer: &'a mut Vec<i64>,
) -> &'a [i64] {
    if K::SCALE != Scale::Score {
        return &[];
    }
    // The words that a term reads, from the lowest address up, if they lie side by side.
    let words = |term: &Term| {
        let ends = [step, step + count as i64 - 1].map(|step| term.address.value(step, pick));
        data.run(ends[0].min(ends[1]), count).filter(|_| term.address.per_step.abs() == 1)
    };
    let mut others = terms.clone();
    if let (Some(term @ Term { factor: 1, address: Affine { per_step: 1, .. } }), None) = (others.next(), others.next())
        && affine == Affine::default()
        && let Some(words) = words(term)
    {
        return words;
    }
    let (first, slope) = (affine.value(step, pick), affine.per_step);
    buffer.clear();
    buffer.extend((0..count as i64).map(|steps| first.wrapping_add(slope.wrapping_mul(steps))));
    for term in terms {
        match (words(term), term.factor, term.address.per_step) {
            (Some(words), 1 | -1, 1) => add_words(buffer, words.iter(), term.factor),
            (Some(words), 1 | -1, _) => add_words(buffer, words.iter().rev(), term.factor),
            _ => buffer
                .iter_mut()
                .zip(step..)
                .for_each(|(gain, step)| *gain = gain.wrapping_add(term.value(step, pick, data))),
        }
    }
    buffer
}

#[inline(always)]
fn add_words<'a>(gains: &mut [i64], words: impl Iterator<Item = &'a i64>, sign: i64) {
    let negative = sign >> 63;
    gains
        .iter_mut()
        .zip(words)
        .for_each(|(gain, word)| *gain = gain.wrapping_add((word ^ negative).wrapping_sub(negative)));
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn add_moves<K: Kind, const N: usize>(batch: &mut [K::Value], slides: [Slide<K::Value>; N]) {
    // As a rule the turn passes, and a loop that knows so is shorter.
    match slides.iter().any(|slide| slide.again) {
        true => add_moves_with::<K, N>(batch, slides, |again| again),
        false => add_moves_with::<K, N>(batch, slides, |_| false),
    }
}

#[inline(always)]
fn add_moves_with<K: Kind, const N: usize>(
    batch: &mut [K::Value],
    mut slides: [Slide<K::Value>; N],
    again: impl Fn(bool) -> bool,
) {
    let (count, is_score) = (batch.len(), K::SCALE == Scale::Score);
    for slide in &mut slides {
        (slide.children, slide.gains) = (&slide.children[..count], &slide.gains[..if is_score { count } else { 0 }]);
    }
    for (at, cell) in (0..count).zip(batch) {
        for slide in &slides {
            let gain = if is_score { slide.gains[at] } else { 0 };
            *cell = K::best(*cell, K::through(slide.children[at], again(slide.again), gain));
        }
    }
}

/// As [`Vec::resize`], with the widest stores.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub fn append_copies<V: Copy>(cells: &mut Vec<V>, count: usize, value: V) {
    cells.extend(std::iter::repeat_n(value, count));
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn best_of_two<K: Kind>(target: &mut [K::Value], a: &[K::Value], b: &[K::Value]) {
    target.iter_mut().zip(a.iter().zip(b)).for_each(|(target, (&a, &b))| *target = K::best(a, b));
}

impl Data {
    /// The words at `count` addresses in a row, if they lie side by side in memory.
    fn run(&self, first: i64, count: usize) -> Option<&[i64]> {
        self.words().get(first as usize & (self.words().len() - 1)..)?.get(..count)
    }
}
