//! The graph of a game's positions, by packed keys and compiled moves.

use std::sync::Arc;

use super::code_cache::SharedCache;
use super::keys::{Fidelity, Keys};
use crate::game::{Branch, Halt, Measure, Moves};
use crate::language::interpreter::{Explorer, Instance, InterpretedExplorer, Position};
use crate::language::program::{Builtin, Expr, ExprKind, StmtKind, Type};
use crate::language::value::Value;
use crate::solver::TranspositionTable;
use crate::support::diagnostic::Result;

/// The budget hears of positions in batches of this many.
const BATCH: usize = 1024;

pub struct PackedExplorer {
    instance: Arc<Instance>,
    cache: SharedCache,
    symmetric: bool,
    keys: Keys,
    /// The key of each position, side by side.
    nodes: Vec<u64>,
    /// One more than each key's number.
    numbers: TranspositionTable,
    moves: Moves,
    /// It takes over if the positions cannot be packed.
    interpreted: Option<InterpretedExplorer>,
}

impl PackedExplorer {
    pub fn new(instance: &Arc<Instance>, cache: SharedCache, at: &Position, symmetric: bool) -> Self {
        let fidelity = if symmetric { Fidelity::Classes } else { Fidelity::Literal };
        let keys = Keys::new(&mut cache.borrow_mut(), instance, at, fidelity);
        let (instance, numbers) = (instance.clone(), TranspositionTable::new(0, u32::BITS));
        let (nodes, moves, interpreted) = Default::default();
        let mut explorer = PackedExplorer { instance, cache, symmetric, keys, nodes, numbers, moves, interpreted };
        explorer.clear();
        explorer
    }

    /// Forgets every position, and gets ready for the current keys.
    fn clear(&mut self) {
        self.nodes.clear();
        self.numbers = TranspositionTable::new(self.keys.rules().bits(), u32::BITS);
        match &mut self.keys {
            Keys::Packed { rules, .. } if !self.symmetric => rules.symmetries = None,
            Keys::Packed { .. } => {}
            _ => self.interpreted = Some(InterpretedExplorer::new(&self.instance, self.symmetric)),
        }
    }

    /// Changes to keys with more room. Each position keeps its number.
    fn recover(&mut self, halt: Halt) -> Result<()> {
        let keys = self.keys.after(halt, Measure::Outcome, &mut self.cache.borrow_mut(), &self.instance)?;
        let positions: Vec<Position> = (0..self.count()).map(|node| self.position(node)).collect();
        self.keys = keys;
        self.clear();
        positions.iter().try_for_each(|position| self.number(position).map(drop))
    }

    fn number_of_key(&mut self, key: &[u64]) -> Result<usize> {
        if let Some(known) = self.numbers.get(key).checked_sub(1) {
            return Ok(known as usize);
        }
        let (new, budget) = (self.numbers.len(), &self.instance.budget);
        self.numbers.replace(key, new as u64 + 1, budget)?;
        self.nodes.extend_from_slice(key);
        if (new + 1).is_multiple_of(BATCH) {
            budget.count(BATCH as u64);
        }
        Ok(new)
    }

    fn key(&self, node: usize) -> &[u64] {
        let words = self.keys.rules().words();
        &self.nodes[node * words..][..words]
    }
}

impl Explorer for PackedExplorer {
    fn number(&mut self, position: &Position) -> Result<usize> {
        let mut key = Vec::new();
        loop {
            if let Some(interpreted) = &mut self.interpreted {
                return interpreted.number(position);
            }
            match self.keys.encode(position, &mut key) {
                Ok(()) => return self.number_of_key(&key),
                Err(halt) => self.recover(halt)?,
            }
        }
    }

    fn count(&self) -> usize {
        self.interpreted.as_ref().map_or(self.numbers.len(), InterpretedExplorer::count)
    }

    fn position(&self, node: usize) -> Position {
        self.interpreted.as_ref().map_or_else(|| self.keys.decode(self.key(node)), |other| other.position(node))
    }

    fn moves(&mut self, node: usize, out: &mut Vec<(Branch, usize)>) -> Result<()> {
        let mut moves = std::mem::take(&mut self.moves);
        loop {
            if let Some(interpreted) = &mut self.interpreted {
                return interpreted.moves(node, out);
            }
            match self.keys.rules().expand(self.key(node), &mut moves) {
                Ok(None) => break,
                Ok(Some(_)) => break moves.len = 0,
                Err(halt) => self.recover(halt)?,
            }
        }
        let keys = moves.keys.chunks_exact(self.keys.rules().words());
        for (&branch, key) in moves.branches[..moves.len].iter().zip(keys) {
            out.push((branch, if branch.has(Branch::NOTHING) { node } else { self.number_of_key(key)? }));
        }
        self.moves = moves;
        Ok(())
    }

    fn turned(&mut self, node: usize) -> Result<usize> {
        match &self.keys {
            Keys::Packed { rules, .. } if let (Some(mover), false) = (rules.layout.mover, self.symmetric) => {
                let mut key = self.key(node).to_vec();
                key[mover.word] ^= 1 << mover.shift;
                self.number_of_key(&key)
            }
            _ => {
                let position = self.position(node);
                self.number(&Position { mover: 1 - position.mover, ..position })
            }
        }
    }
}

/// Whether compiled moves list each move once. They keep the repeats in a list that a player picks from.
pub fn lists_each_move_once(instance: &Instance) -> bool {
    let program = &instance.program;
    let is_distinct = |items: &Value| Value::set(items.members().collect()).len() == items.len();
    let mut once = !program.traits.chance;
    for stmt in program.moves.iter().flat_map(|family| &family.body) {
        stmt.walk_statements(&mut |stmt| {
            let StmtKind::Choose(_, source) = &stmt.kind else { return };
            once &= match &source.kind {
                ExprKind::Range(..) => true,
                ExprKind::Builtin(Builtin::Cells | Builtin::Indices | Builtin::Adjacent | Builtin::Ray, _) => true,
                ExprKind::State(_) => matches!(source.ty, Type::Set(_)),
                ExprKind::Literal(items) => is_distinct(items),
                ExprKind::Global(id) => is_distinct(&instance.globals[*id]),
                ExprKind::Index(lists, index) if let (ExprKind::Global(id), Type::Int) = (&lists.kind, &index.ty) => {
                    instance.globals[*id].items().iter().all(is_distinct)
                }
                ExprKind::List(items) => {
                    let values: Option<Vec<Value>> = items.iter().map(literal).collect();
                    values.is_some_and(|values| is_distinct(&Value::list(values)))
                }
                _ => false,
            };
        });
    }
    once
}

fn literal(expr: &Expr) -> Option<Value> {
    match &expr.kind {
        ExprKind::Literal(value) => Some(value.clone()),
        ExprKind::Tuple(fields) => fields.iter().map(literal).collect::<Option<_>>().map(Value::tuple),
        _ => None,
    }
}
