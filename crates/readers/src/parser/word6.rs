//! Word 6 and Word 95, which anydoc does not read.

use std::io::{Cursor, Read};

use super::text::{create_damaged_error, read_u32};
use crate::entry::ParseError;
use crate::format::decode;

// Offsets and flags of the file information block.
const FLAGS: usize = 0x0A;
const FAST_SAVED: usize = 0x0004;
const ENCRYPTED: usize = 0x0100;
const WIDE_CHARACTERS: usize = 0x1000;
const TEXT_START: usize = 0x18;
const BODY_LENGTH: usize = 0x34;
const FOOTNOTES_LENGTH: usize = 0x38;
const FORMAT_TABLE: usize = 0xB8;
const FORMAT_PAGES: usize = 0x18E;
const PIECE_TABLE: usize = 0x160;

/// The text of a DOC file, if it is of these versions.
pub(super) fn extract_text(bytes: &[u8]) -> Option<Result<String, ParseError>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
    let mut stream = file.open_stream("WordDocument").ok()?;
    let mut document = vec![0; 4];
    stream.read_exact(&mut document).ok()?;
    if !(101..=105).contains(&(read_u32(&document, 0)? >> 16)) {
        return None;
    }
    stream.read_to_end(&mut document).ok()?;
    let flags = read_u32(&document, FLAGS)?;
    erase_hidden_text(&mut document);
    Some(match read_characters(&document, flags & FAST_SAVED != 0) {
        _ if flags & ENCRYPTED != 0 => Err(ParseError::Password),
        _ if flags & WIDE_CHARACTERS != 0 => Err(ParseError::Unsupported("East Asian Word 95".into())),
        Some(characters) => decode(characters).map(|stored| extract_visible_text(&stored)),
        None => Err(create_damaged_error("its text offset is out of range")),
    })
}

/// Overwrites tracked deletions and hidden text with a control code that [`extract_visible_text`] drops.
fn erase_hidden_text(document: &mut [u8]) -> Option<()> {
    let listed = read_u32(document, FORMAT_TABLE + 4)?.checked_sub(4)? / 6;
    let page_numbers =
        document.get(read_u32(document, FORMAT_TABLE)? + 4 * (listed + 1)..)?.get(..2 * listed)?;
    let page_numbers = Vec::from_iter(
        page_numbers.chunks_exact(2).map(|pair| usize::from(u16::from_le_bytes([pair[0], pair[1]]))),
    );
    // The table may name only the first pages. The others follow its last.
    let unlisted = (page_numbers.last()? + 1..)
        .take((read_u32(document, FORMAT_PAGES)? & 0xFFFF).saturating_sub(listed));
    for page_number in page_numbers.iter().copied().chain(unlisted) {
        // A page has the bounds of its runs, the offsets of their properties, and last the number of runs.
        let page: [u8; 512] = *document.get(512 * page_number..)?.first_chunk()?;
        let runs = usize::from(page[511]);
        for run in 0..runs {
            let start = 2 * usize::from(*page.get(4 * (runs + 1) + run)?);
            if start > 0 && is_unseen(page.get(start + 1..start + 1 + usize::from(page[start]))?) {
                document.get_mut(read_u32(&page, 4 * run)?..read_u32(&page, 4 * run + 4)?)?.fill(1);
            }
        }
    }
    Some(())
}

/// Each property is a code, and an operand whose size the code decides.
fn is_unseen(mut properties: &[u8]) -> bool {
    const DELETED: u8 = 65;
    const HIDDEN: u8 = 92;
    while let [code, first, ..] = *properties {
        let size = match code {
            DELETED | HIDDEN if first & 1 == 1 => return true,
            0 | 83 => 0,
            69 | 72 | 80 | 93 | 96 | 97 | 99 | 101 | 107 | 109..=112 => 2,
            73 | 95 => 3,
            70 => 4,
            68 | 74 | 81 | 82 | 103 | 105 | 106 | 108 => 1 + usize::from(first),
            _ => 1,
        };
        properties = properties.get(1 + size..).unwrap_or_default();
    }
    false
}

/// The body and the footnotes, a byte for each character.
fn read_characters(document: &[u8], is_fast_saved: bool) -> Option<Vec<u8>> {
    let length = read_u32(document, BODY_LENGTH)?.checked_add(read_u32(document, FOOTNOTES_LENGTH)?)?;
    if !is_fast_saved {
        return Some(document.get(read_u32(document, TEXT_START)?..)?.get(..length)?.to_vec());
    }
    // A fast save leaves the text in pieces. Their table follows any number of property lists.
    let mut table = document.get(read_u32(document, PIECE_TABLE)?..)?;
    while let [1, low, high, remaining @ ..] = table {
        table = remaining.get(usize::from(u16::from_le_bytes([*low, *high]))..)?;
    }
    let piece_count = read_u32(table.strip_prefix(&[2])?, 0)?.checked_sub(4)? / 12;
    let mut text = Vec::new();
    for piece_index in 0..piece_count {
        let [from, to] = [piece_index, piece_index + 1].map(|index| read_u32(table, 5 + 4 * index));
        let start = read_u32(table, 5 + 4 * (piece_count + 1) + 8 * piece_index + 2)?;
        text.extend_from_slice(document.get(start..)?.get(..to?.checked_sub(from?)?)?);
    }
    text.truncate(length);
    Some(text)
}

/// Removes the fields' instructions, and converts paragraph and cell marks to line feeds.
fn extract_visible_text(stored: &str) -> String {
    // For each open field, whether its result has begun.
    let mut fields = Vec::new();
    let mut text = String::with_capacity(stored.len());
    for c in stored.chars() {
        match c {
            '\u{13}' => fields.push(false),
            '\u{14}' => fields.last_mut().into_iter().for_each(|has_result| *has_result = true),
            '\u{15}' => drop(fields.pop()),
            _ if fields.contains(&false) => {}
            '\r' | '\u{07}' | '\u{0B}' | '\u{0C}' | '\u{0E}' => text.push('\n'),
            '\u{1E}' => text.push('-'),
            _ if c.is_control() && c != '\t' => {}
            _ => text.push(c),
        }
    }
    text
}
