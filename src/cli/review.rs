//! `textral review`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use textral_core::Progress;
use textral_readers::{Entry, Inputs};

use super::arguments::{ClassifierArgs, INPUT_HELP};
use super::error::{CliError, Completion};
use super::input_args::InputOptions;
use super::output_args::{Destination, OutputOptions};
use super::progress_bar::StatusBar;
use super::skipped::SkippedReport;
use crate::rows::{Format, Record, row, start_of};

const TERMINAL_TEXT_CHARACTERS: usize = 60;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    classifier: ClassifierArgs,
    #[arg(required = true, value_name = "INPUT", help = INPUT_HELP)]
    inputs: Vec<PathBuf>,
    /// List up to N documents
    #[arg(long, value_name = "N", default_value = "20")]
    top: NonZeroUsize,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    input_options: InputOptions,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let sources = arguments.inputs.iter().chain(&arguments.classifier.library.path);
    arguments.output.write(sources, format, |destination| review(arguments, destination))
}

fn review(arguments: &Arguments, destination: Destination) -> Result<Completion, CliError> {
    let Arguments { classifier, inputs, top, output, input_options } = arguments;
    let (library, bar) = (classifier.open()?, StatusBar::with_counter("Reading"));
    let inputs = classifier
        .library
        .path
        .iter()
        .fold(input_options.create_inputs(inputs)?, Inputs::excluding)
        .keeping_columns(output.keep_columns);
    let mut skipped = SkippedReport::new(&bar);
    let mut entries = Vec::from_iter(inputs.entries().inspect(|batch| bar.advance(batch.len())).flatten());
    entries.retain(|entry| {
        entry.document.as_ref().inspect_err(|error| skipped.record_unreadable(&entry.origin, error)).is_ok()
    });
    let (_, completion) = skipped.finish();
    output.require_readable_document(entries.is_empty())?;
    let texts = Vec::from_iter(entries.iter().map(Entry::get_text));
    let chosen = Vec::from_iter(
        library
            .review(&texts, library.training_set()?.as_ref(), top.get())
            .into_iter()
            .map(|index| &entries[index]),
    );
    drop(bar);

    // A table's own columns have its texts, and its own `label` column takes the answers.
    let has_cells = !entries.is_empty() && entries.iter().all(|entry| entry.cells.is_some());
    let has_label_column =
        chosen.iter().flat_map(|entry| &entry.cells).any(|cells| cells.has_column("label"));
    let fields = [
        ("id", true),
        ("nearest", true),
        ("confidence", true),
        ("text", !has_cells),
        ("label", !has_label_column),
    ];
    let fields = fields.into_iter().filter(|&(_, is_written)| is_written).map(|(name, _)| name.to_owned());
    let records = Vec::from_iter(chosen.iter().map(|entry| {
        let (id, text) = (entry.document.as_ref().ok().map(|document| &document.id), entry.get_text());
        let analysis = library.analyze(text);
        let nearest = analysis.nearest().map(|position| library.domains()[position].name());
        let text = if destination.format == Format::Table { &start_of(text, TERMINAL_TEXT_CHARACTERS) } else { text };
        let fields = json!({ "id": id, "nearest": nearest, "confidence": analysis.confidence(), "text": text, "label": null });
        Record { cells: entry.cells.clone(), fields: Some(row(fields)) }
    }));
    let mut writer = destination.create_writer(fields.collect(), inputs.has_one_table())?;
    writer.write(records)?;
    writer.finish()?;
    output.report_row_count(chosen.len(), entries.len());
    Ok(completion)
}
