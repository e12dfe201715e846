//! Protects a command's inputs from its outputs.

use std::path::Path;
use std::sync::OnceLock;

use foldhash::HashSet;

use super::file_identity::FileId;
use super::inputs::Inputs;

/// The files that a command reads, which none of its outputs may replace.
#[derive(Debug, Default)]
pub struct InputGuard {
    inputs: Vec<Inputs>,
    /// The directories are walked once, when an output first finds an existing file.
    file_ids: OnceLock<HashSet<FileId>>,
}

impl InputGuard {
    /// Protects every file that these inputs would read.
    pub fn new(inputs: impl IntoIterator<Item = Inputs>) -> Self {
        Self { inputs: inputs.into_iter().collect(), file_ids: OnceLock::new() }
    }

    /// Whether the file at `path` is one of those.
    pub fn is_input(&self, path: &Path) -> bool {
        let collect_ids = || {
            self.inputs
                .iter()
                .flat_map(Inputs::list_files)
                .filter_map(|path| FileId::from_input(&path))
                .collect()
        };
        FileId::from_path(path)
            .is_some_and(|file_id| self.file_ids.get_or_init(collect_ids).contains(&file_id))
    }
}
