//! `zug table`: answers over one or two ranges.

mod text;

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::{Value as Json, json};

use super::json::{self, Object};
use super::load::{Game, Sweep, Wanted, start_count, start_values};
use super::options::{After, GameArguments, SolverOptions};
use super::questions::{self, Ask};
use super::{Console, Status, files, wording};
use crate::game::Outcome;
use crate::language::program::{Program, Setting, Type};
use crate::language::value::Value;
use crate::support::budget::grouped;
use crate::support::diagnostic::{Error, Kind, Result};
use crate::tools::draw::{Axis, Cell, Plot};
use crate::workspace::{self, QueryOptions, Scene};

const MAX_STARTS: u64 = 4_000_000;

/// Answers over a range, as a row or a grid
#[derive(Args)]
#[command(after_help = "Examples:\n  zug table subtraction stones=0..20 --ask grundy\n  \
                        zug table subtraction stones=0..50 --where 'not wins'\n  \
                        zug table calendar month=1..12 day=1..31 --plot calendar.svg")]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    ask: Ask,
    /// Keep only the starts where this holds
    #[arg(long = "where", value_name = "EXPRESSION")]
    condition: Option<String>,
    /// How to print the table [default: text, or nothing with --plot]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Draw the first question: a heat map for two ranges, a scatter for one
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Replace the plot's file if it exists
    #[arg(long, requires = "plot")]
    force: bool,
    #[command(flatten)]
    after: After,
    #[command(flatten)]
    solver: SolverOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
}

struct Table<'a> {
    program: &'a Program,
    sweeps: Vec<Sweep>,
    /// The name and type of each answer. There are none if only `--where` is given.
    columns: Vec<(String, Type)>,
    /// One for each start; the last range varies fastest.
    rows: Vec<Row>,
}

#[derive(Clone)]
enum Row {
    /// A type or a `require` refuses this start.
    Refused,
    /// `--where` does not hold.
    Dropped,
    Kept(Vec<Value>),
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    console.stop_when_unread();
    if let Some(path) = &arguments.plot {
        if !files::has_extension(path, "svg") {
            return Err(Error::mistake(format!("`{}` must end in .svg", path.display())));
        }
        files::check_free(path, arguments.force)?;
    }
    let mut wanted = Wanted { expressions: arguments.ask.expressions(), sweeps: true, ..Wanted::default() };
    wanted.expressions.extend(arguments.condition.clone().map(|condition| ("--where", condition)));
    let mut game = console.load(&arguments.game, &arguments.solver, &wanted)?;
    let program = game.program.clone();
    let table = Table::solve(&program, &mut game, &arguments, console)?;
    let format = if arguments.json { Some(Format::Json) } else { arguments.format };
    match format.or(arguments.plot.is_none().then_some(Format::Text)) {
        Some(Format::Text) => table.text().into_iter().for_each(|line| console.say(line)),
        Some(Format::Csv) => table.csv(console),
        Some(Format::Json) => console.say(table.json(&game)),
        None => {}
    }
    if let Some(path) = &arguments.plot {
        let plot = table.plot(wording::title(&game), arguments.condition.as_deref());
        files::write(path, &plot.svg(), arguments.force)?;
        if format.is_none() {
            console.say(format!("Wrote {}", path.display()));
        }
    }
    game.label_claimed(console);
    Ok(Status::Done)
}

impl<'a> Table<'a> {
    fn solve(program: &'a Program, game: &mut Game, arguments: &Arguments, console: &Console) -> Result<Table<'a>> {
        let (sweeps, names) = (game.sweeps.clone(), arguments.ask.names());
        let count = check_size(&sweeps)?;
        let (asked, condition) = program.extras.split_at(names.len());
        if let Some(condition) = condition.first().filter(|condition| condition.ty != Type::Bool) {
            return Err(Error::mistake("`--where` needs a condition, such as 'not wins'").at(condition.span));
        }
        let suited = program.extras.is_empty().then(|| game.headline());
        let mut columns: Vec<(String, Type)> =
            names.iter().zip(asked).map(|(name, expr)| (name.to_string(), expr.ty.clone())).collect();
        columns.extend(
            suited.map(|question| (questions::name(question).into(), workspace::answer_type(program.traits, question))),
        );
        let mut table = Table { program, columns, rows: vec![Row::Refused; count as usize], sweeps };
        let (mut scene, mut refusals, mut refusal) = (Scene::default(), 0, None);
        for index in table.solving_order() {
            game.session.budget.poll()?;
            let swept = start_values(&table.sweeps, index);
            let place = |error: Error| error.note(format!("at {}", describe(program, &swept)));
            scene.reset(&game.settings);
            swept.iter().for_each(|(setting, value)| scene.set(*setting, value.clone()));
            match enter(game, &mut scene, &arguments.after) {
                Err(error) if error.kind() == Kind::Mistake => {
                    (refusals, refusal) = (refusals + 1, Some(place(error)));
                    continue;
                }
                entered => entered.map_err(place)?,
            }
            let (session, trusted) = (&mut *game.session, arguments.solver.trust);
            let mut answers = || -> Result<Row> {
                if let Some(condition) = condition.first()
                    && session.evaluate(&mut scene, condition)? == Value::bool(false)
                {
                    return Ok(Row::Dropped);
                }
                if let Some(question) = suited {
                    let at = scene.situation(session)?;
                    return Ok(Row::Kept(vec![session.ask(
                        at,
                        question,
                        QueryOptions { trusted, ..QueryOptions::default() },
                    )?]));
                }
                asked.iter().map(|expr| session.evaluate(&mut scene, expr)).collect::<Result<_>>().map(Row::Kept)
            };
            table.rows[index as usize] = answers().map_err(place)?;
        }
        match refusal {
            Some(refusal) if refusals == count => return Err(refusal),
            Some(refusal) => {
                let starts = wording::counted(refusals, "start");
                console.remark(format!("note: left out {starts} that the game refuses: {}", refusal.0.message));
            }
            None => {}
        }
        Ok(table)
    }

    /// From the largest start down, because its solve holds most of the others; and with a parameter changing
    /// slowest, because each of its values needs a table of its own.
    fn solving_order(&self) -> impl Iterator<Item = u64> + use<> {
        let count = self.rows.len() as u64;
        let height = match &self.sweeps[..] {
            [rows, Sweep { setting: Setting::Parameter(_), .. }] => rows.len(),
            _ => count,
        };
        (0..count).rev().map(move |step| step % height * (count / height) + step / height)
    }

    fn name(&self, sweep: &Sweep) -> &'a str {
        workspace::setting_name(self.program, sweep.setting)
    }

    /// Each start that is kept: its value in each range, and its answers.
    fn kept(&self) -> impl Iterator<Item = (Vec<i64>, &[Value])> {
        self.rows.iter().enumerate().filter_map(|(index, row)| {
            let Row::Kept(answers) = row else { return None };
            let start =
                start_values(&self.sweeps, index as u64).iter().filter_map(|(_, value)| value.as_int()).collect();
            Some((start, &answers[..]))
        })
    }

    /// The names of the ranges and then of the answers. An answer with the name of a range gets brackets.
    fn header(&self) -> Vec<String> {
        let ranges: Vec<String> = self.sweeps.iter().map(|sweep| self.name(sweep).into()).collect();
        let answers =
            self.columns.iter().map(|(name, _)| if ranges.contains(name) { format!("{name}()") } else { name.clone() });
        ranges.iter().cloned().chain(answers).collect()
    }

    fn records(&self) -> impl Iterator<Item = Vec<Json>> {
        self.kept().map(|(start, answers)| {
            let answers =
                answers.iter().zip(&self.columns).map(|(value, (_, ty))| json::value(self.program, value, ty));
            start.into_iter().map(Json::from).chain(answers).collect()
        })
    }

    fn csv(&self, console: &mut Console) {
        for record in [self.header().into_iter().map(Json::from).collect()].into_iter().chain(self.records()) {
            console.say(record.iter().map(csv_field).collect::<Vec<_>>().join(","));
        }
    }

    fn json(&self, game: &Game) -> Json {
        let header = self.header();
        let rows = self.records().map(|record| header.iter().cloned().zip(record).collect::<Json>()).collect();
        let mut object =
            Object::from_iter([("ranges".into(), json!(header[..self.sweeps.len()])), ("rows".into(), rows)]);
        object.extend(json::basis(game));
        Json::Object(object)
    }

    fn plot(&self, title: String, condition: Option<&str>) -> Plot {
        let fallback = (condition.unwrap_or_default().to_owned(), Type::Bool);
        let (quantity, ty) = self.columns.first().unwrap_or(&fallback);
        let values = self.rows.iter().map(|row| match row {
            Row::Kept(answers) => Some(answers.first().cloned().unwrap_or(Value::bool(true))),
            Row::Dropped if self.columns.is_empty() => Some(Value::bool(false)),
            Row::Dropped | Row::Refused => None,
        });
        let distinct: Vec<Value> = values.clone().flatten().collect::<BTreeSet<_>>().into_iter().collect();
        let cell = |value: Option<Value>| match (value, if let Type::Optional(inner) = ty { &**inner } else { ty }) {
            (None | Some(Value::None), _) => Cell::Blank,
            (Some(Value::Int(outcome)), Type::Outcome) => Cell::Outcome(Outcome::ALL[outcome as usize]),
            (Some(number), Type::Int | Type::Rational | Type::Approximate) => {
                number.to_f64().map_or(Cell::Blank, Cell::Number)
            }
            (Some(value), _) => {
                Cell::Named(distinct.partition_point(|other| *other < value), self.program.show(&value, ty))
            }
        };
        let axis = |sweep: &Sweep| Axis {
            name: self.name(sweep).into(),
            low: *sweep.values.start(),
            count: sweep.len() as usize,
        };
        let (rows, columns) =
            (self.sweeps.get(1).map(|_| axis(&self.sweeps[0])), axis(&self.sweeps[self.sweeps.len() - 1]));
        Plot { title, quantity: quantity.clone(), rows, columns, cells: values.map(cell).collect() }
    }
}

fn check_size(sweeps: &[Sweep]) -> Result<u64> {
    if !(1..=2).contains(&sweeps.len()) {
        let error = Error::mistake(format!("a table needs one or two ranges, not {}", sweeps.len()));
        return Err(error.help("give a number parameter or state a range, as in `zug table subtraction stones=0..20`"));
    }
    match start_count(sweeps) {
        count @ ..=MAX_STARTS => Ok(count),
        _ => Err(Error::mistake(format!("a table has at most {} starts", grouped(MAX_STARTS))).help("narrow a range")),
    }
}

/// Checks the scene's start, and moves on from it by `--after`.
fn enter(game: &mut Game, scene: &mut Scene, after: &After) -> Result<()> {
    let start = scene.situation(&mut game.session)?;
    if let Some(line) = &after.after {
        *scene = Scene::at(start.clone().follow(line)?);
    }
    Ok(())
}

fn describe(program: &Program, settings: &[(Setting, Value)]) -> String {
    let shown = |(setting, value): &(Setting, Value)| {
        format!("{} = {}", workspace::setting_name(program, *setting), program.show(value, &Type::Int))
    };
    settings.iter().map(shown).collect::<Vec<_>>().join(", ")
}

fn csv_field(value: &Json) -> String {
    let text = match value {
        Json::Null => String::new(),
        // A spreadsheet would run such a text as a formula.
        Json::String(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_negative_number(text) => {
            format!("'{text}")
        }
        Json::String(text) => text.clone(),
        other => other.to_string(),
    };
    if text.contains([',', '"', '\n', '\r']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

/// Such as `-3`, `-0.50` or `-1/2`.
fn is_negative_number(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    text.strip_prefix('-').is_some_and(|rest| rest.splitn(2, ['.', '/']).all(is_digits))
}
