//! Collects an operation's writes. Reads go to the unchanged set.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::document::{ClassId, Labels, TrainingDocument};
use super::document_ids::IdAllocator;
use super::domain::{Description, DomainId};
use super::labels::{LabelError, validate_new_domain_name};
use super::patch::{Key, Patch, Value};
use super::text_key::TextKey;
use super::training_set::TrainingSet;
use crate::text::{WordLists, label_key};

pub struct PatchBuilder<'a> {
    pub set: &'a TrainingSet,
    values: BTreeMap<Key, Option<Value>>,
    /// By [`label_key`].
    created_domains: HashMap<String, DomainId>,
    id_allocator: IdAllocator,
}

impl<'a> PatchBuilder<'a> {
    pub fn new(set: &'a TrainingSet) -> Self {
        Self {
            set,
            values: BTreeMap::new(),
            created_domains: HashMap::default(),
            id_allocator: IdAllocator::default(),
        }
    }

    pub fn build(self) -> Patch {
        Patch::from_values(self.set, self.values)
    }

    pub fn get_or_create_domain(&mut self, name: &str) -> Result<DomainId, LabelError> {
        let key = label_key(name);
        if let Some(&domain_id) = self.set.domain_ids.get(&key).or(self.created_domains.get(&key)) {
            return Ok(domain_id);
        }
        let is_allocated =
            |id| self.set.domains.contains_key(&id) || self.values.contains_key(&Key::Name(id));
        let domain_id = DomainId::allocate(name, is_allocated);
        self.write_name(domain_id, validate_new_domain_name(name)?);
        self.write_description(domain_id, Description::default());
        self.created_domains.insert(key, domain_id);
        Ok(domain_id)
    }

    /// The default for a domain that this patch creates.
    pub fn get_description(&self, domain_id: DomainId) -> Description {
        self.set.domains.get(&domain_id).map(|domain| domain.description.clone()).unwrap_or_default()
    }

    pub fn write_name(&mut self, domain_id: DomainId, name: String) {
        self.values.insert(Key::Name(domain_id), Some(Value::Name(name)));
    }

    pub fn write_description(&mut self, domain_id: DomainId, description: Description) {
        self.values.insert(Key::Description(domain_id), Some(Value::Description(description)));
    }

    pub fn delete_domain(&mut self, domain_id: DomainId) {
        self.values.extend([(Key::Name(domain_id), None), (Key::Description(domain_id), None)]);
    }

    pub fn write_word_lists(&mut self, word_lists: WordLists) {
        self.values.insert(Key::WordLists, Some(Value::WordLists(word_lists)));
    }

    /// The documents of the unchanged set that have this text.
    pub fn find_copies(&self, text_key: TextKey) -> Vec<(&'a String, &'a TrainingDocument)> {
        self.set.documents.iter().filter(|(_, document)| document.text.get_key() == text_key).collect()
    }

    /// `id` if it is free, and otherwise a numbered ID that is neither taken nor reserved.
    pub fn allocate_id(&mut self, id: &str, is_reserved: impl Fn(&str) -> bool) -> String {
        let is_allocated = |id: &str| {
            let written_text = self.values.get(&Key::Text(id.to_owned()));
            written_text.map_or_else(|| self.set.documents.contains_key(id), Option::is_some)
        };
        match is_allocated(id) {
            true => self.id_allocator.allocate_numbered(id, |id| is_allocated(id) || is_reserved(id)),
            false => id.to_owned(),
        }
    }

    /// Replaces any document with this ID.
    pub fn write_document(&mut self, id: &str, TrainingDocument { text, labels }: TrainingDocument) {
        self.delete_document(id);
        self.values.insert(Key::Labels(id.to_owned(), text.get_key()), Some(Value::Labels(labels)));
        self.values.insert(Key::Text(id.to_owned()), Some(Value::Text(text)));
    }

    pub fn delete_document(&mut self, id: &str) {
        if let Some(document) = self.set.documents.get(id) {
            let labels_key = Key::Labels(id.to_owned(), document.text.get_key());
            self.values.extend([(Key::Text(id.to_owned()), None), (labels_key, None)]);
        }
    }

    /// Sets the classes of an existing document. With none, it deletes the document and returns false.
    pub fn write_classes(&mut self, id: &str, classes: impl IntoIterator<Item = ClassId>) -> bool {
        let mut classes = classes.into_iter().peekable();
        match self.set.documents.get(id).filter(|_| classes.peek().is_some()) {
            Some(document) => {
                let labels = Value::Labels(Labels::from_classes(classes));
                self.values.insert(Key::Labels(id.to_owned(), document.text.get_key()), Some(labels));
                true
            }
            None => {
                self.delete_document(id);
                false
            }
        }
    }
}
