//! Drawing primitives.

mod axes;
mod font;
mod image;
mod language;
mod shapes;
mod style;
mod svg;

pub(crate) use axes::{Axis, Frame, compute_power_range};
pub use font::{fit_text, measure_text};
pub use image::Image;
pub use language::Language;
pub use shapes::DrawError;
pub(crate) use shapes::{Canvas, DrawResult};
pub use style::{DOCUMENT, LABEL_SIZE, LIBRARY, TEXT_COLOR};
pub(crate) use style::{GRID, HEADER, Label, MARGIN, SECONDARY_TEXT_COLOR};
