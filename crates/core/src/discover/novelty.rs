//! Finds the clusters whose subject a library lacks.
//!
//! The new texts are clustered together with the library's examples. A cluster is a new subject if it has far fewer
//! examples than the library's verdicts on its new texts imply. So a known domain that has only become more frequent
//! is not new.

use rayon::prelude::*;

use super::clustering::Sample;
use crate::model::Model;
use crate::predict::Prediction;
use crate::signal::BATCH_SIZE;
use crate::util::Progress;

/// Subjects differ in size, so the sample is clustered at each of these resolutions.
const CLUSTER_COUNTS: [usize; 8] = [2, 4, 8, 15, 22, 30, 45, 70];
/// A subject has this many texts, and this fraction of the new ones. Fewer are often one thread or one event.
const MIN_SUBJECT_SIZE: usize = 8;
const MIN_SUBJECT_FRACTION: f64 = 0.02;
/// A new subject has at most this fraction of the expected examples.
const MAX_EXAMPLE_RATIO: f64 = 0.5;
/// The standard errors by which it must lack examples. With nothing new, the best cluster reaches about 2.5.
const MIN_DEFICIT_Z_SCORE: f64 = 2.8;
/// A library with too few examples for that test must reject it by so many standard errors more than a known subject.
const MIN_REJECTION_Z_SCORE: f64 = 4.0;
const KNOWN_REJECTION_RATE: f64 = 0.3;
/// A cluster that the library accepts with this mean confidence is a part of a known domain.
const MAX_CONFIDENCE: f64 = 0.9;

/// One text of the sample.
#[derive(Clone, Copy)]
pub(super) enum Member {
    /// An example of the domain at this position.
    Example(usize),
    /// A new text with the library's verdict. Its confidence is 0 if it is rejected.
    New { nearest: Option<usize>, confidence: f64 },
}

pub(super) fn classify_texts(model: &Model, texts: &[&str]) -> Vec<Member> {
    let classify = |prediction: Prediction| Member::New {
        nearest: prediction.nearest(),
        confidence: prediction.verdict().domain().map_or(0.0, |_| prediction.confidence().unwrap_or(1.0)),
    };
    texts
        .par_chunks(BATCH_SIZE)
        .flat_map_iter(|batch| Prediction::from_texts(model, batch.iter().copied(), None).map(classify))
        .collect()
}

/// The number of examples for each new text: in the whole sample, and for each domain by the library's verdicts.
struct ExampleRates {
    new_count: f64,
    overall: f64,
    by_domain: Vec<f64>,
}

impl ExampleRates {
    fn new(members: &[Member], domain_count: usize) -> Self {
        let mut counts = vec![[0.0, 0.0]; domain_count];
        for &member in members {
            match member {
                Member::Example(domain) => counts[domain][0] += 1.0,
                Member::New { nearest, .. } => {
                    nearest.into_iter().for_each(|domain| counts[domain][1] += 1.0)
                }
            }
        }
        let example_count: f64 = counts.iter().map(|[examples, _]| examples).sum();
        let by_domain = counts.iter().map(|[examples, new]| examples / new).collect();
        let new_count = members.len() as f64 - example_count;
        Self { new_count, overall: example_count / new_count, by_domain }
    }

    /// The z-score of a cluster's lack of examples, if it is a new subject.
    fn test_cluster(&self, members: impl Iterator<Item = Member>) -> Option<f64> {
        let (mut rates, mut example_count, mut rejected_count, mut confidence_sum) =
            (Vec::new(), 0.0, 0.0, 0.0);
        for member in members {
            match member {
                Member::Example(_) => example_count += 1.0,
                Member::New { nearest, confidence } => {
                    rates.push(nearest.map_or(0.0, |domain| self.by_domain[domain]));
                    (rejected_count, confidence_sum) =
                        (rejected_count + f64::from(confidence == 0.0), confidence_sum + confidence);
                }
            }
        }
        rates.sort_by(f64::total_cmp);
        // The median, since a few texts that are mistaken for a rare domain would dominate the mean.
        let (new_count, rate) = (rates.len() as f64, *rates.get(rates.len() / 2)?);
        let compute_deficit = |rate: f64| {
            (new_count * rate - example_count) / ((new_count + example_count) * rate).sqrt().max(1e-9)
        };
        let rejection_excess = (rejected_count - KNOWN_REJECTION_RATE * new_count)
            / (new_count * KNOWN_REJECTION_RATE * (1.0 - KNOWN_REJECTION_RATE)).sqrt();
        let is_significant = compute_deficit(rate).min(compute_deficit(self.overall)) >= MIN_DEFICIT_Z_SCORE
            || rejection_excess >= MIN_REJECTION_Z_SCORE;
        let is_unknown = example_count <= MAX_EXAMPLE_RATIO * new_count * rate
            && confidence_sum < MAX_CONFIDENCE * new_count;
        let is_large = rates.len() >= MIN_SUBJECT_SIZE && new_count >= MIN_SUBJECT_FRACTION * self.new_count;
        (is_large && is_significant && is_unknown).then(|| compute_deficit(rate).max(rejection_excess))
    }
}

/// Returns the sample's labels and the number of new subjects, which have the lowest labels.
pub(super) fn find_new_subjects(
    sample: &Sample,
    members: &[Member],
    domain_count: usize,
    progress: &dyn Progress,
) -> (Vec<usize>, usize) {
    let (rates, cluster_counts) =
        (ExampleRates::new(members, domain_count), sample.limit_counts(&CLUSTER_COUNTS));
    let clusterings = sample.cluster_each(&cluster_counts, progress);
    let clusters = clusterings.iter().zip(cluster_counts).flat_map(|(labels, cluster_count)| {
        (0..cluster_count).map(move |cluster| {
            Vec::from_iter((0..labels.len()).filter(|&position| labels[position] == cluster))
        })
    });
    let (clusters, mut subjects, mut subject_count) =
        (Vec::from_iter(clusters), vec![None; members.len()], 0);
    // Takes the most significant cluster, and tests the others again without its texts.
    loop {
        let candidates = clusters.iter().filter_map(|cluster| {
            let remaining =
                Vec::from_iter(cluster.iter().copied().filter(|&position| subjects[position].is_none()));
            let z_score = rates.test_cluster(remaining.iter().map(|&position| members[position]))?;
            (2 * remaining.len() > cluster.len()).then_some((z_score, remaining))
        });
        let Some((_, positions)) = candidates.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        positions.into_iter().for_each(|position| subjects[position] = Some(subject_count));
        subject_count += 1;
    }
    // The other texts keep their finest clusters, which compete with the subjects for the texts outside the sample.
    let finest = clusterings.last().into_iter().flatten();
    (
        subjects
            .into_iter()
            .zip(finest)
            .map(|(subject, label)| subject.unwrap_or(subject_count + label))
            .collect(),
        subject_count,
    )
}
