//! What a library stores, besides its weights, about how a text becomes a signal.

use serde::{Deserialize, Serialize};

use super::label_rule::LabelRule;
use super::signal_params::SignalParams;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScoringParams {
    pub signal: SignalParams,
    /// Whether the library has documents, but almost none in English, and almost none in Chinese.
    pub is_unseen_language: [bool; 2],
    /// There is one if any training text has several labels.
    pub labels: Option<LabelRule>,
    /// The number of carriers that the domains share, if they are too many to have one each.
    pub shared_carriers: Option<usize>,
}
