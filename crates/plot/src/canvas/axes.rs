//! Data coordinates, and the axes that show them.

use std::f64::consts::PI;
use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::language::Language;
use super::shapes::{Canvas, DrawResult};
use super::style::{GRID, Label, MARGIN, Point, SECONDARY_TEXT_COLOR, TEXT_COLOR};

/// Maps a range of values to a range of pixels.
#[derive(Clone)]
pub(crate) struct Axis {
    pub values: Range<f64>,
    pub pixels: Range<f64>,
}

impl Axis {
    pub fn to_pixel(&self, value: f64) -> f64 {
        let fraction = (value - self.values.start) / (self.values.end - self.values.start);
        self.pixels.start + fraction.clamp(0.0, 1.0) * (self.pixels.end - self.pixels.start)
    }

    /// Round values along the axis, with their labels.
    pub fn compute_ticks(&self, unit: &str) -> Vec<(f64, String)> {
        let values = RangedCoordf64::from(self.values.clone()).key_points(11);
        values
            .into_iter()
            .map(|value| (value, format!("{}{unit}", (value * 1e6).round() / 1e6 + 0.0)))
            .collect()
    }
}

/// A rectangle with data coordinates. `y` runs from its bottom to its top.
pub(crate) struct Frame {
    pub x: Axis,
    pub y: Axis,
}

impl Frame {
    pub fn to_point(&self, x: f64, y: f64) -> Point {
        (self.x.to_pixel(x), self.y.to_pixel(y))
    }

    pub fn draw_x_axis(&self, canvas: &Canvas, ticks: &[(f64, String)], name: &str) -> DrawResult {
        let (Range { start: left, end: right }, bottom) = (self.x.pixels.clone(), self.y.pixels.start);
        canvas.draw_line(&[(left, bottom), (right, bottom)], 1.0, SECONDARY_TEXT_COLOR)?;
        for (value, label) in ticks {
            let x = self.x.to_pixel(*value);
            canvas.draw_line(&[(x, bottom), (x, bottom + 6.0)], 1.0, SECONDARY_TEXT_COLOR)?;
            canvas.draw_text(label, (x, bottom + 20.0), Label::new(SECONDARY_TEXT_COLOR).align_center())?;
        }
        canvas.draw_text(name, ((left + right) / 2.0, bottom + 46.0), Label::new(TEXT_COLOR).align_center())
    }

    pub fn draw_y_axis(&self, canvas: &Canvas, unit: &str, name: &str) -> DrawResult {
        let Range { start: left, end: right } = self.x.pixels;
        for (value, label) in self.y.compute_ticks(unit) {
            let y = self.y.to_pixel(value);
            canvas.draw_line(&[(left, y), (right, y)], 1.0, GRID)?;
            canvas.draw_text(&label, (left - 10.0, y), Label::new(SECONDARY_TEXT_COLOR).align_end())?;
        }
        let middle = (self.y.pixels.start + self.y.pixels.end) / 2.0;
        canvas.draw_text(name, (MARGIN + 8.0, middle), Label::new(TEXT_COLOR).align_center().rotate_upward())
    }

    /// The x axis of a frame whose values run from 0 to π.
    pub fn draw_frequency_axis(&self, canvas: &Canvas, language: Language) -> DrawResult {
        let names = ["0", "π/4", "π/2", "3π/4", "π"].into_iter().zip(0..);
        let ticks: Vec<_> =
            names.map(|(name, quarters)| (PI * f64::from(quarters) / 4.0, name.to_owned())).collect();
        self.draw_x_axis(canvas, &ticks, language.select("Frequency (rad/sample)", "频率（弧度/采样）"))
    }

    pub fn to_curve(&self, spectrum: &[f32]) -> Vec<Point> {
        let step = PI / (spectrum.len() - 1) as f64;
        let points = spectrum.iter().enumerate().map(|(bin, &power)| (bin as f64 * step, f64::from(power)));
        let visible = points.filter(|(frequency, _)| {
            (self.x.values.start - step..self.x.values.end + step).contains(frequency)
        });
        visible.map(|(frequency, power)| self.to_point(frequency, power)).collect()
    }
}

/// An axis range that contains all `powers`.
pub(crate) fn compute_power_range<'a>(
    is_decibels: bool,
    powers: impl Iterator<Item = &'a f32>,
) -> Range<f64> {
    let bounds = powers.map(|&power| (power, power)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = bounds.map_or((0.0, 1.0), |(low, high)| (f64::from(low), f64::from(high)));
    if is_decibels { low - 2.0..high + 2.0 } else { 0.0..high.max(0.1) * 1.05 }
}
