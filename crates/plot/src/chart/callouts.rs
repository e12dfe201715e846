//! Labels for a spectrum's lines: each one's domain, and its top words.

use plotters::style::RGBColor;

use crate::canvas::{
    Canvas, DrawResult, Frame, LABEL_SIZE, Label, SECONDARY_TEXT_COLOR, TEXT_COLOR, fit_text, measure_text,
};

/// The height of a row of callouts, including their leader lines.
pub(super) const HEIGHT: f64 = 112.0;
const WIDTH: f64 = 250.0;
const GAP: f64 = 14.0;
const TEXT_LINES: usize = 2;

pub struct Callout {
    pub class: usize,
    pub frequency: f64,
    pub heading: String,
    pub words: Vec<String>,
    pub color: RGBColor,
}

/// The left edge and the width of each callout, centred over its line unless that overlaps a neighbour. `callouts` must
/// be sorted by frequency.
fn compute_positions(callouts: &[Callout], frame: &Frame) -> Vec<(f64, f64)> {
    let (start, end) = (frame.x.pixels.start, frame.x.pixels.end + GAP);
    let step = ((end - start) / callouts.len().max(1) as f64).min(WIDTH);
    let mut min_x = start;
    let positions = callouts.iter().enumerate().map(|(index, callout)| {
        let max_x = end - step * (callouts.len() - index) as f64;
        let left = (frame.x.to_pixel(callout.frequency) - (step - GAP) / 2.0).max(min_x).min(max_x);
        min_x = left + step;
        (left, step - GAP)
    });
    positions.collect()
}

/// Draws `callouts` from `top` down, each with a leader line to its carrier.
pub(super) fn draw(canvas: &Canvas, frame: &Frame, callouts: &[Callout], top: f64) -> DrawResult {
    for (callout, (left, width)) in callouts.iter().zip(compute_positions(callouts, frame)) {
        let (x, rule) = (frame.x.to_pixel(callout.frequency), top + 72.0);
        canvas.draw_text(
            &fit_text(&callout.heading, 19.0, width as f32),
            (left, top + 10.0),
            Label::new(callout.color).with_size(19.0),
        )?;
        for (line, index) in wrap_words(&callout.words, width as f32).iter().zip(0..) {
            canvas.draw_text(line, (left, top + 36.0 + 20.0 * f64::from(index)), Label::new(TEXT_COLOR))?;
        }
        canvas.draw_line(&[(left, rule), (left + width, rule)], 2.0, callout.color)?;
        canvas.draw_line(
            &[(x.clamp(left + 0.2 * width, left + 0.8 * width), rule), (x, top + HEIGHT - 8.0)],
            1.0,
            SECONDARY_TEXT_COLOR,
        )?;
    }
    Ok(())
}

/// Wraps `words` into at most `TEXT_LINES` lines, and drops the rest.
fn wrap_words(words: &[String], width: f32) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in words.iter().map(|word| fit_text(word, LABEL_SIZE, width)) {
        match lines.last().map(|line| format!("{line} · {word}")) {
            Some(longer) if measure_text(&longer, LABEL_SIZE) <= width => {
                *lines.last_mut().expect("there is one") = longer
            }
            _ if lines.len() < TEXT_LINES => lines.push(word),
            _ => break,
        }
    }
    lines
}
