//! False acceptance and false rejection at every threshold.

/// The outcome for one labelled document.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outcome {
    /// `distance / threshold`.
    pub ratio: f64,
    /// Whether its label is a domain.
    pub is_in_domain: bool,
    /// Whether it has a nearest domain other than its label.
    pub is_misplaced: bool,
}

/// The two errors at one threshold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ErrorRates {
    /// The share of documents accepted that should not be.
    pub false_acceptance: f64,
    /// The share of the domains' documents answered none.
    pub false_rejection: f64,
}

/// The errors as the threshold rises from rejecting every document to accepting every one.
#[derive(Debug, Clone, PartialEq)]
pub struct ErrorCurve {
    /// The start, and then the errors after each distinct `distance / threshold`.
    pub points: Vec<ErrorRates>,
    /// The errors at the library's own threshold.
    pub at_threshold: ErrorRates,
}

impl ErrorCurve {
    /// False acceptance is the number of accepted documents that are `is_error`, divided by `total_count`.
    pub(super) fn new(outcomes: &[Outcome], is_error: impl Fn(&Outcome) -> bool, total_count: usize) -> Self {
        let mut outcomes = outcomes.to_vec();
        outcomes.sort_unstable_by(|a, b| a.ratio.total_cmp(&b.ratio));
        let count_in_domain =
            |outcomes: &[Outcome]| outcomes.iter().filter(|outcome| outcome.is_in_domain).count();
        let in_domain_count = count_in_domain(&outcomes);
        let rates = |accepted: usize, rejected: usize| ErrorRates {
            false_acceptance: accepted as f64 / total_count.max(1) as f64,
            false_rejection: rejected as f64 / in_domain_count.max(1) as f64,
        };
        let (mut accepted, mut rejected) = (0, in_domain_count);
        let mut curve =
            Self { points: vec![rates(accepted, rejected)], at_threshold: rates(accepted, rejected) };
        for ties in outcomes.chunk_by(|a, b| a.ratio == b.ratio) {
            accepted += ties.iter().filter(|outcome| is_error(outcome)).count();
            rejected -= count_in_domain(ties);
            curve.points.push(rates(accepted, rejected));
            if ties[0].ratio < 1.0 {
                curve.at_threshold = rates(accepted, rejected);
            }
        }
        curve
    }

    /// The area over this curve is the area under the ROC curve, with ties counted as half.
    pub(super) fn compute_auroc(&self) -> f64 {
        let strip = |ends: &[ErrorRates]| {
            let width = ends[1].false_acceptance - ends[0].false_acceptance;
            width * (ends[0].false_rejection + ends[1].false_rejection) / 2.0
        };
        1.0 - self.points.windows(2).map(strip).sum::<f64>()
    }
}
