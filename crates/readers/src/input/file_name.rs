//! Portable file names, and labels as directory names and back.

use std::ffi::OsStr;

use percent_encoding::percent_decode_str;
use textral_common::{BACKGROUND_LABEL, clean_label};
use xxhash_rust::xxh3::xxh3_64;

/// The directory for documents that could not be read.
pub const UNREADABLE_DIRECTORY: &str = "_unreadable";
const MAX_SYSTEM_NAME_BYTES: usize = 255;
/// Leaves space for a copy number and an extension.
const MAX_NAME_BYTES: usize = 200;
const MAX_EXTENSION_BYTES: usize = 16;

/// The label of the documents in a directory. It reverses [`encode_file_name`], so a sorted directory can be
/// added to its library.
pub fn parse_directory_label(name: &str) -> Option<String> {
    if name.eq_ignore_ascii_case(UNREADABLE_DIRECTORY) {
        return None;
    }
    let decoded =
        percent_decode_str(name).decode_utf8().ok().filter(|decoded| encode_file_name(decoded) == name);
    clean_label(decoded.as_deref().unwrap_or(name))
}

/// Encodes a label or ID as one portable, non-hidden file name. Invalid characters are percent-encoded, so distinct
/// names stay distinct.
pub fn encode_file_name(name: &str) -> String {
    let is_reserved =
        name.starts_with('.') || [BACKGROUND_LABEL, UNREADABLE_DIRECTORY].contains(&get_stem(name).as_str());
    let is_escape =
        |rest: &[u8]| matches!(rest, [b'%', a, b, ..] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit());
    let escaped =
        escape_file_name(name, |offset| offset == 0 && is_reserved || is_escape(&name.as_bytes()[offset..]));
    shorten_file_name(escaped, name, "")
}

/// A file's own name, unchanged if it is valid on Linux, macOS and Windows. Otherwise its invalid characters are
/// percent-encoded, and it is shortened before its extension.
pub fn sanitize_file_name(name: &str) -> String {
    let escaped = escape_file_name(name, |_| name == "..");
    if (1..=MAX_SYSTEM_NAME_BYTES).contains(&escaped.len()) {
        return escaped;
    }
    let extension = escaped.rfind('.').map(|offset| escaped[offset..].to_owned());
    shorten_file_name(
        escaped,
        name,
        &extension.filter(|extension| extension.len() <= MAX_EXTENSION_BYTES).unwrap_or_default(),
    )
}

/// The part before the first dot, in lower case.
fn get_stem(name: &str) -> String {
    name.split('.').next().unwrap_or(name).to_ascii_lowercase()
}

/// Percent-encodes what Windows forbids, and the ASCII characters at the offsets where `must_escape` is true.
fn escape_file_name(name: &str, must_escape: impl Fn(usize) -> bool) -> String {
    let is_device = matches!(
        get_stem(name).trim_end().as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    let mut escaped = String::new();
    for (offset, c) in name.char_indices() {
        let is_invalid = c.is_ascii_control()
            || r#"/\:*?"<>|"#.contains(c)
            || offset == 0 && is_device
            || offset + 1 == name.len() && matches!(c, '.' | ' ');
        if is_invalid || must_escape(offset) {
            escaped.push_str(&format!("%{:02X}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// A shortened name ends with the hash of `original`, and then `extension`.
fn shorten_file_name(mut name: String, original: &str, extension: &str) -> String {
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        let ending = format!("~{:016x}{extension}", xxh3_64(original.as_bytes()));
        name.truncate(name.floor_char_boundary(MAX_NAME_BYTES - ending.len()));
        name.push_str(&ending);
    }
    name
}

/// A path or file name as text. Bytes that are not UTF-8 become escapes, so that two such names,
/// as from an archive made in GBK, stay different.
pub(super) fn decode_file_name(name: impl AsRef<OsStr>) -> String {
    let chunks = name.as_ref().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
