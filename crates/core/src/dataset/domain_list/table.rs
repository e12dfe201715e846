//! A list of domains that is a table.

use super::error::DescriptionError;
use super::punctuation::{COMMAS, RawEntry, find_colon, find_dash, split_outside_quotes, unquote};

/// The headings of a list, or of a table's column of names.
pub(super) const NAME_HEADINGS: &str =
    "name names domain domains label labels category categories 名称 领域 标签 类别 分类";
const DESCRIPTION_HEADINGS: &str = "description descriptions keywords 描述 说明 关键词 关键字";

pub(super) fn is_heading(cell: &str, headings: &str) -> bool {
    headings.split(' ').any(|heading| unquote(cell).eq_ignore_ascii_case(heading))
}

/// The entries of a table with a column of names and one of descriptions, if the `lines` are one.
pub(super) fn parse_table<'a>(
    lines: &[(usize, &'a str)],
) -> Result<Option<Vec<RawEntry<'a>>>, DescriptionError> {
    let split_rows = |separator: char| {
        let split_row = |&(line_number, line): &(usize, &'a str)| {
            (line_number, split_outside_quotes(line.trim_matches('|'), &[separator]))
        };
        (separator, Vec::from_iter(lines.iter().map(split_row)))
    };
    let tables = ['\t', '|', ';', ','].map(split_rows);
    // Titles may precede the header.
    let with_header = tables.iter().find_map(|(_, rows)| {
        rows.iter().enumerate().find_map(|(index, (_, cells))| {
            let find_column = |headings| cells.iter().position(|cell| is_heading(cell, headings));
            Some(([find_column(NAME_HEADINGS)?, find_column(DESCRIPTION_HEADINGS)?], &rows[index + 1..]))
        })
    });
    if let Some((columns, rows)) = with_header {
        return Ok(Some(select_entries(rows, columns)));
    }
    for (separator, rows) in tables.iter().filter(|(separator, rows)| *separator != '\t' && rows.len() > 1) {
        let iter_cells = || rows.iter().map(|(_, cells)| cells);
        if iter_cells()
            .any(|cells| find_colon(cells[0]).or(find_dash(cells[0])).is_some() || cells[0].contains('\t'))
        {
            continue;
        }
        let is_description =
            |cell: &&str| cell.starts_with('"') || cell.contains(COMMAS) || *separator == '|';
        if iter_cells().all(|cells| cells.len() <= 2)
            && iter_cells().any(|cells| cells.get(1).is_some_and(is_description))
        {
            return Ok(Some(select_entries(rows, [0, 1])));
        }
        let (first_number, width) = (rows[0].0, rows[0].1.len());
        if width > 1 && iter_cells().all(|cells| cells.len() == width && !cells.contains(&"")) {
            return Err(DescriptionError::Ambiguous(first_number));
        }
    }
    Ok(None)
}

/// The entries in the `columns` of names and of descriptions.
fn select_entries<'a>(rows: &[(usize, Vec<&'a str>)], columns: [usize; 2]) -> Vec<RawEntry<'a>> {
    let entries = rows.iter().map(|(line_number, cells)| {
        let [name, description] = columns.map(|column| cells.get(column).copied().unwrap_or_default());
        (*line_number, name, description)
    });
    entries.filter(|(_, name, description)| !name.is_empty() || !description.is_empty()).collect()
}
