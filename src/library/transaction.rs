//! Transactions on a stored library.

use std::path::{Path, PathBuf};

use textral_core::Progress;
use textral_core::dataset::TrainingSet;
use textral_core::train::{BuildError, BuildOptions};
use textral_store::atomic_file::IfExists;
use textral_store::{CompressedTexts, Destination, LibraryFile, StoreError, StoreErrorKind};

use super::classifier::Library;

/// A transaction on a library file. Other writers block until it is committed or dropped. Readers see the old file
/// until the commit replaces it atomically.
///
/// ```no_run
/// use textral::library::Revision;
///
/// let mut revision = Revision::begin("my.library", || eprintln!("Waiting for another writer."))?;
/// revision.documents.remove_domain("sports");
/// revision.commit(&())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Revision {
    /// The mutable training set and word lists.
    pub documents: TrainingSet,
    options: BuildOptions,
    compressed: CompressedTexts,
    path: PathBuf,
    destination: Destination,
}

/// An error from a commit, which leaves the file unchanged.
#[derive(Debug, thiserror::Error)]
pub enum CommitError {
    /// Training on the modified documents failed.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// The new library could not be written.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Revision {
    /// Locks a library and loads its documents. If another writer holds the lock, calls `on_wait` and blocks.
    pub fn begin(path: impl AsRef<Path>, on_wait: impl FnOnce()) -> Result<Self, StoreError> {
        let path = path.as_ref();
        let begin = || {
            LibraryFile::open(path)?.require_texts()?;
            if path.metadata()?.permissions().readonly() {
                return Err(StoreErrorKind::ReadOnly);
            }
            let destination = Destination::lock(path, IfExists::Replace, on_wait)?;
            // Reopens the path, because the previous lock holder may have replaced the file.
            let stored = LibraryFile::open(path)?;
            let (model, documents, compressed) = stored.read_training_set()?;
            let options = BuildOptions::of(&model.settings);
            Ok(Self { documents, options, compressed, path: path.to_owned(), destination })
        };
        begin().map_err(|error| error.with_path(path))
    }

    /// Like [`Self::begin`], but a missing library starts with no documents and the default options.
    pub fn begin_or_create(path: impl AsRef<Path>, on_wait: impl FnOnce()) -> Result<Self, StoreError> {
        let path = path.as_ref();
        if path.exists() {
            return Self::begin(path, on_wait);
        }
        // If another writer creates the file first, the commit fails and does not overwrite it.
        let destination =
            Destination::lock(path, IfExists::Refuse, on_wait).map_err(|error| error.with_path(path))?;
        Ok(Self {
            documents: TrainingSet::new(),
            options: BuildOptions::default(),
            compressed: CompressedTexts::default(),
            path: path.to_owned(),
            destination,
        })
    }

    /// Retrains the library, identically to a build from these documents, and replaces the file.
    pub fn commit(&self, progress: &dyn Progress) -> Result<Library, CommitError> {
        let library = self.train_library(&self.documents, progress)?;
        self.save(&library, &self.documents, progress)?;
        Ok(library)
    }

    /// Trains a library on `set` with this transaction's options.
    pub(crate) fn train_library(
        &self,
        set: &TrainingSet,
        progress: &dyn Progress,
    ) -> Result<Library, BuildError> {
        Library::build_with_progress(set, &self.options, progress)
    }

    /// Deletes the file. A library needs a domain, so an empty training set is represented by no file.
    #[cfg(feature = "web")]
    pub(crate) fn delete_file(&self) -> Result<(), StoreError> {
        match std::fs::remove_file(&self.destination.0.path) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(StoreErrorKind::from(error).with_path(&self.path))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn save(
        &self,
        library: &Library,
        set: &TrainingSet,
        progress: &dyn Progress,
    ) -> Result<(), StoreError> {
        progress.begin("Saving", 1);
        self.destination
            .save(&library.model, set, &self.compressed)
            .map_err(|error| error.with_path(&self.path))
    }
}
