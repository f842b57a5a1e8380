//! Takes the position's key apart before the rules run, and checks and packs the position that a move leads to.

use std::rc::Rc;

use super::flow::Var;
use super::sym::Grid;
use super::{Lowered, Lowerer, Sym, unsupported};
use crate::compiler::encoding::Place;
use crate::compiler::encoding::layout::{Coding, Slot};
use crate::compiler::ir::interval::Interval;
use crate::compiler::ir::{Edge, Instr, Op, Operand, Pure};
use crate::compiler::passes::masks::ones;
use crate::game::Outcome;
use crate::language::program::{Domain, StateId, Type};
use Operand::Const;

/// The domain of the items of a list or a set, or of a tuple's field.
fn inner(domain: &Domain, field: usize) -> &Domain {
    match domain {
        Domain::Optional(item) => inner(item, field),
        Domain::List { item, .. } | Domain::Set(item) => item,
        Domain::Tuple(fields) => &fields[field],
        other => other,
    }
}

/// The same for a type.
fn inner_type(ty: &Type, field: usize) -> &Type {
    match ty {
        Type::Optional(item) => inner_type(item, field),
        Type::Tuple(fields) => &fields[field],
        other => other.item().unwrap_or(other),
    }
}

impl Lowerer<'_> {
    pub(super) fn read_position(&mut self) -> Lowered<()> {
        let me = self.layout.mover.map_or(Operand::ZERO, |place| self.read_flag(place, self.layout.last_player));
        self.env.set(Var::Me, Sym::Int(me));
        for (state, slot) in self.layout.states.iter().enumerate() {
            let value = self.unpacked(slot, &self.program.states[state].domain, &self.program.states[state].ty)?;
            self.env.set(Var::State(state), value.clone());
            self.inputs.push(value);
        }
        Ok(())
    }

    fn read_bits(&mut self, place: Place, bias: i64) -> Operand {
        let word = self.code.pure(Pure::Input(place.word), Interval::ALL);
        self.code.field(word, Const(place.shift.into()), place.bits, bias)
    }

    pub(super) fn read_flag(&mut self, place: Place, most: i64) -> Operand {
        let flag = self.read_bits(place, 0);
        self.code.assume(flag, Interval::new(0, most))
    }

    /// The numbers that both the declared type and the key have room for.
    fn limits(&mut self, domain: &Domain, coding: Coding) -> Lowered<(Operand, Operand)> {
        let (low, high) = match domain {
            Domain::Whole(ty) => (Const(self.range_of(ty).low), Const(self.range_of(ty).high)),
            Domain::Range { low, high } => {
                (self.int(low)?, high.as_ref().map_or(Ok(Const(i64::MAX)), |high| self.int(high))?)
            }
            Domain::Optional(item) => return self.limits(item, coding),
            _ => return self.limits(inner(domain, 0), coding),
        };
        Ok((self.code.op(Op::Max, low, Const(coding.range.low)), self.code.op(Op::Min, high, Const(coding.range.high))))
    }

    fn unpacked(&mut self, slot: &Slot, domain: &Domain, ty: &Type) -> Lowered<Sym> {
        let parts = |lowerer: &mut Self, slots: &[Slot]| -> Lowered<Rc<[Sym]>> {
            slots
                .iter()
                .enumerate()
                .map(|(at, slot)| lowerer.unpacked(slot, inner(domain, at), inner_type(ty, at)))
                .collect()
        };
        Ok(match slot {
            &Slot::Scalar(coding, place) => {
                let (number, limits) = (self.read_bits(place, coding.bias), self.limits(domain, coding)?);
                // The range of a number says all that constant limits do.
                if !coding.optional && limits.1.constant().is_none() {
                    self.code.learn_at_most(number, limits.1);
                }
                self.decoded(number, coding, limits)
            }
            Slot::Optional(present, item) => {
                // Beside `none`, the item need not lie within its limits.
                let (facts, value) = (self.code.facts.len(), self.unpacked(item, domain, ty)?);
                self.code.facts.truncate(facts);
                Sym::maybe(self.read_flag(*present, 1), value, None)
            }
            Slot::Tuple(slots) => Sym::Tuple(parts(self, slots)?),
            Slot::List(slots) => Sym::List(parts(self, slots)?),
            Slot::Packed { sizes, coding, chunks } => Sym::Grid(Rc::new(Grid {
                words: chunks.iter().map(|&chunk| self.read_bits(chunk, 0)).collect(),
                coding: *coding,
                limits: self.limits(domain, *coding)?,
                sizes: sizes.clone(),
                offset: None,
            })),
            Slot::Sequence { items, .. } => {
                let (slots, mut present) = (self.unpacked(items, domain, ty)?, Vec::new());
                for slot in self.items(&slots)? {
                    let (is_there, item) = slot.optional();
                    present.extend(item.map(|item| (is_there, item.clone())));
                }
                let ty = if let Type::Optional(ty) = ty { ty } else { ty };
                Sym::Table(self.in_memory(&Sym::sparse(present), ty)?)
            }
            Slot::Set(universe, chunks) => {
                Sym::Bits(Rc::new(universe.clone()), chunks.iter().map(|&chunk| self.read_bits(chunk, 0)).collect())
            }
        })
    }

    /// A state's new value, in the form that the state is kept in.
    pub(super) fn conformed(&mut self, state: StateId, value: &Sym) -> Lowered<Sym> {
        match self.inputs.get(state).cloned() {
            Some(Sym::Grid(model)) => self.packed_like(value, &model),
            Some(Sym::Bits(universe, _)) => Ok(Sym::Bits(universe.clone(), self.bits(value, &universe, true)?.into())),
            _ => Ok(value.clone()),
        }
    }

    fn write_bits(&mut self, key: &mut [Operand], place: Place, code: Operand) {
        let placed = self.code.op(Op::Shl, code, Const(place.shift.into()));
        key[place.word] = self.code.op(Op::Or, key[place.word], placed);
    }

    /// The codes for a slot's places, in order, after bailing if the value does not fit.
    fn packed(&mut self, value: &Sym, slot: &Slot, domain: &Domain) -> Lowered<Vec<(Place, Operand)>> {
        let parts = |lowerer: &mut Self, values: &[Sym], slots: &[Slot]| {
            let each = values.iter().zip(slots).enumerate();
            let codes = each.map(|(at, (value, slot))| lowerer.packed(value, slot, inner(domain, at)));
            codes.collect::<Lowered<Vec<_>>>().map(|codes| codes.concat())
        };
        match (slot, value) {
            (&Slot::Scalar(coding, place), _) => {
                let number = self.limits(domain, coding).and_then(|limits| self.encoded(value, coding, limits))?;
                Ok(vec![(place, self.code.op(Op::Sub, number, Const(coding.bias)))])
            }
            (Slot::Optional(flag, item), _) => {
                let (present, Some(value)) = value.optional() else { return Ok(Vec::new()) };
                let mut places: Vec<Place> = Vec::new();
                let there = |lowerer: &mut Self| {
                    let codes = lowerer.packed(value, item, domain)?;
                    places.extend(codes.iter().map(|&(place, _)| place));
                    Ok(Sym::Tuple(codes.into_iter().map(|(_, code)| Sym::Int(code)).collect()))
                };
                let codes = self.either(present, there, |_| Ok(Sym::None))?;
                let mut written = vec![(*flag, present)];
                if let (_, Some(Sym::Tuple(codes))) = codes.optional() {
                    for (place, code) in places.into_iter().zip(codes.iter()) {
                        written.push((place, self.code.select(present, code.int()?, Operand::ZERO)));
                    }
                }
                Ok(written)
            }
            (Slot::Tuple(slots), Sym::Tuple(fields)) => parts(self, fields, slots),
            (Slot::List(slots), _) => self.sized(value, slots.len()).and_then(|items| parts(self, &items, slots)),
            (Slot::Packed { chunks, .. }, _) => {
                let Sym::Grid(model) = self.unpacked(slot, domain, &Type::Never)? else {
                    unreachable!("a packed slot holds a grid")
                };
                let Sym::Grid(grid) = self.packed_like(value, &model)? else { unreachable!("packing gives a grid") };
                Ok(chunks.iter().copied().zip(grid.words.iter().copied()).collect())
            }
            (Slot::Sequence { items, room, .. }, _) => {
                let list = match self.ordered(value)? {
                    bits @ Sym::Bits(..) => Sym::sparse(self.guarded(&bits)?),
                    other => other,
                };
                let length = self.length(&list)?;
                self.code.within(length, Operand::ZERO, Const(*room as i64));
                let slots = (0..*room as i64).map(|at| {
                    let is_there = self.code.op(Op::Lt, Const(at), length);
                    self.either(is_there, |lowerer| lowerer.index(&list, &Sym::constant(at)), |_| Ok(Sym::None))
                });
                let slots = Sym::List(slots.collect::<Lowered<_>>()?);
                self.packed(&slots, items, domain)
            }
            (Slot::Set(universe, chunks), _) => {
                Ok(chunks.iter().copied().zip(self.bits(value, universe, true)?).collect())
            }
            _ => unsupported("a state that holds a value of another form"),
        }
    }

    /// The key of the state as it is now. Where `passes` holds, each player's item becomes the other's.
    fn key(&mut self, passes: Operand) -> Lowered<Vec<Operand>> {
        let mut key = vec![Operand::ZERO; self.layout.words()];
        let mut kept = vec![0_u64; key.len()];
        for (state, slot) in self.layout.states.iter().enumerate() {
            let mut value = self.read(Var::State(state))?;
            if self.layout.relative.contains(&state) {
                let swapped = Sym::List(self.sized(&value, 2)?.into_iter().rev().collect());
                value = self.select(passes, &swapped, &value)?;
            }
            if value == self.inputs[state] {
                slot.places().iter().for_each(|place| kept[place.word] |= ones(place.bits) << place.shift);
                continue;
            }
            for (place, code) in self.packed(&value, slot, &self.program.states[state].domain)? {
                self.write_bits(&mut key, place, code);
            }
        }
        for (word, mask) in kept.into_iter().enumerate().filter(|&(_, mask)| mask != 0) {
            let input = self.code.pure(Pure::Input(word), Interval::ALL);
            let unchanged = self.code.op(Op::And, input, Const(mask as i64));
            key[word] = self.code.op(Op::Or, key[word], unchanged);
        }
        Ok(key)
    }

    /// Lists the position that the move has made. `ending` is the result for the mover, if the move ends play.
    pub(super) fn finish_move(&mut self, ending: Option<Outcome>) -> Lowered<()> {
        let (alone, coalition) = (self.program.traits.one_player, self.program.coalition.as_ref());
        let has_opponent = !alone && coalition.is_none();
        let mut again =
            if alone || ending.is_some() { Const((!has_opponent).into()) } else { self.number(Var::Again)? };
        let passes = self.code.not(again);
        let mut key = self.key(passes)?;
        if let Some(place) = self.layout.mover {
            let me = self.number(Var::Me)?;
            let next = if let Some(coalition) = coalition {
                let (is_ally, seat) = (self.int(&coalition.next_is_ally)?, self.code.op(Op::Add, me, passes));
                again = self.code.op(Op::Or, again, is_ally);
                self.code.op(Op::Mod, seat, Const(self.layout.last_player + 1))
            } else {
                self.code.op(Op::Xor, me, passes)
            };
            self.write_bits(&mut key, place, next);
        }
        if let (Some(place), Some(outcome)) = (self.layout.ended, ending) {
            self.write_bits(&mut key, place, Const(if has_opponent { outcome.flipped() } else { outcome } as i64 + 1));
        }
        let odds = self.read(Var::Odds)?.ratio()?.into();
        self.code.push(Instr::Emit(Box::new(Edge { key, again, gain: self.number(Var::Gain)?, odds })));
        self.end_pick()
    }

    /// Lists the position that a `symmetry` block has made.
    pub(super) fn emit_image(&mut self) -> Lowered<()> {
        let mut key = self.key(Operand::ZERO)?;
        if let Some(place) = self.layout.mover {
            self.write_bits(&mut key, place, self.number(Var::Me)?);
        }
        if let Some(place) = self.layout.ended {
            let ended = self.read_flag(place, 3);
            self.write_bits(&mut key, place, ended);
        }
        let edge = Edge { key, again: Operand::ZERO, gain: Operand::ZERO, odds: [Operand::ONE; 2] };
        self.code.push(Instr::Emit(Box::new(edge)));
        Ok(())
    }
}
