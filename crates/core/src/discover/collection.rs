//! A collection's distinct texts as vectors.

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::cleaning::clean_texts;
use crate::embedding::{DIMENSIONS, Vector, normalize_vector};
use crate::lexicon::{Extractor, TermId, compute_unit_vector, sum_embeddings};
use crate::model::TUNING;
use crate::text::{Analyzer, Segmenter, TermKind, Tokenizer, WordLists};
use crate::train::{Corpus, Example, Role, Source, compute_idf};
use crate::util::Progress;

/// Up to this mean length in bytes, Chinese characters are terms too.
const MAX_SHORT_TEXT_BYTES: usize = 600;

/// A template has at least this many words, each in this many texts.
const MIN_TEMPLATE_WORD_COUNT: usize = 3;
const MIN_TEMPLATE_FREQUENCY: u32 = 5;

/// Groups the texts that differ only in numbers and rare words, which are under a third of each. The corpus keeps
/// short ones apart, since it weighs a word by its rarity.
fn group_templates(corpus: &mut Corpus) {
    let frequencies = corpus.count_document_frequencies(&Vec::from_iter(&corpus.examples));
    let is_template_word = |&term: &TermId| {
        corpus.term_properties[term as usize].kind == TermKind::Word
            && frequencies[term as usize].texts >= MIN_TEMPLATE_FREQUENCY
            && corpus.vocabulary.get_term(term).contains(char::is_alphabetic)
    };
    let (mut template_groups, mut groups) = (foldhash::HashMap::default(), Vec::new());
    for Example { counts, group, .. } in &corpus.examples {
        let words = counts.terms.iter().filter(|count| is_template_word(&count.term));
        let use_count: u32 = words.clone().map(|count| u32::from(count.frequency)).sum();
        let mut template = Vec::from_iter(words.map(|count| count.term));
        template.sort_unstable();
        // A group is named by its first text, which may have joined another by now.
        let group = groups.get(*group as usize).copied().unwrap_or(*group);
        let is_template = template.len() >= MIN_TEMPLATE_WORD_COUNT && 3 * use_count > 2 * counts.word_count;
        groups.push(if is_template { *template_groups.entry(template).or_insert(group) } else { group });
    }
    corpus.examples.iter_mut().zip(groups).for_each(|(example, group)| example.group = group);
}

pub(super) struct Collection {
    /// It has an example for each text.
    pub corpus: Corpus,
    idfs: Vec<f32>,
    mean_embedding: Vector,
}

impl Collection {
    /// `texts` must be distinct.
    pub fn new(texts: &[&str], word_lists: &WordLists, progress: &dyn Progress) -> Self {
        let texts = clean_texts(texts);
        let characters = texts.iter().map(String::len).sum::<usize>() <= MAX_SHORT_TEXT_BYTES * texts.len();
        let analyzer =
            Analyzer { segmenter: Segmenter::ForwardMaximumMatching, word_pairs: true, characters };
        let tokenizer = Tokenizer { analyzer, stems: true, word_lists: word_lists.clone() };
        let extractor = Extractor { has_embeddings: true, pair_limit: TUNING.pair_limit, ..tokenizer.into() };
        let sources = (0..).zip(&texts).map(|(fingerprint, text)| Source {
            class: 0,
            role: Role::Document,
            fingerprint,
            text,
        });
        let mut corpus = Corpus::for_lexicon(&extractor, &Vec::from_iter(sources), 1, progress);
        group_templates(&mut corpus);

        let mut collection = Self { corpus, idfs: Vec::new(), mean_embedding: [0.0; DIMENSIONS] };
        let representatives = collection.list_representatives(0..texts.len());
        let frequencies = collection.count_documents(&representatives);
        collection.idfs =
            frequencies.iter().map(|&count| compute_idf(count as usize, representatives.len())).collect();
        collection.mean_embedding = collection.compute_centroid(&representatives);
        collection
    }

    /// The first of each group of near-duplicates among `indices`, so that a group counts once. A text with neither
    /// terms nor embeddings is left out.
    pub fn list_representatives(&self, indices: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut seen_groups = foldhash::HashSet::default();
        indices
            .into_iter()
            .filter(|&index| {
                self.has_features(index) && seen_groups.insert(self.corpus.examples[index].group)
            })
            .collect()
    }

    pub fn has_features(&self, index: usize) -> bool {
        let counts = &self.corpus.examples[index].counts;
        !counts.terms.is_empty() || !counts.embeddings.is_empty()
    }

    /// Each term's document frequency among `indices`.
    pub fn count_documents(&self, indices: &[usize]) -> Vec<u32> {
        let mut frequencies = vec![0; self.corpus.vocabulary.len()];
        let terms = indices.iter().flat_map(|&index| &self.corpus.examples[index].counts.terms);
        terms.for_each(|count| frequencies[count.term as usize] += 1);
        frequencies
    }

    /// A text's TF-IDF vector, of unit length.
    pub fn compute_term_vector(&self, index: usize) -> Vec<(TermId, f32)> {
        let terms = &self.corpus.examples[index].counts.terms;
        compute_unit_vector(
            terms,
            terms.iter().map(|count| self.idfs[count.term as usize]),
            TUNING.signal.position_boost,
        )
    }

    /// A text's embedding, centred on the collection and of unit length. It is zero if the table has none of its words.
    pub fn compute_embedding(&self, index: usize) -> Vector {
        let words = &self.corpus.examples[index].counts.embeddings;
        let embedding = normalize_vector(sum_embeddings(words, TUNING.signal.position_boost));
        if words.is_empty() {
            embedding
        } else {
            normalize_vector(std::array::from_fn(|axis| embedding[axis] - self.mean_embedding[axis]))
        }
    }

    /// A row for each of `indices`.
    pub fn stack_embeddings(&self, indices: &[usize]) -> Array2<f32> {
        let embeddings: Vec<Vector> =
            indices.par_iter().map(|&index| self.compute_embedding(index)).collect();
        Array2::from(embeddings)
    }

    /// The mean of these texts' embeddings.
    pub fn compute_centroid(&self, indices: &[usize]) -> Vector {
        let mean = self.stack_embeddings(indices).mean_axis(Axis(0));
        std::array::from_fn(|axis| mean.as_ref().map_or(0.0, |mean| mean[axis]))
    }
}
