//! Decodes the subjects and the parts that mail-parser gets wrong.

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Encoding, HeaderName, Message, MessagePart, MimeHeaders};

use crate::entry::ParseError;
use crate::format::{decode, decode_lossy};

/// Old programs send Chinese with no charset, which mail-parser then takes for UTF-8.
fn is_mojibake(text: &str) -> bool {
    text.contains('\u{FFFD}')
}

fn get_raw_bytes<'a>(message: &'a Message, start: u32, end: u32) -> &'a [u8] {
    message.raw_message.get(start as usize..end as usize).unwrap_or_default()
}

pub(super) fn decode_subject(message: &Message) -> String {
    let subject = message.subject().unwrap_or_default();
    let header = message.headers().iter().find(|header| header.name == HeaderName::Subject);
    let Some(header) = header.filter(|_| is_mojibake(subject)) else { return subject.to_owned() };
    // mail-parser decodes each encoded word alone, though two may divide a character.
    let (mut bytes, mut encoding, mut follows_encoded_word) = (Vec::new(), None, false);
    let raw = get_raw_bytes(message, header.offset_start, header.offset_end);
    for word in raw.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
        let decoded = decode_encoded_word(word);
        bytes.extend((!follows_encoded_word || decoded.is_none()).then_some(b' '));
        bytes.extend(decoded.as_ref().map_or(word, |(_, content)| content));
        follows_encoded_word = decoded.is_some();
        encoding = encoding.or(decoded.and_then(|(charset, _)| encoding_rs::Encoding::for_label(charset)));
    }
    let declared =
        encoding.and_then(|encoding| encoding.decode_without_bom_handling_and_without_replacement(&bytes));
    declared.map(String::from).unwrap_or_else(|| decode_lossy(bytes))
}

/// The charset and the bytes of an encoded word of RFC 2047.
fn decode_encoded_word(word: &[u8]) -> Option<(&[u8], Vec<u8>)> {
    let mut fields = word.strip_prefix(b"=?")?.strip_suffix(b"?=")?.splitn(3, |&byte| byte == b'?');
    let (charset, transfer_encoding, content) = (fields.next()?, fields.next()?, fields.next()?);
    let bytes = match transfer_encoding {
        b"B" | b"b" => base64_decode(content),
        _ => quoted_printable_decode(&Vec::from_iter(content.split(|&byte| byte == b'_')).join(&b"=20"[..])),
    };
    Some((charset, bytes?))
}

pub(super) fn decode_part(message: &Message, part: &MessagePart) -> Result<String, ParseError> {
    let (words, stored) =
        (part.text_contents().unwrap_or_default(), get_raw_bytes(message, part.offset_body, part.offset_end));
    let charset = part.content_type().and_then(|kind| kind.attribute("charset"));
    let is_false_ascii =
        !words.is_ascii() && charset.is_some_and(|name| name.to_ascii_lowercase().ends_with("ascii"));
    let bytes = match part.encoding {
        _ if !is_mojibake(words) && !is_false_ascii => None,
        Encoding::None => Some(stored.to_vec()),
        Encoding::Base64 => base64_decode(stored),
        Encoding::QuotedPrintable => quoted_printable_decode(stored),
    };
    bytes.map_or_else(|| Ok(words.to_owned()), decode)
}
