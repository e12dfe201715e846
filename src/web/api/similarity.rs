//! `POST /api/compare`, `/api/similar` and `/api/keywords`. They store nothing.

use std::num::NonZeroUsize;

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use serde_json::Value;
use textral_common::{ErrorCode, ErrorReport, report};

use super::common::AppState;
use crate::library::run_on_new_pool;
use crate::rows::{CompareRequest, CompareResult, KeywordRequest, Row, SearchRequest, WordFiles, row};
use crate::similarity::Inapplicable;
use crate::web::error::{ApiError, ApiResult};
use crate::web::upload::{MAX_DOCUMENTS, Upload};

pub(super) fn create_unprocessable_error(reason: impl Into<ErrorReport>) -> ApiError {
    ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, reason)
}

fn check_rows(documents: usize, top: NonZeroUsize) -> ApiResult<()> {
    let reason = || {
        report!(
            "too_many_rows",
            "the document count times `top` is over the limit of {max_count} rows: send fewer",
            max_count = MAX_DOCUMENTS
        )
    };
    match documents.saturating_mul(top.get()) {
        0..=MAX_DOCUMENTS => Ok(()),
        _ => Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, reason())),
    }
}

pub(super) async fn compare(
    State(app): AppState,
    Query(compare_request): Query<CompareRequest>,
    upload: Upload,
) -> ApiResult<Json<Row>> {
    let response = upload.run_cancellable(app, move |app, documents, progress| {
        let documents: Vec<_> =
            documents.into_iter().collect::<Result<_, _>>().map_err(create_unprocessable_error)?;
        let [first, second] = documents.as_slice() else {
            return Err(ApiError::bad_request(report!(
                "wrong_document_count",
                "send two documents to compare, not {count}",
                count = documents.len()
            )));
        };
        let (library, files) = (app.live.get_library()?, WordFiles::default());
        let index = if compare_request.needs_index() { app.load_index()? } else { None };
        let run =
            || compare_request.run(&library, [&first.text, &second.text], &files, index.as_deref(), progress);
        let compared = run_on_new_pool(run);
        let CompareResult { mut values, left_out, warnings } =
            compared.map_err(create_unprocessable_error)?;
        values.extend((!warnings.is_empty()).then(|| ("warnings".into(), warnings.into())));
        let messages =
            left_out.iter().map(|(measure, error)| (measure.to_string(), error.to_string().into()));
        values.insert("left_out".into(), Value::Object(messages.collect()));
        let reports =
            left_out.iter().map(|(measure, error)| (measure.to_string(), row(error.to_report()).into()));
        values.insert("left_out_errors".into(), Value::Object(reports.collect()));
        Ok(Json(values))
    });
    response.await
}

pub(super) async fn find_similar(
    State(app): AppState,
    Query(search_request): Query<SearchRequest>,
    upload: Upload,
) -> ApiResult<Json<Vec<Row>>> {
    let response = upload.run_cancellable(app, move |app, documents, progress| {
        check_rows(documents.len(), search_request.top)?;
        let index = app.load_index()?.ok_or_else(|| ApiError::conflict(Inapplicable::NoDocuments))?;
        let search = index.search(search_request.measure).map_err(create_unprocessable_error)?;
        Ok(Json(
            documents
                .iter()
                .inspect(|_| progress.advance(1))
                .flat_map(|query| search_request.rows(&search, query))
                .collect(),
        ))
    });
    response.await
}

pub(super) async fn extract_keywords(
    State(app): AppState,
    Query(keyword_request): Query<KeywordRequest>,
    upload: Upload,
) -> ApiResult<Json<Vec<Row>>> {
    let response = upload.run_cancellable(app, move |app, documents, progress| {
        check_rows(documents.len(), keyword_request.top)?;
        let library = app.live.get_library()?;
        Ok(Json(
            documents
                .iter()
                .inspect(|_| progress.advance(1))
                .flat_map(|document| keyword_request.rows(&library, document))
                .collect(),
        ))
    });
    response.await
}
