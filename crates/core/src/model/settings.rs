//! The settings that a library was built with.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::tuning::Hyperparameters;
use crate::lexicon::{Extractor, Subwords};
use crate::signal::Scale;
use crate::text::{Analyzer, Tokenizer, WordLists};

/// How words become a signal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Each domain has a frequency of its own, and weights learned against the other domains.
    #[default]
    Carriers,
    /// The published recipe: TF-IDF pulses at the words' positions. It is far less accurate.
    Paper,
}

impl Method {
    /// The scale of its spectra.
    pub fn scale(self) -> Scale {
        match self {
            Self::Carriers => Scale::UnitArea,
            Self::Paper => Scale::Decibels,
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl FromStr for Method {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

/// How a library was built.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// How words become a signal.
    pub method: Method,
    /// The share of a domain's own documents that the threshold is set to reject.
    pub reject_rate: f64,
    /// Which terms are taken from a text.
    #[serde(flatten)]
    pub analyzer: Analyzer,
    /// The number of background documents learned from.
    pub background_documents: usize,
    /// The number of synthetic background texts, which a domain with no contrasting class gets.
    #[serde(default)]
    pub general_texts: usize,
    /// Whether an English word's first letters make a term too.
    #[serde(default)]
    pub stems: bool,
    /// The most terms that a compact library keeps.
    #[serde(default)]
    pub max_terms: Option<NonZeroUsize>,
    /// The edition of the built-in embedding table, if it uses one.
    #[serde(default)]
    pub meaning: Option<u32>,
    /// Whether subwords are terms.
    #[serde(default)]
    pub subwords: bool,
    /// Whether stop words and negated words are terms.
    #[serde(default)]
    pub stop_terms: bool,
    /// The number of words at the start of a text that make pairs. With `None`, all do.
    #[serde(default)]
    pub pair_limit: Option<usize>,
    /// The number of unlabelled documents learned from.
    #[serde(default)]
    pub unlabelled_documents: usize,
    /// The labels that have too little training data to be a domain, with their document counts. Those documents stay
    /// in the library's file.
    #[serde(default)]
    pub left_out: BTreeMap<String, usize>,
    /// The hyperparameters that cross-validation selected. `None` under `paper`, and before format version 4.
    #[serde(default)]
    pub hyperparameters: Option<Hyperparameters>,
}

impl Settings {
    #[doc(hidden)]
    pub fn create_extractor(&self, word_lists: WordLists) -> Extractor {
        Extractor {
            tokenizer: Tokenizer { analyzer: self.analyzer, stems: self.stems, word_lists },
            stop_terms: self.stop_terms,
            subwords: if self.subwords { Subwords::All } else { Subwords::None },
            pair_limit: self.pair_limit.unwrap_or(usize::MAX),
            has_embeddings: self.meaning.is_some(),
        }
    }

    /// The background, if there is one, is trained as a class after the domains.
    #[doc(hidden)]
    pub fn count_classes(&self, domain_count: usize) -> usize {
        domain_count + usize::from(self.background_documents + self.general_texts > 0)
    }
}
