//! The current library's summary, spectra and lexicons.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::Uri;
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Value, json};
use textral_core::model::Domain;
use textral_core::text::NormalText;

use super::common::{AppState, create_image_response, run_queued};
use crate::library::Library;
use crate::plot::PlotRenderer;
use crate::rows::Row;
use crate::web::error::ApiResult;

/// The maximum number of points in one spectrum.
const MAX_POINTS: usize = 1100;
/// The maximum number of points in all spectra together.
const ALL_POINTS: usize = 1000 * MAX_POINTS;
const DEFAULT_PAGE_SIZE: usize = 50;
const MAX_PAGE_SIZE: usize = 10_000;

pub(super) async fn get_summary(State(app): AppState) -> ApiResult<Json<Row>> {
    run_queued(app, |app| Ok(Json(crate::rows::summary(&*app.live.get_library()?)))).await
}

pub(super) async fn list_starter_domains(State(app): AppState) -> ApiResult<Json<Vec<Value>>> {
    let names = |domain: &Domain| json!({ "domain": domain.name(), "chinese_name": domain.chinese_name() });
    run_queued(app, move |_| Ok(Json(Library::starter().domains().iter().map(names).collect()))).await
}

pub(super) async fn list_spectra(State(app): AppState) -> ApiResult<Json<Vec<Value>>> {
    run_queued(app, |app| {
        let library = app.live.get_library()?;
        let spectra = library.domains().iter().map(|domain| {
            let powers = domain.mean_spectrum().to_vec();
            // Downsamples by the maximum, so that no line is lost.
            let bin_groups =
                powers.chunks(powers.len().div_ceil(MAX_POINTS.min(ALL_POINTS / library.domains().len())));
            let points: Vec<f32> =
                bin_groups.map(|bins| bins.iter().copied().fold(f32::MIN, f32::max)).collect();
            json!({ "domain": domain.name(), "spectrum": points })
        });
        Ok(Json(spectra.collect()))
    })
    .await
}

pub(super) async fn get_overview_image(
    State(app): AppState,
    Query(renderer): Query<PlotRenderer>,
    uri: Uri,
) -> ApiResult<Response> {
    run_queued(app, move |app| {
        let image = renderer.overview(&app.live.source.get_name(), &*app.live.get_library()?)?;
        Ok(create_image_response(&image, "library", &uri))
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct LexiconQuery {
    domain: String,
    #[serde(default)]
    search: String,
    kind: Option<String>,
    #[serde(default)]
    offset: usize,
    limit: Option<usize>,
}

pub(super) async fn get_lexicon(
    State(app): AppState,
    Query(query): Query<LexiconQuery>,
) -> ApiResult<Json<Value>> {
    run_queued(app, move |app| {
        let (library, search) = (app.live.get_library()?, NormalText::new(&query.search));
        let mut entries = library.lexicon(library.position(&query.domain)?);
        entries.retain(|entry| {
            entry.term.contains(search.as_str())
                && query.kind.as_ref().is_none_or(|kind| json!(entry.kind) == **kind)
        });
        let page = entries
            .iter()
            .skip(query.offset)
            .take(query.limit.unwrap_or(DEFAULT_PAGE_SIZE).min(MAX_PAGE_SIZE));
        Ok(Json(json!({ "total": entries.len(), "terms": page.collect::<Vec<_>>() })))
    })
    .await
}
