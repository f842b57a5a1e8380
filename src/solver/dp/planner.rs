//! What the DPs of all cases that share code have in common: the plan, the tracer's script and the kernels.

use std::sync::Arc;

use super::Options;
use super::compiled::Kernels;
use super::plan::{self, Plan, StencilPlan};
use super::script::Script;
use super::sweep::Buffers;
use super::trace::{Registers, Tracer};
use crate::compiler::ir::{Code, Data};
use crate::solver::scale::Scale;

/// About how many nanoseconds it takes to compile a kernel.
const COMPILING: f64 = 2e6;
/// Planning may trace this many instructions for each cell of the box, within these limits.
const PLANNING_PER_CELL: f64 = 32.0;
const MIN_PLANNING: f64 = (1 << 18) as f64;
const MAX_PLANNING: f64 = (1 << 22) as f64;
/// A plan is made again for a box that is this many times larger.
const REPLAN_GROWTH: f64 = 8.0;
/// A range with more values than this is taken as open.
const OPEN_RANGE: i64 = 1 << 40;

pub struct DpPlanner {
    script: Script,
    pub(super) kernels: Option<Arc<Kernels>>,
    /// The word of a key that says whether a move has ended play.
    pub(super) ended: Option<usize>,
    /// The last plan, or the finding that there is none, and the size of the box that it was made for.
    plan: Option<(Option<Arc<Plan>>, f64)>,
    /// Points whose moves went against a plan.
    tried: Vec<Vec<i64>>,
    /// How much more time stencils may lose against a kernel before compiling one pays.
    allowance: f64,
    /// The estimated time of the longest sweep that has finished before search did.
    pub outran_search: f64,
    /// No sweep has yet been run without a fair trial of search.
    pub is_fresh: bool,
    registers: Registers,
    buffers: Buffers,
}

impl DpPlanner {
    pub fn new(moves: &Code, ended: Option<usize>) -> Option<DpPlanner> {
        let (script, (plan, tried, outran_search, buffers)) = (Script::new(moves)?, Default::default());
        let (registers, kernels) = (Registers::new(&script), Kernels::new(moves).map(Arc::new));
        Some(DpPlanner {
            script,
            kernels,
            ended,
            plan,
            tried,
            allowance: COMPILING,
            outran_search,
            is_fresh: true,
            registers,
            buffers,
        })
    }

    pub(super) fn parts<'a>(&'a mut self, data: &'a Data) -> (Tracer<'a>, &'a mut Buffers) {
        let DpPlanner { script, ended, registers, buffers, .. } = self;
        (Tracer { script, data, ended: *ended, registers, work: 0, patience: u64::MAX }, buffers)
    }

    /// The plan for starts in the box `asked`.
    pub(super) fn plan(
        &mut self,
        data: &Data,
        whole: &[(i64, i64)],
        asked: &[(i64, i64)],
        eager: bool,
    ) -> Option<Arc<Plan>> {
        let side = |(&(low, high), &(from, to)): (&(i64, i64), &(i64, i64))| {
            (if high - low < OPEN_RANGE { high - low } else { from.abs().max(to.abs()) } + 1) as f64
        };
        let size: f64 = whole.iter().zip(asked).map(side).product();
        if self.plan.as_ref().is_none_or(|(_, planned)| size > REPLAN_GROWTH * planned) {
            // A start near 0 says nothing of how far play goes along an open range.
            let unbounded = eager || whole.iter().any(|(low, high)| high - low >= OPEN_RANGE);
            let patience =
                if unbounded { MAX_PLANNING } else { (size * PLANNING_PER_CELL).clamp(MIN_PLANNING, MAX_PLANNING) };
            let tried = self.tried.clone();
            let mut tracer = Tracer { patience: patience as u64, ..self.parts(data).0 };
            self.plan = Some((plan::plan(&mut tracer, whole, asked, &tried).map(Arc::new), size));
        }
        self.plan.as_ref()?.0.clone()
    }

    /// Drops the plan, because a move from this point goes against it.
    pub(super) fn refute(&mut self, point: Vec<i64>) {
        self.plan = None;
        self.tried.push(point);
    }

    /// How to sweep this many cells with stencils, unless a kernel should be faster.
    pub(super) fn choose_stencils<'p>(
        &mut self,
        plan: &'p Plan,
        scale: Scale,
        cells: f64,
        options: &Options,
    ) -> Option<&'p StencilPlan> {
        let skewed = plan.skewed.as_ref().filter(|_| options.shortcuts.skew);
        let stencils = match (&plan.straight, skewed) {
            (Some(straight), Some(skewed)) if !options.eager && straight.time() <= skewed.time() => straight,
            (straight, skewed) => skewed.or(straight.as_ref())?,
        };
        if let Some(kernel) = options.shortcuts.kernel {
            return (!kernel).then_some(stencils);
        }
        // A single row may have a period, and bit planes take next to no time.
        let on_bits =
            stencils.rows_apart && stencils.order.skew.is_none() && matches!(scale, Scale::Outcome | Scale::Possible);
        let has_shortcut = on_bits || stencils.order.axis == 0 && scale != Scale::Score;
        let loss = cells * (if has_shortcut { stencils.tracing } else { stencils.time() } - plan.compiled_time());
        self.allowance -= loss.max(0.0);
        (loss <= 0.0 || self.allowance >= 0.0).then_some(stencils)
    }
}
