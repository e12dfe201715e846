//! The `carriers` lexicon: signed weights, fitted for each class against the others.

use fearless_simd::Level;
use rayon::prelude::*;

use super::prior::Prior;
use super::pruning::{ClassWeights, build_weights, extract_class_weights};
use super::svm::{self, MAX_LANES, Sample};
use crate::embedding::Vector;
use crate::lexicon::{PositionBoost, TermFreq, Weights, compute_unit_vector};
use crate::model::{Hyperparameters, TUNING};
use crate::train::corpus::{Corpus, Example, NUMBER_BITS, Role, Statistics};
use crate::util::Progress;

/// Keeps a term known even if all classes use it equally.
const MIN_SELECTIVITY: f32 = 1e-6;

/// An example with one of its labels. Those of a text with several labels are adjacent.
pub struct LabelledExample<'a> {
    pub example: &'a Example,
    pub embedding: &'a Vector,
    pub class: usize,
    /// In examples. Each of `n` labelled documents has `n / (n + half_weight_size)`.
    pub weight: f32,
    /// How far on the correct side of each boundary it must be.
    pub min_margin: f32,
}

impl Example {
    /// The order of a description's keywords is uninformative.
    pub(crate) fn get_position_boost(&self) -> PositionBoost {
        if self.role == Role::Description { PositionBoost::NONE } else { TUNING.signal.position_boost }
    }
}

/// Advances `progress` by one for each class.
pub(crate) fn fit_weights(
    corpus: &Corpus,
    domain_count: usize,
    examples: &[LabelledExample],
    hyperparameters: Hyperparameters,
    pass_count: usize,
    progress: &dyn Progress,
) -> Weights {
    let statistics =
        Statistics::new(corpus, examples.iter().map(|labelled| (labelled.example, labelled.class)));
    let scales = compute_scales(corpus, &statistics, hyperparameters.entropy_exponent as f32);
    let texts = examples.par_chunk_by(|a, b| a.example.is_copy_of(b.example));
    let samples: Vec<Sample> = texts.map(|copies| create_sample(copies, &statistics, &scales)).collect();
    let prior = Prior::new(&samples, &statistics, domain_count, hyperparameters.embedding_weight as f32);
    let blocks = (0..corpus.classes).into_par_iter().step_by(MAX_LANES).flat_map(|first_class| {
        let class_count = MAX_LANES.min(corpus.classes - first_class);
        let fit = match class_count {
            ..=4 => fit_block::<4>,
            5..=8 => fit_block::<8>,
            _ => fit_block::<MAX_LANES>,
        };
        let classes = fit(&samples, &prior, first_class, hyperparameters, pass_count);
        progress.advance(class_count);
        (first_class..first_class + class_count).into_par_iter().zip(classes)
    });
    Weights {
        shared_embedding: Some(prior.shared_embedding),
        ..build_weights(corpus, &statistics, &scales, blocks)
    }
}

/// Each term's factor in a text's vector: its IDF, lowered by its entropy over the classes.
fn compute_scales(corpus: &Corpus, statistics: &Statistics, entropy_exponent: f32) -> Vec<f32> {
    let terms =
        statistics.idf.par_iter().zip(statistics.compute_class_entropies()).zip(&corpus.term_properties);
    let scales = terms.map(|((idf, entropy), properties)| {
        let selectivity = (1.0 - entropy as f32).max(MIN_SELECTIVITY).powf(entropy_exponent);
        corpus.round_mantissa(properties.get_kind_scale() * idf * selectivity, NUMBER_BITS)
    });
    scales.collect()
}

/// A text with several labels is one sample, or it would be a negative example of its own classes.
fn create_sample<'a>(copies: &[LabelledExample<'a>], statistics: &Statistics, scales: &[f32]) -> Sample<'a> {
    let LabelledExample { example, embedding, weight, min_margin, .. } = copies[0];
    let position_boost = example.get_position_boost();
    let terms = example.counts.terms.iter().filter(|count| scales[count.term as usize] > 0.0).map(|&count| {
        // A singleton gets a fixed position, so that its weight does not reveal the true one.
        let is_singleton = example.role.is_users() & statistics.is_singleton[count.term as usize];
        TermFreq { first: if is_singleton { position_boost.words as u16 } else { count.first }, ..count }
    });
    let terms = Vec::from_iter(terms);
    let vector =
        compute_unit_vector(&terms, terms.iter().map(|count| scales[count.term as usize]), position_boost);
    Sample { classes: copies.iter().map(|copy| copy.class).collect(), weight, min_margin, vector, embedding }
}

/// Fits the `LANES` classes from `first_class` on.
fn fit_block<const LANES: usize>(
    samples: &[Sample],
    prior: &Prior,
    first_class: usize,
    hyperparameters: Hyperparameters,
    pass_count: usize,
) -> Vec<ClassWeights> {
    let mut buffer = prior.create_block::<LANES>(first_class);
    let rows = buffer.as_mut_slice().as_chunks_mut::<LANES>().0;
    svm::train(Level::new(), samples, rows, first_class, hyperparameters, pass_count);
    extract_class_weights(rows)
}
