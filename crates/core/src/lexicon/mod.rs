//! The lexicon: a text's terms, and each term's weight and entropy in each class.

mod bag;
mod counter;
mod evidence;
mod extractor;
mod key_counts;
mod paper;
mod rows;
mod term_counts;
mod vector;
mod vocabulary;
mod weights;

use std::sync::{Arc, LazyLock};

pub use bag::Bag;
pub(crate) use counter::Occurrences;
pub(crate) use evidence::Evidence;
pub use evidence::TextStats;
pub(crate) use extractor::{Extractor, Subwords};
pub(crate) use key_counts::KeyCounts;
pub(crate) use paper::KnownWords;
pub(crate) use rows::{Feature, Features};
pub use rows::{RowIndex, RowTable};
pub(crate) use term_counts::TermCounts;
pub use term_counts::TermFreq;
pub(crate) use vector::sum_embeddings;
pub use vector::{PositionBoost, compute_unit_vector};
pub(crate) use vocabulary::PREFETCH_DISTANCE;
pub use vocabulary::{TermId, Vocabulary};
pub use weights::{Entry, TermInfo, Weights};

/// The terms that a library knows, with their weights.
#[derive(Debug, Clone, Default)]
pub struct Lexicon {
    pub vocabulary: Vocabulary,
    pub weights: Weights,
}

/// A lexicon that is decoded on first use. Classifying under `carriers` needs only the [`RowTable`].
pub type LazyLexicon = Arc<LazyLock<Lexicon, Box<dyn FnOnce() -> Lexicon + Send>>>;

impl Lexicon {
    /// `decode` must not use the thread pool, whose other tasks may be waiting for its result.
    pub fn defer(decode: impl FnOnce() -> Self + Send + 'static) -> LazyLexicon {
        Arc::new(LazyLock::new(Box::new(decode)))
    }

    /// Keeps the terms that have weights, sorted. In insertion order they would reproduce the training texts.
    pub fn new(all_terms: &Vocabulary, weights: &Weights) -> Self {
        // Under `paper` most words have only an IDF, which keywords and comparisons use.
        let has_idf = |row: &TermInfo| row.idf > 0.0 && row.idf < 0.99 * weights.unknown_idf;
        let known = (0..).zip(&weights.rows).filter(|(_, row)| row.is_known() || has_idf(row));
        let known = all_terms.sort_terms(known.map(|(id, _)| id).collect());
        let (vocabulary, weights) = rayon::join(|| all_terms.select(&known), || weights.select(&known));
        Self { vocabulary, weights }
    }

    /// A normalised word's IDF. An unknown word counts as the rarest.
    pub fn idf(&self, word: &str) -> f32 {
        /// An unknown number gets the IDF of a common word.
        const NUMBER_IDF: f32 = 1.0;
        match self.vocabulary.find_id(word).map(|term| self.weights.rows[term as usize].idf) {
            Some(idf) if idf > 0.0 => idf,
            _ if word.contains(char::is_alphabetic) => self.weights.unknown_idf,
            _ => NUMBER_IDF,
        }
    }
}
