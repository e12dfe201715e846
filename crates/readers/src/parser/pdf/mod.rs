//! PDF: the glyphs that each page draws, put back into words and lines.

mod form;
mod hyphens;
mod lines;
mod page;
mod portfolio;
mod render;
mod scan;

use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::{InterpreterCache, InterpreterSettings};
use memchr::memmem;

use super::context::Parser;
use super::ocr::Tesseract;
use super::text::check_length;
use crate::entry::{MAX_PAGES, MAX_SCANNED_PAGES, ParseError};
use crate::format::Message;
use page::PageText;

pub(super) fn extract_text(bytes: Vec<u8>, parser: Parser) -> Result<String, ParseError> {
    if is_truncated(&bytes) {
        return Err(ParseError::DamagedPdf);
    }
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => ParseError::Password,
        LoadPdfError::Invalid => ParseError::DamagedPdf,
    })?;
    match pdf.pages().len() {
        0 => return Err(ParseError::DamagedPdf),
        pages if pages > MAX_PAGES => return Err(ParseError::TooManyPages(pages)),
        _ => {}
    }
    let portfolio_text = portfolio::extract_text(&pdf, parser)?;
    if !portfolio_text.is_empty() {
        return Ok(portfolio_text);
    }
    let (cache, settings) = (InterpreterCache::new(), InterpreterSettings::default());
    let (mut pages, mut length) = (Vec::new(), 0);
    for page in pdf.pages().iter() {
        let page = PageText::read(page, &cache, &settings);
        length += page.text.len();
        check_length(length)?;
        pages.push(page);
        (parser.send)(Message::Heartbeat);
    }
    match scan::check(&pages) {
        Err(error) if !parser.uses_ocr => return Err(error),
        verdict => recognise_pages(&pdf, &mut pages, verdict.err(), parser)?,
    }
    Ok(hyphens::join_split_words(&pages.iter().map(|page| page.text.as_str()).collect::<String>()))
}

/// Runs OCR on the scanned pages. Without OCR and with no `scan_error`, they are reported, and the others are kept.
fn recognise_pages(
    pdf: &Pdf,
    pages: &mut [PageText],
    scan_error: Option<ParseError>,
    parser: Parser,
) -> Result<(), ParseError> {
    let needs_ocr =
        |page: &PageText| if scan_error.is_some() { !page.is_blank() } else { scan::is_scan(page) };
    let scans = Vec::from_iter((0..pages.len()).filter(|&index| needs_ocr(&pages[index])));
    if scans.is_empty() {
        return scan_error.map_or(Ok(()), |_| Err(ParseError::Blank));
    }
    let purpose = scan_error.as_ref().map_or("a scan needs OCR".into(), ToString::to_string);
    let tesseract = match parser.uses_ocr.then(|| Tesseract::find(&purpose)) {
        Some(tesseract) if tesseract.is_ok() || scan_error.is_some() => tesseract?,
        unavailable => {
            let cause = unavailable
                .and_then(Result::err)
                .map_or(purpose + ", which is off", |error| error.to_string());
            parser.report_omission(&format!("{} of {} pages", scans.len(), pages.len()), cause);
            return Ok(());
        }
    };
    if scans.len() > MAX_SCANNED_PAGES {
        return Err(ParseError::TooManyScans);
    }
    let mut has_text = scan_error.is_none();
    for index in scans {
        let (image, dpi) = render::render_page(&pdf.pages()[index]);
        let text = tesseract.read(&image, Some(dpi), parser.send)?;
        let page = &mut pages[index];
        // A scan's own text is also in the image, and OCR may misread it.
        let letters = |text: &str| text.matches(char::is_alphanumeric).count();
        if page.unmapped > page.mapped || letters(&text) > letters(&page.text) * 3 / 2 {
            has_text |= !text.is_empty();
            page.text = text;
        }
    }
    if has_text { Ok(()) } else { Err(ParseError::NothingRecognised) }
}

/// hayro silently reads a truncated file. A complete one has no object after its last trailer.
fn is_truncated(bytes: &[u8]) -> bool {
    let trailer = [&b"startxref"[..], b"trailer", b"%%EOF"].map(|mark| memmem::rfind(bytes, mark));
    trailer.into_iter().max().flatten().is_none_or(|index| memmem::find(&bytes[index..], b" 0 obj").is_some())
}
