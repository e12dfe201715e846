//! Backgrounds and IDFs from the word frequencies of general Chinese and English. See `lexicon/README.md`.

use std::sync::LazyLock;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::text::{Language, NormalText, Segmenter};

const TOPIC_TABLE: &[u8] = include_bytes!("../../assets/topics.tsv.gz");
/// The maximum number of documents that vote for their nearest topic.
const MAX_VOTING_TEXTS: usize = 1000;
/// A topic that is nearest to this share of the documents is excluded from the background.
const MAX_IN_DOMAIN_FRACTION: f64 = 0.02;
const MAX_WORDS: usize = 3000;
/// For IDFs: the length of a typical document, and the probabilities that it has a given rare word, or number.
const DOCUMENT_WORDS: f32 = 150.0;
const MIN_PROBABILITY: f32 = 2e-4;
const NUMBER_PROBABILITY: f32 = 0.37;

/// A topic's words, each with the running sum of their frequencies.
type Topic<'a> = Vec<(&'a str, u32)>;

/// Synthetic texts in `language`, with the lengths of `texts` and on other topics than theirs.
pub(crate) fn generate_background(language: Language, texts: &[&str]) -> Vec<String> {
    let topics = load_topics(language);
    let weights = compute_word_weights(&topics);
    let voters: Vec<_> = texts[..texts.len().min(MAX_VOTING_TEXTS)]
        .par_iter()
        .map(|text| find_best_topic(text, &weights, topics.len()))
        .collect();
    let mut votes = vec![0; topics.len()];
    voters.iter().for_each(|&(nearest, _)| votes[nearest] += 1);
    let mut background_topics: Vec<usize> = (0..topics.len()).collect();
    background_topics.sort_by_key(|&topic| votes[topic]);
    let background_count = background_topics
        .partition_point(|&topic| f64::from(votes[topic]) < MAX_IN_DOMAIN_FRACTION * voters.len() as f64);
    background_topics.truncate(background_count.max(topics.len() / 3));

    let mut random = fastrand::Rng::with_seed(0);
    let texts_per_topic = (texts.len() / 60).clamp(2, 8);
    let synthetic = background_topics
        .iter()
        .flat_map(|&topic| std::iter::repeat_n(&topics[topic], texts_per_topic))
        .map(|topic| {
            let length = voters[random.usize(..voters.len())].1.clamp(1, MAX_WORDS);
            let total = topic.last().map_or(1, |&(_, sum)| sum);
            let words = (0..length)
                .map(|_| random.u32(..total))
                .map(|drawn| topic[topic.partition_point(|&(_, sum)| sum <= drawn)].0);
            words.collect::<Vec<_>>().join(" ")
        });
    synthetic.collect()
}

/// A word's IDF in general text, averaged over the topics.
pub fn compute_general_idf(word: &str) -> f32 {
    static PROBABILITIES: LazyLock<HashMap<&str, f32>> = LazyLock::new(|| {
        let mut probabilities = HashMap::default();
        for topics in [Language::Chinese, Language::English].map(load_topics) {
            for (word, frequency) in topics.iter().flat_map(iter_word_frequencies) {
                *probabilities.entry(word).or_default() -=
                    (-DOCUMENT_WORDS * frequency).exp_m1() / topics.len() as f32;
            }
        }
        probabilities
    });
    let fallback_probability =
        if word.contains(char::is_alphabetic) { MIN_PROBABILITY } else { NUMBER_PROBABILITY };
    (PROBABILITIES
        .get(word)
        .map_or(fallback_probability, |probability| probability.clamp(MIN_PROBABILITY, 1.0))
        .recip()
        + 0.01)
        .ln()
}

fn load_topics(language: Language) -> Vec<Topic<'static>> {
    static TABLE: LazyLock<String> = LazyLock::new(|| {
        std::io::read_to_string(flate2::read::GzDecoder::new(TOPIC_TABLE))
            .expect("the embedded table is valid")
    });
    let code = if language == Language::Chinese { "zh\t" } else { "en\t" };
    TABLE.lines().filter_map(|line| line.strip_prefix(code)).map(parse).collect()
}

/// Each word's share of a topic's text.
fn iter_word_frequencies<'a>(topic: &Topic<'a>) -> impl Iterator<Item = (&'a str, f32)> {
    let (total, mut before) = (topic.last().map_or(1, |&(_, sum)| sum), 0);
    topic
        .iter()
        .map(move |&(word, sum)| (word, (sum - std::mem::replace(&mut before, sum)) as f32 / total as f32))
}

/// A line has a field for each frequency: the number, and then the words that have it.
fn parse(line: &str) -> Topic<'_> {
    let (mut topic, mut sum) = (Vec::new(), 0);
    for mut field in line.split('\t').map(|field| field.split(' ')) {
        let frequency: u32 = field.next().and_then(|number| number.parse().ok()).unwrap_or(1);
        for word in field {
            sum += frequency;
            topic.push((word, sum));
        }
    }
    topic
}

/// For each word, how much more each topic uses it than all topics do, on a logarithmic scale.
fn compute_word_weights<'a>(topics: &[Topic<'a>]) -> HashMap<&'a str, Vec<(usize, f32)>> {
    let mut weights = HashMap::<_, Vec<_>>::default();
    for (index, topic) in topics.iter().enumerate() {
        iter_word_frequencies(topic)
            .for_each(|(word, frequency)| weights.entry(word).or_default().push((index, frequency)));
    }
    for frequencies in weights.values_mut() {
        let mean =
            frequencies.iter().map(|(_, frequency)| frequency).sum::<f32>() / topics.len() as f32 + 1e-6;
        frequencies.iter_mut().for_each(|(_, frequency)| *frequency = (4.0 * *frequency / mean).ln_1p());
    }
    weights
}

/// A text's nearest topic, and its number of words.
fn find_best_topic(text: &str, weights: &HashMap<&str, Vec<(usize, f32)>>, topics: usize) -> (usize, usize) {
    let text = NormalText::new(&text[..text.floor_char_boundary(10 * MAX_WORDS)]);
    let mut words = Vec::new();
    Segmenter::Jieba.for_each_word(&text, |word| words.push(word));
    words.sort_unstable();
    let mut scores = vec![0.0_f32; topics];
    for uses in words.chunk_by(|a, b| a == b) {
        for &(topic, weight) in weights.get(uses[0]).into_iter().flatten() {
            scores[topic] += weight * (uses.len() as f32).powf(0.75);
        }
    }
    ((0..topics).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0), words.len())
}
