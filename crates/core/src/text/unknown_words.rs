//! Finds the Chinese words that the dictionary lacks, such as names. The longest match splits them into characters.

use std::ops::Range;
use std::sync::LazyLock;

use jieba_rs::Jieba;
use textral_common::is_han;

use super::normalize::NormalText;
use super::terms::Tokenizer;

/// With an empty dictionary, jieba uses only its hidden Markov model.
static HMM_SEGMENTER: LazyLock<Jieba> = LazyLock::new(Jieba::empty);

impl Tokenizer {
    /// The sorted byte ranges of the words that jieba finds within runs of single characters.
    pub(crate) fn find_unknown_words(&self, text: &NormalText) -> Vec<Range<usize>> {
        if !text.has_han() {
            return Vec::new();
        }
        let (text, mut runs) = (text.as_str(), Vec::<Range<usize>>::new());
        let is_single = |word: &str| word.starts_with(is_han) && word.chars().nth(1).is_none();
        self.analyzer.segmenter.for_each_block(&self.word_lists, text, &mut |spans| {
            for span in spans.iter().filter(|&span| is_single(&text[span.clone()])) {
                match runs.last_mut() {
                    Some(run) if run.end == span.start => run.end = span.end,
                    _ => runs.push(span.clone()),
                }
            }
        });
        let words = runs.into_iter().filter(|run| !is_single(&text[run.clone()])).flat_map(|run| {
            let tokens = HMM_SEGMENTER
                .cut(&text[run.clone()], true)
                .into_iter()
                .filter(|token| !is_single(token.word));
            tokens.map(move |token| {
                run.start + token.byte_start..run.start + token.byte_start + token.word.len()
            })
        });
        words.collect()
    }
}
