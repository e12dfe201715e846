//! The endpoints, as `openapi.json` describes them.

mod analysis;
mod answered_batch;
mod archive;
mod batches;
mod classify;
mod common;
mod copies;
mod discovery;
mod domains;
mod downloads;
mod editing;
mod examples;
mod history;
mod label_issues;
mod library;
mod results;
mod similarity;
mod undo;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::app::App;
use super::upload::MAX_DOCUMENTS;
use common::AppState;

/// The limit of a JSON body that is no upload. It is enough to declare [`MAX_DOCUMENTS`] long paths.
const MAX_JSON_BYTES: usize = 32 << 20;

pub(super) fn build_routes() -> Router<Arc<App>> {
    Router::new()
        .route("/api/health", get(Json(json!({ "status": "ok" }))))
        .route("/api/server", get(get_server_status))
        .route("/api/classify", post(classify::classify))
        .route("/api/discover", post(discovery::discover_uploads))
        .route("/api/discover.png", post(discovery::discover_uploads))
        .route("/api/discover.svg", post(discovery::discover_uploads))
        .route("/api/compare", post(similarity::compare))
        .route("/api/similar", post(similarity::find_similar))
        .route("/api/keywords", post(similarity::extract_keywords))
        .route("/api/results", get(results::list_results).delete(results::delete_all))
        .route("/api/results.csv", get(results::download_results))
        .route("/api/results/{result}", get(results::get_result).delete(results::delete))
        .route("/api/results/{result}/analysis", get(analysis::get_details))
        .route("/api/results/{result}/spectrum", get(analysis::get_spectrum))
        .route("/api/results/{result}/spectrum.png", get(analysis::get_spectrum_image))
        .route("/api/results/{result}/spectrum.svg", get(analysis::get_spectrum_image))
        .route("/api/results/{result}/correction", post(examples::correct_result))
        .route("/api/batches", get(batches::list_batches).post(batches::create))
        .route("/api/batches/{batch}", get(batches::get_batch))
        .route("/api/batches/{batch}/discover", post(discovery::discover_batch))
        .route("/api/batches/{batch}/domains", post(discovery::accept_domains))
        .route("/api/batches/{batch}/download", get(downloads::download_batch))
        .route("/api/batches/{batch}/missing", get(batches::list_missing_files))
        .route("/api/batches/{batch}/review", get(batches::list_review_queue))
        .route("/api/batches/{batch}/unlabelled", post(batches::add_as_unlabelled))
        .route("/api/starter", get(library::list_starter_domains))
        .route("/api/library/document", get(examples::get_example))
        .route("/api/library/doubts", get(label_issues::list_label_issues))
        .route("/api/library/doubts/dismissal", post(label_issues::dismiss_label_issue))
        .route("/api/library", get(library::get_summary))
        .route("/api/library/spectra", get(library::list_spectra))
        .route("/api/library/spectra.png", get(library::get_overview_image))
        .route("/api/library/spectra.svg", get(library::get_overview_image))
        .route("/api/library/lexicon", get(library::get_lexicon))
        .route("/api/domains", get(domains::list_domains).post(domains::create).delete(domains::remove))
        .route("/api/domains/list", post(domains::add_list))
        .route("/api/domains/parse", post(domains::parse_list))
        .route("/api/domains/rename", post(domains::rename_domain))
        .route("/api/domains/description", post(domains::describe_domain))
        .route("/api/examples", get(examples::list_examples).post(examples::add).delete(examples::remove))
        .route("/api/examples/move", post(examples::move_example))
        .route("/api/history", get(history::list_steps).delete(history::clear_history))
        .route("/api/history/{step}/undo", post(history::undo_step))
        .route("/api/copies/deletion", post(copies::delete_copies))
        .route(
            "/api/changes",
            get(editing::get_changes).post(editing::retry_changes).delete(editing::discard_changes),
        )
        .layer(DefaultBodyLimit::max(MAX_JSON_BYTES))
}

async fn get_server_status(State(app): AppState) -> Json<Value> {
    Json(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "library": app.live.source.get_name(),
        "starter": app.live.source.path.is_none() && app.live.source.domains.is_none(),
        "ready": app.live.get_library().is_ok(),
        "edition": app.live.get_status().generation,
        "instance": app.live.instance_id,
        "revision": app.data.get_revision(),
        "editable": app.live.is_editable,
        "data": app.data.path.display().to_string(),
        "max_upload_bytes": app.queue.max_upload_bytes,
        "max_documents": MAX_DOCUMENTS,
        "min_collection_size": crate::discovery::MIN_COLLECTION_SIZE,
        "queue": app.queue.length,
    }))
}
