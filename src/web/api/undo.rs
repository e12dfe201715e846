//! Checks that a step can be undone.

use textral_common::report;
use textral_core::dataset::{Patch, TrainingSet, check_undo};

use crate::web::app::App;
use crate::web::error::{ApiError, ApiResult};

pub(super) fn create_missing_step_error(step: i64) -> ApiError {
    ApiError::not_found(report!("unknown_step", "there is no step {step} to undo", step = step))
}

/// Call it while the dataset is locked, so that no step is stored between this check and the undo.
pub(super) fn check_step_undo(app: &App, set: &TrainingSet, step: i64, inverse: &Patch) -> ApiResult<()> {
    let history = app.data.list_history()?;
    let find_step = |step: i64| history.iter().find(|row| row["step"] == step);
    find_step(step).filter(|row| row["undone"] == false).ok_or_else(|| create_missing_step_error(step))?;
    let (later_steps, entries): (Vec<_>, Vec<_>) = app.data.load_history_entries(step)?.into_iter().unzip();
    let Err(conflict) = check_undo(set, inverse, &entries) else { return Ok(()) };
    let Some(conflicting_step) = conflict.entry_index.and_then(|index| find_step(later_steps[index])) else {
        return Err(ApiError::conflict(report!(
            "undo_stale",
            "step {step} can't be undone: its documents or domains have been edited outside this history",
            step = step
        )));
    };
    let fields = ["action", "name", "domain", "new"]
        .into_iter()
        .filter_map(|field| conflicting_step.get(field)?.as_str().map(|value| format!("{field} {value:?}")));
    let reason = report!(
        "undo_conflict",
        "step {step} can't be undone: the later step {later_step} ({summary}) changed the same documents or domains, so undo that first",
        step = step,
        later_step = &conflicting_step["step"],
        summary = Vec::from_iter(fields).join(", ")
    );
    Err(ApiError::conflict(reason).with_field("conflict", conflicting_step.clone().into()))
}
