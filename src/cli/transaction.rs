//! The library transaction that `add`, `remove`, `rename` and `rebuild` share.

use std::path::{Path, PathBuf};

use clap::Args;

use super::error::CliError;
use super::progress_bar::StatusBar;
use crate::library::{CommitError, Library, Revision};

#[derive(Args)]
pub struct TargetLibraryArgument {
    /// The library file to change, which `build` wrote
    #[arg(short = 'l', long = "library", value_name = "LIB")]
    pub path: PathBuf,
}

impl TargetLibraryArgument {
    pub fn begin(&self, bar: &StatusBar) -> Result<Revision, CliError> {
        Ok(Revision::begin(&self.path, || report_lock_wait(&self.path, bar))?)
    }

    pub fn commit(&self, revision: Revision, bar: &StatusBar) -> Result<Library, CliError> {
        revision.commit(bar).map_err(|error| match error {
            CommitError::Build(cause) => self.create_unchanged_error(cause),
            CommitError::Store(error) => error.into(),
        })
    }

    pub fn create_unchanged_error(&self, reason: impl std::fmt::Display) -> CliError {
        CliError::with_path(&self.path, format_args!("nothing has changed: {reason}"))
    }
}

pub fn report_lock_wait(path: &Path, bar: &StatusBar) {
    bar.warn(format_args!("waiting for another process to finish changing {}", path.display()));
}
