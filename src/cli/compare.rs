//! `textral compare`.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use clap::Args;
use serde_json::json;

use super::arguments::ClassifierArgs;
use super::error::{CliError, Completion};
use super::input_args::InputOptions;
use super::output::{RowPrinter, print_result};
use super::search_index::open_index;
use crate::console::print_message;
use crate::rows::{CompareRequest, CompareResult, Format, Row, WordFiles, row};
use crate::similarity::Measure;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    classifier: ClassifierArgs,
    /// A document, or - for standard input
    #[arg(value_name = "A")]
    first: OsString,
    /// Another
    #[arg(value_name = "B")]
    second: OsString,
    /// A and B are the texts themselves
    #[arg(long)]
    text: bool,
    #[command(flatten)]
    compare_request: CompareRequest,
    #[command(flatten)]
    files: WordFiles,
    #[command(flatten)]
    input_options: InputOptions,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let Arguments { classifier, compare_request, files, .. } = arguments;
    let library = classifier.open()?;
    let texts =
        [read_argument_text(&arguments.first, arguments)?, read_argument_text(&arguments.second, arguments)?];
    let indexed =
        classifier.library.path.as_ref().filter(|_| library.holds_texts() && compare_request.needs_index());
    let index = indexed.map(|path| open_index(path)).transpose()?;
    let compared = compare_request.run(&library, [&texts[0], &texts[1]], files, index.as_ref(), &());
    let CompareResult { values, left_out, warnings } =
        compared.map_err(|error| CliError::Usage(error.to_string()))?;
    warnings.iter().for_each(|warning| print_message(format_args!("warning: {warning}")));
    if format == Format::Table { print_table(values) } else { print_result(format, values) }?;
    left_out
        .into_iter()
        .for_each(|(measure, reason)| print_message(format_args!("{measure} is left out: {reason}")));
    Ok(Completion::Complete)
}

fn read_argument_text(argument: &OsString, arguments: &Arguments) -> Result<String, CliError> {
    let path = Path::new(argument);
    if arguments.text {
        return argument
            .to_str()
            .map(str::to_owned)
            .ok_or_else(|| CliError::with_path(path, "the text is not UTF-8"));
    }
    if argument != "-" && !path.exists() {
        return Err(CliError::with_path(
            path,
            "there is no such file: add --text to compare the arguments themselves",
        ));
    }
    Ok(arguments.input_options.read_single_document(path, "`similar --duplicates` compares many")?.text)
}

fn print_table(values: Row) -> io::Result<()> {
    let (numbers, texts): (Vec<_>, Vec<_>) = values.into_iter().partition(|(_, value)| value.is_number());
    let numbers = numbers.into_iter().map(|(name, value)| {
        row(json!({ "measure": name, "value": value, "meaning": name.parse().map(Measure::description).ok() }))
    });
    let texts = texts.into_iter().map(|(name, text)| row(json!({ "measure": name, "meaning": text })));
    RowPrinter::new(Format::Table, ["measure", "value", "meaning"])
        .print(Vec::from_iter(numbers.chain(texts)))
}
