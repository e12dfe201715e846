//! The documents that are nearest to a text.

use std::collections::HashMap;

use half::bf16;
use ndarray::{Array1, ArrayView1};
use serde::Serialize;
use textral_common::named;
use textral_core::matching::area;
use textral_core::text::NormalText;

use super::contents::{count_bins, get_target_domain};
use super::embeddings::{DocumentEmbeddings, Groups};
use super::{Index, MIN_PROJECTION};
use crate::similarity::measure::Inapplicable;
use crate::similarity::synonyms::Synonyms;
use crate::similarity::vectors::WordVectors;
use crate::similarity::words::{TextEmbedding, get_built_in_vector};

/// A lower score is rounding error.
const MIN_SCORE: f32 = 1e-4;

named! {
    /// What makes a document near to a text.
    #[derive(Default)]
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum SearchMeasure {
        /// It has the same words
        #[default]
        Cosine,
        /// It is on the same subject, in the library's latent space
        Lsi,
        /// It has the same or similar words
        Semantic,
        /// It has the same mix of domains
        Spectrum,
    }
}

/// One of a library's documents, and how near it is.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Neighbour<'a> {
    /// Its ID.
    pub id: &'a str,
    /// Its domain. The background has none.
    pub domain: Option<&'a str>,
    /// Above 0, and 1 for the same text. It is a cosine, or `1 − area / 2` between the spectra.
    pub score: f64,
}

/// An index, ready for any number of texts under one measure.
pub struct Search<'a> {
    index: &'a Index,
    scoring: Scoring<'a>,
}

enum Scoring<'a> {
    Cosine,
    /// With the length of each document in the latent space.
    Latent(Array1<f32>),
    BuiltIn(&'a DocumentEmbeddings),
    Vectors(&'a WordVectors, DocumentEmbeddings),
    Synonyms(Groups<'a>),
    Spectrum,
}

impl Index {
    /// A search in which `semantic` goes by the built-in word vectors.
    pub fn search(&self, measure: SearchMeasure) -> Result<Search<'_>, Inapplicable> {
        let scoring = match measure {
            SearchMeasure::Cosine => Scoring::Cosine,
            SearchMeasure::Lsi => Scoring::Latent(self.contents.latent.compute_lengths()),
            SearchMeasure::Semantic => Scoring::BuiltIn(self.get_embeddings()),
            SearchMeasure::Spectrum if count_bins(&self.library) == 0 => {
                return Err(Inapplicable::PaperMethod);
            }
            SearchMeasure::Spectrum => Scoring::Spectrum,
        };
        Ok(Search { index: self, scoring })
    }

    /// A `semantic` search by these vectors, which should have the documents' and the texts' words.
    pub fn search_with_vectors<'a>(&'a self, vectors: &'a WordVectors) -> Search<'a> {
        let embeddings =
            DocumentEmbeddings::new(&self.contents, vectors.dimensions(), |word| vectors.get(word));
        Search { index: self, scoring: Scoring::Vectors(vectors, embeddings) }
    }

    /// A `semantic` search by these synonyms.
    pub fn search_with_synonyms<'a>(&'a self, synonyms: &'a Synonyms) -> Search<'a> {
        Search { index: self, scoring: Scoring::Synonyms(Groups::new(&self.contents, synonyms)) }
    }
}

impl<'a> Search<'a> {
    /// Up to `count` documents, in descending order of score. Documents with a score of zero are omitted.
    pub fn nearest(&self, text: &str, count: usize) -> Result<Vec<Neighbour<'a>>, Inapplicable> {
        let scores = self.compute_scores(text)?.into_iter().map(|score| score.clamp(0.0, 1.0));
        let mut matches: Vec<(usize, f32)> =
            scores.enumerate().filter(|&(_, score)| score > MIN_SCORE).collect();
        let compare_scores = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if count < matches.len() {
            matches.select_nth_unstable_by(count, compare_scores);
            matches.truncate(count);
        }
        matches.sort_unstable_by(compare_scores);
        let neighbour = |&(index, score): &(usize, f32)| {
            let (id, domain) = &self.index.contents.documents[index];
            Neighbour { id, domain: domain.as_deref(), score: score.into() }
        };
        Ok(matches.iter().map(neighbour).collect())
    }

    fn compute_scores(&self, query_text: &str) -> Result<Vec<f32>, Inapplicable> {
        let (index, contents, text) = (self.index, &self.index.contents, NormalText::new(query_text));
        let soft_cosines = |embeddings: &DocumentEmbeddings, vector: &dyn Fn(&str) -> Option<Array1<f32>>| {
            embeddings.compute_soft_cosines(
                contents,
                &TextEmbedding::new(&contents.space.weigh(&contents.space.create_bag(&text)), vector),
            )
        };
        let scores = match &self.scoring {
            Scoring::Cosine => Some(index.compute_cosines(&text)),
            Scoring::Latent(lengths) => index.compute_latent_direction(&text).map(|direction| {
                let products = contents.latent.factors.dot(&(direction * &contents.latent.values));
                let cosine = |(product, &length): (&f32, &f32)| {
                    if length > MIN_PROJECTION { product / length } else { 0.0 }
                };
                products.iter().zip(lengths).map(cosine).collect()
            }),
            Scoring::BuiltIn(embeddings) => Some(soft_cosines(embeddings, &get_built_in_vector)),
            Scoring::Vectors(vectors, embeddings) => {
                Some(soft_cosines(embeddings, &|word| vectors.get(word)))
            }
            Scoring::Synonyms(groups) => Some(
                groups.compute_cosines(contents, contents.space.weigh(&contents.space.create_bag(&text))),
            ),
            Scoring::Spectrum => {
                Some(self.compute_overlaps(query_text).ok_or(Inapplicable::NoDomain("the text"))?)
            }
        };
        Ok(scores.unwrap_or_default())
    }

    fn compute_overlaps(&self, text: &str) -> Option<Vec<f32>> {
        let Index { library, contents, .. } = self.index;
        let analysis = library.analyze(text);
        analysis.verdict().domain()?;
        let (mut rounded, mut other) = (HashMap::new(), vec![0.0; count_bins(library)]);
        let overlaps =
            contents.spectra.chunks(other.len()).zip(&contents.documents).map(|(stored, (_, domain))| {
                // A document with no known term has no spectrum, and is stored as zeros.
                let position =
                    get_target_domain(library, domain.as_deref()).filter(|_| stored[0] != bf16::ZERO)?;
                let query_spectrum = analysis.spectrum(position)?;
                // Rounded as the stored ones are, so that a document scores 1 against itself.
                let query_spectrum = rounded
                    .entry(query_spectrum.as_ptr())
                    .or_insert_with(|| query_spectrum.mapv(|power| bf16::from_f32(power).to_f32()));
                other.iter_mut().zip(stored).for_each(|(power, &short)| *power = short.to_f32());
                Some(1.0 - area(query_spectrum.view(), ArrayView1::from(&other)) as f32 / 2.0)
            });
        Some(overlaps.map(Option::unwrap_or_default).collect())
    }
}
