//! A document with its origin, labels and cells.

use std::path::PathBuf;

use textral_common::Document;

use super::cells::{Cell, Cells};
use super::error::{ReadError, Unreadable};

/// One file or row of the inputs.
#[derive(Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Where it is stored.
    pub origin: Origin,
    /// The document, with the first of its labels.
    pub document: Result<Document, Unreadable>,
    /// All its labels. An empty list means that no domain applies, and `None` that it is unlabelled.
    pub labels: Option<Vec<String>>,
    /// A row's own cells, if the inputs [keep them](crate::Inputs::keeping_columns).
    pub cells: Option<Cells>,
    /// Which parts of the document could not be read, and why.
    pub warning: Option<String>,
    /// Who gave its labels, in a table that has a row for each annotator.
    pub(crate) annotator: Option<String>,
}

/// The text of a file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Extraction {
    /// The text of the parts that could be read.
    pub text: String,
    /// Which parts could not be read, and why.
    pub warning: Option<String>,
}

impl Entry {
    /// Its text, which is empty if it could not be read.
    pub fn get_text(&self) -> &str {
        self.document.as_ref().map_or("", |document| &document.text)
    }

    /// Its ID, if it is a row of a table that has IDs and no text column.
    pub fn get_unresolved_id(&self) -> Option<&str> {
        match &self.document {
            Err(Unreadable { id, cause: ReadError::UnresolvedId, .. }) => Some(id),
            _ => None,
        }
    }

    pub(crate) fn new(document: Result<Document, Unreadable>) -> Self {
        let labels = document.as_ref().ok().and_then(|document| Some(vec![document.label.clone()?]));
        Self { origin: Origin::Stream, document, labels, cells: None, warning: None, annotator: None }
    }

    pub(crate) fn from_error(location: String, cause: impl Into<ReadError>) -> Self {
        Self::new(Err(Unreadable::from_location(location, cause)))
    }

    pub(crate) fn from_extraction(
        id: String,
        label: Option<String>,
        extraction: Result<Extraction, ReadError>,
    ) -> Self {
        match extraction {
            Ok(Extraction { text, warning }) => {
                Self { warning, ..Self::new(Ok(Document { id, label, text })) }
            }
            Err(cause) => Self::from_error(id, cause),
        }
    }

    /// An entry that comes from no file.
    pub fn with_labels(id: String, labels: Option<Vec<String>>, text: String) -> Self {
        let mut entry = Self::new(Ok(Document { id, label: None, text }));
        entry.set_labels(labels);
        entry
    }

    pub(crate) fn set_labels(&mut self, labels: Option<Vec<String>>) {
        if let Ok(document) = &mut self.document {
            document.label = labels.as_ref().and_then(|labels| labels.first().cloned());
        }
        self.labels = labels;
    }

    /// Its approximate size in memory.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        let cells = self.cells.iter().flat_map(|cells| &cells.values);
        self.document.as_ref().map_or(0, |document| document.id.len() + document.text.len())
            + cells.map(|cell| cell.text.len() + size_of::<Cell>()).sum::<usize>()
    }
}

/// Where a document is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// In a file of its own.
    File {
        /// The path as walked.
        path: PathBuf,
        /// The path below the directory that was named as an input, or else the file's name.
        relative: PathBuf,
    },
    /// In a row of this table.
    Row(PathBuf),
    /// In a stream that can't be read again, such as a pipe.
    Stream,
}
