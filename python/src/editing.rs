//! Assembling a training set from Python's arguments.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use textral::document::{Entry, are_one_hot_vectors};
use textral::library::{LabelSource, SkippedDocument, TextKey, add_entries};
use textral::{TrainingSet, rows};

use crate::errors::create_value_error;

/// The arguments that `Library.build` and `Library.add` share.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TrainingInputs {
    /// Each one's ID, labels and UTF-8 text. One with no label is background, and one with no ID gets `text-KEY`.
    documents: Vec<(Option<String>, Vec<String>, PyBackedBytes)>,
    unlabelled: Vec<(Option<String>, PyBackedBytes)>,
    /// A name and its description, or with no name the lines of a list.
    descriptions: Vec<(Option<String>, String)>,
    dictionary: String,
    stop_words: String,
}

fn create_entry(id: Option<String>, labels: Option<Vec<String>>, text: &[u8]) -> Entry {
    let text = String::from_utf8_lossy(text).into_owned();
    Entry::with_labels(id.unwrap_or_else(|| format!("text-{}", TextKey::from_text(&text))), labels, text)
}

impl TrainingInputs {
    /// Also returns the warnings.
    pub fn into_training_set(self) -> PyResult<(TrainingSet, Vec<String>)> {
        let mut set = TrainingSet::new();
        set.word_lists_mut().add_dictionary(&self.dictionary);
        set.word_lists_mut().add_stop_words(&self.stop_words);
        for (name, text) in &self.descriptions {
            match name {
                None => set.describe_entries(text.lines()).map(drop).map_err(create_value_error)?,
                Some(name) => set.describe(name, text).map_err(create_value_error)?,
            }
        }
        if are_one_hot_vectors(
            self.documents.iter().map(|(_, labels, _)| labels).filter(|labels| !labels.is_empty()),
        ) {
            return Err(create_value_error(
                "the labels are vectors of 0 and 1, which name no domain: give each text its domains' names",
            ));
        }
        let labelled =
            self.documents.into_iter().map(|(id, labels, text)| create_entry(id, Some(labels), &text));
        let unlabelled = self.unlabelled.into_iter().map(|(id, text)| create_entry(id, None, &text));
        let outcomes = [
            add_entries(&mut set, labelled.collect(), LabelSource::Entry),
            add_entries(&mut set, unlabelled.collect(), LabelSource::Unlabelled),
        ];
        let mut wordless = Vec::new();
        for skipped in outcomes.into_iter().flatten().filter_map(Result::err) {
            match skipped {
                SkippedDocument::NoWords(document) => wordless.push(document),
                SkippedDocument::InvalidLabel(id, error) => {
                    return Err(create_value_error(format_args!("text {id}: {error}")));
                }
                SkippedDocument::Unreadable(_, error) => return Err(create_value_error(error)),
            }
        }
        let skipped = wordless.first().map(|first| {
            format!("skipped {} texts with no words, such as text {}", wordless.len(), first.id)
        });
        let warnings = skipped.into_iter().chain(rows::format_numbered_ids_warning(&set)).collect();
        Ok((set, warnings))
    }
}
