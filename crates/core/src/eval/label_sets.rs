//! Metrics for documents with several labels.

use super::metrics::{compute_interval, compute_ratio};

/// For each domain, how its answers compare with its labels.
#[derive(Debug, Clone)]
pub struct LabelSets(pub Vec<LabelCounts>);

#[derive(Debug, Clone, Copy, Default)]
pub struct LabelCounts {
    pub labelled: usize,
    predicted: usize,
    true_positives: usize,
}

impl LabelCounts {
    pub fn precision(&self) -> Option<f64> {
        compute_ratio(self.true_positives, self.predicted)
    }

    pub fn recall(&self) -> Option<f64> {
        compute_ratio(self.true_positives, self.labelled)
    }

    pub fn compute_precision_interval(&self) -> Option<[f64; 2]> {
        compute_interval(self.true_positives, self.predicted)
    }

    pub fn compute_recall_interval(&self) -> Option<[f64; 2]> {
        compute_interval(self.true_positives, self.labelled)
    }

    pub fn f1(&self) -> Option<f64> {
        compute_ratio(2 * self.true_positives, self.labelled + self.predicted)
    }
}

impl LabelSets {
    pub fn new(domain_count: usize) -> Self {
        Self(vec![LabelCounts::default(); domain_count])
    }

    /// Counts one document, by the domain indices of its labels and of its predictions.
    pub fn record(&mut self, labels: &[usize], predicted: &[usize]) {
        labels.iter().for_each(|&domain| self.0[domain].labelled += 1);
        for domain in predicted {
            self.0[*domain].predicted += 1;
            self.0[*domain].true_positives += usize::from(labels.contains(domain));
        }
    }

    /// The F1 of all labels together, in which large domains count most.
    pub fn micro_f1(&self) -> Option<f64> {
        let sum = |count: fn(&LabelCounts) -> usize| self.0.iter().map(count).sum::<usize>();
        compute_ratio(
            2 * sum(|counts| counts.true_positives),
            sum(|counts| counts.labelled + counts.predicted),
        )
    }

    /// The mean F1 of the domains that are ever a label or an answer.
    pub fn macro_f1(&self) -> Option<f64> {
        let scores = Vec::from_iter(self.0.iter().filter_map(LabelCounts::f1));
        (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
    }
}
