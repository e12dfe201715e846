//! The training documents as term counts, with their near-duplicates, private terms and statistics.

mod counting;
mod examples;
mod near_duplicates;
mod privacy;
mod statistics;

pub(crate) use examples::NUMBER_BITS;
pub use examples::{Corpus, Example, Role, Source};
pub(crate) use privacy::{MIN_IDENTIFIER_TEXT_COUNT, is_common_word};
pub use statistics::compute_idf;
pub(crate) use statistics::{ClassUsage, Statistics};
