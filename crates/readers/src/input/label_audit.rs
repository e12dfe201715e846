//! Resolves and reports what only the labels of a whole table show.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::PathBuf;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::file_name::decode_file_name;
use crate::entry::{Entry, Origin};
use crate::table::{Options, select_majority, split_labels};

/// These bound the memory for a table of any length.
const MAX_TRACKED_ROWS: usize = 200_000;
const MAX_TRACKED_LABELS: usize = 20_000;
/// Names rarely contain the first kind, and often the second.
const STRONG_SEPARATORS: [&str; 4] = ["#", "|", ";", "；"];
const WEAK_SEPARATORS: [&str; 7] = [",", "，", "、", "/", "+", "&", "^"];

#[derive(Default)]
struct TableStatistics {
    row_count: usize,
    empty_list_count: usize,
    labels: BTreeSet<String>,
    /// The hash of each row's labels, by the hash of its ID and text.
    label_hashes: HashMap<u64, u64>,
    /// An ID whose rows have different labels.
    repeated_id: Option<String>,
}

/// One text's first row, and each annotator's labels for it.
struct AnnotatedText {
    entry: Entry,
    annotations: BTreeMap<String, Vec<String>>,
}

#[derive(Default)]
pub(super) struct LabelAudit {
    tables: BTreeMap<PathBuf, TableStatistics>,
    annotated_texts: Vec<AnnotatedText>,
    annotated_text_indices: HashMap<String, usize>,
}

impl LabelAudit {
    /// Returns `batch` without the rows that have an annotator, which are held until all their annotations are known.
    pub fn record_batch(&mut self, batch: Vec<Entry>) -> Vec<Entry> {
        batch.into_iter().filter_map(|entry| self.record_entry(entry)).collect()
    }

    fn record_entry(&mut self, mut entry: Entry) -> Option<Entry> {
        let annotator = entry.annotator.take();
        let Origin::Row(path) = &entry.origin else { return Some(entry) };
        let (id, text) = match (&entry.document, entry.get_unresolved_id()) {
            (Ok(document), _) => (document.id.as_str(), document.text.as_str()),
            // In a table with no text column, the ID stands for the text.
            (_, Some(id)) => (id, id),
            _ => return Some(entry),
        };
        let table = self.tables.entry(path.clone()).or_default();
        table.row_count += 1;
        table.empty_list_count += usize::from(entry.labels.as_ref().is_some_and(Vec::is_empty));
        if table.labels.len() < MAX_TRACKED_LABELS {
            table.labels.extend(entry.labels.iter().flatten().cloned());
        }
        if let Some(annotator) = annotator {
            let index =
                *self.annotated_text_indices.entry(text.to_owned()).or_insert(self.annotated_texts.len());
            let labels = entry.labels.take();
            if index == self.annotated_texts.len() {
                self.annotated_texts.push(AnnotatedText { entry, annotations: BTreeMap::new() });
            }
            if let Some(labels) = labels {
                self.annotated_texts[index].annotations.entry(annotator).or_default().extend(labels);
            }
            return None;
        }
        if table.row_count <= MAX_TRACKED_ROWS && entry.labels.is_some() {
            let (key, hash) =
                (FixedState::default().hash_one((id, text)), FixedState::default().hash_one(&entry.labels));
            if *table.label_hashes.entry(key).or_insert(hash) != hash {
                table.repeated_id.get_or_insert_with(|| id.to_owned());
            }
        }
        Some(entry)
    }

    /// Reports the findings, and returns one entry for each text that annotators labelled.
    pub fn finish(self, options: &Options) -> Vec<Entry> {
        for (path, table) in &self.tables {
            for warning in table.list_warnings(options) {
                options.report_note(format!("warning: {}: {warning}", decode_file_name(path)));
            }
        }
        let (mut shared_count, mut tie_count) = (0, 0);
        let entries = Vec::from_iter(self.annotated_texts.into_iter().map(
            |AnnotatedText { mut entry, annotations }| {
                entry.set_labels(select_majority(&Vec::from_iter(annotations.values().cloned())));
                shared_count += usize::from(annotations.len() > 1);
                tie_count += usize::from(annotations.len() > 1 && entry.labels.is_none());
                entry
            },
        ));
        if shared_count > 0 {
            options.report_note(format!(
                "{shared_count} texts have rows from several annotators, so taking the labels that most of them gave: {tie_count} have no majority, and get no label"
            ));
        }
        entries
    }
}

impl TableStatistics {
    fn list_warnings(&self, options: &Options) -> impl Iterator<Item = String> {
        let joined = self.find_joined_label(options).map(|(label, separator)| {
            format!("{label:?} is taken as one label: if it is several, add --label-separator {separator:?}")
        });
        let empty = (2 * self.empty_list_count > self.row_count).then(|| {
            format!(
                "{} of {} rows have an empty list of labels, which means that no domain applies to them: if they are only unlabelled, remove them",
                self.empty_list_count, self.row_count
            )
        });
        let repeated = self.repeated_id.as_ref().map(|id| {
            format!(
                "rows with one ID, such as {id:?}, have different labels, and make one document with several labels: if they are from several annotators, add a column \"annotator\" to take the majority"
            )
        });
        [joined, empty, repeated].into_iter().flatten()
    }

    /// A label that seems to be several, and their separator.
    fn find_joined_label(&self, options: &Options) -> Option<(&str, &'static str)> {
        let mut separators = STRONG_SEPARATORS
            .into_iter()
            .chain(WEAK_SEPARATORS)
            .filter(|_| options.label_separator.is_none());
        separators.find_map(|separator| {
            let split = |label| {
                Vec::from_iter(
                    split_labels(label, separator).into_iter().map(str::trim).filter(|part| !part.is_empty()),
                )
            };
            let mut part_counts = HashMap::<&str, usize>::default();
            self.labels
                .iter()
                .flat_map(|label| split(label))
                .for_each(|part| *part_counts.entry(part).or_default() += 1);
            let is_shared = |part: &&str| STRONG_SEPARATORS.contains(&separator) && part_counts[part] > 1;
            let is_joined = |parts: Vec<&str>| {
                parts.len() > 1
                    && (parts.iter().all(|part| self.labels.contains(*part)) || parts.iter().any(is_shared))
            };
            Some((self.labels.iter().find(|label| is_joined(split(label)))?.as_str(), separator))
        })
    }
}
