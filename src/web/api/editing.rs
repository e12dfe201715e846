//! Editing the library, under `--edit`. An operation is stored as a step first, and learned in the background.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequestParts, Query, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use serde_json::{Value, json};
use textral_common::report;
use textral_core::dataset::{
    EditReport, MIN_DOCUMENTS, Operation, Plan, TrainingSet, domain_name, plan_operation,
};
use textral_core::model::Method;
use textral_core::text::label_key;
use xxhash_rust::xxh3::xxh3_64;

use super::common::{AppState, run_queued};
use crate::rows::{Row, row};
use crate::web::app::App;
use crate::web::data::{Correction, NewStep, PendingChange, list_changes, summarize_operation};
use crate::web::error::{ApiError, ApiResult};
use crate::web::pending::PendingDataset;
use crate::web::upload::Parameters;

const MAX_IDEMPOTENCY_KEY_BYTES: usize = 255;

pub(super) type Accepted = (StatusCode, Json<Value>);

/// Admits a request only under `--edit`.
pub(super) struct Editable {
    idempotency_key: Option<String>,
    /// The request fails if one of these is gone, where it would otherwise create it.
    required_domains: Vec<String>,
}

impl FromRequestParts<Arc<App>> for Editable {
    type Rejection = ApiError;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> ApiResult<Self> {
        if !app.live.is_editable {
            let reason = report!(
                "read_only_library",
                "the library is read-only: start the server with --edit to change it"
            );
            return Err(ApiError::new(StatusCode::FORBIDDEN, reason));
        }
        let key =
            request.headers.get("idempotency-key").map(|key| key.to_str().unwrap_or_default().to_owned());
        if key.as_ref().is_some_and(|key| !(1..=MAX_IDEMPOTENCY_KEY_BYTES).contains(&key.len())) {
            return Err(ApiError::invalid_request(format!(
                "Idempotency-Key must have 1 to {MAX_IDEMPOTENCY_KEY_BYTES} ASCII characters"
            )));
        }
        let Query(parameters) = Query::try_from_uri(&request.uri).map_err(ApiError::invalid_request)?;
        Ok(Self { idempotency_key: key, required_domains: Parameters(parameters).get_all("require_domain") })
    }
}

/// An operation, with what its step records besides.
pub(super) struct Submission {
    pub operation: Operation,
    /// These override the fields of the operation's summary.
    pub summary_fields: Row,
    pub correction: Option<Correction>,
    pub undone_step: Option<i64>,
}

impl From<Operation> for Submission {
    fn from(operation: Operation) -> Self {
        Self { operation, summary_fields: Row::new(), correction: None, undone_step: None }
    }
}

impl Editable {
    /// Submits an operation, and responds with the state of the rebuild and the operation's `step`.
    pub async fn respond(self, app: Arc<App>, operation: Operation) -> ApiResult<Accepted> {
        run_queued(app, move |app| self.accept(app, operation.into())).await
    }

    pub fn accept(&self, app: &App, submission: Submission) -> ApiResult<Accepted> {
        let (step, _) = self.submit(app, submission)?;
        let mut state = get_rebuild_state(app)?;
        if let Some(step) = step {
            state["step"] = step.into();
            state["action"] = json!(app.data.get_step_action(step)?);
        }
        Ok((StatusCode::ACCEPTED, Json(state)))
    }

    /// Returns the step's number, unless the operation changes nothing.
    pub fn submit(&self, app: &App, submission: Submission) -> ApiResult<(Option<i64>, EditReport)> {
        let operation_json = serde_json::to_string(&submission.operation).map_err(ApiError::unexpected)?;
        let idempotency = self
            .idempotency_key
            .as_deref()
            .map(|key| (key, xxh3_64(operation_json.as_bytes()).cast_signed()));
        let submitted = app.with_dataset(|dataset| {
            let plan = plan_operation(&dataset.set, &submission.operation);
            if let Some((key, hash)) = idempotency
                && let Some((step, stored_hash)) = app.data.find_idempotent_step(key)?
            {
                let reason = report!(
                    "idempotency_key_reused",
                    "the Idempotency-Key {key:?} belongs to step {step}, which is another operation",
                    key = key,
                    step = step
                );
                let repeated = (Some(step), plan.map(|plan| plan.report).unwrap_or_default());
                return if stored_hash == hash {
                    Ok(repeated)
                } else {
                    Err(ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, reason))
                };
            }
            self.required_domains.iter().try_for_each(|name| dataset.set.require_domain(name).map(drop))?;
            if let (Some(step), Operation::Undo { patch }) = (submission.undone_step, &submission.operation) {
                super::undo::check_step_undo(app, &dataset.set, step, patch)?;
            }
            store_step(app, dataset, plan?, submission, &operation_json, idempotency)
        })?;
        app.live.schedule_rebuild();
        Ok(submitted)
    }
}

fn store_step(
    app: &App,
    dataset: &mut PendingDataset,
    Plan { patch, report }: Plan,
    Submission { operation, summary_fields, correction, undone_step }: Submission,
    operation_json: &str,
    idempotency: Option<(&str, i64)>,
) -> ApiResult<(Option<i64>, EditReport)> {
    let changes_result =
        correction.as_ref().map(|correction| app.data.has_correction(correction)).transpose()? == Some(false);
    if !patch.has_effect() && !changes_result && undone_step.is_none() {
        return Ok((None, report));
    }
    let mut summary = summarize_operation(&operation, &report);
    summary.extend(summary_fields);
    let inverse = dataset.set.apply_patch(patch)?;
    let new_step = NewStep {
        operation: operation_json,
        changes: list_changes(&operation, &report),
        summary: &summary,
        // Its purpose is that no copy of the texts stays.
        inverse: (!matches!(operation, Operation::RemoveTexts { .. })).then_some(&inverse),
        correction: correction.as_ref(),
        undone_step,
        idempotency,
    };
    match check_domain_remains(app, &dataset.set, &operation)
        .and_then(|()| Ok(app.data.insert_step(&new_step)?))
    {
        Ok(step) => {
            dataset.steps.push(step);
            Ok((Some(step), report))
        }
        Err(error) => {
            dataset.set.apply_patch(inverse)?;
            Err(error)
        }
    }
}

/// A library file needs a domain. Undoing all of its content deletes the file.
fn check_domain_remains(app: &App, set: &TrainingSet, operation: &Operation) -> ApiResult<()> {
    let is_valid = match operation {
        _ if !set.domains.is_empty() || app.live.get_library().is_err() => true,
        Operation::Undo { .. } => set.is_empty(),
        other => !matches!(other, Operation::Remove { .. }),
    };
    if is_valid {
        Ok(())
    } else {
        Err(ApiError::conflict(report!("last_domain", "a library needs a domain: add another one first")))
    }
}

fn get_rebuild_state(app: &App) -> ApiResult<Value> {
    // In this order, a change that is absent from the list is in the reported generation.
    let (changes, status) = (app.data.list_pending_changes()?, app.live.get_status());
    let mut waiting = BTreeMap::<_, PendingChange>::new();
    for change in changes {
        let total = waiting.entry(change.domain.as_deref().map(label_key));
        let total = total.or_insert(PendingChange { domain: change.domain, examples: 0, removed: false });
        (total.examples, total.removed) = (total.examples + change.examples, change.removed);
    }
    let (mut state, library) = (row(&status), app.live.get_library().ok());
    let is_paper = library.as_ref().is_some_and(|library| library.settings().method == Method::Paper);
    state.entry("error").or_insert(Value::Null);
    state.extend(row(json!({ "waiting": Vec::from_iter(waiting.into_values()),
        "min_examples": if is_paper { MIN_DOCUMENTS } else { 0 },
        "suspects": library.as_ref().map_or(&[][..], |library| library.suspects()),
        "step": app.data.get_last_step()?,
    })));
    Ok(state.into())
}

/// A domain, or the background.
#[derive(Deserialize)]
pub(super) struct Target {
    domain: Option<String>,
    #[serde(default)]
    background: bool,
}

impl Target {
    /// The inner `None` is the background.
    pub fn parse_optional(&self) -> ApiResult<Option<Option<String>>> {
        match (&self.domain, self.background) {
            (Some(name), false) => Ok(Some(Some(domain_name(name).map_err(ApiError::bad_request)?))),
            (None, is_background) => Ok(is_background.then_some(None)),
            (Some(_), true) => Err(ApiError::invalid_request("give a domain or the background, not both")),
        }
    }

    pub fn parse_required(&self) -> ApiResult<Option<String>> {
        self.parse_optional()?.ok_or_else(|| ApiError::invalid_request("give a domain, or background=true"))
    }
}

pub(super) async fn get_changes(State(app): AppState, _: Editable) -> ApiResult<Json<Value>> {
    run_queued(app, |app| get_rebuild_state(app).map(Json)).await
}

fn request_rebuild(app: &App) -> ApiResult<Accepted> {
    app.live.schedule_rebuild();
    Ok((StatusCode::ACCEPTED, Json(get_rebuild_state(app)?)))
}

pub(super) async fn retry_changes(State(app): AppState, _: Editable) -> ApiResult<Accepted> {
    run_queued(app, request_rebuild).await
}

pub(super) async fn discard_changes(State(app): AppState, _: Editable) -> ApiResult<Accepted> {
    run_queued(app, |app| {
        let commit_guard = app.live.lock_commit();
        app.data.discard_pending_steps()?;
        drop(commit_guard);
        request_rebuild(app)
    })
    .await
}
