//! The power spectra of a batch of autoregressive filters.
//!
//! A filter has far fewer taps than its spectrum has bins, so a direct transform is faster than an FFT. Taps at equal
//! distances from the centre share a cosine and a sine. The even and the odd distances are summed apart, which gives
//! the bins at `ω` and at `π − ω` at once.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::lanes::Lanes;
use super::spectrum::Spectrum;

/// The number of bins in a vector.
const BLOCK_SIZE: usize = 16;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([f32; BLOCK_SIZE]);

/// The transform's basis for the lower half of the bins.
#[derive(Clone)]
pub(super) struct Basis {
    pub bin_count: usize,
    /// The index of the centre tap.
    centre: usize,
    /// For each block of bins: the cosines for each even distance and the next odd one, and then the sines.
    blocks: Vec<[Block; 2]>,
}

impl Basis {
    /// `nfft` must be a multiple of 4, and at least `4 · BLOCK_SIZE`.
    pub fn new(order: usize, nfft: usize) -> Self {
        let (centre, mut blocks) = (order.div_ceil(2), Vec::new());
        let cosines = Vec::from_iter((0..nfft).map(|step| (TAU * step as f64 / nfft as f64).cos() as f32));
        for first_bin in (0..=nfft / 4).step_by(BLOCK_SIZE) {
            for phase in [0, 3 * nfft / 4] {
                let create_block =
                    |distance| Block(from_fn(|lane| cosines[(distance * (first_bin + lane) + phase) % nfft]));
                blocks.extend((0..=centre).step_by(2).map(|even| [even, even + 1].map(create_block)));
            }
        }
        Self { bin_count: nfft / 2 + 1, centre, blocks }
    }
}

/// The unit-area spectra of the filters in the first `count` lanes.
#[inline(always)]
pub(super) fn compute_spectra<S: Simd>(
    simd: S,
    basis: &Basis,
    filters: &[Lanes<S>],
    count: usize,
) -> Vec<Spectrum> {
    let (zero, centre) = (Lanes::splat(simd, 0.0), basis.centre);
    let pair_count = centre / 2 + 1;
    // The sums of the two taps at each distance, and then their differences.
    let mut taps = vec![[zero; 2]; 2 * pair_count];
    for distance in 0..=centre {
        let before = if distance == 0 { zero } else { filters[centre - distance] };
        let after = filters.get(centre + distance).copied().unwrap_or(zero);
        taps[distance / 2][distance % 2] = after + before;
        taps[pair_count + distance / 2][distance % 2] = after - before;
    }
    let mut densities = Vec::from_iter((0..count).map(|_| vec![0.0; basis.bin_count]));
    for (block_index, blocks) in basis.blocks.chunks_exact(2 * pair_count).enumerate() {
        let (first_bin, mirror_bin) =
            (BLOCK_SIZE * block_index, basis.bin_count - BLOCK_SIZE * (block_index + 1));
        // Two filters share each load of the basis.
        for (pair_index, densities) in densities.chunks_mut(2).enumerate() {
            let mut gains = [[f32x16::splat(simd, 0.0); 2]; 2];
            for (blocks, taps) in blocks.chunks_exact(pair_count).zip(taps.chunks_exact(pair_count)) {
                let mut sums = [[f32x16::splat(simd, 0.0); 2]; 2];
                for (blocks, taps) in blocks.iter().zip(taps) {
                    for parity in 0..2 {
                        let block = f32x16::load_array_ref(simd, &blocks[parity].0);
                        let taps = &taps[parity].as_slice().as_chunks::<2>().0[pair_index];
                        sums[0][parity] = block.mul_add(taps[0], sums[0][parity]);
                        sums[1][parity] = block.mul_add(taps[1], sums[1][parity]);
                    }
                }
                for (gains, [even, odd]) in gains.iter_mut().zip(sums) {
                    *gains = [
                        (even + odd).mul_add(even + odd, gains[0]),
                        (even - odd).mul_add(even - odd, gains[1]),
                    ];
                }
            }
            for (density, [gain, mirror_gain]) in densities.iter_mut().zip(gains) {
                gain.recip().store_slice(&mut density[first_bin..][..BLOCK_SIZE]);
                mirror_gain.recip().reverse().store_slice(&mut density[mirror_bin..][..BLOCK_SIZE]);
            }
        }
    }
    for density in &mut densities {
        scale_to_unit_area(simd, density);
    }
    densities.into_iter().map(Spectrum::from_vec).collect()
}

#[inline(always)]
fn scale_to_unit_area<S: Simd>(simd: S, density: &mut [f32]) {
    // One-sided, so the two ends count half as much as the rest.
    let step_count = density.len() - 1;
    density[0] /= 2.0;
    density[step_count] /= 2.0;
    let ((blocks, remainder), mut sums) = (density.as_chunks(), f32x16::splat(simd, 0.0));
    for block in blocks {
        sums += f32x16::load_array_ref(simd, block);
    }
    let sum = sums.reduce_sum() + remainder.iter().sum::<f32>() - (density[0] + density[step_count]) / 2.0;
    let factor = (step_count as f64 / PI) as f32 / sum;
    for power in density {
        *power *= factor;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::matching::area;
    use crate::signal::{Estimator, Scale, burg};
    use crate::vectorized;

    fn transform_filters<S: Simd>(simd: S, basis: &Basis, filters: &[Vec<f64>]) -> Vec<Spectrum> {
        let get_tap = |index: usize, lane: usize| filters[lane % filters.len()][index] as f32;
        let taps = (0..filters[0].len()).map(|index| Lanes::from_fn(simd, |lane| get_tap(index, lane)));
        compute_spectra(simd, basis, &Vec::from_iter(taps), filters.len())
    }

    #[test]
    fn simd_spectra_match_the_fft() {
        let mut random = fastrand::Rng::with_seed(3);
        for (order, nfft, count) in [(1, 64, 1), (2, 68, 2), (7, 128, 5), (72, 1032, 8), (75, 1100, 3)] {
            let signals =
                Vec::from_iter((0..count).map(|_| Vec::from_iter((0..300).map(|_| random.f64() - 0.4))));
            let filters = Vec::from_iter(signals.iter().map(|signal| burg(signal, order).coefficients));
            for level in crate::util::list_levels() {
                let spectra = vectorized!(level, transform_filters(&Basis::new(order, nfft), &filters));
                assert_eq!(spectra.len(), count);
                for (actual, signal) in spectra.iter().zip(&signals) {
                    let expected = Estimator::new(order, nfft).spectrum(signal, Scale::UnitArea);
                    assert!(area(actual.view(), expected.view()) < 1e-5, "order {order}");
                }
            }
        }
    }
}
