//! The values that the readers return: entries, errors and limits.

mod arrow_row;
mod cells;
mod error;
mod limits;
mod record;

pub use arrow_row::ArrowRow;
#[cfg(feature = "parsers")]
pub(crate) use cells::format_duration;
pub use cells::{Cell, CellKind, Cells, Column, parse_duration};
pub use error::{ParseError, ReadError, Unreadable};
pub use limits::{MAX_DOCUMENT_BYTES, MAX_PAGES, MAX_ROW_CELLS, MAX_SCANNED_PAGES, MAX_WORKER_BYTES};
pub use record::{Entry, Extraction, Origin};
