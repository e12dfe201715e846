//! Reading and writing the SQLite file.

mod documents;
mod read;
mod snapshot;
mod training_set;
mod write;

pub use documents::CompressedTexts;
pub use read::{LibraryFile, Origin, StoredModel};
pub use snapshot::{IndexParts, Snapshot};
pub use training_set::list_documents;
pub use write::{Destination, check_destination, check_guarded_destination, is_library_file, to_bytes};
