//! Writing rows as a table, each beside the cells of the row that it was read from.
//!
//! ```no_run
//! use textral::document::Inputs;
//! use textral::output::OutputFile;
//! use textral::rows::{Classifying, Details};
//! use textral::{IfExists, Library};
//!
//! let (library, inputs) = (Library::starter(), Inputs::new(["tickets.csv"]).keeping_columns(true));
//! let mut file = OutputFile::create("sorted.xlsx", IfExists::Refuse, inputs.paths())?;
//! let classifying = Classifying::new(&library, Details::default(), file.format().cells());
//! let mut table = file.table(classifying.columns(), true)?;
//! for batch in inputs.entries() {
//!     table.write(classifying.records(batch))?;
//! }
//! table.finish()?;
//! file.commit()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file;
mod format;
mod layout;
#[cfg(feature = "writers")]
mod parquet;
mod results;
mod spool;
mod text;
mod writer;
#[cfg(feature = "writers")]
mod xlsx;

pub use crate::rows::Record;
#[cfg(feature = "cli")]
pub(crate) use file::write_file_with_access;
pub use file::{OutputError, OutputFile, write_file};
pub use format::{TableFormat, UnknownFormat};
#[cfg(feature = "cli")]
pub(crate) use layout::{Layout, MappedRow, Sink};
pub use results::{ResultCounts, ResultWriter};
pub use text::cells_as_json;
pub use writer::TableWriter;
