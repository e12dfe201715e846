//! Charts of an evaluation.

use textral_core::eval::{Coverage, CoveragePoint, ErrorRates, Evaluation};
use textral_plot::{Curve, draw_confusion_matrix, draw_curve};

use super::PlotRenderer;
use super::image::{PlotError, PlotImage};

/// More points would not be visible.
const MAX_POINTS: usize = 2000;

fn format_percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

impl PlotRenderer {
    /// False rejection against false acceptance, with the library's own threshold marked.
    ///
    /// With no out-of-domain documents, the x axis shows the documents that get a wrong domain.
    pub fn error_curve(self, evaluation: &Evaluation) -> Result<PlotImage, PlotError> {
        let metrics = evaluation.figures();
        // The error's name in the title, in the legend and on its axis.
        let accepted = self.localize(
            ["false acceptance", "accepted", "False acceptance: documents of no domain that are given one"],
            ["误收率", "被误收", "误收：不属于任何领域却被归类的文档"],
        );
        let misplaced = self.localize(
            [
                "wrong domains",
                "given a wrong domain",
                "Wrong domain: documents given a domain that is not their label",
            ],
            ["错分率", "被错分", "错分：所归领域与标签不符的文档"],
        );
        let (curve, [error, outcome, x_name], detail) =
            match (evaluation.error_curve(), metrics.false_rejection) {
                (Some(curve), _) => {
                    (curve, accepted, format!("AUROC {:.3}", metrics.auroc.unwrap_or(f64::NAN)))
                }
                (None, None) => {
                    let detail = self.localize(
                        "No label is a domain, so nothing can be falsely rejected",
                        "标签都不是库中的领域，因此不会有误拒",
                    );
                    (evaluation.wrong_domain_curve(), accepted, detail.to_owned())
                }
                (None, Some(_)) => {
                    let detail = self.localize(
                        "Every label is a domain, so the other error is a wrong domain",
                        "标签都是库中的领域，因此另一种错误是错分",
                    );
                    (evaluation.wrong_domain_curve(), misplaced, detail.to_owned())
                }
            };
        let widest = curve.points.iter().map(|rates| rates.false_acceptance).fold(0.01, f64::max);
        let to_point = |rates: &ErrorRates| (100.0 * rates.false_acceptance, 100.0 * rates.false_rejection);
        let [rejected, accepted_rate] =
            [curve.at_threshold.false_rejection, curve.at_threshold.false_acceptance].map(format_percent);
        let marker_legend = self.localize(
            format!("At its own: {rejected} rejected, {accepted_rate} {outcome}"),
            format!("当前阈值：{rejected} 被拒绝，{accepted_rate} {outcome}"),
        );
        let y_name = self.localize(
            "False rejection: documents of a domain answered none",
            "误拒：属于某个领域却被判为无的文档",
        );
        let chart = Curve {
            axes: [(0.0..100.0 * widest, x_name), (0.0..100.0, y_name)],
            points: curve.points.iter().map(to_point).collect(),
            legend: self.localize("The library at every threshold", "各个阈值下的结果"),
            marker: Some((to_point(&curve.at_threshold), marker_legend)),
        };
        let heading = self.localize(format!("False rejection against {error}"), format!("误拒率与{error}"));
        Ok(PlotImage(draw_curve([&heading, &detail], chart)?))
    }

    /// Counts by label and answer. Correct answers are blue and wrong ones red, darker for a greater share of the row.
    pub fn confusion_matrix(self, evaluation: &Evaluation) -> Result<PlotImage, PlotError> {
        Ok(PlotImage(draw_confusion_matrix(self.language, evaluation.domains(), evaluation.confusion())?))
    }

    /// Precision against coverage over all confidence cutoffs, with the library's own thresholds marked.
    pub fn precision_curve(self, coverage: &Coverage) -> Result<PlotImage, PlotError> {
        let (curve, operating_point) = (coverage.curve(), coverage.given());
        let levels = [90, 95, 99].into_iter().filter_map(|level| {
            let coverage_percent = format_percent(coverage.answered_at(f64::from(level) / 100.0)?);
            Some(self.localize(
                format!("{coverage_percent} at {level}%"),
                format!("精确率 {level}% 时 {coverage_percent}"),
            ))
        });
        let detail = match Vec::from_iter(levels).join(self.localize(", ", "，")) {
            levels if levels.is_empty() => {
                self.localize("The library gives no confidence to cut by", "该库不给出置信度").to_owned()
            }
            levels => format!("{}{levels}", self.localize("Answered: ", "作答：")),
        };
        // The first 5% of the curve is noisy, so it does not set the axis range.
        let lowest = curve[curve.len() / 20..]
            .iter()
            .chain(&operating_point)
            .map(|point| point.precision)
            .fold(0.9, f64::min);
        let to_point = |point: &CoveragePoint| (100.0 * point.answered, 100.0 * point.precision);
        let marker = operating_point.map(|point| {
            let [coverage_percent, right] = [point.answered, point.precision].map(format_percent);
            (
                to_point(&point),
                self.localize(
                    format!("At its own: {coverage_percent} answered, {right} right"),
                    format!("当前阈值：作答 {coverage_percent}，正确 {right}"),
                ),
            )
        });
        let x_name = self.localize("Coverage: documents that get a domain", "覆盖率：得到领域的文档比例");
        let y_name = self.localize("Precision: answers that are right", "精确率：正确答案的比例");
        let chart = Curve {
            axes: [(0.0..100.0, x_name), ((100.0 * lowest - 1.0).floor().max(0.0)..100.0, y_name)],
            points: curve
                .iter()
                .rev()
                .step_by(curve.len().div_ceil(MAX_POINTS).max(1))
                .map(to_point)
                .collect(),
            legend: self.localize("Every cut on confidence", "各个置信度下的结果"),
            marker,
        };
        Ok(PlotImage(draw_curve(
            [self.localize("Precision against coverage", "精确率与覆盖率"), &detail],
            chart,
        )?))
    }
}
