//! Tables, which give a document for each row.

mod delimited;
mod exports;
mod fasttext;
mod header;
mod inference;
mod json_row;
mod jsonl;
mod label_value;
mod layout;
mod lines;
mod options;
mod parquet;
mod quoting;
mod record;
mod records;
mod rows;
mod selection;
mod workbook;

pub use inference::OUTPUT_PREFIX;
pub(crate) use inference::is_classification_output;
pub(crate) use json_row::JsonRow;
pub use label_value::are_one_hot_vectors;
pub(crate) use label_value::{select_majority, split_labels};
pub(crate) use layout::{Kind, Layout};
pub use options::Columns;
pub(crate) use options::{Callback, Options};
pub(crate) use parquet::{Source, read_parquet_rows};
pub(crate) use records::read_record_rows;
pub(crate) use rows::{Row, Rows};
pub(crate) use workbook::read_workbook_rows;
