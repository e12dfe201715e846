//! Maps terms to IDs and back.

use rayon::prelude::*;

use crate::text::{Key, KeyTable};

pub type TermId = u32;

/// The prefetch distance, in lookups.
pub(crate) const PREFETCH_DISTANCE: usize = 32;

/// Assigns term IDs in insertion order.
#[derive(Debug, Clone)]
pub struct Vocabulary {
    /// Every term with a line feed after it, in one string, since there are millions.
    lines: String,
    ends: Vec<usize>,
    ids: KeyTable,
}

impl Default for Vocabulary {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Vocabulary {
    pub fn with_capacity(term_count: usize) -> Self {
        Self {
            lines: String::new(),
            ends: Vec::with_capacity(term_count),
            ids: KeyTable::with_capacity(term_count),
        }
    }

    pub fn from_lines(lines: String) -> Self {
        let mut ends = Vec::with_capacity(memchr::memchr_iter(b'\n', lines.as_bytes()).count());
        ends.extend(memchr::memchr_iter(b'\n', lines.as_bytes()));
        let (mut ids, mut keys) = (KeyTable::with_capacity(ends.len()), [Key::default(); PREFETCH_DISTANCE]);
        for id in 0..ends.len() + PREFETCH_DISTANCE {
            if let Some(pending_id) = id.checked_sub(PREFETCH_DISTANCE) {
                ids.get_or_insert(keys[id % PREFETCH_DISTANCE], pending_id as TermId);
            }
            if id < ends.len() {
                keys[id % PREFETCH_DISTANCE] = Key::from_span(&lines, get_line_range(&ends, id));
                ids.prefetch(keys[id % PREFETCH_DISTANCE]);
            }
        }
        Self { lines, ends, ids }
    }

    pub fn lines(&self) -> &str {
        &self.lines
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get_term(&self, id: TermId) -> &str {
        &self.lines[self.get_span(id)]
    }

    /// The term's byte range in the [lines](Self::lines).
    pub(super) fn get_span(&self, id: TermId) -> std::ops::Range<usize> {
        get_line_range(&self.ends, id as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as TermId).map(|id| self.get_term(id))
    }

    pub fn find_id(&self, term: &str) -> Option<TermId> {
        self.find(Key::from_term(term))
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<TermId> {
        self.ids.get(key)
    }

    /// Prefetches the bucket of `key`.
    #[inline(always)]
    pub(crate) fn prefetch(&self, key: Key) {
        self.ids.prefetch(key);
    }

    /// Returns the term's ID. For a new term it assigns one, and calls `write_term` to append the string.
    #[inline]
    pub fn intern(&mut self, key: Key, write_term: impl FnOnce(&mut String)) -> TermId {
        let next = self.len() as TermId;
        let id = self.ids.get_or_insert(key, next);
        if id == next {
            write_term(&mut self.lines);
            self.ends.push(self.lines.len());
            self.lines.push('\n');
        }
        id
    }

    /// Sorts `terms` by their strings.
    pub fn sort_terms(&self, terms: Vec<TermId>) -> Vec<TermId> {
        // Sorting by an integer prefix avoids most string comparisons.
        let start = |term: &str| {
            let (mut bytes, length) = ([0; 16], term.len().min(16));
            bytes[..length].copy_from_slice(&term.as_bytes()[..length]);
            (u128::from_be_bytes(bytes) >> TermId::BITS) << TermId::BITS
        };
        let mut terms: Vec<u128> =
            terms.into_par_iter().map(|id| start(self.get_term(id)) | u128::from(id)).collect();
        terms.par_sort_unstable();
        for same_prefix_terms in terms.chunk_by_mut(|a, b| a >> TermId::BITS == b >> TermId::BITS) {
            same_prefix_terms.sort_unstable_by_key(|&term| self.get_term(term as TermId));
        }
        terms.into_iter().map(|term| term as TermId).collect()
    }

    /// A vocabulary of `terms` alone, with IDs in that order.
    pub fn select(&self, terms: &[TermId]) -> Self {
        let chunks = terms
            .par_chunks(1 << 14)
            .map(|ids| ids.iter().flat_map(|&id| [self.get_term(id), "\n"]).collect::<String>());
        Self::from_lines(chunks.collect::<Vec<_>>().concat())
    }
}

fn get_line_range(ends: &[usize], id: usize) -> std::ops::Range<usize> {
    id.checked_sub(1).map_or(0, |previous| ends[previous] + 1)..ends[id]
}
