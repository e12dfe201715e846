//! The soft cosine of a text with every document.

use foldhash::HashMap;
use ndarray::{Array1, Array2};
use textral_core::lexicon::TermId;

use super::contents::Contents;
use crate::similarity::synonyms::Synonyms;
use crate::similarity::words::{TextEmbedding, WeightedWords};

/// Each document's [`TextEmbedding`].
pub(super) struct DocumentEmbeddings {
    sums: Array2<f32>,
    lengths: Vec<f32>,
}

impl DocumentEmbeddings {
    pub fn new(contents: &Contents, dimensions: usize, vector: impl Fn(&str) -> Option<Array1<f32>>) -> Self {
        let documents = contents.documents.len();
        let (mut sums, mut unembedded_squares) =
            (Array2::zeros((documents, dimensions)), vec![0.0; documents]);
        for (term, uses) in contents.space.terms.iter().zip(contents.postings.iter_terms()) {
            match vector(term) {
                Some(vector) => uses
                    .iter()
                    .for_each(|&(index, weight)| sums.row_mut(index as usize).scaled_add(weight, &vector)),
                None => uses
                    .iter()
                    .for_each(|&(index, weight)| unembedded_squares[index as usize] += weight * weight),
            }
        }
        let lengths = sums
            .outer_iter()
            .zip(unembedded_squares)
            .map(|(sum, unembedded_squares)| f32::sqrt(sum.dot(&sum) + unembedded_squares))
            .collect();
        Self { sums, lengths }
    }

    pub fn compute_soft_cosines(&self, contents: &Contents, text: &TextEmbedding) -> Vec<f32> {
        let mut products = Array1::from(
            contents.postings.compute_products(&contents.space.to_known_vector(&text.unembedded_words)),
        );
        if let Some(sum) = &text.sum {
            products += &self.sums.dot(sum);
        }
        let length = text.compute_length() as f32;
        products
            .iter()
            .zip(&self.lengths)
            .map(|(product, other)| product / (length * other).max(f32::MIN_POSITIVE))
            .collect()
    }
}

/// The documents' terms in each group of synonyms.
pub(super) struct Groups<'a> {
    synonyms: &'a Synonyms,
    terms: HashMap<u32, Vec<TermId>>,
}

impl<'a> Groups<'a> {
    pub fn new(contents: &Contents, synonyms: &'a Synonyms) -> Self {
        let mut terms = HashMap::<_, Vec<_>>::default();
        for (id, term) in (0..).zip(contents.space.terms.iter()) {
            synonyms.find_groups(term).into_iter().for_each(|group| terms.entry(group).or_default().push(id));
        }
        Self { synonyms, terms }
    }

    /// A document's word counts as its synonym of greatest weight in the text.
    pub fn compute_cosines(&self, contents: &Contents, mut text: WeightedWords) -> Vec<f32> {
        let Contents { space, postings, .. } = contents;
        let mut is_visited = vec![false; space.terms.len()];
        space.to_known_vector(&text).into_iter().for_each(|(term, _)| is_visited[term as usize] = true);
        let (mut products, mut squares) = (vec![0.0; postings.vectors], vec![1.0_f32; postings.vectors]);
        let mut sums = vec![0.0; postings.vectors];
        text.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (word, weight) in text {
            let groups =
                self.synonyms.find_groups(word).into_iter().filter_map(|group| self.terms.get(&group));
            let free = groups
                .flatten()
                .copied()
                .filter(|&term| !std::mem::replace(&mut is_visited[term as usize], true));
            let terms: Vec<TermId> = free.chain(space.terms.find_id(word)).collect();
            let uses = || {
                terms
                    .iter()
                    .flat_map(|&term| postings.get_postings(term))
                    .map(|&(index, weight_fraction)| (index as usize, weight_fraction))
            };
            for (index, weight_fraction) in uses() {
                products[index] += weight as f32 * weight_fraction;
                // Adds the cross terms of the squared sum.
                squares[index] += 2.0 * sums[index] * weight_fraction;
                sums[index] += weight_fraction;
            }
            uses().for_each(|(index, _)| sums[index] = 0.0);
        }
        products.into_iter().zip(squares).map(|(product, square)| product / square.sqrt()).collect()
    }
}
