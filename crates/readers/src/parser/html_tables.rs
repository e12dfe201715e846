//! HTML tables, which web sites serve with a workbook's extension.

use calamine::Data;
use dom_query::NodeRef;

use super::html;
use super::output::Send;
use super::sheet_rows::{MergedRange, Rows};
use crate::entry::ParseError;

/// Each table is a sheet.
pub(super) fn send_rows(source: &str, send: Send) -> Result<(), ParseError> {
    let (page, mut rows) = (html::parse_visible(source)?, Rows::new(send));
    let root = page.root();
    let tables = root.descendants_it().filter(|node| node.has_name("table"));
    // A table that contains other tables is only layout.
    let tables = tables.filter(|table| !table.descendants_it().any(|node| node.has_name("table")));
    for (index, table) in tables.enumerate() {
        rows.start_sheet(&format!("table {}", index + 1), Vec::new())?;
        for (row, cells) in (0..).zip(table.descendants_it().filter(|node| node.has_name("tr"))) {
            let mut column = 0;
            for cell in cells.children_it(false).filter(|cell| cell.has_name("td") || cell.has_name("th")) {
                column = rows.find_free_column(row, column);
                let (row_span, column_span) = (parse_span(&cell, "rowspan"), parse_span(&cell, "colspan"));
                if row_span > 1 {
                    rows.merge(MergedRange {
                        rows: row..row + row_span as u64,
                        columns: column..column + column_span,
                    });
                }
                rows.write_cell(row, column, &Data::String(html::extract_node_text(cell).trim().to_owned()))?;
                column += column_span;
            }
        }
    }
    rows.finish()
}

fn parse_span(cell: &NodeRef, name: &str) -> usize {
    cell.attr(name).and_then(|span| span.trim().parse::<u16>().ok()).map_or(1, |span| span.max(1).into())
}
