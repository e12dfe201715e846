//! From a training set to a model: weights, library spectra and calibration.

mod calibration;
mod carriers;
mod contrast;
mod corpus;
mod folds;
mod general_text;
mod held_out;
mod learner;
mod options;
mod paper;
mod pipeline;
mod redaction;
mod scoring;
mod selection;
mod self_training;
mod terms;
mod trainer;
mod weights;

pub use corpus::{Corpus, Example, Role, Source, compute_idf};
pub use general_text::compute_general_idf;
pub use options::{BuildError, BuildOptions};
pub use pipeline::train;
