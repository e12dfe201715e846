//! Detects documents that are about two domains.
//!
//! A document on a subject between two domains also has both lines. Only a mixture has one part that is confidently in
//! each domain.

use std::ops::Range;

use super::blend::Blend;
use super::prediction::{Candidate, Prediction};
use super::scores::ClassScores;
use super::spectra::Spectra;
use crate::model::{TUNING, Transform};
use crate::signal::Spectrum;
use crate::text::{NormalText, split_into_segments};

const MAX_SEGMENTS: usize = 3;
/// A sentence or two.
const MIN_SEGMENT_BYTES: usize = 200;

impl<'a> Prediction<'a> {
    /// The two domains of a document that is about both, the nearest first. If it is too far from
    /// that one alone, its verdict has the distance to a blend of their spectra.
    pub fn mixture(&self) -> Option<[Candidate<'a>; 2]> {
        let (&[first, second], shares) =
            (self.blend.as_ref().filter(|blend| blend.is_mixture)?.domains.first_chunk()?, self.shares());
        Some([
            self.create_candidate(first, shares.as_deref())?,
            self.create_candidate(second, shares.as_deref())?,
        ])
    }

    /// The blend of a mixture's two domains, or of all that apply, if the verdict's distance is the
    /// area to that.
    pub fn blend(&self) -> Option<&Spectrum> {
        self.get_decisive_blend().map(|blend| &blend.spectrum)
    }

    /// The positions of the domains in the [blend](Self::blend).
    pub fn blended(&self) -> &[usize] {
        self.get_decisive_blend().map_or(&[], |blend| &blend.domains)
    }

    pub(super) fn get_decisive_blend(&self) -> Option<&Blend> {
        let (blend, single_domain) = (self.blend.as_ref()?, self.against(self.nearest()?)?);
        let is_needed = !blend.is_mixture || single_domain.distance >= single_domain.threshold;
        (is_needed && blend.distance < single_domain.distance).then_some(blend)
    }

    /// `text` is normalised, so that the split points don't depend on its formatting.
    pub(super) fn find_blend(&self, text: &NormalText, scores: &ClassScores) -> Option<Blend> {
        let (model, text) = (self.model, text.as_str());
        let count = (text.len() / MIN_SEGMENT_BYTES).min(MAX_SEGMENTS);
        let (Transform::Carriers(estimator), 2..) = (&model.transform, count) else { return None };
        let (first, shares) = (self.nearest()?, self.shares()?);
        let is_significant =
            |domain: usize| domain != first && shares[domain] >= TUNING.min_mixture_ratio * shares[first];
        if !(0..model.domains.len()).any(is_significant) || self.confidence().is_none() {
            return None;
        }
        let second = Some(self.find_nearest_two()?[1]).filter(|&second| is_significant(second))?;
        let [start, middle, end] = model.create_scorer().compute_segment_margins(scores, first, second);
        let segment_margins = if count == 2 { vec![start, end] } else { vec![start, middle, end] };
        // If the verdict would be none, any positive margin is checked.
        let min_margin =
            if self.compute_threshold_verdict().domain().is_some() { TUNING.min_segment_margin } else { 0.0 };
        if segment_margins.iter().all(|&margin| margin < min_margin) {
            return None;
        }
        let mut segments: Vec<_> =
            segment_margins.into_iter().zip(split_into_segments(text, count)).collect();
        segments.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_segment_of = |domain, segment: &Range<usize>| {
            let scored = model.create_scorer().score(&NormalText::new(&text[segment.clone()]));
            // Skips the spectrum if another domain has a higher score.
            let Some(scored) = scored.filter(|scored| scored.is_top_domain(domain)) else {
                return false;
            };
            let segment = Prediction::from_spectra(
                model,
                Spectra::from_lines(&scored.lines, estimator),
                scored.scores.normalization.stats,
            );
            segment.nearest() == Some(domain)
                && segment.compute_threshold_verdict().domain().is_some()
                && segment.confidence() >= Some(TUNING.min_segment_confidence)
        };
        let mut candidate_segments = segments.iter().take_while(|(margin, _)| *margin >= min_margin);
        if !(candidate_segments.any(|(_, segment)| is_segment_of(second, segment))
            && segments.iter().rev().any(|(_, segment)| is_segment_of(first, segment)))
        {
            return None;
        }
        Some(Blend { is_mixture: true, ..Blend::new(model, &self.spectra, vec![first, second])? })
    }
}
