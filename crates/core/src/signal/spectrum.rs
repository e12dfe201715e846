//! The power spectral density of a signal, and the scale on which spectra are compared.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use ndarray::Array1;
use realfft::{RealFftPlanner, RealToComplex};

use super::burg::burg;

/// Power at evenly spaced frequencies from 0 to π rad/sample, both ends included.
pub type Spectrum = Array1<f32>;

/// Decibel values are clamped to plus or minus this, since zero power has no logarithm.
const DECIBEL_LIMIT: f64 = 150.0;

/// How a density is scaled before it is compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// The trapezoidal integral is 1, so that long and short documents compare.
    UnitArea,
    /// `10·log₁₀` of the density.
    Decibels,
}

impl Scale {
    /// An upper bound on the area between two spectra on this scale.
    pub fn area_limit(self) -> f64 {
        match self {
            Scale::UnitArea => 2.0,
            Scale::Decibels => 2.0 * DECIBEL_LIMIT * PI,
        }
    }
}

/// Burg's spectral estimator, planned once for an order and an FFT length.
#[derive(Clone)]
pub struct Estimator {
    order: usize,
    fft: Arc<dyn RealToComplex<f64>>,
}

impl Estimator {
    /// Plans an estimator with `nfft / 2 + 1` bins.
    ///
    /// # Panics
    /// Unless `nfft` is even and greater than `order`.
    pub fn new(order: usize, nfft: usize) -> Self {
        assert!(nfft > order && nfft.is_multiple_of(2), "nfft must be even and above the order");
        let fft = RealFftPlanner::new().plan_fft_forward(nfft);
        Self { order, fft }
    }

    /// The number of values in a spectrum.
    pub fn bins(&self) -> usize {
        self.fft.complex_len()
    }

    /// The density as `pburg(signal, order, nfft)` gives it: one-sided, per rad/sample, with the
    /// first and last bins not doubled. Silence gives zeros.
    pub fn density(&self, signal: &[f64]) -> Vec<f64> {
        let model = burg(signal, self.order);
        let mut padded = model.coefficients;
        padded.resize(self.fft.len(), 0.0);
        let mut response = self.fft.make_output_vec();
        self.fft.process(&mut padded, &mut response).expect("both buffers have the plan's length");
        let last = response.len() - 1;
        let density = response.iter().enumerate().map(|(bin, gain)| {
            let sides = if bin == 0 || bin == last { 1.0 } else { 2.0 };
            // A pole on the unit circle has no gain at all.
            sides * model.variance / (TAU * gain.norm_sqr().max(f64::EPSILON.powi(2)))
        });
        density.collect()
    }

    /// The density on `scale`. Silence gives a flat spectrum.
    pub fn spectrum(&self, signal: &[f64], scale: Scale) -> Spectrum {
        let density = self.density(signal);
        match scale {
            Scale::UnitArea => {
                let steps = density.len() - 1;
                let ends = (density[0] + density[steps]) / 2.0;
                let area = (density.iter().sum::<f64>() - ends) * PI / steps as f64;
                let normalize = |power: &f64| if area > 0.0 { power / area } else { 1.0 / PI };
                density.iter().map(|power| normalize(power) as f32).collect()
            }
            Scale::Decibels => density
                .iter()
                .map(|power| (10.0 * power.log10()).clamp(-DECIBEL_LIMIT, DECIBEL_LIMIT) as f32)
                .collect(),
        }
    }
}
