//! Reports the documents that a command skips.

use std::fmt::Display;
use std::mem::discriminant;

use textral_common::Document;
use textral_core::Progress;
use textral_core::dataset::{LabelError, NoWords};
use textral_readers::{Entry, Inputs, Origin, Unreadable};

use super::error::Completion;
use super::progress_bar::StatusBar;
use crate::library::SkippedDocument;

const MAX_LISTED_LOCATIONS: usize = 3;

/// An unreadable file gets its own warning. Other documents get one warning for each cause.
pub struct SkippedReport<'a> {
    bar: &'a StatusBar,
    groups: Vec<Group>,
    count: usize,
    completion: Completion,
}

struct Group {
    key: String,
    cause: String,
    locations: Vec<String>,
    count: usize,
}

impl<'a> SkippedReport<'a> {
    pub fn new(bar: &'a StatusBar) -> Self {
        Self { bar, groups: Vec::new(), count: 0, completion: Completion::Complete }
    }

    fn add_location(&mut self, key: String, location: &str, cause: impl Display) {
        let index = self.groups.iter().rposition(|group| group.key == key).unwrap_or_else(|| {
            self.groups.push(Group { key, cause: cause.to_string(), locations: Vec::new(), count: 0 });
            self.groups.len() - 1
        });
        let group = &mut self.groups[index];
        group.locations.extend((group.count < MAX_LISTED_LOCATIONS).then(|| location.to_owned()));
        (group.count, self.count) = (group.count + 1, self.count + 1);
    }

    pub fn record(&mut self, document: SkippedDocument) {
        match document {
            SkippedDocument::Unreadable(origin, error) => self.record_unreadable(&origin, &error),
            SkippedDocument::NoWords(NoWords { id }) => {
                self.add_location("words".into(), &id, NoWords::CAUSE)
            }
            SkippedDocument::InvalidLabel(id, error) => {
                let sources = r#" from a subdirectory, a "label" column, --label-column or --domain"#;
                let hint = if error == LabelError::Missing { sources } else { "" };
                self.add_location(format!("{error:?}"), &id, format_args!("{error}{hint}"));
            }
        }
    }

    pub fn record_unreadable(&mut self, origin: &Origin, unreadable: &Unreadable) {
        self.completion = Completion::SomeDocumentsFailed;
        if let Origin::Row(table) = origin {
            let key = format!("{table:?} {:?}", discriminant(&unreadable.cause));
            return self.add_location(key, &unreadable.location, &unreadable.cause);
        }
        self.bar.warn(format_args!("skipped {unreadable}"));
        self.count += 1;
    }

    pub fn filter_readable(&mut self, batch: Vec<Entry>) -> Vec<Document> {
        batch
            .into_iter()
            .filter_map(|entry| {
                entry.document.map_err(|error| self.record_unreadable(&entry.origin, &error)).ok()
            })
            .collect()
    }

    pub fn read_all(&mut self, inputs: &Inputs) -> Vec<Document> {
        let bar = self.bar;
        inputs
            .entries()
            .inspect(|batch| bar.advance(batch.len()))
            .flat_map(|batch| self.filter_readable(batch))
            .collect()
    }

    /// Prints the grouped warnings. Returns a suffix for the command's summary message.
    pub fn finish(self) -> (String, Completion) {
        for Group { cause, locations, count, .. } in self.groups {
            let (locations, unlisted_count) = (locations.join(", "), count - locations.len());
            self.bar.warn(match unlisted_count {
                0 => format!("skipped {locations}: {cause}"),
                _ => format!("skipped {count} documents ({locations} and {unlisted_count} more): {cause}"),
            });
        }
        let count = self.count;
        (
            if count > 0 { format!(", without the {count} skipped above") } else { String::new() },
            self.completion,
        )
    }
}
