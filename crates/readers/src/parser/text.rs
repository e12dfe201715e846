//! Helpers that the parsers share.

use crate::entry::{MAX_DOCUMENT_BYTES, ParseError};

pub(super) fn check_length(bytes: usize) -> Result<(), ParseError> {
    match bytes as u64 > MAX_DOCUMENT_BYTES {
        true => Err(ParseError::UnpacksTooLarge(format!("{} MiB of text", MAX_DOCUMENT_BYTES >> 20))),
        false => Ok(()),
    }
}

/// Appends a part of a document, on lines of its own.
pub(super) fn append(text: &mut String, part: &str) -> Result<(), ParseError> {
    end_line(text);
    text.push_str(part.trim());
    end_line(text);
    check_length(text.len())
}

pub(super) fn end_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}

/// Whether `name` is in the space-separated list `names`.
pub(super) fn is_listed(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}

pub(super) fn create_damaged_error(detail: impl ToString) -> ParseError {
    ParseError::Damaged(detail.to_string())
}

/// A little-endian 32-bit number.
pub(super) fn read_u32(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// Chinese and Japanese characters and their punctuation, which no space separates.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{2E80}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF00}'..='\u{FF60}' | '\u{20000}'..='\u{323AF}')
}
