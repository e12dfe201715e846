//! The rules of [`Operation::Add`](super::Operation::Add).

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::document::{ClassId, Labels, TrainingDocument};
use super::document_ids::{is_stdin_id, parse_file_name, parse_table_path, strip_copy_number};
use super::domain::DomainId;
use super::error::EditError;
use super::operation::{ConflictPolicy, EditReport, Plan};
use super::patch_builder::PatchBuilder;
use super::training_set::TrainingSet;

pub(super) fn plan_addition(
    set: &TrainingSet,
    additions: &TrainingSet,
    policy: ConflictPolicy,
) -> Result<Plan, EditError> {
    let mut planner = AdditionPlanner::new(set, additions, policy);
    let domain_ids = planner.add_domains()?;
    let (unlabelled, labelled): (Vec<_>, Vec<_>) =
        additions.documents.iter().partition(|(_, document)| document.labels == Labels::Unlabelled);
    for (id, TrainingDocument { text, labels }) in labelled {
        let labels = Labels::from_classes(labels.iter_domains().map(|id| domain_ids.get(&id).copied()));
        let document = TrainingDocument { text: text.clone(), labels };
        match policy {
            ConflictPolicy::Keep => planner.add_by_text(id, document),
            _ => planner.add_by_id(id, document),
        }
    }
    unlabelled.into_iter().for_each(|(id, document)| planner.add_unlabelled(id, document));
    planner.check_conflicts()?;
    let mut word_lists = set.word_lists().clone();
    if word_lists.merge(additions.word_lists()) {
        planner.builder.write_word_lists(word_lists);
    }
    Ok(Plan { patch: planner.builder.build(), report: planner.report })
}

struct AdditionPlanner<'a> {
    set: &'a TrainingSet,
    additions: &'a TrainingSet,
    policy: ConflictPolicy,
    builder: PatchBuilder<'a>,
    report: EditReport,
    domain_names: HashMap<DomainId, &'a str>,
    /// These index the stored documents that have an added text, by its fingerprint.
    by_base_id: HashMap<(u128, &'a str), &'a str>,
    by_file_name: HashMap<(u128, &'a str, ClassId), &'a str>,
    unlabelled_ids: HashMap<u128, Vec<&'a str>>,
    /// These two also have the documents that were added so far.
    by_class: HashMap<(u128, ClassId), String>,
    by_text: HashMap<u128, String>,
    /// The stored IDs whose text or labels differ from the input's.
    conflicting_ids: BTreeSet<String>,
    /// One of those whose text differs.
    replaced_text_id: Option<&'a str>,
    /// An input ID whose document is stored with another copy number, and that stored ID.
    renumbered_ids: Option<(&'a str, &'a str)>,
}

impl<'a> AdditionPlanner<'a> {
    fn new(set: &'a TrainingSet, additions: &'a TrainingSet, policy: ConflictPolicy) -> Self {
        let mut planner = Self {
            set,
            additions,
            policy,
            builder: PatchBuilder::new(set),
            report: EditReport::default(),
            domain_names: HashMap::default(),
            by_base_id: HashMap::default(),
            by_file_name: HashMap::default(),
            unlabelled_ids: HashMap::default(),
            by_class: HashMap::default(),
            by_text: HashMap::default(),
            conflicting_ids: BTreeSet::new(),
            replaced_text_id: None,
            renumbered_ids: None,
        };
        let added_texts =
            HashSet::from_iter(additions.documents.values().map(|document| document.text.fingerprint));
        for (id, document) in
            set.documents.iter().filter(|(_, document)| added_texts.contains(&document.text.fingerprint))
        {
            let fingerprint = document.text.fingerprint;
            planner.index_document(id, document);
            if document.labels == Labels::Unlabelled {
                planner.unlabelled_ids.entry(fingerprint).or_default().push(id);
            }
            for class in document.labels.iter_classes() {
                planner.by_base_id.entry((fingerprint, strip_copy_number(id))).or_insert(id);
                planner.by_file_name.entry((fingerprint, parse_file_name(id), class)).or_insert(id);
            }
        }
        planner
    }

    fn index_document(&mut self, id: &str, TrainingDocument { text, labels }: &TrainingDocument) {
        self.by_text.entry(text.fingerprint).or_insert_with(|| id.to_owned());
        for class in labels.iter_classes() {
            self.by_class.entry((text.fingerprint, class)).or_insert_with(|| id.to_owned());
        }
    }

    /// Maps the additions' domain IDs to the set's. A stored domain keeps its spelling.
    fn add_domains(&mut self) -> Result<BTreeMap<DomainId, DomainId>, EditError> {
        let (mut domain_ids, sizes) = (BTreeMap::new(), self.additions.domain_sizes());
        for (&input_id, domain) in &self.additions.domains {
            let domain_id = self.builder.get_or_create_domain(&domain.name)?;
            let (stored, previous) =
                (self.set.domains.get(&domain_id), self.builder.get_description(domain_id));
            let description = previous.apply_update(&domain.description);
            if description != previous || stored.is_none() && sizes[domain.name.as_str()] == 0 {
                self.builder.write_description(domain_id, description);
                self.report.described_count += 1;
            }
            self.domain_names.insert(domain_id, &stored.unwrap_or(domain).name);
            domain_ids.insert(input_id, domain_id);
        }
        Ok(domain_ids)
    }

    /// The labelled document with this text whose ID differs at most in its copy number.
    fn find_same_document(
        &self,
        id: &str,
        document: &TrainingDocument,
    ) -> Option<(&'a String, &'a TrainingDocument)> {
        let fingerprint = document.text.fingerprint;
        let exact = self.find_labelled(id).filter(|(_, stored)| stored.text.fingerprint == fingerprint);
        exact.or_else(|| self.find_labelled(self.by_base_id.get(&(fingerprint, strip_copy_number(id)))?))
    }

    fn find_labelled(&self, id: &str) -> Option<(&'a String, &'a TrainingDocument)> {
        self.set.documents.get_key_value(id).filter(|(_, stored)| stored.labels != Labels::Unlabelled)
    }

    /// Under `Keep`: adds the labels that no copy of the text has.
    fn add_by_text(&mut self, id: &str, document: TrainingDocument) {
        let find_copy = |class| self.by_class.get(&(document.text.fingerprint, class));
        let missing =
            Vec::from_iter(document.labels.iter_classes().filter(|&class| find_copy(class).is_none()));
        if missing.is_empty() {
            let stored_id = document.labels.iter_classes().find_map(find_copy).cloned().unwrap_or_default();
            return self.skip_copy(id, &stored_id);
        }
        let document = TrainingDocument { labels: Labels::from_classes(missing.clone()), ..document };
        let is_extensible =
            |(_, stored): &(_, &TrainingDocument)| !stored.labels.has_class(None) && missing != [None];
        // Each stored document is extended once, since the builder does not read its own writes.
        match self.find_same_document(id, &document).filter(is_extensible) {
            Some((stored_id, stored)) if self.conflicting_ids.insert(stored_id.clone()) => {
                self.builder.write_classes(stored_id, stored.labels.iter_classes().chain(missing));
                self.record_addition(stored_id, &document);
            }
            _ => self.insert_document(id, document),
        }
    }

    /// Under `Refuse` and `Replace`: the ID identifies the document.
    fn add_by_id(&mut self, input_id: &'a str, document: TrainingDocument) {
        let (fingerprint, file_name) = (document.text.fingerprint, parse_file_name(input_id));
        let find_same_file = |class| self.by_file_name.get(&(fingerprint, file_name, class)).copied();
        let same_file_ids: Option<Vec<_>> = document.labels.iter_classes().map(find_same_file).collect();
        let same_file_id = same_file_ids.and_then(|mut ids| ids.pop());
        let is_from_stdin = is_stdin_id(input_id) && same_file_id.is_none();
        let id =
            if is_from_stdin { format!("stdin-{}", document.text.get_key()) } else { input_id.to_owned() };
        let is_positional = parse_table_path(&id).is_some();
        if let Some((stored_id, stored)) = self.find_same_document(&id, &document) {
            if *stored_id != id && !is_positional {
                self.renumbered_ids = Some((input_id, stored_id));
            }
            if stored.labels == document.labels {
                return self.skip_copy(input_id, stored_id);
            }
            self.conflicting_ids.insert(stored_id.clone());
            self.builder.write_classes(stored_id, document.labels.iter_classes());
            self.report.replaced_count += 1;
        } else if let Some((stored_id, _)) = self.find_labelled(&id).filter(|_| !is_positional) {
            self.conflicting_ids.insert(id);
            self.replaced_text_id = Some(stored_id);
            self.delete_unlabelled_copies(&document);
            self.index_document(stored_id, &document);
            self.builder.write_document(stored_id, document);
            self.report.replaced_count += 1;
        } else if let Some(stored_id) = same_file_id {
            self.skip_copy(input_id, stored_id);
        } else {
            self.insert_document(&id, document);
        }
    }

    /// Skips a text that the set has in any role.
    fn add_unlabelled(&mut self, id: &str, document: &TrainingDocument) {
        match self.by_text.get(&document.text.fingerprint).cloned() {
            Some(stored_id) => self.skip_copy(id, &stored_id),
            None => self.insert_document(id, document.clone()),
        }
    }

    fn insert_document(&mut self, id: &str, document: TrainingDocument) {
        self.delete_unlabelled_copies(&document);
        let id = self.builder.allocate_id(id, |id| self.additions.documents.contains_key(id));
        self.record_addition(&id, &document);
        self.builder.write_document(&id, document);
    }

    fn delete_unlabelled_copies(&mut self, document: &TrainingDocument) {
        for id in self.unlabelled_ids.remove(&document.text.fingerprint).unwrap_or_default() {
            self.builder.delete_document(id);
        }
    }

    fn record_addition(&mut self, id: &str, document: &TrainingDocument) {
        self.index_document(id, document);
        self.report.added_count += 1;
        for class in document.labels.iter_classes() {
            let name = class.map(|domain_id| self.domain_names[&domain_id].to_owned());
            *self.report.added_by_domain.entry(name).or_default() += 1;
        }
    }

    fn skip_copy(&mut self, input_id: &str, stored_id: &str) {
        self.report.skipped_copies.insert(input_id.to_owned(), stored_id.to_owned());
    }

    fn check_conflicts(&self) -> Result<(), EditError> {
        if let (Some(conflicting_id), Some((input_id, stored_id))) =
            (self.replaced_text_id, self.renumbered_ids)
        {
            let [input_id, stored_id, conflicting_id] =
                [input_id, stored_id, conflicting_id].map(str::to_owned);
            return Err(EditError::AmbiguousId { input_id, stored_id, conflicting_id });
        }
        if self.policy == ConflictPolicy::Refuse && !self.conflicting_ids.is_empty() {
            return Err(EditError::IdConflict(self.conflicting_ids.iter().cloned().collect()));
        }
        Ok(())
    }
}
