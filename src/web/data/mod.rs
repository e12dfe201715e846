//! The server's SQLite file: results with their texts, and operations with their history.
//!
//! Servers of several libraries may share the file. Every query filters by the SQL function `current_scope()`.

mod batches;
mod corrections;
mod deletion;
mod dismissals;
mod error;
mod filter;
mod history;
mod legacy_history;
mod reserve;
mod results;
mod schema;
mod summary;
mod uploads;

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, Transaction, TransactionBehavior};
use textral_core::text::NormalText;

use crate::library::LibrarySource;
use error::Cause;
use reserve::{ReservedSpace, open_private_for_append};

pub(crate) use batches::BatchMember;
pub(crate) use corrections::Correction;
pub(crate) use deletion::DeletionReport;
pub(crate) use error::DataError;
pub(crate) use filter::Filter;
pub(crate) use history::{NewStep, PendingChange, PendingOperation, StoredStep};
pub(crate) use summary::{list_changes, summarize_operation};
pub(crate) use uploads::{Batch, MissingFile, ResultRecord, Source};

const FILE_NAME: &str = "results.sqlite";
/// Other servers may share the directory.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// The log is kept to half of the [`ReservedSpace`], so that there is always room to empty it.
const SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA foreign_keys = ON;
    PRAGMA wal_autocheckpoint = 500;
    PRAGMA journal_size_limit = 2097152;
";

pub struct Database {
    pub path: PathBuf,
    scope: Vec<u8>,
    writer: Mutex<Connection>,
    reserve: ReservedSpace,
    /// Whether deleted text may still lie in the log or in free pages.
    needs_purge: AtomicBool,
    /// The number of transactions that this process has committed.
    revision: AtomicU64,
}

impl Database {
    /// Creates the directory and the file if necessary, with owner-only access. Only the rows of `source` are
    /// accessible.
    pub fn open(directory: &Path, source: &LibrarySource) -> Result<Self, DataError> {
        let path = std::path::absolute(directory).unwrap_or_else(|_| directory.to_owned()).join(FILE_NAME);
        let scope = compute_scope(source);
        match create(directory, &path).and_then(|()| prepare(&path, &scope)) {
            Ok(writer) => {
                // The last run may have ended in the middle of a deletion.
                let (reserve, needs_purge) = (ReservedSpace::for_database(&path), true.into());
                let data = Self {
                    path,
                    scope,
                    writer: Mutex::new(writer),
                    reserve,
                    needs_purge,
                    revision: 0.into(),
                };
                data.claim_unscoped_results(&source.get_name())?;
                data.purge_deleted_pages();
                Ok(data)
            }
            Err(cause) => Err(DataError { path, cause }),
        }
    }

    pub(crate) fn get_revision(&self) -> u64 {
        self.revision.load(SeqCst)
    }

    fn lock_writer(&self) -> MutexGuard<'_, Connection> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn attach_path(&self, error: rusqlite::Error) -> DataError {
        DataError { path: self.path.clone(), cause: error.into() }
    }

    /// Uses a new connection, so that a long search blocks no upload.
    fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, DataError> {
        connect(&self.path, &self.scope)
            .and_then(|connection| read(&connection))
            .map_err(|error| self.attach_path(error))
    }

    fn select<T>(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        convert: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, DataError> {
        self.read(|connection| connection.prepare(query)?.query_map(parameters, convert)?.collect())
    }

    /// Runs `write` in a transaction, which is durable when this returns.
    fn write<T>(&self, write: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T, DataError> {
        let mut writer = self.lock_writer();
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate);
        let written = transaction.and_then(|all| write(&all).and_then(|value| all.commit().map(|()| value)));
        self.revision.fetch_add(1, SeqCst);
        written.map_err(|error| self.attach_path(error))
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("serialising a plain struct cannot fail")
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> rusqlite::Result<T> {
    serde_json::from_str(json).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, error.into())
    })
}

fn create(directory: &Path, path: &Path) -> Result<(), Cause> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(directory)?;
    open_private_for_append(path)?;
    Ok(())
}

fn connect(path: &Path, scope: &[u8]) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    let scope = scope.to_vec();
    connection.create_scalar_function(
        "current_scope",
        0,
        FunctionFlags::SQLITE_DETERMINISTIC,
        move |_| Ok(scope.clone()),
    )?;
    // Matches a phrase across line breaks. The second argument is already normalised.
    connection.create_scalar_function("has_phrase", 2, FunctionFlags::SQLITE_DETERMINISTIC, |call| {
        let [text, phrase] = [0, 1].map(|index| call.get_raw(index).as_str().unwrap_or_default());
        Ok(!phrase.is_empty() && NormalText::new(text).as_str().contains(phrase))
    })?;
    Ok(connection)
}

fn prepare(path: &Path, scope: &[u8]) -> Result<Connection, Cause> {
    let mut connection = connect(path, scope)?;
    schema::migrate_schema(&mut connection)?;
    if connection.pragma_query_value(None, "auto_vacuum", |row| row.get::<_, i32>(0))? == 0 {
        // The file can then shrink. On a full disk this fails, and the next start tries again.
        let _ = connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
    }
    connection.execute_batch(SETTINGS)?;
    Ok(connection)
}

/// Identifies a library's rows in the results file.
fn compute_scope(source: &LibrarySource) -> Vec<u8> {
    match (&source.path, &source.domains) {
        (Some(path), _) => path.as_os_str().as_encoded_bytes().to_vec(),
        (None, Some(domains)) => format!("domains:{domains}").into(),
        (None, None) => "starter".into(),
    }
}
