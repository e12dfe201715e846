//! The graph of each text's nearest neighbours, and its spectral embedding.

use linfa_linalg::eigh::{EigSort, EighInto};
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::matrix::{for_each_row, multiply, normalize_rows};

const MAX_NEIGHBOUR_COUNT: usize = 30;
/// In a small sample, a text has a neighbour for each this many texts.
const TEXTS_PER_NEIGHBOUR: usize = 6;
/// The weight of how alike two texts are to all the others, where that of their own similarity is 1.
const SECOND_ORDER_WEIGHT: f32 = 0.3;
/// Subspace iteration: its rounds, the products in each, and its spare vectors.
const ROUND_COUNT: usize = 8;
const PRODUCTS_PER_ROUND: usize = 8;
const OVERSAMPLING: usize = 10;

/// An undirected graph. A pair of mutual neighbours has two edges.
#[derive(Debug, Clone, Default)]
pub(super) struct Graph {
    pub edges: Vec<Vec<(usize, f32)>>,
}

impl Graph {
    /// `kernel - smoother` predicts each text's similarities from the other texts alone.
    pub fn new(kernel: Array2<f32>, smoother: &Array2<f32>) -> Self {
        let size = kernel.nrows();
        let profiles = normalize_rows(&kernel - smoother);
        let similarities = multiply(profiles.view(), profiles.t()) * SECOND_ORDER_WEIGHT + kernel;
        let neighbour_count = size.div_ceil(TEXTS_PER_NEIGHBOUR).min(MAX_NEIGHBOUR_COUNT).min(size - 1);
        let find_neighbours = |node: usize| {
            let row = similarities.row(node);
            let compare = |a: &usize, b: &usize| row[*b].total_cmp(&row[*a]).then(a.cmp(b));
            let mut others = Vec::from_iter((0..size).filter(|&other| other != node));
            others.select_nth_unstable_by(neighbour_count - 1, compare);
            let mut nearest = others[..neighbour_count].to_vec();
            nearest.sort_by(compare);
            nearest
        };
        let neighbours: Vec<Vec<usize>> = (0..size).into_par_iter().map(find_neighbours).collect();
        let mut edges = vec![Vec::new(); size];
        for (node, nearest) in neighbours.into_iter().enumerate() {
            for (rank, other) in nearest.into_iter().enumerate() {
                let weight = 1.0 / (1.0 + 6.0 * rank as f32 / neighbour_count as f32);
                edges[node].push((other, weight));
                edges[other].push((node, weight));
            }
        }
        Self { edges }
    }

    fn compute_degrees(&self) -> Array1<f32> {
        self.edges.iter().map(|edges| edges.iter().map(|(_, weight)| weight).sum()).collect()
    }

    /// The share of the edges that lie within clusters, less the share that chance would give.
    pub fn compute_modularity(&self, labels: &[usize], cluster_count: usize) -> f32 {
        let (mut volumes, mut internal_weight) = (vec![0.0; cluster_count], 0.0);
        for (edges, &label) in self.edges.iter().zip(labels) {
            for &(other, weight) in edges {
                volumes[label] += weight;
                internal_weight += if labels[other] == label { weight } else { 0.0 };
            }
        }
        let total: f32 = volumes.iter().sum();
        internal_weight / total - volumes.iter().map(|volume| (volume / total).powi(2)).sum::<f32>()
    }

    /// The diffusion map after two steps: the leading eigenvectors of the normalised adjacency matrix, without the
    /// trivial one, each times its squared eigenvalue. It has a row for each node, and at most half as many columns.
    pub fn embed(&self, dimension_count: usize) -> Array2<f32> {
        let (size, roots) = (self.edges.len(), self.compute_degrees().sqrt());
        let trivial = &roots / roots.dot(&roots).sqrt();
        // `(I + adjacency) / 2` has the same eigenvectors, and no negative eigenvalue.
        let apply = |basis: &Array2<f32>| {
            let (mut product, overlaps) = (basis * 0.5, basis.t().dot(&trivial));
            for_each_row(&mut product, |node, mut row| {
                for &(other, weight) in &self.edges[node] {
                    row.scaled_add(0.5 * weight / (roots[node] * roots[other]), &basis.row(other));
                }
                row.scaled_add(-trivial[node], &overlaps);
            });
            product
        };
        let (mut random, width) =
            (fastrand::Rng::with_seed(0), (dimension_count + OVERSAMPLING).min(size / 2));
        let mut basis = Array2::from_shape_simple_fn((size, width), || random.f32() - 0.5);
        for _ in 0..ROUND_COUNT {
            let iterated = (0..PRODUCTS_PER_ROUND).fold(basis, |basis, _| apply(&basis)).mapv(f64::from);
            let (values, rotation) = decompose(iterated.t().dot(&iterated));
            basis = iterated
                .dot(&(rotation / values.mapv(|value| value.max(1e-30).sqrt())))
                .mapv(|value| value as f32);
        }
        let (values, rotation) = decompose(basis.t().dot(&apply(&basis)).mapv(f64::from));
        let scales = values.mapv(|value| (2.0 * value - 1.0).max(0.0).powi(2)).insert_axis(Axis(0));
        basis.dot(&(rotation * scales).mapv(|value| value as f32))
    }
}

/// A symmetric matrix's eigenvalues in descending order, and its eigenvectors as columns.
fn decompose(matrix: Array2<f64>) -> (Array1<f64>, Array2<f64>) {
    matrix.eigh_into().expect("the matrix is square").sort_eig_desc()
}
