//! Validation of labels and domain names.

use std::collections::HashSet;

use textral_common::{BACKGROUND_LABEL, Document, clean_label, error_codes};

use crate::text::label_key;

/// A longer value is a text from the wrong column.
const MAX_NAME_CHARACTERS: usize = 1000;
/// A document is stored once for each label.
const MAX_LABELS: usize = 100;

/// Why a name or a document gives no domain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LabelError {
    /// The document has no label.
    #[error("it has no label")]
    Missing,
    /// The name is empty, or only white space.
    #[error("a domain needs a name")]
    Blank,
    /// The name is too long.
    #[error("a domain's name has at most {MAX_NAME_CHARACTERS} characters")]
    TooLong,
    /// The document has too many labels.
    #[error("a document has at most {MAX_LABELS} labels")]
    TooMany,
    /// The name is the label of the background.
    #[error("a domain can't be named {BACKGROUND_LABEL:?}, which is the label of the background")]
    Reserved,
}

/// Trims and normalises a domain name from user input, and checks its length.
pub fn domain_name(input: &str) -> Result<String, LabelError> {
    let name = clean_label(input).ok_or(LabelError::Blank)?;
    if name.chars().nth(MAX_NAME_CHARACTERS).is_none() { Ok(name) } else { Err(LabelError::TooLong) }
}

/// Like [`domain_name`], and also rejects the reserved name.
pub(super) fn validate_new_domain_name(input: &str) -> Result<String, LabelError> {
    let name = domain_name(input)?;
    if name.eq_ignore_ascii_case(BACKGROUND_LABEL) { Err(LabelError::Reserved) } else { Ok(name) }
}

pub(super) fn check_label_count(label_count: usize) -> Result<(), LabelError> {
    if label_count > MAX_LABELS { Err(LabelError::TooMany) } else { Ok(()) }
}

/// One copy of `document` for each of its `labels`, or only for `domain` if that is given. With an empty list, or the
/// label `_none`, it returns one copy with no label. An error comes with the document's ID.
pub fn examples(
    mut document: Document,
    labels: Option<Vec<String>>,
    domain: Option<&str>,
) -> Result<Vec<Document>, (String, LabelError)> {
    let labels = domain.map(|name| vec![name.to_owned()]).or(labels).ok_or(LabelError::Missing);
    let names = labels
        .and_then(|labels| labels.iter().map(|label| domain_name(label)).collect::<Result<Vec<_>, _>>());
    let mut names = names.map_err(|error| (document.id.clone(), error))?;
    names.retain(|name| !name.eq_ignore_ascii_case(BACKGROUND_LABEL));
    if names.len() > 1 {
        let mut keys = HashSet::new();
        names.retain(|name| keys.insert(label_key(name)));
    }
    check_label_count(names.len()).map_err(|error| (document.id.clone(), error))?;
    document.label = names.pop();
    let copies = names.into_iter().map(|name| Document { label: Some(name), ..document.clone() });
    Ok(Vec::from_iter(copies).into_iter().chain([document]).collect())
}

error_codes!(LabelError {
    Self::Missing => "missing_label",
    Self::Blank => "blank_domain_name",
    Self::TooLong => "domain_name_too_long" { max_length: MAX_NAME_CHARACTERS },
    Self::TooMany => "too_many_labels" { max_count: MAX_LABELS },
    Self::Reserved => "reserved_domain_name" { domain: BACKGROUND_LABEL },
});
