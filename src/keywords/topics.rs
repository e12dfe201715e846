//! A thesaurus of a collection: its terms, clustered by co-occurrence.

use std::cmp::Reverse;

use rayon::prelude::*;
use textral_core::Progress;
use textral_core::lexicon::TermFreq;
use textral_core::text::{NormalText, Tokenizer};
use textral_core::train::{Corpus, Example, Role, Source, compute_idf};

use super::clusters::{Cooccurrences, Membership, SparseDistribution};
use super::ranking::{is_candidate, transition_point};

/// The maximum number of topics.
pub const MAX_TOPICS: usize = 200;
const KEYWORDS_PER_DOCUMENT: usize = 40;
/// A term in more than this share of the documents belongs to no topic.
const MAX_DOCUMENT_FRACTION: f32 = 0.6;

/// The topics of a collection, from the one with the most documents on.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Topics {
    /// There are fewer than were asked for if the terms don't fall into so many.
    pub topics: Vec<Topic>,
    /// For each text, the position of its main topic, unless it has no term of any.
    pub of_documents: Vec<Option<usize>>,
}

/// One cluster of terms.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Topic {
    /// In descending order of relevance.
    pub terms: Vec<String>,
    /// The number of texts whose main topic it is.
    pub documents: usize,
}

/// Why no topics were found.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TopicError {
    /// The requested count is out of range.
    #[error("the number of topics must be from 1 to {MAX_TOPICS}, not {0}")]
    Count(usize),
    /// Nothing co-occurs.
    #[error("topics need words that occur in several documents, and there are none: give more documents")]
    NothingShared,
}

impl Topics {
    /// Finds up to `count` topics. `seed` initialises the clustering. The order of `texts` has no effect.
    pub fn find(
        tokenizer: &Tokenizer,
        texts: &[impl AsRef<str> + Sync],
        count: usize,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Self, TopicError> {
        if !(1..=MAX_TOPICS).contains(&count) {
            return Err(TopicError::Count(count));
        }
        let mut order: Vec<(u128, usize)> = texts
            .par_iter()
            .map(|text| NormalText::new(text.as_ref()).fingerprint())
            .zip(0..texts.len())
            .collect();
        order.sort_unstable();
        let copies = || order.chunk_by(|a, b| a.0 == b.0);
        let distinct: Vec<_> = copies()
            .map(|copies| Source {
                class: 0,
                role: Role::Document,
                fingerprint: copies[0].0,
                text: texts[copies[0].1].as_ref(),
            })
            .collect();
        let corpus = Corpus::new(tokenizer, &distinct, 1, progress);
        progress.begin("Clustering", 1);
        let (terms, cooccurrences, masses) = count_cooccurrences(&corpus, tokenizer);
        if terms.is_empty() {
            return Err(TopicError::NothingShared);
        }
        let members = cooccurrences.cluster(count, seed);

        let mut topics = vec![Topic::default(); count];
        let mut informative_terms: Vec<usize> = (0..terms.len()).collect();
        informative_terms.sort_by(|&a, &b| (masses[b] * members[b].1).total_cmp(&(masses[a] * members[a].1)));
        informative_terms
            .into_iter()
            .for_each(|term| topics[members[term].0].terms.push(terms[term].to_owned()));
        let mut of_documents = vec![None; texts.len()];
        for (copies, topic) in copies().zip(assign_topics(&cooccurrences, &masses, &members, count)) {
            copies.iter().for_each(|&(_, text)| of_documents[text] = topic);
            topic.into_iter().for_each(|topic| topics[topic].documents += copies.len());
        }
        Ok(Self { topics, of_documents }.sort_by_size())
    }

    fn sort_by_size(self) -> Self {
        let mut topics: Vec<_> = self.topics.into_iter().zip(0..).collect();
        topics.retain(|(topic, _)| !topic.terms.is_empty());
        topics.sort_by_key(|(topic, _)| Reverse(topic.documents));
        let position = |old: Option<usize>| topics.iter().position(|&(_, index)| Some(index) == old);
        let of_documents = self.of_documents.into_iter().map(position).collect();
        Self { topics: topics.into_iter().map(|(topic, _)| topic).collect(), of_documents }
    }
}

/// The terms that documents share, how they co-occur, and each one's share of all uses.
fn count_cooccurrences<'a>(
    corpus: &'a Corpus,
    tokenizer: &Tokenizer,
) -> (Vec<&'a str>, Cooccurrences, Vec<f32>) {
    let total = corpus.examples.len();
    let document_frequencies = corpus
        .count_document_frequencies(&corpus.examples.iter().collect::<Vec<_>>())
        .into_iter()
        .map(|document_frequencies| document_frequencies.texts);
    let (mut terms, mut idfs) = (Vec::new(), Vec::new());
    let term_ids = corpus.vocabulary.iter().zip(document_frequencies).map(|(term, document_frequencies)| {
        let is_shared = document_frequencies >= 2
            && document_frequencies as f32 <= (MAX_DOCUMENT_FRACTION * total as f32).max(2.0);
        (is_shared && is_candidate(&tokenizer.word_lists, term, &[])).then(|| {
            terms.push(term);
            idfs.push(compute_idf(document_frequencies as usize, total));
            terms.len() as u32 - 1
        })
    });
    let term_ids: Vec<Option<u32>> = term_ids.collect();

    let (mut term_documents, mut document_keywords) =
        (vec![SparseDistribution::new(); terms.len()], Vec::new());
    for (document, Example { counts, .. }) in (0..).zip(&corpus.examples) {
        let shared = counts
            .terms
            .iter()
            .filter_map(|&count| Some(TermFreq { term: term_ids[count.term as usize]?, ..count }));
        let mut shared: Vec<TermFreq> = shared.collect();
        let length: f32 = shared.iter().map(|count| count.log_frequency()).sum();
        for count in &shared {
            term_documents[count.term as usize].push((document, count.log_frequency() / length));
        }
        let point = transition_point(counts.terms.iter().filter(|count| count.frequency == 1).count());
        let gap = |count: &TermFreq| (f64::from(count.frequency) - point).abs();
        // Term IDs are in descending order of frequency, so the rarer term wins a tie.
        shared.sort_by(|a, b| gap(a).total_cmp(&gap(b)).then(b.term.cmp(&a.term)));
        let keywords = shared.iter().take(KEYWORDS_PER_DOCUMENT);
        document_keywords.push(keywords.map(|count| (count.term, idfs[count.term as usize])).collect());
    }
    let masses: Vec<f32> = term_documents.iter_mut().map(normalize_distribution).collect();
    document_keywords.iter_mut().for_each(|keywords| _ = normalize_distribution(keywords));
    let weights = masses.iter().zip(idfs).map(|(mass, idf)| mass * idf * idf).collect();
    (terms, Cooccurrences { term_documents, document_keywords, weights }, masses)
}

/// Returns the sum before scaling.
fn normalize_distribution(distribution: &mut SparseDistribution) -> f32 {
    let sum = distribution.iter().map(|(_, probability)| probability).sum();
    distribution.iter_mut().for_each(|(_, probability)| *probability /= sum);
    sum
}

/// Each term votes for its topic, weighted by its fit.
fn assign_topics(
    counts: &Cooccurrences,
    masses: &[f32],
    members: &[Membership],
    topics: usize,
) -> Vec<Option<usize>> {
    let mut votes = vec![0.0_f32; counts.document_keywords.len() * topics];
    for ((documents, mass), &(topic, fit)) in counts.term_documents.iter().zip(masses).zip(members) {
        for &(document, probability) in documents {
            votes[document as usize * topics + topic] += mass * probability * fit.max(f32::EPSILON);
        }
    }
    let winner = |votes: &[f32]| {
        (0..topics).filter(|&index| votes[index] > 0.0).max_by(|&a, &b| votes[a].total_cmp(&votes[b]))
    };
    votes.chunks(topics).map(winner).collect()
}
