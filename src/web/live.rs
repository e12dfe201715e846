//! The current library. One thread rebuilds or reloads it, and swaps the new one in.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, UNIX_EPOCH};

use serde::Serialize;
use textral_common::{ErrorReport, report};
use textral_core::Progress;

use super::data::Database;
use super::error::{ApiError, ApiResult};
use crate::console::print_message;
use crate::library::{FileVersion, Library, LibrarySource, run_on_new_pool};

/// How often the file is checked for another program's change.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A rebuild is debounced by `DEBOUNCE_DELAY`, up to `MAX_DEBOUNCE_DELAY`.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(60);
const MAX_DEBOUNCE_DELAY: Duration = Duration::from_secs(3);

type ApplyOperations = fn(&LiveLibrary, &Database) -> Result<(), ErrorReport>;

pub struct LiveLibrary {
    /// Its path is absolute.
    pub source: LibrarySource,
    pub is_editable: bool,
    /// Differs at each start, when the counters of changes restart at 0.
    pub(super) instance_id: String,
    state: Mutex<State>,
    wake: Condvar,
    commit_lock: Mutex<()>,
}

#[derive(Default)]
struct State {
    library: Option<Arc<Library>>,
    file_version: Option<FileVersion>,
    status: Status,
    /// The number of rebuild requests so far.
    requests: u64,
    is_stopping: bool,
}

#[derive(Clone, Default, Serialize)]
pub(super) struct Status {
    /// Counts the libraries that have been swapped in.
    #[serde(rename = "edition")]
    pub generation: u64,
    #[serde(rename = "rebuilding")]
    pub is_rebuilding: bool,
    stage: Option<&'static str>,
    done: usize,
    steps: usize,
    /// Why an operation is still pending after the last rebuild.
    #[serde(flatten)]
    error: Option<ErrorReport>,
}

impl LiveLibrary {
    /// `file_version` must be read before `library` is opened. `library` is `None` until `--edit` creates one.
    pub fn new(
        source: LibrarySource,
        is_editable: bool,
        file_version: Option<FileVersion>,
        library: Option<Library>,
    ) -> Self {
        let state = State { library: library.map(Arc::new), file_version, ..State::default() };
        let live = Self {
            source,
            is_editable,
            instance_id: format!("{:x}", UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos()),
            state: Mutex::new(state),
            wake: Condvar::new(),
            commit_lock: Mutex::default(),
        };
        if live.is_editable {
            // Applies the operations that the previous run left pending.
            live.schedule_rebuild();
        }
        live
    }

    fn lock_state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A request keeps the returned library, even if another is swapped in.
    pub(super) fn get_library(&self) -> ApiResult<Arc<Library>> {
        let library = self.lock_state().library.clone();
        library.ok_or_else(|| {
            ApiError::conflict(report!("no_library", "there is no library yet: create a domain"))
        })
    }

    /// A rebuild holds this from its last check of the pending steps until it has completed them.
    pub(super) fn lock_commit(&self) -> MutexGuard<'_, ()> {
        self.commit_lock.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get_status(&self) -> Status {
        self.lock_state().status.clone()
    }

    pub(super) fn schedule_rebuild(&self) {
        let mut state = self.lock_state();
        (state.requests, state.status.is_rebuilding) = (state.requests + 1, true);
        self.wake.notify_all();
    }

    pub(super) fn stop(&self) {
        self.lock_state().is_stopping = true;
        self.wake.notify_all();
    }

    /// The background thread's main loop.
    pub(super) fn watch(&self, data: &Database, apply_operations: ApplyOperations) {
        loop {
            let is_idle = |state: &mut State| !state.is_stopping && !state.status.is_rebuilding;
            let waited = self.wake.wait_timeout_while(self.lock_state(), POLL_INTERVAL, is_idle);
            let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let (is_stopping, is_rebuilding) = (state.is_stopping, state.status.is_rebuilding);
            drop(state);
            data.purge_deleted_pages();
            match (is_rebuilding, is_stopping) {
                (true, _) => self.rebuild(data, apply_operations),
                (false, true) => return,
                (false, false) => self.reload(),
            }
        }
    }

    fn rebuild(&self, data: &Database, apply_operations: ApplyOperations) {
        let (start, mut requests) = (Instant::now(), 1);
        while requests != self.lock_state().requests && start.elapsed() < MAX_DEBOUNCE_DELAY {
            requests = self.lock_state().requests;
            std::thread::sleep(DEBOUNCE_DELAY);
        }
        let revise = || run_on_new_pool(|| apply_operations(self, data));
        let outcome = catch_unwind(AssertUnwindSafe(revise))
            .unwrap_or_else(|_| Err(report!("internal_error", "{cause}", cause = "the rebuild panicked")));
        let error = outcome.err();
        error.iter().for_each(|error| {
            print_message(format_args!("warning: a change to the library is still pending: {error}"))
        });
        let mut state = self.lock_state();
        let is_rebuilding = state.requests != requests;
        state.status =
            Status { is_rebuilding, error, stage: None, done: 0, steps: 0, ..state.status.clone() };
    }

    fn reload(&self) {
        let (Some(path), file_version @ Some(_)) = (&self.source.path, self.source.get_file_version()) else {
            return;
        };
        if std::mem::replace(&mut self.lock_state().file_version, file_version) != file_version {
            match Library::open(path) {
                Ok(library) => self.swap_library(Some(library), file_version),
                Err(error) => {
                    print_message(format_args!("warning: the previous library stays in use: {error}"))
                }
            }
        }
    }

    /// With no `file_version`, the file was just written, or just deleted if there is no `library`.
    pub(super) fn swap_library(&self, library: Option<Library>, file_version: Option<FileVersion>) {
        match library.map(|library| self.source.configure(library)).transpose() {
            Ok(library) => {
                let (file_version, mut state) =
                    (file_version.or_else(|| self.source.get_file_version()), self.lock_state());
                (state.library, state.file_version) = (library.map(Arc::new), file_version);
                state.status.generation += 1;
            }
            Err(error) => print_message(format_args!("warning: the previous library stays in use: {error}")),
        }
    }
}

impl Progress for LiveLibrary {
    fn begin(&self, stage: &'static str, steps: usize) {
        let status = &mut self.lock_state().status;
        (status.stage, status.done, status.steps) = (Some(stage), 0, steps);
    }

    fn advance(&self, steps: usize) {
        self.lock_state().status.done += steps;
    }
}
