//! Turns one cell's value into labels, in any of the shapes that tools export.

use foldhash::HashMap;
use serde_json::{Map, Value};
use textral_common::clean_label;

/// The null markers of databases, pandas, spreadsheets and 问卷星. "NA" and "None" may be real labels.
const NULL_MARKERS: [&str; 9] = ["null", "(null)", "nan", "n/a", "#n/a", "<na>", "\\n", "(空)", "(跳过)"];
/// 问卷星 joins choices with it.
const CHOICE_SEPARATOR: char = '┋';
/// The fields in which an object has its labels, by precedence.
const LABEL_FIELDS: [&str; 7] = ["choices", "result", "value", "name", "label", "nodes", "title"];

#[derive(Default)]
pub(super) struct LabelParser {
    pub separator: Option<String>,
    /// The name of each class index. If there are any, a negative index means no label.
    pub class_names: HashMap<String, String>,
}

impl LabelParser {
    /// The labels in `cell`. An empty list means that no domain applies, and `None` that the row is unlabelled.
    pub fn parse_labels(&self, cell: &str) -> Option<Vec<String>> {
        let cell = Some(cell.trim()).filter(|cell| !is_null_marker(cell))?;
        if let Some(value) = parse_literal(cell) {
            return self.convert_value(&value);
        }
        let labels = match self.separator.as_deref().filter(|separator| !separator.is_empty()) {
            Some(separator) => split_labels(cell, separator),
            // Text that a respondent adds to a choice follows it in brackets.
            None => cell.split(CHOICE_SEPARATOR).flat_map(|choice| choice.split('〖').next()).collect(),
        };
        Some(Vec::from_iter(labels.into_iter().filter_map(|label| self.convert_name(label))))
            .filter(|labels| !labels.is_empty())
    }

    fn convert_name(&self, label: &str) -> Option<String> {
        let label = label.trim();
        let is_negative_index = !self.class_names.is_empty() && label.parse().is_ok_and(i64::is_negative);
        clean_label(self.class_names.get(label).map_or(label, String::as_str))
            .filter(|_| !is_negative_index && !is_null_marker(label))
    }

    fn convert_value(&self, value: &Value) -> Option<Vec<String>> {
        match value {
            Value::Null => None,
            Value::String(label) => Some(vec![self.convert_name(label)?]),
            Value::Number(_) | Value::Bool(_) => Some(vec![self.convert_name(&value.to_string())?]),
            // Label Studio's annotations, one for each annotator.
            Value::Array(items) if items.iter().any(|item| item["result"].is_array()) => {
                let has_ground_truth = items.iter().any(|item| item["ground_truth"] == true);
                let is_counted = |item: &&Value| {
                    item["was_cancelled"] != true && (item["ground_truth"] == true) == has_ground_truth
                };
                let votes = items.iter().filter(is_counted).filter_map(|item| self.convert_value(item));
                select_majority(&Vec::from_iter(votes.filter(|labels| !labels.is_empty())))
            }
            Value::Array(items) => {
                let labels =
                    Vec::from_iter(items.iter().filter_map(|item| self.convert_value(item)).flatten());
                Some(labels).filter(|labels| items.is_empty() || !labels.is_empty())
            }
            Value::Object(fields) => self.convert_object(fields),
        }
    }

    fn convert_object(&self, fields: &Map<String, Value>) -> Option<Vec<String>> {
        // spaCy has a weight for each label.
        let weights = fields.values().map(|weight| weight.as_f64().or(weight.as_bool().map(f64::from)));
        if let Some(weights) = weights
            .map(|weight| weight.filter(|weight| (0.0..=1.0).contains(weight)))
            .collect::<Option<Vec<_>>>()
        {
            let names = fields.keys().zip(weights).filter(|&(_, weight)| weight >= 0.5);
            return Some(names.filter_map(|(name, _)| clean_label(name)).collect())
                .filter(|_| !fields.is_empty());
        }
        // Label Studio has a path from the root for each choice.
        if let Some(Value::Array(paths)) = fields.get("taxonomy") {
            return Some(paths.iter().filter_map(|path| Some(self.convert_value(path)?.join("/"))).collect());
        }
        self.convert_value(LABEL_FIELDS.iter().find_map(|&name| fields.get(name))?)
    }
}

/// The labels that more than half of the `votes` have. `None` if there are no such labels, unless most votes are empty.
pub(crate) fn select_majority(votes: &[Vec<String>]) -> Option<Vec<String>> {
    let mut counts = HashMap::<&str, usize>::default();
    for labels in votes {
        foldhash::HashSet::from_iter(labels)
            .into_iter()
            .for_each(|label| *counts.entry(label).or_default() += 1);
    }
    let is_majority = |count: usize| 2 * count > votes.len();
    let labels = Vec::from_iter(
        votes
            .iter()
            .flatten()
            .filter(|label| counts.remove(label.as_str()).is_some_and(is_majority))
            .cloned(),
    );
    (!labels.is_empty() || is_majority(votes.iter().filter(|labels| labels.is_empty()).count()))
        .then_some(labels)
}

pub(super) fn is_null_marker(cell: &str) -> bool {
    NULL_MARKERS.iter().any(|marker| cell.eq_ignore_ascii_case(marker))
}

/// Splits `cell` at `separator`. A label may end in a separator that is `#` or `+`, as `C#` and `C++` do.
pub(crate) fn split_labels<'a>(cell: &'a str, separator: &str) -> Vec<&'a str> {
    if !matches!(separator, "#" | "+") || cell.starts_with(separator) {
        return cell.split(separator).collect();
    }
    let is_boundary = |&offset: &usize| offset + 1 < cell.len() && !cell[offset + 1..].starts_with(separator);
    let ends =
        cell.match_indices(separator).map(|(offset, _)| offset).filter(is_boundary).chain([cell.len()]);
    ends.scan(0, |start, end| Some(&cell[std::mem::replace(start, end + 1)..end])).collect()
}

/// The value of a cell that is 0 or 1, or false or true.
pub(super) fn parse_indicator(cell: &str) -> Option<bool> {
    let number = cell.parse::<f64>().ok().filter(|number| [0.0, 1.0].contains(number));
    number.map(|number| number == 1.0).or_else(|| cell.to_ascii_lowercase().parse().ok())
}

/// Whether the lists of labels all have one length above 1, and only 0 and 1. Their items then name no domain.
pub fn are_one_hot_vectors(label_lists: impl IntoIterator<Item = impl AsRef<[String]>>) -> bool {
    let mut length = None;
    let is_vector =
        |labels: &[String]| labels.len() > 1 && labels.iter().all(|label| parse_indicator(label).is_some());
    label_lists.into_iter().all(|labels| {
        is_vector(labels.as_ref()) && *length.get_or_insert(labels.as_ref().len()) == labels.as_ref().len()
    }) && length.is_some()
}

/// A list or an object, as JSON writes it, or as pandas and NumPy save one in a cell: `['a', 'b']` or `[0 1 0]`.
fn parse_literal(cell: &str) -> Option<Value> {
    if !cell.starts_with(['[', '{']) && !cell.starts_with("('") {
        return None;
    }
    serde_json::from_str(cell).ok().or_else(|| serde_json::from_str(&convert_python_literal(cell)?).ok())
}

/// Rewrites a Python literal as JSON. NumPy omits the commas, so they are dropped and put back.
fn convert_python_literal(mut source: &str) -> Option<String> {
    let mut json = String::new();
    while let Some(first) = source.chars().next() {
        let (token, length) = match first {
            '\'' | '"' => {
                let (content, _) = source[1..].split_once(first)?;
                (Value::from(content).to_string(), content.len() + 2)
            }
            '(' | ')' | '[' | ']' | '{' | '}' | ':' => (source[..1].replace('(', "[").replace(')', "]"), 1),
            _ => {
                let word = source
                    .split([',', ' ', '\n', ')', ']', '}', ':'])
                    .next()
                    .filter(|word| !word.is_empty())?;
                (
                    word.trim_end_matches('.').replace("None", "null").replace("nan", "null").to_lowercase(),
                    word.len(),
                )
            }
        };
        let starts_item =
            !matches!(first, ')' | ']' | '}' | ':') && !json.is_empty() && !json.ends_with(['[', '{', ':']);
        json.extend([if starts_item { "," } else { "" }, &token]);
        source = source[length..].trim_start_matches([',', ' ', '\n']);
    }
    Some(json)
}
