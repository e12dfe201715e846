//! Helpers that the handlers share.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};

use crate::plot::PlotImage;
use crate::web::app::App;
use crate::web::error::ApiResult;
use crate::web::queue::WorkerPool;

pub(super) type AppState = State<Arc<App>>;

/// Queues `work`, which may compute or block on the disk, and returns its result.
pub(super) async fn run_queued<T: Send + 'static>(
    app: Arc<App>,
    work: impl FnOnce(&App) -> ApiResult<T> + Send + 'static,
) -> ApiResult<T> {
    let shared = app.clone();
    app.queue.run_blocking(app.queue.acquire_permit()?, WorkerPool::Texts, move || work(&shared)).await
}

/// A download. `name` must not contain user input.
pub(super) fn create_attachment(kind: &'static str, name: &str, content: impl IntoResponse) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    ([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, &disposition)], content).into_response()
}

/// An image in the format of the URI's extension.
pub(super) fn create_image_response(image: &PlotImage, stem: &str, uri: &Uri) -> Response {
    match uri.path().ends_with(".svg") {
        true => create_attachment("image/svg+xml", &format!("{stem}.svg"), image.svg().to_owned()),
        false => create_attachment("image/png", &format!("{stem}.png"), image.png().to_vec()),
    }
}
