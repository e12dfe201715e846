//! Loads the training documents of a library file, without its model.

use std::path::Path;

use textral_core::dataset::{TrainingSet, TrainingSetSource};

use super::read::LibraryFile;
use crate::format::StoreError;

impl TrainingSetSource<StoreError> for Path {
    fn load_training_set(&self) -> Result<TrainingSet, StoreError> {
        LibraryFile::open(self)
            .and_then(|file| Ok(file.read_training_set()?.1))
            .map_err(|error| error.with_path(self))
    }
}

/// Lists the ID and label of the unlabelled documents if `is_unlabelled`, and else of the others. It decompresses no text.
pub fn list_documents(
    path: impl AsRef<Path>,
    is_unlabelled: bool,
) -> Result<Vec<(String, Option<String>)>, StoreError> {
    let path = path.as_ref();
    LibraryFile::open(path)
        .and_then(|file| file.list_documents(is_unlabelled))
        .map_err(|error| error.with_path(path))
}
