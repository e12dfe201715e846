//! Results on standard output, in each format.

use std::io::{self, Write};
use std::iter;

use rayon::prelude::*;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::console::escape_controls;
use crate::output::{Layout, MappedRow, Sink, TableFormat, TableWriter};
use crate::rows::{Format, Record, Row, csv_cell, row};

/// Limits the padding that one long cell causes.
const MAX_PADDED_WIDTH: usize = 60;
const COLUMN_GAP: usize = 2;

/// A writer to standard output. [`TableWriter::new`] describes the arguments.
pub fn create_printer(format: Format, fields: Vec<String>, has_one_input: bool) -> TableWriter<'static> {
    let scratch = std::env::temp_dir();
    let format = match format {
        Format::Table => {
            return TableWriter::with_sink(
                Box::new(AlignedTable(Vec::new())),
                fields,
                has_one_input,
                &scratch,
            );
        }
        Format::Csv => TableFormat::Csv,
        Format::Json => TableFormat::Json,
        Format::Jsonl => TableFormat::Jsonl,
    };
    TableWriter::new(io::stdout(), format, fields, has_one_input, &scratch)
        .expect("creating a text writer cannot fail")
}

/// Prints rows, a batch at a time.
pub struct RowPrinter(TableWriter<'static>);

impl RowPrinter {
    pub fn new(format: Format, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let mut columns = Vec::<String>::from_iter(columns.into_iter().map(Into::into));
        if columns.iter().any(|name| name == "error") {
            columns.extend(format.list_error_columns().iter().map(|&name| name.to_owned()));
        }
        Self(create_printer(format, columns, true))
    }

    pub fn print(&mut self, rows: impl IntoIterator<Item = Row>) -> io::Result<()> {
        self.0.write(rows.into_iter().map(|row| Record { cells: None, fields: Some(row) }).collect())
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.finish()
    }
}

/// Aligned columns for a terminal. It holds each column's width so far.
struct AlignedTable(Vec<usize>);

impl Sink for AlignedTable {
    fn write(&mut self, layout: &Layout, rows: &[MappedRow]) -> io::Result<()> {
        let header = self.0.is_empty().then(|| layout.iter_header().map(escape_controls).collect());
        let cells = |row: &MappedRow| {
            let row_cells = layout
                .list_cells(row)
                .into_iter()
                .map(|cell| cell.map_or_else(String::new, |cell| escape_controls(&cell.text)));
            row_cells
                .chain(layout.fields.iter().map(|(name, _)| format_table_cell(name, row.fields.get(name))))
                .collect()
        };
        let lines: Vec<Vec<String>> = header.into_par_iter().chain(rows.par_iter().map(cells)).collect();
        self.0.resize(layout.iter_header().count(), 0);
        for line in &lines {
            for (width, cell) in self.0.iter_mut().zip(line) {
                *width = cell.width().min(MAX_PADDED_WIDTH).max(*width);
            }
        }
        let align = |cells: Vec<String>| {
            let mut line = String::with_capacity(self.0.iter().sum::<usize>() + COLUMN_GAP * cells.len());
            for (cell, width) in cells.iter().zip(&self.0) {
                line += cell;
                line.extend(iter::repeat_n(' ', width.saturating_sub(cell.width()) + COLUMN_GAP));
            }
            line.truncate(line.trim_end().len());
            line + "\n"
        };
        let mut output = io::stdout();
        output.write_all(lines.into_par_iter().map(align).collect::<String>().as_bytes())?;
        output.flush()
    }

    fn finish(mut self: Box<Self>, layout: &Layout) -> io::Result<()> {
        self.write(layout, &[])
    }
}

/// Prints one result. A table shows its `domains` as rows, and its other fields under them. CSV
/// repeats those fields on each row, with `total_` before a name that the rows have too.
pub fn print_result(format: Format, mut result: Row) -> io::Result<()> {
    match format {
        Format::Json => return writeln!(io::stdout(), "{:#}", Value::Object(result)),
        Format::Jsonl => return writeln!(io::stdout(), "{}", Value::Object(result)),
        Format::Table | Format::Csv => {}
    }
    let (mut rows, mut summary): (Vec<Row>, Row) = match result.shift_remove("domains") {
        Some(Value::Array(domains)) => (domains.into_iter().map(row).collect(), result),
        _ => (vec![result], Row::new()),
    };
    if format == Format::Table && !summary.is_empty() {
        // Omits the null fields and columns.
        summary.retain(|_, value| !value.is_null());
        let is_filled = |name: &&String| rows.iter().any(|row| !row[*name].is_null());
        let filled: Vec<String> =
            rows.iter().take(1).flat_map(Row::keys).filter(is_filled).cloned().collect();
        rows.iter_mut().for_each(|row| row.retain(|name, _| filled.contains(name)));
    }
    if format == Format::Csv {
        for (name, value) in std::mem::take(&mut summary) {
            for row in &mut rows {
                row.insert(
                    if row.contains_key(&name) { format!("total_{name}") } else { name.clone() },
                    value.clone(),
                );
            }
        }
        // Programs may index the columns, so the intervals go last.
        for row in &mut rows {
            let fields = std::mem::take(row).into_iter();
            let (intervals, others): (Vec<_>, Vec<_>) =
                fields.partition(|(name, _)| name.ends_with("_interval"));
            row.extend(others.into_iter().chain(intervals));
        }
    }
    RowPrinter::new(format, rows.first().into_iter().flat_map(Row::keys)).print(rows)?;
    let width = summary.keys().map(String::len).max().unwrap_or(0);
    let lines = summary
        .iter()
        .map(|(name, value)| format!("\n{name:width$}  {}", format_table_cell(name, Some(value))));
    if summary.is_empty() { Ok(()) } else { writeln!(io::stdout(), "{}", lines.collect::<String>()) }
}

fn format_table_cell(column: &str, value: Option<&Value>) -> String {
    match value {
        None => String::new(),
        // The brackets distinguish it from a domain named "none".
        Some(Value::Null) if column == "domain" => "(none)".to_owned(),
        Some(Value::Null) => "-".to_owned(),
        Some(Value::String(text)) => escape_controls(text),
        Some(Value::Number(number)) if number.is_f64() => {
            format!("{:.4}", number.as_f64().unwrap_or_default())
        }
        Some(Value::Array(bounds)) if column.ends_with("_interval") => {
            Vec::from_iter(bounds.iter().filter_map(Value::as_f64).map(|bound| format!("{bound:.2}")))
                .join("–")
        }
        Some(Value::Object(_)) => csv_cell(value),
        Some(other) => other.to_string(),
    }
}
