//! Colours, sizes and text styles.

use plotters::style::RGBColor;

pub const TEXT_COLOR: RGBColor = RGBColor(33, 37, 41);

pub(crate) const SECONDARY_TEXT_COLOR: RGBColor = RGBColor(105, 112, 120);

pub(crate) const GRID: RGBColor = RGBColor(228, 231, 235);

pub const DOCUMENT: RGBColor = RGBColor(214, 39, 40);

pub const LIBRARY: RGBColor = RGBColor(31, 95, 200);

pub const LABEL_SIZE: f32 = 16.0;

pub(crate) const MARGIN: f64 = 28.0;

/// The height that the title takes.
pub(crate) const HEADER: f64 = 92.0;

/// A position in the final image, in pixels from its top left corner.
pub(super) type Point = (f64, f64);

/// A text's style. The text is centred vertically on its anchor point.
#[derive(Clone, Copy)]
pub(crate) struct Label {
    pub color: RGBColor,
    pub size: f32,
    /// The fraction of the text's length that lies before the anchor point.
    pub before: f32,
    pub is_upward: bool,
}

impl Label {
    pub fn new(color: RGBColor) -> Self {
        Self { color, size: LABEL_SIZE, before: 0.0, is_upward: false }
    }

    pub fn with_size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    pub fn align_center(self) -> Self {
        Self { before: 0.5, ..self }
    }

    pub fn align_end(self) -> Self {
        Self { before: 1.0, ..self }
    }

    pub fn rotate_upward(self) -> Self {
        Self { is_upward: true, ..self }
    }
}
