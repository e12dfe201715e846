//! A document's spectra, distances and verdict.

use serde::Serialize;

use super::blend::Blend;
use super::labels::Measurement;
use super::spectra::{LinePowers, Spectra};
use crate::lexicon::TextStats;
use crate::matching::{Match, Verdict, area};
use crate::model::{Model, Nearest};
use crate::signal::Spectrum;
use crate::text::NormalText;

/// A document's spectra, and its distance to each domain.
pub struct Prediction<'a> {
    pub(crate) model: &'a Model,
    pub(super) spectra: Spectra,
    /// Distances with their domain indices, in ascending order. Pruned domains are omitted.
    distances: Vec<(f64, usize)>,
    pub(super) nearest: Option<Nearest>,
    /// The blend of the domains that apply, or of a mixture's two.
    pub(crate) blend: Option<Blend>,
    /// The minimum confidence of an answer, if a precision is guaranteed.
    min_confidence: Option<f64>,
}

/// How a document compares with one of the domains that are nearest to it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// The domain's name.
    pub domain: &'a str,
    /// The distance to it.
    pub distance: f64,
    /// Its line's share of the power above the noise floor. There is none under `paper`.
    pub share: Option<f64>,
}

impl<'a> Prediction<'a> {
    /// A prediction for each text. A batch of `BATCH_SIZE` fills the SIMD lanes, and no result depends on the batch.
    #[doc(hidden)]
    pub fn from_texts<'t>(
        model: &'a Model,
        texts: impl IntoIterator<Item = &'t str>,
        min_confidence: Option<f64>,
    ) -> impl Iterator<Item = Self> {
        let texts = Vec::from_iter(texts.into_iter().map(NormalText::new));
        Spectra::from_texts(model, &texts).into_iter().zip(texts).map(move |((spectra, scores), text)| {
            let stats = scores.as_ref().map(|scores| scores.normalization.stats).unwrap_or_default();
            let mut prediction = Self { min_confidence, ..Self::from_spectra(model, spectra, stats) };
            if let Some(scores) = scores.filter(|_| prediction.blend.is_none()) {
                prediction.blend = prediction.find_blend(&text, &scores);
            }
            prediction
        })
    }

    /// Does not check for a mixture.
    pub(super) fn from_spectra(model: &'a Model, spectra: Spectra, stats: TextStats) -> Self {
        let Measurement { distances, nearest, blend } = spectra.measure(model, stats);
        Self { model, spectra, distances, nearest, blend, min_confidence: None }
    }

    /// The spectrum that is compared with the domain at `position`, or `None` if the text has no known term. Under
    /// `carriers` it is the same for every domain, unless they share carriers. Under `paper` each lexicon gives its
    /// own.
    pub fn spectrum(&self, position: usize) -> Option<&Spectrum> {
        self.spectra.get_for_domain(self.model, position)
    }

    /// The frequency of a class's line in the [spectrum](Self::spectrum) for the domain at `position`. On shared
    /// carriers, only the strongest domains have one.
    pub fn carrier(&self, class: usize, position: usize) -> Option<f64> {
        self.model.get_carrier_frequency(self.spectra.get_carrier_index(self.model, class, Some(position))?)
    }

    /// A domain's mean spectrum, with its line at [`Self::carrier`].
    #[doc(hidden)]
    pub fn mean_spectrum(&self, domain: usize, position: usize) -> Spectrum {
        self.spectra.compute_mean_spectrum(self.model, domain, Some(position))
    }

    fn get_distance(&self, position: usize) -> Option<f64> {
        let known =
            self.distances.iter().find(|&&(_, index)| index == position).map(|&(distance, _)| distance);
        known.or_else(|| self.spectra.compute_distance(self.model, position))
    }

    /// The exact indices of the two nearest domains, under `carriers`.
    pub(super) fn find_nearest_two(&self) -> Option<[usize; 2]> {
        let (spectrum, measure) = (self.spectra.get_first()?, |position| self.get_distance(position));
        let searched = self.model.bounds.as_ref().map(|bounds| bounds.search(spectrum.view(), 0.0, measure));
        let searched = searched.as_ref().unwrap_or(&self.distances);
        Some(searched.first_chunk()?.map(|(_, position)| position))
    }

    /// How the document compares with one domain alone, unless it has no spectrum there.
    pub fn against(&self, position: usize) -> Option<Match> {
        let domain = self.model.domains.get(position)?.name.clone();
        let (distance, stats) = (self.get_distance(position)?, self.nearest?.stats);
        let threshold = self.model.thresholds.get_for_text(position, &stats);
        Some(Match { domain, distance, threshold })
    }

    /// The area to the [spectrum](Self::spectrum) of another document of the same library.
    pub fn area_to(&self, other: &Prediction, position: usize) -> Option<f64> {
        Some(area(self.spectrum(position)?.view(), other.spectrum(position)?.view()))
    }

    /// The position of the nearest domain, unless the document has no known term.
    pub fn nearest(&self) -> Option<usize> {
        self.nearest.map(|nearest| nearest.domain)
    }

    /// The answer.
    pub fn verdict(&self) -> Verdict {
        let mut verdict = self.compute_threshold_verdict();
        if let (Some(searched), Some(nearest)) = (&mut verdict.nearest, &self.nearest)
            && let (Some(minimum), Some(calibration)) = (self.min_confidence, &self.model.calibration)
            && let Some(curve) = &calibration.confidence
        {
            let limit = curve.find_max_distance(minimum, nearest);
            // A mixture's confidence depends on its distance to the nearest domain alone.
            searched.threshold =
                searched.threshold.min((limit - (nearest.distance - searched.distance)).max(0.0));
        }
        verdict
    }

    /// Every domain that applies: the verdict's, and then the others in descending order of power. There is at most
    /// one, unless the library was trained on documents with several labels.
    pub fn domains(&self) -> Vec<&'a str> {
        let (model, nearest) = (self.model, self.nearest().filter(|_| self.verdict().domain().is_some()));
        let multi_label_blend =
            self.blend.as_ref().filter(|_| nearest.is_some() && model.scoring.labels.is_some());
        let positions = multi_label_blend.map_or(nearest.as_slice(), |blend| &blend.domains);
        positions.iter().map(|&position| model.domains[position].name()).collect()
    }

    /// The verdict without the precision guarantee.
    pub(crate) fn compute_threshold_verdict(&self) -> Verdict {
        let nearest = self.nearest().and_then(|position| self.against(position));
        let distance = self.get_decisive_blend().map(|blend| blend.distance);
        Verdict {
            nearest: nearest.map(|single_domain| Match {
                distance: distance.unwrap_or(single_domain.distance),
                ..single_domain
            }),
        }
    }

    /// The probability that the nearest domain is correct, for a document from the training distribution. `None` under
    /// `paper`, or for a file of format version 1.
    pub fn confidence(&self) -> Option<f64> {
        self.model.calibration.as_ref()?.compute_confidence(self.nearest.as_ref()?)
    }

    /// The domains in ascending order of distance.
    pub fn ranking(&self) -> Vec<Candidate<'a>> {
        let shares = self.shares();
        let all = (0..self.model.domains.len())
            .filter_map(|position| self.create_candidate(position, shares.as_deref()));
        let mut all: Vec<_> = all.collect();
        all.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        all
    }

    pub(crate) fn create_candidate(&self, position: usize, shares: Option<&[f64]>) -> Option<Candidate<'a>> {
        let share = shares.map(|shares| shares[position]);
        Some(Candidate {
            domain: self.model.domains[position].name(),
            distance: self.get_distance(position)?,
            share,
        })
    }

    /// Each class's share of the power above the floor, with `(other)` last.
    #[doc(hidden)]
    pub fn shares(&self) -> Option<Vec<f64>> {
        let powers =
            LinePowers::from_spectra(self.model, &self.spectra)?.into_class_powers(self.model, &self.spectra);
        let total = powers.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Some(powers.into_iter().map(|power| power / total).collect())
    }
}
