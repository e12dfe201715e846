//! Output files, which are written atomically and never replace an input.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use textral_readers::{InputGuard, Inputs};
use textral_store::atomic_file::{
    Access, AtomicFile, IfExists, TargetError, TemporaryFile, create_directories,
};

use super::format::{TableFormat, UnknownFormat};
use super::writer::TableWriter;

/// Why results can't be written to a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OutputError {
    /// The name's extension is not that of a format.
    #[error("{}: {}", .0.display(), .1)]
    Format(PathBuf, UnknownFormat),
    /// The file exists, and `IfExists::Refuse` was given.
    #[error("{}: the file exists", .0.display())]
    Exists(PathBuf),
    /// The file is an input, or is in an input directory.
    #[error("{}: the results would replace one of the inputs: choose another name", .0.display())]
    IsInput(PathBuf),
    /// An I/O operation failed, or the format can't hold a row.
    #[error("{}: the results could not be written: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
}

impl OutputError {
    fn from_target_error(path: &Path, error: TargetError) -> Self {
        let path = path.to_owned();
        match error {
            TargetError::Exists => Self::Exists(path),
            TargetError::IsInput => Self::IsInput(path),
            TargetError::NotAFile => {
                Self::Io(path, io::Error::other("expected a regular file, found a directory or device"))
            }
            TargetError::NoDirectory => Self::Io(path, io::ErrorKind::NotFound.into()),
            TargetError::Io(error) => Self::Io(path, error),
        }
    }
}

/// Creates the missing directories, and refuses a read-only file.
fn open_draft(
    path: &Path,
    if_exists: IfExists,
    guard: &InputGuard,
    access: Access,
) -> Result<(AtomicFile, TemporaryFile), TargetError> {
    path.parent()
        .map_or(Ok(()), |directory| create_directories(directory, Access::Umask))
        .map_err(TargetError::Io)?;
    let target = AtomicFile::lock(path, if_exists, &|path| guard.is_input(path), || ())?;
    if target.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(TargetError::Io(io::ErrorKind::PermissionDenied.into()));
    }
    let draft = target.create_draft(access)?;
    Ok((target, draft))
}

/// Writes or replaces a file that is no input. A new one is private to its owner, and a replaced one keeps its access.
pub fn write_file(path: &Path, content: &[u8], guard: &InputGuard) -> Result<(), OutputError> {
    write_file_with_access(path, content, guard, Access::Private)
}

pub(crate) fn write_file_with_access(
    path: &Path,
    content: &[u8],
    guard: &InputGuard,
    access: Access,
) -> Result<(), OutputError> {
    let write = || {
        let (target, mut draft) = open_draft(path, IfExists::Replace, guard, access)?;
        draft.file.write_all(content)?;
        target.commit(draft)
    };
    write().map_err(|error| OutputError::from_target_error(path, error))
}

/// A file of results. A new one is private to its owner, since rows may hold users' texts. One that is replaced
/// keeps its access.
pub struct OutputFile {
    format: TableFormat,
    draft: TemporaryFile,
    target: AtomicFile,
}

impl OutputFile {
    /// Starts a file in the format of its extension. It never replaces one of the `inputs`.
    pub fn create(
        path: impl AsRef<Path>,
        if_exists: IfExists,
        inputs: &[PathBuf],
    ) -> Result<Self, OutputError> {
        let path = path.as_ref();
        let format = path.extension().unwrap_or_default().to_string_lossy().parse();
        let format = format.map_err(|unknown| OutputError::Format(path.into(), unknown))?;
        let opened = open_draft(path, if_exists, &InputGuard::new([Inputs::new(inputs)]), Access::Private);
        let (target, draft) = opened.map_err(|error| OutputError::from_target_error(path, error))?;
        Ok(Self { format, draft, target })
    }

    /// The format that its extension names.
    pub fn format(&self) -> TableFormat {
        self.format
    }

    /// The writer of its rows. [`TableWriter::new`] explains the arguments.
    pub fn table(&mut self, fields: Vec<String>, has_one_input: bool) -> io::Result<TableWriter<'_>> {
        TableWriter::new(
            BufWriter::new(&self.draft.file),
            self.format,
            fields,
            has_one_input,
            &self.target.directory,
        )
    }

    /// Renames the finished file to its path.
    pub fn commit(self) -> Result<(), OutputError> {
        self.target
            .commit(self.draft)
            .map_err(|error| OutputError::from_target_error(&self.target.path, error))
    }
}
