//! A writer's lock, and its temporary file.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use same_file::Handle;
use tempfile::TempPath;

use super::access::Access;

/// An exclusive advisory lock. The system releases it when the process dies, and the next writer deletes any leftover
/// temporary file.
pub struct WriteLock {
    path: PathBuf,
    _held: Handle,
}

impl WriteLock {
    /// Acquires the lock `name` in `directory`. It calls `on_wait` if another writer holds it.
    pub fn acquire(directory: &Path, name: &str, on_wait: impl FnOnce()) -> io::Result<Self> {
        let path = directory.join(format!(".textral-{name}.lock"));
        let mut on_wait = Some(on_wait);
        loop {
            // Windows can't lock a file that is open only for appending.
            let opened = retry_when_busy(|| File::options().read(true).append(true).create(true).open(&path));
            // Another user's lock can't be opened for writing, and need not be.
            let file = opened.or_else(|error| File::open(&path).map_err(|_| error))?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    on_wait.take().into_iter().for_each(|on_wait| on_wait());
                    file.lock()?;
                }
                other => other?,
            }
            // The previous holder has unlinked its lock file, and a third writer may hold a new one.
            let locked_handle = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|current| current == locked_handle) {
                let lock = Self { path, _held: locked_handle };
                let _ = fs::remove_file(lock.get_temporary_path());
                return Ok(lock);
            }
        }
    }

    /// An empty hidden file, to be renamed into place.
    pub fn create_temporary_file(&self, access: Access) -> io::Result<TemporaryFile> {
        let path = self.get_temporary_path();
        Ok(TemporaryFile { file: access.create_file(&path)?, path: TempPath::try_from_path(path)? })
    }

    fn get_temporary_path(&self) -> PathBuf {
        self.path.with_extension("draft")
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// A temporary file, which is deleted on drop unless it is renamed.
pub struct TemporaryFile {
    pub file: File,
    pub path: TempPath,
}

impl TemporaryFile {
    /// Renames it, and fails if `destination_path` exists.
    pub fn create(self, destination_path: &Path) -> io::Result<()> {
        drop(self.file);
        Ok(self.path.persist_noclobber(destination_path)?)
    }

    /// Renames it, and replaces any file at `destination_path`.
    pub fn replace(self, destination_path: &Path) -> io::Result<()> {
        drop(self.file);
        retry_when_busy(|| fs::rename(&self.path, destination_path))
    }
}

/// Windows refuses to replace a file that a reader's SQLite has open, or to open one that is being deleted. There this
/// retries `operation` for ten seconds.
fn retry_when_busy<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let retries = if cfg!(windows) { 200 } else { 0 };
    for _ in 0..retries {
        match operation() {
            Err(error) if matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION)) => {
                std::thread::sleep(Duration::from_millis(50));
            }
            outcome => return outcome,
        }
    }
    operation()
}
