//! `reachable(e)` and `modulo(e, m)`: the two uses of a question that do not just take its answer.

use std::sync::Arc;

use super::{Evaluator, Instance, Position, is_prime};
use crate::language::program::{BinaryOp, Builtin, Expr, ExprKind, Query, Question, Type};
use crate::language::value::Value;
use crate::support::diagnostic::{Error, Result};

/// The positions that a start reaches, found as they are needed.
pub struct Reached {
    pub instance: Arc<Instance>,
    pub positions: Box<dyn Iterator<Item = Result<Position>>>,
}

/// The arguments of `reachable(e)`, if that is what the expression is.
pub(super) fn as_reachable(expr: &Expr) -> Option<&[Expr]> {
    if let ExprKind::Builtin(Builtin::Reachable, arguments) = &expr.kind { Some(arguments) } else { None }
}

impl Evaluator<'_> {
    /// Hands each item of `reachable(e)` to `take`, until that answers `false`. Says whether it never did.
    pub(super) fn each_reachable(
        &mut self,
        arguments: &[Expr],
        take: &mut dyn FnMut(&mut Self, Value) -> Result<bool>,
    ) -> Result<bool> {
        let [item, Expr { kind: ExprKind::Query(query), .. }] = arguments else {
            unreachable!("the checker adds `positions`")
        };
        let settings = query.settings.iter().map(|(setting, expr)| Ok((*setting, self.value(expr)?)));
        let settings: Vec<_> = settings.collect::<Result<_>>()?;
        let Reached { instance, positions } = self.host.reachable(query, &settings)?;
        // Engines differ in which position stands for a class, and the answer must not.
        let mut shows_position = false;
        self.program.walk_through_calls(item, &mut |expr| {
            shows_position |= match &expr.kind {
                ExprKind::Query(inner) => !inner.settings.is_empty() || matches!(inner.question, Question::Best(_)),
                kind => matches!(kind, ExprKind::State(_) | ExprKind::Me | ExprKind::Opponent),
            }
        });
        for position in positions {
            let position = if shows_position { instance.canonical(&position?)? } else { position? };
            let Evaluator { program, budget, frame, host, .. } = self;
            // Memoized calls hold only for the position that they were made in.
            let calls = std::mem::take(&mut frame.calls);
            let value = host.visit(&instance, position, &mut |host| {
                Evaluator { program, budget, frame, host, run: None, result: Value::None }.value(item)
            });
            self.frame.calls = calls;
            if !take(self, value?)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Applies a built-in function that decides how the question in it is asked. Any other gives `None`.
    pub(super) fn around_question(&mut self, function: Builtin, arguments: &[Expr]) -> Result<Option<Value>> {
        match (function, &arguments[0].kind) {
            (Builtin::Reachable, _) => {
                let mut items = Vec::new();
                self.each_reachable(arguments, &mut |_, item| {
                    items.push(item);
                    super::limits::items(items.len() as u128).map(|_| true)
                })?;
                Ok(Some(Value::list(items)))
            }
            (Builtin::Modulo, ExprKind::Query(query)) if query.question == Question::Plays(None) => {
                let modulus = self.int(&arguments[1])?;
                if modulus < 1 {
                    return Err(Error::fault(format!("`modulo` needs a modulus of at least 1, not {modulus}")));
                }
                self.ask(&Query { question: Question::Plays(Some(modulus)), ..(**query).clone() }).map(Some)
            }
            (Builtin::Modulo, _) if arguments[0].ty == Type::Rational => {
                let mut number = arguments[0].clone();
                let Some(query) = linear_question(&mut number) else { return Ok(None) };
                let modulus = self.value(&arguments[1])?;
                let prime = modulus.as_int().filter(|modulus| (2..1 << 31).contains(modulus));
                query.prime = prime.filter(|&prime| is_prime(prime as u64)).map(|prime| prime as u32);
                let values = [self.value(&number)?, modulus];
                super::builtin(self.program, function, &values, &number.ty).map(Some)
            }
            _ => Ok(None),
        }
    }
}

/// The one fractional answer that `number` is made of, by adding, subtracting and multiplying integers. Its residue
/// then settles that of `number`.
fn linear_question(number: &mut Expr) -> Option<&mut Query> {
    use BinaryOp::{Add, Multiply, Subtract};
    match &mut number.kind {
        _ if number.ty != Type::Rational => None,
        ExprKind::Query(query) => matches!(query.question, Question::Score | Question::WinChance).then_some(query),
        ExprKind::Negate(inner) => linear_question(inner),
        ExprKind::Binary(Add | Subtract | Multiply, a, b) => match (&a.ty, &b.ty) {
            (Type::Int, _) => linear_question(b),
            (_, Type::Int) => linear_question(a),
            _ => None,
        },
        _ => None,
    }
}
