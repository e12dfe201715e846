//! Sums and products of vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u16x32, u32x16};

use super::table::WordVector;
use crate::vectorized;

pub const DIMENSIONS: usize = 256;
const LANES: usize = 16;
/// A stored component is 0, 1, 2 or 3. Its value is that minus this offset.
const QUANTIZATION_MIDPOINT: f32 = 1.5;
/// The number of words that are summed in integers. Rounding their factors costs the sum 0.1% of its length.
const GROUP_SIZE: usize = 64;
/// Three times a group's rounded factors must fit 16 bits.
const MAX_GROUP_TOTAL: f32 = (u16::MAX as usize / 3 - GROUP_SIZE) as f32;

pub type Vector = [f32; DIMENSIONS];

pub(crate) const ZERO: Vector = [0.0; DIMENSIONS];

/// The sum of the words' vectors, each times its factor, which must not be negative.
pub(crate) fn sum_words(words: impl Iterator<Item = (WordVector, f32)>) -> Vector {
    vectorized!(compute_sum(words))
}

/// Component `16 · i + lane` is in bits `2i` and `2i + 1` of that lane.
///
/// A group of words is summed in 16-bit integers, with factors that are rounded to fit. The sum of the lanes that are
/// shifted by `2i` bits, less four times the next such sum, is that of component `i`, so no bits need masking.
#[inline(always)]
fn compute_sum<S: Simd>(simd: S, mut words: impl Iterator<Item = (WordVector, f32)>) -> Vector {
    let (mut vector, mut group) = (ZERO, [(WordVector(0), 0.0); GROUP_SIZE]);
    loop {
        let (mut word_count, mut total) = (0, 0.0);
        for (slot, (word, factor)) in group.iter_mut().zip(&mut words) {
            *slot = (word, factor * word.get_length());
            (word_count, total) = (word_count + 1, total + slot.1);
        }
        let step = total.max(f32::MIN_POSITIVE) / MAX_GROUP_TOTAL;
        let (scale, mut rounded_total) = (step.recip(), 0);
        let mut sums = [u16x32::splat(simd, 0); 8];
        for &(word, factor) in &group[..word_count] {
            let (factor, halves) = ((factor * scale + 0.5) as u16, word.get_bits().as_chunks().0);
            let mut bits =
                u16x32::load_array(simd, std::array::from_fn(|half| u16::from_le_bytes(halves[half])));
            rounded_total += u32::from(factor);
            for sum in &mut sums {
                (*sum, bits) = (*sum + bits * factor, bits >> 2);
            }
        }
        let (offset, blocks) =
            (QUANTIZATION_MIDPOINT * rounded_total as f32, vector.as_chunks_mut::<LANES>().0);
        for index in 0..8 {
            let components = if index < 7 { sums[index] - (sums[index + 1] << 2) } else { sums[index] };
            let components: u32x16<S> = components.bitcast();
            for (block, components) in [(index, components & 0xFFFF), (index + 8, components >> 16)] {
                let components: f32x16<S> = components.bitcast::<i32x16<S>>().to_float();
                (components - offset)
                    .mul_add(step, f32x16::load_array_ref(simd, &blocks[block]))
                    .store_array(&mut blocks[block]);
            }
        }
        if word_count < GROUP_SIZE {
            return vector;
        }
    }
}

pub(crate) fn dot(a: &Vector, b: &Vector) -> f32 {
    vectorized!(compute_product(a, b))
}

/// Visits the product of `vector` with each of the `others`.
pub(crate) fn for_each_dot_product(vector: &Vector, others: &[Vector], visit: impl FnMut(usize, f32)) {
    #[inline(always)]
    fn compute_products<S: Simd>(
        simd: S,
        vector: &Vector,
        others: &[Vector],
        mut visit: impl FnMut(usize, f32),
    ) {
        for (index, other) in others.iter().enumerate() {
            visit(index, compute_product(simd, vector, other));
        }
    }
    vectorized!(compute_products(vector, others, visit));
}

#[inline(always)]
fn compute_product<S: Simd>(simd: S, a: &Vector, b: &Vector) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        sums = f32x16::load_array_ref(simd, a).mul_add(f32x16::load_array_ref(simd, b), sums);
    }
    sums.reduce_sum()
}

pub(crate) fn add_scaled(sum: &mut Vector, vector: &Vector, factor: f32) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

pub(crate) fn scale_vector(mut vector: Vector, factor: f32) -> Vector {
    vector.iter_mut().for_each(|value| *value *= factor);
    vector
}

/// Scales `vector` to length 1. A zero vector stays zero.
pub(crate) fn normalize_vector(vector: Vector) -> Vector {
    let squares = dot(&vector, &vector);
    if squares > 1e-12 { scale_vector(vector, squares.sqrt().recip()) } else { ZERO }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simd_sum_and_product_match_scalar() {
        let mut random = fastrand::Rng::with_seed(5);
        let words: Vec<_> = (0..150).map(|_| (WordVector::random(&mut random), random.f32())).collect();
        let plain: Vector = std::array::from_fn(|index| {
            let (lane, bit) = (index % LANES, 2 * (index / LANES));
            let get_component = |word: WordVector| {
                f32::from(word.get_bits()[4 * lane + bit / 8] >> (bit % 8) & 3) - QUANTIZATION_MIDPOINT
            };
            words.iter().map(|&(word, factor)| get_component(word) * word.get_length() * factor).sum()
        });
        let squares: f32 = plain.iter().map(|value| value * value).sum();
        for level in crate::util::list_levels() {
            let vectorized_sum = vectorized!(level, compute_sum(words.iter().copied()));
            let error: f32 =
                vectorized_sum.iter().zip(plain).map(|(actual, plain)| (actual - plain).powi(2)).sum();
            assert!((error / squares).sqrt() < 1e-3);
            assert!(
                squares > 1.0
                    && (vectorized!(level, compute_product(&plain, &plain)) / squares - 1.0).abs() < 1e-5
            );
        }
    }
}
