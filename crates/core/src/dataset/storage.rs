//! The interface through which a training set is loaded, without a dependency on the store.

use std::path::Path;

use super::training_set::TrainingSet;

/// A source of training sets. The store implements it for [`Path`], with its own error type.
pub trait TrainingSetSource<Error> {
    /// Loads the training set.
    fn load_training_set(&self) -> Result<TrainingSet, Error>;
}

impl TrainingSet {
    /// Loads the documents and word lists of a library file. `Error` is inferred as `StoreError`.
    pub fn open<Error>(path: impl AsRef<Path>) -> Result<Self, Error>
    where
        Path: TrainingSetSource<Error>,
    {
        path.as_ref().load_training_set()
    }
}
