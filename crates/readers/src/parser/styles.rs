//! The styles of a DOCX or OpenDocument file, as far as they hide text.

use foldhash::{HashMap, HashSet};

/// A damaged file's styles may inherit from each other.
const MAX_INHERITANCE_DEPTH: usize = 64;

#[derive(Default)]
pub(super) struct Style {
    pub is_hidden: Option<bool>,
    pub parent: Option<String>,
}

#[derive(Default)]
pub(super) struct Styles(HashMap<String, Style>);

impl Styles {
    pub fn get_mut(&mut self, name: &str) -> &mut Style {
        self.0.entry(name.to_owned()).or_default()
    }

    /// The styles that hide their text, or inherit that.
    pub fn list_hidden(&self) -> HashSet<String> {
        let is_hidden = |name: &&String| {
            let ancestors =
                std::iter::successors(self.0.get(*name), |style| self.0.get(style.parent.as_ref()?));
            ancestors.take(MAX_INHERITANCE_DEPTH).find_map(|style| style.is_hidden) == Some(true)
        };
        self.0.keys().filter(is_hidden).cloned().collect()
    }
}
