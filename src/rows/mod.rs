//! Results as rows, shared by the command line, the server and Python.

mod answer;
mod cells;
mod classifying;
mod evaluation;
mod similarity;
mod summary;

#[cfg(feature = "web")]
pub(crate) use answer::create_error_row;
pub use answer::{
    Answer, Details, as_cells, error_row, list_cell, passage_list, passages, start_of, with_warning,
};
pub use cells::{BYTE_ORDER_MARK, Format, Record, Row, csv_cell, row};
pub use classifying::{Classifying, RowFilter};
pub use evaluation::Evaluating;
pub use similarity::{
    CompareError, CompareRequest, CompareResult, KeywordRequest, SearchRequest, Tags, WordFiles, idf_warning,
};
pub use summary::{basis_note, build_warnings, format_numbered_ids_warning, summary};
