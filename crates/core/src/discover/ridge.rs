//! Kernel ridge regression on a sample of the collection, which refines its clusters and assigns the other texts.

use foldhash::HashMap;
use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;

use super::collection::Collection;
use super::matrix::{encode_one_hot, find_maximum, for_each_row, invert, multiply};
use crate::lexicon::TermId;

/// The weight of the embeddings' cosine, where that of the terms' is 1.
const EMBEDDING_WEIGHT: f32 = 0.5;
const REFINEMENT_ROUND_COUNT: usize = 10;
/// The softmax's slope, for scores whose mean maximum is 1.
const SHARPNESS: f32 = 15.0;

/// Each term's weight in the texts that have it, by their positions in the sample.
type Postings = HashMap<TermId, Vec<(usize, f32)>>;

pub(super) struct Ridge {
    postings: Postings,
    embeddings: Array2<f32>,
    /// Row `i` has the weights of the other texts' labels in the leave-one-out prediction for text `i`.
    pub smoother: Array2<f32>,
    /// The diagonal of `(kernel + I)⁻¹`.
    inverse_diagonal: Array1<f32>,
}

impl Ridge {
    /// Also returns the kernel: the similarity of each pair in `sample`, centred on the sample.
    pub fn new(collection: &Collection, sample: &[usize]) -> (Self, Array2<f32>) {
        let vectors: Vec<_> = sample.par_iter().map(|&index| collection.compute_term_vector(index)).collect();
        let mut postings = Postings::default();
        for (position, vector) in vectors.iter().enumerate() {
            vector
                .iter()
                .for_each(|&(term, weight)| postings.entry(term).or_default().push((position, weight)));
        }
        let embeddings = collection.stack_embeddings(sample);
        let mut kernel = multiply(embeddings.view(), embeddings.t()) * EMBEDDING_WEIGHT;
        for_each_row(&mut kernel, |position, row| {
            let row = row.into_slice().expect("a row is contiguous");
            for (term, weight) in &vectors[position] {
                postings[term].iter().for_each(|&(other, other_weight)| row[other] += weight * other_weight);
            }
        });
        for axis in [Axis(0), Axis(1)] {
            kernel -= &kernel.mean_axis(axis).expect("the sample is not empty").insert_axis(axis);
        }

        let mut smoother = invert((&kernel + Array2::<f32>::eye(sample.len())).view());
        let inverse_diagonal = smoother.diag().to_owned();
        for_each_row(&mut smoother, |position, mut row| {
            row /= -inverse_diagonal[position];
            row[position] = 0.0;
        });
        (Self { postings, embeddings, smoother, inverse_diagonal }, kernel)
    }

    /// Repeatedly moves each text towards the cluster that all the others predict for it. Returns the labels, of which
    /// none is unused, and each text's probability for each cluster.
    pub fn refine(&self, labels: &[usize], cluster_count: usize) -> (Vec<usize>, Array2<f32>) {
        let mut probabilities = encode_one_hot(labels, cluster_count);
        for _ in 0..REFINEMENT_ROUND_COUNT {
            probabilities = multiply(self.smoother.view(), probabilities.view());
            let maxima = probabilities.map_axis(Axis(1), |scores| scores[find_maximum(scores)]);
            let slope = SHARPNESS / maxima.mean().unwrap_or(1.0).max(1e-6);
            for_each_row(&mut probabilities, |position, mut row| {
                row.mapv_inplace(|score| (slope * (score - maxima[position])).max(-30.0).exp());
                row /= row.sum();
            });
        }
        let mut refined = Vec::from_iter(probabilities.rows().into_iter().map(find_maximum));
        while let Some(&emptied) = labels.iter().find(|label| !refined.contains(label)) {
            refined
                .iter_mut()
                .zip(labels)
                .filter(|(_, label)| **label == emptied)
                .for_each(|(label, _)| *label = emptied);
        }
        (refined, probabilities)
    }

    /// The cluster of each of `indices`, given the sample's `labels`.
    pub fn predict(&self, collection: &Collection, labels: &[usize], indices: &[usize]) -> Vec<usize> {
        let Some(max_label) = labels.iter().max().filter(|_| !indices.is_empty()) else { return Vec::new() };
        let targets = encode_one_hot(labels, max_label + 1);
        let mut duals = (&targets - multiply(self.smoother.view(), targets.view()))
            * self.inverse_diagonal.view().insert_axis(Axis(1));
        duals -= &duals.mean_axis(Axis(0)).expect("the sample is not empty");
        let sum_duals = |postings: &[(usize, f32)]| {
            let mut sum = Array1::zeros(duals.ncols());
            postings.iter().for_each(|&(position, weight)| sum.scaled_add(weight, &duals.row(position)));
            sum
        };
        let mut terms = Vec::from_iter(&self.postings);
        terms.sort_unstable_by_key(|(term, _)| **term);
        let embedding_weights = duals.t().dot(&self.embeddings) * EMBEDDING_WEIGHT;
        // The sample's mean text scores 0.
        let mut offsets = -embedding_weights.dot(&self.embeddings.sum_axis(Axis(0)));
        let mut term_weights = HashMap::default();
        for (&term, postings) in terms {
            let weights = term_weights.entry(term).or_insert(sum_duals(postings));
            offsets.scaled_add(-postings.iter().map(|(_, weight)| weight).sum::<f32>(), weights);
        }
        offsets /= labels.len() as f32;
        let predict = |&index: &usize| {
            let mut scores =
                embedding_weights.dot(&ArrayView1::from(&collection.compute_embedding(index))) + &offsets;
            for (term, weight) in collection.compute_term_vector(index) {
                term_weights.get(&term).into_iter().for_each(|weights| scores.scaled_add(weight, weights));
            }
            find_maximum(&scores)
        };
        indices.par_iter().map(predict).collect()
    }
}
