//! The original cells of a table's rows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::arrow_row::ArrowRow;

/// A spreadsheet shows this many digits of a number.
const MAX_DECIMAL_DIGITS: usize = 15;

/// The original cells of a table's row.
#[derive(Debug, Clone)]
pub struct Cells {
    #[doc(hidden)]
    pub columns: Arc<[Column]>,
    /// A short row has fewer than there are columns.
    #[doc(hidden)]
    pub values: Vec<Cell>,
    /// Whether every row of its file has these columns, each with one type.
    #[doc(hidden)]
    pub is_regular: bool,
    /// The same values in their own types, if the row is from a Parquet file.
    #[doc(hidden)]
    pub arrow_row: Option<ArrowRow>,
}

impl Cells {
    /// Whether the row has a cell in a column called `name`, in any letter case.
    pub fn has_column(&self, name: &str) -> bool {
        self.columns
            .iter()
            .take(self.values.len())
            .any(|column| column.name.trim().eq_ignore_ascii_case(name))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// The Arrow type that a Parquet file gives it.
    pub stored_type: Option<String>,
    /// The kind of the values that JSON has as strings.
    #[serde(default)]
    pub string_kind: CellKind,
    /// The names of the class indices in a Hugging Face dataset.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub class_names: Vec<String>,
}

impl Column {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// A value as its source text, so that no digit is lost.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cell {
    pub kind: CellKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum CellKind {
    #[default]
    Text,
    /// Any JSON value but a string.
    Json,
    /// A day, a time or both, as in ISO 8601.
    Date,
    /// Hours, minutes and seconds, such as `26:30:00`.
    Duration,
    /// A spreadsheet's error value, such as `#DIV/0!`.
    Error,
}

impl Cell {
    pub(crate) fn create_null() -> Self {
        Self { kind: CellKind::Json, text: "null".into() }
    }

    pub fn is_null(&self) -> bool {
        self.kind == CellKind::Json && self.text == "null"
    }

    /// Its number, unless a float would lose a digit of it.
    pub fn to_exact_float(&self) -> Option<f64> {
        let number = self
            .text
            .parse::<f64>()
            .ok()
            .filter(|number| self.kind == CellKind::Json && number.is_finite())?;
        let list_digits = |text: &str| {
            let digits = String::from_iter(
                text.split(['e', 'E']).take(1).flat_map(|mantissa| mantissa.matches(char::is_numeric)),
            );
            digits.trim_matches('0').to_owned()
        };
        // A long whole number is more likely an ID than a float.
        let is_exact = match self.text.contains(['.', 'e', 'E']) {
            true => list_digits(&self.text) == list_digits(&format!("{number:e}")),
            false => self.text.trim_start_matches('-').len() <= MAX_DECIMAL_DIGITS,
        };
        is_exact.then_some(number)
    }

    pub fn write_json(&self, output: &mut Vec<u8>) {
        match self.kind {
            CellKind::Json => output.extend(self.text.as_bytes()),
            _ => serde_json::to_writer(output, &self.text).expect("a string always serialises"),
        }
    }
}

/// The text of a [`CellKind::Duration`].
#[cfg(feature = "parsers")]
pub(crate) fn format_duration(nanoseconds: i128) -> String {
    let (sign, magnitude) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
    let (seconds, fraction) = (magnitude / 1_000_000_000, format!(".{:09}", magnitude % 1_000_000_000));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The seconds in the text of a [`CellKind::Duration`].
pub fn parse_duration(text: &str) -> Option<f64> {
    let (sign, magnitude) = text.strip_prefix('-').map_or((1.0, text), |magnitude| (-1.0, magnitude));
    Some(
        sign * magnitude
            .split(':')
            .try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?))?,
    )
}
