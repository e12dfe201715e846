//! Parquet tables.

use std::path::PathBuf;
use std::sync::Arc;

use super::exports::iter_label_context_columns;
use super::options::Options;
use super::rows::Rows;
use super::{jsonl, records};
use crate::entry::{Column, ParseError, ReadError};
use crate::format::{ColumnSelection, Job, ParquetFileRequest};
use crate::worker::Reader;

/// A Parquet file is read from its end, so a pipe's must be held in memory.
pub(crate) enum Source {
    /// A canonical path.
    File(PathBuf),
    Bytes(Vec<u8>),
}

pub(crate) fn read_parquet_rows(
    name: String,
    source: Source,
    reader: &Reader,
    options: &Options,
) -> Result<Rows, ReadError> {
    let keeps_columns = options.keeps_columns;
    let mut chunks = match source {
        Source::File(path) => {
            let request = ParquetFileRequest { path: path.into(), selection: select_columns(options) };
            reader.parse(
                Job::ParquetFile { keeps_columns },
                serde_json::to_vec(&request).map_err(std::io::Error::from)?,
            )?
        }
        Source::Bytes(bytes) => reader.parse(Job::Parquet { keeps_columns }, bytes)?,
    };
    let columns: Vec<Column> = serde_json::from_str(&chunks.next().ok_or(ReadError::Empty)??)
        .map_err(|error| ParseError::Crashed(error.to_string()))?;
    jsonl::read_rows(
        &name,
        records::split_chunks(&name, chunks, keeps_columns),
        options,
        Some(Arc::from(columns)),
    )
}

/// The named columns are enough, unless one is to be guessed or all are to be kept.
fn select_columns(options: &Options) -> Option<ColumnSelection> {
    let [_, label, id] = options.get_names();
    let label = (options.expects_labels || options.label.is_some()).then_some(label);
    let required = options.iter_text_names().chain(label).chain(options.id.is_some().then_some(id));
    let names = options.iter_text_names().chain(options.get_names()).map(str::to_owned);
    let names = names.chain(iter_label_context_columns().map(str::to_owned)).collect();
    (!options.keeps_columns)
        .then(|| ColumnSelection { names, required: required.map(str::to_owned).collect() })
}
