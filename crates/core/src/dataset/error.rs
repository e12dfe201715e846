//! The errors of editing a training set.

use textral_common::error_codes;

use super::labels::LabelError;

const MAX_LISTED_IDS: usize = 5;

/// Why an operation is refused. The set is then unchanged.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// No domain has this name.
    #[error("the library has no domain {0:?}")]
    UnknownDomain(String),
    /// The background is to be removed, and is empty.
    #[error("the library has no background documents")]
    NoBackground,
    /// No document has this ID.
    #[error("no document has the ID {0:?}")]
    UnknownId(String),
    /// The class has no document with this ID and key.
    #[error("the domain has no example {0:?}")]
    UnknownExample(String),
    /// Another domain has this name.
    #[error("the library has a domain {0:?} already")]
    DomainExists(String),
    /// The set has these IDs, with other texts or labels.
    #[error("the library has another text or label under {}", format_ids(.0))]
    IdConflict(Vec<String>),
    /// The input's IDs are stored with copy numbers, so the one to replace may name an unrelated document.
    #[error(
        "the library has this input's document {input_id:?} under the ID {stored_id:?}, so {conflicting_id:?} may \
         name an unrelated text there: use the IDs that the library lists"
    )]
    AmbiguousId {
        /// The ID of a document in the input.
        input_id: String,
        /// The ID of the same document in the set.
        stored_id: String,
        /// The ID that would be replaced.
        conflicting_id: String,
    },
    /// A value that the patch writes has changed since it was planned.
    #[error("the documents or domains that it changes have been edited since")]
    StalePatch,
    /// A domain's name is invalid.
    #[error(transparent)]
    Label(#[from] LabelError),
    /// A text has no words.
    #[error(transparent)]
    NoWords(#[from] NoWords),
}

fn format_ids(ids: &[String]) -> String {
    let listed = Vec::from_iter(ids.iter().take(MAX_LISTED_IDS).map(|id| format!("{id:?}"))).join(", ");
    match ids.len() {
        1 => format!("the ID {listed}"),
        2..=MAX_LISTED_IDS => format!("the IDs {listed}"),
        count => format!("the IDs {listed} and {} more", count - MAX_LISTED_IDS),
    }
}

/// A document has no words.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{id}: {}", Self::CAUSE)]
pub struct NoWords {
    /// The document's ID.
    pub id: String,
}

impl NoWords {
    #[doc(hidden)]
    pub const CAUSE: &str = "the document has no words";
}

error_codes!(EditError {
    Self::UnknownDomain(domain) => "unknown_domain" { domain: domain },
    Self::NoBackground => "no_background",
    Self::UnknownId(id) => "unknown_id" { id: id },
    Self::UnknownExample(id) => "unknown_example" { id: id },
    Self::DomainExists(domain) => "domain_exists" { domain: domain },
    Self::IdConflict(ids) => "id_conflict" { ids: &ids[..ids.len().min(MAX_LISTED_IDS)], count: ids.len() },
    Self::AmbiguousId { input_id, stored_id, conflicting_id } => "ambiguous_id" { input_id: input_id, stored_id: stored_id, conflicting_id: conflicting_id },
    Self::StalePatch => "stale_patch",
    Self::Label(error) => error,
    Self::NoWords(error) => error,
});

error_codes!(NoWords {
    Self { id } => "no_words" { id: id },
});
