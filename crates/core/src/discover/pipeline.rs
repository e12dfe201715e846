//! The steps from texts to proposed domains.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use textral_common::error_codes;

use super::clustering::{MAX_SAMPLE_SIZE, Sample};
use super::collection::Collection;
use super::naming::{choose_name, summarize_cluster};
use super::novelty::{Member, classify_texts, find_new_subjects};
use super::proposal::{Discovery, ProposedDomain};
use crate::dataset::{TextKey, TrainingSet};
use crate::model::Model;
use crate::text::{WordLists, label_key};
use crate::util::Progress;

/// The minimum number of documents that are not copies or near-duplicates of each other.
pub const MIN_COLLECTION_SIZE: usize = 20;
/// The maximum `domain_count`.
pub const MAX_PROPOSED_DOMAINS: usize = 200;

/// The options of a discovery.
#[derive(Debug, Clone, Default)]
pub struct DiscoverOptions {
    /// The number of domains. With none it is chosen.
    pub domain_count: Option<usize>,
    /// Words to keep whole, and words to ignore.
    pub word_lists: WordLists,
}

/// A library whose subjects are not to be proposed, with its training set if it has one.
#[derive(Clone, Copy)]
pub struct KnownDomains<'a> {
    pub model: &'a Model,
    pub set: Option<&'a TrainingSet>,
}

/// Why no domain can be proposed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DiscoverError {
    /// The number of documents that have words.
    #[error(
        "proposing domains needs at least {MIN_COLLECTION_SIZE} documents that have words, and there are {0}"
    )]
    TooFewDocuments(usize),
    /// The number of documents that are left if copies count once.
    #[error(
        "proposing domains needs at least {MIN_COLLECTION_SIZE} different documents, and there are {0}: the others are copies or near-duplicates, or have no usable word"
    )]
    TooFewDistinct(usize),
    /// The requested number of domains, and the most that these documents allow.
    #[error("the number of domains must be from 1 to {1} for these documents, not {0}")]
    DomainCount(usize, usize),
}

error_codes!(DiscoverError {
    Self::TooFewDocuments(count) => "collection_too_small" { count: count, min_count: MIN_COLLECTION_SIZE },
    Self::TooFewDistinct(count) => "collection_of_copies" { count: count, min_count: MIN_COLLECTION_SIZE },
    Self::DomainCount(count, max_count) => "invalid_domain_count" { count: count, max_count: max_count },
});

/// Proposes domains for `texts`, or only for the subjects that are not `known`. Neither the order of the texts nor the
/// number of threads changes the result.
pub fn discover(
    texts: &[&str],
    options: &DiscoverOptions,
    known: Option<KnownDomains>,
    progress: &dyn Progress,
) -> Result<Discovery, DiscoverError> {
    // In the order of the keys, any prefix of the texts is a uniform sample.
    let mut copies = BTreeMap::<TextKey, Vec<usize>>::new();
    let keys: Vec<_> = texts.par_iter().map(|text| TextKey::from_example(text)).collect();
    keys.iter()
        .zip(0..)
        .filter_map(|(key, index)| key.zip(Some(index)))
        .for_each(|(key, index)| copies.entry(key).or_default().push(index));
    match copies.values().map(Vec::len).sum() {
        count @ ..MIN_COLLECTION_SIZE => return Err(DiscoverError::TooFewDocuments(count)),
        _ if copies.len() < MIN_COLLECTION_SIZE => return Err(DiscoverError::TooFewDistinct(copies.len())),
        _ => {}
    }
    let examples = known.map(list_examples).unwrap_or_default();
    copies.retain(|key, _| !examples.contains_key(key));
    let examples =
        Vec::from_iter(examples.into_values().take(MAX_SAMPLE_SIZE - copies.len().min(MAX_SAMPLE_SIZE / 2)));
    let copies = Vec::from_iter(copies.into_values());
    let mut word_lists = options.word_lists.clone();
    known.into_iter().for_each(|known| _ = word_lists.merge(&known.model.extractor.tokenizer.word_lists));

    // The new texts come first, so their indices are those of `copies`.
    let choose_copy =
        |indices: &Vec<usize>| indices.iter().map(|&index| texts[index]).min().unwrap_or_default();
    let all_texts =
        Vec::from_iter(copies.iter().map(choose_copy).chain(examples.iter().map(|&(text, _)| text)));
    let collection = Collection::new(&all_texts, &word_lists, progress);
    let new_indices = Vec::from_iter(0..copies.len());
    let (sample, assigned) = match known {
        None => cluster_texts(&collection, &new_indices, options.domain_count, progress)?,
        Some(_) if collection.list_representatives(0..copies.len()).len() < MIN_COLLECTION_SIZE / 2 => {
            return Ok(Discovery { assignments: vec![None; texts.len()], ..Discovery::default() });
        }
        Some(KnownDomains { model, .. }) => {
            let domains = Vec::from_iter(examples.iter().map(|&(_, domain)| domain));
            let (sample, assigned) = assign_new_subjects(&collection, &all_texts, &domains, model, progress);
            let novel = Vec::from_iter(assigned.iter().map(|&(index, _)| index));
            match options.domain_count.filter(|_| !novel.is_empty()) {
                Some(1) => (sample, novel.into_iter().map(|index| (index, 0)).collect()),
                Some(count) => (sample, cluster_texts(&collection, &novel, Some(count), progress)?.1),
                None => (sample, assigned),
            }
        }
    };

    let known_names = known.iter().flat_map(|known| &known.model.domains).map(|domain| domain.name());
    let domains = describe_clusters(&collection, assigned, &copies, known_names);
    let mut assignments = vec![None; texts.len()];
    for (position, domain) in domains.iter().enumerate() {
        domain.members.iter().for_each(|&index| assignments[index] = Some(position));
    }
    let nodes = sample.indices.iter().map(|&index| Some(copies.get(index)?[0])).collect();
    Ok(Discovery { domains, assignments, graph: sample.graph, nodes })
}

/// Each labelled or pseudo-labelled text, with its domain's position.
fn list_examples<'a>(KnownDomains { model, set }: KnownDomains<'a>) -> BTreeMap<TextKey, (&'a str, usize)> {
    let positions = foldhash::HashMap::from_iter(model.domains.iter().map(|domain| domain.name()).zip(0..));
    let Some(set) = set else { return BTreeMap::new() };
    let pseudo_labels = set.collect_pseudo_labels();
    let examples = set.collect_distinct_rows().into_iter().filter_map(|row| {
        let key = row.text.get_key();
        let name = if row.is_unlabelled { pseudo_labels.get(&key).copied() } else { row.label };
        Some((key, (row.text.content.as_str(), *positions.get(name?)?)))
    });
    examples.collect()
}

/// Pairs each of `indices` that has features with its cluster.
fn cluster_texts(
    collection: &Collection,
    indices: &[usize],
    cluster_count: Option<usize>,
    progress: &dyn Progress,
) -> Result<(Sample, Vec<(usize, usize)>), DiscoverError> {
    let mut representatives = collection.list_representatives(indices.iter().copied());
    let max_count = MAX_PROPOSED_DOMAINS.min(representatives.len() / 2);
    if representatives.len() < MIN_COLLECTION_SIZE {
        return Err(DiscoverError::TooFewDistinct(representatives.len()));
    } else if let Some(count) = cluster_count.filter(|count| !(1..=max_count).contains(count)) {
        return Err(DiscoverError::DomainCount(count, max_count));
    }
    representatives.truncate(MAX_SAMPLE_SIZE);
    let sample = Sample::new(collection, representatives, progress);
    let labels =
        sample.cluster(cluster_count.unwrap_or_else(|| sample.choose_cluster_count(progress)), progress);
    let assigned = sample.assign(collection, &labels, indices);
    Ok((sample, assigned))
}

/// Pairs each new text that has a new subject with that. `texts` end with the library's examples, which are of
/// `example_domains`.
fn assign_new_subjects(
    collection: &Collection,
    texts: &[&str],
    example_domains: &[usize],
    model: &Model,
    progress: &dyn Progress,
) -> (Sample, Vec<(usize, usize)>) {
    let new_count = texts.len() - example_domains.len();
    let example_indices = collection.list_representatives(new_count..texts.len());
    let mut new_indices = collection.list_representatives(0..new_count);
    new_indices.truncate(MAX_SAMPLE_SIZE - example_indices.len());
    let mut members = classify_texts(model, &Vec::from_iter(new_indices.iter().map(|&index| texts[index])));
    members.extend(example_indices.iter().map(|index| Member::Example(example_domains[index - new_count])));
    let sample = Sample::new(collection, [new_indices, example_indices].concat(), progress);
    let (labels, subject_count) = find_new_subjects(&sample, &members, model.domains.len(), progress);
    let mut assigned = sample.assign(collection, &labels, &Vec::from_iter(0..new_count));
    assigned.retain(|&(_, label)| label < subject_count);
    (sample, assigned)
}

/// `copies` maps a text of the collection to its indices in the input.
fn describe_clusters<'a>(
    collection: &Collection,
    mut assigned: Vec<(usize, usize)>,
    copies: &[Vec<usize>],
    known_names: impl Iterator<Item = &'a str>,
) -> Vec<ProposedDomain> {
    assigned.sort_unstable_by_key(|&(index, label)| (label, index));
    let clusters = assigned
        .chunk_by(|a, b| a.1 == b.1)
        .map(|cluster| Vec::from_iter(cluster.iter().map(|&(index, _)| index)));
    let mut clusters = Vec::from_iter(clusters);
    clusters.sort_by_cached_key(|indices| {
        Reverse(indices.iter().map(|&index| copies[index].len()).sum::<usize>())
    });
    let representatives = collection.list_representatives(0..collection.corpus.examples.len());
    let frequencies = collection.count_documents(&representatives);
    let mut used_keys = known_names.map(label_key).collect();
    let describe = |indices: Vec<usize>| {
        let mut members = Vec::from_iter(indices.iter().flat_map(|&index| &copies[index]).copied());
        members.sort_unstable();
        let summary = summarize_cluster(
            collection,
            &collection.list_representatives(indices),
            &frequencies,
            representatives.len(),
        );
        ProposedDomain {
            name: choose_name(&summary.keywords, &mut used_keys),
            keywords: summary.keywords.into_iter().map(|(word, _)| word).collect(),
            examples: summary.examples.into_iter().map(|index| copies[index][0]).collect(),
            members,
        }
    };
    clusters.into_iter().map(describe).collect()
}
