//! Converts the calibration of format versions 2 and 3.

use serde::Deserialize;
use serde_json::Value;
use textral_core::lexicon::TextStats;
use textral_core::model::{Basis, Calibration, ConfidenceCurve, Nearest, PrecisionCurve};

use crate::format::error::{StoreErrorKind, require};

#[derive(Deserialize, Default)]
#[serde(default)]
struct OldCalibration {
    /// A label, the nearest domain, the distance, the word count, and a factor that is no longer used.
    records: Vec<(usize, usize, f32, f32, f32)>,
    /// By word count, from 40 on.
    excerpts: Vec<(f32, Vec<f32>)>,
    full_length: f32,
    fallback: f32,
    simulated: Vec<f32>,
    unlabelled: Vec<f32>,
    translated: Vec<f32>,
    confidence: Option<OldConfidence>,
    cuts: Option<PrecisionCurve>,
}

#[derive(Deserialize)]
struct OldConfidence {
    coefficients: [f64; 3],
}

pub(super) fn convert(calibration: &Value, domains: &Value) -> Result<Option<Calibration>, StoreErrorKind> {
    let Some(old) = Option::<OldCalibration>::deserialize(calibration).map_err(StoreErrorKind::damaged)?
    else {
        return Ok(None);
    };
    let domain_count = domains.as_array().map_or(0, Vec::len);
    require(old.records.iter().all(|record| record.0 < domain_count), "its calibration is inconsistent")?;
    let held_out = Vec::from_iter(old.records.iter().map(|&(label, domain, distance, word_count, _)| {
        let stats = TextStats { word_count, ..TextStats::default() };
        (label, Nearest { domain, distance: distance.into(), margin: Some(1.0), stats })
    }));
    let refitted = Calibration::fit(&held_out, domain_count, false);
    let (confidence, precision) = match (old.confidence, old.cuts) {
        (None, _) => (None, PrecisionCurve::default()),
        // Version 2 stored no cutoffs, and its records have no margins. So both curves follow the distance alone.
        (Some(_), None) if domain_count > 1 => (
            refitted.confidence.map(|ConfidenceCurve([a, b, _])| ConfidenceCurve([a, b, 0.0])),
            refitted.precision,
        ),
        (Some(curve), cutoffs) => (Some(ConfidenceCurve(curve.coefficients)), cutoffs.unwrap_or_default()),
    };
    let is_unlabelled = old.records.is_empty() && !old.unlabelled.is_empty();
    let fallback = Vec::from_iter(old.records.is_empty().then_some(old.fallback));
    Ok(Some(Calibration {
        basis: confidence.as_ref().and(if is_unlabelled { Some(Basis::Unlabelled) } else { refitted.basis }),
        records: refitted.records,
        prior: [old.unlabelled, old.simulated, fallback]
            .into_iter()
            .find(|sample| !sample.is_empty())
            .unwrap_or_default(),
        cross_lingual: old.translated,
        excerpts: old.excerpts.into_iter().next().unwrap_or_default().1,
        full_length: old.full_length,
        confidence,
        precision,
    }))
}
