//! Rows, and the formats that they are shown in.

use serde::Serialize;
use serde_json::{Map, Value};
use textral_readers::{Cells, escape_formula};

/// Excel needs it to read a CSV file as UTF-8.
pub const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// How rows are written out.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// Aligned columns, for reading
    Table,
    /// One JSON object on each line
    Jsonl,
    /// One JSON value: an object for one result, an array for rows
    Json,
    /// Comma-separated values, for a spreadsheet
    Csv,
}

impl Format {
    /// The columns that a table with an `error` column ends with. A terminal shows only the message.
    pub fn list_error_columns(self) -> &'static [&'static str] {
        match self {
            Self::Table => &[],
            Self::Csv => &["error_code"],
            Self::Json | Self::Jsonl => &["error_code", "error_parameters"],
        }
    }
}

/// One result's fields, in their order.
pub type Row = Map<String, Value>;

/// The fields of a struct, or of a `json!` object.
///
/// # Panics
/// If `fields` is any other kind of value.
pub fn row(fields: impl Serialize) -> Row {
    match serde_json::to_value(fields) {
        Ok(Value::Object(row)) => row,
        _ => unreachable!("rows are made from plain structs"),
    }
}

/// `zh 120, en 80`.
fn format_counts(counts: &Row) -> String {
    counts.iter().map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(", ")
}

/// A value as a CSV file should have it. Text that would start a formula gets a leading `'`.
pub fn csv_cell(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => escape_formula(text).into_owned(),
        Some(Value::Object(counts)) => format_counts(counts),
        Some(other) => other.to_string(),
    }
}

/// One row to write.
#[derive(Debug, Clone)]
pub struct Record {
    /// The input's own cells.
    pub cells: Option<Cells>,
    /// The fields that follow them. With `None` the row is omitted, and only its columns are registered.
    pub fields: Option<Row>,
}
