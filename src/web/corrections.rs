//! The user's answers, under the library's current names.

use foldhash::HashMap;
use serde_json::{Value, json};
use textral_core::dataset::TextKey;

use super::app::App;
use super::data::Filter;
use super::error::ApiResult;
use crate::rows::{Row, row};

/// A result's `corrected` field.
pub(super) fn format_correction(labels: &[String]) -> Value {
    let mut answer = row(json!({ "domain": labels.first() }));
    answer.extend((labels.len() > 1).then(|| ("domains".to_owned(), json!(labels))));
    answer.into()
}

/// The labels of each corrected result that `filter` selects. If its text is an example, they are that example's
/// current labels, so they follow a rename, a merge or a move.
pub(super) fn load_corrections(app: &App, filter: &Filter) -> ApiResult<HashMap<i64, Vec<String>>> {
    let mut corrections = app.data.list_corrections(filter)?;
    if corrections.is_empty() {
        return Ok(corrections);
    }
    let texts = app.data.list_texts(&Vec::from_iter(corrections.keys().copied()))?;
    app.with_dataset(|dataset| {
        let mut labels_by_text = HashMap::<_, Vec<_>>::default();
        for example in dataset.set.iter_rows().filter(|example| !example.is_unlabelled) {
            labels_by_text.entry(example.text.get_key()).or_default().extend(example.label);
        }
        for (result_id, text) in texts {
            if let Some(labels) = labels_by_text.get_mut(&TextKey::from_text(&text)) {
                let stored = &corrections[&result_id];
                labels.sort_by_key(|&label| {
                    (stored.iter().position(|other| other == label).unwrap_or(usize::MAX), label)
                });
                labels.dedup();
                corrections.insert(result_id, labels.iter().map(|&label| label.to_owned()).collect());
            }
        }
        Ok(corrections)
    })
}

/// Writes the current labels into each result's `corrected` field.
pub(super) fn update_corrections(app: &App, results: &mut [Row]) -> ApiResult<()> {
    let corrected = Vec::from_iter(results.iter_mut().filter(|result| result.contains_key("corrected")));
    let result_ids = Vec::from_iter(corrected.iter().filter_map(|result| result["result"].as_i64()));
    let corrections = load_corrections(app, &Filter::from_ids(result_ids.clone()))?;
    for (result, result_id) in corrected.into_iter().zip(result_ids) {
        result.extend(
            corrections.get(&result_id).map(|labels| ("corrected".to_owned(), format_correction(labels))),
        );
    }
    Ok(())
}

/// Lets `filter` match Chinese names and corrections.
pub(super) fn resolve_filter(app: &App, mut filter: Filter) -> ApiResult<Filter> {
    if filter.matches_labels() {
        let library = app.live.get_library().ok();
        let domains = library.iter().flat_map(|library| library.domains());
        let chinese_names =
            Vec::from_iter(domains.filter_map(|domain| Some((domain.name(), domain.chinese_name()?))));
        filter.resolve_labels(&chinese_names, &load_corrections(app, &Filter::default())?);
    }
    Ok(filter)
}
