//! textral tells which domain a document belongs to, or that it belongs to none.
//!
//! A lexicon holds each word's weight and entropy. A document's words become decaying pulses,
//! Burg's method turns their sum into a power spectrum, and the area between that spectrum and a
//! [`Library`]'s spectra decides against a threshold.
//!
//! ```
//! use textral::{BuildOptions, Library, TrainingSet};
//!
//! let mut set = TrainingSet::new();
//! set.add("sports", "1", "The striker scored a late goal and the team won the match.")?;
//! set.add("sports", "2", "The coach praised the team after a goal decided the match.")?;
//! set.add("sports", "3", "Fans cheered the goal of the striker, and the coach smiled.")?;
//! set.add("经济", "4", "央行下调利率，银行贷款增加，市场信心回升。")?;
//! set.add("经济", "5", "市场预期利率上升，银行收紧企业贷款。")?;
//! set.add("经济", "6", "企业投资放缓，央行通过利率稳定市场。")?;
//! let library = Library::build(&set, &BuildOptions::default())?;
//!
//! assert_eq!(library.classify("央行宣布新的贷款利率，市场反应平稳。").domain(), Some("经济"));
//! assert_eq!(library.classify("Knead flour with warm water.").domain(), None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Data flows through the modules once: [`document`], [`text`], the lexicon, [`signal`],
//! [`matching`], [`library`], and then [`keywords`], [`similarity`], `plot`, [`sort`], [`rows`] and
//! [`output`]. Parallel work runs on rayon's current pool, and its results never depend on the number of threads.
//!
//! # Features
//!
//! All are on by default. With `default-features = false`, name those that you need.
//!
//! | Feature | Adds |
//! |---|---|
//! | `readers` | Every format but plain text, CSV and JSONL. Without it the others get an error |
//! | `writers` | XLSX and Parquet in [`output`] |
//! | `plot` | The `plot` module, with its 5 MB font |
//! | `cli` | All of those, and the program |
//! | `web` | The program's `serve` command |

// The program is here so that the Python package can carry it too.
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(rustdoc::invalid_html_tags, reason = "its doc comments are the help text")]
pub mod cli;
#[cfg(feature = "cli")]
mod console;
pub mod discovery;
pub mod keywords;
pub mod library;
pub mod output;
#[cfg(feature = "plot")]
pub mod plot;
pub mod rows;
pub mod similarity;
pub mod sort;
#[cfg(feature = "web")]
mod web;

pub use library::Library;
pub use textral_common::{ErrorCode, ErrorReport, UnknownName};
pub use textral_core::dataset::TrainingSet;
pub use textral_core::eval::Evaluation;
pub use textral_core::matching::Verdict;
pub use textral_core::model::Method;
pub use textral_core::train::BuildOptions;
pub use textral_core::{Interrupt, Progress};
pub use textral_store::atomic_file::IfExists;

/// Text to terms.
pub mod text {
    pub use textral_core::text::{
        Analyzer, Language, LocatedText, NormalText, Occurrence, PartOfSpeech, Segmenter, TermKind,
        Tokenizer, UnknownTag, WordLists, label_key, passages,
    };
}

/// Lists of domains.
pub mod domains {
    pub use textral_core::dataset::{DescriptionError, ListedDomain, parse_domain_list};
}

/// Pulses to a signal, and a signal to its power spectrum. Nothing here knows about text.
pub mod signal {
    pub use textral_core::signal::{
        Amplitudes, ArModel, BANDS, CarrierBank, Estimator, FLOOR, FastBurgEstimator, Pulse, Scale, Spectrum,
        burg, pulse_train,
    };
}

/// From spectra to a verdict, and the metrics of verdicts.
pub mod matching {
    pub use textral_core::eval::{
        Coverage, CoveragePoint, DomainMetrics, ErrorCurve, ErrorRates, Evaluation, Metrics, Reliability,
    };
    pub use textral_core::matching::{Match, Verdict, area, distance, threshold, trimmed_mean};
}

/// Files, directories, tables and standard input to documents.
pub mod document {
    pub use textral_common::{Document, clean_label};
    pub use textral_readers::{
        Cells, Columns, Entry, Extraction, InputGuard, Inputs, MAX_DOCUMENT_BYTES, MAX_PAGES, MAX_ROW_CELLS,
        MAX_SCANNED_PAGES, MAX_WORKER_BYTES, Origin, ParseError, ReadError, Reader, Unreadable, Workers,
        are_one_hot_vectors, is_standard_input, overlapped, read_plain_text, read_text, serve_as_worker,
    };
}
