//! Names that are the same on the command line, over HTTP and in Python.

mod choice;
mod error_report;

pub use choice::UnknownName;
pub use error_report::{ErrorCode, ErrorReport};
