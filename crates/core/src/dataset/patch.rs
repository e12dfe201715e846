//! A list of writes to a training set, applied by one compare-and-swap.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::document::{Labels, TrainingDocument, TrainingText};
use super::domain::{Description, DomainId};
use super::error::EditError;
use super::text_key::TextKey;
use super::training_set::TrainingSet;
use crate::text::WordLists;

/// The address of one value. Writes are applied in this order, so a record exists before its fields are set.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Key {
    /// The domain exists exactly if this has a value.
    Name(DomainId),
    Description(DomainId),
    /// The document with this ID exists exactly if this has a value.
    Text(String),
    Labels(String, TextKey),
    WordLists,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Value {
    Name(String),
    Description(Description),
    Text(TrainingText),
    Labels(Labels),
    WordLists(WordLists),
}

impl Value {
    fn compute_hash(&self) -> u64 {
        match self {
            Self::Text(text) => xxh3_64(text.content.as_bytes()),
            other => xxh3_64(&serde_json::to_vec(other).expect("serialising a plain struct cannot fail")),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Write {
    pub key: Key,
    /// The hash of the expected value. So the inverse of an addition holds no copy of its texts.
    pub before: Option<u64>,
    pub after: Option<Value>,
}

impl Write {
    fn has_effect(&self) -> bool {
        self.before != self.after.as_ref().map(Value::compute_hash)
    }
}

/// The writes of one [`Operation`](super::Operation), each with the value that it expects to find.
/// It holds the texts that it would insert.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Patch {
    /// Sorted by key.
    pub(super) writes: Vec<Write>,
}

impl Patch {
    /// The patch that gives these sorted keys of `set` these values.
    pub(super) fn from_values(
        set: &TrainingSet,
        values: impl IntoIterator<Item = (Key, Option<Value>)>,
    ) -> Self {
        let to_write = |(key, after)| Write { before: set.hash_value(&key), key, after };
        Self { writes: values.into_iter().map(to_write).collect() }
    }

    /// One patch with the effect of applying these in order.
    pub fn compose(patches: impl IntoIterator<Item = Self>) -> Self {
        let mut writes = BTreeMap::<Key, Write>::new();
        for Write { key, before, after } in patches.into_iter().flat_map(|patch| patch.writes) {
            writes.entry(key.clone()).or_insert(Write { key, before, after: None }).after = after;
        }
        Self { writes: writes.into_values().filter(Write::has_effect).collect() }
    }

    /// Whether it has no write.
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    /// Whether applying it changes any value.
    pub fn has_effect(&self) -> bool {
        self.writes.iter().any(Write::has_effect)
    }

    pub(super) fn find_write(&self, key: &Key) -> Option<&Write> {
        self.writes.binary_search_by_key(&key, |write| &write.key).ok().map(|index| &self.writes[index])
    }

    /// The ID and text key of each document that it writes, with the write of its labels.
    pub(super) fn iter_documents(&self) -> impl Iterator<Item = (&str, TextKey, &Write)> {
        self.writes.iter().filter_map(|write| match &write.key {
            Key::Labels(id, text_key) => Some((id.as_str(), *text_key, write)),
            _ => None,
        })
    }

    /// The keys of the texts whose documents it writes.
    pub fn iter_text_keys(&self) -> impl Iterator<Item = TextKey> {
        self.iter_documents().map(|(_, text_key, _)| text_key)
    }

    /// The keys of the texts that it holds a copy of.
    pub fn iter_inserted_texts(&self) -> impl Iterator<Item = TextKey> {
        self.writes.iter().filter_map(|write| match &write.after {
            Some(Value::Text(text)) => Some(text.get_key()),
            _ => None,
        })
    }

    /// Drops its writes to the documents with these texts.
    pub fn remove_texts(&mut self, text_keys: &BTreeSet<TextKey>) {
        let documents = self.iter_documents().filter(|(_, text_key, _)| text_keys.contains(text_key));
        let ids = BTreeSet::from_iter(documents.map(|(id, ..)| id.to_owned()));
        self.writes
            .retain(|write| !matches!(&write.key, Key::Text(id) | Key::Labels(id, _) if ids.contains(id)));
    }

    /// The keys whose current values prevent it: those that differ from `before`, and those that would
    /// leave a label without its domain, or two domains with one name.
    pub(super) fn find_conflicts(&self, set: &TrainingSet) -> BTreeSet<Key> {
        let will_exist = |domain_id| {
            let write = self.find_write(&Key::Name(domain_id));
            write.map_or_else(|| set.domains.contains_key(&domain_id), |write| write.after.is_some())
        };
        let (mut conflicts, mut removed_domains) = (BTreeSet::new(), BTreeSet::new());
        for Write { key, before, after } in &self.writes {
            conflicts.extend((set.hash_value(key) != *before).then(|| key.clone()));
            match (key, after) {
                (Key::Name(domain_id), None) => removed_domains.extend([*domain_id]),
                (_, Some(Value::Name(name))) => {
                    conflicts.extend(
                        set.find_domain(name).map(Key::Name).filter(|key| self.find_write(key).is_none()),
                    );
                }
                (_, Some(Value::Labels(labels))) => {
                    conflicts.extend(
                        labels.iter_domains().filter(|&domain_id| !will_exist(domain_id)).map(Key::Name),
                    );
                }
                _ => {}
            }
        }
        if !removed_domains.is_empty() {
            let orphans = set.documents.iter().filter(|(_, document)| {
                document.labels.iter_domains().any(|domain_id| removed_domains.contains(&domain_id))
            });
            let keys = orphans.map(|(id, document)| Key::Labels(id.clone(), document.text.get_key()));
            conflicts.extend(keys.filter(|key| self.find_write(key).is_none()));
        }
        conflicts
    }
}

impl TrainingSet {
    /// Applies all of the patch or none of it, and returns its inverse.
    pub fn apply_patch(&mut self, patch: Patch) -> Result<Patch, EditError> {
        if !patch.find_conflicts(self).is_empty() {
            return Err(EditError::StalePatch);
        }
        let previous =
            Vec::from_iter(patch.writes.iter().map(|write| (write.key.clone(), self.get_value(&write.key))));
        patch.writes.into_iter().for_each(|write| self.set_value(write.key, write.after));
        Ok(Patch::from_values(self, previous))
    }

    fn hash_value(&self, key: &Key) -> Option<u64> {
        self.get_value(key).as_ref().map(Value::compute_hash)
    }

    fn get_value(&self, key: &Key) -> Option<Value> {
        Some(match key {
            Key::Name(domain_id) => Value::Name(self.domains.get(domain_id)?.name.clone()),
            Key::Description(domain_id) => {
                Value::Description(self.domains.get(domain_id)?.description.clone())
            }
            Key::Text(id) => Value::Text(self.documents.get(id)?.text.clone()),
            Key::Labels(id, text_key) => {
                let document =
                    self.documents.get(id).filter(|document| document.text.get_key() == *text_key)?;
                Value::Labels(document.labels.clone())
            }
            Key::WordLists => Value::WordLists(self.word_lists().clone()),
        })
    }

    fn set_value(&mut self, key: Key, value: Option<Value>) {
        match (key, value) {
            (Key::Name(domain_id), name) => {
                let previous = self.domains.remove(&domain_id);
                self.spelling_counts.remove(&domain_id);
                // An earlier write of this patch may have given the name to another domain.
                if let Some(previous) = &previous
                    && self.domain_ids.get(&previous.key) == Some(&domain_id)
                {
                    self.domain_ids.remove(&previous.key);
                }
                if let Some(Value::Name(name)) = name {
                    self.insert_domain(
                        domain_id,
                        name,
                        previous.map(|domain| domain.description).unwrap_or_default(),
                    );
                }
            }
            (Key::Description(domain_id), Some(Value::Description(description))) => {
                self.domains.entry(domain_id).and_modify(|domain| domain.description = description);
            }
            (Key::Text(id), Some(Value::Text(text))) => {
                let labels =
                    self.documents.remove(&id).map_or(Labels::Unlabelled, |document| document.labels);
                self.documents.insert(id, TrainingDocument { text, labels });
            }
            (Key::Text(id), _) => drop(self.documents.remove(&id)),
            (Key::Labels(id, _), Some(Value::Labels(labels))) => {
                self.documents.entry(id).and_modify(|document| document.labels = labels);
            }
            (Key::WordLists, Some(Value::WordLists(word_lists))) => *self.word_lists_mut() = word_lists,
            // A field is deleted with its record.
            _ => {}
        }
    }
}
