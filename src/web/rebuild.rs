//! Applying the pending operations to the library's file.

use std::sync::Arc;

use textral_common::ErrorReport;
use textral_core::Progress;
use textral_core::dataset::{Patch, TrainingSet};
use textral_core::train::BuildError;

use super::data::{Database, PendingOperation};
use super::live::LiveLibrary;
use crate::library::{Library, Revision};

/// Splits off the steps that `set` has already. The server was killed after it saved those, or is just saving them.
pub(super) fn split_applied(
    operations: Vec<PendingOperation>,
    set: &TrainingSet,
) -> (Vec<i64>, Vec<PendingOperation>) {
    let digest = operations.iter().any(|pending| pending.digest.is_some()).then(|| set.digest());
    let (learned, unlearned): (Vec<_>, _) =
        operations.into_iter().partition(|pending| digest.is_some() && pending.digest == digest);
    (learned.into_iter().map(|pending| pending.step).collect(), unlearned)
}

/// The state after the steps that could be learned so far.
struct Rebuild<'a> {
    revision: &'a Revision,
    progress: &'a dyn Progress,
    set: TrainingSet,
    /// The library of `set`. There is none while `set` is empty.
    library: Option<Arc<Library>>,
    has_changed: bool,
    inverses: Vec<(i64, Patch)>,
    failures: Vec<(i64, ErrorReport)>,
}

impl Rebuild<'_> {
    /// Applies the steps that can be learned. If they can't all be, it tries each half separately.
    fn apply_steps(&mut self, steps: &[PendingOperation]) {
        let (mut set, mut inverses, mut failures) = (self.set.clone(), Vec::new(), Vec::new());
        for PendingOperation { step, operation, .. } in steps {
            match set.apply_operation(operation) {
                Ok(plan) => inverses.push((*step, plan.patch)),
                Err(error) => failures.push((*step, error.into())),
            }
        }
        if inverses.iter().any(|(_, inverse)| inverse.has_effect()) {
            match (!set.is_empty()).then(|| self.revision.train_library(&set, self.progress)).transpose() {
                Ok(library) => {
                    (self.set, self.library, self.has_changed) = (set, library.map(Arc::new), true)
                }
                // A background or a code name alone makes no first library, so those steps stay pending.
                Err(BuildError::NoDomains | BuildError::NothingToLearn(_)) if self.library.is_none() => {
                    return;
                }
                Err(error) if steps.len() == 1 => {
                    return self.failures.push((steps[0].step, error.into()));
                }
                Err(_) => {
                    return steps.chunks(steps.len().div_ceil(2)).for_each(|half| self.apply_steps(half));
                }
            }
        }
        self.inverses.append(&mut inverses);
        self.failures.append(&mut failures);
    }
}

/// Swaps the new library in before it deletes the operations, so each is always pending or applied.
pub(super) fn apply_pending_operations(live: &LiveLibrary, data: &Database) -> Result<(), ErrorReport> {
    let Some(path) = &live.source.path else { return Ok(()) };
    if data.list_pending_steps()?.is_empty() {
        return Ok(());
    }
    live.begin("Reading", 1);
    // The file of a library in use must exist, or the operations alone would replace it.
    let library = live.get_library().ok();
    let mut revision = if library.is_none() {
        Revision::begin_or_create(path, || ())?
    } else {
        Revision::begin(path, || ())?
    };
    let set = std::mem::take(&mut revision.documents);
    let (mut completed_steps, steps) = split_applied(data.load_pending_operations()?, &set);
    let (inverses, failures) = Default::default();
    let mut rebuild =
        Rebuild { revision: &revision, progress: live, set, library, has_changed: false, inverses, failures };
    rebuild.apply_steps(&steps);
    let Rebuild { set, library, has_changed, inverses, failures, .. } = rebuild;

    let _commit_guard = live.lock_commit();
    let pending_steps = data.list_pending_steps()?;
    // They were discarded during training. That request has asked for another rebuild.
    if steps.iter().any(|pending| pending_steps.binary_search(&pending.step).is_err()) {
        return Ok(());
    }
    data.record_applied(&inverses, set.digest())?;
    if has_changed {
        library
            .as_ref()
            .map_or_else(|| revision.delete_file(), |library| revision.save(library, &set, live))?;
        live.swap_library(library.map(Arc::unwrap_or_clone), None);
    }
    completed_steps.extend(inverses.iter().map(|(step, _)| step));
    data.complete_steps(&completed_steps)?;
    failures.iter().try_for_each(|(step, error)| data.record_failure(*step, error))?;
    failures.into_iter().next().map_or(Ok(()), |(_, error)| Err(error))
}
