//! Built-in keywords for labels such as `positive` and `spam`, whose embeddings are unlike their documents'.

use crate::text::label_key;

const GLOSSARY: &str = include_str!("../../assets/labels.txt");

/// Whether the name's line is marked with `*`, and its keywords.
fn find_entry(name: &str) -> Option<(bool, &'static str)> {
    let key = label_key(name).replace(['_', '-'], " ");
    let mut entries =
        GLOSSARY.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "));
    let (names, keywords) =
        entries.find(|(names, _)| names.trim_start_matches("* ").split(", ").any(|name| name == key))?;
    Some((names.starts_with('*'), keywords))
}

/// The keywords for a domain's name, separated by commas. They are empty for most names.
pub(super) fn find_label_keywords(name: &str) -> &'static str {
    find_entry(name).map_or("", |(_, keywords)| keywords)
}

/// Whether the name is from a set of labels of which one applies to any text.
pub(crate) fn is_exhaustive_label(name: &str) -> bool {
    find_entry(name).is_some_and(|(is_exhaustive, _)| is_exhaustive)
}
