//! Writes a rule as a claim, and has the real checker and interpreter confirm that text.

use std::sync::Arc;

use super::gather::Solved;
use super::{Finder, Finding, Period};
use crate::diagnostic::{Error, Kind, Result};
use crate::interpret::Instance;
use crate::program::{GlobalId, StateId};
use crate::query::{Scene, Situation, Trust};
use crate::value::Value;

pub struct Draft {
    pub question: &'static str,
    pub formula: String,
    /// The conditions of its `when`, apart from those on parameters.
    pub guards: Vec<String>,
    pub period: Option<(StateId, Period)>,
    /// What it rests on.
    pub solved: Vec<Solved>,
}

impl Finder<'_> {
    /// The finding, or why the draft is none.
    pub(super) fn confirm(&self, draft: Draft) -> Result<Result<Finding, String>> {
        let guards = [draft.guards, self.fixed_parameters(&draft.solved)].concat();
        let when = if guards.is_empty() { String::new() } else { format!(" when {}", guards.join(" and ")) };
        let claim = format!("{} == {}{when}", draft.question, draft.formula);
        match self.count_agreeing(&claim, &draft.solved) {
            Ok(checked) => Ok(Ok(Finding { claim: format!("claim {claim}"), checked, period: draft.period })),
            Err(error) if error.kind() == Kind::Limit => Err(error),
            Err(error) => Ok(Err(format!("`{claim}` seemed to fit, but was refused: {}", error.0.message))),
        }
    }

    /// A guard that leaves out the positions where this end rule holds.
    pub(super) fn unless_ended(&self, rule: usize) -> String {
        let condition = self.request.sources.text(self.session.program.end_rules[rule].condition.span);
        format!("not ({})", condition.lines().map(str::trim).collect::<Vec<_>>().join(" "))
    }

    /// A rule says nothing about values of a parameter that it was never tried with.
    fn fixed_parameters(&self, solved: &[Solved]) -> Vec<String> {
        let program = &self.session.program;
        let fixed = parameters(&solved[0].at.instance).into_iter().filter(|(id, value)| {
            self.ruling[*id] && solved.iter().all(|other| other.at.instance.globals[*id] == *value)
        });
        let guard = |(id, value): (GlobalId, Value)| {
            format!("{} == {}", program.globals[id].name, program.show(&value, &program.globals[id].ty))
        };
        fixed.map(guard).collect()
    }

    /// How many of the positions the claim applies to. It is an error if it does not hold in one.
    fn count_agreeing(&self, claim: &str, solved: &[Solved]) -> Result<usize> {
        let mut session = (self.request.with_claim)(claim)?;
        session.trust = Trust::Never;
        let program = session.program.clone();
        let claim = program.claims.last().expect("the game was given a claim");
        let mut agreeing = 0;
        for group in solved.chunk_by(|a, b| Arc::ptr_eq(&a.at.instance, &b.at.instance)) {
            let instance = Arc::new(Instance::new(&program, &parameters(&group[0].at.instance), &session.budget)?);
            for Solved { at, .. } in group {
                session.budget.poll()?;
                let mut scene = Scene::at(Situation::of(&instance, at.parts[0].clone()));
                let mut holds = |expr| session.evaluate(&mut scene, expr).map(|value| value == Value::bool(true));
                if claim.guard.as_ref().map_or(Ok(true), &mut holds)? {
                    if !holds(&claim.statement)? {
                        return Err(Error::failure(format!("it is false at {}", at.describe())));
                    }
                    agreeing += 1;
                }
            }
        }
        Ok(agreeing)
    }
}

fn parameters(instance: &Instance) -> Vec<(GlobalId, Value)> {
    let globals = instance.globals.iter().cloned().enumerate();
    globals.filter(|(id, _)| instance.program.globals[*id].domain.is_some()).collect()
}
