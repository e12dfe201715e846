//! MIME messages, as in EML files and mailboxes.

use mail_parser::{Message, MessageParser, MimeHeaders, PartType};

use super::body::{append_attachment, append_body, create_encrypted_error};
use super::charset::{decode_part, decode_subject};
use crate::entry::ParseError;
use crate::format::{is_mailbox, split_messages, strip_emlx_frame};
use crate::parser::context::Parser;
use crate::parser::html;
use crate::parser::text::{append, create_damaged_error};

pub(crate) fn extract_text(bytes: &[u8], parser: Parser) -> Result<String, ParseError> {
    if !bytes.contains(&b'\n') && bytes.contains(&b'\r') {
        return extract_text(
            &Vec::from_iter(bytes.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte })),
            parser,
        );
    }
    let mut text = String::new();
    let mut append_message = |bytes: &[u8]| {
        let message = MessageParser::default()
            .parse(bytes)
            .ok_or_else(|| create_damaged_error("the message has no headers"))?;
        append_message_text(&message, parser, &mut text)
    };
    match is_mailbox(bytes) {
        true => split_messages(bytes)
            .try_for_each(|message| append_message(&message.map_err(create_damaged_error)?))?,
        false => append_message(strip_emlx_frame(bytes))?,
    }
    Ok(text)
}

fn append_message_text(message: &Message, parser: Parser, text: &mut String) -> Result<(), ParseError> {
    let has = |name: &str| message.headers().iter().any(|header| header.name().eq_ignore_ascii_case(name));
    let is_related = message.content_type().is_some_and(|kind| kind.subtype() == Some("related"));
    let page = message.html_bodies().next().filter(|page| page.is_text_html());
    // MHTML: the other parts are the page's styles and images.
    if let Some(page) = page.filter(|page| is_related && !has("to") && page.content_location().is_some()) {
        return append(text, &parser.parse_html(&decode_part(message, page)?)?);
    }
    match message.content_type().and_then(|kind| Some((kind.subtype()?, kind.attribute("smime-type")))) {
        Some((_, Some("signed-data"))) => return Err(ParseError::Unsupported("Opaque-signed mail".into())),
        Some(("encrypted" | "pkcs7-mime" | "x-pkcs7-mime", _)) => return Err(create_encrypted_error()),
        _ => {}
    }
    let join_parts = |part_ids: &[u32], is_html: bool| {
        let parts = part_ids.iter().filter_map(|&id| message.part(id));
        let parts = parts.filter(|part| part.is_text() && part.is_text_html() == is_html);
        parts.map(|part| Ok(decode_part(message, part)? + "\n")).collect::<Result<String, ParseError>>()
    };
    let (subject, plain, page) = (
        decode_subject(message),
        join_parts(&message.text_body, false)?,
        join_parts(&message.html_body, true)?,
    );
    if message.text_body == message.html_body && !plain.is_empty() && !page.is_empty() {
        // The parts follow each other, and are not alternatives.
        append_body(&subject, &plain, "", text)?;
        append_body("", "", &page, text)?;
    } else {
        append_body(&subject, &plain, &page, text)?;
    }
    let is_body = |id: &&u32| message.text_body.contains(id) || message.html_body.contains(id);
    for (id, part) in message.attachments.iter().filter_map(|id| Some((id, message.part(*id)?))) {
        let name = part.attachment_name().unwrap_or_default();
        match &part.body {
            PartType::Message(forwarded) => {
                match append_message_text(forwarded, parser.create_nested()?, text) {
                    Err(error @ ParseError::Unsupported(_)) => {
                        parser.report_omission("an attached message", error)
                    }
                    outcome => outcome?,
                }
            }
            PartType::Text(_) | PartType::Html(_) if is_body(&id) => {}
            _ if part
                .content_type()
                .is_some_and(|kind| is_protocol_part(kind.subtype().unwrap_or_default())) => {}
            PartType::Html(_) => append(text, &html::extract_text(&decode_part(message, part)?)?)?,
            PartType::Text(_) => match decode_part(message, part) {
                Ok(content) => append_attachment(name, content.into(), false, parser, text)?,
                Err(error) => parser.report_omission("an attachment", error),
            },
            _ => {
                let is_attached =
                    part.content_disposition().is_some_and(|disposition| disposition.is_attachment());
                append_attachment(
                    name,
                    part.contents().to_vec(),
                    part.content_id().is_some() && !is_attached,
                    parser,
                    text,
                )?
            }
        }
    }
    Ok(())
}

/// Signatures, vCards and similar parts are text, but are machine-generated.
fn is_protocol_part(subtype: &str) -> bool {
    ["signature", "vcard", "calendar", "ics", "pgp-keys", "delivery-status", "css"]
        .iter()
        .any(|end| subtype.ends_with(end))
}
