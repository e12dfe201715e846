//! A stored document, analysed with the current library.

use std::collections::BTreeSet;
use std::ops::Range;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::Uri;
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Value, json};

use super::common::{AppState, create_image_response, run_queued};
use super::results::{find_batch, find_document, get_result_library};
use crate::library::Analysis;
use crate::plot::PlotRenderer;
use crate::rows::{Details, Format, Row, passage_list, passages, row};
use crate::web::error::ApiResult;

/// Only this prefix of a text is returned, with its words' spans.
const MAX_DISPLAYED_CHARACTERS: usize = 100_000;
/// Word attribution needs many times a text's size in memory.
const MAX_EXPLAINED_CHARACTERS: usize = 2_000_000;
const SUPPORTING_WORD_COUNT: usize = 40;
const OPPOSING_WORD_COUNT: usize = 20;

pub(super) async fn get_details(State(app): AppState, Path(result_id): Path<i64>) -> ApiResult<Json<Row>> {
    run_queued(app, move |app| {
        let ((id, text), library) = (find_document(app, result_id)?, get_result_library(app, result_id)?);
        let analysis = library.analyze(&text);
        let start = |characters| {
            &text[..text.char_indices().nth(characters).map_or(text.len(), |(offset, _)| offset)]
        };
        let displayed_text = start(MAX_DISPLAYED_CHARACTERS);
        let mut details = Details::default().row(&id, &text, &analysis, Format::Json);
        details.extend(row(json!({
            "batch_domains": find_batch(app, result_id)?["domains"],
            "why_none": analysis.why_none(),
            "top": analysis.ranking(),
            "words": list_attributed_words(&analysis, start(MAX_EXPLAINED_CHARACTERS), displayed_text),
            "passages": passage_list(&passages(&library, &text)),
            "characters": text.chars().count(),
            "text": displayed_text,
        })));
        if library.has_several_labels() && app.live.is_editable {
            details.insert("training_labels".into(), json!(find_training_labels(app, &text)?));
        }
        Ok(Json(details))
    })
    .await
}

/// The text's domains, if it is an example. A correction starts from these.
fn find_training_labels(app: &crate::web::app::App, text: &str) -> ApiResult<Option<BTreeSet<String>>> {
    let text_key = textral_core::dataset::TextKey::from_text(text);
    app.with_dataset(|dataset| {
        let mut rows = dataset
            .set
            .iter_rows()
            .filter(|row| !row.is_unlabelled && row.text.get_key() == text_key)
            .peekable();
        Ok(rows.peek().is_some().then(|| rows.filter_map(|row| row.label.map(str::to_owned)).collect()))
    })
}

/// The words of greatest weight, each with its character spans in `shown`.
fn list_attributed_words(analysis: &Analysis, text: &str, displayed_text: &str) -> Vec<Value> {
    let (reasons, starts) =
        (analysis.explain(text), Vec::from_iter(displayed_text.char_indices().map(|(offset, _)| offset)));
    let in_characters = |bytes: &Range<usize>| {
        [bytes.start, bytes.end].map(|offset| starts.partition_point(|&start| start < offset))
    };
    let is_strong = |offset: usize, weight: f64| {
        if weight > 0.0 {
            offset < SUPPORTING_WORD_COUNT
        } else {
            reasons.len() - offset <= OPPOSING_WORD_COUNT
        }
    };
    let strong = reasons.iter().enumerate().filter(|&(offset, reason)| is_strong(offset, reason.weight));
    let words = strong.map(|(_, reason)| {
        let spans: Vec<_> =
            reason.spans.iter().filter(|span| span.end <= displayed_text.len()).map(in_characters).collect();
        json!({ "word": reason.word, "weight": reason.weight, "spans": spans })
    });
    words.collect()
}

#[derive(Deserialize)]
pub(super) struct DomainQuery {
    /// Replaces the nearest domain.
    domain: Option<String>,
    top: Option<u16>,
}

impl DomainQuery {
    fn find_position(&self, analysis: &Analysis) -> ApiResult<Option<usize>> {
        let chosen = self.domain.as_deref().map(|name| analysis.library().position(name)).transpose()?;
        Ok(chosen.or(analysis.nearest()))
    }
}

pub(super) async fn get_spectrum(
    State(app): AppState,
    Path(result_id): Path<i64>,
    Query(query): Query<DomainQuery>,
) -> ApiResult<Json<Value>> {
    run_queued(app, move |app| {
        let ((_, text), library) = (find_document(app, result_id)?, get_result_library(app, result_id)?);
        let analysis = library.analyze(&text);
        let position = query.find_position(&analysis)?;
        let (domain, domain_match) =
            (position.map(|offset| &library.domains()[offset]), position.and_then(|offset| analysis.against(offset)));
        let blend = analysis.blend().filter(|_| position == analysis.nearest()).map(|spectrum| {
            let names = analysis.blended().iter().map(|&offset| library.domains()[offset].name());
            json!({ "domains": Vec::from_iter(names), "spectrum": spectrum.to_vec() })
        });
        Ok(Json(json!({
            "blend": blend,
            "domain": domain.map(|domain| domain.name()),
            "distance": domain_match.as_ref().map(|domain_match| domain_match.distance),
            "threshold": domain_match.as_ref().map(|domain_match| domain_match.threshold),
            "document": position.and_then(|offset| analysis.spectrum(offset)).map(|powers| powers.to_vec()),
            "carriers": Vec::from_iter(library.domains().iter().enumerate().map(|(offset, domain)| json!({ "domain": domain.name(), "carrier": analysis.carrier(offset, position.unwrap_or(0)) }))),
            "other_carrier": library.carrier(library.domains().len()),
            "library": domain.map(|domain| domain.mean_spectrum().to_vec()),
        })))
    })
    .await
}

pub(super) async fn get_spectrum_image(
    State(app): AppState,
    Path(result_id): Path<i64>,
    Query(query): Query<DomainQuery>,
    Query(renderer): Query<PlotRenderer>,
    uri: Uri,
) -> ApiResult<Response> {
    run_queued(app, move |app| {
        let ((id, text), library) = (find_document(app, result_id)?, get_result_library(app, result_id)?);
        let analysis = library.analyze(&text);
        let position = query.find_position(&analysis)?.filter(|_| query.domain.is_some());
        let image = renderer.against_domains(
            &id,
            &text,
            &analysis,
            crate::plot::Against::new(position, query.top),
        )?;
        Ok(create_image_response(&image, &format!("result-{result_id}"), &uri))
    })
    .await
}
