//! `read` and `print`.

use crate::compiler::ir::Operand;
use crate::compiler::ir::interval::Interval;
use crate::compiler::ir::record::{has_record, is_scalar};
use crate::compiler::lower::flow::Var;
use crate::compiler::lower::heap::Source;
use crate::compiler::lower::{Lowered, Lowerer, Sym};
use crate::compiler::runtime::{Reading, Routine};
use crate::language::program::{Expr, ExprKind, Piece, Read, ReadTarget, Setting, Stmt, Type};

impl Lowerer<'_> {
    pub(in crate::compiler::lower) fn read_input(&mut self, stmt: &Stmt, read: &Read) -> Lowered<()> {
        let program = self.program;
        let (var, ty) = match read.target {
            ReadTarget::Local(local) => (Some(Var::Local(local)), &program.locals[local].ty),
            ReadTarget::Setting(Setting::State(state)) => (Some(Var::State(state)), &program.states[state].ty),
            ReadTarget::Setting(Setting::Parameter(global)) => (None, &program.globals[global].ty),
            ReadTarget::Setting(Setting::Me) => (None, &Type::Player),
        };
        if !has_record(ty) {
            return self.interpret_stmt(stmt);
        }
        let mut bounds: Vec<Operand> = Vec::new();
        let ends = read.length_limits.iter().chain(&read.limits).flat_map(|(low, high)| [low, high]);
        for bound in read.lengths.iter().chain(ends) {
            let value = self.expr(bound)?;
            bounds.extend(self.record(&value, &bound.ty)?);
        }
        let start_only = match (read.target, self.context) {
            (ReadTarget::Setting(Setting::Parameter(global)), Some(context)) => {
                context.start_only.contains(&global).then_some(global)
            }
            _ => None,
        };
        let routine = Routine::Read(Reading::new(read, ty, var.is_some() || start_only.is_some()));
        let word = self.call_routine(routine, &bounds, self.range_of(ty));
        if let Some(var) = var {
            let value = if is_scalar(ty) { Sym::Int(word) } else { self.load(word, ty, Source::HEAP) };
            self.env.set(var, value);
        } else if let Some(global) = start_only
            && let Some(domain) = program.globals[global].domain.as_ref().filter(|domain| !domain.is_whole())
        {
            self.fetch_global(global).and_then(|value| self.fitted(&value, domain))?;
        }
        Ok(())
    }

    pub(in crate::compiler::lower) fn print(&mut self, stmt: &Stmt, values: &[Expr]) -> Lowered<()> {
        let [others @ .., last] = values else { return self.interpret_stmt(stmt) };
        others.iter().try_for_each(|value| self.write(value, Some(' ')))?;
        self.write(last, Some('\n'))
    }

    /// Prints a value and then `after`. Each branch of an `if` is printed as its own type says.
    fn write(&mut self, expr: &Expr, after: Option<char>) -> Lowered<()> {
        match &expr.kind {
            ExprKind::If { condition, then, otherwise } => {
                let holds = self.int(condition)?;
                self.if_else(holds, |it| it.write(then, after), |it| it.write(otherwise, after))?;
            }
            ExprKind::Text(pieces) => {
                for piece in pieces {
                    match piece {
                        Piece::Shown(shown) => self.write(shown, None)?,
                        Piece::Fixed(words) => self.write_words(words.clone(), None),
                    }
                }
                self.write_words(String::new(), after);
            }
            _ => {
                let (value, mut words) = (self.expr(expr)?, String::new());
                if value.value().is_some_and(|known| self.program.print(&known, &expr.ty, &mut words).is_ok()) {
                    self.write_words(words, after);
                } else {
                    let record = self.record(&value, &expr.ty)?;
                    self.call_routine(Routine::Write(expr.ty.clone(), after), &record, Interval::ALL);
                }
            }
        }
        Ok(())
    }

    fn write_words(&mut self, mut words: String, after: Option<char>) {
        words.extend(after);
        if !words.is_empty() {
            self.call_routine(Routine::WriteWords(words), &[], Interval::ALL);
        }
    }
}
