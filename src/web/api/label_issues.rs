//! Label issues and confused domains.

use axum::Json;
use axum::extract::State;
use foldhash::HashMap;
use serde::Deserialize;
use serde_json::{Value, json};
use textral_core::dataset::TextKey;
use textral_core::model::LabelIssue;

use super::common::{AppState, run_queued};
use super::editing::Editable;
use super::examples::PREVIEW_CHARACTERS;
use crate::rows::{row, start_of};
use crate::web::error::ApiResult;

/// Omits the examples that were relabelled since training, and those that the user has dismissed.
pub(super) async fn list_label_issues(State(app): AppState) -> ApiResult<Json<Value>> {
    run_queued(app, |app| {
        let library = app.live.get_library()?;
        let dismissals = app.data.list_dismissals()?;
        app.with_dataset(|dataset| {
            let set = &dataset.set;
            let rows = HashMap::from_iter(set.iter_rows().map(|row| ((row.text.get_key(), row.class), row)));
            let format_issue = |issue: &LabelIssue| {
                let domain_id = set.find_domain(&issue.label)?;
                let example = rows.get(&(issue.key, Some(domain_id)))?;
                let mut format_issue = row(issue);
                format_issue.insert("start".into(), start_of(&example.text.content, PREVIEW_CHARACTERS).into());
                // A confirmed domain that is gone was merged into this one.
                let mut confirmed = dismissals.get(&issue.key.to_string()).into_iter().flatten();
                (!confirmed.any(|id| *id == domain_id || !set.domains.contains_key(id))).then_some(format_issue)
            };
            let pairs = library.confused_pairs().into_iter().filter_map(|pair| {
                let examples = Vec::from_iter(pair.examples.into_iter().filter_map(format_issue));
                (!examples.is_empty()).then(|| json!({ "domains": pair.domains, "examples": examples }))
            });
            Ok(Json(json!({ "suspects": Vec::from_iter(library.suspects().iter().filter_map(format_issue)), "pairs": Vec::from_iter(pairs) })))
        })
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct Dismissal {
    key: TextKey,
    label: String,
    dismissed: bool,
}

pub(super) async fn dismiss_label_issue(
    State(app): AppState,
    _: Editable,
    Json(dismissal): Json<Dismissal>,
) -> ApiResult<Json<Value>> {
    run_queued(app, move |app| {
        if dismissal.dismissed {
            let domain_id =
                app.with_dataset(|dataset| Ok(dataset.set.require_domain(&dismissal.label)?))?;
            app.data.insert_dismissal(dismissal.key, domain_id)?;
        } else {
            app.data.delete_dismissals(dismissal.key)?;
        }
        Ok(Json(json!({ "dismissed": dismissal.dismissed })))
    })
    .await
}
