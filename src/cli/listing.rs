//! Printing several rows for each document.

use rayon::prelude::*;
use textral_common::Document;
use textral_core::Progress;
use textral_readers::Unreadable;

use super::error::{CliError, Completion};
use super::output::RowPrinter;
use super::progress_bar::StatusBar;
use crate::console::print_message;
use crate::rows::Row;

/// Each query may have a row for every document of a library.
const BATCH_DOCUMENT_COUNT: usize = 64;

pub type Batch = Vec<Result<Document, Unreadable>>;

/// `empty_warning` is printed for a document that has no rows.
pub fn print_rows(
    batches: impl Iterator<Item = Batch>,
    mut rows: RowPrinter,
    empty_warning: &str,
    create_rows: impl Fn(&Result<Document, Unreadable>) -> Vec<Row> + Sync,
) -> Result<Completion, CliError> {
    let (bar, mut errors) = (StatusBar::with_counter("Reading"), 0);
    for batch in batches {
        for documents in batch.chunks(BATCH_DOCUMENT_COUNT) {
            let document_rows: Vec<Vec<Row>> = documents.par_iter().map(&create_rows).collect();
            for (document, _) in documents.iter().zip(&document_rows).filter(|(_, rows)| rows.is_empty()) {
                document
                    .iter()
                    .for_each(|document| bar.warn(format_args!("{}: {empty_warning}", document.id)));
            }
            let document_rows: Vec<Row> = document_rows.into_iter().flatten().collect();
            errors += document_rows.iter().filter(|row| row.contains_key("error")).count();
            bar.suspend(|| rows.print(document_rows))?;
            bar.advance(documents.len());
        }
    }
    drop(bar);
    rows.finish()?;
    if errors == 0 {
        return Ok(Completion::Complete);
    }
    print_message(format_args!("error: {errors} of the documents got no answer: their rows say why"));
    Ok(Completion::SomeDocumentsFailed)
}
