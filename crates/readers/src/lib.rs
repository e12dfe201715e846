//! Reads files, directories, tables and standard input as documents.

mod entry;
mod format;
mod input;
#[cfg(feature = "parsers")]
mod parser;
mod table;
mod worker;

pub use entry::{
    ArrowRow, Cell, CellKind, Cells, Column, Entry, Extraction, MAX_DOCUMENT_BYTES, MAX_PAGES, MAX_ROW_CELLS,
    MAX_SCANNED_PAGES, MAX_WORKER_BYTES, Origin, ParseError, ReadError, Unreadable, parse_duration,
};
pub use format::{Compression, DecodingReader, decode, escape_formula, sanitize_json, transcode};
pub use input::{
    FileId, InputGuard, Inputs, UNREADABLE_DIRECTORY, encode_file_name, is_standard_input, overlapped,
    parse_directory_label, sanitize_file_name,
};
pub use table::{Columns, OUTPUT_PREFIX, are_one_hot_vectors};
pub use worker::{Reader, Workers, read_plain_text, read_text, serve_as_worker};
