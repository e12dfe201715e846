//! Detects scanned PDFs.

use foldhash::{HashMap, HashSet};

use super::page::PageText;
use crate::entry::ParseError;
use crate::parser::text::is_unspaced;

/// A scan may be placed with wide margins.
const MIN_IMAGE_COVERAGE: f64 = 0.4;
// Lengths are in letters.
/// A stamp or a line such as "Scanned with…".
const MAX_STAMP_LETTERS: usize = 120;
/// The text that a scanner may add to each page, such as "Page iv".
const MAX_STAMP_LETTERS_PER_PAGE: usize = 10;
/// A notice that repeats on every page.
const WATERMARK: usize = 600;

pub(super) fn check(pages: &[PageText]) -> Result<(), ParseError> {
    let sum = |count: fn(&PageText) -> usize| pages.iter().map(count).sum::<usize>();
    let (mapped, unmapped) = (sum(|page| page.mapped), sum(|page| page.unmapped));
    let image_page_count = sum(|page| usize::from(page.image_coverage >= MIN_IMAGE_COVERAGE));
    let has_ocr = pages.iter().any(|page| page.has_ocr);
    if unmapped > mapped {
        Err(ParseError::NoUnicode)
    } else if mapped == 0 || (2 * image_page_count >= pages.len() && has_only_stamps(pages, has_ocr)) {
        Err(ParseError::Scan)
    } else {
        Ok(())
    }
}

/// Whether this page of a text PDF needs OCR.
pub(super) fn is_scan(page: &PageText) -> bool {
    page.unmapped > page.mapped.max(MAX_STAMP_LETTERS)
        || (page.image_coverage >= MIN_IMAGE_COVERAGE
            && !page.has_ocr
            && count_letters(&page.text) < MAX_STAMP_LETTERS)
}

fn count_letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).map(|c| if is_unspaced(c) { 3 } else { 1 }).sum()
}

fn has_only_stamps(pages: &[PageText], has_ocr: bool) -> bool {
    // Keyed by their letters alone, so that page numbers and dates are ignored.
    let mut pages_with_line = HashMap::<String, usize>::default();
    for page in pages {
        let lines = page.text.lines().map(|line| line.matches(char::is_alphabetic).collect());
        for line in lines.collect::<HashSet<String>>() {
            *pages_with_line.entry(line).or_default() += 1;
        }
    }
    let (mut unique_count, mut repeated) = (0, 0);
    for (line, count) in pages_with_line {
        *(if count > 1 && 2 * count > pages.len() { &mut repeated } else { &mut unique_count }) +=
            count_letters(&line);
    }
    // An existing OCR layer counts as text at any length.
    let allowed = if has_ocr { 1 } else { MAX_STAMP_LETTERS.max(MAX_STAMP_LETTERS_PER_PAGE * pages.len()) };
    unique_count < allowed && repeated < WATERMARK
}
