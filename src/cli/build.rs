//! `textral build`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use textral_core::Progress;
use textral_core::dataset::TrainingSet;
use textral_core::model::Method;
use textral_core::train::{BuildError, BuildOptions};
use textral_readers::{InputGuard, Inputs};
use textral_store::{check_guarded_destination, is_library_file};

use super::arguments::get_overwrite_policy;
use super::error::{CliError, Completion, with_force_hint};
use super::info;
use super::progress_bar::StatusBar;
use super::training::{TrainingInputs, warn_about_copies};
use crate::console::print_message;
use crate::library::Library;
use crate::rows::Format;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    training: TrainingInputs,
    /// The library file to write. It holds the documents' texts
    #[arg(short, long, value_name = "LIB")]
    output: PathBuf,
    /// How words become a signal: carriers, or paper for the published and far weaker recipe
    #[arg(long, default_value_t)]
    method: Method,
    /// The share of a domain's own documents to answer with none. 0 always names the nearest domain
    #[arg(long, value_name = "R", default_value_t = BuildOptions::default().reject_rate, allow_negative_numbers = true)]
    reject_rate: f64,
    /// Make a compact library, of only the N commonest terms
    #[arg(long, value_name = "N")]
    max_terms: Option<NonZeroUsize>,
    /// Replace LIB if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Completion, CliError> {
    let Arguments { training, output, .. } = arguments;
    let options = BuildOptions { method: arguments.method, reject_rate: arguments.reject_rate };
    options.check()?;
    // A library may lie in one of its input directories, and be replaced there.
    let inputs = Inputs::new(training.iter_paths());
    let guard = InputGuard::new([if is_library_file(output) { inputs.excluding(output) } else { inputs }]);
    let if_exists = get_overwrite_policy(arguments.force);
    check_guarded_destination(output, if_exists, &|path| guard.is_input(path)).map_err(with_force_hint)?;

    let bar = StatusBar::with_counter("Reading");
    let (mut set, skipped_summary, completion) = training.read(output, &TrainingSet::new(), &bar)?;
    set.limit_terms(arguments.max_terms);
    warn_about_copies(&set, &bar);
    let library = Library::build_with_progress(&set, &options, &bar).map_err(with_background_hint)?;
    bar.begin("Saving", 1);
    library.save(output, &set, if_exists).map_err(with_force_hint)?;
    drop(bar);

    info::print_build_summary(&library, format)?;
    print_message(format_args!("Wrote {}{skipped_summary}.", output.display()));
    Ok(completion)
}

fn with_background_hint(error: BuildError) -> CliError {
    match error {
        BuildError::LoneDomain(_) => {
            CliError::Usage(format!("{error} (--background INPUT), or use --method paper"))
        }
        _ => error.into(),
    }
}
