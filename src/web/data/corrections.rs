//! The user's answers, which are stored in the results' `corrected` field.

use foldhash::HashMap;
use rusqlite::Connection;

use super::error::DataError;
use super::{Database, Filter, from_json};

/// A new value for a result's `corrected` field.
pub(crate) struct Correction {
    pub result: i64,
    /// JSON. With none the field is removed.
    pub answer: Option<String>,
}

pub(super) fn write_correction(
    connection: &Connection,
    result: i64,
    answer: Option<&str>,
) -> rusqlite::Result<()> {
    const UPDATE: &str = "UPDATE results
        SET row = iif(?1 IS NULL, json_remove(row, '$.corrected'), json_set(row, '$.corrected', json(?1))) WHERE number = ?2";
    connection.execute(UPDATE, (answer, result)).map(drop)
}

impl Database {
    pub(crate) fn has_correction(
        &self,
        Correction { result, answer }: &Correction,
    ) -> Result<bool, DataError> {
        const QUERY: &str =
            "SELECT EXISTS (SELECT 1 FROM results WHERE number = ? AND row -> '$.corrected' IS json(?))";
        self.read(|connection| connection.query_one(QUERY, (result, answer), |record| record.get(0)))
    }

    /// The stored labels of each corrected result that `filter` selects. An empty list is the answer none.
    pub(crate) fn list_corrections(&self, filter: &Filter) -> Result<HashMap<i64, Vec<String>>, DataError> {
        let query = format!(
            "SELECT number, coalesce(row -> '$.corrected.domains', json_array(row ->> '$.corrected.domain'))
             FROM results WHERE {} AND row -> '$.corrected' IS NOT NULL",
            filter.format_condition()
        );
        let read_labels = |record: &rusqlite::Row| {
            let labels: Vec<Option<String>> = from_json(&record.get::<_, String>(1)?)?;
            Ok((record.get(0)?, labels.into_iter().flatten().collect()))
        };
        let corrections = filter.bind(|values| self.select(&query, values, read_labels));
        Ok(corrections?.into_iter().collect())
    }
}
