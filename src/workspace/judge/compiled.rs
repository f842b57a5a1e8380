//! Decides when to compile a judge block, and runs a case as machine code.

use super::{Input, JudgeHost};
use crate::compiler::lower::Unsupported;
use crate::language::interpreter::Host;
use crate::language::program::{Judge, Program, Setting};
use crate::language::value::Value;
use crate::support::diagnostic::Result;
use crate::workspace::script::{Body, CompiledScript, ScriptHost, has_loop};
use crate::workspace::{Asker, Trust};

/// A block with no loop is compiled if this many cases are likely to follow.
const CASES_WORTH_COMPILING: usize = 2000;
/// Or if the game has a `start` block, whose work grows with an input of this many bytes.
const BYTES_WORTH_COMPILING: usize = 1 << 16;
/// The number of cases is estimated from the length of the first few.
const SAMPLED_CASES: i64 = 16;
/// Compiled code is given up if it bails in more than one case of this many.
const CASES_PER_BAIL: u64 = 4;

/// The machine code of a judge block, which a session keeps for its next input.
pub struct JudgeCode {
    /// The trust, the settings, and whether questions are recorded. The code is valid for these alone.
    made_for: (Trust, Vec<(Setting, Value)>, bool),
    has_loop: bool,
    /// `None` until compiling pays. The error says why there is no code.
    script: Option<Result<CompiledScript, String>>,
    /// How much input there was at the first case.
    input_length: usize,
    cases: u64,
    bails: u64,
    /// The buffer for a case's output.
    spare: String,
}

impl JudgeCode {
    pub(super) fn take(host: &mut JudgeHost, judge: &Judge) -> JudgeCode {
        let Asker { session, trust, .. } = &mut host.asker;
        let made_for = (*trust, host.judging.settings.clone(), session.asked.is_some());
        let kept = session.judge_code.take().filter(|code| code.made_for == made_for);
        let (input_length, has_loop) = (host.input.left(), has_loop(host.program, &judge.body, &[], *trust));
        let mut script = kept.and_then(|code| code.script);
        script.iter_mut().flatten().for_each(|script| script.allow_for_input(input_length));
        JudgeCode { made_for, has_loop, script, input_length, cases: 0, bails: 0, spare: String::new() }
    }

    /// Runs the next case as machine code if it can, and says whether it did.
    #[inline]
    pub(super) fn run_case(&mut self, host: &mut JudgeHost, judge: &Judge) -> Result<bool> {
        // Only the interpreter lists the other answers that `one_of` allows.
        if host.judging.accepted.is_some() || self.bails > 1 + self.cases / CASES_PER_BAIL {
            return Ok(false);
        }
        if self.script.is_none() && host.asker.session.compiles_scripts && self.pays(host) {
            self.script = Some(CompiledScript::new(&mut host.asker, Body::Case(judge), &host.judging.settings));
            self.script.iter_mut().flatten().for_each(|script| script.allow_for_input(self.input_length));
        }
        let Some(Ok(script)) = &mut self.script else { return Ok(false) };
        host.asker.scene.reset(&host.judging.settings);
        self.spare.clear();
        host.pending = Some(std::mem::take(&mut self.spare));
        let (input, case) = (host.input, host.judging.cases_before + host.case);
        let result = script.run(host, case);
        self.spare = host.pending.take().unwrap_or_default();
        self.cases += 1;
        match result {
            Ok(Some(_)) => host.print(&self.spare).map(|()| true),
            Ok(None) => {
                (host.input, self.bails) = (input, self.bails + 1);
                Ok(false)
            }
            Err(limit) => host.print(&self.spare[..self.spare.rfind('\n').map_or(0, |end| end + 1)]).and(Err(limit)),
        }
    }

    fn pays(&self, host: &JudgeHost) -> bool {
        let case_length = || (self.input_length - host.input.left()) / SAMPLED_CASES as usize;
        self.has_loop
            || !host.program.start.is_empty() && self.input_length > BYTES_WORTH_COMPILING
            || host.case == SAMPLED_CASES && host.input.left() > CASES_WORTH_COMPILING * case_length()
    }

    /// How the last input was run, for `--verbose`.
    pub fn describe(&self, program: &Program) -> Option<String> {
        let mut note = match self.script.as_ref()? {
            Err(reason) => return Some(format!("judge block: interpreted, as {reason}")),
            Ok(script) => format!("judge block: compiled{}", Unsupported::exceptions(script.interpreted(), program)),
        };
        if self.bails > 0 {
            note += &format!("; it gave way to the interpreter in {} of {} cases", self.bails, self.cases);
        }
        Some(note)
    }
}

impl<'a> ScriptHost<'a> for JudgeHost<'a> {
    #[inline]
    fn asker(&mut self) -> &mut Asker<'a> {
        &mut self.asker
    }

    #[inline]
    fn input(&mut self) -> Option<&mut Input<'a>> {
        Some(&mut self.input)
    }

    #[inline]
    fn output(&mut self) -> Option<&mut String> {
        self.pending.as_mut()
    }
}
