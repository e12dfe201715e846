//! Prepares an image for Tesseract, which ignores EXIF orientation, some transparency, and truncation.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageReader};
use tiff::TiffError;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::text::create_damaged_error;
use crate::entry::{MAX_SCANNED_PAGES, ParseError};

/// A binary PGM file.
pub(super) fn encode_greyscale(width: u32, height: u32, pixels: impl Iterator<Item = u8>) -> Vec<u8> {
    format!("P5\n{width} {height}\n255\n").bytes().chain(pixels).collect()
}

/// The image upright and on a white background. `None` if it is so already, or can't be decoded here.
pub(super) fn normalise_image(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.into_decoder().ok()?;
    let orientation = decoder.orientation().ok()?;
    if orientation == Orientation::NoTransforms && !decoder.color_type().has_alpha() {
        return None;
    }
    image::Limits::default().reserve(decoder.total_bytes()).ok()?;
    let mut image = DynamicImage::from_decoder(decoder).ok()?;
    image.apply_orientation(orientation);
    let image = image.into_luma_alpha8();
    let pixels = image.pixels().map(|&image::LumaA([luma, alpha])| {
        u8::MAX - (u16::from(u8::MAX - luma) * u16::from(alpha) / u16::from(u8::MAX)) as u8
    });
    Some(encode_greyscale(image.width(), image.height(), pixels))
}

/// Fails if `bytes` are a TIFF file that ends before its last page does.
pub(super) fn check_tiff_pages(bytes: &[u8]) -> Result<(), ParseError> {
    let create_error =
        |page_number| create_damaged_error(format!("the TIFF file ends inside page {page_number}"));
    let Ok(mut decoder) = Decoder::new(Cursor::new(bytes)) else { return Ok(()) };
    for page_number in 1..=MAX_SCANNED_PAGES {
        for tags in [[Tag::StripOffsets, Tag::StripByteCounts], [Tag::TileOffsets, Tag::TileByteCounts]] {
            let [offsets, lengths] = tags.map(|tag| decoder.get_tag_u64_vec(tag).unwrap_or_default());
            if offsets
                .into_iter()
                .zip(lengths)
                .any(|(offset, length)| offset.saturating_add(length) > bytes.len() as u64)
            {
                return Err(create_error(page_number));
            }
        }
        match decoder.more_images().then(|| decoder.next_image()) {
            Some(Ok(())) => {}
            Some(Err(TiffError::IoError(_))) => return Err(create_error(page_number + 1)),
            // Tesseract reads variants that the tiff crate does not.
            _ => break,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use image::codecs::png::PngEncoder;
    use image::{ExtendedColorType, ImageEncoder};

    use super::*;

    #[test]
    fn image_is_turned_upright_on_white() {
        let (mut png, exif_orientation_6) =
            (Vec::new(), b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0");
        let mut encoder = PngEncoder::new(&mut png);
        encoder.set_exif_metadata(exif_orientation_6.to_vec()).unwrap();
        encoder.write_image(&[0, 255, 0, 0], 2, 1, ExtendedColorType::La8).unwrap();
        assert_eq!(normalise_image(&png).unwrap(), b"P5\n1 2\n255\n\0\xFF");
    }
}
