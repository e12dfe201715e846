//! Tables with one JSON object on each line.

use std::collections::HashMap;
use std::sync::Arc;

use super::inference::{ColumnSample, LabelColumns};
use super::json_row::{JsonRow, Table};
use super::options::Options;
use super::rows::{Row, Rows, take_sample};
use super::selection::Selection;
use crate::entry::{ArrowRow, Column, ReadError};
use crate::format::{Fields, is_named, sanitize_json};

/// The maximum number of distinct fields that a guess considers.
const MAX_SAMPLED_FIELDS: usize = 1000;

pub(super) struct Line {
    pub location: String,
    pub json: Result<String, ReadError>,
    pub arrow_row: Option<ArrowRow>,
}

/// `columns` are those of every line, if the file has a schema.
pub(super) fn read_rows(
    name: &str,
    mut lines: impl Iterator<Item = Line> + 'static,
    options: &Options,
    columns: Option<Arc<[Column]>>,
) -> Result<Rows, ReadError> {
    let mut first = take_sample(&mut lines, |line| line.json.as_ref().map_or(0, String::len));
    first
        .iter_mut()
        .flat_map(|line| &mut line.json)
        .for_each(|json| *json = sanitize_json(json).into_owned());
    let selection = select_fields(name, &first, options, columns.as_deref())?;
    let table = Arc::new(Table::new(options, selection, columns));
    Ok(Box::new(first.into_iter().chain(lines).map(move |Line { location, json, arrow_row }| match json {
        Ok(line) => Row::Json(JsonRow { location, line, arrow_row, table: table.clone() }),
        Err(cause) => Row::Read(table.create_error_entry(location, cause)),
    })))
}

/// The objects' distinct field names, and each one's values.
fn group_by_field(objects: &[Fields]) -> (Vec<String>, Vec<Vec<String>>) {
    let (mut names, mut values, mut positions) = (Vec::new(), Vec::new(), HashMap::new());
    let mut all = Vec::new();
    objects.iter().for_each(|fields| fields.flatten("", 0, &mut all));
    for (name, value) in all {
        if names.len() < MAX_SAMPLED_FIELDS && !positions.contains_key(&name) {
            positions.insert(name.clone(), names.len());
            names.push(name.clone());
            values.push(Vec::new());
        }
        if let Some(&index) = positions.get(&name) {
            values[index].push(value);
        }
    }
    (names, values)
}

fn select_fields(
    table: &str,
    sample: &[Line],
    options: &Options,
    schema: Option<&[Column]>,
) -> Result<Selection, ReadError> {
    let iter_objects = || sample.iter().filter_map(|line| Fields::parse(line.json.as_ref().ok()?, None).ok());
    // If nothing is to be inferred, the first object names all the fields that matter.
    let has_texts = |fields: Fields| options.iter_text_names().all(|name| fields.get(name).is_some());
    let is_known = !options.expects_labels
        && options.directory_label.is_none()
        && iter_objects().next().is_none_or(has_texts);
    let objects = Vec::from_iter(iter_objects().take(if is_known { 1 } else { usize::MAX }));
    let row_count = objects.len();
    let (mut names, mut values) = group_by_field(&objects);
    // Later rows may have these fields. Each row reports a named field that it lacks, but not one text field of several.
    let is_text_optional = row_count == 0 || (options.text.len() == 1 && schema.is_none());
    let optional_names = options
        .iter_text_names()
        .filter(|_| is_text_optional)
        .chain(options.label.as_deref())
        .chain(options.id.as_deref());
    // These may be too deep, or come too late in a wide row, to be among the `names`.
    let is_present = |name: &&str| objects.iter().any(|fields| fields.get(name).is_some());
    for name in optional_names.chain(options.iter_text_names().chain(options.get_names()).filter(is_present))
    {
        if !names.iter().any(|known| is_named(known, name)) {
            names.push(name.to_owned());
            values.push(Vec::new());
        }
    }
    let columns = Vec::from_iter(names.iter().zip(&values).map(|(name, values)| {
        let mut column = ColumnSample::new(name, values.iter().map(String::as_str), row_count);
        column.class_names = schema
            .into_iter()
            .flatten()
            .find(|column| column.name == *name)
            .map_or(&[], |column| &column.class_names);
        column
    }));
    let mut selection = Selection::new(table, options, &columns, true)?;
    let [_, label, id] = options.get_names();
    selection.names.extend([label, id].map(str::to_owned));
    if options.directory_label.is_none() {
        selection.labels.get_or_insert(LabelColumns::Values(vec![columns.len()]));
    }
    selection.id.get_or_insert(columns.len() + 1);
    Ok(selection)
}
