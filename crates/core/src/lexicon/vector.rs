//! A text's TF-IDF vector and its embedding.

use serde::{Deserialize, Serialize};

use super::term_counts::TermFreq;
use super::vocabulary::TermId;
use crate::embedding::{Vector, WordVector, sum_words};

/// How much more an early term counts than a late one. Titles and first sentences name the subject.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PositionBoost {
    /// The first word's factor is `1 + boost`.
    pub boost: f32,
    /// The word position at which the boost is halved.
    pub words: f32,
}

impl PositionBoost {
    pub const NONE: Self = Self { boost: 0.0, words: 1.0 };

    /// The factor for a term whose first occurrence is at `position`.
    #[inline]
    pub fn get_factor(self, position: impl Into<u32>) -> f32 {
        1.0 + self.boost * self.words / (self.words + position.into() as f32)
    }
}

/// `(1 + ln count) · boost · scale` for each term, scaled to unit length unless all are zero.
#[inline]
pub fn compute_unit_vector(
    terms: &[TermFreq],
    scales: impl Iterator<Item = f32>,
    position_boost: PositionBoost,
) -> Vec<(TermId, f32)> {
    let mut squares = 0.0;
    let vector = terms.iter().zip(scales).map(|(count, scale)| {
        let value = count.log_frequency() * position_boost.get_factor(count.first) * scale;
        squares += value * value;
        (count.term, value)
    });
    let mut vector: Vec<_> = vector.collect();
    let factor = if squares > 0.0 { squares.sqrt().recip() } else { 0.0 };
    vector.iter_mut().for_each(|(_, value)| *value *= factor);
    vector
}

/// The sum of `(1 + ln count) · boost · vector` over the words.
pub(crate) fn sum_embeddings(words: &[TermFreq<WordVector>], position_boost: PositionBoost) -> Vector {
    sum_words(
        words.iter().map(|word| (word.term, word.log_frequency() * position_boost.get_factor(word.first))),
    )
}
