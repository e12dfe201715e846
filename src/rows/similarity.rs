//! The requests and rows of `compare`, `similar` and `keywords`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::json;
use textral_common::{Document, ErrorCode, ErrorReport, error_codes};
use textral_core::Progress;
use textral_core::text::{PartOfSpeech, UnknownTag};
use textral_readers::Unreadable;

use super::answer::{create_error_row, error_row};
use super::cells::{Row, row};
use crate::keywords::{Keyword, KeywordMethod, KeywordOptions, TermFrequency, keywords};
use crate::library::Library;
use crate::similarity::{
    CompareOptions, Comparison, Inapplicable, Index, Measure, Search, SearchMeasure, Synonyms, WordFileError,
    WordVectors,
};

const DEFAULT_TOP: NonZeroUsize = NonZeroUsize::new(10).unwrap();

fn get_default_top() -> NonZeroUsize {
    DEFAULT_TOP
}

/// Files that define word similarity.
#[derive(Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct WordFiles {
    /// WordNet's directory, or a list with a group of synonyms on each line, such as Cilin
    #[cfg_attr(feature = "cli", arg(long, value_name = "PATH"))]
    pub synonyms: Option<PathBuf>,
    /// Word vectors for `semantic`, in word2vec's text or binary format
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub vectors: Option<PathBuf>,
}

impl WordFiles {
    /// Reads the synonyms, if any are named.
    pub fn synonyms(&self) -> Result<Option<Synonyms>, WordFileError> {
        self.synonyms.as_ref().map(Synonyms::read).transpose()
    }

    /// Reads the vectors of the words that pass `is_needed`, if a file is named.
    pub fn vectors(&self, is_needed: impl Fn(&str) -> bool) -> Result<Option<WordVectors>, WordFileError> {
        self.vectors.as_ref().map(|path| WordVectors::read(path, is_needed)).transpose()
    }

    /// A warning if the file has a vector for none of the words.
    pub fn warning(&self, vectors: Option<&WordVectors>) -> Option<String> {
        let path = self.vectors.as_ref().filter(|_| vectors.is_some_and(|vectors| vectors.words() == 0))?;
        Some(format!("{} has a vector for none of the words", path.display()))
    }
}

/// Why a comparison failed.
#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    /// A file of similar words could not be read.
    #[error(transparent)]
    WordFile(#[from] WordFileError),
    /// The requested measure does not apply.
    #[error("{0} does not apply: {1}")]
    Inapplicable(Measure, Inapplicable),
}

/// The options of `compare`.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct CompareRequest {
    /// Give only this measure
    #[cfg_attr(feature = "cli", arg(long, value_name = "M", ignore_case = true))]
    pub measure: Option<Measure>,
    /// The term frequency of the TF-IDF vectors
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true, default_value_t))]
    pub tf: TermFrequency,
    /// Make those vectors of only the two texts' N top keywords each
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub keywords: Option<NonZeroUsize>,
    /// Give the text of the common substring and subsequence too
    #[cfg_attr(feature = "cli", arg(long))]
    pub show: bool,
}

/// The values of the measures that apply, and why the others don't.
pub struct CompareResult {
    /// By the measures' names.
    pub values: Row,
    /// The measures that have no value.
    pub left_out: Vec<(Measure, Inapplicable)>,
    /// Warnings about the values.
    pub warnings: Vec<String>,
}

impl CompareRequest {
    fn list_measures(&self) -> &[Measure] {
        self.measure.as_ref().map_or(Measure::ALL, std::slice::from_ref)
    }

    /// Whether a requested measure needs the library's index.
    pub fn needs_index(&self) -> bool {
        self.list_measures().iter().any(|&measure| CompareOptions::default().needs_index(measure))
    }

    /// Measures two texts.
    pub fn run(
        &self,
        library: &Library,
        texts: [&str; 2],
        files: &WordFiles,
        index: Option<&Index>,
        progress: &dyn Progress,
    ) -> Result<CompareResult, CompareError> {
        let words = if files.vectors.is_some() { library.words_of(&texts) } else { Default::default() };
        let (synonyms, vectors) = (files.synonyms()?, files.vectors(|word| words.contains(word))?);
        let (tf, keywords) = (self.tf, self.keywords.map(NonZeroUsize::get));
        let options = CompareOptions {
            tf,
            keywords,
            synonyms: synonyms.as_ref(),
            vectors: vectors.as_ref(),
            index,
            progress: Some(progress),
        };
        let comparison = Comparison::new(library, texts[0], texts[1]).with(options);
        let (mut values, mut texts, mut left_out) = (Row::new(), Row::new(), Vec::new());
        let scores: Vec<_> = self
            .list_measures()
            .par_iter()
            .with_max_len(1)
            .map(|&measure| comparison.measure(measure))
            .collect();
        for (&measure, scores) in self.list_measures().iter().zip(scores) {
            let value = match scores {
                Ok(value) if measure.is_count() => json!(value as u64),
                Ok(value) => json!(value),
                Err(reason) if self.measure.is_some() => {
                    return Err(CompareError::Inapplicable(measure, reason));
                }
                Err(reason) => {
                    left_out.push((measure, reason));
                    continue;
                }
            };
            values.insert(measure.to_string(), value);
            let text = match measure {
                Measure::Substring if self.show => comparison.common_substring().ok(),
                Measure::Subsequence if self.show => comparison.common_subsequence().ok(),
                _ => None,
            };
            texts.extend(text.map(|text| (format!("{measure}_text"), text.into())));
        }
        values.append(&mut texts);
        let uses_idfs = [Measure::Cosine, Measure::Semantic, Measure::Hamming]
            .iter()
            .any(|measure_item| self.list_measures().contains(measure_item));
        let warnings = files
            .warning(vectors.as_ref())
            .into_iter()
            .chain(uses_idfs.then(|| idf_warning(library)).flatten());
        Ok(CompareResult { values, left_out, warnings: warnings.collect() })
    }
}

/// The options of `similar`.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct SearchRequest {
    /// What makes a document near
    #[cfg_attr(feature = "cli", arg(long, value_name = "M", ignore_case = true, default_value_t))]
    #[serde(default)]
    pub measure: SearchMeasure,
    /// List up to N documents
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = DEFAULT_TOP))]
    #[serde(default = "get_default_top")]
    pub top: NonZeroUsize,
}

impl SearchRequest {
    /// A row for each neighbour, or one with the error.
    pub fn rows(&self, search: &Search, query: &Result<Document, Unreadable>) -> Vec<Row> {
        let failed =
            |query: &str, error: ErrorReport| vec![create_error_row(json!({ "query": query }), error)];
        let Document { id, text, .. } = match query {
            Ok(document) => document,
            Err(unreadable) => return failed(&unreadable.id, unreadable.to_row_report()),
        };
        match search.nearest(text, self.top.get()) {
            Ok(scores) => scores
                .into_iter()
                .map(|scores| row(scores).into_iter().chain(row(json!({ "query": id }))).collect())
                .collect(),
            Err(reason) => failed(
                id,
                reason.to_report().with_message(format_args!("{} does not apply: {reason}", self.measure)),
            ),
        }
    }
}

/// The options of `keywords`.
#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct KeywordRequest {
    /// How keywords are chosen
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true, default_value_t))]
    #[serde(default)]
    pub method: KeywordMethod,
    /// List up to N keywords
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = DEFAULT_TOP))]
    #[serde(default = "get_default_top")]
    pub top: NonZeroUsize,
    /// The term frequency of TF-IDF
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true, default_value_t))]
    #[serde(default)]
    pub tf: TermFrequency,
    /// Keep only Chinese words with these tags of jieba's, such as n,v for nouns and verbs
    #[cfg_attr(feature = "cli", arg(long, value_name = "TAGS"))]
    pub pos: Option<Tags>,
}

/// Parts of speech, from a list such as `n,v`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Tags(Vec<PartOfSpeech>);

impl FromStr for Tags {
    type Err = UnknownTag;

    fn from_str(list: &str) -> Result<Self, UnknownTag> {
        list.split([',', '，', ' '])
            .filter(|tag| !tag.is_empty())
            .map(str::parse)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl TryFrom<String> for Tags {
    type Error = UnknownTag;

    fn try_from(list: String) -> Result<Self, UnknownTag> {
        list.parse()
    }
}

impl KeywordRequest {
    /// A row for each keyword, or one with the error.
    pub fn rows(&self, library: &Library, document: &Result<Document, Unreadable>) -> Vec<Row> {
        let Document { id, text, .. } = match document {
            Ok(document) => document,
            Err(unreadable) => return vec![error_row(unreadable)],
        };
        let warning = idf_warning(library).map(|warning| ("warning".to_owned(), json!(warning)));
        let scores = self.keywords(library, text).into_iter();
        scores
            .map(|keyword| {
                row(json!({ "id": id })).into_iter().chain(row(keyword)).chain(warning.clone()).collect()
            })
            .collect()
    }

    /// The text's keywords.
    pub fn keywords(&self, library: &Library, text: &str) -> Vec<Keyword> {
        let parts_of_speech = self.pos.clone().map_or(Vec::new(), |Tags(tags)| tags);
        let options =
            KeywordOptions { method: self.method, top: self.top.get(), tf: self.tf, parts_of_speech };
        keywords(library, text, &options)
    }
}

/// A warning for keywords and comparisons, if the library has no IDFs.
pub fn idf_warning(library: &Library) -> Option<String> {
    let warning =
        "this export has no IDFs, so those of general text are used: export its source again for its own";
    (!library.has_own_idfs() && library.domains().iter().any(|domain| domain.documents() > 0))
        .then(|| warning.to_owned())
}

error_codes!(CompareError {
    Self::WordFile(error) => error,
    Self::Inapplicable(measure, error) => error { measure: measure },
});
