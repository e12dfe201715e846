//! CSV, TSV and JSON.

use std::io::{self, Write};

use rayon::prelude::*;
use textral_readers::{Cells, escape_formula};

use super::layout::{Layout, MappedRow, Sink};
use crate::rows::{BYTE_ORDER_MARK, Record, Row, csv_cell};

const ROWS_PER_TASK: usize = 128;

pub(super) struct Delimited<W> {
    output: W,
    separator: u8,
    has_started: bool,
}

impl<W> Delimited<W> {
    pub fn new(output: W, separator: u8) -> Self {
        Self { output, separator, has_started: false }
    }
}

impl<W: Write + Send> Sink for Delimited<W> {
    fn write(&mut self, layout: &Layout, rows: &[MappedRow]) -> io::Result<()> {
        let separator = self.separator;
        let writer = || csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        let bytes = |writer: csv::Writer<Vec<u8>>| writer.into_inner().map_err(|error| error.into_error());
        if !std::mem::replace(&mut self.has_started, true) {
            let mut header = writer();
            header.write_record(layout.iter_header().map(|name| escape_formula(name).into_owned()))?;
            write!(self.output, "{BYTE_ORDER_MARK}")?;
            self.output.write_all(&bytes(header)?)?;
        }
        let chunks = rows.par_chunks(ROWS_PER_TASK).map(|rows| {
            let mut lines = writer();
            for row in rows {
                for cell in layout.list_cells(row) {
                    lines.write_field(escape_formula(cell.map_or("", |cell| &cell.text)).as_bytes())?;
                }
                lines.write_record(layout.fields.iter().map(|(name, _)| csv_cell(row.fields.get(name))))?;
            }
            bytes(lines)
        });
        chunks.collect::<Vec<_>>().into_iter().try_for_each(|chunk| self.output.write_all(&chunk?))?;
        self.output.flush()
    }

    fn finish(mut self: Box<Self>, layout: &Layout) -> io::Result<()> {
        self.write(layout, &[])
    }
}

pub(super) struct Json<W> {
    output: W,
    is_array: bool,
    has_started: bool,
}

impl<W> Json<W> {
    pub fn new(output: W, is_array: bool) -> Self {
        Self { output, is_array, has_started: false }
    }
}

/// Appends the row as a JSON object.
pub(super) fn serialize_row(
    layout: &Layout,
    row: &MappedRow,
    output: &mut Vec<u8>,
) -> serde_json::Result<()> {
    if layout.input_columns.is_empty() {
        return serde_json::to_writer(output, &row.fields);
    }
    output.push(b'{');
    let start = output.len();
    let key = |output: &mut Vec<u8>, name: &str| {
        output.extend((output.len() > start).then_some(b','));
        serde_json::to_writer(&mut *output, name).map(|()| output.push(b':'))
    };
    for (index, cell) in &row.cells {
        key(output, &layout.input_columns[*index].key)?;
        cell.write_json(output);
    }
    for (display_name, value) in
        layout.fields.iter().filter_map(|(name, display_name)| Some((display_name, row.fields.get(name)?)))
    {
        key(output, display_name)?;
        serde_json::to_writer(&mut *output, value)?;
    }
    output.push(b'}');
    Ok(())
}

impl<W: Write + Send> Sink for Json<W> {
    fn write(&mut self, layout: &Layout, rows: &[MappedRow]) -> io::Result<()> {
        let (is_array, has_started) = (self.is_array, self.has_started);
        let chunks = rows.par_chunks(ROWS_PER_TASK).enumerate().map(|(chunk_index, rows)| {
            let mut lines = Vec::new();
            for (index, row) in rows.iter().enumerate() {
                let is_first = !has_started && chunk_index + index == 0;
                lines.extend(if is_first { b"[\n" } else { b",\n" }.iter().filter(|_| is_array));
                serialize_row(layout, row, &mut lines)?;
                lines.extend((!is_array).then_some(b'\n'));
            }
            Ok(lines)
        });
        let chunks: serde_json::Result<Vec<_>> = chunks.collect();
        self.has_started |= !rows.is_empty();
        self.output.write_all(&chunks?.concat())?;
        self.output.flush()
    }

    fn finish(mut self: Box<Self>, _: &Layout) -> io::Result<()> {
        if self.is_array {
            self.output.write_all(if self.has_started { b"\n]\n" } else { b"[]\n" })?;
        }
        self.output.flush()
    }

    fn accepts_late_columns(&self) -> bool {
        true
    }
}

/// A row's own cells as one JSON object, with the names that JSON output gives them.
pub fn cells_as_json(cells: Cells) -> String {
    let mut layout = Layout::new(Vec::new());
    let row = layout.map_record(Record { cells: Some(cells), fields: Some(Row::new()) }).ok().flatten();
    let mut json = Vec::new();
    match row.map(|row| serialize_row(&layout, &row, &mut json)) {
        Some(Ok(())) => String::from_utf8_lossy(&json).into_owned(),
        _ => "{}".to_owned(),
    }
}
