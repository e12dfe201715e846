//! Selects the kinds of term that suit a training set.

use foldhash::HashMap;

use super::corpus::{Corpus, Role, Source};
use super::options::BuildOptions;
use crate::dataset::{DocumentRow, TrainingSet};
use crate::embedding::{TABLE_VERSION, WordVector};
use crate::model::{Method, Settings, TUNING};
use crate::text::{Analyzer, Key, Language, NormalText, Segmenter};

/// The sample that decides whether the documents are in English.
const SAMPLE_DOCUMENTS: usize = 200;
const SAMPLE_BYTES: usize = 1000;
/// Of the words that recur in English, about eight in ten are common words of the table.
const MIN_ENGLISH_SHARE: f32 = 0.5;
/// A language with under this fraction of the documents is unseen.
const MAX_UNSEEN_FRACTION: f32 = 0.02;

/// Also says whether the documents are mostly in a language that the embedding table lacks.
pub(super) fn choose_settings(
    set: &TrainingSet,
    options: &BuildOptions,
    documents: &[DocumentRow],
    sources: &[Source],
    general: &[(Language, Vec<String>)],
) -> (Settings, bool) {
    let is_carriers = options.method == Method::Carriers;
    // The background may be of any kind, such as a few short lines.
    let (background, documents): (Vec<&DocumentRow>, Vec<_>) =
        documents.iter().partition(|item| item.is_background());
    let is_majority = |test: fn(&DocumentRow) -> bool| {
        is_carriers && 2 * documents.iter().filter(|item| test(item)).count() > documents.len()
    };
    let is_other_language = is_majority(|item| item.text.language == Language::Other)
        || is_majority(|item| item.text.language != Language::Chinese) && !is_english(&documents);
    let analyzer = Analyzer {
        segmenter: Segmenter::ForwardMaximumMatching,
        // Synthetic texts have no real pairs, so every pair would count for a domain.
        word_pairs: is_carriers && general.iter().all(|(language, _)| *language != Language::English),
        characters: is_majority(|item| {
            item.text.has_han && (item.text.is_short || item.text.language == Language::Other)
        }),
    };
    let count = |role| sources.iter().filter(|source| source.role == role).count();
    let settings = Settings {
        method: options.method,
        reject_rate: options.reject_rate,
        analyzer,
        background_documents: background.len(),
        general_texts: count(Role::Synthetic),
        stems: is_carriers,
        max_terms: set.max_terms,
        meaning: is_carriers.then_some(TABLE_VERSION),
        subwords: is_other_language || is_majority(|item| item.text.is_short && !item.text.has_han),
        // Synthetic texts and descriptions lack stop words, so those would count for whichever side has real texts.
        stop_terms: is_carriers && general.is_empty() && (background.is_empty() || !documents.is_empty()),
        pair_limit: Some(TUNING.pair_limit),
        unlabelled_documents: count(Role::Unlabelled),
        left_out: Default::default(),
        hyperparameters: None,
    };
    (settings, is_other_language)
}

/// Only words that several documents have count, so that names and codes make no difference.
fn is_english(documents: &[&DocumentRow]) -> bool {
    let mut words = HashMap::<Key, (usize, usize)>::default();
    for (index, item) in
        documents.iter().take(SAMPLE_DOCUMENTS).enumerate().filter(|(_, item)| !item.text.has_han)
    {
        let text = &item.text.content;
        Segmenter::ForwardMaximumMatching.for_each_word(
            &NormalText::new(&text[..text.floor_char_boundary(SAMPLE_BYTES)]),
            |word| {
                if word.chars().all(char::is_alphabetic) {
                    let (frequency, last) = words.entry(Key::from_term(word)).or_insert((1, index));
                    (*frequency, *last) = (*frequency + usize::from(*last != index), index);
                }
            },
        );
    }
    words.retain(|_, (frequency, _)| *frequency > 1);
    let sum_frequencies = |only_known: bool| {
        let chosen = words
            .iter()
            .filter(|(key, _)| !only_known || WordVector::from_key(**key).is_some_and(WordVector::is_common));
        chosen.map(|(_, (frequency, _))| frequency).sum::<usize>() as f32
    };
    sum_frequencies(true) >= MIN_ENGLISH_SHARE * sum_frequencies(false)
}

/// Whether there are documents, but almost none in English, and almost none in Chinese.
pub(super) fn find_unseen_languages(corpus: &Corpus) -> [bool; 2] {
    let documents = || corpus.examples.iter().filter(|example| example.role.is_users());
    [0, 1].map(|language| {
        let written =
            documents().filter(|example| example.counts.compute_embedded_fractions()[language] > 0.5);
        (written.count() as f32) < MAX_UNSEEN_FRACTION * documents().count() as f32
    })
}
