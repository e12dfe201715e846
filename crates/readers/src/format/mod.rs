//! Detection and decoding of file formats.

mod column_names;
mod compression;
mod detection;
mod encoding;
mod formula;
mod html_fragment;
mod job;
mod json_fields;
mod json_sanitizer;
mod mailbox;

pub(crate) use column_names::{
    LABEL_NAMES, count_words, has_known_suffix, is_known_name, is_named, is_text_name,
};
pub(crate) use compression::ByteCounter;
pub use compression::Compression;
pub use detection::transcode;
pub(crate) use detection::{
    Content, decode_plain_text, detect_by_signature, identify, is_binary, is_container, is_feed, is_parquet,
    starts_with_json,
};
pub(crate) use encoding::decode_lossy;
pub use encoding::{DecodingReader, decode};
pub use formula::escape_formula;
pub(crate) use formula::unescape_formula;
pub(crate) use html_fragment::strip_html;
pub(crate) use job::{ColumnSelection, Job, Message, ParquetFileRequest, Request, SheetRow};
pub(crate) use json_fields::{Fields, parse_scalar, to_cell, to_text};
pub use json_sanitizer::sanitize_json;
pub(crate) use mailbox::{is_mailbox, split_messages};
#[cfg(feature = "parsers")]
pub(crate) use {
    compression::check_expansion,
    detection::OLE,
    html_fragment::is_block_element,
    mailbox::{is_message, strip_emlx_frame},
};
