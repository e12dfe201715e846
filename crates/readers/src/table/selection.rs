//! Selects a table's text, label and ID columns, and makes an entry from a row's values in them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::HashMap;
use serde_json::Value;
use textral_common::clean_label;

use super::exports::{ANNOTATOR_COLUMNS, ExportLayout};
use super::inference::{
    ColumnSample, LabelColumns, find_output_columns, infer_label_columns, infer_text_column,
    is_classification_output, is_repeated_name, list_display_names,
};
use super::label_value::{LabelParser, are_one_hot_vectors, parse_indicator};
use super::options::{Callback, Options};
use crate::entry::{Entry, ReadError, Unreadable};
use crate::format::{is_named, strip_html};

/// The roles of a table's columns, as indices into `names`.
pub(super) struct Selection {
    pub names: Vec<String>,
    /// Empty if the table has IDs and labels alone.
    pub text: Vec<usize>,
    pub id: Option<usize>,
    pub labels: Option<LabelColumns>,
    /// The label of every row, if there is no label column.
    directory_label: Option<String>,
    label_parser: LabelParser,
    layout: Option<&'static ExportLayout>,
    approval: Option<usize>,
    annotator: Option<usize>,
    keeps_markup: bool,
}

pub(super) fn create_no_column_error<'a>(
    role: &'static str,
    name: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> ReadError {
    ReadError::NoColumn { role, name: name.to_owned(), found: list_display_names(names) }
}

fn list_columns(columns: &[ColumnSample], is_match: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..columns.len()).filter(|&index| is_match(columns[index].name)).collect()
}

/// The only column called `name`. If it is missing, and `required_role` is given, that is an error.
fn find_column(
    columns: &[ColumnSample],
    name: &str,
    required_role: Option<&'static str>,
) -> Result<Option<usize>, ReadError> {
    let exact = list_columns(columns, |cell| cell.trim() == name);
    match (&exact[..], &list_columns(columns, |cell| is_named(cell, name))[..], required_role) {
        (&[index], ..) | (_, &[index], _) => Ok(Some(index)),
        (_, [], Some(role)) => {
            Err(create_no_column_error(role, name, columns.iter().map(|column| column.name)))
        }
        (_, [], None) => Ok(None),
        _ => Err(ReadError::RepeatedColumn(name.to_owned())),
    }
}

impl Selection {
    /// Selects among the `columns` of `table`, and reports what the options and the default names did not decide.
    pub fn new(
        table: &str,
        options: &Options,
        columns: &[ColumnSample],
        has_header: bool,
    ) -> Result<Self, ReadError> {
        let layout = ExportLayout::detect(columns);
        let find_first = |names: &[&str]| {
            columns.iter().position(|column| names.iter().any(|name| is_named(column.name, name)))
        };
        let mut selection = Self {
            names: columns.iter().map(|column| column.name.trim().to_owned()).collect(),
            text: Vec::new(),
            id: find_column(columns, options.get_names()[2], options.id.as_ref().map(|_| "id"))?,
            labels: None,
            directory_label: options.directory_label.clone(),
            label_parser: LabelParser {
                separator: options.label_separator.clone(),
                ..LabelParser::default()
            },
            layout,
            approval: layout.and_then(|layout| find_first(layout.approval_column.as_slice())),
            annotator: find_first(&ANNOTATOR_COLUMNS).filter(|_| options.expects_labels),
            keeps_markup: options.keeps_markup,
        };
        let is_text_inferred = selection.select_text(options, columns)?;
        let is_label_inferred = selection.select_labels(options, columns)?;
        if let Some(LabelColumns::Values(indices)) = &selection.labels {
            // The user may name any column for the labels.
            for column in [&mut selection.annotator, &mut selection.approval] {
                column.take_if(|index| indices.contains(index));
            }
            selection.label_parser.class_names = collect_class_names(&columns[indices[0]], columns);
        }
        if options.expects_labels {
            selection.check_labels(options, columns, is_label_inferred)?;
        }
        selection.report_inference(table, options, [is_text_inferred, is_label_inferred], has_header);
        Ok(selection)
    }

    /// The columns that have no role yet, and that no export tool wrote. If `excludes_output`, nor did textral.
    fn list_candidates(&self, columns: &[ColumnSample], excludes_output: bool) -> Vec<usize> {
        let is_output = find_output_columns(columns);
        let has_role = |index: usize| {
            (excludes_output && is_output[index])
                || self.text.contains(&index)
                || [self.id, self.approval, self.annotator].contains(&Some(index))
                || self.layout.is_some_and(|layout| layout.is_metadata(columns[index].name))
        };
        (0..columns.len()).filter(|&index| !has_role(index)).collect()
    }

    /// Returns whether the columns were inferred.
    fn select_text(&mut self, options: &Options, columns: &[ColumnSample]) -> Result<bool, ReadError> {
        for name in options.iter_text_names() {
            self.text.extend(find_column(columns, name, options.text.first().map(|_| "text"))?);
        }
        if !self.text.is_empty() {
            return Ok(false);
        }
        for name in self.layout.iter().flat_map(|layout| layout.text_columns) {
            self.text.extend(find_column(columns, name, None)?);
        }
        if self.text.is_empty() {
            let mut candidates = self
                .list_candidates(columns, is_classification_output(columns.iter().map(|column| column.name)));
            candidates.retain(|&index| !is_named(columns[index].name, options.get_names()[1]));
            let has_only_ids = || {
                options.expects_labels
                    && self.id.is_some()
                    && !candidates.iter().any(|&index| columns[index].is_prose())
            };
            match infer_text_column(columns, &candidates, options.is_in_directory) {
                Err(_) if has_only_ids() => {}
                inferred => self.text.push(inferred?),
            }
        }
        Ok(!self.text.is_empty())
    }

    /// Returns whether the columns were inferred.
    fn select_labels(&mut self, options: &Options, columns: &[ColumnSample]) -> Result<bool, ReadError> {
        let list_named = |name: &str| list_columns(columns, |cell| is_repeated_name(cell, name));
        let named = list_named(options.get_names()[1]);
        if let (Some(name), []) = (&options.label, &named[..]) {
            return Err(create_no_column_error("label", name, columns.iter().map(|column| column.name)));
        }
        let layout =
            self.layout.filter(|_| options.label.is_none() && (options.expects_labels || !named.is_empty()));
        let mut from_layout =
            layout.iter().flat_map(|layout| layout.label_columns).map(|name| list_named(name));
        let indices = from_layout
            .find(|indices| {
                indices.iter().any(|index| !columns[*index].values.is_empty() && !self.text.contains(index))
            })
            .unwrap_or(named.clone());
        let is_inferred = indices != named || named.is_empty();
        self.labels = match indices.is_empty() {
            true if options.expects_labels => {
                infer_label_columns(columns, &self.list_candidates(columns, true))?
            }
            true => None,
            false => Some(LabelColumns::Values(indices)),
        };
        Ok(is_inferred && self.labels.is_some())
    }

    /// Refuses one-hot vectors, and inferred labels of which none passes the `label_check`.
    fn check_labels(
        &self,
        options: &Options,
        columns: &[ColumnSample],
        is_inferred: bool,
    ) -> Result<(), ReadError> {
        let (index, labels): (_, BTreeSet<String>) = match &self.labels {
            None => return Ok(()),
            Some(LabelColumns::Indicators(indices)) => {
                (indices[0], indices.iter().map(|&index| self.names[index].clone()).collect())
            }
            Some(LabelColumns::Values(indices)) => {
                let cells = || indices.iter().flat_map(|&index| &columns[index].values);
                let unnamed =
                    LabelParser { separator: options.label_separator.clone(), ..LabelParser::default() };
                if are_one_hot_vectors(cells().filter_map(|cell| unnamed.parse_labels(cell))) {
                    return Err(ReadError::OneHotLabels(self.names[indices[0]].clone()));
                }
                (
                    indices[0],
                    cells().filter_map(|cell| self.label_parser.parse_labels(cell)).flatten().collect(),
                )
            }
        };
        match &options.label_check {
            Some(Callback(is_known)) if is_inferred && !labels.iter().any(|label| is_known(label)) => {
                Err(ReadError::UnrelatedLabels {
                    column: self.names[index].clone(),
                    values: list_display_names(labels.iter().map(String::as_str)),
                })
            }
            _ => Ok(()),
        }
    }

    fn report_inference(
        &self,
        table: &str,
        options: &Options,
        [is_text_inferred, is_label_inferred]: [bool; 2],
        has_header: bool,
    ) {
        let format_source = |role: &str, indices: &[usize]| {
            let mut names = list_display_names(indices.iter().map(|&index| self.names[index].as_str()));
            names.dedup();
            let plural = if names.len() > 1 { "s" } else { "" };
            format!(
                "the {role} from the column{plural} {}",
                Vec::from_iter(names.iter().map(|name| format!("{name:?}"))).join(", ")
            )
        };
        let mut sources = Vec::from_iter(is_text_inferred.then(|| format_source("texts", &self.text)));
        if let Some(LabelColumns::Values(indices) | LabelColumns::Indicators(indices)) = &self.labels {
            sources.extend(is_label_inferred.then(|| format_source("labels", indices)));
            sources.extend(
                self.approval
                    .filter(|_| options.expects_labels)
                    .map(|_| "no label from a row that was not accepted".into()),
            );
        }
        let reason = match self.layout {
            Some(layout) => format!("it is an export from {}, so ", layout.tool),
            None if has_header => String::new(),
            None => "it has no header, so ".into(),
        };
        if !sources.is_empty() {
            options.report_note(format!("{table}: {reason}taking {}", sources.join(", and ")));
        }
    }

    /// The entry of the row at `location`. `get_value` gives its trimmed value in a column, unless that is blank.
    pub fn create_entry<'a>(
        &self,
        location: String,
        text: String,
        get_value: impl Fn(usize) -> Option<Cow<'a, str>>,
    ) -> Entry {
        let (id, labels) = (self.id.and_then(&get_value), self.read_labels(&get_value));
        let mut entry = match self.text.is_empty() {
            true => {
                let id = id.map_or_else(|| location.clone(), Cow::into_owned);
                Entry {
                    labels,
                    ..Entry::new(Err(Unreadable { id, location, cause: ReadError::UnresolvedId }))
                }
            }
            false => Entry::with_labels(
                id.map_or(location, Cow::into_owned),
                labels,
                if self.keeps_markup { text } else { strip_html(text) },
            ),
        };
        entry.annotator = self.annotator.and_then(&get_value).map(Cow::into_owned);
        entry
    }

    fn read_labels<'a>(&self, get_value: impl Fn(usize) -> Option<Cow<'a, str>>) -> Option<Vec<String>> {
        if self.approval.and_then(&get_value).is_some_and(|answer| answer != "accept") {
            return None;
        }
        let parse_cell = |index: usize| match &self.labels {
            Some(LabelColumns::Indicators(_)) => Some(Vec::from_iter(
                parse_indicator(&get_value(index)?)?.then(|| clean_label(&self.names[index])).flatten(),
            )),
            _ => self.label_parser.parse_labels(&get_value(index)?),
        };
        let Some(LabelColumns::Values(indices) | LabelColumns::Indicators(indices)) = &self.labels else {
            return self.directory_label.clone().map(|label| vec![label]);
        };
        let labels = indices.iter().filter_map(|&index| parse_cell(index)).reduce(|mut labels, more| {
            labels.extend(more);
            labels
        });
        labels.filter(|labels| {
            !labels.is_empty() || !self.layout.is_some_and(|layout| layout.is_empty_list_unlabelled)
        })
    }
}

/// Each class index of `column`, with its name. Prodigy has them in each row's `options`.
fn collect_class_names(column: &ColumnSample, columns: &[ColumnSample]) -> HashMap<String, String> {
    let options = columns
        .iter()
        .filter(|other| other.name == "options" && column.name == "accept")
        .flat_map(|other| &other.values);
    let options = options.filter_map(|cell| serde_json::from_str::<Vec<Value>>(cell).ok()).flatten();
    let options = options
        .filter_map(|option| Some((option["id"].as_u64()?.to_string(), option["text"].as_str()?.to_owned())));
    column
        .class_names
        .iter()
        .enumerate()
        .map(|(index, name)| (index.to_string(), name.clone()))
        .chain(options)
        .collect()
}
