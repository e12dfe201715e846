//! The stored results.

use rusqlite::OptionalExtension;
use serde_json::json;

use super::deletion::DeletionReport;
use super::error::DataError;
use super::{Database, Filter, from_json};
use crate::rows::{Row, row};

const COLUMNS: &str = "number, created, library, row, batch";

fn read_result(record: &rusqlite::Row) -> rusqlite::Result<Row> {
    let (result_id, created, library, verdict, batch): (i64, String, String, String, Option<i64>) =
        record.try_into()?;
    let mut result = row(json!({ "result": result_id, "created": created, "library": library }));
    result.extend(from_json::<Row>(&verdict)?);
    result.extend(batch.map(|batch| ("batch".to_owned(), batch.into())));
    Ok(result)
}

impl Database {
    /// Newest first, unless `filter.oldest_first` is set.
    pub(crate) fn list_results(&self, filter: &Filter, limit: u32) -> Result<Vec<Row>, DataError> {
        let order = if filter.oldest_first { "ASC" } else { "DESC" };
        let query = format!(
            "SELECT {COLUMNS} FROM results WHERE {} ORDER BY number {order} LIMIT {limit}",
            filter.format_condition()
        );
        filter.bind(|values| self.select(&query, values, read_result))
    }

    pub(crate) fn count(&self, filter: &Filter) -> Result<i64, DataError> {
        let query = format!("SELECT count(*) FROM results WHERE {}", filter.format_condition());
        self.read(|all| filter.bind(|values| all.query_one(&query, values, |record| record.get(0))))
    }

    /// A result, and its text unless it is an error.
    pub(crate) fn get_result(&self, result_id: i64) -> Result<Option<(Row, Option<String>)>, DataError> {
        self.read(|all| {
            let query = format!("SELECT {COLUMNS} FROM results WHERE number = ? AND scope = current_scope()");
            let Some(result) = all.query_one(&query, [result_id], read_result).optional()? else {
                return Ok(None);
            };
            let text =
                all.query_one("SELECT text FROM texts WHERE number = ?", [result_id], |record| record.get(0));
            Ok(Some((result, text.optional()?)))
        })
    }

    pub(crate) fn list_result_ids(&self, filter: &Filter) -> Result<Vec<i64>, DataError> {
        let query =
            format!("SELECT number FROM results WHERE {} ORDER BY number DESC", filter.format_condition());
        filter.bind(|values| self.select(&query, values, |row| row.get(0)))
    }

    /// The caller has found these numbers in this scope.
    pub(crate) fn delete_results(&self, result_ids: &[i64]) -> Result<DeletionReport, DataError> {
        self.delete_rows("results", result_ids)
    }

    /// Results up to version 2 record only their library's name. Those that a request sorted into its own
    /// `domains` record no library at all, and go to the first server.
    pub(super) fn claim_unscoped_results(&self, library_name: &str) -> Result<(), DataError> {
        const IS_CLAIMED: &str = "scope IS NULL AND (library = ?1 OR batch IN (SELECT number FROM batches WHERE domains IS NOT NULL))";
        self.write(|transaction| {
            let batches = format!("UPDATE batches SET scope = current_scope() WHERE number IN (SELECT batch FROM results WHERE {IS_CLAIMED})");
            transaction.execute(&batches, [library_name])?;
            transaction.execute(&format!("UPDATE results SET scope = current_scope() WHERE {IS_CLAIMED}"), [library_name]).map(drop)
        })
    }

    /// The names of the libraries whose results of an earlier version no server has claimed yet.
    pub fn list_unclaimed_libraries(&self) -> Result<Vec<String>, DataError> {
        self.select("SELECT DISTINCT library FROM results WHERE scope IS NULL", [], |row| row.get(0))
    }
}
