//! Opening a library file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags};
use textral_core::model::Model;

use crate::format::{APPLICATION_ID, FORMAT_VERSION, PACKED, Parts, StoreErrorKind};

const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";

/// A model, and its file's metadata.
pub struct StoredModel {
    pub model: Model,
    pub format_version: i32,
    pub has_texts: bool,
    /// The file to reload its texts from.
    pub origin: Option<Origin>,
}

/// An open library file. Reads are unaffected if the path is replaced.
pub struct LibraryFile {
    connection: Connection,
    path: Option<PathBuf>,
}

impl LibraryFile {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StoreErrorKind> {
        check_header(bytes, bytes.len() as u64)?;
        let mut connection = Connection::open_in_memory().map_err(convert_read_error)?;
        connection.deserialize_read_exact(MAIN_DB, bytes, bytes.len(), true).map_err(convert_read_error)?;
        Ok(Self { connection, path: None })
    }

    pub fn from_static_bytes(bytes: &'static [u8]) -> Result<Self, StoreErrorKind> {
        let mut connection = Connection::open_in_memory().map_err(convert_read_error)?;
        connection.deserialize_bytes(MAIN_DB, bytes).map_err(convert_read_error)?;
        Ok(Self { connection, path: None })
    }

    /// Validates the header and the length, and opens the file.
    pub fn open(path: &Path) -> Result<Self, StoreErrorKind> {
        if !path.metadata()?.is_file() {
            return Err(StoreErrorKind::NotAFile);
        }
        let file = File::open(path)?;
        check_header(&file, file.metadata()?.len())?;
        // SQLite would take a relative name that starts with `file:` for a URI.
        let path = std::path::absolute(path)?;
        let connection = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY);
        Ok(Self { connection: connection.map_err(convert_read_error)?, path: Some(path) })
    }

    pub(super) fn read_version(&self) -> Result<i32, StoreErrorKind> {
        self.connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(convert_read_error)
    }

    pub fn read_model(&self) -> Result<StoredModel, StoreErrorKind> {
        let (format_version, has_texts) = (self.read_version()?, self.has_texts()?);
        let model = self.read_parts("true")?.migrate(format_version)?.decode_model()?;
        let origin = self.path.as_deref().filter(|_| has_texts).map(|path| Origin::new(path, self));
        Ok(StoredModel { model, format_version, has_texts, origin: origin.transpose()? })
    }

    pub fn require_texts(&self) -> Result<(), StoreErrorKind> {
        if self.has_texts()? { Ok(()) } else { Err(StoreErrorKind::NoTexts) }
    }

    pub fn has_texts(&self) -> Result<bool, StoreErrorKind> {
        self.connection.table_exists(None, "documents").map_err(convert_read_error)
    }

    /// Whether it holds the training texts of `model`, or texts too damaged to compare.
    pub(super) fn is_source_of(&self, model: &Model) -> Result<bool, StoreErrorKind> {
        Ok(self.has_texts()?
            && self.read_training_set().ok().is_none_or(|(_, set, _)| model.is_consistent_with(&set)))
    }

    pub(super) fn read_checksum(&self) -> Result<Vec<u8>, StoreErrorKind> {
        Ok(self.read_parts("name IN ('checksum', 'checksum.packed')")?.0.into_values().flatten().collect())
    }

    pub(super) fn read_parts(&self, condition: &str) -> Result<Parts, StoreErrorKind> {
        Parts(self.read_blobs("parts", condition)?).decompress(PACKED)
    }

    /// A table's `data` by `name`. Rows with the same name are concatenated in order.
    pub fn read_blobs(
        &self,
        table: &str,
        condition: &str,
    ) -> Result<BTreeMap<String, Vec<u8>>, StoreErrorKind> {
        let mut blobs = BTreeMap::<_, Vec<u8>>::new();
        // Incremental blob I/O avoids the two copies of a query.
        self.select(&format!("SELECT name, rowid FROM {table} WHERE {condition} ORDER BY rowid"), |row| {
            let blob = self.connection.blob_open(MAIN_DB, table, "data", row.get(1)?, true)?;
            let mut chunk = vec![0; blob.len()];
            blob.read_at_exact(&mut chunk, 0)?;
            match blobs.entry(row.get(0)?).or_default() {
                data if data.is_empty() => *data = chunk,
                data => data.append(&mut chunk),
            }
            Ok(())
        })?;
        Ok(blobs)
    }

    pub(super) fn select<T>(
        &self,
        query: &str,
        convert: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, StoreErrorKind> {
        let rows = || self.connection.prepare(query)?.query_map([], convert)?.collect::<Result<_, _>>();
        rows().map_err(convert_read_error)
    }
}

/// Parses the header without SQLite, which would create files beside another program's database in WAL mode, and
/// accepts a truncated last page.
fn check_header(file: impl Read, length: u64) -> Result<(), StoreErrorKind> {
    let mut header = Vec::new();
    file.take(100).read_to_end(&mut header)?;
    if !header.starts_with(SQLITE_MAGIC) {
        return Err(StoreErrorKind::Foreign);
    }
    let field = |offset: usize| {
        let bytes = header.get(offset..).and_then(<[u8]>::first_chunk);
        bytes
            .map(|&bytes| i32::from_be_bytes(bytes))
            .ok_or_else(|| StoreErrorKind::damaged("its header is truncated"))
    };
    // The offsets are those of SQLite's "Database File Format", section 1.3.
    let (page_bytes, pages, version, application) =
        (field(14)? as u16, field(28)? as u32, field(60)?, field(68)?);
    let expected = u64::from(page_bytes) * u64::from(pages);
    match version {
        _ if application != APPLICATION_ID => Err(StoreErrorKind::Foreign),
        _ if version > FORMAT_VERSION => Err(StoreErrorKind::Newer(version)),
        _ if length < expected => {
            Err(StoreErrorKind::damaged(format!("it has {length} of {expected} bytes")))
        }
        1..=FORMAT_VERSION => Ok(()),
        _ => Err(StoreErrorKind::damaged(format!("there is no format version {version}"))),
    }
}

fn convert_read_error(error: rusqlite::Error) -> StoreErrorKind {
    match error.sqlite_error_code() {
        Some(
            ErrorCode::CannotOpen
            | ErrorCode::DatabaseBusy
            | ErrorCode::SystemIoFailure
            | ErrorCode::OutOfMemory,
        ) => StoreErrorKind::Database(error.to_string()),
        _ => StoreErrorKind::damaged(error),
    }
}

/// Identifies one version of a library file.
#[derive(Clone, PartialEq)]
pub struct Origin {
    pub(crate) path: PathBuf,
    /// The checksum of the file's parts, which also covers its documents.
    pub(crate) checksum: Vec<u8>,
}

impl Origin {
    pub(super) fn new(path: &Path, stored: &LibraryFile) -> Result<Self, StoreErrorKind> {
        Ok(Self { path: path.to_owned(), checksum: stored.read_checksum()? })
    }
}
