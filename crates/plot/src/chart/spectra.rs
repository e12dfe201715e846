//! Spectra on one pair of axes, with their labels.

use std::f64::consts::PI;

use plotters::style::RGBColor;

use super::callouts::{self, Callout};
use crate::canvas::{
    Axis, Canvas, DrawError, DrawResult, Frame, GRID, HEADER, Image, LABEL_SIZE, Label, Language, MARGIN,
    SECONDARY_TEXT_COLOR, compute_power_range, fit_text, measure_text,
};

const SHADE: RGBColor = RGBColor(214, 192, 236);
const WIDTH: usize = 1280;
const LEFT: f64 = 100.0;
const PLOT_HEIGHT: f64 = 400.0;
const MAX_NAME_WIDTH: f32 = 220.0;
/// With more classes, their names don't fit.
const MAX_NAMED: usize = 48;

/// The data of a spectrum chart. The area between the first two curves is shaded.
pub struct Chart<'a> {
    /// Each class's carrier frequency and name, with the background last. There are none under `paper`.
    pub classes: Vec<(f64, &'a str)>,
    pub is_decibels: bool,
    /// Each with its colour and its legend.
    pub curves: Vec<(Option<Vec<f32>>, RGBColor, String)>,
    pub callouts: Vec<Callout>,
}

pub fn draw_spectra(language: Language, title: [&str; 2], mut chart: Chart) -> Result<Image, DrawError> {
    chart.callouts.sort_by(|a, b| a.frequency.total_cmp(&b.frequency));
    let names = CarrierNames::new(&chart.classes);
    let top = HEADER + 34.0 + if chart.callouts.is_empty() { 0.0 } else { callouts::HEIGHT };
    let bottom = top + PLOT_HEIGHT;
    let height = bottom + names.get_height() + 72.0;
    let powers = compute_power_range(
        chart.is_decibels,
        chart.curves.iter().filter_map(|curve| curve.0.as_ref()).flatten(),
    );
    let x = Axis { values: 0.0..PI, pixels: LEFT..WIDTH as f64 - MARGIN };
    let frame = Frame { x: x.clone(), y: Axis { values: powers, pixels: bottom..top } };
    Image::draw((WIDTH, height as usize), title, |canvas| {
        let power_name = match chart.is_decibels {
            false => language.select("Power density (unit area)", "功率密度（单位面积）"),
            true => language.select("Power density (dB)", "功率密度（dB）"),
        };
        frame.draw_y_axis(canvas, "", power_name)?;
        names.draw(canvas, &frame, &chart.callouts)?;
        for x in chart.callouts.iter().map(|callout| frame.x.to_pixel(callout.frequency)) {
            canvas.draw_line(&[(x, top - 8.0), (x, bottom)], 1.0, SECONDARY_TEXT_COLOR)?;
        }
        callouts::draw(canvas, &frame, &chart.callouts, top - callouts::HEIGHT)?;
        let has_area = chart.draw_curves(canvas, &frame)?;
        let name_axis = Axis { values: 0.0..1.0, pixels: bottom + names.get_height()..top };
        Frame { x, y: name_axis }.draw_frequency_axis(canvas, language)?;
        let drawn = chart.curves.iter().filter(|(spectrum, ..)| spectrum.is_some());
        let mut legend = Vec::from_iter(drawn.map(|(_, color, description)| (*color, description.as_str())));
        legend.extend(
            has_area
                .then(|| (SHADE, language.select("Area between", "两谱之间的面积")))
                .filter(|_| legend.len() < 6),
        );
        canvas.draw_legend((MARGIN, HEADER + 8.0), &legend)
    })
}

impl Chart<'_> {
    /// Returns whether an area was shaded.
    fn draw_curves(&self, canvas: &Canvas, frame: &Frame) -> Result<bool, DrawError> {
        let points =
            Vec::from_iter(self.curves.iter().map(|(spectrum, ..)| Some(frame.to_curve(spectrum.as_ref()?))));
        let pair =
            if let [Some(first), Some(second), ..] = &points[..] { Some((first, second)) } else { None };
        if let Some((first, second)) = pair {
            canvas.draw_polygon(first.iter().chain(second.iter().rev()).copied(), SHADE)?;
        }
        // The other curves are wider than the first, so that they stay visible where they overlap it.
        for (index, (points, (_, color, _))) in points.iter().zip(&self.curves).enumerate().rev() {
            canvas.draw_line(
                points.as_deref().unwrap_or_default(),
                if index == 0 { 2.0 } else { 4.0 },
                color,
            )?;
        }
        Ok(pair.is_some())
    }
}

pub fn shorten_name(name: &str) -> String {
    fit_text(name, LABEL_SIZE, MAX_NAME_WIDTH)
}

/// The names under the carriers. There are none under `paper`, or if they are too many.
struct CarrierNames {
    carriers: Vec<(f64, String)>,
    /// The width of the longest name, if the names must be vertical to fit.
    upright: Option<f64>,
}

impl CarrierNames {
    fn new(classes: &[(f64, &str)]) -> Self {
        let named = classes.iter().filter(|_| classes.len() <= MAX_NAMED);
        let carriers = Vec::from_iter(named.map(|&(frequency, name)| (frequency, shorten_name(name))));
        let longest =
            carriers.iter().map(|(_, name)| f64::from(measure_text(name, LABEL_SIZE))).fold(0.0, f64::max);
        let fits = (longest + 10.0) * carriers.len() as f64 <= WIDTH as f64 - LEFT - MARGIN;
        Self { carriers, upright: (!fits).then_some(longest) }
    }

    fn get_height(&self) -> f64 {
        self.upright.map_or(if self.carriers.is_empty() { 0.0 } else { 32.0 }, |longest| longest + 18.0)
    }

    fn draw(&self, canvas: &Canvas, frame: &Frame, callouts: &[Callout]) -> DrawResult {
        let (bottom, top) = (frame.y.pixels.start, frame.y.pixels.end);
        for (class, (frequency, name)) in self.carriers.iter().enumerate() {
            let x = frame.x.to_pixel(*frequency);
            let label = Label::new(
                callouts
                    .iter()
                    .find(|callout| callout.class == class)
                    .map_or(SECONDARY_TEXT_COLOR, |callout| callout.color),
            );
            canvas.draw_line(&[(x, top), (x, bottom)], 1.0, GRID)?;
            match self.upright {
                Some(_) => canvas.draw_text(name, (x, bottom + 8.0), label.align_end().rotate_upward())?,
                None => canvas.draw_text(name, (x, bottom + 17.0), label.align_center())?,
            }
        }
        Ok(())
    }
}
