//! Error responses.

use std::fmt::Display;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use textral_common::{ErrorReport, report};
use textral_core::dataset::EditError;
use textral_store::StoreError;

use super::data::DataError;
use crate::console::print_message;
use crate::library::UnknownDomain;
use crate::plot::PlotError;
use crate::rows::{Row, row};

#[derive(Debug)]
pub(super) struct ApiError(StatusCode, Row);

pub(super) type ApiResult<T> = Result<T, ApiError>;

impl ApiError {
    pub fn new(status: StatusCode, error: impl Into<ErrorReport>) -> Self {
        Self(status, row(error.into()))
    }

    /// Adds a field to the response, beside `error`.
    pub fn with_field(mut self, name: &str, value: Value) -> Self {
        self.1.insert(name.to_owned(), value);
        self
    }

    pub fn bad_request(error: impl Into<ErrorReport>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }

    /// A malformed request, which only a client's programmer can fix.
    pub fn invalid_request(cause: impl Display) -> Self {
        Self::bad_request(report!("invalid_request", "{cause}", cause = cause.to_string()))
    }

    /// A failure that has no code of its own, such as a panic.
    pub fn unexpected(cause: impl Display) -> Self {
        Self::internal(report!("internal_error", "{cause}", cause = cause.to_string()))
    }

    pub fn not_found(error: impl Into<ErrorReport>) -> Self {
        Self::new(StatusCode::NOT_FOUND, error)
    }

    pub fn conflict(error: impl Into<ErrorReport>) -> Self {
        Self::new(StatusCode::CONFLICT, error)
    }

    /// A server error, which is also logged.
    pub fn internal(error: impl Into<ErrorReport>) -> Self {
        let error = error.into();
        print_message(format_args!("error: {error}"));
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let hint = match self.0 {
            StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            _ => None,
        };
        (self.0, hint, Json(self.1)).into_response()
    }
}

impl From<UnknownDomain> for ApiError {
    fn from(error: UnknownDomain) -> Self {
        Self::not_found(error)
    }
}

impl From<EditError> for ApiError {
    fn from(error: EditError) -> Self {
        use EditError::*;
        match error {
            UnknownDomain(_) | NoBackground | UnknownId(_) | UnknownExample(_) => Self::not_found(error),
            Label(_) => Self::bad_request(error),
            DomainExists(_) | IdConflict(_) | AmbiguousId { .. } | StalePatch | NoWords(_) => {
                Self::conflict(error)
            }
        }
    }
}

/// A value that the requested format can't hold is a client error.
impl From<std::io::Error> for ApiError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::InvalidData => Self::bad_request(error),
            _ => Self::internal(error),
        }
    }
}

macro_rules! convert_errors {
    ($($error:ty => $constructor:ident),*) => {$(
        impl From<$error> for ApiError {
            fn from(error: $error) -> Self {
                Self::$constructor(error)
            }
        }
    )*};
}

convert_errors!(DataError => internal, StoreError => internal, PlotError => unexpected, tokio::task::JoinError => unexpected);
