//! Metrics from verdicts and labels.

mod coverage;
mod error_curve;
mod label_sets;
mod metrics;
mod reliability;

use crate::lexicon::TextStats;
use crate::matching::{Match, Verdict};
use crate::model::{Basis, Model};

pub use coverage::{Coverage, CoveragePoint};
pub use error_curve::{ErrorCurve, ErrorRates};
pub use label_sets::LabelSets;
pub use metrics::{DomainMetrics, Evaluation, Metrics};
pub use reliability::Reliability;

/// The out-of-fold verdicts on the training documents.
pub fn evaluate_held_out(model: &Model) -> Option<Evaluation> {
    let calibration =
        model.calibration.as_ref().filter(|calibration| calibration.basis == Some(Basis::HeldOut))?;
    let mut evaluation = Evaluation::new(model.domains.iter().map(|domain| domain.name()));
    for record in &calibration.records {
        let stats = TextStats { word_count: record.word_count, ..TextStats::default() };
        let nearest_match = Match {
            domain: model.domains[record.nearest].name.clone(),
            distance: record.distance.into(),
            threshold: model.thresholds.get_for_text(record.nearest, &stats),
        };
        evaluation.record(model.domains[record.label].name(), &Verdict { nearest: Some(nearest_match) });
    }
    Some(evaluation)
}
