//! Disk space that is reserved so that a deletion works on a full disk.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

const RESERVE_BYTES: u64 = 4 << 20;

/// A file that reserves disk space for deletions.
pub(super) struct ReservedSpace(PathBuf);

impl ReservedSpace {
    pub fn for_database(database: &Path) -> Self {
        let reserve = Self(database.with_extension("reserve"));
        reserve.fill();
        reserve
    }

    pub(super) fn get_size(&self) -> u64 {
        self.0.metadata().map_or(0, |file| file.len())
    }

    /// Allocates as much of `RESERVE_BYTES` as the disk allows.
    pub(super) fn fill(&self) {
        let mut zeros = io::repeat(0).take(RESERVE_BYTES.saturating_sub(self.get_size()));
        let _ = open_private_for_append(&self.0).and_then(|mut file| io::copy(&mut zeros, &mut file));
    }

    /// Runs `operation`. If the disk is full, it releases the reserve and retries once.
    pub(crate) fn retry_with_reserved_space<T>(
        &self,
        mut operation: impl FnMut() -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        match operation() {
            Err(error) if is_full(&error) => {
                let _ = fs::remove_file(&self.0);
                let outcome = operation();
                self.fill();
                outcome
            }
            outcome => outcome,
        }
    }
}

/// An exceeded quota, or a WAL index that can't grow, is reported as an I/O error.
pub(super) fn is_full(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure))
}

pub(super) fn open_private_for_append(path: &Path) -> io::Result<File> {
    let mut file = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    file.create(true).append(true).open(path)
}
