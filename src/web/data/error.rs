//! The errors of the results file.

use std::io;
use std::path::PathBuf;

use textral_common::{ErrorCode, ErrorReport, report};

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct DataError {
    pub(crate) path: PathBuf,
    pub(crate) cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
    #[error("this is not a file of textral's results: choose another directory with --data")]
    Foreign,
    #[error("a newer textral wrote these results: upgrade, or choose another directory with --data")]
    Newer,
}

impl ErrorCode for DataError {
    fn to_report(&self) -> ErrorReport {
        match &self.cause {
            Cause::Io(error) => error.to_report().with_message(self),
            Cause::Database(error) if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DiskFull) => {
                ErrorReport::new("disk_full", self)
            }
            _ => report!("database_error", "{cause}", cause = self.to_string()),
        }
    }
}
