//! Texts as sparse vectors of weighted terms.

use textral_core::lexicon::{Bag, PositionBoost, TermId, Vocabulary, compute_unit_vector};
use textral_core::text::{NormalText, Tokenizer};
use textral_core::train::Corpus;

use super::words::WeightedWords;

/// A vocabulary, with each term's scale in a vector.
pub(super) struct Space {
    pub tokenizer: Tokenizer,
    /// In descending order of frequency.
    pub terms: Vocabulary,
    pub scales: Vec<f32>,
}

pub(super) type Vector = Vec<(TermId, f32)>;

impl Space {
    /// The space, and each of the corpus's documents in it.
    pub fn new(tokenizer: Tokenizer, corpus: Corpus, scales: Vec<f32>) -> (Self, Vec<Vector>) {
        let vectors = corpus.examples.into_iter().map(|example| {
            let counts = example.counts.terms;
            compute_unit_vector(
                &counts,
                counts.iter().map(|count| scales[count.term as usize]),
                PositionBoost::NONE,
            )
        });
        let vectors = vectors.collect();
        (Self { tokenizer, terms: corpus.vocabulary, scales }, vectors)
    }

    pub fn create_bag(&self, text: &NormalText) -> Bag {
        Bag::new(&self.tokenizer, text)
    }

    /// `(1 + ln count) · scale` at unit length. An unknown term counts as the rarest.
    pub fn weigh<'a>(&self, bag: &'a Bag) -> WeightedWords<'a> {
        let max_scale = self.scales.last().copied().unwrap_or(1.0);
        let scale = |term| self.terms.find_id(term).map_or(max_scale, |id| self.scales[id as usize]);
        let weight =
            |term, count: u32| (1.0 + f64::from(count.min(u16::MAX.into())).ln()) * f64::from(scale(term));
        let weights: WeightedWords = bag.iter().map(|(term, count)| (term, weight(term, count))).collect();
        let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
        weights.into_iter().map(|(term, weight)| (term, weight / length)).collect()
    }

    pub fn to_known_vector(&self, weights: &[(impl AsRef<str>, f64)]) -> Vector {
        weights
            .iter()
            .filter_map(|(term, weight)| Some((self.terms.find_id(term.as_ref())?, *weight as f32)))
            .collect()
    }
}

/// An inverted index: for each term, the vectors that have it and their weights.
pub(super) struct Postings {
    pub vectors: usize,
    /// Term `t` has the entries from `starts[t]` up to `starts[t + 1]`.
    pub starts: Vec<u32>,
    pub entries: Vec<(u32, f32)>,
}

impl Postings {
    pub fn new(vectors: &[Vector], terms: usize) -> Self {
        let mut starts = vec![0; terms + 1];
        vectors.iter().flatten().for_each(|&(term, _)| starts[term as usize] += 1);
        let total = starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let (mut entries, mut ends) = (vec![(0, 0.0); total as usize], starts.clone());
        for (index, vector) in (0..).zip(vectors) {
            for &(term, weight) in vector {
                entries[ends[term as usize] as usize] = (index, weight);
                ends[term as usize] += 1;
            }
        }
        Self { vectors: vectors.len(), starts, entries }
    }

    pub fn get_postings(&self, term: TermId) -> &[(u32, f32)] {
        &self.entries[self.starts[term as usize] as usize..self.starts[term as usize + 1] as usize]
    }

    pub fn iter_terms(&self) -> impl Iterator<Item = &[(u32, f32)]> {
        (1..self.starts.len()).map(|end| self.get_postings(end as TermId - 1))
    }

    /// The dot product of `query` with each vector.
    pub fn compute_products(&self, query: &Vector) -> Vec<f32> {
        let mut products = vec![0.0; self.vectors];
        for &(term, weight) in query {
            self.get_postings(term)
                .iter()
                .for_each(|&(index, other)| products[index as usize] += weight * other);
        }
        products
    }
}
