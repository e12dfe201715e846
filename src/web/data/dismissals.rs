//! The label issues that the user has dismissed. They refer to a domain's ID, which a rename keeps.

use foldhash::HashMap;
use textral_core::dataset::{DomainId, TextKey};

use super::Database;
use super::error::DataError;

impl Database {
    pub(crate) fn insert_dismissal(&self, text_key: TextKey, domain_id: DomainId) -> Result<(), DataError> {
        const INSERT: &str = "INSERT INTO dismissals VALUES (current_scope(), ?, ?)";
        self.write(|transaction| {
            transaction.execute(INSERT, (text_key.to_string(), domain_id.0.cast_signed())).map(drop)
        })
    }

    pub(crate) fn delete_dismissals(&self, text_key: TextKey) -> Result<(), DataError> {
        const DELETE: &str = "DELETE FROM dismissals WHERE library = current_scope() AND key = ?";
        self.write(|transaction| transaction.execute(DELETE, [text_key.to_string()]).map(drop))
    }

    /// The labels that the user has confirmed, by the text's key in hex.
    pub(crate) fn list_dismissals(&self) -> Result<HashMap<String, Vec<DomainId>>, DataError> {
        const QUERY: &str = "SELECT key, domain_id FROM dismissals WHERE library = current_scope()";
        let mut dismissals = HashMap::<_, Vec<_>>::default();
        for (text_key, domain_id) in self.select(QUERY, [], |row| <(String, i64)>::try_from(row))? {
            dismissals.entry(text_key).or_default().push(DomainId(domain_id.cast_unsigned()));
        }
        Ok(dismissals)
    }
}
