//! Training under `paper`: for each domain a lexicon, library spectra and a threshold of its own.

use ndarray::Array2;
use rayon::prelude::*;

use super::options::BuildError;
use super::trainer::Trainer;
use super::weights::fit_paper_weights;
use crate::lexicon::{KnownWords, Lexicon};
use crate::matching::distance;
use crate::model::{Calibration, Model, Record};
use crate::predict::estimate_paper_spectrum;
use crate::signal::{Estimator, Spectrum};
use crate::text::NormalText;

/// The most documents that set one domain's threshold.
const MAX_MEASURED: usize = 1000;

pub(super) fn train(trainer: &Trainer, estimator: &Estimator) -> Result<Model, BuildError> {
    let lexicon = Lexicon::new(
        &trainer.corpus.vocabulary,
        &fit_paper_weights(&trainer.corpus, trainer.count_domains()),
    );
    let mut members = trainer.list_members();
    members.iter_mut().for_each(|members| members.truncate(MAX_MEASURED));
    trainer.progress.begin("Making spectra", members.iter().map(Vec::len).sum());
    let (mut spectra, mut calibration) = (Vec::new(), Calibration::default());
    for (domain, members) in members.iter().enumerate() {
        let (stacked, distances) = measure_domain(trainer, &lexicon, estimator, domain, members)?;
        spectra.push(stacked);
        let record =
            |distance| Record { label: domain, nearest: domain, distance: distance as f32, word_count: 0.0 };
        calibration.records.extend(distances.into_iter().map(record));
    }
    let table = trainer.compile_rows(&lexicon.vocabulary, &lexicon.weights);
    Ok(trainer.create_model(lexicon, table, spectra, Some(calibration)))
}

/// A domain's library spectra, and its documents' distances to those that are not their own.
fn measure_domain(
    trainer: &Trainer,
    lexicon: &Lexicon,
    estimator: &Estimator,
    domain: usize,
    members: &[usize],
) -> Result<(Array2<f32>, Vec<f64>), BuildError> {
    let spectra = members.par_iter().filter_map(|&index| {
        trainer.progress.advance(1);
        let words =
            KnownWords::new(lexicon, &trainer.extractor.tokenizer, &NormalText::new(trainer.texts[index]));
        estimate_paper_spectrum(estimator, &words, domain)
    });
    let spectra: Vec<Spectrum> = spectra.collect();
    let library = &spectra[..spectra.len().min(trainer.count_spectra_per_domain())];
    let distances = spectra.par_iter().enumerate().filter_map(|(index, spectrum)| {
        let others = library.iter().enumerate().filter(|&(other_index, _)| other_index != index);
        distance(spectrum.view(), others.map(|(_, other)| other.view()))
    });
    let distances: Vec<f64> = distances.collect();
    if distances.is_empty() {
        return Err(trainer.create_empty_domain_error(domain));
    }
    Ok((trainer.stack_spectra(domain, library)?, distances))
}
