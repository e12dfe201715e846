//! A list of inputs to a stream of documents.

use std::io::{self, Read};
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use textral_common::Document;

use super::batches::{Pending, Stream, read_batches};
use super::directory::Directory;
use super::file_identity::is_standard_input;
use super::file_name::decode_file_name;
use super::label_audit::LabelAudit;
use super::opener::{Opened, Opener, create_origin, is_mailbox_file};
use super::partitions::Partitions;
use super::table_directory::{TableDirectory, warn_about_table};
use crate::entry::{Entry, Origin, ReadError, Unreadable};
use crate::table::{Callback, Columns, Options};
use crate::worker::Reader;

/// The warnings of further documents are only counted.
const MAX_REPORTED_WARNINGS: usize = 20;

/// Documents, directories, tables and `-` for standard input.
///
/// A table gives a document for each row when it is named directly, or its directory holds only tables. Labels come from a lone
/// directory's first level of subdirectories. With several directories, or one that has no subdirectories, each
/// directory's name is the label.
#[derive(Debug, Clone, Default)]
pub struct Inputs {
    paths: Vec<PathBuf>,
    excluded: Vec<PathBuf>,
    directory_count: usize,
    options: Arc<Options>,
    reader: Reader,
}

impl Inputs {
    /// Nothing is read until [`Self::batches`].
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let paths: Vec<PathBuf> = paths.into_iter().map(Into::into).collect();
        let directory_count = paths.iter().filter(|path| is_directory(path)).count();
        Self {
            paths,
            excluded: Vec::new(),
            directory_count,
            options: Arc::default(),
            reader: Reader::default(),
        }
    }

    /// Skips this file or directory during a walk, such as a command's own output.
    pub fn excluding(mut self, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        self.excluded.extend(path.canonicalize());
        self.excluded.push(path);
        self
    }

    /// Sets the column names of tables.
    pub fn with_columns(self, columns: Columns) -> Self {
        let Columns { text, label, id } = columns;
        self.with(|options| (options.text, options.label, options.id) = (Vec::from_iter(text), label, id))
    }

    /// Joins these columns to make each text, such as a subject and a body.
    pub fn with_text_columns(self, names: Vec<String>) -> Self {
        self.with(|options| options.text = names)
    }

    /// Splits a table's labels at this separator.
    pub fn with_label_separator(self, separator: Option<String>) -> Self {
        self.with(|options| options.label_separator = separator)
    }

    /// Whether to guess the label column of a table that has no `label` column.
    pub fn expecting_labels(self, is_expected: bool) -> Self {
        self.with(|options| options.expects_labels = is_expected)
    }

    /// Refuses a table whose guessed label column has no value that `is_known`.
    pub fn with_label_check(self, is_known: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.with(|options| options.label_check = Some(Callback(Arc::new(is_known))))
    }

    /// Whether each row's [`Entry`] should have its cells.
    pub fn keeping_columns(self, is_kept: bool) -> Self {
        self.with(|options| options.keeps_columns = is_kept)
    }

    /// Calls `listener` with a message for whatever is guessed or left unread, such as a column or a sheet.
    pub fn with_notes(self, listener: impl Fn(String) + Send + Sync + 'static) -> Self {
        self.with(|options| options.listener = Some(Callback(Arc::new(listener))))
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(Arc::make_mut(&mut self.options));
        self
    }

    /// The paths, as they were given.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// The files that would be read, and `-` for standard input.
    pub fn list_files(&self) -> impl Iterator<Item = PathBuf> {
        let (directories, files): (Vec<_>, Vec<_>) = self.paths.iter().partition(|path| is_directory(path));
        let walked = directories
            .into_iter()
            .flat_map(|directory| self.create_directory_input(directory).iter_files().flatten());
        files.into_iter().cloned().chain(walked.map(|file| file.path))
    }

    /// Reads files with this reader.
    pub fn with_reader(self, reader: Reader) -> Self {
        Self { reader, ..self }
    }

    /// The labels that the directories give, also those of directories with no document.
    pub fn folder_labels(&self) -> Vec<String> {
        let directories = self.paths.iter().filter(|path| is_directory(path));
        let directories = directories.map(|path| self.create_directory_input(path));
        // The rows of tables have labels of their own.
        let labels = directories
            .filter(|directory| TableDirectory::detect(directory, &self.create_opener()).is_none())
            .flat_map(|directory| directory.list_labels());
        labels.filter(|label| !label.eq_ignore_ascii_case(textral_common::BACKGROUND_LABEL)).collect()
    }

    /// Whether all the rows that come with cells are from one file, and so have its columns.
    pub fn has_one_table(&self) -> bool {
        !self.options.keeps_columns || (self.paths.len() == 1 && self.directory_count == 0)
    }

    /// Every document in input order, in bounded batches that are read on all cores.
    pub fn batches(&self) -> impl Iterator<Item = Vec<Result<Document, Unreadable>>> {
        self.entries().map(into_documents)
    }

    /// Like [`Self::batches`], with each document's origin, labels and cells.
    pub fn entries(&self) -> impl Iterator<Item = Vec<Entry>> {
        self.read_stream(self.paths.iter().flat_map(|path| self.open(path)))
    }

    /// The entries of a file that is on no disk, such as an upload. These inputs give only the columns and the reader.
    pub fn entries_of<R: Read + 'static>(
        &self,
        name: &str,
        content: R,
    ) -> impl Iterator<Item = Vec<Entry>> + use<'_, R> {
        let path = Path::new(name);
        let stream =
            self.create_opener().open(path, &Origin::Stream, Box::new(content)).map(Opened::into_stream);
        self.read_stream(require_entries(path, Origin::Stream, stream, ReadError::NoRows))
    }

    /// Like [`Self::entries_of`], for JSON lines, with no format detection. Their texts are taken as they are.
    #[doc(hidden)]
    pub fn entries_of_lines(&self, name: &str, lines: String) -> impl Iterator<Item = Vec<Entry>> + use<'_> {
        let stream = self.create_opener().open_json_lines(name, io::Cursor::new(lines));
        self.read_stream(require_entries(Path::new(name), Origin::Stream, stream, ReadError::NoRows))
    }

    /// The entry of the file at `path`, as one document.
    pub fn read_document(&self, path: &Path) -> Entry {
        let mut entry = Entry::from_extraction(decode_file_name(path), None, self.reader.extract_file(path));
        entry.origin = create_origin(path);
        self.report_warning(&entry);
        entry
    }

    fn report_warning(&self, entry: &Entry) {
        if let (Some(warning), Ok(document)) = (&entry.warning, &entry.document) {
            self.options.report_note(format!("warning: {}: {warning}", document.id));
        }
    }

    /// Reads `stream` in batches, and reports its warnings.
    fn read_stream(
        &self,
        stream: impl Iterator<Item = (Origin, Pending)>,
    ) -> impl Iterator<Item = Vec<Entry>> {
        let (mut batches, opener) = (read_batches(stream, &self.reader), self.create_opener());
        let (mut audit, mut warning_count) = (Some(LabelAudit::default()), 0_usize);
        let batches = iter::from_fn(move || {
            let Some(mut batch) = batches.next() else {
                let voted_entries = audit.take()?.finish(&self.options);
                if let Some(unlisted_count @ 1..) = warning_count.checked_sub(MAX_REPORTED_WARNINGS) {
                    self.options
                        .report_note(format!("warning: {unlisted_count} more documents have a warning"));
                }
                return Some(voted_entries);
            };
            if self.directory_count > 0 {
                batch.par_iter_mut().for_each(|entry| warn_about_table(entry, &opener));
            }
            for entry in batch.iter().filter(|entry| entry.warning.is_some()) {
                warning_count += 1;
                if warning_count <= MAX_REPORTED_WARNINGS {
                    self.report_warning(entry);
                }
            }
            Some(if self.options.expects_labels { audit.as_mut()?.record_batch(batch) } else { batch })
        });
        batches.filter(|batch| !batch.is_empty())
    }

    fn create_directory_input(&self, root: &Path) -> Directory {
        let is_only_directory = self.directory_count == 1;
        let repeats_per_label = is_only_directory && self.options.expects_labels;
        Directory {
            root: root.to_owned(),
            is_only_directory,
            excluded: self.excluded.clone(),
            repeats_per_label,
        }
    }

    fn open(&self, path: &Path) -> Stream {
        let origin = create_origin(path);
        if is_directory(path) {
            return require_entries(path, origin, Ok(self.open_directory(path)), ReadError::EmptyDirectory);
        }
        let opened = match is_standard_input(path) {
            true => self.create_opener().open(path, &origin, Box::new(io::stdin())),
            false => self.create_opener().open_file(path, &origin),
        };
        require_entries(path, origin, opened.map(Opened::into_stream), ReadError::NoRows)
    }

    fn open_directory(&self, root: &Path) -> Stream {
        let directory = self.create_directory_input(root);
        let (files, root, has_explicit_labels) =
            (directory.iter_files(), root.to_owned(), directory.has_explicit_labels());
        let opener = self.create_opener();
        let tables = TableDirectory::detect(&directory, &opener)
            .inspect(|tables| tables.report_notes(&root, &self.options));
        Box::new(files.flat_map(move |file| -> Stream {
            let file = match file {
                Ok(file) => file,
                Err(unreadable) => {
                    return Box::new(iter::once((
                        Origin::Stream,
                        Pending::Loaded(Entry::new(Err(unreadable))),
                    )));
                }
            };
            let relative = file.path.strip_prefix(&root).unwrap_or(&file.path).to_owned();
            let origin = Origin::File { path: file.path.clone(), relative: relative.clone() };
            match &tables {
                Some(tables) if tables.is_skipped(&file.path) => return Box::new(iter::empty()),
                None if !is_mailbox_file(&file.path) => {
                    return Box::new(iter::once((origin, Pending::File(file))));
                }
                _ => {}
            }
            let partitions = Partitions::from_path(&relative);
            match opener
                .for_directory_file(&file, has_explicit_labels, &partitions)
                .open_file(&file.path, &origin)
            {
                Ok(Opened::Table(rows)) if opener.options.keeps_columns => partitions.append_cells(rows),
                Ok(Opened::Table(rows)) => rows,
                _ if file.bytes == 0 => Box::new(iter::empty()),
                other => {
                    require_entries(&file.path, origin, other.map(Opened::into_stream), ReadError::NoRows)
                }
            }
        }))
    }

    fn create_opener(&self) -> Opener {
        Opener { options: self.options.clone(), reader: self.reader.clone() }
    }
}

fn is_directory(path: &Path) -> bool {
    !is_standard_input(path) && path.is_dir()
}

fn into_documents(batch: Vec<Entry>) -> Vec<Result<Document, Unreadable>> {
    batch.into_iter().map(|entry| entry.document).collect()
}

/// Turns an error or an empty stream into one error entry.
fn require_entries(
    path: &Path,
    origin: Origin,
    stream: Result<Stream, ReadError>,
    if_empty: ReadError,
) -> Stream {
    let cause = match stream.map(Iterator::peekable) {
        Ok(mut stream) => match stream.peek() {
            Some(_) => return Box::new(stream),
            None => if_empty,
        },
        Err(cause) => cause,
    };
    Box::new(iter::once((origin, Pending::Loaded(Entry::from_error(decode_file_name(path), cause)))))
}
