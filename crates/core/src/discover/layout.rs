//! Places the neighbour graph on a plane, as UMAP does: an edge attracts its ends, and random nodes repel each other.

use super::graph::Graph;

const EPOCH_COUNT: usize = 200;
const NEGATIVE_SAMPLE_COUNT: usize = 4;
/// The probability that an edge of weight 1 is used in an epoch.
const EDGE_RATE: f32 = 0.3;
const MAX_GRADIENT: f32 = 4.0;
const INITIAL_RADIUS: f32 = 10.0;

pub(super) fn compute_layout(graph: &Graph) -> Vec<[f32; 2]> {
    let (mut random, embedding) = (fastrand::Rng::with_seed(0), graph.embed(2));
    let scale = INITIAL_RADIUS * (graph.edges.len() as f32).sqrt() / 3.0;
    let mut points = Vec::from_iter(
        embedding.rows().into_iter().map(|row| [0, 1].map(|axis| scale * row[axis] + random.f32())),
    );
    for epoch in 0..EPOCH_COUNT {
        let learning_rate = 1.0 - epoch as f32 / EPOCH_COUNT as f32;
        let mut displace = |node: usize, other: usize, compute_force: fn(f32) -> f32| {
            let offset = [0, 1].map(|axis| points[node][axis] - points[other][axis]);
            let force = compute_force(offset[0].powi(2) + offset[1].powi(2));
            points[node] = [0, 1].map(|axis| {
                points[node][axis] + learning_rate * (force * offset[axis]).clamp(-MAX_GRADIENT, MAX_GRADIENT)
            });
        };
        for (node, edges) in graph.edges.iter().enumerate() {
            for &(other, weight) in edges {
                if random.f32() < EDGE_RATE * weight {
                    displace(node, other, |square| -2.0 / (1.0 + square));
                    for _ in 0..NEGATIVE_SAMPLE_COUNT {
                        displace(node, random.usize(..graph.edges.len()), |square| {
                            2.0 / ((0.001 + square) * (1.0 + square))
                        });
                    }
                }
            }
        }
    }
    points
}
