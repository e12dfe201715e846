//! Training documents whose labels disagree with cross-validation.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::dataset::TextKey;

/// The minimum confidence in another domain for a label issue.
const MIN_ISSUE_CONFIDENCE: f64 = 0.9;

/// A training document that is probably mislabelled.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LabelIssue {
    /// The document's ID.
    pub id: String,
    /// Its label.
    pub label: String,
    /// Its nearest domain in cross-validation.
    pub nearest: String,
    /// The probability that `nearest` is correct.
    pub confidence: f64,
    /// Its text's key.
    pub key: TextKey,
}

/// Two domains that cross-validation confuses.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ConfusedPair<'a> {
    /// In the order of their names.
    pub domains: [&'a str; 2],
    /// The misclassified examples, in descending order of confidence.
    pub examples: Vec<&'a LabelIssue>,
}

/// Every held-out document that was nearest to another domain, in descending order of confidence.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Misclassifications(pub Vec<LabelIssue>);

impl Misclassifications {
    pub fn list_label_issues(&self) -> &[LabelIssue] {
        &self.0[..self
            .0
            .partition_point(|misclassification| misclassification.confidence >= MIN_ISSUE_CONFIDENCE)]
    }

    /// In descending order of their example counts.
    pub fn list_confused_pairs(&self) -> Vec<ConfusedPair<'_>> {
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for misclassification in &self.0 {
            let (label, nearest) = (misclassification.label.as_str(), misclassification.nearest.as_str());
            pairs.entry([label.min(nearest), label.max(nearest)]).or_default().push(misclassification);
        }
        let mut pairs =
            Vec::from_iter(pairs.into_iter().map(|(domains, examples)| ConfusedPair { domains, examples }));
        pairs.sort_by_key(|pair| Reverse(pair.examples.len()));
        pairs
    }
}
