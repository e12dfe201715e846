//! One version of a library file, and the search index that may be added to it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use rusqlite::Connection;
use textral_core::dataset::TrainingSet;
use xxhash_rust::xxh3::Xxh3;

use super::read::{LibraryFile, Origin, StoredModel};
use super::write::Destination;
use crate::atomic_file::IfExists;
use crate::format::{StoreError, StoreErrorKind, convert_write_error};

const SCHEMA: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    BEGIN;
    DROP TABLE IF EXISTS search;
    CREATE TABLE search (name TEXT NOT NULL, data BLOB NOT NULL) STRICT;
";
/// Far under SQLite's limit on a blob.
const CHUNK_BYTES: usize = 16 << 20;
const CHECKSUM: &str = "checksum";

pub type IndexParts = BTreeMap<String, Vec<u8>>;

/// An open library file with texts. Reads are unaffected if the path is replaced.
pub struct Snapshot {
    stored: LibraryFile,
    pub origin: Origin,
}

impl Snapshot {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let open = || {
            let stored = LibraryFile::open(path)?;
            if !stored.has_texts()? {
                return Err(StoreErrorKind::NothingToSearch);
            }
            Ok(Self { origin: Origin::new(path, &stored)?, stored })
        };
        open().map_err(|error| error.with_path(path))
    }

    pub fn read_model(&self) -> Result<StoredModel, StoreError> {
        self.stored.read_model().map_err(|error| error.with_path(&self.origin.path))
    }

    pub fn read_training_set(&self) -> Result<TrainingSet, StoreError> {
        self.stored
            .read_training_set()
            .map(|(_, set, _)| set)
            .map_err(|error| error.with_path(&self.origin.path))
    }

    /// `None` if the index is missing, damaged or from another library.
    pub fn read_index(&self) -> Option<IndexParts> {
        let mut parts = self.stored.read_blobs("search", "true").ok()?;
        (parts.remove(CHECKSUM)? == self.origin.compute_checksum(&parts)).then_some(parts)
    }
}

impl Origin {
    /// Opens the file again. It fails if that now holds another library.
    pub fn reopen(&self) -> Result<Snapshot, StoreError> {
        let now = Snapshot::open(&self.path)?;
        if now.origin == *self { Ok(now) } else { Err(StoreErrorKind::Changed.with_path(&self.path)) }
    }

    fn compute_checksum(&self, parts: &IndexParts) -> Vec<u8> {
        let mut hasher = Xxh3::new();
        [&self.checksum].into_iter().chain(parts.values()).for_each(|data| hasher.update(data));
        hasher.digest().to_le_bytes().to_vec()
    }

    /// Replaces the file with a copy that has the index.
    pub fn save_index(&self, mut parts: IndexParts, on_wait: impl FnOnce()) -> Result<(), StoreError> {
        parts.insert(CHECKSUM.into(), self.compute_checksum(&parts));
        let save = || {
            if self.path.metadata()?.permissions().readonly() {
                return Err(StoreErrorKind::ReadOnly);
            }
            // Write permission on the directory must not let a search replace another user's file.
            File::options().append(true).open(&self.path)?;
            let destination = Destination::lock(&self.path, IfExists::Replace, on_wait)?;
            // The lock excludes other writers between this check and the copy.
            if LibraryFile::open(&self.path)?.read_checksum()? != self.checksum {
                return Err(StoreErrorKind::Changed);
            }
            destination.replace(true, |mut draft, path| {
                io::copy(&mut File::open(&self.path)?, &mut draft).map_err(convert_write_error)?;
                insert(path, &parts).map_err(convert_write_error)
            })
        };
        save().map_err(|error| error.with_path(&self.path))
    }
}

fn insert(path: &Path, parts: &IndexParts) -> rusqlite::Result<()> {
    let connection = Connection::open(path)?;
    connection.execute_batch(SCHEMA)?;
    for (name, data) in parts {
        for chunk in data.chunks(CHUNK_BYTES).chain(data.is_empty().then_some(&[][..])) {
            connection.execute("INSERT INTO search VALUES (?, ?)", (name, chunk))?;
        }
    }
    connection.execute_batch("COMMIT")
}
