//! The classic classifier, as a baseline. No verdict of a library comes from it.

use std::collections::BTreeMap;

use textral_core::dataset::TrainingSet;
use textral_core::matching::{Match, Verdict};
use textral_core::text::NormalText;
use textral_core::train::Corpus;

use super::space::{Postings, Space, Vector};
use crate::library::Library;

/// The mean of each domain's TF-IDF vectors. A text goes to the one with the greatest cosine.
pub struct Centroids {
    domains: Vec<String>,
    space: Space,
    centroids: Postings,
}

impl Centroids {
    /// Learns from the set's documents, with the library's segmentation and stop words.
    pub fn new(library: &Library, set: &TrainingSet) -> Self {
        let domains: Vec<String> = set.domain_sizes().into_keys().map(str::to_owned).collect();
        let tokenizer = library.word_tokenizer();
        let corpus = Corpus::from_rows(set, &set.collect_sorted_rows(), &tokenizer, &());
        let classes: Vec<usize> = corpus.examples.iter().map(|example| example.class).collect();
        let (idfs, _) = corpus.compute_idfs_and_entropies();
        let (space, vectors) = Space::new(tokenizer, corpus, idfs);
        let mut sums = vec![BTreeMap::new(); domains.len()];
        for (class, vector) in classes.into_iter().zip(vectors).filter(|(class, _)| *class < domains.len()) {
            vector.into_iter().for_each(|(term, weight)| *sums[class].entry(term).or_insert(0.0) += weight);
        }
        let centroids = sums.into_iter().map(|sum: BTreeMap<_, f32>| {
            let length = sum.values().map(|weight| weight * weight).sum::<f32>().sqrt();
            sum.into_iter().map(|(term, weight)| (term, weight / length)).collect()
        });
        let centroids = Postings::new(&centroids.collect::<Vec<Vector>>(), space.terms.len());
        Self { domains, space, centroids }
    }

    /// The nearest centroid, at a distance of `1 − cosine`. It accepts any text that has a known word.
    pub fn classify(&self, text: &str) -> Verdict {
        let bag = self.space.create_bag(&NormalText::new(text));
        let cosines = self.centroids.compute_products(&self.space.to_known_vector(&self.space.weigh(&bag)));
        let nearest = self
            .domains
            .iter()
            .zip(cosines)
            .filter(|(_, cosine)| *cosine > 0.0)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let to_match = |(domain, cosine): (&String, f32)| Match {
            domain: domain.clone(),
            distance: 1.0 - f64::from(cosine),
            threshold: 1.0,
        };
        Verdict { nearest: nearest.map(to_match) }
    }
}
