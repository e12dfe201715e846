//! Word embeddings, in one space for Chinese and English.
//!
//! `meaning/README.md` describes how the table is made.

mod table;
mod vector;

pub use table::TABLE_VERSION;
pub(crate) use table::{WordVector, for_each_vector};
pub use vector::{DIMENSIONS, Vector};
pub(crate) use vector::{
    ZERO, add_scaled, dot, for_each_dot_product, normalize_vector, scale_vector, sum_words,
};

/// A normalised word's unit embedding. An out-of-vocabulary word gets that of its pieces.
pub fn embed_word(word: &str) -> Option<Vector> {
    let mut subwords = Vec::new();
    for_each_vector(word, crate::text::Key::from_term(word), |subword| subwords.push(subword));
    (!subwords.is_empty())
        .then(|| normalize_vector(sum_words(subwords.into_iter().map(|subword| (subword, 1.0)))))
}
