//! How well confidences match the observed accuracy.

const BIN_COUNT: usize = 10;

/// Collects confidences, each with whether its prediction was correct.
#[derive(Debug, Clone, Default)]
pub struct Reliability {
    /// For each bin, the sum of the confidences minus the number of correct predictions.
    excess: [f64; BIN_COUNT],
    count: usize,
}

impl Reliability {
    /// Counts one answer.
    pub fn record(&mut self, confidence: f64, is_correct: bool) {
        self.excess[((confidence * BIN_COUNT as f64) as usize).min(BIN_COUNT - 1)] +=
            confidence - f64::from(u8::from(is_correct));
        self.count += 1;
    }

    /// The expected calibration error over ten equal bins, unless nothing was counted.
    ///
    /// ```
    /// # mod textral { pub use textral_core::eval as matching; }
    /// let mut reliability = textral::matching::Reliability::default();
    /// [true, true, true, false].into_iter().for_each(|is_right| reliability.record(0.5, is_right));
    /// assert_eq!(reliability.calibration_error(), Some(0.25));
    /// ```
    pub fn calibration_error(&self) -> Option<f64> {
        (self.count > 0)
            .then(|| self.excess.iter().map(|excess| excess.abs()).sum::<f64>() / self.count as f64)
    }
}
