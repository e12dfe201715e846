//! The confidence cutoff that guarantees a precision.

use serde::{Deserialize, Serialize};
use textral_common::error_codes;

use crate::model::tuning::TUNING;
use crate::util::compute_wilson_interval;

/// The most cutoffs that a library stores.
const MAX_CUTOFF_COUNT: usize = 250;

/// Why a library can't guarantee a precision.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PrecisionError {
    /// It is not a fraction.
    #[error("the precision must be above 0 and below 1, such as 0.95, not {0}")]
    OutOfRange(f64),
    /// The library has no held-out predictions.
    #[error(
        "the library can't promise any precision, since no labelled document has checked its answers: \
         build one with the carriers method from about 100 labelled examples, of two domains or with a background"
    )]
    Unchecked,
    /// No cutoff has a lower confidence bound that reaches the precision.
    #[error(
        "the library can't promise a precision of {asked}: its {documents} held-out documents reach {best} at most, \
         with {:.0}% of them answered. About {missing_label_count} more labels may do", 100.0 * .answered
    )]
    #[non_exhaustive]
    OutOfReach {
        /// The requested precision.
        asked: f64,
        /// The highest that it can guarantee.
        best: f64,
        /// The coverage at that precision.
        answered: f64,
        /// The number of held-out documents.
        documents: usize,
        /// An estimate of the further labelled documents that the requested precision needs.
        missing_label_count: usize,
    },
}

/// A confidence, the number of held-out documents that reach it, and the number of those that are correct.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Cutoff(f32, u32, f32);

impl Cutoff {
    fn compute_lower_bound(&self) -> f64 {
        compute_wilson_interval(self.2.into(), self.1.into(), TUNING.guarantee_z_score)[0]
    }

    /// The factor on the sample size at which the lower bound would reach `precision`, at the same error rate.
    fn compute_growth_factor(&self, precision: f64) -> Option<f64> {
        let excess = f64::from(self.2) / f64::from(self.1) - precision;
        let required_count = precision * (1.0 - precision) * (TUNING.guarantee_z_score / excess).powi(2);
        (excess > 0.0).then(|| required_count / f64::from(self.1))
    }
}

/// Cutoffs in descending order of confidence.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PrecisionCurve(Vec<Cutoff>);

impl PrecisionCurve {
    /// Each prediction is a confidence, and the probability that it was correct.
    pub fn new(mut predictions: Vec<(f64, f64)>) -> Self {
        predictions.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut cutoffs, mut correct_count) = (Vec::<Cutoff>::new(), 0.0);
        let step = predictions.len().div_ceil(MAX_CUTOFF_COUNT);
        for (index, &(confidence, probability)) in predictions.iter().enumerate() {
            correct_count += probability;
            let is_due = index + 1 >= cutoffs.last().map_or(0, |last| last.1 as usize) + step;
            if predictions.get(index + 1).is_none_or(|next| is_due && next.0 < confidence) {
                cutoffs.push(Cutoff(confidence as f32, index as u32 + 1, correct_count as f32));
            }
        }
        Self(cutoffs)
    }

    /// The lowest cutoff at which the lower confidence bound of the precision reaches `precision`.
    pub fn find_min_confidence(&self, precision: f64) -> Result<f64, PrecisionError> {
        if let Some(cutoff) = self.0.iter().rfind(|cutoff| cutoff.compute_lower_bound() >= precision) {
            return Ok(cutoff.0.into());
        }
        let best = self.0.iter().max_by(|a, b| a.compute_lower_bound().total_cmp(&b.compute_lower_bound()));
        let (best, last) = best.zip(self.0.last()).ok_or(PrecisionError::Unchecked)?;
        // The fallback assumes that only the most confident document's share of the sample is free of errors.
        let growth_factors = self.0.iter().filter_map(|cutoff| cutoff.compute_growth_factor(precision));
        let growth_factor =
            growth_factors.reduce(f64::min).or(Cutoff(1.0, 1, 1.0).compute_growth_factor(precision));
        let missing_label_count = (growth_factor.unwrap_or(1.0) - 1.0) * f64::from(last.1);
        Err(PrecisionError::OutOfReach {
            asked: precision,
            best: (1000.0 * best.compute_lower_bound()).floor() / 1000.0,
            answered: f64::from(best.1) / f64::from(last.1),
            documents: last.1 as usize,
            missing_label_count: (missing_label_count.ceil() as usize).max(1).saturating_add(9) / 10 * 10,
        })
    }
}

error_codes!(PrecisionError {
    Self::OutOfRange(value) => "invalid_precision" { value: value },
    Self::Unchecked => "precision_not_calibrated",
    Self::OutOfReach { asked, best, answered, documents, missing_label_count } => "precision_unreachable" { precision: asked, max_precision: best, coverage: answered, document_count: documents, missing_label_count: missing_label_count },
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_labels_at_the_same_error_rate_end_the_refusal() {
        let create_curve = |count: usize, accuracy| PrecisionCurve::new(vec![(0.5, accuracy); count]);
        for (count, accuracy, precision) in
            [(5, 1.0, 0.9), (40, 0.93, 0.9), (200, 0.96, 0.95), (30, 1.0, 0.99)]
        {
            let Err(PrecisionError::OutOfReach { missing_label_count, .. }) =
                create_curve(count, accuracy).find_min_confidence(precision)
            else {
                panic!("expected a refusal with {count} documents");
            };
            let is_guaranteed = |count| create_curve(count, accuracy).find_min_confidence(precision).is_ok();
            assert!(
                is_guaranteed(count + missing_label_count)
                    && !is_guaranteed(count + missing_label_count - 10)
            );
        }
    }
}
