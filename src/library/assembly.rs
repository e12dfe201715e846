//! Turns the readers' entries into training documents.

use std::collections::HashSet;

use textral_common::Document;
use textral_core::dataset::{LabelError, NoWords, TrainingSet, examples};
use textral_core::text::label_key;
use textral_readers::{Entry, Inputs, Origin, Unreadable};

/// Makes `inputs` refuse a table whose guessed label column has none of these domains, if there are any.
pub fn require_known_labels<'a>(inputs: Inputs, domains: impl IntoIterator<Item = &'a str>) -> Inputs {
    let keys = HashSet::<String>::from_iter(domains.into_iter().map(label_key));
    inputs.with_label_check(move |label| keys.is_empty() || keys.contains(&label_key(label)))
}

/// Where the labels of a batch of entries come from.
#[derive(Debug, Clone, Copy)]
pub enum LabelSource<'a> {
    /// Each entry's own labels.
    Entry,
    /// These labels, for every entry. With none, the entries are background.
    Fixed(&'a [String]),
    /// The entries are unlabelled documents.
    Unlabelled,
}

/// An entry that a training set has accepted.
#[derive(Debug, Clone)]
pub struct AddedDocument {
    /// The entry's ID.
    pub input_id: String,
    /// Its ID in the set, which has a copy number if `input_id` was taken.
    pub stored_id: String,
    /// Empty for a background or unlabelled document.
    pub domains: Vec<String>,
    /// Which parts of it could not be read.
    pub warning: Option<String>,
}

/// An entry that gives no training document.
#[derive(Debug)]
pub enum SkippedDocument {
    /// It could not be read from this origin.
    Unreadable(Origin, Box<Unreadable>),
    /// The labels of the document with this ID are invalid.
    InvalidLabel(String, LabelError),
    /// Its text has no words.
    NoWords(NoWords),
}

/// The entry's document, once for each of its labels. See [`examples`].
pub fn label_entry(entry: Entry, source: LabelSource) -> Result<Vec<Document>, SkippedDocument> {
    let document =
        entry.document.map_err(|error| SkippedDocument::Unreadable(entry.origin, Box::new(error)))?;
    let labels = match source {
        LabelSource::Entry => entry.labels,
        LabelSource::Fixed(labels) => Some(labels.to_vec()),
        LabelSource::Unlabelled => Some(Vec::new()),
    };
    examples(document, labels, None).map_err(|(id, error)| SkippedDocument::InvalidLabel(id, error))
}

/// Adds `entries` to `set` on all cores, and returns the outcome of each.
pub fn add_entries(
    set: &mut TrainingSet,
    entries: Vec<Entry>,
    source: LabelSource,
) -> Vec<Result<AddedDocument, SkippedDocument>> {
    let mut rows = Vec::new();
    let labelled = Vec::from_iter(entries.into_iter().map(|mut entry| {
        let (row_index, warning, examples) = (rows.len(), entry.warning.take(), label_entry(entry, source)?);
        let domains = examples.iter().filter_map(|example| example.label.clone()).collect();
        rows.extend(examples);
        Ok((row_index, rows[row_index].id.clone(), domains, warning))
    }));
    let stored_ids = set.insert_rows(rows, matches!(source, LabelSource::Unlabelled));
    let outcomes = labelled.into_iter().map(|labelled| {
        let (row_index, input_id, domains, warning) = labelled?;
        let stored_id = stored_ids[row_index].clone().map_err(SkippedDocument::NoWords)?;
        Ok(AddedDocument { input_id, stored_id, domains, warning })
    });
    outcomes.collect()
}
