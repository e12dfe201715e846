//! The tuned constants of the learner and its calibration.
//!
//! They were chosen on splits of the training sets of all benchmark tasks together. A change affects only new
//! libraries, except where a constant is read when a library is used: in thresholds, guarantees, labels and mixtures.

use serde::{Deserialize, Serialize};

use super::signal_params::{FloorParams, SignalParams};
use crate::lexicon::PositionBoost;

/// The settings that each library selects by cross-validation on its own examples.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hyperparameters {
    /// The length of a text's embedding, where its term vector has length 1.
    pub embedding_weight: f64,
    /// The weight of the loss against the L2 penalty: the SVM's `C`.
    pub cost: f64,
    /// A term is scaled by `(1 − its entropy over the classes)` to this power.
    pub entropy_exponent: f64,
    /// Whether a domain that has documents is also trained on its name and description.
    pub uses_descriptions: bool,
}

pub struct Tuning {
    // Features.
    /// Each library stores a copy.
    pub signal: SignalParams,
    /// A subword's scale, relative to a word's. A word has about fifteen.
    pub subword_scale: f32,
    /// Only this many words of a text make pairs. Later ones would cost a third of the time, and change few verdicts.
    pub pair_limit: usize,
    /// The weight of a name with its description, in examples. A keyword has weight 1.
    pub description_weight: f32,

    // The objective.
    /// The length of the term centroid that a class's weights are regularised towards.
    pub term_prior: f32,
    /// The same for the embedding centroid of an empty class.
    pub embedding_prior: f32,
    /// The class size that halves that length, and the number of documents at which each has half its weight.
    pub half_weight_size: f32,
    /// A document's margin must reach this over the square root of the document count, where the hinge is at 1. A wider
    /// one would cost a large library accuracy.
    pub min_margin: f32,
    /// The solver's passes over the examples: for the library's weights, and for those that are only validated.
    pub final_pass_count: usize,
    pub validation_pass_count: usize,

    // Hyperparameter selection.
    pub defaults: Hyperparameters,
    /// Each field is tried on its own. The cost is also tried as many times lower as this one is higher.
    pub alternatives: Hyperparameters,
    /// The held-out log loss in nats that an alternative must save. It is the log prior odds of the default.
    pub selection_penalty: f64,
    /// Selection uses as many folds as hold this many documents.
    pub min_selection_size: usize,

    // Self-training.
    pub round_count: usize,
    /// The fraction of the unlabelled documents that the last round labels.
    pub pseudo_label_fraction: f32,
    /// A pseudo-label's weight, in examples.
    pub pseudo_label_weight: f32,
    /// Moves a class's quota from its predicted share (0) to an equal share (1), geometrically.
    pub quota_equality: f32,

    // Thresholds.
    /// The prior over the best score of a domain's own document is log-uniform on this range.
    pub prior_scores: [f32; 2],
    /// The prior's weight, in documents.
    pub prior_weight: f64,
    /// The weight of all domains' distances in one domain's distribution, in documents.
    pub pooling_weight: f64,
    /// A fold is trained on fewer documents than the library, so it may reject this many times as often.
    pub fold_rejection_factor: f64,
    /// A threshold is at least this fraction of the way from the median distance to that of a flat spectrum. Filled-in
    /// forms all have nearly one distance.
    pub slack: f64,
    /// `slack` falls linearly to 0 as the reject rate reaches this value.
    pub max_slack_rate: f64,

    // Confidence.
    /// The prior log odds of a correct domain: the coefficients of 1, `distance − 1` and `ln margin`. Each has
    /// variance 1.
    pub confidence_prior: [f64; 3],
    /// What the first loses for each unit of `ln(domain count)`.
    pub confidence_prior_decline: f64,
    /// The factor on the prior log odds after self-training, which widens margins more than it raises accuracy.
    pub self_training_discount: f64,

    // Precision.
    /// The lower confidence bound of a guarantee is this many standard errors under the estimate.
    pub guarantee_z_score: f64,

    // Several labels.
    /// The prior log odds that a further domain applies: the coefficients of 1 and of its line's relative height.
    pub label_prior: [f64; 2],
    /// The inverse variance of each coefficient.
    pub label_prior_precision: f64,
    /// A domain applies from this probability on. F1 is highest at about half of its own value.
    pub min_label_probability: f64,

    // Mixtures.
    /// The second line's minimum power, as a fraction of the first's. A line leaks about half of that.
    pub min_mixture_ratio: f64,
    /// A segment is classified only if its terms favour the second domain by this score.
    pub min_segment_margin: f32,
    /// The confidence at which a segment is clearly in its domain.
    pub min_segment_confidence: f64,
}

pub const TUNING: Tuning = Tuning {
    signal: SignalParams {
        position_boost: PositionBoost { boost: 1.5, words: 40.0 },
        unknown_word_weight: 0.15,
        embedded_coverage: 0.4,
        cross_lingual_gain: 2.0,
        floor: FloorParams {
            softplus_beta: 6.0,
            base_noise: 1.0,
            midpoint: 0.35,
            exponent: 1.3,
            max_height: 10.0,
        },
    },
    subword_scale: 0.3,
    pair_limit: 100,
    description_weight: 4.0,

    term_prior: 1.2,
    min_margin: 2.5,
    embedding_prior: 6.5,
    half_weight_size: 10.0,
    final_pass_count: 6,
    validation_pass_count: 3,

    defaults: Hyperparameters {
        embedding_weight: 0.75,
        cost: 0.5,
        entropy_exponent: 0.5,
        uses_descriptions: true,
    },
    alternatives: Hyperparameters {
        embedding_weight: 0.3,
        cost: 2.0,
        entropy_exponent: 1.0,
        uses_descriptions: false,
    },
    selection_penalty: 1.5,
    min_selection_size: 250,

    round_count: 2,
    pseudo_label_fraction: 0.75,
    pseudo_label_weight: 0.2,
    quota_equality: 0.25,

    prior_scores: [0.15, 3.0],
    prior_weight: 2.0,
    pooling_weight: 50.0,
    fold_rejection_factor: 1.25,
    slack: 0.4,
    max_slack_rate: 0.25,

    confidence_prior: [2.4, -1.9, 0.5],
    confidence_prior_decline: 0.3,
    self_training_discount: 0.55,

    guarantee_z_score: 1.5,

    label_prior: [-6.0, 10.0],
    label_prior_precision: 0.05,
    min_label_probability: 0.4,

    min_mixture_ratio: 0.12,
    min_segment_margin: 0.25,
    min_segment_confidence: 0.87,
};
