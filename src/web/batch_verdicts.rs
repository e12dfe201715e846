//! A batch's verdicts under the current library, or under its own domains.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use textral_common::Document;

use super::data::BatchMember;
use super::error::{ApiError, ApiResult};
use crate::discovery::ProposedDomain;
use crate::library::{BuildOptions, Library, TrainingSet};
use crate::rows::{Details, Format, Row, with_warning};

#[derive(Default)]
pub struct BatchVerdictCache {
    /// The last library that was built for a request or a batch, with its key.
    built: Mutex<Option<(Value, Arc<Library>)>>,
    pub(super) last: Mutex<Option<CachedVerdicts>>,
}

impl BatchVerdictCache {
    fn lock_built(&self) -> MutexGuard<'_, Option<(Value, Arc<Library>)>> {
        self.built.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn get_or_build(
        &self,
        key: Value,
        build: impl FnOnce() -> ApiResult<Library>,
    ) -> ApiResult<Arc<Library>> {
        if let Some((_, library)) = self.lock_built().as_ref().filter(|(cached_key, _)| *cached_key == key) {
            return Ok(library.clone());
        }
        let library = Arc::new(build()?);
        *self.lock_built() = Some((key, library.clone()));
        Ok(library)
    }

    pub(super) fn clear_library(&self) {
        *self.lock_built() = None;
    }
}

/// The library of a list of domains, with the documents' labels as pseudo-labels.
pub(super) fn build_proposed_library(list: &str, documents: &[Document]) -> ApiResult<Library> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    documents
        .iter()
        .zip(0..)
        .for_each(|(document, index)| members.entry(&document.label).or_default().push(index));
    let domains = members
        .into_iter()
        .filter_map(|(name, members)| Some(ProposedDomain::new(name.clone()?, Vec::new(), members)));
    let mut set = TrainingSet::new();
    set.describe_lines(list).map_err(ApiError::bad_request)?;
    set.add_proposed(&Vec::from_iter(domains), documents).map_err(ApiError::bad_request)?;
    Library::build(&set, &BuildOptions::default()).map_err(ApiError::bad_request)
}

pub(super) struct CachedVerdicts {
    pub(super) summary: Value,
    pub(super) library: Arc<Library>,
    pub(crate) verdicts: Arc<[ResultSummary]>,
}

/// The fields of a result that a list shows.
pub(super) struct ResultSummary {
    pub result_id: i64,
    pub id: Value,
    pub domain: Option<String>,
    pub confidence: Option<f64>,
    /// The error fields of its row, if the document could not be read.
    pub error: Option<Row>,
    pub warning: Option<String>,
}

/// Each member's row under `library`.
pub(super) fn classify_members(library: &Library, members: &[BatchMember], format: Format) -> Vec<Row> {
    library.analyze_each(
        members,
        |member| member.text.as_deref().unwrap_or_default(),
        |index, analysis| {
            let BatchMember { row, text, .. } = &members[index];
            let id = row["id"].as_str().unwrap_or_default();
            text.as_ref().map_or_else(
                || row.clone(),
                |text| {
                    with_warning(
                        Details::default().row(id, text, &analysis, format),
                        row.get("warning").and_then(Value::as_str),
                    )
                },
            )
        },
    )
}
