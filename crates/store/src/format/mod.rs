//! A model as named blobs, and the migrations of earlier format versions.

mod codec;
mod compression;
mod dataset;
mod error;
mod lexicon;
mod migration;
mod parts;
mod version;

pub(crate) use compression::{FAST_COMPRESSION_LEVEL, HIGH_COMPRESSION_LEVEL, PACKED};
pub(crate) use dataset::{StoredDomain, hash_row};
pub use error::{StoreError, StoreErrorKind};
pub(crate) use error::{convert_write_error, require};
pub(crate) use migration::{get_unlabelled_column, has_unique_ids};
pub(crate) use parts::Parts;
pub(crate) use version::APPLICATION_ID;
pub use version::FORMAT_VERSION;
