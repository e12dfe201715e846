//! Shapes and text, drawn as pixels and as SVG at once.

use std::cell::RefCell;
use std::error::Error;

use ab_glyph::{Font, ScaleFont, point};
use plotters::coord::Shift;
use plotters::prelude::*;

use super::font::{FONT, fit_text, get_advance, measure_text};
use super::style::{LABEL_SIZE, Label, Point, TEXT_COLOR};
use super::svg::Svg;

/// plotters does not antialias shapes, so images are drawn this many times larger and downsampled.
pub(super) const OVERSAMPLING: usize = 2;

pub(crate) type DrawResult = Result<(), DrawError>;

pub(crate) struct Canvas<'a>(DrawingArea<BitMapBackend<'a>, Shift>, RefCell<Svg>);

fn oversample((x, y): Point) -> (i32, i32) {
    ((x * OVERSAMPLING as f64).round() as i32, (y * OVERSAMPLING as f64).round() as i32)
}

impl<'a> Canvas<'a> {
    pub fn new(pixels: &'a mut [u8], size: (u32, u32)) -> Self {
        Self(BitMapBackend::with_buffer(pixels, size).into_drawing_area(), RefCell::default())
    }

    pub fn into_svg(self) -> Svg {
        self.1.into_inner()
    }

    pub fn draw_rectangle(&self, corner: Point, opposite: Point, color: impl Color) -> DrawResult {
        let corners = [corner, (opposite.0, corner.1), opposite, (corner.0, opposite.1)];
        self.1.borrow_mut().add_polygon(&corners, color.to_rgba());
        self.0
            .draw(&Rectangle::new([oversample(corner), oversample(opposite)], color.filled()))
            .map_err(convert_error)
    }

    pub fn draw_disc(&self, center: Point, radius: f64, color: impl Color) -> DrawResult {
        self.1.borrow_mut().add_disc(center, radius, color.to_rgba());
        self.0
            .draw(&Circle::new(oversample(center), radius * OVERSAMPLING as f64, color.filled()))
            .map_err(convert_error)
    }

    pub fn draw_polygon(&self, corners: impl Iterator<Item = Point>, color: impl Color) -> DrawResult {
        let corners: Vec<Point> = corners.collect();
        self.1.borrow_mut().add_polygon(&corners, color.to_rgba());
        self.0
            .draw(&Polygon::new(corners.into_iter().map(oversample).collect::<Vec<_>>(), color.filled()))
            .map_err(convert_error)
    }

    /// Draws segment by segment, since plotters' joints shoot far past a sharp peak.
    pub fn draw_line(&self, points: &[Point], width: f64, color: impl Color) -> DrawResult {
        self.1.borrow_mut().add_line(points, width, color.to_rgba());
        let style = color.stroke_width((width * OVERSAMPLING as f64) as u32);
        points.windows(2).try_for_each(|ends| {
            self.0
                .draw(&PathElement::new([oversample(ends[0]), oversample(ends[1])], style))
                .map_err(convert_error)
        })
    }

    /// Draws text that [`escape_missing_glyphs`] has passed. plotters' own routine drops each glyph's
    /// left bearing, which runs narrow letters and Chinese punctuation into their neighbours.
    pub fn draw_text(&self, text: &str, anchor: Point, label: Label) -> DrawResult {
        self.1.borrow_mut().add_text(text, anchor, label);
        let (x, y) = oversample(anchor);
        let font = FONT.as_scaled(label.size * OVERSAMPLING as f32);
        let baseline = (font.ascent() + font.descent()) / 2.0;
        let mut cursor_x = -label.before * measure_text(text, font.scale.x);
        let mut drawn = Ok(());
        for character in text.chars() {
            let glyph =
                FONT.glyph_id(character).with_scale_and_position(font.scale, point(cursor_x, baseline));
            cursor_x += get_advance(character, font.scale.x);
            let Some(outline) = FONT.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|column, row, coverage| {
                let (offset_x, offset_y) = (corner.x as i32 + column as i32, corner.y as i32 + row as i32);
                let pixel =
                    if label.is_upward { (x + offset_y, y - offset_x) } else { (x + offset_x, y + offset_y) };
                if drawn.is_ok() {
                    drawn = self.0.draw_pixel(pixel, &label.color.mix(coverage.min(1.0).into()));
                }
            });
        }
        drawn.map_err(convert_error)
    }

    /// A row of colour swatches with their captions.
    pub fn draw_legend(&self, (mut x, y): Point, entries: &[(RGBColor, &str)]) -> DrawResult {
        for (color, caption) in entries {
            let caption = fit_text(caption, LABEL_SIZE, 380.0);
            self.draw_rectangle((x, y - 6.0), (x + 22.0, y + 6.0), color)?;
            self.draw_text(&caption, (x + 30.0, y), Label::new(TEXT_COLOR))?;
            x += 58.0 + f64::from(measure_text(&caption, LABEL_SIZE));
        }
        Ok(())
    }
}

pub(super) fn convert_error(error: impl Error) -> DrawError {
    DrawError(error.to_string())
}

/// plotters or the PNG encoder failed.
#[derive(Debug)]
pub struct DrawError(pub String);
