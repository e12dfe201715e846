//! What a text is about, and what a collection is about.
//!
//! ```
//! use textral::keywords::{KeywordOptions, keywords};
//!
//! let text = "The telescope found a comet. The comet has a long tail, and the comet will return.";
//! let found = keywords(&textral::Library::starter(), text, &KeywordOptions::default());
//! assert_eq!((found[0].term.as_str(), found[0].count), ("comet", 3));
//! ```

mod clusters;
mod ranking;
mod topics;

pub use ranking::{Keyword, KeywordMethod, KeywordOptions, TermFrequency, keywords, transition_point};
pub(crate) use ranking::{compute_tfidf_weights, rank_keywords};
pub use topics::{MAX_TOPICS, Topic, TopicError, Topics};
