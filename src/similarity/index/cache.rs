//! Keeps a search index between searches.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use textral_core::Progress;
use textral_core::dataset::TrainingSet;
use textral_store::StoreError;

use super::Index;
use crate::library::{FileVersion, Library, get_file_version, run_on_new_pool};

/// Holds one index, which is loaded or built at its first use. Concurrent callers wait for that one load.
#[derive(Default)]
pub struct IndexCache(Mutex<Option<(Option<FileVersion>, Arc<Index>)>>);

impl IndexCache {
    /// The index of the library file at `path`, which is loaded again after the file has changed.
    pub fn load_file(&self, path: &Path, progress: &dyn Progress) -> Result<Option<Arc<Index>>, StoreError> {
        self.get_or_load(|| get_file_version(path), || Index::open(path, progress).map(Some))
    }

    /// The index of `library`, unless it holds no documents. `set` is its training set, if that is in memory. It is
    /// indexed when the library has no file, or its file has changed.
    pub fn load_library(
        &self,
        library: &Library,
        set: Option<&TrainingSet>,
        progress: &dyn Progress,
    ) -> Result<Option<Arc<Index>>, StoreError> {
        let load_index = || match (Index::of_library(library, progress), set) {
            (Ok(None) | Err(_), Some(set)) => Ok(Some(Index::new(library.clone(), set, progress))),
            (index, _) => index,
        };
        self.get_or_load(|| None, load_index)
    }

    fn get_or_load(
        &self,
        get_version: impl FnOnce() -> Option<FileVersion>,
        load_index: impl FnOnce() -> Result<Option<Index>, StoreError> + Send,
    ) -> Result<Option<Arc<Index>>, StoreError> {
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let version = get_version();
        cached.take_if(|(cached_version, _)| *cached_version != version);
        if cached.is_none() {
            *cached = run_on_new_pool(load_index)?.map(|index| (version, Arc::new(index)));
        }
        Ok(cached.as_ref().map(|(_, index)| index.clone()))
    }
}
