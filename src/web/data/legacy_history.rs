//! Converts the history of results files up to version 2, which refers to domains by name, to patches.

use std::collections::BTreeMap;

use rusqlite::Connection;
use serde::Deserialize;
use serde_json::json;
use textral_common::Document;
use textral_core::dataset::{
    ConflictPolicy, Description, DomainId, Labels, Operation, Patch, PatchBuilder, Plan, TextKey,
    TrainingDocument, TrainingSet, TrainingText,
};

use super::error::DataError;
use super::history::encode_inverse;
use super::summary::{list_changes, summarize_operation};
use super::{Database, from_json, to_json};
use crate::rows::Row;

/// A step's `legacy_reversal` lists these. Applying them from the last to the first undoes the step.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum LegacyEdit {
    Add {
        id: String,
        label: Option<String>,
        text: TrainingText,
        is_unlabelled: bool,
    },
    Remove(LegacyRow),
    Relabel(LegacyRow, Option<String>),
    /// By the domain's label key.
    Describe(String, Option<LegacyDescription>),
}

#[derive(Deserialize)]
struct LegacyRow {
    key: TextKey,
    id: String,
    label: Option<String>,
}

#[derive(Deserialize)]
struct LegacyDescription {
    name: String,
    #[serde(flatten)]
    description: Description,
}

/// A row of `changes`: a part of a pending step. In version 1 every `step` is 0.
struct LegacyChange {
    step: i64,
    action: String,
    domain: Option<String>,
    id: String,
    text: String,
}

impl Database {
    pub(crate) fn has_legacy_history(&self) -> Result<bool, DataError> {
        const QUERY: &str = "SELECT EXISTS (SELECT 1 FROM changes WHERE library = current_scope())
            OR EXISTS (SELECT 1 FROM steps WHERE library = current_scope() AND legacy_reversal IS NOT NULL)";
        self.read(|connection| connection.query_one(QUERY, [], |row| row.get(0)))
    }

    /// `stored` is the training set of the library's file.
    pub(crate) fn migrate_legacy_history(&self, stored: TrainingSet) -> Result<(), DataError> {
        self.write(|transaction| {
            let mut inverses = convert_applied_steps(transaction, stored.clone())?;
            convert_pending_steps(transaction, stored, &mut inverses)?;
            for (step, (held_keys, patch)) in
                inverses.iter().map(|(step, inverse)| (step, encode_inverse(inverse)))
            {
                transaction.execute("INSERT INTO inverses VALUES (?, ?, ?)", (step, held_keys, patch))?;
            }
            transaction.execute_batch(
                "DELETE FROM changes WHERE library = current_scope();
                 UPDATE steps SET legacy_reversal = NULL, digest = NULL WHERE library = current_scope();",
            )
        })?;
        self.retry_pending_purge();
        Ok(())
    }
}

/// Rewinds `set` from the newest step to the oldest, and records each step's writes as its inverse.
fn convert_applied_steps(
    connection: &Connection,
    set: TrainingSet,
) -> rusqlite::Result<BTreeMap<i64, Patch>> {
    const QUERY: &str = "SELECT number, summary, legacy_reversal FROM steps WHERE library = current_scope()
        AND legacy_reversal IS NOT NULL AND number NOT IN (SELECT step FROM changes) ORDER BY number";
    let parse_step = |row: &rusqlite::Row| {
        let (step, summary, edits): (i64, String, String) = row.try_into()?;
        Ok((step, from_json::<Row>(&summary)?, from_json::<Vec<LegacyEdit>>(&edits)?))
    };
    let mut steps = connection.prepare(QUERY)?.query_map([], parse_step)?.collect::<Result<Vec<_>, _>>()?;
    let (mut rewinder, mut inverses) =
        (HistoryReverter { set, patches: Vec::new(), emptied_domains: Vec::new() }, BTreeMap::new());
    while let Some((step, summary, edits)) = steps.pop() {
        let is_rename = rewinder.revert_rename(&summary).is_some();
        for edit in
            edits.iter().rev().filter(|edit| !is_rename || matches!(edit, LegacyEdit::Describe(_, Some(_))))
        {
            rewinder.apply_edit(edit);
        }
        // A domain existed while it had a document or an entry among the descriptions, which may have been empty.
        rewinder.delete_emptied_domains(|key| {
            let all_edits = edits.iter().chain(steps.iter().rev().flat_map(|(.., edits)| edits.iter().rev()));
            let mut entries = all_edits.enumerate().filter_map(|(index, edit)| match edit {
                LegacyEdit::Describe(other_key, entry) if other_key == key => {
                    Some(entry.is_some() || index >= edits.len())
                }
                _ => None,
            });
            entries.next().unwrap_or(false)
        });
        inverses.insert(step, Patch::compose(std::mem::take(&mut rewinder.patches)));
    }
    Ok(inverses)
}

struct HistoryReverter {
    set: TrainingSet,
    /// Those of the current step.
    patches: Vec<Patch>,
    /// The domains that lost a document or their description in the current step.
    emptied_domains: Vec<DomainId>,
}

impl HistoryReverter {
    fn apply_patch(&mut self, patch: Patch) -> Option<()> {
        self.set.apply_patch(patch.clone()).ok().map(|_| self.patches.push(patch))
    }

    /// A rename was stored as a relabelling of every document.
    fn revert_rename(&mut self, summary: &Row) -> Option<()> {
        let is_set = |field| summary.get(field).is_some_and(|value| *value == true);
        let mut names = [summary.get("new")?.as_str()?, summary.get("domain")?.as_str()?].map(str::to_owned);
        names.rotate_left(is_set("undoes").into());
        let [old, new] = Some(names).filter(|_| !is_set("merge"))?;
        let plan =
            textral_core::dataset::plan_operation(&self.set, &Operation::Rename { old, new, merge: false });
        self.apply_patch(plan.ok()?.patch)
    }

    /// Skips an edit whose document another program has removed.
    fn apply_edit(&mut self, edit: &LegacyEdit) -> Option<()> {
        let (set, mut builder) = (&self.set, PatchBuilder::new(&self.set));
        let mut resolve_class = |label: &Option<String>| {
            label.as_ref().map(|name| builder.get_or_create_domain(name)).transpose().ok()
        };
        match edit {
            LegacyEdit::Add { id, label, text, is_unlabelled } => {
                let class = resolve_class(label)?;
                let is_same = |stored: &TrainingDocument| {
                    stored.text.content == text.content
                        && class.is_some()
                        && stored.labels.iter_domains().next().is_some()
                };
                match set.documents.get(id).filter(|stored| is_same(stored)) {
                    Some(stored) => {
                        _ = builder.write_classes(id, stored.labels.iter_classes().chain([class]))
                    }
                    None => {
                        let labels =
                            if *is_unlabelled { Labels::Unlabelled } else { Labels::from_classes([class]) };
                        let id = builder.allocate_id(id, |_| false);
                        builder.write_document(&id, TrainingDocument { text: text.clone(), labels });
                    }
                }
            }
            LegacyEdit::Remove(row) | LegacyEdit::Relabel(row, _) => {
                let target =
                    if let LegacyEdit::Relabel(_, label) = edit { Some(resolve_class(label)?) } else { None };
                let source = row.label.as_ref().and_then(|name| set.find_domain(name));
                let (id, stored) = set.find_documents(&row.id, Some(row.key)).find(|(_, stored)| {
                    stored.labels.has_class(source)
                        || row.label.is_none() && stored.labels == Labels::Unlabelled
                })?;
                builder.write_classes(
                    id,
                    stored.labels.iter_classes().filter(|&class| class != source).chain(target),
                );
                self.emptied_domains.extend(source);
            }
            LegacyEdit::Describe(_, Some(LegacyDescription { name, description })) => {
                let domain_id = builder.get_or_create_domain(name).ok()?;
                builder.write_description(domain_id, description.clone());
            }
            LegacyEdit::Describe(key, None) => {
                let domain_id = set.find_domain(key)?;
                builder.write_description(domain_id, Description::default());
                self.emptied_domains.push(domain_id);
            }
        }
        let patch = builder.build();
        self.apply_patch(patch)
    }

    fn delete_emptied_domains(&mut self, had_entry: impl Fn(&str) -> bool) {
        let (sizes, mut builder) = (self.set.domain_sizes(), PatchBuilder::new(&self.set));
        for domain_id in std::mem::take(&mut self.emptied_domains) {
            let domain = &self.set.domains[&domain_id];
            if sizes[domain.name.as_str()] == 0
                && domain.description == Description::default()
                && !had_entry(&domain.key)
            {
                builder.delete_domain(domain_id);
            }
        }
        let patch = builder.build();
        self.apply_patch(patch);
    }
}

/// Stores each pending step as an operation. One that can't be planned had no effect, and is dropped.
fn convert_pending_steps(
    connection: &Connection,
    mut set: TrainingSet,
    inverses: &mut BTreeMap<i64, Patch>,
) -> rusqlite::Result<()> {
    const QUERY: &str =
        "SELECT step, action, domain, id, text FROM changes WHERE library = current_scope() ORDER BY number";
    let parse_change = |row: &rusqlite::Row| {
        row.try_into().map(|(step, action, domain, id, text)| LegacyChange { step, action, domain, id, text })
    };
    let changes = connection.prepare(QUERY)?.query_map([], parse_change)?.collect::<Result<Vec<_>, _>>()?;
    for changes in
        changes.chunk_by(|a, b| a.step == b.step && a.action == b.action && a.action.starts_with("add"))
    {
        let LegacyChange { step, action, id, .. } = &changes[0];
        let undone_step = id.parse::<i64>().ok().filter(|_| action == "undo");
        let operation = match undone_step {
            Some(undone_step) => {
                inverses.get(&undone_step).map(|patch| Operation::Undo { patch: patch.clone() })
            }
            None => convert_changes(changes, &set),
        };
        let applied =
            operation.and_then(|operation| Some((set.apply_operation(&operation).ok()?, operation)));
        let Some((Plan { patch, report }, operation)) = applied else {
            connection.execute("UPDATE steps SET undone = 0 WHERE number = ?", [undone_step])?;
            continue;
        };
        let step = match step {
            0 => {
                let mut summary = summarize_operation(&operation, &report);
                summary.entry("name").or_insert(json!(id));
                connection
                    .prepare("INSERT INTO steps (library, summary) VALUES (current_scope(), ?)")?
                    .insert([to_json(&summary)])?
            }
            _ => *step,
        };
        connection.execute("UPDATE steps SET undone_step = ? WHERE number = ?", (undone_step, step))?;
        let row = (step, to_json(&list_changes(&operation, &report)), to_json(&operation));
        connection.execute("INSERT INTO operations VALUES (?, ?, ?)", row)?;
        inverses.insert(step, patch);
    }
    Ok(())
}

fn convert_changes(changes: &[LegacyChange], set: &TrainingSet) -> Option<Operation> {
    let LegacyChange { action, domain, id, text, .. } = changes.first()?;
    let (domain, id, text) = (domain.clone(), id.clone(), text.clone());
    Some(match action.as_str() {
        "add" | "add_unlabelled" => {
            let rows = changes.iter().map(|row| Document {
                id: row.id.clone(),
                label: row.domain.clone(),
                text: row.text.clone(),
            });
            let mut additions = Box::new(TrainingSet::new());
            additions.insert_rows(rows.collect(), action == "add_unlabelled");
            Operation::Add { additions, on_conflict: ConflictPolicy::Keep }
        }
        "create_domain" => Operation::CreateDomain { domain: domain?, description: text },
        "describe" => Operation::Describe { domain: domain?, description: text },
        "rename" => Operation::Rename { old: domain?, new: text, merge: true },
        "remove_domain" => Operation::Remove { domains: vec![domain], ids: Vec::new() },
        "remove" => Operation::RemoveExample { id, key: text.parse().ok(), domain },
        "correct" => {
            Operation::Correct { id, text, domains: Vec::from_iter(domain), keeps_other_labels: false }
        }
        // `id` holds the text's key, and `text` the source domain.
        "move" => {
            let (key, from) = (id.parse().ok()?, Some(text).filter(|name| !name.is_empty()));
            let class = from.as_ref().and_then(|name| set.find_domain(name));
            let example = set.iter_rows().find(|row| row.text.get_key() == key && row.class == class)?;
            Operation::Move { id: example.id.to_owned(), key: Some(key), from, to: domain }
        }
        _ => return None,
    })
}
