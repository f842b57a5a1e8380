//! The IR in the form that is fastest to trace: one flat list of steps, with constants in registers of their own.

use crate::ir::{Code, Edge, Exit, Instr, Op, Operand, Pure};

pub type Slot = u32;

#[derive(Clone, Copy)]
pub enum Step {
    Input(Slot, usize),
    Add(Slot, Slot, Slot),
    Sub(Slot, Slot, Slot),
    Less(Slot, Slot, Slot),
    AtMost(Slot, Slot, Slot),
    Binary(Op, Slot, Slot, Slot),
    Checked(Op, Slot, Slot, Slot),
    Select(Slot, Slot, Slot, Slot),
    Load(Slot, Slot),
    Copy(Slot, Slot),
    BailIf(Slot),
    BeginRun(Slot, Slot, Slot),
    EndRun(Slot),
    BeginMove,
    /// The number of an [`Emission`].
    Emit(usize),
    EmitNothing,
    Moved(Slot),
    /// These go to the step of that number.
    Jump(u32),
    Repeat(u32),
    Branch(Slot, u32, u32),
    Done,
    End(Slot),
    Bail,
}

pub struct Emission {
    pub key: Vec<Slot>,
    pub again: Slot,
    pub gain: Slot,
    /// `gain` holds the address of the gain.
    pub stored: bool,
}

pub struct Script {
    pub steps: Vec<Step>,
    pub emissions: Vec<Emission>,
    /// What each register starts with.
    pub registers: Vec<i64>,
}

impl Script {
    /// `None` for code that replays its moves, since scratch memory is not traced.
    pub fn new(code: &Code) -> Option<Script> {
        let mut script = Script { steps: Vec::new(), emissions: Vec::new(), registers: vec![0; code.registers] };
        let gains_only = gains_only(code);
        let mut starts: Vec<u32> = vec![0];
        for block in &code.blocks {
            starts.push(starts[starts.len() - 1] + block.instrs.len() as u32 + 1);
        }
        for block in &code.blocks {
            for instr in &block.instrs {
                let step = script.step(instr, &gains_only)?;
                script.steps.push(step);
            }
            let exit = match block.exit {
                Exit::Jump(to) => Step::Jump(starts[to]),
                Exit::Repeat(to) => Step::Repeat(starts[to]),
                Exit::Branch(condition, yes, no) => Step::Branch(script.slot(condition), starts[yes], starts[no]),
                Exit::Done => Step::Done,
                Exit::End(value) => Step::End(script.slot(value)),
                Exit::Bail => Step::Bail,
            };
            script.steps.push(exit);
        }
        Some(script)
    }

    fn slot(&mut self, operand: Operand) -> Slot {
        match operand {
            Operand::Reg(reg) => reg,
            Operand::Const(value) => {
                self.registers.push(value);
                self.registers.len() as Slot - 1
            }
        }
    }

    fn step(&mut self, instr: &Instr, gains_only: &[bool]) -> Option<Step> {
        let from: Vec<Slot> = instr.read().into_iter().map(|operand| self.slot(operand)).collect();
        Some(match *instr {
            Instr::Pure(to, Pure::Input(word)) => Step::Input(to, word),
            Instr::Pure(to, Pure::Binary(Op::Add, ..)) => Step::Add(to, from[0], from[1]),
            Instr::Pure(to, Pure::Binary(Op::Sub, ..)) => Step::Sub(to, from[0], from[1]),
            Instr::Pure(to, Pure::Binary(Op::Lt, ..)) => Step::Less(to, from[0], from[1]),
            Instr::Pure(to, Pure::Binary(Op::Le, ..)) => Step::AtMost(to, from[0], from[1]),
            Instr::Pure(to, Pure::Binary(op, ..)) => Step::Binary(op, to, from[0], from[1]),
            Instr::Pure(to, Pure::Select(..)) => Step::Select(to, from[0], from[1], from[2]),
            Instr::Pure(to, Pure::Load(_)) if !gains_only[to as usize] => Step::Load(to, from[0]),
            Instr::Pure(to, Pure::Load(_)) | Instr::Copy(to, _) => Step::Copy(to, from[0]),
            Instr::Checked(to, op, ..) => Step::Checked(op, to, from[0], from[1]),
            Instr::BailIf(_) => Step::BailIf(from[0]),
            Instr::BeginRun { to, .. } => Step::BeginRun(to, from[0], from[1]),
            Instr::EndRun(to) => Step::EndRun(to),
            Instr::BeginMove => Step::BeginMove,
            Instr::Emit(ref edge) => {
                let stored = matches!(edge.gain, Operand::Reg(reg) if gains_only[reg as usize]);
                let (key, again, gain) = (from[..edge.key.len()].to_vec(), self.slot(edge.again), self.slot(edge.gain));
                self.emissions.push(Emission { key, again, gain, stored });
                Step::Emit(self.emissions.len() - 1)
            }
            Instr::EmitNothing => Step::EmitNothing,
            Instr::Moved(to) => Step::Moved(to),
            Instr::Recall(..) | Instr::Remember { .. } => return None,
        })
    }
}

/// The registers that hold a word of data that is only ever gained. Such a word need not be affine: its address is.
fn gains_only(code: &Code) -> Vec<bool> {
    let instrs = || code.blocks.iter().flat_map(|block| &block.instrs);
    let mut only = vec![false; code.registers];
    for instr in instrs() {
        if let Instr::Pure(to, Pure::Load(_)) = instr {
            only[*to as usize] = true;
        }
    }
    let other_uses = instrs().flat_map(|instr| match instr {
        Instr::Emit(edge) => Instr::Emit(Box::new(Edge { gain: Operand::ZERO, ..(**edge).clone() })).read(),
        other => other.read(),
    });
    for operand in other_uses.chain(code.blocks.iter().filter_map(|block| block.exit.read())) {
        if let Operand::Reg(reg) = operand {
            only[reg as usize] = false;
        }
    }
    only
}
