//! Why a document got no domain.

use serde::Serialize;

use super::prediction::Prediction;
use super::spectra::LinePowers;

/// A text with a lower coverage has too few known words.
const MIN_COVERAGE: f32 = 0.6;
/// A text with fewer words is too short.
const MIN_WORD_COUNT: f32 = 3.0;
/// A second line with this fraction of the first one's power competes with it.
const MIN_RUNNER_UP_RATIO: f64 = 0.5;

/// The main reason for the answer none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RejectionReason {
    /// The library knows none of its words.
    UnknownWords,
    /// It is under the threshold, but its confidence is too low for the guaranteed precision.
    Unsure,
    /// It has only a word or two, or the library knows too few of its words.
    LittleText,
    /// The background's line is the strongest.
    OtherSubject,
    /// Two domains have about equal power.
    BetweenDomains,
    /// Its spectrum is nearly flat.
    Faint,
    /// One line stands out, and is too weak for the threshold.
    OverThreshold,
}

impl Prediction<'_> {
    /// `None` if the document got a domain.
    pub fn why_none(&self) -> Option<RejectionReason> {
        if self.verdict().domain().is_some() {
            return None;
        }
        let Some(nearest) = self.nearest else { return Some(RejectionReason::UnknownWords) };
        let (stats, mut shares) = (nearest.stats, self.shares().unwrap_or_default());
        let background_share = shares.pop().unwrap_or(0.0);
        shares.sort_by(|a, b| b.total_cmp(a));
        Some(match shares[..] {
            _ if self.compute_threshold_verdict().domain().is_some() => RejectionReason::Unsure,
            [first, ..] if background_share > first => RejectionReason::OtherSubject,
            _ if self.is_nearly_flat() == Some(true) => RejectionReason::Faint,
            [first, second, ..] if second > MIN_RUNNER_UP_RATIO * first => RejectionReason::BetweenDomains,
            _ if stats.word_count < MIN_WORD_COUNT || stats.coverage < MIN_COVERAGE => {
                RejectionReason::LittleText
            }
            _ => RejectionReason::OverThreshold,
        })
    }

    /// Whether the strongest line has closed less than half of the gap between a flat spectrum and the threshold.
    /// Moving power from the floor to the right line lowers the area by twice that power.
    fn is_nearly_flat(&self) -> Option<bool> {
        let (LinePowers { lines, floor }, nearest) =
            (LinePowers::from_spectra(self.model, &self.spectra)?, self.verdict().nearest?);
        let strongest_fraction =
            lines.iter().copied().fold(0.0, f64::max) / (floor + lines.iter().sum::<f64>());
        Some(2.0 * strongest_fraction < nearest.distance - nearest.threshold)
    }
}
