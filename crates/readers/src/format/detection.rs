//! Detects a file's format from its content.

use encoding_rs::Encoding;
use infer::MatcherType;
use memchr::memmem;

use super::compression::{ByteCounter, Compression};
use super::job::Job;
use super::{encoding, mailbox};
use crate::entry::{ParseError, ReadError};

pub(super) const ZIP: &[u8] = b"PK\x03\x04";
/// The container of DOC and XLS files, and of any encrypted Office file.
pub(crate) const OLE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
pub(super) const RTF: &[u8] = b"{\\rtf";
const TNEF: &[u8] = b"\x78\x9F\x3E\x22";
/// The length of the prefix that is checked for markup.
const HEAD_BYTES: usize = 4096;
const HTML_TAGS: &str = "html head body meta title link script style div p h1 h2 h3 table a b br font \
                         span center section article main header ul ol img iframe";

pub(crate) fn is_container(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP) || bytes.starts_with(OLE)
}

/// The magic number is followed by Thrift's binary data, which distinguishes it from a text that starts with "PAR1".
pub(crate) fn is_parquet(head: &[u8]) -> bool {
    head.starts_with(b"PAR1")
        && head.get(4).is_some_and(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

/// The result of format detection.
pub(crate) enum Content {
    Text(String),
    /// Bytes that need this parser.
    Encoded(Job, Vec<u8>),
}

pub(crate) fn identify(mut bytes: Vec<u8>) -> Result<Content, ReadError> {
    if let Some(compression) = Compression::detect(&bytes) {
        let counter = ByteCounter::default();
        let unpacked =
            counter.read_unpacked(compression.decompress(counter.wrap_source(bytes.as_slice()))?)?;
        bytes = unpacked;
    }
    if is_parquet(&bytes) {
        return Err(ReadError::ParquetAsDocument);
    }
    if let Some(job) = detect_by_signature(&bytes) {
        return Ok(Content::Encoded(job, bytes));
    }
    let text = decode_plain_text(bytes)?;
    let job = detect_by_signature(text.trim_start().as_bytes())
        .filter(|job| matches!(job, Job::Office | Job::Mail));
    Ok(match job.map_or_else(|| detect_by_markup(&text), |job| Ok(Some(job)))? {
        Some(job) => Content::Encoded(job, text.trim_start().into()),
        None => Content::Text(text),
    })
}

pub(crate) fn decode_plain_text(bytes: Vec<u8>) -> Result<String, ReadError> {
    // tar has the latest signature, at byte 257.
    let head = bytes[..bytes.len().min(512)].to_vec();
    // An uncompressed image may have few control codes.
    let has_image_signature = || head.contains(&0) && infer::is_image(&head);
    match encoding::decode_lossy(bytes) {
        text if text.is_empty() => Err(ReadError::Empty),
        text if is_binary(&text) || has_image_signature() || head.get(257..263) == Some(b"ustar\0") => {
            Err(create_unsupported_error(&head))
        }
        text => Ok(encoding::validate_text(text)?),
    }
}

/// Converts a text file from `encoding` to UTF-8 with a byte order mark, so that no encoding is inferred for it. The
/// file's own mark takes precedence, and a file of a binary format is unchanged.
pub fn transcode(bytes: Vec<u8>, encoding: &'static Encoding) -> Vec<u8> {
    let is_binary_format =
        Compression::detect(&bytes).is_some() || is_parquet(&bytes) || detect_by_signature(&bytes).is_some();
    if is_binary_format || Encoding::for_bom(&bytes).is_some() {
        return bytes;
    }
    ["\u{FEFF}", &encoding.decode_without_bom_handling(&bytes).0].concat().into_bytes()
}

/// The parser for a format that has a signature.
pub(crate) fn detect_by_signature(bytes: &[u8]) -> Option<Job> {
    // Servers may prepend bytes to a PDF's header, but a text may also quote the header.
    let (head, tail) = (&bytes[..bytes.len().min(1024)], &bytes[bytes.len().saturating_sub(1024)..]);
    let is_complete_pdf = || tail.trim_ascii_end().ends_with(b"%%EOF");
    match memmem::find(head, b"%PDF-") {
        _ if is_container(bytes) || bytes.starts_with(RTF) => Some(Job::Office),
        _ if is_supported_image(bytes) => Some(Job::Image),
        _ if bytes.starts_with(TNEF) => Some(Job::Tnef),
        _ if mailbox::is_message(mailbox::strip_emlx_frame(bytes)) => Some(Job::Mail),
        Some(index) if index == 0 || is_complete_pdf() => Some(Job::Pdf),
        _ => None,
    }
}

/// The formats that Tesseract reads. It would interpret any other input as a list of paths to open.
fn is_supported_image(bytes: &[u8]) -> bool {
    let starts: [&[u8]; 7] = [
        b"\x89PNG\r\n\x1A\n",
        b"\xFF\xD8\xFF",
        b"II*\0",
        b"MM\0*",
        b"GIF87a",
        b"GIF89a",
        b"\0\0\0\x0CjP  \r\n\x87\n",
    ];
    let is_bitmap = bytes.starts_with(b"BM") && matches!(bytes.get(14..18), Some([12..=124, 0, 0, 0]));
    let is_webp = bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP");
    let is_netpbm =
        matches!(bytes, [b'P', b'4'..=b'6', b'\n', b'#' | b'1'..=b'9', ..]) && str::from_utf8(bytes).is_err();
    bytes.len() >= 12
        && (is_bitmap || is_webp || is_netpbm || starts.iter().any(|start| bytes.starts_with(start)))
}

/// Text may have NUL padding or a few control codes. Binary data has them throughout.
pub(crate) fn is_binary(text: &str) -> bool {
    // Backspaces and escapes are how terminals show bold and colour.
    let is_code = |byte: &u8| matches!(byte, 0..=7 | 0x0E..=0x1A);
    let bytes = text.as_bytes();
    let runs = bytes.windows(2).filter(|pair| is_code(&pair[0]) & !is_code(&pair[1])).count();
    runs > 2 + bytes.len() / 100 || bytes.iter().all(is_code)
}

/// The error for binary data that starts with `head`.
fn create_unsupported_error(head: &[u8]) -> ReadError {
    let archives = ["zip", "tar", "rar", "7z", "gz", "bz2", "xz", "zst", "lz4", "cab"];
    match infer::get(head) {
        Some(kind) if kind.matcher_type() == MatcherType::Image => {
            ReadError::UnsupportedImage(kind.extension())
        }
        Some(kind) if archives.contains(&kind.extension()) => ParseError::Archive.into(),
        Some(kind) if kind.matcher_type() == MatcherType::Audio => ReadError::UnsupportedDocument("audio"),
        Some(kind) if kind.matcher_type() == MatcherType::Video => ReadError::UnsupportedDocument("video"),
        _ => ReadError::Binary,
    }
}

/// The parser for a text that is written in a markup language.
pub(super) fn detect_by_markup(text: &str) -> Result<Option<Job>, ReadError> {
    let text = text.trim_start();
    let head = text[..text.floor_char_boundary(HEAD_BYTES)].to_ascii_lowercase();
    let is_office_xml = head.contains("<?mso-application") || head.contains("<office:document ");
    match head.as_str() {
        // Their markup and encoded images would outweigh the text.
        head if head.starts_with("<?xml") && is_office_xml => {
            Err(ReadError::UnsupportedDocument("Office XML"))
        }
        head if starts_with_json(head) => Ok(Some(Job::Json)),
        head if is_xml(head, text) => Ok(Some(Job::Xml)),
        head if !head.contains("<html") && is_markdown(head) => Ok(Some(Job::Markdown)),
        head if is_html(head) => Ok(Some(Job::Html)),
        _ => Ok(None),
    }
}

/// The parser returns a text unchanged if it is not JSON after all.
pub(crate) fn starts_with_json(head: &str) -> bool {
    let start: String = head.split_whitespace().flat_map(str::chars).take(3).collect();
    ["{\"", "{}", "[{\"", "[{}", "[\""].iter().any(|prefix| start.starts_with(prefix))
}

fn is_xml(head: &str, text: &str) -> bool {
    // DocBook has an `article`, but only XHTML has both a declaration and HTML in it.
    let is_declared = head.starts_with("<?xml") && !head.contains("<html");
    let Some(root) = find_root_name(head).filter(|root| !(root.is_empty() || is_html(head))) else {
        return is_declared;
    };
    let last = text.trim_end().strip_suffix('>').and_then(|text| text.rsplit_once("</"));
    is_declared || is_feed(head) || last.is_some_and(|(_, name)| name.eq_ignore_ascii_case(root))
}

pub(crate) fn is_feed(head: &str) -> bool {
    find_root_name(head.trim_start())
        .is_some_and(|root| ["rss", "feed", "rdf:rdf"].iter().any(|name| root.eq_ignore_ascii_case(name)))
}

fn is_html_tag(name: &str) -> bool {
    HTML_TAGS.split_whitespace().any(|tag| tag == name)
}

/// The name of the first element.
fn find_root_name(head: &str) -> Option<&str> {
    let mut remaining = head;
    // A doctype's internal subset is in brackets, and holds further declarations.
    while let Some((_, end)) = [("<!--", "-->"), ("<?", ">"), ("<!", ">"), ("]", ">"), ("%", ";")]
        .iter()
        .find(|(start, _)| remaining.starts_with(start) && (start.starts_with('<') || remaining != head))
    {
        remaining = remaining.split_once(end).map_or("<html", |(_, after)| after.trim_start());
    }
    remaining.strip_prefix('<').and_then(|tag| tag.split([' ', '\t', '\r', '\n', '>', '/']).next())
}

fn is_html(head: &str) -> bool {
    let starts_with_tag = head.starts_with("<!doctype html") || find_root_name(head).is_some_and(is_html_tag);
    // A server's warning or another line may precede the page.
    starts_with_tag || (head.contains("<html") && (head.contains("<head") || head.contains("<body")))
}

/// Markdown with none of these markers reads correctly as plain text.
fn is_markdown(head: &str) -> bool {
    let is_heading = |line: &str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let has_front_matter = head.starts_with("---") && head.lines().any(is_heading);
    let has_link = head.contains("](http") || (head.contains("![") && head.contains("]("));
    is_heading(head) || has_front_matter || has_link || head.contains("\n```")
}
