//! The language of a chart's own text.

use serde::Deserialize;

/// The language of a chart's own text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, strum::EnumString)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[strum(ascii_case_insensitive)]
#[non_exhaustive]
pub enum Language {
    /// English
    #[default]
    En,
    /// Chinese, with the domains' Chinese names where they have them
    Zh,
}

impl Language {
    /// The value for this language.
    pub fn select<T>(self, english: T, chinese: T) -> T {
        if self == Self::Zh { chinese } else { english }
    }
}
