//! Creating, describing, renaming and removing domains.

use axum::Json;
use axum::extract::{Query, State};
use serde::Deserialize;
use serde_json::{Value, json};
use textral_core::dataset::{ConflictPolicy, Operation, TrainingSet, domain_name, parse_domain_list};
use textral_core::text::label_key;

use super::common::{AppState, run_queued};
use super::editing::{Accepted, Editable, Target};
use crate::web::error::{ApiError, ApiResult};

pub(super) async fn list_domains(State(app): AppState, _: Editable) -> ApiResult<Json<Vec<Value>>> {
    run_queued(app, |app| {
        app.with_dataset(|dataset| {
            let domains = dataset.set.domain_sizes().into_iter().map(|(name, examples)| {
                let description = dataset.set.description(name).cloned().unwrap_or_default();
                let id = dataset.set.find_domain(name).map(|domain_id| domain_id.0.to_string());
                json!({ "domain": name, "id": id, "chinese_name": description.chinese_name, "description": description.text, "examples": examples })
            });
            Ok(Json(domains.collect()))
        })
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct ListRequest {
    list: String,
    /// A new name for the list's first domain.
    name: Option<String>,
}

pub(super) async fn parse_list(Json(request): Json<ListRequest>) -> ApiResult<Json<Vec<Value>>> {
    let mut domains = parse_domain_list(&request.list).map_err(ApiError::bad_request)?;
    if let Some((domain, name)) = domains.first_mut().zip(request.name) {
        domain.name = domain_name(&name).map_err(ApiError::bad_request)?;
    }
    let rows = domains.into_iter().map(|domain| {
        json!({
            "domain": domain.name,
            "key": label_key(&domain.name),
            "chinese_name": domain.description.chinese_name,
            "description": domain.description.text,
            "entry": domain.to_string(),
        })
    });
    Ok(Json(rows.collect()))
}

/// Creates or describes all the domains of a list, in one step.
pub(super) async fn add_list(
    State(app): AppState,
    editable: Editable,
    Json(request): Json<ListRequest>,
) -> ApiResult<Accepted> {
    let mut additions = Box::new(TrainingSet::new());
    additions.describe_lines(&request.list).map_err(ApiError::bad_request)?;
    editable.respond(app, Operation::Add { additions, on_conflict: ConflictPolicy::Keep }).await
}

#[derive(Deserialize)]
pub(super) struct DomainRequest {
    #[serde(default)]
    domain: String,
    #[serde(default)]
    description: String,
}

pub(super) async fn create(
    State(app): AppState,
    editable: Editable,
    Json(request): Json<DomainRequest>,
) -> ApiResult<Accepted> {
    let domain = domain_name(&request.domain).map_err(ApiError::bad_request)?;
    editable.respond(app, Operation::CreateDomain { domain, description: request.description }).await
}

pub(super) async fn describe_domain(
    State(app): AppState,
    editable: Editable,
    Json(request): Json<DomainRequest>,
) -> ApiResult<Accepted> {
    let domain = domain_name(&request.domain).map_err(ApiError::bad_request)?;
    editable.respond(app, Operation::Describe { domain, description: request.description }).await
}

#[derive(Deserialize)]
pub(super) struct RenameRequest {
    old: String,
    new: String,
    #[serde(default)]
    merge: bool,
}

pub(super) async fn rename_domain(
    State(app): AppState,
    editable: Editable,
    Json(RenameRequest { old, new, merge }): Json<RenameRequest>,
) -> ApiResult<Accepted> {
    editable.respond(app, Operation::Rename { old, new, merge }).await
}

pub(super) async fn remove(
    State(app): AppState,
    editable: Editable,
    Query(target): Query<Target>,
) -> ApiResult<Accepted> {
    editable
        .respond(app, Operation::Remove { domains: vec![target.parse_required()?], ids: Vec::new() })
        .await
}
