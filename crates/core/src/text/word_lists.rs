//! A user's own dictionary and stop words.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};
use std::sync::{Arc, LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use jieba_rs::Jieba;
use serde::{Deserialize, Serialize};
use textral_common::is_han;
use unicode_segmentation::UnicodeSegmentation;

use super::abbreviations::strip_abbreviation_dots;
use super::key::Key;
use super::key_table::KeyTable;
use super::normalize::NormalText;

/// The frequency of a common word. jieba's suggested frequency keeps a word whole only in isolation.
const DICTIONARY_FREQUENCY: usize = 2000;
/// jieba's tags for nouns, verbs and foreign words. Its others, as in "vitamin c", may end an English phrase.
const TAGS: &str = "n nz nr nrt nrfg ns nt nw nx v vn eng";

/// Words to keep whole and words to ignore, on top of the built-in ones.
///
/// A list has an entry on each line. Lines that start with `#` are comments, and a frequency or a
/// tag after an entry, as in jieba's dictionaries, are ignored.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct WordLists {
    dictionary: BTreeSet<String>,
    stop_words: BTreeSet<String>,
    #[serde(skip)]
    prepared: Arc<CompiledLists>,
}

#[derive(Debug, Default)]
struct CompiledLists {
    jieba: OnceLock<Jieba>,
    phrases: OnceLock<Option<AhoCorasick>>,
    roles: OnceLock<KeyTable>,
}

/// The built-in stop words, each with the role `STOP`.
static BUILT_IN_ROLES: LazyLock<KeyTable> = LazyLock::new(|| WordLists::default().new_roles());
/// A built-in stop word, which may still be half of a pair.
const STOP: u32 = 0;
/// One of the user's stop words.
pub(super) const IGNORED: u32 = 1;

impl WordLists {
    /// Adds words that are never split, such as `云原生`, `5G网络` or `C++`. Returns the number of entries.
    pub fn add_dictionary(&mut self, list: &str) -> usize {
        self.prepared = Arc::default();
        parse_entries(list).map(|word| self.dictionary.insert(word)).count()
    }

    /// Adds words and phrases to exclude from all terms. Returns the number of entries.
    pub fn add_stop_words(&mut self, list: &str) -> usize {
        self.prepared = Arc::default();
        parse_entries(list).map(|word| self.stop_words.insert(word)).count()
    }

    /// Adds the entries of `other`, and returns whether any was new.
    pub fn merge(&mut self, other: &WordLists) -> bool {
        let is_known =
            other.dictionary.is_subset(&self.dictionary) && other.stop_words.is_subset(&self.stop_words);
        self.prepared = Arc::default();
        self.dictionary.extend(other.dictionary.iter().cloned());
        self.stop_words.extend(other.stop_words.iter().cloned());
        !is_known
    }

    /// The dictionary's words, normalised.
    pub fn dictionary(&self) -> &BTreeSet<String> {
        &self.dictionary
    }

    /// The stop words, normalised.
    pub fn stop_words(&self) -> &BTreeSet<String> {
        &self.stop_words
    }

    pub(super) fn is_empty(&self) -> bool {
        self.dictionary.is_empty() && self.stop_words.is_empty()
    }

    pub(super) fn get_roles(&self) -> &KeyTable {
        if self.is_empty() { &BUILT_IN_ROLES } else { self.prepared.roles.get_or_init(|| self.new_roles()) }
    }

    fn new_roles(&self) -> KeyTable {
        // NLTK's lists. A small corpus can't learn that these words are uninformative.
        let built_in = ["en", "zh"].into_iter().flat_map(stop_words::get);
        let built_in = built_in
            .filter(|&&word| !self.dictionary.contains(word))
            .map(|word| (Key::from_term(word), STOP));
        let mut roles = KeyTable::with_capacity(0);
        for (key, role) in self
            .stop_words
            .iter()
            .map(|word| (Key::from_term(&strip_abbreviation_dots(word)), IGNORED))
            .chain(built_in)
        {
            roles.get_or_insert(key, role);
        }
        roles
    }

    /// Loaded lazily, since loading takes longer than a short job.
    pub(super) fn get_jieba(&self) -> &Jieba {
        static BUILT_IN: LazyLock<Jieba> = LazyLock::new(Jieba::new);
        if self.is_empty() {
            return &BUILT_IN;
        }
        self.prepared.jieba.get_or_init(|| {
            let mut jieba = Jieba::new();
            for word in self.dictionary.union(&self.stop_words).filter(|word| word.chars().all(is_han)) {
                // A stop word must be segmented as one token to be removed. Most already are.
                if self.dictionary.contains(word) || !jieba.has_word(word) {
                    jieba.add_word(word, Some(jieba.suggest_freq(word).max(DICTIONARY_FREQUENCY)), None);
                }
            }
            jieba
        })
    }

    /// The number of characters in the longest Chinese entry that starts `text`, or 0.
    pub(super) fn count_longest_entry(&self, text: &str) -> usize {
        let longest = [&self.dictionary, &self.stop_words].map(|list| {
            let characters = text.char_indices().take_while(|&(_, c)| is_han(c));
            let prefixes = characters.map(|(offset, c)| &text[..offset + c.len_utf8()]);
            let lengths = prefixes.zip(1..).map_while(|(prefix, length)| {
                let next = list.range::<str, _>((Bound::Included(prefix), Bound::Unbounded)).next()?;
                next.starts_with(prefix).then_some(if next == prefix { length } else { 0 })
            });
            lengths.max().unwrap_or(0)
        });
        longest[0].max(longest[1])
    }

    /// The byte ranges of the entries that no segmenter yields as one word, from left to right.
    pub(super) fn find_phrases(&self, text: &str) -> Vec<Range<usize>> {
        let matcher = self.prepared.phrases.get_or_init(|| {
            let is_one_word = |entry: &str| {
                entry.chars().all(is_han) || (!entry.contains(is_han) && entry.unicode_words().eq([entry]))
            };
            let phrases: Vec<_> =
                self.dictionary.union(&self.stop_words).filter(|entry| !is_one_word(entry)).collect();
            // It fails only on gigabytes of entries.
            (!phrases.is_empty()).then(|| AhoCorasick::new(&phrases).ok()).flatten()
        });
        let is_inside_word = |offset: usize| {
            let is_letter = |c: char| c.is_alphanumeric() && !is_han(c);
            text[..offset].ends_with(is_letter) && text[offset..].starts_with(is_letter)
        };
        let matches = matcher
            .iter()
            .flat_map(|matcher| matcher.find_overlapping_iter(text))
            .map(|matches| matches.range());
        let mut matches: Vec<_> =
            matches.filter(|offset| !is_inside_word(offset.start) && !is_inside_word(offset.end)).collect();
        matches.sort_by_key(|offset| (offset.start, std::cmp::Reverse(offset.end)));
        matches.dedup_by(|current, previous| current.start < previous.end);
        matches
    }
}

impl PartialEq for WordLists {
    fn eq(&self, other: &Self) -> bool {
        (&self.dictionary, &self.stop_words) == (&other.dictionary, &other.stop_words)
    }
}

fn parse_entries(list: &str) -> impl Iterator<Item = String> {
    list.split(['\n', '\r']).filter_map(|line| {
        // A spreadsheet saves further columns after a tab or a comma.
        let line = NormalText::new(line.trim().split(['\t', ',']).next()?.trim_matches('"'));
        let words: Vec<&str> = line.as_str().split(' ').collect();
        let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
        let is_tag = |word: &str| word.len() <= 4 && word.bytes().all(|byte| byte.is_ascii_lowercase());
        let entry = match words.as_slice() {
            [entry @ .., frequency, tag] if !entry.is_empty() && is_number(frequency) && is_tag(tag) => entry,
            [entry @ .., frequency] if !entry.is_empty() && is_number(frequency) => entry,
            [word, tag] if word.contains(is_han) && is_tag(tag) => &words[..1],
            [entry @ .., tag] if !entry.is_empty() && TAGS.split(' ').any(|known| known == *tag) => entry,
            entry => entry,
        };
        Some(entry.join(" "))
            .filter(|entry| entry.contains(char::is_alphanumeric) && !entry.starts_with(['#', '~']))
    })
}
