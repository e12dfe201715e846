//! `textral keywords`.

use std::path::PathBuf;

use clap::Args;
use textral_readers::Inputs;

use super::arguments::{INPUT_HELP, LibraryArgument};
use super::error::{CliError, Completion};
use super::input_args::InputOptions;
use super::listing::print_rows;
use super::output::RowPrinter;
use crate::console::print_message;
use crate::rows::{Format, KeywordRequest, idf_warning};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: LibraryArgument,
    #[arg(required = true, value_name = "FILE", help = INPUT_HELP)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    keyword_request: KeywordRequest,
    #[command(flatten)]
    input_options: InputOptions,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let library = arguments.library.open()?;
    idf_warning(&library).into_iter().for_each(|warning| print_message(format_args!("warning: {warning}")));
    let inputs = arguments
        .library
        .path
        .iter()
        .fold(arguments.input_options.create_inputs(&arguments.inputs)?, Inputs::excluding);
    let rows = RowPrinter::new(format, ["id", "term", "count", "score", "error"]);
    print_rows(inputs.batches(), rows, "it has no keywords", |document| {
        arguments.keyword_request.rows(&library, document)
    })
}
