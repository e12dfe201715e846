//! Converts the solver's dense weights to a sparse lexicon. The limits here bound a library's size.

use rayon::prelude::*;

use crate::embedding::{DIMENSIONS, Vector};
use crate::lexicon::{Entry, TermId, Weights};
use crate::train::corpus::{Corpus, NUMBER_BITS, Statistics};

/// Smaller weights are most of a lexicon, and change almost no verdict.
const MIN_WEIGHT: f32 = 0.01;
/// A class keeps only weights of at least `STRONG_WEIGHT` beyond this count.
const MAX_WEAK_ENTRY_COUNT: usize = 38_000;
const STRONG_WEIGHT: f32 = 0.03;
/// The significant bits of a rounded lexicon's weights.
const WEIGHT_BITS: u32 = 5;
/// The entries of all classes together, and the mean for each term of a compact lexicon.
const MAX_ENTRY_COUNT: usize = 8_000_000;
const MAX_COMPACT_ENTRIES_PER_TERM: usize = 6;

/// One class's term weights in the order of their IDs, and its embedding weights.
pub(super) type ClassWeights = (Vec<(TermId, f32)>, Vector);

/// `rows` has a row for each term, and then for each dimension of the embedding.
pub(super) fn extract_class_weights<const LANES: usize>(rows: &[[f32; LANES]]) -> Vec<ClassWeights> {
    let (terms, dimensions) = rows.split_at(rows.len() - DIMENSIONS);
    let mut classes = Vec::from_iter(
        (0..LANES).map(|lane| (Vec::new(), std::array::from_fn(|index| dimensions[index][lane]))),
    );
    for (term, weights) in (0..).zip(terms) {
        let mut mask: u32 = (0..LANES).map(|lane| u32::from(weights[lane].abs() >= MIN_WEIGHT) << lane).sum();
        while mask != 0 {
            let lane = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            classes[lane].0.push((term, weights[lane]));
        }
    }
    classes
}

pub(super) fn build_weights(
    corpus: &Corpus,
    statistics: &Statistics,
    scales: &[f32],
    classes: impl ParallelIterator<Item = (usize, ClassWeights)>,
) -> Weights {
    let max_compact_count = corpus.is_compact.then(|| MAX_COMPACT_ENTRIES_PER_TERM * scales.len());
    let max_count = MAX_ENTRY_COUNT.min(max_compact_count.unwrap_or(usize::MAX)) / corpus.classes;
    let round = |value| corpus.round_mantissa(value, NUMBER_BITS);
    let classes = classes.map(|(class, (mut weights, embedding))| {
        prune(&mut weights, max_count);
        let mut usages = statistics.classes[class].iter_entries(class, &statistics.idf);
        let entries = weights.into_iter().map(|(term, weight)| {
            let (entry, weight) = (usages.seek(term), corpus.round_mantissa(weight, WEIGHT_BITS));
            (term, Entry { weight, tfidf: round(entry.tfidf), entropy: round(entry.entropy), ..entry })
        });
        (entries.collect(), embedding.map(round))
    });
    let (entries, embeddings): (Vec<Vec<_>>, Vec<Vector>) = classes.unzip();
    let (unknown_idf, rows) = corpus.build_term_infos(statistics, |term| scales[term]);
    Weights { embeddings, ..Weights::new(rows, unknown_idf, &entries) }
}

/// Keeps at most `max_count` weights, those of the greatest magnitude.
fn prune(weights: &mut Vec<(TermId, f32)>, max_count: usize) {
    let strong_count = weights.iter().filter(|(_, weight)| weight.abs() >= STRONG_WEIGHT).count();
    let count = strong_count.max(MAX_WEAK_ENTRY_COUNT).min(max_count);
    if count < weights.len() {
        // Positive floats sort as their bit patterns do.
        let get_rank =
            |&(term, weight): &(TermId, f32)| u64::from(!weight.abs().to_bits()) << 32 | u64::from(term);
        let first_dropped = *Vec::from_iter(weights.iter().map(get_rank)).select_nth_unstable(count).1;
        weights.retain(|weight| get_rank(weight) < first_dropped);
    }
}
