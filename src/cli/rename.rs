//! `textral rename`.

use clap::Args;
use textral_core::dataset::EditError;

use super::error::{CliError, Completion};
use super::info;
use super::progress_bar::StatusBar;
use super::transaction::TargetLibraryArgument;
use crate::console::print_message;
use crate::rows::Format;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: TargetLibraryArgument,
    /// The domain's name
    old: String,
    /// Its new name
    new: String,
    /// If another domain has the new name, make the two one
    #[arg(long)]
    merge: bool,
}

pub fn run(
    Arguments { library: file, old, new, merge }: &Arguments,
    format: Format,
) -> Result<Completion, CliError> {
    let bar = StatusBar::with_counter("Reading");
    let mut revision = file.begin(&bar)?;
    revision.documents.rename(old, new, *merge).map_err(|error| match error {
        EditError::DomainExists(_) => {
            file.create_unchanged_error(format_args!("{error}: add --merge to merge them"))
        }
        EditError::UnknownDomain(_) => {
            file.create_unchanged_error(format_args!("{error}: `textral info` lists them"))
        }
        _ => file.create_unchanged_error(error),
    })?;
    let library = file.commit(revision, &bar)?;
    drop(bar);

    info::print_build_summary(&library, format)?;
    print_message(format_args!("{}: {old:?} is now {new:?}.", file.path.display()));
    Ok(Completion::Complete)
}
