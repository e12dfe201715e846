//! How alike two texts are, and which of a library's documents a text is like.
//!
//! ```
//! use textral::similarity::{Comparison, Measure};
//!
//! let library = textral::Library::starter();
//! let comparison = Comparison::new(&library, "公民的权利", "公民的权力");
//! assert_eq!(comparison.measure(Measure::Edit), Ok(1.0));
//! assert_eq!(comparison.measure(Measure::Pinyin), Ok(0.0));
//! assert_eq!(comparison.common_substring()?, "公民的权");
//! # Ok::<(), textral::similarity::Inapplicable>(())
//! ```

mod centroids;
mod characters;
mod comparison;
mod duplicates;
mod index;
mod measure;
mod phonetic;
mod space;
mod synonyms;
mod vectors;
mod words;

pub use centroids::Centroids;
pub use comparison::{CompareOptions, Comparison};
pub use duplicates::{DEFAULT_MIN_SCORE, DuplicateError, Pair, near_duplicates, near_duplicates_from};
pub use index::{Index, IndexCache, Neighbour, Search, SearchMeasure};
pub use measure::{Inapplicable, MAX_CHARACTER_PAIRS, MAX_CHARACTERS, Measure};
pub use synonyms::Synonyms;
pub use vectors::WordVectors;
pub use words::WordFileError;
