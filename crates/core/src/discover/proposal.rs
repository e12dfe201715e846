//! Proposed domains, and the training set that learns them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use textral_common::Document;

use super::graph::Graph;
use super::layout::compute_layout;
use crate::dataset::{Description, LabelError, TextKey, TrainingSet, domain_name};

/// More pseudo-labelled texts than this would only make each build slower.
const MAX_PSEUDO_LABEL_COUNT: usize = 10_000;

/// One subject of a collection.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct ProposedDomain {
    /// One or two of its keywords.
    pub name: String,
    /// In descending order of relevance.
    pub keywords: Vec<String>,
    /// The indices of its texts, copies included, in ascending order.
    pub members: Vec<usize>,
    /// The indices of its most typical texts.
    pub examples: Vec<usize>,
}

impl ProposedDomain {
    /// A domain as the user has edited it.
    pub fn new(name: String, keywords: Vec<String>, members: Vec<usize>) -> Self {
        Self { name, keywords, members, examples: Vec::new() }
    }
}

/// The domains of a collection.
#[derive(Debug, Clone, Default)]
pub struct Discovery {
    /// In descending order of size.
    pub domains: Vec<ProposedDomain>,
    /// For each text, the position of its domain. It has none if it has no words, or if the library has its subject.
    pub assignments: Vec<Option<usize>>,
    pub(super) graph: Graph,
    /// The text at each of the graph's nodes, unless that is a library's example.
    pub(super) nodes: Vec<Option<usize>>,
}

impl Discovery {
    /// The index and the position on a plane of up to 3,000 of the texts. Similar texts lie close together.
    pub fn compute_map(&self) -> Vec<(usize, [f32; 2])> {
        let points = if self.nodes.is_empty() { Vec::new() } else { compute_layout(&self.graph) };
        self.nodes.iter().zip(points).filter_map(|(index, point)| Some(((*index)?, point))).collect()
    }
}

impl TrainingSet {
    /// Adds domains with their keywords as descriptions. Their members, which index `documents`, become unlabelled
    /// documents with pseudo-labels: they are learned, but no figure or guarantee rests on them. A large collection is
    /// sampled.
    pub fn add_proposed(
        &mut self,
        domains: &[ProposedDomain],
        documents: &[Document],
    ) -> Result<(), LabelError> {
        let total_count: usize = domains.iter().map(|domain| domain.members.len()).sum();
        for ProposedDomain { name, keywords, members, .. } in domains {
            let keyed: Vec<_> = members
                .par_iter()
                .map(|&index| (TextKey::from_text(&documents[index].text), index))
                .collect();
            let sample_size = (members.len() * MAX_PSEUDO_LABEL_COUNT).div_ceil(total_count.max(1));
            let (pseudo_examples, indices): (_, Vec<_>) =
                BTreeMap::from_iter(keyed.into_iter().rev()).into_iter().take(sample_size).unzip();
            self.update_description(
                &domain_name(name)?,
                &Description { pseudo_examples, ..Description::from_text(&keywords.join(", ")) },
            );
            self.insert_rows(indices.into_iter().map(|index| documents[index].clone()).collect(), true);
        }
        Ok(())
    }
}
