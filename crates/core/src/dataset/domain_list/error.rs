//! Why a list of domains could not be read.

use textral_common::error_codes;

use crate::dataset::labels::LabelError;

/// A list of domains could not be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DescriptionError {
    /// The list has no entry.
    #[error("the list contains no domain: give each as `name`, or as `name: keywords or a sentence`")]
    Empty,
    /// The line with this number, counted from 1, has an invalid name.
    #[error("entry {0}: {1}")]
    Name(usize, LabelError),
    /// The line with this number may be one domain or several.
    #[error(
        "entry {0} may be one domain or several: put one on each line, as `name` or `name: keywords`, and quotes around a name that has a comma"
    )]
    Ambiguous(usize),
}

error_codes!(DescriptionError {
    Self::Empty => "empty_domain_list",
    Self::Name(entry, error) => error { entry: entry },
    Self::Ambiguous(entry) => "ambiguous_domain_list" { entry: entry },
});
