//! Corrects a misspelt word to one that a library knows.
//!
//! The index has each frequent word once for every letter, with a wildcard in its position. So a word takes four
//! lookups for each letter, and not one for each letter of the alphabet.

use std::ops::Range;

use fearless_simd::Simd;

use super::index::{RowId, RowIndex, find_row};
use crate::embedding::WordVector;
use crate::text::{Key, ShortTerm};
use crate::vectorized;

/// Shorter words are one edit from too many others.
const WORD_LENGTHS: std::ops::RangeInclusive<usize> = 4..=15;
/// No normalised text has this byte.
const WILDCARD: u8 = 1;
/// The number of words that get wildcard keys. It bounds the index.
pub(super) const MAX_PATTERN_WORD_COUNT: usize = 50_000;

#[derive(Clone, Copy)]
enum Edit {
    Transposition,
    Insertion,
    Substitution,
    Deletion,
}

/// In the order that they are tried, each with the number of letters that it replaces.
const EDITS: [(Edit, usize); 4] =
    [(Edit::Transposition, 2), (Edit::Insertion, 0), (Edit::Substitution, 1), (Edit::Deletion, 1)];

fn parse_word(text: &str, span: Range<usize>) -> Option<ShortTerm> {
    let word = ShortTerm::from_span(text, span.clone());
    (WORD_LENGTHS.contains(&span.len()) && word.is_lower_case(span.len())).then_some(word)
}

/// The wildcard keys of the known word at `span`.
pub(super) fn iter_patterns(text: &str, span: Range<usize>) -> impl Iterator<Item = Key> {
    let word = parse_word(text, span.clone());
    (0..span.len()).filter_map(move |offset| Some(Key::from_splice(word?, offset..offset + 1, &[WILDCARD])))
}

/// The row of a word that is one edit from the unknown word at `span`, unless the embedding table has that word.
pub(super) fn correct_spelling(index: &RowIndex, text: &str, span: Range<usize>, key: Key) -> Option<RowId> {
    #[inline(always)]
    fn find_edit<S: Simd>(simd: S, index: &RowIndex, word: ShortTerm, letters: &[u8]) -> Option<RowId> {
        for (edit, length) in EDITS {
            for offset in 0..=letters.len() - length {
                let range = offset..offset + length;
                let key = match edit {
                    Edit::Transposition => {
                        Key::from_splice(word, range, &[letters[offset + 1], letters[offset]])
                    }
                    Edit::Insertion | Edit::Substitution => Key::from_splice(word, range, &[WILDCARD]),
                    Edit::Deletion => Key::from_splice(word, range, &[]),
                };
                let row = find_row(simd, index, key);
                if row != RowId::UNKNOWN {
                    return Some(row);
                }
            }
        }
        None
    }
    let word = parse_word(text, span.clone()).filter(|_| WordVector::from_key(key).is_none())?;
    vectorized!(find_edit(index, word, &text.as_bytes()[span]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_edit_is_corrected_but_no_real_word() {
        let entries = ["invoice", "parcel"].into_iter().zip(1..).flat_map(|(word, position)| {
            let keys = iter_patterns(word, 0..word.len()).chain([Key::from_term(word)]);
            keys.map(move |key| (key, RowId::new(position, false)))
        });
        let index = RowIndex::new(&Vec::from_iter(entries), 0x9E37_79B9_7F4A_7C15);
        let correct = |word: &str| correct_spelling(&index, word, 0..word.len(), Key::from_term(word));
        for word in ["invoce", "invoicee", "invoise", "invocie", "nvoice", "invoic"] {
            assert_eq!(correct(word), Some(RowId::new(1, false)), "{word}");
        }
        assert_eq!(["parcels", "invse", "parcél", "abcdefghijklmno"].map(correct), [None; 4]);
    }
}
