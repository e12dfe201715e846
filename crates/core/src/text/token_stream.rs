//! The rules that derive terms from words. Listing terms and counting them both use these.

use std::ops::Range;

use textral_common::is_han;

use super::abbreviations::{is_dotted_abbreviation, strip_abbreviation_dots};
use super::emoji::is_emoji;
use super::key::{Key, ShortTerm};
use super::key_table::KeyTable;
use super::negation::is_negator;
use super::ngrams::for_each_character;
use super::spelling::{Form, FoundTerm, STEM_LETTERS, Spelling};
use super::terms::{STEM_MARK, TermKind, Tokenizer};
use super::word_lists::IGNORED;

/// One occurrence of a word.
#[derive(Clone, Copy)]
pub struct Word {
    start: usize,
    end: usize,
    key: Key,
    stem: Key,
    /// Whether it has a space, as an entry of the user's dictionary may.
    is_phrase: bool,
    is_term: bool,
    has_stem: bool,
    stem_length: u8,
    pub is_negator: bool,
    /// Whether it forms a pair with each neighbour that also has this flag.
    pub can_pair: bool,
    /// Whether it has only the letters from `a` to `z`.
    is_english: bool,
    /// Whether it is known to have only Chinese characters.
    is_chinese: bool,
}

impl Word {
    /// The word as a candidate term, and whether it is a term.
    #[inline(always)]
    pub fn create_unigram(&self, position: usize) -> (FoundTerm, bool) {
        let kind = if self.is_phrase { TermKind::WordPair } else { TermKind::Word };
        (
            FoundTerm {
                key: self.key,
                kind,
                is_stop: !self.is_term & !self.is_phrase,
                position,
                spelling: self.spell(Form::Words, self.end),
            },
            self.is_term,
        )
    }

    #[inline(always)]
    pub fn create_stem(&self, position: usize) -> (FoundTerm, bool) {
        let spelling = self.spell(
            Form::Stem,
            if self.is_english { self.end } else { self.start + usize::from(self.stem_length) },
        );
        (
            FoundTerm { key: self.stem, kind: TermKind::Stem, is_stop: false, position, spelling },
            self.has_stem,
        )
    }

    /// Its pair with the preceding word `first`.
    #[inline(always)]
    pub fn create_bigram(&self, first: &Self, text: &str, position: usize) -> (FoundTerm, bool) {
        let spelling = Spelling::new(Form::Words, &first.get_span(), &self.get_span());
        let key = combine_keys(text, spelling, first.is_phrase, [first.key, self.key]);
        let (can_pair, has_term) = (first.can_pair & self.can_pair, first.is_term | self.is_term);
        (
            FoundTerm { key, kind: TermKind::WordPair, is_stop: can_pair & !has_term, position, spelling },
            can_pair & has_term,
        )
    }

    /// Whether it has a letter or is an emoji. Only such a word has an embedding.
    #[inline(always)]
    pub fn is_alphabetic(&self, text: &str) -> bool {
        let written = || &text[self.get_span()];
        self.is_english | self.is_chinese
            || written().contains(|c| is_han(c) || c.is_alphabetic())
            || is_emoji(written())
    }

    #[inline(always)]
    pub fn get_span(&self) -> Range<usize> {
        self.start..self.end
    }

    #[inline(always)]
    fn spell(&self, form: Form, end: usize) -> Spelling {
        Spelling::new(form, &(self.start..self.start), &(self.start..end))
    }
}

/// The key of `pair`, from its two words' `keys`. `Key::combine` needs a first word with no space.
#[inline(always)]
fn combine_keys(text: &str, pair: Spelling, starts_with_phrase: bool, keys: [Key; 2]) -> Key {
    if starts_with_phrase { pair.compute_key(text) } else { keys[0].combine(keys[1]) }
}

/// The number of letters that the word starts with, if a digit follows them.
#[inline(always)]
fn find_code_prefix(word: &[u8]) -> Option<usize> {
    word.iter().position(|byte| !byte.is_ascii_lowercase()).filter(|&length| word[length].is_ascii_digit())
}

/// A tokenizer applied to one normalised text.
#[derive(Clone, Copy)]
pub struct TokenStream<'a> {
    tokenizer: &'a Tokenizer,
    pub text: &'a str,
    roles: &'a KeyTable,
    has_lists: bool,
}

impl<'a> TokenStream<'a> {
    pub fn new(tokenizer: &'a Tokenizer, text: &'a str) -> Self {
        Self {
            tokenizer,
            text,
            roles: tokenizer.word_lists.get_roles(),
            has_lists: !tokenizer.word_lists.is_empty(),
        }
    }

    /// Visits the words' byte ranges in batches, each with whether it is adjacent to the previous batch. It skips the
    /// user's stop words, and returns their ranges.
    pub fn for_each_run(&self, mut visit: impl FnMut(&[Range<usize>], bool)) -> Vec<Range<usize>> {
        let (Tokenizer { analyzer, word_lists, .. }, mut ignored) = (self.tokenizer, Vec::new());
        let mut is_joined = false;
        analyzer.segmenter.for_each_block(word_lists, self.text, &mut |mut words| {
            let is_ignored = |word: &Range<usize>| self.roles.get(self.compute_key(word)) == Some(IGNORED);
            while let Some(index) = self.has_lists.then(|| words.iter().position(is_ignored)).flatten() {
                visit(&words[..index], std::mem::take(&mut is_joined));
                ignored.extend(analyzer.characters.then(|| words[index].clone()));
                words = &words[index + 1..];
            }
            visit(words, std::mem::replace(&mut is_joined, true));
        });
        ignored
    }

    #[inline(always)]
    pub fn compute_key(&self, word: &Range<usize>) -> Key {
        let text = self.text;
        match word.len() > ShortTerm::BYTES
            || self.may_contain_space(word)
            || is_dotted_abbreviation(&text.as_bytes()[word.clone()])
        {
            true => Key::from_term(&strip_abbreviation_dots(&text[word.clone()])),
            false => ShortTerm::from_span(text, word.clone()).to_key(),
        }
    }

    /// The key of the pair of two adjacent words, each with its key.
    #[inline(always)]
    pub fn compute_pair_key(&self, spans: [&Range<usize>; 2], keys: [Key; 2]) -> Key {
        combine_keys(
            self.text,
            Spelling::new(Form::Words, spans[0], spans[1]),
            self.is_phrase(spans[0]),
            keys,
        )
    }

    #[inline(always)]
    fn is_phrase(&self, word: &Range<usize>) -> bool {
        self.may_contain_space(word) && self.text[word.clone()].contains(' ')
    }

    /// Only a dictionary phrase has a space, or a combining mark whose base character is a space.
    #[inline(always)]
    fn may_contain_space(&self, word: &Range<usize>) -> bool {
        self.has_lists || self.text.as_bytes()[word.start] == b' '
    }

    #[inline(always)]
    pub fn create_word(&self, span: Range<usize>, key: Key) -> Word {
        let (text, Tokenizer { analyzer, stems, .. }) = (self.text, self.tokenizer);
        let (start, written) = (ShortTerm::from_span(text, span.clone()), || &text[span.clone()]);
        let is_english = match span.len() <= ShortTerm::BYTES {
            true => start.is_lower_case(span.len()),
            false => written().bytes().all(|byte| byte.is_ascii_lowercase()),
        };
        let is_chinese = written().starts_with(is_han);
        // The stem of a code such as `abc0123` is its prefix.
        let prefix_length = match is_english {
            true => Some(span.len()).filter(|length| length + 1 >= STEM_LETTERS),
            false => find_code_prefix(written().as_bytes()),
        };
        let stem_length = prefix_length.unwrap_or(0).min(STEM_LETTERS);
        let (is_term, letters) = (self.roles.get(key).is_none(), start.truncate(stem_length));
        // The stem of "coaches" must not reintroduce the user's stop word "coach".
        let is_stopped = self.has_lists && self.roles.get(letters.to_key()) == Some(IGNORED);
        Word {
            start: span.start,
            end: span.end,
            key,
            stem: letters.prepend(STEM_MARK).to_key(),
            is_phrase: self.is_phrase(&span),
            is_term,
            has_stem: *stems & is_term & (stem_length > 0) & !is_stopped,
            stem_length: stem_length as u8,
            is_negator: is_negator(written()),
            can_pair: analyzer.word_pairs & !is_chinese,
            is_english,
            is_chinese: is_chinese & !self.has_lists,
        }
    }

    /// Visits the character and character-pair terms outside the `ignored` ranges, if the analyzer has them.
    #[inline]
    pub fn for_each_character(&self, ignored: Vec<Range<usize>>, visit: impl FnMut(FoundTerm)) {
        if self.tokenizer.analyzer.characters && self.text.contains(is_han) {
            for_each_character(self.text, ignored, visit);
        }
    }
}
