//! The outcome of a command.

use std::io;
use std::path::Path;

use textral_core::train::BuildError;
use textral_readers::Unreadable;
use textral_store::{StoreError, StoreErrorKind};

use crate::library::OpenError;
use crate::output::OutputError;
use crate::plot::PlotError;
use crate::similarity::WordFileError;

/// The status of a command that ran to its end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Completion {
    Complete,
    SomeDocumentsFailed,
}

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
pub(super) enum CliError {
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Plot(#[from] PlotError),
    #[error(transparent)]
    WordFile(#[from] WordFileError),
    #[cfg(feature = "web")]
    #[error(transparent)]
    Data(#[from] crate::web::DataError),
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error(transparent)]
    Results(#[from] OutputError),
    #[error("the threads could not be started: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("the results could not be written: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Usage(String),
}

impl CliError {
    pub(crate) fn with_path(path: &Path, error: impl std::fmt::Display) -> Self {
        Self::Usage(format!("{}: {error}", path.display()))
    }
}

pub(super) fn with_force_hint(error: StoreError) -> CliError {
    match error.kind {
        StoreErrorKind::Exists => CliError::Usage(format!("{error}: add --force to replace it")),
        _ => error.into(),
    }
}
