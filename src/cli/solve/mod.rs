//! `zug solve`: answer for one position, and rank its moves.

mod estimate;
mod large;

use clap::Args;
use serde_json::{Value as Json, json};

use crate::cli::json::{self, Object};
use crate::cli::load::{Game, Wanted};
use crate::cli::options::{After, GameArguments, SolverOptions};
use crate::cli::questions::{self, Ask};
use crate::cli::{Console, Status, wording};
use crate::game::{Census, Measure, Outcome};
use crate::language::program::{Program, Question, Type};
use crate::language::value::Value;
use crate::support::budget::grouped;
use crate::support::diagnostic::Result;
use crate::workspace::{self, Choice, Line, QueryOptions, Ranking, Situation, read_off};
use large::LargeOptions;

/// More moves than this are not ranked, and text shows only the first few.
const MAX_RANKED: u64 = 100_000;
const MAX_SHOWN: usize = 30;

/// Answer for one position, and rank its moves
#[derive(Args)]
#[command(
    after_help = "Examples:\n  zug solve subtraction stones=21\n  zug solve nim heaps=3,4,5 --ask grundy --json\n  \
                        zug solve tic_tac_toe --after 'mark((0, 0)) mark((0, 1))' --line"
)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    #[command(flatten)]
    ask: Ask,
    /// Solve every reachable position, and count the won, drawn and lost ones
    #[arg(long)]
    all: bool,
    /// Show best play to the end
    #[arg(long)]
    line: bool,
    #[command(flatten)]
    after: After,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Say within 3 seconds about how many positions there are, and the time and memory to solve them all
    #[arg(long, conflicts_with_all = ["ask", "line", "load", "save", "work_dir", "hosts"])]
    estimate: bool,
    #[command(flatten)]
    solver: SolverOptions,
    #[command(flatten)]
    large: LargeOptions,
}

/// The answer as it grows. Text goes out at once, so that what is known survives a limit that is reached later.
struct Report<'a> {
    console: &'a mut Console,
    game: Game,
    at: Situation,
    json: Option<Object>,
    heading: Option<String>,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    if arguments.estimate {
        return estimate::run(console, &arguments.game, &arguments.after, &arguments.solver, arguments.json);
    }
    let wanted = Wanted { expressions: arguments.ask.expressions(), ..Wanted::default() };
    let mut game = console.load(&arguments.game, &arguments.solver, &wanted)?;
    let at = game.situation(&arguments.after)?;
    let (names, only_claimed) = (arguments.ask.names(), game.only_claimed());
    let heading = (!arguments.json).then(|| wording::heading(&game, &at));
    let mut report = Report { console, game, at, json: arguments.json.then(Object::new), heading };
    let measure = report.leading_measure();
    let census =
        match arguments.large.solve(report.console, &mut report.game, &report.at, measure, arguments.solver.engine)? {
            None if arguments.all => Some(report.game.session.census(&report.at, Some(measure))?),
            census => census,
        };
    if arguments.large.is_helper() {
        return Ok(Status::Done);
    }
    let ranks = names.is_empty() && only_claimed.is_empty();
    if ranks {
        report.verdict(measure)?;
    } else if names.is_empty() {
        report.claimed(&only_claimed)?;
    } else {
        report.asked(&names, &arguments.after, measure, census)?;
    }
    report.basis();
    if let Some(census) = census {
        report.census(census);
    }
    if ranks {
        report.moves(measure)?;
    }
    if arguments.line {
        report.line()?;
    }
    if let Some(mut object) = report.json {
        object.extend(json::basis(&report.game));
        console.say(Json::Object(object));
    }
    Ok(Status::Done)
}

impl Report<'_> {
    /// The one measure that settles as much as possible of what is asked, and no more.
    fn leading_measure(&self) -> Measure {
        let program = &self.game.program;
        let asks = |question| program.extras.iter().any(|expr| questions::bare(expr) == Some(question));
        match [Question::Remoteness, Question::Grundy].into_iter().find(|&question| asks(question)) {
            _ if program.extras.is_empty() => self.game.measure(),
            None if program.traits.chance && program.extras.len() == 1 && asks(Question::Possible) => Measure::Possible,
            question => workspace::measure(program.traits, question.unwrap_or(Question::Outcome), false),
        }
    }

    fn say(&mut self, line: impl std::fmt::Display) {
        if let Some(heading) = self.heading.take() {
            self.console.say(heading);
        }
        if self.json.is_none() {
            self.console.say(line);
        }
    }

    fn put(&mut self, key: &str, value: Json) {
        self.json.iter_mut().for_each(|object| drop(object.insert(key.into(), value.clone())));
    }

    fn verdict(&mut self, measure: Measure) -> Result<()> {
        let (program, trusted) = (self.game.program.clone(), self.game.trusts());
        let worth = self.game.session.value(&self.at, measure, trusted)?;
        for &question in questions::answered_by(measure) {
            let value = self.game.session.answer(question, &worth).unwrap_or(Value::None);
            self.put(
                questions::name(question),
                json::value(&program, &value, &workspace::answer_type(program.traits, question)),
            );
        }
        self.say(wording::verdict(&program, self.at.subject(), &worth));
        Ok(())
    }

    fn claimed(&mut self, claimed: &[Question]) -> Result<()> {
        for &question in claimed {
            let value =
                self.game.session.ask(&self.at, question, QueryOptions { trusted: true, ..QueryOptions::default() })?;
            let ty = workspace::answer_type(self.game.program.traits, question);
            self.answer(questions::name(question), Some(question), &value, &ty);
        }
        Ok(())
    }

    fn asked(&mut self, names: &[&str], after: &After, measure: Measure, census: Option<Census>) -> Result<()> {
        let (program, mut scene) = (self.game.program.clone(), self.game.scene(after)?);
        for (name, expr) in names.iter().zip(&program.extras) {
            let question = questions::bare(expr);
            let known = match question {
                Some(Question::Positions) => census.map(|census| Value::Int(census.positions as i64)),
                // Another question needs this measure anyway, and it says who wins too.
                Some(question @ (Question::Outcome | Question::Wins))
                    if !self.game.trusts() && !program.traits.chance =>
                {
                    read_off(question, &self.game.session.value(&self.at, measure, false)?)
                }
                _ => None,
            };
            let value = known.map_or_else(|| self.game.session.evaluate(&mut scene, expr), Ok)?;
            self.answer(name, question, &value, &expr.ty);
        }
        Ok(())
    }

    fn answer(&mut self, name: &str, question: Option<Question>, value: &Value, ty: &Type) {
        let program = self.game.program.clone();
        self.put(name, json::value(&program, value, ty));
        let meaning = match (question.filter(|_| !program.traits.points), value.as_int()) {
            (Some(Question::Outcome), Some(outcome)) => {
                Some(wording::winner(&program, self.at.subject(), Outcome::ALL[outcome as usize]))
            }
            (Some(Question::Wins), Some(1)) => Some(wording::winner(&program, self.at.subject(), Outcome::Win)),
            (Some(Question::Wins), _) => {
                Some(format!("{} does not win", program.players[usize::from(self.at.subject())]))
            }
            _ => None,
        };
        let meaning = meaning.map_or(String::new(), |meaning| format!("   ({meaning})"));
        self.say(format!("{name} = {}{meaning}", wording::shown(&program, value, ty)));
    }

    fn basis(&mut self) {
        let basis = self.game.session.basis;
        self.json.iter_mut().for_each(|object| object.extend(json::basis(&self.game)));
        if basis.claim.is_some() {
            self.say("This is claimed by the rule file, not solved.");
            self.game.proofs.lines().into_iter().for_each(|line| self.say(line));
        }
    }

    fn census(&mut self, census: Census) {
        self.put("positions", json!(census.positions));
        let mut line = wording::counted(census.positions, "position");
        if let Some([lost, drawn, won]) = census.outcomes {
            [("won", won), ("drawn", drawn), ("lost", lost)]
                .into_iter()
                .for_each(|(key, count)| self.put(key, json!(count)));
            line += &format!(
                ": {} won, {} drawn and {} lost for the player to move",
                grouped(won),
                grouped(drawn),
                grouped(lost)
            );
        }
        self.say(line);
    }

    fn moves(&mut self, measure: Measure) -> Result<()> {
        if self.at.has_more_moves_than(MAX_RANKED)? {
            self.console
                .remark(format!("note: the moves are not ranked, because there are over {}", grouped(MAX_RANKED)));
            return Ok(());
        }
        let (program, trusted) = (self.game.program.clone(), self.game.trusts());
        let Ranking::Moves(choices) = self.game.session.rank(&self.at, measure, trusted)? else {
            self.put("moves", json!([]));
            return Ok(());
        };
        if self.json.is_some() {
            let entry = |choice: &Choice| {
                entry(&program, self.at.write(choice.part, &choice.play, None, false), choice, measure)
            };
            self.put("moves", choices.iter().map(entry).collect());
        }
        let row = |choice: &Choice| {
            vec![self.at.write(choice.part, &choice.play, None, true), wording::merit(&program, choice)]
        };
        let rows: Vec<Vec<String>> = choices.iter().take(MAX_SHOWN).map(row).collect();
        self.say(format!("\n{}", wording::columns(&rows).join("\n")));
        if choices.len() > MAX_SHOWN {
            self.say(format!(
                "  and {} more, none better; `--json` lists them all",
                grouped((choices.len() - MAX_SHOWN) as u64)
            ));
        }
        Ok(())
    }

    fn line(&mut self) -> Result<()> {
        let (program, measure, trusted) = (self.game.program.clone(), self.game.measure(), self.game.trusts());
        let (mut moves, mut rows, mut totals) = (Vec::new(), Vec::new(), vec![0i128; program.players.len()]);
        let stop = self.game.session.best_line(&self.at, measure, trusted, &mut |turn| {
            let write = |named| turn.from.write(turn.choice.part, &turn.choice.play, Some(turn.branch), named);
            let mover = usize::from(turn.from.mover);
            totals[mover] += turn.choice.play.branches.get(turn.branch).map_or(0, |branch| i128::from(branch.gain));
            moves.push(write(false));
            rows.push(vec![
                format!("{}.", moves.len()),
                program.players[mover].clone(),
                write(true),
                turn.to.describe(),
            ]);
        })?;
        self.put("line", json!(moves));
        self.say(if program.traits.chance { "\nBest play, with the likeliest luck:" } else { "\nBest play:" });
        wording::columns(&rows).into_iter().for_each(|line| self.say(line));
        match stop {
            Line::Ends(last, end) => {
                self.say(wording::ending(&last, end, &totals));
            }
            Line::Repeats(turn) => {
                self.put("repeats_from", json!(turn + 1));
                self.say(format!("From here it repeats, from move {}", turn + 1));
            }
        }
        Ok(())
    }
}

/// A move and its answers. `outcome` is for the mover, and `grundy` is the value that the move leaves.
fn entry(program: &Program, label: String, choice: &Choice, measure: Measure) -> Json {
    let answers = questions::answered_by(measure).iter().map(|&question| {
        let value = if question == Question::Outcome {
            choice.outcome().map(Value::outcome)
        } else {
            read_off(question, &choice.worth)
        };
        let ty = workspace::answer_type(program.traits, question);
        (questions::name(question), json::value(program, &value.unwrap_or(Value::None), &ty))
    });
    [("move", json!(label))].into_iter().chain(answers).collect()
}
