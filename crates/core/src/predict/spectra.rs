//! From a text to its spectra under either method, and on to the nearest domains.

use super::lines::{CarrierLines, estimate_spectra};
use super::scores::ClassScores;
use super::spectrum_cache::SpectrumCache;
use crate::lexicon::KnownWords;
use crate::matching::distance;
use crate::model::{Method, Model, Transform};
use crate::signal::{Estimator, FastBurgEstimator, Spectrum, pulse_train};
use crate::text::NormalText;
use crate::vectorized;

/// Far domains are all about equally far, so the search may overestimate a margin by this fraction.
const MARGIN_TOLERANCE: f64 = 0.1;

/// A document's spectra. One is absent where the document has no known term.
pub enum Spectra {
    Shared(Option<Spectrum>),
    Allocated(Box<SpectrumCache>),
    PerDomain(Vec<Option<Spectrum>>),
}

impl Spectra {
    /// Each text's spectra, and under `carriers` its scores.
    pub fn from_texts(model: &Model, texts: &[NormalText]) -> Vec<(Self, Option<ClassScores>)> {
        match &model.transform {
            Transform::Carriers(estimator) => {
                let scored = Vec::from_iter(texts.iter().map(|text| model.create_scorer().score(text)));
                let lines = Vec::from_iter(scored.iter().flatten().map(|scored| &scored.lines));
                let mut spectra = Self::from_batch(&lines, estimator).into_iter();
                let pairs = scored
                    .into_iter()
                    .map(|scored| scored.and_then(|scored| Some((spectra.next()?, Some(scored.scores)))));
                pairs.map(|pair| pair.unwrap_or((Self::Shared(None), None))).collect()
            }
            Transform::Paper(estimator) => Vec::from_iter(texts.iter().map(|text| {
                let words = KnownWords::new(&model.lexicon, &model.extractor.tokenizer, text);
                let spectra =
                    (0..model.domains.len()).map(|domain| estimate_paper_spectrum(estimator, &words, domain));
                (Self::PerDomain(spectra.collect()), None)
            })),
        }
    }

    /// The spectra of each text's lines. They are estimated together, in SIMD lanes.
    pub fn from_batch(batch: &[&CarrierLines], estimator: &FastBurgEstimator) -> Vec<Self> {
        let requests =
            batch.iter().flat_map(|&lines| lines.iter_targets().map(move |target| (lines, target)));
        let mut spectra = estimate_spectra(requests, estimator).into_iter();
        Vec::from_iter(batch.iter().map(|&lines| match &lines.allocation {
            Some(allocation) => {
                let spectra = spectra.by_ref().take(lines.iter_targets().count()).collect();
                Self::Allocated(Box::new(SpectrumCache::new(lines.clone(), allocation.clone(), spectra)))
            }
            None => Self::Shared(spectra.next()),
        }))
    }

    pub fn from_lines(lines: &CarrierLines, estimator: &FastBurgEstimator) -> Self {
        Self::from_batch(&[lines], estimator).remove(0)
    }

    /// The spectrum that is compared with `domain`.
    pub fn get_for_domain(&self, model: &Model, domain: usize) -> Option<&Spectrum> {
        match (self, &model.transform) {
            (Self::Allocated(cache), Transform::Carriers(estimator)) => {
                Some(cache.get_spectrum(domain, estimator))
            }
            (Self::PerDomain(spectra), _) => spectra.get(domain)?.as_ref(),
            _ => self.get_first(),
        }
    }

    /// The spectrum for all domains, or for the strongest on shared carriers. `None` under `paper`.
    pub fn get_first(&self) -> Option<&Spectrum> {
        match self {
            Self::Shared(spectrum) => spectrum.as_ref(),
            Self::Allocated(cache) => cache.competitor_spectra.first(),
            Self::PerDomain(_) => None,
        }
    }

    /// A class's carrier index in the spectrum that is `target_domain` to a domain, or else in the first.
    pub fn get_carrier_index(
        &self,
        model: &Model,
        class: usize,
        target_domain: Option<usize>,
    ) -> Option<usize> {
        let Self::Allocated(cache) = self else { return Some(model.get_default_carrier_index(class)) };
        if class == model.domains.len() || target_domain == Some(class) {
            return Some(model.get_default_carrier_index(class));
        }
        cache.allocation.find_rank(class).map(|rank| cache.allocation.assign_carriers(target_domain)[rank])
    }

    /// A domain's mean spectrum, with its line shifted to that carrier.
    pub fn compute_mean_spectrum(
        &self,
        model: &Model,
        domain: usize,
        target_domain: Option<usize>,
    ) -> Spectrum {
        let (mut mean, default_carrier_index) =
            (model.domains[domain].mean_spectrum(), model.get_default_carrier_index(domain));
        if let Some(carrier_index) = self
            .get_carrier_index(model, domain, target_domain)
            .filter(|&carrier_index| carrier_index != default_carrier_index)
        {
            let (carriers, bins) =
                (model.count_carriers(), mean.as_slice_mut().expect("the array is contiguous"));
            let width = (bins.len() - 1) / (carriers + 1);
            bins[1..=carriers * width]
                .rotate_right((carriers + carrier_index - default_carrier_index) % carriers * width);
        }
        mean
    }

    pub fn compute_distance(&self, model: &Model, domain: usize) -> Option<f64> {
        distance(self.get_for_domain(model, domain)?.view(), model.domains[domain].spectra.rows())
    }

    /// Distances with their domain indices, in ascending order. Pruned domains are omitted.
    pub fn find_nearest_domains(&self, model: &Model) -> Vec<(f64, usize)> {
        let measure = |domain| self.compute_distance(model, domain);
        if let Some((bounds, spectrum)) = model.bounds.as_ref().zip(self.get_first()) {
            return bounds.search(spectrum.view(), MARGIN_TOLERANCE, measure);
        }
        let measured = |index| Some((measure(index)?, index));
        let mut all: Vec<_> = match self {
            Self::Allocated(cache) => cache.list_competitors().iter().copied().filter_map(measured).collect(),
            _ => (0..model.domains.len()).filter_map(measured).collect(),
        };
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all
    }
}

/// The spectrum that is compared with one domain's, with no search among them.
pub fn estimate_spectrum(model: &Model, text: &NormalText, domain: usize) -> Option<Spectrum> {
    Spectra::from_texts(model, std::slice::from_ref(text))[0].0.get_for_domain(model, domain).cloned()
}

pub(crate) fn estimate_paper_spectrum(
    estimator: &Estimator,
    words: &KnownWords,
    domain: usize,
) -> Option<Spectrum> {
    let signal = pulse_train(words.iter_pulses(domain));
    (!signal.is_empty()).then(|| estimator.spectrum(&signal, Method::Paper.scale()))
}

/// Positive floats sort as their bit patterns do, and the compiler vectorises the minimum of those.
#[inline(always)]
fn find_minimum(_: impl fearless_simd::Simd, powers: &[f32]) -> f32 {
    f32::from_bits(powers.iter().fold(f32::MAX.to_bits(), |minimum, power| minimum.min(power.to_bits())))
}

/// How a spectrum's power is divided under `carriers`.
pub(super) struct LinePowers {
    /// Each carrier's power above the floor, with `(other)` last.
    pub lines: Vec<f64>,
    /// The total power under the floor.
    pub floor: f64,
}

impl LinePowers {
    pub fn from_spectra(model: &Model, spectra: &Spectra) -> Option<Self> {
        let spectrum = spectra.get_first()?;
        // The two end bins are not doubled, so they lie under the floor.
        let inner = &spectrum.as_slice().expect("the array is contiguous")[1..spectrum.len() - 1];
        let floor = vectorized!(find_minimum(inner));
        // A carrier has the bins up to halfway to the next one. The first lacks bin 0.
        let width = (spectrum.len() - 1) / (model.count_carriers() + 1);
        let (first, remaining_bins) = inner.split_at(width - 1);
        let sum_above_floor = |bins: &[f32]| f64::from(bins.iter().map(|power| power - floor).sum::<f32>());
        let lines = [first].into_iter().chain(remaining_bins.chunks(width)).map(sum_above_floor).collect();
        Some(Self { lines, floor: f64::from(floor) * inner.len() as f64 })
    }

    /// Each class's power, with `(other)` last. A free carrier has only what leaks into it.
    pub fn into_class_powers(self, model: &Model, spectra: &Spectra) -> Vec<f64> {
        let Spectra::Allocated(cache) = spectra else { return self.lines };
        let mut powers = vec![0.0; model.domains.len()];
        let carrier_indices = cache.allocation.domains.iter().zip(cache.allocation.assign_carriers(None));
        carrier_indices.for_each(|(&domain, carrier_index)| powers[domain] = self.lines[carrier_index]);
        powers.extend(self.lines.last());
        powers
    }
}
