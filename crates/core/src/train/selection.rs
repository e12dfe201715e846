//! Selects the hyperparameters by their held-out log loss.

use rayon::prelude::*;

use super::corpus::Role;
use super::folds::Folds;
use super::learner::Learner;
use crate::model::{Hyperparameters, TUNING};

/// The first candidate is the defaults, and each other one changes one of them.
const CANDIDATES: [fn(&mut Hyperparameters); 6] = [
    |_| {},
    |candidate| candidate.embedding_weight = TUNING.alternatives.embedding_weight,
    |candidate| candidate.cost = TUNING.alternatives.cost,
    |candidate| candidate.cost = TUNING.defaults.cost.powi(2) / TUNING.alternatives.cost,
    |candidate| candidate.entropy_exponent = TUNING.alternatives.entropy_exponent,
    |candidate| candidate.uses_descriptions = TUNING.alternatives.uses_descriptions,
];
/// The softmax slopes are the powers of √2 from 1 on. A candidate is compared at its best slope, so that the scale of
/// its scores does not matter.
const SLOPE_COUNT: usize = 8;

type Losses = [f64; SLOPE_COUNT];

/// The defaults, with each change that lowers the loss by more than its penalty without any one fold. So no fold is
/// validated with a change that its own labels decided, unless it is large enough to be the only one that is used here.
pub(super) fn select_hyperparameters(learner: &Learner, folds: &Folds) -> Hyperparameters {
    let by_fold = compute_fold_losses(learner, folds);
    let compute_min_gain = |candidate: usize| {
        let gains = (0..by_fold.len()).map(|excluded| {
            let [default_loss, loss] = [0, candidate].map(|candidate| {
                let included = (0..by_fold.len()).filter(|&fold| fold != excluded || by_fold.len() == 1);
                sum_losses(included.map(|fold| by_fold[fold][candidate]))
                    .into_iter()
                    .fold(f64::INFINITY, f64::min)
            });
            default_loss - loss
        });
        gains.reduce(f64::min).unwrap_or(0.0)
    };
    let mut changes =
        Vec::from_iter((0..CANDIDATES.len()).map(|candidate| (compute_min_gain(candidate), candidate)));
    changes.retain(|&(gain, _)| gain > TUNING.selection_penalty);
    // Of two changes to one field, the better is applied last.
    changes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut selected = TUNING.defaults;
    changes.into_iter().for_each(|(_, candidate)| CANDIDATES[candidate](&mut selected));
    selected
}

/// For as many folds as hold `min_selection_size` labelled documents, each candidate's losses.
fn compute_fold_losses(learner: &Learner, folds: &Folds) -> Vec<Vec<Losses>> {
    let (corpus, mut samples, mut document_count) = (&learner.trainer.corpus, Vec::new(), 0);
    for fold in folds.list_used() {
        let mut indices = folds.get_held_out(fold).to_vec();
        indices.retain(|&index| corpus.examples[index].role == Role::Document);
        if !indices.is_empty() && document_count < TUNING.min_selection_size {
            document_count += indices.len();
            samples.push((fold, indices));
        }
    }
    learner
        .trainer
        .progress
        .begin("Selecting hyperparameters", samples.len() * CANDIDATES.len() * corpus.classes);
    let by_fold = samples.into_par_iter().map(|(fold, indices)| {
        let by_candidate = CANDIDATES.par_iter().map(|change| {
            let mut candidate = TUNING.defaults;
            change(&mut candidate);
            let examples = learner.list_labelled(|index| !folds.is_in_fold(index, fold), candidate);
            let weights = learner.fit(&examples, candidate, TUNING.validation_pass_count);
            sum_losses(indices.iter().map(|&index| {
                let scores =
                    learner.compute_scores(&weights, index).unwrap_or_else(|| vec![0.0; corpus.classes]);
                let labels =
                    Vec::from_iter(corpus.find_copies(index).map(|copy| corpus.examples[copy].class));
                compute_losses(scores, &labels)
            }))
        });
        by_candidate.collect()
    });
    by_fold.collect()
}

fn sum_losses(losses: impl Iterator<Item = Losses>) -> Losses {
    losses.fold([0.0; SLOPE_COUNT], |sums, losses| std::array::from_fn(|slope| sums[slope] + losses[slope]))
}

/// The softmax log loss of each label against the classes that are no label, summed over the labels.
fn compute_losses(mut scores: Vec<f32>, labels: &[usize]) -> Losses {
    let label_scores =
        Vec::from_iter(labels.iter().map(|&label| std::mem::replace(&mut scores[label], f32::MIN)));
    std::array::from_fn(|step| {
        let slope = 2.0_f32.powf(step as f32 / 2.0);
        let total: f64 = scores.iter().map(|score| f64::from(slope * score).exp()).sum();
        label_scores.iter().map(|score| (total / f64::from(slope * score).exp()).ln_1p()).sum()
    })
}
