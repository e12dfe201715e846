//! Reading a stream of documents on all cores, in order and in bounded memory.

use std::collections::VecDeque;
use std::iter;
use std::mem::take;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::directory::FoundFile;
use super::file_name::decode_file_name;
use crate::entry::{Entry, Origin};
use crate::format::{Content, Job};
use crate::table::JsonRow;
use crate::worker::Reader;

/// A batch ends at either limit, which bounds memory.
const BATCH_DOCUMENTS: usize = 512;
const BATCH_BYTES: u64 = 32 << 20;
/// Small files may expand to long texts. Past this total, the remaining files move to the next batch.
const BATCH_TEXT_BYTES: u64 = 4 * BATCH_BYTES;

/// A document whose parsing may be deferred to the thread pool.
#[expect(clippy::large_enum_variant, reason = "a box would cost an allocation for each row")]
pub(super) enum Pending {
    File(FoundFile),
    Json(JsonRow),
    /// A message of a mailbox.
    Message {
        id: String,
        label: Option<String>,
        bytes: Vec<u8>,
    },
    Loaded(Entry),
}

pub(super) type Stream = Box<dyn Iterator<Item = (Origin, Pending)>>;

impl Pending {
    /// Its entry, if it is a table's row.
    pub fn into_row(self) -> Option<Entry> {
        match self {
            Self::Json(row) => Some(row.parse()),
            Self::Loaded(entry) => Some(entry),
            Self::File(_) | Self::Message { .. } => None,
        }
    }

    fn count_bytes(&self) -> u64 {
        match self {
            Self::File(file) => file.bytes,
            Self::Json(row) => row.line.len() as u64,
            Self::Message { bytes, .. } => bytes.len() as u64,
            Self::Loaded(entry) => entry.bytes() as u64,
        }
    }

    /// Returns the increase in its size, in bytes.
    fn load(&mut self, reader: &Reader) -> u64 {
        let before = self.count_bytes();
        *self = Self::Loaded(match self {
            Self::File(FoundFile { path, label, .. }) => {
                Entry::from_extraction(decode_file_name(&*path), label.take(), reader.extract_file(path))
            }
            Self::Message { id, label, bytes } => Entry::from_extraction(
                take(id),
                label.take(),
                reader.extract_content(Content::Encoded(Job::Mail, take(bytes))),
            ),
            Self::Json(row) => row.parse(),
            Self::Loaded(_) => return 0,
        });
        self.count_bytes().saturating_sub(before)
    }
}

pub(super) fn read_batches(
    stream: impl Iterator<Item = (Origin, Pending)>,
    reader: &Reader,
) -> impl Iterator<Item = Vec<Entry>> {
    let mut stream = stream.fuse();
    let mut queue = VecDeque::<(Origin, Pending)>::new();
    iter::from_fn(move || {
        let mut bytes: u64 = queue.iter().map(|(_, pending)| pending.count_bytes()).sum();
        while queue.len() < BATCH_DOCUMENTS && bytes < BATCH_BYTES {
            let Some(next) = stream.next() else { break };
            bytes += next.1.count_bytes();
            queue.push_back(next);
        }
        let buffered_bytes = AtomicU64::new(bytes);
        queue.par_iter_mut().enumerate().for_each(|(index, (_, pending))| {
            if index == 0 || buffered_bytes.load(Ordering::Relaxed) < BATCH_TEXT_BYTES {
                buffered_bytes.fetch_add(pending.load(reader), Ordering::Relaxed);
            }
        });
        let batch = iter::from_fn(|| match queue.pop_front()? {
            (origin, Pending::Loaded(entry)) => Some(Entry { origin, ..entry }),
            waiting => {
                queue.push_front(waiting);
                None
            }
        });
        Some(batch.collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    })
}

/// Calls `work` on each batch in order, while the next batch is read.
pub fn overlapped<T: Send, E: Send>(
    mut batches: impl Iterator<Item = T>,
    mut consume: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    // With one thread, reading the next batch would delay this one's results.
    if rayon::current_num_threads() == 1 {
        return batches.try_for_each(consume);
    }
    let (mut next, mut outcome) = (batches.next(), Ok(()));
    while let Some(batch) = next.filter(|_| outcome.is_ok()) {
        next = rayon::in_place_scope(|scope| {
            scope.spawn(|_| outcome = consume(batch));
            batches.next()
        });
    }
    outcome
}
