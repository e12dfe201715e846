//! From class scores to a line for each class and a noise floor.

use std::borrow::Cow;

use super::carrier_allocation::CarrierAllocation;
use super::scores::{ClassScores, Scorer};
use crate::model::FloorParams;
use crate::signal::{Amplitudes, BANDS, FLOOR, FastBurgEstimator, Spectrum};
use crate::text::NormalText;

/// The height of the best domain's line.
const PEAK_HEIGHT: f32 = 2.0;
/// If the best score is under this, all scores are raised by the difference, so that there is always a line.
const MIN_PEAK_SCORE: f32 = 0.05;

/// A background that outscores every domain raises the floor past its usual maximum by at most this factor. Beyond it, the nearest domain
/// would be arbitrary.
const MAX_FLOOR_GAIN: f32 = 2.0;

/// On shared carriers, a domain whose line is under this fraction of the strongest is never the nearest.
const MIN_COMPETITOR_RATIO: f32 = 0.8;

/// The input of the carrier bank.
#[derive(Clone)]
pub struct CarrierLines {
    /// For each active domain, and last for the background.
    pub heights: Vec<Amplitudes>,
    pub floor: f64,
    /// With `None`, every domain is active and has its own carrier.
    pub allocation: Option<CarrierAllocation>,
}

/// A text, scored and ready to become a signal.
pub struct ScoredText {
    pub scores: ClassScores,
    pub lines: CarrierLines,
}

impl ScoredText {
    /// Whether no domain has a higher score than this one.
    pub fn is_top_domain(&self, domain: usize) -> bool {
        let domain_score = self.scores.get_score(domain);
        (0..self.scores.amplitudes.len() - 1).all(|other| self.scores.get_score(other) <= domain_score)
    }
}

impl Scorer<'_> {
    /// `None` if the text has no known term.
    pub fn score(&self, text: &NormalText) -> Option<ScoredText> {
        let scores = self.compute_class_scores(text)?;
        let shared =
            self.params.shared_carriers.map(|carriers| CarrierAllocation::new(&scores.amplitudes, carriers));
        let (allocation, heights) =
            shared.map_or_else(|| (None, scores.amplitudes.clone()), |shared| (Some(shared.0), shared.1));
        let lines = CarrierLines::new(
            heights,
            allocation,
            scores.shared_score,
            scores.normalization.stats.coverage,
            &self.params.signal.floor,
        );
        Some(ScoredText { scores, lines })
    }

    /// The lines of a text whose only pulses are `bands` in `domain`: one line at the peak height, over the floor of
    /// a text with these pulses and this `coverage`. Without one, it is the minimum floor of a library spectrum.
    pub fn isolate_line(&self, domain: usize, bands: Amplitudes, coverage: Option<f32>) -> CarrierLines {
        let allocation =
            self.params.shared_carriers.map(|carriers| CarrierAllocation { domains: vec![domain], carriers });
        let (index, line_count) = if allocation.is_some() { (0, 2) } else { (domain, self.domain_count + 1) };
        let mut heights = vec![[0.0; BANDS]; line_count];
        heights[index] = distribute_over_bands(PEAK_HEIGHT, bands);
        let params = &self.params.signal.floor;
        let floor = coverage.map_or(0.0, |coverage| {
            params.compute_height(params.compute_strength(bands.iter().sum()), coverage)
        });
        CarrierLines { heights, floor: FLOOR.hypot(floor.into()), allocation }
    }
}

impl CarrierLines {
    /// Scales the best domain's line to a fixed height, so that a domain's spectra are similar. The floor rises as the
    /// scores and the coverage fall.
    fn new(
        mut heights: Vec<Amplitudes>,
        allocation: Option<CarrierAllocation>,
        shared_score: f32,
        coverage: f32,
        params: &FloorParams,
    ) -> Self {
        let sum_bands = |bands: &Amplitudes| bands.iter().sum::<f32>();
        let (background, domains) = heights.split_last_mut().expect("there is a background");
        let best_score = domains.iter().map(sum_bands).fold(f32::MIN, f32::max);
        let (strength, background_score) =
            (params.compute_strength(best_score), sum_bands(background).max(0.0));
        // The background's line is bounded, or its leakage would select the adjacent domain. Its excess raises the floor.
        let background_ratio = (background_score / strength).max(1.0);
        let signal = params.compute_strength(best_score + shared_score) / background_ratio;
        let floor = background_ratio.min(MAX_FLOOR_GAIN) * params.compute_height(signal, coverage);
        *background = distribute_over_bands(
            PEAK_HEIGHT * background_score / (background_score + strength),
            *background,
        );
        let offset = (MIN_PEAK_SCORE - best_score).max(0.0);
        for bands in domains {
            let fraction = (sum_bands(bands) + offset).max(0.0) / (best_score + offset);
            *bands = distribute_over_bands(PEAK_HEIGHT * fraction, *bands);
        }
        Self { heights, floor: FLOOR.hypot(floor.into()), allocation }
    }

    /// The domain that each of the first spectra is tuned to. On shared carriers these are the domains that may be the
    /// nearest, and at least two for a margin.
    pub(super) fn iter_targets(&self) -> impl Iterator<Item = Option<usize>> {
        let height = |rank: usize| self.heights[rank].iter().sum::<f32>();
        let domains = self.allocation.iter().flat_map(|allocation| allocation.domains.iter().enumerate());
        let competitors = domains
            .take_while(move |&(rank, _)| rank < 2 || height(rank) >= MIN_COMPETITOR_RATIO * height(0));
        competitors.map(|(_, &domain)| Some(domain)).chain(self.allocation.is_none().then_some(None))
    }

    /// Each carrier's amplitudes in the spectrum that is tuned to `target_domain`.
    fn list_amplitudes(&self, target_domain: Option<usize>) -> Cow<'_, [Amplitudes]> {
        let Some(allocation) = &self.allocation else { return Cow::from(&self.heights) };
        let mut heights = vec![[0.0; BANDS]; allocation.carriers + 1];
        let carrier_indices =
            allocation.assign_carriers(target_domain).into_iter().chain([allocation.carriers]);
        carrier_indices.zip(&self.heights).for_each(|(carrier_index, &line)| heights[carrier_index] = line);
        heights.into()
    }
}

/// Synthesises the signal of each text's lines, tuned to a domain or else to the strongest, and returns its Burg
/// spectrum.
pub(crate) fn estimate_spectra<'a>(
    requests: impl Iterator<Item = (&'a CarrierLines, Option<usize>)>,
    estimator: &FastBurgEstimator,
) -> Vec<Spectrum> {
    let signals =
        Vec::from_iter(requests.map(|(lines, target)| (lines.floor, lines.list_amplitudes(target))));
    estimator
        .estimate_spectra(&Vec::from_iter(signals.iter().map(|(floor, amplitudes)| (*floor, &**amplitudes))))
}

/// A line's height is the sum of all its pulses, and its decay times are those of the positive ones.
fn distribute_over_bands(height: f32, bands: Amplitudes) -> Amplitudes {
    let positive = bands.map(|sum| sum.max(1e-9));
    let total: f32 = positive.iter().sum();
    positive.map(|sum| height * sum / total)
}
