//! Paths and streams to batches of entries.

mod batches;
mod directory;
mod file_identity;
mod file_name;
mod guard;
mod inputs;
mod label_audit;
mod maildir;
mod opener;
mod partitions;
mod table_directory;

pub use batches::overlapped;
pub use file_identity::{FileId, is_standard_input};
pub use file_name::{UNREADABLE_DIRECTORY, encode_file_name, parse_directory_label, sanitize_file_name};
pub use guard::InputGuard;
pub use inputs::Inputs;
