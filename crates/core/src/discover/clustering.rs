//! Clusters a sample of the collection.

use ndarray::{Array2, s};
use rayon::prelude::*;

use super::collection::Collection;
use super::graph::Graph;
use super::k_means::cluster_points;
use super::matrix::normalize_rows;
use super::ridge::Ridge;
use crate::util::Progress;

/// All pairs of the sample are compared.
pub(super) const MAX_SAMPLE_SIZE: usize = 3000;
/// The numbers of clusters to choose from.
const CANDIDATE_COUNTS: [usize; 20] =
    [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 19, 22, 26, 31, 37, 44, 52, 62];
const TRIAL_COUNT: usize = 8;
const MIN_MEAN_CLUSTER_SIZE: usize = 5;
/// The largest count whose modularity is near the best is chosen: within this, times the square of what the best lacks
/// of 1. Modularity merges subjects that overlap, so it is trusted less where it is low.
const MODULARITY_TOLERANCE: f32 = 0.15;

pub(super) struct Sample {
    /// Its texts' indices in the collection.
    pub indices: Vec<usize>,
    pub ridge: Ridge,
    pub graph: Graph,
}

fn count_dimensions(cluster_count: usize) -> usize {
    2 * cluster_count + 7
}

impl Sample {
    /// It needs at least four texts.
    pub fn new(collection: &Collection, indices: Vec<usize>, progress: &dyn Progress) -> Self {
        progress.begin("Comparing documents", 1);
        let (ridge, kernel) = Ridge::new(collection, &indices);
        progress.advance(1);
        Self { graph: Graph::new(kernel, &ridge.smoother), indices, ridge }
    }

    fn run_trial(
        &self,
        embedding: &Array2<f32>,
        cluster_count: usize,
        seed: u64,
    ) -> (Vec<usize>, Array2<f32>) {
        let points = embedding.slice(s![.., ..count_dimensions(cluster_count).min(embedding.ncols())]);
        self.ridge
            .refine(&cluster_points(&normalize_rows(points.to_owned()), cluster_count, seed), cluster_count)
    }

    /// The sample's labels for each of `cluster_counts`, which are in ascending order.
    pub fn cluster_each(&self, cluster_counts: &[usize], progress: &dyn Progress) -> Vec<Vec<usize>> {
        progress.begin("Clustering", cluster_counts.len());
        let embedding = self.graph.embed(count_dimensions(cluster_counts.last().copied().unwrap_or(1)));
        let cluster = |&cluster_count: &usize| {
            progress.advance(1);
            self.run_trial(&embedding, cluster_count, 0).0
        };
        cluster_counts.par_iter().with_max_len(1).map(cluster).collect()
    }

    /// Those of `cluster_counts` that the sample is large enough for.
    pub fn limit_counts(&self, cluster_counts: &[usize]) -> Vec<usize> {
        let max_count = (self.indices.len() / MIN_MEAN_CLUSTER_SIZE).max(cluster_counts[0]);
        cluster_counts.iter().copied().filter(|&count| count <= max_count).collect()
    }

    pub fn choose_cluster_count(&self, progress: &dyn Progress) -> usize {
        let counts = self.limit_counts(&CANDIDATE_COUNTS);
        let candidates = self.cluster_each(&counts, progress).into_iter().zip(&counts);
        let modularities =
            Vec::from_iter(candidates.map(|(labels, &count)| self.graph.compute_modularity(&labels, count)));
        let best = modularities.iter().copied().fold(f32::MIN, f32::max);
        let min_modularity = best - MODULARITY_TOLERANCE * (1.0 - best).powi(2);
        counts[modularities.iter().rposition(|&modularity| modularity >= min_modularity).unwrap_or(0)]
    }

    /// The consensus of several trials: the texts are clustered once more, by their probabilities in all of them.
    pub fn cluster(&self, cluster_count: usize, progress: &dyn Progress) -> Vec<usize> {
        progress.begin("Refining", TRIAL_COUNT);
        let embedding = self.graph.embed(count_dimensions(cluster_count));
        let run_trial = |seed: usize| {
            progress.advance(1);
            self.run_trial(&embedding, cluster_count, seed as u64).1
        };
        let trials: Vec<_> = (0..TRIAL_COUNT).into_par_iter().map(run_trial).collect();
        let shape = (self.indices.len(), TRIAL_COUNT * cluster_count);
        let points = Array2::from_shape_fn(shape, |(row, column)| {
            trials[column / cluster_count][[row, column % cluster_count]]
        });
        self.ridge.refine(&cluster_points(&normalize_rows(points), cluster_count, 0), cluster_count).0
    }

    /// Pairs each of `indices` with its cluster. A text outside the sample gets the one that the sample predicts.
    pub fn assign(
        &self,
        collection: &Collection,
        labels: &[usize],
        indices: &[usize],
    ) -> Vec<(usize, usize)> {
        let sampled = foldhash::HashMap::from_iter(self.indices.iter().copied().zip(labels.iter().copied()));
        let unsampled = Vec::from_iter(
            indices
                .iter()
                .copied()
                .filter(|index| !sampled.contains_key(index) && collection.has_features(*index)),
        );
        let predicted = self.ridge.predict(collection, labels, &unsampled);
        let known = indices.iter().filter_map(|index| Some((*index, *sampled.get(index)?)));
        known.chain(unsampled.into_iter().zip(predicted)).collect()
    }
}
