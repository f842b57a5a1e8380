//! Loops. One over a short known source is unrolled, so that indices and masks become constants.

use super::filters::steps_of_clauses;
use super::flow::Var;
use super::{Lowered, Lowerer, MAX_CODE, Stop, Sym, reached, unsupported};
use crate::compiler::encoding::bounds::Universe;
use crate::compiler::ir::interval::Interval;
use crate::compiler::ir::{BlockId, Exit, Instr, Op, Operand};
use crate::language::program::{Clause, Type};
use Operand::Const;

/// No longer source is unrolled.
const MAX_ROUNDS: i64 = 256;
/// Unrolling stops once a loop has written this many registers, and a real loop does the other rounds.
const UNROLLED_SIZE: usize = 8_000;
/// Picks among more numbers than this are better left as a loop, unless they index a packed array.
const FEW_PICKS: i64 = 8;
const FEW_PICKS_ON_A_BOARD: i64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Compute,
    /// Each round is a move or a roll of its own.
    Pick,
    /// The rounds build a list, so all of them must be unrolled.
    Build,
}

#[derive(Clone, Copy)]
pub struct Rounds<'r> {
    pub purpose: Purpose,
    /// The variables that the body changes.
    pub carried: &'r [(Var, Type)],
    /// The loop stops early once this variable is as true, or as present, as the flag says.
    pub until: Option<(Var, bool)>,
}

pub type Body<'b, 'a> = &'b mut dyn FnMut(&mut Lowerer<'a>, Sym) -> Lowered<()>;

impl Rounds<'_> {
    pub const PICKS: Rounds<'static> = Rounds { purpose: Purpose::Pick, carried: &[], until: None };
}

impl<'a> Lowerer<'a> {
    pub(super) fn each(&mut self, source: &Sym, rounds: Rounds, body: Body<'_, 'a>) -> Lowered<()> {
        if let Sym::Lazy(lazy) = source {
            let outer = self.env.clone();
            self.env.view(&lazy.env);
            self.clauses(&lazy.clauses, rounds, &mut |lowerer| {
                let (item, inner) = (lowerer.expr(&lazy.item)?, lowerer.env.clone());
                lowerer.env.view(&outer);
                body(lowerer, item)?;
                lowerer.env.view(&inner);
                Ok(())
            })?;
            self.env.view(&outer);
            return Ok(());
        }
        let source = &self.ordered(source)?;
        let (mut first, last) = self.slots(source)?;
        let (lowest, highest) = (self.code.range(first).low, self.code.range(last).high);
        let size = self.code.size();
        if rounds.purpose == Purpose::Build {
            let fixed = first.constant().and(last.constant()).is_some();
            if highest.saturating_sub(lowest) >= if fixed { 16 * MAX_ROUNDS } else { MAX_ROUNDS / 2 } {
                return unsupported("a list built from a source with no small bound");
            }
        } else if !self.unrolls(source, (first, last), rounds.purpose) {
            return self.counted(source, (first, last), rounds, body);
        }
        let start = first;
        for slot in lowest..=highest {
            self.step()?;
            let large =
                self.code.size() - size > UNROLLED_SIZE && self.speculating == 0 || self.code.size() > MAX_CODE / 8;
            if large && rounds.purpose != Purpose::Build {
                first = Const(slot);
                return self.counted(source, (first, last), rounds, body);
            }
            let inside = [self.code.op(Op::Le, start, Const(slot)), self.code.op(Op::Le, Const(slot), last)];
            let (inside, going) = (self.code.op(Op::And, inside[0], inside[1]), self.going(rounds)?);
            let live = self.code.op(Op::And, inside, going);
            self.round_if(live, rounds, |lowerer| {
                if let Some((var, stop_at)) =
                    rounds.until.filter(|(var, _)| matches!(lowerer.env.get(*var), Some(Sym::Int(_))))
                {
                    lowerer.env.set(var, Sym::constant((!stop_at).into()));
                }
                lowerer.round(source, Const(slot), rounds, body)
            })?;
        }
        Ok(())
    }

    /// Whether a loop over these slots starts out unrolled.
    pub(super) fn unrolls(&self, source: &Sym, slots: (Operand, Operand), purpose: Purpose) -> bool {
        let short = matches!(slots, (Const(first), Const(last)) if last.saturating_sub(first) < self.most_rounds(source, purpose));
        // A few rounds from a known start, such as the cells along a line, become guarded work on known cells.
        let few = matches!(slots.0, Const(first) if self.code.range(slots.1).high.saturating_sub(first) < FEW_PICKS);
        short || purpose == Purpose::Build || few && purpose == Purpose::Compute && self.board().is_some()
    }

    fn most_rounds(&self, source: &Sym, purpose: Purpose) -> i64 {
        match (purpose, source) {
            // A script runs briefly, so the time to compile it counts.
            _ if self.context.is_some() => FEW_PICKS,
            // A branch of chance is long, and a real loop skips the members that a set lacks.
            (Purpose::Pick, Sym::Bits(..)) if self.program.traits.chance => FEW_PICKS,
            (Purpose::Pick, _) if self.has_board() => FEW_PICKS_ON_A_BOARD,
            (Purpose::Pick, Sym::Range(..) | Sym::Known(..) | Sym::Bits(..)) => FEW_PICKS,
            _ => MAX_ROUNDS,
        }
    }

    pub(super) fn clauses(
        &mut self,
        clauses: &[Clause],
        rounds: Rounds,
        body: &mut dyn FnMut(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        match clauses {
            [] => body(self),
            [Clause::If(condition), rest @ ..] => {
                let holds = self.int(condition)?;
                self.round_if(holds, rounds, |lowerer| lowerer.clauses(rest, rounds, body))
            }
            [Clause::For(pattern, source), rest @ ..] => {
                let (source, steps) = (self.source(source)?, steps_of_clauses(self.program, rest));
                self.filtered((pattern, &source), &steps, rounds, &mut |lowerer, item| {
                    lowerer.scope(|lowerer| {
                        lowerer.bind(pattern, item)?;
                        lowerer.clauses(rest, rounds, body)
                    })
                })
            }
        }
    }

    fn round_if(&mut self, holds: Operand, rounds: Rounds, body: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        if rounds.until.is_none() && rounds.purpose != Purpose::Build {
            return self.when(holds, body);
        }
        // Without branches, the tests of an `any` or an `all` can merge into masks.
        self.guards.push(holds);
        let done = self.either(holds, |lowerer| body(lowerer).map(|()| Sym::None), |_| Ok(Sym::None));
        self.guards.pop();
        done.map(drop)
    }

    pub(super) fn round(&mut self, source: &Sym, slot: Operand, rounds: Rounds, body: Body<'_, 'a>) -> Lowered<()> {
        let (guard, item) = self.slot(source, slot)?;
        self.round_if(guard, rounds, |lowerer| body(lowerer, item))
    }

    fn going(&mut self, rounds: Rounds) -> Lowered<Operand> {
        let Some((var, stop_at)) = rounds.until else { return Ok(Operand::ONE) };
        let flag = match self.read(var)? {
            Sym::Int(flag) => flag,
            found => found.optional().0,
        };
        Ok(if stop_at { self.code.not(flag) } else { flag })
    }

    /// A real loop over the members of a set from the rank `first` on, which visits only the bits that are set.
    fn members(
        &mut self,
        (universe, words): (&Universe, &[Operand]),
        first: i64,
        rounds: Rounds,
        body: Body<'_, 'a>,
    ) -> Lowered<()> {
        let mut words: Vec<Sym> = words.iter().copied().map(Sym::Int).collect();
        let Some(partial) = words.get_mut(first as usize / 64) else { return Ok(()) };
        *partial = Sym::Int(self.code.op(Op::And, partial.int()?, Const(-1 << (first % 64))));
        let mut visit = |lowerer: &mut Self, chunk: Sym| {
            let (chunk, ranks) = (chunk.int()?, Interval::new(0, universe.size() as i64 - 1));
            let (word, base) = (lowerer.pick_among(&words, chunk)?.int()?, lowerer.code.op(Op::Mul, chunk, Const(64)));
            let rest = lowerer.code.define(Interval::ALL, |to| Instr::Copy(to, word));
            let any_left = |lowerer: &mut Self| {
                let (some, going) = (lowerer.code.op(Op::Ne, rest, Operand::ZERO), lowerer.going(rounds)?);
                Ok(lowerer.code.op(Op::And, some, going))
            };
            lowerer.repeat(rounds.carried, any_left, |lowerer, _| {
                let (bit, others) = lowerer.code.lowest_bit(rest);
                let rank = lowerer.code.op(Op::Add, base, bit);
                let rank = lowerer.code.narrowed(rank, ranks);
                let member = lowerer.member(universe, rank);
                body(lowerer, member)?;
                Ok(vec![(Sym::Int(rest), Sym::Int(others))])
            })
        };
        let chunks = (Const(first / 64), Const(words.len() as i64 - 1));
        if chunks.0 == chunks.1 {
            return visit(self, Sym::Int(chunks.0));
        }
        self.counted(
            &Sym::Range(chunks.0, chunks.1),
            chunks,
            Rounds { purpose: Purpose::Compute, ..rounds },
            &mut visit,
        )
    }

    /// A real loop over the slots between `ends`.
    pub(super) fn counted(
        &mut self,
        source: &Sym,
        ends: (Operand, Operand),
        rounds: Rounds,
        body: Body<'_, 'a>,
    ) -> Lowered<()> {
        if let (Sym::Bits(universe, words), (Const(first), Const(last))) = (source, ends)
            && last + 1 == universe.size() as i64
        {
            return self.members((universe, words), first, rounds, body);
        }
        let (first, last) = (ends.0, self.code.within(ends.1, Const(i64::MIN), Const(i64::MAX - 1)));
        let slots = self.code.range(first).hull(self.code.range(last));
        let slots = slots.meet(Interval::new(self.code.range(first).low, self.code.range(last).high));
        let counter = self.code.register(Interval::ALL);
        self.code.push(Instr::Copy(counter, first));
        let at = Operand::Reg(counter);
        self.repeat(
            rounds.carried,
            |lowerer| {
                let (inside, going) = (lowerer.code.op(Op::Le, at, last), lowerer.going(rounds)?);
                Ok(lowerer.code.op(Op::And, inside, going))
            },
            |lowerer, entry| {
                let (slot, runs) = (lowerer.code.register(slots), lowerer.runs);
                lowerer.code.learn_at_most(first, Operand::Reg(slot));
                lowerer.code.learn_at_most(Operand::Reg(slot), last);
                let round = lowerer.round(source, Operand::Reg(slot), rounds, body);
                // Only the innermost loop over a range of picks is worth taking a run at a time.
                let run = round.is_ok()
                    && rounds.purpose == Purpose::Pick
                    && matches!(source, Sym::Range(..))
                    && runs == lowerer.runs;
                lowerer.runs += usize::from(run);
                let begin = if run { Instr::BeginRun { to: slot, counter: at, last } } else { Instr::Copy(slot, at) };
                lowerer.code.prepend(entry, begin);
                round?;
                let step = if run { lowerer.code.define(Interval::ALL, Instr::EndRun) } else { Operand::ONE };
                Ok(vec![(Sym::Int(at), Sym::Int(lowerer.code.op(Op::Add, at, step)))])
            },
        )
    }

    /// A loop that runs `body` while `test` holds. The body is told its first block, and returns new values for
    /// registers of its own.
    pub(super) fn repeat(
        &mut self,
        carried: &[(Var, Type)],
        test: impl FnOnce(&mut Self) -> Lowered<Operand>,
        body: impl FnOnce(&mut Self, BlockId) -> Lowered<Vec<(Sym, Sym)>>,
    ) -> Lowered<()> {
        if self.speculating > 0 {
            return Err(Stop::Abandoned);
        }
        let mut vars: Vec<Var> = Vec::new();
        let mut before: Vec<(Sym, Sym)> = Vec::new();
        for (var, ty) in carried {
            // One that has no value yet is declared inside the loop.
            if let Some(value) = self.env.get(*var).cloned() {
                vars.push(*var);
                before.push((self.loop_registers(Some(&value), ty)?, value));
            }
        }
        self.feed(&before)?;
        vars.iter().zip(&before).for_each(|(&var, (registers, _))| self.env.set(var, registers.clone()));
        let (head, entry, after) = (self.code.block(), self.code.block(), self.code.block());
        self.code.exit(Exit::Jump(head));
        self.code.current = head;
        let going = test(self)?;
        self.code.branch(going, entry, after);
        let (env, mark) = (self.env.clone(), self.code.mark());
        self.code.current = entry;
        self.code.learn(going, true);
        if let Some(mut next) = reached(body(self, entry))? {
            for (&var, (registers, _)) in vars.iter().zip(before) {
                next.push((registers, self.read(var)?));
            }
            if reached(self.feed(&next))?.is_some() {
                self.code.exit(Exit::Repeat(head));
            }
        }
        self.code.release(mark);
        (self.code.current, self.env) = (after, env);
        Ok(())
    }
}
