//! The weights that the SVM is regularised towards: each class's unit centroid, minus the mean of all classes'.
//!
//! An SVM fits only the examples near a boundary. The centroids keep the information in the others.

use rayon::prelude::*;

use super::svm::Sample;
use crate::embedding::{DIMENSIONS, Vector, ZERO, add_scaled, normalize_vector, scale_vector};
use crate::lexicon::TermId;
use crate::model::TUNING;
use crate::train::corpus::{ClassUsage, Statistics};
use crate::util::{Aligned, allocate_zeros};

pub(super) struct Prior {
    /// Each class's, and their mean.
    term_centroids: Vec<Vec<(TermId, f32)>>,
    term_means: Vec<f32>,
    /// Each class's, with the mean subtracted.
    embedding_weights: Vec<Vector>,
    /// The domains' part of that mean. It does not tell them apart, but it does tell them from other subjects.
    pub shared_embedding: Vector,
}

impl Prior {
    pub fn new(
        samples: &[Sample],
        statistics: &Statistics,
        domain_count: usize,
        embedding_weight: f32,
    ) -> Self {
        let mut members = vec![Vec::new(); statistics.classes.len()];
        samples
            .iter()
            .for_each(|sample| sample.classes.iter().for_each(|&class| members[class].push(sample)));
        let mut term_means = vec![0.0; statistics.idf.len()];
        let classes = members.par_iter().zip(&statistics.classes);
        let centroids = classes.map_init(
            || vec![0.0; statistics.idf.len()],
            |sums, (samples, usage)| {
                (compute_term_centroid(samples, usage, sums), compute_embedding_centroid(samples))
            },
        );
        let (term_centroids, embedding_centroids): (Vec<_>, Vec<_>) = centroids.unzip();

        // A lone class keeps half of its centroid.
        let (class_share, mut embedding_mean) = (1.0 / members.len().max(2) as f32, ZERO);
        term_centroids
            .iter()
            .flatten()
            .for_each(|&(term, value)| term_means[term as usize] += class_share * value);
        embedding_centroids
            .iter()
            .for_each(|centroid| add_scaled(&mut embedding_mean, centroid, class_share));
        let sizes = Vec::from_iter(
            members.iter().map(|samples| samples.iter().map(|sample| sample.weight).sum::<f32>()),
        );
        let get_length =
            |size: f32| embedding_weight * TUNING.embedding_prior / (1.0 + size / TUNING.half_weight_size);
        let mut shared_embedding = ZERO;
        let shared_factor =
            class_share * get_length(sizes[..domain_count].iter().sum::<f32>() / domain_count as f32);
        embedding_centroids[..domain_count]
            .iter()
            .for_each(|centroid| add_scaled(&mut shared_embedding, centroid, shared_factor));
        let embedding_weights = embedding_centroids.into_iter().zip(sizes).map(|(mut centroid, size)| {
            let mean_factor = -f32::from(centroid != ZERO);
            add_scaled(&mut centroid, &embedding_mean, mean_factor);
            scale_vector(centroid, get_length(size))
        });
        Self { embedding_weights: embedding_weights.collect(), shared_embedding, term_centroids, term_means }
    }

    /// The rows of [`super::svm::train`] for the `LANES` classes from `first_class` on.
    pub fn create_block<const LANES: usize>(&self, first_class: usize) -> Aligned<f32> {
        let mut buffer = allocate_zeros(LANES * (self.term_means.len() + DIMENSIONS));
        let (terms, dimensions) =
            buffer.as_mut_slice().as_chunks_mut::<LANES>().0.split_at_mut(self.term_means.len());
        terms.iter_mut().zip(&self.term_means).for_each(|(row, mean)| row.fill(-mean));
        let classes = self.term_centroids.iter().zip(&self.embedding_weights).skip(first_class);
        for (lane, (centroid, embedding)) in classes.take(LANES).enumerate() {
            centroid.iter().for_each(|&(term, value)| terms[term as usize][lane] += value);
            dimensions.iter_mut().zip(embedding).for_each(|(row, &value)| row[lane] = value);
        }
        buffer
    }
}

/// The centroid has the length `term_prior`. `sums` has a zero for each term, before and after.
fn compute_term_centroid(samples: &[&Sample], usage: &ClassUsage, sums: &mut [f32]) -> Vec<(TermId, f32)> {
    for sample in samples {
        sample.vector.iter().for_each(|&(term, value)| sums[term as usize] += sample.weight * value);
    }
    let mut centroid = Vec::from_iter(
        usage.terms.iter().map(|usage| (usage.term, std::mem::take(&mut sums[usage.term as usize]))),
    );
    let length = centroid.iter().map(|(_, sum)| sum * sum).sum::<f32>().sqrt().max(f32::EPSILON);
    centroid.iter_mut().for_each(|(_, sum)| *sum *= TUNING.term_prior / length);
    centroid
}

fn compute_embedding_centroid(samples: &[&Sample]) -> Vector {
    let mut sum = ZERO;
    samples.iter().for_each(|sample| add_scaled(&mut sum, sample.embedding, sample.weight));
    normalize_vector(sum)
}
