//! The kinds of term, and which of them a library uses.

use serde::{Deserialize, Serialize};

use super::word_lists::WordLists;
use super::words::Segmenter;

/// Starts a character term. No word starts with it, so `#经济` and `经济` are different terms.
pub(super) const CHARACTER_MARK: char = '#';
/// Starts a stem.
pub(super) const STEM_MARK: char = '~';
/// Starts a subword.
pub(super) const SUBWORD_MARK: &str = "~~";
/// Starts a negated word.
pub(super) const NEGATION_MARK: char = '!';

/// What a term is made of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TermKind {
    /// One word.
    #[default]
    Word,
    /// Two adjacent words outside Chinese text, with a space between them.
    WordPair,
    /// One character of any kind.
    Character,
    /// Two adjacent characters.
    CharacterPair,
    /// The first five letters of an English word of four or more, or the letters before a code's first digit.
    Stem,
    /// Three to five letters in a row, in which `_` is the start or the end of the word.
    Subword,
    /// A word that closely follows a negator, such as "not".
    Negation,
}

impl TermKind {
    /// Splits a term from [`Tokenizer::for_each`] into its kind and its text.
    pub fn of(term: &str) -> (Self, &str) {
        match term.strip_prefix(CHARACTER_MARK) {
            Some(text) if text.chars().nth(1).is_some() => (Self::CharacterPair, text),
            Some(text) => (Self::Character, text),
            None if term.starts_with(SUBWORD_MARK) => (Self::Subword, &term[SUBWORD_MARK.len()..]),
            None if term.starts_with(STEM_MARK) => (Self::Stem, &term[STEM_MARK.len_utf8()..]),
            None if term.starts_with(NEGATION_MARK) => (Self::Negation, &term[NEGATION_MARK.len_utf8()..]),
            None if term.contains(' ') => (Self::WordPair, term),
            None => (Self::Word, term),
        }
    }

    /// Whether such terms overlap, so that a sentence could be reconstructed from them.
    pub fn is_pair(self) -> bool {
        matches!(self, Self::WordPair | Self::CharacterPair)
    }
}

/// Which terms are extracted from a text. It is stored with the library, so training and prediction agree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Analyzer {
    /// How Chinese splits into words.
    pub segmenter: Segmenter,
    /// Whether adjacent words outside Chinese text make a term, across punctuation too.
    pub word_pairs: bool,
    /// Whether every character and character pair of a text that holds Chinese makes a term.
    pub characters: bool,
}

/// The configuration that determines a text's terms.
#[derive(Debug, Clone)]
pub struct Tokenizer {
    /// The segmenter, and whether there are pairs and characters.
    pub analyzer: Analyzer,
    /// Whether an English word's first letters make a term too.
    pub stems: bool,
    /// The user's words. Their stop words are in no pair, and give no characters.
    pub word_lists: WordLists,
}
