//! CSV and TSV tables.

use super::header::{HEADER_SEARCH_ROWS, Header, find_named_header};
use super::lines::Lines;
use super::options::Options;
use super::quoting::Records;
use super::record::Record;
use super::rows::{Row, Rows, take_sample};
use crate::entry::{Entry, ReadError};
use crate::format::is_known_name;

/// The cell separator. A table of one column has none, and its texts may contain any.
#[derive(Clone, Copy)]
pub(crate) struct Separator(Option<char>);

impl Separator {
    /// The separator that finds the best header in `head`. Unless `is_table`, the rows must also have equal widths, or
    /// prose such as "pictures, text, sound" would match.
    pub fn detect(head: &str, options: &Options, is_table: bool) -> Option<Self> {
        let candidates = ['|', ';', ',', '\t'].into_iter().map(|separator| {
            let records = Records::new(Lines::new(head.as_bytes()), Some(separator));
            let rows: Vec<_> = records.take(2 * HEADER_SEARCH_ROWS).map_while(Result::ok).collect();
            let Some((index, named)) = find_named_header(options, &Vec::from_iter(&rows)) else {
                let (consistent_count, has_header) = measure_consistency(&rows);
                let is_consistent =
                    has_header || 5 * consistent_count >= 4 * rows.len().saturating_sub(1).max(1);
                // A request for labels or columns implies a table, and prose has no tab in every line.
                let expects_table = options.expects_labels || options.keeps_columns;
                let is_probable_table = is_consistent
                    && consistent_count > 1
                    && expects_table
                    && (separator == '\t' || has_header);
                return (
                    (0, usize::from(is_consistent) * (consistent_count + usize::from(has_header))),
                    Self(Some(separator).filter(|_| is_consistent)),
                    is_probable_table,
                );
            };
            let (width, data_rows) = (rows[index].cells.len(), &rows[index + 1..]);
            let is_aligned =
                2 * data_rows.iter().filter(|row| row.cells.len() == width).count() > data_rows.len();
            let is_probable_table =
                is_aligned && (named > 1 || !options.text.is_empty() || (index == 0 && width > 1));
            ((named, width), Self(Some(separator).filter(|_| width > 1)), is_probable_table)
        });
        let (_, separator, is_probable_table) = candidates.max_by_key(|&(rank, ..)| rank)?;
        (is_table || is_probable_table).then_some(separator)
    }
}

/// The number of rows with the most frequent width above one, and whether the first of them has a conventional column
/// name.
fn measure_consistency(rows: &[Record]) -> (usize, bool) {
    let consistent_count =
        |row: &Record| rows.iter().filter(|other| other.cells.len() == row.cells.len()).count();
    let first = rows.iter().rev().filter(|row| row.cells.len() > 1).max_by_key(|row| consistent_count(row));
    let is_name =
        |cell: &String| !cell.trim().contains(' ') && cell.chars().count() <= 20 && is_known_name(cell);
    first.map_or((0, false), |row| {
        (
            consistent_count(row),
            row.cells.iter().any(is_name) && 2 * consistent_count(row) >= rows.len().min(8),
        )
    })
}

pub(super) fn read_rows(
    name: String,
    lines: impl Iterator<Item = Result<String, ReadError>> + 'static,
    separator: Separator,
    options: &Options,
) -> Result<Rows, ReadError> {
    let mut records = Records::new(lines, separator.0);
    let first = take_sample(&mut records, |record| record.as_ref().map_or(0, Record::count_bytes));
    let readable = Vec::from_iter(first.iter().flatten());
    let (mut header, preamble_count) = Header::find(&name, options, &readable)?;
    header.normalises_line_ends = records.has_carriage_returns;
    let start = preamble_count.checked_sub(1).map_or(0, |last| readable[last].row_number);
    let rows = first.into_iter().chain(records).filter_map(move |record| {
        let location = |row_number: u64| (row_number > start).then(|| format!("{name}:{row_number}"));
        let (location, mut row) = match record {
            Ok(row) => (location(row.row_number)?, row),
            Err((row_number, cause)) => {
                return Some(Entry::from_error(location(row_number)?, cause));
            }
        };
        let (cells, columns) = (row.cells.len(), header.columns.len());
        if header.selection.text.iter().min().is_none_or(|&index| index < cells)
            && (columns..cells).all(|index| row.get_value(index).is_none())
        {
            return header.create_entry(location, row);
        }
        // Excess cells are joined into the last column, so that the output row loses nothing.
        if cells > columns {
            let remaining = row.cells.split_off(columns - 1).join(&String::from_iter(separator.0));
            row.cells.push(remaining);
        }
        Some(Entry {
            cells: header.create_cells(row),
            ..Entry::from_error(location, ReadError::Ragged { cells, columns })
        })
    });
    Ok(Box::new(rows.map(Row::Read)))
}
