//! Counts a training text's distinct terms by key, before any vocabulary lookup.
//!
//! The words are counted first, so that each word's derived terms are computed once.

use std::ops::Range;

use super::counter::{Counter, Occurrences};
use super::extractor::{Extractor, Subwords};
use crate::text::{FoundTerm, NegationScope, NormalText, TermKind, TokenStream, Word, negate_word};

/// Occurrences are counted in batches of this size.
const PENDING_CAPACITY: usize = 4096;

#[derive(Default)]
pub struct KeyCounts<Note> {
    /// The alphabetic words in order of first occurrence, then the other words, and then all other terms.
    pub terms: Vec<Occurrences<Note>>,
    /// The byte range of each alphabetic word.
    pub alphabetic_ranges: Vec<Range<usize>>,
    /// The number of terms that are words, excluding stop words.
    pub distinct_word_count: usize,
    /// The occurrences of those words.
    pub word_count: u32,
}

impl<Note: Copy + Default> KeyCounts<Note> {
    pub fn new(extractor: &Extractor, text: &NormalText, note: impl Fn(&FoundTerm) -> Note) -> Self {
        let stream = TokenStream::new(&extractor.tokenizer, text.as_str());
        let mut words = Words { counter: Counter::new(), rules: Vec::new(), word_ids: Vec::new(), uses: 0 };
        let mut derived_terms = DerivedTerms { counter: Counter::new(), pending: Vec::new(), note };
        let (mut words_to_split, mut scope) = (Vec::new(), NegationScope::default());
        let ignored = stream.for_each_run(|spans, is_joined| {
            words.add(&stream, spans, is_joined);
            if extractor.tokenizer.analyzer.word_pairs {
                derived_terms.add_candidates(
                    words
                        .iter_pairs(text, extractor.pair_limit)
                        .map(|pair| (pair.0, extractor.is_counted(pair), 1)),
                );
            }
            for (word, position) in words.iter_last(spans.len()).filter(|_| extractor.stop_terms) {
                if scope.advance(position, word.is_negator) {
                    negate_word(text.as_str(), word.create_unigram(position))
                        .inspect(|term| derived_terms.add(term, 1));
                }
            }
            if extractor.subwords != Subwords::None {
                for (word, position) in words.iter_last(spans.len()) {
                    extractor.queue_for_splitting(&mut words_to_split, word.create_unigram(position));
                }
            }
        });
        stream.for_each_character(ignored, |term| derived_terms.add(&term, 1));
        extractor.split_into_subwords(text, words_to_split, |term| derived_terms.add(&term, 1));
        derived_terms.add_candidates(words.iter_distinct().map(|(word, uses)| {
            let (stem, is_term) = word.create_stem(uses.first as usize);
            (stem, is_term, uses.times)
        }));

        let (mut keys, mut numbers) = (Self::default(), Vec::new());
        keys.terms
            .reserve(words.rules.len() + derived_terms.counter.items.len() + derived_terms.pending.len());
        keys.alphabetic_ranges.reserve(words.rules.len());
        for (word, uses) in words.iter_distinct() {
            let (term, is_term) = word.create_unigram(uses.first as usize);
            if is_term & (term.kind == TermKind::Word) {
                keys.add_word(
                    text,
                    word,
                    create_occurrences(&term, uses.times, (derived_terms.note)(&term)),
                    &mut numbers,
                );
            } else if extractor.is_counted((term, is_term)) {
                derived_terms.add(&term, uses.times);
            }
        }
        derived_terms.flush();
        keys.terms.append(&mut numbers);
        keys.distinct_word_count = keys.terms.len();
        keys.terms.append(&mut derived_terms.counter.items);
        keys
    }

    /// A word with no letter goes to `numbers`.
    #[inline(always)]
    fn add_word(
        &mut self,
        text: &NormalText,
        word: &Word,
        uses: Occurrences<Note>,
        numbers: &mut Vec<Occurrences<Note>>,
    ) {
        self.word_count += uses.times;
        if word.is_alphabetic(text.as_str()) {
            self.terms.push(uses);
            self.alphabetic_ranges.push(word.get_span());
        } else {
            numbers.push(uses);
        }
    }
}

#[inline(always)]
fn create_occurrences<T>(term: &FoundTerm, count: u32, value: T) -> Occurrences<T> {
    Occurrences::new(term.key, count, term.position, value)
}

/// The distinct words so far.
struct Words {
    counter: Counter<()>,
    rules: Vec<Word>,
    /// The word index of each occurrence in the last batch, preceded by the previous word's if that is adjacent.
    word_ids: Vec<u32>,
    uses: usize,
}

impl Words {
    fn add(&mut self, stream: &TokenStream, spans: &[Range<usize>], is_joined: bool) {
        self.word_ids.drain(..self.word_ids.len().saturating_sub(is_joined.into()));
        let (before, start) = (self.word_ids.len(), self.uses);
        self.word_ids.resize(before + spans.len(), 0);
        let uses = spans
            .iter()
            .enumerate()
            .map(|(index, span)| Occurrences::new(stream.compute_key(span), 1, start + index, ()));
        let (uses, word_ids) = (Vec::from_iter(uses), &mut self.word_ids[before..]);
        self.counter.add(&uses, |index, word_id| word_ids[index] = word_id);
        self.uses += spans.len();
        let new = self.counter.items[self.rules.len()..].iter();
        self.rules
            .extend(new.map(|uses| stream.create_word(spans[uses.first as usize - start].clone(), uses.key)));
    }

    #[inline(always)]
    fn iter_distinct(&self) -> impl ExactSizeIterator<Item = (&Word, &Occurrences<()>)> {
        self.rules.iter().zip(&self.counter.items)
    }

    /// The pairs that end in the last batch before position `limit`, each with whether it is a term.
    #[inline(always)]
    fn iter_pairs(
        &self,
        text: &NormalText,
        limit: usize,
    ) -> impl ExactSizeIterator<Item = (FoundTerm, bool)> {
        let (word, start) = (|word_id: u32| &self.rules[word_id as usize], self.uses - self.word_ids.len());
        let pairs = self.word_ids.windows(2).take(limit.saturating_sub(start + 1)).enumerate();
        pairs.map(move |(index, pair)| {
            word(pair[1]).create_bigram(word(pair[0]), text.as_str(), start + index + 1)
        })
    }

    /// The last `count` occurrences, with their positions.
    #[inline(always)]
    fn iter_last(&self, count: usize) -> impl Iterator<Item = (&Word, usize)> {
        let uses = self.word_ids[self.word_ids.len() - count..].iter().zip(self.uses - count..);
        uses.map(|(&word, position)| (&self.rules[word as usize], position))
    }
}

/// The terms other than words.
struct DerivedTerms<Note, MakeNote> {
    counter: Counter<Note>,
    pending: Vec<Occurrences<Note>>,
    note: MakeNote,
}

impl<Note: Copy + Default, MakeNote: Fn(&FoundTerm) -> Note> DerivedTerms<Note, MakeNote> {
    #[inline(always)]
    fn add(&mut self, term: &FoundTerm, count: u32) {
        self.pending.push(create_occurrences(term, count, (self.note)(term)));
        if self.pending.len() >= PENDING_CAPACITY {
            self.flush();
        }
    }

    /// Adds the candidates that are terms, each with its count.
    #[inline(always)]
    fn add_candidates(&mut self, candidates: impl ExactSizeIterator<Item = (FoundTerm, bool, u32)>) {
        let mut count = self.pending.len();
        self.pending.resize(count + candidates.len(), Occurrences::default());
        let pending = self.pending.as_mut_slice();
        // Branchless filter: each is written, and `count` advances only to keep it.
        for (term, is_term, occurrence_count) in candidates {
            pending[count] = create_occurrences(&term, occurrence_count, (self.note)(&term));
            count += usize::from(is_term);
        }
        self.pending.truncate(count);
        if count >= PENDING_CAPACITY {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.counter.add(&self.pending, |_, _| {});
        self.pending.clear();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::text::{Analyzer, Key, Segmenter, Tokenizer, WordLists};

    #[test]
    fn counts_match_the_extractor_at_any_length() {
        let mut custom_lists = WordLists::default();
        custom_lists.add_dictionary("bank rate\nc++");
        custom_lists.add_stop_words("coach\n的经济");
        let fragments = [
            "the ", "of ", "rate", "bank", "s", "7", "é", " ", " ", "经济", "的", "，", "c++", "coach",
            "\u{93E}", " not ", "没有", "u.k", "👍🏽",
        ];
        let mut random = fastrand::Rng::with_seed(10);
        for length in [0, 1, 2, 9, 100, 3000, 20_000].repeat(12) {
            let analyzer = Analyzer {
                segmenter: Segmenter::Jieba,
                word_pairs: random.bool(),
                characters: random.bool(),
            };
            let word_lists = if random.bool() { custom_lists.clone() } else { WordLists::default() };
            let extractor = Extractor {
                stop_terms: random.bool(),
                pair_limit: random.usize(..=length),
                subwords: if random.bool() { Subwords::All } else { Subwords::None },
                ..Tokenizer { analyzer, stems: true, word_lists }.into()
            };
            let text: String = (0..length).map(|_| fragments[random.usize(..fragments.len())]).collect();
            let (text, mut plain, mut words) = (NormalText::new(&text), HashMap::new(), 0);
            let mut terms = Vec::new();
            extractor.find_tokens(&text, |occurrence, is_term| terms.extend(is_term.then_some(occurrence)));
            let mut words_to_split = Vec::new();
            terms
                .iter()
                .for_each(|&term| extractor.queue_for_splitting(&mut words_to_split, (term, !term.is_stop)));
            extractor.split_into_subwords(&text, words_to_split, |subword| terms.push(subword));
            for occurrence in terms {
                plain.entry(occurrence.key).or_insert((occurrence.position as u32, 0)).1 += 1;
                words += u32::from(occurrence.kind == TermKind::Word && !occurrence.is_stop);
            }
            let keys = KeyCounts::new(&extractor, &text, |occurrence| occurrence.spelling);
            for term in &keys.terms {
                let mut spelling = String::new();
                term.value.write(text.as_str(), &mut spelling);
                assert_eq!(
                    plain.remove(&Key::from_term(&spelling)),
                    Some((term.first, term.times)),
                    "{spelling:?}"
                );
                assert_eq!(term.key, Key::from_term(&spelling));
            }
            assert_eq!((plain.len(), keys.word_count), (0, words));
        }
    }
}
