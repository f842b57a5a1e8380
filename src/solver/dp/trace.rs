//! Runs the IR once on affine numbers, to learn the moves of a whole stretch of positions: its *stencil*.

use super::affine::{Affine, Region};
use super::script::{Emission, Script, Slot, Step, SumStep};
use super::terms::{Sum, Term};
use crate::compiler::ir::{Data, Op};

/// A position that takes more instructions than this is left unknown.
const FUEL: u64 = 1 << 22;

/// The bounds of a coordinate whose whole range is covered, so that the rules see to it that no move leaves it.
pub const UNFENCED: (i64, i64) = (i64::MIN, i64::MAX);

/// What the positions of a stretch have in common.
#[derive(Clone, Debug, Default)]
pub struct Stencil {
    pub verdict: Verdict,
    pub arrows: Vec<Arrow>,
    /// The coordinates that each arrow leads to, one arrow after another.
    pub targets: Vec<Affine>,
    terms: Vec<Term>,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Verdict {
    /// See [`crate::compiler::ir::Exit::End`].
    Ended(Affine),
    Moves,
    /// The code bails. Play may never come here, so this is no error yet.
    #[default]
    Unknown,
}

/// A branch of a move, or the like branches of a run of moves.
#[derive(Clone, Copy, Debug)]
pub struct Arrow {
    pub target: Target,
    /// How many more picks than one the run has.
    pub picks: Affine,
    pub first: bool,
    pub again: bool,
    pub gain: Affine,
    /// Where the other terms of the gain start and end in the stencil's list.
    terms: (u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A cell of the table, once [`super::dp_box::DpBox::aim`] has worked out its index.
    Cell(Affine),
    /// The move ends play with the outcome of this number for the next mover.
    Ended(i64),
    /// A position outside the table.
    Outside,
    /// A `split` into nothing.
    Nothing,
}

/// Each part of an affine number has a list of its own, so that each is read just as it was written.
pub struct Registers([Vec<i64>; 3], Vec<Vec<Term>>);

impl Registers {
    pub fn new(script: &Script) -> Registers {
        let count = script.registers.len();
        Registers([script.registers.clone(), vec![0; count], vec![0; count]], vec![Vec::new(); count])
    }
}

struct View<'a> {
    at: &'a mut [i64],
    per_step: &'a mut [i64],
    per_pick: &'a mut [i64],
    terms: &'a mut [Vec<Term>],
}

impl View<'_> {
    #[inline(always)]
    fn get(&self, slot: Slot) -> Affine {
        let slot = slot as usize;
        Affine { at: self.at[slot], per_step: self.per_step[slot], per_pick: self.per_pick[slot] }
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, value: Affine) {
        let slot = slot as usize;
        (self.at[slot], self.per_step[slot], self.per_pick[slot]) = (value.at, value.per_step, value.per_pick);
    }

    #[inline(always)]
    fn holds(&self, slot: Slot, region: &mut Region) -> bool {
        region.pin(self.get(slot)) != 0
    }

    /// Returns whether the code bails.
    #[inline(never)]
    fn sum(&mut self, to: Slot, step: SumStep, region: &mut Region, data: &Data) -> bool {
        let get = |slot: Slot| Sum { affine: self.get(slot), terms: self.terms[slot as usize].clone() };
        let (sum, bails) = match step {
            SumStep::Load(address) => (Sum::load(self.get(address), data), false),
            SumStep::Select(condition, yes, no) => (get(if self.holds(condition, region) { yes } else { no }), false),
            SumStep::Binary(op, a, b, checked) => {
                let (sum, overflows) = Sum::apply(op, get(a), get(b), region, data);
                (sum, checked && overflows)
            }
        };
        self.set(to, sum.affine);
        self.terms[to as usize] = sum.terms;
        bails
    }
}

pub struct Tracer<'a> {
    pub script: &'a Script,
    pub data: &'a Data,
    /// The word of a key that says whether a move has ended play.
    pub ended: Option<usize>,
    pub registers: &'a mut Registers,
    /// How many steps have been run.
    pub work: u64,
    /// Once that many have, loops end in an unknown verdict.
    pub patience: u64,
}

/// Where to trace: from `point`, in `direction`, for at most `steps` more positions.
pub struct Walk<'a> {
    pub point: &'a [i64],
    pub direction: &'a [i64],
    pub steps: i64,
    /// The range of each coordinate that the table covers.
    pub bounds: &'a [(i64, i64)],
}

impl Tracer<'_> {
    /// Returns for how many steps beyond its point the stencil holds.
    pub fn trace(&mut self, walk: &Walk, stencil: &mut Stencil) -> i64 {
        stencil.arrows.clear();
        stencil.targets.clear();
        stencil.terms.clear();
        let mut region = Region { steps: walk.steps, picks: Affine::default() };
        stencil.verdict = self.run(walk, &mut region, stencil).unwrap_or(Verdict::Unknown);
        if !matches!(stencil.verdict, Verdict::Moves) {
            stencil.arrows.clear();
        }
        region.steps
    }

    fn run(&mut self, walk: &Walk, region: &mut Region, stencil: &mut Stencil) -> Option<Verdict> {
        let (Registers([at, per_step, per_pick], terms), script) = (&mut *self.registers, self.script);
        let count = at.len();
        let mut view = View { at, per_step: &mut per_step[..count], per_pick: &mut per_pick[..count], terms };
        let (mut next, mut first, mut run_start, mut work) = (0, false, 0, 0);
        let fuel = FUEL.min(self.patience.saturating_sub(self.work));
        let flag = |holds: bool| Affine::flat(holds.into());
        let verdict = loop {
            (next, work) = (next + 1, work + 1);
            match script.steps[next - 1] {
                Step::Input(to, word) => {
                    let [at, per_step] =
                        [walk.point, walk.direction].map(|words| words.get(word).copied().unwrap_or(0));
                    view.set(to, Affine { at, per_step, per_pick: 0 });
                }
                Step::Add(to, a, b) => view.set(to, region.apply(Op::Add, view.get(a), view.get(b))),
                Step::Sub(to, a, b) => view.set(to, region.apply(Op::Sub, view.get(a), view.get(b))),
                Step::Less(to, a, b) => view.set(to, flag(!region.at_most(view.get(b), view.get(a)))),
                Step::AtMost(to, a, b) => view.set(to, flag(region.at_most(view.get(a), view.get(b)))),
                Step::Binary(op, to, a, b) => view.set(to, region.apply(op, view.get(a), view.get(b))),
                Step::Checked(op, to, a, b) => {
                    let (a, b) = (view.get(a), view.get(b));
                    view.set(to, region.apply(op, a, b));
                    if op.overflows(a.at, b.at) {
                        break None;
                    }
                }
                Step::Select(to, condition, yes, no) => {
                    view.set(to, view.get(if view.holds(condition, region) { yes } else { no }));
                }
                Step::Load(to, address) => view.set(to, Affine::flat(self.data.at(region.pin(view.get(address))))),
                Step::Copy(to, value) => view.set(to, view.get(value)),
                Step::Sum(to, step) => {
                    if view.sum(to, step, region, self.data) {
                        break None;
                    }
                }
                Step::Moved(to) => view.set(to, flag(!stencil.arrows.is_empty())),
                Step::BeginRun(to, counter, last) => {
                    run_start = stencil.arrows.len();
                    view.set(to, region.begin_run(view.get(counter), view.get(last)));
                }
                Step::EndRun(to) => {
                    let picks = std::mem::take(&mut region.picks);
                    stencil.arrows[run_start..].iter_mut().for_each(|arrow| arrow.picks = picks);
                    view.set(to, picks.plus(Affine::flat(1), 1));
                }
                Step::BeginMove => first = true,
                Step::Emit(number) => {
                    let emission = &script.emissions[number];
                    let ended = self.ended.map_or(0, |word| view.get(emission.key[word]).at);
                    stencil.add(emission, &view, (std::mem::take(&mut first), ended), walk, region);
                }
                Step::EmitNothing if std::mem::take(&mut first) => {
                    let (picks, gain, terms) = Default::default();
                    stencil.arrows.push(Arrow {
                        target: Target::Nothing,
                        picks,
                        first: true,
                        again: false,
                        gain,
                        terms,
                    });
                    stencil.targets.extend(walk.point.iter().map(|&at| Affine::flat(at)));
                }
                Step::EmitNothing => {}
                Step::BailIf(condition) if !view.holds(condition, region) => {}
                Step::BailIfLess(a, b) if region.at_most(view.get(b), view.get(a)) => {}
                Step::Repeat(to) if work < fuel => next = to as usize,
                Step::Jump(to) => next = to as usize,
                Step::Branch(condition, yes, no) => {
                    next = if view.holds(condition, region) { yes } else { no } as usize
                }
                Step::Done => break Some(Verdict::Moves),
                Step::End(value) => break Some(Verdict::Ended(view.get(value))),
                Step::Bail | Step::BailIf(_) | Step::BailIfLess(..) | Step::Repeat(_) => break None,
            }
        };
        self.work += work;
        verdict
    }
}

impl Stencil {
    /// Moves an aimed stencil this many steps along its axis.
    pub fn shift(&mut self, steps: i64) {
        let shift = |value: &mut Affine| value.at = value.after(steps);
        if let Verdict::Ended(ending) = &mut self.verdict {
            shift(ending);
        }
        for Arrow { target, picks, gain, .. } in &mut self.arrows {
            [picks, gain].into_iter().for_each(shift);
            if let Target::Cell(cell) = target {
                shift(cell);
            }
        }
        self.terms.iter_mut().for_each(|term| shift(&mut term.address));
    }

    /// The terms that an arrow gains besides [`Arrow::gain`].
    #[inline]
    pub fn terms(&self, arrow: &Arrow) -> &[Term] {
        &self.terms[arrow.terms.0 as usize..arrow.terms.1 as usize]
    }

    #[inline(always)]
    fn add(&mut self, emission: &Emission, view: &View, (first, ended): (bool, i64), walk: &Walk, region: &mut Region) {
        let mut inside = true;
        for (&slot, &(low, high)) in emission.key.iter().zip(walk.bounds) {
            let coordinate = view.get(slot);
            self.targets.push(coordinate);
            inside &= ended != 0
                || (low, high) == UNFENCED
                || region.at_most(Affine::flat(low), coordinate) && region.at_most(coordinate, Affine::flat(high));
        }
        let target = match ended {
            0 if inside => Target::Cell(Affine::default()),
            0 => Target::Outside,
            _ => Target::Ended(ended - 1),
        };
        let (gain, again) = (view.get(emission.gain), view.holds(emission.again, region));
        let start = self.terms.len() as u32;
        self.terms.extend(&view.terms[emission.gain as usize]);
        let terms = (start, self.terms.len() as u32);
        self.arrows.push(Arrow { target, picks: Affine::default(), first, again, gain, terms });
    }
}
