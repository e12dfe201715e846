//! The thresholds that reject a given fraction of the domains' own documents.
//!
//! A domain's distances are modelled as a mixture of three samples: its own held-out distances, those of all domains,
//! and the prior. The weights shift from the last to the first as examples arrive.

use super::Calibration;
use super::distances::{EXCERPT_WORD_COUNT, FLAT_DISTANCE, sort_distances};
use crate::lexicon::TextStats;
use crate::matching::threshold;
use crate::model::tuning::TUNING;

#[derive(Debug, Clone, Default)]
pub struct Thresholds {
    /// Each domain's, for a text of full length.
    pub domains: Vec<f64>,
    full_length: f32,
    /// For a text with the length of an excerpt, or less.
    excerpt: f64,
    /// For a text in an unseen language.
    cross_lingual: f64,
}

impl Thresholds {
    pub fn fixed(domains: Vec<f64>) -> Self {
        Self { domains, ..Self::default() }
    }

    /// The domain's threshold, raised for a short text or an unseen language.
    pub fn get_for_text(&self, domain: usize, stats: &TextStats) -> f64 {
        let (full, mut threshold) = (self.full_length, self.domains[domain]);
        if self.excerpt > threshold && stats.word_count < full {
            let shortness = (full / stats.word_count).ln() / (full / EXCERPT_WORD_COUNT).ln();
            threshold += (self.excerpt - threshold) * f64::from(shortness.clamp(0.0, 1.0));
        }
        if stats.is_cross_lingual { threshold.max(self.cross_lingual) } else { threshold }
    }
}

/// The lowest threshold that rejects at most `rate` of a mixture of sorted samples, each with its weight.
fn find_upper_quantile(mixture: &[(&[f32], f64)], rate: f64) -> f64 {
    let components = || mixture.iter().filter(|(sample, _)| !sample.is_empty());
    let max_tail_weight = rate * components().map(|(_, weight)| weight).sum::<f64>();
    let is_too_low = |threshold: f32| {
        let tail_weights = components().map(|(sample, weight)| {
            weight
                * (1.0
                    - sample.partition_point(|&distance| distance <= threshold) as f64 / sample.len() as f64)
        });
        tail_weights.sum::<f64>() > max_tail_weight
    };
    let candidates =
        components().filter_map(|(sample, _)| sample.get(sample.partition_point(|&value| is_too_low(value))));
    // The margin keeps `distance / threshold` defined when every distance is zero.
    candidates.copied().reduce(f32::min).map_or(0.0, |distance| f64::from(distance) + 1e-6)
}

impl Calibration {
    fn group_distances(&self, domain_count: usize) -> Vec<Vec<f32>> {
        let mut by_domain = vec![Vec::new(); domain_count];
        self.records.iter().for_each(|record| by_domain[record.label].push(record.distance));
        by_domain
    }

    /// Under `paper`, each domain has its own scale of distances.
    pub fn compute_independent_thresholds(&self, domain_count: usize, reject_rate: f64) -> Thresholds {
        let by_domain = self.group_distances(domain_count).into_iter();
        let thresholds =
            by_domain.map(|sample| threshold(sample.into_iter().map(f64::from).collect(), reject_rate));
        Thresholds::fixed(thresholds.map(Option::unwrap_or_default).collect())
    }

    pub fn compute_thresholds(&self, domain_count: usize, reject_rate: f64) -> Thresholds {
        let pooled = sort_distances(self.records.iter().map(|record| record.distance));
        let data_share = pooled.len() as f64 / (pooled.len() as f64 + TUNING.prior_weight);
        let rate = 1.0 - (1.0 - reject_rate).powf(TUNING.fold_rejection_factor.powf(data_share));
        let [prior, excerpts, cross_lingual] = [&self.prior, &self.excerpts, &self.cross_lingual]
            .map(|sample| sort_distances(sample.iter().copied()));
        let slack = TUNING.slack * (1.0 - rate / TUNING.max_slack_rate);
        let median = pooled.get(pooled.len() / 2).filter(|_| slack > 0.0);
        let min_threshold =
            median.map_or(0.0, |&median| f64::from(median) + slack * (FLAT_DISTANCE - f64::from(median)));
        let domains = self.group_distances(domain_count).into_iter().map(|sample| {
            // The pooled sample represents a domain only if that has some examples of its own.
            let size = sample.len() as f64;
            let pooled_share = data_share * (1.0 - (size + 1.0).powi(-2));
            let mixture = [
                (&sort_distances(sample)[..], size),
                (&pooled, TUNING.pooling_weight * pooled_share),
                (&prior, TUNING.pooling_weight * (1.0 - pooled_share)),
            ];
            find_upper_quantile(&mixture, rate).max(min_threshold)
        });
        Thresholds {
            domains: domains.collect(),
            full_length: self.full_length,
            excerpt: find_upper_quantile(&[(&excerpts, 1.0)], rate),
            cross_lingual: find_upper_quantile(&[(&cross_lingual, 1.0)], rate),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantile_is_the_lowest_distance_with_a_small_enough_tail() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let samples = [(); 3].map(|()| sort_distances((0..random.usize(1..30)).map(|_| random.f32())));
            let (mixture, rate) =
                (samples.each_ref().map(|sample| (&sample[..], 0.1 + random.f64())), random.f64());
            let compute_tail = |threshold: f64| {
                let tails = mixture.iter().map(|(sample, weight)| {
                    weight * sample.iter().filter(|&&value| f64::from(value) >= threshold).count() as f64
                        / sample.len() as f64
                });
                tails.sum::<f64>() / mixture.iter().map(|(_, weight)| weight).sum::<f64>()
            };
            let threshold = find_upper_quantile(&mixture, rate);
            assert!(compute_tail(threshold) <= rate && compute_tail(threshold - 2e-6) > rate);
        }
    }
}
