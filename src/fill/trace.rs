//! Runs the IR once on affine numbers, to learn the moves of a whole stretch of positions: its *stencil*.

use super::affine::{Affine, Region};
use crate::ir::{Code, Data, Edge, Exit, Instr, Operand, Pure};

/// A position that takes more instructions than this is left unknown.
const FUEL: u64 = 1 << 22;

/// What the positions of a stretch have in common.
#[derive(Clone, Debug, Default)]
pub struct Stencil {
    pub verdict: Verdict,
    pub arrows: Vec<Arrow>,
    /// The coordinates that each arrow leads to, one arrow after another.
    pub targets: Vec<Affine>,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Verdict {
    /// See [`Exit::End`].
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
    pub gain: Gain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A cell of the table, once [`super::frame::Frame::aim`] has worked out its index.
    Cell(Affine),
    /// The move ends play with the outcome of this number for the next mover.
    Ended(i64),
    /// A position outside the table.
    Outside,
    /// A `split` into nothing.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gain {
    Points(Affine),
    /// The word of the data at this address.
    Stored(Affine),
}

/// The registers that hold a word of data that is only ever gained. Such a word need not be affine: its address is.
pub fn gains_only(code: &Code) -> Vec<bool> {
    let instrs = || code.blocks.iter().flat_map(|block| &block.instrs);
    let mut only = vec![false; code.registers];
    for instr in instrs() {
        if let Instr::Pure(to, Pure::Load(_)) = instr {
            only[*to as usize] = true;
        }
    }
    let other_uses = instrs().flat_map(|instr| match instr {
        Instr::Emit(edge) => Instr::Emit(Box::new(Edge { gain: Operand::ZERO, ..(**edge).clone() })).read(),
        other => other.read(),
    });
    for operand in other_uses.chain(code.blocks.iter().filter_map(|block| block.exit.read())) {
        if let Operand::Reg(reg) = operand {
            only[reg as usize] = false;
        }
    }
    only
}

pub struct Tracer<'a> {
    pub code: &'a Code,
    pub gains_only: &'a [bool],
    pub data: &'a Data,
    /// The word of a key that says whether a move has ended play.
    pub ended: Option<usize>,
    pub registers: &'a mut Vec<Affine>,
    /// How many instructions have been run.
    pub work: u64,
}

/// Where to trace: from `point`, along `axis` in the direction `sign`, for at most `steps` more positions.
pub struct Walk<'a> {
    pub point: &'a [i64],
    pub axis: usize,
    pub sign: i64,
    pub steps: i64,
    /// The range of each coordinate that the table covers.
    pub bounds: &'a [(i64, i64)],
}

impl Tracer<'_> {
    /// Returns for how many steps beyond its point the stencil holds.
    pub fn trace(&mut self, walk: &Walk, stencil: &mut Stencil) -> i64 {
        self.registers.resize(self.code.registers, Affine::default());
        stencil.arrows.clear();
        stencil.targets.clear();
        let mut region = Region { steps: walk.steps, picks: Affine::default() };
        stencil.verdict = self.run(walk, &mut region, stencil).unwrap_or(Verdict::Unknown);
        if !matches!(stencil.verdict, Verdict::Moves) {
            stencil.arrows.clear();
        }
        region.steps
    }

    #[inline]
    fn get(&self, operand: Operand) -> Affine {
        match operand {
            Operand::Const(value) => Affine::flat(value),
            Operand::Reg(reg) => self.registers[reg as usize],
        }
    }

    fn run(&mut self, walk: &Walk, region: &mut Region, stencil: &mut Stencil) -> Option<Verdict> {
        let (mut block, mut first, mut run_start, fuel) = (&self.code.blocks[0], false, 0, self.work + FUEL);
        loop {
            self.work += block.instrs.len() as u64 + 1;
            for instr in &block.instrs {
                let (to, value) = match *instr {
                    Instr::Pure(to, Pure::Binary(op, a, b)) => (to, region.apply(op, self.get(a), self.get(b))),
                    Instr::Pure(to, Pure::Input(word)) => {
                        let at = walk.point.get(word).copied().unwrap_or(0);
                        (to, Affine { at, per_step: if word == walk.axis { walk.sign } else { 0 }, per_pick: 0 })
                    }
                    Instr::Pure(to, Pure::Select(condition, yes, no)) => {
                        (to, self.get(if region.pin(self.get(condition)) != 0 { yes } else { no }))
                    }
                    Instr::Pure(to, Pure::Load(address)) if self.gains_only[to as usize] => (to, self.get(address)),
                    Instr::Pure(to, Pure::Load(address)) => {
                        (to, Affine::flat(self.data.at(region.pin(self.get(address)))))
                    }
                    Instr::Checked(to, op, a, b) => {
                        let (a, b) = (self.get(a), self.get(b));
                        let result = region.apply(op, a, b);
                        (to, (!op.overflows(a.at, b.at)).then_some(result)?)
                    }
                    Instr::Copy(to, value) => (to, self.get(value)),
                    Instr::Moved(to) => (to, Affine::flat((!stencil.arrows.is_empty()).into())),
                    Instr::BeginRun { to, counter, last } => {
                        run_start = stencil.arrows.len();
                        (to, region.begin_run(self.get(counter), self.get(last)))
                    }
                    Instr::EndRun(to) => {
                        let picks = std::mem::take(&mut region.picks);
                        stencil.arrows[run_start..].iter_mut().for_each(|arrow| arrow.picks = picks);
                        (to, picks.plus(Affine::flat(1), 1))
                    }
                    Instr::BailIf(condition) if region.pin(self.get(condition)) == 0 => continue,
                    Instr::BailIf(_) | Instr::Recall(..) | Instr::Remember { .. } => return None,
                    Instr::BeginMove => {
                        first = true;
                        continue;
                    }
                    Instr::Emit(ref edge) => {
                        self.emit(edge, std::mem::take(&mut first), walk, region, stencil);
                        continue;
                    }
                    Instr::EmitNothing => {
                        if std::mem::take(&mut first) {
                            let (picks, gain) = (Affine::default(), Gain::Points(Affine::default()));
                            stencil.arrows.push(Arrow {
                                target: Target::Nothing,
                                picks,
                                first: true,
                                again: false,
                                gain,
                            });
                            stencil.targets.extend(walk.point.iter().map(|&at| Affine::flat(at)));
                        }
                        continue;
                    }
                };
                self.registers[to as usize] = value;
            }
            let next = match block.exit {
                Exit::Jump(next) => next,
                Exit::Repeat(next) => (self.work < fuel).then_some(next)?,
                Exit::Branch(condition, yes, no) => [no, yes][usize::from(region.pin(self.get(condition)) != 0)],
                Exit::Done => return Some(Verdict::Moves),
                Exit::End(value) => return Some(Verdict::Ended(self.get(value))),
                Exit::Bail => return None,
            };
            block = &self.code.blocks[next];
        }
    }

    fn emit(&self, edge: &Edge, first: bool, walk: &Walk, region: &mut Region, stencil: &mut Stencil) {
        let ended = self.ended.map_or(0, |word| self.get(edge.key[word]).at);
        let mut target = if ended == 0 { Target::Cell(Affine::default()) } else { Target::Ended(ended - 1) };
        for (&operand, &(low, high)) in edge.key.iter().zip(walk.bounds) {
            let coordinate = self.get(operand);
            stencil.targets.push(coordinate);
            if ended == 0
                && !(region.at_most(Affine::flat(low), coordinate) && region.at_most(coordinate, Affine::flat(high)))
            {
                target = Target::Outside;
            }
        }
        let stored = matches!(edge.gain, Operand::Reg(reg) if self.gains_only[reg as usize]);
        let gain = if stored { Gain::Stored(self.get(edge.gain)) } else { Gain::Points(self.get(edge.gain)) };
        let again = region.pin(self.get(edge.again)) != 0;
        stencil.arrows.push(Arrow { target, picks: Affine::default(), first, again, gain });
    }
}
