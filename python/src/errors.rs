//! The crate's errors as Python's own exceptions.

use std::fmt::Display;
use std::io::{Error, ErrorKind};

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;
use textral::library::{StoreError, StoreErrorKind};
use textral::output::OutputError;

pub fn create_value_error(reason: impl Display) -> PyErr {
    PyValueError::new_err(reason.to_string())
}

/// An `OSError` where the system is the cause, and a `ValueError` where the file's content is.
pub fn convert_store_error(error: StoreError) -> PyErr {
    let kind = match &error.kind {
        StoreErrorKind::Exists => {
            return Error::new(ErrorKind::AlreadyExists, format!("{error}: pass force=True to replace it"))
                .into();
        }
        StoreErrorKind::Io(cause) => cause.kind(),
        StoreErrorKind::NoDirectory => ErrorKind::NotFound,
        StoreErrorKind::ReadOnly => ErrorKind::PermissionDenied,
        StoreErrorKind::NotAFile | StoreErrorKind::NotWritten(_) | StoreErrorKind::Database(_) => {
            ErrorKind::Other
        }
        _ => return create_value_error(error),
    };
    Error::new(kind, error.to_string()).into()
}

/// Like `convert_store_error`, for an output file.
pub fn convert_write_error(error: OutputError) -> PyErr {
    match &error {
        OutputError::Exists(_) => {
            Error::new(ErrorKind::AlreadyExists, format!("{error}: pass force=True to replace it")).into()
        }
        OutputError::Io(_, cause) if cause.kind() != ErrorKind::InvalidData => {
            Error::new(cause.kind(), error.to_string()).into()
        }
        _ => create_value_error(error),
    }
}
