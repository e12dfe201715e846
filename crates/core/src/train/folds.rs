//! Assigns examples to cross-validation folds.

use foldhash::{HashMap, HashSet};

use super::corpus::{Corpus, Role};

pub(super) const FOLD_COUNT: usize = 4;

/// A group of near-duplicates stays in one fold, since a copy in the training folds would inflate the score.
pub(super) struct Folds {
    /// Each example's. Only a user's document is in one.
    assignments: Vec<Option<usize>>,
    /// For each fold, the index of one example from each group and class. The others would not be independent samples.
    held_out: [Vec<usize>; FOLD_COUNT],
}

impl Folds {
    /// Deals each class's groups round-robin. Labelled examples are held out only if some domain has two groups.
    pub fn new(corpus: &Corpus, domain_count: usize) -> Self {
        let get_stratum = |role, class| if role == Role::Unlabelled { corpus.classes } else { class };
        let (mut group_counts, mut seen) = (vec![0; corpus.classes + 1], HashSet::default());
        let mut representatives = Vec::new();
        for (index, example) in
            corpus.examples.iter().enumerate().filter(|(_, example)| example.role.is_users())
        {
            let stratum = get_stratum(example.role, example.class);
            if seen.insert((stratum, example.group)) {
                representatives.push((index, stratum, group_counts[stratum]));
                group_counts[stratum] += 1;
            }
        }
        let has_replicates = group_counts[..domain_count].iter().any(|&count| count > 1);
        representatives.retain(|&(_, stratum, _)| has_replicates || stratum == corpus.classes);

        let (mut group_folds, mut held_out) = (HashMap::default(), <[Vec<usize>; FOLD_COUNT]>::default());
        for (index, stratum, rank) in representatives {
            // Classes start at fold 0, so that each fold trains on them in their true proportions.
            let slot = if group_counts[stratum] > 1 { rank } else { stratum };
            let fold = *group_folds.entry(corpus.examples[index].group).or_insert(slot % FOLD_COUNT);
            held_out[fold].push(index);
        }
        // A text with several labels is one sample.
        held_out
            .iter_mut()
            .for_each(|indices| indices.dedup_by_key(|index| corpus.find_copies(*index).start));
        let assignments = corpus
            .examples
            .iter()
            .map(|example| group_folds.get(&example.group).copied().filter(|_| example.role.is_users()));
        Self { assignments: assignments.collect(), held_out }
    }

    /// The folds that hold an example.
    pub fn list_used(&self) -> Vec<usize> {
        (0..FOLD_COUNT).filter(|&fold| !self.held_out[fold].is_empty()).collect()
    }

    pub fn is_in_fold(&self, example_index: usize, fold: usize) -> bool {
        self.assignments[example_index] == Some(fold)
    }

    pub fn get_held_out(&self, fold: usize) -> &[usize] {
        &self.held_out[fold]
    }
}
