//! The paper's lexicon: each domain's most frequent content words, weighted by TF-IDF.

use std::cmp::Reverse;

use crate::lexicon::{Entry, Weights};
use crate::text::Key;
use crate::train::corpus::Corpus;

const WORDS_PER_DOMAIN: usize = 500;

/// A word of one document has no entropy, and a pulse needs a decay time above zero.
const MIN_ENTROPY: f32 = 0.1;

/// Learns the first `domains` classes. A background counts only towards the IDF.
pub(crate) fn fit_paper_weights(corpus: &Corpus, domains: usize) -> Weights {
    let mut statistics = corpus.compute_statistics();
    let (unknown_idf, rows) = corpus.build_term_infos(&statistics, |_| 0.0);
    let classes = statistics.classes[..domains].iter_mut().enumerate().map(|(class, usage)| {
        usage.terms.retain(|usage| is_content_word(corpus.vocabulary.get_term(usage.term)));
        usage.terms.sort_by_cached_key(|usage| {
            (Reverse(usage.occurrences), Key::from_term(corpus.vocabulary.get_term(usage.term)))
        });
        usage.terms.truncate(WORDS_PER_DOMAIN);
        let entries = usage.iter_entries(class, &statistics.idf);
        let entries = usage.terms.iter().map(|usage| (usage.term, entries.create_entry(usage)));
        entries
            .map(|(term, entry)| (term, Entry { entropy: entry.entropy.max(MIN_ENTROPY), ..entry }))
            .collect()
    });
    Weights::new(rows, unknown_idf, &classes.collect::<Vec<_>>())
}

/// Stop words are gone already. Numbers and lone characters name no subject either.
fn is_content_word(word: &str) -> bool {
    word.chars().nth(1).is_some() && word.contains(char::is_alphabetic)
}
