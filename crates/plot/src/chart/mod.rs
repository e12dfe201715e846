//! One module for each kind of chart.

mod callouts;
mod confusion;
mod curve;
mod map;
mod overview;
mod spectra;
mod spectrogram;

pub use callouts::Callout;
pub use confusion::draw_confusion_matrix;
pub use curve::{Curve, draw_curve};
pub use map::{MapPoint, draw_map};
pub use overview::{DomainRow, draw_overview};
pub use spectra::{Chart, draw_spectra, shorten_name};
pub use spectrogram::{Passage, draw_spectrogram};
