//! The words that count for and against a verdict.

use std::ops::Range;

use foldhash::HashMap;
use serde::Serialize;

use super::prediction::Prediction;
use super::scores::sum_vectors;
use crate::embedding::dot;
use crate::model::Method;
use crate::text::{FoundTerm, LocatedText, NormalText, TermKind};

/// One word's contribution to a verdict.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WordAttribution<'t> {
    /// The word as it first appears in the document.
    pub word: &'t str,
    /// Its contribution to the nearest domain's line, minus that to the runner-up's. It includes the pulses of its
    /// embedding, stem, pairs and characters.
    pub weight: f64,
    /// The byte range of each occurrence.
    #[serde(skip)]
    pub spans: Vec<Range<usize>>,
}

impl Prediction<'_> {
    /// The words of `text`, which must be the analysed text, in descending order of their contribution to the nearest
    /// domain.
    pub fn explain<'t>(&self, text: &'t str) -> Vec<WordAttribution<'t>> {
        self.nearest().map_or_else(Vec::new, |nearest| {
            self.compute_attributions(text, nearest, self.find_runner_up(nearest))
        })
    }

    /// The words of `text` in descending order of their contribution to the line of `domain`.
    #[doc(hidden)]
    pub fn words_of_line<'t>(&self, text: &'t str, domain: usize) -> Vec<WordAttribution<'t>> {
        self.compute_attributions(text, domain, None)
    }

    fn compute_attributions<'t>(
        &self,
        text: &'t str,
        nearest: usize,
        runner_up: Option<usize>,
    ) -> Vec<WordAttribution<'t>> {
        let (model, located) = (self.model, LocatedText::new(text));
        let normal = located.normal();
        let mut candidates = Vec::new();
        model
            .extractor
            .find_tokens(normal, |occurrence, is_term| candidates.extend(is_term.then_some(occurrence)));
        let weights = self.compute_occurrence_weights(normal, &candidates, nearest, runner_up);

        // Every occurrence of a word, with the index of its attribution. Words are visited in order, and before
        // characters.
        let mut uses = Vec::<(Range<usize>, usize)>::new();
        let (mut word_ids, mut attributions) = (HashMap::default(), Vec::<WordAttribution>::new());
        for (occurrence, [word_weight, shared_weight]) in candidates.iter().zip(weights) {
            let span = occurrence.spelling.get_span();
            let written = &normal.as_str()[span.clone()];
            // A dictionary phrase has the kind `WordPair`, but is visited before any term that overlaps it.
            let is_phrase = || model.extractor.tokenizer.word_lists.dictionary().contains(written);
            let is_next = uses.last().is_none_or(|(last, _)| last.end <= span.start);
            let is_attributed = match occurrence.kind {
                TermKind::Word => !occurrence.is_stop || word_weight != 0.0 || word_ids.contains_key(written),
                TermKind::WordPair => is_next && (is_phrase() || occurrence.is_stop && shared_weight != 0.0),
                _ => false,
            };
            if is_attributed {
                let source = located.source(span.clone());
                let word_id = *word_ids.entry(written).or_insert_with(|| {
                    attributions.push(WordAttribution {
                        word: &text[source.clone()],
                        weight: 0.0,
                        spans: Vec::new(),
                    });
                    attributions.len() - 1
                });
                attributions[word_id].weight += f64::from(word_weight);
                attributions[word_id].spans.push(source);
                uses.push((span.clone(), word_id));
            }
            if shared_weight != 0.0 {
                let first = uses.partition_point(|(word, _)| word.end <= span.start);
                let overlapping = uses[first..].iter().take_while(|(word, _)| word.start < span.end);
                let count = overlapping.clone().count() as f64;
                overlapping.for_each(|&(_, word_id)| {
                    attributions[word_id].weight += f64::from(shared_weight) / count
                });
            }
        }
        attributions.retain(|reason| reason.weight != 0.0);
        attributions.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        attributions
    }

    /// Each occurrence's contribution to the margin of `nearest` over `runner_up`: the part that belongs to its word,
    /// and the part that the words which it overlaps share.
    fn compute_occurrence_weights(
        &self,
        text: &NormalText,
        occurrences: &[FoundTerm],
        nearest: usize,
        runner_up: Option<usize>,
    ) -> Vec<[f32; 2]> {
        let (model, scorer) = (self.model, self.model.create_scorer());
        if model.settings.method == Method::Paper {
            // Each occurrence is a separate pulse.
            let find_entry =
                |key| model.lexicon.weights.find_entry(model.lexicon.vocabulary.find(key)?, nearest);
            return Vec::from_iter(
                occurrences.iter().map(|term| [0.0, find_entry(term.key).map_or(0.0, |entry| entry.weight)]),
            );
        }
        let Some(scores) = scorer.compute_class_scores(text) else { return Vec::new() };
        // Scores are linear, so they decompose by feature. A word has all of its weight at its first position.
        let (table, factors) = (scorer.table, scores.normalization);
        let (mut by_position, mut by_row) = (HashMap::<u32, f32>::default(), HashMap::default());
        let direction = scorer.compute_embedding_margin(nearest, runner_up);
        for vector in &scores.features.vectors {
            *by_position.entry(vector.first).or_default() +=
                factors.embedding_factor * dot(&sum_vectors([vector]), &direction);
        }
        for term in &scores.features.terms {
            let weight =
                factors.term_factor * term.value * table.compute_margin(term.source, nearest, runner_up);
            match table.is_within_word(term.source) {
                true => *by_position.entry(term.first).or_default() += weight,
                false => _ = by_row.insert(term.source, (weight, 0.0)),
            }
        }
        let rows = Vec::from_iter(occurrences.iter().map(|term| table.find_row(term.key)));
        rows.iter().for_each(|row| by_row.get_mut(row).into_iter().for_each(|(_, count)| *count += 1.0));
        Vec::from_iter(occurrences.iter().zip(rows).map(|(term, row)| {
            let word_weight =
                by_position.get(&(term.position as u32)).filter(|_| term.kind == TermKind::Word);
            [
                word_weight.copied().unwrap_or(0.0),
                by_row.get(&row).map_or(0.0, |(weight, count)| weight / count),
            ]
        }))
    }

    /// The class with the next strongest line. It may be the background.
    fn find_runner_up(&self, nearest: usize) -> Option<usize> {
        let shares = self.shares()?;
        (0..shares.len()).filter(|&class| class != nearest).max_by(|&a, &b| shares[a].total_cmp(&shares[b]))
    }
}
