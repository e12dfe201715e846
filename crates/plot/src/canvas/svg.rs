//! Shapes as SVG. plotters' own backend would set text by another font's widths.

use std::fmt::Write;

use ab_glyph::{Font, OutlineCurve};
use plotters::style::{Color, RGBAColor};

use super::font::{FONT, escape_missing_glyphs, measure_text};
use super::style::{Label, Point};

#[derive(Default)]
pub(crate) struct Svg(String);

fn format_color(part: &str, RGBAColor(red, green, blue, alpha): RGBAColor) -> String {
    let opacity = if alpha < 1.0 { format!(r#" {part}-opacity="{alpha:.3}""#) } else { String::new() };
    format!(r##"{part}="#{red:02x}{green:02x}{blue:02x}"{opacity}"##)
}

fn format_coordinates(points: &[Point]) -> String {
    points.iter().fold(String::new(), |mut list, (x, y)| {
        // Formatting a float is much faster without an explicit precision.
        let [x, y] = [x, y].map(|pixels| (10.0 * pixels).round() / 10.0);
        let _ = write!(list, "{x},{y} ");
        list
    })
}

/// `text` must be [drawable](escape_missing_glyphs), and so has no character that XML forbids.
fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A path through the letters' outlines, in the font's units.
fn format_outlines(text: &str) -> String {
    let (mut path, mut cursor_x) = (String::new(), 0.0);
    for glyph in text.chars().map(|character| FONT.glyph_id(character)) {
        let mut end = None;
        for curve in FONT.outline(glyph).map_or_else(Vec::new, |outline| outline.curves) {
            let (from, command, points) = match curve {
                OutlineCurve::Line(from, to) => (from, 'L', vec![to]),
                OutlineCurve::Quad(from, control, to) => (from, 'Q', vec![control, to]),
                OutlineCurve::Cubic(from, first, second, to) => (from, 'C', vec![first, second, to]),
            };
            let moved = (end != Some(from)).then_some(('M', vec![from]));
            end = points.last().copied();
            for (command, points) in moved.into_iter().chain([(command, points)]) {
                path.push(command);
                points.iter().for_each(|point| {
                    _ = write!(path, "{} {} ", (cursor_x + point.x).round() as i32, point.y.round() as i32)
                });
            }
        }
        cursor_x += FONT.h_advance_unscaled(glyph);
    }
    path
}

impl Svg {
    pub fn add_polygon(&mut self, corners: &[Point], color: RGBAColor) {
        let _ = writeln!(
            self.0,
            r#"<polygon points="{}" {}/>"#,
            format_coordinates(corners),
            format_color("fill", color)
        );
    }

    pub fn add_disc(&mut self, (x, y): Point, radius: f64, color: RGBAColor) {
        let _ = writeln!(
            self.0,
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" {}/>"#,
            format_color("fill", color)
        );
    }

    pub fn add_line(&mut self, points: &[Point], width: f64, color: RGBAColor) {
        let (points, stroke) = (format_coordinates(points), format_color("stroke", color));
        let _ =
            writeln!(self.0, r#"<polyline points="{points}" fill="none" stroke-width="{width}" {stroke}/>"#);
    }

    /// Draws letters as outlines, since a viewer may have no Chinese font. A transparent copy of the text makes it
    /// searchable and selectable.
    pub fn add_text(&mut self, text: &str, (x, y): Point, label: Label) {
        // ab_glyph's scale is the line height.
        let (length, scale) = (measure_text(text, label.size), label.size / FONT.height_unscaled());
        let (start, baseline) =
            (-label.before * length, scale * (FONT.ascent_unscaled() + FONT.descent_unscaled()) / 2.0);
        let rotation = if label.is_upward { " rotate(-90)" } else { "" };
        let transform = format!("translate({x:.1} {y:.1}){rotation} translate({start:.1} {baseline:.1})");
        let (outlines, fill) = (format_outlines(text), format_color("fill", label.color.to_rgba()));
        let _ = writeln!(
            self.0,
            r#"<path transform="{transform} scale({scale:.6} -{scale:.6})" d="{outlines}" {fill}/>"#
        );
        let (size, text) = (label.size, escape_xml(text));
        let _ = writeln!(
            self.0,
            r#"<text transform="{transform}" font-size="{size}" textLength="{length:.1}" fill-opacity="0">{text}</text>"#
        );
    }

    pub fn finish(self, (width, height): (usize, usize), title: &str) -> String {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" stroke-linejoin="round">
<title>{}</title>
<rect width="{width}" height="{height}" fill="white"/>
{}</svg>
"#,
            escape_xml(&escape_missing_glyphs(title)),
            self.0
        )
    }
}
