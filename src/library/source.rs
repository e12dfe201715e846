//! Opens a library with the options that every front end offers.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use textral_common::error_codes;
use textral_core::model::PrecisionError;
use textral_core::train::BuildError;
use textral_store::StoreError;

use super::classifier::{Library, RejectRateError};

/// A file's modification time and length, which change when it is replaced.
pub type FileVersion = (SystemTime, u64);

pub(crate) fn get_file_version(path: &Path) -> Option<FileVersion> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Where a library comes from, and the options to apply to it. The default is the starter library.
#[derive(Debug, Clone, Default)]
pub struct LibrarySource {
    /// The library file.
    pub path: Option<PathBuf>,
    /// Names for [`Library::of_domains`], which take precedence over `path`.
    pub domains: Option<String>,
    /// See [`Library::with_reject_rate`].
    pub reject_rate: Option<f64>,
    /// See [`Library::with_precision`].
    pub precision: Option<f64>,
}

/// Why a [`LibrarySource`] gave no library.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// The file could not be read.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The names give no library.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// The reject rate can't be applied.
    #[error(transparent)]
    RejectRate(#[from] RejectRateError),
    /// The precision can't be guaranteed.
    #[error(transparent)]
    Precision(#[from] PrecisionError),
}

impl LibrarySource {
    /// Loads or builds the library, and applies the options.
    pub fn open(&self) -> Result<Library, OpenError> {
        self.configure(match (&self.domains, &self.path) {
            (Some(names), _) => Library::of_domains(names)?,
            (None, Some(path)) => Library::open(path)?,
            (None, None) => Library::starter(),
        })
    }

    /// Applies the options to `library`.
    pub fn configure(&self, mut library: Library) -> Result<Library, OpenError> {
        if let Some(reject_rate) = self.reject_rate {
            library = library.with_reject_rate(reject_rate)?;
        }
        if let Some(precision) = self.precision {
            library = library.with_precision(precision)?;
        }
        Ok(library)
    }

    /// The file name without its directories, or the domain names, or `starter`.
    pub fn get_name(&self) -> String {
        let file_name = self.path.as_ref().and_then(|path| path.file_name());
        file_name.map_or(self.domains.clone().unwrap_or("starter".into()), |name| {
            name.to_string_lossy().into_owned()
        })
    }

    /// `None` if there is no file.
    pub fn get_file_version(&self) -> Option<FileVersion> {
        get_file_version(self.path.as_ref()?)
    }
}

error_codes!(OpenError {
    Self::Store(error) => error,
    Self::Build(error) => error,
    Self::RejectRate(error) => error,
    Self::Precision(error) => error,
});
