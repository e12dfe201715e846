//! A training set's domains. Labels refer to a domain's ID, so a rename changes one value.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::text_key::TextKey;
use crate::text::label_key;

/// A domain's internal ID, which a rename does not change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DomainId(pub u64);

impl DomainId {
    /// The hash of the name's key, so that equal inputs give equal files in any order. Probes linearly
    /// while `is_allocated`, since a renamed domain keeps the hash of its first name.
    pub fn allocate(name: &str, is_allocated: impl Fn(Self) -> bool) -> Self {
        let mut id = Self(xxh3_64(label_key(name).as_bytes()));
        while is_allocated(id) {
            id.0 = id.0.wrapping_add(1);
        }
        id
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DomainRecord {
    pub name: String,
    /// The [`label_key`] of `name`.
    pub key: String,
    pub description: Description,
}

/// The user's description of a domain.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// Shown instead of the name to readers of Chinese.
    pub chinese_name: Option<String>,
    /// Keywords or a sentence. It may be empty.
    pub text: String,
    /// The unlabelled texts that `discover` assigned to the domain. They are learned, and never held out as labelled.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub pseudo_examples: BTreeSet<TextKey>,
}

impl Description {
    pub fn from_text(text: &str) -> Self {
        Self { text: text.trim().to_owned(), ..Self::default() }
    }

    /// Each field of `update` that is set, and otherwise this one's. The pseudo-examples add up.
    pub fn apply_update(&self, update: &Self) -> Self {
        Self {
            chinese_name: update.chinese_name.clone().or_else(|| self.chinese_name.clone()),
            text: if update.text.is_empty() { &self.text } else { &update.text }.clone(),
            pseudo_examples: &self.pseudo_examples | &update.pseudo_examples,
        }
    }
}
