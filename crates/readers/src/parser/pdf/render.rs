//! Renders a page for OCR.

use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use hayro_interpret::InterpreterSettings;
use hayro_interpret::hayro_syntax::page::Page;

use crate::parser::image::encode_greyscale;

const DPI: f32 = 300.0;
const POINTS_PER_INCH: f32 = 72.0;
/// The maximum side in pixels, so a poster gets a lower resolution.
const MAX_SIDE: f32 = 5_000.0;

/// A greyscale PGM file, and its DPI.
pub(super) fn render_page(page: &Page) -> (Vec<u8>, u32) {
    let (width, height) = page.render_dimensions();
    let scale = (DPI / POINTS_PER_INCH).min(MAX_SIDE / width.max(height));
    let size = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    let pixmap = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings::default(),
        &size,
    );
    let pixels = pixmap
        .data()
        .iter()
        .map(|dot| ((3 * u16::from(dot.r) + 6 * u16::from(dot.g) + u16::from(dot.b)) / 10) as u8);
    let image = encode_greyscale(pixmap.width().into(), pixmap.height().into(), pixels);
    // A page whose size is given in pixels would otherwise get an implausibly low DPI.
    (image, (scale * POINTS_PER_INCH).max(DPI / 2.0) as u32)
}
