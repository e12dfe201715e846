//! The metrics of `eval`.

use serde_json::json;
use textral_common::Document;
use textral_core::eval::{Coverage, Evaluation, LabelSets, Reliability};
use textral_core::matching::Verdict;

use super::cells::{Row, row};
use crate::library::Library;
use crate::similarity::Centroids;

/// Scores a library on labelled documents, a batch at a time.
pub struct Evaluating<'a> {
    library: &'a Library,
    evaluation: Evaluation,
    reliability: Reliability,
    coverage: Coverage,
    label_sets: LabelSets,
    has_several_labels: bool,
    baseline: Option<(Centroids, Evaluation)>,
}

impl<'a> Evaluating<'a> {
    /// A `baseline` is scored beside the library.
    pub fn new(library: &'a Library, baseline: Option<Centroids>) -> Self {
        let evaluation = Evaluation::new(library.domains().iter().map(|domain| domain.name()));
        let baseline = baseline.map(|centroids| (centroids, evaluation.clone()));
        Self {
            library,
            evaluation,
            reliability: Reliability::default(),
            coverage: Coverage::default(),
            label_sets: LabelSets::new(library.domains().len()),
            has_several_labels: library.has_several_labels(),
            baseline,
        }
    }

    /// Classifies the documents on all cores, and counts the answers. Each document comes as its
    /// [examples](crate::library::examples), one for each label.
    pub fn add(&mut self, documents: &[Vec<Document>]) {
        let Self { library, evaluation, reliability, baseline, .. } = self;
        // Confidence is calibrated for out-of-domain documents only if the library has a background or one domain.
        let expects_out_of_domain =
            library.settings().background_documents > 0 || library.domains().len() == 1;
        let predictions = library.analyze_each(
            documents,
            |examples| examples.first().map_or("", |example| &example.text),
            |index, analysis| {
                let examples = &documents[index];
                let text = &examples.first()?.text;
                let labels = Vec::from_iter(
                    examples.iter().filter_map(|example| evaluation.position(example.label.as_deref()?)),
                );
                let predicted = Vec::from_iter(
                    analysis.domains().into_iter().filter_map(|name| evaluation.position(name)),
                );
                let baseline_verdict = baseline.as_ref().map(|(centroids, _)| centroids.classify(text));
                Some((labels, predicted, analysis.verdict(), analysis.confidence(), baseline_verdict))
            },
        );
        for (labels, predicted, verdict, confidence, baseline_verdict) in predictions.into_iter().flatten() {
            let is_right = record_verdict(evaluation, &labels, &verdict);
            let checked = confidence.filter(|_| !labels.is_empty() || expects_out_of_domain);
            checked.into_iter().for_each(|confidence| reliability.record(confidence, is_right));
            self.coverage.record(confidence, is_right, !predicted.is_empty());
            self.label_sets.record(&labels, &predicted);
            self.has_several_labels |= labels.len() > 1;
            if let Some(((_, scores), verdict)) = baseline.as_mut().zip(baseline_verdict) {
                record_verdict(scores, &labels, &verdict);
            }
        }
    }

    /// The coverage at each precision, so far.
    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    /// The library's answers so far.
    pub fn evaluation(&self) -> &Evaluation {
        &self.evaluation
    }

    /// All metrics.
    pub fn row(&self) -> Row {
        let figures = self.evaluation.figures();
        let mut result = row(&figures);
        result.insert("calibration_error".into(), self.reliability.calibration_error().into());
        let baseline = self.baseline.as_ref().map(|(_, scores)| scores.figures());
        for (domain, metrics) in result["domains"].as_array_mut().into_iter().flatten().enumerate() {
            metrics["rejected"] = self.evaluation.rejected(domain).into();
            baseline.iter().for_each(|baseline_verdict| {
                metrics["centroid_f1"] = baseline_verdict.domains[domain].nearest_f1.into()
            });
        }
        if let Some(baseline_verdict) = baseline {
            let totals = [
                ("accuracy", baseline_verdict.accuracy),
                ("macro_f1", baseline_verdict.macro_f1),
                ("auroc", baseline_verdict.auroc),
            ];
            result.extend(totals.map(|(name, metric)| (format!("centroid_{name}"), metric.into())));
        }
        let predicted = self.coverage.given();
        result.insert("answered".into(), predicted.map_or(0.0, |point| point.answered).into());
        result.insert("answered_precision".into(), predicted.map(|point| point.precision).into());
        for percent in [90, 95, 99] {
            result.insert(
                format!("answered_at_{percent}"),
                self.coverage.answered_at(f64::from(percent) / 100.0).into(),
            );
        }
        if self.has_several_labels {
            self.insert_label_metrics(&mut result);
        } else {
            for (row, metrics) in result["domains"].as_array_mut().into_iter().flatten().zip(&figures.domains)
            {
                row["precision_interval"] = json!(metrics.precision_interval);
                row["recall_interval"] = json!(metrics.recall_interval);
            }
        }
        result.insert("accuracy_interval".into(), json!(figures.accuracy_interval));
        result
            .insert("answered_precision_interval".into(), json!(self.coverage.compute_precision_interval()));
        result
    }

    /// Each domain's metrics then count all of a document's labels and predictions.
    fn insert_label_metrics(&self, result: &mut Row) {
        result.insert("micro_f1".into(), self.label_sets.micro_f1().into());
        result["macro_f1"] = self.label_sets.macro_f1().into();
        for (metrics, counts) in
            result["domains"].as_array_mut().into_iter().flatten().zip(&self.label_sets.0)
        {
            metrics["documents"] = counts.labelled.into();
            for (name, metric) in
                [("precision", counts.precision()), ("recall", counts.recall()), ("f1", counts.f1())]
            {
                metrics[name] = metric.into();
            }
            metrics["precision_interval"] = json!(counts.compute_precision_interval());
            metrics["recall_interval"] = json!(counts.compute_recall_interval());
        }
    }
}

/// Counts a verdict against the label that equals its nearest domain, or else against the first. Returns whether one
/// does.
fn record_verdict(evaluation: &mut Evaluation, labels: &[usize], verdict: &Verdict) -> bool {
    let nearest = verdict.nearest.as_ref().and_then(|domain_match| evaluation.position(&domain_match.domain));
    let right = nearest.filter(|nearest| labels.contains(nearest));
    let label = right.or(labels.first().copied()).map(|index| evaluation.domains()[index].clone());
    evaluation.record(&label.unwrap_or_default(), verdict);
    right.is_some()
}
