//! The arguments that several commands share.

use std::path::{Path, PathBuf};

use clap::Args;
use textral_readers::{InputGuard, Inputs};
use textral_store::atomic_file::{Access, IfExists, create_directories};

use super::error::CliError;
use crate::console::print_message;
use crate::library::{Library, LibrarySource, OpenError, RejectRateError, UnknownDomain};
use crate::rows::{basis_note, build_warnings};

#[derive(Args)]
pub(super) struct LibraryArgument {
    /// The library file [default: the built-in starter library]
    #[arg(short = 'l', long = "library", value_name = "LIB")]
    pub(crate) path: Option<PathBuf>,
}

impl LibraryArgument {
    pub(crate) fn open(&self) -> Result<Library, CliError> {
        Ok(LibrarySource { path: self.path.clone(), ..LibrarySource::default() }.open()?)
    }

    fn get_name(&self) -> String {
        self.path.as_ref().map_or("the starter library".into(), |path| path.display().to_string())
    }

    /// Protects the library and these inputs from the command's outputs.
    pub(crate) fn create_guard(&self, inputs: Inputs) -> InputGuard {
        InputGuard::new([inputs, Inputs::new(&self.path)])
    }

    /// The position of the domain `name`, if one is given.
    pub(super) fn find_domain(
        &self,
        library: &Library,
        name: Option<&str>,
    ) -> Result<Option<usize>, CliError> {
        let position = name.map(|name| library.position(name)).transpose();
        position.map_err(|unknown| self.convert_unknown_domain(unknown))
    }

    pub(super) fn convert_unknown_domain(&self, unknown: UnknownDomain) -> CliError {
        CliError::Usage(format!("{}: {unknown}: `textral info` lists its domains", self.get_name()))
    }
}

/// The library to classify with, and its options.
#[derive(Args)]
pub(super) struct ClassifierArgs {
    #[command(flatten)]
    pub(crate) library: LibraryArgument,
    /// Classify into these domains, with no library file: names between commas, or `name: keywords` between semicolons
    #[arg(long, value_name = "NAMES", conflicts_with = "path")]
    pub(super) domains: Option<String>,
    /// The share of a domain's own documents to answer with none. 0 always names the nearest domain [default: the library's]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    pub(crate) reject_rate: Option<f64>,
    /// Give a domain only where that keeps this share of the answers right, such as 0.95. The rest get none
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub(super) precision: Option<f64>,
}

impl ClassifierArgs {
    pub(crate) fn get_name(&self) -> String {
        self.domains.clone().unwrap_or_else(|| self.library.get_name())
    }

    pub(crate) fn open(&self) -> Result<Library, CliError> {
        let library = self.to_source().open().map_err(|error| match error {
            OpenError::RejectRate(RejectRateError::NotCalibrated) => {
                CliError::Usage(format!("{}: {error}: run `textral rebuild` on it", self.get_name()))
            }
            OpenError::Precision(_) => CliError::Usage(format!("{}: {error}", self.get_name())),
            _ => error.into(),
        })?;
        if self.domains.is_some() {
            build_warnings(&library)
                .iter()
                .for_each(|warning| print_message(format_args!("warning: {warning}")));
            basis_note(&library).into_iter().for_each(print_message);
        }
        Ok(library)
    }

    pub(super) fn to_source(&self) -> LibrarySource {
        let Self { reject_rate, precision, .. } = *self;
        LibrarySource {
            path: self.library.path.clone(),
            domains: self.domains.clone(),
            reject_rate,
            precision,
        }
    }
}

pub(super) const INPUT_HELP: &str =
    "Documents, directories, tables (CSV, TSV, XLSX, Parquet, JSONL, fastText), or - for standard input";

/// It is private to its owner, since the plots are named after the documents.
pub(super) fn create_plot_directory(path: &Path) -> Result<(), CliError> {
    create_directories(path, Access::Private)
        .map_err(|error| CliError::with_path(path, format!("the directory could not be created: {error}")))
}

pub(super) fn get_overwrite_policy(force: bool) -> IfExists {
    if force { IfExists::Replace } else { IfExists::Refuse }
}
