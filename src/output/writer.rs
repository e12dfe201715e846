//! Writes rows in any of the formats.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::format::TableFormat;
use super::layout::{Layout, MappedRow, Sink};
use super::spool::Spool;
use crate::rows::Record;

/// Streams rows in constant memory.
///
/// A header needs all the columns. If later rows may add more, as in JSONL or a second table, the rows are spooled to a
/// temporary file until the end.
pub struct TableWriter<'a> {
    sink: Box<dyn Sink + 'a>,
    layout: Layout,
    has_one_input: bool,
    temporary_directory: PathBuf,
    spool: Option<Spool>,
}

impl<'a> TableWriter<'a> {
    /// `fields` are the names that the rows may have, in order. `has_one_input` is true if all rows with cells come
    /// from one file. Temporary files go into `temporary_directory`.
    pub fn new(
        output: impl Write + Send + 'a,
        format: TableFormat,
        fields: Vec<String>,
        has_one_input: bool,
        temporary_directory: &Path,
    ) -> io::Result<Self> {
        let sink: Box<dyn Sink + 'a> = match format {
            TableFormat::Csv => Box::new(super::text::Delimited::new(output, b',')),
            TableFormat::Tsv => Box::new(super::text::Delimited::new(output, b'\t')),
            TableFormat::Jsonl | TableFormat::Json => {
                Box::new(super::text::Json::new(output, format == TableFormat::Json))
            }
            #[cfg(feature = "writers")]
            TableFormat::Xlsx => Box::new(super::xlsx::Xlsx::new(output, temporary_directory)?),
            #[cfg(feature = "writers")]
            TableFormat::Parquet => Box::new(super::parquet::Parquet::new(output)),
            #[cfg(not(feature = "writers"))]
            _ => return Err(io::Error::other("this format needs textral's `writers` feature")),
        };
        Ok(Self::with_sink(sink, fields, has_one_input, temporary_directory))
    }

    pub(crate) fn with_sink(
        sink: Box<dyn Sink + 'a>,
        fields: Vec<String>,
        has_one_input: bool,
        temporary_directory: &Path,
    ) -> Self {
        Self {
            sink,
            layout: Layout::new(fields),
            has_one_input,
            temporary_directory: temporary_directory.to_owned(),
            spool: None,
        }
    }

    /// Adds rows.
    pub fn write(&mut self, records: Vec<Record>) -> io::Result<()> {
        if !self.layout.is_frozen() && self.spool.is_none() {
            let is_regular =
                records.iter().filter_map(|record| record.cells.as_ref()).all(|cells| cells.is_regular);
            if !(self.has_one_input && (is_regular || self.sink.accepts_late_columns())) {
                self.spool = Some(Spool::create(&self.temporary_directory)?);
            }
        }
        let rows = records.into_iter().filter_map(|record| self.layout.map_record(record).transpose());
        let mut rows: Vec<MappedRow> = rows.collect::<io::Result<_>>()?;
        let Some(spool) = &mut self.spool else {
            self.layout.freeze();
            return self.sink.write(&self.layout, &rows);
        };
        if !self.sink.reads_arrow_rows() {
            rows.iter_mut().for_each(|row| row.arrow_row = None);
        }
        spool.write_rows(rows)
    }

    /// Writes the remaining rows and the end of the table.
    pub fn finish(mut self) -> io::Result<()> {
        self.layout.freeze();
        if let Some(spool) = self.spool {
            spool.read_rows(|rows| self.sink.write(&self.layout, rows))?;
        }
        self.sink.finish(&self.layout)
    }
}
