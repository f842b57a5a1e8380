//! Retrograde analysis, for games with cycles: discover forwards, then settle backwards with move counters.

use super::breadth::BATCH;
use super::known::Known;
use super::memory::{charge, key_at, make_room, prefetch, push_key};
use super::scale::{DRAW, LOSE, Scale, WIN, flip_possible};
use super::table::Table;
use crate::budget::Budget;
use crate::diagnostic::{Error, Result};
use crate::model::{Branch, Halt, Moves, Outcome, Rules};

/// Ends every list of links. Link 0 is unused too, since a table cannot hold 0.
const LAST: u32 = 1;
/// How far ahead the backward pass asks for memory.
const AHEAD: usize = 16;

/// One branch, in the list of those that lead to the same position.
#[derive(Clone, Copy)]
struct Link {
    next: u32,
    /// Twice the number of the position it leaves, plus one if the turn passes.
    from: u32,
}

/// The unsolved positions that a start reaches, and the solved ones that border them.
struct Graph<'a> {
    budget: &'a Budget,
    words: usize,
    keys: Vec<u64>,
    /// The first link of each position. One access a branch both finds a position and extends its list.
    heads: Table,
    links: Vec<Link>,
    /// With chance, the number of the first link of each link's move.
    move_of: Vec<u32>,
    /// How many moves of each position are not yet accounted for. 0 once it is settled.
    counters: Vec<u32>,
    /// The code and number of each position that is finished or was known.
    leaves: Vec<(u64, u32)>,
}

/// Solves every position that `at` reaches. Gives up, and returns false, if they are more than `most`.
pub fn solve(rules: &dyn Rules, known: &mut Known, at: &[u64], most: usize, budget: &Budget) -> Result<bool, Halt> {
    let mut graph = Graph {
        budget,
        words: at.len(),
        keys: at.to_vec(),
        heads: Table::new(rules.bits(), 32),
        links: vec![Link { next: LAST, from: 0 }; 2],
        move_of: vec![0; 2],
        counters: Vec::new(),
        leaves: Vec::new(),
    };
    graph.heads.replace(at, LAST.into(), budget)?;
    let complete: bool = match at.len() {
        1 => graph.discover(rules, known, most, 1)?,
        words => graph.discover(rules, known, most, words)?,
    };
    if !complete {
        return Ok(false);
    }
    charge(graph.counters.len() * 24, budget)?;
    let codes: Vec<u64> = match known.scale {
        Scale::Possible => graph.possible(rules.traits().chance)?,
        scale => graph.outcomes(scale == Scale::Remoteness)?,
    };
    let Graph { keys, words, heads, links, .. } = graph;
    drop((heads, links));
    for (index, &code) in codes.iter().enumerate() {
        budget.poll()?;
        if index + AHEAD < codes.len() {
            known.table.prefetch(key_at(&keys, index + AHEAD, words));
        }
        known.table.replace(key_at(&keys, index, words), code, budget)?;
    }
    Ok(true)
}

impl Graph<'_> {
    #[inline(always)]
    fn discover(&mut self, rules: &dyn Rules, known: &Known, most: usize, words: usize) -> Result<bool, Halt> {
        let (budget, chance) = (self.budget, rules.traits().chance);
        let (mut moves, mut batch) = (Moves::default(), Vec::new());
        while self.counters.len() < self.heads.len() {
            let (first_position, first_link) = (self.counters.len(), self.links.len());
            while self.counters.len() < self.heads.len() && batch.len() < BATCH {
                budget.poll()?;
                let number: u32 = self.counters.len() as u32;
                let key: &[u64] = key_at(&self.keys, number as usize, words);
                let mut code: u64 = known.get(key);
                if code == 0
                    && let Some(end) = rules.expand(key, &mut moves)?
                {
                    code = known.scale.end(end)?;
                }
                make_room(&mut self.counters, 1, budget)?;
                if code != 0 {
                    make_room(&mut self.leaves, 1, budget)?;
                    self.leaves.push((code, number));
                    self.counters.push(0);
                    continue;
                }
                let (branches, keys) = (&moves.branches[..moves.len], &moves.keys[..moves.len * words]);
                let count: usize = if chance { self.note_moves(branches)? } else { branches.len() };
                self.counters.push(count as u32);
                make_room(&mut self.links, branches.len(), budget)?;
                let link =
                    |branch: &Branch| Link { next: LAST, from: number * 2 + u32::from(!branch.has(Branch::AGAIN)) };
                self.links.extend(branches.iter().map(link));
                keys.chunks_exact(words).for_each(|key| self.heads.prefetch(key));
                batch.extend_from_slice(keys);
            }
            make_room(&mut self.keys, batch.len(), budget)?;
            let links = self.links[first_link..].iter_mut().zip(first_link as u64..);
            for (key, (link, number)) in batch.chunks_exact(words).zip(links) {
                let head: u64 = self.heads.replace(key, number, budget)?;
                link.next = LAST.max(head as u32);
                if head == 0 {
                    push_key(&mut self.keys, key);
                }
            }
            batch.clear();
            budget.count((self.counters.len() - first_position) as u64);
            if self.heads.len() > most {
                return Ok(false);
            } else if self.heads.len() >= 1 << 31 || self.links.len() >= u32::MAX as usize {
                return Err(Error::limit("a game with cycles may have at most 2^31 positions and 2^32 moves").into());
            }
        }
        Ok(true)
    }

    /// Records which of the next links belong to one move, and returns the number of moves.
    fn note_moves(&mut self, branches: &[Branch]) -> Result<usize> {
        make_room(&mut self.move_of, branches.len(), self.budget)?;
        let (mut first, mut count) = (0, 0);
        for branch in branches {
            if branch.has(Branch::FIRST) {
                (first, count) = (self.move_of.len() as u32, count + 1);
            }
            self.move_of.push(first);
        }
        Ok(count)
    }

    /// Visits every branch into the given positions, each of which comes with a note, and empties the list. `visit`
    /// gets the link's number, the position it leaves, whether the turn passes, and the note.
    #[inline(always)]
    fn follow(&self, reached: &mut Vec<(u32, u8)>, mut visit: impl FnMut(usize, u32, bool, u8)) -> Result<()> {
        for (position, _) in reached.iter_mut() {
            *position = self.heads.get(key_at(&self.keys, *position as usize, self.words)) as u32;
        }
        reached.retain(|&(link, _)| link != LAST);
        // One step along every list in turn: a single list would wait for memory at each link.
        while !reached.is_empty() {
            let mut kept: usize = 0;
            for index in 0..reached.len() {
                self.budget.poll()?;
                if let Some(&(later, _)) = reached.get(index + 2 * AHEAD) {
                    prefetch(&self.links, later as usize);
                }
                let (number, note) = reached[index];
                let Link { next, from } = self.links[number as usize];
                visit(number as usize, from / 2, from % 2 == 1, note);
                reached[kept] = (next, note);
                kept += usize::from(next != LAST);
            }
            reached.truncate(kept);
        }
        Ok(())
    }

    /// Settles wins and losses in order of distance. What is left can be played for ever, or to a draw.
    fn outcomes(&mut self, distances: bool) -> Result<Vec<u64>> {
        let mut codes: Vec<u64> = vec![DRAW; self.counters.len()];
        let (mut counters, mut leaves) = (std::mem::take(&mut self.counters), std::mem::take(&mut self.leaves));
        leaves.retain(|&(code, _)| code != DRAW);
        leaves.sort_unstable_by_key(|&(code, _)| std::cmp::Reverse(code));
        let (mut level, mut next_level) = (Vec::new(), Vec::new());
        let mut distance: u64 = 0;
        while !level.is_empty() || !leaves.is_empty() {
            if let (true, Some((code, _))) = (level.is_empty(), leaves.last()) {
                distance = code >> 2;
            }
            while let Some((code, position)) = leaves.pop_if(|(code, _)| *code >> 2 == distance) {
                codes[position as usize] = code;
                level.push((position, (code & 3) as u8));
            }
            distance += u64::from(distances);
            self.follow(&mut level, |_, from, passes, outcome| {
                let counter: &mut u32 = &mut counters[from as usize];
                if *counter != 0 {
                    let wins: bool = (u64::from(outcome) == WIN) != passes;
                    *counter = if wins { 0 } else { *counter - 1 };
                    if *counter == 0 {
                        let outcome: u64 = if wins { WIN } else { LOSE };
                        codes[from as usize] = distance << 2 | outcome;
                        next_level.push((from, outcome as u8));
                    }
                }
            })?;
            std::mem::swap(&mut level, &mut next_level);
        }
        Ok(codes)
    }

    /// Spreads results backwards, from the leaves and from the positions where play can be kept going for certain.
    fn possible(&mut self, chance: bool) -> Result<Vec<u64>> {
        let mut counters: Vec<u32> = std::mem::take(&mut self.counters);
        let mut may_end: Vec<bool> = vec![false; self.move_of.len()];
        let mut level: Vec<(u32, u8)> = self.leaves.iter().map(|&(_, position)| (position, 0)).collect();
        let mut next_level: Vec<(u32, u8)> = Vec::new();
        while !level.is_empty() {
            self.follow(&mut level, |link, from, _, _| {
                if !chance || !std::mem::replace(&mut may_end[self.move_of[link] as usize], true) {
                    counters[from as usize] -= 1;
                    if counters[from as usize] == 0 {
                        next_level.push((from, 0));
                    }
                }
            })?;
            std::mem::swap(&mut level, &mut next_level);
        }
        let endless = (0..).zip(&counters).filter(|&(_, &moves)| moves > 0);
        level.extend(endless.map(|(position, _)| (position, Outcome::Draw.bit())));
        level.extend(self.leaves.iter().map(|&(code, position)| (position, code as u8)));
        let mut codes: Vec<u64> = vec![0; counters.len()];
        level.iter().for_each(|&(position, set)| codes[position as usize] = set.into());
        while !level.is_empty() {
            self.follow(&mut level, |_, from, passes, set| {
                let set: u64 = if passes { flip_possible(set.into()) } else { set.into() };
                let new: u64 = set & !codes[from as usize];
                if new != 0 {
                    codes[from as usize] |= new;
                    next_level.push((from, new as u8));
                }
            })?;
            std::mem::swap(&mut level, &mut next_level);
        }
        Ok(codes)
    }
}
