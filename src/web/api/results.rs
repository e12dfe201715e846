//! Listing, downloading and deleting stored results.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::response::Response;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use textral_common::report;

use super::common::{AppState, create_attachment, run_queued};
use super::copies::{ResultDeletion, delete_results};
use crate::library::Library;
use crate::rows::{BYTE_ORDER_MARK, Format, Row, as_cells, csv_cell};
use crate::web::app::App;
use crate::web::corrections::{resolve_filter, update_corrections};
use crate::web::data::Filter;
use crate::web::error::{ApiError, ApiResult};

const DEFAULT_PAGE_SIZE: u32 = 50;
const MAX_PAGE_SIZE: u32 = 1000;
const COLUMNS: [&str; 16] = [
    "result",
    "created",
    "library",
    "id",
    "domain",
    "nearest",
    "distance",
    "threshold",
    "error",
    "confidence",
    "mixture",
    "corrected",
    "distance_to",
    "domains",
    "warning",
    "error_code",
];

pub(super) fn find(app: &App, result_id: i64) -> ApiResult<(Row, Option<String>)> {
    app.data.get_result(result_id)?.ok_or_else(|| create_not_found_error(result_id))
}

/// A result's ID and text.
pub(super) fn find_document(app: &App, result_id: i64) -> ApiResult<(String, String)> {
    let (result, text) = find(app, result_id)?;
    let text = text.ok_or_else(|| {
        ApiError::conflict(report!("result_has_no_text", "the document could not be read, so it has no text"))
    })?;
    Ok((result["id"].as_str().unwrap_or_default().to_owned(), text))
}

/// The summary of a result's batch, or null if it has none.
pub(super) fn find_batch(app: &App, result_id: i64) -> ApiResult<Value> {
    app.data.get_result_batch(result_id)?.map_or(Ok(Value::Null), |batch_id| app.get_batch(batch_id))
}

pub(super) fn get_result_library(app: &App, result_id: i64) -> ApiResult<Arc<Library>> {
    app.get_batch_library(&find_batch(app, result_id)?)
}

fn create_not_found_error(result_id: i64) -> ApiError {
    ApiError::not_found(report!("unknown_result", "there is no result {result}", result = result_id))
}

fn load_page(app: &App, filter: &Filter, limit: u32) -> ApiResult<Vec<Row>> {
    let mut results = app.data.list_results(filter, limit)?;
    update_corrections(app, &mut results)?;
    Ok(results)
}

pub(super) async fn list_results(
    State(app): AppState,
    Query(filter): Query<Filter>,
) -> ApiResult<Json<Value>> {
    run_queued(app, move |app| {
        let filter = resolve_filter(app, filter)?;
        let results = load_page(app, &filter, filter.limit.unwrap_or(DEFAULT_PAGE_SIZE).min(MAX_PAGE_SIZE))?;
        Ok(Json(json!({ "total": app.data.count(&filter)?, "results": results })))
    })
    .await
}

pub(super) async fn get_result(State(app): AppState, Path(result_id): Path<i64>) -> ApiResult<Json<Row>> {
    run_queued(app, move |app| {
        let (mut result, text) = find(app, result_id)?;
        update_corrections(app, std::slice::from_mut(&mut result))?;
        result.extend(text.map(|text| ("text".to_owned(), text.into())));
        Ok(Json(result))
    })
    .await
}

pub(super) async fn delete(
    State(app): AppState,
    Path(result_id): Path<i64>,
) -> ApiResult<Json<ResultDeletion>> {
    let filter = Filter::from_ids(vec![result_id]);
    let deletion =
        run_queued(app, move |app| delete_results(app, &app.data.list_result_ids(&filter)?)).await?;
    if deletion.erased.deleted == 0 { Err(create_not_found_error(result_id)) } else { Ok(Json(deletion)) }
}

fn remove_paging(filter: Filter) -> ApiResult<Filter> {
    match filter.limit {
        Some(_) => Err(ApiError::invalid_request(
            "`limit` is not supported here: this request applies to all matching results",
        )),
        None => Ok(filter),
    }
}

pub(super) async fn delete_all(
    State(app): AppState,
    Query(filter): Query<Filter>,
) -> ApiResult<Json<ResultDeletion>> {
    let filter = remove_paging(filter)?;
    if let Some(name) = filter.find_blank_field() {
        return Err(ApiError::invalid_request(format!(
            "`{name}` is empty, so nothing is deleted: give it a value"
        )));
    }
    run_queued(app, move |app| {
        delete_results(app, &app.data.list_result_ids(&resolve_filter(app, filter)?)?).map(Json)
    })
    .await
}

/// Streams the results a page at a time. A failure aborts the response, so that it can't appear complete.
pub(super) async fn download_results(
    State(app): AppState,
    Query(filter): Query<Filter>,
) -> ApiResult<Response> {
    let filter = run_queued(app.clone(), |app| resolve_filter(app, remove_paging(filter)?)).await?;
    let pages = stream::try_unfold(filter, move |mut filter| {
        let app = app.clone();
        let page = tokio::task::spawn_blocking(move || {
            let results = load_page(&app, &filter, MAX_PAGE_SIZE)
                .map_err(|error| std::io::Error::other(format!("{error:?}")))?;
            let Some(last) = results.last() else { return Ok(None) };
            *if filter.oldest_first { &mut filter.after } else { &mut filter.before } =
                last["result"].as_i64();
            Ok::<_, std::io::Error>(Some((format_csv_lines(results)?, filter)))
        });
        async { page.await? }
    });
    let header = stream::iter([Ok(format!("{BYTE_ORDER_MARK}{}\n", COLUMNS.join(",")).into_bytes())]);
    Ok(create_attachment(
        "text/csv; charset=utf-8",
        "results.csv",
        Body::from_stream(header.chain(pages.into_stream())),
    ))
}

fn format_csv_lines(results: Vec<Row>) -> std::io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for mut result in results {
        as_cells(&mut result, Format::Csv);
        if let Some(corrected) = result.get_mut("corrected") {
            *corrected = corrected["domain"].as_str().unwrap_or("(none)").into();
        }
        writer.write_record(COLUMNS.map(|column| csv_cell(result.get(column))))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}
