//! A training text's term counts.

use std::sync::LazyLock;

use textral_common::is_han;

use super::counter::Occurrences;
use super::evidence::compute_fractions;
use super::extractor::Extractor;
use super::key_counts::KeyCounts;
use super::vocabulary::TermId;
use crate::embedding::{WordVector, for_each_vector};
use crate::text::NormalText;

/// One term in one text. Millions are held at once, so both numbers saturate at 65,535.
#[derive(Debug, Clone, Copy)]
pub struct TermFreq<T = TermId> {
    pub term: T,
    pub frequency: u16,
    /// The word position of its first occurrence.
    pub first: u16,
}

impl<T> TermFreq<T> {
    #[inline]
    fn new<Note>(term: T, uses: &Occurrences<Note>) -> Self {
        let [frequency, first] = [uses.times, uses.first].map(|number| number.min(u16::MAX.into()) as u16);
        Self { term, frequency, first }
    }

    #[inline]
    pub fn log_frequency(self) -> f32 {
        log_frequency(self.frequency)
    }
}

/// `1 + ln times`.
#[inline]
pub(super) fn log_frequency(count: u16) -> f32 {
    static LOOKUP_TABLE: LazyLock<[f32; 128]> =
        LazyLock::new(|| std::array::from_fn(|count| 1.0 + (count as f32).ln()));
    LOOKUP_TABLE.get(usize::from(count)).copied().unwrap_or_else(|| 1.0 + f32::from(count).ln())
}

/// The counts of one text's known terms, and totals for the rest.
#[derive(Debug, Clone, Default)]
pub struct TermCounts {
    /// The words first.
    pub terms: Vec<TermFreq>,
    /// The words in the embedding table, in order of first occurrence.
    pub embeddings: Vec<TermFreq<WordVector>>,
    /// The occurrences of English and of Chinese words that the table has, whole or in pieces.
    pub embedded_word_counts: [u32; 2],
    /// The occurrences of words and numbers, excluding stop words.
    pub word_count: u32,
    /// `Σ (1 + ln count)²` over those that the vocabulary lacks.
    pub unknown_mass: f32,
}

impl TermCounts {
    /// Looks the text's words up in the embedding table. `on_embedding` gets each embedding's index in `keys`.
    pub(crate) fn with_embeddings<Note>(
        mut self,
        extractor: &Extractor,
        text: &NormalText,
        keys: &KeyCounts<Note>,
        mut on_embedding: impl FnMut(usize),
    ) -> Self {
        if !extractor.has_embeddings {
            return self;
        }
        let word_count = &keys.terms[..keys.alphabetic_ranges.len()];
        word_count.iter().for_each(|word| WordVector::prefetch(word.key));
        self.embeddings.reserve(word_count.len());
        for (index, (word, span)) in word_count.iter().zip(&keys.alphabetic_ranges).enumerate() {
            let before = self.embeddings.len();
            for_each_vector(&text.as_str()[span.clone()], word.key, |term| {
                self.embeddings.push(TermFreq::new(term, word));
                on_embedding(index);
            });
            let is_chinese = text.as_str()[span.start..].starts_with(is_han);
            self.embedded_word_counts[usize::from(is_chinese)] +=
                word.times * u32::from(self.embeddings.len() > before);
        }
        self
    }

    /// Counts the terms that have an ID. `ids` has each one's index in `keys` and its ID, sorted by index.
    pub(crate) fn from_keys<Note>(keys: &KeyCounts<Note>, ids: &[(u32, TermId)]) -> Self {
        let words = &keys.terms[..keys.distinct_word_count];
        let mut unknown = Vec::from_iter(words.iter().map(|word| TermFreq::new((), word).log_frequency()));
        let known = &ids[..ids.partition_point(|&(index, _)| (index as usize) < words.len())];
        known.iter().for_each(|&(index, _)| unknown[index as usize] = 0.0);
        Self {
            terms: ids.iter().map(|&(index, id)| TermFreq::new(id, &keys.terms[index as usize])).collect(),
            word_count: keys.word_count,
            unknown_mass: unknown.iter().map(|frequency| frequency * frequency).sum(),
            ..Self::default()
        }
    }

    /// The shares of its words that have an English embedding, and a Chinese one.
    pub fn compute_embedded_fractions(&self) -> [f32; 2] {
        compute_fractions(self.embedded_word_counts, self.word_count)
    }
}
