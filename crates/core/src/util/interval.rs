//! Confidence intervals.

/// Wilson's score interval of a binomial proportion, with a half-width of `z_score` standard errors.
pub fn compute_wilson_interval(success_count: f64, trial_count: f64, z_score: f64) -> [f64; 2] {
    let squared = z_score * z_score;
    let centre = success_count + squared / 2.0;
    let radius = z_score * (success_count * (1.0 - success_count / trial_count) + squared / 4.0).sqrt();
    [centre - radius, centre + radius].map(|bound| (bound / (trial_count + squared)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The examples of Newcombe (1998), table I.
    #[test]
    fn interval_matches_published_values() {
        for (successes, trials, expected) in [(81.0, 263.0, [0.2553, 0.3662]), (0.0, 20.0, [0.0, 0.1611])] {
            let actual = compute_wilson_interval(successes, trials, 1.96);
            assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{actual:?}");
        }
    }
}
