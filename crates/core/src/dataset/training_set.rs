//! The documents that a library learns from.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use textral_common::Document;

use super::document::{Labels, TrainingDocument, TrainingText};
use super::document_ids::IdAllocator;
use super::domain::{Description, DomainId, DomainRecord};
use super::error::NoWords;
use crate::text::{WordLists, label_key};

/// The minimum number of distinct documents for a domain under `paper`. `carriers` has no minimum, but is more accurate
/// from this count on.
pub const MIN_DOCUMENTS: usize = 3;

/// What a library learns from: labelled documents, descriptions of domains, background documents that
/// stand for everything else, and unlabelled ones. Their order and their IDs change nothing in it.
///
/// An ID names one document. A further document that is added with it gets `ID (2)`, and so on.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TrainingSet {
    /// By ID.
    pub documents: BTreeMap<String, TrainingDocument>,
    #[doc(hidden)]
    pub domains: BTreeMap<DomainId, DomainRecord>,
    /// By [`label_key`].
    pub(super) domain_ids: BTreeMap<String, DomainId>,
    word_lists: WordLists,
    pub(crate) max_terms: Option<NonZeroUsize>,
    /// The document count of each spelling, for the domains whose name is still their commonest label.
    #[serde(skip)]
    #[doc(hidden)]
    pub spelling_counts: BTreeMap<DomainId, BTreeMap<String, usize>>,
    /// The last numbered ID for each requested ID and text fingerprint.
    #[serde(skip)]
    numbered_ids: HashMap<(String, u128), String>,
    #[serde(skip)]
    id_allocator: IdAllocator,
}

impl TrainingSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an example of a domain. For a document with several labels, add it once for each, with one ID.
    pub fn add(&mut self, domain: &str, id: &str, text: &str) -> Result<(), NoWords> {
        self.add_single_document(Some(domain), id, text)
    }

    /// Adds an example of what else the library will meet.
    pub fn add_background(&mut self, id: &str, text: &str) -> Result<(), NoWords> {
        self.add_single_document(None, id, text)
    }

    fn add_single_document(&mut self, label: Option<&str>, id: &str, text: &str) -> Result<(), NoWords> {
        let document = Document { id: id.to_owned(), label: label.map(str::to_owned), text: text.to_owned() };
        self.add_all(vec![document]).pop().map_or(Ok(()), Err)
    }

    /// Adds documents on all cores, and returns those left out. One with no label is background.
    #[must_use]
    pub fn add_all(&mut self, documents: Vec<Document>) -> Vec<NoWords> {
        self.insert_rows(documents, false).into_iter().filter_map(Result::err).collect()
    }

    /// Adds documents of the kind to be classified, to learn from without labels. Any labels that they
    /// have are dropped. It returns those left out.
    #[must_use]
    pub fn add_unlabelled(&mut self, documents: Vec<Document>) -> Vec<NoWords> {
        self.insert_rows(documents, true).into_iter().filter_map(Result::err).collect()
    }

    /// Returns the ID that each row is stored under.
    #[doc(hidden)]
    pub fn insert_rows(&mut self, rows: Vec<Document>, is_unlabelled: bool) -> Vec<Result<String, NoWords>> {
        let rows = rows.into_par_iter().map(|row| (row.id, row.label, TrainingText::try_from(row.text)));
        let insert_row = |(id, label, text): (String, Option<String>, Result<_, _>)| {
            let Ok(text) = text else { return Err(NoWords { id }) };
            let labels = match is_unlabelled {
                true => Labels::Unlabelled,
                false => Labels::from_classes([label.map(|label| self.register_label(label))]),
            };
            Ok(self.insert_document(id, TrainingDocument { text, labels }))
        };
        rows.collect::<Vec<_>>().into_iter().map(insert_row).collect()
    }

    /// A row with the ID and text of an earlier one and another domain adds a label to that document.
    fn insert_document(&mut self, id: String, document: TrainingDocument) -> String {
        if !self.documents.contains_key(&id) {
            self.documents.insert(id.clone(), document);
            return id;
        }
        let request = (id, document.text.fingerprint);
        let previous_id = self.numbered_ids.get(&request).unwrap_or(&request.0);
        if let Some(TrainingDocument { text, labels: Labels::Domains(domains) }) =
            self.documents.get_mut(previous_id)
            && text.content == document.text.content
            && !domains.is_empty()
            && document.labels.iter_domains().any(|domain| domains.insert(domain))
        {
            return previous_id.clone();
        }
        let numbered_id =
            self.id_allocator.allocate_numbered(&request.0, |id| self.documents.contains_key(id));
        self.documents.insert(numbered_id.clone(), document);
        self.numbered_ids.insert(request, numbered_id.clone());
        numbered_id
    }

    fn register_label(&mut self, label: String) -> DomainId {
        let domain_id = self.get_or_insert_domain(&label);
        if let (Some(counts), Some(domain)) =
            (self.spelling_counts.get_mut(&domain_id), self.domains.get_mut(&domain_id))
        {
            let count = *counts.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
            if (count, &label) > (counts.get(&domain.name).copied().unwrap_or(0), &domain.name) {
                domain.name = label;
            }
        }
        domain_id
    }

    pub(super) fn get_or_insert_domain(&mut self, name: &str) -> DomainId {
        self.find_domain(name).unwrap_or_else(|| {
            let domain_id = DomainId::allocate(name, |id| self.domains.contains_key(&id));
            self.insert_domain(domain_id, name.to_owned(), Description::default());
            self.spelling_counts.insert(domain_id, BTreeMap::new());
            domain_id
        })
    }

    #[doc(hidden)]
    pub fn insert_domain(&mut self, domain_id: DomainId, name: String, description: Description) {
        let key = label_key(&name);
        self.domain_ids.insert(key.clone(), domain_id);
        self.domains.insert(domain_id, DomainRecord { name, key, description });
    }

    #[doc(hidden)]
    pub fn find_domain(&self, name: &str) -> Option<DomainId> {
        self.domain_ids.get(&label_key(name)).copied()
    }

    #[doc(hidden)]
    pub fn get_domain_name(&self, domain_id: DomainId) -> &str {
        self.domains.get(&domain_id).map_or("", |domain| &domain.name)
    }

    /// A domain's own spelling of this name.
    pub fn domain_named(&self, name: &str) -> Option<&str> {
        self.find_domain(name).map(|domain_id| self.get_domain_name(domain_id))
    }

    /// The IDs that got a number because another document had them first, in sorted order.
    pub fn list_numbered_ids(&self) -> Vec<&str> {
        let mut ids = Vec::from_iter(self.numbered_ids.values().map(String::as_str));
        ids.sort_unstable();
        ids
    }

    /// Whether it equals a new set.
    pub fn is_empty(&self) -> bool {
        self.documents.is_empty()
            && self.domains.is_empty()
            && self.word_lists == WordLists::default()
            && self.max_terms.is_none()
    }

    /// The number of unlabelled documents, copies included.
    pub fn unlabelled_size(&self) -> usize {
        self.documents.values().filter(|document| document.labels == Labels::Unlabelled).count()
    }

    /// The number of background documents, copies included.
    pub fn background_size(&self) -> usize {
        self.documents.values().filter(|document| document.labels.has_class(None)).count()
    }

    /// The number of documents of each domain, copies included.
    pub fn domain_sizes(&self) -> BTreeMap<&str, usize> {
        let mut sizes = HashMap::<DomainId, usize>::default();
        for domain_id in self.documents.values().flat_map(|document| document.labels.iter_domains()) {
            *sizes.entry(domain_id).or_default() += 1;
        }
        let get_size = |domain_id| sizes.get(domain_id).copied().unwrap_or(0);
        self.domains.iter().map(|(domain_id, domain)| (domain.name.as_str(), get_size(domain_id))).collect()
    }

    /// For each domain, the labels that it was added under (see [`label_key`]) and their numbers of documents.
    /// The commonest label is the domain's name, until the set is stored or the domain is renamed.
    pub fn spellings(&self) -> BTreeMap<&str, BTreeMap<&str, usize>> {
        let domains = self.domains.iter().map(|(domain_id, domain)| {
            let counts = self.spelling_counts.get(domain_id).into_iter().flatten();
            (domain.name.as_str(), counts.map(|(label, &count)| (label.as_str(), count)).collect())
        });
        domains.collect()
    }

    /// The dictionary and stop words that a build uses, and that its library remembers.
    pub fn word_lists(&self) -> &WordLists {
        &self.word_lists
    }

    /// Mutable access to [`Self::word_lists`].
    pub fn word_lists_mut(&mut self) -> &mut WordLists {
        &mut self.word_lists
    }

    /// Makes the library compact: it keeps the `max_terms` most frequent terms with their largest weights, and rounds
    /// its values so that an export compresses well.
    pub fn limit_terms(&mut self, max_terms: Option<NonZeroUsize>) {
        self.max_terms = max_terms;
    }
}
