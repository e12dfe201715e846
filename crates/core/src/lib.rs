//! textral's classifier: from text to a verdict, and from a training set to a model.
//!
//! It reads and writes no file. The `textral` crate re-exports the stable part of this API.

pub mod dataset;
pub mod discover;
pub mod embedding;
pub mod eval;
pub mod lexicon;
pub mod matching;
pub mod model;
pub mod predict;
pub mod signal;
pub mod text;
pub mod train;
mod util;

pub use util::{Interrupt, Progress, list_levels};
