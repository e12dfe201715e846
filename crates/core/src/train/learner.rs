//! Fits weights to any subset of a trainer's examples, and scores examples with them.

use rayon::prelude::*;

use super::corpus::Role;
use super::scoring::compute_amplitudes;
use super::trainer::Trainer;
use super::weights::{LabelledExample, fit_weights};
use crate::embedding::{Vector, normalize_vector, scale_vector};
use crate::lexicon::{Weights, sum_embeddings};
use crate::model::{Hyperparameters, TUNING};

/// A small background is mostly corrections, which must hold. A larger one may have documents on the domains' subjects.
const MIN_DOMAIN_TO_BACKGROUND_RATIO: usize = 4;

pub(super) struct Learner<'a> {
    pub trainer: &'a Trainer<'a>,
    /// Each example's, without its private words.
    embeddings: Vec<Vector>,
}

impl<'a> Learner<'a> {
    pub fn new(trainer: &'a Trainer) -> Self {
        let embeddings = trainer.corpus.examples.par_iter().map(|example| {
            let sum = sum_embeddings(&example.list_public_embeddings(), example.get_position_boost());
            scale_vector(normalize_vector(sum), example.counts.compute_embedded_fractions().iter().sum())
        });
        Self { trainer, embeddings: embeddings.collect() }
    }

    /// The example at `index`, as one of `class` that counts `weight` times.
    pub fn label_example(&self, index: usize, class: usize, weight: f32) -> LabelledExample<'_> {
        let (example, embedding) = (&self.trainer.corpus.examples[index], &self.embeddings[index]);
        LabelledExample { example, embedding, class, weight, min_margin: f32::MIN }
    }

    /// The examples that have a label or a stored pseudo-label, and whose index passes `is_training`.
    pub fn list_labelled(
        &self,
        is_training: impl Fn(usize) -> bool,
        hyperparameters: Hyperparameters,
    ) -> Vec<LabelledExample<'_>> {
        let examples =
            self.trainer.corpus.examples.iter().enumerate().filter(|&(index, _)| is_training(index));
        // The first documents would otherwise draw all others to their class, since documents resemble each other.
        let document_count = examples
            .clone()
            .filter(|(_, example)| matches!(example.role, Role::Document | Role::Synthetic))
            .count() as f32;
        let document_weight = document_count / (document_count + TUNING.half_weight_size);
        let compute_min_margin =
            |count: f32| TUNING.min_margin * document_weight / (count + TUNING.half_weight_size).sqrt();
        let background_count = self.trainer.settings.background_documents;
        let domain_document_count: usize = self.trainer.domains.iter().map(|(_, size)| size).sum();
        let is_background_exact = MIN_DOMAIN_TO_BACKGROUND_RATIO * background_count <= domain_document_count;
        let labelled = examples.filter_map(|(index, example)| {
            let weight = match example.role {
                Role::Document | Role::Synthetic => document_weight,
                Role::Unlabelled if example.class < self.trainer.count_domains() => {
                    TUNING.pseudo_label_weight
                }
                Role::Unlabelled => return None,
                _ if !hyperparameters.uses_descriptions && self.trainer.domains[example.class].1 > 0 => {
                    return None;
                }
                Role::Description => TUNING.description_weight,
                // A description that was split at its spaces has stop words among its keywords.
                Role::Keyword if example.counts.word_count == 0 => return None,
                Role::Keyword => 1.0,
            };
            let min_margin = match (example.role, example.class < self.trainer.count_domains()) {
                (Role::Document, true) => compute_min_margin(document_count),
                (Role::Document, false) if is_background_exact => compute_min_margin(background_count as f32),
                _ => f32::MIN,
            };
            Some(LabelledExample { min_margin, ..self.label_example(index, example.class, weight) })
        });
        labelled.collect()
    }

    pub fn fit(
        &self,
        examples: &[LabelledExample],
        hyperparameters: Hyperparameters,
        pass_count: usize,
    ) -> Weights {
        fit_weights(
            &self.trainer.corpus,
            self.trainer.count_domains(),
            examples,
            hyperparameters,
            pass_count,
            self.trainer.progress,
        )
    }

    /// Each class's score for the example at `index`, unless it has no known term.
    pub fn compute_scores(&self, weights: &Weights, index: usize) -> Option<Vec<f32>> {
        let Trainer { corpus, scoring, .. } = self.trainer;
        let amplitudes =
            compute_amplitudes(weights, scoring, corpus.classes, &corpus.examples[index].counts)?;
        Some(amplitudes.iter().map(|bands| bands.iter().sum()).collect())
    }
}
