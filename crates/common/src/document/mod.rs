//! A document, its label, and the characters of its text.

mod han;
mod radicals;

use unicode_normalization::UnicodeNormalization;

pub use han::{UNIFIED_HAN, is_han};
pub use radicals::{convert_radical, is_radical, replace_radicals};

/// One text, with its ID and label.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    /// A file's path as walked, or a row's `id`, which defaults to `file:row`.
    pub id: String,
    /// The name of its directory, or a row's `label`.
    pub label: Option<String>,
    /// The text.
    pub text: String,
}

/// Trims a label and converts it to NFC, since macOS decomposes directory names. `None` if it is blank.
pub fn clean_label(label: &str) -> Option<String> {
    let label = label.trim();
    (!label.is_empty()).then(|| if label.is_ascii() { label.to_owned() } else { label.nfc().collect() })
}

/// The label of a document that belongs to no domain, and the directory for the verdict none.
pub const BACKGROUND_LABEL: &str = "_none";

/// The file extensions of the supported compression formats.
pub const COMPRESSION_EXTENSIONS: [&str; 4] = [".gz", ".zst", ".zstd", ".xz"];

/// A lowercase file `name` without its last extension, if that is a compression format's.
pub fn strip_compression_extension(name: &str) -> &str {
    COMPRESSION_EXTENSIONS.iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}
