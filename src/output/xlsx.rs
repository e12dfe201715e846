//! Excel workbooks. Text is always written as text, so none of it can become a formula.

use std::io::{self, Write};
use std::path::Path;

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};
use serde_json::Value;
use textral_common::report;
use textral_readers::{Cell, CellKind, parse_duration};

use super::layout::{Layout, MappedRow, Sink};

/// Excel's limits. Further rows go on in another sheet.
const MAX_SHEET_ROWS: u32 = 1 << 20;
const MAX_CELL_CHARACTERS: usize = 32_767;
const SECONDS_PER_DAY: f64 = 86_400.0;

pub(super) struct Xlsx<W> {
    output: W,
    workbook: Workbook,
    /// The next row number in the last sheet.
    row: u32,
    written: u64,
    /// The formats of a date, a time, both, and a duration.
    dates: [Format; 4],
}

impl<W> Xlsx<W> {
    pub fn new(output: W, scratch: &Path) -> io::Result<Self> {
        let mut workbook = Workbook::new();
        workbook.set_tempdir(scratch).map_err(io::Error::other)?;
        let dates = ["yyyy-mm-dd", "hh:mm:ss", "yyyy-mm-dd hh:mm:ss", "[h]:mm:ss"]
            .map(|code| Format::new().set_num_format(code));
        Ok(Self { output, workbook, row: MAX_SHEET_ROWS, written: 0, dates })
    }

    fn add_sheet(&mut self, layout: &Layout) -> Result<(), XlsxError> {
        let (sheet, bold) = (self.workbook.add_worksheet_with_constant_memory()?, Format::new().set_bold());
        sheet.set_freeze_panes(1, 0)?;
        for (name, column) in layout.iter_header().zip(0..) {
            sheet.set_column_width(column, 20)?.write_string_with_format(0, column, name, &bold)?;
        }
        self.row = 1;
        Ok(())
    }

    fn add_row(&mut self, layout: &Layout, row: &MappedRow) -> Result<(), XlsxError> {
        if self.row == MAX_SHEET_ROWS {
            self.add_sheet(layout)?;
        }
        let sheet = self.workbook.worksheets_mut().last_mut().expect("the first row creates the worksheet");
        for (cell, column) in layout.list_cells(row).into_iter().zip(0..) {
            cell.map_or(Ok(()), |cell| write_cell(sheet, (self.row, column), cell, &self.dates))?;
        }
        for ((name, _), column) in layout.fields.iter().zip(layout.input_columns.len() as u16..) {
            match row.fields.get(name) {
                None | Some(Value::Null) => continue,
                Some(Value::String(text)) => sheet.write_string(self.row, column, text)?,
                Some(other) => match other.as_f64() {
                    Some(number) => sheet.write_number(self.row, column, number)?,
                    None => sheet.write_string(self.row, column, other.to_string())?,
                },
            };
        }
        self.row += 1;
        Ok(())
    }
}

fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    cell: &Cell,
    dates: &[Format; 4],
) -> Result<(), XlsxError> {
    let text = cell.text.as_str();
    match cell.kind {
        CellKind::Json if text == "true" || text == "false" => {
            return sheet.write_boolean(row, column, text == "true").map(drop);
        }
        CellKind::Json => {
            if let Some(number) = cell.to_exact_float() {
                return sheet.write_number(row, column, number).map(drop);
            }
        }
        CellKind::Duration => {
            // Excel can't show a negative one.
            if let Some(seconds) = parse_duration(text).filter(|seconds| *seconds >= 0.0) {
                return sheet
                    .write_number_with_format(row, column, seconds / SECONDS_PER_DAY, &dates[3])
                    .map(drop);
            }
        }
        CellKind::Date => {
            if let Ok(moment) = ExcelDateTime::parse_from_str(text) {
                let format = &dates[usize::from(text.contains(':')) * (1 + usize::from(text.contains('-')))];
                return sheet.write_datetime_with_format(row, column, moment, format).map(drop);
            }
        }
        _ => {}
    }
    sheet.write_string(row, column, text).map(drop)
}

impl<W: Write + Send> Sink for Xlsx<W> {
    fn write(&mut self, layout: &Layout, rows: &[MappedRow]) -> io::Result<()> {
        for row in rows {
            self.written += 1;
            self.add_row(layout, row).map_err(|error| match error {
                XlsxError::MaxStringLengthExceeded => io::Error::new(
                    io::ErrorKind::InvalidData,
                    report!("cell_too_long", "row {row} has a cell of over {max_length} characters, which Excel can't hold: write CSV or Parquet", row = self.written, max_length = MAX_CELL_CHARACTERS),
                ),
                other => io::Error::other(other),
            })?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, layout: &Layout) -> io::Result<()> {
        if self.written == 0 {
            self.add_sheet(layout).map_err(io::Error::other)?;
        }
        // A sheet may then pass 4 GB. Some readers lack that extension, so small files go without.
        self.workbook.use_zip_large_file(self.written > 100_000);
        self.workbook.save_to_writer(&mut self.output).map_err(io::Error::other)?;
        self.output.flush()
    }
}
