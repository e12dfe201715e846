//! Negation scopes. A word in one makes a further term, so that "not very well" can differ from "very well".

use std::ops::Range;

use super::key::{Key, ShortTerm};
use super::spelling::{Form, FoundTerm, Spelling};
use super::terms::{NEGATION_MARK, TermKind};

/// The number of words after a negator that it applies to.
const SCOPE_WORD_COUNT: usize = 3;

#[inline(always)]
pub(crate) fn is_negator(word: &str) -> bool {
    matches!(
        word,
        "no" | "not"
            | "never"
            | "cannot"
            | "without"
            | "nor"
            | "dont"
            | "doesnt"
            | "didnt"
            | "cant"
            | "wont"
            | "isnt"
            | "不"
            | "没"
            | "没有"
            | "不是"
            | "不太"
            | "不会"
            | "不能"
            | "别"
            | "未"
            | "无"
    ) || word.ends_with("n't")
        || word.ends_with("n’t")
}

/// The word position at which the current scope ends.
#[derive(Default)]
pub(crate) struct NegationScope(usize);

impl NegationScope {
    /// Takes each word in text order, and returns whether it is in a scope.
    #[inline(always)]
    pub fn advance(&mut self, position: usize, is_negator: bool) -> bool {
        let is_negated = position < self.0;
        self.0 = if is_negator { position + 1 + SCOPE_WORD_COUNT } else { self.0 };
        is_negated
    }
}

fn spell_negated(word: &Range<usize>) -> Spelling {
    Spelling::new(Form::Negated, &(word.start..word.start), word)
}

/// The key of the negated term of `text[word]`.
pub(crate) fn compute_negated_key(text: &str, word: &Range<usize>) -> Key {
    let short_term = ShortTerm::from_span(text, word.clone());
    match word.len() < ShortTerm::BYTES && !short_term.has_space() {
        true => short_term.prepend(NEGATION_MARK).to_key(),
        false => spell_negated(word).compute_key(text),
    }
}

/// The negated term of a word in `text`. A stop word or a phrase has none.
pub(crate) fn negate_word(text: &str, (word, is_term): (FoundTerm, bool)) -> Option<FoundTerm> {
    let span = word.spelling.get_last_span();
    (is_term && word.kind == TermKind::Word).then(|| FoundTerm {
        key: compute_negated_key(text, &span),
        kind: TermKind::Negation,
        spelling: spell_negated(&span),
        ..word
    })
}
