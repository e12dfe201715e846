//! Deletes rows securely: no copy of their text remains, the file shrinks, and it works on a full disk.
//!
//! SQLite first writes every change to its write-ahead log, including a deletion. The old text is gone only after a
//! checkpoint has truncated the log, and a reader can block that.

use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde::Serialize;

use super::error::DataError;
use super::reserve::is_full;
use super::{BUSY_TIMEOUT, Database};

/// The number of free pages per incremental vacuum. Each may add a few pages to the log.
const VACUUM_STEP: usize = 256;
/// How long a deletion waits for readers. A later [`Database::purge_deleted_pages`] then finishes the purge.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_secs(3);

/// The result of a deletion.
#[derive(Serialize)]
pub(crate) struct DeletionReport {
    pub deleted: usize,
    /// False while a reader, a full disk or a pending operation keeps a copy of the text alive.
    pub overwritten: bool,
}

fn read_pragma(connection: &Connection, name: &str) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, name, |row| row.get(0))
}

impl Database {
    /// Deletes the rows of `table` with these IDs.
    pub(super) fn delete_rows(&self, table: &str, mut row_ids: &[i64]) -> Result<DeletionReport, DataError> {
        let statement = format!("DELETE FROM {table} WHERE number IN (SELECT value FROM json_each(?))");
        let (mut deleted, mut batch_size) = (0, row_ids.len());
        while !row_ids.is_empty() {
            // Truncates the log first, while the reserve can still cover the checkpoint.
            self.retry_pending_purge();
            let (batch, remaining) = row_ids.split_at(batch_size.min(row_ids.len()));
            let (writer, list) = (self.lock_writer(), serde_json::json!(batch).to_string());
            let delete = || self.reserve.retry_with_reserved_space(|| writer.execute(&statement, [&list]));
            match delete().or_else(|error| retry_without_secure_delete(&writer, error, delete)) {
                Ok(count) => (deleted, row_ids) = (deleted + count, remaining),
                Err(error) if is_full(&error) && batch_size > 1 => batch_size = batch_size.div_ceil(8),
                Err(error) => return Err(self.attach_path(error)),
            }
            self.needs_purge.store(true, SeqCst);
            self.revision.fetch_add(1, SeqCst);
        }
        let start = Instant::now();
        while !self.purge_deleted_pages() && start.elapsed() < CHECKPOINT_TIMEOUT {
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(DeletionReport { deleted, overwritten: !self.needs_purge.load(SeqCst) })
    }

    /// Call it after a transaction that deleted or overwrote a text.
    pub(super) fn retry_pending_purge(&self) {
        self.needs_purge.store(true, SeqCst);
        self.purge_deleted_pages();
    }

    /// Tries once to purge deleted data, and returns whether none remains.
    pub(crate) fn purge_deleted_pages(&self) -> bool {
        // The writer is released between steps, so that uploads can proceed.
        while self.needs_purge.load(SeqCst) {
            let writer = self.lock_writer();
            // Waiting for a reader here would block every upload.
            let step = writer.busy_timeout(Duration::ZERO).and_then(|()| self.shrink_file(&writer));
            let _ = writer.busy_timeout(BUSY_TIMEOUT);
            match step {
                Ok(ShrinkOutcome::Partial) => {}
                Ok(ShrinkOutcome::Complete) => self.needs_purge.store(false, SeqCst),
                Ok(ShrinkOutcome::Blocked) | Err(_) => return false,
            }
        }
        true
    }

    /// Truncates the log, and releases some free pages to the file system.
    fn shrink_file(&self, writer: &Connection) -> rusqlite::Result<ShrinkOutcome> {
        // A checkpoint that can't finish would only exhaust the reserve.
        let length = (read_pragma(writer, "page_count")? * read_pragma(writer, "page_size")?) as u64;
        let growth = length.saturating_sub(self.path.metadata().map_or(0, |file| file.len()));
        let checkpoint = || writer.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        let is_busy = if growth <= self.reserve.get_size() {
            self.reserve.retry_with_reserved_space(checkpoint)
        } else {
            checkpoint()
        };
        self.reserve.fill();

        let free = read_pragma(writer, "freelist_count")?;
        // SQLite frees one page for each row that is fetched.
        let mut vacuum = writer.prepare(&format!("PRAGMA incremental_vacuum({VACUUM_STEP})"))?;
        self.reserve
            .retry_with_reserved_space(|| vacuum.query_map([], |_| Ok(()))?.collect::<Result<(), _>>())?;
        Ok(match (read_pragma(writer, "freelist_count")? < free, is_busy) {
            (true, _) => ShrinkOutcome::Partial,
            (false, Ok(false)) => ShrinkOutcome::Complete,
            _ => ShrinkOutcome::Blocked,
        })
    }
}

enum ShrinkOutcome {
    Complete,
    Partial,
    Blocked,
}

/// Overwriting a text needs its size in the log. On a full disk its pages are only marked free, and are removed when
/// the file shrinks.
fn retry_without_secure_delete(
    writer: &Connection,
    error: rusqlite::Error,
    delete: impl Fn() -> rusqlite::Result<usize>,
) -> rusqlite::Result<usize> {
    if !is_full(&error) || read_pragma(writer, "auto_vacuum")? == 0 {
        return Err(error);
    }
    writer.pragma_update(None, "secure_delete", "FAST")?;
    let deleted = delete();
    writer.pragma_update(None, "secure_delete", "ON").and(deleted)
}
