//! Removes private terms from a lexicon whose texts are unavailable, by its statistics alone.

use foldhash::{HashMap, HashSet};

use super::corpus::{MIN_IDENTIFIER_TEXT_COUNT, is_common_word};
use crate::embedding::{
    Vector, WordVector, ZERO, add_scaled, dot, normalize_vector, scale_vector, sum_words,
};
use crate::lexicon::{Entry, Lexicon, PositionBoost, TermId, TermInfo, Weights};
use crate::text::{TermKind, extract_stem};

/// The entropy of a term in one document, which `paper` raises from zero to this.
const SINGLETON_ENTROPY: f32 = 0.1;

impl Lexicon {
    /// Keeps common words, and the terms that many documents have. `position_boost` is the one that it was trained with.
    pub fn redacted(&self, position_boost: PositionBoost) -> Self {
        let (vocabulary, weights) = (&self.vocabulary, &self.weights);
        let is_common = |term: &str| {
            let (kind, word) = TermKind::of(term);
            matches!(kind, TermKind::Word | TermKind::Character) && is_common_word(word)
        };
        let stems: HashSet<String> =
            vocabulary.iter().filter(|term| is_common(term)).map(extract_stem).collect();
        let (mut rows, mut kept) = (vec![TermInfo::default(); weights.rows.len()], Vec::new());
        // For the words that one text has: its class, and the class of a weight.
        let mut sums = HashMap::<(Option<u16>, u16), (f32, f32)>::default();
        for (id, term) in (0..).zip(vocabulary.iter()) {
            let entries: Vec<Entry> = weights.iter_entries(id).collect();
            let usages = Vec::from_iter(entries.iter().filter(|entry| entry.tfidf > 0.0));
            let entropy = usages.iter().map(|entry| entry.entropy).fold(0.0, f32::max);
            // A term with entropy `h` in a class is in at least `exp(h)` of its documents.
            let min_text_count: f32 = usages.iter().map(|entry| entry.entropy.exp()).sum();
            if min_text_count >= MIN_IDENTIFIER_TEXT_COUNT as f32 || is_common(term) || stems.contains(term) {
                rows[id as usize] = TermInfo { start: 0, end: 0, ..weights.rows[id as usize] };
                let has_position =
                    position_boost.boost > 0.0 && usages.len() < 2 && entropy <= SINGLETON_ENTROPY;
                for &entry in &entries {
                    let peers = has_position.then(|| (usages.first().map(|usage| usage.class), entry.class));
                    if let Some((sum, count)) = peers.map(|peers| sums.entry(peers).or_default()) {
                        (*sum, *count) = (*sum + entry.weight, *count + 1.0);
                    }
                    kept.push((id, entry, peers));
                }
            }
        }
        // The weight of a singleton word reveals its position in the text, so all get their mean.
        let entries = kept.into_iter().map(|(id, entry, peers)| {
            (
                id,
                Entry {
                    weight: peers.map_or(entry.weight, |peers| sums[&peers].0 / sums[&peers].1),
                    ..entry
                },
            )
        });
        let entries: Vec<(TermId, Entry)> = entries.collect();
        let embeddings = self.reconstruct_embeddings(&entries);
        Self::new(vocabulary, &Weights { embeddings, ..Weights::new(rows, weights.unknown_idf, &[entries]) })
    }

    /// The stored vectors include private words. Each class gets the sum of its remaining words' embeddings
    /// instead, scaled to the projection of its stored vector.
    fn reconstruct_embeddings(&self, entries: &[(TermId, Entry)]) -> Vec<Vector> {
        let stored = &self.weights.embeddings;
        let mut directions = vec![ZERO; stored.len()];
        for entries in entries.chunk_by(|a, b| a.0 == b.0).filter(|_| !stored.is_empty()) {
            let (term_id, scale) = (entries[0].0, self.weights.rows[entries[0].0 as usize].scale);
            let (kind, word) = TermKind::of(self.vocabulary.get_term(term_id));
            let Some(embedding) =
                WordVector::from_word(word).filter(|_| kind == TermKind::Word && scale > 0.0)
            else {
                continue;
            };
            let embedding = sum_words([(embedding, 1.0)].into_iter());
            for (_, entry) in entries {
                add_scaled(&mut directions[usize::from(entry.class)], &embedding, entry.weight / scale);
            }
        }
        let classes = directions.into_iter().map(normalize_vector).zip(stored);
        classes.map(|(direction, stored)| scale_vector(direction, dot(&direction, stored))).collect()
    }
}
