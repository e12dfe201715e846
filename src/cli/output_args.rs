//! The flags that send a command's rows to a file.

use std::path::PathBuf;

use clap::Args;

use super::arguments::get_overwrite_policy;
use super::error::{CliError, Completion};
use super::output::create_printer;
use crate::console::print_message;
use crate::output::{OutputError, OutputFile, TableWriter};
use crate::rows::Format;

#[derive(Args)]
pub struct OutputOptions {
    /// Write the rows to this file, in the format of its extension: csv, tsv, jsonl, json, xlsx or parquet
    #[arg(short = 'o', long = "output", id = "output", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "output")]
    force: bool,
    /// Give each row of a table back with its own columns, and then the new ones
    #[arg(long)]
    pub keep_columns: bool,
}

/// A file, or else standard output.
pub struct Destination<'a> {
    file: Option<&'a mut OutputFile>,
    pub format: Format,
}

impl<'a> Destination<'a> {
    /// [`TableWriter::new`] describes the arguments.
    pub fn create_writer(
        self,
        fields: Vec<String>,
        has_one_input: bool,
    ) -> Result<TableWriter<'a>, CliError> {
        Ok(match self.file {
            Some(file) => file.table(fields, has_one_input)?,
            None => create_printer(self.format, fields, has_one_input),
        })
    }
}

impl OutputOptions {
    /// Runs `write_rows`. The file appears only if that succeeds, and never replaces one of the `sources`.
    pub fn write<'a>(
        &self,
        sources: impl Iterator<Item = &'a PathBuf>,
        format: Format,
        write_rows: impl FnOnce(Destination) -> Result<Completion, CliError>,
    ) -> Result<Completion, CliError> {
        let Some(path) = &self.path else { return write_rows(Destination { file: None, format }) };
        let with_hint = |error| match error {
            OutputError::Exists(_) => CliError::Usage(format!("{error}: add --force to replace it")),
            _ => error.into(),
        };
        let sources = Vec::from_iter(sources.cloned());
        let mut file =
            OutputFile::create(path, get_overwrite_policy(self.force), &sources).map_err(with_hint)?;
        let completion = write_rows(Destination { format: file.format().cells(), file: Some(&mut file) })
            .map_err(|failure| match failure {
                CliError::Output(error) => OutputError::Io(path.clone(), error).into(),
                other => other,
            })?;
        file.commit().map_err(with_hint)?;
        Ok(completion)
    }

    /// Fails if the rows go to a file and `is_all_unreadable`, so that no file appears.
    pub fn require_readable_document(&self, is_all_unreadable: bool) -> Result<(), CliError> {
        match &self.path {
            Some(path) if is_all_unreadable => {
                Err(CliError::with_path(path, "nothing was written, since no document could be read"))
            }
            _ => Ok(()),
        }
    }

    /// Prints how many rows went to the file, if there is one.
    pub fn report_row_count(&self, row_count: usize, document_count: usize) {
        if let Some(path) = &self.path {
            print_message(format_args!("{}: {row_count} of {document_count} rows.", path.display()));
        }
    }
}
