//! A model's lexicon, as users see it.

use std::ops::Range;

use serde::Serialize;

use super::Model;
use crate::lexicon::Entry;
use crate::text::TermKind;

/// A term's weight and statistics in one domain.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LexiconEntry<'a> {
    /// The domain's name.
    pub domain: &'a str,
    /// The term in its normalised form.
    pub term: &'a str,
    /// What the term is made of.
    pub kind: TermKind,
    /// Its occurrences in the domain times its IDF, scaled to unit length over the domain's terms.
    pub tfidf: f32,
    /// How evenly it spreads over the domain's documents, in nats. It sets the pulse's decay.
    pub entropy: f32,
    /// The height of its pulse. A negative one counts against the domain.
    pub weight: f32,
}

impl Model {
    /// For each domain at these `positions`, the terms that have a pulse in it, from the greatest weight on.
    pub fn build_lexicons(&self, positions: Range<usize>) -> Vec<Vec<LexiconEntry<'_>>> {
        let mut lexicons = vec![Vec::new(); positions.len()];
        for (id, term) in (0..).zip(self.lexicon.vocabulary.iter()) {
            for Entry { class, tfidf, entropy, weight, .. } in
                self.lexicon.weights.iter_class_entries(id, positions.clone())
            {
                let ((kind, term), class) = (TermKind::of(term), usize::from(class));
                let domain = &self.domains[class].name;
                lexicons[class - positions.start].push(LexiconEntry {
                    domain,
                    term,
                    kind,
                    tfidf,
                    entropy,
                    weight,
                });
            }
        }
        for entries in &mut lexicons {
            entries.sort_by(|a, b| b.weight.total_cmp(&a.weight).then_with(|| a.term.cmp(b.term)));
        }
        lexicons
    }
}
