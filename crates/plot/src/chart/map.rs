//! A map of documents, with each group's name at its densest point.

use plotters::style::{Color, RGBColor, WHITE};

use crate::canvas::{
    Axis, DrawError, Frame, HEADER, Image, LABEL_SIZE, Label, MARGIN, fit_text, measure_text,
};

const SIZE: (usize, usize) = (1200, 900);
const COLORS: [RGBColor; 12] = [
    RGBColor(31, 95, 200),
    RGBColor(215, 110, 0),
    RGBColor(0, 140, 90),
    RGBColor(205, 35, 45),
    RGBColor(130, 70, 180),
    RGBColor(140, 90, 50),
    RGBColor(205, 60, 160),
    RGBColor(0, 145, 180),
    RGBColor(125, 135, 0),
    RGBColor(30, 45, 110),
    RGBColor(0, 90, 85),
    RGBColor(130, 20, 70),
];
const UNASSIGNED_COLOR: RGBColor = RGBColor(190, 195, 202);
const MAX_LABEL_WIDTH: f32 = 260.0;
const LABEL_HEIGHT: f64 = 22.0;
/// A label that would overlap another is moved by up to this many lines, and otherwise omitted.
const MAX_LABEL_SHIFT: i32 = 3;

/// A position in any unit, and the index of its group if it has one.
pub type MapPoint = ([f32; 2], Option<usize>);

/// The point with the least summed root of its distances to the others, which outliers hardly move.
fn find_centre(points: &[(f64, f64)]) -> Option<(f64, f64)> {
    let sum_distances = |&(x, y): &(f64, f64)| {
        points.iter().map(|other| (other.0 - x).hypot(other.1 - y).sqrt()).sum::<f64>()
    };
    points
        .iter()
        .map(|point| (sum_distances(point), *point))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, point)| point)
}

/// `names` are the groups', and the earlier ones get their labels first.
pub fn draw_map(title: [&str; 2], points: &[MapPoint], names: &[String]) -> Result<Image, DrawError> {
    let compute_range = |axis: usize| {
        let values = points.iter().map(|(position, _)| f64::from(position[axis]));
        values.clone().fold(0.0, f64::min) - 1.0..values.fold(0.0, f64::max) + 1.0
    };
    let (width, height) = (SIZE.0 as f64, SIZE.1 as f64);
    let frame = Frame {
        x: Axis { values: compute_range(0), pixels: 2.0 * MARGIN..width - 2.0 * MARGIN },
        y: Axis { values: compute_range(1), pixels: height - MARGIN..HEADER + MARGIN },
    };
    let radius = (120.0 / (points.len() as f64).sqrt()).clamp(2.5, 7.0);
    Image::draw(SIZE, title, |canvas| {
        let mut groups = vec![Vec::new(); names.len()];
        for &([x, y], group) in points {
            let point = frame.to_point(x.into(), y.into());
            group.into_iter().for_each(|group| groups[group].push(point));
            canvas.draw_disc(
                point,
                radius,
                group.map_or(UNASSIGNED_COLOR, |group| COLORS[group % COLORS.len()]).mix(0.65),
            )?;
        }
        let mut boxes = Vec::<(f64, f64, f64)>::new();
        for ((name, members), color) in names.iter().zip(&groups).zip(COLORS.into_iter().cycle()) {
            let (Some((x, y)), text) = (find_centre(members), fit_text(name, LABEL_SIZE, MAX_LABEL_WIDTH))
            else {
                continue;
            };
            let half_width = f64::from(measure_text(&text, LABEL_SIZE)) / 2.0 + 5.0;
            let x = x.clamp(half_width, width - half_width);
            let is_free = |y: &f64| {
                boxes.iter().all(|other| {
                    (other.0 - x).abs() > other.2 + half_width || (other.1 - y).abs() >= LABEL_HEIGHT
                })
            };
            let mut rows = (0..=MAX_LABEL_SHIFT)
                .flat_map(|shift| [-shift, shift])
                .map(|shift| y + f64::from(shift) * LABEL_HEIGHT);
            let Some(y) = rows.find(is_free) else { continue };
            boxes.push((x, y, half_width));
            canvas.draw_rectangle(
                (x - half_width, y - LABEL_HEIGHT / 2.0),
                (x + half_width, y + LABEL_HEIGHT / 2.0),
                WHITE.mix(0.85),
            )?;
            canvas.draw_text(&text, (x, y), Label::new(color).align_center())?;
        }
        Ok(())
    })
}
