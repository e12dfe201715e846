//! Long work that Ctrl-C can stop.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::prelude::*;
use textral::{Interrupt, Progress};

use crate::threads::get_pool;

const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Runs `work` on a pool without the GIL, while the caller's thread runs Python's signal handlers. If one raises,
/// `work` is cancelled, so it must not write to a file.
pub fn run_interruptible<T: Send>(
    py: Python<'_>,
    threads: Option<NonZeroUsize>,
    work: impl FnOnce(&dyn Progress) -> T + Send,
) -> PyResult<T> {
    let (pool, stop) = (get_pool(py, threads)?, &Interrupt::default());
    py.detach(|| {
        let (sender, outcome) = mpsc::channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(stop))))));
            loop {
                match outcome.recv_timeout(SIGNAL_POLL_INTERVAL) {
                    Ok(done) => return Ok(done.unwrap_or_else(|panic| resume_unwind(panic))),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals()).inspect_err(|_| stop.raise())?
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        unreachable!("the worker thread always sends its result")
                    }
                }
            }
        })
    })
}
