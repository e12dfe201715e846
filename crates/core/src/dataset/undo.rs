//! Whether an operation can be undone without losing a later one.

use std::collections::HashSet;

use super::patch::Patch;
use super::text_key::TextKey;
use super::training_set::TrainingSet;

/// An operation that was applied after the one to undo.
#[derive(Debug, Clone)]
pub struct HistoryEntry {
    /// The inverse patch that applying it returned.
    pub inverse: Patch,
    /// False if it has been undone, or only undoes another.
    pub is_in_effect: bool,
}

/// A later write would be lost or left inconsistent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a later operation has changed the same documents or domains")]
pub struct UndoConflict {
    /// The index of the last entry that conflicts. There is none if the write is not in the history.
    pub entry_index: Option<usize>,
}

/// Checks that applying `inverse` to `set` keeps every write of the `later` operations, which are oldest first.
///
/// Comparing values is not enough: a later operation may have written the same value, or have labelled another
/// copy of a text that `inverse` would relabel or restore.
pub fn check_undo(
    set: &TrainingSet,
    inverse: &Patch,
    later_entries: &[HistoryEntry],
) -> Result<(), UndoConflict> {
    let relabelled = inverse.iter_documents().filter(|(.., write)| write.after.is_some());
    let relabelled = HashSet::<TextKey>::from_iter(relabelled.map(|(_, text_key, _)| text_key));
    let overlaps = |entry: &HistoryEntry| {
        // In an inverse patch, `before` is what the operation wrote.
        let mut labelled = entry.inverse.iter_documents().filter(|(.., write)| write.before.is_some());
        entry.inverse.writes.iter().any(|write| inverse.find_write(&write.key).is_some())
            || labelled.any(|(_, text_key, _)| relabelled.contains(&text_key))
    };
    let conflicts = inverse.find_conflicts(set);
    let has_caused_conflict =
        |entry: &HistoryEntry| entry.inverse.writes.iter().any(|write| conflicts.contains(&write.key));
    let entry_index = later_entries
        .iter()
        .rposition(|entry| entry.is_in_effect && (overlaps(entry) || has_caused_conflict(entry)));
    match entry_index {
        None if conflicts.is_empty() => Ok(()),
        _ => Err(UndoConflict {
            entry_index: entry_index.or_else(|| later_entries.iter().rposition(has_caused_conflict)),
        }),
    }
}
