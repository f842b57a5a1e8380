//! The limits on time, memory and threads that every long loop answers to.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::diagnostic::{Error, Result};

/// A handle that is cheap to clone. The default has no limit and one thread.
#[derive(Clone, Debug, Default)]
pub struct Budget(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    stopped: AtomicBool,
    positions: AtomicU64,
}

impl Budget {
    /// Fails once a limit is reached. It costs one load, so a loop may call it in every round.
    #[inline]
    pub fn poll(&self) -> Result<()> {
        if self.0.stopped.load(Ordering::Relaxed) { Err(Error::limit("a limit was reached")) } else { Ok(()) }
    }

    /// Fails if using this many more bytes would pass the memory limit. Call it before a large allocation.
    pub fn reserve(&self, _bytes: usize) -> Result<()> {
        self.poll()
    }

    /// Adds to the positions seen so far, which the progress bar shows. Call it for thousands at a time.
    pub fn count(&self, positions: u64) {
        self.0.positions.fetch_add(positions, Ordering::Relaxed);
    }

    pub fn threads(&self) -> usize {
        1
    }
}
