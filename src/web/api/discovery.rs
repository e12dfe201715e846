//! Proposing domains for an upload or a batch, and accepting them.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde_json::json;
use textral_common::Document;
use textral_core::Progress;
use textral_core::dataset::{
    ConflictPolicy, Description, EditError, ListedDomain, Operation, TrainingSet, domain_name,
};
use textral_core::text::label_key;

use super::common::{AppState, create_image_response, run_queued};
use super::editing::{Accepted, Editable};
use super::similarity::create_unprocessable_error;
use crate::discovery::{DiscoverOptions, Discovery, ProposedDomain, ReadCollection, discover, format_domain};
use crate::library::run_on_new_pool;
use crate::plot::PlotRenderer;
use crate::rows::{Format, Row};
use crate::web::app::App;
use crate::web::error::{ApiError, ApiResult};
use crate::web::upload::{CancelOnDrop, Parameters, Upload};

#[derive(Deserialize)]
pub(super) struct DiscoverQuery {
    #[serde(alias = "k")]
    domain_count: Option<usize>,
    /// Whether to propose only the subjects that the served library lacks.
    #[serde(default)]
    library: bool,
    #[serde(default)]
    per_document: bool,
}

impl DiscoverQuery {
    fn run(
        &self,
        app: &App,
        parameters: &Parameters,
        texts: &[&str],
        progress: &dyn Progress,
    ) -> ApiResult<Discovery> {
        let mut options = DiscoverOptions { domain_count: self.domain_count, ..DiscoverOptions::default() };
        options.word_lists.add_dictionary(&parameters.get_all("dictionary").join("\n"));
        options.word_lists.add_stop_words(&parameters.get_all("stop_words").join("\n"));
        let library = self.library.then(|| app.live.get_library()).transpose()?;
        // A clone shares the texts, and frees the dataset for edits.
        let set = self.library.then(|| app.with_dataset(|dataset| Ok(dataset.set.clone()))).transpose()?;
        let known = library.as_deref().map(|library| (library, set.as_ref()));
        run_on_new_pool(|| discover(texts, &options, known, progress)).map_err(create_unprocessable_error)
    }
}

/// Answers with rows, or with the map if the path names an image. It stores nothing.
pub(super) async fn discover_uploads(
    State(app): AppState,
    Query(query): Query<DiscoverQuery>,
    Query(parameters): Query<Vec<(String, String)>>,
    Query(renderer): Query<PlotRenderer>,
    uri: Uri,
    upload: Upload,
) -> ApiResult<Response> {
    let response = upload.run_cancellable(app, move |app, documents, progress| {
        let collection = ReadCollection::new(documents);
        let discovery = query.run(app, &Parameters(parameters), &collection.list_texts(), progress)?;
        if !uri.path().ends_with("discover") {
            return Ok(create_image_response(&renderer.map(&discovery)?, "map", &uri));
        }
        let domains =
            discovery.domains.iter().map(|domain| format_domain(domain, &collection.documents, Format::Json));
        let rows: Vec<Row> = match query.per_document {
            true => collection.iter_rows(&discovery).collect(),
            false => domains.chain(collection.iter_errors().cloned()).collect(),
        };
        Ok(Json(rows).into_response())
    });
    response.await
}

/// The result IDs and the documents of a batch's readable results that pass `is_selected`.
fn load_documents(
    app: &App,
    batch_id: i64,
    is_selected: impl Fn(i64) -> bool,
) -> ApiResult<(Vec<i64>, Vec<Document>)> {
    app.get_batch(batch_id)?;
    let mut loaded = (Vec::new(), Vec::new());
    app.data.for_each_member(batch_id, |members| {
        loaded.extend(members.into_iter().filter(|member| is_selected(member.result_id)).filter_map(
            |member| {
                Some((
                    member.result_id,
                    Document { id: member.row["id"].as_str()?.to_owned(), label: None, text: member.text? },
                ))
            },
        ));
        ApiResult::Ok(())
    })?;
    Ok(loaded)
}

#[derive(Deserialize)]
pub(super) struct Selection {
    /// Only these results, as when one proposal is split.
    results: Option<HashSet<i64>>,
}

pub(super) async fn discover_batch(
    State(app): AppState,
    Path(batch_id): Path<i64>,
    Query(query): Query<DiscoverQuery>,
    Query(parameters): Query<Vec<(String, String)>>,
    Json(Selection { results }): Json<Selection>,
) -> ApiResult<Json<Vec<Row>>> {
    let cancel_guard = CancelOnDrop::default();
    let interrupt = cancel_guard.0.clone();
    run_queued(app, move |app| {
        let (result_ids, documents) =
            load_documents(app, batch_id, |id| results.as_ref().is_none_or(|results| results.contains(&id)))?;
        let texts = Vec::from_iter(documents.iter().map(|document| document.text.as_str()));
        let discovery = query.run(app, &Parameters(parameters), &texts, &*interrupt)?;
        let rows = discovery.domains.iter().map(|domain| {
            let mut row = format_domain(domain, &documents, Format::Json);
            row.insert("results".into(), domain.members.iter().map(|&index| result_ids[index]).collect());
            row
        });
        Ok(Json(rows.collect()))
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct AcceptedDomain {
    domain: String,
    #[serde(default)]
    keywords: Vec<String>,
    results: Vec<i64>,
}

/// With `--edit`, the domains join the library as one step. Otherwise they become the batch's own.
pub(super) async fn accept_domains(
    State(app): AppState,
    editable: Result<Editable, ApiError>,
    Path(batch_id): Path<i64>,
    Json(accepted): Json<Vec<AcceptedDomain>>,
) -> ApiResult<Accepted> {
    run_queued(app, move |app| {
        let (result_ids, documents) = load_documents(app, batch_id, |_| true)?;
        let (indices, mut keys) =
            (HashMap::from_iter(result_ids.iter().copied().zip(0..)), HashSet::default());
        let domains = accepted.into_iter().map(|AcceptedDomain { domain, keywords, results }| {
            let name = domain_name(&domain).map_err(ApiError::bad_request)?;
            if !keys.insert(label_key(&name)) {
                return Err(EditError::DomainExists(name).into());
            }
            Ok(ProposedDomain::new(
                name,
                keywords,
                results.iter().filter_map(|id| indices.get(id).copied()).collect(),
            ))
        });
        let domains = domains.collect::<ApiResult<Vec<_>>>()?;
        if domains.is_empty() {
            return Err(ApiError::invalid_request("the array of domains is empty"));
        }
        if !app.live.is_editable {
            assign_to_batch(app, batch_id, &domains, &result_ids)?;
            return Ok((StatusCode::OK, Json(json!({ "batch": batch_id }))));
        }
        let mut additions = Box::new(TrainingSet::new());
        additions.add_proposed(&domains, &documents).map_err(ApiError::bad_request)?;
        app.with_dataset(|dataset| {
            // A domain that exists gains the documents, and keeps its description.
            let stored = additions
                .domains
                .values_mut()
                .filter(|domain| dataset.set.find_domain(&domain.name).is_some());
            stored.for_each(|domain| domain.description.text.clear());
            Ok(())
        })?;
        editable?.accept(app, Operation::Add { additions, on_conflict: ConflictPolicy::Keep }.into())
    })
    .await
}

fn assign_to_batch(
    app: &App,
    batch_id: i64,
    domains: &[ProposedDomain],
    result_ids: &[i64],
) -> ApiResult<()> {
    let entries = domains.iter().map(|domain| {
        ListedDomain {
            name: domain.name.clone(),
            description: Description::from_text(&domain.keywords.join(", ")),
        }
        .to_string()
    });
    let labels = domains
        .iter()
        .flat_map(|domain| domain.members.iter().map(|&index| (result_ids[index], domain.name.as_str())));
    let list = Vec::from_iter(entries).join("; ");
    // Fails for names that no library can be built from.
    app.get_library_for_domains(Some(&list))?;
    app.data.assign_domains(batch_id, &list, &Vec::from_iter(labels))?;
    app.caches.sorting.clear_library();
    Ok(())
}
