//! Burg's recursion for a batch of signals, at a cost independent of their length.
//!
//! Each signal starts and ends with as many zeros as the order. No error then leaves the window of Burg's sums, so the
//! forward and the backward error have equal energies, and their product follows from the autocorrelation. That is
//! stable only with a noise floor, so other signals use [`burg`](super::burg).

use fearless_simd::prelude::*;

use super::lanes::Lanes;

/// `1, a₁, …, aₚ`, from the sums of products at the lags from 0 to `p`.
#[inline(always)]
pub(super) fn compute_coefficients<S: Simd>(simd: S, correlation: &[Lanes<S>]) -> Vec<Lanes<S>> {
    let zero = Lanes::splat(simd, 0.0);
    let (mut filter, mut energy) = (vec![zero; correlation.len()], correlation[0]);
    filter[0] = Lanes::splat(simd, 1.0);
    for order in 1..correlation.len() {
        let (filter, correlation) = (&mut filter[..=order], &correlation[..=order]);
        // Four sums hide their latency.
        let ((taps, last_taps), (first_lags, lags)) =
            (filter.as_chunks::<4>(), correlation.as_rchunks::<4>());
        let mut sums = [zero; 4];
        for (taps, lags) in taps.iter().zip(lags.iter().rev()) {
            for index in 0..4 {
                sums[index] = taps[index].mul_add(lags[3 - index], sums[index]);
            }
        }
        let mut error_product = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        for (tap, &lag) in last_taps.iter().zip(first_lags.iter().rev()) {
            error_product = tap.mul_add(lag, error_product);
        }
        let reflection = -error_product / energy;
        energy = reflection.mul_add(error_product, energy);

        let (lower, upper) = filter.split_at_mut(order.div_ceil(2));
        if order.is_multiple_of(2) {
            upper[0] = upper[0].mul_add(reflection, upper[0]);
        }
        for (low, high) in lower.iter_mut().zip(upper.iter_mut().rev()) {
            (*low, *high) = (high.mul_add(reflection, *low), low.mul_add(reflection, *high));
        }
    }
    filter
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::signal::lanes::BATCH_SIZE;
    use crate::vectorized;

    fn fit_batch<S: Simd>(simd: S, signals: &[Vec<f64>], order: usize) -> Vec<[f32; BATCH_SIZE]> {
        let sum_products =
            |signal: &[f64], lag| signal.iter().zip(&signal[lag..]).map(|(x, y)| x * y).sum::<f64>();
        let correlation =
            (0..=order).map(|lag| Lanes::from_fn(simd, |lane| sum_products(&signals[lane], lag) as f32));
        compute_coefficients(simd, &Vec::from_iter(correlation)).iter().map(|taps| taps.to_array()).collect()
    }

    #[test]
    fn simd_coefficients_match_the_scalar_lattice() {
        let mut random = fastrand::Rng::with_seed(4);
        for order in 1..40 {
            let signals = [(); BATCH_SIZE].map(|()| {
                let samples = Vec::from_iter((0..random.usize(80..200)).map(|_| random.f64() - 0.4));
                [vec![0.0; order], samples, vec![0.0; order]].concat()
            });
            for level in crate::util::list_levels() {
                let actual = vectorized!(level, fit_batch(&signals, order));
                for (lane, signal) in signals.iter().enumerate() {
                    let expected = crate::signal::burg::burg(signal, order).coefficients;
                    assert_eq!(actual.len(), expected.len());
                    assert!(actual.iter().zip(&expected).all(|(a, b)| (f64::from(a[lane]) - b).abs() < 1e-5));
                }
            }
        }
    }
}
