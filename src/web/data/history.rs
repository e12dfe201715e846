//! The steps that edited the library, each with its inverse patch, and the operations that are not learned yet.
//!
//! A step without an inverse patch has been cleared from the history. Its row stays only while it is pending.

use std::collections::BTreeSet;

use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};
use serde_json::json;
use textral_common::ErrorReport;
use textral_core::dataset::{HistoryEntry, Operation, Patch, TextKey};

use super::corrections::{Correction, write_correction};
use super::deletion::DeletionReport;
use super::error::DataError;
use super::{Database, from_json, to_json};
use crate::rows::{Row, row};

/// Older steps are deleted, with the texts that they removed.
const MAX_STEP_COUNT: usize = 1000;
const IS_PENDING: &str = "number IN (SELECT number FROM operations)";

/// What a pending operation does to one class.
#[derive(Serialize, Deserialize)]
pub(crate) struct PendingChange {
    pub domain: Option<String>,
    pub examples: usize,
    pub removed: bool,
}

pub(crate) struct NewStep<'a> {
    /// An [`Operation`] as JSON.
    pub operation: &'a str,
    pub changes: Vec<PendingChange>,
    pub summary: &'a Row,
    /// With none, the history does not list the step.
    pub inverse: Option<&'a Patch>,
    pub correction: Option<&'a Correction>,
    pub undone_step: Option<i64>,
    /// The client's key, and the hash of `operation`.
    pub idempotency: Option<(&'a str, i64)>,
}

pub(crate) struct PendingOperation {
    pub step: i64,
    pub operation: Operation,
    /// The digest of the set that was about to be saved with it. If the file has that, it is learned.
    pub digest: Option<u64>,
}

/// A step of the history, with what undoing it writes.
pub(crate) struct StoredStep {
    pub summary: Row,
    pub inverse: Patch,
    pub inverse_correction: Option<Correction>,
}

/// The `held_keys` and `patch` of a row of `inverses`.
pub(super) fn encode_inverse(inverse: &Patch) -> (String, String) {
    (to_json(&Vec::from_iter(inverse.iter_inserted_texts())), to_json(inverse))
}

fn update_inverse(connection: &Connection, step: i64, inverse: &Patch) -> rusqlite::Result<()> {
    let (stored_keys, patch) = encode_inverse(inverse);
    let mut update =
        connection.prepare_cached("UPDATE inverses SET held_keys = ?, patch = ? WHERE number = ?")?;
    update.execute((stored_keys, patch, step)).map(drop)
}

impl Database {
    /// Returns its number.
    pub(crate) fn insert_step(&self, new: &NewStep) -> Result<i64, DataError> {
        const INSERT: &str = "INSERT INTO steps (library, summary, result, earlier_answer, undone_step, idempotency_key, operation_hash)
            VALUES (current_scope(), ?1, ?2, (SELECT row -> '$.corrected' FROM results WHERE number = ?2), ?3, ?4, ?5)";
        let (result, (key, hash)) =
            (new.correction.map(|correction| correction.result), new.idempotency.unzip());
        self.write(|transaction| {
            let step = transaction.prepare_cached(INSERT)?.insert((
                to_json(new.summary),
                result,
                new.undone_step,
                key,
                hash,
            ))?;
            transaction.execute(
                "INSERT INTO operations VALUES (?, ?, ?)",
                (step, to_json(&new.changes), new.operation),
            )?;
            transaction.execute("UPDATE steps SET undone = 1 WHERE number = ?", [new.undone_step])?;
            if let Some((stored_keys, patch)) = new.inverse.map(encode_inverse) {
                transaction.execute("INSERT INTO inverses VALUES (?, ?, ?)", (step, stored_keys, patch))?;
            }
            if let Some(Correction { result, answer }) = new.correction {
                write_correction(transaction, *result, answer.as_deref())?;
            }
            Ok(step)
        })
    }

    /// The number and operation hash of the step with this key.
    pub(crate) fn find_idempotent_step(&self, key: &str) -> Result<Option<(i64, i64)>, DataError> {
        const QUERY: &str = "SELECT number, operation_hash FROM steps WHERE library = current_scope() AND idempotency_key = ?";
        self.read(|connection| connection.query_one(QUERY, [key], |row| row.try_into()).optional())
    }

    pub(crate) fn get_step_action(&self, step: i64) -> Result<Option<String>, DataError> {
        Ok(self
            .select("SELECT summary ->> '$.action' FROM steps WHERE number = ?", [step], |row| row.get(0))?
            .pop())
    }

    pub(crate) fn get_last_step(&self) -> Result<Option<i64>, DataError> {
        const QUERY: &str = "SELECT max(number) FROM steps WHERE library = current_scope()";
        self.read(|connection| connection.query_one(QUERY, [], |row| row.get(0)))
    }

    pub(crate) fn list_pending_steps(&self) -> Result<Vec<i64>, DataError> {
        let query = format!(
            "SELECT number FROM steps WHERE library = current_scope() AND {IS_PENDING} ORDER BY number"
        );
        self.select(&query, [], |row| row.get(0))
    }

    /// Oldest first.
    pub(crate) fn load_pending_operations(&self) -> Result<Vec<PendingOperation>, DataError> {
        const QUERY: &str = "SELECT number, operation, digest FROM operations JOIN steps USING (number)
            WHERE library = current_scope() ORDER BY number";
        self.select(QUERY, [], |row| {
            let (step, operation, digest): (_, String, Option<i64>) = row.try_into()?;
            Ok(PendingOperation {
                step,
                operation: from_json(&operation)?,
                digest: digest.map(i64::cast_unsigned),
            })
        })
    }

    pub(crate) fn list_pending_changes(&self) -> Result<Vec<PendingChange>, DataError> {
        const QUERY: &str = "SELECT changes FROM operations JOIN steps USING (number) WHERE library = current_scope() ORDER BY number";
        let changes = self.select(QUERY, [], |row| from_json::<Vec<_>>(&row.get::<_, String>(0)?))?;
        Ok(changes.into_iter().flatten().collect())
    }

    /// Newest first.
    pub(crate) fn list_history(&self) -> Result<Vec<Row>, DataError> {
        let query = format!(
            "SELECT number, created, summary, undone, error, result, {IS_PENDING} FROM steps JOIN inverses USING (number)
             WHERE library = current_scope() ORDER BY number DESC LIMIT {MAX_STEP_COUNT}"
        );
        self.select(&query, [], |stored| {
            let mut step = row(json!({
                "step": stored.get::<_, i64>(0)?,
                "created": stored.get::<_, String>(1)?,
                "undone": stored.get::<_, bool>(3)?,
                "waiting": stored.get::<_, bool>(6)?,
                "error": stored.get::<_, Option<String>>(4)?,
                "result": stored.get::<_, Option<i64>>(5)?,
            }));
            // Up to version 2 the column holds only a message.
            step.extend(
                step["error"].as_str().and_then(|error| from_json::<Row>(error).ok()).unwrap_or_default(),
            );
            step.extend(from_json::<Row>(&stored.get::<_, String>(2)?)?);
            Ok(step)
        })
    }

    pub(crate) fn load_step(&self, step: i64) -> Result<Option<StoredStep>, DataError> {
        const QUERY: &str =
            "SELECT summary, patch, result, earlier_answer FROM steps JOIN inverses USING (number)
            WHERE library = current_scope() AND number = ?";
        let steps = self.select(QUERY, [step], |row| {
            let (summary, inverse, result, answer): (String, String, Option<i64>, _) = row.try_into()?;
            let inverse_correction = result.map(|result| Correction { result, answer });
            Ok(StoredStep {
                summary: from_json(&summary)?,
                inverse: from_json(&inverse)?,
                inverse_correction,
            })
        });
        Ok(steps?.pop())
    }

    /// The steps after `after_step` with their numbers, oldest first.
    pub(crate) fn load_history_entries(
        &self,
        after_step: i64,
    ) -> Result<Vec<(i64, HistoryEntry)>, DataError> {
        const QUERY: &str = "SELECT number, patch, NOT undone AND summary ->> '$.undoes' IS NOT true
            FROM steps JOIN inverses USING (number) WHERE library = current_scope() AND number > ? ORDER BY number";
        self.select(QUERY, [after_step], |row| {
            let (step, inverse, is_in_effect): (_, String, _) = row.try_into()?;
            Ok((step, HistoryEntry { inverse: from_json(&inverse)?, is_in_effect }))
        })
    }

    /// Each step, with the keys of the removed texts that it holds.
    pub(crate) fn list_stored_text_keys(&self) -> Result<Vec<(i64, Vec<TextKey>)>, DataError> {
        const QUERY: &str = "SELECT number, held_keys FROM steps JOIN inverses USING (number) WHERE library = current_scope()";
        self.select(QUERY, [], |row| Ok((row.get(0)?, from_json(&row.get::<_, String>(1)?)?)))
    }

    /// Records the final inverses of steps that are about to be saved, and the digest that the file will have.
    pub(crate) fn record_applied(&self, inverses: &[(i64, Patch)], digest: u64) -> Result<(), DataError> {
        self.write(|transaction| {
            let mut update =
                transaction.prepare("UPDATE steps SET digest = ?, error = NULL WHERE number = ?")?;
            inverses.iter().try_for_each(|(step, inverse)| {
                update.execute((digest.cast_signed(), step))?;
                update_inverse(transaction, *step, inverse)
            })
        })
    }

    pub(crate) fn record_failure(&self, step: i64, error: &ErrorReport) -> Result<(), DataError> {
        self.write(|transaction| {
            transaction
                .execute("UPDATE steps SET error = ? WHERE number = ?", (to_json(error), step))
                .map(drop)
        })
    }

    /// Deletes the operations of steps that the library file now has, and the steps that have expired.
    pub(crate) fn complete_steps(&self, steps: &[i64]) -> Result<(), DataError> {
        self.delete_rows("operations", steps)?;
        self.delete_expired_steps().map(drop)
    }

    fn delete_expired_steps(&self) -> Result<DeletionReport, DataError> {
        let query = format!(
            "SELECT number FROM steps WHERE library = current_scope() AND NOT {IS_PENDING} AND number NOT IN (SELECT number
             FROM steps JOIN inverses USING (number) WHERE library = current_scope() ORDER BY number DESC LIMIT {MAX_STEP_COUNT})"
        );
        self.delete_rows("steps", &self.select(&query, [], |row| row.get(0))?)
    }

    /// Deletes the pending steps, and restores the results and steps that they had changed.
    pub(crate) fn discard_pending_steps(&self) -> Result<(), DataError> {
        let query = format!(
            "SELECT number, undone_step, result, earlier_answer FROM steps
             WHERE library = current_scope() AND {IS_PENDING} ORDER BY number DESC"
        );
        self.write(|transaction| {
            let mut select = transaction.prepare(&query)?;
            for step in Vec::from_iter(select.query_map([], |row| row.try_into())?) {
                let (step, undone_step, result, answer): (i64, Option<i64>, Option<i64>, Option<String>) =
                    step?;
                transaction.execute("UPDATE steps SET undone = 0 WHERE number = ?", [undone_step])?;
                result.map_or(Ok(()), |result| write_correction(transaction, result, answer.as_deref()))?;
                transaction.execute("DELETE FROM steps WHERE number = ?", [step])?;
            }
            Ok(())
        })?;
        self.retry_pending_purge();
        Ok(())
    }

    /// Also clears the pending steps, whose operations are still learned.
    pub(crate) fn clear_history(&self) -> Result<DeletionReport, DataError> {
        let steps = Vec::from_iter(self.list_stored_text_keys()?.into_iter().map(|(step, _)| step));
        self.delete_inverses(&steps)
    }

    /// Removes these texts from every step. A step that changed no other document is cleared, and so is a
    /// pending one, whose inverse the rebuild would write again.
    pub(crate) fn delete_history_texts(
        &self,
        text_keys: &BTreeSet<TextKey>,
    ) -> Result<DeletionReport, DataError> {
        let (mut cleared_steps, pending_steps) = (Vec::new(), self.list_pending_steps()?);
        for (step, HistoryEntry { mut inverse, .. }) in self.load_history_entries(0)? {
            if inverse.iter_text_keys().any(|text_key| text_keys.contains(&text_key)) {
                inverse.remove_texts(text_keys);
                if inverse.iter_text_keys().next().is_none() || pending_steps.contains(&step) {
                    cleared_steps.push(step);
                } else {
                    self.write(|transaction| update_inverse(transaction, step, &inverse))?;
                }
            }
        }
        self.retry_pending_purge();
        self.delete_inverses(&cleared_steps)
    }

    /// A pending operation may hold a text, or be about to remove one from the library file.
    fn delete_inverses(&self, steps: &[i64]) -> Result<DeletionReport, DataError> {
        let deleted = self.delete_rows("inverses", steps)?.deleted;
        let overwritten = self.delete_expired_steps()?.overwritten && self.list_pending_steps()?.is_empty();
        Ok(DeletionReport { deleted, overwritten })
    }
}
