//! A chart with one row for each domain's mean spectrum.

use std::f64::consts::PI;

use plotters::style::RGBColor;

use crate::canvas::{
    Axis, DrawError, Frame, HEADER, Image, LABEL_SIZE, LIBRARY, Label, Language, MARGIN,
    SECONDARY_TEXT_COLOR, TEXT_COLOR, compute_power_range, fit_text, measure_text,
};

const WIDTH: usize = 1280;
const FILL: RGBColor = RGBColor(205, 221, 246);
/// The width of the document count at the end of each row.
const COUNT_WIDTH: f64 = 90.0;
/// Viewers refuse a much taller image.
const MAX_ROWS: usize = 1000;

pub struct DomainRow<'a> {
    pub name: &'a str,
    pub document_count: usize,
    pub mean_spectrum: Vec<f32>,
}

/// The mean spectra of up to 1,000 domains, on one scale.
pub fn draw_overview<'a>(
    language: Language,
    [name, method]: [&str; 2],
    is_decibels: bool,
    domains: impl ExactSizeIterator<Item = DomainRow<'a>>,
) -> Result<Image, DrawError> {
    let (all, domains) = (domains.len(), Vec::from_iter(domains.take(MAX_ROWS)));
    let powers = compute_power_range(is_decibels, domains.iter().flat_map(|domain| &domain.mean_spectrum));
    let names: Vec<_> = domains.iter().map(|domain| fit_text(domain.name, LABEL_SIZE, 280.0)).collect();
    let left = MARGIN
        + 12.0
        + f64::from(names.iter().map(|name| measure_text(name, LABEL_SIZE)).fold(0.0, f32::max));
    let right = WIDTH as f64 - MARGIN;
    let row_height = (720 / domains.len()).clamp(20, 160) as f64;
    let row = |position: usize| {
        let top = HEADER + 16.0 + row_height * position as f64;
        Frame {
            x: Axis { values: 0.0..PI, pixels: left..right - COUNT_WIDTH },
            y: Axis { values: powers.clone(), pixels: top + row_height..top + 2.0 },
        }
    };
    let last = row(domains.len() - 1);
    let [english, chinese] = match all > MAX_ROWS {
        true => [format!("the first {MAX_ROWS} of {all} domains"), format!("{all} 个领域中前 {MAX_ROWS} 个")],
        false => ["each domain".into(), "各领域".into()],
    };
    let detail = language.select(
        format!("The mean library spectrum of {english}, by the {method} method"),
        format!("{chinese}的平均库谱（{method} 方法）"),
    );
    Image::draw((WIDTH, last.y.pixels.start as usize + 72), [name, &detail], |canvas| {
        canvas.draw_text(
            language.select("Documents", "文档数"),
            (right, HEADER + 4.0),
            Label::new(SECONDARY_TEXT_COLOR).align_end(),
        )?;
        for (position, domain) in domains.iter().enumerate() {
            let frame = row(position);
            let curve = frame.to_curve(&domain.mean_spectrum);
            let floor = [frame.to_point(PI, powers.start), frame.to_point(0.0, powers.start)];
            canvas.draw_polygon(curve.iter().copied().chain(floor), FILL)?;
            canvas.draw_line(&curve, 1.0, LIBRARY)?;
            let y = frame.y.pixels.start - 8.0;
            canvas.draw_text(&names[position], (left - 12.0, y), Label::new(TEXT_COLOR).align_end())?;
            canvas.draw_text(
                &domain.document_count.to_string(),
                (right, y),
                Label::new(SECONDARY_TEXT_COLOR).align_end(),
            )?;
        }
        last.draw_frequency_axis(canvas, language)
    })
}
