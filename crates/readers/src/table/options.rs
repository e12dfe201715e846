//! The options for reading tables.

use std::fmt;
use std::sync::Arc;

/// The names of a table's columns, in any letter case. One that is given must exist. In JSON and
/// Parquet, `a.b` names the field `b` inside `a`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Columns {
    /// In place of `text`.
    pub text: Option<String>,
    /// In place of `label`, which is optional.
    pub label: Option<String>,
    /// In place of `id`, which is optional.
    pub id: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Options {
    /// The columns whose cells are joined to make a text.
    pub text: Vec<String>,
    pub label: Option<String>,
    pub id: Option<String>,
    pub label_separator: Option<String>,
    pub expects_labels: bool,
    /// A guessed label column must have a value that passes this.
    pub label_check: Option<Callback<LabelPredicate>>,
    pub keeps_columns: bool,
    /// Whether the texts are taken as they are, also if they are HTML.
    pub keeps_markup: bool,
    /// Whether the table was found in a directory. There the text column is chosen only by name.
    pub is_in_directory: bool,
    /// The label of every row, if the table has no column for it.
    pub directory_label: Option<String>,
    pub listener: Option<Callback<NoteListener>>,
}

/// Receives a message about what was guessed or left unread.
type NoteListener = dyn Fn(String) + Send + Sync;
type LabelPredicate = dyn Fn(&str) -> bool + Send + Sync;

pub(crate) struct Callback<F: ?Sized>(pub Arc<F>);

impl<F: ?Sized> Clone for Callback<F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<F: ?Sized> fmt::Debug for Callback<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Callback")
    }
}

impl Options {
    /// The names of the first text column, the label column and the ID column.
    pub(super) fn get_names(&self) -> [&str; 3] {
        [(self.text.first(), "text"), (self.label.as_ref(), "label"), (self.id.as_ref(), "id")]
            .map(|(configured, default_name)| configured.map_or(default_name, String::as_str))
    }

    pub(super) fn iter_text_names(&self) -> impl Iterator<Item = &str> {
        self.text.iter().map(String::as_str).chain(self.text.is_empty().then_some("text"))
    }

    /// Passes `note` to the listener, if there is one.
    pub fn report_note(&self, note: String) {
        self.listener.iter().for_each(|Callback(listener)| listener(note.clone()));
    }
}
