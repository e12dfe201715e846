//! The lexicon in the layout that prediction reads: one lookup and one row for each token.
//!
//! A word's row includes the weights of its stem and its subwords, and refers to its embedding.

mod compilation;
mod correction;
mod features;
mod index;
mod row;
mod table;
mod word_parts;

pub use features::{Feature, Features};
pub use index::RowIndex;
pub use table::RowTable;
