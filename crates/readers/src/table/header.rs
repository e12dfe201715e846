//! Finding a table's header, and making documents of the rows under it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use super::exports::ExportLayout;
use super::inference::{ColumnSample, has_digit};
use super::label_value::is_null_marker;
use super::options::Options;
use super::record::Record;
use super::selection::{Selection, create_no_column_error};
use crate::entry::{Cell, Cells, Column, Entry, ReadError};
use crate::format::{count_words, is_known_name, is_named};

/// The maximum number of non-empty rows above the header, such as titles and export details.
pub(super) const HEADER_SEARCH_ROWS: usize = 30;
/// A longer cell is more likely a text than a column's name.
const MAX_NAME_WORDS: f32 = 4.0;

/// The first row that names the text column and the most other expected columns: its index, and that count.
pub(super) fn find_named_header(options: &Options, rows: &[&Record]) -> Option<(usize, usize)> {
    let headers = rows.iter().take(HEADER_SEARCH_ROWS).enumerate().filter_map(|(index, row)| {
        let is_present = options.get_names().map(|name| row.cells.iter().any(|cell| is_named(cell, name)));
        let count = is_present.iter().filter(|&&is_present| is_present).count();
        (is_present[0] && !is_data_row(rows, index, count)).then_some((index, count))
    });
    headers.min_by_key(|&(_, count)| Reverse(count))
}

/// Whether the row at `index`, which has `name_count` of the expected names, only has them as values. Titles have fewer
/// cells than a header, so rows above it that are as wide are the table's own.
fn is_data_row(rows: &[&Record], index: usize, name_count: usize) -> bool {
    let row = rows[index];
    let earlier =
        Vec::from_iter(rows[..index].iter().filter(|other| other.count_non_empty() >= row.count_non_empty()));
    let is_value = |(column, cell): (usize, &String)| {
        count_words(cell) > MAX_NAME_WORDS
            || cell.trim().parse::<f64>().is_ok()
            || rows
                .iter()
                .any(|other| other.cells != row.cells && other.get_value(column) == Some(cell.trim()))
    };
    let has_header_above =
        || earlier.len() > 2 || earlier.iter().flat_map(|other| &other.cells).any(|cell| is_known_name(cell));
    !earlier.is_empty() && (row.iter_cells().any(is_value) || (name_count == 1 && has_header_above()))
}

fn sample_columns<'a>(names: &'a [String], rows: &[&'a Record]) -> Vec<ColumnSample<'a>> {
    let columns = names.iter().enumerate();
    columns
        .map(|(index, name)| {
            ColumnSample::new(name, rows.iter().filter_map(|row| row.get_value(index)), rows.len())
        })
        .collect()
}

/// The index of a header that has none of the expected names. Titles above it have fewer cells.
fn infer_header(rows: &[&Record]) -> Option<usize> {
    let widest = rows.iter().take(HEADER_SEARCH_ROWS).map(|row| row.count_non_empty()).max()?;
    let last = rows.iter().position(|row| row.count_non_empty() == widest)?;
    // The column of row numbers that pandas writes has no name.
    let candidates =
        (0..=last).filter(|&index| rows[index].count_non_empty() >= (widest - 1).max(widest.min(2)));
    let known = |index: usize| rows[index].cells.iter().filter(|cell| is_known_name(cell)).count();
    candidates
        .filter(|&index| is_header(rows[index], &rows[index + 1..]))
        .max_by_key(|&index| (known(index), rows[index].count_non_empty(), Reverse(index)))
}

/// Whether a row differs from those `below` it as a header does.
fn is_header(row: &Record, data_rows: &[&Record]) -> bool {
    let data_rows = Vec::from_iter(data_rows.iter().copied().filter(|other| other.cells != row.cells));
    let columns = sample_columns(&row.cells, &data_rows);
    let named = || columns.iter().filter(|column| !column.name.trim().is_empty());
    if named().any(|column| column.has(column.name)) {
        return false;
    }
    let has_numeric_column =
        named().filter(|column| column.is_numbered()).map(|column| !has_digit(column.name));
    let is_short_name = |text: &ColumnSample| {
        let length = count_words(text.name);
        2.0 * length < text.compute_mean_word_count()
            && (length <= 2.0 || named().any(ColumnSample::is_categorical))
            && !text.name.trim().ends_with(['.', '!', '。', '！'])
    };
    let find_longest_column =
        || named().max_by(|a, b| a.compute_mean_word_count().total_cmp(&b.compute_mean_word_count()));
    let has_known_name =
        |column: &ColumnSample| is_known_name(column.name) && count_words(column.name) <= 2.0;
    named().any(has_known_name)
        || has_numeric_column.max().unwrap_or_else(|| find_longest_column().is_some_and(is_short_name))
}

/// The error for a table that lacks the text column. `rows` are its first rows.
pub(super) fn create_no_header_error<'a>(
    options: &Options,
    rows: impl IntoIterator<Item = &'a Record>,
) -> ReadError {
    let widest = rows.into_iter().take(HEADER_SEARCH_ROWS).min_by_key(|row| Reverse(row.count_non_empty()));
    create_no_column_error(
        "text",
        options.get_names()[0],
        widest.iter().flat_map(|row| &row.cells).map(String::as_str),
    )
}

/// A survey's header: its index, the number of header rows below it, and the columns' names.
fn find_survey_header(rows: &[&Record]) -> Option<(usize, usize, Vec<String>)> {
    let mut candidates = rows.iter().take(HEADER_SEARCH_ROWS).enumerate();
    let (index, numeric_column) =
        candidates.find_map(|(index, row)| Some((index, ExportLayout::find_numeric_column(&row.cells)?)))?;
    let mut names = rows[index].cells.clone();
    let is_subheader = |row: &&&Record| {
        !row.get_value(numeric_column).is_some_and(|cell| cell.starts_with(|c: char| c.is_ascii_digit()))
    };
    let subheaders = Vec::from_iter(rows[index + 1..].iter().take(2).take_while(is_subheader));
    // A question with several answers has a column for each, and only the first has its name.
    for column in 1..names.len() {
        if let Some(answer) =
            subheaders.first().and_then(|row| row.get_value(column)).filter(|_| names[column].is_empty())
        {
            names[column] =
                if answer.starts_with("Other") { answer.to_owned() } else { names[column - 1].clone() };
        }
    }
    Some((index, subheaders.len(), names))
}

/// A table's columns, and their roles.
pub(super) struct Header {
    /// As the table has them. Without a header they are `column_1` and so on.
    pub columns: Arc<[Column]>,
    pub selection: Selection,
    /// Whether a line break in a cell is a CR or CRLF only because the file's own line ends are.
    pub normalises_line_ends: bool,
    keeps_columns: bool,
}

impl Header {
    /// Finds the header in a table's first rows. Also returns the index of the first data row.
    pub fn find(table: &str, options: &Options, rows: &[&Record]) -> Result<(Self, usize), ReadError> {
        let is_by_number =
            options.text.first().is_some_and(|name| name.to_lowercase().starts_with("column_"));
        let find_plain_header = || {
            let named = find_named_header(options, rows).map(|(index, _)| index);
            let index = named.or_else(|| infer_header(rows).filter(|_| !is_by_number))?;
            Some((index, 0, rows[index].cells.clone()))
        };
        let header = find_survey_header(rows).or_else(find_plain_header);
        if header.is_none() && !is_by_number && !options.text.is_empty() {
            return Err(create_no_header_error(options, rows.iter().copied()));
        }
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let header_index = header.as_ref().map(|&(index, ..)| index);
        let (names, mut first) = match header {
            Some((index, subheader_count, names)) => (names, index + 1 + subheader_count),
            None => (
                (1..=width).map(|column_number| format!("column_{column_number}")).collect(),
                rows.iter().position(|row| row.count_non_empty() > 1).unwrap_or(0),
            ),
        };
        let selection =
            Selection::new(table, options, &sample_columns(&names, &rows[first..]), header_index.is_some())?;
        // With no header, a row of one cell is a title unless that cell is in the text column.
        let is_text = |row: &Record| {
            row.cells.len() == width
                && selection
                    .text
                    .iter()
                    .any(|&column| row.get_value(column).is_some_and(|cell| cell != "sep="))
        };
        while header_index.is_none() && first > 0 && is_text(rows[first - 1]) {
            first -= 1;
        }
        if first > usize::from(header_index.is_some()) && first < rows.len() {
            options.report_note(format!(
                "{table}: the rows above row {} are titles or headers, and no documents",
                rows[first].row_number
            ));
        }
        let columns =
            header_index.map_or(&names, |index| &rows[index].cells).iter().map(Column::named).collect();
        Ok((
            Self { columns, selection, normalises_line_ends: false, keeps_columns: options.keeps_columns },
            first,
        ))
    }

    /// Like [`Self::find`], and removes the rows before the first data row.
    pub fn extract(table: &str, options: &Options, rows: &mut VecDeque<Record>) -> Result<Self, ReadError> {
        let (header, first) = Self::find(table, options, &Vec::from_iter(rows.iter()))?;
        rows.drain(..first);
        Ok(header)
    }

    /// Returns `None` for a repeated header, as in concatenated files.
    pub fn create_entry(&self, location: String, row: Record) -> Option<Entry> {
        let is_name = |(column, cell): (usize, &String)| {
            self.columns.get(column).is_some_and(|column| column.name == *cell)
        };
        let count_names = || self.columns.iter().filter(|column| !column.name.is_empty()).count();
        if row.iter_cells().all(is_name) && row.iter_cells().count() == count_names() {
            return None;
        }
        let texts = self.selection.text.iter().filter_map(|&index| row.get_value(index));
        let mut text =
            Vec::from_iter(texts.filter(|text| !(text.starts_with('(') && is_null_marker(text)))).join("\n");
        if self.normalises_line_ends && text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        let entry = self.selection.create_entry(location, text, |index| row.get_value(index).map(Cow::from));
        Some(Entry { cells: self.create_cells(row), ..entry })
    }

    /// The row's cells, if `keeps_columns` is set.
    pub fn create_cells(&self, row: Record) -> Option<Cells> {
        let Record { mut cells, kinds, .. } = self.keeps_columns.then(|| row.into_dense())?;
        // A workbook's row may be wider than its header, and its sheets may differ.
        let (is_regular, mut columns) = (kinds.is_empty(), self.columns.clone());
        if is_regular {
            cells.truncate(columns.len());
        } else if cells.len() > columns.len() {
            columns = columns
                .iter()
                .cloned()
                .chain(std::iter::repeat(Column::default()))
                .take(cells.len())
                .collect();
        }
        let values =
            cells.into_iter().enumerate().map(|(index, text)| match text.is_empty() && !is_regular {
                true => Cell::create_null(),
                false => Cell { kind: kinds.get(index).copied().unwrap_or_default(), text },
            });
        Some(Cells { columns, values: values.collect(), is_regular, arrow_row: None })
    }
}
