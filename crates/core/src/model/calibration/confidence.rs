//! The probability that the nearest domain is correct: a logistic curve over the distance and the margin.

use serde::{Deserialize, Serialize};

use super::distances::FLAT_DISTANCE;
use super::nearest::Nearest;
use crate::model::logistic::{Observation, compute_log_odds, fit_logistic, sigmoid};
use crate::model::tuning::TUNING;

/// Keeps the logarithm of a tie's margin finite.
const MIN_MARGIN: f64 = 0.01;

/// Keeps the curve from becoming a step if all distances are equal.
const MIN_SPREAD: f64 = 0.1;

/// The coefficients of 1, `distance − 1` and `ln margin` in the log odds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ConfidenceCurve(pub [f64; 3]);

fn compute_features(nearest: &Nearest) -> [f64; 3] {
    // A lone domain's runner-up is pure noise.
    let margin = nearest.margin.unwrap_or(FLAT_DISTANCE - nearest.distance).max(0.0);
    [1.0, nearest.distance - 1.0, (margin + MIN_MARGIN).ln()]
}

impl ConfidenceCurve {
    /// `held_out` has each document's class and its prediction.
    pub fn fit(
        held_out: &[(usize, Nearest)],
        domain_count: usize,
        label_frequency: f64,
        is_self_trained: bool,
    ) -> Self {
        let observations = Vec::from_iter(held_out.iter().map(|(class, nearest)| Observation {
            features: compute_features(nearest),
            offset: 0.0,
            is_positive: *class == nearest.domain,
        }));
        let mut prior_means = TUNING.confidence_prior;
        prior_means[0] -= TUNING.confidence_prior_decline * (domain_count as f64).ln();
        let prior_means =
            prior_means.map(|mean| if is_self_trained { TUNING.self_training_discount * mean } else { mean });
        Self(fit_logistic(&observations, prior_means, 1.0, label_frequency))
    }

    /// A curve of typicality, from the sorted distances of a domain's own documents. It gives 0.9 at their median, and
    /// 0.5 at their 90th percentile.
    pub fn from_positives(distances: &[f32]) -> Self {
        let [median, upper] = [5, 9].map(|decile| f64::from(distances[distances.len() * decile / 10]));
        let slope = -9.0_f64.ln() / (upper - median).max(MIN_SPREAD);
        Self([9.0_f64.ln() + slope * (1.0 - median), slope, 0.0])
    }

    pub fn compute_confidence(&self, nearest: &Nearest) -> f64 {
        sigmoid(compute_log_odds(&self.0, &compute_features(nearest)))
    }

    /// A distance that `nearest` is under exactly if its confidence is over `min_confidence`. It is where the curve
    /// reaches that value at this margin, if the curve falls with the distance.
    pub fn find_max_distance(&self, min_confidence: f64, nearest: &Nearest) -> f64 {
        let min_log_odds = (min_confidence / (1.0 - min_confidence)).ln();
        let excess = compute_log_odds(&self.0, &compute_features(nearest)) - min_log_odds;
        nearest.distance + excess / self.0[1].abs().max(f64::EPSILON)
    }
}
