//! Converts the scoring constants and embedding weights of format versions 1 to 3.

use serde_json::Value;
use textral_core::lexicon::PositionBoost;
use textral_core::model::{FloorParams, ScoringParams, SignalParams};

use crate::format::error::StoreErrorKind;
use crate::format::parts::{Parts, encode_floats};

/// Version 1 had no noise floor. Its unknown words made a line, whose power this floor has.
const VERSION_1_FLOOR: FloorParams =
    FloorParams { softplus_beta: 6.0, base_noise: 0.01, midpoint: 0.2, exponent: 1.0, max_height: 8.0 };

/// A floor overlaps a library spectrum more than that line did, which shortens the distances by this factor.
const VERSION_1_DISTANCE_FACTOR: f64 = 0.765;

fn get_number(object: &Value, name: &str, default: f32) -> f32 {
    object[name].as_f64().map_or(default, |number| number as f32)
}

/// Whether the library had no documents, so that every text counted as cross-lingual.
fn is_zero_shot(scoring: &Value) -> bool {
    scoring["meaning"]["is_untaught"] == serde_json::json!([true, true])
}

/// `scoring` is null before version 3. The defaults are the constants of version 2.
pub(super) fn convert_params(scoring: &Value, is_version_1: bool) -> Result<ScoringParams, StoreErrorKind> {
    let (lines, embedding, is_zero_shot) = (&scoring["lines"], &scoring["meaning"], is_zero_shot(scoring));
    let exponent = get_number(lines, "compression", 0.75);
    let midpoint = get_number(lines, "usual_noise", 0.3).sqrt().recip()
        * get_number(lines, "half_floor_ratio", 3.0).powf(-exponent.recip());
    // Version 3 corrected a text's score by its cosine to the domain's centroids. These factors are a fit of that
    // correction to the score, on the benchmark tasks.
    let centroid_weight = if is_zero_shot { 0.0 } else { get_number(embedding, "centroid_weight", 0.0) };
    let floor = FloorParams {
        softplus_beta: get_number(lines, "softness", 3.0),
        base_noise: get_number(lines, "base_noise", 0.2),
        midpoint: midpoint * (1.0 + 0.3 * get_number(embedding, "doubt", 0.0) + 0.03 * centroid_weight),
        exponent: exponent * (1.0 + 0.15 * centroid_weight),
        max_height: get_number(lines, "max_floor", 4.0),
    };
    // A cross-lingual text had full coverage, and its terms were scaled by the fourth root of their own.
    let signal = SignalParams {
        position_boost: if is_version_1 {
            PositionBoost::NONE
        } else {
            PositionBoost { boost: 1.5, words: 40.0 }
        },
        unknown_word_weight: if is_zero_shot { 0.12 } else { 0.0 },
        embedded_coverage: if is_zero_shot { 1.0 } else { get_number(embedding, "known_part", 0.0) },
        cross_lingual_gain: 4.0,
        floor: if is_version_1 { VERSION_1_FLOOR } else { floor },
    };
    Ok(ScoringParams {
        signal,
        is_unseen_language: [0, 1]
            .map(|language| !is_zero_shot && embedding["is_untaught"][language] == true),
        labels: serde_json::from_value(scoring["labels"].clone()).map_err(StoreErrorKind::damaged)?,
        shared_carriers: scoring["shared_carriers"].as_u64().map(|count| count as usize),
    })
}

pub(super) fn convert_version_1_thresholds(mut domains: Value) -> Value {
    for threshold in
        domains.as_array_mut().into_iter().flatten().filter_map(|domain| domain.get_mut("threshold"))
    {
        *threshold = threshold.as_f64().map(|value| VERSION_1_DISTANCE_FACTOR * value).into();
    }
    domains
}

/// Multiplies the weights by the length that a text's embedding had.
pub(super) fn convert_embedding_weights(scoring: &Value, stored: &Parts) -> Vec<u8> {
    let gain =
        if is_zero_shot(scoring) { get_number(&scoring["meaning"], "untaught_gain", 1.0) } else { 1.0 };
    let length = gain * get_number(&scoring["meaning"], "weight", 0.0);
    let weights = stored.0.get("meanings").map_or(&[][..], |data| data.as_chunks().0);
    encode_floats(weights.iter().map(|&bytes| length * f32::from_le_bytes(bytes)))
}
