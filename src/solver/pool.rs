//! Runs tasks on the threads that the budget allows.

use rayon::prelude::*;

use crate::support::budget::Budget;

/// The threads, if there are several and the system grants them.
pub struct Pool(Option<rayon::ThreadPool>);

impl Pool {
    pub fn new(budget: &Budget) -> Pool {
        let pool = || rayon::ThreadPoolBuilder::new().num_threads(budget.threads()).build().ok();
        Pool((budget.threads() > 1).then(pool).flatten())
    }

    /// Does one task for each item, and gives the results in order.
    pub fn each<T: Send, R: Send, E: Send>(
        &self,
        items: Vec<T>,
        task: impl Fn(T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        match &self.0 {
            Some(pool) if items.len() > 1 => {
                pool.install(|| items.into_par_iter().with_max_len(1).map(&task).collect())
            }
            _ => items.into_iter().map(task).collect(),
        }
    }
}
