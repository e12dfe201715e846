//! [`Library`], which delegates to the core and the store.

use std::collections::HashSet;
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use textral_common::error_codes;
use textral_core::Progress;
use textral_core::dataset::TrainingSet;
use textral_core::eval::Evaluation;
use textral_core::matching::Verdict;
use textral_core::model::{
    Basis, ConfusedPair, Domain, LabelIssue, LexiconEntry, Model, PrecisionError, Settings,
};
use textral_core::predict::Prediction;
use textral_core::signal::BATCH_SIZE;
use textral_core::text::{Analyzer, NormalText, Tokenizer, WordLists, label_key};
use textral_core::train::{BuildError, BuildOptions};
use textral_store::atomic_file::IfExists;
use textral_store::{
    Destination, FORMAT_VERSION, LibraryFile, Origin, Snapshot, StoreError, StoreErrorKind, StoredModel,
};

const STARTER: &[u8] = include_bytes!("../../spectra/starter.library");

/// An immutable, thread-safe classifier. Clones share their data.
#[derive(Clone)]
pub struct Library {
    pub(crate) model: Arc<Model>,
    format_version: i32,
    has_texts: bool,
    origin: Option<Origin>,
    /// The minimum confidence of an accepted verdict, under a target precision.
    min_confidence: Option<f64>,
    pub(crate) retrained: Arc<OnceLock<Option<Model>>>,
}

/// One document's prediction and its library. It dereferences to [`Prediction`].
pub struct Analysis<'a> {
    library: &'a Library,
    prediction: Prediction<'a>,
}

impl<'a> Analysis<'a> {
    /// Returns the library that produced this analysis.
    pub fn library(&self) -> &'a Library {
        self.library
    }
}

impl<'a> Deref for Analysis<'a> {
    type Target = Prediction<'a>;

    fn deref(&self) -> &Prediction<'a> {
        &self.prediction
    }
}

/// The name is not one of the library's domains.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the library has no domain {0:?}")]
pub struct UnknownDomain(pub String);

/// An error from changing a library's reject rate.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum RejectRateError {
    /// The rate is out of range.
    #[error(transparent)]
    Invalid(#[from] BuildError),
    /// The library was loaded from a file of format version 1.
    #[error(
        "the library's format is too old: it lacks the held-out distances that another reject rate needs"
    )]
    NotCalibrated,
}

impl From<StoredModel> for Library {
    fn from(StoredModel { model, format_version, has_texts, origin }: StoredModel) -> Self {
        Self {
            model: model.into(),
            format_version,
            has_texts,
            origin,
            min_confidence: None,
            retrained: Arc::default(),
        }
    }
}

/// Construction and storage.
impl Library {
    /// Trains a library on rayon's current pool.
    pub fn build(set: &TrainingSet, options: &BuildOptions) -> Result<Self, BuildError> {
        Self::build_with_progress(set, options, &())
    }

    /// Trains a library, and reports each stage to `progress`.
    pub fn build_with_progress(
        set: &TrainingSet,
        options: &BuildOptions,
        progress: &dyn Progress,
    ) -> Result<Self, BuildError> {
        let model = textral_core::train::train(set, options, progress)?;
        let unsaved = StoredModel { model, format_version: FORMAT_VERSION, has_texts: true, origin: None };
        Ok(unsaved.into())
    }

    /// Builds a library from a list of domain names, such as `sport,法律,recipes`, with no documents.
    pub fn of_domains(list: &str) -> Result<Self, BuildError> {
        let mut set = TrainingSet::new();
        set.describe_lines(list)?;
        Self::build(&set, &BuildOptions::default())
    }

    /// Loads a library. The file is not modified, and classification does not read it again.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let path = path.as_ref();
        LibraryFile::open(path)
            .and_then(|stored| stored.read_model())
            .map(Self::from)
            .map_err(|error| error.with_path(path))
    }

    /// Loads a library from a file's bytes, such as those from [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StoreErrorKind> {
        LibraryFile::from_bytes(bytes)?.read_model().map(Self::from)
    }

    /// Loads the built-in library of general Chinese and English domains.
    ///
    /// ```
    /// let library = textral::Library::starter();
    /// let verdict = library.classify("央行宣布下调存款准备金率，银行贷款利率随之下降，股市和债券市场应声上涨。");
    /// assert_eq!(verdict.domain(), Some("economy"));
    /// ```
    pub fn starter() -> Self {
        let mut stored = LibraryFile::from_static_bytes(STARTER)
            .and_then(|stored| stored.read_model())
            .expect("the embedded library is valid");
        // Its training texts are published, so an export has nothing to redact.
        stored.model.provenance.is_shareable = true;
        stored.into()
    }

    /// Returns the library with the thresholds of a build at this reject rate.
    pub fn with_reject_rate(mut self, reject_rate: f64) -> Result<Self, RejectRateError> {
        BuildOptions { reject_rate, ..BuildOptions::default() }.check()?;
        if self.model.calibration.is_none() && ![0.0, self.settings().reject_rate].contains(&reject_rate) {
            return Err(RejectRateError::NotCalibrated);
        }
        let model = Arc::make_mut(&mut self.model);
        model.settings.reject_rate = reject_rate;
        model.set_thresholds();
        Ok(Self { retrained: Arc::default(), ..self })
    }

    /// Returns the library with a confidence cutoff, so that at least this fraction of its accepted verdicts is
    /// correct. The cutoff comes from the held-out predictions, with no retraining. It is not stored: set it again
    /// after loading.
    pub fn with_precision(self, precision: f64) -> Result<Self, PrecisionError> {
        Ok(Self { min_confidence: Some(self.model.find_min_confidence(precision)?), ..self })
    }

    /// Writes the library and the texts of `set`, which must be its training set, as one SQLite file. A new file is
    /// readable only by its owner.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        set: &TrainingSet,
        if_exists: IfExists,
    ) -> Result<(), StoreError> {
        let path = path.as_ref();
        let destination = Destination::lock(path, if_exists, || ());
        destination
            .and_then(|destination| destination.save(&self.model, set, &Default::default()))
            .map_err(|error| error.with_path(path))
    }

    /// Writes a compact copy that [classifies identically](Self::exports_exactly). It omits the documents' texts and
    /// IDs, and terms that occur in only one text, except common words. It can't be [revised](super::Revision), and never
    /// overwrites the file that holds this library's texts.
    pub fn export(&self, path: impl AsRef<Path>, if_exists: IfExists) -> Result<(), StoreError> {
        let path = path.as_ref();
        let destination = Destination::lock(path, if_exists, || ());
        destination
            .and_then(|destination| destination.export(&self.get_exportable_model(), &self.model))
            .map_err(|error| error.with_path(path))
    }

    /// Returns the bytes of an [export](Self::export), at a faster compression level.
    pub fn to_bytes(&self) -> Result<Vec<u8>, StoreErrorKind> {
        textral_store::to_bytes(&self.get_exportable_model())
    }

    /// Loads the training documents from the source file, if it has any. Fails if the file has changed since it was
    /// opened.
    pub fn training_set(&self) -> Result<Option<TrainingSet>, StoreError> {
        self.open_snapshot()?.map(|file| file.read_training_set()).transpose()
    }

    pub(crate) fn open_snapshot(&self) -> Result<Option<Snapshot>, StoreError> {
        self.origin.as_ref().map(Origin::reopen).transpose()
    }
}

/// Accessors.
impl Library {
    /// Returns the options that build a library like this one.
    pub fn get_build_options(&self) -> BuildOptions {
        BuildOptions { method: self.settings().method, reject_rate: self.settings().reject_rate }
    }

    /// Returns the build settings.
    pub fn settings(&self) -> &Settings {
        &self.model.settings
    }

    /// Returns the custom dictionary and stop words.
    pub fn word_lists(&self) -> &WordLists {
        &self.model.extractor.tokenizer.word_lists
    }

    /// Returns the format version of the source file, or the current version if there is no file.
    pub fn format_version(&self) -> i32 {
        self.format_version
    }

    /// Returns false if it was loaded from an [export](Self::export), which has no training documents.
    pub fn holds_texts(&self) -> bool {
        self.has_texts
    }

    /// Returns the domains, sorted by name. A `position` parameter is an index into this slice.
    pub fn domains(&self) -> &[Domain] {
        &self.model.domains
    }

    /// Finds a domain by its name or Chinese name, compared by [`label_key`].
    pub fn position(&self, name: &str) -> Result<usize, UnknownDomain> {
        if let Ok(position) = self.domains().binary_search_by_key(&name, Domain::name) {
            return Ok(position);
        }
        let key = label_key(name);
        let position = self.domains().iter().position(|domain| label_key(&domain.name) == key);
        let in_chinese = || {
            self.domains()
                .iter()
                .position(|domain| domain.chinese_name().map(label_key).as_ref() == Some(&key))
        };
        let position = position.or_else(in_chinese);
        position.ok_or_else(|| UnknownDomain(name.to_owned()))
    }

    /// Returns a domain's carrier frequency in rad/sample, under `carriers`. The index after the last domain is the
    /// background's. With over 47 domains, carriers are shared.
    pub fn carrier(&self, position: usize) -> Option<f64> {
        self.model.get_class_frequency(position)
    }

    /// Returns true if it was trained on multi-label documents, and so can predict several
    /// [domains](Prediction::domains).
    pub fn has_several_labels(&self) -> bool {
        self.model.scoring.labels.is_some()
    }

    /// Returns the vocabulary size.
    pub fn terms(&self) -> usize {
        self.model.lexicon.vocabulary.len()
    }

    /// Lists the terms that have a pulse in a domain, by descending weight.
    ///
    /// # Panics
    /// If `position` is out of range.
    pub fn lexicon(&self, position: usize) -> Vec<LexiconEntry<'_>> {
        assert!(position < self.domains().len(), "domain position {position} is out of range");
        self.model.build_lexicons(position..position + 1).swap_remove(0)
    }

    /// Iterates over each domain's [lexicon](Self::lexicon).
    pub fn lexicons(&self) -> impl Iterator<Item = Vec<LexiconEntry<'_>>> {
        // Batching bounds both the number of passes over the vocabulary and the memory.
        let (all, step) = (self.domains().len(), self.domains().len().div_ceil(20));
        (0..all).step_by(step).flat_map(move |first| self.model.build_lexicons(first..all.min(first + step)))
    }

    /// Returns the out-of-fold evaluation. It is `None` without held-out documents, under `paper`, and for format
    /// version 1.
    pub fn cross_validation(&self) -> Option<Evaluation> {
        textral_core::eval::evaluate_held_out(&self.model)
    }

    /// Returns the data that calibrated the confidence and thresholds. It is `None` under `paper` and for format
    /// version 1.
    pub fn basis(&self) -> Option<Basis> {
        self.model.calibration.as_ref()?.basis
    }

    /// Lists the documents that are probably mislabelled, by descending confidence. An export has none.
    pub fn suspects(&self) -> &[LabelIssue] {
        self.model.misclassifications.list_label_issues()
    }

    /// Lists the pairs of domains that cross-validation confuses, most frequent first. An export has none.
    pub fn confused_pairs(&self) -> Vec<ConfusedPair<'_>> {
        self.model.misclassifications.list_confused_pairs()
    }

    /// Returns a tokenizer that emits only words: no pairs, stems or characters.
    pub fn word_tokenizer(&self) -> Tokenizer {
        let analyzer = Analyzer { word_pairs: false, characters: false, ..self.settings().analyzer };
        Tokenizer { analyzer, stems: false, word_lists: self.word_lists().clone() }
    }

    /// Collects the distinct normalised words of `texts`, without stop words.
    pub fn words_of(&self, texts: &[impl AsRef<str>]) -> HashSet<String> {
        let (tokenizer, mut words) = (self.word_tokenizer(), HashSet::new());
        for text in texts {
            tokenizer
                .for_each(&NormalText::new(text.as_ref()), |word| _ = words.insert(word.term.to_owned()));
        }
        words
    }
}

/// Classification.
impl Library {
    /// Computes a text's spectrum, and finds the domains with the nearest spectra.
    pub fn analyze(&self, text: &str) -> Analysis<'_> {
        self.analyze_batch([text]).next().expect("there is one for each text")
    }

    fn analyze_batch<'t>(
        &self,
        texts: impl IntoIterator<Item = &'t str>,
    ) -> impl Iterator<Item = Analysis<'_>> {
        let predictions = Prediction::from_texts(&self.model, texts, self.min_confidence);
        predictions.map(|prediction| Analysis { library: self, prediction })
    }

    /// Analyses the text of each item, and returns what `convert` makes of its index and its analysis, in input order.
    /// It uses all cores, and on each it is faster than [`Self::analyze`], with the same results.
    pub fn analyze_each<'a, Item: Sync, T: Send>(
        &'a self,
        items: &[Item],
        get_text: impl Fn(&Item) -> &str + Sync,
        convert: impl Fn(usize, Analysis<'a>) -> T + Sync,
    ) -> Vec<T> {
        // A few long texts still use every thread.
        let batch_size = items.len().div_ceil(rayon::current_num_threads()).clamp(1, BATCH_SIZE);
        let batches = items.par_chunks(batch_size).enumerate().with_max_len(1).map(|(batch_index, batch)| {
            let analyses = (batch_index * batch_size..).zip(self.analyze_batch(batch.iter().map(&get_text)));
            Vec::from_iter(analyses.map(|(index, analysis)| convert(index, analysis)))
        });
        let mut results = Vec::with_capacity(items.len());
        batches.collect::<Vec<_>>().into_iter().for_each(|batch| results.extend(batch));
        results
    }

    /// Returns a text's verdict: a domain, or none.
    pub fn classify(&self, text: &str) -> Verdict {
        self.analyze(text).verdict()
    }

    /// Returns the indices of the `top` texts that are most informative to label, in descending order. Texts that
    /// resemble `examples` rank lower.
    pub fn review(
        &self,
        texts: &[impl AsRef<str> + Sync],
        examples: Option<&TrainingSet>,
        top: usize,
    ) -> Vec<usize> {
        textral_core::predict::rank_for_review(&self.model, texts, examples, top)
    }

    /// Classifies texts in parallel, and returns the verdicts in input order.
    pub fn classify_all(&self, texts: &[impl AsRef<str> + Sync]) -> Vec<Verdict> {
        self.analyze_each(texts, AsRef::as_ref, |_, analysis| analysis.verdict())
    }
}

error_codes!(UnknownDomain {
    Self(domain) => "unknown_domain" { domain: domain },
});

error_codes!(RejectRateError {
    Self::Invalid(error) => error,
    Self::NotCalibrated => "reject_rate_not_calibrated",
});
