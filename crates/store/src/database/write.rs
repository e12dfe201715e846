//! Saves a library file atomically.

use std::fs::File;
use std::path::Path;

use rusqlite::{Connection, MAIN_DB};
use textral_core::dataset::TrainingSet;
use textral_core::model::Model;

use super::documents::{self, CompressedTexts};
use super::read::LibraryFile;
use crate::atomic_file::{Access, AtomicFile, IfExists, TargetError};
use crate::format::{
    APPLICATION_ID, FAST_COMPRESSION_LEVEL, FORMAT_VERSION, HIGH_COMPRESSION_LEVEL, PACKED, Parts,
    StoreError, StoreErrorKind, convert_write_error,
};

/// The file is renamed into place only when it is complete, so it needs no journal.
const SCHEMA: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE parts (name TEXT PRIMARY KEY, data BLOB NOT NULL) STRICT;
";

/// Checks that a library can be saved at `path`, so that an error comes before a long build.
pub fn check_destination(path: impl AsRef<Path>, if_exists: IfExists) -> Result<(), StoreError> {
    check_guarded_destination(path.as_ref(), if_exists, &|_| false)
}

/// Like [`check_destination`], and also fails if `is_input` is true of the path.
pub fn check_guarded_destination(
    path: &Path,
    if_exists: IfExists,
    is_input: &dyn Fn(&Path) -> bool,
) -> Result<(), StoreError> {
    let check = || {
        let (_, directory) = AtomicFile::resolve(path, if_exists, is_input)?;
        tempfile::tempfile_in(directory)?;
        Ok(())
    };
    check().map_err(|error: StoreErrorKind| error.with_path(path))
}

/// Whether the file is a library of any version, also a damaged one.
pub fn is_library_file(path: &Path) -> bool {
    matches!(LibraryFile::open(path), Ok(_) | Err(StoreErrorKind::Newer(_) | StoreErrorKind::Damaged(_)))
}

impl From<TargetError> for StoreErrorKind {
    fn from(error: TargetError) -> Self {
        match error {
            TargetError::Exists => Self::Exists,
            TargetError::IsInput => Self::IsInput,
            TargetError::NotAFile => Self::NotAFile,
            TargetError::NoDirectory => Self::NoDirectory,
            TargetError::Io(error) => Self::Io(error),
        }
    }
}

/// The bytes of an export, at a faster compression level.
pub fn to_bytes(model: &Model) -> Result<Vec<u8>, StoreErrorKind> {
    let parts =
        Parts::encode(model, None, FAST_COMPRESSION_LEVEL)?.compress(FAST_COMPRESSION_LEVEL, PACKED)?;
    let write = || {
        let mut connection = begin(Connection::open_in_memory()?)?;
        insert_parts(&connection, parts).and_then(|()| connection.execute_batch("COMMIT"))?;
        connection.serialize(MAIN_DB).map(|bytes| bytes.to_vec())
    };
    write().map_err(convert_write_error)
}

/// A library's path, locked against other writers until this is dropped.
pub struct Destination(pub AtomicFile);

impl Destination {
    pub fn lock(path: &Path, if_exists: IfExists, on_wait: impl FnOnce()) -> Result<Self, StoreErrorKind> {
        Ok(Self(AtomicFile::lock(path, if_exists, &|_| false, on_wait)?))
    }

    /// Writes the model with the texts that it was learned from.
    pub fn save(
        &self,
        model: &Model,
        set: &TrainingSet,
        compressed: &CompressedTexts,
    ) -> Result<(), StoreErrorKind> {
        if !model.is_consistent_with(set) {
            return Err(StoreErrorKind::OtherDocuments);
        }
        self.replace(true, |_, draft| write_tables(draft, model, Some((set, compressed))))
    }

    /// Writes the model without texts. It fails if the path holds the training texts of `source`.
    pub fn export(&self, model: &Model, source: &Model) -> Result<(), StoreErrorKind> {
        if LibraryFile::open(&self.0.path).and_then(|old| old.is_source_of(source)).unwrap_or(false) {
            return Err(StoreErrorKind::WouldLoseTexts);
        }
        self.replace(false, |_, draft| write_tables(draft, model, None))
    }

    /// Calls `write_file` on a temporary file, and renames that to the path.
    pub(super) fn replace(
        &self,
        with_texts: bool,
        write_parts: impl FnOnce(&File, &Path) -> Result<(), StoreErrorKind>,
    ) -> Result<(), StoreErrorKind> {
        // A file that was shared while it held no texts must not expose the new texts.
        let target_has_texts =
            || LibraryFile::open(&self.0.path).and_then(|old| old.has_texts()).unwrap_or(false);
        let draft = if with_texts && !target_has_texts() {
            self.0.create_private_draft()
        } else {
            self.0.create_draft(Access::Umask)
        }?;
        write_parts(&draft.file, &draft.path)?;
        Ok(self.0.commit(draft)?)
    }
}

fn write_tables(
    path: &Path,
    model: &Model,
    set: Option<(&TrainingSet, &CompressedTexts)>,
) -> Result<(), StoreErrorKind> {
    let mut connection = Connection::open(path).and_then(begin).map_err(convert_write_error)?;
    match set {
        Some((set, compressed)) => documents::write(&mut connection, set, compressed, |connection| {
            insert_parts(connection, Parts::encode(model, Some(set), FAST_COMPRESSION_LEVEL)?)
                .map_err(convert_write_error)
        })?,
        // Compressed parts are slower to open, so only an export has them.
        None => insert_parts(
            &connection,
            Parts::encode(model, None, HIGH_COMPRESSION_LEVEL)?.compress(HIGH_COMPRESSION_LEVEL, PACKED)?,
        )
        .map_err(convert_write_error)?,
    }
    connection.execute_batch("COMMIT").map_err(convert_write_error)
}

fn begin(connection: Connection) -> rusqlite::Result<Connection> {
    let header = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};");
    connection.execute_batch(&format!("{SCHEMA} {header} BEGIN;"))?;
    Ok(connection)
}

fn insert_parts(connection: &Connection, Parts(parts): Parts) -> rusqlite::Result<()> {
    parts
        .into_iter()
        .try_for_each(|part| connection.execute("INSERT INTO parts VALUES (?, ?)", part).map(drop))
}
