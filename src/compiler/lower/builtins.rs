//! The built-in functions.

use super::{Lowered, Lowerer, Sym, unsupported};
use crate::compiler::ir::{Op, Operand};
use crate::language::interpreter;
use crate::language::program::{BinaryOp, Builtin, Expr, Type};
use crate::language::value::Value;
use Operand::Const;

impl Lowerer<'_> {
    pub(super) fn builtin(&mut self, function: Builtin, exprs: &[Expr], ty: &Type) -> Lowered<Sym> {
        use Builtin::*;
        if function == OneOf {
            return unsupported("`one_of`");
        }
        let args: Vec<Sym> = exprs.iter().map(|expr| self.source(expr)).collect::<Lowered<_>>()?;
        // `indices` stays a range, which filters can narrow.
        if let Some(values) =
            args.iter().map(Sym::value).collect::<Option<Vec<Value>>>().filter(|_| function != Indices)
        {
            return self.folded(interpreter::builtin(self.program, function, &values, &exprs[0].ty), ty);
        }
        let first = &args[0];
        match function {
            Min | Max | Sum | Product | Xor | Count | Any | All | First => self.fold(function, first, ty),
            Len => self.length(first).map(Sym::Int),
            Indices => {
                let length = self.length(first)?;
                Ok(Sym::Range(Operand::ZERO, self.code.op(Op::Sub, length, Operand::ONE)))
            }
            Sorted => self.sorted(first),
            Reversed => self.reversed(first),
            Cells | Inside | Adjacent | Mirror | Transpose | Rotate | InARow => self.on_grid(function, &args, ty),
            Flip if matches!(ty.item(), Some(Type::List { .. })) => {
                Ok(Sym::List(self.rows(first)?.into_iter().rev().map(|row| Sym::List(row.into())).collect()))
            }
            Flip => self.reversed(first),
            Region => self.region(first, &args[1], args.get(2)),
            Ray => self.ray(first, &args[1], &args[2], args.get(3)),
            Subsets | Reachable | Star | Up | Game | Temperature => unsupported("subsets or game values"),
            Abs => {
                let (negated, negative) = (self.negated(first)?, self.less(first, &Sym::constant(0), false)?);
                match (first, &negated) {
                    (Sym::Int(number), Sym::Int(negated)) => Ok(Sym::Int(self.code.op(Op::Max, *number, *negated))),
                    _ => self.select(negative, &negated, first),
                }
            }
            Gcd => self.gcd(&if args.len() == 1 { first.clone() } else { Sym::List(args.into()) }),
            Divisors => Ok(Sym::Divisors(self.code.within(first.int()?, Operand::ONE, Const(i64::MAX)))),
            Digits => self.digits(first.int()?),
            Fixed | Successors | Neighbours => unsupported("text or a graph that depends on the position"),
            _ => self.on_number(function, first, &exprs[0].ty).map(Sym::Int),
        }
    }

    fn on_number(&mut self, function: Builtin, number: &Sym, ty: &Type) -> Lowered<Operand> {
        let (above, below) = number.ratio()?;
        let code = &mut self.code;
        let mut natural = |op: Op| {
            let number = code.within(above, Operand::ZERO, Const(i64::MAX));
            code.op(op, number, Operand::ZERO)
        };
        Ok(match function {
            Builtin::Isqrt => natural(Op::Isqrt),
            Builtin::Popcount => natural(Op::Popcount),
            Builtin::IsPrime => code.op(Op::IsPrime, above, Operand::ZERO),
            Builtin::Floor => code.op(Op::Div, above, below),
            Builtin::Ceil => {
                let (floor, rest) = (code.op(Op::Div, above, below), code.op(Op::Mod, above, below));
                let broken = code.op(Op::Ne, rest, Operand::ZERO);
                code.op(Op::Add, floor, broken)
            }
            Builtin::Int if *ty == Type::Char => {
                let digit = code.within(above, Const('0' as i64), Const('9' as i64));
                code.op(Op::Sub, digit, Const('0' as i64))
            }
            Builtin::Int => {
                let rest = code.op(Op::Mod, above, below);
                code.within(rest, Operand::ZERO, Operand::ZERO);
                code.op(Op::Div, above, below)
            }
            _ => return unsupported("`modulo` of a number that depends on the position"),
        })
    }

    pub(super) fn negated(&mut self, value: &Sym) -> Lowered<Sym> {
        self.binary(BinaryOp::Subtract, &Sym::constant(0), value)
    }

    fn digits(&mut self, number: Operand) -> Lowered<Sym> {
        let number = self.code.within(number, Operand::ZERO, Const(i64::MAX));
        let digits = (0..=self.code.range(number).high.max(1).ilog10()).rev().map(|place| {
            let unit = Const(10_i64.pow(place));
            let shown = if place == 0 { Operand::ONE } else { self.code.op(Op::Le, unit, number) };
            let above = self.code.op(Op::Div, number, unit);
            (shown, Sym::Int(self.code.op(Op::Mod, above, Const(10))))
        });
        Ok(Sym::sparse(digits.collect()))
    }
}
