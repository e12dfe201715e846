//! Bytes to text. A byte order mark or a declaration names the encoding, and otherwise Google's
//! Compact Encoding Detection does.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::mem;

use compact_enc_det::{DetectHints, detect_encoding};
use encoding_rs::{Encoding, GBK, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::entry::ParseError;

/// The detector's sample size, after any leading ASCII.
const SAMPLE_BYTES: usize = 64 << 10;
/// With more distinct characters than this, the detector is reliable.
const MAX_SPARSE_CHARACTERS: usize = 20;

fn infer_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let named = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    named
        .or_else(|| is_sparse_gbk(bytes).then_some(GBK))
        .or_else(|| is_utf8(bytes).then_some(UTF_8))
        .or_else(|| find_declared_encoding(bytes))
        .or_else(|| {
            // A Chinese language hint measured worse: it decodes English curly quotes as Chinese characters.
            let name = detect_encoding(bytes, DetectHints::default()).mime_name;
            let name = name.replace("CP932", "Shift_JIS").replace("BIG5-CP950", "Big5");
            Encoding::for_label(name.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
        })
}

/// Whether `bytes` are ASCII but for a few Chinese words in GBK, such as a table's labels. The detector needs more, and
/// some of those words are valid UTF-8 too.
fn is_sparse_gbk(bytes: &[u8]) -> bool {
    let (mut characters, mut offset) = (Vec::new(), Encoding::ascii_valid_up_to(bytes));
    while let Some(&[lead, trail]) = bytes.get(offset..offset + 2) {
        let is_common_character = matches!((lead, trail), (0xB0..=0xD7, 0xA1..=0xFE));
        let is_in_latin_word = [offset.wrapping_sub(1), offset + 2]
            .iter()
            .any(|&index| bytes.get(index).is_some_and(u8::is_ascii_alphabetic));
        characters.extend(Some([lead, trail]).filter(|character| !characters.contains(character)));
        if !is_common_character || is_in_latin_word || characters.len() > MAX_SPARSE_CHARACTERS {
            return false;
        }
        offset += 2 + Encoding::ascii_valid_up_to(&bytes[offset + 2..]);
    }
    // In UTF-8, these would be Latin-1, Latin Extended-A, Greek, Cyrillic and Hebrew.
    let is_common_in_utf8 = |c: char| matches!(c, '\u{80}'..='\u{17F}' | '\u{380}'..='\u{45F}' | '\u{590}'..);
    characters
        .iter()
        .any(|character| !str::from_utf8(character).is_ok_and(|text| text.starts_with(is_common_in_utf8)))
}

/// UTF-8 with a bad byte, or cut inside a character, is still UTF-8. In other encodings, most
/// sequences that are not ASCII are invalid.
fn is_utf8(bytes: &[u8]) -> bool {
    let (mut valid_count, mut invalid_count) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        valid_count += chunk.valid().bytes().filter(|&byte| byte >= 0xC0).count();
        invalid_count += usize::from(!chunk.invalid().is_empty());
    }
    valid_count >= 3 * invalid_count
}

/// The encoding that an HTML or XML file declares, if its bytes are valid in that encoding.
fn find_declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(SAMPLE_BYTES)]).to_ascii_lowercase();
    let tags = head.trim_start().strip_prefix('<')?.split('<').filter_map(|tag| tag.split('>').next());
    let label = tags.filter(|tag| tag.starts_with("meta") || tag.starts_with("?xml")).find_map(|tag| {
        let (_, after) = tag.split_once("charset").or_else(|| tag.split_once("encoding"))?;
        let value = after.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
        value.split(['"', '\'', ' ', ';', '/']).next()
    })?;
    let encoding = Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())?;
    encoding.decode_without_bom_handling_and_without_replacement(bytes).map(|_| encoding)
}

/// Decodes `bytes`, with U+FFFD for each invalid sequence.
pub(crate) fn decode_lossy(bytes: Vec<u8>) -> String {
    let text = if is_sparse_gbk(&bytes) {
        Err(bytes)
    } else {
        String::from_utf8(bytes).map_err(|other| other.into_bytes())
    };
    let mut text =
        text.unwrap_or_else(|bytes| infer_encoding(&bytes).unwrap_or(UTF_8).decode(&bytes).0.into_owned());
    text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
    text
}

/// Rejects a text with more than three replacement characters, if they are over a tenth of it.
pub(super) fn validate_text(text: String) -> Result<String, ParseError> {
    let replacement_count = memchr::memmem::find_iter(text.as_bytes(), "\u{FFFD}").count();
    if replacement_count > 3 && 10 * replacement_count > text.chars().count() {
        Err(ParseError::UnknownEncoding)
    } else {
        Ok(text)
    }
}

pub fn decode(bytes: Vec<u8>) -> Result<String, ParseError> {
    validate_text(decode_lossy(bytes))
}

/// Transcodes a stream to UTF-8. Invalid bytes in a UTF-8 stream pass through, so that only their row fails.
pub struct DecodingReader {
    source: Box<dyn BufRead>,
    /// Detection is deferred until the first non-ASCII byte.
    is_detected: bool,
}

impl DecodingReader {
    pub fn new(source: impl Read + 'static) -> Self {
        Self { source: Box::new(BufReader::with_capacity(SAMPLE_BYTES, source)), is_detected: false }
    }
}

impl Read for DecodingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_detected && !self.source.fill_buf()?.is_ascii() {
            let mut sample = Vec::new();
            self.source.by_ref().take(2 * SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
            let legacy = infer_encoding(&sample).filter(|encoding| *encoding != UTF_8);
            let remaining = Cursor::new(sample).chain(mem::replace(&mut self.source, Box::new(io::empty())));
            let mut builder = DecodeReaderBytesBuilder::new();
            builder.encoding(legacy).bom_override(true).utf8_passthru(true).strip_bom(true);
            self.source = Box::new(BufReader::new(builder.build(remaining)));
            self.is_detected = true;
        }
        self.source.read(buffer)
    }
}
