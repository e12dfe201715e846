//! Finds the nearest domain, and prunes the others by a lower bound on their distance.
//!
//! For any frequency band, the area between two spectra is at least the difference of their powers inside the band,
//! plus the opposite difference outside it. A domain's power is concentrated at its carrier, so a band there gives a
//! tight bound for one subtraction.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::PI;

use ndarray::{ArrayView1, ArrayView2};

/// The bands' half-widths in bins.
const BAND_RADII: [usize; 8] = [2, 4, 6, 9, 13, 19, 28, 42];
/// Exceeds the rounding error of an area.
const ROUNDING_MARGIN: f32 = 1e-4;

/// Lower bounds on the distance to each domain.
#[derive(Clone)]
pub struct Bounds(Vec<Bands>);

#[derive(Clone)]
struct Bands {
    centre: usize,
    /// For each half-width, a lower bound on the trimmed mean of the library spectra's surpluses.
    excess_areas: [f32; BAND_RADII.len()],
}

/// A spectrum's sum up to each bin, in which the two ends count half.
struct Integral(Vec<f32>);

impl Integral {
    fn from_spectrum(spectrum: ArrayView1<f32>) -> Self {
        let (steps, powers) = (spectrum.len() - 1, spectrum.as_standard_layout());
        let mut sums = [&[0.0], powers.as_slice().expect("the array is contiguous")].concat();
        sums[1] /= 2.0;
        sums[steps + 1] /= 2.0;
        // Each block is summed on its own, so that only one addition for each waits for the previous block.
        let mut total = 0.0;
        for block in sums.chunks_mut(8) {
            let mut block_sum = 0.0;
            for sum in block {
                block_sum += *sum;
                *sum = total + block_sum;
            }
            total += block_sum;
        }
        Self(sums)
    }

    /// For each half-width, the power inside the band minus the power outside it.
    fn compute_excess_areas(&self, centre: usize) -> [f32; BAND_RADII.len()] {
        let (sums, bins) = (&self.0, self.0.len() - 1);
        let step = PI as f32 / (bins - 1) as f32;
        BAND_RADII.map(|radius| {
            (2.0 * (sums[bins.min(centre + radius + 1)] - sums[centre.saturating_sub(radius)]) - sums[bins])
                * step
        })
    }
}

impl Bounds {
    /// From each domain's carrier and library spectra.
    pub fn new(domains: &[(f64, ArrayView2<f32>)]) -> Self {
        let bands = domains.iter().map(|(carrier, spectra)| {
            let centre = (carrier / PI * (spectra.ncols() - 1) as f64).round() as usize;
            let per_spectrum: Vec<_> = spectra
                .rows()
                .into_iter()
                .map(|row| Integral::from_spectrum(row).compute_excess_areas(centre))
                .collect();
            let excess_areas = std::array::from_fn(|band| {
                compute_lower_mean(per_spectrum.iter().map(|row| row[band]).collect())
            });
            Bands { centre, excess_areas }
        });
        Self(bands.collect())
    }

    fn iter_lower_bounds(&self, spectrum: ArrayView1<f32>) -> impl Iterator<Item = f32> {
        let integral = Integral::from_spectrum(spectrum);
        self.0.iter().map(move |Bands { centre, excess_areas }| {
            let gaps = excess_areas
                .iter()
                .zip(integral.compute_excess_areas(*centre))
                .map(|(domain, document_excess)| domain - document_excess);
            gaps.fold(ROUNDING_MARGIN, |max_gap, gap| if gap > max_gap { gap } else { max_gap })
                - ROUNDING_MARGIN
        })
    }

    /// The measured distances with their domain indices, in ascending order. The first is the global minimum. The
    /// margin to the second is overestimated by at most the fraction `tolerance`.
    pub fn search(
        &self,
        spectrum: ArrayView1<f32>,
        tolerance: f64,
        measure: impl Fn(usize) -> Option<f64>,
    ) -> Vec<(f64, usize)> {
        // Only the lowest few are needed. Positive floats sort as their bit patterns do.
        let bounds =
            self.iter_lower_bounds(spectrum).zip(0..).map(|(bound, index)| Reverse((bound.to_bits(), index)));
        let mut bounds = BinaryHeap::from_iter(bounds);
        let mut results = Vec::<(f64, usize)>::new();
        while let Some(Reverse((bound, position))) = bounds.pop() {
            if let [(nearest, _), (second, _), ..] = results[..]
                && f64::from(f32::from_bits(bound)) > second - tolerance * (second - nearest)
            {
                break;
            }
            if let Some(distance) = measure(position) {
                results.insert(
                    results.partition_point(|&other| other < (distance, position)),
                    (distance, position),
                );
            }
        }
        results
    }
}

/// The mean of the values up to the upper quartile. It is a lower bound on the trimmed mean of these values, or of
/// greater ones, since Tukey's fences drop only the smallest of them.
fn compute_lower_mean(mut values: Vec<f32>) -> f32 {
    values.sort_unstable_by(f32::total_cmp);
    let kept = &values[..=3 * (values.len() - 1) / 4];
    kept.iter().sum::<f32>() / kept.len() as f32
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::matching::area::distance;
    use crate::signal::{CarrierBank, FastBurgEstimator};

    #[test]
    fn pruned_search_matches_exhaustive_search() {
        let (domains, mut random) = (12, fastrand::Rng::with_seed(6));
        let estimator = FastBurgEstimator::new(CarrierBank::new(domains + 1));
        let mut spectrum = |peak_class: usize, highest_floor: f64| {
            let mut lines = vec![[0.0; 4]; domains + 1];
            lines[random.usize(..=domains)][random.usize(..4)] = 2.0 * random.f32().powi(4);
            lines[peak_class] = [(); 4].map(|()| random.f32());
            estimator.spectrum(0.3 + highest_floor * random.f64(), &lines)
        };
        let library = (0..domains).map(|domain| {
            let powers = (0..1 + 2 * domain).flat_map(|_| spectrum(domain, 0.2)).collect();
            Array2::from_shape_vec((1 + 2 * domain, estimator.bins()), powers).unwrap()
        });
        let library: Vec<_> = library.collect();
        let carriers =
            library.iter().enumerate().map(|(index, rows)| (estimator.bank().frequency(index), rows.view()));
        let (bounds, mut measured) = (Bounds::new(&carriers.collect::<Vec<_>>()), 0);
        for peak_class in (0..=domains).cycle().take(200) {
            let spectrum = spectrum(peak_class, 4.0);
            let all: Vec<f64> =
                library.iter().filter_map(|rows| distance(spectrum.view(), rows.rows())).collect();
            assert!(
                bounds
                    .iter_lower_bounds(spectrum.view())
                    .zip(&all)
                    .all(|(bound, &distance)| f64::from(bound) <= distance)
            );
            let nearest = bounds.search(spectrum.view(), 0.05, |index| Some(all[index]));
            measured += nearest.len();
            let mut sorted = all.clone();
            sorted.sort_by(f64::total_cmp);
            assert_eq!(nearest[0].0, sorted[0]);
            assert_eq!(bounds.search(spectrum.view(), 0.0, |index| Some(all[index]))[1].0, sorted[1]);
            assert!(sorted[1] - sorted[0] >= 0.95 * (nearest[1].0 - nearest[0].0));
        }
        assert!(measured < 200 * domains * 9 / 10, "even among such unlike spectra it skips some");
    }
}
