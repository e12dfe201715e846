//! Samples of distances.

/// The length of the excerpts that calibrate short texts.
pub const EXCERPT_WORD_COUNT: f32 = 40.0;

/// About the area between a library spectrum and a flat one.
pub(super) const FLAT_DISTANCE: f64 = 1.5;

pub(super) fn sort_distances(distances: impl IntoIterator<Item = f32>) -> Vec<f32> {
    let mut distances = Vec::from_iter(distances);
    distances.sort_unstable_by(f32::total_cmp);
    distances
}
