//! Tables whose rows a parser gives as JSON lines: JSON arrays and feeds.

use std::iter;
use std::sync::Arc;

use super::jsonl::{self, Line};
use super::options::Options;
use super::rows::Rows;
use crate::entry::{ArrowRow, ParseError, ReadError};
use crate::format::Job;
use crate::worker::Reader;

/// Returns `None` for a file that is one document: a notebook, or a single object with no clear text field.
pub(crate) fn read_record_rows(
    name: &str,
    job: Job,
    bytes: Vec<u8>,
    reader: &Reader,
    options: &Options,
) -> Result<Option<Rows>, ReadError> {
    let mut chunks = reader.parse(job, bytes)?;
    let Some(first) = chunks.next().transpose()? else { return Ok(None) };
    let mut chunks = chunks.peekable();
    let is_single_record = first.lines().nth(1).is_none() && chunks.peek().is_none();
    let has_objects = first.lines().any(|line| line.starts_with('{'));
    // A feed has no labels to guess.
    let options =
        Options { expects_labels: options.expects_labels && job != Job::FeedItems, ..options.clone() };
    match jsonl::read_rows(
        name,
        split_chunks(name, iter::once(Ok(first)).chain(chunks), false),
        &options,
        None,
    ) {
        Err(ReadError::UnclearColumn { role: "text", .. }) if is_single_record => Ok(None),
        rows => Ok(Some(rows?).filter(|_| has_objects)),
    }
}

/// The lines of `chunks`, each with its `name:number`. With `has_arrow_batches`, a chunk's first line is the
/// [`ArrowRow::batch`] of the others.
pub(super) fn split_chunks<P: Iterator<Item = Result<String, ParseError>>>(
    name: &str,
    chunks: P,
    has_arrow_batches: bool,
) -> impl Iterator<Item = Line> + use<P> {
    let lines = chunks.flat_map(move |chunk| match chunk {
        Ok(chunk) => {
            let mut lines = chunk.lines();
            let batch = has_arrow_batches.then(|| Arc::<str>::from(lines.next().unwrap_or_default()));
            lines
                .enumerate()
                .map(|(index, line)| {
                    (Ok(line.to_owned()), batch.clone().map(|batch| ArrowRow { batch, index }))
                })
                .collect()
        }
        Err(failure) => vec![(Err(failure.into()), None)],
    });
    let name = name.to_owned();
    lines.zip(1_u64..).map(move |((json, arrow_row), record_number)| Line {
        location: format!("{name}:{record_number}"),
        json,
        arrow_row,
    })
}
