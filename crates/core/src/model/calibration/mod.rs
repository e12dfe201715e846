//! Confidence, thresholds and precision cutoffs from out-of-fold predictions.

mod confidence;
mod distances;
mod nearest;
mod precision;
mod thresholds;

use serde::{Deserialize, Serialize};

pub use confidence::ConfidenceCurve;
pub(crate) use distances::EXCERPT_WORD_COUNT;
use distances::sort_distances;
pub use nearest::Nearest;
pub use precision::{PrecisionCurve, PrecisionError};
pub(crate) use thresholds::Thresholds;

/// The data that a library's confidence and thresholds come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Basis {
    /// Its own labelled documents, each classified by weights that were trained without it.
    HeldOut,
    /// Its unlabelled documents set the thresholds. The confidence is the built-in prior.
    Unlabelled,
    /// Both are the built-in priors.
    Simulated,
}

/// The out-of-fold prediction for one of a domain's documents. It is stored as an array.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(from = "(usize, usize, f32, f32)", into = "(usize, usize, f32, f32)")]
pub struct Record {
    pub label: usize,
    pub nearest: usize,
    pub distance: f32,
    pub word_count: f32,
}

impl From<(usize, usize, f32, f32)> for Record {
    fn from((label, nearest, distance, word_count): (usize, usize, f32, f32)) -> Self {
        Self { label, nearest, distance, word_count }
    }
}

impl From<Record> for (usize, usize, f32, f32) {
    fn from(Record { label, nearest, distance, word_count }: Record) -> Self {
        (label, nearest, distance, word_count)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Calibration {
    pub records: Vec<Record>,
    /// A sample of the distances to expect where `records` has too few.
    pub prior: Vec<f32>,
    /// The same for texts in an unseen language.
    pub cross_lingual: Vec<f32>,
    /// The distances of held-out excerpts.
    pub excerpts: Vec<f32>,
    /// The word count that nine in ten of the documents reach.
    pub full_length: f32,
    /// These two are `None` under `paper`.
    pub basis: Option<Basis>,
    pub confidence: Option<ConfidenceCurve>,
    pub precision: PrecisionCurve,
}

impl Calibration {
    /// `held_out` has each document's class and its prediction. The class `domain_count` is the background.
    pub fn fit(held_out: &[(usize, Nearest)], domain_count: usize, is_self_trained: bool) -> Self {
        let records =
            held_out.iter().filter(|(class, _)| *class < domain_count).map(|&(label, nearest)| Record {
                label,
                nearest: nearest.domain,
                distance: nearest.distance as f32,
                word_count: nearest.stats.word_count,
            });
        let records = Vec::from_iter(records);
        let distances = sort_distances(records.iter().map(|record| record.distance));
        let label_frequency = estimate_label_frequency(held_out, &distances);
        // A lone domain with no background has no errors to fit, and so backs no guarantee.
        let has_only_positives = domain_count == 1 && !records.is_empty() && records.len() == held_out.len();
        let curve = match has_only_positives {
            true => ConfidenceCurve::from_positives(&distances),
            false => ConfidenceCurve::fit(held_out, domain_count, label_frequency, is_self_trained),
        };
        let predictions = held_out.iter().filter(|_| !has_only_positives).map(|(class, nearest)| {
            let confidence = curve.compute_confidence(nearest);
            // The probability that a background document is in its nearest domain, and only lacks the label.
            let posterior =
                confidence * (1.0 - label_frequency) / (1.0 - confidence * label_frequency).max(1e-9);
            (confidence, if *class < domain_count { f64::from(*class == nearest.domain) } else { posterior })
        });
        Self {
            basis: Some(if records.is_empty() { Basis::Simulated } else { Basis::HeldOut }),
            precision: PrecisionCurve::new(predictions.collect()),
            confidence: Some(curve),
            records,
            ..Self::default()
        }
    }

    /// The probability that the nearest domain is correct.
    pub fn compute_confidence(&self, nearest: &Nearest) -> Option<f64> {
        Some(self.confidence.as_ref()?.compute_confidence(nearest))
    }

    /// Whether a stored calibration can be used with this many domains.
    pub fn is_valid(&self, domain_count: usize) -> bool {
        self.records.iter().all(|record| record.label.max(record.nearest) < domain_count)
    }
}

/// The fraction of the domains' documents that have a label. A background is unlabelled rather than negative, so it may
/// hold the others. The estimate uses the documents that are nearer than the median of the sorted
/// `distances` of the labelled ones.
fn estimate_label_frequency(held_out: &[(usize, Nearest)], distances: &[f32]) -> f64 {
    let median = distances.get(distances.len() / 2).copied().unwrap_or(0.0);
    let near_count = held_out.iter().filter(|(_, nearest)| nearest.distance as f32 <= median).count();
    distances.partition_point(|&distance| distance <= median).max(1) as f64 / near_count.max(1) as f64
}
