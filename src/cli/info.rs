//! `textral info`, whose summary the commands that write a library print too.

use std::io;
use std::path::Path;

use clap::Args;
use serde_json::json;

use super::arguments::LibraryArgument;
use super::error::{CliError, Completion};
use super::label_issues::print_label_issues;
use super::output::{RowPrinter, print_result};
use crate::console::print_message;
use crate::library::{Library, list_documents};
use crate::rows::{Format, basis_note, build_warnings, row, summary};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: LibraryArgument,
    /// List each training document's ID and label instead
    #[arg(long, requires = "path")]
    documents: bool,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    match &arguments.library.path {
        Some(path) if arguments.documents => print_documents(path, format)?,
        _ => print(&arguments.library.open()?, format)?,
    }
    Ok(Completion::Complete)
}

/// Prints the summary of a newly trained library, with its warnings and label issues.
pub fn print_build_summary(library: &Library, format: Format) -> io::Result<()> {
    print(library, format)?;
    build_warnings(library).iter().for_each(|warning| print_message(format_args!("warning: {warning}")));
    print_label_issues(library);
    Ok(())
}

pub fn print(library: &Library, format: Format) -> io::Result<()> {
    print_result(format, summary(library))?;
    basis_note(library).into_iter().for_each(print_message);
    if library.holds_texts() {
        print_message(
            "The library file holds the full text of its training documents: `textral export` makes a copy without them.",
        );
    }
    Ok(())
}

fn print_documents(path: &Path, format: Format) -> Result<(), CliError> {
    let mut documents: Vec<_> =
        list_documents(path, false)?.into_iter().map(|(id, label)| (label, id)).collect();
    documents.sort();
    let mut rows = RowPrinter::new(format, ["id", "label", "unlabelled"]);
    rows.print(Vec::from_iter(documents.iter().map(|(label, id)| row(json!({ "id": id, "label": label })))))?;
    let unlabelled = list_documents(path, true)?.into_iter();
    rows.print(Vec::from_iter(
        unlabelled.map(|(id, _)| row(json!({ "id": id, "label": null, "unlabelled": true }))),
    ))?;
    Ok(rows.finish()?)
}
