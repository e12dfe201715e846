//! The steps of training, for either method.

use std::borrow::Cow;
use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_128;

use super::contrast::generate_backgrounds;
use super::corpus::{Corpus, Role, Source};
use super::options::{BuildError, BuildOptions};
use super::trainer::Trainer;
use super::{carriers, paper, terms};
use crate::dataset::{DocumentRow, MIN_DOCUMENTS, TrainingSet};
use crate::lexicon::Subwords;
use crate::model::{MAX_DOMAINS, Method, Model, Provenance, ScoringParams, TUNING, Transform};
use crate::util::Progress;

/// Burg's cost grows with the square of the carriers, so more domains than this are faster if they share `SHARED_CARRIER_COUNT`.
const MAX_OWN_CARRIER_COUNT: usize = 47;
/// With the background's, they fill the smallest bank.
const SHARED_CARRIER_COUNT: usize = 23;

/// A domain with too little training data is omitted, as long as another remains.
pub fn train(
    full_set: &TrainingSet,
    options: &BuildOptions,
    progress: &dyn Progress,
) -> Result<Model, BuildError> {
    options.check()?;
    let (mut set, mut left_out) = (Cow::Borrowed(full_set), BTreeMap::new());
    let is_empty =
        |&(name, size): &(&str, usize)| size == 0 && full_set.join_description_words(name).trim().is_empty();
    let mut names =
        Vec::from_iter(full_set.domain_sizes().into_iter().filter(is_empty).map(|(name, _)| name.to_owned()));
    if let Some(name) = names.first().filter(|_| names.len() == full_set.domain_sizes().len()) {
        return Err(BuildError::NothingToLearn(name.clone()));
    }
    loop {
        if !names.is_empty() {
            let sizes = set.domain_sizes();
            left_out.extend(names.iter().map(|name| (name.clone(), sizes[name.as_str()])));
            set = Cow::Owned(set.exclude_domains(&names));
        }
        let error = match train_all(&set, options, progress) {
            Ok(mut model) => {
                model.settings.left_out = left_out;
                model.provenance = Provenance {
                    digest: Some(full_set.digest()),
                    is_shareable: true,
                    extra_label_count: set.count_extra_labels(),
                    lacks_idfs: false,
                };
                return Ok(model);
            }
            Err(error) => error,
        };
        names = match &error {
            BuildError::SmallDomains(small) => small.iter().map(|(name, _)| name.clone()).collect(),
            BuildError::NothingToLearn(name) => vec![name.clone()],
            _ => return Err(error),
        };
        if names.len() == set.domain_sizes().len() {
            return Err(error);
        }
    }
}

fn train_all(
    set: &TrainingSet,
    options: &BuildOptions,
    progress: &dyn Progress,
) -> Result<Model, BuildError> {
    let (classes, is_carriers) = (set.index_classes(), options.method == Method::Carriers);
    let (domains, mut distinct) = (classes.domains.clone(), set.collect_distinct_rows());
    distinct.retain(|item| is_carriers || !item.is_unlabelled);
    let labelled: Vec<_> = distinct
        .iter()
        .filter(|item| !item.is_unlabelled)
        .map(|&item| (classes.get_index(&item), item))
        .collect();
    let mut sizes = vec![0; domains.len() + 1];
    labelled.iter().for_each(|&(class, _)| sizes[class] += 1);
    check_sizes(&domains, &sizes, if is_carriers { 0 } else { MIN_DOCUMENTS })?;

    let pseudo_labels = set.collect_pseudo_labels();
    let find_pseudo_class = |item: &DocumentRow| {
        let name = pseudo_labels.get(&item.text.get_key()).filter(|_| item.is_unlabelled)?;
        domains.binary_search_by_key(name, |&(name, _)| name).ok()
    };
    let documents = distinct.iter().map(|item| Source {
        class: find_pseudo_class(item).unwrap_or_else(|| classes.get_index(item)),
        role: if item.is_unlabelled { Role::Unlabelled } else { Role::Document },
        fingerprint: item.text.fingerprint,
        text: &item.text.content,
    });
    let general = if is_carriers { generate_backgrounds(&labelled, domains.len()) } else { Vec::new() };
    let synthetic = general
        .iter()
        .flat_map(|(_, texts)| texts)
        .map(|text| (domains.len(), Role::Synthetic, text.as_str()));
    let descriptions =
        domains.iter().filter(|_| is_carriers).map(|(name, _)| set.join_description_words(name));
    let descriptions: Vec<String> = descriptions.collect();
    let described =
        descriptions.iter().enumerate().map(|(class, text)| (class, Role::Description, text.as_str()));
    let keywords = domains.iter().enumerate().filter(|_| is_carriers).flat_map(|(class, (name, _))| {
        set.list_keywords(name).into_iter().map(move |keyword| (class, Role::Keyword, keyword))
    });
    let added = synthetic.chain(described.filter(|(.., text)| !text.trim().is_empty())).chain(keywords);
    let added =
        added.map(|(class, role, text)| Source { class, role, fingerprint: xxh3_128(text.as_bytes()), text });
    let sources: Vec<Source> = documents.chain(added).collect();

    let (settings, is_other_language) = terms::choose_settings(set, options, &distinct, &sources, &general);
    if is_other_language && settings.count_classes(domains.len()) == 1 {
        return Err(BuildError::LoneDomain(domains[0].0.to_owned()));
    }
    let mut extractor = settings.create_extractor(set.word_lists().clone());
    if settings.subwords && !is_other_language {
        extractor.subwords = Subwords::OfKnownWords;
    }
    let mut corpus =
        Corpus::for_lexicon(&extractor, &sources, settings.count_classes(domains.len()), progress);
    if let Some(max_terms) = set.max_terms {
        corpus.compact(max_terms.get());
    }
    let scoring = ScoringParams {
        signal: TUNING.signal,
        is_unseen_language: terms::find_unseen_languages(&corpus),
        labels: None,
        shared_carriers: (is_carriers && domains.len() > MAX_OWN_CARRIER_COUNT)
            .then_some(SHARED_CARRIER_COUNT),
    };
    let trainer = Trainer {
        transform: Transform::new(options.method, &scoring, domains.len()),
        texts: sources.iter().map(|source| source.text).collect(),
        ids: distinct.iter().map(|item| item.id).collect(),
        languages: set.count_languages(&classes),
        set,
        extractor: settings.create_extractor(set.word_lists().clone()),
        settings,
        scoring,
        domains,
        corpus,
        progress,
    };
    match &trainer.transform {
        Transform::Carriers(estimator) => carriers::train(&trainer, estimator),
        Transform::Paper(estimator) => paper::train(&trainer, estimator),
    }
}

/// `sizes` counts the distinct documents of each domain.
fn check_sizes(domains: &[(&str, usize)], sizes: &[usize], min_size: usize) -> Result<(), BuildError> {
    let small = domains.iter().zip(sizes).filter(|(_, size)| **size < min_size);
    let small: Vec<_> = small.map(|((name, _), &size)| (name.to_string(), size)).collect();
    match domains.len() {
        0 => Err(BuildError::NoDomains),
        count if count > MAX_DOMAINS => Err(BuildError::TooManyDomains(count)),
        _ if !small.is_empty() => Err(BuildError::SmallDomains(small)),
        _ => Ok(()),
    }
}
