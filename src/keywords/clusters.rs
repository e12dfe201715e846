//! k-means under Kullback–Leibler divergence, over the terms' co-occurrences with keywords.
//!
//! A term's distribution over keywords is a mixture of those of its documents. So each sum over
//! terms and keywords goes through the documents, and no table of terms by keywords is ever made.

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

/// The weight of the collection's distribution in each centroid. Without it a missing keyword has infinite divergence.
const SMOOTHING: f32 = 0.7;
/// Seeds are drawn from this many terms of greatest weight. A rare term is far from every centroid.
const SEED_TERMS: usize = 1000;
const RESTART_COUNT: u64 = 8;
const MAX_STEPS: usize = 50;

/// A row of shares that add up to 1, each with its column.
pub(super) type SparseDistribution = Vec<(u32, f32)>;

pub(super) struct Cooccurrences {
    /// For each term, the distribution of its occurrences over the documents.
    pub term_documents: Vec<SparseDistribution>,
    /// For each document, its keywords, by term index.
    pub document_keywords: Vec<SparseDistribution>,
    /// Each term's weight in a centroid.
    pub weights: Vec<f32>,
}

/// A term's cluster, and by how many nats that centroid is nearer than the collection's distribution.
pub(super) type Membership = (usize, f32);

impl Cooccurrences {
    /// The best result of `RESTART_COUNT` runs.
    pub fn cluster(&self, clusters: usize, seed: u64) -> Vec<Membership> {
        let terms = self.weights.len();
        let overall = self.compute_centres((0..terms).map(|term| (term, 0)), 1).remove_axis(Axis(1));
        let mut candidates: Vec<usize> = (0..terms).collect();
        candidates.sort_by(|&a, &b| self.weights[b].total_cmp(&self.weights[a]));
        candidates.truncate(SEED_TERMS.max(clusters));
        let candidates: Vec<_> =
            candidates.into_par_iter().map(|term| (term, self.compute_entropy(term))).collect();
        let attempt = |start| {
            let mut random = fastrand::Rng::with_seed(seed.wrapping_mul(RESTART_COUNT).wrapping_add(start));
            self.run_until_converged(
                &self.select_seeds(&candidates, clusters, &overall, &mut random),
                &overall,
            )
        };
        let cost = |nearest: &Vec<Membership>| -> f64 {
            nearest
                .iter()
                .zip(&self.weights)
                .map(|((_, cross_entropy), weight)| f64::from(cross_entropy * weight))
                .sum()
        };
        let attempts: Vec<_> = (0..RESTART_COUNT).into_par_iter().map(attempt).collect();
        let best = attempts.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or_default();
        let plain = self.compute_cross_entropies(overall.clone().insert_axis(Axis(1)), &overall);
        best.into_iter()
            .zip(plain)
            .map(|((cluster, nearest_entropy), second_entropy)| {
                (cluster, (second_entropy - nearest_entropy).max(0.0))
            })
            .collect()
    }

    /// k-means++: each seed is drawn by its squared divergence from the previous ones.
    fn select_seeds(
        &self,
        candidates: &[(usize, f32)],
        clusters: usize,
        overall: &Array1<f32>,
        random: &mut fastrand::Rng,
    ) -> Vec<usize> {
        let (mut seeds, mut nearest) = (Vec::new(), vec![f32::MAX; candidates.len()]);
        let mut next = Some(random.usize(..candidates.len()));
        while let Some(chosen) = next.filter(|_| seeds.len() < clusters) {
            seeds.push(candidates[chosen].0);
            let cross_entropies =
                self.compute_cross_entropies(self.compute_centres([(candidates[chosen].0, 0)], 1), overall);
            nearest[chosen] = 0.0;
            for (nearest, &(term, entropy)) in nearest.iter_mut().zip(candidates) {
                *nearest = nearest.min((cross_entropies[[term, 0]] - entropy).powi(2));
            }
            let mut remaining_mass = random.f32() * nearest.iter().sum::<f32>();
            let drawn = nearest.iter().position(|probability| {
                remaining_mass -= probability;
                remaining_mass < 0.0
            });
            next = drawn.or_else(|| nearest.iter().rposition(|&probability| probability > 0.0));
        }
        seeds
    }

    /// Iterates to convergence. Returns each term's cluster and cross-entropy, which is the divergence plus a per-term
    /// constant.
    fn run_until_converged(&self, seeds: &[usize], overall: &Array1<f32>) -> Vec<Membership> {
        let (mut centres, mut nearest) =
            (self.compute_centres(seeds.iter().copied().zip(0..), seeds.len()), Vec::new());
        for _ in 0..MAX_STEPS {
            let cross_entropies = self.compute_cross_entropies(centres, overall);
            let min_entropies = cross_entropies
                .outer_iter()
                .filter_map(|row| row.iter().copied().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)));
            let before = std::mem::replace(&mut nearest, min_entropies.collect::<Vec<_>>());
            if before.iter().map(|old| old.0).eq(nearest.iter().map(|new| new.0)) {
                break;
            }
            centres =
                self.compute_centres(nearest.iter().map(|&(cluster, _)| cluster).enumerate(), seeds.len());
        }
        nearest
    }

    /// A column for each cluster: the weighted mean of its members' distributions over the keywords.
    fn compute_centres(
        &self,
        members: impl IntoIterator<Item = (usize, usize)>,
        clusters: usize,
    ) -> Array2<f32> {
        let mut by_document = Array2::zeros((self.document_keywords.len(), clusters));
        for (term, cluster) in members {
            for &(document, probability) in &self.term_documents[term] {
                by_document[[document as usize, cluster]] += self.weights[term] * probability;
            }
        }
        let mut centres = Array2::zeros((self.weights.len(), clusters));
        for (keywords, masses) in self.document_keywords.iter().zip(by_document.rows()) {
            keywords.iter().for_each(|&(keyword, probability)| {
                centres.row_mut(keyword as usize).scaled_add(probability, &masses)
            });
        }
        let totals = centres.sum_axis(Axis(0)).mapv(|total: f32| total.max(f32::MIN_POSITIVE));
        centres / totals
    }

    /// `−Σ p ln centre`, with a row for each term and a column for each centre.
    fn compute_cross_entropies(&self, mut centres: Array2<f32>, overall: &Array1<f32>) -> Array2<f32> {
        for (mut distribution, &prior) in
            centres.outer_iter_mut().zip(overall).filter(|(_, prior)| **prior > 0.0)
        {
            distribution
                .mapv_inplace(|probability| -((1.0 - SMOOTHING) * probability + SMOOTHING * prior).ln());
        }
        multiply_sparse(&self.term_documents, &multiply_sparse(&self.document_keywords, &centres))
    }

    fn compute_entropy(&self, term: usize) -> f32 {
        let mut distribution = vec![0.0_f32; self.weights.len()];
        for &(document, weight) in &self.term_documents[term] {
            let keywords = &self.document_keywords[document as usize];
            keywords
                .iter()
                .for_each(|&(keyword, probability)| distribution[keyword as usize] += weight * probability);
        }
        distribution
            .into_iter()
            .filter(|&probability| probability > 0.0)
            .map(|probability| -probability * probability.ln())
            .sum()
    }
}

/// Uses slices, since the rows are so short that creating views would dominate.
fn multiply_sparse(sparse: &[SparseDistribution], dense: &Array2<f32>) -> Array2<f32> {
    let (width, dense) = (dense.ncols(), dense.as_slice().expect("the array is contiguous"));
    let mut product = vec![0.0; sparse.len() * width];
    for (sums, row) in product.chunks_exact_mut(width).zip(sparse) {
        for &(index, probability) in row {
            sums.iter_mut()
                .zip(&dense[index as usize * width..])
                .for_each(|(sum, value)| *sum += probability * value);
        }
    }
    Array2::from_shape_vec((sparse.len(), width), product).expect("the shape matches the element count")
}
