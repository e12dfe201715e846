//! The training documents as counts of term IDs.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use crate::lexicon::{TermCounts, TermFreq, TermId, Vocabulary};
use crate::model::TUNING;
use crate::text::{Key, TermKind};

/// A pair must be this many times as frequent as a word to replace it in a compact lexicon.
const PAIR_DISCOUNT: u32 = 3;
const LARGE_VOCABULARY: usize = 100_000;
const DROPPED: TermId = TermId::MAX;

/// A text's role in training.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// A user's document, of a domain or of the background.
    Document,
    /// A domain's name and description.
    Description,
    /// One keyword of a description. In the whole description it would count for too little.
    Keyword,
    /// Synthetic background text, sampled from general word frequencies.
    Synthetic,
    /// A user's document with no label. Its `class` is its pseudo-label if that is a domain.
    Unlabelled,
}

impl Role {
    /// Whether the text is one of the user's documents, which must stay private.
    pub fn is_users(self) -> bool {
        matches!(self, Self::Document | Self::Unlabelled)
    }
}

/// A text whose terms are to be counted.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub class: usize,
    pub role: Role,
    /// Equal for copies of one text, which are adjacent.
    pub fingerprint: u128,
    pub text: &'a str,
}

/// A text with its term counts.
#[derive(Debug, Clone)]
pub struct Example {
    pub class: usize,
    pub role: Role,
    pub fingerprint: u128,
    /// Equal for near-duplicates.
    pub group: u32,
    pub counts: TermCounts,
    pub(super) word_sources: WordSources,
}

impl Example {
    /// Whether both are one document, under two of its labels.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint && self.role == Role::Document && other.role == Role::Document
    }
}

/// A term's properties.
#[derive(Debug, Clone, Copy)]
pub struct TermProperties {
    pub kind: TermKind,
    /// Whether it is a word or a number, and so lowers a text's coverage while it is unknown.
    pub is_plain_word: bool,
    pub is_stop: bool,
    /// Whether a lexicon may keep it even if only one text has it.
    pub is_public: bool,
    /// Whether a text has it in a long number or an e-mail address.
    pub is_identifier: bool,
}

impl TermProperties {
    /// Whether it is a Chinese word that the segmenter splits, which is counted only to find out if it is private.
    pub fn is_unknown_word(&self) -> bool {
        self.kind == TermKind::Word && !self.is_plain_word && !self.is_stop
    }

    pub fn get_kind_scale(&self) -> f32 {
        if self.kind == TermKind::Subword { TUNING.subword_scale } else { 1.0 }
    }
}

/// Every training document, and the vocabulary of their terms.
pub struct Corpus {
    /// In descending order of frequency, for cache locality.
    pub vocabulary: Vocabulary,
    pub(crate) term_properties: Vec<TermProperties>,
    pub examples: Vec<Example>,
    pub classes: usize,
    /// Whether the lexicon is to be small rather than exact.
    pub is_compact: bool,
}

/// A term's document frequency in a subset of the examples.
#[derive(Clone, Copy, Default)]
pub struct DocumentFrequency {
    /// The number of different texts. It is zero for a term that must stay private.
    pub texts: u32,
    /// Whether those texts are all near-duplicates of each other.
    pub is_singleton: bool,
}

impl Corpus {
    /// Each term's document frequency in `examples`.
    pub fn count_document_frequencies(&self, examples: &[&Example]) -> Vec<DocumentFrequency> {
        const MULTIPLE_GROUPS: u32 = u32::MAX;
        // The number of texts, and their group.
        let mut counts = vec![(0, MULTIPLE_GROUPS); self.vocabulary.len()];
        for copies in examples.chunk_by(|a, b| a.fingerprint == b.fingerprint) {
            for &TermFreq { term, .. } in &copies[0].counts.terms {
                let (texts, group) = &mut counts[term as usize];
                let is_same = (*texts == 0) | (*group == copies[0].group);
                (*texts, *group) = (*texts + 1, if is_same { copies[0].group } else { MULTIPLE_GROUPS });
            }
        }
        let frequencies =
            counts.into_iter().zip(&self.term_properties).map(|((texts, group), term_properties)| {
                let is_singleton = group != MULTIPLE_GROUPS;
                DocumentFrequency {
                    texts: if is_singleton & !term_properties.is_public { 0 } else { texts },
                    is_singleton,
                }
            });
        frequencies.collect()
    }

    /// The indices of the examples that are copies of example `index`, one for each label.
    pub fn find_copies(&self, index: usize) -> Range<usize> {
        let is_copy = |other: &&Example| other.is_copy_of(&self.examples[index]);
        let before = self.examples[..index].iter().rev().take_while(is_copy).count();
        index - before..index + 1 + self.examples[index + 1..].iter().take_while(is_copy).count()
    }

    /// Whether an example's text has this class among its labels.
    pub fn has_label(&self, index: usize, class: usize) -> bool {
        self.examples[self.find_copies(index)].iter().any(|example| example.class == class)
    }

    /// Whether it is large enough that time and size matter, and that rounding errors average out.
    pub fn is_large(&self) -> bool {
        self.vocabulary.len() > LARGE_VOCABULARY
    }

    /// In a compact or large lexicon, rounds to `bits` significant bits, so that an export compresses well.
    #[inline]
    pub fn round_mantissa(&self, value: f32, bits: u32) -> f32 {
        let is_rounded = self.is_compact || self.is_large();
        let step = if is_rounded { 1 << (f32::MANTISSA_DIGITS - bits) } else { 1 };
        f32::from_bits((value.to_bits() + step / 2) & !(step - 1))
    }

    /// Keeps the terms that the most documents hold. The others are unknown from here on.
    pub fn compact(&mut self, max_terms: usize) {
        let frequencies = self.count_document_frequencies(&self.examples.iter().collect::<Vec<_>>());
        let mut terms: Vec<TermId> = (0..frequencies.len() as TermId).collect();
        terms.sort_by_cached_key(|&term| {
            // Frequent pairs are many, and mostly repeat what their words say.
            let discount = if self.term_properties[term as usize].kind.is_pair() { PAIR_DISCOUNT } else { 1 };
            // The key breaks a tie without favouring a script.
            (
                Reverse(frequencies[term as usize].texts / discount),
                Key::from_term(self.vocabulary.get_term(term)),
            )
        });
        terms.truncate(max_terms);
        self.retain(terms);
        self.is_compact = true;
    }

    /// Keeps the terms `kept`, and assigns their IDs in that order.
    pub(super) fn retain(&mut self, kept: Vec<TermId>) {
        let mut ids = vec![DROPPED; self.vocabulary.len()];
        kept.iter().zip(0..).for_each(|(&old, new)| ids[old as usize] = new);

        let renumber = |Example { counts, .. }: &mut Example| {
            let renumbered =
                counts.terms.iter().map(|&count| TermFreq { term: ids[count.term as usize], ..count });
            let mut terms: Vec<TermFreq> = renumbered.collect();
            for (old, _) in counts.terms.iter().zip(&terms).filter(|(_, new)| new.term == DROPPED) {
                counts.unknown_mass += f32::from(self.term_properties[old.term as usize].is_plain_word)
                    * old.log_frequency().powi(2);
            }
            terms.retain(|count| count.term != DROPPED);
            counts.terms = terms.to_vec();
        };
        let examples = &mut self.examples;
        (self.vocabulary, ()) =
            rayon::join(|| self.vocabulary.select(&kept), || examples.par_iter_mut().for_each(renumber));
        self.term_properties = kept.iter().map(|&term| self.term_properties[term as usize]).collect();
    }
}

/// Which word of an example each derived feature comes from.
#[derive(Debug, Clone)]
pub(super) struct WordSources {
    /// For each of the example's embeddings, the term ID that its word was counted under. A private word has none.
    pub embeddings: Vec<Option<TermId>>,
    /// The term IDs of a fragment and its word, until those of private words are dropped.
    pub fragments: Vec<[TermId; 2]>,
}

pub(crate) const NUMBER_BITS: u32 = 7;
