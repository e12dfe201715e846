//! Batches of results, with the original cells and files that a download needs.

use std::sync::Arc;

use rusqlite::OptionalExtension;
use serde_json::{Value, json};
use textral_common::Document;
use textral_readers::{ArrowRow, Cells, Column};

use super::error::DataError;
use super::{Database, from_json};
use crate::rows::Row;

/// One of a batch's results.
pub(crate) struct BatchMember {
    pub result_id: i64,
    pub row: Row,
    pub text: Option<String>,
    pub cells: Option<Cells>,
    pub file_index: i64,
    /// The name of the table that `cells` are from. Earlier versions did not store it.
    pub table_name: Option<String>,
    /// RFC 3339: the file's declared modification time, or else the time of the upload.
    pub modified: String,
}

/// A page of members ends at either limit.
const PAGE_ROWS: usize = 1000;
const PAGE_BYTES: usize = 32 << 20;
const SUMMARY: &str = "
    SELECT number, created, domains, (SELECT count(*) FROM results WHERE batch = batches.number),
           (SELECT id FROM results WHERE batch = batches.number ORDER BY file_index, number LIMIT 1) AS name,
           (SELECT count(*) FROM results WHERE batch = batches.number AND is_missing),
           EXISTS (SELECT 1 FROM results WHERE batch = batches.number AND proposed_domain IS NOT NULL)
    FROM batches WHERE scope = current_scope()";

fn read_summary(record: &rusqlite::Row) -> rusqlite::Result<Value> {
    let (batch_id, created, domains, documents, name, missing, is_proposed): (
        i64,
        String,
        Option<String>,
        i64,
        Option<String>,
        i64,
        bool,
    ) = record.try_into()?;
    Ok(json!({
        "batch": batch_id, "created": created, "name": name, "documents": documents, "missing": missing,
        "domains": domains, "proposed": is_proposed,
    }))
}

impl Database {
    pub(crate) fn get_batch(&self, batch_id: i64) -> Result<Option<Value>, DataError> {
        self.read(|connection| {
            connection.query_one(&format!("{SUMMARY} AND number = ?"), [batch_id], read_summary).optional()
        })
    }

    /// The batches that have results, newest first.
    pub(crate) fn list_batches(&self, before: Option<i64>, limit: u32) -> Result<Vec<Value>, DataError> {
        let query = format!("{SUMMARY} AND number < ? AND name IS NOT NULL ORDER BY number DESC LIMIT ?");
        self.read(|connection| {
            connection
                .prepare(&query)?
                .query_map((before.unwrap_or(i64::MAX), limit), read_summary)?
                .collect()
        })
    }

    /// Visits a batch's results in the order of its files, a page at a time. No read transaction stays open between pages, since it
    /// would block the purge of deleted texts.
    pub(crate) fn for_each_member<E: From<DataError>>(
        &self,
        batch: i64,
        mut visit: impl FnMut(Vec<BatchMember>) -> Result<(), E>,
    ) -> Result<(), E> {
        const QUERY: &str = "SELECT number, row, text, columns, cells, arrow_batch, file_index, table_name, coalesce(modified, created)
            FROM results LEFT JOIN texts USING (number) LEFT JOIN sources USING (number)
            WHERE number = ?";
        const ORDER: &str = "SELECT number FROM results WHERE batch = ? ORDER BY file_index, number";
        let mut result_ids = self.select(ORDER, [batch], |record| record.get::<_, i64>(0))?.into_iter();
        // Rows of one table share their columns.
        let mut shared = (String::new(), Arc::<[Column]>::default(), false);
        loop {
            let page = self.read(|connection| {
                let _snapshot = connection.unchecked_transaction()?;
                let (mut query, mut page, mut bytes) = (connection.prepare(QUERY)?, Vec::new(), 0);
                while page.len() < PAGE_ROWS
                    && bytes < PAGE_BYTES
                    && let Some(result_id) = result_ids.next()
                {
                    let mut rows = query.query([result_id])?;
                    let Some(record) = rows.next()? else { continue };
                    let (
                            result_id,
                            row,
                            text,
                            columns,
                            cells,
                            arrow_batch,
                            file_index,
                            table_name,
                            modified,
                        ): (
                            _,
                            String,
                            Option<String>,
                            Option<String>,
                            Option<String>,
                            Option<String>,
                            _,
                            _,
                            _,
                        ) = record.try_into()?;
                    if let Some(columns) = columns.filter(|columns| *columns != shared.0) {
                        let (list, is_regular): (Vec<Column>, _) = from_json(&columns)?;
                        shared = (columns, list.into(), is_regular);
                    }
                    bytes +=
                        [&text, &cells, &arrow_batch].into_iter().flatten().map(String::len).sum::<usize>();
                    let values = cells.as_deref().map(from_json).transpose()?;
                    let cells = values.map(|values| Cells {
                        columns: shared.1.clone(),
                        values,
                        is_regular: shared.2,
                        arrow_row: arrow_batch.map(|batch| ArrowRow { batch: batch.into(), index: 0 }),
                    });
                    page.push(BatchMember {
                        result_id,
                        row: from_json(&row)?,
                        text,
                        cells,
                        file_index,
                        table_name,
                        modified,
                    });
                }
                Ok(page)
            })?;
            if page.is_empty() {
                return Ok(());
            }
            visit(page)?;
        }
    }

    /// The ID of a result's batch. Results of the first version have none.
    pub(crate) fn get_result_batch(&self, result_id: i64) -> Result<Option<i64>, DataError> {
        Ok(self
            .select("SELECT batch FROM results WHERE number = ?", [result_id], |record| record.get(0))?
            .pop()
            .flatten())
    }

    /// Gives a batch its own `domains`, with a pseudo-label for each of these results and none for the others.
    pub(crate) fn assign_domains(
        &self,
        batch_id: i64,
        domains: &str,
        labels: &[(i64, &str)],
    ) -> Result<(), DataError> {
        self.write(|transaction| {
            transaction.execute("UPDATE batches SET domains = ? WHERE number = ?", (domains, batch_id))?;
            transaction.execute(
                "UPDATE results SET proposed_domain = NULL WHERE batch = ? AND proposed_domain IS NOT NULL",
                [batch_id],
            )?;
            let mut update =
                transaction.prepare("UPDATE results SET proposed_domain = ?2 WHERE number = ?1")?;
            labels.iter().try_for_each(|&label| update.execute(label).map(drop))
        })
    }

    /// The pseudo-labelled results of a batch.
    pub(crate) fn list_proposed(&self, batch_id: i64) -> Result<Vec<Document>, DataError> {
        const QUERY: &str = "SELECT id, proposed_domain, text FROM results JOIN texts USING (number)
            WHERE batch = ? AND proposed_domain IS NOT NULL ORDER BY number";
        self.select(QUERY, [batch_id], |record| {
            let (id, label, text) = record.try_into()?;
            Ok(Document { id, label, text })
        })
    }

    pub(crate) fn get_result_file(&self, result: i64) -> Result<Option<Vec<u8>>, DataError> {
        let file = self.read(|connection| {
            connection
                .query_one("SELECT file FROM sources WHERE number = ?", [result], |record| record.get(0))
                .optional()
        });
        Ok(file?.flatten())
    }

    /// The declared files that have not arrived, each with its `file_index` and its error row.
    pub(crate) fn list_missing_files(&self, batch_id: i64) -> Result<Vec<Row>, DataError> {
        const QUERY: &str = "SELECT json_set(row, '$.file_index', file_index, '$.result', number) FROM results WHERE batch = ? AND is_missing ORDER BY file_index";
        self.select(QUERY, [batch_id], |record| from_json(&record.get::<_, String>(0)?))
    }

    pub(crate) fn list_texts(&self, results: &[i64]) -> Result<Vec<(i64, String)>, DataError> {
        const QUERY: &str = "SELECT number, text FROM texts WHERE number IN (SELECT value FROM json_each(?))";
        self.read(|connection| {
            connection
                .prepare(QUERY)?
                .query_map([json!(results).to_string()], |record| record.try_into())?
                .collect()
        })
    }

    /// A pseudo-random sample of the unreviewed texts, each with its result's ID.
    pub(crate) fn list_unreviewed(&self, batch: i64, limit: usize) -> Result<Vec<(i64, String)>, DataError> {
        const QUERY: &str = "SELECT number, text FROM texts WHERE number IN (SELECT number FROM results
            WHERE batch = ? AND NOT failed AND row -> '$.corrected' IS NULL ORDER BY number * 2654435761 % 4294967296 LIMIT ?)";
        self.read(|connection| {
            connection.prepare(QUERY)?.query_map([batch, limit as i64], |record| record.try_into())?.collect()
        })
    }
}
