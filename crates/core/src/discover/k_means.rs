//! k-means on points of unit length.

use ndarray::{Array2, Axis};

use super::matrix::find_maximum;

const RESTART_COUNT: usize = 2;
const MAX_ROUND_COUNT: usize = 30;
/// Each initial centre is the best of this many candidates.
const CANDIDATE_COUNT: usize = 4;

/// Each point's cluster. No cluster is empty, given at least `cluster_count` points.
pub(super) fn cluster_points(points: &Array2<f32>, cluster_count: usize, seed: u64) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(seed);
    let runs =
        (0..RESTART_COUNT).map(|_| run_lloyd(points, choose_centres(points, cluster_count, &mut random)));
    runs.max_by(|a, b| a.1.total_cmp(&b.1)).map_or_else(Vec::new, |(labels, _)| labels)
}

/// Greedy k-means++.
fn choose_centres(points: &Array2<f32>, cluster_count: usize, random: &mut fastrand::Rng) -> Array2<f32> {
    let (mut distances, mut chosen) = (vec![2.0; points.nrows()], Vec::new());
    for _ in 0..cluster_count {
        let total: f32 = distances.iter().sum();
        let candidates = (0..CANDIDATE_COUNT).map(|_| {
            let mut remainder = random.f32() * total;
            let index = distances.iter().position(|distance| {
                remainder -= distance;
                remainder < 0.0
            });
            let cosines = points.dot(&points.row(index.unwrap_or(0)));
            let updated = Vec::from_iter(
                distances.iter().zip(cosines).map(|(old, cosine)| (1.0 - cosine).clamp(0.0, *old)),
            );
            (updated.iter().sum::<f32>(), index.unwrap_or(0), updated)
        });
        let (_, index, updated) =
            candidates.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are candidates");
        chosen.push(index);
        distances = updated;
    }
    points.select(Axis(0), &chosen)
}

/// Also returns the sum of the points' cosines to their centres.
fn run_lloyd(points: &Array2<f32>, mut centres: Array2<f32>) -> (Vec<usize>, f32) {
    let (mut labels, mut fit) = (Vec::new(), 0.0);
    for _ in 0..MAX_ROUND_COUNT {
        let cosines = points.dot(&centres.t());
        let mut nearest = Vec::from_iter(cosines.rows().into_iter().map(find_maximum));
        fill_empty_clusters(&mut nearest, &cosines);
        if nearest == labels {
            break;
        }
        (labels, fit) = (nearest, 0.0);
        centres.fill(0.0);
        labels
            .iter()
            .zip(points.rows())
            .for_each(|(&label, point)| centres.row_mut(label).scaled_add(1.0, &point));
        for mut centre in centres.rows_mut() {
            let length = centre.dot(&centre).sqrt();
            centre /= length.max(f32::MIN_POSITIVE);
            fit += length;
        }
    }
    (labels, fit)
}

/// Each empty cluster gets the point that is farthest from its centre, and not alone there.
fn fill_empty_clusters(labels: &mut [usize], cosines: &Array2<f32>) {
    let mut sizes = vec![0; cosines.ncols()];
    labels.iter().for_each(|&label| sizes[label] += 1);
    while let Some(empty) = sizes.iter().position(|&size| size == 0) {
        let movable = (0..labels.len()).filter(|&point| sizes[labels[point]] > 1);
        let Some(point) =
            movable.min_by(|&a, &b| cosines[[a, labels[a]]].total_cmp(&cosines[[b, labels[b]]]))
        else {
            return;
        };
        (sizes[labels[point]], sizes[empty], labels[point]) = (sizes[labels[point]] - 1, 1, empty);
    }
}
