//! `textral add`.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use textral_core::dataset::{ConflictPolicy, EditError, Operation, Plan};

use super::error::{CliError, Completion};
use super::info;
use super::progress_bar::StatusBar;
use super::training::{TrainingInputs, warn_about_copies};
use super::transaction::TargetLibraryArgument;
use crate::console::print_message;
use crate::library::Library;
use crate::rows::Format;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: TargetLibraryArgument,
    #[command(flatten)]
    training: TrainingInputs,
    /// What to do where the library has a document's ID with another text or label
    #[arg(long, value_name = "POLICY", ignore_case = true, default_value_t = ConflictPolicy::Refuse, value_parser = create_policy_parser())]
    on_conflict: ConflictPolicy,
    /// The same as --on-conflict replace
    #[arg(long, conflicts_with = "on_conflict")]
    replace: bool,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let Arguments { library: file, training, on_conflict, replace } = arguments;
    let bar = StatusBar::with_counter("Reading");
    let mut revision = file.begin(&bar)?;
    let (additions, skipped_summary, completion) = training.read(&file.path, &revision.documents, &bar)?;
    if additions.documents().len() == 0 && additions.domain_sizes().is_empty() {
        return Err(file.create_unchanged_error("there are no labelled documents to add"));
    }
    let on_conflict = if *replace { ConflictPolicy::Replace } else { *on_conflict };
    let operation = Operation::Add { additions: Box::new(additions), on_conflict };
    let Plan { patch, report } =
        revision.documents.apply_operation(&operation).map_err(|error| match error {
            EditError::IdConflict(_) => file.create_unchanged_error(format_args!(
                "{error}: add --replace to overwrite, or --on-conflict keep to keep both"
            )),
            _ => file.create_unchanged_error(error),
        })?;
    let library = if patch.has_effect() {
        warn_about_copies(&revision.documents, &bar);
        file.commit(revision, &bar)?
    } else {
        Library::open(&file.path)?
    };
    drop(bar);

    info::print_build_summary(&library, format)?;
    let (added, replaced, skipped) = (report.added_count, report.replaced_count, report.skipped_copies.len());
    let described = match report.described_count {
        0 => String::new(),
        count => format!(", {count} domains described"),
    };
    print_message(format_args!(
        "{}: {added} added, {replaced} replaced, {skipped} already there{described}{skipped_summary}.",
        file.path.display()
    ));
    Ok(completion)
}

fn create_policy_parser() -> impl TypedValueParser<Value = ConflictPolicy> {
    let values =
        ConflictPolicy::ALL.iter().map(|policy| PossibleValue::new(policy.name()).help(policy.description()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<ConflictPolicy>())
}
