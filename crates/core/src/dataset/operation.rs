//! The edits of a training set, with their results and errors.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use textral_common::named;

use super::patch::Patch;
use super::text_key::TextKey;
use super::training_set::TrainingSet;

named! {
    /// How [`Operation::Add`] treats an ID that the set has with another text or other labels.
    pub enum ConflictPolicy {
        /// Fail, and change nothing
        Refuse,
        /// Replace the stored document
        Replace,
        /// Keep both, and number the new ID. A text that its domain has already is skipped
        Keep,
    }
}

/// One edit of a training set. Where a domain is optional, `None` is the background.
///
/// A domain exists until it is removed or merged, also after its last example is gone.
///
/// ```
/// # mod textral { pub use textral_core::dataset::{self as library, TrainingSet}; }
/// use textral::TrainingSet;
/// use textral::library::Operation;
///
/// let mut set = TrainingSet::new();
/// set.add("sport", "a", "A late goal won the match.")?;
/// let rename = Operation::Rename { old: "sport".into(), new: "games".into(), merge: false };
/// let inverse = set.apply_operation(&rename)?.patch;
/// set.add("games", "b", "The coach praised the team.")?;
/// set.apply_operation(&Operation::Undo { patch: inverse })?;
/// assert_eq!(set.domain_sizes(), [("sport", 2)].into());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    /// Adds documents, domains, descriptions and word lists. A document with the text, labels and file name
    /// of a stored one is skipped. An ID such as `tickets.csv:7` is only a position, so another text with it
    /// is added as `tickets.csv:7 (2)` under every policy.
    Add {
        /// What to add.
        additions: Box<TrainingSet>,
        /// What to do about a known ID.
        on_conflict: ConflictPolicy,
    },
    /// Removes documents, and whole classes. A document keeps its labels in other domains.
    Remove {
        /// The classes to remove, with their documents and descriptions.
        domains: Vec<Option<String>>,
        /// The documents to remove.
        ids: Vec<String>,
    },
    /// Removes one label from a document, and the document with its last label.
    RemoveExample {
        /// The document's ID.
        id: String,
        /// The key of the text that the caller expects under `id`.
        key: Option<TextKey>,
        /// The class to remove it from.
        domain: Option<String>,
    },
    /// Removes every document that has one of these texts, if there is any.
    RemoveTexts {
        /// The texts' keys.
        keys: BTreeSet<TextKey>,
    },
    /// Moves a document, and the copies of its text in the same class.
    Move {
        /// The document's ID.
        id: String,
        /// The key of the text that the caller expects under `id`.
        key: Option<TextKey>,
        /// The class that it leaves.
        from: Option<String>,
        /// The class that it joins. A missing domain is created.
        to: Option<String>,
    },
    /// Sets the labels of a text, in all its copies. A text that the set lacks is added.
    Correct {
        /// The ID, if the text is new.
        id: String,
        /// The text.
        text: String,
        /// Its domains. With none it is background. Missing domains are created.
        domains: Vec<String>,
        /// Whether a text that has several labels keeps them besides `domains`.
        keeps_other_labels: bool,
    },
    /// Creates a domain. If it exists and has no description, this may only give it one.
    CreateDomain {
        /// Its name.
        domain: String,
        /// Keywords or a sentence. It may be empty.
        description: String,
    },
    /// Replaces a domain's description.
    Describe {
        /// Its name.
        domain: String,
        /// Keywords or a sentence. It may be empty.
        description: String,
    },
    /// Renames a domain.
    Rename {
        /// Its name.
        old: String,
        /// Its new name.
        new: String,
        /// Whether `new` may name another domain, which then gets its documents and description.
        merge: bool,
    },
    /// Reverses an operation. [`check_undo`](super::check_undo) finds a later one that conflicts.
    Undo {
        /// The inverse patch that applying the operation returned.
        patch: Patch,
    },
}

/// A patch, and the effect of its operation.
#[derive(Debug, Clone)]
pub struct Plan {
    /// The writes.
    pub patch: Patch,
    /// The effect.
    pub report: EditReport,
}

/// The effect of an operation, for messages.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EditReport {
    /// The number of documents that are added.
    pub added_count: usize,
    /// The same for each class. A document counts for each of its labels.
    pub added_by_domain: BTreeMap<Option<String>, usize>,
    /// The number of documents whose text or labels are replaced.
    pub replaced_count: usize,
    /// The stored ID for each ID that is skipped, because the set has that document.
    pub skipped_copies: BTreeMap<String, String>,
    /// The number of domains that get a new description, or are new and have no document.
    pub described_count: usize,
    /// The number of documents that are removed.
    pub removed_count: usize,
    /// The IDs of the documents that stay, and have the text of a removed one.
    pub remaining_copies: Vec<String>,
    /// The domains that lose their last document.
    pub emptied_domains: Vec<String>,
    /// Whether the domain to create, or the new name of another domain, exists already.
    pub has_existing_target: bool,
}

impl EditReport {
    /// What stays although the user may expect it to be removed.
    pub fn list_warnings(&self) -> Vec<String> {
        let copies = self
            .remaining_copies
            .iter()
            .map(|id| format!("a removed text stays in the library, since the document {id:?} has it too"));
        let domains = self
            .emptied_domains
            .iter()
            .map(|name| format!("the domain {name:?} has no document left, and stays until it is removed"));
        copies.chain(domains).collect()
    }
}
