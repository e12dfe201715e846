//! Scores a training example from its counts, for the many fits whose weights are never compiled into rows.

use crate::embedding::dot;
use crate::lexicon::{Evidence, TermCounts, Weights, sum_embeddings};
use crate::model::ScoringParams;
use crate::predict::Normalization;
use crate::signal::Amplitudes;

/// The amplitudes of each of `class_count` classes. `None` if the text has no known term.
pub(super) fn compute_amplitudes(
    weights: &Weights,
    scoring: &ScoringParams,
    class_count: usize,
    counts: &TermCounts,
) -> Option<Vec<Amplitudes>> {
    let (boost, mut amplitudes) = (scoring.signal.position_boost, vec![Amplitudes::default(); class_count]);
    let sum = sum_embeddings(&counts.embeddings, boost);
    let mut evidence = Evidence {
        embedding_squares: dot(&sum, &sum),
        unknown_mass: counts.unknown_mass * weights.unknown_idf.powi(2),
        word_count: counts.word_count,
        embedded_word_counts: counts.embedded_word_counts,
        ..Evidence::default()
    };
    for count in &counts.terms {
        let info = weights.rows[count.term as usize];
        let value = count.log_frequency() * boost.get_factor(count.first) * info.scale;
        let mass = if info.is_known() { &mut evidence.known_mass } else { &mut evidence.unknown_mass };
        *mass += (count.log_frequency() * info.idf).powi(2);
        evidence.term_squares += value * value;
        for entry in weights.get_class_weights([info.start, info.end]) {
            amplitudes.as_flattened_mut()[usize::from(entry.slot)] += value * entry.weight;
        }
    }
    let normalization = Normalization::new(&evidence, scoring)?;
    amplitudes.as_flattened_mut().iter_mut().for_each(|sum| *sum *= normalization.term_factor);
    normalization.add_embedding_scores(&sum, &weights.embeddings, &mut amplitudes);
    Some(amplitudes)
}

#[cfg(test)]
mod tests {
    use textral_common::Document;

    use super::*;
    use crate::dataset::TrainingSet;
    use crate::lexicon::KeyCounts;
    use crate::model::Model;
    use crate::predict::Prediction;
    use crate::text::NormalText;
    use crate::train::{BuildOptions, train};

    /// No two share a stem or a subword, whose values the rows would add and the counts would merge.
    const WORDS: [&str; 16] = [
        "bank",
        "goal",
        "the",
        "not",
        "u.k",
        "1999",
        "doctor's",
        "zyxwq",
        "flu",
        "music",
        "of",
        "👍",
        "银行",
        "足球比赛",
        "没有",
        "é",
    ];

    fn train_model(random: &mut fastrand::Rng, domain_count: usize, word_count: usize) -> Model {
        let documents = (0..6 * domain_count).map(|index| Document {
            id: index.to_string(),
            label: Some(format!("K{}", index % domain_count)),
            text: Vec::from_iter((0..word_count).map(|_| WORDS[random.usize(2..WORDS.len())])).join(" "),
        });
        let mut set = TrainingSet::new();
        let _skipped = set.add_all(Vec::from_iter(documents));
        train(&set, &BuildOptions::default(), &()).unwrap()
    }

    #[test]
    fn compiled_rows_give_the_scores_of_the_lexicon() {
        let mut random = fastrand::Rng::with_seed(3);
        for (domain_count, word_count) in [(2, 4), (3, 150), (30, 5), (60, 80)] {
            let model = train_model(&mut random, domain_count, word_count);
            for _ in 0..100 {
                let mut words = WORDS;
                random.shuffle(&mut words);
                let text = NormalText::new(&words[..random.usize(1..=WORDS.len())].join(" "));
                let keys = KeyCounts::new(&model.extractor, &text, |_| ());
                let ids = (0..)
                    .zip(&keys.terms)
                    .filter_map(|(index, term)| Some((index, model.lexicon.vocabulary.find(term.key)?)));
                let counts = TermCounts::from_keys(&keys, &Vec::from_iter(ids)).with_embeddings(
                    &model.extractor,
                    &text,
                    &keys,
                    |_| (),
                );
                let expected =
                    compute_amplitudes(&model.lexicon.weights, &model.scoring, domain_count + 1, &counts);
                let actual = model.create_scorer().compute_class_scores(&text);
                assert_eq!(actual.is_some(), expected.is_some());
                for (class, bands) in expected.into_iter().flatten().enumerate() {
                    let error = actual.as_ref().unwrap().get_score(class) - bands.iter().sum::<f32>();
                    assert!(error.abs() < 0.02, "{text:?}: {error} in class {class} of {domain_count}");
                }
            }
        }
    }

    /// The store does not validate rows, beyond their checksum.
    #[test]
    fn damaged_rows_cause_no_panic() {
        let mut random = fastrand::Rng::with_seed(4);
        for domain_count in [2, 5, 60] {
            let (mut model, text) = (train_model(&mut random, domain_count, 8), WORDS.join(" ").repeat(8));
            let (original, mut changed_count) = (model.table.clone(), 0);
            let expected = Prediction::from_texts(&model, [&*text], None).next().unwrap().verdict();
            for _ in 0..100 {
                let mut table = (*original).clone();
                let length = table.rows.len();
                (0..random.usize(..length / 8))
                    .for_each(|_| table.rows[random.usize(..length)] = random.u8(..));
                table.rows.truncate(random.usize(..2 * length));
                model.table = table.into();
                let prediction = Prediction::from_texts(&model, [&*text], None).next().unwrap();
                drop((prediction.explain(&text), prediction.ranking()));
                changed_count += usize::from(prediction.verdict() != expected);
            }
            assert!(changed_count > 50);
        }
    }
}
