//! Prediction for one document: its verdict, its word attributions and its mixture.

mod blend;
mod carrier_allocation;
mod explanation;
mod labels;
mod lines;
mod mixture;
mod prediction;
mod rejection;
mod review;
mod scores;
mod spectra;
mod spectrum_cache;

pub use explanation::WordAttribution;
pub(crate) use lines::{CarrierLines, estimate_spectra};
pub use prediction::{Candidate, Prediction};
pub use rejection::RejectionReason;
pub use review::{MAX_POOL_SIZE, rank_for_review};
pub(crate) use scores::{Normalization, Scorer};
pub(crate) use spectra::estimate_paper_spectrum;
pub use spectra::{Spectra, estimate_spectrum};
