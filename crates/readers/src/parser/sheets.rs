//! A workbook's rows. XLSX streams, and calamine loads XLS, XLSB and ODS a sheet at a time.

use std::io::Cursor;

use anydoc::Format;
use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Sheets, Style};

use super::odf;
use super::output::Send;
use super::sheet_rows::{MergedRange, Rows};
use super::text::create_damaged_error;
use crate::entry::ParseError;

pub(super) fn send_rows(bytes: &[u8], send: Send) -> Result<(), ParseError> {
    if !matches!(Format::from_bytes(bytes), Some(Format::Excel | Format::Ods)) {
        return Ok(());
    }
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        match anydoc::to_document(bytes, None) {
            Err(anydoc::ConvertError::Encrypted) => ParseError::Password,
            _ => create_damaged_error("the workbook can't be opened"),
        }
    })?;
    let mut rows = Rows::new(send);
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut ods_ranges =
        if matches!(workbook, Sheets::Ods(_)) { odf::find_merged_ranges(bytes)? } else { Default::default() };
    for sheet in sheets {
        if sheet.visible != SheetVisible::Visible {
            rows.write_hidden_sheet(&sheet.name)?;
            continue;
        }
        let dimensions = match &mut workbook {
            Sheets::Xlsx(workbook) => {
                workbook.merge_cells_by_sheet_name(&sheet.name).map_err(create_damaged_error)?
            }
            Sheets::Xlsb(workbook) => {
                workbook.merge_cells_by_sheet_name(&sheet.name).map_err(create_damaged_error)?
            }
            Sheets::Xls(workbook) => {
                workbook.merge_cells_by_sheet_name(&sheet.name).map_err(create_damaged_error)?
            }
            Sheets::Ods(_) => Vec::new(),
        };
        let mut merged = ods_ranges.remove(&sheet.name).unwrap_or_default();
        merged.extend(dimensions.iter().map(|Dimensions { start, end }| MergedRange {
            rows: start.0.into()..u64::from(end.0) + 1,
            columns: start.1 as usize..end.1 as usize + 1,
        }));
        rows.start_sheet(&sheet.name, merged)?;
        if let Sheets::Xlsx(workbook) = &mut workbook {
            let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(create_damaged_error)?;
            let patterns: Vec<_> = cells.styles().iter().map(parse_id_pattern).collect();
            while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(create_damaged_error)? {
                let (row, column) = cell.get_position();
                let value = match (cell.get_value().clone().into(), patterns.get(style)) {
                    (Data::Float(number), Some(Some(pattern))) if number.fract() == 0.0 && number >= 0.0 => {
                        Data::String(format_padded(number, pattern))
                    }
                    (value, _) => value,
                };
                rows.write_cell(row.into(), column as usize, &value)?;
            }
        } else {
            let range = workbook.worksheet_range(&sheet.name).map_err(create_damaged_error)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                rows.write_cell(u64::from(top) + row as u64, left as usize + column, value)?;
            }
        }
    }
    rows.finish()
}

/// Parses a number format such as `00000` or `"A-"0000`, as for postcodes and IDs. `None` is a digit placeholder.
fn parse_id_pattern(style: &Style) -> Option<Vec<Option<char>>> {
    let mut code = style.number_format.as_ref()?.format_code.chars().take(255);
    let mut pattern = Vec::new();
    while let Some(c) = code.next() {
        match c {
            '0' => pattern.push(None),
            '"' => pattern.extend(code.by_ref().take_while(|&c| c != '"').map(Some)),
            '\\' => pattern.push(Some(code.next()?)),
            '-' | ' ' => pattern.push(Some(c)),
            '_' => drop(code.next()),
            _ => return None,
        }
    }
    (pattern.iter().filter(|placeholder| placeholder.is_none()).count() > 1).then_some(pattern)
}

fn format_padded(number: f64, pattern: &[Option<char>]) -> String {
    let digit_count = pattern.iter().filter(|placeholder| placeholder.is_none()).count();
    let digits = format!("{number:0digit_count$}");
    // The first placeholder takes any excess digits.
    let (mut remaining, mut width, mut text) =
        (digits.as_str(), digits.len() - digit_count + 1, String::new());
    for placeholder in pattern {
        let (head, after) =
            remaining.split_at(if placeholder.is_none() { std::mem::replace(&mut width, 1) } else { 0 });
        text.extend(placeholder.iter().copied().chain(head.chars()));
        remaining = after;
    }
    text
}
