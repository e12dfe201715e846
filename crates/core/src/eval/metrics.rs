//! Accuracy, F1 and error rates from verdicts on labelled documents.

use std::collections::HashMap;
use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2};
use serde::Serialize;

use super::error_curve::{ErrorCurve, Outcome};
use crate::matching::Verdict;
use crate::text::label_key;
use crate::util::compute_wilson_interval;

/// Intervals have 95% confidence.
const INTERVAL_Z_SCORE: f64 = 1.96;

/// A library's metrics. Each is a fraction, or `None` where it does not apply.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Metrics {
    /// The number of documents scored.
    pub documents: usize,
    /// Of the documents whose label is a domain, the share whose nearest domain is that one. `None` for a library with
    /// one domain.
    pub accuracy: Option<f64>,
    /// The mean of the domains' `nearest_f1`.
    pub macro_f1: Option<f64>,
    /// Of the documents whose label is a domain, the share answered none.
    pub false_rejection: Option<f64>,
    /// Of the other documents, the share given a domain.
    pub false_acceptance: Option<f64>,
    /// Of all documents, the share with the correct answer: their domain, or none if they have none.
    pub decision_accuracy: Option<f64>,
    /// The probability that an in-domain document has a lower `distance / threshold` than an out-of-domain one.
    pub auroc: Option<f64>,
    /// The metrics of each domain.
    pub domains: Vec<DomainMetrics>,
    /// The 95% confidence interval of `accuracy`.
    #[serde(skip)]
    pub accuracy_interval: Option<[f64; 2]>,
}

/// One domain's metrics.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct DomainMetrics {
    /// The domain's name.
    pub domain: String,
    /// The number of documents with this label.
    pub documents: usize,
    /// Of all documents given this domain, the share with its label.
    pub precision: Option<f64>,
    /// Of the documents with this label, the share given this domain. None counts as a miss.
    pub recall: Option<f64>,
    /// The F1 of the nearest domain, whatever the threshold, over documents whose label is a domain.
    pub nearest_f1: Option<f64>,
    /// The 95% confidence interval of `precision`.
    #[serde(skip)]
    pub precision_interval: Option<[f64; 2]>,
    /// The 95% confidence interval of `recall`.
    #[serde(skip)]
    pub recall_interval: Option<[f64; 2]>,
}

/// Collects verdicts and their labels.
#[derive(Debug, Clone)]
pub struct Evaluation {
    domains: Vec<String>,
    /// By [`label_key`].
    positions: HashMap<String, usize>,
    /// For each domain, and last for out-of-domain documents and the answer none.
    counts: Vec<Counts>,
    /// Sparse counts by label and answer. The dense matrix is large for thousands of domains, so it is built lazily.
    confusion_counts: HashMap<[usize; 2], usize>,
    matrix: OnceLock<Array2<usize>>,
    outcomes: Vec<Outcome>,
}

/// The counts for one class, as a label and as a prediction.
#[derive(Debug, Clone, Copy, Default)]
struct Counts {
    labelled: usize,
    rejected: usize,
    predicted: usize,
    correctly_predicted: usize,
    /// Excludes out-of-domain documents.
    nearest: usize,
    correctly_nearest: usize,
}

impl Evaluation {
    /// Starts an evaluation of a library with these domains.
    pub fn new(domains: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let domains: Vec<String> = domains.into_iter().map(Into::into).collect();
        Self {
            positions: domains.iter().map(|name| label_key(name)).zip(0..).collect(),
            counts: vec![Counts::default(); domains.len() + 1],
            domains,
            confusion_counts: HashMap::new(),
            matrix: OnceLock::new(),
            outcomes: Vec::new(),
        }
    }

    /// Counts one document. If `label` is not a domain, the correct answer is none.
    pub fn record(&mut self, label: &str, verdict: &Verdict) {
        let none = self.domains.len();
        let position = |name: Option<&str>| name.and_then(|name| self.position(name)).unwrap_or(none);
        let truth = position(Some(label));
        let nearest = position(verdict.nearest.as_ref().map(|nearest| nearest.domain.as_str()));
        let predicted_index = position(verdict.domain());
        *self.confusion_counts.entry([truth, predicted_index]).or_default() += 1;
        self.matrix.take();
        self.counts[predicted_index].predicted += 1;
        self.counts[nearest].nearest += usize::from(truth != none);
        let label_counts = &mut self.counts[truth];
        label_counts.labelled += 1;
        label_counts.rejected += usize::from(predicted_index == none);
        label_counts.correctly_predicted += usize::from(predicted_index == truth);
        label_counts.correctly_nearest += usize::from(nearest == truth);
        self.outcomes.push(Outcome {
            ratio: verdict.ratio(),
            is_in_domain: truth != none,
            is_misplaced: nearest != none && nearest != truth,
        });
    }

    /// The position of the domain that a label names, if any.
    pub fn position(&self, label: &str) -> Option<usize> {
        self.positions.get(&label_key(label)).copied()
    }

    /// The domains, in the order of [`Self::confusion`].
    pub fn domains(&self) -> &[String] {
        &self.domains
    }

    /// Counts with a row for each label and a column for each answer. The last row is the labels
    /// that are no domain, and the last column is none.
    pub fn confusion(&self) -> ArrayView2<'_, usize> {
        let matrix = self.matrix.get_or_init(|| {
            let mut matrix = Array2::zeros([self.counts.len(); 2]);
            self.confusion_counts.iter().for_each(|(&cell, &count)| matrix[cell] = count);
            matrix
        });
        matrix.view()
    }

    /// The share of a domain's documents that were answered none.
    pub fn rejected(&self, domain: usize) -> Option<f64> {
        compute_ratio(self.counts[domain].rejected, self.counts[domain].labelled)
    }

    /// The metrics so far.
    pub fn figures(&self) -> Metrics {
        let none = self.domains.len();
        let Counts { labelled: out_of_domain_count, rejected: rejected_count, .. } = self.counts[none];
        let sum = |count: fn(&Counts) -> usize| self.counts[..none].iter().map(count).sum::<usize>();
        let in_domain_count = self.outcomes.len() - out_of_domain_count;
        let correct_count = sum(|label_counts| label_counts.correctly_nearest);
        let domains: Vec<_> = (0..none).map(|domain| self.compute_domain_metrics(domain)).collect();
        let scores: Vec<f64> = domains.iter().filter_map(|domain| domain.nearest_f1).collect();
        Metrics {
            documents: self.outcomes.len(),
            accuracy: compute_ratio(correct_count, in_domain_count).filter(|_| none > 1),
            accuracy_interval: compute_interval(correct_count, in_domain_count).filter(|_| none > 1),
            macro_f1: (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64),
            false_rejection: compute_ratio(sum(|label_counts| label_counts.rejected), in_domain_count),
            false_acceptance: compute_ratio(out_of_domain_count - rejected_count, out_of_domain_count),
            decision_accuracy: compute_ratio(
                sum(|label_counts| label_counts.correctly_predicted) + rejected_count,
                self.outcomes.len(),
            ),
            auroc: self.error_curve().map(|curve| curve.compute_auroc()),
            domains,
        }
    }

    fn compute_domain_metrics(&self, domain: usize) -> DomainMetrics {
        let Counts {
            labelled: documents,
            predicted: answered,
            correctly_predicted: correct_count,
            nearest,
            correctly_nearest,
            ..
        } = self.counts[domain];
        let has_other_domain = self.domains.len() > 1;
        // With one domain and no out-of-domain document, precision is trivially 1.
        let is_error_possible = has_other_domain || documents < self.outcomes.len();
        DomainMetrics {
            domain: self.domains[domain].clone(),
            documents,
            precision: compute_ratio(correct_count, answered).filter(|_| is_error_possible),
            precision_interval: compute_interval(correct_count, answered).filter(|_| is_error_possible),
            recall: compute_ratio(correct_count, documents),
            recall_interval: compute_interval(correct_count, documents),
            nearest_f1: compute_ratio(2 * correctly_nearest, documents + nearest)
                .filter(|_| has_other_domain),
        }
    }

    /// False rejection against the false acceptance of out-of-domain documents. It needs documents of both kinds.
    pub fn error_curve(&self) -> Option<ErrorCurve> {
        let out_of_domain_count = self.counts[self.domains.len()].labelled;
        let has_both_classes = (1..self.outcomes.len()).contains(&out_of_domain_count);
        has_both_classes
            .then(|| ErrorCurve::new(&self.outcomes, |outcome| !outcome.is_in_domain, out_of_domain_count))
    }

    /// False rejection against the share of all documents given a domain that is not their label.
    pub fn wrong_domain_curve(&self) -> ErrorCurve {
        ErrorCurve::new(&self.outcomes, |outcome| outcome.is_misplaced, self.outcomes.len())
    }
}

pub(super) fn compute_interval(part: usize, total: usize) -> Option<[f64; 2]> {
    (total > 0).then(|| compute_wilson_interval(part as f64, total as f64, INTERVAL_Z_SCORE))
}

pub(super) fn compute_ratio(part: usize, total: usize) -> Option<f64> {
    (total > 0).then(|| part as f64 / total as f64)
}
