//! A map of a collection, with its proposed domains.

use textral_plot::draw_map;

use super::PlotRenderer;
use super::image::{PlotError, PlotImage};
use crate::discovery::Discovery;

impl PlotRenderer {
    /// A point for each document in its domain's colour, with the domains' names and sizes.
    pub fn map(self, discovery: &Discovery) -> Result<PlotImage, PlotError> {
        let points = discovery
            .compute_map()
            .into_iter()
            .map(|(index, position)| (position, discovery.assignments[index]));
        let names =
            discovery.domains.iter().map(|domain| format!("{} ({})", domain.name, domain.members.len()));
        let (points, names) = (Vec::from_iter(points), Vec::from_iter(names));
        let (domain_count, document_count, point_count) =
            (names.len(), discovery.assignments.len(), points.len());
        let heading = self.localize(
            format!("Proposed domains: {domain_count}, in {document_count} documents"),
            format!("{document_count} 篇文档中建议的 {domain_count} 个领域"),
        );
        let detail = self.localize(
            format!("Each of the {point_count} points is a document, and similar ones lie close together. Grey ones have no proposed domain."),
            format!("{point_count} 个点各代表一篇文档，相似的文档彼此靠近。灰色的点不属于建议的领域。"),
        );
        Ok(PlotImage(draw_map([&heading, &detail], &points, &names)?))
    }
}
