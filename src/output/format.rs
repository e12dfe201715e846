//! The file formats of results.

use textral_common::error_codes;

use crate::rows::Format;

/// A table's file format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = UnknownFormat, parse_err_fn = UnknownFormat::new)]
#[non_exhaustive]
pub enum TableFormat {
    /// Comma-separated values.
    Csv,
    /// Tab-separated values.
    Tsv,
    /// One JSON object on each line.
    Jsonl,
    /// One JSON array.
    Json,
    /// An Excel workbook. It needs the `writers` feature.
    Xlsx,
    /// Apache Parquet. It needs the `writers` feature.
    Parquet,
}

/// An extension names no [`TableFormat`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not an output format: use csv, tsv, jsonl, json, xlsx or parquet")]
pub struct UnknownFormat(String);

impl UnknownFormat {
    fn new(extension: &str) -> Self {
        Self(extension.to_owned())
    }
}

impl TableFormat {
    /// The format of a row's lists: arrays for programs, and one cell each for a spreadsheet.
    pub fn cells(self) -> Format {
        match self {
            Self::Csv | Self::Tsv | Self::Xlsx => Format::Csv,
            Self::Jsonl | Self::Json | Self::Parquet => Format::Jsonl,
        }
    }
}

error_codes!(UnknownFormat {
    Self(format) => "unknown_output_format" { format: format },
});
