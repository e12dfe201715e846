//! Word-based measures of two texts.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use ndarray::Array1;
use textral_common::error_codes;
use xxhash_rust::xxh3::xxh3_64;

/// Distinct words, each with its weight.
pub(super) type WeightedWords<'a> = Vec<(&'a str, f64)>;

/// A file of synonyms or word vectors could not be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct WordFileError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong.
    pub cause: String,
}

impl WordFileError {
    pub(super) fn new(path: &Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

fn dot<Word: AsRef<str>>(a: &[(Word, f64)], b: &[(Word, f64)]) -> f64 {
    let b: HashMap<&str, f64> = b.iter().map(|(word, weight)| (word.as_ref(), *weight)).collect();
    let mut products: Vec<f64> =
        a.iter().filter_map(|(word, weight)| Some(weight * b.get(word.as_ref())?)).collect();
    // The same sum, to the last bit, whichever text is first.
    products.sort_by(f64::total_cmp);
    products.into_iter().fold(0.0, |sum, product| sum + product)
}

pub(super) fn compute_cosine([a, b]: &[WeightedWords; 2]) -> f64 {
    (dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).min(1.0)
}

/// Each bit is the weighted vote of that bit of the words' hashes.
pub(super) fn compute_simhash(words: &WeightedWords) -> u64 {
    let mut votes = [0.0; 64];
    for (word, weight) in words {
        let hash = xxh3_64(word.as_bytes());
        (0..64).for_each(|bit| votes[bit] += if hash >> bit & 1 == 1 { *weight } else { -weight });
    }
    (0..64).map(|bit| u64::from(votes[bit] > 0.0) << bit).sum()
}

/// A text's representation for the soft cosine. Word similarity is the cosine of the embeddings, so the sum over all
/// word pairs is a product of two embedding sums.
pub(super) struct TextEmbedding {
    /// Absent if no word has a vector.
    pub sum: Option<Array1<f32>>,
    /// The words with no vector, each of which is similar only to itself.
    pub unembedded_words: Vec<(String, f64)>,
}

impl TextEmbedding {
    /// The vectors have unit length.
    pub fn new(words: &[(&str, f64)], vector: impl Fn(&str) -> Option<Array1<f32>>) -> Self {
        let (mut sum, mut unembedded_words) = (None, Vec::new());
        for &(word, weight) in words {
            match vector(word) {
                Some(vector) => {
                    sum.get_or_insert_with(|| Array1::zeros(vector.len())).scaled_add(weight as f32, &vector)
                }
                None => unembedded_words.push((word.to_owned(), weight)),
            }
        }
        Self { sum, unembedded_words }
    }

    fn dot(&self, other: &Self) -> f64 {
        let sums = self.sum.as_ref().zip(other.sum.as_ref());
        sums.map_or(0.0, |(a, b)| a.dot(b).into()) + dot(&self.unembedded_words, &other.unembedded_words)
    }

    pub fn compute_length(&self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn compute_soft_cosine(&self, other: &Self) -> f64 {
        (self.dot(other) / (self.dot(self) * other.dot(other)).sqrt().max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0)
    }
}

/// `vector` at unit length, or `None` if its length is at most `min_length`.
pub(super) fn normalize_vector(vector: Array1<f32>, min_length: f32) -> Option<Array1<f32>> {
    let length = vector.dot(&vector).sqrt();
    (length > min_length).then(|| vector / length)
}

pub(super) fn get_built_in_vector(word: &str) -> Option<Array1<f32>> {
    textral_core::embedding::embed_word(word).map(|vector| Array1::from(vector.to_vec()))
}

error_codes!(WordFileError {
    Self { path, cause } => "invalid_word_file" { location: path.to_string_lossy(), cause: cause },
});
