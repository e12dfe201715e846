//! Synthesises a batch of carrier signals, and computes their autocorrelations.
//!
//! Each band's signal repeats after half a period, times a constant. So one half period is synthesised, and the
//! products in all later ones are a geometric series.

use std::array::from_fn;

use fearless_simd::prelude::*;

use super::carriers::{Amplitudes, BANDS, CarrierBank, FLOOR};
use super::lanes::{BATCH_SIZE, Lanes};

/// This many lags are summed at once, in registers.
const LAG_BLOCK_SIZE: usize = 8;

/// The first half period of a bank's carriers and pulses.
#[derive(Clone)]
pub(super) struct Correlator {
    order: usize,
    class_count: usize,
    /// For each sample, the value of each carrier.
    carriers: Vec<f32>,
    pulses: Vec<[f32; BANDS]>,
    /// Each band's factor from one half period to the next.
    ratios: [f32; BANDS],
    /// For two bands, the sum of the powers of their ratios' product.
    series_sums: [[f32; BANDS]; BANDS],
}

impl Correlator {
    pub fn new(bank: &CarrierBank) -> Self {
        let (class_count, half_period) = (bank.class_count, 2 * bank.class_count);
        let (first, next) = (bank.sample_pulses(0), bank.sample_pulses(half_period));
        let ratios: [f64; BANDS] = from_fn(|band| -next[band] / first[band]);
        let sample_carriers =
            |index| (0..class_count).map(move |class| bank.sample_carrier(class, index) as f32);
        Self {
            order: bank.order,
            class_count,
            carriers: (0..half_period).flat_map(sample_carriers).collect(),
            pulses: (0..half_period)
                .map(|index| bank.sample_pulses(index).map(|pulse| pulse as f32))
                .collect(),
            ratios: ratios.map(|ratio| ratio as f32),
            series_sums: ratios.map(|a| ratios.map(|b| (1.0 / (1.0 - a * b)) as f32)),
        }
    }

    /// Returns each band's samples, for two half periods and then a block of zeros.
    #[inline(always)]
    fn synthesize<S: Simd>(&self, simd: S, batch: &[(f64, &[Amplitudes])]) -> Vec<Lanes<S>> {
        let (zero, half_period) = (Lanes::splat(simd, 0.0), self.pulses.len());
        let mut heights = vec![[zero; BANDS]; self.class_count];
        for (lane, (_, amplitudes)) in batch.iter().enumerate() {
            for (heights, amplitudes) in heights.iter_mut().zip(*amplitudes) {
                (0..BANDS).for_each(|band| heights[band][lane] = amplitudes[band].max(0.0));
            }
        }
        let length = 2 * half_period + LAG_BLOCK_SIZE;
        let mut samples = vec![zero; BANDS * length];
        // Two samples at once hide the latency of the sums.
        for (pair_index, carriers) in self.carriers.chunks_exact(2 * self.class_count).enumerate() {
            let (even, odd) = carriers.split_at(self.class_count);
            let mut waves = [[zero; BANDS]; 2];
            for ((heights, &even), &odd) in heights.iter().zip(even).zip(odd) {
                for band in 0..BANDS {
                    waves[0][band] = heights[band].mul_add(even, waves[0][band]);
                    waves[1][band] = heights[band].mul_add(odd, waves[1][band]);
                }
            }
            for (index, waves) in (2 * pair_index..).zip(waves) {
                for band in 0..BANDS {
                    let sample = waves[band] * self.pulses[index][band];
                    samples[band * length + index] = sample;
                    samples[band * length + half_period + index] = sample * self.ratios[band];
                }
            }
        }
        samples
    }
}

/// The sums of products at the lags from 0 to the order. Each item of `batch` has a floor and the amplitudes.
#[inline(always)]
pub(super) fn compute_autocorrelation<S: Simd>(
    simd: S,
    correlator: &Correlator,
    batch: &[(f64, &[Amplitudes])],
) -> Vec<Lanes<S>> {
    let (zero, half_period) = (Lanes::splat(simd, 0.0), correlator.pulses.len());
    let samples = correlator.synthesize(simd, batch);
    let length = samples.len() / BANDS;
    let (mut correlation, mut weighted) = (vec![zero; correlator.order + 1], vec![zero; half_period]);
    for (band, band_samples) in samples.chunks_exact(length).enumerate() {
        for (index, sum) in weighted.iter_mut().enumerate() {
            *sum = zero;
            for (other, series_sum) in correlator.series_sums[band].into_iter().enumerate() {
                *sum = samples[other * length + index].mul_add(series_sum, *sum);
            }
        }
        for first_lag in (0..half_period).step_by(LAG_BLOCK_SIZE) {
            let mut sums = [zero; LAG_BLOCK_SIZE];
            for (&sample, later) in weighted.iter().zip(band_samples[first_lag..].windows(LAG_BLOCK_SIZE)) {
                for offset in 0..LAG_BLOCK_SIZE {
                    sums[offset] = sample.mul_add(later[offset], sums[offset]);
                }
            }
            for (mut lag, mut sum) in (first_lag..half_period).zip(sums) {
                while let Some(total) = correlation.get_mut(lag) {
                    (*total, sum, lag) = (*total + sum, sum * correlator.ratios[band], lag + half_period);
                }
            }
        }
    }
    // The zeros around the impulse keep it out of every other lag.
    let floors: [f32; BATCH_SIZE] =
        from_fn(|lane| batch.get(lane).map_or(FLOOR, |input| input.0.max(FLOOR)) as f32);
    correlation[0] += Lanes::load_array(simd, floors.map(|floor| floor * floor));
    correlation
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectorized;

    #[test]
    fn simd_autocorrelation_matches_the_synthesised_signal() {
        let mut random = fastrand::Rng::with_seed(9);
        for class_count in [1, 2, 7, 24, 41] {
            let bank = CarrierBank::new(class_count);
            let inputs: [Vec<Amplitudes>; BATCH_SIZE] =
                from_fn(|_| (0..class_count).map(|_| from_fn(|_| random.f32() - 0.2)).collect());
            let batch = inputs.each_ref().map(|amplitudes| (FLOOR + random.f64(), &amplitudes[..]));
            for (lane, (floor, amplitudes)) in batch.into_iter().enumerate() {
                let signal = bank.synthesize_over(floor, amplitudes);
                let sum_products =
                    |lag: usize| signal.iter().zip(&signal[lag..]).map(|(x, y)| x * y).sum::<f64>();
                let expected = Vec::from_iter((0..=bank.order).map(sum_products));
                for level in crate::util::list_levels() {
                    let actual = vectorized!(level, get_lane(&Correlator::new(&bank), &batch, lane));
                    assert_eq!(actual.len(), expected.len());
                    assert!(actual.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-5 * expected[0]));
                }
            }
        }
    }

    fn get_lane<S: Simd>(
        simd: S,
        correlator: &Correlator,
        batch: &[(f64, &[Amplitudes])],
        lane: usize,
    ) -> Vec<f64> {
        compute_autocorrelation(simd, correlator, batch).iter().map(|sums| sums[lane].into()).collect()
    }
}
