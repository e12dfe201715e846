//! Authentication, origin checks and security headers.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use textral_common::report;

use super::app::App;
use super::error::{ApiError, ApiResult};
use super::queue::discard_body;
use super::token::{Token, get_header_text};

/// The API paths that need no token. They expose no user data.
const PUBLIC_PATHS: [&str; 2] = ["/api/health", "/api/openapi.json"];

const SECURITY_HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) async fn guard_request(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let mut response = match authorize_request(&request, app.token.as_ref()) {
        Ok(()) => with_json_error(next.run(request).await).await,
        Err(error) => {
            let (head, body) = request.into_parts();
            discard_body(&head.headers, body.into_data_stream());
            error.into_response()
        }
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn authorize_request(request: &Request, token: Option<&Token>) -> ApiResult<()> {
    let (headers, path) = (request.headers(), request.uri().path());
    let forbidden = |reason| Err(ApiError::new(StatusCode::FORBIDDEN, reason));
    let host = get_header_text(headers, "host").unwrap_or_default();
    // Prevents DNS rebinding. Other host names are accepted only with a configured token, as behind a proxy.
    if token.is_none_or(|token| token.is_generated) && !is_loopback(host) {
        return forbidden(report!(
            "host_not_allowed",
            "without a token from --token-file or TEXTRAL_TOKEN, this server answers only to localhost or a loopback address"
        ));
    }
    let is_same_origin = |origin: &str| {
        origin.split_once("://").is_some_and(|(_, origin_host)| origin_host.eq_ignore_ascii_case(host))
    };
    let is_api = path.starts_with("/api/");
    // A browser sends no `Origin` for an image or a link. A cross-site link may open the page, but not the API.
    if get_header_text(headers, "origin").is_some_and(|origin| !is_same_origin(origin))
        || is_api
            && get_header_text(headers, "sec-fetch-site")
                .is_some_and(|site| !matches!(site, "same-origin" | "none"))
    {
        return forbidden(report!("cross_site_request", "requests from another web site are refused"));
    }
    match token {
        Some(token) if is_api && !PUBLIC_PATHS.contains(&path) && !token.is_in(headers) => {
            Err(ApiError::new(
                StatusCode::UNAUTHORIZED,
                report!("invalid_token", "send the server's token as `Authorization: Bearer TOKEN`"),
            ))
        }
        _ => Ok(()),
    }
}

fn is_loopback(host: &str) -> bool {
    host.parse().is_ok_and(|authority: Authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    })
}

/// Converts axum's plain-text or empty rejections to JSON errors.
async fn with_json_error(response: Response) -> Response {
    let is_json = get_header_text(response.headers(), "content-type") == Some("application/json");
    if is_json || !response.status().is_client_error() {
        return response;
    }
    let (head, body) = response.into_parts();
    let bytes = axum::body::to_bytes(body, 1 << 16).await.unwrap_or_default();
    let reason =
        str::from_utf8(&bytes).ok().filter(|reason| !reason.is_empty()).or(head.status.canonical_reason());
    let allowed = head.headers.get(header::ALLOW).map(|methods| [(header::ALLOW, methods.clone())]);
    (
        allowed,
        ApiError::new(head.status, report!("invalid_request", "{cause}", cause = reason.unwrap_or_default())),
    )
        .into_response()
}
