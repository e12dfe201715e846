//! Which terms a lexicon takes from a text. A new kind of term starts here.

use crate::embedding::WordVector;
use crate::text::{
    FoundTerm, NegationScope, NormalText, TermKind, Tokenizer, for_each_subword, is_negator, negate_word,
};

/// A word has about fifteen subwords, so only this many words of a text are split.
pub(super) const MAX_SPLIT_WORDS: usize = 1000;

/// A tokenizer's terms, and those that only a lexicon uses.
#[derive(Debug, Clone)]
pub struct Extractor {
    pub tokenizer: Tokenizer,
    /// Whether stop words and negated words are terms.
    pub stop_terms: bool,
    pub subwords: Subwords,
    /// Only words before this position make pairs.
    pub pair_limit: usize,
    /// Whether words are looked up in the embedding table.
    pub has_embeddings: bool,
}

/// Which words are split into subwords.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Subwords {
    None,
    /// Those in the embedding table. Training on English uses only these, since the subwords of a rare name would leak
    /// it.
    OfKnownWords,
    All,
}

impl From<Tokenizer> for Extractor {
    fn from(tokenizer: Tokenizer) -> Self {
        Self {
            tokenizer,
            stop_terms: false,
            subwords: Subwords::None,
            pair_limit: usize::MAX,
            has_embeddings: false,
        }
    }
}

impl Extractor {
    /// Visits each occurrence of a candidate other than a subword, with whether it is a term.
    pub fn find_tokens(&self, text: &NormalText, mut visit: impl FnMut(FoundTerm, bool)) {
        let (mut scope, mut next_position) = (NegationScope::default(), 0);
        self.tokenizer.find(text, |term, is_term| {
            // Each word or phrase is the first candidate at its position.
            let is_word =
                term.position == next_position && matches!(term.kind, TermKind::Word | TermKind::WordPair);
            next_position += usize::from(is_word);
            if is_word || term.kind != TermKind::WordPair || term.position < self.pair_limit {
                visit(term, self.is_counted((term, is_term)));
            }
            if is_word
                && self.stop_terms
                && scope.advance(term.position, is_negator(&text.as_str()[term.spelling.get_span()]))
            {
                negate_word(text.as_str(), (term, is_term)).into_iter().for_each(|term| visit(term, true));
            }
        });
    }

    /// Whether one of the tokenizer's candidates is a term.
    #[inline(always)]
    pub(super) fn is_counted(&self, (term, is_term): (FoundTerm, bool)) -> bool {
        is_term | (self.stop_terms & term.is_stop)
    }

    pub(super) fn queue_for_splitting(&self, words: &mut Vec<FoundTerm>, (term, is_term): (FoundTerm, bool)) {
        let has_capacity = self.subwords != Subwords::None && words.len() < MAX_SPLIT_WORDS;
        words.extend((has_capacity && is_term && term.kind == TermKind::Word).then_some(term));
    }

    /// Visits the subwords of `words`.
    #[inline]
    pub(super) fn split_into_subwords(
        &self,
        text: &NormalText,
        words: Vec<FoundTerm>,
        mut visit: impl FnMut(FoundTerm),
    ) {
        for word in words {
            if self.subwords == Subwords::All || WordVector::from_key(word.key).is_some() {
                for_each_subword(text.as_str(), word.spelling.get_last_span(), word.position, &mut visit);
            }
        }
    }
}
