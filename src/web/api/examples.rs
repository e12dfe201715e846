//! Listing, reading, adding, moving and removing examples.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use textral_common::ErrorCode;
use textral_core::dataset::{
    ConflictPolicy, EditError, EditReport, Labels, NoWords, Operation, TextKey, TrainingSet, domain_name,
};
use textral_core::text::{NormalText, label_key};

use super::common::{AppState, run_queued};
use super::editing::{Accepted, Editable, Submission, Target};
use super::results::{find, find_document};
use crate::library::{
    AddedDocument, LabelSource, SkippedDocument, add_entries, has_unresolved_ids, require_known_labels,
    resolve_ids,
};
use crate::rows::{Row, create_error_row, error_row, row, start_of, with_warning};
use crate::web::corrections::format_correction;
use crate::web::data::Correction;
use crate::web::error::{ApiError, ApiResult};
use crate::web::upload::Upload;

/// The length of a text's preview.
pub(super) const PREVIEW_CHARACTERS: usize = 160;

#[derive(Deserialize)]
pub(super) struct ListQuery {
    #[serde(default)]
    search: String,
    #[serde(default)]
    offset: usize,
    limit: Option<usize>,
}

pub(super) async fn list_examples(
    State(app): AppState,
    _: Editable,
    Query(target): Query<Target>,
    Query(listing): Query<ListQuery>,
) -> ApiResult<Json<Vec<Value>>> {
    let (target, search) = (target.parse_optional()?, NormalText::new(&listing.search));
    run_queued(app, move |app| {
        app.with_dataset(|dataset| {
            let label = target.as_ref().map(|name| name.as_deref().map(|name| dataset.set.domain_named(name).unwrap_or(name)));
            let rows = dataset.set.iter_rows().filter(|row| !row.is_unlabelled && label.is_none_or(|label| row.label == label));
            let has_phrase = |text: &str| search.as_str().is_empty() || NormalText::new(text).as_str().contains(search.as_str());
            let matches: Vec<_> = Vec::from_iter(rows).into_par_iter().filter(|row| has_phrase(row.id) || has_phrase(&row.text.content)).collect();
            let page = matches.into_iter().skip(listing.offset).take(listing.limit.unwrap_or(usize::MAX)).map(|row| {
                let start = start_of(&row.text.content, PREVIEW_CHARACTERS);
                json!({ "id": row.id, "waiting": dataset.is_pending(&row), "key": row.text.get_key(), "domain": row.label, "start": start })
            });
            Ok(Json(page.collect()))
        })
    })
    .await
}

/// With `key`, the request fails if the ID names another text by now.
#[derive(Deserialize)]
pub(super) struct ExampleQuery {
    id: String,
    key: Option<TextKey>,
}

pub(super) async fn get_example(
    State(app): AppState,
    Query(target): Query<Target>,
    Query(ExampleQuery { id, key }): Query<ExampleQuery>,
) -> ApiResult<Json<Value>> {
    let target = target.parse_optional()?;
    run_queued(app, move |app| {
        app.with_dataset(|dataset| {
            let set = &dataset.set;
            let (id, document, class) = match target {
                Some(domain) => set.find_example(&id, key, domain.as_deref())?,
                None => {
                    let stored = set.find_documents(&id, key).next();
                    let (id, document) = stored.ok_or_else(|| EditError::UnknownExample(id.clone()))?;
                    (id, document, document.labels.iter_domains().next())
                }
            };
            Ok(Json(json!({
                "id": id,
                "key": document.text.get_key(),
                "domain": class.map(|domain_id| set.get_domain_name(domain_id)),
                "unlabelled": document.labels == Labels::Unlabelled,
                "text": document.text.content,
            })))
        })
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct AddOptions {
    #[serde(default)]
    unlabelled: bool,
    /// Whether the first directory in each file's name is its domain.
    #[serde(default)]
    folders: bool,
    on_conflict: Option<ConflictPolicy>,
}

pub(super) async fn add(
    State(app): AppState,
    editable: Editable,
    Query(target): Query<Target>,
    Query(options): Query<AddOptions>,
    mut upload: Upload,
) -> ApiResult<(StatusCode, HeaderMap, Json<Vec<Row>>)> {
    let labels = match (options.unlabelled, target.parse_optional()?) {
        (false, target) => target.map(Vec::from_iter),
        (true, None) => Some(Vec::new()),
        (true, Some(_)) => {
            return Err(ApiError::invalid_request(
                "unlabelled documents have no domain, and can't be background",
            ));
        }
    };
    let library = app.live.get_library().ok();
    let known_domains = library.iter().flat_map(|library| library.domains()).map(|domain| domain.name());
    let inputs = upload.inputs.expecting_labels(labels.is_none() && !options.folders);
    upload.inputs = require_known_labels(inputs, known_domains);
    upload.uses_directories_as_labels = options.folders;
    let file_name = upload.get_files().first().map(|file| file.name.clone());
    let response = upload.run_on_entries(app, move |app, mut entries| {
        // A client must not reach the server's files.
        if has_unresolved_ids(&entries) {
            app.with_dataset(|dataset| {
                resolve_ids(&mut entries, &dataset.set, None);
                Ok(())
            })?;
        }
        let label_source = match &labels {
            _ if options.unlabelled => LabelSource::Unlabelled,
            Some(labels) => LabelSource::Fixed(labels),
            None => LabelSource::Entry,
        };
        let mut additions = Box::new(TrainingSet::new());
        let outcomes = add_entries(&mut additions, entries, label_source);
        let name = file_name.or_else(|| additions.documents.keys().next().cloned());
        let operation =
            Operation::Add { additions, on_conflict: options.on_conflict.unwrap_or(ConflictPolicy::Keep) };
        let (_, report) = editable
            .submit(app, Submission { summary_fields: row(json!({ "name": name })), ..operation.into() })?;
        Ok(Json(outcomes.into_iter().map(|outcome| format_outcome(outcome, &report)).collect()))
    });
    response.await.map(|(rows, notes)| (StatusCode::ACCEPTED, notes, rows))
}

fn format_outcome(outcome: Result<AddedDocument, SkippedDocument>, report: &EditReport) -> Row {
    match outcome {
        Ok(AddedDocument { input_id, stored_id, domains, warning }) => {
            let mut fields = row(json!({ "id": input_id, "domain": domains.first() }));
            fields.extend((domains.len() > 1).then(|| ("domains".to_owned(), json!(domains))));
            fields.extend(report.skipped_copies.get(&stored_id).map(|id| ("copy_of".to_owned(), json!(id))));
            with_warning(fields, warning.as_deref())
        }
        Err(SkippedDocument::Unreadable(_, error)) => error_row(&error),
        Err(SkippedDocument::InvalidLabel(id, error)) => create_error_row(json!({ "id": id }), error),
        Err(SkippedDocument::NoWords(error)) => {
            create_error_row(json!({ "id": error.id }), error.to_report().with_message(NoWords::CAUSE))
        }
    }
}

pub(super) async fn remove(
    State(app): AppState,
    editable: Editable,
    Query(target): Query<Target>,
    Query(ExampleQuery { id, key }): Query<ExampleQuery>,
) -> ApiResult<Accepted> {
    editable.respond(app, Operation::RemoveExample { id, key, domain: target.parse_required()? }).await
}

#[derive(Deserialize)]
pub(super) struct MoveExampleRequest {
    #[serde(flatten)]
    example: ExampleQuery,
    from: Target,
    to: Target,
}

pub(super) async fn move_example(
    State(app): AppState,
    editable: Editable,
    Json(MoveExampleRequest { example: ExampleQuery { id, key }, from, to }): Json<MoveExampleRequest>,
) -> ApiResult<Accepted> {
    editable
        .respond(app, Operation::Move { id, key, from: from.parse_required()?, to: to.parse_required()? })
        .await
}

#[derive(Deserialize)]
pub(super) struct CorrectionRequest {
    #[serde(flatten)]
    target: Target,
    /// All of the text's labels, instead of `target`.
    domains: Option<Vec<String>>,
}

pub(super) async fn correct_result(
    State(app): AppState,
    editable: Editable,
    Path(result): Path<i64>,
    Json(CorrectionRequest { target, domains }): Json<CorrectionRequest>,
) -> ApiResult<Accepted> {
    let keeps_other_labels = domains.is_none();
    let mut domains = match (domains, target.parse_optional()?) {
        (Some(names), None) => names
            .iter()
            .map(|name| domain_name(name))
            .collect::<Result<_, _>>()
            .map_err(ApiError::bad_request)?,
        (None, _) => Vec::from_iter(target.parse_required()?),
        (Some(_), Some(_)) => {
            return Err(ApiError::invalid_request("give `domains`, or a domain or the background, not both"));
        }
    };
    run_queued(app, move |app| {
        let ((id, text), (stored, _)) = (find_document(app, result)?, find(app, result)?);
        if let ([domain], true) = (&domains[..], keeps_other_labels) {
            domains = confirm_verdict(app, &stored, domain)?;
        }
        let correction = Some(Correction { result, answer: Some(format_correction(&domains).to_string()) });
        editable.accept(
            app,
            Submission { correction, ..Operation::Correct { id, text, domains, keeps_other_labels }.into() },
        )
    })
    .await
}

/// `domain`, followed by the result's other `domains` if it is one of them. A domain that is gone is not recreated.
fn confirm_verdict(app: &crate::web::app::App, result: &Row, domain: &str) -> ApiResult<Vec<String>> {
    let verdict = result.get("corrected").map_or(result.get("domains"), |corrected| corrected.get("domains"));
    let verdict = verdict.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let (confirmed, other_domains): (Vec<_>, Vec<_>) =
        verdict.partition(|name| label_key(name) == label_key(domain));
    app.with_dataset(|dataset| {
        let other_domains = other_domains
            .into_iter()
            .filter(|name| !confirmed.is_empty() && dataset.set.domain_named(name).is_some());
        Ok([domain].into_iter().chain(other_domains).map(str::to_owned).collect())
    })
}
