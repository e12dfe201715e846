//! The types that textral's crates share. The readers depend on this crate and not on the core, so an edit to the
//! learner does not recompile them.

mod document;
mod interface;

pub use document::{
    BACKGROUND_LABEL, COMPRESSION_EXTENSIONS, Document, UNIFIED_HAN, clean_label, convert_radical, is_han,
    is_radical, replace_radicals, strip_compression_extension,
};
pub use interface::{ErrorCode, ErrorReport, UnknownName};
