//! From a text to its rows and word vectors, each with its value.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::Simd;
use textral_common::is_han;

use super::correction::correct_spelling;
use super::index::{RowId, find_row};
use super::row::{BLOCK_BYTES, IS_CHINESE, IS_COUNTED, Row};
use super::table::RowTable;
use super::word_parts::WordParts;
use crate::embedding::WordVector;
use crate::lexicon::counter::{Counter, Occurrences};
use crate::lexicon::evidence::Evidence;
use crate::lexicon::extractor::{Extractor, MAX_SPLIT_WORDS, Subwords};
use crate::lexicon::term_counts::log_frequency;
use crate::lexicon::vector::PositionBoost;
use crate::text::{Key, NegationScope, NormalText, TokenStream, compute_negated_key, is_negator};
use crate::util::{prefetch, retain_unpredictable};
use crate::vectorized;

/// Character terms are looked up in batches of this size.
const MAX_PENDING_COUNT: usize = 4096;

/// A row or a word vector in one text.
#[derive(Clone, Copy)]
pub struct Feature<T> {
    pub source: T,
    /// `(1 + ln count) · boost`.
    pub value: f32,
    /// The word position of its first occurrence.
    pub first: u32,
}

impl<T> Feature<T> {
    fn empty(source: T) -> Self {
        Self { source, value: 0.0, first: 0 }
    }
}

/// All features of a text.
pub struct Features {
    pub terms: Vec<Feature<RowId>>,
    pub vectors: Vec<Feature<WordVector>>,
    /// Its `embedding_squares` is not set.
    pub evidence: Evidence,
}

/// Buffers that each thread reuses.
#[derive(Default)]
struct Scratch {
    /// Each row's occurrences in the text. All are zero between texts. The length is a power of two, so that a mask
    /// keeps the block indices of a damaged index in range.
    counts: Vec<u16>,
    /// Each row of the text, with its first position.
    distinct: Vec<(RowId, u32)>,
    /// The keys to look up, each with its position.
    keys: Vec<(Key, u32)>,
    /// The rows of those keys.
    rows: Vec<RowId>,
    /// The occurrences of unknown words in a batch, each with its span.
    unknown: Vec<Occurrences<[usize; 2]>>,
    parts: WordParts,
}

thread_local! {
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

impl RowTable {
    pub fn extract_features(
        &self,
        extractor: &Extractor,
        text: &NormalText,
        boost: PositionBoost,
    ) -> Features {
        let mut scratch = SCRATCH.take().unwrap_or_default();
        let count_length = (self.rows.len() / BLOCK_BYTES).next_power_of_two();
        if scratch.counts.len() < count_length {
            scratch.counts = vec![0; count_length];
        }
        let stream = TokenStream::new(&extractor.tokenizer, text.as_str());
        let mut counter = RowCounter {
            table: self,
            extractor,
            stream,
            scratch: &mut scratch,
            unknown_words: Counter::new(),
            scope: NegationScope::default(),
            previous: None,
            position: 0,
        };
        let ignored =
            stream.for_each_run(|spans, is_joined| vectorized!(count_words(&mut counter, spans, is_joined)));
        stream.for_each_character(ignored, |term| {
            counter.queue_key(term.key, term.position);
            if counter.scratch.keys.len() >= MAX_PENDING_COUNT {
                vectorized!(count_queued(&mut counter));
            }
        });
        let features = vectorized!(collect_features(counter, boost));
        SCRATCH.set(Some(scratch));
        features
    }
}

/// Counts the rows of one text.
struct RowCounter<'a> {
    table: &'a RowTable,
    extractor: &'a Extractor,
    stream: TokenStream<'a>,
    scratch: &'a mut Scratch,
    unknown_words: Counter<[usize; 2]>,
    scope: NegationScope,
    /// The last word of the previous batch, and its key.
    previous: Option<(Range<usize>, Key)>,
    /// The number of words so far.
    position: usize,
}

/// Counts a batch of words, with their pairs and negations. Each step runs over the whole batch, so that its cache
/// misses overlap. A term that training would not have kept is simply not found.
#[inline(always)]
fn count_words<S: Simd>(simd: S, counter: &mut RowCounter, spans: &[Range<usize>], is_joined: bool) {
    let (stream, start, index) = (counter.stream, counter.position, &counter.table.index);
    counter.scratch.keys.resize(spans.len(), Default::default());
    for ((slot, span), position) in counter.scratch.keys.iter_mut().zip(spans).zip(start..) {
        *slot = (stream.compute_key(span), position as u32);
        index.prefetch(slot.0);
    }
    if counter.extractor.tokenizer.analyzer.word_pairs {
        counter.queue_pairs(
            &spans[..spans.len().min(counter.extractor.pair_limit.saturating_sub(start))],
            is_joined,
        );
    }
    counter.find_rows(simd);
    counter.resolve_unknown_words(spans);
    if counter.extractor.stop_terms {
        for (index, span) in spans.iter().enumerate() {
            if counter.scope.advance(start + index, counter.scratch.rows[index].is_negator()) {
                counter.queue_key(compute_negated_key(stream.text, span), start + index);
            }
        }
    }
    count_queued(simd, counter);
    counter.position += spans.len();
}

impl RowCounter<'_> {
    #[inline(always)]
    fn queue_key(&mut self, key: Key, position: usize) {
        self.table.index.prefetch(key);
        self.scratch.keys.push((key, position as u32));
    }

    /// The keys of the words at `spans` must be the only ones in the queue.
    #[inline(always)]
    fn queue_pairs(&mut self, spans: &[Range<usize>], is_joined: bool) {
        let (stream, mut previous) = (self.stream, self.previous.take().filter(|_| is_joined));
        for (index, span) in spans.iter().enumerate() {
            let (key, position) = self.scratch.keys[index];
            // A Chinese word is in no pair.
            if !stream.text.as_bytes()[span.start].is_ascii() && stream.text[span.start..].starts_with(is_han)
            {
                previous = None;
            } else if let Some((first_span, first_key)) = previous.replace((span.clone(), key)) {
                self.queue_key(
                    stream.compute_pair_key([&first_span, span], [first_key, key]),
                    position as usize,
                );
            }
        }
        self.previous = previous;
    }

    /// Finds the row of each queued key that has none yet.
    #[inline(always)]
    fn find_rows<S: Simd>(&mut self, simd: S) {
        let Scratch { keys, rows, .. } = self.scratch;
        let start = rows.len();
        rows.resize(keys.len(), RowId::UNKNOWN);
        for (row, &(key, _)) in rows[start..].iter_mut().zip(&keys[start..]) {
            *row = find_row(simd, &self.table.index, key);
            prefetch(&self.table.rows, row.get_block_index() * BLOCK_BYTES);
        }
    }

    /// A library with subwords has short texts, where one misspelling can decide, and corrects it.
    #[inline(always)]
    fn resolve_unknown_words(&mut self, spans: &[Range<usize>]) {
        let (Scratch { keys, rows, unknown, .. }, text) = (&mut *self.scratch, self.stream.text);
        for ((span, row), &(key, position)) in spans.iter().zip(rows).zip(keys.iter()) {
            if *row == RowId::UNKNOWN {
                let is_corrected =
                    self.extractor.subwords != Subwords::None && (position as usize) < MAX_SPLIT_WORDS;
                let corrected =
                    is_corrected.then(|| correct_spelling(&self.table.index, text, span.clone(), key));
                *row = corrected.flatten().unwrap_or_else(|| {
                    WordVector::prefetch(key);
                    unknown.push(Occurrences::new(key, 1, position as usize, [span.start, span.end]));
                    RowId::new(0, is_negator(&text[span.clone()]))
                });
            }
        }
        self.unknown_words.add(unknown, |_, _| {});
        unknown.clear();
    }
}

/// Counts the rows of the queued keys, and empties the queue.
#[inline(always)]
fn count_queued<S: Simd>(simd: S, counter: &mut RowCounter) {
    counter.find_rows(simd);
    let Scratch { counts, distinct, keys, rows, .. } = counter.scratch;
    let (mask, counts) = (counts.len() - 1, counts.as_mut_slice());
    // The keys are no longer needed. A loop of its own keeps these loads from waiting for the stores below.
    for (row, (Key(previous_count), _)) in rows.iter().zip(keys.iter_mut()) {
        let count = &mut counts[row.get_block_index() & mask];
        (*previous_count, *count) = (u64::from(*count), count.saturating_add(1));
    }
    let mut distinct_count = distinct.len();
    distinct.resize(distinct_count + rows.len(), Default::default());
    let slots = distinct.as_mut_slice();
    // Branchless filter: each is written, and `distinct_count` advances only to keep it.
    for (&row, &(Key(previous_count), position)) in rows.iter().zip(keys.iter()) {
        slots[distinct_count] = (row, position);
        distinct_count += usize::from(previous_count == 0);
    }
    distinct.truncate(distinct_count);
    keys.clear();
    rows.clear();
}

impl Evidence {
    #[inline(always)]
    fn count_word(&mut self, flags: u16, has_vector: bool, count: u32) {
        let embedded_count = count * u32::from(has_vector);
        let chinese_count = embedded_count * u32::from(flags & IS_CHINESE != 0);
        self.word_count += count * u32::from(flags & IS_COUNTED != 0);
        self.embedded_word_counts[0] += embedded_count - chinese_count;
        self.embedded_word_counts[1] += chinese_count;
    }

    #[inline(always)]
    fn add_row(&mut self, row: Row, frequency: f32, value: f32) {
        self.term_squares += value * value * row.get_squares();
        self.known_mass += frequency * frequency * row.get_mass();
    }
}

#[inline(always)]
fn collect_features<S: Simd>(simd: S, mut counter: RowCounter, boost: PositionBoost) -> Features {
    count_queued(simd, &mut counter);
    let RowCounter { table, extractor, stream, scratch, unknown_words, .. } = counter;
    let (Scratch { counts, distinct, parts, .. }, mut evidence) = (scratch, Evidence::default());
    let mut terms = Vec::with_capacity(distinct.len() + 16 * unknown_words.items.len().min(16));
    let (empty_term, empty_vector) = (Feature::empty(RowId::UNKNOWN), Feature::empty(WordVector(0)));
    terms.resize(distinct.len(), empty_term);
    let (mut vectors, mut further_vectors) = (Vec::with_capacity(terms.capacity()), Vec::new());
    vectors.resize(distinct.len(), empty_vector);
    let (mask, counts) = (counts.len() - 1, counts.as_mut_slice());
    for ((&(id, first), term), vector) in distinct.iter().zip(&mut terms).zip(&mut vectors) {
        let (row, count) = (table.get_row(id), std::mem::take(&mut counts[id.get_block_index() & mask]));
        let (frequency, source) = (log_frequency(count), row.get_first_vector());
        let value = frequency * boost.get_factor(first);
        (*term, *vector) = (Feature { source: id, value, first }, Feature { source, value, first });
        evidence.add_row(row, frequency, value);
        evidence.count_word(row.get_flags(), source.0 != 0, count.into());
        source.prefetch_vector();
        row.for_each_further_vector(|source| further_vectors.push(Feature { source, value, first }));
    }
    distinct.clear();
    retain_unpredictable(&mut vectors, |vector| vector.source.0 != 0);
    vectors.append(&mut further_vectors);

    for Occurrences { key, times, first, value: [start, end] } in unknown_words.items {
        parts.analyze(extractor, &stream, start..end, key, first as usize);
        let frequency = log_frequency(times.try_into().unwrap_or(u16::MAX));
        let value = frequency * boost.get_factor(first);
        evidence.count_word(parts.flags, !parts.vectors.is_empty(), times);
        if parts.flags & IS_COUNTED != 0 {
            evidence.unknown_mass += (frequency * table.unknown_idf).powi(2);
        }
        for &key in &parts.keys {
            let id = find_row(simd, &table.index, key);
            terms.push(Feature { source: id, value, first });
            evidence.add_row(table.get_row(id), frequency, value);
        }
        vectors.extend(parts.vectors.iter().map(|&source| Feature { source, value, first }));
    }
    Features { terms, vectors, evidence }
}
