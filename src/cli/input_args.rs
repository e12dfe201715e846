//! The flags that say how inputs are read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use textral_common::Document;
use textral_readers::{Columns, FileId, Inputs, Reader, Workers};

use super::error::CliError;
use super::progress_bar::count_scan;
use crate::console::print_message;

/// Runs the program as a parser process. It is not a subcommand, so the help omits it.
pub const WORKER_ARGUMENT: &str = "--serve-as-worker";
/// The program and the arguments that start a worker.
pub static WORKER: OnceLock<(PathBuf, Vec<OsString>)> = OnceLock::new();

#[derive(Args)]
pub struct InputOptions {
    /// A table's column with the texts, or a nested JSON field as a.b. Give it again to join several [default: text, or the one that clearly is]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    text_column: Vec<String>,
    /// A table's column with the labels [default: label, or the one that clearly is]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    label_column: Option<String>,
    /// What stands between several labels in one cell, such as ";"
    #[arg(long, value_name = "S", help_heading = "Reading", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    label_separator: Option<String>,
    /// A table's column with the IDs [default: id]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    id_column: Option<String>,
    #[command(flatten)]
    parser_options: ParserOptions,
}

#[derive(Args)]
pub struct ParserOptions {
    /// Give up on a file, or a PDF's page, after this long. Each MiB of the file adds a second
    #[arg(long, value_name = "SECONDS", help_heading = "Reading", default_value_t = Workers::DEFAULT_TIME_LIMIT, value_parser = clap::value_parser!(u64).range(1..))]
    time_limit: u64,
    /// Don't read scans and pictures with Tesseract
    #[arg(long, help_heading = "Reading")]
    no_ocr: bool,
}

impl ParserOptions {
    pub fn create_reader(&self) -> Reader {
        let (program, arguments) = WORKER.get_or_init(|| {
            // Falls back to the search path if the executable's path is unknown.
            (
                std::env::current_exe().unwrap_or_else(|_| env!("CARGO_PKG_NAME").into()),
                vec![WORKER_ARGUMENT.into()],
            )
        });
        Reader::with_workers(Workers::new(program, arguments).time_limit(self.time_limit))
            .ocr(!self.no_ocr)
            .on_scan(count_scan)
    }
}

impl InputOptions {
    pub fn create_inputs(&self, paths: &[PathBuf]) -> Result<Inputs, CliError> {
        let inputs = exclude_standard_output(Inputs::new(paths))?
            .with_reader(self.parser_options.create_reader())
            .with_notes(print_message);
        Ok(self
            .with_columns(inputs, self.label_column.clone())
            .with_label_separator(self.label_separator.clone()))
    }

    /// The only document at `path`. `hint` ends the error message if there are several.
    pub fn read_single_document(&self, path: &Path, hint: &str) -> Result<Document, CliError> {
        let inputs = self.create_inputs(&[path.to_owned()])?;
        let mut documents = inputs.batches().flatten();
        match (documents.next(), documents.next()) {
            (Some(document), None) => Ok(document?),
            _ => Err(CliError::with_path(path, format!("this is more than one document: {hint}"))),
        }
    }

    /// `inputs` without label columns, for background and unlabelled documents.
    pub fn ignore_labels(&self, inputs: Inputs) -> Inputs {
        self.with_columns(inputs, None).expecting_labels(false)
    }

    fn with_columns(&self, inputs: Inputs, label: Option<String>) -> Inputs {
        let columns = Columns { text: None, label, id: self.id_column.clone() };
        inputs.with_columns(columns).with_text_columns(self.text_column.clone())
    }
}

/// Fails if standard output is redirected to an input, whose reader would never reach its end. An empty file in an
/// input directory was just created by the shell, so the walk skips it.
fn exclude_standard_output(inputs: Inputs) -> Result<Inputs, CliError> {
    let Ok(stdout) = same_file::Handle::stdout() else { return Ok(inputs) };
    let Some(metadata) = stdout.as_file().metadata().ok().filter(|metadata| metadata.is_file()) else {
        return Ok(inputs);
    };
    let stdout_id = Some(FileId::from_handle(&stdout));
    let output_paths =
        Vec::from_iter(inputs.list_files().filter(|path| FileId::from_input(path) == stdout_id));
    match output_paths.iter().find(|path| metadata.len() > 0 || inputs.paths().contains(path)) {
        Some(path) => Err(CliError::with_path(
            path,
            "standard output is redirected to this input: write the results to another file",
        )),
        None => Ok(output_paths.into_iter().fold(inputs, Inputs::excluding)),
    }
}
