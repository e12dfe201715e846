//! The parts that describe a training set.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use textral_core::dataset::{Description, DomainId, TrainingSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A value of the `descriptions` part.
#[derive(Serialize, Deserialize)]
pub struct StoredDomain {
    /// Missing up to format version 3, which lists only the described domains.
    pub(crate) id: Option<DomainId>,
    pub(crate) name: String,
    #[serde(flatten)]
    pub(crate) description: Description,
}

/// By their label keys.
pub(super) fn list_domains(set: &TrainingSet) -> BTreeMap<&str, StoredDomain> {
    let domains = set.domains.iter().map(|(&id, domain)| {
        let (name, description) = (domain.name.clone(), domain.description.clone());
        (domain.key.as_str(), StoredDomain { id: Some(id), name, description })
    });
    domains.collect()
}

pub(crate) fn hash_row(id: &str, label: Option<&str>, text: &str, is_unlabelled: bool) -> u64 {
    let label = label.map_or(is_unlabelled.into(), |label| xxh3_64(label.as_bytes()));
    xxh3_64_with_seed(text.as_bytes(), xxh3_64_with_seed(id.as_bytes(), label))
}

/// A sum over the rows, so that their order does not matter.
pub(super) fn compute_checksum(set: &TrainingSet) -> u64 {
    let rows = Vec::from_iter(set.iter_rows()).into_par_iter();
    rows.map(|row| hash_row(row.id, row.label, &row.text.content, row.is_unlabelled))
        .reduce(|| 0, u64::wrapping_add)
}
