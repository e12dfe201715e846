//! A document's spectrum along its length.

use std::ops::Range;

use plotters::style::{Color, WHITE};

use crate::canvas::{
    Axis, Canvas, DOCUMENT, DrawError, DrawResult, Frame, GRID, HEADER, Image, LABEL_SIZE, LIBRARY, Label,
    Language, MARGIN, SECONDARY_TEXT_COLOR, TEXT_COLOR, fit_text, measure_text,
};

const WIDTH: usize = 1280;
const STRIP_HEIGHT: f64 = 30.0;
/// With more domains, only the strongest get a row.
const MAX_ROWS: usize = 40;

pub struct Passage {
    /// In characters.
    pub span: Range<usize>,
    pub verdict: String,
    pub has_domain: bool,
    /// For each class, the powers around its carrier.
    pub powers: Vec<Vec<f32>>,
}

/// Position against class. `names` has each class's.
pub fn draw_spectrogram(
    language: Language,
    name: &str,
    names: &[&str],
    passages: &[Passage],
) -> Result<Image, DrawError> {
    let peak =
        |row: usize| passages.iter().flat_map(|passage| &passage.powers[row]).copied().fold(0.0, f32::max);
    let mut rows: Vec<usize> = (0..names.len()).collect();
    rows.sort_by(|&a, &b| peak(b).total_cmp(&peak(a)));
    let peak_power = peak(rows[0]).max(f32::MIN_POSITIVE);
    rows.truncate(MAX_ROWS);
    rows.sort_unstable();

    let labels: Vec<_> = rows.iter().map(|&row| fit_text(names[row], LABEL_SIZE, 220.0)).collect();
    let longest = labels.iter().map(|label| measure_text(label, LABEL_SIZE)).fold(60.0, f32::max);
    let (top, row_height) = (HEADER + STRIP_HEIGHT + 14.0, (440 / rows.len()).clamp(22, 90) as f64);
    let bottom = top + row_height * rows.len() as f64;
    let length = passages.last().map_or(0, |passage| passage.span.end).max(1);
    let frame = Frame {
        x: Axis {
            values: 0.0..length as f64,
            pixels: MARGIN + 10.0 + f64::from(longest)..WIDTH as f64 - MARGIN,
        },
        y: Axis { values: 0.0..1.0, pixels: bottom..top },
    };
    let plural = if passages.len() == 1 { "" } else { "s" };
    let detail = language.select(
        format!(
            "{} passage{plural}. The deeper the red, the more a passage is about the domain",
            passages.len()
        ),
        format!("共 {} 段。红色越深，该段与该领域越相关", passages.len()),
    );
    Image::draw((WIDTH, bottom as usize + 72), [&fit_text(name, 26.0, 1200.0), &detail], |canvas| {
        for ((&row, label), index) in rows.iter().zip(&labels).zip(0..) {
            let y = top + row_height * f64::from(index);
            for Passage { span, powers, .. } in passages {
                let powers = &powers[row];
                let [left, right] = [span.start, span.end].map(|position| frame.x.to_pixel(position as f64));
                let step = row_height / powers.len() as f64;
                for (power, bin) in powers.iter().zip(0..) {
                    let (y, depth) = (y + step * f64::from(bin), f64::from(power / peak_power).sqrt());
                    canvas.draw_rectangle((left, y), (right, y + step), blend_color(depth))?;
                }
            }
            canvas.draw_line(&[(frame.x.pixels.start, y), (frame.x.pixels.end, y)], 1.0, GRID)?;
            canvas.draw_text(
                label,
                (frame.x.pixels.start - 8.0, y + row_height / 2.0),
                Label::new(TEXT_COLOR).align_end(),
            )?;
        }
        draw_verdicts(language, canvas, &frame, passages)?;
        frame.draw_x_axis(
            canvas,
            &frame.x.compute_ticks(""),
            language.select("Position (characters)", "位置（字符）"),
        )
    })
}

/// Opaque, so that neighbouring cells don't darken where they overlap.
fn blend_color(depth: f64) -> impl Color {
    let channel = |full: u8| (255.0 - depth * f64::from(255 - full)) as u8;
    plotters::style::RGBColor(channel(DOCUMENT.0), channel(DOCUMENT.1), channel(DOCUMENT.2))
}

fn draw_verdicts(language: Language, canvas: &Canvas, frame: &Frame, passages: &[Passage]) -> DrawResult {
    let middle = HEADER + STRIP_HEIGHT / 2.0;
    canvas.draw_text(
        language.select("Verdict", "判定"),
        (frame.x.pixels.start - 8.0, middle),
        Label::new(SECONDARY_TEXT_COLOR).align_end(),
    )?;
    for run in passages.chunk_by(|a, b| a.verdict == b.verdict) {
        let [left, right] = [run[0].span.start, run[run.len() - 1].span.end]
            .map(|position| frame.x.to_pixel(position as f64));
        let (fill, text_color) = if run[0].has_domain { (LIBRARY, WHITE) } else { (GRID, TEXT_COLOR) };
        canvas.draw_rectangle((left + 1.0, HEADER), (right - 1.0, HEADER + STRIP_HEIGHT), fill)?;
        if right - left > 44.0 {
            let name = fit_text(&run[0].verdict, LABEL_SIZE, (right - left - 8.0) as f32);
            canvas.draw_text(&name, ((left + right) / 2.0, middle), Label::new(text_color).align_center())?;
        }
    }
    Ok(())
}
