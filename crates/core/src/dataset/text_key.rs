//! A short hash of a normalised text.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text::NormalText;

/// Identifies a text. Copies of the text share it. It is written as sixteen hex digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TextKey(u64);

impl TextKey {
    /// The key of this text.
    pub fn from_text(text: &str) -> Self {
        Self::from_fingerprint(NormalText::new(text).fingerprint())
    }

    /// `None` if the text has no words, and so can't be an example.
    pub(crate) fn from_example(text: &str) -> Option<Self> {
        let text = NormalText::new(text);
        text.has_words().then(|| Self::from_fingerprint(text.fingerprint()))
    }

    pub(crate) fn from_fingerprint(fingerprint: u128) -> Self {
        Self(fingerprint as u64)
    }
}

impl fmt::Display for TextKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl FromStr for TextKey {
    type Err = ParseIntError;

    fn from_str(digits: &str) -> Result<Self, ParseIntError> {
        u64::from_str_radix(digits, 16).map(Self)
    }
}

impl From<TextKey> for String {
    fn from(key: TextKey) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for TextKey {
    type Error = ParseIntError;

    fn try_from(digits: String) -> Result<Self, ParseIntError> {
        digits.parse()
    }
}
