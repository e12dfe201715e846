//! A text's pulses under `paper`.

use super::Lexicon;
use super::weights::Weights;
use crate::signal::Pulse;
use crate::text::{NormalText, Tokenizer};

/// The words of a text that any domain's lexicon holds, with their positions among all its words.
pub struct KnownWords<'a> {
    weights: &'a Weights,
    words: Vec<(usize, super::vocabulary::TermId)>,
}

impl<'a> KnownWords<'a> {
    pub fn new(lexicon: &'a Lexicon, tokenizer: &Tokenizer, text: &NormalText) -> Self {
        let (mut words, mut position) = (Vec::new(), 0);
        tokenizer.analyzer.segmenter.for_each_word_with(&tokenizer.word_lists, text, |word| {
            words.extend(lexicon.vocabulary.find_id(word).map(|term| (position, term)));
            position += 1;
        });
        Self { weights: &lexicon.weights, words }
    }

    /// A pulse for each word that this domain's lexicon holds.
    pub fn iter_pulses(&self, domain: usize) -> impl Iterator<Item = Pulse> {
        self.words.iter().filter_map(move |&(onset, term)| {
            let entry = self.weights.find_entry(term, domain)?;
            Some(Pulse { onset, height: entry.weight.into(), decay: entry.entropy.into() })
        })
    }
}
