//! One text's terms as strings, independent of any lexicon.

use super::vocabulary::{TermId, Vocabulary};
use crate::text::{NormalText, Tokenizer};

pub struct Bag {
    /// In order of first occurrence.
    pub terms: Vocabulary,
    pub counts: Vec<u32>,
    /// Every occurrence, in text order.
    pub uses: Vec<TermId>,
}

impl Bag {
    pub fn new(tokenizer: &Tokenizer, text: &NormalText) -> Self {
        let (mut terms, mut uses) = (Vocabulary::default(), Vec::new());
        tokenizer.find(text, |occurrence, is_term| {
            if is_term {
                uses.push(
                    terms.intern(occurrence.key, |lines| occurrence.spelling.write(text.as_str(), lines)),
                );
            }
        });
        let mut counts = vec![0; terms.len()];
        uses.iter().for_each(|&term| counts[term as usize] += 1);
        Self { terms, counts, uses }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        self.terms.iter().zip(self.counts.iter().copied())
    }
}
