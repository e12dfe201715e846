//! Training under `carriers`: hyperparameters, weights, library spectra and calibration.

use ndarray::Array2;
use rayon::prelude::*;

use super::calibration::calibrate;
use super::folds::Folds;
use super::held_out::score_held_out;
use super::learner::Learner;
use super::options::BuildError;
use super::scoring::compute_amplitudes;
use super::selection::select_hyperparameters;
use super::self_training::fit_semi_supervised;
use super::trainer::Trainer;
use crate::lexicon::{Lexicon, RowTable, Weights};
use crate::model::{Model, TUNING};
use crate::predict::estimate_spectra;
use crate::signal::{Amplitudes, FastBurgEstimator};

pub(super) fn train(trainer: &Trainer, estimator: &FastBurgEstimator) -> Result<Model, BuildError> {
    let (learner, folds) = (Learner::new(trainer), Folds::new(&trainer.corpus, trainer.count_domains()));
    let hyperparameters = select_hyperparameters(&learner, &folds);

    let round_count = if trainer.settings.unlabelled_documents > 0 { TUNING.round_count } else { 0 };
    let fit_count = (1 + round_count) * (1 + folds.list_used().len());
    trainer.progress.begin("Learning weights", fit_count * trainer.corpus.classes);
    let fit_library = || {
        let weights = fit_semi_supervised(&learner, |_| true, hyperparameters, TUNING.final_pass_count);
        let lexicon = Lexicon::new(&trainer.corpus.vocabulary, &weights);
        let table = trainer.compile_rows(&lexicon.vocabulary, &lexicon.weights);
        (estimate_library_spectra(trainer, &weights, &table, estimator), lexicon, table)
    };
    let validate = || {
        let by_fold = folds.list_used().into_par_iter().flat_map_iter(|fold| {
            let is_training = |index| !folds.is_in_fold(index, fold);
            let weights =
                fit_semi_supervised(&learner, is_training, hyperparameters, TUNING.validation_pass_count);
            score_held_out(trainer, &weights, folds.get_held_out(fold))
        });
        by_fold.collect::<Vec<_>>()
    };
    let ((spectra, lexicon, table), held_out) = rayon::join(fit_library, validate);

    let mut model = trainer.create_model(lexicon, table, spectra?, None);
    model.settings.hyperparameters = Some(hyperparameters);
    calibrate(&mut model, trainer, estimator, &held_out);
    Ok(model)
}

/// For each domain, its line alone, with the decay times of the library's examples. All domains get the same ones,
/// since a wider line would be nearer to every noisy text.
fn estimate_library_spectra(
    trainer: &Trainer,
    weights: &Weights,
    table: &RowTable,
    estimator: &FastBurgEstimator,
) -> Result<Vec<Array2<f32>>, BuildError> {
    let (scorer, examples) = (trainer.create_scorer(table), &trainer.corpus.examples);
    let mut mixes = vec![Amplitudes::default(); trainer.count_spectra_per_domain()];
    for (domain, members) in trainer.list_members().into_iter().enumerate() {
        let scored = members.iter().filter_map(|&index| {
            compute_amplitudes(
                weights,
                &trainer.scoring,
                trainer.corpus.classes,
                &examples[index].compute_public_counts(),
            )
        });
        let lines = Vec::from_iter(scored.take(mixes.len()).map(|amplitudes| amplitudes[domain]));
        if lines.is_empty() {
            return Err(trainer.create_empty_domain_error(domain));
        }
        for (mix, line) in mixes.iter_mut().zip(lines.iter().cycle()) {
            *mix = std::array::from_fn(|band| mix[band] + line[band].max(0.0));
        }
    }
    let domains = (0..trainer.count_domains()).into_par_iter().map(|domain| {
        let lines = Vec::from_iter(mixes.iter().map(|&mix| scorer.isolate_line(domain, mix, None)));
        trainer.stack_spectra(domain, &estimate_spectra(lines.iter().map(|lines| (lines, None)), estimator))
    });
    domains.collect()
}
