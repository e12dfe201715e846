//! A text's spectra on shared carriers.

use std::sync::OnceLock;

use super::carrier_allocation::CarrierAllocation;
use super::lines::{CarrierLines, estimate_spectra};
use crate::model::MAX_DOMAINS;
use crate::signal::{BATCH_SIZE, FastBurgEstimator, Spectrum};

/// A text's spectra on shared carriers, computed lazily.
pub struct SpectrumCache {
    lines: CarrierLines,
    pub allocation: CarrierAllocation,
    /// The spectra that are tuned to the competitors, from the strongest on.
    pub competitor_spectra: Vec<Spectrum>,
    /// Those for the other active domains, and then for an inactive one on each default carrier, in batches.
    other_spectra: Vec<OnceLock<Vec<Spectrum>>>,
}

impl SpectrumCache {
    pub fn new(
        lines: CarrierLines,
        allocation: CarrierAllocation,
        competitor_spectra: Vec<Spectrum>,
    ) -> Self {
        let other_count = allocation.domains.len() + allocation.carriers - competitor_spectra.len();
        let other_spectra = vec![OnceLock::new(); other_count.div_ceil(BATCH_SIZE)];
        Self { lines, allocation, competitor_spectra, other_spectra }
    }

    pub fn get_spectrum(&self, domain: usize, estimator: &FastBurgEstimator) -> &Spectrum {
        let Self { lines, allocation, competitor_spectra, other_spectra } = self;
        let (active_count, carrier_count) = (allocation.domains.len(), allocation.carriers);
        let rank = allocation.find_rank(domain).unwrap_or(active_count + domain % carrier_count);
        let Some(index) = rank.checked_sub(competitor_spectra.len()) else {
            return &competitor_spectra[rank];
        };
        let estimate_others = || {
            // No domain has such an index, so each is inactive.
            let inactive =
                (0..carrier_count).map(|carrier_index| MAX_DOMAINS * carrier_count + carrier_index);
            let targets = allocation.domains[competitor_spectra.len()..].iter().copied().chain(inactive);
            let targets = targets.skip(index - index % BATCH_SIZE).take(BATCH_SIZE);
            estimate_spectra(targets.map(|target| (lines, Some(target))), estimator)
        };
        &other_spectra[index / BATCH_SIZE].get_or_init(estimate_others)[index % BATCH_SIZE]
    }

    /// The domains that may be the nearest.
    pub fn list_competitors(&self) -> &[usize] {
        &self.allocation.domains[..self.competitor_spectra.len()]
    }
}
