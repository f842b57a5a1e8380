//! The start position that a script's question is about: the states' first values, `start`, settings and `require`.

use super::Context;
use crate::compiler::ir::{Op, Operand};
use crate::compiler::lower::flow::Var;
use crate::compiler::lower::rounds::{Purpose, Rounds};
use crate::compiler::lower::{Lowered, Lowerer, Sym, unsupported};
use crate::language::interpreter::limits::MAX_STATE_SIZE;
use crate::language::program::{Declared, Domain, Part, Program, Query, Question, Setting, Stmt, StmtKind, Type};
use Operand::Const;

impl<'a> Lowerer<'a> {
    /// Whether the start follows from the states that the code holds and those that the question names.
    pub(super) fn knows_start(&self, context: &Context, query: &Query) -> bool {
        let (program, (block, parts)) = (self.program, start_block(self.program));
        let is_named = |setting: Setting| query.settings.iter().any(|(named, _)| *named == setting);
        let state_is_known = |state: usize| {
            let (declared, setting) = (&program.states[state], Setting::State(state));
            let needs_no_filling = depth(&declared.ty) == depth(&declared.value.ty);
            match is_named(setting) || self.env.get(Var::State(state)).is_some() {
                true => declared.read_at_start.is_none() && parts.is_none() && (block.is_empty() || needs_no_filling),
                false => !context.settings.contains(&setting) && needs_no_filling,
            }
        };
        // The host is asked about one part at a time.
        let adds_up = |parts: &[Part]| {
            program.traits.adds_by_xor()
                && program.coalition.is_none()
                && matches!(query.question, Question::Outcome | Question::Wins | Question::Grundy)
                && query.settings.is_empty()
                && !context.is_recorded
                && (program.claims.is_empty() || !context.trusts[usize::from(query.trusted)])
                && parts.iter().all(|part| !part.values.is_empty())
        };
        program.random_start.is_none()
            && block.iter().all(only_assigns)
            && parts.is_none_or(adds_up)
            && (0..program.states.len()).all(state_is_known)
    }

    /// Sets every state and `me` as the start has them. Gives the parts that it splits into, or else checks it.
    pub(super) fn start(&mut self, named: Vec<(Setting, Sym)>) -> Lowered<Option<&'a [Part]>> {
        let (program, (block, parts)) = (self.program, start_block(self.program));
        let held = (0..program.states.len()).map(Var::State).filter_map(|var| Some((var, self.env.get(var)?.clone())));
        let named = named.into_iter().map(|(setting, value)| match setting {
            Setting::State(state) => (Var::State(state), value),
            _ => (Var::Me, value),
        });
        let settings: Vec<(Var, Sym)> = held.chain(named).collect();
        self.env.set(Var::Me, Sym::constant(0));
        for declared in &program.setup {
            let Declared::State(state) = *declared else { continue };
            if !block.is_empty() || settings.iter().all(|(var, _)| *var != Var::State(state)) {
                let value = self.expr(&program.states[state].value)?;
                self.env.set(Var::State(state), value);
            }
        }
        block.iter().try_for_each(|stmt| self.stmt(stmt))?;
        settings.into_iter().for_each(|(var, value)| self.env.set(var, value));
        if parts.is_none() {
            self.check_start()?;
        }
        Ok(parts)
    }

    /// Bails unless the states fit their types and each `require`.
    pub(super) fn check_start(&mut self) -> Lowered<()> {
        for (state, declared) in self.program.states.iter().enumerate() {
            let value = self.fitted(&self.read(Var::State(state))?, &declared.domain)?;
            self.env.set(Var::State(state), value);
        }
        for requirement in &self.program.requirements {
            let unmet = self.int(&requirement.condition).map(|met| self.code.not(met))?;
            self.code.bail_if(unmet);
        }
        Ok(())
    }

    /// Combines with `op` what `term` gives in each part of a split.
    pub(super) fn fold_parts(
        &mut self,
        parts: &[Part],
        op: Op,
        term: &mut dyn FnMut(&mut Self) -> Lowered<Operand>,
    ) -> Lowered<Operand> {
        let total = self.env.push_partial(Sym::constant(0));
        let rounds = Rounds { purpose: Purpose::Compute, carried: &[(total, Type::Int)], until: None };
        for part in parts {
            self.clauses(&part.clauses, rounds, &mut |lowerer| {
                let whole = lowerer.env.clone();
                let values: Vec<Sym> =
                    part.values.iter().map(|(_, value)| lowerer.expr(value)).collect::<Lowered<_>>()?;
                part.values
                    .iter()
                    .zip(values)
                    .for_each(|((state, _), value)| lowerer.env.set(Var::State(*state), value));
                let term = term(lowerer)?;
                lowerer.env.view(&whole);
                let combined = lowerer.code.op(op, lowerer.number(total)?, term);
                lowerer.env.set(total, Sym::Int(combined));
                Ok(())
            })?;
        }
        let result = self.number(total);
        self.env.drop_partial(total);
        result
    }

    /// `value`, after bailing unless it lies in `domain`.
    pub(super) fn fitted(&mut self, value: &Sym, domain: &Domain) -> Lowered<Sym> {
        match (domain, value) {
            (Domain::Whole(_), _) | (Domain::Optional(_), Sym::None) => {}
            (Domain::Range { low, high }, _) => {
                let (low, high) = (self.int(low)?, high.as_ref().map_or(Ok(Const(i64::MAX)), |high| self.int(high))?);
                return Ok(Sym::Int(self.code.within(value.int()?, low, high)));
            }
            (Domain::Optional(item), _) => {
                let (present, inner) = value.optional();
                self.when(present, |lowerer| inner.iter().try_for_each(|inner| lowerer.fitted(inner, item).map(drop)))?;
            }
            (Domain::Tuple(domains), Sym::Tuple(fields)) => {
                let fields = fields.iter().zip(domains).map(|(field, domain)| self.fitted(field, domain));
                return fields.collect::<Lowered<_>>().map(Sym::Tuple);
            }
            (Domain::List { item, .. } | Domain::Set(item), _) => {
                // So short a list is within the limit on a state's size even if its items are lists.
                let flat = matches!(**item, Domain::Whole(_) | Domain::Range { .. });
                let most = Const(if flat { MAX_STATE_SIZE } else { MAX_STATE_SIZE.isqrt() } as i64);
                let length = self.length(value)?;
                self.code.within(length, Operand::ZERO, most);
                if let Domain::List { length: Some(declared), .. } = domain {
                    let declared = self.int(declared)?;
                    self.code.within(length, declared, declared);
                }
                self.exists(value, false, &mut |lowerer, member| {
                    lowerer.fitted(&member, item).map(|_| Sym::constant(1))
                })?;
            }
            _ => return unsupported("a start of this type"),
        }
        Ok(value.clone())
    }
}

/// The statements of `start`, and the parts of the `split` that it ends with.
fn start_block(program: &Program) -> (&[Stmt], Option<&[Part]>) {
    match &program.start[..] {
        [block @ .., Stmt { kind: StmtKind::Split(parts), .. }] => (block, Some(parts)),
        block => (block, None),
    }
}

fn only_assigns(stmt: &Stmt) -> bool {
    use StmtKind::{Assign, Break, Continue, For, If, Let, Update, While};
    matches!(stmt.kind, Let(..) | Assign(..) | Update(..) | If { .. } | For { .. } | While { .. } | Break | Continue)
        && stmt.blocks().into_iter().flatten().all(only_assigns)
}

/// How many levels of list a type has.
fn depth(ty: &Type) -> usize {
    if let Type::List { item, .. } = ty { 1 + depth(item) } else { 0 }
}
