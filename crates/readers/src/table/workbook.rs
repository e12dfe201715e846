//! Spreadsheets: the rows of every sheet that has a text column.

use std::collections::VecDeque;
use std::iter::{self, Peekable};
use std::sync::Arc;

use super::header::{HEADER_SEARCH_ROWS, Header, create_no_header_error, find_named_header};
use super::options::Options;
use super::record::Record;
use super::rows::{Row, Rows, take_sample};
use crate::entry::{Entry, ParseError, ReadError};
use crate::format::{Job, SheetRow, is_named};
use crate::worker::Reader;

type SheetRows = Peekable<Box<dyn Iterator<Item = Result<SheetRow, ParseError>>>>;

/// The rows that this parser finds, if the file is a workbook.
pub(crate) fn read_workbook_rows(
    name: String,
    job: Job,
    bytes: Vec<u8>,
    reader: &Reader,
    options: &Arc<Options>,
) -> Result<Option<Rows>, ReadError> {
    let Some(rows) = read_sheet_rows(reader, job, bytes.clone())? else { return Ok(None) };
    // An invoice also has a "description", so no column is guessed in a directory.
    let (options, reparse_input) =
        (options.clone(), (!options.is_in_directory).then(|| (reader.clone(), job, bytes)));
    Ok(Some(Box::new(Workbook {
        name,
        rows,
        options,
        reparse_input,
        table: None,
        tables: 0,
        largest: None,
        inferred: None,
        skipped: Vec::new(),
    })))
}

fn read_sheet_rows(reader: &Reader, job: Job, bytes: Vec<u8>) -> Result<Option<SheetRows>, ReadError> {
    let mut chunks = reader.parse(job, bytes)?;
    let Some(first) = chunks.next().transpose()? else { return Ok(None) };
    let rows = iter::once(Ok(first)).chain(chunks).flat_map(|chunk| {
        let parse = |chunk: String| {
            serde_json::from_str(&chunk).map_err(|error| ParseError::Crashed(error.to_string()))
        };
        match chunk.and_then(parse) {
            Ok(rows) => Vec::<SheetRow>::into_iter(rows).map(Ok).collect(),
            Err(failure) => vec![Err(failure)],
        }
    });
    Ok(Some((Box::new(rows) as Box<dyn Iterator<Item = _>>).peekable()))
}

struct Workbook {
    name: String,
    rows: SheetRows,
    options: Arc<Options>,
    /// The inputs for a second pass, if no sheet names its text column.
    reparse_input: Option<(Reader, Job, Vec<u8>)>,
    table: Option<Table>,
    tables: usize,
    /// The largest skipped sheet: its row count, its name and its first rows.
    largest: Option<(usize, String, VecDeque<Record>)>,
    /// That sheet and its guessed text columns. Other sheets are read only if they have those too, which excludes
    /// sheets of notes.
    inferred: Option<(String, Vec<String>)>,
    /// Each sheet that was not read, with the cause.
    skipped: Vec<String>,
}

/// The sheet that is being read.
struct Table {
    sheet: String,
    /// The prefix of a row's default ID.
    prefix: String,
    header: Header,
    /// Rows that the header search has buffered.
    first: VecDeque<Record>,
}

impl Workbook {
    fn next_in(rows: &mut SheetRows, sheet: &str) -> Option<Record> {
        let sheet_rows =
            iter::from_fn(|| rows.next_if(|row| row.as_ref().is_ok_and(|row| row.sheet == sheet))?.ok());
        sheet_rows.map(Record::from_sheet_row).find(|row| row.count_non_empty() > 0)
    }

    /// Makes the sheet the current table, or skips it.
    fn start_sheet(&mut self, sheet: String) -> Result<(), ReadError> {
        let is_hidden =
            self.rows.peek().is_some_and(|row| row.as_ref().is_ok_and(|row| row.cells.is_empty()));
        let mut records = iter::from_fn(|| Self::next_in(&mut self.rows, &sheet));
        let mut first =
            VecDeque::from(take_sample(&mut records.by_ref().map(Record::into_dense), Record::count_bytes));
        let is_table = match &self.inferred {
            Some((largest, names)) => {
                let has_names = |row: &Record| {
                    !names.is_empty()
                        && names.iter().all(|name| row.cells.iter().any(|cell| is_named(cell, name)))
                };
                *largest == sheet || first.iter().take(HEADER_SEARCH_ROWS).any(has_names)
            }
            None => find_named_header(&self.options, &Vec::from_iter(&first)).is_some(),
        };
        if !is_table {
            let size = first.len() + records.count();
            self.skipped.push(format!("{sheet:?} ({})", if is_hidden { "hidden" } else { "no text column" }));
            if size > self.largest.as_ref().map_or(0, |(largest, ..)| *largest) {
                self.largest = Some((size, sheet, first));
            }
            return Ok(());
        }
        self.tables += 1;
        let prefix = if self.tables == 1 { self.name.clone() } else { format!("{}:{sheet}", self.name) };
        let header =
            Header::extract(&prefix, &self.options, &mut first).inspect_err(|_| records.for_each(drop))?;
        self.table = Some(Table { sheet, prefix, header, first });
        Ok(())
    }

    /// Restarts with a guessed header, and returns whether there is anything to read.
    fn restart(&mut self) -> Result<bool, ReadError> {
        let (Some((reader, job, bytes)), Some((_, sheet, mut first))) =
            (self.reparse_input.take(), self.largest.take())
        else {
            return Ok(false);
        };
        let silent_options = Options { listener: None, ..Options::clone(&self.options) };
        let selection = Header::extract(&self.name, &silent_options, &mut first)?.selection;
        self.inferred =
            Some((sheet, selection.text.iter().map(|&index| selection.names[index].clone()).collect()));
        self.skipped.clear();
        Ok(read_sheet_rows(&reader, job, bytes)?.map(|rows| self.rows = rows).is_some())
    }
}

impl Iterator for Workbook {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let cause = loop {
            if let Some(Table { sheet, prefix, header, first }) = &mut self.table {
                while let Some(row) = first.pop_front().or_else(|| Self::next_in(&mut self.rows, sheet)) {
                    if let Some(entry) = header.create_entry(format!("{prefix}:{}", row.row_number), row) {
                        return Some(Row::Read(entry));
                    }
                }
            }
            self.table = None;
            let started = match self.rows.peek() {
                Some(Ok(row)) => {
                    let sheet = row.sheet.clone();
                    self.start_sheet(sheet)
                }
                Some(Err(_)) => {
                    self.reparse_input = None;
                    Err(self.rows.next()?.err()?.into())
                }
                None if self.tables > 0 => {
                    if let skipped @ [_, ..] = &std::mem::take(&mut self.skipped)[..] {
                        self.options.report_note(format!(
                            "warning: {}: skipped the sheets {}",
                            self.name,
                            skipped.join(", ")
                        ));
                    }
                    return None;
                }
                None if self.options.is_in_directory => {
                    Err(create_no_header_error(&self.options, &self.largest.take()?.2))
                }
                None => match self.restart() {
                    Ok(false) => return None,
                    outcome => outcome.map(drop),
                },
            };
            if let Err(cause) = started {
                break cause;
            }
        };
        Some(Row::Read(Entry::from_error(self.name.clone(), cause)))
    }
}
