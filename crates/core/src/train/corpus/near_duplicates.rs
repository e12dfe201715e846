//! Grouping the training documents that are nearly the same text, or that contain each other.
//!
//! A group counts as one text: its rare words are as private as a single document's, and it is held
//! out as a whole. Unlike `similar --duplicates`, this runs in every build, so it compares each
//! document only with those that share its rarest words.

use rayon::prelude::*;

use super::examples::Corpus;
use super::statistics::compute_idf;
use crate::lexicon::TermFreq;
use crate::text::TermKind;

/// The share of their words' IDF that near-duplicates have in common. A short record with a few words changed has this.
const MIN_OVERLAP: f32 = 0.6;
/// The same for a text that another contains, as a share of the shorter text alone.
const MIN_CONTAINMENT: f32 = 0.8;
/// A quotation keeps the distances between words, which a text on the same subject does not. So this share of the
/// words must be in runs of so many that have one offset between the two texts.
const MIN_ALIGNED_SHARE: f32 = 0.4;
const MIN_RUN_LENGTH: usize = 3;
/// The documents that may contain one come from this many of a document's rarest shared words, and from so many documents for each.
const PROBE_WORD_COUNT: usize = 16;
const MAX_POSTING_COUNT: usize = 32;
/// A candidate has this share of the probe words' IDF.
const MIN_PROBE_SHARE: f32 = 0.6;

/// The words of each document, and the first documents of each word.
struct WordIndex {
    /// Sorted by term ID.
    documents: Vec<Vec<TermFreq>>,
    document_frequencies: Vec<u32>,
    /// By document frequency.
    idfs: Vec<f32>,
    /// Term `t` has the postings from `posting_starts[t]` up to `posting_starts[t + 1]`.
    posting_starts: Vec<u32>,
    postings: Vec<u32>,
    /// The sum of each document's IDFs.
    total_weights: Vec<f32>,
}

impl WordIndex {
    fn new(documents: Vec<Vec<TermFreq>>, term_count: usize) -> Self {
        let mut document_frequencies = vec![0_u32; term_count];
        documents.iter().flatten().for_each(|word| document_frequencies[word.term as usize] += 1);
        let mut posting_starts = vec![0];
        for &frequency in &document_frequencies {
            posting_starts
                .push(posting_starts[posting_starts.len() - 1] + frequency.min(MAX_POSTING_COUNT as u32));
        }
        let (mut postings, mut ends) = (vec![0; posting_starts[term_count] as usize], posting_starts.clone());
        for (index, words) in (0..).zip(&documents) {
            for term in words.iter().map(|word| word.term as usize) {
                if ends[term] < posting_starts[term + 1] {
                    postings[ends[term] as usize] = index;
                    ends[term] += 1;
                }
            }
        }
        let idfs =
            (0..=documents.len()).map(|frequency| compute_idf(frequency, documents.len() + 1)).collect();
        let mut index = Self {
            documents,
            document_frequencies,
            idfs,
            posting_starts,
            postings,
            total_weights: Vec::new(),
        };
        let sum_weights = |words: &Vec<TermFreq>| words.iter().map(|word| index.get_weight(word)).sum();
        index.total_weights = index.documents.par_iter().map(sum_weights).collect();
        index
    }

    fn get_weight(&self, word: &TermFreq) -> f32 {
        self.idfs[self.document_frequencies[word.term as usize] as usize]
    }

    /// `votes` has a zero for each document, before and after.
    fn find_candidates(&self, index: usize, votes: &mut [f32]) -> Vec<usize> {
        let get_frequency = |word: &TermFreq| self.document_frequencies[word.term as usize];
        let mut probes = Vec::from_iter(self.documents[index].iter().filter(|word| get_frequency(word) > 1));
        probes.sort_unstable_by_key(|word| (get_frequency(word), word.term));
        let (mut candidates, mut probe_weight) = (Vec::new(), 0.0);
        for word in probes.into_iter().take(PROBE_WORD_COUNT) {
            let (term, weight) = (word.term as usize, self.get_weight(word));
            probe_weight += weight;
            for &other in
                &self.postings[self.posting_starts[term] as usize..self.posting_starts[term + 1] as usize]
            {
                candidates.extend((votes[other as usize] == 0.0).then_some(other as usize));
                votes[other as usize] += weight;
            }
        }
        candidates.retain(|&other| {
            std::mem::take(&mut votes[other]) >= MIN_PROBE_SHARE * probe_weight && other != index
        });
        candidates
    }

    /// Each word of document `index` that `other` has too, with its use there.
    fn iter_shared_words(&self, index: usize, other: usize) -> impl Iterator<Item = (&TermFreq, &TermFreq)> {
        let other_words = &self.documents[other];
        self.documents[index].iter().filter_map(|word| {
            Some((word, &other_words[other_words.binary_search_by_key(&word.term, |other| other.term).ok()?]))
        })
    }

    fn compute_shared_weight(&self, index: usize, other: usize) -> f32 {
        self.iter_shared_words(index, other).map(|(word, _)| self.get_weight(word)).sum()
    }

    /// The earlier document that this one is a near-duplicate of. A copy's rare words were first seen in its original.
    fn find_original(&self, index: usize) -> Option<usize> {
        let get_first_document =
            |word: &TermFreq| self.postings[self.posting_starts[word.term as usize] as usize] as usize;
        let mut votes = Vec::from_iter(
            self.documents[index].iter().map(|word| (get_first_document(word), self.get_weight(word))),
        );
        votes.retain(|&(first, _)| first < index);
        votes.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let sums = votes
            .chunk_by(|a, b| a.0 == b.0)
            .map(|votes| (votes[0].0, votes.iter().map(|vote| vote.1 * vote.1).sum::<f32>()));
        let (original, _) = sums.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let mean_weight = (self.total_weights[index] * self.total_weights[original]).sqrt();
        (self.compute_shared_weight(index, original) >= MIN_OVERLAP * mean_weight).then_some(original)
    }

    /// Whether `other` quotes document `index`.
    fn is_contained(&self, index: usize, other: usize) -> bool {
        // Chance gives words of total IDF `w` to one of the N² pairs only if `w` is under `2 ln N`.
        let min_weight =
            (MIN_CONTAINMENT * self.total_weights[index]).max(2.0 * (self.documents.len() as f32).ln());
        if self.total_weights[index].min(self.total_weights[other]) < min_weight
            || self.compute_shared_weight(index, other) < min_weight
        {
            return false;
        }
        let shared_words = self.iter_shared_words(index, other);
        let mut offsets = Vec::from_iter(
            shared_words.map(|(word, quoted)| i32::from(quoted.first) - i32::from(word.first)),
        );
        offsets.sort_unstable();
        let run_lengths =
            offsets.chunk_by(|a, b| a == b).map(<[_]>::len).filter(|&length| length >= MIN_RUN_LENGTH);
        run_lengths.sum::<usize>() as f32 >= MIN_ALIGNED_SHARE * offsets.len() as f32
    }
}

impl Corpus {
    /// Gives each example the index of the first one in its group.
    pub(super) fn group_near_duplicates(&mut self) {
        let is_word = |count: &TermFreq| {
            let properties = self.term_properties[count.term as usize];
            properties.kind == TermKind::Word && !properties.is_stop
        };
        let documents = self.examples.par_iter().map(|example| {
            let mut words = Vec::from_iter(
                example
                    .counts
                    .terms
                    .iter()
                    .copied()
                    .filter(|count| example.role.is_users() && is_word(count)),
            );
            words.sort_unstable_by_key(|word| word.term);
            words
        });
        let (word_index, count) =
            (WordIndex::new(documents.collect(), self.vocabulary.len()), self.examples.len());
        let find_duplicates = |votes: &mut Vec<f32>, index| {
            let mut candidates = word_index.find_candidates(index, votes);
            candidates.retain(|&other| word_index.is_contained(index, other));
            candidates.extend(word_index.find_original(index));
            candidates
        };
        let duplicates: Vec<Vec<usize>> = (0..count)
            .into_par_iter()
            .with_min_len(64)
            .map_init(|| vec![0.0; count], find_duplicates)
            .collect();
        // Union-find, in which a root is the lowest index of its group. Exact copies start as one group.
        let mut parents = Vec::from_iter(self.examples.iter().map(|example| example.group as usize));
        for (index, other) in duplicates
            .iter()
            .enumerate()
            .flat_map(|(index, matches)| matches.iter().map(move |&other| (index, other)))
        {
            let (first, second) = (find_root(&mut parents, index), find_root(&mut parents, other));
            parents[first.max(second)] = first.min(second);
        }
        for (index, example) in self.examples.iter_mut().enumerate() {
            example.group = find_root(&mut parents, index) as u32;
        }
    }
}

fn find_root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}
