//! Dense linear algebra. Work is split into fixed blocks, so no result depends on the number of threads.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut1, Axis, s};
use rayon::prelude::*;

const BLOCK_ROWS: usize = 256;

pub(super) fn multiply(left: ArrayView2<f32>, right: ArrayView2<f32>) -> Array2<f32> {
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    let blocks =
        product.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS).zip(left.axis_chunks_iter(Axis(0), BLOCK_ROWS));
    Vec::from_iter(blocks)
        .into_par_iter()
        .for_each(|(mut block, rows)| general_mat_mul(1.0, &rows, &right, 0.0, &mut block));
    product
}

/// Inverts a well-conditioned, symmetric, positive definite matrix by Schur complements. All the work is then in
/// matrix products, which are many times as fast as an unblocked Cholesky decomposition.
pub(super) fn invert(matrix: ArrayView2<f32>) -> Array2<f32> {
    let half = matrix.nrows() / 2;
    if half == 0 {
        return matrix.mapv(f32::recip);
    }
    let (corner, side) = (invert(matrix.slice(s![..half, ..half])), matrix.slice(s![..half, half..]));
    let projection = multiply(corner.view(), side);
    let complement =
        invert((&matrix.slice(s![half.., half..]) - multiply(side.t(), projection.view())).view());
    let mixed = -multiply(projection.view(), complement.view());
    let mut inverse = Array2::zeros(matrix.dim());
    inverse.slice_mut(s![..half, ..half]).assign(&(corner - multiply(mixed.view(), projection.t())));
    inverse.slice_mut(s![..half, half..]).assign(&mixed);
    inverse.slice_mut(s![half.., ..half]).assign(&mixed.t());
    inverse.slice_mut(s![half.., half..]).assign(&complement);
    inverse
}

/// Visits each row with its index, on all cores.
pub(super) fn for_each_row(matrix: &mut Array2<f32>, visit: impl Fn(usize, ArrayViewMut1<f32>) + Sync) {
    Vec::from_iter(matrix.rows_mut()).into_par_iter().enumerate().for_each(|(index, row)| visit(index, row));
}

/// Scales each row that is not zero to unit length.
pub(super) fn normalize_rows(mut matrix: Array2<f32>) -> Array2<f32> {
    for_each_row(&mut matrix, |_, mut row| row /= row.dot(&row).sqrt().max(f32::MIN_POSITIVE));
    matrix
}

/// The index of the first of the greatest values.
pub(super) fn find_maximum<'a>(values: impl IntoIterator<Item = &'a f32>) -> usize {
    values.into_iter().enumerate().min_by(|a, b| b.1.total_cmp(a.1)).map_or(0, |(index, _)| index)
}

/// A row for each label, with a 1 in its column.
pub(super) fn encode_one_hot(labels: &[usize], class_count: usize) -> Array2<f32> {
    Array2::from_shape_fn((labels.len(), class_count), |(row, column)| f32::from(labels[row] == column))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverse_times_matrix_is_the_identity() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in [1, 2, 7, 60] {
            let factor = normalize_rows(Array2::from_shape_simple_fn((size, 5), || random.f32()));
            let matrix = multiply(factor.view(), factor.t()) + Array2::<f32>::eye(size);
            let error = invert(matrix.view()).dot(&matrix) - Array2::<f32>::eye(size);
            assert!(error.iter().all(|value| value.abs() < 1e-4), "size {size}");
        }
    }
}
