//! The server's shared state.

use std::sync::{Arc, PoisonError};

use serde_json::Value;
use textral_common::report;
use textral_readers::Reader;

use super::batch_verdicts::{self, CachedVerdicts, ResultSummary, build_proposed_library, classify_members};
use super::data::Database;
use super::error::{ApiError, ApiResult};
use super::live::LiveLibrary;
use super::pending::{self, PendingDataset, load_training_set};
use super::queue::Queue;
use super::rebuild::split_applied;
use super::token::Token;
use crate::library::Library;
use crate::rows::Format;
use crate::similarity::{Index, IndexCache};

/// The state that all handlers share.
pub struct App {
    pub live: LiveLibrary,
    pub caches: Caches,
    pub data: Database,
    pub queue: Queue,
    pub reader: Reader,
    pub token: Option<Token>,
}

/// Values that are computed on first use.
#[derive(Default)]
pub struct Caches {
    index: IndexCache,
    dataset: pending::DatasetCache,
    pub(super) sorting: batch_verdicts::BatchVerdictCache,
}

impl App {
    /// `None` if the library holds no documents. A missing index is built in memory, since a read must not write the file.
    pub(super) fn load_index(&self) -> ApiResult<Option<Arc<Index>>> {
        let has_texts = self.live.get_library()?.holds_texts();
        let Some(path) = self.live.source.path.as_ref().filter(|_| has_texts) else { return Ok(None) };
        Ok(self.caches.index.load_file(path, &())?)
    }

    /// Converts this library's history, if an earlier release stored it.
    pub fn migrate_history(&self) -> Result<(), Box<dyn std::error::Error>> {
        let source = &self.live.source;
        if let Some(path) = source.path.as_ref().filter(|_| self.live.is_editable)
            && self.data.has_legacy_history()?
        {
            self.data.migrate_legacy_history(pending::load_training_set(path)?)?;
        }
        Ok(())
    }

    /// Runs one caller at a time, so that an operation is stored before the next is planned.
    pub(super) fn with_dataset<T>(
        &self,
        work: impl FnOnce(&mut PendingDataset) -> ApiResult<T>,
    ) -> ApiResult<T> {
        let source = &self.live.source;
        let Some(path) = &source.path else { return work(&mut PendingDataset::default()) };
        let mut cache = self.caches.dataset.0.lock().unwrap_or_else(PoisonError::into_inner);
        // The operations are read before the file, which gets them before they are deleted.
        let steps = if self.live.is_editable { self.data.list_pending_steps()? } else { Vec::new() };
        let is_current = |cached: &PendingDataset| {
            cached.file_version == source.get_file_version() && cached.steps == steps
        };
        let dataset = match cache.take().filter(is_current) {
            Some(cached) => cached,
            None => {
                let operations =
                    if self.live.is_editable { self.data.load_pending_operations()? } else { Vec::new() };
                let (file_version, mut set) = (source.get_file_version(), load_training_set(path)?);
                let labelled = set.iter_rows().filter(|row| !row.is_unlabelled);
                let learned = labelled.map(|row| (row.text.get_key(), row.class)).collect();
                let steps = operations.iter().map(|pending| pending.step).collect();
                for pending in split_applied(operations, &set).1 {
                    // The rebuild reports an operation that another program's edit has invalidated.
                    let _ = set.apply_operation(&pending.operation);
                }
                PendingDataset { set, steps, learned, file_version }
            }
        };
        work(cache.insert(dataset))
    }

    /// The library of `domains`, or else the current one.
    pub(super) fn get_library_for_domains(&self, domains: Option<&str>) -> ApiResult<Arc<Library>> {
        let Some(list) = domains else { return self.live.get_library() };
        self.caches
            .sorting
            .get_or_build(list.into(), || Library::of_domains(list).map_err(ApiError::bad_request))
    }

    /// The library that sorts a batch: that of its own domains, or else the current one. Until there is one it is the
    /// starter library, so that domains can be proposed for the first upload.
    pub(super) fn get_batch_library(&self, summary: &Value) -> ApiResult<Arc<Library>> {
        let (cache, batch_id) = (&self.caches.sorting, summary["batch"].as_i64().unwrap_or_default());
        match summary["domains"].as_str() {
            None => self
                .live
                .get_library()
                .or_else(|_| cache.get_or_build(Value::Null, || Ok(Library::starter()))),
            Some(list) if summary["proposed"] == false => self.get_library_for_domains(Some(list)),
            Some(list) => cache.get_or_build(summary.clone(), || {
                build_proposed_library(list, &self.data.list_proposed(batch_id)?)
            }),
        }
    }

    pub(super) fn get_batch(&self, batch_id: i64) -> ApiResult<Value> {
        self.data.get_batch(batch_id)?.ok_or_else(|| {
            ApiError::not_found(report!("unknown_batch", "there is no batch {batch}", batch = batch_id))
        })
    }

    /// The verdicts are cached until the batch or its library changes.
    pub(super) fn get_batch_verdicts(
        &self,
        batch_id: i64,
        summary: &Value,
        library: &Arc<Library>,
    ) -> ApiResult<Arc<[ResultSummary]>> {
        let mut last = self.caches.sorting.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(last) =
            last.as_ref().filter(|last| last.summary == *summary && Arc::ptr_eq(&last.library, library))
        {
            return Ok(last.verdicts.clone());
        }
        let mut all = Vec::new();
        self.data.for_each_member(batch_id, |members| {
            all.extend(members.iter().zip(classify_members(library, &members, Format::Json)).map(
                |(member, row)| {
                    let domain = row.get("domain").and_then(Value::as_str).map(str::to_owned);
                    let error = row.contains_key("error").then(|| {
                        row.clone().into_iter().filter(|(name, _)| name.starts_with("error")).collect()
                    });
                    ResultSummary {
                        warning: row.get("warning").and_then(Value::as_str).map(str::to_owned),
                        result_id: member.result_id,
                        id: row["id"].clone(),
                        domain,
                        confidence: row.get("confidence").and_then(Value::as_f64),
                        error,
                    }
                },
            ));
            ApiResult::Ok(())
        })?;
        Ok(last
            .insert(CachedVerdicts {
                summary: summary.clone(),
                library: library.clone(),
                verdicts: all.into(),
            })
            .verdicts
            .clone())
    }
}
