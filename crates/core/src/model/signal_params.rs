//! The constants of the steps from a text's terms to its signal.

use serde::{Deserialize, Serialize};

use crate::lexicon::PositionBoost;

/// The constants that a library's weights and thresholds were fitted with.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SignalParams {
    pub position_boost: PositionBoost,
    /// An unknown word's weight in the norm of the term vector. At 0, one known word would fill the vector.
    pub unknown_word_weight: f32,
    /// How much a word that only the embedding table has counts towards a text's coverage.
    pub embedded_coverage: f32,
    /// The factor on the embedding of a text in an unseen language, where no term adds to the score.
    pub cross_lingual_gain: f32,
    pub floor: FloorParams,
}

/// The noise floor is a falling logistic curve over the logarithm of a text's signal-to-noise ratio.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FloorParams {
    /// The signal is the softplus of the best score, so that negative scores still differ.
    pub softplus_beta: f32,
    /// The noise power of a text with no unknown word.
    pub base_noise: f32,
    /// The ratio at which the floor has half of `max_height`.
    pub midpoint: f32,
    pub exponent: f32,
    pub max_height: f32,
}

/// The ratio of a text's unknown part to its known part.
pub(crate) fn compute_unknown_ratio(coverage: f32) -> f32 {
    (1.0 - coverage) / coverage.max(1e-3)
}

impl FloorParams {
    pub fn compute_strength(&self, best_score: f32) -> f32 {
        ((self.softplus_beta * best_score).min(80.0).exp().ln_1p() / self.softplus_beta).max(1e-6)
    }

    pub fn compute_height(&self, strength: f32, coverage: f32) -> f32 {
        let noise = (self.base_noise + compute_unknown_ratio(coverage)).sqrt();
        self.max_height / (1.0 + (strength / noise / self.midpoint).powf(self.exponent))
    }
}
