//! The data of a search index, and how it is computed.

use half::bf16;
use rayon::prelude::*;
use textral_core::Progress;
use textral_core::dataset::TrainingSet;
use textral_core::model::Method;
use textral_core::text::{NormalText, Tokenizer};
use textral_core::train::Corpus;

use super::latent::Latent;
use crate::library::Library;
use crate::similarity::space::{Postings, Space};

/// The fraction of its squared weight that a term loses at maximum class entropy.
const ENTROPY_PENALTY: f32 = 0.98;

const MAX_RANK: usize = 100;

/// A small library has one dimension per this many documents. A full-rank space would not generalise.
const DOCUMENTS_PER_DIMENSION: usize = 4;

pub(super) struct Contents {
    /// Each one's ID and domain.
    pub(crate) documents: Vec<(String, Option<String>)>,
    pub(crate) space: Space,
    pub(crate) postings: Postings,
    pub(crate) latent: Latent,
    /// Each document's spectrum, concatenated. Empty under `paper`.
    pub(super) spectra: Vec<bf16>,
}

/// Short Chinese texts have too few words without their characters.
pub(super) fn create_tokenizer(library: &Library) -> Tokenizer {
    let mut tokenizer = library.word_tokenizer();
    tokenizer.analyzer.characters = library.settings().analyzer.characters;
    tokenizer
}

/// The length of each stored spectrum.
pub(super) fn count_bins(library: &Library) -> usize {
    if library.settings().method == Method::Carriers { library.domains()[0].spectra().ncols() } else { 0 }
}

/// The index of the domain that a document's spectrum is tuned to. On shared carriers it is the document's own, so
/// background documents have no spectrum.
pub(super) fn get_target_domain(library: &Library, domain: Option<&str>) -> Option<usize> {
    library.model.scoring.shared_carriers.map_or(Some(0), |_| library.position(domain?).ok())
}

impl Contents {
    pub(super) fn build(library: &Library, set: &TrainingSet, progress: &dyn Progress) -> Self {
        let (tokenizer, domains) =
            (create_tokenizer(library), Vec::from_iter(set.domain_sizes().into_keys()));
        let sources = set.collect_first_rows();
        let corpus = Corpus::from_rows(set, &sources, &tokenizer, progress);
        let documents = sources.iter().zip(&corpus.examples).map(|(document, example)| {
            (document.id.to_owned(), domains.get(example.class).map(|&name| name.to_owned()))
        });
        let documents: Vec<_> = documents.collect();
        let (idfs, class_entropies) = corpus.compute_idfs_and_entropies();
        let scales = idfs
            .iter()
            .zip(class_entropies)
            .map(|(idf, entropy)| idf * (1.0 - ENTROPY_PENALTY * entropy as f32).sqrt());
        // Each domain may come in two languages.
        let rank = (documents.len() / DOCUMENTS_PER_DIMENSION).max(2 * corpus.classes).min(MAX_RANK);
        let (space, vectors) = Space::new(tokenizer, corpus, scales.collect());
        let postings = Postings::new(&vectors, space.terms.len());
        drop(vectors);
        let latent = Latent::fit(&postings, rank, progress);

        progress.begin("Taking spectra", sources.len());
        let bins = count_bins(library);
        let mut spectra = vec![bf16::ZERO; sources.len() * bins];
        spectra.par_chunks_mut(bins.max(1)).zip(sources).zip(&documents).for_each(
            |((row, document), (_, domain))| {
                let spectrum = |position| {
                    textral_core::predict::estimate_spectrum(
                        &library.model,
                        &NormalText::new(&document.text.content),
                        position,
                    )
                };
                if let Some(spectrum) = get_target_domain(library, domain.as_deref()).and_then(spectrum) {
                    row.iter_mut().zip(&spectrum).for_each(|(slot, &power)| *slot = bf16::from_f32(power));
                }
                progress.advance(1);
            },
        );
        Self { documents, space, postings, latent, spectra }
    }
}
