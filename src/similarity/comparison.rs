//! Two texts, under each measure.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use textral_core::Progress;
use textral_core::lexicon::Bag;
use textral_core::text::NormalText;
use unicode_normalization::UnicodeNormalization;

use super::characters;
use super::index::Index;
use super::measure::{Inapplicable, MAX_CHARACTER_PAIRS, MAX_CHARACTERS, Measure};
use super::phonetic::{compute_pinyin_distance, compute_sound_distance};
use super::synonyms::{Synonyms, compute_jaccard};
use super::vectors::WordVectors;
use super::words::{self, TextEmbedding, WeightedWords};
use crate::keywords::{KeywordOptions, TermFrequency, compute_tfidf_weights, rank_keywords};
use crate::library::Library;

const ORDINALS: [&str; 2] = ["the first text", "the second text"];

/// The options of the word-based measures.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct CompareOptions<'a> {
    /// The TF of `cosine`, and of `semantic`.
    pub tf: TermFrequency,
    /// Restricts those measures to the words among this many top keywords of either text.
    pub keywords: Option<usize>,
    /// For `jaccard`, and for `semantic` without vectors.
    pub synonyms: Option<&'a Synonyms>,
    /// For `semantic`, in place of the built-in ones.
    pub vectors: Option<&'a WordVectors>,
    /// For `lsi`.
    pub index: Option<&'a Index>,
    /// Gets reports from the slow measures, so that an [`Interrupt`](crate::Interrupt) can stop them.
    pub progress: Option<&'a dyn Progress>,
}

impl CompareOptions<'_> {
    /// Whether a measure applies only with an index.
    pub fn needs_index(&self, measure: Measure) -> bool {
        measure == Measure::Lsi
    }
}

/// Two texts to measure. No measure depends on which of them is first.
pub struct Comparison<'a> {
    library: &'a Library,
    options: CompareOptions<'a>,
    texts: [&'a str; 2],
    normal: [NormalText; 2],
    bags: OnceLock<[Bag; 2]>,
}

/// Applies `get` to both texts, and fails for the first that gives `None`.
fn get_both<T>(
    get: impl Fn(usize) -> Option<T>,
    create_error: fn(&'static str) -> Inapplicable,
) -> Result<[T; 2], Inapplicable> {
    Ok([get(0).ok_or(create_error(ORDINALS[0]))?, get(1).ok_or(create_error(ORDINALS[1]))?])
}

impl<'a> Comparison<'a> {
    /// The library gives the spectra, the segmentation, the stop words and the IDF.
    pub fn new(library: &'a Library, first: &'a str, second: &'a str) -> Self {
        let (texts, options) = ([first, second], CompareOptions::default());
        Self { library, options, texts, normal: texts.map(NormalText::new), bags: OnceLock::new() }
    }

    /// Sets the options.
    pub fn with(self, options: CompareOptions<'a>) -> Self {
        Self { options, ..self }
    }

    /// The value of one measure.
    pub fn measure(&self, measure: Measure) -> Result<f64, Inapplicable> {
        let progress = self.get_progress();
        progress.advance(0);
        Ok(match measure {
            Measure::Spectrum => self.compute_area()?,
            Measure::Cosine => words::compute_cosine(&self.compute_vectors()?),
            Measure::Jaccard => compute_jaccard(self.collect_word_sets()?, self.options.synonyms),
            Measure::Lsi => {
                let index = self.options.index.ok_or(Inapplicable::NoDocuments)?;
                let [a, b] = get_both(
                    |position| index.compute_latent_direction(&self.normal[position]),
                    Inapplicable::UnknownWords,
                )?;
                f64::from(a.dot(&b)).clamp(-1.0, 1.0)
            }
            Measure::Semantic => self.compute_semantic_similarity()?,
            Measure::Edit => {
                self.to_align().map(|[a, b]| characters::compute_edit_distance(&a, &b, progress))? as f64
            }
            Measure::Pinyin => compute_pinyin_distance(self.get_alignable_texts()?, progress) as f64,
            Measure::Sound => compute_sound_distance(self.get_alignable_texts()?, progress),
            Measure::Substring => self.common_substring()?.chars().count() as f64,
            Measure::Subsequence => {
                characters::compute_subsequence_length(&self.to_align()?, progress) as f64
            }
            Measure::Mismatch => {
                self.collect_word_sets()?;
                characters::compute_mismatch(self.get_alignable_texts()?)
            }
            Measure::Hamming => {
                let fingerprint = |bag| {
                    words::compute_simhash(&compute_tfidf_weights(self.library, bag, TermFrequency::Log))
                };
                let [a, b] = self.get_bags()?.map(fingerprint);
                (a ^ b).count_ones().into()
            }
        })
    }

    /// The text whose length is the `substring` measure.
    pub fn common_substring(&self) -> Result<String, Inapplicable> {
        Ok(characters::find_common_substring(&self.collect_characters()?))
    }

    /// A text whose length is the `subsequence` measure.
    pub fn common_subsequence(&self) -> Result<String, Inapplicable> {
        Ok(characters::find_common_subsequence(&self.to_align()?, self.get_progress()))
    }

    fn get_progress(&self) -> &dyn Progress {
        self.options.progress.unwrap_or(&())
    }

    fn compute_area(&self) -> Result<f64, Inapplicable> {
        let accepted = |index: usize| {
            let analysis = self.library.analyze(self.texts[index]);
            let nearest = analysis.verdict().domain().and(analysis.nearest())?;
            Some((analysis, nearest))
        };
        let [(a, first), (b, second)] = get_both(accepted, Inapplicable::NoDomain)?;
        // Under `paper` the two domains give different spectra.
        let areas: Vec<f64> =
            [first, second].into_iter().filter_map(|domain| a.area_to(&b, domain)).collect();
        if areas.is_empty() {
            Err(Inapplicable::PaperMethod)
        } else {
            Ok(areas.iter().sum::<f64>() / areas.len() as f64)
        }
    }

    fn compute_semantic_similarity(&self) -> Result<f64, Inapplicable> {
        let [a, b] = match (self.options.vectors, self.options.synonyms) {
            (Some(vectors), _) => {
                self.compute_vectors()?.map(|words| TextEmbedding::new(&words, |word| vectors.get(word)))
            }
            (None, Some(synonyms)) => {
                return Ok(words::compute_cosine(&synonyms.merge_synonyms(self.compute_vectors()?)));
            }
            (None, None) => {
                self.compute_vectors()?.map(|words| TextEmbedding::new(&words, words::get_built_in_vector))
            }
        };
        Ok(a.compute_soft_cosine(&b))
    }

    fn get_bags(&self) -> Result<[&Bag; 2], Inapplicable> {
        let bags = self.bags.get_or_init(|| {
            let tokenizer = self.library.word_tokenizer();
            self.normal.each_ref().map(|text| Bag::new(&tokenizer, text))
        });
        get_both(|index| Some(&bags[index]).filter(|bag| !bag.uses.is_empty()), Inapplicable::NoWords)
    }

    fn compute_vectors(&self) -> Result<[WeightedWords<'_>; 2], Inapplicable> {
        let (bags, tf) = (self.get_bags()?, self.options.tf);
        let keywords: Option<BTreeSet<String>> = self.options.keywords.map(|top| {
            let options = KeywordOptions { top, tf, ..KeywordOptions::default() };
            bags.iter()
                .flat_map(|bag| rank_keywords(self.library, bag, &options))
                .map(|keyword| keyword.term)
                .collect()
        });
        let vector = |index: usize| {
            let mut words = compute_tfidf_weights(self.library, bags[index], tf);
            words.retain(|(word, _)| keywords.as_ref().is_none_or(|keywords| keywords.contains(*word)));
            (!words.is_empty()).then_some(words)
        };
        get_both(vector, Inapplicable::NoWords)
    }

    /// With the built-in stop words, but not the user's.
    fn collect_word_sets(&self) -> Result<[BTreeSet<&str>; 2], Inapplicable> {
        let (lists, segmenter) = (self.library.word_lists(), self.library.settings().analyzer.segmenter);
        let set = |index: usize| {
            let mut words = BTreeSet::new();
            segmenter.for_each_word_with(lists, &self.normal[index], |word| _ = words.insert(word));
            words.retain(|word| !lists.stop_words().contains(*word));
            (!words.is_empty()).then_some(words)
        };
        get_both(set, Inapplicable::NoWords)
    }

    /// The characters as written, except that line endings and accents are normalised.
    fn collect_characters(&self) -> Result<[Vec<char>; 2], Inapplicable> {
        check_lengths(self.texts, u64::MAX)?;
        let unified = |text: &str| text.trim_matches(['\r', '\n']).replace("\r\n", "\n").replace('\r', "\n");
        let mut texts = self.texts.map(|text| unified(text).nfc().collect::<Vec<_>>());
        texts.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        Ok(texts)
    }

    fn to_align(&self) -> Result<[Vec<char>; 2], Inapplicable> {
        check_lengths(self.texts, MAX_CHARACTER_PAIRS)?;
        self.collect_characters()
    }

    fn get_alignable_texts(&self) -> Result<[&str; 2], Inapplicable> {
        let texts = self.normal.each_ref().map(NormalText::as_str);
        check_lengths(texts, MAX_CHARACTER_PAIRS).map(|()| texts)
    }
}

fn check_lengths(texts: [&str; 2], max_pairs: u64) -> Result<(), Inapplicable> {
    match texts.map(|text| text.chars().count()) {
        [a, b] if a.max(b) > MAX_CHARACTERS => Err(Inapplicable::TooLong),
        [a, b] if a as u64 * b as u64 > max_pairs => Err(Inapplicable::TooLongTogether),
        _ => Ok(()),
    }
}
