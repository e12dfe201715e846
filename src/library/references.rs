//! Finds the texts for a table that has IDs and labels alone.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use textral_common::Document;
use textral_core::dataset::TrainingSet;
use textral_readers::{Entry, Inputs, Origin};

/// Whether any of the `entries` is a row with an ID and no text column.
pub fn has_unresolved_ids(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| entry.get_unresolved_id().is_some())
}

/// Gives each row with no text column the text of the `stored` document with its ID. Failing that, `file_inputs` read
/// the file at that path, from the working directory or else from the table's. Other such rows stay errors.
pub fn resolve_ids(entries: &mut [Entry], stored: &TrainingSet, file_inputs: Option<&Inputs>) {
    entries.par_iter_mut().for_each(|entry| {
        let Some(id) = entry.get_unresolved_id().map(str::to_owned) else { return };
        let text = match (
            stored.documents.get(&id),
            file_inputs.and_then(|inputs| Some((inputs, find_file(&id, &entry.origin)?))),
        ) {
            (Some(document), _) => Ok(document.text.content.clone()),
            (None, Some((inputs, path))) => {
                let file_entry = inputs.read_document(&path);
                (entry.origin, entry.warning) = (file_entry.origin, file_entry.warning);
                file_entry.document.map(|document| document.text)
            }
            (None, None) => return,
        };
        let label = entry.labels.iter().flatten().next().cloned();
        entry.document = text.map(|text| Document { id, label, text });
    });
}

fn find_file(id: &str, origin: &Origin) -> Option<PathBuf> {
    let table_directory = if let Origin::Row(table) = origin { table.parent() } else { None };
    [Path::new("")]
        .into_iter()
        .chain(table_directory)
        .map(|directory| directory.join(id))
        .find(|path| path.is_file())
}
