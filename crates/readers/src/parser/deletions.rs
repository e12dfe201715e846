//! Tracked deletions and hidden text in DOC and RTF.
//!
//! anydoc ignores both marks but reports strikethrough. So before it reads a file, each mark
//! is rewritten as strikethrough, and real strikethrough as something that it ignores.

use std::io::{Cursor, Read, Write};

use super::text::read_u32;

// Character properties, from [MS-DOC] section 2.6.1.
const DELETED: u16 = 0x0800;
const STRIKE: u16 = 0x0837;
const OUTLINE: u16 = 0x0838;
const HIDDEN: u16 = 0x083C;
const PAGE_BYTES: usize = 512;

/// Returns `None`, and changes nothing, if the file's tables can't be found.
pub(super) fn mark_deletions_in_doc(bytes: &mut Vec<u8>) -> Option<()> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
    let mut read = |name| {
        let mut stream = Vec::new();
        file.open_stream(name).ok()?.read_to_end(&mut stream).ok().map(|_| stream)
    };
    let mut document = read("WordDocument")?;
    // The FIB's fWhichTblStm, and its fcPlcfBteChpx and lcbPlcfBteChpx.
    let table = read(if read_u32(&document, 0x08)? & 0x0200_0000 == 0 { "0Table" } else { "1Table" })?;
    let index = table.get(read_u32(&document, 0xFA)?..)?.get(..read_u32(&document, 0xFE)?)?;
    let pages = index.len().checked_sub(4)? / 8;
    for entry in 0..pages {
        let start = (read_u32(index, 4 * (pages + 1 + entry))? & 0x3F_FFFF) * PAGE_BYTES;
        mark_deletions_in_page(document.get_mut(start..)?.first_chunk_mut()?);
    }
    let mut stream = file.open_stream("WordDocument").ok()?;
    stream.write_all(&document).and_then(|()| stream.flush()).ok()
}

/// A ChpxFkp: the runs' bounds, the offsets of their properties, and last the number of runs.
fn mark_deletions_in_page(page: &mut [u8; PAGE_BYTES]) {
    // Read from a copy, since runs may share their properties.
    let original = *page;
    let runs = usize::from(original[PAGE_BYTES - 1]);
    for &offset in original.iter().skip(4 * (runs + 1)).take(runs).filter(|&&offset| offset > 0) {
        let start = 2 * usize::from(offset);
        let (mut index, end) = (start + 1, PAGE_BYTES.min(start + 1 + usize::from(original[start])));
        while index + 2 < end {
            let property = u16::from_le_bytes([original[index], original[index + 1]]);
            let renamed = match property {
                DELETED => STRIKE,
                HIDDEN if original[index + 2] & 1 == 1 => STRIKE,
                STRIKE => OUTLINE,
                other => other,
            };
            page[index..index + 2].copy_from_slice(&renamed.to_le_bytes());
            // The top three bits give the operand's size.
            index +=
                2 + [1, 1, 2, 4, 2, 2, 1 + usize::from(original[index + 2]), 3][usize::from(property >> 13)];
        }
    }
}

/// Returns `None` for a file that ends inside a group, which anydoc would silently read in part.
pub(super) fn mark_deletions_in_rtf(mut remaining: &[u8]) -> Option<Vec<u8>> {
    let is_closed = remaining.iter().rfind(|byte| byte.is_ascii_graphic()) == Some(&b'}');
    let (mut rewritten, mut depth) = (Vec::with_capacity(remaining.len()), 0_isize);
    while let Some(offset) = memchr::memchr3(b'\\', b'{', b'}', remaining) {
        let (before, after) = remaining.split_at(offset + 1);
        rewritten.extend_from_slice(before);
        remaining = after;
        if before[offset] != b'\\' {
            depth += if before[offset] == b'{' { 1 } else { -1 };
            continue;
        }
        let (word, after) =
            remaining.split_at(remaining.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let (word, literal): (&[u8], _) = match word {
            b"deleted" | b"v" => (b"strike", 0),
            b"strike" | b"striked" => (b"outl", 0),
            b"bin" => (word, parse_binary_length(after)?),
            b"" => (word, 1),
            _ => (word, 0),
        };
        let (literal, after) = after.split_at_checked(literal)?;
        rewritten.extend([word, literal].into_iter().flatten());
        remaining = after;
    }
    rewritten.extend_from_slice(remaining);
    // Report generators often forget the last brace.
    (depth <= 0 || (depth == 1 && is_closed)).then_some(rewritten)
}

/// The length of what follows `\bin`: a number, a space, and that many raw bytes.
fn parse_binary_length(after: &[u8]) -> Option<usize> {
    let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let length: usize = str::from_utf8(&after[..digits]).ok()?.parse().unwrap_or(0);
    length.checked_add(digits + usize::from(after.get(digits) == Some(&b' ')))
}
