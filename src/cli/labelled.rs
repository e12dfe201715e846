//! Reading the labelled documents that `build`, `add` and `eval` take.

use std::path::PathBuf;

use clap::Args;
use textral_readers::{Inputs, is_standard_input};

use super::arguments::INPUT_HELP;
use super::error::CliError;
use super::input_args::InputOptions;
use crate::library::LabelSource;

#[derive(Args)]
pub struct LabelledInputs {
    #[arg(required = true, value_name = "INPUT", help = INPUT_HELP)]
    pub inputs: Vec<PathBuf>,
    /// Give every document this label, in place of its directory's name or its row's "label"
    #[arg(long, value_name = "NAME", value_parser = textral_core::dataset::domain_name)]
    pub domain: Option<String>,
    #[command(flatten)]
    pub input_options: InputOptions,
}

impl LabelledInputs {
    pub fn get_label_source(&self) -> LabelSource<'_> {
        if self.domain.is_some() { LabelSource::Fixed(self.domain.as_slice()) } else { LabelSource::Entry }
    }

    /// These paths as inputs. It fails if one does not exist, since a mistyped path would silently lose data.
    pub fn create_existing_inputs(&self, paths: &[PathBuf]) -> Result<Inputs, CliError> {
        for path in paths.iter().filter(|path| !is_standard_input(path)) {
            path.metadata().map_err(|error| CliError::with_path(path, error))?;
        }
        Ok(self.input_options.create_inputs(paths)?.expecting_labels(self.domain.is_none()))
    }
}
