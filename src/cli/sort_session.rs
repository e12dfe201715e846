//! `classify --sort-into`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use textral_common::Document;
use textral_readers::Origin;

use super::error::{CliError, Completion};
use super::progress_bar::StatusBar;
use crate::console::print_message;
use crate::rows::Row;
use crate::sort::{OutputCategory, Sorter};

pub struct SortSession<'a> {
    directory: &'a Path,
    sorter: Sorter,
    counts: BTreeMap<String, usize>,
    existing_count: usize,
    not_copied: usize,
}

impl<'a> SortSession<'a> {
    pub fn start(directory: &'a Path, inputs: &[PathBuf]) -> Result<Self, CliError> {
        let is_output_directory =
            |input: &PathBuf| input.is_dir() && same_file::is_same_file(input, directory).unwrap_or(false);
        if directory.is_dir() && inputs.iter().any(is_output_directory) {
            return Err(CliError::with_path(
                directory,
                "a directory can't be sorted into itself: name another, which may be inside it",
            ));
        }
        let on_wait = || {
            print_message(format_args!(
                "warning: waiting for another process to finish sorting into {}",
                directory.display()
            ))
        };
        let sorter = Sorter::new(directory, on_wait);
        let sorter = sorter.map_err(|error| {
            CliError::with_path(directory, format_args!("the directory can't be written to: {error}"))
        })?;
        Ok(Self { directory, sorter, counts: BTreeMap::new(), existing_count: 0, not_copied: 0 })
    }

    /// Copies a document to the directory of its verdict, and adds the copy's path to its row.
    pub fn sort_document(
        &mut self,
        origin: &Origin,
        document: Option<&Document>,
        row: &mut Row,
        bar: &StatusBar,
    ) -> Result<(), CliError> {
        let category = match (document, row.get("domain").and_then(|domain| domain.as_str())) {
            (None, _) => OutputCategory::Unreadable,
            (_, None) => OutputCategory::None,
            (_, Some(domain)) => OutputCategory::Domain(domain),
        };
        match self.sorter.place(category, origin, document) {
            Ok(Some(copy)) => {
                *self.counts.entry(category.get_directory_name()).or_default() += 1;
                self.existing_count += usize::from(!copy.is_new);
                row.insert("copy".into(), copy.path.display().to_string().into());
            }
            Ok(None) => self.not_copied += 1,
            Err(error)
                if matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) =>
            {
                return Err(CliError::with_path(
                    self.directory,
                    format_args!("{error}: free some disk space and run the command again"),
                ));
            }
            Err(error) => {
                bar.warn(format_args!(
                    "{} could not be copied: {error}",
                    row["id"].as_str().unwrap_or_default()
                ));
                self.not_copied += 1;
            }
        }
        Ok(())
    }

    /// Prints the counts.
    pub fn finish(self) -> Completion {
        let total: usize = self.counts.values().sum();
        let (directory, new) = (self.directory.display(), total - self.existing_count);
        print_message(format_args!(
            "Sorted into {directory}: {new} copied, {} already there, {} not copied.",
            self.existing_count, self.not_copied
        ));
        for (category, count) in &self.counts {
            print_message(format_args!("{count:>7}  {category}"));
        }
        if self.not_copied > 0 { Completion::SomeDocumentsFailed } else { Completion::Complete }
    }
}
