//! A thread pool for one long job.

/// Runs `work` on a new thread pool, so that no short task queues behind it. The caller may hold a lock: a thread
/// of its own pool could steal a task that waits for that lock, and deadlock.
pub(crate) fn run_on_new_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    let run = || match pool {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    };
    std::thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
