//! Questions to the solver, and their named arguments.

use super::body::{Context, Site};
use super::call::arity;
use super::coalition::COALITION;
use super::names::Meaning;
use super::{Checker, flow, mistake, node, refusal};
use crate::game::Endless;
use crate::language::program::{Builtin, Coalition, Expr, ExprKind, MoveId, Query, Question, Setting, Type};
use crate::language::syntax::ast::{self, Name};
use crate::support::diagnostic::{Error, Result, Span, closest};

pub(super) const QUESTIONS: [&str; 13] = [
    "outcome",
    "wins",
    "remoteness",
    "score",
    "grundy",
    "win_chance",
    "possible",
    "best",
    "positions",
    "plays",
    "value",
    "temperature",
    "reachable",
];

/// A state named like one of these questions hides it. With any other question, the bare name is ambiguous.
pub(super) const HIDDEN_BY_STATES: [&str; 4] = ["plays", "value", "temperature", "reachable"];

/// Functions that only change how the questions inside them are answered.
pub(super) const MARKERS: [&str; 2] = ["trusted", "exact"];

impl<'a> Checker<'a> {
    pub(super) fn question(
        &mut self,
        name: &Name,
        arguments: &'a [ast::Expr],
        settings: &'a [(Name, ast::Expr)],
        span: Span,
    ) -> Result<Expr> {
        let Context { site, exact, trusted, .. } = self.body.context;
        if !site.may_ask() {
            return Err(mistake(name.span, format!("`{}` is a question, and the rules cannot ask one", name.text))
                .help("ask it in `expect`, `claim` or `judge`; for a value of your own, declare the name"));
        }
        let apply = |function, arguments, ty| node(ExprKind::Builtin(function, arguments), ty, span);
        let plain = |text: &str| Name { text: text.into(), span: name.span };
        match (name.text.as_str(), arguments) {
            ("reachable", [item]) => {
                let (item, positions) = (self.expr(item)?, self.question(&plain("positions"), &[], settings, span)?);
                let ty = Type::list(item.ty.clone());
                return Ok(apply(Builtin::Reachable, vec![item, positions], ty));
            }
            ("reachable", _) => {
                return Err(mistake(span, "`reachable` takes one expression, and lists it for each position")
                    .help("as in `count(reachable(wins))`"));
            }
            ("temperature", [value]) if settings.is_empty() => {
                let value = self.typed(value, &Type::Game, "`temperature`")?;
                return Ok(apply(Builtin::Temperature, vec![value], Type::Rational));
            }
            ("temperature", []) => {
                let value = self.question(&plain("value"), &[], settings, span)?;
                return Ok(apply(Builtin::Temperature, vec![value], Type::Rational));
            }
            _ => {}
        }
        let question = self.which(name, arguments, span)?;
        if let Some(error) = refusal(&self.program, question) {
            return Err(error.at(name.span));
        }
        let has_score_when_endless = matches!(self.program.traits.endless, Endless::Score(_));
        let ty = match question {
            Question::Outcome => Type::Outcome,
            Question::Wins => Type::Bool,
            Question::Remoteness => Type::Optional(Type::Int.into()),
            Question::Score | Question::WinChance if self.program.traits.chance => {
                if exact {
                    Type::Rational
                } else {
                    Type::Approximate
                }
            }
            Question::Score if self.program.traits.values_endless_play() && !has_score_when_endless => {
                Type::Optional(Type::Int.into())
            }
            Question::Plays(_) if exact => Type::Rational,
            Question::Score | Question::WinChance | Question::Grundy | Question::Positions | Question::Plays(_) => {
                Type::Int
            }
            Question::Value => Type::Game,
            Question::Possible => Type::Set(Type::Outcome.into()),
            Question::Best(family) => Type::list(self.picks_type(family, span)?),
        };
        let query = Query { question, settings: self.settings(settings)?, trusted, exact, prime: None };
        Ok(node(ExprKind::Query(query.into()), ty, span))
    }

    fn which(&self, name: &Name, arguments: &[ast::Expr], span: Span) -> Result<Question> {
        Ok(match (name.text.as_str(), arguments) {
            ("best", [family]) => Question::Best(self.family(family.span)?),
            ("best", _) => return Err(mistake(span, "`best` takes the name of one move").help("as in `best(take)`")),
            (word, [first, ..]) => {
                let example = self.program.states.first().map_or("n", |state| &state.name);
                return Err(mistake(first.span, format!("`{word}` takes only named arguments"))
                    .help(format!("say what this sets, as in `{word}({example} = ...)`")));
            }
            ("outcome", _) => Question::Outcome,
            ("wins", _) => Question::Wins,
            ("remoteness", _) => Question::Remoteness,
            ("score", _) => Question::Score,
            ("grundy", _) => Question::Grundy,
            ("win_chance", _) => Question::WinChance,
            ("possible", _) => Question::Possible,
            ("plays", _) => Question::Plays(None),
            ("value", _) => Question::Value,
            _ => Question::Positions,
        })
    }

    fn family(&self, span: Span) -> Result<MoveId> {
        let word = self.sources.text(span);
        let names = || self.program.moves.iter().map(|family| family.name.as_str());
        names().position(|name| name == word).ok_or_else(|| {
            let help = match closest(word, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the moves are: {}", names().collect::<Vec<_>>().join(", ")),
            };
            mistake(span, format!("no move is called {}", self.quote(span))).help(help)
        })
    }

    /// The type of what one move of a family picks.
    fn picks_type(&self, family: MoveId, span: Span) -> Result<Type> {
        let family = &self.program.moves[family];
        let (picks, always) = flow::picks(&family.body);
        let mut types: Vec<Type> = picks.into_iter().map(|local| self.program.locals[local].ty.clone()).collect();
        if always {
            return Ok(if types.len() == 1 { types.remove(0) } else { Type::Tuple(types) });
        }
        types.dedup();
        match <[Type; 1]>::try_from(types) {
            Ok([only]) => Ok(Type::list(only)),
            Err(_) => Err(mistake(span, format!("the picks of `{}` vary in both number and type", family.name))
                .help("`zug solve` ranks its moves; for `best`, split it into several moves")),
        }
    }

    fn settings(&mut self, asts: &'a [(Name, ast::Expr)]) -> Result<Vec<(Setting, Expr)>> {
        // In a claim a state is replaced in the current position, unless a parameter restarts the game.
        let restarts = self.body.context.site != Site::Claim
            || asts.iter().any(|(name, _)| matches!(self.names.get(&*name.text), Some(Meaning::Global(_))));
        let mut settings = Vec::new();
        for (name, value) in asts {
            let (setting, ty) = self.setting(name, restarts)?.ok_or_else(|| self.not_settable(name))?;
            if settings.iter().any(|(earlier, _)| *earlier == setting) {
                return Err(mistake(name.span, format!("`{}` is set twice", name.text)));
            }
            settings.push((setting, self.typed(value, &ty, &format!("`{}`", name.text))?));
        }
        Ok(settings)
    }

    /// What a name sets from outside the rules, and its type; nothing if the file does not declare it.
    pub(super) fn setting(&self, name: &Name, at_start: bool) -> Result<Option<(Setting, Type)>> {
        let word = name.text.as_str();
        Ok(Some(match self.names.get(word) {
            None if word == "me" => (Setting::Me, Type::Player),
            None => match &self.program.coalition {
                Some(Coalition { parameter, .. }) if word == COALITION => {
                    (Setting::Parameter(*parameter), self.program.globals[*parameter].ty.clone())
                }
                _ => return Ok(None),
            },
            Some(&Meaning::Global(id)) if self.globals[id].is_parameter => {
                (Setting::Parameter(id), self.program.globals[id].ty.clone())
            }
            Some(&Meaning::State(id)) if at_start && self.program.states[id].read_at_start.is_some() => {
                return Err(mistake(name.span, format!("`{word}` cannot be set, since the start is computed from it"))
                    .note("what was computed would keep its old value")
                    .help(format!("add a `param`, start `{word}` from it, and set that")));
            }
            Some(&Meaning::State(id)) => (Setting::State(id), self.program.states[id].ty.clone()),
            Some(Meaning::Global(_)) => {
                return Err(mistake(name.span, format!("`{word}` is a constant, and cannot be set"))
                    .help("declare it with `param`"));
            }
            Some(_) => return Err(self.not_settable(name)),
        }))
    }

    fn not_settable(&self, name: &Name) -> Error {
        let parameters = self.globals.iter().filter(|entry| entry.is_parameter);
        let known: Vec<_> = parameters.chain(&self.states).map(|entry| &*entry.ast.name.text).chain(["me"]).collect();
        let help = match closest(&name.text, known.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None if name.text == COALITION => "only a game for three or more players has coalitions".into(),
            None => format!("these can be set: {}", known.join(", ")),
        };
        mistake(name.span, format!("`{}` is not a parameter or a state", name.text)).help(help)
    }

    /// `trusted(e)` or `exact(e)`.
    pub(super) fn marked(&mut self, call: &'a ast::Call, span: Span) -> Result<Expr> {
        arity(call, 1, span)?;
        let context = match call.name.text.as_str() {
            "trusted" => Context { trusted: true, ..self.body.context },
            _ => Context { exact: true, ..self.body.context },
        };
        match self.in_context(context, &call.arguments[0])? {
            inner if call.name.text == "exact" && inner.ty == Type::Approximate => {
                Err(mistake(inner.span, format!("{} is already approximate", self.quote(inner.span)))
                    .help("put `exact(...)` round the question itself"))
            }
            inner => Ok(Expr { span, ..inner }),
        }
    }

    pub(super) fn in_context(&mut self, context: Context, ast: &'a ast::Expr) -> Result<Expr> {
        let outer = std::mem::replace(&mut self.body.context, context);
        let checked = self.expr(ast);
        self.body.context = outer;
        checked
    }
}
