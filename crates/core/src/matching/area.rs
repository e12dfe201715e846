//! The area between two spectra, and the distance from a spectrum to a domain.

use std::borrow::Cow;
use std::f64::consts::PI;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use ndarray::ArrayView1;

use crate::vectorized;

/// The trapezoidal integral of `|p − q|` from 0 to π.
///
/// ```
/// # use textral_core as textral;
/// use ndarray::array;
/// let area = textral::matching::area(array![1.0, 1.0].view(), array![0.0, 2.0].view());
/// assert_eq!(area, std::f64::consts::PI);
/// ```
///
/// # Panics
/// Unless both spectra have the same number of bins, at least two.
pub fn area(p: ArrayView1<f32>, q: ArrayView1<f32>) -> f64 {
    vectorized!(compute_area(&to_contiguous(p), &to_contiguous(q)))
}

#[inline(always)]
fn to_contiguous(spectrum: ArrayView1<'_, f32>) -> Cow<'_, [f32]> {
    spectrum.to_slice().map_or_else(|| spectrum.to_vec().into(), Cow::from)
}

#[inline(always)]
fn compute_area<S: Simd>(simd: S, p: &[f32], q: &[f32]) -> f64 {
    assert!(p.len() == q.len() && p.len() >= 2, "both spectra must have the same number of bins");
    let ((p_lanes, p_remainder), (q_lanes, q_remainder)) = (p.as_chunks(), q.as_chunks());
    let mut sums = f32x16::splat(simd, 0.0);
    for (p, q) in p_lanes.iter().zip(q_lanes) {
        sums += (f32x16::load_array_ref(simd, p) - f32x16::load_array_ref(simd, q)).abs();
    }
    let remainder_sum: f32 = p_remainder.iter().zip(q_remainder).map(|(p, q)| (p - q).abs()).sum();
    let steps = p.len() - 1;
    let ends = f64::from((p[0] - q[0]).abs()) + f64::from((p[steps] - q[steps]).abs());
    (f64::from(sums.reduce_sum()) + f64::from(remainder_sum) - ends / 2.0) * PI / steps as f64
}

/// The [`trimmed_mean`] of the areas from `spectrum` to a domain's library spectra.
pub fn distance<'a>(
    spectrum: ArrayView1<f32>,
    library: impl IntoIterator<Item = ArrayView1<'a, f32>>,
) -> Option<f64> {
    #[inline(always)]
    fn compute_areas<'a, S: Simd>(
        simd: S,
        spectrum_bins: &[f32],
        references: impl Iterator<Item = ArrayView1<'a, f32>>,
    ) -> Vec<f64> {
        let mut areas = Vec::with_capacity(references.size_hint().0);
        for other in references {
            areas.push(compute_area(simd, spectrum_bins, &to_contiguous(other)));
        }
        areas
    }
    trimmed_mean(vectorized!(compute_areas(&to_contiguous(spectrum), library.into_iter())))
}

/// The mean of the values inside Tukey's fences, 1.5 interquartile ranges outside the quartiles. `None` if `values` is
/// empty.
pub fn trimmed_mean(mut values: Vec<f64>) -> Option<f64> {
    let last = values.len().checked_sub(1)?;
    values.sort_unstable_by(f64::total_cmp);
    let quantile = |share: f64| {
        let rank = share * last as f64;
        let (lower, upper) = (values[rank as usize], values[last.min(rank as usize + 1)]);
        lower + (upper - lower) * (rank - rank as usize as f64)
    };
    let (low, high) = (quantile(0.25), quantile(0.75));
    let fence_distance = 1.5 * (high - low);
    values.retain(|value| (low - fence_distance..=high + fence_distance).contains(value));
    Some(values.iter().sum::<f64>() / values.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simd_area_matches_scalar() {
        let mut random = fastrand::Rng::with_seed(5);
        for bins in (2..70).chain([547]) {
            let [p, q] = [(); 2].map(|()| Vec::from_iter((0..bins).map(|_| random.f32())));
            let gaps: Vec<f64> = p.iter().zip(&q).map(|(p, q)| f64::from(p - q).abs()).collect();
            let plain =
                gaps.windows(2).map(|ends| (ends[0] + ends[1]) / 2.0).sum::<f64>() * PI / (bins - 1) as f64;
            for level in crate::util::list_levels() {
                assert!((vectorized!(level, compute_area(&p, &q)) - plain).abs() < 1e-6, "{bins} bins");
            }
        }
    }
}
