//! Opens the search index for `compare` and `similar`.

use std::path::Path;

use textral_store::StoreErrorKind;

use super::error::CliError;
use super::progress_bar::StatusBar;
use super::transaction::report_lock_wait;
use crate::console::print_message;
use crate::similarity::Index;

/// Builds the index if it is missing, and stores it if the file can be written.
pub fn open_index(path: &Path) -> Result<Index, CliError> {
    let bar = StatusBar::with_counter("Indexing");
    let mut index = Index::open(path, &bar)?;
    if index.is_unsaved() {
        match index.save(|| report_lock_wait(path, &bar)) {
            Ok(()) => {
                bar.suspend(|| print_message(format_args!("Stored a search index in {}.", path.display())))
            }
            // Another search has stored one, or the file has changed.
            Err(error) if matches!(error.kind, StoreErrorKind::Changed) => {}
            Err(error) => {
                bar.warn(format_args!("the search index was not stored, and will be built again: {error}"))
            }
        }
    }
    Ok(index)
}
