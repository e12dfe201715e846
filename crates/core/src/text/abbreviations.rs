//! Abbreviations have one term, with or without their dots.

use std::borrow::Cow;

/// Whether the word is single letters with dots between them, such as `u.k`.
#[inline(always)]
pub(super) fn is_dotted_abbreviation(word: &[u8]) -> bool {
    word.get(1) == Some(&b'.') && word.split(|&byte| byte == b'.').all(|part| matches!(part, [b'a'..=b'z']))
}

/// The term of a word. `u.k` and `uk` have the same one.
#[inline]
pub(super) fn strip_abbreviation_dots(word: &str) -> Cow<'_, str> {
    if is_dotted_abbreviation(word.as_bytes()) { word.replace('.', "").into() } else { word.into() }
}
