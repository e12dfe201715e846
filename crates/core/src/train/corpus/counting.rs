//! Builds a [`Corpus`] from texts.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::examples::{Corpus, Example, Role, Source, TermProperties, WordSources};
use super::privacy::{TermKeys, add_unknown_words, find_fragments, find_identifiers};
use crate::dataset::{DocumentRow, TrainingSet};
use crate::lexicon::{Extractor, KeyCounts, PREFETCH_DISTANCE, TermCounts, TermId, Vocabulary};
use crate::text::{NormalText, Tokenizer};
use crate::util::Progress;

/// The batch size. One batch is tokenised while the previous one's terms get their IDs.
const BATCH_SIZE: usize = 256;

/// The initial vocabulary capacity is one term for this many bytes, up to `MAX_INITIAL_CAPACITY`.
const BYTES_PER_TERM: usize = 14;

const INITIAL_CAPACITY: usize = 1_600_000;

/// A text whose terms have no IDs yet.
struct CountedText {
    text: NormalText,
    keys: TermKeys,
    /// Only its embeddings are set.
    counts: TermCounts,
    /// For each embedding, the index of its word in `keys`.
    embedded_indices: Vec<usize>,
    identifier_indices: Vec<usize>,
    fragment_indices: Vec<[usize; 2]>,
}

impl Corpus {
    /// A corpus for a lexicon, which may be shared. Of the terms in only one text it keeps only common words, since a
    /// name or a number could identify that text.
    pub fn for_lexicon(
        extractor: &Extractor,
        sources: &[Source],
        classes: usize,
        progress: &dyn Progress,
    ) -> Self {
        let mut corpus = Self::count(extractor, sources, classes, true, progress);
        corpus.group_near_duplicates();
        corpus.find_public_terms(extractor.tokenizer.word_lists.dictionary());
        corpus.drop_fragments_of_private_words();
        corpus.remove_private_terms()
    }

    /// A corpus for results that are stored with the texts. It keeps every term except the pairs in only one text.
    pub fn new(tokenizer: &Tokenizer, sources: &[Source], classes: usize, progress: &dyn Progress) -> Self {
        let mut corpus = Self::count(&tokenizer.clone().into(), sources, classes, false, progress);
        corpus.term_properties.iter_mut().for_each(|properties| {
            (properties.is_public, properties.is_identifier) = (!properties.kind.is_pair(), false)
        });
        corpus.remove_private_terms()
    }

    fn count(
        extractor: &Extractor,
        documents: &[Source],
        classes: usize,
        is_shared: bool,
        progress: &dyn Progress,
    ) -> Self {
        progress.begin("Finding terms", documents.len());
        let count = |source: &Source| {
            let text = NormalText::new(source.text);
            let mut keys =
                KeyCounts::new(extractor, &text, |found| (found.spelling, found.kind, found.is_stop));
            let mut embedded_indices = Vec::new();
            let counts = TermCounts::default()
                .with_embeddings(extractor, &text, &keys, |index| embedded_indices.push(index));
            let identifier_indices = find_identifiers(&text, &keys);
            let mut fragment_indices = find_fragments(extractor, &text, &keys);
            if is_shared {
                let parts = add_unknown_words(extractor, &text, &mut keys);
                for index in &mut embedded_indices {
                    *index = parts
                        .binary_search_by_key(index, |&[part, _]| part)
                        .map_or(*index, |position| parts[position][1]);
                }
                fragment_indices.extend(parts);
            }
            progress.advance(1);
            CountedText { text, keys, counts, embedded_indices, identifier_indices, fragment_indices }
        };
        let bytes: usize = documents.iter().map(|source| source.text.len()).sum();
        let mut corpus = Self {
            vocabulary: Vocabulary::with_capacity((bytes / BYTES_PER_TERM).min(INITIAL_CAPACITY)),
            term_properties: Vec::new(),
            examples: Vec::with_capacity(documents.len()),
            classes,
            is_compact: false,
        };
        let mut counted = Vec::new();
        for group in documents.chunks(BATCH_SIZE).chain([&[][..]]) {
            let assign_ids = || {
                for counted in counted {
                    let Source { class, role, fingerprint, .. } = documents[corpus.examples.len()];
                    let copy = corpus.examples.last().filter(|last| last.fingerprint == fingerprint);
                    let group = copy.map_or(corpus.examples.len() as u32, |copy| copy.group);
                    let (counts, word_sources) = corpus.assign_term_ids(counted);
                    corpus.examples.push(Example { class, role, fingerprint, group, counts, word_sources });
                }
            };
            ((), counted) = rayon::join(assign_ids, || group.par_iter().with_max_len(4).map(count).collect());
        }
        corpus
    }

    /// Drops those terms, their words' embeddings, and the unknown words. Most terms are private, so training is also much quicker.
    fn remove_private_terms(mut self) -> Self {
        let is_private = self.find_private_terms();
        self.examples.par_iter_mut().flat_map_iter(|example| &mut example.word_sources.embeddings).for_each(
            |source| {
                source.take_if(|term| is_private[*term as usize]);
            },
        );
        let document_frequencies = self.count_document_frequencies(&self.examples.iter().collect::<Vec<_>>());
        let frequencies = (0..).zip(document_frequencies).filter(|&(term, _)| {
            !is_private[term as usize] && !self.term_properties[term as usize].is_unknown_word()
        });
        let mut kept: Vec<(Reverse<u32>, TermId)> = frequencies
            .map(|(term, document_frequencies)| (Reverse(document_frequencies.texts), term))
            .collect();
        kept.par_sort_unstable();
        self.retain(kept.into_iter().map(|(_, term)| term).collect());
        self
    }

    /// The terms of these rows of `set`, in the same order.
    pub fn from_rows(
        set: &TrainingSet,
        rows: &[DocumentRow],
        tokenizer: &Tokenizer,
        progress: &dyn Progress,
    ) -> Self {
        let classes = set.index_classes();
        let sources = rows.iter().map(|row| Source {
            class: classes.get_index(row),
            role: Role::Document,
            fingerprint: row.text.fingerprint,
            text: &row.text.content,
        });
        let class_count = classes.domains.len() + usize::from(rows.iter().any(|row| row.class.is_none()));
        Self::new(tokenizer, &Vec::from_iter(sources), class_count, progress)
    }

    fn assign_term_ids(&mut self, counted: CountedText) -> (TermCounts, WordSources) {
        let CountedText {
            text,
            keys,
            counts: TermCounts { embeddings, embedded_word_counts, .. },
            embedded_indices,
            identifier_indices,
            fragment_indices,
        } = counted;
        let mut upcoming_keys = keys.terms.iter().map(|term| term.key);
        upcoming_keys.by_ref().take(PREFETCH_DISTANCE).for_each(|key| self.vocabulary.prefetch(key));
        let ids = keys.terms.iter().zip(0..).map(|(term, position)| {
            self.vocabulary.prefetch(upcoming_keys.next().unwrap_or(term.key));
            let ((spelling, kind, is_stop), is_plain_word) =
                (term.value, (position as usize) < keys.distinct_word_count);
            let id = self.vocabulary.intern(term.key, |lines| {
                spelling.write(text.as_str(), lines);
                self.term_properties.push(TermProperties {
                    kind,
                    is_plain_word,
                    is_stop,
                    is_public: false,
                    is_identifier: false,
                });
            });
            (position, id)
        });
        let ids = Vec::from_iter(ids);
        identifier_indices
            .into_iter()
            .for_each(|index| self.term_properties[ids[index].1 as usize].is_identifier = true);
        let mut counts = TermCounts::from_keys(&keys, &ids);
        (counts.embeddings, counts.embedded_word_counts) = (embeddings, embedded_word_counts);
        let get_id = |index: usize| ids[index].1;
        let word_sources = WordSources {
            embeddings: embedded_indices.into_iter().map(|index| Some(get_id(index))).collect(),
            fragments: fragment_indices.into_iter().map(|indices| indices.map(get_id)).collect(),
        };
        (counts, word_sources)
    }
}
