//! One text's keywords.

use serde::Serialize;
use textral_common::{is_han, named};
use textral_core::lexicon::Bag;
use textral_core::text::{NormalText, PartOfSpeech, Segmenter, WordLists};

use crate::library::Library;

/// The window size for co-occurrence, in keyword candidates.
const WINDOW: usize = 5;
const DAMPING: f64 = 0.85;
const RANK_STEPS: usize = 30;

named! {
    /// How a word's count in a text becomes its term frequency.
    #[derive(Default)]
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum TermFrequency {
        /// The count
        #[default]
        Raw,
        /// The count over the number of words
        Relative,
        /// The count over the commonest word's
        Max,
        /// 1 + ln count
        Log,
    }
}

named! {
    /// How keywords are chosen.
    #[derive(Default)]
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum KeywordMethod {
        /// Frequent in the text and rare in the library
        #[default]
        Tfidf,
        /// Nearest in frequency to the transition point between common and rare words
        Transition,
        /// Most central among the words that stand near each other (TextRank)
        Cooccurrence,
    }
}

/// The options of keyword extraction.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct KeywordOptions {
    /// The ranking method.
    pub method: KeywordMethod,
    /// The maximum number of keywords.
    pub top: usize,
    /// The TF of TF-IDF.
    pub tf: TermFrequency,
    /// If there are any, a Chinese keyword must be one of them.
    pub parts_of_speech: Vec<PartOfSpeech>,
}

impl Default for KeywordOptions {
    fn default() -> Self {
        let (method, tf) = Default::default();
        Self { method, top: 10, tf, parts_of_speech: Vec::new() }
    }
}

/// A word that says what a text is about.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Keyword {
    /// The word, normalised.
    pub term: String,
    /// Its number of occurrences.
    pub count: u32,
    /// Higher is better. Its scale is the method's.
    pub score: f64,
}

/// A text's keywords, from the best on. The library gives the word lists and the IDFs.
pub fn keywords(library: &Library, text: &str, options: &KeywordOptions) -> Vec<Keyword> {
    // The tags are those of jieba's words, which include names that no dictionary has.
    let mut tokenizer = library.word_tokenizer();
    tokenizer.analyzer.segmenter = Segmenter::Jieba;
    rank_keywords(library, &Bag::new(&tokenizer, &NormalText::new(text)), options)
}

/// The frequency between a text's common and rare words, given the number of words that occur once.
pub fn transition_point(hapax_count: usize) -> f64 {
    ((8.0 * hapax_count as f64 + 1.0).sqrt() - 1.0) / 2.0
}

/// Each word with its TF-IDF.
pub(crate) fn compute_tfidf_weights<'a>(
    library: &Library,
    bag: &'a Bag,
    tf: TermFrequency,
) -> Vec<(&'a str, f64)> {
    let highest = f64::from(bag.counts.iter().copied().max().unwrap_or(1));
    let frequency = |count: f64| match tf {
        TermFrequency::Raw => count,
        TermFrequency::Relative => count / bag.uses.len() as f64,
        TermFrequency::Max => count / highest,
        TermFrequency::Log => 1.0 + count.ln(),
    };
    bag.iter().map(|(word, count)| (word, frequency(count.into()) * f64::from(library.idf(word)))).collect()
}

pub(crate) fn rank_keywords(library: &Library, bag: &Bag, options: &KeywordOptions) -> Vec<Keyword> {
    let is_selected = |word| is_candidate(library.word_lists(), word, &options.parts_of_speech);
    let is_selected: Vec<bool> = bag.terms.iter().map(is_selected).collect();
    let tfidf = compute_tfidf_weights(library, bag, options.tf);
    let scores: Vec<f64> = match options.method {
        KeywordMethod::Tfidf => tfidf.iter().map(|&(_, weight)| weight).collect(),
        KeywordMethod::Transition => {
            let point = transition_point(bag.counts.iter().filter(|&&count| count == 1).count());
            bag.counts.iter().map(|&count| 1.0 / (1.0 + (f64::from(count) - point).abs())).collect()
        }
        KeywordMethod::Cooccurrence => compute_centrality(bag, &is_selected),
    };
    let mut order: Vec<usize> = (0..scores.len()).filter(|&word| is_selected[word]).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]).then(tfidf[b].1.total_cmp(&tfidf[a].1)));
    let keyword = |word: usize| Keyword {
        term: tfidf[word].0.to_owned(),
        count: bag.counts[word],
        score: scores[word],
    };
    order.into_iter().take(options.top).map(keyword).collect()
}

/// Numbers and lone letters are no keywords. Nor is a lone Chinese character, unless it is a noun or
/// its part of speech was asked for.
pub(super) fn is_candidate(lists: &WordLists, word: &str, parts: &[PartOfSpeech]) -> bool {
    let is_long = word.chars().nth(1).is_some();
    match word.contains(is_han) {
        false => is_long && word.contains(char::is_alphabetic),
        true if parts.is_empty() => is_long || lists.tag(word) == "n",
        true => parts.iter().any(|part| part.covers(lists.tag(word))),
    }
}

/// PageRank over the chosen words, with a link for each time that two co-occur. The mean is about 1.
fn compute_centrality(bag: &Bag, is_selected: &[bool]) -> Vec<f64> {
    let uses: Vec<usize> =
        bag.uses.iter().map(|&word| word as usize).filter(|&word| is_selected[word]).collect();
    let links = || (1..WINDOW).flat_map(|gap| uses.iter().zip(uses.iter().skip(gap))).filter(|(a, b)| a != b);
    let mut degrees = vec![0.0; is_selected.len()];
    links().for_each(|(&a, &b)| [a, b].into_iter().for_each(|word| degrees[word] += 1.0));
    (0..RANK_STEPS).fold(vec![1.0; degrees.len()], |ranks, _| {
        let contributions: Vec<f64> =
            ranks.iter().zip(&degrees).map(|(rank, degree)| DAMPING * rank / degree).collect();
        let mut next = vec![1.0 - DAMPING; ranks.len()];
        links().for_each(|(&a, &b)| {
            next[a] += contributions[b];
            next[b] += contributions[a];
        });
        next
    })
}
