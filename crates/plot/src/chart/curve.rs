//! A curve of one rate against another, with one marked point.

use std::ops::Range;

use crate::canvas::{Axis, DOCUMENT, DrawError, Frame, HEADER, Image, LIBRARY, MARGIN};

const SIZE: (usize, usize) = (820, 820);

/// Coordinates are in percent.
pub struct Curve<'a> {
    /// The range and the name of the x axis, and of the y axis.
    pub axes: [(Range<f64>, &'a str); 2],
    pub points: Vec<(f64, f64)>,
    pub legend: &'a str,
    /// The library's own operating point, and its legend.
    pub marker: Option<((f64, f64), String)>,
}

pub fn draw_curve(title: [&str; 2], curve: Curve) -> Result<Image, DrawError> {
    let Curve { axes: [(x_range, x_name), (y_range, y_name)], points, legend, marker } = curve;
    let frame = Frame {
        x: Axis { values: x_range, pixels: 110.0..SIZE.0 as f64 - MARGIN - 16.0 },
        y: Axis { values: y_range, pixels: SIZE.1 as f64 - 72.0..HEADER + 40.0 },
    };
    Image::draw(SIZE, title, |canvas| {
        frame.draw_y_axis(canvas, "%", y_name)?;
        frame.draw_x_axis(canvas, &frame.x.compute_ticks("%"), x_name)?;
        canvas.draw_line(&Vec::from_iter(points.iter().map(|&(x, y)| frame.to_point(x, y))), 2.0, LIBRARY)?;
        let mut entries = vec![(LIBRARY, legend)];
        if let Some(((x, y), legend)) = &marker {
            canvas.draw_disc(frame.to_point(*x, *y), 6.0, DOCUMENT)?;
            entries.push((DOCUMENT, legend));
        }
        canvas.draw_legend((MARGIN, HEADER + 8.0), &entries)
    })
}
