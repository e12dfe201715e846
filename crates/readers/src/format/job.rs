//! The requests and messages between a reader and a parser.

use serde::{Deserialize, Serialize};

use crate::entry::{CellKind, ParseError};

/// Selects a parser and its output.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Job {
    Pdf,
    /// The text of an RTF file, or of a zip or OLE container.
    Office,
    Html,
    Markdown,
    Xml,
    Json,
    Mail,
    /// Outlook's `winmail.dat`.
    Tnef,
    Image,
    /// A workbook's rows, with a JSON array of [`SheetRow`] in each chunk. Other files give no chunk.
    Sheets,
    /// A Parquet table. The first chunk has its columns as JSON, and the others have JSON lines. With `keeps_columns`, a
    /// line with their Arrow batch precedes those of each chunk.
    Parquet {
        keeps_columns: bool,
    },
    /// Like `Parquet`, for a file that may exceed a worker's memory. The bytes are a [`ParquetFileRequest`].
    ParquetFile {
        keeps_columns: bool,
    },
    /// The rows of a web page's tables, as for [`Self::Sheets`].
    HtmlTables,
    /// The records of a JSON file, as JSON lines. A file that is one document gives no chunk.
    JsonRecords,
    /// The items of an RSS or Atom feed, as JSON lines.
    FeedItems,
}

/// A job and its options.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Request {
    pub job: Job,
    pub uses_ocr: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ParquetFileRequest {
    /// Canonical, since a path such as `/dev/stdin` means another file in the worker.
    pub path: std::ffi::OsString,
    /// With none, all columns are read.
    pub selection: Option<ColumnSelection>,
}

/// Only the columns with these `names` are read, if the table has all the `required` ones.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ColumnSelection {
    pub names: Vec<String>,
    pub required: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Message {
    /// A heartbeat, which resets the timeout.
    Heartbeat,
    /// OCR starts on a page, which has a longer timeout.
    Scanning,
    Chunk(String),
    /// A part of the file could not be read. The message names the part and the cause.
    Omission(String),
    Done(Result<(), ParseError>),
}

/// A workbook's row that is not empty. A hidden sheet has one row, with no cells.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SheetRow {
    pub sheet: String,
    /// The row number, from 1.
    pub number: u64,
    /// Only the cells that have a value, each with its column's index, in that order.
    pub cells: Vec<(usize, CellKind, String)>,
}
