//! Measures the held-out texts against a model's spectra, and fits everything that follows from the results.

use rayon::prelude::*;

use super::held_out::{HeldOut, SampleKind};
use super::trainer::Trainer;
use crate::dataset::{TextKey, is_exhaustive_label};
use crate::model::{Basis, Calibration, LabelIssue, LabelRule, Misclassifications, Model, Nearest, TUNING};
use crate::predict::Spectra;
use crate::signal::{BANDS, BATCH_SIZE, FastBurgEstimator, Scale};

const PRIOR_SAMPLE_SIZE: usize = 40;

pub(super) fn calibrate(
    model: &mut Model,
    trainer: &Trainer,
    estimator: &FastBurgEstimator,
    held_out: &[HeldOut],
) {
    let (corpus, domain_count) = (&trainer.corpus, trainer.count_domains());
    trainer.progress.begin("Calibrating", held_out.len());
    model.scoring.labels = fit_label_rule(trainer, model, estimator, held_out);
    let measured = iter_spectra(held_out, estimator).filter_map(|(text, spectra)| {
        trainer.progress.advance(1);
        Some((text, spectra.measure(model, text.stats).nearest?))
    });
    let measured: Vec<_> = measured.collect();
    let iter_sample = |kind| measured.iter().filter(move |(text, _)| text.kind == kind);
    let list_distances = |kind| Vec::from_iter(iter_sample(kind).map(|(_, nearest)| nearest.distance as f32));
    let labelled =
        iter_sample(SampleKind::Labelled).map(|&(&HeldOut { example_index: index, .. }, nearest)| {
            // A text with several labels is correct if its nearest domain is any of them.
            let is_correct = corpus.has_label(index, nearest.domain);
            (index, (if is_correct { nearest.domain } else { corpus.examples[index].class }, nearest))
        });
    let (indices, labelled): (Vec<usize>, Vec<_>) = labelled.unzip();

    let (prior, unlabelled) =
        (simulate_prior(trainer, model, estimator), list_distances(SampleKind::Unlabelled));
    let mut calibration = Calibration::fit(&labelled, domain_count, !unlabelled.is_empty());
    if calibration.records.is_empty() && unlabelled.len() >= prior.len() {
        calibration.basis = Some(Basis::Unlabelled);
    }
    calibration.prior = [&prior[..], &unlabelled].concat();
    calibration.cross_lingual = prior;
    calibration.excerpts = list_distances(SampleKind::Excerpt);
    calibration.full_length = trainer.compute_full_length();
    model.misclassifications =
        list_misclassifications(trainer, &calibration, indices.into_iter().zip(labelled));
    model.calibration = Some(calibration);
    model.set_thresholds();
}

fn iter_spectra<'a>(
    held_out: &'a [HeldOut],
    estimator: &FastBurgEstimator,
) -> impl ParallelIterator<Item = (&'a HeldOut, Spectra)> {
    held_out.par_chunks(BATCH_SIZE).flat_map_iter(|batch| {
        batch
            .iter()
            .zip(Spectra::from_batch(&Vec::from_iter(batch.iter().map(|text| &text.lines)), estimator))
    })
}

/// The distances of texts with the prior's scores, and only words that the lexicon lacks. Distances depend on the
/// number of carriers, so the prior is not stated in them.
fn simulate_prior(trainer: &Trainer, model: &Model, estimator: &FastBurgEstimator) -> Vec<f32> {
    let exhaustive_count = trainer.domains.iter().filter(|(name, _)| is_exhaustive_label(name)).count();
    // A background shows that some texts are in no domain.
    if 2 * exhaustive_count > trainer.count_domains() && trainer.corpus.classes == trainer.count_domains() {
        return vec![Scale::UnitArea.area_limit() as f32; PRIOR_SAMPLE_SIZE];
    }
    let [min_score, max_score] = TUNING.prior_scores;
    let distances = (0..PRIOR_SAMPLE_SIZE).filter_map(|rank| {
        let score = min_score * (max_score / min_score).powf(rank as f32 / PRIOR_SAMPLE_SIZE as f32);
        let (domain, bands) = (trainer.count_domains() / 2, [score / BANDS as f32; BANDS]);
        let lines = model.create_scorer().isolate_line(domain, bands, Some(TUNING.signal.embedded_coverage));
        Some(Spectra::from_lines(&lines, estimator).compute_distance(model, domain)? as f32)
    });
    distances.collect()
}

/// `None` unless some text has several labels.
fn fit_label_rule(
    trainer: &Trainer,
    model: &Model,
    estimator: &FastBurgEstimator,
    held_out: &[HeldOut],
) -> Option<LabelRule> {
    let corpus = &trainer.corpus;
    corpus.examples.windows(2).find(|pair| pair[0].is_copy_of(&pair[1]))?;
    let labelled = iter_spectra(held_out, estimator).filter(|(text, _)| text.kind == SampleKind::Labelled);
    let cases = labelled.flat_map_iter(|(text, spectra)| {
        let nearest = Nearest::new(&spectra.find_nearest_domains(model), text.stats);
        // After a wrong nearest domain, the correct one would look like a further label.
        let nearest = nearest.filter(|nearest| corpus.has_label(text.example_index, nearest.domain));
        let candidates =
            nearest.map_or_else(Vec::new, |nearest| spectra.list_label_candidates(model, &nearest));
        candidates.into_iter().map(|candidate| {
            let applies = corpus.has_label(text.example_index, candidate.domain);
            (candidate, applies)
        })
    });
    Some(LabelRule::fit(&cases.collect::<Vec<_>>(), trainer.count_domains()))
}

/// `held_out` has each example's index, class and prediction. A domain's only sample is skipped, since its fold had no
/// example of that domain.
fn list_misclassifications(
    trainer: &Trainer,
    calibration: &Calibration,
    held_out: impl Iterator<Item = (usize, (usize, Nearest))>,
) -> Misclassifications {
    let mut sample_sizes = vec![0; trainer.count_domains() + 1];
    calibration.records.iter().for_each(|record| sample_sizes[record.label] += 1);
    let errors =
        held_out.filter(|(_, (class, nearest))| *class != nearest.domain && sample_sizes[*class] > 1);
    let mut issues = Vec::from_iter(errors.filter_map(|(index, (class, nearest))| {
        Some(LabelIssue {
            id: trainer.ids[index].to_owned(),
            label: trainer.domains[class].0.to_owned(),
            nearest: trainer.domains[nearest.domain].0.to_owned(),
            confidence: calibration.compute_confidence(&nearest)?,
            key: TextKey::from_fingerprint(trainer.corpus.examples[index].fingerprint),
        })
    }));
    issues.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
    Misclassifications(issues)
}
