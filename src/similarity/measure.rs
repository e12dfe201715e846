//! The measures, and why one may not apply.

use textral_common::{error_codes, named};

/// The longest text that is compared character by character.
pub const MAX_CHARACTERS: usize = 2_000_000;
/// The greatest product of two such texts' lengths, for the measures whose time grows with it.
pub const MAX_CHARACTER_PAIRS: u64 = 100_000_000_000;

named! {
    /// A way to say how alike two texts are.
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum Measure {
        /// Area between the spectra, from 0 (the same mix of domains) to 2
        Spectrum,
        /// Cosine of the TF-IDF vectors, from 0 to 1 (the same words)
        Cosine,
        /// Share of the words that both have, from 0 to 1
        Jaccard,
        /// Cosine in the library's latent space, up to 1
        Lsi,
        /// Cosine in which similar words count too, up to 1
        Semantic,
        /// Characters to insert, delete or replace
        Edit,
        /// Pinyin syllables to insert, delete or replace
        Pinyin,
        /// The same, but near sounds and tones cost a fraction
        Sound,
        /// Characters in the longest stretch that both have
        Substring,
        /// Characters that both have in the same order
        Subsequence,
        /// Share of both outside common clauses, from 0 (the same) to 1
        Mismatch,
        /// Bits in which the SimHash fingerprints differ, from 0 to 64
        Hamming,
    }
}

impl Measure {
    /// Whether its values are whole numbers.
    pub fn is_count(self) -> bool {
        matches!(self, Self::Edit | Self::Pinyin | Self::Substring | Self::Subsequence | Self::Hamming)
    }
}

/// Why a measure has no value. Some variants name the text, such as `the first text`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Inapplicable {
    /// A text's verdict is none.
    #[error("{0} is in none of the library's domains, and all such spectra are flat")]
    NoDomain(&'static str),
    /// A text has no words other than stop words.
    #[error("{0} has no words other than stop words")]
    NoWords(&'static str),
    /// A text's projection into the latent space is zero.
    #[error("{0} has none of the words that the library's documents share")]
    UnknownWords(&'static str),
    /// The library is the starter or an export.
    #[error("the library holds no documents to learn from")]
    NoDocuments,
    /// A search needs one spectrum for each document.
    #[error("under the paper's method a document has another spectrum for each domain")]
    PaperMethod,
    /// A text is over [`MAX_CHARACTERS`].
    #[error("a text is over the limit of {MAX_CHARACTERS} characters for this measure")]
    TooLong,
    /// The texts are over [`MAX_CHARACTER_PAIRS`].
    #[error(
        "the product of the texts' lengths is over this measure's limit, that of two of 316,000 characters"
    )]
    TooLongTogether,
}

error_codes!(Inapplicable {
    Self::NoDomain(text) => "text_has_no_domain" { text: parse_text_role(text) },
    Self::NoWords(text) => "text_has_no_words" { text: parse_text_role(text) },
    Self::UnknownWords(text) => "text_has_no_known_words" { text: parse_text_role(text) },
    Self::NoDocuments => "no_documents",
    Self::PaperMethod => "unsupported_under_paper",
    Self::TooLong => "text_too_long" { max_length: MAX_CHARACTERS },
    Self::TooLongTogether => "texts_too_long" { max_product: MAX_CHARACTER_PAIRS },
});

/// `first` for `the first text`, and `None` for `the text`.
fn parse_text_role(phrase: &str) -> Option<&str> {
    phrase.strip_prefix("the ")?.strip_suffix(" text")
}
