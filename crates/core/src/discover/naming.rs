//! A cluster's keywords, its name and its typical texts.

use foldhash::HashSet;
use textral_common::is_han;

use super::collection::Collection;
use crate::embedding::{dot, embed_word, normalize_vector};
use crate::lexicon::TermId;
use crate::text::{TermKind, label_key};

const KEYWORD_COUNT: usize = 10;
const EXAMPLE_COUNT: usize = 3;
/// The words with the best counts, which are then ranked by their meaning too.
const CANDIDATE_COUNT: usize = 100;
/// The cosine that a word counts with if the embedding table lacks it, as it does many product names.
const UNKNOWN_WORD_COSINE: f32 = 0.4;
/// The factor for a word that is not in the script of the cluster's texts.
const FOREIGN_WORD_FACTOR: f32 = 0.4;
/// The first keyword is a name by itself if the second has under this fraction of its score.
const MAX_MINOR_SCORE: f32 = 0.4;
/// English words with this many first letters in common are forms of one word.
const STEM_LENGTH: usize = 5;

pub(super) struct Summary {
    /// Each with its score, in descending order.
    pub keywords: Vec<(String, f32)>,
    pub examples: Vec<usize>,
}

fn are_variants(first: &str, second: &str) -> bool {
    let shared_length = first.bytes().zip(second.bytes()).take_while(|(a, b)| a == b && a.is_ascii()).count();
    let is_part = |part: &str, whole: &str| {
        if part.is_ascii() {
            whole.starts_with(part) && whole.len() <= part.len() + 3
        } else {
            whole.contains(part)
        }
    };
    let is_plural = |singular: &str, plural: &str| {
        singular.strip_suffix('y').is_some_and(|stem| plural.strip_prefix(stem) == Some("ies"))
    };
    shared_length >= STEM_LENGTH
        || is_plural(first, second)
        || is_plural(second, first)
        || is_part(first, second)
        || is_part(second, first)
}

/// `members` represent the cluster, and `frequencies` are the document frequencies in all `text_count` representatives.
pub(super) fn summarize_cluster(
    collection: &Collection,
    members: &[usize],
    frequencies: &[u32],
    text_count: usize,
) -> Summary {
    let (corpus, size) = (&collection.corpus, members.len() as f32);
    let counts = collection.count_documents(members);
    // A word of only one text is a keyword only if no term is shared.
    let min_count = counts.iter().max().map_or(1, |&max_count| max_count.clamp(1, 2));
    let score_counts = |(term, count): (TermId, u32)| {
        let (properties, word) = (corpus.term_properties[term as usize], corpus.vocabulary.get_term(term));
        let is_word = properties.kind == TermKind::Word && !properties.is_stop && !properties.is_identifier;
        let is_legible = || {
            word.chars().filter(|c| c.is_alphabetic()).count() >= 2 && !word.contains(['.', ',', ':', '_'])
        };
        let outside = (frequencies[term as usize].saturating_sub(count) as f32 + 1.0)
            / ((text_count as f32 - size).max(0.0) + size / 2.0);
        let inside = count as f32 / size;
        (is_word && count >= min_count && is_legible())
            .then(|| (term, inside * (1.0 + inside / outside).ln().powi(2)))
    };
    let mut candidates = Vec::from_iter((0..).zip(counts).filter_map(score_counts));
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    candidates.truncate(CANDIDATE_COUNT);

    let centroid = normalize_vector(collection.compute_centroid(members));
    let count_words = |script: usize| {
        members
            .iter()
            .map(|&index| corpus.examples[index].counts.compute_embedded_fractions()[script])
            .sum::<f32>()
    };
    let is_chinese = count_words(1) > count_words(0);
    for (term, score) in &mut candidates {
        let word = corpus.vocabulary.get_term(*term);
        *score *=
            embed_word(word).map_or(UNKNOWN_WORD_COSINE, |embedding| dot(&embedding, &centroid)).max(0.0)
                + 0.1;
        *score *= if word.contains(is_han) == is_chinese { 1.0 } else { FOREIGN_WORD_FACTOR };
    }
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut keywords = Vec::<(String, f32)>::new();
    for &(term, score) in &candidates {
        let word = corpus.vocabulary.get_term(term);
        if keywords.len() < KEYWORD_COUNT && !keywords.iter().any(|(other, _)| are_variants(word, other)) {
            keywords.push((word.to_owned(), score));
        }
    }

    let top_terms = HashSet::from_iter(candidates.iter().take(KEYWORD_COUNT).map(|&(term, _)| term));
    let mut examples = Vec::from_iter(members.iter().map(|&index| {
        let keyword_weights =
            collection.compute_term_vector(index).into_iter().filter(|(term, _)| top_terms.contains(term));
        (
            dot(&collection.compute_embedding(index), &centroid)
                + keyword_weights.map(|(_, weight)| weight).sum::<f32>(),
            index,
        )
    }));
    examples.sort_by(|a, b| b.0.total_cmp(&a.0));
    Summary { keywords, examples: examples.into_iter().take(EXAMPLE_COUNT).map(|(_, index)| index).collect() }
}

/// One or two keywords. The name's [`label_key`] is added to `used_keys`, where it is new.
pub(super) fn choose_name(keywords: &[(String, f32)], used_keys: &mut HashSet<String>) -> String {
    let (first, first_score) =
        keywords.first().map_or(("other", 0.0), |(word, score)| (word.as_str(), *score));
    let is_dominant = keywords.get(1).is_none_or(|(_, score)| *score < MAX_MINOR_SCORE * first_score);
    let pairs = keywords.iter().skip(1).map(|(second, _)| {
        if first.contains(is_han) || second.contains(is_han) {
            format!("{first}与{second}")
        } else {
            format!("{first} & {second}")
        }
    });
    let numbered = (2..).map(|number| format!("{first} {number}"));
    let mut names = is_dominant.then(|| first.to_owned()).into_iter().chain(pairs).chain(numbered);
    names.find(|name| used_keys.insert(label_key(name))).expect("the numbered names are endless")
}
