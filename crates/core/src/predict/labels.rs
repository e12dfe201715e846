//! Documents with several labels. Each domain that applies has a line in the spectrum.

use super::blend::Blend;
use super::spectra::{LinePowers, Spectra};
use crate::lexicon::TextStats;
use crate::model::{LabelCandidate, Model, Nearest};

/// The most domains that are measured besides the nearest.
const MAX_CANDIDATES: usize = 16;
/// A line under this fraction of the peak height is never a label.
const MIN_HEIGHT: f64 = 0.2;

/// A document's distances to the domains.
pub struct Measurement {
    /// Distances with their domain indices, in ascending order. Pruned domains are omitted.
    pub distances: Vec<(f64, usize)>,
    pub nearest: Option<Nearest>,
    /// The blend of all domains that apply, if there are several.
    pub blend: Option<Blend>,
}

impl Spectra {
    /// If several domains apply, the distance is to their blend, and the margin is to the nearest domain that does not
    /// apply. So more labels don't lower the confidence.
    pub fn measure(&self, model: &Model, stats: TextStats) -> Measurement {
        let distances = self.find_nearest_domains(model);
        let single_domain = Nearest::new(&distances, stats);
        let (Some(rule), Some(nearest_domain)) = (&model.scoring.labels, single_domain) else {
            return Measurement { distances, nearest: single_domain, blend: None };
        };
        let (applying, extra_labels): (Vec<_>, Vec<_>) = self
            .list_label_candidates(model, &nearest_domain)
            .into_iter()
            .partition(|candidate| rule.applies(candidate));
        if applying.is_empty() {
            return Measurement { distances, nearest: single_domain, blend: None };
        }
        let domains = Vec::from_iter(
            [nearest_domain.domain].into_iter().chain(applying.iter().map(|other| other.domain)),
        );
        let silent = (0..model.domains.len()).filter(|domain| !domains.contains(domain)).take(1);
        let next = extra_labels
            .iter()
            .map(|other| other.distance)
            .chain(silent.filter_map(|domain| self.compute_distance(model, domain)));
        let next = next.reduce(f64::min).unwrap_or(model.settings.method.scale().area_limit());
        let blend = Blend::new(model, self, domains);
        let distance = blend
            .as_ref()
            .map_or(nearest_domain.distance, |blend| blend.distance.min(nearest_domain.distance));
        Measurement {
            distances,
            nearest: Some(Nearest { distance, margin: Some(next - distance), ..nearest_domain }),
            blend,
        }
    }

    /// The other domains with a line over `MIN_HEIGHT`, in descending order of power.
    pub fn list_label_candidates(&self, model: &Model, nearest: &Nearest) -> Vec<LabelCandidate> {
        let Some(LinePowers { lines, floor }) = LinePowers::from_spectra(model, self) else {
            return Vec::new();
        };
        let peak_power = lines.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let height =
            |carrier_index: usize| lines.get(carrier_index).map_or(0.0, |power| (power / peak_power).sqrt());
        // The floor rises as the scores fall, so this ratio recovers the unscaled peak height.
        let log_peak_to_floor = (peak_power / floor.max(1e-9)).ln().clamp(-6.0, 6.0);
        let extra_labels = (0..model.domains.len()).filter(|&domain| domain != nearest.domain);
        let with_carriers =
            extra_labels.filter_map(|domain| Some((domain, self.get_carrier_index(model, domain, None)?)));
        let mut active =
            Vec::from_iter(with_carriers.filter(|&(_, carrier_index)| height(carrier_index) >= MIN_HEIGHT));
        active.sort_by(|a, b| lines[b.1].total_cmp(&lines[a.1]));
        let candidates = active.into_iter().take(MAX_CANDIDATES).filter_map(|(domain, carrier_index)| {
            let (distance, line_height) = (self.compute_distance(model, domain)?, height(carrier_index));
            // A line leaks into its neighbours.
            let leak = height(carrier_index.wrapping_sub(1)).max(height(carrier_index + 1));
            let features = [
                1.0,
                line_height,
                log_peak_to_floor,
                line_height * log_peak_to_floor,
                distance - nearest.distance,
                leak * leak,
            ];
            Some(LabelCandidate { domain, distance, features })
        });
        candidates.collect()
    }
}
