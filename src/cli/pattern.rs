//! `zug pattern`: find a period or a closed form, and print it as a claim.

use clap::{Args, ValueEnum};
use serde_json::{Value as Json, json};

use super::load::{Wanted, engine};
use super::options::{GameArguments, SolverOptions};
use super::prove::{ProofOptions, prove_claims};
use super::wording::counted;
use super::{Console, Status};
use crate::language::check;
use crate::language::program::{Program, Question, Setting};
use crate::support::budget::Budget;
use crate::support::diagnostic::{Error, Kind, Result};
use crate::tools::pattern::{self, Finding, Request, Sampled};
use crate::tools::prove;
use crate::workspace::{Additions, RuleFile, Session};

/// Find a period or a closed form, and print it as a claim
#[derive(Args)]
#[command(
    after_help = "Examples:\n  zug pattern nim\n  zug pattern subtraction takes=1,3,4 stones=0..500 --ask grundy"
)]
pub struct Arguments {
    #[command(flatten)]
    game: GameArguments,
    /// What to explain [default: grundy for a sum of games, outcome if there are draws, or else wins]
    #[arg(long, value_enum, value_name = "QUESTION")]
    ask: Option<Explained>,
    /// Go on to prove the claim for every start, as `zug prove` does
    #[arg(long)]
    prove: bool,
    #[command(flatten)]
    proof: ProofOptions,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    solver: SolverOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Explained {
    Wins,
    Outcome,
    Grundy,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    if !arguments.prove && arguments.proof != ProofOptions::default() {
        return Err(Error::mistake("`--length`, `--solver` and `--emit` are options of `--prove`"));
    }
    let wanted = Wanted { no_claims: true, sweeps: true, ..Wanted::default() };
    let mut game = console.load(&arguments.game, &arguments.solver, &wanted)?;
    let question = arguments.ask.map(|asked| match asked {
        Explained::Wins => Question::Wins,
        Explained::Outcome => Question::Outcome,
        Explained::Grundy => Question::Grundy,
    });
    if let Some(refusal) = check::refusal(&game.program, question.unwrap_or(Question::Outcome)) {
        return Err(refusal.note("`zug pattern` explains `wins`, `outcome` or `grundy`"));
    }

    let rules = console.sources.text(console.file).to_owned();
    let extended = |definitions: &str, claim: &str, no_symmetry: bool| {
        let additions =
            Additions { claims: vec![claim.to_owned()], no_claims: true, no_symmetry, ..Additions::default() };
        let mut file = RuleFile::check(&arguments.game.game, format!("{rules}\n{definitions}"), &additions);
        file.program.ok_or_else(|| file.diagnostics.remove(0)).map(|program| (program, file.sources))
    };
    let with_claim = |definitions: &str, claim: &str, budget: &Budget| {
        let (program, _) = extended(definitions, claim, arguments.solver.no_symmetry)?;
        Ok(Session::new(program, engine(arguments.solver.engine), budget))
    };
    let ranges: Vec<_> = game.sweeps.iter().map(|sweep| (sweep.setting, sweep.values.clone())).collect();
    let (settings, sources) = (&game.settings, &console.sources);
    let request = Request { question, settings, ranges: &ranges, sources, with_claim: &with_claim };

    let finding = pattern::find(&mut game.session, &request).inspect_err(|error| {
        if error.kind() == Kind::Failure {
            console.beside_error.insert("claim".into(), Json::Null);
        }
    })?;
    let mut object = to_json(&finding);
    if !arguments.json {
        print(&finding, &game.program, arguments.prove, console);
    }
    let mut status = Status::Done;
    if arguments.prove {
        // A start only says where to look for a pattern, but a parameter that the rules read says which game it is.
        let ruling = prove::ruling(&game.program);
        game.settings.retain(|it| matches!(it.0, Setting::Parameter(id) if ruling.contains(&id)));
        game.sweeps.retain(|it| matches!(it.setting, Setting::Parameter(id) if ruling.contains(&id)));
        (game.program, console.sources) = extended(&finding.definitions, &finding.claim["claim ".len()..], true)?;
        status = prove_claims(&game, &arguments.solver, &arguments.proof, console, |console, claim, report| {
            object["proof"] = super::prove::to_json(&game.program, claim, report);
            if report.result.is_ok() {
                object["basis"] = json!("proved");
            }
            let lines = super::prove::lines(&game.program, report);
            lines.iter().filter(|_| !arguments.json).for_each(|line| console.say(format!("# {line}")));
        })?;
    }
    if arguments.json {
        console.say(object);
    }
    Ok(status)
}

/// All but the claim is a comment, so that the whole can be pasted.
fn print(finding: &Finding, program: &Program, goes_on: bool, console: &mut Console) {
    console.say(format!("{}{}", finding.definitions, finding.claim));
    if let Some((state, period)) = &finding.period {
        let rise = if period.step == 0 { String::new() } else { format!(", adding {} each time", period.step) };
        let exception = match period.last_exception {
            Some(last) => format!("last exception at {} = {last}", program.states[*state].name),
            None => "no exception".into(),
        };
        console.say(format!("# Period {}{rise}; {exception}.", period.length));
    }
    let caveat = if goes_on { "" } else { " This is observed, not proved." };
    console.say(format!("# {} agree.{caveat}", counted(finding.checked as u64, "position")));
    for Sampled { start, positions, up_to } in &finding.sampled {
        let covered = up_to.as_ref().map_or("no sample of it could be solved in time".into(), |last| {
            format!("a sample of {} was checked, up to {last}", counted(*positions as u64, "position"))
        });
        console.say(format!("# The start {start} reaches too much to check in full; {covered}."));
    }
}

fn to_json(finding: &Finding) -> Json {
    let mut object = json!({"claim": finding.claim, "checked": finding.checked, "basis": "observed"});
    let sampled = |it: &Sampled| json!({"start": it.start, "positions": it.positions, "up_to": it.up_to});
    object["sampled"] = finding.sampled.iter().map(sampled).collect();
    if let Some((_, period)) = &finding.period {
        object["period"] = json!(period.length);
        object["last_exception"] = json!(period.last_exception);
        object["step"] = json!(period.step);
    }
    if !finding.definitions.is_empty() {
        object["definitions"] = json!(finding.definitions);
    }
    object
}
