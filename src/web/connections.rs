//! Tracks open connections, and closes idle ones before the file descriptors run out.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use tokio::task::AbortHandle;

const MAX_CONNECTIONS: u64 = 4096;

/// The time of a connection's last response, or `None` while a request is in progress.
pub(super) struct Activity(Mutex<Option<Instant>>);

impl Activity {
    pub fn new() -> Arc<Self> {
        Arc::new(Self(Mutex::new(Some(Instant::now()))))
    }

    pub fn set_busy(&self, is_busy: bool) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = (!is_busy).then(Instant::now);
    }

    fn get_idle_start(&self) -> Option<Instant> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Connections {
    open: Vec<(Arc<Activity>, AbortHandle)>,
    limit: usize,
}

impl Connections {
    /// Leaves half of the file descriptors for the library, the results and the parsers.
    pub fn new() -> Self {
        #[cfg(unix)]
        let handles = rlimit::increase_nofile_limit(2 * MAX_CONNECTIONS).unwrap_or(256);
        #[cfg(not(unix))]
        let handles = 2 * MAX_CONNECTIONS;
        Self { open: Vec::new(), limit: (handles / 2).min(MAX_CONNECTIONS) as usize }
    }

    /// At the limit, it closes the quarter that has been idle for longest.
    pub fn add(&mut self, activity: Arc<Activity>, task: AbortHandle) {
        if self.open.len() >= self.limit {
            self.open.retain(|(_, task)| !task.is_finished());
            let mut idle = Vec::from_iter(
                self.open.iter().filter_map(|(activity, task)| Some((activity.get_idle_start()?, task))),
            );
            idle.sort_by_key(|(since, _)| *since);
            let excess_count = self.open.len().saturating_sub(self.limit / 4 * 3);
            idle.iter().take(excess_count).for_each(|(_, task)| task.abort());
        }
        self.open.push((activity, task));
    }
}
