//! Storing uploads as results.
//!
//! A batch may declare its files first. Each then has a placeholder, which is an error result until the file's own
//! results replace it. So a file that never arrives is listed, and one that is sent twice is stored once.

use axum::body::Bytes;
use rusqlite::{Connection, OptionalExtension};
use serde_json::{Value, json};
use textral_readers::Cells;

use super::error::DataError;
use super::{Database, to_json};
use crate::rows::Row;

/// Where an upload is stored.
pub(crate) struct Batch {
    pub batch_id: Option<i64>,
    /// The domain names that it is classified into, instead of the library's.
    pub domains: Option<String>,
    /// The declared file that the upload is. With none it follows the batch's other files.
    pub file_index: Option<u32>,
}

/// A declared file, with the error row that stands for it.
pub(crate) struct MissingFile {
    pub row: Row,
    /// RFC 3339, with the offset of the client's time zone.
    pub modified: Option<String>,
}

/// A result to store.
pub(crate) struct ResultRecord<'a> {
    pub row: &'a Row,
    /// `None` for an error.
    pub text: Option<&'a str>,
    pub source: Source<'a>,
}

/// A row's own cells, or a document's own file. The cells' Arrow row must be the only one in its batch.
pub(crate) struct Source<'a> {
    pub cells: Option<&'a Cells>,
    pub table_name: Option<&'a str>,
    pub file: Option<Bytes>,
}

impl Source<'_> {
    fn store(&self, connection: &Connection, result_id: i64) -> rusqlite::Result<()> {
        if self.cells.is_some() || self.file.is_some() {
            connection.prepare_cached("INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?)")?.execute((
                result_id,
                self.cells.map(|cells| json!((&*cells.columns, cells.is_regular)).to_string()),
                self.cells.map(|cells| to_json(&cells.values)),
                self.file.as_deref(),
                self.cells.and_then(|cells| cells.arrow_row.as_ref()).map(|row| &*row.batch),
                self.table_name,
            ))?;
        }
        Ok(())
    }
}

fn insert_batch(connection: &Connection, domains: Option<&str>) -> rusqlite::Result<i64> {
    connection
        .prepare_cached("INSERT INTO batches (domains, scope) VALUES (?, current_scope())")?
        .insert([domains])
}

impl Database {
    /// Returns the batch's ID.
    pub(crate) fn create_batch(
        &self,
        library: &str,
        domains: Option<&str>,
        files: &[MissingFile],
    ) -> Result<i64, DataError> {
        const INSERT: &str =
            "INSERT INTO results (library, id, row, batch, file_index, modified, failed, is_missing, scope)
            VALUES (?, ?, ?, ?, ?, ?, 1, 1, current_scope())";
        self.write(|transaction| {
            let (batch_id, mut insert) = (insert_batch(transaction, domains)?, transaction.prepare(INSERT)?);
            for (file_index, MissingFile { row, modified }) in (0_u32..).zip(files) {
                insert.execute((
                    library,
                    row["id"].as_str(),
                    to_json(row),
                    batch_id,
                    file_index,
                    modified,
                ))?;
            }
            Ok(batch_id)
        })
    }

    /// Stores results in `batch`, which is created if it has no ID. Returns their IDs, or `None` if the batch was
    /// deleted.
    pub(crate) fn store_results<'a>(
        &self,
        library: &str,
        batch: &Batch,
        results: impl Iterator<Item = ResultRecord<'a>>,
    ) -> Result<Option<Vec<i64>>, DataError> {
        const NEXT_FILE: &str =
            "SELECT number, (SELECT coalesce(max(file_index) + 1, 0) FROM results WHERE batch = ?1)
            FROM batches WHERE number = ?1 AND scope = current_scope()";
        const STORED: &str =
            "SELECT number, is_missing FROM results WHERE batch = ? AND file_index = ? ORDER BY number";
        const UPSERT: &str =
            "INSERT INTO results (number, library, id, domain, failed, row, batch, file_index, scope)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, current_scope())
            ON CONFLICT DO UPDATE SET (id, domain, failed, row, is_missing) = (?3, ?4, ?5, ?6, 0)";
        self.write(|transaction| {
            let mut results = results.peekable();
            let position: Option<(i64, i64)> = match batch.batch_id {
                Some(batch_id) => {
                    transaction.query_one(NEXT_FILE, [batch_id], |record| record.try_into()).optional()?
                }
                None if results.peek().is_none() => return Ok(Some(Vec::new())),
                None => Some((insert_batch(transaction, batch.domains.as_deref())?, 0)),
            };
            let Some((batch_id, next_file_index)) = position else { return Ok(None) };
            let file_index = batch.file_index.map_or(next_file_index, i64::from);
            let mut select = transaction.prepare_cached(STORED)?;
            let stored: Vec<(i64, bool)> = select
                .query_map([batch_id, file_index], |record| record.try_into())?
                .collect::<Result<_, _>>()?;
            let mut placeholder_id = match stored[..] {
                [] => None,
                [(result_id, true)] => Some(result_id),
                _ => return Ok(Some(stored.into_iter().map(|(result_id, _)| result_id).collect())),
            };
            let mut upsert = transaction.prepare_cached(UPSERT)?;
            let mut insert_text = transaction.prepare_cached("INSERT INTO texts VALUES (?, ?)")?;
            let mut result_ids = Vec::new();
            for ResultRecord { row, text, source } in results {
                let [id, domain] = ["id", "domain"].map(|name| row.get(name).and_then(Value::as_str));
                let inserted_id = upsert.insert((
                    placeholder_id,
                    library,
                    id,
                    domain,
                    text.is_none(),
                    to_json(row),
                    batch_id,
                    file_index,
                ))?;
                let result_id = placeholder_id.take().unwrap_or(inserted_id);
                text.map_or(Ok(0), |text| insert_text.execute((result_id, text)))?;
                source.store(transaction, result_id)?;
                result_ids.push(result_id);
            }
            transaction.prepare_cached("DELETE FROM results WHERE number = ?")?.execute([placeholder_id])?;
            Ok(Some(result_ids))
        })
    }
}
