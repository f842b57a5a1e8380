//! The backward pass, which solves a partition from the layers beyond it.

use multiversion::multiversion;

use super::{Layers, partition};
use crate::budget::Budget;
use crate::model::{Branch, Halt, Moves, Rules};
use crate::solve::memory::{key_at, push_key};
use crate::solve::scale::{Scale, mex};
use crate::solve::table::{Table, hash};

/// How many positions are expanded before any child is looked up, so that the slots reach the cache meanwhile.
const BATCH: usize = 32;

/// A branch of a position in a batch, and where the code of its child lies.
struct Lookup<'a> {
    table: Option<&'a Table>,
    hash: u64,
    gain: i64,
    owner: u8,
    branch: Branch,
}

/// The codes of these positions, and how many are lost, drawn and won.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+bmi1+bmi2+popcnt", "x86_64+avx2+bmi1+bmi2+popcnt"))]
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
    let (mut moves, mut lookups, mut children) = (Moves::default(), Vec::new(), Vec::new());
    let (mut parts, mut reached) = (Vec::new(), Vec::new());
    let (mut level, mut layer): (i64, &[Table]) = (0, &[]);
    for batch in keys.chunks(BATCH * words) {
        let mut codes: [u64; BATCH] = [0; BATCH];
        lookups.clear();
        children.clear();
        for (owner, at) in batch.chunks_exact(words).enumerate() {
            budget.poll()?;
            match rules.expand(at, &mut moves) {
                Ok(None) => {}
                Ok(Some(end)) => {
                    codes[owner] = scale.end(end)?;
                    continue;
                }
                Err(halt) => return Err(halt),
            }
            let branches = moves.branches[..moves.len].iter().zip(&moves.gains);
            for ((&branch, &gain), key) in branches.zip(moves.keys.chunks_exact(words)) {
                let hash: u64 = hash(key);
                let mut table: Option<&Table> = None;
                if !branch.has(Branch::NOTHING) {
                    let progress: i64 = later.progress.of(key);
                    if progress != level || layer.is_empty() {
                        (level, layer) = (progress, &later.layers[&progress]);
                    }
                    table.insert(&layer[partition(hash, layer.len())]).prefetch_hashed(hash);
                }
                lookups.push(Lookup { table, hash, gain, owner: owner as u8, branch });
                push_key(&mut children, key);
            }
        }
        // One loop over all the branches: a loop for each position would be mispredicted at its end.
        for (index, lookup) in lookups.iter().enumerate() {
            let child: u64 = match lookup.table {
                Some(table) => table.get_hashed(key_at(&children, index, words), lookup.hash),
                None => 1,
            };
            let code: &mut u64 = &mut codes[usize::from(lookup.owner)];
            if scale != Scale::Grundy {
                *code = scale.fold(*code, child, lookup.branch, lookup.gain)?;
                continue;
            }
            parts.push((lookup.branch, child));
            if lookups.get(index + 1).is_none_or(|next| next.owner != lookup.owner) {
                *code = mex(&parts, &mut reached);
                parts.clear();
            }
        }
        for (at, code) in batch.chunks_exact(words).zip(codes) {
            table.replace(at, code, budget)?;
            if let Some(outcome) = scale.outcome(code) {
                outcomes[outcome as usize] += 1;
            }
        }
    }
    Ok((table, outcomes))
}
