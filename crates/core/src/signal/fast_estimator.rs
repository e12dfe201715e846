//! Computes a carrier bank's Burg spectra directly from its amplitudes.

use fearless_simd::Simd;

use super::autocorrelation::{Correlator, compute_autocorrelation};
use super::carriers::{Amplitudes, CarrierBank};
use super::fast_burg::compute_coefficients;
use super::lanes::BATCH_SIZE;
use super::response::{Basis, compute_spectra};
use super::spectrum::Spectrum;
use crate::vectorized;

/// Computes the unit-area spectrum that a bank's [estimator](CarrierBank::estimator) gives for its
/// [signal](CarrierBank::synthesize_over), many times faster and in single precision.
#[derive(Clone)]
pub struct FastBurgEstimator {
    bank: CarrierBank,
    correlator: Box<Correlator>,
    basis: Basis,
}

impl FastBurgEstimator {
    /// Tabulates the carriers and the transform.
    pub fn new(bank: CarrierBank) -> Self {
        Self {
            correlator: Correlator::new(&bank).into(),
            basis: Basis::new(bank.order, bank.get_nfft()),
            bank,
        }
    }

    /// Its carrier bank.
    pub fn bank(&self) -> &CarrierBank {
        &self.bank
    }

    /// The number of values in a spectrum.
    pub fn bins(&self) -> usize {
        self.basis.bin_count
    }

    /// The Burg spectrum of `amplitudes` with an impulse of height `floor`, which is raised to at least
    /// [`FLOOR`](super::FLOOR).
    pub fn spectrum(&self, floor: f64, amplitudes: &[Amplitudes]) -> Spectrum {
        self.estimate_spectra(&[(floor, amplitudes)]).remove(0)
    }

    /// The [spectrum](Self::spectrum) for each floor and its amplitudes. Eight take little longer than one.
    pub fn estimate_spectra(&self, inputs: &[(f64, &[Amplitudes])]) -> Vec<Spectrum> {
        #[inline(always)]
        fn estimate_batch<S: Simd>(
            simd: S,
            estimator: &FastBurgEstimator,
            batch: &[(f64, &[Amplitudes])],
        ) -> Vec<Spectrum> {
            let correlation = compute_autocorrelation(simd, &estimator.correlator, batch);
            compute_spectra(simd, &estimator.basis, &compute_coefficients(simd, &correlation), batch.len())
        }
        inputs.chunks(BATCH_SIZE).flat_map(|batch| vectorized!(estimate_batch(self, batch))).collect()
    }
}
