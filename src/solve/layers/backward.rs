//! The backward pass, which solves a partition from the layers beyond it.

use super::{Layers, partition};
use crate::budget::Budget;
use crate::model::{Branch, Halt, Moves, Rules};
use crate::solve::memory::key_at;
use crate::solve::scale::{Scale, mex};
use crate::solve::table::{Table, hash};

/// How many positions are expanded before any child is looked up, so that the slots reach the cache meanwhile.
const BATCH: usize = 32;

/// The codes of these positions, and how many are lost, drawn and won.
pub fn solve(
    rules: &dyn Rules,
    scale: Scale,
    later: &Layers,
    keys: &[u64],
    budget: &Budget,
) -> Result<(Table, [u64; 3]), Halt> {
    match rules.words() {
        1 => solve_keys(rules, scale, later, keys, 1, budget),
        words => solve_keys(rules, scale, later, keys, words, budget),
    }
}

#[inline(always)]
fn solve_keys(
    rules: &dyn Rules,
    scale: Scale,
    later: &Layers,
    keys: &[u64],
    words: usize,
    budget: &Budget,
) -> Result<(Table, [u64; 3]), Halt> {
    let mut table: Table = Table::partition(rules.bits(), scale.width(), keys.len() / words * 3 / 2, budget)?;
    let mut outcomes: [u64; 3] = [0; 3];
    // For each position of a batch, its code if it has ended, and else its moves.
    let mut listed: [(u64, Moves); BATCH] = Default::default();
    let mut places: Vec<Option<(&Table, u64)>> = Vec::new();
    let (mut codes, mut reached) = (Vec::new(), Vec::new());
    let (mut level, mut layer): (i64, &[Table]) = (0, &[]);
    for batch in keys.chunks(BATCH * words) {
        places.clear();
        for (at, (code, moves)) in batch.chunks_exact(words).zip(&mut listed) {
            budget.poll()?;
            *code = rules.expand(at, moves)?.map_or(Ok(0), |end| scale.end(end))?;
            if *code != 0 {
                continue;
            }
            for (branch, key) in moves.branches[..moves.len].iter().zip(moves.keys.chunks_exact(words)) {
                if branch.has(Branch::NOTHING) {
                    places.push(None);
                    continue;
                }
                let (progress, hash) = (later.progress.of(key), hash(key));
                if progress != level || layer.is_empty() {
                    (level, layer) = (progress, &later.layers[&progress]);
                }
                let holder: &Table = &layer[partition(hash, layer.len())];
                holder.prefetch_hashed(hash);
                places.push(Some((holder, hash)));
            }
        }
        let mut places = places.iter();
        for (at, (code, moves)) in batch.chunks_exact(words).zip(&listed) {
            let mut code: u64 = *code;
            if code == 0 {
                codes.clear();
                for (index, place) in (0..moves.len).zip(&mut places) {
                    let child: u64 = match place {
                        Some((holder, hash)) => holder.get_hashed(key_at(&moves.keys, index, words), *hash),
                        None => 1,
                    };
                    if scale == Scale::Grundy {
                        codes.push(child);
                    }
                    code = scale.fold(code, child, moves.branches[index], moves.gains[index])?;
                }
                if scale == Scale::Grundy {
                    code = mex(&moves.branches[..moves.len], &codes, &mut reached);
                }
            }
            table.replace(at, code, budget)?;
            if let Some(outcome) = scale.outcome(code) {
                outcomes[outcome as usize] += 1;
            }
        }
    }
    Ok((table, outcomes))
}
