//! Document IDs: the suffixes that keep them unique, and the IDs that only encode a position.

use std::path::Path;

use foldhash::HashMap;
use textral_common::COMPRESSION_EXTENSIONS as PACKED_ENDINGS;

const TABLE_EXTENSIONS: [&str; 13] = [
    ".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json", ".mbox", ".rss", ".xml", ".xls", ".xlsx", ".ods",
    ".parquet",
];

/// Holds the last copy number of each ID, so that allocating `n` copies takes linear time.
#[derive(Debug, Clone, Default)]
pub(super) struct IdAllocator(HashMap<String, usize>);

impl IdAllocator {
    /// The next of `id (2)`, `id (3)` and so on that is not taken.
    pub fn allocate_numbered(&mut self, id: &str, is_allocated: impl Fn(&str) -> bool) -> String {
        let base_id = strip_copy_number(id);
        let copy_number = self.0.entry(base_id.to_owned()).or_insert(1);
        loop {
            *copy_number += 1;
            let candidate = format!("{base_id} ({copy_number})");
            if !is_allocated(&candidate) {
                return candidate;
            }
        }
    }
}

/// `id` for `id (2)`.
pub(super) fn strip_copy_number(id: &str) -> &str {
    let parts = id.strip_suffix(')').and_then(|id| id.rsplit_once(" ("));
    parts.filter(|(_, number)| number.parse::<u64>().is_ok()).map_or(id, |(id, _)| id)
}

/// The table's path, if the ID is only a row's position, as in `tickets.csv:7` or `book.xlsx:May:7`.
/// A later table at that path has other documents in the same positions.
pub(super) fn parse_table_path(id: &str) -> Option<&str> {
    let (table, row) = strip_copy_number(id).rsplit_once(':')?;
    let is_table = |path: &&str| {
        let lowercase = path.to_lowercase();
        *path == "-"
            || TABLE_EXTENSIONS.iter().chain(&PACKED_ENDINGS).any(|extension| lowercase.ends_with(extension))
            || Path::new(path).is_file()
    };
    let workbook = table.rsplit_once(':').map(|(workbook, _sheet)| workbook);
    row.parse::<u64>().ok().and_then(|_| [table].into_iter().chain(workbook).find(is_table))
}

/// The file name of a path, or of a row's table. It is independent of the directory and the row number.
pub(super) fn parse_file_name(id: &str) -> &str {
    parse_table_path(id).unwrap_or(id).rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Whether the reader gave this ID to a text from standard input, as it does on every run.
pub(super) fn is_stdin_id(id: &str) -> bool {
    id == "-" || id.starts_with("-:")
}
