//! Batches: uploads that can be listed, viewed by domain and reviewed.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use chrono::DateTime;
use serde::Deserialize;
use serde_json::{Value, json};
use textral_common::{Document, report};
use textral_core::dataset::{ConflictPolicy, Operation, TrainingSet};

use super::common::{AppState, run_queued};
use super::editing::{Accepted, Editable, Submission};
use crate::rows::{Row, create_error_row, row, with_warning};
use crate::sort::OutputCategory;
use crate::web::app::App;
use crate::web::batch_verdicts::ResultSummary;
use crate::web::corrections::load_corrections;
use crate::web::data::{Filter, MissingFile};
use crate::web::error::{ApiError, ApiResult};
use crate::web::upload::{check_file_name, check_size};

const DEFAULT_PAGE_SIZE: u32 = 50;
const MAX_PAGE_SIZE: u32 = 10_000;

#[derive(Deserialize)]
pub(super) struct PageQuery {
    before: Option<i64>,
    limit: Option<u32>,
    /// A domain's name, `_none` or `_unreadable`.
    only: Option<String>,
}

impl PageQuery {
    fn get_limit(&self) -> u32 {
        self.limit.unwrap_or(DEFAULT_PAGE_SIZE).min(MAX_PAGE_SIZE)
    }
}

pub(super) async fn list_batches(
    State(app): AppState,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Vec<Value>>> {
    run_queued(app, move |app| Ok(Json(app.data.list_batches(page.before, page.get_limit())?))).await
}

#[derive(Deserialize)]
pub(super) struct CreateBatchRequest {
    domains: Option<String>,
    #[serde(default)]
    files: Vec<DeclaredFile>,
}

/// A file that the client is about to upload.
#[derive(Deserialize)]
struct DeclaredFile {
    name: String,
    /// In bytes.
    #[serde(default)]
    size: u64,
    modified: Option<String>,
}

impl DeclaredFile {
    fn into_placeholder(self, app: &App) -> ApiResult<MissingFile> {
        check_file_name(&self.name)?;
        if let Some(Err(error)) = self.modified.as_deref().map(DateTime::parse_from_rfc3339) {
            return Err(ApiError::invalid_request(format!(
                "`modified` of {:?} is not an RFC 3339 time: {error}",
                self.name
            )));
        }
        let error = app.queue.check_upload_size(self.size).err();
        let error = error.unwrap_or_else(|| report!("not_uploaded", "the file has not been uploaded"));
        Ok(MissingFile { row: create_error_row(json!({ "id": self.name }), error), modified: self.modified })
    }
}

pub(super) async fn create(
    State(app): AppState,
    Json(CreateBatchRequest { domains, files }): Json<CreateBatchRequest>,
) -> ApiResult<(StatusCode, Json<Value>)> {
    check_size(files.len(), 0)?;
    run_queued(app, move |app| {
        domains.as_deref().map(|list| app.get_library_for_domains(Some(list))).transpose()?;
        let files =
            files.into_iter().map(|file| file.into_placeholder(app)).collect::<ApiResult<Vec<_>>>()?;
        let library_name = domains.clone().unwrap_or_else(|| app.live.source.get_name());
        let batch_id = app.data.create_batch(&library_name, domains.as_deref(), &files)?;
        Ok((StatusCode::CREATED, Json(json!({ "batch": batch_id }))))
    })
    .await
}

pub(super) async fn get_batch(
    State(app): AppState,
    Path(batch_id): Path<i64>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Value>> {
    run_queued(app, move |app| {
        let summary = app.get_batch(batch_id)?;
        let library = app.get_batch_library(&summary)?;
        let verdicts = app.get_batch_verdicts(batch_id, &summary, &library)?;
        let corrections = load_corrections(app, &Filter::from_batch(batch_id))?;
        let mut counts =
            BTreeMap::from_iter(library.domains().iter().map(|domain| (domain.name().to_owned(), 0)));
        let mut results = Vec::new();
        for verdict in verdicts.iter() {
            let correction = corrections.get(&verdict.result_id);
            let answer = correction.map_or(verdict.domain.as_ref(), |labels| labels.first());
            let fallback =
                if verdict.error.is_some() { OutputCategory::Unreadable } else { OutputCategory::None };
            let category = answer.cloned().unwrap_or_else(|| fallback.get_directory_name());
            if results.len() < page.get_limit() as usize
                && page.only.as_ref().is_none_or(|only| *only == category)
            {
                results.push(format_member(verdict, answer, correction.is_some()));
            }
            *counts.entry(category).or_default() += 1;
        }
        let mut response = row(summary);
        response.extend(row(json!({ "reviewed": corrections.len(), "counts": counts, "results": results })));
        Ok(Json(response.into()))
    })
    .await
}

fn format_member(verdict: &ResultSummary, answer: Option<&String>, is_reviewed: bool) -> Row {
    let ResultSummary { result_id, id, domain, confidence, error, warning } = verdict;
    let mut member = row(json!({
        "result": result_id, "id": id, "answer": answer, "reviewed": is_reviewed,
        "domain": domain, "confidence": confidence, "error": null,
    }));
    member.extend(error.clone().unwrap_or_default());
    with_warning(member, warning.as_deref())
}

pub(super) async fn list_missing_files(
    State(app): AppState,
    Path(batch_id): Path<i64>,
) -> ApiResult<Json<Vec<Row>>> {
    run_queued(app, move |app| {
        app.get_batch(batch_id)?;
        Ok(Json(app.data.list_missing_files(batch_id)?))
    })
    .await
}

pub(super) async fn list_review_queue(
    State(app): AppState,
    Path(batch_id): Path<i64>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Vec<i64>>> {
    run_queued(app, move |app| {
        let library = app.get_batch_library(&app.get_batch(batch_id)?)?;
        let (result_ids, texts): (Vec<_>, Vec<_>) =
            app.data.list_unreviewed(batch_id, textral_core::predict::MAX_POOL_SIZE)?.into_iter().unzip();
        let chosen = app.with_dataset(|dataset| {
            Ok(library.review(&texts, Some(&dataset.set), page.get_limit() as usize))
        })?;
        Ok(Json(chosen.into_iter().map(|index| result_ids[index]).collect()))
    })
    .await
}

pub(super) async fn add_as_unlabelled(
    State(app): AppState,
    editable: Editable,
    Path(batch_id): Path<i64>,
) -> ApiResult<Accepted> {
    run_queued(app, move |app| {
        let (summary, mut additions) = (app.get_batch(batch_id)?, Box::new(TrainingSet::new()));
        app.data.for_each_member(batch_id, |members| {
            let documents = members.into_iter().filter_map(|member| {
                Some(Document { id: member.row["id"].as_str()?.to_owned(), label: None, text: member.text? })
            });
            additions.insert_rows(documents.collect(), true);
            ApiResult::Ok(())
        })?;
        let operation = Operation::Add { additions, on_conflict: ConflictPolicy::Keep };
        editable.accept(
            app,
            Submission { summary_fields: row(json!({ "name": summary["name"] })), ..operation.into() },
        )
    })
    .await
}
