//! JSON files and notebooks that are one document.

use serde_json::{Deserializer, Value};

use super::markdown;
use super::text::{append, create_damaged_error};
use crate::entry::ParseError;
use crate::format::sanitize_json;

/// A longer string with no space is an encoded image or a key.
const MAX_WORD_BYTES: usize = 100;

/// All the strings, without the names of their fields.
pub(super) fn extract_text(source: &str) -> Result<String, ParseError> {
    let mut text = String::new();
    for value in Deserializer::from_str(&sanitize_json(source)).into_iter::<Value>() {
        match value {
            Ok(value) if value.get("nbformat").is_some() => append_notebook(&value, &mut text)?,
            Ok(value) => append_strings(&value, &mut text)?,
            Err(error) if error.to_string().starts_with("recursion limit") => {
                return Err(ParseError::TooDeep(128));
            }
            // Prose may start with a bracket and a quotation mark.
            Err(_) if !source.contains("\":") => return Ok(source.to_owned()),
            Err(error) => return Err(convert_error(error)),
        }
    }
    Ok(text)
}

pub(super) fn convert_error(error: serde_json::Error) -> ParseError {
    create_damaged_error(format!("it is not valid JSON: {error}"))
}

fn append_strings(value: &Value, text: &mut String) -> Result<(), ParseError> {
    match value {
        Value::String(word)
            if word.len() > MAX_WORD_BYTES && word.bytes().all(|byte| byte.is_ascii_graphic()) =>
        {
            Ok(())
        }
        Value::String(words) => append(text, words),
        Value::Array(items) => items.iter().try_for_each(|item| append_strings(item, text)),
        Value::Object(fields) => fields.values().try_for_each(|field| append_strings(field, text)),
        _ => Ok(()),
    }
}

/// A Jupyter notebook's cells, without their outputs. Version 3 has them in worksheets.
fn append_notebook(document: &Value, text: &mut String) -> Result<(), ParseError> {
    let sheets = document["worksheets"].as_array().into_iter().flatten().chain([document]);
    for cell in sheets.filter_map(|sheet| sheet["cells"].as_array()).flatten() {
        let source = match cell.get("source").unwrap_or(&cell["input"]) {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        append(
            text,
            &if cell["cell_type"] == "markdown" { markdown::extract_text(&source)? } else { source },
        )?;
    }
    Ok(())
}
