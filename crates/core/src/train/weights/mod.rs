//! How each method fits a lexicon to a corpus.

mod carriers;
mod paper;
mod prior;
mod pruning;
mod svm;

pub(crate) use carriers::{LabelledExample, fit_weights};
pub(crate) use paper::fit_paper_weights;
