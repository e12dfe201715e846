//! The records of a JSON file that is not one object on each line.

use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::json::convert_error;
use crate::entry::ParseError;
use crate::format::{Fields, is_text_name, sanitize_json};

/// The file's records, each as a line of JSON. A notebook has none.
pub(super) fn extract_records(source: &str) -> Result<Vec<String>, ParseError> {
    let source = sanitize_json(source);
    let values: Vec<&RawValue> =
        Deserializer::from_str(&source).into_iter().collect::<Result<_, _>>().map_err(convert_error)?;
    if let [value] = values[..]
        && let Ok(fields) = Fields::parse(value.get(), None)
    {
        if fields.get("nbformat").is_some() {
            return Ok(Vec::new());
        }
        if let Some(rows) = extract_split_records(&fields)
            .or_else(|| extract_keyed_records(&fields))
            .or_else(|| extract_wrapped_records(&fields, value.get().len()))
        {
            return Ok(rows);
        }
    }
    Ok(values
        .into_iter()
        .flat_map(|value| parse_items(value).unwrap_or_else(|| vec![value]))
        .map(format_line)
        .collect())
}

fn parse_items(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn format_line(record: &RawValue) -> String {
    match record.get() {
        text if text.starts_with('"') => format!("{{\"text\":{text}}}"),
        text if text.starts_with('[') => {
            let values = parse_items(record).unwrap_or_default().into_iter().zip(1..);
            format_object(values.map(|(value, column_number)| (format!("column_{column_number}"), value)))
        }
        // Inside a string a line break is escaped, so any other is only white space.
        other => other.replace(['\n', '\r'], " "),
    }
}

/// The array of objects that makes up most of an object with no text of its own, as in `{"data": [...]}`.
fn extract_wrapped_records(fields: &Fields, bytes: usize) -> Option<Vec<String>> {
    let has_text = fields.raw.iter().any(|(name, value)| is_text_name(name) && value.get().starts_with('"'));
    let (_, largest) = fields.raw.iter().find(|(_, value)| !has_text && 2 * value.get().len() > bytes)?;
    match parse_items(largest) {
        Some(items) => {
            items.first()?.get().starts_with('{').then(|| items.into_iter().map(format_line).collect())
        }
        None => extract_wrapped_records(
            &Fields::parse(largest.get(), None)
                .ok()
                .filter(|inner| inner.raw.iter().any(|(_, value)| value.get().starts_with('[')))?,
            largest.get().len(),
        ),
    }
}

fn format_object<'a>(fields: impl Iterator<Item = (String, &'a RawValue)>) -> String {
    let fields = Vec::from_iter(fields.map(|(name, value)| format!("{}:{}", Value::from(name), value.get())));
    format!("{{{}}}", fields.join(",")).replace(['\n', '\r'], " ")
}

/// pandas' `orient="split"`: `{"columns": [...], "data": [[...], ...]}`.
fn extract_split_records(fields: &Fields) -> Option<Vec<String>> {
    let names: Vec<Value> = serde_json::from_str(fields.get("columns")?.get()).ok()?;
    let names = Vec::from_iter(
        names.iter().map(|name| name.as_str().map_or_else(|| name.to_string(), str::to_owned)),
    );
    let rows = parse_items(fields.get("data")?)?.into_iter();
    rows.map(|row| Some(format_object(names.iter().cloned().zip(parse_items(row)?)))).collect()
}

/// An object of objects with the same keys, or of lists with the same length. pandas writes a table so, with either
/// its columns or its rows outermost.
fn extract_keyed_records(fields: &Fields) -> Option<Vec<String>> {
    let list_cells = |value| match parse_items(value) {
        Some(items) => {
            Some(items.into_iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect())
        }
        None => Some(Fields::parse(RawValue::get(value), None).ok()?.raw),
    };
    let grid: Vec<Vec<(String, &RawValue)>> =
        fields.raw.iter().map(|&(_, value)| list_cells(value)).collect::<Option<_>>()?;
    let (outer, inner) = (&fields.raw, grid.first()?);
    let has_same_keys = |cells: &Vec<(String, &RawValue)>| {
        cells.iter().map(|(key, _)| key).eq(inner.iter().map(|(key, _)| key))
    };
    let has_text = |cells: &[(String, &RawValue)]| cells.iter().any(|(key, _)| is_text_name(key));
    let is_index = |cells: &[(String, &RawValue)]| cells.iter().all(|(key, _)| key.parse::<u64>().is_ok());
    let is_large = outer.len() > 1 && inner.len() > 1;
    if !grid.iter().all(has_same_keys) || !(is_large || (has_text(outer) && is_index(inner))) {
        return None;
    }
    if !is_index(inner)
        && !has_text(outer)
        && (has_text(inner) || is_index(outer) || outer.len() > inner.len())
    {
        return Some(outer.iter().map(|(_, row)| format_line(row)).collect());
    }
    let format_row = |index: usize| {
        format_object(outer.iter().zip(&grid).map(|((name, _), cells)| (name.clone(), cells[index].1)))
    };
    // Lists of objects are records under a key, such as `train` and `test`.
    (!inner.iter().any(|(_, cell)| cell.get().starts_with('{')))
        .then(|| (0..inner.len()).map(format_row).collect())
}
