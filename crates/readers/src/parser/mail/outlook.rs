//! Outlook's MSG files.

use std::io::{Cursor, Read};

use msg_parser::Outlook;

use super::body::{append_attachment, append_body};
use crate::entry::ParseError;
use crate::format::decode_lossy;
use crate::parser::context::Parser;
use crate::parser::text::create_damaged_error;

// Properties, from [MS-OXPROPS].
const SUBJECT: &str = "0037";
const BODY: &str = "1000";
const HTML: &str = "1013";

/// The text of an OLE file, if it is a message.
pub(crate) fn extract_text(bytes: &[u8], parser: Parser) -> Option<Result<String, ParseError>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
    file.read_root_storage().find(|entry| entry.name().starts_with("__substg1.0_"))?;
    // msg_parser drops a string in a code page, and gives HTML that is stored as bytes in hex.
    let mut stored = |property: &str, kind: &str| {
        let mut bytes = Vec::new();
        file.open_stream(format!("__substg1.0_{property}{kind}")).ok()?.read_to_end(&mut bytes).ok()?;
        Some(decode_lossy(bytes))
    };
    let (subject, body, page) = (stored(SUBJECT, "001E"), stored(BODY, "001E"), stored(HTML, "0102"));
    Some(Outlook::from_slice(bytes).map_err(create_damaged_error).and_then(|mut message| {
        for (field, stored) in
            [(&mut message.subject, subject), (&mut message.body, body), (&mut message.html, page)]
        {
            stored.into_iter().for_each(|stored| *field = stored);
        }
        extract_message_text(&message, parser)
    }))
}

fn extract_message_text(message: &Outlook, parser: Parser) -> Result<String, ParseError> {
    let mut text = String::new();
    let mut plain = message.body.trim_end_matches('\0').to_owned();
    if plain.trim().is_empty() && message.html.trim().is_empty() {
        plain = parser.parse_attachment("body.rtf", message.rtf_decompressed().unwrap_or_default());
    }
    append_body(message.subject.trim_end_matches('\0'), &plain, &message.html, &mut text)?;
    for attachment in &message.attachments {
        let (name, is_inline) =
            (attachment.display_name.trim_end_matches('\0'), !attachment.content_id.is_empty());
        append_attachment(name, attachment.payload_bytes.clone(), is_inline, parser, &mut text)?;
    }
    Ok(text)
}
