//! Atomic file writes that never replace an input, and never widen access.

mod access;
mod lock;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

pub use access::{Access, create_directories};
pub use lock::{TemporaryFile, WriteLock};

/// What to do about a file that is already at the destination.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfExists {
    /// Fail, and leave it alone.
    Refuse,
    /// Replace it in one step, once the new file is complete.
    Replace,
}

/// Why a path can't be written.
#[derive(Debug)]
pub enum TargetError {
    Exists,
    IsInput,
    NotAFile,
    NoDirectory,
    Io(io::Error),
}

impl From<io::Error> for TargetError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::AlreadyExists { Self::Exists } else { Self::Io(error) }
    }
}

/// An output path, which no other writer touches while this lives.
pub struct AtomicFile {
    /// Absolute, with symbolic links resolved.
    pub path: PathBuf,
    pub directory: PathBuf,
    if_exists: IfExists,
    lock: WriteLock,
}

impl AtomicFile {
    /// Returns the file behind any symbolic link, and its directory.
    pub fn resolve(
        path: &Path,
        if_exists: IfExists,
        is_input: &dyn Fn(&Path) -> bool,
    ) -> Result<(PathBuf, PathBuf), TargetError> {
        let path = match path.metadata() {
            Ok(metadata) if !metadata.is_file() => return Err(TargetError::NotAFile),
            Ok(_) if is_input(path) => return Err(TargetError::IsInput),
            Ok(_) if if_exists == IfExists::Refuse => return Err(TargetError::Exists),
            Ok(_) => path.canonicalize()?,
            Err(_) => std::path::absolute(path)?,
        };
        let directory =
            path.parent().filter(|directory| directory.is_dir()).ok_or(TargetError::NoDirectory)?.to_owned();
        Ok((path, directory))
    }

    /// Calls `on_wait` if another writer holds the lock.
    pub fn lock(
        path: &Path,
        if_exists: IfExists,
        is_input: &dyn Fn(&Path) -> bool,
        on_wait: impl FnOnce(),
    ) -> Result<Self, TargetError> {
        let (path, directory) = Self::resolve(path, if_exists, is_input)?;
        // Hashed, since the file name may have the maximum length.
        let name_hash = xxh3_64(path.file_name().unwrap_or_default().as_encoded_bytes());
        let lock = WriteLock::acquire(&directory, &format!("{name_hash:016x}"), on_wait)?;
        Ok(Self { path, directory, if_exists, lock })
    }

    /// An empty temporary file. It gets the access of the file that it will replace, or else `new_access`.
    pub fn create_draft(&self, new_access: Access) -> io::Result<TemporaryFile> {
        self.lock.create_temporary_file(if self.path.exists() {
            Access::CopyOf(&self.path)
        } else {
            new_access
        })
    }

    /// Like `create_temporary_file`, with owner-only access regardless of the file that it replaces.
    pub fn create_private_draft(&self) -> io::Result<TemporaryFile> {
        self.lock.create_temporary_file(Access::Private)
    }

    /// Syncs the temporary file, and renames it to the path.
    pub fn commit(&self, temporary_file: TemporaryFile) -> Result<(), TargetError> {
        temporary_file.file.sync_all()?;
        match self.if_exists {
            IfExists::Refuse => temporary_file.create(&self.path)?,
            IfExists::Replace => temporary_file.replace(&self.path)?,
        }
        // Makes the rename durable, on the systems that can open a directory.
        let _ = File::open(&self.directory).and_then(|directory| directory.sync_all());
        Ok(())
    }
}
