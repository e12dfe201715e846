//! Writes the rows of classified entries as a table, and counts them.

use std::io;

use textral_readers::Entry;

use super::writer::TableWriter;
use crate::rows::{Record, Row};

/// What a [`ResultWriter`] has seen.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ResultCounts {
    /// The number of entries.
    pub document_count: usize,
    /// The number of rows that were not filtered out.
    pub row_count: usize,
    /// The number of entries that could not be read.
    pub unreadable_count: usize,
    /// The error of the first of those.
    pub first_error: Option<String>,
}

impl ResultCounts {
    /// Whether no entry could be read. The output file should then not be committed.
    pub fn is_all_unreadable(&self) -> bool {
        self.unreadable_count == self.document_count
    }
}

/// Writes each entry's row beside the entry's own cells.
pub struct ResultWriter<'a> {
    table: TableWriter<'a>,
    counts: ResultCounts,
}

impl<'a> ResultWriter<'a> {
    /// `table` has the [columns](crate::rows::Classifying::columns) of the rows.
    pub fn new(table: TableWriter<'a>) -> Self {
        Self { table, counts: ResultCounts::default() }
    }

    /// Takes the cells out of `batch`. `rows` has an item for each entry: `None` if it is filtered out.
    pub fn write_batch(&mut self, batch: &mut [Entry], rows: Vec<Option<Row>>) -> io::Result<()> {
        let counts = &mut self.counts;
        counts.document_count += batch.len();
        counts.row_count += rows.iter().flatten().count();
        for error in batch.iter().filter_map(|entry| entry.document.as_ref().err()) {
            counts.unreadable_count += 1;
            counts.first_error.get_or_insert_with(|| error.to_string());
        }
        let records =
            batch.iter_mut().zip(rows).map(|(entry, fields)| Record { cells: entry.cells.take(), fields });
        self.table.write(records.collect())
    }

    /// The counts so far.
    pub fn get_counts(&self) -> &ResultCounts {
        &self.counts
    }

    /// Writes the end of the table.
    pub fn finish(self) -> io::Result<()> {
        self.table.finish()
    }
}
