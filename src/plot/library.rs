//! Charts of a library's domains, and of a document's passages against them.

use std::f64::consts::PI;
use std::ops::Range;

use textral_core::signal::Scale;
use textral_plot::{DomainRow, Passage, draw_overview, draw_spectrogram};

use super::PlotRenderer;
use super::image::{PlotError, PlotImage};
use crate::library::{Analysis, Library};

/// The powers around a class's carrier.
fn compute_cell_intensities(analysis: &Analysis, row: usize) -> Vec<f32> {
    if analysis.library().carrier(0).is_none() {
        return Vec::from_iter(analysis.against(row).map(|domain_match| {
            (2.0 - domain_match.distance / domain_match.threshold).max(0.0).powi(2) as f32
        }));
    }
    let nearest = analysis.nearest().unwrap_or(0);
    analysis.spectrum(nearest).zip(analysis.carrier(row, nearest)).map_or_else(
        Vec::new,
        |(spectrum, carrier)| {
            let steps = spectrum.len() - 1;
            let band = steps / (analysis.library().model.count_carriers() + 1);
            let middle = (carrier / PI * steps as f64).round() as usize;
            spectrum.iter().skip(middle - band / 2).take(band + 1).copied().collect()
        },
    )
}

impl PlotRenderer {
    /// The mean spectrum of each domain up to the thousandth, all on one scale.
    pub fn overview(self, name: &str, library: &Library) -> Result<PlotImage, PlotError> {
        let rows = library.domains().iter().map(|domain| DomainRow {
            name: self.get_domain_name(domain),
            document_count: domain.documents(),
            mean_spectrum: domain.mean_spectrum().to_vec(),
        });
        let method = library.settings().method;
        Ok(PlotImage(draw_overview(
            self.language,
            [name, &method.to_string()],
            method.scale() == Scale::Decibels,
            rows,
        )?))
    }

    /// Position against domain. Each passage comes with its range of characters. Red is the power at
    /// each frequency, and the strip on top has the passages' verdicts. Under `paper`, where domains
    /// have no frequency, it is how far a passage is inside twice the domain's threshold.
    pub fn spectrogram(
        self,
        name: &str,
        library: &Library,
        passages: &[(Range<usize>, Analysis)],
    ) -> Result<PlotImage, PlotError> {
        let classes = 0..library.domains().len() + usize::from(library.carrier(0).is_some());
        let names = Vec::from_iter(classes.clone().map(|class| self.get_class_name(library, class)));
        let passages = passages.iter().map(|(span, analysis)| Passage {
            span: span.clone(),
            verdict: self.format_domains(analysis),
            has_domain: analysis.verdict().domain().is_some(),
            powers: classes.clone().map(|class| compute_cell_intensities(analysis, class)).collect(),
        });
        Ok(PlotImage(draw_spectrogram(self.language, name, &names, &Vec::from_iter(passages))?))
    }
}
