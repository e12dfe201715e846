//! The options and errors of building a library.

use textral_common::error_codes;

use crate::dataset::{DescriptionError, MIN_DOCUMENTS};
use crate::model::{MAX_DOMAINS, Method, Settings};

/// The options of building a library.
#[derive(Debug, Clone, PartialEq)]
pub struct BuildOptions {
    /// How words become a signal.
    pub method: Method,
    /// The share of a domain's own documents to answer with none, from 0 up to but not 1.
    pub reject_rate: f64,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self { method: Method::default(), reject_rate: 0.05 }
    }
}

impl BuildOptions {
    /// The options that produced `settings`.
    #[doc(hidden)]
    pub fn of(settings: &Settings) -> Self {
        Self { method: settings.method, reject_rate: settings.reject_rate }
    }

    /// Checks the options, as a build does.
    pub fn check(&self) -> Result<(), BuildError> {
        if (0.0..1.0).contains(&self.reject_rate) {
            Ok(())
        } else {
            Err(BuildError::RejectRate(self.reject_rate))
        }
    }
}

/// Why no library could be built.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The reject rate is out of range.
    #[error("the reject rate must be at least 0 and under 1 (0.05 for 5%), not {0}")]
    RejectRate(f64),
    /// A list of domains could not be read.
    #[error("the list of domains: {0}")]
    Description(#[from] DescriptionError),
    /// No document has a label, and no domain is described.
    #[error("there are no labelled documents to learn from")]
    NoDomains,
    /// There are more than [`MAX_DOMAINS`] labels.
    #[error("the documents have {0} different labels, over the limit of {MAX_DOMAINS} domains")]
    TooManyDomains(usize),
    /// Under `paper`, every domain has too few distinct documents. This lists their counts.
    #[error("under `paper` a domain needs at least {MIN_DOCUMENTS} different documents, but {}", list_sizes(.0))]
    SmallDomains(Vec<(String, usize)>),
    /// A background was requested, and has no documents.
    #[error("the background has {0} documents to learn from")]
    SmallBackground(usize),
    /// `carriers` has nothing to learn this domain against.
    #[error(
        "{0:?} is the only domain, and there is no built-in background in its language: \
         add a second domain or background documents on other subjects"
    )]
    LoneDomain(String),
    /// Neither the name nor any document of the only domain gives a spectrum.
    #[error("{0:?} has too few known words to learn from: describe it, or give it documents")]
    NothingToLearn(String),
}

fn list_sizes(domains: &[(String, usize)]) -> String {
    let sizes: Vec<_> = domains.iter().map(|(name, size)| format!("{name:?} has {size}")).collect();
    sizes.join(", ")
}

error_codes!(BuildError {
    Self::RejectRate(value) => "invalid_reject_rate" { value: value },
    Self::Description(error) => error,
    Self::NoDomains => "no_domains",
    Self::TooManyDomains(count) => "too_many_domains" { count: count, max_count: MAX_DOMAINS },
    Self::SmallDomains(sizes) => "too_few_documents" { sizes: sizes, min_count: MIN_DOCUMENTS },
    Self::SmallBackground(_) => "no_background",
    Self::LoneDomain(domain) => "single_domain" { domain: domain },
    Self::NothingToLearn(domain) => "too_few_known_words" { domain: domain },
});
