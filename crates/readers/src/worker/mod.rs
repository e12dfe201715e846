//! Runs the parsers, in this process or in others.

mod process;
mod reader;

pub use process::{Workers, serve_as_worker};
pub use reader::{Reader, read_plain_text, read_text};
