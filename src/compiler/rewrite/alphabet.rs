//! Rules that only copy and compare characters never make a new one. Their game is rewritten with each character as its
//! rank among those in use, so that a board of `.` and `X` takes a bit for each cell.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Rewrite;
use crate::language::interpreter::{Extent, Instance, Position, RulesId};
use crate::language::program::{Builtin, Domain, Expr, ExprKind, Global, Program, Type};
use crate::language::value::Value;
use crate::support::diagnostic::Span;

/// A larger alphabet saves too few bits.
const MAX_LETTERS: usize = 16;

/// Its globals are the original's, then one for each of `literals`, and last the alphabet.
pub struct RecodedGame {
    program: Arc<Program>,
    /// The literals of the rules that hold characters.
    literals: Vec<(Value, Type)>,
    /// Whether the rules read each of the original's globals.
    used: Vec<bool>,
}

impl RecodedGame {
    /// `None` unless a state is a collection of characters, and their codes do not matter.
    pub fn new(original: &Program) -> Option<RecodedGame> {
        original.states.iter().find(|state| state.ty.item().is_some_and(has_letters))?;
        let (mut literals, mut needs_codes, mut bounds) = (Vec::new(), false, Vec::new());
        original.walk_rules(&mut |expr| match &expr.kind {
            ExprKind::Literal(value) if has_letters(&expr.ty) => {
                let literal = (value.clone(), expr.ty.clone());
                literals.extend((!literals.contains(&literal)).then_some(literal));
            }
            ExprKind::Range(from, _) => needs_codes |= has_letters(&from.ty),
            ExprKind::Builtin(Builtin::Int, arguments) => needs_codes |= has_letters(&arguments[0].ty),
            ExprKind::Text(_) | ExprKind::Builtin(Builtin::Fixed, _) | ExprKind::ShapeOf(_) => needs_codes = true,
            _ => {}
        });
        original.states.iter().for_each(|state| state.domain.add_bounds(&mut bounds));
        original.walk_all_through_calls(&bounds, &mut |expr| {
            needs_codes |= expr.ty == Type::Char || matches!(expr.kind, ExprKind::Literal(_)) && has_letters(&expr.ty);
        });
        (!needs_codes).then_some(())?;
        let (mut program, first) = (original.clone(), original.globals.len());
        (program.start, program.requirements) = Default::default();
        program.rules_mut(&mut |expr| replace_literals(expr, &literals, first));
        for (value, ty) in literals.iter().cloned().chain([(Value::text(""), Type::list(Type::Char))]) {
            let (span, domain): (Span, Option<Domain>) = Default::default();
            let value = Expr { kind: ExprKind::Literal(value), ty: ty.clone(), span };
            program.globals.push(Global { name: String::new(), span, ty, domain, value });
        }
        Some(RecodedGame { program: Arc::new(program), literals, used: original.globals_in_rules() })
    }
}

impl Rewrite for RecodedGame {
    fn program(&self) -> &Arc<Program> {
        &self.program
    }

    fn instance(&self, original: &Instance, at: &Position, earlier: Option<&Instance>) -> Option<Instance> {
        let mut globals: Vec<Value> = original.globals.clone();
        globals.extend(self.literals.iter().map(|(value, _)| value.clone()));
        let read: Vec<usize> = (0..globals.len()).filter(|&id| self.used.get(id) != Some(&false)).collect();
        let states = at.state.iter().zip(self.program.states.iter().map(|state| &state.ty));
        let mut letters: BTreeSet<Value> = earlier.map_or(&[][..], alphabet).iter().cloned().collect();
        for (value, ty) in read.iter().map(|&id| (&globals[id], &self.program.globals[id].ty)).chain(states) {
            recoded(value, ty, &mut |letter| {
                letters.insert(letter.clone());
                (letters.len() <= MAX_LETTERS).then_some(0)
            })?;
        }
        let letters: Vec<Value> = letters.into_iter().collect();
        for id in read {
            globals[id] = ranked(&globals[id], &self.program.globals[id].ty, &letters)?;
        }
        let last: i64 = letters.len().max(1) as i64 - 1;
        let types = self.program.states.iter().map(|state| &state.ty);
        let extents = original.extents.iter().zip(types).map(|(extent, ty)| narrowed(extent, ty, last)).collect();
        globals.push(Value::list(letters));
        let (program, budget) = (self.program.clone(), original.budget.clone());
        Some(Instance { program, parameters: Vec::new(), globals, extents, budget, rules: RulesId::unique() })
    }

    fn position(&self, instance: &Instance, at: &Position) -> Option<Position> {
        let states = at.state.iter().zip(&self.program.states);
        let state = states.map(|(value, state)| ranked(value, &state.ty, alphabet(instance))).collect::<Option<_>>()?;
        Some(Position { state, ..*at })
    }

    fn describe(&self) -> &'static str {
        "a character is stored as its rank among those in use"
    }
}

fn has_letters(ty: &Type) -> bool {
    ty.any(&|ty| *ty == Type::Char)
}

fn alphabet(instance: &Instance) -> &[Value] {
    instance.globals.last().map_or(&[], Value::items)
}

/// Replaces each of the literals by a global, counting from `first`.
fn replace_literals(expr: &mut Expr, literals: &[(Value, Type)], first: usize) {
    if let ExprKind::Literal(own) = &expr.kind
        && let Some(at) = literals.iter().position(|(value, ty)| value == own && *ty == expr.ty)
    {
        expr.kind = ExprKind::Global(first + at);
    }
    expr.children_mut(&mut |child| replace_literals(child, literals, first));
}

fn ranked(value: &Value, ty: &Type, alphabet: &[Value]) -> Option<Value> {
    recoded(value, ty, &mut |letter| alphabet.iter().position(|known| known.as_int() == letter.as_int()))
}

/// The value with a new code for each character, if they all have one.
fn recoded(value: &Value, ty: &Type, code: &mut impl FnMut(&Value) -> Option<usize>) -> Option<Value> {
    Some(match ty {
        _ if matches!(value, Value::None) => Value::None,
        Type::Char => Value::Int(code(value)? as i64),
        Type::Optional(item) => recoded(value, item, code)?,
        Type::Tuple(types) => {
            let fields = value.items().iter().zip(types);
            Value::tuple(fields.map(|(field, ty)| recoded(field, ty, code)).collect::<Option<_>>()?)
        }
        Type::List { item, .. } | Type::Set(item) if has_letters(item) => {
            let mut items: Vec<Value> = value.as_slice().into_owned();
            for each in &mut items {
                *each = recoded(each, item, code)?;
            }
            if matches!(ty, Type::Set(_)) { Value::set(items) } else { Value::list(items) }
        }
        _ => value.clone(),
    })
}

/// The extent with `0..last` for each character.
fn narrowed(extent: &Extent, ty: &Type, last: i64) -> Extent {
    let inner = |item: &Extent, ty: &Type| Box::new(narrowed(item, ty, last));
    match (extent, ty) {
        (_, Type::Char) => Extent::Range(0, last),
        (Extent::Optional(item), Type::Optional(ty)) => Extent::Optional(inner(item, ty)),
        (Extent::List(length, item), Type::List { item: ty, .. }) => Extent::List(*length, inner(item, ty)),
        (Extent::Sequence(item), Type::List { item: ty, .. }) => Extent::Sequence(inner(item, ty)),
        (Extent::Set(item), Type::Set(ty)) => Extent::Set(inner(item, ty)),
        (Extent::Tuple(fields), Type::Tuple(types)) => {
            Extent::Tuple(fields.iter().zip(types).map(|(field, ty)| narrowed(field, ty, last)).collect())
        }
        _ => extent.clone(),
    }
}
