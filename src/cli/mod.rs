//! The command line: it parses arguments, calls the library and prints rows.

mod add;
mod arguments;
mod build;
mod classify;
mod compare;
mod discover;
mod duplicates;
mod error;
mod eval;
mod export;
mod index;
mod info;
mod input_args;
mod keywords;
mod label_issues;
mod labelled;
mod lexicon;
mod listing;
mod manual;
mod output;
mod output_args;
mod plot;
mod progress_bar;
mod rebuild;
mod remove;
mod rename;
mod review;
mod search_index;
#[cfg(feature = "web")]
mod serve;
mod similar;
mod skipped;
mod sort_session;
mod text;
mod topics;
mod training;
mod transaction;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};

use crate::console::print_message;
use crate::rows::Format;
use error::{CliError, Completion};

/// Tells which domain a document belongs to, or that it belongs to none.
#[derive(Parser)]
#[command(version, after_help = EXAMPLE)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How results are printed
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t = Format::Table, display_order = 100)]
    format: Format,
    /// The number of threads, which changes no result [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=1024), display_order = 100)]
    threads: Option<u16>,
}

const EXAMPLE: &str = "Name your domains, and sort a directory:
  textral classify --domains \"sport,法律,recipes\" inbox/ --sort-into sorted/

Let textral propose the domains:
  textral discover tickets.csv -o my.library

With the built-in library of general domains:
  textral classify report.pdf

With a subdirectory of documents for each of your own domains in corpus/:
  textral build corpus/ -o my.library
  textral classify -l my.library inbox/ --sort-into sorted/

In a web browser:
  textral serve -l my.library --edit";

#[derive(Subcommand)]
enum Command {
    /// Learn a library from labelled documents, or from descriptions
    Build(build::Arguments),
    /// Name each document's domain, or none
    Classify(classify::Arguments),
    /// Propose the domains of a collection that has no labels, or the subjects that a library lacks
    Discover(discover::Arguments),
    /// Score a library on labelled documents
    Eval(eval::Arguments),
    /// Draw a document against a domain or another document, or a library's domains
    Plot(plot::Arguments),
    /// Add documents or a new domain to a library
    Add(add::Arguments),
    /// Remove documents or a domain from a library
    Remove(remove::Arguments),
    /// Give a domain another name, or merge two
    Rename(rename::Arguments),
    /// List the documents whose labels would teach a library most
    Review(review::Arguments),
    /// Learn a library again from its own documents, as this release would
    Rebuild(transaction::TargetLibraryArgument),
    /// Write a small copy of a library, with no document's text or ID
    Export(export::Arguments),
    /// Show a library's domains and settings
    Info(info::Arguments),
    /// Show each term's TF-IDF, entropy and weight
    Lexicon(lexicon::Arguments),
    /// Print the text that textral reads from a file
    Text(text::Arguments),
    /// Measure how alike two documents are
    Compare(compare::Arguments),
    /// Find a library's documents that are like a document, or near-duplicates
    Similar(similar::Arguments),
    /// Store what searches need in a library
    Index(transaction::TargetLibraryArgument),
    /// List each document's keywords
    Keywords(keywords::Arguments),
    /// Cluster a collection's terms into topics
    Topics(topics::Arguments),
    /// Start the web app and its HTTP API
    #[cfg(feature = "web")]
    Serve(serve::Arguments),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the man page
    Man(manual::Man),
}

/// Runs the program with `arguments`, the first of which is its name, and returns its exit status. `worker` is the
/// command that starts a parser process, if this executable is not textral.
pub fn run(arguments: Vec<OsString>, worker: Option<(PathBuf, Vec<OsString>)>) -> u8 {
    if arguments.get(1).is_some_and(|argument| argument == input_args::WORKER_ARGUMENT) {
        return textral_readers::serve_as_worker().is_err().into();
    }
    if let Some(command) = worker {
        input_args::WORKER.get_or_init(|| command);
    }
    // Inside Python, nothing flushes standard output at the end.
    let flushed = |completion| Ok(io::Write::flush(&mut io::stdout()).map(|()| completion)?);
    match execute(Cli::parse_from(arguments)).and_then(flushed) {
        Ok(Completion::Complete) => 0,
        Ok(Completion::SomeDocumentsFailed) => 2,
        Err(CliError::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(failure) => {
            print_message(format_args!("error: {failure}"));
            2
        }
    }
}

fn execute(Cli { command, format, threads }: Cli) -> Result<Completion, CliError> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from));
    // The pool includes this thread, so that --threads 1 uses one core. In a server this thread runs the event loop.
    let pool = match command {
        #[cfg(feature = "web")]
        Command::Serve(_) => pool,
        _ => pool.use_current_thread(),
    };
    pool.build_global()?;
    match command {
        Command::Build(arguments) => build::run(&arguments, format),
        Command::Classify(arguments) => classify::run(&arguments, format),
        Command::Discover(arguments) => discover::run(&arguments, format),
        Command::Eval(arguments) => eval::run(&arguments, format),
        Command::Plot(arguments) => plot::run(&arguments, format),
        Command::Add(arguments) => add::run(&arguments, format),
        Command::Remove(arguments) => remove::run(&arguments, format),
        Command::Rename(arguments) => rename::run(&arguments, format),
        Command::Review(arguments) => review::run(&arguments, format),
        Command::Rebuild(library) => rebuild::run(&library, format),
        Command::Export(arguments) => export::run(&arguments, format),
        Command::Info(arguments) => info::run(&arguments, format),
        Command::Text(arguments) => text::run(&arguments, format),
        Command::Lexicon(arguments) => lexicon::run(&arguments, format),
        Command::Compare(arguments) => compare::run(&arguments, format),
        Command::Similar(arguments) => similar::run(&arguments, format),
        Command::Index(library) => index::run(&library, format),
        Command::Keywords(arguments) => keywords::run(&arguments, format),
        Command::Topics(arguments) => topics::run(&arguments, format),
        #[cfg(feature = "web")]
        Command::Serve(arguments) => serve::run(&arguments),
        Command::Completions(arguments) => manual::print_completions(&arguments, Cli::command()),
        Command::Man(arguments) => manual::write_man_pages(&arguments, Cli::command()),
    }
}
