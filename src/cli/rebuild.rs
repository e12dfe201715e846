//! `textral rebuild`.

use super::error::{CliError, Completion};
use super::info;
use super::progress_bar::StatusBar;
use super::transaction::TargetLibraryArgument;
use crate::console::print_message;
use crate::rows::Format;

pub fn run(file: &TargetLibraryArgument, format: Format) -> Result<Completion, CliError> {
    let bar = StatusBar::with_counter("Reading");
    let library = file.commit(file.begin(&bar)?, &bar)?;
    drop(bar);
    info::print_build_summary(&library, format)?;
    print_message(format_args!("{}: learned again from its own documents.", file.path.display()));
    Ok(Completion::Complete)
}
