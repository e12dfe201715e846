//! Scores a fold's examples with weights that were trained without them, from their text as prediction does.

use rayon::prelude::*;

use super::corpus::Role;
use super::folds::FOLD_COUNT;
use super::trainer::Trainer;
use crate::lexicon::{TextStats, Weights};
use crate::model::EXCERPT_WORD_COUNT;
use crate::predict::CarrierLines;
use crate::text::NormalText;

/// These bound the time for spectra, and the distances that a library stores.
const MAX_DOCUMENT_COUNT: usize = 12_000;
const MAX_SAMPLE_SIZE: usize = 600;

/// What a held-out text is a sample of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SampleKind {
    Labelled,
    Unlabelled,
    Excerpt,
}

pub(super) struct HeldOut {
    pub example_index: usize,
    pub kind: SampleKind,
    pub lines: CarrierLines,
    pub stats: TextStats,
}

pub(super) fn score_held_out(trainer: &Trainer, weights: &Weights, indices: &[usize]) -> Vec<HeldOut> {
    let (examples, table) =
        (&trainer.corpus.examples, trainer.compile_rows(&trainer.corpus.vocabulary, weights));
    let (unlabelled, labelled): (Vec<usize>, Vec<usize>) =
        indices.iter().partition(|&&index| examples[index].role == Role::Unlabelled);
    let has_excerpts = trainer.compute_full_length() > EXCERPT_WORD_COUNT;
    let excerpts =
        labelled.iter().filter(|&&index| has_excerpts && examples[index].class < trainer.count_domains());
    let excerpts = excerpts.take(MAX_SAMPLE_SIZE / FOLD_COUNT);
    let excerpts = excerpts.map(|&index| (index, SampleKind::Excerpt, select_excerpt(trainer, index)));
    let samples = [
        (&labelled, SampleKind::Labelled, MAX_DOCUMENT_COUNT),
        (&unlabelled, SampleKind::Unlabelled, MAX_SAMPLE_SIZE),
    ];
    let documents = samples.into_iter().flat_map(|(indices, kind, max_count)| {
        indices.iter().take(max_count / FOLD_COUNT).map(move |&index| (index, kind, trainer.texts[index]))
    });
    let texts = Vec::from_iter(documents.chain(excerpts)).into_par_iter();
    let scored = texts.filter_map(|(example_index, kind, text)| {
        let scored = trainer.create_scorer(&table).score(&NormalText::new(text))?;
        Some(HeldOut { example_index, kind, lines: scored.lines, stats: scored.scores.normalization.stats })
    });
    scored.collect()
}

/// The text's fingerprint selects the excerpt's offset. Excerpts are not trained on, which would cost whole documents
/// a point or two of accuracy.
fn select_excerpt<'a>(trainer: &Trainer<'a>, index: usize) -> &'a str {
    let (example, text) = (&trainer.corpus.examples[index], trainer.texts[index]);
    let length = (text.len() as f32 * EXCERPT_WORD_COUNT / example.counts.word_count.max(1) as f32) as usize;
    let start = example.fingerprint as usize % (text.len().saturating_sub(length) + 1);
    &text[text.floor_char_boundary(start)..text.floor_char_boundary(start.saturating_add(length))]
}
