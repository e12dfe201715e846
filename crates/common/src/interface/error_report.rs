//! Errors as a message, a stable code and parameters. `docs/errors.md` lists the codes.

use std::fmt::Display;
use std::io;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// An error as rows and HTTP responses give it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ErrorReport {
    /// In English. Any release may reword it.
    #[serde(rename = "error")]
    pub message: String,
    /// Identifies the kind of error in every release.
    #[serde(rename = "error_code")]
    pub code: String,
    /// The values that the message names.
    #[serde(rename = "error_parameters")]
    pub parameters: Map<String, Value>,
}

impl ErrorReport {
    /// A report with no parameters.
    pub fn new(code: &str, message: impl Display) -> Self {
        Self { message: message.to_string(), code: code.to_owned(), parameters: Map::new() }
    }

    /// Replaces the message, such as with one that has more context.
    pub fn with_message(self, message: impl Display) -> Self {
        Self { message: message.to_string(), ..self }
    }

    /// Adds a parameter.
    pub fn with_parameter(mut self, name: &str, value: impl Serialize) -> Self {
        self.parameters.insert(name.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }
}

/// An error that has a stable code.
pub trait ErrorCode {
    /// Its message, code and parameters.
    fn to_report(&self) -> ErrorReport;
}

impl<E: ErrorCode> From<E> for ErrorReport {
    fn from(error: E) -> Self {
        error.to_report()
    }
}

/// An [`ErrorReport`] from a code, a format string and its named arguments, which become the parameters.
#[macro_export]
macro_rules! report {
    ($code:literal, $format:literal $(, $name:ident = $value:expr)* $(,)?) => {{
        $(let $name = $value;)*
        $crate::ErrorReport::new($code, format!($format $(, $name = $name)*))
            $(.with_parameter(stringify!($name), $name))*
    }};
}

/// Implements [`ErrorCode`]. Each pattern has a code, or names the inner error whose code it takes. Any parameters
/// follow in braces.
#[macro_export]
macro_rules! error_codes {
    ($error:ty { $($pattern:pat => $($code:literal)? $($inner:ident)? $({ $($name:ident: $value:expr),* })?,)* }) => {
        impl $crate::ErrorCode for $error {
            fn to_report(&self) -> $crate::ErrorReport {
                match self {$(
                    $pattern => {
                        $($crate::ErrorReport::new($code, self))?
                        $($crate::ErrorCode::to_report($inner).with_message(self))?
                        $($(.with_parameter(stringify!($name), $value))*)?
                    }
                )*}
            }
        }
    };
}

/// An `io::Error` that wraps an [`ErrorReport`] keeps that report's code.
impl ErrorCode for io::Error {
    fn to_report(&self) -> ErrorReport {
        if let Some(report) = self.get_ref().and_then(|inner| inner.downcast_ref::<ErrorReport>()) {
            return report.clone();
        }
        match self.kind() {
            io::ErrorKind::NotFound => ErrorReport::new("file_not_found", self),
            io::ErrorKind::PermissionDenied => ErrorReport::new("permission_denied", self),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => ErrorReport::new("disk_full", self),
            _ => report!("io_error", "{cause}", cause = self.to_string()),
        }
    }
}
