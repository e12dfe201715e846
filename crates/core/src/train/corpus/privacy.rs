//! Which terms and embeddings of the training texts may go into a model, which is shared in exports.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;
use textral_common::is_han;

use super::examples::{Corpus, Example, Role};
use crate::embedding::WordVector;
use crate::lexicon::{Extractor, KeyCounts, Occurrences, Subwords, TermCounts, TermFreq, TermId};
use crate::text::{Key, NormalText, Spelling, TermKind, extract_stem, find_identifier_spans, is_emoji};

/// A term of a long number or an e-mail address needs this many independent texts. A customer's appears in a few.
pub(crate) const MIN_IDENTIFIER_TEXT_COUNT: u32 = 10;

/// Whether the word is an emoji, or is in the embedding table and is no name.
pub(crate) fn is_common_word(word: &str) -> bool {
    WordVector::from_word(word).is_some_and(WordVector::is_common) || is_emoji(word)
}

/// A text's terms, each with its first spelling, its kind, and whether it is a stop word.
pub(super) type TermKeys = KeyCounts<(Spelling, TermKind, bool)>;

/// The index of the first of the sorted `spans` that overlaps the term.
fn find_overlap(spans: &[Range<usize>], term: Spelling) -> Option<usize> {
    let index = spans.partition_point(|span| span.end <= term.get_span().start);
    (spans.get(index)?.start < term.get_span().end).then_some(index)
}

/// The indices in `keys` of the terms that overlap a long number or an e-mail address.
pub(super) fn find_identifiers(text: &NormalText, keys: &TermKeys) -> Vec<usize> {
    let spans = find_identifier_spans(text);
    let is_identifier = |&index: &usize| find_overlap(&spans, keys.terms[index].value.0).is_some();
    (0..if spans.is_empty() { 0 } else { keys.terms.len() }).filter(is_identifier).collect()
}

/// The indices in `keys` of each fragment and of the word that it first occurs in. A fragment is a subword of an
/// English word, or a character term of a Chinese one. Other languages have no list of common words, and would lose
/// nearly all subwords.
pub(super) fn find_fragments(extractor: &Extractor, text: &NormalText, keys: &TermKeys) -> Vec<[usize; 2]> {
    let mut fragments = Vec::new();
    for (index, term) in keys.terms.iter().enumerate().skip(keys.distinct_word_count) {
        let (spelling, kind, _) = term.value;
        let is_fragment = match kind {
            TermKind::Subword => extractor.subwords == Subwords::OfKnownWords,
            TermKind::Character | TermKind::CharacterPair => {
                text.as_str()[spelling.get_span()].contains(is_han)
            }
            TermKind::Word | TermKind::WordPair | TermKind::Stem | TermKind::Negation => false,
        };
        if is_fragment {
            let start = keys.alphabetic_ranges.partition_point(|word| word.end <= spelling.get_span().start);
            let end = keys.alphabetic_ranges.partition_point(|word| word.start < spelling.get_span().end);
            fragments.extend((start..end).map(|word_index| [index, word_index]));
        }
    }
    fragments
}

/// Adds each unknown Chinese word to `keys`, so that its texts are counted. Returns the indices of each term that first
/// occurs in such a word, and of that word. A name's characters would otherwise pass as common words.
pub(super) fn add_unknown_words(
    extractor: &Extractor,
    text: &NormalText,
    keys: &mut TermKeys,
) -> Vec<[usize; 2]> {
    let (spans, term_count, mut indices) =
        (extractor.tokenizer.find_unknown_words(text), keys.terms.len(), HashMap::default());
    let word_indices = Vec::from_iter(spans.iter().map(|span| {
        let key = Key::from_span(text.as_str(), span.clone());
        *indices.entry(key).or_insert_with(|| {
            keys.terms.push(Occurrences::new(key, 1, 0, (Spelling::from_word(span), TermKind::Word, false)));
            keys.terms.len() - 1
        })
    }));
    let terms = keys.terms[..term_count].iter().enumerate().filter(|_| !spans.is_empty());
    terms
        .filter_map(|(index, term)| Some([index, word_indices[find_overlap(&spans, term.value.0)?]]))
        .collect()
}

impl Corpus {
    /// Marks common words and their stems, and what the library's maker has typed in for it.
    pub(super) fn find_public_terms(&mut self, dictionary: &BTreeSet<String>) {
        let Self { vocabulary, term_properties, examples, .. } = self;
        let common = term_properties.par_iter().enumerate().filter_map(|(id, properties)| {
            let is_single =
                matches!(properties.kind, TermKind::Word | TermKind::Character | TermKind::Negation);
            let word = is_single.then(|| TermKind::of(vocabulary.get_term(id as TermId)).1);
            let word = word.filter(|word| properties.is_stop || is_common_word(word));
            word.map(|word| [id as TermId].into_iter().chain(vocabulary.find_id(&extract_stem(word))))
        });
        let mut public: Vec<TermId> = common.flatten_iter().collect();
        public.extend(dictionary.iter().filter_map(|word| vocabulary.find_id(word)));
        for Example { role, counts, .. } in examples.iter().filter(|example| !example.role.is_users()) {
            let terms = counts.terms.iter().map(|count| count.term);
            public.extend(
                terms.filter(|&term| {
                    *role != Role::Synthetic || !term_properties[term as usize].kind.is_pair()
                }),
            );
        }
        public.into_iter().for_each(|term| term_properties[term as usize].is_public = true);
    }

    pub(super) fn drop_fragments_of_private_words(&mut self) {
        let is_private = self.find_private_terms();
        self.examples.par_iter_mut().for_each(|Example { counts, word_sources, .. }| {
            let fragments = std::mem::take(&mut word_sources.fragments).into_iter();
            let dropped = BTreeSet::from_iter(
                fragments.filter_map(|[fragment, word]| is_private[word as usize].then_some(fragment)),
            );
            counts.terms.retain(|count| !dropped.contains(&count.term));
        });
    }

    /// For each term, whether it is not public and too few groups of near-duplicates have it.
    pub(super) fn find_private_terms(&self) -> Vec<bool> {
        let mut examples = Vec::from_iter(&self.examples);
        examples.sort_by_key(|example| example.group);
        // The number of groups, and the last of them.
        let mut groups = vec![(0_u32, u32::MAX); self.vocabulary.len()];
        for Example { group, counts, .. } in examples {
            for count in &counts.terms {
                let (group_count, last_group) = &mut groups[count.term as usize];
                (*group_count, *last_group) = (*group_count + u32::from(last_group != group), *group);
            }
        }
        let is_private =
            groups.into_iter().zip(&self.term_properties).map(|((group_count, _), properties)| {
                !properties.is_public
                    && group_count < if properties.is_identifier { MIN_IDENTIFIER_TEXT_COUNT } else { 2 }
            });
        is_private.collect()
    }
}

impl Example {
    /// Its counts without the embeddings of private words. Every stored vector is computed from these.
    pub fn compute_public_counts(&self) -> TermCounts {
        let mut counts = self.counts.clone();
        counts.embeddings = self.list_public_embeddings();
        counts
    }

    pub fn list_public_embeddings(&self) -> Vec<TermFreq<WordVector>> {
        let embeddings = self.counts.embeddings.iter().zip(&self.word_sources.embeddings);
        embeddings.filter_map(|(embedding, source)| source.map(|_| *embedding)).collect()
    }
}
