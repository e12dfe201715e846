//! `textral discover`.

use std::path::{Path, PathBuf};

use clap::Args;
use textral_core::Progress;
use textral_core::dataset::TrainingSet;
use textral_core::text::WordLists;
use textral_core::train::BuildOptions;
use textral_readers::{InputGuard, Inputs};
use textral_store::{check_guarded_destination, is_library_file};

use super::arguments::{INPUT_HELP, get_overwrite_policy};
use super::error::{CliError, Completion, with_force_hint};
use super::input_args::InputOptions;
use super::output::{RowPrinter, create_printer};
use super::progress_bar::StatusBar;
use super::skipped::SkippedReport;
use super::training::read_lists;
use crate::console::print_message;
use crate::discovery::{
    DOMAIN_FIELDS, DiscoverOptions, MAX_PROPOSED_DOMAINS, ReadCollection, discover, format_domain,
};
use crate::library::Library;
use crate::plot::{PlotImage, PlotRenderer};
use crate::rows::{Format, Record};

#[derive(Args)]
pub struct Arguments {
    #[arg(required = true, value_name = "INPUT", help = INPUT_HELP)]
    inputs: Vec<PathBuf>,
    /// The number of domains [default: textral chooses]
    #[arg(short = 'k', long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_PROPOSED_DOMAINS as i64))]
    domain_count: Option<u16>,
    /// Propose only the subjects that this library lacks
    #[arg(short, long, value_name = "LIB")]
    library: Option<PathBuf>,
    /// List each document's domain instead
    #[arg(long)]
    per_document: bool,
    /// Give each row of a table back with its own columns, and then its domain
    #[arg(long, requires = "per_document")]
    keep_columns: bool,
    /// Also write a library of the proposed domains, and of those of --library. It holds the documents' texts
    #[arg(short, long, value_name = "LIB")]
    output: Option<PathBuf>,
    /// Replace that library if it exists
    #[arg(long, requires = "output")]
    force: bool,
    /// Draw a map of the documents, as PNG or SVG by the extension
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    renderer: PlotRenderer,
    /// Words to keep whole, one on each line. May be given more than once
    #[arg(long, value_name = "FILE")]
    dictionary: Vec<PathBuf>,
    /// Words to ignore, one on each line. May be given more than once
    #[arg(long, value_name = "FILE")]
    stop_words: Vec<PathBuf>,
    #[command(flatten)]
    input_options: InputOptions,
}

impl Arguments {
    fn iter_option_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.library.iter().chain(&self.dictionary).chain(&self.stop_words)
    }

    /// An earlier run's library may lie in an input directory.
    fn exclude_output(&self, inputs: Inputs) -> Inputs {
        self.output.iter().filter(|path| is_library_file(path)).fold(inputs, Inputs::excluding)
    }

    /// Checks the outputs before any work is done.
    fn create_guard(&self) -> Result<InputGuard, CliError> {
        let guard = InputGuard::new([
            self.exclude_output(Inputs::new(&self.inputs)),
            Inputs::new(self.iter_option_paths()),
        ]);
        self.plot.as_deref().map_or(Ok(()), PlotImage::check_name)?;
        if let Some(output) = &self.output {
            check_guarded_destination(output, get_overwrite_policy(self.force), &|path| guard.is_input(path))
                .map_err(with_force_hint)?;
        }
        Ok(guard)
    }
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let guard = arguments.create_guard()?;
    let mut options =
        DiscoverOptions { domain_count: arguments.domain_count.map(usize::from), ..Default::default() };
    read_lists(&arguments.dictionary, &mut options.word_lists, WordLists::add_dictionary)?;
    read_lists(&arguments.stop_words, &mut options.word_lists, WordLists::add_stop_words)?;
    let library = arguments.library.as_ref().map(Library::open).transpose()?;
    let known_set = library.as_ref().map(Library::training_set).transpose()?.flatten();
    if let Some(path) = arguments.library.as_ref().filter(|_| known_set.is_none()) {
        if arguments.output.is_some() {
            return Err(CliError::with_path(
                path,
                "it holds no documents, so --output can't extend it: give the full library",
            ));
        }
        print_message(format_args!(
            "warning: {} holds no documents, so only a subject that it mostly rejects is found",
            path.display()
        ));
    }

    let inputs =
        arguments.input_options.ignore_labels(arguments.input_options.create_inputs(&arguments.inputs)?);
    let inputs = arguments
        .iter_option_paths()
        .fold(arguments.exclude_output(inputs), Inputs::excluding)
        .keeping_columns(arguments.keep_columns);
    let bar = StatusBar::with_counter("Reading");
    let (mut skipped, mut cells) = (SkippedReport::new(&bar), Vec::new());
    let collection = ReadCollection::new(
        inputs.entries().inspect(|batch| bar.advance(batch.len())).flatten().map(|entry| {
            cells.push(entry.cells);
            entry.document.inspect_err(|error| skipped.record_unreadable(&entry.origin, error))
        }),
    );
    let (_, completion) = skipped.finish();
    let known = library.as_ref().map(|library| (library, known_set.as_ref()));
    let discovery = discover(&collection.list_texts(), &options, known, &bar)
        .map_err(|error| CliError::Usage(error.to_string()))?;
    if let Some(output) = &arguments.output {
        let mut set = known_set.unwrap_or_default();
        set.word_lists_mut().merge(&options.word_lists);
        set.add_proposed(&discovery.domains, &collection.documents)
            .map_err(|error| CliError::Usage(error.to_string()))?;
        write_library(output, &set, library.as_ref(), arguments.force, &bar)?;
    }
    if let Some(path) = &arguments.plot {
        arguments.renderer.map(&discovery)?.save_guarded(path, &guard)?;
    }
    drop(bar);

    if arguments.per_document {
        let fields =
            ["id", "domain", "error"].iter().chain(format.list_error_columns()).map(|&name| name.to_owned());
        let mut printer = create_printer(format, fields.collect(), inputs.has_one_table());
        printer.write(
            collection
                .iter_rows(&discovery)
                .zip(cells)
                .map(|(row, cells)| Record { cells, fields: Some(row) })
                .collect(),
        )?;
        printer.finish()?;
    } else {
        let mut printer = RowPrinter::new(format, DOMAIN_FIELDS);
        printer.print(
            discovery.domains.iter().map(|domain| format_domain(domain, &collection.documents, format)),
        )?;
        printer.finish()?;
    }
    if discovery.domains.is_empty() {
        print_message("No subject was found that the library lacks.");
    }
    arguments.output.iter().for_each(|output| print_message(format_args!("Wrote {}.", output.display())));
    Ok(completion)
}

/// The library keeps the settings of the one that it extends.
fn write_library(
    path: &Path,
    set: &TrainingSet,
    extended: Option<&Library>,
    force: bool,
    bar: &StatusBar,
) -> Result<(), CliError> {
    let options = extended.map_or_else(BuildOptions::default, Library::get_build_options);
    let library = Library::build_with_progress(set, &options, bar)?;
    bar.begin("Saving", 1);
    library.save(path, set, get_overwrite_policy(force)).map_err(with_force_hint)?;
    crate::rows::basis_note(&library).into_iter().for_each(|note| bar.warn(note));
    Ok(())
}
