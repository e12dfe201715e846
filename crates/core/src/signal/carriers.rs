//! The default signal: each class's pulses modulate its own carrier frequency.

use std::f64::consts::{PI, TAU};

use super::spectrum::Estimator;

/// The number of decay times that a pulse can have.
pub const BANDS: usize = 4;

/// The summed heights of one class's pulses, for each decay time from shortest to longest.
pub type Amplitudes = [f32; BANDS];

const DECAY_RATIOS: [f64; BANDS] = [1.0, 1.4, 2.0, 2.8];
/// The pulses last this many of the longest decay time. Their remaining energy is under the precision of an `f32`.
const DECAY_TIMES: f64 = 10.0;
/// A bank with fewer classes uses the line width of this many. Broader lines would leak into their neighbours.
const MIN_SLOTS: usize = 24;
/// The minimum height of the impulse that gives every spectrum a flat noise floor.
pub const FLOOR: f64 = 0.3;
const MIN_NFFT: usize = 1024;

/// The carriers of a fixed number of classes, and the pulse shapes that modulate them.
#[derive(Debug, Clone)]
pub struct CarrierBank {
    pub(super) class_count: usize,
    pub(super) order: usize,
    /// In samples.
    decay_times: [f64; BANDS],
}

impl CarrierBank {
    /// Spreads `classes` carriers evenly from 0 to π.
    ///
    /// # Panics
    /// If there are no classes.
    pub fn new(classes: usize) -> Self {
        assert!(classes > 0, "a carrier bank needs a class");
        let slot_count = classes.max(MIN_SLOTS);
        let decay_times = DECAY_RATIOS.map(|ratio| 1.5 * slot_count as f64 * ratio);
        Self { class_count: classes, order: 3 * slot_count, decay_times }
    }

    /// A class's frequency in rad/sample.
    pub fn frequency(&self, class: usize) -> f64 {
        PI * (class as f64 + 0.5) / self.class_count as f64
    }

    /// An estimator that resolves these carriers. Each falls exactly on a bin, so that no class's
    /// line is sampled better than another's.
    pub fn estimator(&self) -> Estimator {
        Estimator::new(self.order, self.get_nfft())
    }

    pub(super) fn get_nfft(&self) -> usize {
        (24 * self.class_count).max(MIN_NFFT).next_multiple_of(4 * self.class_count)
    }

    /// A class's carrier at sample `index`. After `2 · class_count` samples it repeats with the opposite sign.
    pub(super) fn sample_carrier(&self, class: usize, index: usize) -> f64 {
        // The phase πc²/K keeps the carriers from all peaking on the first sample.
        let (phase, period) = (2 * class * class + (2 * class + 1) * index, 4 * self.class_count);
        (TAU * (phase % period) as f64 / period as f64).cos()
    }

    /// A unit-energy pulse of each band at sample `index`.
    pub(super) fn sample_pulses(&self, index: usize) -> [f64; BANDS] {
        self.decay_times.map(|decay_time| (2.0 / decay_time).sqrt() * (-(index as f64) / decay_time).exp())
    }

    /// An impulse, and then the sum of every class's envelope on its carrier, with zeros around both. A negative
    /// amplitude counts as zero.
    pub fn synthesize(&self, amplitudes: &[Amplitudes]) -> Vec<f64> {
        self.synthesize_over(FLOOR, amplitudes)
    }

    /// Like [`Self::synthesize`], with an impulse of height `floor`.
    pub fn synthesize_over(&self, floor: f64, amplitudes: &[Amplitudes]) -> Vec<f64> {
        let samples = (0..(DECAY_TIMES * self.decay_times[BANDS - 1]) as usize).map(|index| {
            let pulses = self.sample_pulses(index);
            let lines = amplitudes.iter().take(self.class_count).enumerate().map(|(class, heights)| {
                let envelope =
                    heights.iter().zip(pulses).map(|(height, pulse)| f64::from(height.max(0.0)) * pulse);
                envelope.sum::<f64>() * self.sample_carrier(class, index)
            });
            lines.sum()
        });
        let zeros = || std::iter::repeat_n(0.0, self.order);
        zeros().chain([floor]).chain(zeros()).chain(samples).chain(zeros()).collect()
    }
}
