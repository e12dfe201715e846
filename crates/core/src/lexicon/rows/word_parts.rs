//! What follows from a word. A known word has it in its row, and an unknown one gets it when it is read.

use std::ops::Range;

use textral_common::is_han;

use super::row::{IS_CHINESE, IS_COUNTED};
use crate::embedding::{WordVector, for_each_vector};
use crate::lexicon::extractor::{Extractor, MAX_SPLIT_WORDS, Subwords};
use crate::text::{Key, TermKind, TokenStream, for_each_subword};

#[derive(Default)]
pub(super) struct WordParts {
    /// The keys of its stem and its subwords.
    pub keys: Vec<Key>,
    pub vectors: Vec<WordVector>,
    pub flags: u16,
}

impl WordParts {
    pub fn clear(&mut self) {
        self.keys.clear();
        self.vectors.clear();
        self.flags = 0;
    }

    /// Replaces the parts with those of the word at `span`, which has this `key` and word `position`.
    pub fn analyze(
        &mut self,
        extractor: &Extractor,
        stream: &TokenStream,
        span: Range<usize>,
        key: Key,
        position: usize,
    ) {
        self.clear();
        let (word, written) = (stream.create_word(span.clone(), key), &stream.text[span.clone()]);
        let ((term, is_term), (stem, has_stem)) = (word.create_unigram(position), word.create_stem(position));
        if !is_term || term.kind != TermKind::Word {
            return;
        }
        self.flags = IS_COUNTED | if written.starts_with(is_han) { IS_CHINESE } else { 0 };
        self.keys.extend(has_stem.then_some(stem.key));
        if extractor.subwords != Subwords::None && position < MAX_SPLIT_WORDS {
            for_each_subword(stream.text, span, position, |subword| self.keys.push(subword.key));
        }
        if extractor.has_embeddings && word.is_alphabetic(stream.text) {
            for_each_vector(written, key, |vector| self.vectors.push(vector));
        }
    }
}
