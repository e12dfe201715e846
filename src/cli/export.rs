//! `textral export`.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{LibraryArgument, get_overwrite_policy};
use super::error::{CliError, Completion, with_force_hint};
use super::info;
use crate::console::print_message;
use crate::library::Library;
use crate::rows::Format;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: LibraryArgument,
    /// The copy to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Replace OUT if it exists, unless it is LIB itself
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let Arguments { library, output, force } = arguments;
    let source = library.open()?;
    source.export(output, get_overwrite_policy(*force)).map_err(with_force_hint)?;
    info::print(&Library::open(output)?, format)?;
    if !source.exports_exactly() {
        print_message(
            "The library is from an earlier release, and may hold names and numbers from its documents. The copy is without them, \
             so its verdicts differ a little.",
        );
    }
    print_message(format_args!(
        "Wrote {}, which holds no document's text or ID, and no name or number that only one text has.",
        output.display()
    ));
    Ok(Completion::Complete)
}
