//! Active learning: selects the documents to label next.
//!
//! The least confident documents are mostly outliers, whose labels generalise poorly. So each step selects the document
//! most similar to other uncertain documents that no example covers. This is uncertainty herding (Bae, Oliveira and
//! Sutherland, 2025).

use std::collections::{BinaryHeap, HashSet};

use rayon::prelude::*;

use super::scores::sum_vectors;
use crate::dataset::{TextKey, TrainingSet};
use crate::embedding::{Vector, ZERO, add_scaled, for_each_dot_product, normalize_vector};
use crate::model::Model;
use crate::text::NormalText;

/// The maximum number of candidate texts, and of examples, that are compared pairwise.
pub const MAX_POOL_SIZE: usize = 2000;
/// Uncertainty decays as `exp(-margin / MARGIN)`, where `margin` is the gap between the two best scores.
const MARGIN: f32 = 0.2;

/// Returns a text's embedding, and the model's uncertainty from 0 to 1.
fn score_text(model: &Model, text: &str) -> (Vector, f32) {
    let Some(scores) = model.create_scorer().compute_class_scores(&NormalText::new(text)) else {
        return (ZERO, 0.0);
    };
    let (mut best, mut next) = (f32::MIN, f32::MIN);
    for score in (0..=model.domains.len()).map(|class| scores.get_score(class)) {
        (best, next) = (best.max(score), next.max(best.min(score)));
    }
    (normalize_vector(sum_vectors(&scores.features.vectors)), ((next - best) / MARGIN).exp())
}

pub fn rank_for_review(
    model: &Model,
    texts: &[impl AsRef<str> + Sync],
    examples: Option<&TrainingSet>,
    top: usize,
) -> Vec<usize> {
    let mut labelled =
        Vec::from_iter(examples.iter().flat_map(|set| set.iter_rows()).filter(|item| !item.is_unlabelled));
    labelled.sort_by_key(|item| item.text.get_key());
    let keys = texts
        .par_iter()
        .enumerate()
        .filter_map(|(index, text)| Some((TextKey::from_example(text.as_ref())?, index)));
    let mut unseen: Vec<_> = keys.collect();
    // The keys are hashes, so any prefix in key order is a uniform sample.
    unseen.sort_unstable();
    let mut seen = HashSet::<TextKey>::from_iter(labelled.iter().map(|item| item.text.get_key()));
    unseen.retain(|(key, _)| seen.insert(*key));
    let known: Vec<Vector> =
        labelled.par_iter().take(MAX_POOL_SIZE).map(|item| score_text(model, &item.text.content).0).collect();
    let pools = unseen.chunks(MAX_POOL_SIZE).flat_map(|pool| {
        let scored = pool.par_iter().map(|&(_, index)| score_text(model, texts[index].as_ref())).unzip();
        select_by_coverage(scored, known.clone()).map(|chosen| pool[chosen].1)
    });
    pools.take(top).collect()
}

/// Yields indices of `embeddings`, greedily by their gain in uncertainty-weighted coverage.
fn select_by_coverage(
    (mut embeddings, uncertainties): (Vec<Vector>, Vec<f32>),
    mut known: Vec<Vector>,
) -> impl Iterator<Item = usize> {
    // Centres the embeddings, because their mean does not distinguish texts.
    let mut mean = ZERO;
    embeddings.iter().for_each(|embedding| add_scaled(&mut mean, embedding, 1.0 / embeddings.len() as f32));
    for embedding in embeddings.iter_mut().chain(&mut known).filter(|embedding| **embedding != ZERO) {
        add_scaled(embedding, &mean, -1.0);
        *embedding = normalize_vector(*embedding);
    }
    let compute_similarities = |embedding: &Vector, candidates: &[Vector]| {
        let mut row = vec![0.0; candidates.len()];
        for_each_dot_product(embedding, candidates, |index, cosine| row[index] = cosine.max(0.0).powi(2));
        row
    };
    let mut covered: Vec<f32> = embeddings
        .par_iter()
        .map(|embedding| compute_similarities(embedding, &known).into_iter().fold(0.0, f32::max))
        .collect();
    let mut rows: Vec<Vec<f32>> =
        embeddings.par_iter().map(|embedding| compute_similarities(embedding, &embeddings)).collect();
    rows.iter_mut().enumerate().for_each(|(index, row)| row[index] = 1.0);
    // Positive floats sort as their bits do. Gains only decrease, so a stale gain is an upper bound (lazy greedy).
    let mut bounds = BinaryHeap::from_iter((0..rows.len()).map(|index| (u32::MAX, index)));
    std::iter::from_fn(move || {
        loop {
            let (_, index) = bounds.pop()?;
            let added =
                rows[index].iter().zip(&covered).zip(&uncertainties).map(
                    |((similarity, covered), uncertainty)| (similarity - covered).max(0.0) * uncertainty,
                );
            let gain = added.sum::<f32>().abs().to_bits();
            if bounds.peek().is_none_or(|&(bound, _)| gain >= bound) {
                covered
                    .iter_mut()
                    .zip(&rows[index])
                    .for_each(|(covered, &similarity)| *covered = covered.max(similarity));
                return Some(index);
            }
            bounds.push((gain, index));
        }
    })
}
