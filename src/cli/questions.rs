//! Which questions a command asks: those of `--ask`, or those that suit the game.

use clap::Args;

use super::load::Game;
use crate::game::{Measure, Traits};
use crate::language::program::{Expr, ExprKind, Question};
use crate::workspace;

const NAMES: [(&str, Question); 8] = [
    ("outcome", Question::Outcome),
    ("wins", Question::Wins),
    ("remoteness", Question::Remoteness),
    ("score", Question::Score),
    ("grundy", Question::Grundy),
    ("win_chance", Question::WinChance),
    ("possible", Question::Possible),
    ("positions", Question::Positions),
];

#[derive(Args, Clone, Debug, Default)]
pub struct Ask {
    /// Answer just these: outcome, wins, remoteness, score, grundy, win_chance, possible, positions, plays, value,
    /// temperature, best(MOVE), or any
    /// expression
    #[arg(long, value_name = "Q1,Q2")]
    ask: Vec<String>,
}

impl Ask {
    /// Each question as it was written.
    pub fn names(&self) -> Vec<&str> {
        let (mut depth, mut quoted) = (0i32, false);
        let mut separates = |c: char| {
            quoted ^= c == '"';
            depth += i32::from(!quoted && "([{".contains(c)) - i32::from(!quoted && ")]}".contains(c));
            c == ',' && depth == 0 && !quoted
        };
        let mut names = Vec::new();
        self.ask.iter().for_each(|list| names.extend(list.split(&mut separates).map(str::trim)));
        names
    }

    /// Each question as an expression. A bare name gets brackets, so that a state of that name does not hide it.
    pub fn expressions(&self) -> Vec<(&'static str, String)> {
        let call = |name: &str| if NAMES.iter().any(|(known, _)| *known == name) { "()" } else { "" };
        self.names().into_iter().map(|name| ("--ask", format!("{name}{}", call(name)))).collect()
    }
}

/// The question that an expression is, if it is nothing more.
pub fn bare(expr: &Expr) -> Option<Question> {
    match &expr.kind {
        ExprKind::Query(query) if query.settings.is_empty() && !query.trusted && !query.exact => Some(query.question),
        _ => None,
    }
}

pub fn name(question: Question) -> &'static str {
    match question {
        Question::Plays(_) => "plays",
        Question::Value => "value",
        _ => NAMES.iter().find(|(_, known)| *known == question).map_or("best", |(name, _)| name),
    }
}

/// The questions that a measure answers.
pub fn answered_by(measure: Measure) -> &'static [Question] {
    match measure {
        Measure::Outcome => &[Question::Outcome],
        Measure::Remoteness => &[Question::Outcome, Question::Remoteness],
        Measure::Grundy => &[Question::Outcome, Question::Grundy],
        Measure::Score => &[Question::Outcome, Question::Score],
        Measure::Possible => &[Question::Possible],
        Measure::WinChance | Measure::ExactWinChance | Measure::Residue { points: false, .. } => &[Question::WinChance],
        Measure::ExpectedScore | Measure::ExactExpectedScore | Measure::Residue { points: true, .. } => {
            &[Question::Score]
        }
    }
}

impl Game {
    /// The measure that says most about a move of this game; under `--trust`, one that a claim gives, if there is one.
    pub fn measure(&self) -> Measure {
        self.claimed_measure().unwrap_or(workspace::ranking_measure(self.program.traits))
    }

    /// The one question that suits the game, where there is room for only one.
    pub fn headline(&self) -> Question {
        let traits = self.program.traits;
        self.only_claimed().first().copied().unwrap_or(match traits {
            _ if traits.adds_by_xor() => Question::Grundy,
            Traits { points: true, .. } => Question::Score,
            Traits { chance: true, .. } => Question::WinChance,
            _ => Question::Outcome,
        })
    }

    fn claimed_measure(&self) -> Option<Measure> {
        let claimed = self.session.closed_forms();
        let traits = self.program.traits;
        let usable = |question: &Question| self.trusts() && !traits.chance && claimed.contains(question);
        match [Question::Grundy, Question::Score, Question::Outcome].into_iter().find(usable)? {
            Question::Outcome if traits.sums || traits.points => None,
            question => Some(workspace::measure(traits, question, false)),
        }
    }

    /// Under `--trust`, the questions that have closed forms, where those are not enough to rank moves.
    pub fn only_claimed(&self) -> Vec<Question> {
        let mut claimed = self.session.closed_forms();
        claimed.retain(|question| {
            self.trusts() && self.claimed_measure().is_none() && !matches!(question, Question::Best(_))
        });
        claimed.dedup();
        claimed
    }
}
