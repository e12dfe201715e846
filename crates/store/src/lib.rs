//! The library file. `docs/library-format.md` describes it.

pub mod atomic_file;
mod database;
mod format;

pub use database::{
    CompressedTexts, Destination, IndexParts, LibraryFile, Origin, Snapshot, StoredModel, check_destination,
    check_guarded_destination, is_library_file, list_documents, to_bytes,
};
pub use format::{FORMAT_VERSION, StoreError, StoreErrorKind};
