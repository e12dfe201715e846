//! A directory whose files are the parts of one table.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use serde_json::Value;
use textral_common::strip_compression_extension;

use super::batches::Pending;
use super::directory::Directory;
use super::file_name::decode_file_name;
use super::opener::{Opened, Opener, create_origin};
use crate::entry::{Entry, Origin, ReadError};
use crate::table::{Options, is_classification_output};

/// A table in a directory must have a text in one of this many rows.
const PROBED_ROWS: usize = 20;
/// How the names of the files start that describe a dataset.
const COMPANION_NAMES: [&str; 9] = [
    "readme",
    "license",
    "licence",
    "changelog",
    "notice.",
    "citation.",
    "dataset_info",
    "state.json",
    "说明",
];
const TEXT_TABLE_EXTENSIONS: [&str; 4] = [".csv", ".tsv", ".jsonl", ".ndjson"];
const OTHER_TABLE_EXTENSIONS: [&str; 4] = [".json", ".xlsx", ".xls", ".ods"];

/// What the start of a file shows.
#[derive(Default)]
struct Probe {
    is_empty: bool,
    text_row_count: usize,
    is_classification_output: bool,
}

fn probe_file(path: &Path, opener: &Opener, requires_name: bool) -> Probe {
    let options = Options {
        text: opener.options.text.clone(),
        keeps_columns: true,
        is_in_directory: requires_name,
        ..Options::default()
    };
    let opener = Opener { options: Arc::new(options), reader: opener.reader.clone() };
    let entries = match opener.open_file(path, &create_origin(path)) {
        Ok(Opened::Table(rows)) => {
            Vec::from_iter(rows.take(PROBED_ROWS).filter_map(|(_, row)| Pending::into_row(row)))
        }
        Ok(Opened::Documents(_)) => return Probe::default(),
        Err(cause) => vec![Entry::from_error(String::new(), cause)],
    };
    let is_output =
        |entry: &Entry| match (&entry.cells, entry.document.as_ref().map_err(|error| &error.cause)) {
            (Some(cells), _) => {
                is_classification_output(cells.columns.iter().map(|column| column.name.as_str()))
            }
            (_, Err(ReadError::NoColumn { found, .. } | ReadError::UnclearColumn { found, .. })) => {
                is_classification_output(found.iter().map(String::as_str))
            }
            _ => false,
        };
    Probe {
        is_empty: entries.is_empty(),
        text_row_count: entries.iter().filter(|entry| entry.document.is_ok()).count(),
        is_classification_output: entries.iter().any(is_output),
    }
}

/// The files of a directory of tables that give no rows.
pub(super) struct TableDirectory {
    /// Descriptions of the dataset, and textral's earlier results.
    companions: Vec<PathBuf>,
    /// The files that a Delta table has replaced.
    stale_files: HashSet<PathBuf>,
    has_deletion_vectors: bool,
}

impl TableDirectory {
    /// `None` unless every other file is empty, or a table with a text column.
    pub fn detect(directory: &Directory, opener: &Opener) -> Option<Self> {
        let (mut companions, mut outputs, mut has_table) = (Vec::new(), Vec::new(), false);
        for file in directory.iter_files() {
            let file = file.ok()?;
            let probe = probe_file(&file.path, opener, true);
            let name = decode_file_name(file.path.file_name()?).to_lowercase();
            if probe.is_classification_output && probe.text_row_count > 0 {
                outputs.push(file.path);
            } else if probe.is_classification_output
                || (probe.text_row_count < 2 && COMPANION_NAMES.iter().any(|start| name.starts_with(start)))
            {
                companions.push(file.path);
            } else if probe.text_row_count > 0 {
                has_table = true;
            } else if !probe.is_empty && file.bytes > 0 {
                return None;
            }
        }
        if has_table {
            // Results beside their inputs would repeat those rows.
            companions.extend(outputs);
        } else if outputs.is_empty() {
            return None;
        }
        let (stale_files, has_deletion_vectors) = replay_delta_log(&directory.root);
        Some(Self { companions, stale_files, has_deletion_vectors })
    }

    pub fn is_skipped(&self, path: &Path) -> bool {
        self.stale_files.contains(path) || self.companions.iter().any(|companion| companion == path)
    }

    pub fn report_notes(&self, root: &Path, options: &Options) {
        for path in &self.companions {
            options.report_note(format!(
                "skipped {}: it describes the tables beside it, or holds earlier results",
                decode_file_name(path)
            ));
        }
        if self.has_deletion_vectors {
            options.report_note(format!(
                "warning: {}: the rows that its deletion vectors remove are read too",
                decode_file_name(root)
            ));
        }
    }
}

/// The files that the commits of a Delta table have removed, and whether any commit deletes single rows.
fn replay_delta_log(root: &Path) -> (HashSet<PathBuf>, bool) {
    let commits =
        std::fs::read_dir(root.join("_delta_log")).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut commits =
        Vec::from_iter(commits.filter(|path| path.extension().is_some_and(|extension| extension == "json")));
    commits.sort();
    let (mut removed, mut has_deletion_vectors) = (HashSet::default(), false);
    let get_path = |action: &Value| {
        Some(root.join(&*percent_encoding::percent_decode_str(action["path"].as_str()?).decode_utf8_lossy()))
    };
    for commit in commits {
        let lines = std::fs::read_to_string(commit).unwrap_or_default();
        let actions =
            Vec::from_iter(lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()));
        // A commit may remove a file and add it again, in either order.
        removed.extend(actions.iter().filter_map(|action| get_path(&action["remove"])));
        for action in &actions {
            if let Some(path) = get_path(&action["add"]) {
                removed.remove(&path);
            }
            has_deletion_vectors |= action["add"]["deletionVector"].is_object();
        }
    }
    (removed, has_deletion_vectors)
}

/// Sets the warning of an entry whose file is a table, but was read as one document.
pub(super) fn warn_about_table(entry: &mut Entry, opener: &Opener) {
    let (Origin::File { path, .. }, Ok(_)) = (&entry.origin, &entry.document) else { return };
    let name = decode_file_name(path).to_lowercase();
    let name = strip_compression_extension(&name);
    let [is_text_table, is_other_table] = [TEXT_TABLE_EXTENSIONS, OTHER_TABLE_EXTENSIONS]
        .map(|extensions| extensions.iter().any(|extension| name.ends_with(extension)));
    // A workbook may be an invoice, so there only a column's name shows that its rows are documents.
    if (is_text_table || is_other_table) && probe_file(path, opener, is_other_table).text_row_count > 1 {
        entry.warning = Some(
            "this table was read as one document, since not every file in its directory is a table with a text column: \
             name it as an input of its own to get its rows"
                .into(),
        );
    }
}
