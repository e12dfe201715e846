//! How each term is used in each class: its frequency, TF-IDF weight and entropy.

use rayon::prelude::*;

use super::examples::{Corpus, Example, NUMBER_BITS};
use crate::lexicon::{Entry, TermId, TermInfo};
use crate::signal::BANDS;

/// One term in the documents of one class.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    pub term: TermId,
    pub document_frequency: u32,
    pub occurrences: u64,
    /// `Σ count · ln count` over the documents.
    weighted_logs: f64,
}

impl Usage {
    /// `−Σ p ln p`, where `p` is a document's share of the occurrences.
    fn compute_entropy(&self) -> f64 {
        if self.document_frequency < 2 {
            return 0.0;
        }
        let total = self.occurrences as f64;
        total.ln() - self.weighted_logs / total
    }
}

/// The terms of one class.
pub struct ClassUsage {
    pub documents: usize,
    /// In the order of their numbers.
    pub terms: Vec<Usage>,
}

impl ClassUsage {
    fn new(examples: &[&Example], idf: &[f32]) -> Self {
        let counts = || examples.iter().flat_map(|example| &example.counts.terms);
        let mut is_used = vec![0_u64; idf.len().div_ceil(64)];
        counts().for_each(|count| is_used[count.term as usize / 64] |= 1 << (count.term % 64));
        let used: usize = is_used.iter().map(|bits| bits.count_ones() as usize).sum();
        let (mut terms, mut offsets) = (Vec::with_capacity(used), vec![0_u32; idf.len()]);
        for (first, mut bits) in (0..).step_by(64).zip(is_used) {
            while bits != 0 {
                let term = first + bits.trailing_zeros();
                bits &= bits - 1;
                offsets[term as usize] = terms.len() as u32;
                terms.push(Usage { term, ..Usage::default() });
            }
        }
        counts().for_each(|count| {
            let usage = &mut terms[offsets[count.term as usize] as usize];
            usage.document_frequency += 1;
            usage.occurrences += u64::from(count.frequency);
            usage.weighted_logs += f64::from(count.frequency) * f64::from(count.log_frequency() - 1.0);
        });
        terms.retain(|usage| idf[usage.term as usize] > 0.0);
        Self { documents: examples.len(), terms }
    }

    /// Gives the class's entries, with TF-IDF scaled to unit length over the class.
    pub fn iter_entries<'a>(&'a self, class: usize, idf: &'a [f32]) -> ClassEntries<'a> {
        let length = self.terms.iter().map(|usage| compute_tfidf(usage, idf).powi(2)).sum::<f64>().sqrt();
        let highest_entropy = (self.documents.max(2) as f64).ln();
        ClassEntries { class: class as u16, remaining: &self.terms, idf, length, highest_entropy }
    }
}

/// The IDF of a term in `document_frequency` of `document_count` documents.
pub fn compute_idf(document_frequency: usize, document_count: usize) -> f32 {
    if document_frequency == 0 {
        0.0
    } else {
        (document_count as f32 / document_frequency as f32 + 0.01).ln()
    }
}

fn compute_tfidf(usage: &Usage, idf: &[f32]) -> f64 {
    usage.occurrences as f64 * f64::from(idf[usage.term as usize])
}

pub struct ClassEntries<'a> {
    class: u16,
    remaining: &'a [Usage],
    idf: &'a [f32],
    length: f64,
    highest_entropy: f64,
}

impl ClassEntries<'_> {
    /// With the TF-IDF as the weight.
    pub fn create_entry(&self, usage: &Usage) -> Entry {
        let (tfidf, entropy) =
            ((compute_tfidf(usage, self.idf) / self.length) as f32, usage.compute_entropy());
        let band = ((entropy / self.highest_entropy * BANDS as f64) as usize).min(BANDS - 1) as u8;
        Entry { class: self.class, band, weight: tfidf, tfidf, entropy: entropy as f32 }
    }

    /// The same for any term, if terms are asked for in the order of their numbers.
    #[inline]
    pub fn seek(&mut self, term: TermId) -> Entry {
        while let [first, remaining @ ..] = self.remaining
            && first.term < term
        {
            self.remaining = remaining;
        }
        let unused = Entry { class: self.class, band: 0, weight: 0.0, tfidf: 0.0, entropy: 0.0 };
        self.remaining
            .first()
            .filter(|usage| usage.term == term)
            .map_or(unused, |usage| self.create_entry(usage))
    }
}

/// The statistics of some of a corpus's documents.
pub struct Statistics {
    /// `ln(N/n + 0.01)` for each term, and zero for one that these documents don't teach.
    pub idf: Vec<f32>,
    /// Whether only one text has the term.
    pub is_singleton: Vec<bool>,
    pub classes: Vec<ClassUsage>,
}

impl Statistics {
    /// Each example comes with its class.
    pub fn new<'a>(corpus: &Corpus, labelled: impl Iterator<Item = (&'a Example, usize)>) -> Self {
        let (mut examples, mut members) = (Vec::new(), vec![Vec::new(); corpus.classes]);
        for (example, class) in labelled {
            examples.push(example);
            members[class].push(example);
        }
        let by_frequency: Vec<f32> = (0..=examples.len())
            .map(|document_frequency| compute_idf(document_frequency, examples.len()))
            .collect();
        let frequencies = corpus.count_document_frequencies(&examples).into_iter();
        let (idf, is_singleton): (Vec<f32>, _) = frequencies
            .map(|document_frequency| {
                (by_frequency[document_frequency.texts as usize], document_frequency.is_singleton)
            })
            .unzip();
        let classes = members.par_iter().map(|examples| ClassUsage::new(examples, &idf)).collect();
        Self { idf, is_singleton, classes }
    }

    /// Each term's normalised entropy over the classes: near 0 if one class has it, and 1 if all have it equally.
    pub fn compute_class_entropies(&self) -> Vec<f64> {
        if self.classes.len() < 2 {
            return vec![0.0; self.idf.len()];
        }
        let classes = self.classes.len() as f64;
        let smallest = self.classes.iter().map(|class| class.documents).min().unwrap_or(0).max(1);
        // Smoothing keeps a term of a few documents from looking exclusive.
        let smoothing = 2.0 / (classes * smallest as f64);
        let absent = smoothing * smoothing.ln();
        let mut sums = vec![(classes * smoothing, classes * absent); self.idf.len()];
        for class in &self.classes {
            let rates =
                (0..=class.documents).map(|documents| documents as f64 / class.documents.max(1) as f64);
            let parts: Vec<_> =
                rates.map(|rate| (rate, (rate + smoothing) * (rate + smoothing).ln() - absent)).collect();
            for usage in &class.terms {
                let ((total, logs), (rate, log)) =
                    (&mut sums[usage.term as usize], parts[usage.document_frequency as usize]);
                *total += rate;
                *logs += log;
            }
        }
        let highest = classes.ln();
        sums.into_par_iter().map(|(total, logs)| ((total.ln() - logs / total) / highest).min(1.0)).collect()
    }
}

impl Corpus {
    /// The IDF of an unknown word, and each term's row with the scale from `get_scale`.
    pub(crate) fn build_term_infos(
        &self,
        statistics: &Statistics,
        get_scale: impl Fn(usize) -> f32,
    ) -> (f32, Vec<TermInfo>) {
        // It is the same in every fold, or held-out texts would have a higher coverage than new ones.
        let unknown_idf = (self.examples.len() as f32 + 1.0).ln();
        let rows =
            statistics.idf.iter().zip(&self.term_properties).enumerate().map(|(term, (&idf, properties))| {
                let idf = if idf > 0.0 {
                    properties.get_kind_scale() * idf
                } else {
                    f32::from(properties.is_plain_word) * unknown_idf
                };
                TermInfo {
                    scale: get_scale(term),
                    idf: self.round_mantissa(idf, NUMBER_BITS),
                    ..TermInfo::default()
                }
            });
        (unknown_idf, rows.collect())
    }

    pub(crate) fn compute_statistics(&self) -> Statistics {
        Statistics::new(self, self.examples.iter().map(|example| (example, example.class)))
    }

    /// Each term's IDF and class entropy over all documents. With one class, every entropy is zero.
    pub fn compute_idfs_and_entropies(&self) -> (Vec<f32>, Vec<f64>) {
        let statistics = self.compute_statistics();
        let class_entropies = statistics.compute_class_entropies();
        (statistics.idf, class_entropies)
    }
}
