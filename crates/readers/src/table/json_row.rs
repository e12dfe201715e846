//! Parses one JSON line to an entry.

use std::borrow::Cow;
use std::sync::Arc;

use super::inference::LabelColumns;
use super::options::Options;
use super::selection::Selection;
use crate::entry::{ArrowRow, Cells, Column, Entry, ReadError, Unreadable};
use crate::format::{Fields, parse_scalar, sanitize_json, to_cell, to_text};

/// One line that is not yet parsed.
pub(crate) struct JsonRow {
    pub(super) location: String,
    pub line: String,
    pub(super) arrow_row: Option<ArrowRow>,
    pub(super) table: Arc<Table>,
}

pub(super) struct Table {
    options: Options,
    selection: Selection,
    /// The columns of every row, if the file has a schema.
    columns: Option<Arc<[Column]>>,
    /// The text's field, if nothing else needs its raw value.
    eager_field: Option<String>,
}

impl Table {
    pub fn new(options: &Options, selection: Selection, columns: Option<Arc<[Column]>>) -> Self {
        let is_label = |index| matches!(&selection.labels, Some(LabelColumns::Values(indices)) if indices.contains(index));
        let eager_field = match &selection.text[..] {
            [index] if !options.keeps_columns && !is_label(index) && selection.id != Some(*index) => {
                Some(selection.names[*index].clone())
            }
            _ => None,
        };
        Self { options: options.clone(), selection, columns, eager_field }
    }

    pub fn create_error_entry(&self, location: String, cause: ReadError) -> Entry {
        let cells = self.create_cells(&Fields { raw: Vec::new(), text: None }, None);
        Entry { cells, ..Entry::from_error(location, cause) }
    }

    fn create_cells(&self, fields: &Fields, arrow_row: Option<&ArrowRow>) -> Option<Cells> {
        self.options.keeps_columns.then(|| {
            let list_row_columns = || fields.raw.iter().map(|(key, _)| Column::named(key)).collect();
            let columns: Arc<[Column]> = self.columns.clone().unwrap_or_else(list_row_columns);
            let values = fields
                .raw
                .iter()
                .zip(&*columns)
                .map(|((_, value), column)| to_cell(value, column.string_kind));
            Cells {
                values: values.collect(),
                is_regular: self.columns.is_some(),
                columns,
                arrow_row: arrow_row.cloned(),
            }
        })
    }

    fn extract_text(&self, fields: &mut Fields) -> Result<String, ReadError> {
        let Self { options, selection, .. } = self;
        if let Some(missing) =
            [&options.label, &options.id].into_iter().flatten().find(|name| fields.get(name).is_none())
        {
            return Err(ReadError::NoField(missing.clone()));
        }
        if let Some(text) = fields.text.take() {
            return Ok(text);
        }
        let names = || selection.text.iter().map(|&index| &selection.names[index]);
        let parts: Vec<String> = names()
            .filter_map(|name| parse_scalar(fields.get(name)?).transpose())
            .collect::<Result<_, _>>()?;
        // Parquet's null is an empty cell, as in any other table with columns.
        match names().next().filter(|_| parts.is_empty() && self.columns.is_none()) {
            Some(name) if name == "text" => Err(ReadError::NoText),
            Some(name) => Err(ReadError::NoField(name.clone())),
            None => Ok(parts.join("\n")),
        }
    }
}

impl JsonRow {
    pub fn parse(&self) -> Entry {
        let (location, table, line) = (self.location.clone(), &*self.table, sanitize_json(&self.line));
        let mut fields = match Fields::parse(&line, table.eager_field.as_deref()) {
            Ok(fields) => fields,
            Err(cause) => return table.create_error_entry(location, cause),
        };
        let text = table.extract_text(&mut fields);
        let get_value = |index: usize| {
            to_text(fields.get(&table.selection.names[index])?)
                .filter(|value| !value.is_empty())
                .map(Cow::from)
        };
        let entry = match text {
            Ok(text) => table.selection.create_entry(location, text, get_value),
            Err(cause) => {
                let id =
                    table.selection.id.and_then(get_value).map_or_else(|| location.clone(), Cow::into_owned);
                Entry::new(Err(Unreadable { id, location, cause }))
            }
        };
        Entry { cells: table.create_cells(&fields, self.arrow_row.as_ref()), ..entry }
    }
}
