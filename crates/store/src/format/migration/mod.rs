//! Migrations of earlier format versions. They produce the parts of the current one, so no other code knows them.

mod calibration;
mod scoring;

use serde_json::{Value, json};

use super::error::StoreErrorKind;
use super::parts::{Parts, encode_floats, to_json};

/// The parts that replace or complete those of a file of this version.
pub(super) fn migrate_parts(version: i32, stored: &Parts) -> Result<Parts, StoreErrorKind> {
    let mut parts = Parts::default();
    if version >= 4 {
        return Ok(parts);
    }
    let mut insert = |name: &str, data| drop(parts.0.insert(name.to_owned(), data));
    let defaults = [
        ("word_lists", json!({ "dictionary": [], "stop_words": [] })),
        ("descriptions", json!({})),
        ("documents_checksum", Value::Null),
    ];
    for (name, value) in defaults.iter().filter(|(name, _)| !stored.0.contains_key(*name)) {
        insert(name, to_json(value));
    }

    // An export of format 1 may be stamped with a later version, but has no IDFs.
    let lacks_idfs = stored.0.get("idfs").is_none_or(Vec::is_empty);
    if lacks_idfs {
        let term_count = stored.0.get("scales").map_or(0, |scales| scales.len() / size_of::<f32>());
        insert("idfs", encode_floats(std::iter::repeat_n(1.0, term_count)));
        insert("unknown_idf", to_json(&1.0));
    }
    // The digest had another layout, and the lexicon and the embeddings could hold private words.
    let extra_label_count = read_json(stored, "provenance")?["further_labels"].as_u64().unwrap_or(0);
    let provenance = json!({ "digest": null, "is_shareable": false, "further_labels": extra_label_count, "lacks_idfs": lacks_idfs });
    insert("provenance", to_json(&provenance));

    let old_scoring = read_json(stored, "scoring")?;
    insert("scoring", to_json(&scoring::convert_params(&old_scoring, lacks_idfs)?));
    insert("meanings", scoring::convert_embedding_weights(&old_scoring, stored));
    insert("shared_meaning", Vec::new());
    if lacks_idfs && read_json(stored, "settings")?["method"] == "carriers" {
        insert("domains", to_json(&scoring::convert_version_1_thresholds(read_json(stored, "domains")?)));
    }
    insert(
        "calibration",
        to_json(&calibration::convert(&read_json(stored, "calibration")?, &read_json(stored, "domains")?)?),
    );
    Ok(parts)
}

/// A missing part is null.
fn read_json(stored: &Parts, name: &str) -> Result<Value, StoreErrorKind> {
    stored
        .0
        .get(name)
        .map_or(Ok(Value::Null), |data| serde_json::from_slice(data).map_err(StoreErrorKind::damaged))
}

/// The SQL expression for whether a row of `documents` is unlabelled.
pub(crate) fn get_unlabelled_column(version: i32) -> &'static str {
    if version >= 3 { "unlabelled" } else { "false" }
}

/// Up to version 3 several documents could share an ID. Loading them numbers their IDs.
pub(crate) fn has_unique_ids(version: i32) -> bool {
    version >= 4
}
