//! Terms that are smaller than words: subwords, characters and pairs of characters.

use std::ops::Range;

use textral_common::is_han;

use super::key::ShortTerm;
use super::spelling::{Form, FoundTerm, Spelling, WORD_BOUNDARY};
use super::terms::{CHARACTER_MARK, STEM_MARK, TermKind};

/// The lengths of subwords. The start and the end of the word count as a letter each.
const SUBWORD_LETTERS: std::ops::RangeInclusive<usize> = 3..=5;

/// Visits the subwords of the word at `span`. Only words of letters have any.
#[inline]
pub(crate) fn for_each_subword(
    text: &str,
    span: Range<usize>,
    position: usize,
    mut visit: impl FnMut(FoundTerm),
) {
    let word = &text[span.clone()];
    if word.contains(|c: char| c.is_numeric() || is_han(c)) {
        return;
    }
    // The start offset of each letter, with an empty boundary letter before and after the word.
    let mut bounds = Vec::with_capacity(word.len() + 3);
    let letters = word.char_indices().map(|(offset, _)| span.start + offset);
    bounds.extend([span.start].into_iter().chain(letters).chain([span.end; 2]));
    let is_plain = word.is_ascii() && !word.contains(' ');
    for length in SUBWORD_LETTERS {
        for (first, window) in bounds.windows(length + 1).enumerate() {
            let (is_start, is_end) = (first == 0, first + length + 1 == bounds.len());
            let letters = window[0]..window[length];
            let spelling =
                Spelling::new(Form::Subword { is_start, is_end }, &(window[0]..window[0]), &letters);
            let key = if is_plain {
                let short_term = ShortTerm::from_span(text, letters.clone());
                let short_term = if is_end {
                    short_term.with(letters.len(), ShortTerm::from_mark(WORD_BOUNDARY))
                } else {
                    short_term
                };
                let short_term = if is_start { short_term.prepend(WORD_BOUNDARY) } else { short_term };
                short_term.prepend(STEM_MARK).prepend(STEM_MARK).to_key()
            } else {
                spelling.compute_key(text)
            };
            visit(FoundTerm { key, kind: TermKind::Subword, is_stop: false, position, spelling });
        }
    }
}

#[inline]
pub(super) fn for_each_character(text: &str, ignored: Vec<Range<usize>>, mut visit: impl FnMut(FoundTerm)) {
    let (mut previous, mut ignored) = (None, ignored.into_iter().peekable());
    for (index, (offset, character)) in text.char_indices().filter(|&(_, c)| c != ' ').enumerate() {
        ignored.next_if(|word| word.end <= offset);
        if ignored.peek().is_some_and(|word| word.contains(&offset)) {
            previous = None;
            continue;
        }
        // A Chinese word has about two characters.
        let (last, position) = (offset..offset + character.len_utf8(), index / 2);
        let mut emit = |kind, first: &Range<usize>, bytes: ShortTerm| {
            let spelling = Spelling::new(Form::Characters, first, &last);
            visit(FoundTerm {
                key: bytes.prepend(CHARACTER_MARK).to_key(),
                kind,
                is_stop: false,
                position,
                spelling,
            });
        };
        let short_term = ShortTerm::from_span(text, last.clone());
        emit(TermKind::Character, &(offset..offset), short_term);
        if let Some((first, bytes)) = previous.replace((last.clone(), short_term)) {
            emit(TermKind::CharacterPair, &first, bytes.with(first.len(), short_term));
        }
    }
}
