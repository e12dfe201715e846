//! Decides which domains apply to a document besides its nearest, by a logistic regression on their lines.

use serde::{Deserialize, Serialize};

use super::logistic::{Observation, compute_log_odds, fit_logistic, sigmoid};
use super::tuning::TUNING;

const FEATURE_COUNT: usize = 6;
/// The coefficients and the offsets are fitted in turn, this many times.
const ROUND_COUNT: usize = 3;

/// A domain that has a line in a document's spectrum, and is not the nearest.
pub struct LabelCandidate {
    pub domain: usize,
    pub distance: f64,
    /// The first two are 1 and the line's relative height.
    pub features: [f64; FEATURE_COUNT],
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LabelRule {
    coefficients: [f64; FEATURE_COUNT],
    /// Each domain's addition to the log odds, with a standard normal prior.
    offsets: Vec<f32>,
}

impl LabelRule {
    /// Each case is a held-out candidate, and whether its domain is one of the document's labels.
    pub fn fit(cases: &[(LabelCandidate, bool)], domain_count: usize) -> Self {
        let prior_means = std::array::from_fn(|index| TUNING.label_prior.get(index).copied().unwrap_or(0.0));
        let mut rule = Self { coefficients: prior_means, offsets: vec![0.0; domain_count] };
        for _ in 0..ROUND_COUNT {
            let observations = Vec::from_iter(cases.iter().map(|(candidate, applies)| Observation {
                features: candidate.features,
                offset: rule.offsets[candidate.domain].into(),
                is_positive: *applies,
            }));
            rule.coefficients = fit_logistic(&observations, prior_means, TUNING.label_prior_precision, 1.0);

            let mut by_domain = Vec::from_iter((0..domain_count).map(|_| Vec::new()));
            for (candidate, applies) in cases {
                let offset = compute_log_odds(&rule.coefficients, &candidate.features);
                by_domain[candidate.domain].push(Observation {
                    features: [1.0],
                    offset,
                    is_positive: *applies,
                });
            }
            rule.offsets =
                by_domain.iter().map(|cases| fit_logistic(cases, [0.0], 1.0, 1.0)[0] as f32).collect();
        }
        rule
    }

    pub fn applies(&self, candidate: &LabelCandidate) -> bool {
        let offset = self.offsets.get(candidate.domain).map_or(0.0, |&offset| offset.into());
        sigmoid(offset + compute_log_odds(&self.coefficients, &candidate.features))
            >= TUNING.min_label_probability
    }
}
