//! `textral remove`.

use clap::{ArgGroup, Args};
use textral_core::dataset::{EditError, Operation};

use super::error::{CliError, Completion};
use super::info;
use super::progress_bar::StatusBar;
use super::transaction::TargetLibraryArgument;
use crate::console::print_message;
use crate::rows::Format;

#[derive(Args)]
#[command(group = ArgGroup::new("what").required(true).multiple(true))]
pub struct Arguments {
    #[command(flatten)]
    library: TargetLibraryArgument,
    /// A domain to remove, with all its documents. May be given more than once
    #[arg(long, group = "what", value_name = "NAME", value_parser = textral_core::dataset::domain_name)]
    domain: Vec<String>,
    /// A document to remove, as `info --documents` lists it. May be given more than once
    #[arg(long, group = "what", allow_hyphen_values = true)]
    id: Vec<String>,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let file = &arguments.library;
    let bar = StatusBar::with_counter("Reading");
    let mut revision = file.begin(&bar)?;
    let domains = arguments.domain.iter().cloned().map(Some).collect();
    let plan = revision.documents.apply_operation(&Operation::Remove { domains, ids: arguments.id.clone() });
    let report = plan.map(|plan| plan.report).map_err(|error| {
        let command = if matches!(error, EditError::UnknownId(_)) { "info --documents" } else { "info" };
        file.create_unchanged_error(format_args!("{error}: `textral {command}` lists them"))
    })?;
    report.list_warnings().into_iter().for_each(|warning| bar.warn(warning));
    let library = file.commit(revision, &bar)?;
    drop(bar);

    info::print_build_summary(&library, format)?;
    print_message(format_args!("{}: {} removed.", file.path.display(), report.removed_count));
    Ok(Completion::Complete)
}
