//! Gains that are read from the data, such as `values[i]` or a difference of prefix sums. They are not affine, but
//! their addresses are, so a stencil keeps them as terms and holds for a whole stretch.

use super::affine::{Affine, Region};
use crate::compiler::ir::{Code, Data, Edge, Instr, Op, Operand, Pure, Reg};

pub const MAX_TERMS: usize = 6;
/// The terms of a value add up to less than this, so that no sum overflows where its affine part does not.
const MAX_TOTAL: u64 = 1 << 60;

/// A multiple of a word of the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub factor: i64,
    pub address: Affine,
}

impl Term {
    #[inline]
    pub fn value(self, step: i64, pick: i64, data: &Data) -> i64 {
        self.factor.wrapping_mul(data.at(self.address.value(step, pick)))
    }
}

/// An affine number plus terms.
#[derive(Clone, Debug, Default)]
pub struct Sum {
    pub affine: Affine,
    pub terms: Vec<Term>,
}

impl Sum {
    pub fn load(address: Affine, data: &Data) -> Sum {
        match address.is_flat() {
            true => Sum { affine: Affine::flat(data.at(address.at)), terms: Vec::new() },
            false => Sum { affine: Affine::default(), terms: vec![Term { factor: 1, address }] },
        }
    }

    /// A sum, a difference or a product, and whether it overflows.
    pub fn apply(op: Op, a: Sum, b: Sum, region: &mut Region, data: &Data) -> (Sum, bool) {
        let factors = match op {
            Op::Add => Some([1, 1]),
            Op::Sub => Some([1, -1]),
            _ if b.terms.is_empty() && b.affine.is_flat() => Some([b.affine.at, 0]),
            _ => None,
        };
        if let Some(factors) = factors {
            let scaled = [&a, &b].into_iter().zip(factors).flat_map(|(sum, by)| {
                sum.terms.iter().map(move |term| Term { factor: term.factor.saturating_mul(by), ..*term })
            });
            let sum = Sum { terms: scaled.collect(), affine: region.apply(op, a.affine, b.affine) };
            let size = |term: &Term| term.factor.unsigned_abs().saturating_mul(data.largest().max(1));
            let total = sum.terms.iter().map(size).fold(0, u64::saturating_add);
            let exact = !op.overflows(a.affine.at, b.affine.at) && sum.affine.is_tame();
            if exact && sum.terms.len() <= MAX_TERMS && total < MAX_TOTAL {
                return (sum, false);
            }
        }
        let [a, b] = [a, b].map(|sum| sum.pinned(region, data));
        (Sum { affine: Affine::flat(op.apply(a, b)), terms: Vec::new() }, op.overflows(a, b))
    }

    /// The value at the start of the region, which shrinks to where it stays the same.
    fn pinned(self, region: &mut Region, data: &Data) -> i64 {
        self.terms.iter().fold(region.pin(self.affine), |sum, term| {
            region.pin(term.address);
            sum.wrapping_add(term.value(0, 0, data))
        })
    }
}

/// The operands that an instruction only adds up or passes on.
fn summands(instr: &Instr) -> Vec<Operand> {
    match *instr {
        Instr::Pure(_, Pure::Binary(Op::Add | Op::Sub | Op::Mul, a, b) | Pure::Select(_, a, b))
        | Instr::Checked(_, _, a, b) => vec![a, b],
        Instr::Copy(_, a) => vec![a],
        _ => Vec::new(),
    }
}

/// Which registers may hold terms: those that derive from the data, and end up in gains and nowhere else.
pub fn registers_with_terms(code: &Code) -> Vec<bool> {
    let instrs = || code.blocks.iter().flat_map(|block| &block.instrs);
    let register = |operand: Operand| if let Operand::Reg(reg) = operand { Some(reg) } else { None };
    let other_uses = instrs().flat_map(|instr| match *instr {
        Instr::Emit(ref edge) => Instr::Emit(Box::new(Edge { gain: Operand::ZERO, ..(**edge).clone() })).read(),
        Instr::Pure(_, Pure::Select(condition, ..)) => vec![condition],
        _ if summands(instr).is_empty() => instr.read(),
        _ => Vec::new(),
    });
    let other_uses = other_uses.chain(code.blocks.iter().filter_map(|block| block.exit.read()));
    let (mut sources, mut uses) = (vec![Vec::new(); code.registers], vec![Vec::new(); code.registers]);
    for (to, instr) in instrs().filter_map(|instr| Some((instr.written()?, instr))) {
        for from in summands(instr).into_iter().filter_map(register) {
            sources[to as usize].push(from);
            uses[from as usize].push(to);
        }
    }
    let needed = reachable(other_uses.filter_map(register).collect(), &sources);
    let loads = instrs().filter(|instr| matches!(instr, Instr::Pure(_, Pure::Load(_)))).filter_map(Instr::written);
    reachable(loads.filter(|&load| !needed[load as usize]).collect(), &uses)
}

fn reachable(mut waiting: Vec<Reg>, links: &[Vec<Reg>]) -> Vec<bool> {
    let mut reached = vec![false; links.len()];
    while let Some(reg) = waiting.pop() {
        if !std::mem::replace(&mut reached[reg as usize], true) {
            waiting.extend(&links[reg as usize]);
        }
    }
    reached
}
