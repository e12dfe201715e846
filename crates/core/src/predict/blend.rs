//! A weighted mean of several domains' spectra.

use super::spectra::{LinePowers, Spectra};
use crate::matching::area;
use crate::model::Model;
use crate::signal::Spectrum;

/// Several domains' mean spectra, weighted by the document's power in each.
pub struct Blend {
    /// The nearest first.
    pub(super) domains: Vec<usize>,
    pub(super) spectrum: Spectrum,
    /// The area between the document's spectrum and `spectrum`.
    pub(super) distance: f64,
    /// Whether parts of the text are about one domain each.
    pub(crate) is_mixture: bool,
}

impl Blend {
    pub(super) fn new(model: &Model, spectra: &Spectra, domains: Vec<usize>) -> Option<Self> {
        let (document, powers) = (
            spectra.get_first()?,
            LinePowers::from_spectra(model, spectra)?.into_class_powers(model, spectra),
        );
        let total = domains.iter().map(|&domain| powers[domain]).sum::<f64>().max(f64::MIN_POSITIVE);
        let parts = domains
            .iter()
            .map(|&index| spectra.compute_mean_spectrum(model, index, None) * (powers[index] / total) as f32);
        let spectrum = parts.fold(Spectrum::zeros(document.len()), |sum, part| sum + part);
        Some(Self { domains, distance: area(document.view(), spectrum.view()), spectrum, is_mixture: false })
    }
}
