//! Guesses a table's text and label columns when they lack the default names.
//!
//! A wrong guess would give wrong results, so a column is chosen only if it is unambiguous.

use std::collections::HashSet;

use super::label_value::{LabelParser, is_null_marker, parse_indicator};
use crate::entry::ReadError;
use crate::format::{LABEL_NAMES, count_words, has_known_suffix, is_named, is_text_name};

/// The sample size for a guess, in rows and in bytes.
pub(super) const SAMPLE_ROWS: usize = 500;
pub(super) const SAMPLE_BYTES: usize = 8 << 20;
/// A column with fewer words per row holds names or codes.
const MIN_WORDS: f32 = 2.5;
/// A column is clearly the text if it has this many times the words of any other.
const MIN_LENGTH_RATIO: f32 = 2.5;
const MAX_LABEL_CHARACTERS: usize = 60;
/// The fields of textral's own rows, which hold its predictions and are never guessed to be labels. Those of the
/// first list show that a table is its output.
const VERDICT_FIELDS: &str = "nearest distance threshold confidence";
const OTHER_OUTPUT_FIELDS: &str = "domain domains distance_to mixture top for against passages error error_code error_parameters plot copy answer reviewed result";
/// The prefix of an output field whose name collides with an input column.
pub const OUTPUT_PREFIX: &str = "textral_";

/// One column of the sample.
#[derive(Clone)]
pub(super) struct ColumnSample<'a> {
    pub name: &'a str,
    /// The cells that are not blank.
    pub values: Vec<&'a str>,
    rows: usize,
    /// The names of its class indices, if the file has them.
    pub class_names: &'a [String],
}

pub(super) fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
}

impl<'a> ColumnSample<'a> {
    pub fn new(name: &'a str, cells: impl Iterator<Item = &'a str>, rows: usize) -> Self {
        Self {
            name,
            values: cells.map(str::trim).filter(|cell| !cell.is_empty()).collect(),
            rows,
            class_names: &[],
        }
    }

    pub fn compute_mean_word_count(&self) -> f32 {
        let is_json =
            |cell: &str| ["{\"", "[\"", "[{", "[ ", "{ "].iter().any(|start| cell.starts_with(start));
        self.values.iter().filter(|cell| !is_json(cell)).map(|cell| count_words(cell)).sum::<f32>()
            / self.rows.max(1) as f32
    }

    pub fn is_prose(&self) -> bool {
        self.compute_mean_word_count() >= MIN_WORDS
    }

    pub fn has(&self, cell: &str) -> bool {
        self.values.contains(&cell.trim())
    }

    /// Whether it holds numbers, dates or codes.
    pub fn is_numbered(&self) -> bool {
        !self.values.is_empty() && !self.is_prose() && self.values.iter().all(|cell| has_digit(cell))
    }

    /// Whether it has a few short values that repeat.
    pub fn is_categorical(&self) -> bool {
        let (different, filled) = (self.values.iter().collect::<HashSet<_>>().len(), self.values.len());
        let is_date = |cell: &str| {
            cell.len() >= 8
                && has_digit(cell)
                && cell.matches(['-', '/', '.', '年', '月']).count() >= 2
                && count_words(cell) < 2.0
                && cell.starts_with(|c: char| c.is_ascii_digit())
        };
        let is_label_like = |cell: &&str| cell.chars().nth(MAX_LABEL_CHARACTERS).is_none() && !is_date(cell);
        // In a table that is sorted by label, the sample may have only the first label.
        (different > 1 || self.rows + 30 >= SAMPLE_ROWS)
            && 3 * different <= 2 * filled
            && 2 * filled > self.rows
            && self.values.iter().all(is_label_like)
    }
}

/// Whether `name` is `first`, or repeats it as pandas does, as in `Labels.1`.
pub(super) fn is_repeated_name(name: &str, first: &str) -> bool {
    is_named(name, first)
        || name
            .rsplit_once('.')
            .is_some_and(|(stem, suffix)| suffix.parse::<u16>().is_ok() && is_named(stem, first))
}

fn get_single(mut positions: impl Iterator<Item = usize>) -> Option<usize> {
    positions.next().filter(|_| positions.next().is_none())
}

fn create_ambiguous_error(role: &'static str, columns: &[ColumnSample]) -> ReadError {
    ReadError::UnclearColumn { role, found: list_display_names(columns.iter().map(|column| column.name)) }
}

pub(super) fn list_display_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let display_names = names.into_iter().filter(|name| !name.is_empty()).take(20);
    display_names.map(|name| name.trim().chars().take(30).collect()).collect()
}

/// The index of the text column among the `candidates`. If `requires_name`, its content alone is not enough.
pub(super) fn infer_text_column(
    columns: &[ColumnSample],
    candidates: &[usize],
    requires_name: bool,
) -> Result<usize, ReadError> {
    let lengths =
        Vec::from_iter(candidates.iter().map(|&index| (index, columns[index].compute_mean_word_count())));
    let longest = lengths.iter().map(|&(_, length)| length).fold(0.0, f32::max);
    let long =
        || lengths.iter().copied().filter(|&(_, length)| length > 0.0 && MIN_LENGTH_RATIO * length > longest);
    let by_name =
        get_single(long().map(|(index, _)| index).filter(|&index| is_text_name(columns[index].name)));
    let varied = long().filter(|&(index, length)| length == longest || !columns[index].is_categorical());
    let by_content =
        get_single(varied.map(|(index, _)| index)).filter(|_| longest >= MIN_WORDS && !requires_name);
    by_name.or(by_content).ok_or_else(|| create_ambiguous_error("text", columns))
}

/// The columns that hold a table's labels.
pub(super) enum LabelColumns {
    /// Their cells name the labels. A table may repeat a column, once for each label.
    Values(Vec<usize>),
    /// Each has a domain's name, and 1 in the rows of that domain.
    Indicators(Vec<usize>),
}

/// The label columns among the `candidates`, if there are any.
pub(super) fn infer_label_columns(
    columns: &[ColumnSample],
    candidates: &[usize],
) -> Result<Option<LabelColumns>, ReadError> {
    let mut groups = Vec::<(Vec<usize>, ColumnSample)>::new();
    for &index in candidates {
        let column = &columns[index];
        match groups
            .last_mut()
            .filter(|(_, first)| !first.name.is_empty() && is_repeated_name(column.name, first.name))
        {
            Some((indices, merged)) => {
                indices.push(index);
                merged.values.extend(&column.values);
            }
            None => groups.push((vec![index], column.clone())),
        }
    }
    let has_label =
        |cell: &&str| LabelParser::default().parse_labels(cell).is_some_and(|labels| !labels.is_empty());
    groups.retain(|(_, column)| column.values.iter().any(has_label));
    let is_indicator = |column: &ColumnSample| {
        column.values.iter().all(|cell| parse_indicator(cell).is_some() || is_null_marker(cell))
    };
    let is_object = |column: &ColumnSample| column.values.iter().all(|cell| cell.starts_with('{'));
    // By descending strength of evidence.
    let criteria: [&dyn Fn(&ColumnSample) -> bool; 3] = [
        &|column| !column.class_names.is_empty(),
        &|column| has_known_suffix(column.name, LABEL_NAMES),
        &|column| !is_object(column) && column.is_categorical(),
    ];
    let select = |criterion: &dyn Fn(&ColumnSample) -> bool| {
        Vec::from_iter(groups.iter().filter(|(_, column)| criterion(column)))
    };
    let mut selected =
        criteria.into_iter().map(select).find(|selected| !selected.is_empty()).unwrap_or_default();
    // An object such as `cats` stands for the fields inside it.
    let objects = Vec::from_iter(
        selected
            .iter()
            .filter(|(_, column)| is_object(column))
            .map(|(_, column)| format!("{}.", column.name)),
    );
    selected.retain(|(_, column)| !objects.iter().any(|prefix| column.name.starts_with(prefix)));
    let indicators = select(&is_indicator);
    match selected[..] {
        [(indices, column)]
            if !is_indicator(column)
                || indicators.len() < 2
                || criteria[..2].iter().any(|criterion| criterion(column)) =>
        {
            Ok(Some(LabelColumns::Values(indices.clone())))
        }
        _ if indicators.len() >= 2 && selected.iter().all(|(_, column)| is_indicator(column)) => {
            Ok(Some(LabelColumns::Indicators(indicators.iter().map(|(indices, _)| indices[0]).collect())))
        }
        [] => Ok(None),
        _ => Err(create_ambiguous_error("label", columns)),
    }
}

/// For each column, whether textral wrote it. A name such as `domain` is the user's own in a table that has
/// no verdict, or beside `textral_domain`.
pub(super) fn find_output_columns(columns: &[ColumnSample]) -> Vec<bool> {
    let names = Vec::from_iter(
        columns.iter().map(|column| column.name.split('.').next().unwrap_or_default().trim().to_lowercase()),
    );
    let prefixed =
        HashSet::<&str>::from_iter(names.iter().filter_map(|name| name.strip_prefix(OUTPUT_PREFIX)));
    let is_listed = |name: &str, list: &str| list.split(' ').any(|field| field == name);
    let has_verdict = !prefixed.is_empty() || names.iter().any(|name| is_listed(name, VERDICT_FIELDS));
    let is_field = |name: &str| is_listed(name, VERDICT_FIELDS) || is_listed(name, OTHER_OUTPUT_FIELDS);
    let is_output = |name: &String| {
        name.starts_with(OUTPUT_PREFIX) || has_verdict && is_field(name) && !prefixed.contains(name.as_str())
    };
    names.iter().map(is_output).collect()
}

/// Whether a table with these column `names` is the output of `classify`.
pub(crate) fn is_classification_output<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    let fields = HashSet::<&str>::from_iter(names.map(|name| name.trim_start_matches(OUTPUT_PREFIX)));
    ["nearest", "distance", "threshold"].iter().all(|field| fields.contains(field))
}
