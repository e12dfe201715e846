//! The library's training set as it will be once the pending operations are learned.

use std::path::Path;
use std::sync::Mutex;

use foldhash::HashSet;
use textral_core::dataset::{DocumentRow, DomainId, TextKey, TrainingSet};
use textral_store::{StoreError, StoreErrorKind};

use crate::library::FileVersion;

#[derive(Default)]
pub struct DatasetCache(pub(super) Mutex<Option<PendingDataset>>);

#[derive(Default)]
pub(super) struct PendingDataset {
    pub set: TrainingSet,
    /// The pending steps that `set` includes.
    pub steps: Vec<i64>,
    /// Each text that the file has, with its class.
    pub(super) learned: HashSet<(TextKey, Option<DomainId>)>,
    pub(super) file_version: Option<FileVersion>,
}

impl PendingDataset {
    pub fn is_pending(&self, row: &DocumentRow) -> bool {
        !self.learned.contains(&(row.text.get_key(), row.class))
    }
}

/// The set is empty if there is no file yet, or if it is an export.
pub(super) fn load_training_set(path: &Path) -> Result<TrainingSet, StoreError> {
    match path.exists().then(|| TrainingSet::open(path)) {
        Some(Err(error)) if matches!(error.kind, StoreErrorKind::NoTexts) => Ok(TrainingSet::new()),
        opened => opened.transpose().map(Option::unwrap_or_default),
    }
}
