//! Each term's weight in each class, in a sparse layout.

use std::ops::Range;

use super::vocabulary::TermId;
use crate::embedding::Vector;
use crate::signal::BANDS;

/// One term's weight and statistics in one class.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Entry {
    pub class: u16,
    /// Which of the decay times the term's pulse has under `carriers`.
    pub band: u8,
    /// The signed height of the term's pulse.
    pub weight: f32,
    pub tfidf: f32,
    pub entropy: f32,
}

/// The part of an entry that `carriers` needs to score a training text.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, packed(2))]
pub struct ClassWeight {
    /// `class · BANDS + band`.
    pub slot: u16,
    pub weight: f32,
}

/// A term's scalar data, aligned so that it is in one cache line.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(16))]
pub struct TermInfo {
    /// Its factor in a document's vector.
    pub scale: f32,
    /// Its factor in a text's coverage: its IDF, times the scale of its kind.
    pub idf: f32,
    /// Its entries are `start..end`.
    pub start: u32,
    pub end: u32,
}

impl TermInfo {
    /// Whether the term has a pulse or counts towards a document's length.
    pub fn is_known(&self) -> bool {
        (self.scale > 0.0) | (self.start < self.end)
    }
}

/// Each term's entries, for the classes in which it has a pulse.
#[derive(Debug, Clone, Default)]
pub struct Weights {
    pub rows: Vec<TermInfo>,
    /// The IDF that an unknown word counts with.
    pub unknown_idf: f32,
    pub entries: Entries,
    /// For each class, unless the library uses no embeddings. A word's pulse is its vector's product with this one.
    pub embeddings: Vec<Vector>,
    /// The embedding weights that all domains share. They lower the noise floor of a text that is like any of them.
    pub shared_embedding: Option<Vector>,
}

#[derive(Debug, Clone, Default)]
pub struct Entries {
    weights: Vec<ClassWeight>,
    /// TF-IDF and entropy.
    statistics: Vec<[f32; 2]>,
}

impl Entries {
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Entry> {
        (0..self.len()).map(|index| self.get(index))
    }

    fn get(&self, index: usize) -> Entry {
        let (ClassWeight { slot, weight }, [tfidf, entropy]) = (self.weights[index], self.statistics[index]);
        Entry { class: slot / BANDS as u16, band: (slot % BANDS as u16) as u8, weight, tfidf, entropy }
    }
}

impl Entry {
    fn split(self) -> (ClassWeight, [f32; 2]) {
        let slot = self.class.wrapping_mul(BANDS as u16) | u16::from(self.band);
        (ClassWeight { slot, weight: self.weight }, [self.tfidf, self.entropy])
    }
}

impl FromIterator<Entry> for Entries {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let (weights, statistics) = entries.into_iter().map(Entry::split).unzip();
        Self { weights, statistics }
    }
}

impl Weights {
    /// Regroups entries by term. Each term's must come in the order of their classes.
    pub(crate) fn new(mut rows: Vec<TermInfo>, unknown_idf: f32, groups: &[Vec<(TermId, Entry)>]) -> Self {
        groups.iter().flatten().for_each(|&(term, _)| rows[term as usize].end += 1);
        let mut total = 0;
        for row in &mut rows {
            (row.start, row.end, total) = (total, total, total + row.end);
        }
        let mut weights = vec![ClassWeight::default(); total as usize];
        let mut statistics = vec![[0.0; 2]; weights.len()];
        for &(term, entry) in groups.iter().flatten() {
            let end = &mut rows[term as usize].end;
            (weights[*end as usize], statistics[*end as usize]) = entry.split();
            *end += 1;
        }
        Self {
            rows,
            unknown_idf,
            entries: Entries { weights, statistics },
            embeddings: Vec::new(),
            shared_embedding: None,
        }
    }

    /// The weights of `terms` alone, with IDs in that order.
    pub(super) fn select(&self, terms: &[TermId]) -> Self {
        let mut rows: Vec<TermInfo> = terms.iter().map(|&term| self.rows[term as usize]).collect();
        let mut offsets = Vec::with_capacity(self.entries.len());
        for row in &mut rows {
            let start = offsets.len() as u32;
            offsets.extend(row.start..row.end);
            (row.start, row.end) = (start, offsets.len() as u32);
        }
        let entries = offsets.into_iter().map(|index| self.entries.get(index as usize)).collect();
        Self { rows, entries, embeddings: self.embeddings.clone(), ..*self }
    }

    /// In the order of their classes.
    #[inline]
    pub fn get_class_weights(&self, [start, end]: [u32; 2]) -> &[ClassWeight] {
        &self.entries.weights[start as usize..end as usize]
    }

    pub(crate) fn iter_entries(&self, term: TermId) -> impl Iterator<Item = Entry> {
        let row = self.rows[term as usize];
        (row.start..row.end).map(|index| self.entries.get(index as usize))
    }

    /// A term's entries for these classes.
    pub fn iter_class_entries(&self, term: TermId, classes: Range<usize>) -> impl Iterator<Item = Entry> {
        let row = &self.rows[term as usize];
        let (start, weights) = (row.start as usize, self.get_class_weights([row.start, row.end]));
        let first = weights.partition_point(|weight| usize::from(weight.slot) / BANDS < classes.start);
        let in_range = (first..weights.len())
            .take_while(move |&index| usize::from(weights[index].slot) / BANDS < classes.end);
        in_range.map(move |index| self.entries.get(start + index))
    }

    pub fn find_entry(&self, term: TermId, class: usize) -> Option<Entry> {
        self.iter_class_entries(term, class..class + 1).next()
    }
}
