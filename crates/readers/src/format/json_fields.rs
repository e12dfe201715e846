//! The fields of one JSON object, parsed lazily.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::column_names::is_named;
use crate::entry::{Cell, CellKind, ReadError};

/// The maximum depth of nested objects for guessing columns.
const MAX_DEPTH: usize = 4;

pub(crate) struct Fields<'a> {
    /// In source order.
    pub raw: Vec<(String, &'a RawValue)>,
    /// The value of the text field, if it was parsed eagerly.
    pub text: Option<String>,
}

impl<'a> Fields<'a> {
    /// The field named `text` is most of a line, so it is parsed eagerly, in one pass, if it is a string.
    pub fn parse(line: &'a str, text: Option<&str>) -> Result<Self, ReadError> {
        let parse = |text| {
            let mut parser = serde_json::Deserializer::from_str(line.trim_end());
            parser.deserialize_map(WithText(text)).and_then(|fields| parser.end().map(|()| fields))
        };
        parse(text).or_else(|_| parse(None)).map_err(convert_json_error)
    }

    /// The last field of this name, or else the one that `a.b` leads to.
    pub fn get(&self, name: &str) -> Option<&'a RawValue> {
        let direct = |name: &str| {
            let exact = self.raw.iter().rfind(|(key, _)| key == name);
            exact.or_else(|| self.raw.iter().rfind(|(key, _)| is_named(key, name))).map(|(_, value)| *value)
        };
        let nested = |(dot, _): (usize, &str)| {
            Fields::parse(direct(&name[..dot])?.get(), None).ok()?.get(&name[dot + 1..])
        };
        direct(name).or_else(|| name.match_indices('.').find_map(nested))
    }

    /// Each field's path, and its value [as text](to_text). The fields of an object follow that object.
    pub fn flatten(&self, prefix: &str, depth: usize, output: &mut Vec<(String, String)>) {
        for (key, value) in &self.raw {
            output.push((format!("{prefix}{key}"), to_text(value).unwrap_or_default()));
            // Numeric keys are indices, and no fields' names.
            if depth < MAX_DEPTH
                && value.get().starts_with('{')
                && let Ok(inner) = Fields::parse(value.get(), None)
                && !inner.raw.iter().all(|(key, _)| key.parse::<u64>().is_ok())
            {
                inner.flatten(&format!("{prefix}{key}."), depth + 1, output);
            }
        }
    }
}

/// A scalar's text, or the JSON of a list or an object, as a CSV cell would have it.
pub(crate) fn to_text(value: &RawValue) -> Option<String> {
    if value.get().starts_with(['[', '{']) {
        Some(value.get().to_owned())
    } else {
        parse_scalar(value).ok()?
    }
}

/// A string, or a number with the digits that it was written with.
pub(crate) fn parse_scalar(value: &RawValue) -> Result<Option<String>, ReadError> {
    match value.get().as_bytes()[0] {
        b'"' => serde_json::from_str(value.get()).map_err(convert_json_error),
        b'n' | b'[' | b'{' => Ok(None),
        _ => Ok(Some(value.get().to_owned())),
    }
}

pub(crate) fn to_cell(value: &RawValue, string_kind: CellKind) -> Cell {
    match value.get().starts_with('"').then(|| serde_json::from_str(value.get())) {
        Some(Ok(text)) => Cell { kind: string_kind, text },
        _ => Cell { kind: CellKind::Json, text: value.get().to_owned() },
    }
}

struct WithText<'n>(Option<&'n str>);

impl<'a> Visitor<'a> for WithText<'_> {
    type Value = Fields<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Fields<'a>, M::Error> {
        let mut fields = Fields { raw: Vec::new(), text: None };
        while let Some(key) = map.next_key::<String>()? {
            match Some(key.as_str()) == self.0 {
                true => fields.text = Some(map.next_value()?),
                false => fields.raw.push((key, map.next_value()?)),
            }
        }
        Ok(fields)
    }
}

/// serde_json sees one line at a time, so its "line 1" would mislead.
fn convert_json_error(error: serde_json::Error) -> ReadError {
    if error.is_data() {
        return ReadError::Json("the value has another JSON type".into());
    }
    ReadError::Json(error.to_string().replace(" at line 1 column ", " at column "))
}
