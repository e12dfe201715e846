//! How the API describes an operation: in the history, and while it is pending.

use serde_json::json;
use textral_core::dataset::{EditReport, Operation};

use super::history::PendingChange;
use crate::rows::{Row, row};

/// Its `action` and `count`, its `domain` if it has only one, and the action's own fields.
pub(crate) fn summarize_operation(operation: &Operation, report: &EditReport) -> Row {
    let (action, fields) = match operation {
        Operation::Add { additions, .. }
            if report.added_by_domain.is_empty() && report.described_count > 0 =>
        {
            ("add_domains", json!({ "domains": Vec::from_iter(additions.domain_sizes().into_keys()) }))
        }
        Operation::Add { .. } if report.added_by_domain.is_empty() => {
            ("add_unlabelled", json!({ "count": report.added_count }))
        }
        Operation::Add { .. } => ("add", json!({ "count": report.added_count + report.replaced_count })),
        Operation::Remove { .. } => ("remove_domain", json!({})),
        Operation::RemoveExample { id, .. } => ("remove", json!({ "name": id })),
        Operation::RemoveTexts { .. } => ("remove", json!({ "count": report.removed_count })),
        Operation::Move { id, .. } => ("move", json!({ "name": id })),
        Operation::Correct { id, domains, .. } if domains.len() > 1 => {
            ("correct", json!({ "name": id, "domains": domains }))
        }
        Operation::Correct { id, .. } => ("correct", json!({ "name": id })),
        Operation::CreateDomain { .. } if !report.has_existing_target => ("create_domain", json!({})),
        Operation::CreateDomain { .. } | Operation::Describe { .. } => ("describe", json!({})),
        Operation::Rename { new, .. } => {
            ("rename", json!({ "new": new.trim(), "merge": report.has_existing_target }))
        }
        Operation::Undo { .. } => ("undo", json!({})),
    };
    let mut summary = row(json!({ "action": action, "count": 1 }));
    if let [change] = &list_changes(operation, report)[..] {
        summary.insert("domain".into(), json!(change.domain));
    }
    summary.extend(row(fields));
    summary
}

/// One entry for each class that the operation targets.
pub(crate) fn list_changes(operation: &Operation, report: &EditReport) -> Vec<PendingChange> {
    let create_change = |domain: Option<&String>, examples| PendingChange {
        domain: domain.cloned(),
        examples,
        removed: matches!(operation, Operation::Remove { .. }),
    };
    match operation {
        Operation::Add { .. } => report
            .added_by_domain
            .iter()
            .map(|(domain, &count)| create_change(domain.as_ref(), count))
            .collect(),
        Operation::Remove { domains, .. } => {
            domains.iter().map(|domain| create_change(domain.as_ref(), 0)).collect()
        }
        Operation::RemoveExample { domain, .. } | Operation::Move { to: domain, .. } => {
            vec![create_change(domain.as_ref(), 0)]
        }
        Operation::Correct { domains, .. } if domains.is_empty() => vec![create_change(None, 1)],
        Operation::Correct { domains, .. } => {
            domains.iter().map(|domain| create_change(Some(domain), 1)).collect()
        }
        Operation::CreateDomain { domain, .. }
        | Operation::Describe { domain, .. }
        | Operation::Rename { old: domain, .. } => {
            vec![create_change(Some(domain), 0)]
        }
        Operation::RemoveTexts { .. } | Operation::Undo { .. } => Vec::new(),
    }
}
