//! The plain table, with a value for each cell. It keeps only a rolling window once it is large, and skips ahead when
//! the window repeats under a stencil that does not change, since everything after it must then repeat too.

use std::ops::Range;

use super::table::{Cell, Shortcuts, Snag, Stretch, Table};

/// About how many cells are filled between looks at the clock and the window.
const BATCH: i64 = 512;

/// How a cell's value follows from earlier ones.
pub trait Recurrence: Send {
    type Value: Copy + Eq + Into<i64> + Send;
    const UNKNOWN: Self::Value;
    const REPEATS: bool;

    /// Appends the cells of these steps of the stretch. `base` is the index of `cells[0]`.
    fn append(&mut self, cells: &mut Vec<Self::Value>, base: i64, stretch: &Stretch, steps: Range<i64>);

    /// Hears that the cells have been renumbered.
    fn forget(&mut self) {}

    fn folds_ranges(&self) -> bool;
}

pub struct Cells<R: Recurrence> {
    recurrence: R,
    shortcuts: Shortcuts,
    cells: Vec<R::Value>,
    base: i64,
    /// The furthest back that any arrow has reached.
    window: i64,
    rolled: bool,
    repeats: Vec<Repeat<R::Value>>,
}

/// Cells from `base` on, whose last `period` go on repeating until `end`.
struct Repeat<V> {
    base: i64,
    cells: Vec<V>,
    period: i64,
    end: i64,
}

impl<V: Copy> Repeat<V> {
    fn at(&self, index: i64) -> V {
        let (offset, lead) = (index - self.base, self.cells.len() as i64 - self.period);
        self.cells[if offset < lead { offset } else { lead + (offset - lead) % self.period } as usize]
    }
}

impl<R: Recurrence> Cells<R> {
    pub fn new(recurrence: R, shortcuts: Shortcuts) -> Cells<R> {
        Cells { recurrence, shortcuts, cells: Vec::new(), base: 0, window: 0, rolled: false, repeats: Vec::new() }
    }

    fn make_room(&mut self, more: usize, stretch: &Stretch) -> Result<(), Snag> {
        let (length, size) = (self.cells.len(), size_of::<R::Value>());
        if let Some(bytes) = self.shortcuts.rolling
            && length * size > bytes
            && (length / 4) as i64 > self.window
        {
            let dropped = length - (self.window as usize).max(bytes / size / 8);
            self.cells.drain(..dropped);
            self.base += dropped as i64;
            self.rolled = true;
            self.recurrence.forget();
        }
        if self.cells.len() + more > self.cells.capacity() {
            stretch.budget.reserve(self.cells.len() * size)?;
        }
        Ok(stretch.budget.poll()?)
    }

    /// The least distance, in whole steps within the stretch, at which the last `reach` cells stood before.
    fn period(&self, stretch: &Stretch) -> Option<i64> {
        const FACTOR: i64 = 0x5851_F42D_4C95_7F2D;
        let (cells, width) = (&self.cells, stretch.reach.max(1) as usize);
        let last = cells.len().checked_sub(width)?;
        let hash_in = |hash: i64, &cell: &R::Value| hash.wrapping_mul(FACTOR).wrapping_add(cell.into());
        let (wanted, weight) = (cells[last..].iter().rfold(0, hash_in), FACTOR.wrapping_pow(width as u32));
        let (mut hash, furthest) = (wanted, last.min((self.filled() - stretch.start) as usize / 2));
        (1..=furthest).map(|distance| (distance, last - distance)).find_map(|(distance, from)| {
            hash = hash_in(hash, &cells[from]).wrapping_sub(weight.wrapping_mul(cells[from + width].into()));
            let same = hash == wanted && distance % stretch.lanes.len() == 0 && cells[from..][..width] == cells[last..];
            same.then_some(distance as i64)
        })
    }

    /// Brings back the cells from `earliest` on, if they were skipped rather than dropped.
    fn recall(&mut self, earliest: i64) -> Result<(), Snag> {
        const MOST_RECALLED: i64 = 1 << 26;
        let covers = |repeat: &&Repeat<R::Value>| repeat.base <= earliest && self.base <= repeat.end;
        let repeat = self
            .repeats
            .last()
            .filter(covers)
            .filter(|_| self.base - earliest <= MOST_RECALLED)
            .ok_or(Snag::Dropped)?;
        self.cells.splice(0..0, (earliest..self.base).map(|index| repeat.at(index)));
        self.base = earliest;
        self.recurrence.forget();
        Ok(())
    }

    fn skip(&mut self, period: i64, end: i64) {
        let repeat = Repeat { base: self.base, cells: std::mem::take(&mut self.cells), period, end };
        self.base = (end - self.window).max(self.base);
        self.cells = (self.base..end).map(|index| repeat.at(index)).collect();
        self.repeats.push(repeat);
        self.recurrence.forget();
    }
}

impl<R: Recurrence> Table for Cells<R> {
    fn filled(&self) -> i64 {
        self.base + self.cells.len() as i64
    }

    fn extend(&mut self, stretch: &Stretch, goal: i64) -> Result<(), Snag> {
        if stretch.earliest < self.base {
            self.recall(stretch.earliest)?;
        }
        self.window = self.window.max(stretch.reach);
        let lanes = stretch.lanes.len() as i64;
        let (end, batch) = (stretch.start + stretch.length * lanes, (BATCH / lanes).max(1));
        let may_repeat = R::REPEATS && self.shortcuts.periods && stretch.length > 2 * batch && stretch.is_uniform();
        let (mut done, mut next_look) = (0, batch);
        while done < stretch.length && self.filled() <= goal {
            let steps = done..stretch.length.min(done + batch);
            self.make_room(((steps.end - done) * lanes) as usize, stretch)?;
            done = steps.end;
            self.recurrence.append(&mut self.cells, self.base, stretch, steps);
            // Looking costs as much as the cells that are kept, so it is done ever more seldom.
            if may_repeat && done >= next_look && (end - self.filled()) / 4 > self.window {
                next_look = 2 * done;
                if let Some(period) = self.period(stretch) {
                    self.skip(period, end);
                    break;
                }
            }
        }
        Ok(())
    }

    fn cell(&self, index: i64) -> Cell {
        if index >= self.base {
            return Cell::new(self.cells[(index - self.base) as usize], R::UNKNOWN);
        }
        let repeat = self.repeats.get(self.repeats.partition_point(|repeat| repeat.end <= index));
        repeat
            .filter(|repeat| repeat.base <= index)
            .map_or(Cell::Dropped, |repeat| Cell::new(repeat.at(index), R::UNKNOWN))
    }

    fn describe(&self) -> String {
        let mut parts = vec!["a value for each cell".to_string()];
        parts.extend(self.recurrence.folds_ranges().then(|| "range folds".into()));
        parts.extend(self.rolled.then(|| format!("a rolling window of {} cells", self.window)));
        parts.extend(self.repeats.last().map(|repeat| format!("a proven period of {} cells", repeat.period)));
        parts.join(", ")
    }
}
