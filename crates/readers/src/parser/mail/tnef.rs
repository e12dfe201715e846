//! Outlook's `winmail.dat`, as [MS-OXTNEF] specifies it. The tnef crate fails at any attribute that it does not know.

use super::body::{append_attachment, append_body};
use crate::entry::ParseError;
use crate::format::decode_lossy;
use crate::parser::context::Parser;
use crate::parser::text::{create_damaged_error, read_u32};

/// The signature and a key.
const FILE_HEADER_BYTES: usize = 6;
/// An attribute's level, ID and length precede its value, and a checksum follows it.
const ATTRIBUTE_HEADER_BYTES: usize = 9;
const CHECKSUM_BYTES: usize = 2;
// Attribute IDs.
const BODY: usize = 0x0002_800C;
const ATTACHMENT_TITLE: usize = 0x0001_8010;
const ATTACHMENT_DATA: usize = 0x0006_800F;

pub(crate) fn extract_text(bytes: &[u8], parser: Parser) -> Result<String, ParseError> {
    let (mut offset, mut name, mut text) = (FILE_HEADER_BYTES, String::new(), String::new());
    let decode_string = |value: &[u8]| decode_lossy(value.strip_suffix(b"\0").unwrap_or(value).to_vec());
    while let Some((id, length)) = read_u32(bytes, offset + 1).zip(read_u32(bytes, offset + 5)) {
        let value = bytes[offset + ATTRIBUTE_HEADER_BYTES..].get(..length);
        let value = value.ok_or_else(|| create_damaged_error("the TNEF data is truncated"))?;
        match id {
            BODY => append_body("", &decode_string(value), "", &mut text)?,
            ATTACHMENT_TITLE => name = decode_string(value),
            ATTACHMENT_DATA => {
                append_attachment(&std::mem::take(&mut name), value.to_vec(), false, parser, &mut text)?
            }
            _ => {}
        }
        offset += ATTRIBUTE_HEADER_BYTES + length + CHECKSUM_BYTES;
    }
    Ok(text)
}
