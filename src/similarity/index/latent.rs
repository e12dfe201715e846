//! The truncated SVD `A ≈ U Σ Vᵀ` of the documents' vectors, by subspace iteration from a seeded start.
//!
//! Only `U` and `Σ` are kept. `V` has a row for each term and is many times larger, but equals `Aᵀ U Σ⁻¹`.

use linfa_linalg::eigh::{EigSort, EighInto};
use ndarray::{Array1, Array2, ArrayView1, Axis, s};
use rayon::prelude::*;
use textral_core::Progress;

use crate::similarity::space::Postings;

/// The number of columns that one thread multiplies in one pass over the postings.
const LANES: usize = 32;
const OVERSAMPLING_COLUMNS: usize = 10;
const POWER_ITERATIONS: usize = 6;
/// A direction with less than this share of the strongest one's eigenvalue is rounding error.
const MIN_EIGENVALUE: f64 = 1e-9;

pub(super) struct Latent {
    /// `U`, with a row for each document.
    pub factors: Array2<f32>,
    /// The diagonal of `Σ`, from the greatest on.
    pub values: Array1<f32>,
}

impl Latent {
    /// It has fewer dimensions than `rank` if the documents span fewer.
    pub fn fit(postings: &Postings, rank: usize, progress: &dyn Progress) -> Self {
        progress.begin("Factoring", POWER_ITERATIONS);
        let (mut random, columns) =
            (fastrand::Rng::with_seed(0), (rank + OVERSAMPLING_COLUMNS).next_multiple_of(LANES));
        let mut basis = Array2::from_shape_simple_fn((postings.vectors, columns), || random.f32() - 0.5);
        for _ in 0..POWER_ITERATIONS {
            let gram_product = multiply_by_gram(postings, &basis).mapv(f64::from);
            let (values, rotation) = compute_eigenpairs(gram_product.t().dot(&gram_product));
            basis = gram_product.dot(&(rotation / values.sqrt())).mapv(|value| value as f32);
            progress.advance(1);
        }
        let (squares, rotation) =
            compute_eigenpairs(basis.t().dot(&multiply_by_gram(postings, &basis)).mapv(f64::from));
        let rank = rank.min(squares.len());
        let factors = basis.dot(&rotation.slice(s![.., ..rank]).mapv(|value| value as f32));
        let values = squares.slice(s![..rank]).mapv(|square| square.sqrt() as f32);
        Self { factors: factors.as_standard_layout().into_owned(), values }
    }

    pub fn rank(&self) -> usize {
        self.values.len()
    }

    /// `Vᵀ q` for a text `q`, from its product `A q` with each document.
    pub fn project(&self, products: &[f32]) -> Array1<f32> {
        let shared = (0..).zip(products.iter().copied()).filter(|&(_, product)| product != 0.0);
        self.project_term(&shared.collect::<Vec<_>>()) / &self.values
    }

    /// A term's row of `V Σ`, from its weight in each document that has it.
    pub fn project_term(&self, uses: &[(u32, f32)]) -> Array1<f32> {
        let mut sum = Array1::zeros(self.rank());
        uses.iter()
            .for_each(|&(document, weight)| sum.scaled_add(weight, &self.factors.row(document as usize)));
        sum
    }

    /// The length of each document's row of `U Σ`.
    pub fn compute_lengths(&self) -> Array1<f32> {
        let squares = self.values.pow2();
        self.factors.map_axis(Axis(1), |row: ArrayView1<f32>| row.pow2().dot(&squares).sqrt())
    }
}

/// `A Aᵀ basis`.
fn multiply_by_gram(postings: &Postings, basis: &Array2<f32>) -> Array2<f32> {
    let blocks: Vec<_> = basis.axis_chunks_iter(Axis(1), LANES).collect();
    let sums = blocks.into_par_iter().map(|block| {
        let padded = |row: ArrayView1<f32>| std::array::from_fn(|lane| row.get(lane).copied().unwrap_or(0.0));
        let rows: Vec<[f32; LANES]> = block.outer_iter().map(padded).collect();
        let mut sums = vec![[0.0; LANES]; rows.len()];
        let add = |sum: &mut [f32; LANES], weight: f32, row: &[f32; LANES]| {
            sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
        };
        for uses in postings.iter_terms() {
            let mut term = [0.0; LANES];
            uses.iter().for_each(|&(document, weight)| add(&mut term, weight, &rows[document as usize]));
            uses.iter().for_each(|&(document, weight)| add(&mut sums[document as usize], weight, &term));
        }
        sums
    });
    let sums: Vec<_> = sums.collect();
    Array2::from_shape_fn(basis.dim(), |(document, column)| sums[column / LANES][document][column % LANES])
}

/// A symmetric matrix's eigenvalues that are more than rounding error, from the greatest on, and
/// their vectors as columns.
fn compute_eigenpairs(matrix: Array2<f64>) -> (Array1<f64>, Array2<f64>) {
    let size = matrix.nrows();
    if matrix.iter().all(|&value| value == 0.0) {
        return (Array1::zeros(0), Array2::zeros((size, 0)));
    }
    let (values, vectors) = matrix.eigh_into().expect("the matrix is square").sort_eig_desc();
    let kept = values.iter().take_while(|&&value| value > MIN_EIGENVALUE * values[0]).count();
    (values.slice_move(s![..kept]), vectors.slice_move(s![.., ..kept]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn singular_vectors_match_the_dense_decomposition() {
        let mut random = fastrand::Rng::with_seed(3);
        for (documents, terms, rank) in [(1, 1, 4), (6, 3, 5), (5, 40, 8), (120, 90, 4)] {
            let entry = |(document, term): (usize, usize)| {
                if document % 4 == term % 4 || random.f32() < 0.1 { 0.5 + random.f64() } else { 0.0 }
            };
            let dense = Array2::from_shape_fn((documents, terms), entry);
            let vectors = dense.outer_iter().map(|row| (0..).zip(row.mapv(|value| value as f32)).collect());
            let latent = Latent::fit(&Postings::new(&vectors.collect::<Vec<_>>(), terms), rank, &());
            let (squares, exact) = compute_eigenpairs(dense.dot(&dense.t()));
            assert_eq!(latent.rank(), rank.min(documents).min(terms));
            for index in 0..latent.rank() {
                assert!((f64::from(latent.values[index]) - squares[index].sqrt()).abs() < 1e-3);
                let agreement = latent.factors.column(index).mapv(f64::from).dot(&exact.column(index));
                assert!((agreement.abs() - 1.0).abs() < 1e-3, "{agreement}");
            }
        }
    }
}
