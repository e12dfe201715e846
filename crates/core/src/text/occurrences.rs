//! Lists every occurrence of a term in a text.

use std::ops::Range;

use super::normalize::NormalText;
use super::spelling::FoundTerm;
use super::terms::{TermKind, Tokenizer};
use super::token_stream::TokenStream;

/// One occurrence of a term.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occurrence<'a> {
    /// The term, with the prefix that [`TermKind::of`] parses.
    pub term: &'a str,
    /// What it is made of.
    pub kind: TermKind,
    /// Its byte range in the normalised text.
    pub span: Range<usize>,
    /// The approximate number of preceding words.
    pub position: usize,
}

impl Tokenizer {
    /// Visits every occurrence of every term. A stop word, or a pair of them, is no term.
    pub fn for_each(&self, text: &NormalText, mut visit: impl FnMut(Occurrence)) {
        let mut term = String::new();
        self.find(text, |FoundTerm { kind, position, spelling, .. }, is_term| {
            if is_term {
                term.clear();
                spelling.write(text.as_str(), &mut term);
                visit(Occurrence { term: &term, kind, span: spelling.get_span(), position });
            }
        });
    }

    /// Visits the candidates in text order, each with whether it is a term.
    #[inline]
    pub(crate) fn find(&self, text: &NormalText, mut visit: impl FnMut(FoundTerm, bool)) {
        let (stream, mut position, mut previous) = (TokenStream::new(self, text.as_str()), 0, None);
        let ignored = stream.for_each_run(|spans, is_joined| {
            previous.take_if(|_| !is_joined);
            for span in spans {
                let word = stream.create_word(span.clone(), stream.compute_key(span));
                let pair =
                    previous.replace(word).map(|first| word.create_bigram(&first, text.as_str(), position));
                for (term, is_term) in
                    [word.create_unigram(position), word.create_stem(position)].into_iter().chain(pair)
                {
                    visit(term, is_term);
                }
                position += 1;
            }
        });
        stream.for_each_character(ignored, |term| visit(term, true));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::text::terms::Analyzer;
    use crate::text::{Key, Segmenter, WordLists, for_each_subword};

    #[test]
    fn term_keys_match_spellings_and_are_unique() {
        let mut word_lists = WordLists::default();
        word_lists.add_dictionary("b a\nc++");
        let analyzer = Analyzer { segmenter: Segmenter::Jieba, word_pairs: true, characters: true };
        let tokenizer = Tokenizer { analyzer, stems: true, word_lists };
        let fragments = [
            "a", "b", "z", "`", "{", "1", "é", "经", "济", "𠮷", "\u{93E}", " ", " ", ", ", "b a", "c++",
            "bazaar",
        ];
        let (mut random, mut terms) = (fastrand::Rng::with_seed(2), HashMap::new());
        for length in (0..40).cycle().take(4000) {
            let text: String = (0..length).map(|_| fragments[random.usize(..fragments.len())]).collect();
            let text = NormalText::new(&text);
            let mut all = Vec::new();
            tokenizer.find(&text, |occurrence, is_term| {
                all.extend(is_term.then_some(occurrence));
                if occurrence.kind == TermKind::Word {
                    for_each_subword(text.as_str(), occurrence.spelling.get_last_span(), 0, |subword| {
                        all.push(subword)
                    });
                }
            });
            for occurrence in all {
                let mut term = String::new();
                occurrence.spelling.write(text.as_str(), &mut term);
                assert_eq!(occurrence.key, Key::from_term(&term), "{term:?}");
                if occurrence.kind == TermKind::Stem {
                    assert!(
                        text.as_str()[occurrence.spelling.get_last_span()]
                            .bytes()
                            .all(|byte| byte.is_ascii_lowercase())
                    );
                }
                assert_eq!(*terms.entry(occurrence.key).or_insert_with(|| term.clone()), term);
            }
        }
        assert!(terms.len() > 5000);
    }
}
