//! Listing, undoing and clearing the steps that edited the library.

use axum::Json;
use axum::extract::{Path, State};
use serde_json::Value;
use textral_core::dataset::Operation;

use super::common::{AppState, run_queued};
use super::editing::{Accepted, Editable, Submission};
use super::undo::create_missing_step_error;
use crate::rows::Row;
use crate::web::data::{DeletionReport, StoredStep};
use crate::web::error::ApiResult;

pub(super) async fn list_steps(State(app): AppState, _: Editable) -> ApiResult<Json<Vec<Row>>> {
    run_queued(app, |app| Ok(Json(app.data.list_history()?))).await
}

pub(super) async fn clear_history(State(app): AppState, _: Editable) -> ApiResult<Json<DeletionReport>> {
    run_queued(app, |app| Ok(Json(app.data.clear_history()?))).await
}

pub(super) async fn undo_step(
    State(app): AppState,
    editable: Editable,
    Path(step): Path<i64>,
) -> ApiResult<Accepted> {
    run_queued(app, move |app| {
        let StoredStep { mut summary, inverse, inverse_correction: correction } =
            app.data.load_step(step)?.ok_or_else(|| create_missing_step_error(step))?;
        // Undoing an undo repeats the original step.
        summary.insert("undoes".into(), (summary.get("undoes") != Some(&Value::Bool(true))).into());
        let operation = Operation::Undo { patch: inverse };
        editable.accept(
            app,
            Submission { operation, summary_fields: summary, correction, undone_step: Some(step) },
        )
    })
    .await
}
