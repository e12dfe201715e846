//! Splitting text into words.

use std::ops::Range;

use fearless_simd::Level;
use serde::{Deserialize, Serialize};
use textral_common::is_han;
use unicode_segmentation::UnicodeSegmentation;

use super::emoji::find_base_emoji;
use super::longest_match::find_longest_matches;
use super::normalize::{NormalText, decode_wide_character};
use super::scan::{self, Padded};
use super::trie;
use super::word_lists::WordLists;

/// Anything longer is encoded data, not a word.
const MAX_WORD_BYTES: usize = 100;
/// The approximate block size. A block's buffers fit in the cache.
const BLOCK_BYTES: usize = 8 << 10;
/// Segmentation needs many times a block's size in memory, so a block with no delimiter is cut here.
const MAX_BLOCK_BYTES: usize = 1 << 20;

/// How runs of Chinese characters split. Other scripts always split into Unicode words (UAX #29).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Segmenter {
    /// jieba's most probable split, with its hidden Markov model for unknown words. It is several times slower.
    Jieba,
    /// The longest word of jieba's dictionary at each step, from left to right.
    ForwardMaximumMatching,
}

impl Segmenter {
    /// Visits the words in order. Punctuation and white space are dropped.
    pub fn for_each_word<'a>(self, text: &'a NormalText, visit: impl FnMut(&'a str)) {
        self.for_each_word_with(&WordLists::default(), text, visit);
    }

    /// Like [`Self::for_each_word`], with the entries of `lists` kept whole.
    pub fn for_each_word_with<'a>(
        self,
        lists: &WordLists,
        text: &'a NormalText,
        mut visit: impl FnMut(&'a str),
    ) {
        self.for_each_block(lists, text.as_str(), &mut |words| {
            words.iter().for_each(|word| visit(&text.as_str()[word.clone()]));
        });
    }

    /// Visits the byte ranges of the words in a normalised text, in batches.
    pub(super) fn for_each_block(
        self,
        lists: &WordLists,
        text: &str,
        visit: &mut dyn FnMut(&[Range<usize>]),
    ) {
        let mut done = 0;
        for phrase in lists.find_phrases(text).into_iter().map(Some).chain([None]) {
            let end = phrase.as_ref().map_or(text.len(), |phrase| phrase.start);
            while done < end {
                let block = take_first_block(&text[done..end]);
                visit(&Block::new(block).into_words(self, lists, done));
                done += block.len();
            }
            if let Some(phrase) = phrase {
                done = phrase.end;
                visit(&[phrase]);
            }
        }
    }
}

/// A block ends before a space or Chinese punctuation, which are always word boundaries.
fn take_first_block(text: &str) -> &str {
    let text = &text[..text.floor_char_boundary(MAX_BLOCK_BYTES)];
    if text.len() < BLOCK_BYTES + BLOCK_BYTES / 2 {
        return text;
    }
    let min_end = text.floor_char_boundary(BLOCK_BYTES);
    let mut pauses =
        text[min_end..].match_indices([' ', ',', '。']).map(|(offset, mark)| (min_end + offset, mark));
    pauses
        .find(|&(offset, mark)| mark == " " || text[..offset].ends_with(is_han))
        .map_or(text, |(offset, _)| &text[..offset])
}

/// A block of text. Its non-ASCII words are marked first.
struct Block<'a> {
    text: &'a str,
    /// A copy of `text` in which the processed bytes are zero.
    unmarked: Padded,
    /// Ones where a word starts, and where one ends.
    marks: [Padded; 2],
}

impl<'a> Block<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, unmarked: Padded::new(text.as_bytes()), marks: [text.len(); 2].map(Padded::zeros) }
    }

    /// The words' byte ranges, shifted by `offset`.
    fn into_words(mut self, segmenter: Segmenter, lists: &WordLists, offset: usize) -> Vec<Range<usize>> {
        let (level, bytes, mut chinese_words) = (Level::new(), self.text.as_bytes(), Vec::new());
        if !self.text.is_ascii() {
            for index in scan::find_other_characters(level, &self.unmarked) {
                self.mark_around(index as usize, segmenter, lists);
            }
            let characters = scan::find_han_characters(level, &self.unmarked);
            if segmenter == Segmenter::ForwardMaximumMatching {
                let bytes = &*self.unmarked.bytes();
                let codes = characters
                    .iter()
                    .map(|&index| trie::get_code(decode_wide_character(&bytes[index as usize..])));
                let codes = Vec::from_iter(codes);
                chinese_words = find_longest_matches(self.text, &characters, &codes, lists);
            } else {
                characters.iter().for_each(|&index| self.mark_run(index as usize, segmenter, lists));
            }
        }
        let [starts, ends] = scan::find_word_boundaries(level, &self.unmarked, &self.marks);
        let mut words = Vec::with_capacity(starts.len() + chinese_words.len());
        let shift = |word: &Range<u32>| offset + word.start as usize..offset + word.end as usize;
        let mut chinese_words = chinese_words.as_slice();
        for (start, end) in starts.into_iter().zip(ends) {
            while let [word, remaining @ ..] = chinese_words
                && word.start < start
            {
                words.push(shift(word));
                chinese_words = remaining;
            }
            let word = &bytes[start as usize..end as usize];
            let is_data = word.len() > MAX_WORD_BYTES && !self.text[start as usize..].starts_with(is_han);
            if !is_data && word.iter().any(|&byte| byte != b'_') {
                words.push(shift(&(start..end)));
            }
        }
        words.extend(chinese_words.iter().map(shift));
        words
    }

    fn mark(&mut self, word: &str) {
        let start = word.as_ptr().addr() - self.text.as_ptr().addr();
        self.marks[0].bytes()[start] = 1;
        self.marks[1].bytes()[start + word.len()] = 1;
    }

    /// The byte range of the run around `offset` whose characters pass `test`. It is marked as processed.
    fn take_span(&mut self, offset: usize, test: impl Fn(char) -> bool + Copy) -> Range<usize> {
        let (before, after) = self.text.split_at(offset);
        let part =
            before.trim_end_matches(test).len()..self.text.len() - after.trim_start_matches(test).len();
        self.unmarked.bytes()[part.clone()].fill(0);
        part
    }

    /// Marks the words around a rare character by the full Unicode rules, up to the next space or Chinese character.
    fn mark_around(&mut self, offset: usize, segmenter: Segmenter, lists: &WordLists) {
        let text = self.text;
        match text[offset..].chars().next().filter(|_| self.unmarked.bytes()[offset] != 0) {
            // These are always word boundaries.
            None | Some('。' | '、' | '〈'..='】' | '〔' | '〕' | '—' | '“' | '”') => {}
            Some(c) if is_han(c) => self.mark_run(offset, segmenter, lists),
            Some(_) => {
                let part = self.take_span(offset, |c| c != ' ' && !is_han(c));
                // A combining mark attaches to the preceding space.
                let part = &text[part.start - usize::from(text[..part.start].ends_with(' '))..part.end];
                for segment in part.split_word_bounds() {
                    let word = Some(segment).filter(|segment| segment.contains(char::is_alphanumeric));
                    word.or_else(|| find_base_emoji(segment)).into_iter().for_each(|word| self.mark(word));
                }
            }
        }
    }

    /// Marks the words in the Chinese run at `offset`, unless it is processed.
    fn mark_run(&mut self, offset: usize, segmenter: Segmenter, lists: &WordLists) {
        if self.unmarked.bytes()[offset] == 0 || !self.text[offset..].starts_with(is_han) {
            return;
        }
        let part = self.take_span(offset, is_han);
        let run = &self.text[part.clone()];
        if segmenter == Segmenter::ForwardMaximumMatching {
            let characters =
                run.char_indices().map(|(offset, c)| (part.start + offset, trie::get_han_code(c)));
            let characters =
                characters.chain([(part.end, trie::NOT_HAN)]).map(|(offset, code)| (offset as u32, code));
            let (offsets, codes): (Vec<_>, Vec<_>) = characters.unzip();
            let text = self.text;
            for word in find_longest_matches(text, &offsets, &codes, lists) {
                self.mark(&text[word.start as usize..word.end as usize]);
            }
        } else {
            lists.get_jieba().cut(run, true).iter().for_each(|token| self.mark(token.word));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words in each run of Chinese, and Unicode's between those.
    fn segment_by_reference<'a>(segmenter: Segmenter, lists: &WordLists, mut text: &'a str) -> Vec<&'a str> {
        let (jieba, mut words) = (lists.get_jieba(), Vec::new());
        while !text.is_empty() {
            let (other, remaining) = text.split_at(text.find(is_han).unwrap_or(text.len()));
            let mut run;
            (run, text) = remaining.split_at(remaining.find(|c| !is_han(c)).unwrap_or(remaining.len()));
            words.extend(other.unicode_words().filter(|word| word.len() <= MAX_WORD_BYTES));
            if segmenter == Segmenter::Jieba {
                words.extend(jieba.cut(std::mem::take(&mut run), true).iter().map(|token| token.word));
            }
            while !run.is_empty() {
                let mut prefixes = (1..=run.len().min(60)).rev().filter_map(|end| run.get(..end));
                let word =
                    prefixes.find(|prefix| jieba.has_word(prefix) || prefix.chars().count() == 1).unwrap();
                words.push(word);
                run = &run[word.len()..];
            }
        }
        words
    }

    #[test]
    fn segmentation_matches_the_reference_at_any_length() {
        let (words, mut custom_lists) = (trie::list_words(), WordLists::default());
        assert!(words.len() > 340_000 && words.iter().all(|word| custom_lists.get_jieba().has_word(word)));
        let custom_words = ["云原生", "云原生网络安全", "𠮷野家", "研究生命", "的的"];
        custom_lists.add_dictionary(&custom_words[..3].join("\n"));
        custom_lists.add_stop_words(&custom_words[3..].join("\n"));
        let (all_lists, long) = ([WordLists::default(), custom_lists], "x".repeat(MAX_WORD_BYTES));
        let characters = "𠮷㐀鿕哈哈的 ,,.'_a1é\u{93E}·‘。、《】〔—“①カ".split_inclusive(|_| true);
        let fragments = Vec::from_iter(characters.chain(custom_words).chain([&*long, "云原生网络", "研究"]));
        let mut random = fastrand::Rng::with_seed(1);
        for length in (1..30).cycle().take(6000).chain([20_000; 4]) {
            let word_share = random.f32();
            let text = String::from_iter((0..length).map(|_| match random.f32() < word_share {
                true => &words[random.usize(..words.len())],
                false => fragments[random.usize(..fragments.len())],
            }));
            let (text, lists) = (NormalText::new(&text), &all_lists[random.usize(..2)]);
            for segmenter in [Segmenter::Jieba, Segmenter::ForwardMaximumMatching] {
                let mut actual = Vec::new();
                segmenter.for_each_word_with(lists, &text, |word| actual.push(word));
                assert_eq!(actual, segment_by_reference(segmenter, lists, text.as_str()));
            }
        }
    }
}
