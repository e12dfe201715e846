//! The errors of opening and saving a library.

use std::io;
use std::path::{Path, PathBuf};

use textral_common::error_codes;

use super::version::FORMAT_VERSION;

/// A library could not be opened or saved.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct StoreError {
    /// The library file.
    pub path: PathBuf,
    /// The cause.
    pub kind: StoreErrorKind,
}

/// The cause of a [`StoreError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreErrorKind {
    /// An I/O operation failed.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// SQLite failed for another reason than the file's content.
    #[error("{0}")]
    Database(String),
    /// SQLite could not write the new file.
    #[error("the library could not be written, and nothing has changed: {0}")]
    NotWritten(String),
    /// The file is an export.
    #[error(
        "this is an exported copy, with no document texts to retrain on: \
         change the library that it was exported from"
    )]
    NoTexts,
    /// The file is an export, and a search needs its documents.
    #[error(
        "this is an exported copy, with no documents to search: use the library that it was exported from"
    )]
    NothingToSearch,
    /// Another writer has replaced the file since it was opened.
    #[error("the library has changed since it was opened: open it again")]
    Changed,
    /// The documents to save are not those that the library learned from.
    #[error("the library was not built from these documents: build it from them, or export it")]
    OtherDocuments,
    /// An export would replace the file that holds its library's texts.
    #[error("the export would replace its source, whose texts would be lost: choose another name")]
    WouldLoseTexts,
    /// The file is read-only.
    #[error("the file is read-only")]
    ReadOnly,
    /// The file is not a library.
    #[error("this is not a textral library")]
    Foreign,
    /// A later release wrote the file, in this format version.
    #[error(
        "the library has format version {0}, newer than version {FORMAT_VERSION} that this release reads: upgrade textral"
    )]
    Newer(i32),
    /// A later release built the library, with this edition of the embedding table.
    #[error(
        "the library uses version {0} of the word embedding table, which this release lacks: upgrade textral"
    )]
    NewerTable(u32),
    /// The file is truncated or corrupt.
    #[error("the library is truncated or damaged ({0}): copy or build it again")]
    Damaged(String),
    /// Saving would replace a file.
    #[error("the file already exists")]
    Exists,
    /// Saving would replace a file that the library is built from.
    #[error("the library would replace one of its own inputs")]
    IsInput,
    /// The path is a directory or a device.
    #[error("expected a regular file, found a directory or device")]
    NotAFile,
    /// The parent directory does not exist.
    #[error("its directory does not exist")]
    NoDirectory,
}

impl StoreErrorKind {
    #[doc(hidden)]
    pub fn with_path(self, path: &Path) -> StoreError {
        StoreError { path: path.to_owned(), kind: self }
    }

    pub(crate) fn damaged(detail: impl ToString) -> Self {
        Self::Damaged(detail.to_string())
    }
}

pub(crate) fn convert_write_error(error: impl ToString) -> StoreErrorKind {
    StoreErrorKind::NotWritten(error.to_string())
}

pub(crate) fn require(condition: bool, detail: &str) -> Result<(), StoreErrorKind> {
    if condition { Ok(()) } else { Err(StoreErrorKind::damaged(detail)) }
}

error_codes!(StoreErrorKind {
    Self::Io(error) => error,
    Self::Database(cause) => "database_error" { cause: cause },
    Self::NotWritten(cause) => "library_write_failed" { cause: cause },
    Self::NoTexts | Self::NothingToSearch => "no_documents",
    Self::Changed => "library_changed",
    Self::OtherDocuments => "training_set_mismatch",
    Self::WouldLoseTexts | Self::IsInput => "output_is_input",
    Self::ReadOnly => "permission_denied",
    Self::Foreign => "not_a_library",
    Self::Newer(version) => "newer_format" { version: version },
    Self::NewerTable(version) => "newer_embedding_table" { version: version },
    Self::Damaged(cause) => "damaged_library" { cause: cause },
    Self::Exists => "file_exists",
    Self::NotAFile => "not_a_file",
    Self::NoDirectory => "directory_not_found",
});

error_codes!(StoreError {
    Self { path, kind } => kind { location: path.to_string_lossy() },
});
