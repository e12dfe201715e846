//! Maildir++: each mail folder has its messages in `cur` and `new`, and the other folders are hidden directories.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

const MESSAGE_DIRECTORIES: [&str; 2] = ["cur", "new"];

pub(super) fn is_maildir(directory: &Path) -> bool {
    let is_hidden = directory.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    directory.join("cur").is_dir()
        && (is_hidden || directory.join("tmp").is_dir() || directory.join("new").is_dir())
}

/// Whether a Maildir's entry at `path` has messages, unlike `tmp` and the mail server's indices.
pub(super) fn has_messages(path: &Path) -> bool {
    MESSAGE_DIRECTORIES.iter().any(|name| path.ends_with(name)) || is_maildir(path)
}

/// The name of the mail folder in a Maildir's subdirectory. The inbox has none.
pub(super) fn parse_folder_name(directory_name: &str) -> Option<String> {
    let name =
        Some(directory_name).filter(|name| !MESSAGE_DIRECTORIES.contains(name))?.trim_start_matches('.');
    Some(decode_imap_utf7(name).unwrap_or_else(|| name.to_owned()))
}

/// RFC 3501 writes other characters than ASCII as `&`, their UTF-16 in Base64, and `-`.
fn decode_imap_utf7(name: &str) -> Option<String> {
    let mut parts = name.split('&');
    let mut decoded = parts.next()?.to_owned();
    for part in parts {
        let (encoded, literal) = part.split_once('-')?;
        let bytes = BASE64_STANDARD_NO_PAD.decode(encoded.replace(',', "/")).ok()?;
        let characters = encoding_rs::UTF_16BE.decode_without_bom_handling_and_without_replacement(&bytes)?;
        decoded.extend([if encoded.is_empty() { "&" } else { &characters }, literal]);
    }
    Some(decoded)
}
