//! The rules of every operation. Those of `Add` are in `addition.rs`.

use std::collections::{BTreeSet, HashSet};

use textral_common::{BACKGROUND_LABEL, Document};

use super::addition::plan_addition;
use super::document::{ClassId, Labels, TrainingDocument, TrainingText};
use super::document_ids::strip_copy_number;
use super::domain::{Description, DomainId};
use super::error::{EditError, NoWords};
use super::labels::{check_label_count, validate_new_domain_name};
use super::operation::{EditReport, Operation, Plan};
use super::patch_builder::PatchBuilder;
use super::text_key::TextKey;
use super::training_set::TrainingSet;

/// Validates an operation against `set`, and returns the patch that performs it.
pub fn plan_operation(set: &TrainingSet, operation: &Operation) -> Result<Plan, EditError> {
    let mut planner = Planner { set, builder: PatchBuilder::new(set), report: EditReport::default() };
    match operation {
        Operation::Add { additions, on_conflict } => return plan_addition(set, additions, *on_conflict),
        Operation::Undo { patch } if patch.find_conflicts(set).is_empty() => {
            return Ok(Plan { patch: patch.clone(), report: planner.report });
        }
        Operation::Undo { .. } => return Err(EditError::StalePatch),
        Operation::Remove { domains, ids } => planner.remove(domains, ids)?,
        Operation::RemoveExample { id, key, domain } => {
            let (id, document, class) = set.find_example(id, *key, domain.as_deref())?;
            planner.builder.write_classes(id, document.labels.iter_classes().filter(|&other| other != class));
        }
        Operation::RemoveTexts { keys } => {
            let copies = set.documents.iter().filter(|(_, document)| keys.contains(&document.text.get_key()));
            planner.remove(&[], &Vec::from_iter(copies.map(|(id, _)| id.clone())))?;
        }
        Operation::Move { id, key, from, to } => {
            let (_, document, source) = set.find_example(id, *key, from.as_deref())?;
            planner.move_text(document.text.get_key(), source, to.as_deref())?;
        }
        Operation::Correct { id, text, domains, keeps_other_labels } => {
            let text = TrainingText::try_from(text.clone()).map_err(|_| NoWords { id: id.clone() })?;
            planner.correct_text(id, text, domains, *keeps_other_labels)?;
        }
        Operation::CreateDomain { domain, description } => planner.create_domain(domain, description)?,
        Operation::Describe { domain, description } => {
            planner.describe_domain(set.require_domain(domain)?, description)
        }
        Operation::Rename { old, new, merge } => {
            planner.rename_domain(set.require_domain(old)?, new, *merge)?
        }
    }
    Ok(Plan { patch: planner.builder.build(), report: planner.report })
}

struct Planner<'a> {
    set: &'a TrainingSet,
    builder: PatchBuilder<'a>,
    report: EditReport,
}

impl Planner<'_> {
    fn remove(&mut self, domains: &[Option<String>], ids: &[String]) -> Result<(), EditError> {
        let set = self.set;
        let resolve_class = |name: &Option<String>| match name {
            Some(name) => set.require_domain(name).map(Some),
            None if set.background_size() == 0 => Err(EditError::NoBackground),
            None => Ok(None),
        };
        let classes: HashSet<ClassId> = domains.iter().map(resolve_class).collect::<Result<_, _>>()?;
        if let Some(id) = ids.iter().find(|id| !set.documents.contains_key(*id)) {
            return Err(EditError::UnknownId(id.clone()));
        }
        classes.iter().flatten().for_each(|&domain_id| self.builder.delete_domain(domain_id));
        let ids = HashSet::<&String>::from_iter(ids);
        let (mut removed, mut remaining) = (Vec::new(), Vec::new());
        for (id, document) in &set.documents {
            let is_affected =
                ids.contains(id) || document.labels.iter_classes().any(|class| classes.contains(&class));
            let kept_classes =
                document.labels.iter_classes().filter(|class| !ids.contains(id) && !classes.contains(class));
            match !is_affected || self.builder.write_classes(id, kept_classes) {
                true => remaining.push((id, document)),
                false => removed.push(document),
            }
        }
        let removed_texts =
            HashSet::<u128>::from_iter(removed.iter().map(|document| document.text.fingerprint));
        let mut emptied_classes =
            BTreeSet::from_iter(removed.iter().flat_map(|document| document.labels.iter_domains()));
        emptied_classes.retain(|&domain_id| !classes.contains(&Some(domain_id)));
        for (id, document) in remaining {
            document.labels.iter_domains().for_each(|domain_id| _ = emptied_classes.remove(&domain_id));
            self.report
                .remaining_copies
                .extend(removed_texts.contains(&document.text.fingerprint).then(|| id.clone()));
        }
        self.report.emptied_domains =
            emptied_classes.into_iter().map(|id| set.get_domain_name(id).to_owned()).collect();
        self.report.removed_count = removed.len();
        Ok(())
    }

    fn resolve_target(&mut self, name: Option<&str>) -> Result<ClassId, EditError> {
        let name = name.filter(|name| !name.trim().eq_ignore_ascii_case(BACKGROUND_LABEL));
        Ok(name.map(|name| self.builder.get_or_create_domain(name)).transpose()?)
    }

    /// The target class gets the text once.
    fn move_text(
        &mut self,
        text_key: TextKey,
        source: ClassId,
        target: Option<&str>,
    ) -> Result<(), EditError> {
        let (target, copies) = (self.resolve_target(target)?, self.builder.find_copies(text_key));
        let mut is_in_target = copies.iter().any(|(_, copy)| copy.labels.has_class(target));
        for (id, copy) in copies
            .into_iter()
            .filter(|(_, copy)| copy.labels.has_class(source) || copy.labels.has_class(target))
        {
            let kept_classes = copy.labels.iter_classes().filter(|&class| class != source || class == target);
            self.builder.write_classes(id, kept_classes.chain((!is_in_target).then_some(target)));
            is_in_target = true;
        }
        Ok(())
    }

    /// Writes unchanged labels too, so that undoing an earlier operation on them conflicts with this one.
    fn correct_text(
        &mut self,
        id: &str,
        text: TrainingText,
        domains: &[String],
        keeps_other_labels: bool,
    ) -> Result<(), EditError> {
        let copies = self.builder.find_copies(text.get_key());
        let current = BTreeSet::from_iter(copies.iter().flat_map(|(_, copy)| copy.labels.iter_classes()));
        let mut targets =
            domains.iter().map(|name| self.resolve_target(Some(name))).collect::<Result<Vec<_>, _>>()?;
        if keeps_other_labels && targets.iter().any(Option::is_some) && current.iter().flatten().count() > 1 {
            targets.extend(&current);
        }
        let labels = Labels::from_classes(targets);
        check_label_count(labels.iter_domains().count())?;
        let get_kept_classes = |copy: &TrainingDocument| {
            Vec::from_iter(copy.labels.iter_classes().filter(|&class| labels.has_class(class)))
        };
        // The first copy that keeps a class, or else the first copy, gets the classes that no copy has.
        let Some(&(primary_id, _)) = copies.iter().min_by_key(|(_, copy)| get_kept_classes(copy).is_empty())
        else {
            let id = self.builder.allocate_id(id, |_| false);
            self.builder.write_document(&id, TrainingDocument { text, labels });
            return Ok(());
        };
        for (id, copy) in copies {
            let missing_classes =
                labels.iter_classes().filter(|class| id == primary_id && !current.contains(class));
            self.builder.write_classes(id, get_kept_classes(copy).into_iter().chain(missing_classes));
        }
        Ok(())
    }

    fn create_domain(&mut self, name: &str, description: &str) -> Result<(), EditError> {
        let domain_id = self.builder.get_or_create_domain(name)?;
        if let Some(domain) = self.set.domains.get(&domain_id) {
            if description.trim().is_empty() || !domain.description.text.is_empty() {
                return Err(EditError::DomainExists(domain.name.clone()));
            }
            self.report.has_existing_target = true;
        }
        self.describe_domain(domain_id, description);
        Ok(())
    }

    fn describe_domain(&mut self, domain_id: DomainId, text: &str) {
        let description =
            Description { text: text.trim().to_owned(), ..self.builder.get_description(domain_id) };
        self.builder.write_description(domain_id, description);
    }

    fn rename_domain(
        &mut self,
        domain_id: DomainId,
        name: &str,
        allows_merge: bool,
    ) -> Result<(), EditError> {
        let name = validate_new_domain_name(name)?;
        match self.set.find_domain(&name).filter(|&other_id| other_id != domain_id) {
            None => self.builder.write_name(domain_id, name),
            Some(target_id) if allows_merge => self.merge_domain(domain_id, target_id),
            Some(other_id) => {
                return Err(EditError::DomainExists(self.set.get_domain_name(other_id).to_owned()));
            }
        }
        Ok(())
    }

    fn merge_domain(&mut self, source_id: DomainId, target_id: DomainId) {
        let members =
            self.set.documents.iter().filter(|(_, document)| document.labels.has_class(Some(source_id)));
        for (id, document) in members {
            let domains =
                document.labels.iter_domains().map(|id| Some(if id == source_id { target_id } else { id }));
            self.builder.write_classes(id, domains);
        }
        let [source, target] =
            [source_id, target_id].map(|domain_id| self.builder.get_description(domain_id));
        if source != Description::default() {
            let texts =
                [&target.text, &source.text].map(String::as_str).into_iter().filter(|text| !text.is_empty());
            let merged =
                Description { text: Vec::from_iter(texts).join(", "), ..source.apply_update(&target) };
            self.builder.write_description(target_id, merged);
        }
        self.builder.delete_domain(source_id);
        self.report.has_existing_target = true;
    }
}

impl TrainingSet {
    /// Plans and applies an operation. The patch that it returns is the inverse, for [`Operation::Undo`].
    pub fn apply_operation(&mut self, operation: &Operation) -> Result<Plan, EditError> {
        let Plan { patch, report } = plan_operation(self, operation)?;
        Ok(Plan { patch: self.apply_patch(patch)?, report })
    }

    /// Applies [`Operation::Rename`].
    pub fn rename(&mut self, old: &str, new: &str, merge: bool) -> Result<(), EditError> {
        self.apply_operation(&Operation::Rename { old: old.to_owned(), new: new.to_owned(), merge }).map(drop)
    }

    /// Applies [`Operation::Remove`] to one domain, if it exists, and returns its documents.
    pub fn remove_domain(&mut self, name: &str) -> Vec<Document> {
        let Some(domain_id) = self.find_domain(name) else { return Vec::new() };
        let documents = self
            .iter_rows()
            .filter(|row| row.class == Some(domain_id))
            .map(|row| row.to_document())
            .collect();
        let removal = Operation::Remove { domains: vec![Some(name.to_owned())], ids: Vec::new() };
        self.apply_operation(&removal).map_or(Vec::new(), |_| documents)
    }

    /// A copy without those of these domains that it has.
    pub(crate) fn exclude_domains<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Self {
        let domains =
            names.into_iter().filter(|name| self.find_domain(name).is_some()).cloned().map(Some).collect();
        let mut set = self.clone();
        set.apply_operation(&Operation::Remove { domains, ids: Vec::new() }).expect("each domain exists");
        set
    }

    #[doc(hidden)]
    pub fn require_domain(&self, name: &str) -> Result<DomainId, EditError> {
        self.find_domain(name).ok_or_else(|| EditError::UnknownDomain(name.to_owned()))
    }

    /// The documents that `id` may name. With a `text_key` its copy number may differ: a library of format 3
    /// reports label issues under IDs that were not yet unique.
    #[doc(hidden)]
    pub fn find_documents<'a>(
        &'a self,
        id: &str,
        text_key: Option<TextKey>,
    ) -> impl Iterator<Item = (&'a String, &'a TrainingDocument)> {
        let numbered = text_key.into_iter().flat_map(|_| &self.documents);
        let numbered =
            numbered.filter(move |(other_id, _)| strip_copy_number(other_id) == strip_copy_number(id));
        let candidates = self.documents.get_key_value(id).into_iter().chain(numbered);
        candidates
            .filter(move |(_, document)| text_key.is_none_or(|text_key| text_key == document.text.get_key()))
    }

    #[doc(hidden)]
    pub fn find_example(
        &self,
        id: &str,
        text_key: Option<TextKey>,
        domain: Option<&str>,
    ) -> Result<(&String, &TrainingDocument, ClassId), EditError> {
        let create_error = || EditError::UnknownExample(id.to_owned());
        let class = domain.map(|name| self.find_domain(name).ok_or_else(create_error)).transpose()?;
        let example =
            self.find_documents(id, text_key).find(|(_, document)| document.labels.has_class(class));
        example.map(|(id, document)| (id, document, class)).ok_or_else(create_error)
    }
}
