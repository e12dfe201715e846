//! Cells to rows, with a merged cell's value in each of its rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use calamine::Data;

use super::output::{CHUNK_BYTES, Send, send_chunk};
use super::text::create_damaged_error;
use crate::entry::{CellKind, ParseError, format_duration, parse_duration};
use crate::format::SheetRow;

/// Excel's own limit. A damaged cell reference may name any column.
const MAX_COLUMNS: usize = 16_384;
const SECONDS_PER_DAY: f64 = 86_400.0;

/// A cell's kind and text, unless it is empty.
fn convert_value(value: &Data) -> Option<(CellKind, String)> {
    Some(match value {
        Data::Empty => return None,
        Data::DateTime(moment) if moment.is_datetime() => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            let fraction = if milli > 0 { format!(".{milli:03}") } else { String::new() };
            let (date, time) = (
                format!("{year}-{month:02}-{day:02}"),
                format!("{hour:02}:{minute:02}:{second:02}{fraction}"),
            );
            let text = match moment.as_f64() {
                0.0..1.0 => time,
                _ if time == "00:00:00" => date,
                _ => format!("{date} {time}"),
            };
            (CellKind::Date, text)
        }
        Data::DateTime(span) => (CellKind::Duration, format_seconds(span.as_f64() * SECONDS_PER_DAY)),
        Data::DurationIso(text) => parse_iso_duration(text)
            .map_or((CellKind::Text, text.clone()), |seconds| (CellKind::Duration, format_seconds(seconds))),
        Data::DateTimeIso(text) => (CellKind::Date, text.clone()),
        Data::Error(error) => (CellKind::Error, error.to_string()),
        Data::Float(number) if number.is_finite() => (CellKind::Json, number.to_string()),
        Data::Int(_) | Data::Bool(_) => (CellKind::Json, value.to_string()),
        other => (CellKind::Text, other.to_string()),
    })
}

/// A spreadsheet's durations have a resolution of a millisecond.
fn format_seconds(seconds: f64) -> String {
    format_duration(i128::from((1e3 * seconds).round() as i64) * 1_000_000)
}

/// The seconds in an ODS cell such as `PT26H30M00S`.
fn parse_iso_duration(text: &str) -> Option<f64> {
    parse_duration(&text.replacen("PT", "", 1).strip_suffix('S')?.replace(['H', 'M'], ":"))
        .filter(|_| text.contains('M'))
}

/// A range of merged cells. Each of its rows gets the value of the first cell.
pub(super) struct MergedRange {
    pub rows: Range<u64>,
    pub columns: Range<usize>,
}

/// Takes cells in row order, and sends the completed rows.
pub(super) struct Rows<'a> {
    send: Send<'a>,
    sheet: String,
    current: Option<SheetRow>,
    rows: Vec<SheetRow>,
    bytes: usize,
    /// The merged ranges that have not started, in reverse order.
    pending_ranges: Vec<MergedRange>,
    /// The active merged ranges, by their first column.
    open: BTreeMap<usize, (MergedRange, CellKind, String)>,
}

impl<'a> Rows<'a> {
    pub fn new(send: Send<'a>) -> Self {
        let (sheet, open) = Default::default();
        Self { send, sheet, current: None, rows: Vec::new(), bytes: 0, pending_ranges: Vec::new(), open }
    }

    pub fn start_sheet(&mut self, name: &str, mut merged: Vec<MergedRange>) -> Result<(), ParseError> {
        self.end_row()?;
        merged.retain(|merged| merged.rows.end > merged.rows.start + 1);
        merged.sort_by_key(|merged| Reverse((merged.rows.start, merged.columns.start)));
        (self.sheet, self.pending_ranges, self.open) = (name.to_owned(), merged, BTreeMap::new());
        Ok(())
    }

    /// Sends one row with no cells, which stands for the sheet.
    pub fn write_hidden_sheet(&mut self, name: &str) -> Result<(), ParseError> {
        self.end_row()?;
        self.rows.push(SheetRow { sheet: name.to_owned(), number: 0, cells: Vec::new() });
        Ok(())
    }

    /// Adds a merged range that starts at the next cell.
    pub fn merge(&mut self, merged: MergedRange) {
        self.pending_ranges.push(merged);
    }

    /// The first column from `column` on that no merged range covers.
    pub fn find_free_column(&self, row: u64, mut column: usize) -> usize {
        while let Some((merged, ..)) =
            self.open.get(&column).filter(|(merged, ..)| merged.rows.contains(&row))
        {
            column = merged.columns.end;
        }
        column
    }

    pub fn write_cell(&mut self, row: u64, column: usize, value: &Data) -> Result<(), ParseError> {
        let Some((kind, text)) = convert_value(value) else { return Ok(()) };
        if column >= MAX_COLUMNS {
            return Err(create_damaged_error("a cell's coordinates are out of range"));
        }
        if self.current.as_ref().is_some_and(|current| current.number != row + 1) {
            self.end_row()?;
        }
        let start = |merged: &MergedRange| (merged.rows.start, merged.columns.start);
        while let Some(merged) = self.pending_ranges.pop_if(|merged| start(merged) <= (row, column)) {
            if start(&merged) == (row, column) {
                self.open.insert(column, (merged, kind, text.clone()));
            }
        }
        let new = || SheetRow { sheet: self.sheet.clone(), number: row + 1, cells: Vec::new() };
        set(self.current.get_or_insert_with(new), column, kind, text);
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), ParseError> {
        let Some(mut row) = self.current.take() else { return Ok(()) };
        for (&column, (merged, kind, text)) in &self.open {
            if merged.rows.contains(&(row.number - 1)) {
                set(&mut row, column, *kind, text.clone());
            }
        }
        self.open.retain(|_, (merged, ..)| merged.rows.end > row.number);
        self.bytes += row.cells.iter().map(|(.., text)| text.len() + size_of::<String>()).sum::<usize>();
        self.rows.push(row);
        if self.bytes >= CHUNK_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), ParseError> {
        self.bytes = 0;
        send_chunk(
            serde_json::to_string(&std::mem::take(&mut self.rows)).map_err(create_damaged_error)?,
            self.send,
        )
    }

    pub fn finish(mut self) -> Result<(), ParseError> {
        self.end_row().and_then(|()| self.flush())
    }
}

fn set(SheetRow { cells, .. }: &mut SheetRow, column: usize, kind: CellKind, text: String) {
    match cells.binary_search_by_key(&column, |(column, ..)| *column) {
        Ok(index) => cells[index] = (column, kind, text),
        Err(index) => cells.insert(index, (column, kind, text)),
    }
}
