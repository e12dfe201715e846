//! Coverage at each precision, when documents are answered in order of confidence.

/// Collects predictions, each with its confidence and whether it was correct.
#[derive(Debug, Clone, Default)]
pub struct Coverage {
    nearest: Vec<(f64, bool)>,
    document_count: usize,
    /// The number of answered documents, and of correct answers.
    answered_counts: (usize, usize),
}

/// The coverage and precision at one confidence cutoff.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CoveragePoint {
    /// The share of all documents that get a domain.
    pub answered: f64,
    /// The share of those whose domain is correct.
    pub precision: f64,
}

impl Coverage {
    /// Counts one document. One with no nearest domain has no `confidence`.
    pub fn record(&mut self, confidence: Option<f64>, is_correct: bool, is_answered: bool) {
        self.nearest.extend(confidence.map(|confidence| (confidence, is_correct)));
        self.document_count += 1;
        self.answered_counts = (
            self.answered_counts.0 + usize::from(is_answered),
            self.answered_counts.1 + usize::from(is_answered && is_correct),
        );
    }

    fn compute_point(&self, (answered, correct): (usize, usize)) -> CoveragePoint {
        CoveragePoint {
            answered: answered as f64 / self.document_count as f64,
            precision: correct as f64 / answered as f64,
        }
    }

    /// The point of the library's own thresholds. `None` if they reject every document.
    pub fn given(&self) -> Option<CoveragePoint> {
        (self.answered_counts.0 > 0).then(|| self.compute_point(self.answered_counts))
    }

    /// The 95% confidence interval of that point's precision.
    pub fn compute_precision_interval(&self) -> Option<[f64; 2]> {
        super::metrics::compute_interval(self.answered_counts.1, self.answered_counts.0)
    }

    /// A point for each confidence cutoff, in descending order of confidence.
    pub fn curve(&self) -> Vec<CoveragePoint> {
        let (mut sorted, mut counts) = (self.nearest.clone(), (0, 0));
        sorted.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let points = sorted.chunk_by(|a, b| a.0 == b.0).map(|ties| {
            counts =
                (counts.0 + ties.len(), counts.1 + ties.iter().filter(|(_, is_correct)| *is_correct).count());
            self.compute_point(counts)
        });
        points.collect()
    }

    /// The maximum coverage of any cutoff that reaches `precision`. `None` if no prediction has a confidence.
    ///
    /// ```
    /// # mod textral { pub use textral_core::eval as matching; }
    /// let mut coverage = textral::matching::Coverage::default();
    /// for (confidence, is_right) in [(0.9, true), (0.8, true), (0.7, false), (0.6, true)] {
    ///     coverage.record(Some(confidence), is_right, true);
    /// }
    /// assert_eq!((coverage.answered_at(0.9), coverage.answered_at(0.75)), (Some(0.5), Some(1.0)));
    /// ```
    pub fn answered_at(&self, precision: f64) -> Option<f64> {
        let best = self.curve().into_iter().rfind(|point| point.precision >= precision);
        (!self.nearest.is_empty()).then(|| best.map_or(0.0, |point| point.answered))
    }
}
