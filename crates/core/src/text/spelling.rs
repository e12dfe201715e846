//! A term as offsets in its text. Its string is built only on demand.

use std::ops::Range;

use super::abbreviations::strip_abbreviation_dots;
use super::key::Key;
use super::terms::{CHARACTER_MARK, NEGATION_MARK, STEM_MARK, SUBWORD_MARK, TermKind};

/// "football" and "footballers" share this many letters.
pub(super) const STEM_LETTERS: usize = 5;
/// Stands for the start or the end of the word in a subword.
pub(super) const WORD_BOUNDARY: char = '_';

/// One occurrence of a term.
#[derive(Clone, Copy)]
pub struct FoundTerm {
    pub key: Key,
    pub kind: TermKind,
    /// Whether it is a built-in stop word, or a pair of them.
    pub is_stop: bool,
    pub position: usize,
    pub spelling: Spelling,
}

/// The start and end offsets of a term's two parts. The first part is empty except in a pair.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    form: Form,
    parts: [usize; 4],
}

#[derive(Clone, Copy, Default)]
pub(super) enum Form {
    #[default]
    Words,
    Stem,
    Negated,
    Characters,
    Subword {
        is_start: bool,
        is_end: bool,
    },
}

impl Spelling {
    #[inline(always)]
    pub(super) fn new(form: Form, first: &Range<usize>, last: &Range<usize>) -> Self {
        Self { form, parts: [first.start, first.end, last.start, last.end] }
    }

    pub fn from_word(span: &Range<usize>) -> Self {
        Self::new(Form::Words, &(span.start..span.start), span)
    }

    #[inline(always)]
    pub fn get_last_span(&self) -> Range<usize> {
        self.parts[2]..self.parts[3]
    }

    /// The byte range of the whole term.
    pub fn get_span(&self) -> Range<usize> {
        self.parts[0]..self.parts[3]
    }

    #[cold]
    pub(super) fn compute_key(&self, text: &str) -> Key {
        let mut term = String::new();
        self.write(text, &mut term);
        Key::from_term(&term)
    }

    /// Appends the term's string. `text` is the text that it occurs in.
    #[inline]
    pub fn write(&self, text: &str, term: &mut String) {
        let (first, last) = (&text[self.parts[0]..self.parts[1]], &text[self.get_last_span()]);
        let edge = |is_edge: bool| is_edge.then_some(WORD_BOUNDARY);
        match self.form {
            Form::Words if first.is_empty() => term.push_str(&strip_abbreviation_dots(last)),
            Form::Words => {
                term.extend([strip_abbreviation_dots(first), " ".into(), strip_abbreviation_dots(last)])
            }
            Form::Negated => {
                term.push(NEGATION_MARK);
                term.push_str(last);
            }
            Form::Stem => {
                term.push(STEM_MARK);
                term.push_str(&last[..last.len().min(STEM_LETTERS)]);
            }
            Form::Characters => {
                term.push(CHARACTER_MARK);
                term.extend([first, last]);
            }
            Form::Subword { is_start, is_end } => {
                term.push_str(SUBWORD_MARK);
                term.extend(edge(is_start).into_iter().chain(last.chars()).chain(edge(is_end)));
            }
        }
    }
}

/// The stem term of an English word.
pub(crate) fn extract_stem(word: &str) -> String {
    format!("{STEM_MARK}{}", &word[..word.floor_char_boundary(STEM_LETTERS)])
}
