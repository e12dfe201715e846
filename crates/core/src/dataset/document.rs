//! One training document: its text and its labels.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::domain::DomainId;
use super::error::NoWords;
use super::text_key::TextKey;
use crate::text::{Language, NormalText};

/// A text with fewer characters counts as short.
const SHORT_TEXT_CHARACTERS: usize = 200;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TrainingDocument {
    pub text: TrainingText,
    pub labels: Labels,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Labels {
    Unlabelled,
    /// With no domain, the document is background.
    Domains(BTreeSet<DomainId>),
}

/// A domain, or `None` for the background.
pub(crate) type ClassId = Option<DomainId>;

impl Labels {
    /// A document with a domain is never background.
    pub fn from_classes(classes: impl IntoIterator<Item = ClassId>) -> Self {
        Self::Domains(classes.into_iter().flatten().collect())
    }

    pub fn iter_domains(&self) -> impl Iterator<Item = DomainId> {
        self.iter_classes().flatten()
    }

    /// Empty for an unlabelled document.
    pub fn iter_classes(&self) -> impl Iterator<Item = ClassId> {
        let domains = if let Self::Domains(domains) = self { Some(domains) } else { None };
        let background = domains.is_some_and(BTreeSet::is_empty).then_some(None);
        domains.into_iter().flatten().copied().map(Some).chain(background)
    }

    pub fn has_class(&self, class: ClassId) -> bool {
        self.iter_classes().any(|other| other == class)
    }
}

/// A text that has words, with the properties that training reads. Clones share the allocation.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct TrainingText(Arc<TextProperties>);

#[derive(Debug)]
pub struct TextProperties {
    pub content: String,
    pub fingerprint: u128,
    pub language: Language,
    pub is_short: bool,
    pub has_han: bool,
}

impl TrainingText {
    pub fn get_key(&self) -> TextKey {
        TextKey::from_fingerprint(self.fingerprint)
    }
}

impl TryFrom<String> for TrainingText {
    type Error = &'static str;

    fn try_from(content: String) -> Result<Self, Self::Error> {
        let text = NormalText::new(&content);
        if !text.has_words() {
            return Err(NoWords::CAUSE);
        }
        Ok(Self(Arc::new(TextProperties {
            fingerprint: text.fingerprint(),
            language: Language::of(&text),
            is_short: text.as_str().chars().nth(SHORT_TEXT_CHARACTERS - 1).is_none(),
            has_han: text.has_han(),
            content,
        })))
    }
}

impl Serialize for TrainingText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.content)
    }
}

impl Deref for TrainingText {
    type Target = TextProperties;

    fn deref(&self) -> &TextProperties {
        &self.0
    }
}
