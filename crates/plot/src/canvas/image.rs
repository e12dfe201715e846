//! A finished chart.

use super::font::fit_text;
use super::shapes::{Canvas, DrawError, DrawResult, OVERSAMPLING, convert_error};
use super::style::{Label, MARGIN, SECONDARY_TEXT_COLOR, TEXT_COLOR};

fn downsample(pixels: &[u8], width: usize) -> Vec<u8> {
    let stride = width * OVERSAMPLING * 3;
    let (mut averaged, mut sums) =
        (Vec::with_capacity(pixels.len() / OVERSAMPLING.pow(2)), vec![0_u16; stride]);
    for rows in pixels.chunks_exact(stride * OVERSAMPLING) {
        sums.fill(0);
        for row in rows.chunks_exact(stride) {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += u16::from(value));
        }
        for block in sums.as_chunks::<{ 3 * OVERSAMPLING }>().0 {
            let sum = |channel: usize| (0..OVERSAMPLING).map(|x| block[3 * x + channel]).sum::<u16>();
            let mean = |channel| (sum(channel) / OVERSAMPLING.pow(2) as u16) as u8;
            averaged.extend([mean(0), mean(1), mean(2)]);
        }
    }
    averaged
}

/// The file's own title field repeats the chart's title as text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image {
    pub png: Vec<u8>,
    pub svg: String,
}

impl Image {
    /// Draws a heading with a line of detail under it, and then whatever `draw` does.
    pub(crate) fn draw(
        (width, height): (usize, usize),
        [heading, detail]: [&str; 2],
        draw: impl FnOnce(&Canvas) -> DrawResult,
    ) -> Result<Self, DrawError> {
        let size = ((width * OVERSAMPLING) as u32, (height * OVERSAMPLING) as u32);
        let mut pixels = vec![u8::MAX; size.0 as usize * size.1 as usize * 3];
        let title = format!("{heading}\n{detail}");
        let svg = {
            let canvas = Canvas::new(&mut pixels, size);
            let max_width = width as f32 - 2.0 * MARGIN as f32;
            canvas.draw_text(
                &fit_text(heading, 26.0, max_width),
                (MARGIN, 34.0),
                Label::new(TEXT_COLOR).with_size(26.0),
            )?;
            canvas.draw_text(
                &fit_text(detail, 20.0, max_width),
                (MARGIN, 66.0),
                Label::new(SECONDARY_TEXT_COLOR).with_size(20.0),
            )?;
            draw(&canvas)?;
            canvas.into_svg().finish((width, height), &title)
        };
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_filter(png::Filter::Up);
        encoder.set_deflate_compression(png::DeflateCompression::Level(2));
        encoder.add_itxt_chunk("Title".into(), title).map_err(convert_error)?;
        let mut writer = encoder.write_header().map_err(convert_error)?;
        writer.write_image_data(&downsample(&pixels, width)).map_err(convert_error)?;
        writer.finish().map_err(convert_error)?;
        Ok(Self { png, svg })
    }
}
