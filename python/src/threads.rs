//! The thread pools. rayon's global pool is never used, since its threads don't survive a `fork`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

struct Pools {
    process: u32,
    limit: Option<NonZeroUsize>,
    by_size: BTreeMap<Option<NonZeroUsize>, Arc<ThreadPool>>,
}

/// Locked only with the GIL held, so no `fork` copies it locked.
fn lock_pools(_: Python<'_>) -> MutexGuard<'static, Pools> {
    static POOLS: Mutex<Pools> = Mutex::new(Pools { process: 0, limit: None, by_size: BTreeMap::new() });
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if std::mem::replace(&mut pools.process, std::process::id()) != pools.process {
        // Dropping them would signal threads that this process does not have.
        std::mem::forget(std::mem::take(&mut pools.by_size));
    }
    pools
}

#[pyfunction]
pub fn set_threads(py: Python<'_>, threads: Option<NonZeroUsize>) {
    lock_pools(py).limit = threads;
}

/// A pool of `threads` threads, or else of the configured limit.
pub fn get_pool(py: Python<'_>, threads: Option<NonZeroUsize>) -> PyResult<Arc<ThreadPool>> {
    let mut pools = lock_pools(py);
    let size = threads.or(pools.limit);
    if let Some(pool) = pools.by_size.get(&size) {
        return Ok(pool.clone());
    }
    let builder = ThreadPoolBuilder::new().num_threads(size.map_or(0, NonZeroUsize::get));
    let pool = builder.thread_name(|_| "textral".into()).build();
    let pool =
        pool.map_err(|error| PyRuntimeError::new_err(format!("no threads could be started: {error}")))?;
    Ok(pools.by_size.entry(size).or_insert(Arc::new(pool)).clone())
}

/// Runs `work` on that pool, without the GIL.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<NonZeroUsize>,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let pool = get_pool(py, threads)?;
    Ok(py.detach(|| pool.install(work)))
}
