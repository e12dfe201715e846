//! Logistic regression with a normal prior.

use linfa_linalg::cholesky::SolveC;
use ndarray::{Array2, aview1};

const MAX_ITERATIONS: usize = 50;
const TOLERANCE: f64 = 1e-4;
/// Far from the optimum, a full Newton step overshoots.
const MAX_STEP: f64 = 1.0;

pub(super) struct Observation<const N: usize> {
    pub features: [f64; N],
    /// A fixed addition to the log odds.
    pub offset: f64,
    pub is_positive: bool,
}

pub(super) fn compute_log_odds<const N: usize>(coefficients: &[f64; N], features: &[f64; N]) -> f64 {
    aview1(coefficients).dot(&aview1(features))
}

pub(super) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The maximum a posteriori coefficients, by Fisher scoring. A true positive is observed as one with the probability
/// `label_frequency`, as in learning from positive and unlabelled data (Elkan and Noto, 2008).
pub(super) fn fit_logistic<const N: usize>(
    observations: &[Observation<N>],
    prior_means: [f64; N],
    prior_precision: f64,
    label_frequency: f64,
) -> [f64; N] {
    let mut coefficients = prior_means;
    for _ in 0..MAX_ITERATIONS {
        let mut gradient = Array2::from_shape_fn((N, 1), |(row, _)| {
            prior_precision * (prior_means[row] - coefficients[row])
        });
        let mut information = Array2::eye(N) * prior_precision;
        for Observation { features, offset, is_positive } in observations {
            let probability = sigmoid(offset + compute_log_odds(&coefficients, features));
            let expected = label_frequency * probability;
            let factor = (1.0 - probability) / (1.0 - expected).max(f64::EPSILON);
            for row in 0..N {
                gradient[[row, 0]] += (f64::from(*is_positive) - expected) * factor * features[row];
                for column in 0..N {
                    information[[row, column]] +=
                        expected * (1.0 - probability) * factor * features[row] * features[column];
                }
            }
        }
        let Ok(steps) = information.solvec(&gradient) else { break };
        let step_length = steps.fold(0.0, |max, step| step.abs().max(max));
        let damping = (MAX_STEP / step_length).min(1.0);
        coefficients.iter_mut().zip(steps).for_each(|(value, step)| *value += damping * step);
        if step_length < TOLERANCE {
            break;
        }
    }
    coefficients
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fit_recovers_the_coefficients_and_keeps_the_prior_without_data() {
        let (expected, mut random) = ([0.5, -2.0], fastrand::Rng::with_seed(1));
        for label_frequency in [1.0, 0.6] {
            let observations = Vec::from_iter((0..20_000).map(|_| {
                let features = [1.0, 6.0 * random.f64() - 3.0];
                let probability = label_frequency * sigmoid(1.0 + compute_log_odds(&expected, &features));
                Observation { features, offset: 1.0, is_positive: random.f64() < probability }
            }));
            let actual = fit_logistic(&observations, [0.0; 2], 1.0, label_frequency);
            assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.2), "{actual:?}");
        }
        assert_eq!(fit_logistic(&[], expected, 1.0, 1.0), expected);
    }
}
