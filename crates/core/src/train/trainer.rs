//! The inputs of training, and the steps that both methods share.

use std::collections::BTreeMap;

use ndarray::{Array2, Axis};

use super::corpus::{Corpus, Role};
use super::options::BuildError;
use crate::dataset::TrainingSet;
use crate::lexicon::{Extractor, Lexicon, RowTable, Vocabulary, Weights};
use crate::model::{Calibration, Domain, Method, Model, Provenance, ScoringParams, Settings, Transform};
use crate::predict::Scorer;
use crate::signal::Spectrum;
use crate::text::Language;
use crate::util::Progress;

/// The significant bits of the spectra, where the lexicon is rounded.
const SPECTRUM_BITS: u32 = 8;

pub(super) struct Trainer<'a> {
    pub settings: Settings,
    pub scoring: ScoringParams,
    pub set: &'a TrainingSet,
    pub transform: Transform,
    /// Each domain's name and its number of documents.
    pub domains: Vec<(&'a str, usize)>,
    pub languages: Vec<BTreeMap<Language, usize>>,
    pub extractor: Extractor,
    pub corpus: Corpus,
    /// The text of each of the corpus's examples.
    pub texts: Vec<&'a str>,
    /// The ID of each that is a document.
    pub ids: Vec<&'a str>,
    pub progress: &'a dyn Progress,
}

impl Trainer<'_> {
    pub fn count_domains(&self) -> usize {
        self.domains.len()
    }

    /// For each domain, the indices of its examples in the corpus.
    pub fn list_members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.corpus.classes];
        for (index, example) in
            self.corpus.examples.iter().enumerate().filter(|(_, example)| example.role != Role::Unlabelled)
        {
            members[example.class].push(index);
        }
        members.truncate(self.count_domains());
        members
    }

    /// Under `carriers` a domain's spectra differ only in the width of their line.
    pub fn count_spectra_per_domain(&self) -> usize {
        let (max_count, max_total) = match self.settings.method {
            Method::Carriers => (4, 1200),
            Method::Paper => (64, 4096),
        };
        (max_total / self.count_domains()).clamp(2, max_count)
    }

    /// Joins a domain's library spectra into rows.
    pub fn stack_spectra(&self, domain: usize, spectra: &[Spectrum]) -> Result<Array2<f32>, BuildError> {
        let rows: Vec<_> = spectra.iter().map(|spectrum| spectrum.view()).collect();
        // The rows are of one length, so this fails only when there are none.
        let mut stacked =
            ndarray::stack(Axis(0), &rows).map_err(|_| self.create_empty_domain_error(domain))?;
        stacked.mapv_inplace(|power| self.corpus.round_mantissa(power, SPECTRUM_BITS));
        Ok(stacked)
    }

    pub fn create_empty_domain_error(&self, domain: usize) -> BuildError {
        BuildError::NothingToLearn(self.domains[domain].0.to_owned())
    }

    /// The word count that nine in ten of the domains' documents reach.
    pub fn compute_full_length(&self) -> f32 {
        let documents = self
            .corpus
            .examples
            .iter()
            .filter(|example| example.role == Role::Document && example.class < self.count_domains());
        let mut lengths = Vec::from_iter(documents.map(|example| example.counts.word_count));
        lengths.sort_unstable();
        lengths.get(lengths.len() / 10).map_or(0.0, |&word_count| word_count as f32)
    }

    pub fn compile_rows(&self, vocabulary: &Vocabulary, weights: &Weights) -> RowTable {
        RowTable::compile(&self.extractor, vocabulary, weights, self.corpus.classes)
    }

    pub fn create_scorer<'w>(&'w self, table: &'w RowTable) -> Scorer<'w> {
        Scorer {
            table,
            extractor: &self.extractor,
            params: &self.scoring,
            domain_count: self.count_domains(),
        }
    }

    /// `spectra` has each domain's.
    pub fn create_model(
        &self,
        lexicon: Lexicon,
        table: RowTable,
        spectra: Vec<Array2<f32>>,
        calibration: Option<Calibration>,
    ) -> Model {
        let domains = spectra.into_iter().zip(&self.domains).zip(&self.languages);
        let domains = domains.map(|((spectra, &(name, documents)), languages)| Domain {
            name: name.to_owned(),
            chinese_name: self.set.description(name).and_then(|description| description.chinese_name.clone()),
            document_count: documents,
            languages: languages.clone(),
            threshold: 0.0,
            spectra,
        });
        let model = Model {
            settings: self.settings.clone(),
            scoring: self.scoring.clone(),
            provenance: Provenance::default(),
            extractor: self.extractor.clone(),
            lexicon: Lexicon::defer(|| lexicon),
            table: table.into(),
            domains: domains.collect(),
            calibration,
            misclassifications: Default::default(),
            transform: self.transform.clone(),
            bounds: None,
            thresholds: Default::default(),
        };
        model.prepare()
    }
}
