//! Why a document could not be read.

use std::io;

use serde::{Deserialize, Serialize};
use textral_common::{ErrorCode, ErrorReport, error_codes};

use super::limits::{MAX_DOCUMENT_BYTES, MAX_PAGES, MAX_ROW_CELLS, MAX_SCANNED_PAGES, MAX_WORKER_BYTES};

/// A document that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{location}: {cause}")]
pub struct Unreadable {
    /// The ID that the document would have had.
    pub id: String,
    /// The file, or `file:row`.
    pub location: String,
    /// The cause.
    pub cause: ReadError,
}

impl Unreadable {
    pub(crate) fn from_location(location: String, cause: impl Into<ReadError>) -> Self {
        Self { id: location.clone(), location, cause: cause.into() }
    }

    /// The report for its row, which names the location only if that differs from the ID.
    #[doc(hidden)]
    pub fn to_row_report(&self) -> ErrorReport {
        if self.id == self.location { self.cause.to_report() } else { self.to_report() }
    }

    /// The message of that report.
    pub fn reason(&self) -> String {
        self.to_row_report().message
    }
}

/// Why a file or a row could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// An I/O operation failed.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// There are no bytes, or no rows.
    #[error("the file is empty")]
    Empty,
    /// A directory has no documents.
    #[error("the directory holds no documents")]
    EmptyDirectory,
    /// A directory holds a pipe, socket or device.
    #[error("expected a regular file, found a directory or device")]
    NotAFile,
    /// The size, compressed or not, is over [`MAX_DOCUMENT_BYTES`].
    #[error("the document is too large: it is over the limit of {} MiB", MAX_DOCUMENT_BYTES >> 20)]
    TooLarge,
    /// The bytes are no text in any encoding.
    #[error("the file holds binary data, not text (or UTF-16 without its byte order mark)")]
    Binary,
    /// The file is an image, and OCR is off.
    #[error("the file is an image, not a supported document while OCR is off")]
    Image,
    /// The file is an image in the named format, which Tesseract does not read.
    #[error("the file is an image in the {0} format, which is not supported: save it as PNG or JPEG")]
    UnsupportedImage(&'static str),
    /// A row is in another encoding than its table, or damaged.
    #[error("the row is not valid UTF-8: save the table as UTF-8")]
    NotUtf8,
    /// The file is in the named format.
    #[error("{0} files are not supported: textral reads PDF, Word, ODT, RTF, HTML, mail and text")]
    UnsupportedDocument(&'static str),
    /// The file is a table in the named format.
    #[error("{0} tables are not supported: use CSV, or JSONL with one JSON object on each line")]
    UnsupportedTable(&'static str),
    /// A format's parser gave no text.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// A row is no JSON object.
    #[error("the line is not one JSON object: {0}")]
    Json(String),
    /// A row has no text.
    #[error("the row has no \"text\" field that holds a string: name another with --text-column")]
    NoText,
    /// A row lacks this field, which was named explicitly.
    #[error("the row has no {0:?} field that holds a string or a number")]
    NoField(String),
    /// A table's header lacks a column.
    #[error(
        "the table has no {name:?} column, only {found:?}: name one with --{role}-column, or add a header row"
    )]
    NoColumn {
        /// `text`, `label` or `id`.
        role: &'static str,
        /// The expected name.
        name: String,
        /// The table's column names.
        found: Vec<String>,
    },
    /// No column has the default name, and the guess is ambiguous.
    #[error(
        "the table has no {role:?} column, and it is not clear which of {found:?} holds the {role}s: name one with --{role}-column"
    )]
    UnclearColumn {
        /// `text` or `label`.
        role: &'static str,
        /// The table's column names.
        found: Vec<String>,
    },
    /// The column that was guessed to hold the labels has none of the library's domains.
    #[error(
        "the table has no \"label\" column, and none of the values {values:?} in {column:?} is a domain of the library: \
         name one with --label-column"
    )]
    UnrelatedLabels {
        /// The column's name.
        column: String,
        /// Some of its values.
        values: Vec<String>,
    },
    /// This column holds one-hot vectors, whose positions have no names.
    #[error(
        "the column {0:?} holds vectors of 0 and 1, which name no domain: \
         put the domains' names in it, or give each domain a column of 0 and 1 under its name"
    )]
    OneHotLabels(String),
    /// A table has IDs and labels alone, and this row's ID leads to no text.
    #[error(
        "the table has no text column, and the ID is neither a stored document's nor a file's path: name a column with --text-column"
    )]
    UnresolvedId,
    /// A row has more cells than [`MAX_ROW_CELLS`].
    #[error("the row has more cells than the limit of {MAX_ROW_CELLS}")]
    TooManyCells,
    /// A Parquet file is in a directory, or compressed.
    #[error("the file is a Parquet table, not one document: name it as an input of its own")]
    ParquetAsDocument,
    /// Several columns have this name.
    #[error("the table has more than one {0:?} column: rename one")]
    RepeatedColumn(String),
    /// A table has a header and nothing under it.
    #[error("the table is empty below its header")]
    NoRows,
    /// A row's cell count differs from the header's.
    #[error(
        "the row has {cells} cells and the header has {columns}: \
         put quotes around a text that holds a separator or a line break"
    )]
    Ragged {
        /// The number in the row.
        cells: usize,
        /// The number in the header.
        columns: usize,
    },
}

#[cfg(feature = "parsers")]
impl ReadError {
    /// Whether the file has no text to read, so that skipping it loses nothing.
    pub(crate) fn means_no_text(&self) -> bool {
        matches!(
            self,
            Self::Empty
                | Self::UnsupportedDocument("audio" | "video")
                | Self::Parse(ParseError::Blank | ParseError::NothingRecognised)
        )
    }
}

/// Why a parser gave no text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ParseError {
    /// The pages are images, with at most a watermark or page numbers as text.
    #[error("the PDF is a scan with no text layer, so it needs OCR")]
    Scan,
    /// The file needs OCR, and Tesseract or its data for a language is missing.
    #[error("{need}, and {missing} is not installed: run `{command}`")]
    NoTesseract {
        /// Why the file needs it.
        need: String,
        /// What is missing.
        missing: String,
        /// The command that installs it.
        command: String,
    },
    /// Tesseract failed, with this message.
    #[error("OCR could not read the image, which may be damaged or too large ({0})")]
    Ocr(String),
    /// OCR found nothing that it could read.
    #[error("the file is an image or a scan in which OCR found no text")]
    NothingRecognised,
    /// More pages than [`MAX_SCANNED_PAGES`] need OCR.
    #[error("the file has more scanned pages than the limit of {MAX_SCANNED_PAGES}: split it")]
    TooManyScans,
    /// Its nesting depth is over this limit.
    #[error("the document is nested deeper than the limit of {0} levels")]
    TooDeep(usize),
    /// No encoding decodes most of the bytes.
    #[error("the text's encoding is unknown, or much of it is damaged: save it as UTF-8")]
    UnknownEncoding,
    /// Most glyphs have no Unicode mapping.
    #[error("the PDF's fonts have no Unicode map, so it needs OCR")]
    NoUnicode,
    /// Opening it takes a password.
    #[error("the file is password-protected: save a copy without the password")]
    Password,
    /// The PDF is truncated or corrupt.
    #[error("the PDF is damaged or incomplete")]
    DamagedPdf,
    /// The file is truncated or corrupt.
    #[error("the document is damaged or incomplete ({0})")]
    Damaged(String),
    /// The file is in the named variant of its format.
    #[error("{0} files are not supported: save a copy as DOCX or PDF")]
    Unsupported(String),
    /// The file is an archive.
    #[error("the file is an archive, not a supported document: unpack it first")]
    Archive,
    /// The file is well formed, and has nothing to read.
    #[error("the document has no text: if it holds only pictures, run OCR on them first")]
    Blank,
    /// A PDF has this many pages, over [`MAX_PAGES`].
    #[error("the PDF has {0} pages, over the limit of {MAX_PAGES}")]
    TooManyPages(usize),
    /// The decompressed content is over a limit.
    #[error("the document is over a limit on its unpacked size ({0})")]
    UnpacksTooLarge(String),
    /// The parser was stopped after this many seconds.
    #[error("reading the file took longer than the time limit of {0} s: it may be damaged")]
    TimeLimit(u64),
    /// The parser needed more than [`MAX_WORKER_BYTES`], or than the system would give.
    #[error("the file is too large to unpack: it needs more memory than is free, or than the limit of {} GiB", MAX_WORKER_BYTES >> 30)]
    OutOfMemory,
    /// The file needs a parser, and the crate was built without them.
    #[error("this format needs textral's `readers` feature")]
    NoReaders,
    /// The parser panicked, ran out of stack or was killed.
    #[error("the file's parser crashed ({0}): the file may be damaged")]
    Crashed(String),
}

error_codes!(ReadError {
    Self::Io(error) => error,
    Self::Empty => "empty_file",
    Self::EmptyDirectory => "empty_directory",
    Self::NotAFile => "not_a_file",
    Self::TooLarge => "document_too_large" { max_bytes: MAX_DOCUMENT_BYTES },
    Self::Binary => "binary_file",
    Self::Image => "ocr_disabled",
    Self::UnsupportedImage(format) => "unsupported_image" { format: format },
    Self::NotUtf8 => "invalid_utf8",
    Self::UnsupportedDocument(format) | Self::UnsupportedTable(format) => "unsupported_format" { format: format },
    Self::Parse(error) => error,
    Self::Json(cause) => "invalid_json_line" { cause: cause },
    Self::NoText => "missing_field" { field: "text" },
    Self::NoField(field) => "missing_field" { field: field },
    Self::NoColumn { role, name, found } => "missing_column" { role: role, column: name, columns: found },
    Self::UnclearColumn { role, found } => "ambiguous_column" { role: role, columns: found },
    Self::UnrelatedLabels { column, values } => "unrelated_labels" { column: column, values: values },
    Self::OneHotLabels(column) => "one_hot_labels" { column: column },
    Self::UnresolvedId => "unresolved_id",
    Self::TooManyCells => "too_many_cells" { max_count: MAX_ROW_CELLS },
    Self::ParquetAsDocument => "parquet_as_document",
    Self::RepeatedColumn(column) => "duplicate_column" { column: column },
    Self::NoRows => "empty_table",
    Self::Ragged { cells, columns } => "cell_count_mismatch" { cell_count: cells, column_count: columns },
});

error_codes!(ParseError {
    Self::Scan => "scanned_pdf",
    Self::NoTesseract { missing, command, .. } => "tesseract_missing" { missing: missing, command: command },
    Self::Ocr(cause) => "ocr_failed" { cause: cause },
    Self::NothingRecognised => "ocr_found_no_text",
    Self::TooManyScans => "too_many_scanned_pages" { max_count: MAX_SCANNED_PAGES },
    Self::TooDeep(depth) => "nesting_too_deep" { max_depth: depth },
    Self::UnknownEncoding => "unknown_encoding",
    Self::NoUnicode => "missing_unicode_map",
    Self::Password => "password_protected",
    Self::DamagedPdf => "damaged_pdf",
    Self::Damaged(cause) => "damaged_document" { cause: cause },
    Self::Unsupported(format) => "unsupported_format" { format: format },
    Self::Archive => "archive_file",
    Self::Blank => "no_text",
    Self::TooManyPages(count) => "too_many_pages" { count: count, max_count: MAX_PAGES },
    Self::UnpacksTooLarge(limit) => "decompressed_size_exceeded" { limit: limit },
    Self::TimeLimit(seconds) => "parser_timeout" { seconds: seconds },
    Self::OutOfMemory => "parser_out_of_memory" { max_bytes: MAX_WORKER_BYTES },
    Self::NoReaders => "readers_feature_missing",
    Self::Crashed(cause) => "parser_crashed" { cause: cause },
});

error_codes!(Unreadable {
    Self { cause, location, .. } => cause { location: location },
});
