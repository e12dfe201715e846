//! From spectra to a verdict.

mod area;
mod search;
mod threshold;
mod verdict;

pub use area::{area, distance, trimmed_mean};
pub(crate) use search::Bounds;
pub use threshold::threshold;
pub use verdict::{Match, Verdict};
