//! Self-training: the unlabelled documents with the widest margins become examples.

use rayon::prelude::*;

use super::corpus::Role;
use super::learner::Learner;
use super::weights::LabelledExample;
use crate::lexicon::Weights;
use crate::model::{Hyperparameters, TUNING};

/// Fits the examples whose index passes `is_training`. Their pseudo-labels come from those examples alone, so a fold's
/// labels can't leak through them.
pub(super) fn fit_semi_supervised(
    learner: &Learner,
    is_training: impl Fn(usize) -> bool,
    hyperparameters: Hyperparameters,
    pass_count: usize,
) -> Weights {
    let all = learner.trainer.corpus.examples.iter().enumerate();
    let unlabelled = all.filter(|&(index, example)| {
        example.role == Role::Unlabelled
            && example.class >= learner.trainer.count_domains()
            && is_training(index)
    });
    let unlabelled = Vec::from_iter(unlabelled.map(|(index, _)| index));
    let mut examples = learner.list_labelled(is_training, hyperparameters);
    let labelled_count = examples.len();
    for round in (1..=TUNING.round_count).filter(|_| !unlabelled.is_empty()) {
        let weights = learner.fit(&examples, hyperparameters, TUNING.validation_pass_count);
        let fraction = TUNING.pseudo_label_fraction * round as f32 / TUNING.round_count as f32;
        examples.truncate(labelled_count);
        examples.extend(assign_pseudo_labels(learner, &weights, &unlabelled, fraction));
    }
    learner.fit(&examples, hyperparameters, pass_count)
}

/// Labels about `fraction` of the examples at `indices`.
fn assign_pseudo_labels<'a>(
    learner: &'a Learner,
    weights: &Weights,
    indices: &[usize],
    fraction: f32,
) -> Vec<LabelledExample<'a>> {
    let predictions = indices.par_iter().filter_map(|&index| {
        let mut scores = learner.compute_scores(weights, index)?;
        let class = (0..scores.len()).max_by(|&a, &b| scores[a].total_cmp(&scores[b]))?;
        let margin = scores.swap_remove(class) - scores.into_iter().fold(0.0, f32::max);
        (margin > 0.0).then_some((class, margin, index))
    });
    let mut predictions: Vec<_> = predictions.collect();
    predictions.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let equal_count = indices.len() as f32 / learner.trainer.corpus.classes as f32;
    let selected = predictions.chunk_by(|a, b| a.0 == b.0).flat_map(|members| {
        let count = members.len() as f32;
        members
            .iter()
            .take((fraction * count * (equal_count / count).powf(TUNING.quota_equality)).ceil() as usize)
    });
    selected
        .map(|&(class, _, index)| learner.label_example(index, class, TUNING.pseudo_label_weight))
        .collect()
}
