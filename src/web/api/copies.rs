//! The copies of a deleted result's text that the library and the history still hold.

use std::collections::{BTreeMap, BTreeSet};

use axum::Json;
use axum::extract::State;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use textral_core::dataset::{Operation, TextKey};

use super::common::{AppState, run_queued};
use super::editing::Editable;
use crate::web::app::App;
use crate::web::data::DeletionReport;
use crate::web::error::ApiResult;

/// The number of texts that are read from the results file in one query.
const TEXT_BATCH_SIZE: usize = 256;

#[derive(Serialize)]
pub(super) struct ResultDeletion {
    #[serde(flatten)]
    pub erased: DeletionReport,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remaining_copies: Vec<TextCopies>,
}

#[derive(Serialize)]
struct TextCopies {
    key: TextKey,
    /// The IDs of the training documents with the text.
    library: Vec<String>,
    /// The steps that hold it, so that they can be undone.
    history: Vec<i64>,
}

pub(super) fn delete_results(app: &App, results: &[i64]) -> ApiResult<ResultDeletion> {
    let mut text_keys = BTreeSet::new();
    // Only a library file has training documents and a history.
    for batch in results.chunks(TEXT_BATCH_SIZE).filter(|_| app.live.source.path.is_some()) {
        text_keys
            .par_extend(app.data.list_texts(batch)?.par_iter().map(|(_, text)| TextKey::from_text(text)));
    }
    let erased = app.data.delete_results(results)?;
    let remaining_copies = if text_keys.is_empty() { Vec::new() } else { find_copies(app, &text_keys)? };
    Ok(ResultDeletion { erased, remaining_copies })
}

fn find_copies(app: &App, text_keys: &BTreeSet<TextKey>) -> ApiResult<Vec<TextCopies>> {
    let create_entry = |&key: &TextKey| TextCopies { key, library: Vec::new(), history: Vec::new() };
    app.with_dataset(|dataset| {
        let mut copies = BTreeMap::new();
        for (id, document) in &dataset.set.documents {
            if let Some(&key) = text_keys.get(&document.text.get_key()) {
                copies.entry(key).or_insert_with_key(create_entry).library.push(id.clone());
            }
        }
        for (step, stored_keys) in app.data.list_stored_text_keys()? {
            for &key in text_keys.intersection(&BTreeSet::from_iter(stored_keys)) {
                copies.entry(key).or_insert_with_key(create_entry).history.push(step);
            }
        }
        Ok(copies.into_values().collect())
    })
}

#[derive(Deserialize)]
pub(super) struct DeleteCopiesRequest {
    keys: BTreeSet<TextKey>,
}

/// Removes texts from the library and the history. It can't be undone.
pub(super) async fn delete_copies(
    State(app): AppState,
    editable: Editable,
    Json(DeleteCopiesRequest { keys }): Json<DeleteCopiesRequest>,
) -> ApiResult<Json<DeletionReport>> {
    run_queued(app, move |app| {
        let deleted = find_copies(app, &keys)?.len();
        editable.submit(app, Operation::RemoveTexts { keys: keys.clone() }.into())?;
        // The dataset's lock excludes an undo that would restore a text. The commit lock excludes a rebuild's inverses.
        let _commit_guard = app.live.lock_commit();
        app.with_dataset(|_| Ok(Json(DeletionReport { deleted, ..app.data.delete_history_texts(&keys)? })))
    })
    .await
}
