//! One-vs-rest linear SVMs with a squared hinge loss, by dual coordinate descent (Hsieh et al., 2008).
//!
//! The loss of a constrained sample is infinite under a minimum margin, so a correction takes effect.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16};

use crate::embedding::{DIMENSIONS, Vector, dot};
use crate::lexicon::TermId;
use crate::model::Hyperparameters;
use crate::util::prefetch;
use crate::vectorized;

const SEED: u64 = 0x7465_7874;
/// It is fixed, so that a text with no evidence has no amplitude in any class.
const BIAS: f32 = -1.0;

/// The classes that are fitted together. A term's weights in them fill one cache line.
pub(super) const MAX_LANES: usize = 16;
const ACCUMULATOR_COUNT: usize = 4;

/// The weights of the embedding's dimensions, which every sample reads.
#[repr(align(64))]
struct Dimensions([[f32; MAX_LANES]; DIMENSIONS]);

pub(super) struct Sample<'a> {
    pub classes: Vec<usize>,
    /// The factor on its loss.
    pub weight: f32,
    /// `f32::MIN` if it is unconstrained.
    pub min_margin: f32,
    /// Of unit length, unless it is empty.
    pub vector: Vec<(TermId, f32)>,
    pub embedding: &'a Vector,
}

/// The scalars of one sample's update.
#[derive(Clone, Copy)]
struct StepParams {
    /// The dual problem's diagonal term, `1 / 2C`.
    ridge: f32,
    /// The embedding's factor in the kernel.
    embedding_factor: f32,
    /// The sample's kernel with itself.
    squared_norm: f32,
    min_margin: f32,
}

impl StepParams {
    fn new(sample: &Sample, Hyperparameters { cost, embedding_weight, .. }: Hyperparameters) -> Self {
        let embedding_factor = embedding_weight.powi(2) as f32;
        let squared_norm =
            f32::from(!sample.vector.is_empty()) + embedding_factor * dot(sample.embedding, sample.embedding);
        Self {
            ridge: 0.5 / (cost as f32 * sample.weight),
            embedding_factor,
            squared_norm,
            min_margin: sample.min_margin,
        }
    }

    /// The change of a dual variable, where `margin` is the sample's score times the sign of its label.
    #[inline(always)]
    fn compute_step(self, margin: f32, dual: f32) -> f32 {
        let step = (1.0 - margin - self.ridge * dual) / (self.squared_norm + self.ridge);
        // Short vectors get a partial step, which bounds the weights.
        let min_step = (self.min_margin - margin) / self.squared_norm.max(1.0);
        step.max(min_step).max(-dual)
    }
}

/// Fits the `LANES` classes from `first_class` on, in one traversal of each sample. `rows` has their prior weights for
/// each term, and then for each dimension of the embedding.
pub(super) fn train<const LANES: usize>(
    level: Level,
    samples: &[Sample],
    rows: &mut [[f32; LANES]],
    first_class: usize,
    hyperparameters: Hyperparameters,
    pass_count: usize,
) {
    let (term_rows, dimension_rows) = rows.split_at_mut(rows.len() - DIMENSIONS);
    let mut dimensions = Dimensions([[0.0; MAX_LANES]; DIMENSIONS]);
    dimensions
        .0
        .iter_mut()
        .zip(&*dimension_rows)
        .for_each(|(row, prior)| row[..LANES].copy_from_slice(prior));
    let mut states =
        Vec::from_iter(samples.iter().map(|sample| (StepParams::new(sample, hyperparameters), [0.0; LANES])));
    let (mut order, mut random) = (Vec::from_iter(0..samples.len()), fastrand::Rng::with_seed(SEED));
    for _ in 0..pass_count {
        random.shuffle(&mut order);
        for (&index, &next) in order.iter().zip(order.iter().cycle().skip(1)) {
            let (sample, next_vector) = (&samples[index], &samples[next].vector);
            vectorized!(
                level,
                update(sample, next_vector, &mut states[index], term_rows, &mut dimensions, first_class)
            );
        }
    }
    dimension_rows
        .iter_mut()
        .zip(&dimensions.0)
        .for_each(|(row, fitted)| row.copy_from_slice(&fitted[..LANES]));
}

#[inline(always)]
fn update<S: Simd, const LANES: usize>(
    simd: S,
    sample: &Sample,
    next_vector: &[(TermId, f32)],
    (params, duals): &mut (StepParams, [f32; LANES]),
    rows: &mut [[f32; LANES]],
    dimensions: &mut Dimensions,
    first_class: usize,
) {
    let mut sums = [f32x16::splat(simd, 0.0); ACCUMULATOR_COUNT];
    let chunks = dimensions.0.as_chunks::<ACCUMULATOR_COUNT>().0.iter();
    for (weights, values) in chunks.zip(sample.embedding.as_chunks::<ACCUMULATOR_COUNT>().0) {
        for index in 0..ACCUMULATOR_COUNT {
            sums[index] = f32x16::load_array_ref(simd, &weights[index]).mul_add(values[index], sums[index]);
        }
    }
    let mut embedding_scores = [0.0; MAX_LANES];
    sums.into_iter()
        .fold(f32x16::splat(simd, BIAS), |total, sum| total + sum)
        .store_array(&mut embedding_scores);
    let mut scores: [f32; LANES] = std::array::from_fn(|lane| embedding_scores[lane]);
    for (index, &(term, value)) in sample.vector.iter().enumerate() {
        prefetch(next_vector, index);
        scores = add_scaled(scores, rows[term as usize], value);
    }
    let (mut signs, mut steps) = ([-1.0; LANES], [0.0; LANES]);
    for class in &sample.classes {
        signs.get_mut(class.wrapping_sub(first_class)).into_iter().for_each(|sign| *sign = 1.0);
    }
    for (lane, sign) in signs.into_iter().enumerate() {
        let step = params.compute_step(sign * scores[lane], duals[lane]);
        duals[lane] += step;
        steps[lane] = sign * step;
    }
    if steps != [0.0; LANES] {
        for (index, &(term, value)) in sample.vector.iter().enumerate() {
            // These rows are cached by now, which leaves bandwidth for the next sample's.
            prefetch(&*rows, next_vector.get(index).map_or(0, |&(next, _)| next as usize));
            rows[term as usize] = add_scaled(rows[term as usize], steps, value);
        }
        let steps =
            f32x16::load_array(simd, std::array::from_fn(|lane| steps.get(lane).copied().unwrap_or(0.0)))
                * params.embedding_factor;
        for (row, &value) in dimensions.0.iter_mut().zip(sample.embedding) {
            steps.mul_add(value, f32x16::load_array_ref(simd, row)).store_array(row);
        }
    }
}

#[inline(always)]
fn add_scaled<const LANES: usize>(mut sums: [f32; LANES], values: [f32; LANES], factor: f32) -> [f32; LANES] {
    for lane in 0..LANES {
        sums[lane] += factor * values[lane];
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::TUNING;

    fn train_scalar(samples: &[Sample], term_count: usize, class: usize, pass_count: usize) -> Vec<f32> {
        let (mut weights, mut duals) = (vec![0.0; term_count + DIMENSIONS], vec![0.0_f32; samples.len()]);
        let (mut order, mut random) = (Vec::from_iter(0..samples.len()), fastrand::Rng::with_seed(SEED));
        for _ in 0..pass_count {
            random.shuffle(&mut order);
            for &index in &order {
                let (sample, params) = (&samples[index], StepParams::new(&samples[index], TUNING.defaults));
                let terms = sample.vector.iter().map(|&(term, value)| (term as usize, value, 1.0));
                let dimensions = (term_count..).zip(sample.embedding);
                let features =
                    terms.chain(dimensions.map(|(row, &value)| (row, value, params.embedding_factor)));
                let score = features.clone().fold(BIAS, |sum, (row, value, _)| sum + weights[row] * value);
                let sign = if sample.classes.contains(&class) { 1.0 } else { -1.0 };
                let step = params.compute_step(sign * score, duals[index]);
                duals[index] += step;
                features.for_each(|(row, value, factor)| weights[row] += sign * step * factor * value);
            }
        }
        weights
    }

    #[test]
    fn simd_weights_match_scalar() {
        let (term_count, mut random) = (40, fastrand::Rng::with_seed(3));
        let embeddings: Vec<Vector> =
            (0..200).map(|_| std::array::from_fn(|_| 0.2 * random.f32() - 0.1)).collect();
        let samples = Vec::from_iter(embeddings.iter().enumerate().map(|(index, embedding)| {
            Sample {
                vector: random
                    .choose_multiple(0..term_count as TermId, 4)
                    .into_iter()
                    .map(|term| (term, 0.5))
                    .collect(),
                classes: random.choose_multiple(0..24, 1 + index % 3),
                weight: 0.2 + random.f32(),
                min_margin: if random.bool() { 0.2 } else { f32::MIN },
                embedding,
            }
        }));
        for level in crate::util::list_levels() {
            let mut rows = vec![[0.0; 16]; term_count + DIMENSIONS];
            train(level, &samples, &mut rows, 8, TUNING.defaults, 5);
            for lane in 0..16 {
                let expected = train_scalar(&samples, term_count, 8 + lane, 5);
                assert!(expected.iter().any(|weight| weight.abs() > 0.1));
                assert!(rows.iter().zip(expected).all(|(row, expected)| (row[lane] - expected).abs() < 1e-4));
            }
        }
    }
}
