//! `textral index`.

use serde_json::json;

use super::error::{CliError, Completion};
use super::output::print_result;
use super::progress_bar::StatusBar;
use super::transaction::{TargetLibraryArgument, report_lock_wait};
use crate::rows::{Format, row};
use crate::similarity::Index;

pub fn run(
    TargetLibraryArgument { path }: &TargetLibraryArgument,
    format: Format,
) -> Result<Completion, CliError> {
    let bar = StatusBar::with_counter("Indexing");
    let mut index = Index::open(path, &bar)?;
    let was_missing = index.is_unsaved();
    index.save(|| report_lock_wait(path, &bar))?;
    drop(bar);
    let (documents, terms, dimensions) = (index.documents(), index.terms(), index.dimensions());
    let summary =
        json!({ "documents": documents, "terms": terms, "dimensions": dimensions, "built": was_missing });
    print_result(format, row(summary))?;
    Ok(Completion::Complete)
}
