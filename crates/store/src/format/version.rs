//! The identifiers in a library file's header.

/// The version of the file format that this release writes.
pub const FORMAT_VERSION: i32 = 4;

/// SQLite's `application_id`.
pub(crate) const APPLICATION_ID: i32 = i32::from_be_bytes(*b"TXRL");
