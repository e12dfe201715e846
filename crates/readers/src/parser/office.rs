//! DOC and RTF, and the other office formats that anydoc knows.

use anydoc::model::{Block, CellSlot, Inline};
use anydoc::{ConvertError, Format};
use memchr::memmem;

use super::context::Parser;
use super::text::{create_damaged_error, end_line};
use super::{deletions, docx, mail, odf, word6};
use crate::entry::ParseError;
use crate::format::OLE;

pub(super) fn extract_text(mut bytes: Vec<u8>, parser: Parser) -> Result<String, ParseError> {
    if let Some(text) = mail::extract_outlook_text(&bytes, parser) {
        return text;
    }
    let format = Format::from_bytes(&bytes).ok_or_else(|| create_unknown_format_error(&bytes))?;
    if let Some(text) = (format == Format::Doc).then(|| word6::extract_text(&bytes)).flatten() {
        return text;
    }
    match format {
        Format::Docx => return docx::extract_text(&bytes, parser),
        Format::Odt => return odf::extract_text(&bytes, parser),
        // A file that this fails on is damaged or encrypted, and anydoc says which.
        Format::Doc => drop(deletions::mark_deletions_in_doc(&mut bytes)),
        Format::Rtf => {
            bytes = deletions::mark_deletions_in_rtf(&bytes)
                .ok_or_else(|| create_damaged_error("the RTF is truncated"))?
        }
        _ => {}
    }
    let document = anydoc::to_document(&bytes, format).map_err(parse_error)?;
    let mut writer =
        Writer { text: String::new(), omits_strikethrough: matches!(format, Format::Doc | Format::Rtf) };
    writer.write_blocks(&document.blocks);
    document.notes.iter().for_each(|note| writer.write_blocks(&note.blocks));
    parser.fall_back_to_images(writer.text, document.assets.into_iter().map(|asset| Ok(asset.bytes)))
}

/// The error for a zip or OLE container that is not a document.
fn create_unknown_format_error(bytes: &[u8]) -> ParseError {
    let names_a_part = ["[Content_Types].xml", "_rels/", "word/", "mimetype"]
        .iter()
        .any(|part| memmem::find(&bytes[..bytes.len().min(64)], part.as_bytes()).is_some());
    // Asked for a DOCX, anydoc looks for encryption and for its limits.
    match anydoc::to_document(bytes, Format::Docx).map_err(parse_error) {
        Err(known @ (ParseError::Password | ParseError::UnpacksTooLarge(_))) => known,
        _ if bytes.starts_with(OLE) => {
            create_damaged_error("it is an Office file with no readable document in it")
        }
        Err(damage) if names_a_part => damage,
        _ => ParseError::Archive,
    }
}

fn parse_error(error: ConvertError) -> ParseError {
    match error {
        ConvertError::Encrypted => ParseError::Password,
        ConvertError::ResourceLimit { detail, .. } => ParseError::UnpacksTooLarge(detail),
        ConvertError::Malformed { detail, .. } => create_damaged_error(detail),
        other => create_damaged_error(other),
    }
}

struct Writer {
    text: String,
    /// See [`deletions`].
    omits_strikethrough: bool,
}

impl Writer {
    fn write_blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Heading { content, .. } | Block::Paragraph(content) => self.write_inlines(content),
                Block::CodeBlock { text, .. } => self.text.push_str(text),
                Block::BlockQuote(blocks) => self.write_blocks(blocks),
                Block::List(list) => list.items.iter().for_each(|item| self.write_blocks(&item.blocks)),
                Block::Table(table) => {
                    for slot in table.grid.iter().flatten() {
                        if let CellSlot::Origin(cell) = slot {
                            self.write_blocks(&cell.blocks);
                        }
                    }
                }
                // A formula comes as LaTeX, whose commands are not the author's words.
                Block::Rule | Block::Math(_) => {}
            }
            end_line(&mut self.text);
        }
    }

    fn write_inlines(&mut self, inlines: &[Inline]) {
        for inline in inlines {
            match inline {
                Inline::Text { style, .. } if style.strike && self.omits_strikethrough => {}
                Inline::Text { text, .. } => self.text.push_str(text),
                Inline::Link { content, .. } => self.write_inlines(content),
                Inline::LineBreak => self.text.push('\n'),
                Inline::Math(_) | Inline::Image { .. } | Inline::Checkbox(_) => self.text.push(' '),
                Inline::Anchor(_) | Inline::NoteRef(_) => {}
            }
        }
    }
}
