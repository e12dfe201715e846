//! `textral classify`.

use std::io;
use std::path::PathBuf;

use clap::Args;
use textral_core::Progress;
use textral_readers::{Entry, InputGuard, Inputs, overlapped};

use super::arguments::{ClassifierArgs, INPUT_HELP, create_plot_directory};
use super::error::{CliError, Completion};
use super::input_args::InputOptions;
use super::output_args::{Destination, OutputOptions};
use super::progress_bar::StatusBar;
use super::skipped::SkippedReport;
use super::sort_session::SortSession;
use crate::console::print_message;
use crate::library::Analysis;
use crate::output::{ResultCounts, ResultWriter};
use crate::plot::{Against, PlotError, PlotRenderer};
use crate::rows::{Classifying, Details, Format, Row, RowFilter};

/// Keeps a plot's name under the file system's limit of 255 bytes.
const MAX_NAME_CHARACTERS: usize = 50;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    classifier: ClassifierArgs,
    #[arg(required = true, value_name = "INPUT", help = INPUT_HELP)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    details: Details,
    #[command(flatten)]
    output: OutputOptions,
    /// Keep only the rows of this domain. _none names none, and _unreadable the errors. May be given more than once
    #[arg(long, value_name = "DOMAIN")]
    only: Vec<String>,
    /// Write a PNG for each document into this directory: its spectrum against the nearest domain's, or the --top ones'
    #[arg(long, value_name = "DIR")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    renderer: PlotRenderer,
    /// Copy each file to DIR/<domain>/, DIR/_none/ or DIR/_unreadable/. Nothing is moved or overwritten
    #[arg(long, value_name = "DIR")]
    sort_into: Option<PathBuf>,
    #[command(flatten)]
    input_options: InputOptions,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let sources = arguments.inputs.iter().chain(&arguments.classifier.library.path);
    arguments.output.write(sources, format, |destination| classify(arguments, destination))
}

fn classify(arguments: &Arguments, destination: Destination) -> Result<Completion, CliError> {
    let Arguments { classifier, plot, sort_into, output, .. } = arguments;
    let library = classifier.open()?;
    let filter = RowFilter::new(&library, &arguments.only)
        .map_err(|unknown| classifier.library.convert_unknown_domain(unknown))?;
    let classifying = Classifying::new(&library, arguments.details.clone(), destination.format).only(filter);
    plot.as_deref().map_or(Ok(()), create_plot_directory)?;
    let mut sorting =
        sort_into.as_deref().map(|directory| SortSession::start(directory, &arguments.inputs)).transpose()?;
    let excluded_paths = [&classifier.library.path, plot, sort_into].into_iter().flatten();
    let inputs = excluded_paths
        .fold(arguments.input_options.create_inputs(&arguments.inputs)?, Inputs::excluding)
        .keeping_columns(output.keep_columns);
    let guard = classifier.library.create_guard(inputs.clone());
    let fields =
        classifying.list_columns_with(plot.as_ref().map(|_| "plot"), sort_into.as_ref().map(|_| "copy"));
    let mut writer = ResultWriter::new(destination.create_writer(fields, inputs.has_one_table())?);
    let bar = StatusBar::with_counter("Classifying");
    let mut skipped = SkippedReport::new(&bar);
    overlapped(inputs.entries(), |mut batch| {
        let first_row_number = writer.get_counts().document_count + 1;
        let rows = classifying.map_rows(&batch, |index, row| {
            bar.advance(1);
            row.map(|row| save_plot(arguments, &guard, &batch[index], row, first_row_number + index))
                .transpose()
        });
        let mut rows = rows.into_iter().collect::<Result<Vec<_>, _>>()?;
        for (entry, row) in batch.iter().zip(&mut rows) {
            // The error row is not printed, so this reports the cause.
            if let Err(error) = &entry.document
                && (row.is_none() || output.path.is_some())
            {
                skipped.record_unreadable(&entry.origin, error);
            }
            if let (Some(sorting), Some(row)) = (&mut sorting, row) {
                sorting.sort_document(&entry.origin, entry.document.as_ref().ok(), row, &bar)?;
            }
        }

        // With `--sort-into`, copying continues after standard output is closed.
        let is_ignorable = |error: &io::Error| sorting.is_some() && error.kind() == io::ErrorKind::BrokenPipe;
        bar.suspend(|| writer.write_batch(&mut batch, rows))
            .or_else(|error| if is_ignorable(&error) { Ok(()) } else { Err(error) })?;
        Ok::<_, CliError>(())
    })?;
    skipped.finish();
    drop(bar);
    let completion = sorting.map_or(Completion::Complete, SortSession::finish);
    let counts @ &ResultCounts { document_count, row_count, unreadable_count, .. } = writer.get_counts();
    output.require_readable_document(counts.is_all_unreadable())?;
    writer.finish()?;
    output.report_row_count(row_count, document_count);
    if unreadable_count == 0 {
        return Ok(completion);
    }
    let hint = if arguments.only.is_empty() { ": their rows say why" } else { "" };
    print_message(format_args!(
        "error: {unreadable_count} of {document_count} documents could not be read{hint}"
    ));
    Ok(Completion::SomeDocumentsFailed)
}

/// Saves a document's plot if one is requested, and returns its row.
fn save_plot(
    arguments: &Arguments,
    guard: &InputGuard,
    entry: &Entry,
    (mut row, analysis): (Row, Option<Analysis>),
    row_number: usize,
) -> Result<Row, PlotError> {
    if let (Some(directory), Some(analysis), Ok(document)) = (&arguments.plot, analysis, &entry.document) {
        let (path, plot_target) = (
            directory.join(format_plot_name(row_number, &document.id)),
            Against::new(None, arguments.details.top),
        );
        arguments
            .renderer
            .against_domains(&document.id, &document.text, &analysis, plot_target)?
            .save_guarded(&path, guard)?;
        row.insert("plot".into(), path.display().to_string().into());
    }
    Ok(row)
}

/// The row number distinguishes equal IDs, and the ID is sanitised against path traversal.
fn format_plot_name(row_number: usize, id: &str) -> String {
    let name = id.rsplit(['/', '\\']).next().unwrap_or(id).chars().take(MAX_NAME_CHARACTERS);
    let name: String =
        name.map(|c| if c.is_alphanumeric() || c == '-' || c == '.' { c } else { '_' }).collect();
    format!("{row_number:05}-{name}.png")
}
