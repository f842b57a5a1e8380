//! `sum`, `any`, `min` and the other functions that reduce a collection to one value.

use super::rounds::{Purpose, Rounds};
use super::{Lowered, Lowerer, Sym, unsupported};
use crate::compiler::ir::interval::Interval;
use crate::compiler::ir::{Op, Operand, Pure};
use crate::language::program::{BinaryOp, Builtin, Clause, Expr, ExprKind, LocalId, Pattern, Type};

type Term<'t, 'a> = &'t mut dyn FnMut(&mut Lowerer<'a>, Sym) -> Lowered<Sym>;

impl<'a> Lowerer<'a> {
    /// `ty` is the type of the result.
    pub(super) fn fold(&mut self, function: Builtin, source: &Sym, ty: &Type) -> Lowered<Sym> {
        let by = |op: BinaryOp| move |lowerer: &mut Self, so_far: Sym, item: Sym| lowerer.binary(op, &so_far, &item);
        match function {
            Builtin::Sum | Builtin::Count if let Some(sum) = self.by_prefix_sums(source) => Ok(Sym::Int(sum)),
            Builtin::Sum if let Some(sum) = self.sum_of_indexed(source, ty)? => Ok(sum),
            Builtin::Count if let Some(count) = self.count_at_once(source) => Ok(Sym::Int(count)),
            Builtin::Sum | Builtin::Count => self.total(source, ty, &mut |_, item| Ok(item)),
            Builtin::Product => self.reduce(source, Sym::constant(1), ty, None, &mut by(BinaryOp::Multiply)),
            Builtin::Xor => self.reduce(source, zero(ty), ty, None, &mut by(BinaryOp::BitXor)),
            Builtin::Any | Builtin::All => {
                self.exists(source, function == Builtin::Any, &mut |_, item| Ok(item)).map(Sym::Int)
            }
            _ => self.choose_one(function, source, ty),
        }
    }

    /// `count` over the cells of a board, as the population count of a bitboard.
    fn count_at_once(&mut self, source: &Sym) -> Option<Operand> {
        let items = self.has_board().then(|| self.guarded_without_branches(source))??;
        let conditions = items.iter().map(|(guard, item)| Some(self.code.both(*guard, item.int().ok()?)));
        let conditions: Vec<Operand> = conditions.collect::<Option<_>>()?;
        let count = conditions.chunks(64).try_fold(Operand::ZERO, |total, chunk| {
            let (word, true) = self.code.bit_vector(chunk) else { return None };
            let count = self.code.op(Op::Popcount, word, Operand::ZERO);
            Some(self.code.op(Op::Add, total, count))
        })?;
        Some(self.code.narrowed(count, Interval::new(0, conditions.len() as i64)))
    }

    /// The sum of a stretch of constant integers, if it cannot overflow.
    fn by_prefix_sums(&mut self, source: &Sym) -> Option<Operand> {
        let Sym::Table(table) = source else { return None };
        if table.source.on_heap || !matches!(table.ty.item(), Some(Type::Int | Type::Bool)) {
            return None;
        }
        let range = Interval::exact(Op::Mul, table.source.numbers, self.code.range(table.length))?;
        self.output.constants.prefix_sums = true;
        let end = self.code.op(Op::Add, table.first, table.length);
        let [all, before] = [end, table.first].map(|address| {
            let mirrored = self.code.op(Op::Sub, Operand::Const(-1), address);
            self.code.pure(Pure::Load(mirrored), Interval::ALL)
        });
        Some(self.code.pure(Pure::Binary(Op::Sub, all, before), range))
    }

    /// `sum(xs[k + i] for i in a..b)` as `sum(xs[k + a..k + b])`, where `xs` is a parameter or a constant.
    fn sum_of_indexed(&mut self, source: &Sym, ty: &Type) -> Lowered<Option<Sym>> {
        if let (Sym::Lazy(lazy), Type::Int) = (source, ty)
            && let [Clause::For(Pattern::Bind(bound), Expr { kind: ExprKind::Range(low, high), .. })] =
                &lazy.clauses[..]
            && let ExprKind::Index(list, index) = &lazy.item.kind
            && matches!(list.kind, ExprKind::Global(_))
            && let Some(rises) = direction(index, *bound)
        {
            let (low, high) = (self.int(low)?, self.int(high)?);
            let some = self.code.op(Op::Le, low, high);
            let sum = |lowerer: &mut Self| {
                let mut at = |end: Operand| {
                    lowerer.scope(|lowerer| {
                        lowerer.bind(&Pattern::Bind(*bound), Sym::Int(end)).and_then(|()| lowerer.int(index))
                    })
                };
                let (first, last) = if rises { (at(low)?, at(high)?) } else { (at(high)?, at(low)?) };
                let slice = lowerer.expr(list).and_then(|list| lowerer.slice(&list, first, last))?;
                lowerer.fold(Builtin::Sum, &slice, ty)
            };
            return self.either(some, sum, |_| Ok(Sym::constant(0))).map(Some);
        }
        Ok(None)
    }

    pub(super) fn total(&mut self, source: &Sym, ty: &Type, term: Term<'_, 'a>) -> Lowered<Sym> {
        self.reduce(source, zero(ty), ty, None, &mut |lowerer, so_far, item| {
            let term = term(lowerer, item)?;
            lowerer.binary(BinaryOp::Add, &so_far, &term)
        })
    }

    pub(super) fn gcd(&mut self, numbers: &Sym) -> Lowered<Sym> {
        self.reduce(numbers, Sym::constant(0), &Type::Int, None, &mut |lowerer, so_far, item| {
            Ok(Sym::Int(lowerer.fallible(Op::Gcd, so_far.int()?, item.int()?)))
        })
    }

    /// `any` of the terms if `wanted` is true, and else `all` of them.
    pub(super) fn exists(&mut self, source: &Sym, wanted: bool, term: Term<'_, 'a>) -> Lowered<Operand> {
        let start = Sym::constant((!wanted).into());
        let found =
            self.reduce(source, start, &Type::Bool, Some(wanted), &mut |lowerer, _, item| term(lowerer, item))?;
        Ok(self.code.any_at_once(found.int()?))
    }

    /// `min`, `max` or `first`. The item so far is held in a tuple of one, since it may itself be `none`.
    fn choose_one(&mut self, function: Builtin, source: &Sym, ty: &Type) -> Lowered<Sym> {
        let held = Type::Optional(Box::new(Type::Tuple(vec![ty.clone()])));
        let until = (function == Builtin::First).then_some(true);
        let found = self.reduce(source, Sym::None, &held, until, &mut |lowerer, so_far, item| {
            let chosen = match so_far.optional() {
                (present, Some(Sym::Tuple(old))) if until.is_none() => {
                    let better = lowerer.extreme(function == Builtin::Max, &old[0], &item)?;
                    lowerer.select(present, &better, &item)?
                }
                _ => item,
            };
            Ok(Sym::Tuple([chosen].into()))
        })?;
        match self.unwrapped(&found)? {
            Sym::Tuple(held) => Ok(held[0].clone()),
            _ => unsupported("this fold"),
        }
    }

    fn extreme(&mut self, greatest: bool, old: &Sym, new: &Sym) -> Lowered<Sym> {
        if let (Sym::Int(old), Sym::Int(new)) = (old, new) {
            return Ok(Sym::Int(self.code.op(if greatest { Op::Max } else { Op::Min }, *old, *new)));
        }
        let better = if greatest { self.less(old, new, false)? } else { self.less(new, old, false)? };
        self.select(better, new, old)
    }

    fn reduce(
        &mut self,
        source: &Sym,
        start: Sym,
        ty: &Type,
        until: Option<bool>,
        step: &mut dyn FnMut(&mut Self, Sym, Sym) -> Lowered<Sym>,
    ) -> Lowered<Sym> {
        let partial = self.env.push_partial(start);
        let carried = [(partial, ty.clone())];
        let rounds = Rounds { purpose: Purpose::Compute, carried: &carried, until: until.map(|stop| (partial, stop)) };
        self.each(source, rounds, &mut |lowerer, item| {
            let next = step(lowerer, lowerer.read(partial)?, item)?;
            lowerer.env.set(partial, next);
            Ok(())
        })?;
        let result = self.read(partial);
        self.env.drop_partial(partial);
        result
    }
}

fn zero(ty: &Type) -> Sym {
    match ty {
        Type::Tuple(fields) => Sym::Tuple(fields.iter().map(zero).collect()),
        Type::List { .. } => Sym::List([].into()),
        Type::Set(_) => Sym::Bag([].into()),
        _ => Sym::constant(0),
    }
}

/// Whether a sum rises by 1 with a local or falls by 1, if it does either.
fn direction(sum: &Expr, local: LocalId) -> Option<bool> {
    match &sum.kind {
        ExprKind::Local(other) if *other == local => Some(true),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, a, b) if !b.reads(&[local]) => direction(a, local),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), a, b) if !a.reads(&[local]) => {
            direction(b, local).map(|rises| rises == (*op == BinaryOp::Add))
        }
        _ => None,
    }
    .filter(|_| sum.ty == Type::Int)
}
