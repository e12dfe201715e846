//! The tables of the results file. A new file and an old one go through the same migrations.

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, TransactionBehavior};
use textral_core::dataset::DomainId;

use super::error::Cause;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"TXRD");
/// The one at index `n` upgrades version `n`.
const MIGRATIONS: [&str; 3] = [VERSION_1, VERSION_2, VERSION_3];

/// Texts have their own table, so that listing results does not read them.
const VERSION_1: &str = "
    CREATE TABLE results (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
        library TEXT NOT NULL,
        id TEXT NOT NULL,
        domain TEXT,
        failed INTEGER NOT NULL,
        row TEXT NOT NULL
    ) STRICT;
    CREATE TABLE texts (
        number INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
        text TEXT NOT NULL
    ) STRICT;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        library BLOB NOT NULL,
        action TEXT NOT NULL,
        domain TEXT,
        id TEXT NOT NULL,
        text TEXT NOT NULL
    ) STRICT;
";

/// A batch lasts as long as its last result.
const VERSION_2: &str = "
    CREATE TABLE batches (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
        domains TEXT
    ) STRICT;
    ALTER TABLE results ADD COLUMN batch INTEGER REFERENCES batches;
    CREATE INDEX results_by_batch ON results (batch);
    CREATE TRIGGER last_of_batch AFTER DELETE ON results BEGIN
        DELETE FROM batches WHERE number = old.batch AND NOT EXISTS (SELECT 1 FROM results WHERE batch = old.batch);
    END;
    CREATE TABLE sources (
        number INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
        columns TEXT,
        cells TEXT,
        file BLOB
    ) STRICT;
    CREATE TABLE steps (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
        library BLOB NOT NULL,
        summary TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0,
        result INTEGER,
        earlier_answer TEXT,
        error TEXT,
        digest INTEGER,
        reversal TEXT
    ) STRICT;
    ALTER TABLE changes ADD COLUMN step INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX changes_by_step ON changes (step);
    CREATE TABLE dismissed (library BLOB NOT NULL, key TEXT NOT NULL, domain TEXT NOT NULL) STRICT;
";

/// `scope` and `library` identify the served library. `changes` and `legacy_reversal` hold the history of earlier
/// versions until `legacy_history.rs` converts it, which needs that library. `file_index` orders a batch's uploads, and a
/// result that `is_missing` is the placeholder of a declared file. `proposed_domain` is a pseudo-label for the
/// library of a batch that has its own `domains`.
const VERSION_3: &str = "
    ALTER TABLE results ADD COLUMN scope BLOB;
    ALTER TABLE batches ADD COLUMN scope BLOB;
    CREATE INDEX results_without_scope ON results (library) WHERE scope IS NULL;
    ALTER TABLE results ADD COLUMN file_index INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE results ADD COLUMN is_missing INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE results ADD COLUMN modified TEXT;
    ALTER TABLE results ADD COLUMN proposed_domain TEXT;
    DROP INDEX results_by_batch;
    CREATE INDEX results_by_batch ON results (batch, file_index);
    CREATE INDEX missing_results ON results (batch, file_index) WHERE is_missing;
    CREATE INDEX proposed_results ON results (batch) WHERE proposed_domain IS NOT NULL;
    ALTER TABLE sources ADD COLUMN arrow_batch TEXT;
    ALTER TABLE sources ADD COLUMN table_name TEXT;
    DROP INDEX changes_by_step;
    ALTER TABLE steps RENAME COLUMN reversal TO legacy_reversal;
    ALTER TABLE steps ADD COLUMN undone_step INTEGER;
    ALTER TABLE steps ADD COLUMN idempotency_key TEXT;
    ALTER TABLE steps ADD COLUMN operation_hash INTEGER;
    CREATE TABLE operations (
        number INTEGER PRIMARY KEY REFERENCES steps ON DELETE CASCADE,
        changes TEXT NOT NULL,
        operation TEXT NOT NULL
    ) STRICT;
    CREATE TABLE inverses (
        number INTEGER PRIMARY KEY REFERENCES steps ON DELETE CASCADE,
        held_keys TEXT NOT NULL,
        patch TEXT NOT NULL
    ) STRICT;
    CREATE TABLE dismissals (library BLOB NOT NULL, key TEXT NOT NULL, domain_id INTEGER NOT NULL) STRICT;
    INSERT INTO dismissals SELECT library, key, compute_domain_id(domain) FROM dismissed;
    DROP TABLE dismissed;
";

/// Creates or upgrades the tables, in one transaction.
pub(super) fn migrate_schema(connection: &mut Connection) -> Result<(), Cause> {
    connection.create_scalar_function(
        "compute_domain_id",
        1,
        FunctionFlags::SQLITE_DETERMINISTIC,
        |call| Ok(DomainId::allocate(&call.get::<String>(0)?, |_| false).0.cast_signed()),
    )?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let read_pragma = |name| transaction.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let migrations = match (read_pragma("application_id")?, read_pragma("user_version")?) {
        (0, 0) if read_pragma("schema_version")? == 0 => &MIGRATIONS[..],
        (APPLICATION_ID, version @ 1..) => MIGRATIONS.get(version as usize..).ok_or(Cause::Newer)?,
        _ => return Err(Cause::Foreign),
    };
    if !migrations.is_empty() {
        let header =
            format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {};", MIGRATIONS.len());
        transaction.execute_batch(&(migrations.concat() + &header))?;
    }
    Ok(transaction.commit()?)
}
