//! textral's charts as PNG and SVG, with an embedded font. Every chart takes plain data.

mod canvas;
mod chart;

pub use canvas::{
    DOCUMENT, DrawError, Image, LABEL_SIZE, LIBRARY, Language, TEXT_COLOR, fit_text, measure_text,
};
pub use chart::{
    Callout, Chart, Curve, DomainRow, MapPoint, Passage, draw_confusion_matrix, draw_curve, draw_map,
    draw_overview, draw_spectra, draw_spectrogram, shorten_name,
};
pub use plotters::style::RGBColor;
