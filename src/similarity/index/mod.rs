//! The index for searching a library's documents.

mod cache;
mod contents;
mod embeddings;
mod latent;
mod parts;
mod search;

use std::path::Path;
use std::sync::OnceLock;

use ndarray::Array1;
use textral_core::Progress;
use textral_core::dataset::TrainingSet;
use textral_core::embedding::DIMENSIONS;
use textral_core::text::NormalText;
use textral_store::{Origin, Snapshot, StoreError};

use super::words::{get_built_in_vector, normalize_vector};
use crate::library::Library;
use contents::Contents;
use embeddings::DocumentEmbeddings;

pub use cache::IndexCache;
pub use search::{Neighbour, Search, SearchMeasure};

/// A shorter projection of a unit vector is rounding error.
const MIN_PROJECTION: f32 = 1e-3;

/// A library, with its documents made ready to search.
///
/// ```no_run
/// use textral::similarity::{Index, SearchMeasure};
///
/// let mut index = Index::open("my.library", &())?;
/// index.save(|| eprintln!("Waiting for another writer."))?;
/// for found in index.search(SearchMeasure::Cosine)?.nearest("interest rates", 10)? {
///     println!("{} {}", found.id, found.score);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Index {
    library: Library,
    contents: Contents,
    /// The file that does not hold this index yet.
    unsaved: Option<Origin>,
    embeddings: OnceLock<DocumentEmbeddings>,
}

impl Index {
    /// Indexes the documents that a library was built from, in memory.
    pub fn new(library: Library, set: &TrainingSet, progress: &dyn Progress) -> Self {
        let contents = Contents::build(&library, set, progress);
        Self::from_contents(library, contents)
    }

    fn from_contents(library: Library, contents: Contents) -> Self {
        Self { library, contents, unsaved: None, embeddings: OnceLock::new() }
    }

    /// Loads a library file and its index. If that is missing or stale, it is built in memory.
    pub fn open(path: impl AsRef<Path>, progress: &dyn Progress) -> Result<Self, StoreError> {
        let file = Snapshot::open(path.as_ref())?;
        Self::from_file(Library::from(file.read_model()?), file, progress)
    }

    /// Like [`Self::open`], for an open library. It fails if the file has changed since.
    pub fn of_library(library: &Library, progress: &dyn Progress) -> Result<Option<Self>, StoreError> {
        library.open_snapshot()?.map(|file| Self::from_file(library.clone(), file, progress)).transpose()
    }

    fn from_file(library: Library, file: Snapshot, progress: &dyn Progress) -> Result<Self, StoreError> {
        Ok(match file.read_index().and_then(|parts| Contents::decode(parts, &library)) {
            Some(contents) => Self::from_contents(library, contents),
            None => {
                let index = Self::new(library, &file.read_training_set()?, progress);
                Self { unsaved: Some(file.origin), ..index }
            }
        })
    }

    /// Whether [`Self::open`] had to build it, and it has not been saved since.
    pub fn is_unsaved(&self) -> bool {
        self.unsaved.is_some()
    }

    /// Atomically adds an unsaved index to its library's file. If another writer holds the lock, it calls `on_wait` and
    /// waits.
    pub fn save(&mut self, on_wait: impl FnOnce()) -> Result<(), StoreError> {
        self.unsaved.as_ref().map_or(Ok(()), |file| file.save_index(self.contents.encode(), on_wait))?;
        self.unsaved = None;
        Ok(())
    }

    /// The library whose documents these are.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The number of documents, with copies and the background.
    pub fn documents(&self) -> usize {
        self.contents.documents.len()
    }

    /// The number of different terms in them.
    pub fn terms(&self) -> usize {
        self.contents.space.terms.len()
    }

    /// The number of dimensions of the latent space.
    pub fn dimensions(&self) -> usize {
        self.contents.latent.rank()
    }

    /// Whether any of the documents has this normalised word.
    pub fn has_word(&self, word: &str) -> bool {
        self.contents.space.terms.find_id(word).is_some()
    }

    fn compute_cosines(&self, text: &NormalText) -> Vec<f32> {
        let Contents { space, postings, .. } = &self.contents;
        postings.compute_products(&space.to_known_vector(&space.weigh(&space.create_bag(text))))
    }

    pub(super) fn compute_latent_direction(&self, text: &NormalText) -> Option<Array1<f32>> {
        normalize_vector(self.contents.latent.project(&self.compute_cosines(text)), MIN_PROJECTION)
    }

    /// The documents' sums of the built-in word vectors.
    fn get_embeddings(&self) -> &DocumentEmbeddings {
        self.embeddings
            .get_or_init(|| DocumentEmbeddings::new(&self.contents, DIMENSIONS, get_built_in_vector))
    }
}
