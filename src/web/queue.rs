//! Limits the accepted requests, their bytes and the concurrent jobs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::http::{HeaderMap, StatusCode, header};
use futures_util::StreamExt;
use textral_common::{ErrorReport, report};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout, timeout_at};

use super::error::{ApiError, ApiResult};

/// The maximum time between two chunks of a request.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(30);
/// Minimum upload rate in bytes/s, enforced after `READ_TIMEOUT`.
const MIN_UPLOAD_RATE: u64 = 10_000;
/// The total size of buffered uploads, as a multiple of `max_upload_bytes`.
const MAX_BUFFERED_UPLOADS: usize = 4;
/// With more than this many concurrent uploads, `CONGESTED_READ_TIMEOUT` applies.
const CONGESTION_THRESHOLD: usize = 32;
const CONGESTED_READ_TIMEOUT: Duration = Duration::from_secs(2);
const MIN_WORKERS: usize = 8;

pub struct Queue {
    pub(super) max_upload_bytes: usize,
    pub(super) length: u32,
    permits: Arc<Semaphore>,
    bytes: Arc<Semaphore>,
    /// One for each [`WorkerPool`].
    workers: [Arc<Semaphore>; 2],
    is_closed: AtomicBool,
    /// Its reference count is the number of uploads in progress, plus one.
    active_uploads: Arc<()>,
}

/// A file may occupy a worker until the parser's timeout, so files have a separate lane.
#[derive(Clone, Copy)]
pub(super) enum WorkerPool {
    Files,
    Texts,
}

/// A request's slot in the queue, and its share of the memory limit.
pub(super) struct QueuePermit {
    _place: OwnedSemaphorePermit,
    bytes: OwnedSemaphorePermit,
}

fn create_busy_error() -> ApiError {
    ApiError::new(
        StatusCode::SERVICE_UNAVAILABLE,
        report!("queue_full", "the server's queue is full: try again in a moment"),
    )
}

impl Queue {
    pub fn new(length: u32, max_upload_bytes: usize) -> Self {
        let semaphore = |permits| Arc::new(Semaphore::new(permits));
        Self {
            max_upload_bytes,
            length,
            permits: semaphore(length as usize),
            bytes: semaphore(MAX_BUFFERED_UPLOADS * max_upload_bytes),
            workers: [(); 2].map(|()| semaphore(rayon::current_num_threads().max(MIN_WORKERS))),
            is_closed: AtomicBool::new(false),
            active_uploads: Arc::default(),
        }
    }

    pub(super) fn check_upload_size(&self, byte_count: u64) -> Result<(), ErrorReport> {
        if byte_count <= self.max_upload_bytes as u64 {
            return Ok(());
        }
        Err(report!(
            "upload_too_large",
            "the upload is over the limit of {max_mib} MiB",
            max_mib = self.max_upload_bytes >> 20
        ))
    }

    pub(super) fn acquire_permit(&self) -> ApiResult<QueuePermit> {
        if self.is_closed.load(Ordering::Relaxed) {
            return Err(ApiError::new(
                StatusCode::SERVICE_UNAVAILABLE,
                report!("shutting_down", "the server is shutting down"),
            ));
        }
        Ok(QueuePermit {
            _place: self.permits.clone().try_acquire_owned().map_err(|_| create_busy_error())?,
            bytes: self.reserve_memory(0)?,
        })
    }

    fn reserve_memory(&self, bytes: usize) -> ApiResult<OwnedSemaphorePermit> {
        self.bytes.clone().try_acquire_many_owned(bytes as u32).map_err(|_| create_busy_error())
    }

    /// Acquires a permit, and reads a request's body.
    pub(super) async fn receive_body(
        &self,
        headers: &HeaderMap,
        body: Body,
    ) -> ApiResult<(QueuePermit, Bytes)> {
        let (declared_length, mut chunks) = (body.size_hint().lower(), body.into_data_stream());
        let received = self.read(declared_length, &mut chunks).await;
        if received.is_err() {
            discard_body(headers, chunks);
        }
        received
    }

    async fn read(
        &self,
        declared_length: u64,
        chunks: &mut BodyDataStream,
    ) -> ApiResult<(QueuePermit, Bytes)> {
        let check = |byte_count| {
            self.check_upload_size(byte_count)
                .map_err(|error| ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, error))
        };
        check(declared_length)?;
        let (mut permit, mut bytes, start) = (self.acquire_permit()?, Vec::new(), Instant::now());
        let _arriving = self.active_uploads.clone();
        loop {
            let rate_allowance = Duration::from_secs(bytes.len() as u64 / MIN_UPLOAD_RATE);
            let deadline = (start + rate_allowance).min(Instant::now()) + READ_TIMEOUT;
            let next = loop {
                match timeout_at(deadline.min(Instant::now() + CONGESTED_READ_TIMEOUT), chunks.next()).await {
                    Ok(next) => break next,
                    Err(_)
                        if Instant::now() < deadline
                            && Arc::strong_count(&self.active_uploads) <= CONGESTION_THRESHOLD => {}
                    Err(_) => {
                        return Err(ApiError::new(
                            StatusCode::REQUEST_TIMEOUT,
                            report!(
                                "upload_timeout",
                                "upload timed out after {elapsed_seconds} s with {byte_count} bytes received",
                                elapsed_seconds = start.elapsed().as_secs(),
                                byte_count = bytes.len()
                            ),
                        ));
                    }
                }
            };
            let Some(chunk) = next else { return Ok((permit, bytes.into())) };
            let chunk = chunk.map_err(|error| {
                ApiError::bad_request(report!(
                    "upload_interrupted",
                    "the upload was interrupted: {cause}",
                    cause = error.to_string()
                ))
            })?;
            check((bytes.len() + chunk.len()) as u64)?;
            permit.bytes.merge(self.reserve_memory(chunk.len())?);
            bytes.extend_from_slice(&chunk);
        }
    }

    /// Runs `work` when a worker is free, even if the client has disconnected.
    pub(super) async fn run_blocking<T: Send + 'static>(
        &self,
        permit: QueuePermit,
        pool: WorkerPool,
        work: impl FnOnce() -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        let workers = self.workers[pool as usize].clone();
        let done = tokio::spawn(async move {
            let _held = (permit, workers.acquire_owned().await);
            tokio::task::spawn_blocking(work).await
        });
        done.await??
    }

    /// Rejects new requests, and waits for the accepted ones.
    pub(super) async fn close(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        let _ = self.permits.acquire_many(self.length).await;
    }
}

/// Drains a rejected upload for up to `READ_TIMEOUT`. Many clients send the whole body before they read the response,
/// and would otherwise see a connection reset.
pub(super) fn discard_body(headers: &HeaderMap, mut chunks: BodyDataStream) {
    if !headers.contains_key(header::EXPECT) {
        tokio::spawn(timeout(READ_TIMEOUT, async move { while let Some(Ok(_)) = chunks.next().await {} }));
    }
}
