//! A library's data and parameters.

mod calibration;
mod domain;
mod label_issues;
mod label_rule;
mod lexicon_entry;
mod logistic;
mod scoring;
mod settings;
mod signal_params;
mod tuning;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::dataset::TrainingSet;
use crate::lexicon::{Extractor, LazyLexicon, Lexicon, RowTable};
use crate::matching::Bounds;
use crate::signal::{CarrierBank, Estimator, FastBurgEstimator};
use crate::text::label_key;
pub(crate) use calibration::EXCERPT_WORD_COUNT;
use calibration::Thresholds;

pub use calibration::{Basis, Calibration, ConfidenceCurve, Nearest, PrecisionCurve, PrecisionError, Record};
pub use domain::Domain;
pub(crate) use label_issues::Misclassifications;
pub use label_issues::{ConfusedPair, LabelIssue};
pub(crate) use label_rule::{LabelCandidate, LabelRule};
pub use lexicon_entry::LexiconEntry;
pub use scoring::ScoringParams;
pub use settings::{Method, Settings};
pub(crate) use signal_params::compute_unknown_ratio;
pub use signal_params::{FloorParams, SignalParams};
pub use tuning::Hyperparameters;
pub(crate) use tuning::TUNING;

/// The most domains in one library.
pub const MAX_DOMAINS: usize = 10_000;
const PAPER_ORDER: usize = 16;
/// Gives the paper's step of 0.0015 rad between bins, and has only small prime factors.
const PAPER_NFFT: usize = 4200;

#[derive(Clone)]
pub struct Model {
    pub settings: Settings,
    pub scoring: ScoringParams,
    pub provenance: Provenance,
    pub extractor: Extractor,
    pub lexicon: LazyLexicon,
    /// The lexicon, compiled for prediction.
    pub table: Arc<RowTable>,
    /// Sorted by name.
    pub domains: Vec<Domain>,
    /// Without one, the domains' own thresholds hold for every text.
    pub calibration: Option<Calibration>,
    /// These have document IDs, so an export omits them.
    pub misclassifications: Misclassifications,
    /// These three are derived from the fields above. [`Model::prepare`] computes the last two.
    pub transform: Transform,
    pub bounds: Option<Bounds>,
    pub thresholds: Thresholds,
}

/// What a model was learned from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The training set's digest, if it is known.
    pub digest: Option<u64>,
    /// Whether the lexicon is known to have no term that could identify a document.
    pub is_shareable: bool,
    /// The number of labels that documents have besides their first.
    #[serde(default)]
    #[serde(rename = "further_labels")]
    pub extra_label_count: usize,
    /// Whether the lexicon's IDFs are placeholders.
    #[serde(default)]
    pub lacks_idfs: bool,
}

/// Turns pulses into a spectrum, by either method.
#[derive(Clone)]
pub enum Transform {
    Carriers(FastBurgEstimator),
    Paper(Estimator),
}

impl Transform {
    pub fn new(method: Method, scoring: &ScoringParams, domain_count: usize) -> Self {
        let carriers = scoring.shared_carriers.unwrap_or(domain_count);
        match method {
            Method::Carriers => Self::Carriers(FastBurgEstimator::new(CarrierBank::new(carriers + 1))),
            Method::Paper => Self::Paper(Estimator::new(PAPER_ORDER, PAPER_NFFT)),
        }
    }

    /// The number of values in a spectrum.
    pub fn count_bins(&self) -> usize {
        match self {
            Self::Carriers(fast_estimator) => fast_estimator.bins(),
            Self::Paper(estimator) => estimator.bins(),
        }
    }
}

impl Model {
    /// Replaces the lexicon, and compiles it.
    pub fn with_lexicon(self, lexicon: Lexicon) -> Self {
        let table =
            RowTable::compile(&self.extractor, &lexicon.vocabulary, &lexicon.weights, self.table.class_count);
        Self { table: Arc::new(table), lexicon: Lexicon::defer(|| lexicon), ..self }
    }

    /// Computes the search bounds and the thresholds.
    pub fn prepare(mut self) -> Self {
        let carriers = self
            .domains
            .iter()
            .enumerate()
            .map(|(index, domain)| Some((self.get_class_frequency(index)?, domain.spectra())));
        // The two nearest domains are always measured.
        let can_prune = self.scoring.shared_carriers.is_none() && self.domains.len() > 2;
        let carriers = carriers.collect::<Option<Vec<_>>>().filter(|_| can_prune);
        self.bounds = carriers.map(|carriers| Bounds::new(&carriers));
        self.set_thresholds();
        self
    }

    /// Recomputes the thresholds, after the calibration or the reject rate has changed.
    pub fn set_thresholds(&mut self) {
        let (Settings { method, reject_rate, .. }, domains) = (self.settings.clone(), self.domains.len());
        self.thresholds = match &self.calibration {
            // No sample bounds the maximum distance, so a rate of 0 accepts any.
            _ if reject_rate == 0.0 => Thresholds::fixed(vec![method.scale().area_limit(); domains]),
            Some(calibration) if method == Method::Paper => {
                calibration.compute_independent_thresholds(domains, reject_rate)
            }
            Some(calibration) => calibration.compute_thresholds(domains, reject_rate),
            None => Thresholds::fixed(self.domains.iter().map(Domain::threshold).collect()),
        };
        self.domains
            .iter_mut()
            .zip(&self.thresholds.domains)
            .for_each(|(domain, &domain_threshold)| domain.threshold = domain_threshold);
    }

    /// The minimum confidence for answers to reach `precision`.
    pub fn find_min_confidence(&self, precision: f64) -> Result<f64, PrecisionError> {
        if !(precision > 0.0 && precision < 1.0) {
            return Err(PrecisionError::OutOfRange(precision));
        }
        self.calibration.as_ref().ok_or(PrecisionError::Unchecked)?.precision.find_min_confidence(precision)
    }

    /// Whether it was trained on `set`. With no digest, it compares the document counts.
    pub fn is_consistent_with(&self, set: &TrainingSet) -> bool {
        if let Some(digest) = self.provenance.digest {
            return digest == set.digest();
        }
        let set = &set.exclude_domains(self.settings.left_out.keys());
        let (mut sizes, mut actual_counts) = (BTreeMap::new(), BTreeMap::<_, usize>::new());
        self.domains
            .iter()
            .for_each(|domain| *sizes.entry(label_key(&domain.name)).or_default() += domain.document_count);
        actual_counts.extend(set.domain_sizes().into_iter().map(|(name, size)| (label_key(name), size)));
        let languages = set.count_languages(&set.index_classes());
        let has_languages = |(domain, actual_counts): (&Domain, &_)| {
            domain.languages.is_empty() || domain.languages == *actual_counts
        };
        let background = set.collect_distinct_rows().iter().filter(|item| item.is_background()).count();
        sizes == actual_counts
            && self.domains.iter().zip(&languages).all(has_languages)
            && background == self.settings.background_documents
            && self.extractor.tokenizer.word_lists == *set.word_lists()
    }

    /// The number of the domains' carriers, which is also the background's carrier index.
    pub fn count_carriers(&self) -> usize {
        self.scoring.shared_carriers.unwrap_or(self.domains.len())
    }

    /// The index of the carrier on which a class's library spectra have their line.
    pub fn get_default_carrier_index(&self, class: usize) -> usize {
        if class < self.domains.len() { class % self.count_carriers() } else { self.count_carriers() }
    }

    /// The frequency of carrier `carrier_index`. `None` under `paper`.
    pub fn get_carrier_frequency(&self, carrier_index: usize) -> Option<f64> {
        let Transform::Carriers(estimator) = &self.transform else { return None };
        Some(estimator.bank().frequency(carrier_index))
    }

    /// The frequency of a class's default carrier.
    pub fn get_class_frequency(&self, class: usize) -> Option<f64> {
        self.get_carrier_frequency(self.get_default_carrier_index(class))
            .filter(|_| class <= self.domains.len())
    }
}
