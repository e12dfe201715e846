//! The page's files, embedded in the executable.

use axum::Router;
use axum::http::header;
use axum::routing::get;

macro_rules! page {
    ($($name:literal),*) => { [$((concat!("/", $name), include_str!(concat!("page/", $name)))),*] };
}

pub(super) fn build_routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let files = page![
        "actions.js",
        "api.js",
        "app.js",
        "batch.js",
        "chart.js",
        "chinese.js",
        "classify.js",
        "controls.js",
        "correction.js",
        "deletion.js",
        "dialogs.js",
        "discover.js",
        "domain-list.js",
        "domains.js",
        "editing.js",
        "english.js",
        "errors.js",
        "examples.js",
        "files.js",
        "focus.js",
        "history.js",
        "icon.svg",
        "label-issues.js",
        "language.js",
        "lexicon.js",
        "library.js",
        "navigation.js",
        "notices.js",
        "queue.js",
        "result.js",
        "results.js",
        "review-session.js",
        "review.js",
        "similarity.js",
        "sort.js",
        "state.js",
        "style.css",
        "text.js",
        "uploads.js",
        "vendor/hooks.js",
        "vendor/preact.js",
        "view.js"
    ];
    let static_files =
        [("/", include_str!("page/index.html")), ("/api/openapi.json", include_str!("openapi.json"))];
    files.into_iter().chain(static_files).fold(Router::new(), |router, (path, content)| {
        let kind = match path.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("json") => "application/json",
            _ => "text/html; charset=utf-8",
        };
        router.route(path, get(([(header::CONTENT_TYPE, kind)], content)))
    })
}
