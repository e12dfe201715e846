//! A training set as one row for each document and label, which is how training and the store read it.

use std::collections::{BTreeMap, HashSet};

use foldhash::HashMap;
use textral_common::Document;
use xxhash_rust::xxh3::xxh3_64;

use super::document::{ClassId, Labels, TrainingDocument, TrainingText};
use super::domain::DomainId;
use super::text_key::TextKey;
use super::training_set::TrainingSet;
use crate::text::Language;

/// One document under one of its labels.
#[derive(Clone, Copy)]
pub struct DocumentRow<'a> {
    pub id: &'a str,
    pub text: &'a TrainingText,
    pub class: ClassId,
    /// A row with none is background, unless it is unlabelled.
    pub label: Option<&'a str>,
    label_key: Option<&'a str>,
    pub is_unlabelled: bool,
}

impl DocumentRow<'_> {
    pub fn is_background(&self) -> bool {
        self.class.is_none() && !self.is_unlabelled
    }

    pub fn to_document(self) -> Document {
        Document {
            id: self.id.to_owned(),
            label: self.label.map(str::to_owned),
            text: self.text.content.clone(),
        }
    }
}

/// The indices of a set's classes: the domains in the order of their names, and then the background.
pub struct Classes<'a> {
    /// Each one's name and number of documents.
    pub domains: Vec<(&'a str, usize)>,
    indices: HashMap<DomainId, usize>,
}

impl Classes<'_> {
    pub fn get_index(&self, row: &DocumentRow) -> usize {
        row.class.map_or(self.domains.len(), |domain_id| self.indices[&domain_id])
    }
}

impl TrainingSet {
    /// In the order of their IDs.
    #[doc(hidden)]
    pub fn iter_rows(&self) -> impl Iterator<Item = DocumentRow<'_>> {
        self.documents.iter().flat_map(move |(id, TrainingDocument { text, labels })| {
            let is_unlabelled = *labels == Labels::Unlabelled;
            labels.iter_classes().chain(is_unlabelled.then_some(None)).map(move |class| {
                let domain = class.and_then(|domain_id| self.domains.get(&domain_id));
                let (label, label_key) =
                    domain.map(|domain| (domain.name.as_str(), domain.key.as_str())).unzip();
                DocumentRow { id, text, class, label, label_key, is_unlabelled }
            })
        })
    }

    /// A copy of every document, once for each of its labels. One with no label is background, or unlabelled.
    pub fn documents(&self) -> impl ExactSizeIterator<Item = Document> {
        Vec::from_iter(self.iter_rows()).into_iter().map(DocumentRow::to_document)
    }

    /// For each text that stands under several labels, one of its copies under each.
    pub fn texts_with_several_labels(&self) -> Vec<Vec<Document>> {
        let rows = self.collect_distinct_rows();
        let copies =
            rows.chunk_by(|a, b| a.text.fingerprint == b.text.fingerprint).filter(|copies| copies.len() > 1);
        copies.map(|copies| copies.iter().copied().map(DocumentRow::to_document).collect()).collect()
    }

    /// A hash of the training input, independent of document order and IDs.
    #[doc(hidden)]
    pub fn digest(&self) -> u64 {
        let rows = self.collect_sorted_rows().into_iter();
        let rows = Vec::from_iter(rows.map(|row| (row.text.fingerprint, row.label_key, row.is_unlabelled)));
        let domains =
            BTreeMap::from_iter(self.domains.values().map(|domain| (&domain.name, &domain.description)));
        let content = (rows, domains, self.word_lists(), self.max_terms);
        xxh3_64(&serde_json::to_vec(&content).expect("serialising a plain struct cannot fail"))
    }

    /// Every row, in an order that does not depend on insertion. Copies of a text are adjacent, and
    /// background ones last among them.
    #[doc(hidden)]
    pub fn collect_sorted_rows(&self) -> Vec<DocumentRow<'_>> {
        let mut rows = Vec::from_iter(self.iter_rows());
        rows.sort_by_key(|row| {
            (row.text.fingerprint, row.label.is_none(), row.is_unlabelled, row.label_key, row.id)
        });
        rows
    }

    /// Like `collect_sorted_rows`, with only the first row of each document.
    #[doc(hidden)]
    pub fn collect_first_rows(&self) -> Vec<DocumentRow<'_>> {
        let (mut rows, mut seen_ids) = (self.collect_sorted_rows(), HashSet::new());
        rows.retain(|row| seen_ids.insert(row.id));
        rows
    }

    /// The rows to learn from: each text once for each of its labels. A text that a domain has is no background.
    pub(crate) fn collect_distinct_rows(&self) -> Vec<DocumentRow<'_>> {
        let mut rows = self.collect_sorted_rows();
        rows.dedup_by(|current, previous| {
            current.text.fingerprint == previous.text.fingerprint
                && (current.class.is_none() || current.class == previous.class)
        });
        rows
    }

    /// The name of the domain that each pseudo-labelled text is assigned to.
    pub(crate) fn collect_pseudo_labels(&self) -> HashMap<TextKey, &str> {
        let domains = self.domains.values();
        domains
            .flat_map(|domain| {
                domain.description.pseudo_examples.iter().map(|&key| (key, domain.name.as_str()))
            })
            .collect()
    }

    /// The number of labels that documents have besides their first.
    pub(crate) fn count_extra_labels(&self) -> usize {
        self.iter_rows().count() - self.documents.len()
    }

    /// For each class, how many of its documents are in each language.
    pub(crate) fn count_languages(&self, classes: &Classes) -> Vec<BTreeMap<Language, usize>> {
        let mut languages = vec![BTreeMap::new(); classes.domains.len() + 1];
        for row in self.iter_rows().filter(|row| !row.is_unlabelled) {
            *languages[classes.get_index(&row)].entry(row.text.language).or_default() += 1;
        }
        languages
    }

    pub(crate) fn index_classes(&self) -> Classes<'_> {
        let domains = Vec::from_iter(self.domain_sizes());
        let indices = domains.iter().filter_map(|(name, _)| self.find_domain(name)).zip(0..).collect();
        Classes { domains, indices }
    }
}
