//! Rejection, calibration, mixtures and attributions.

use textral::matching::Reliability;
use textral::text::Language;
use textral::{BuildOptions, Library, Method, TrainingSet};

use crate::library::Topics;
use crate::{BREAD, FLU, FOOTBALL, RATE_CUT, build, create_sample_set};

/// Generates a text in which `fraction` of the words, at random, belong to the topic.
fn generate_noisy_text(random: &mut fastrand::Rng, topic: usize, word_count: usize, fraction: f32) -> String {
    let word = |_| match random.f32() {
        chance if chance < fraction => format!("topic{topic}word{} ", random.usize(..40)),
        chance if chance < fraction + 0.1 => format!("topic{}word{} ", random.usize(..4), random.usize(..40)),
        _ => format!("common{} ", random.usize(..500)),
    };
    (0..word_count).map(word).collect()
}

fn build_noisy_library(random: &mut fastrand::Rng, word_count: usize, fractions: [f32; 4]) -> Library {
    let mut set = TrainingSet::new();
    for topic in (0..4).cycle().take(600) {
        set.add(&topic.to_string(), "id", &generate_noisy_text(random, topic, word_count, fractions[topic]))
            .unwrap();
    }
    build(&set, Method::Carriers)
}

fn compute_rejection_rate(library: &Library, texts: impl Iterator<Item = String>) -> f64 {
    let verdicts = library.classify_all(&Vec::from_iter(texts));
    verdicts.iter().filter(|verdict| verdict.domain().is_none()).count() as f64 / verdicts.len() as f64
}

#[test]
fn insufficient_evidence_is_rejected_unless_reject_rate_is_zero() {
    let texts = [
        "year",
        "YEAR YEAR YEAR YEAR YEAR YEAR",
        "本周",
        "Le coach a été félicité après la séance, et les élèves ont quitté le club à côté de l'église.",
        "日本の経済は今年、輸出の増加によって緩やかに回復しています。企業の投資も増えています。",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor team incididunt ut labore.",
        &format!("team goal league\n{}", "12 7 30 4.5 1990 88\n".repeat(20)),
    ];
    let library = build(&create_sample_set(), Method::Carriers);
    texts.iter().for_each(|text| assert_eq!(library.classify(text).domain(), None, "{text}"));
    let [single_word, full_text] =
        [texts[6], FOOTBALL].map(|text| library.analyze(text).confidence().unwrap());
    assert!(single_word < 0.5 && full_text > 0.9, "{single_word} and {full_text}");

    let library = library.with_reject_rate(0.0).unwrap();
    assert!(texts.iter().all(|text| library.classify(text).domain().is_some()));
    assert_eq!(
        (library.classify("goal").domain(), library.classify("利率").domain()),
        (Some("sports"), Some("economy"))
    );
}

#[test]
fn short_texts_and_noisy_domains_keep_the_reject_rate() {
    let mut random = fastrand::Rng::with_seed(1);
    let library = build_noisy_library(&mut random, 300, [0.2; 4]);
    // Full texts are all far under the minimum threshold.
    for (word_count, expected) in [(300, 0.0..0.1), (45, 0.01..0.1)] {
        let fraction = compute_rejection_rate(
            &library,
            (0..400).map(|index| generate_noisy_text(&mut random, index % 4, word_count, 0.2)),
        );
        assert!(expected.contains(&fraction), "{fraction} at {word_count} words");
    }
    let library = build_noisy_library(&mut random, 100, [0.4, 0.4, 0.4, 0.12]);
    let fraction =
        compute_rejection_rate(&library, (0..400).map(|_| generate_noisy_text(&mut random, 3, 100, 0.12)));
    assert!(fraction < 0.13, "{fraction}, where one threshold for all would give 0.2");
}

#[test]
fn rejection_rate_approximates_reject_rate() {
    let mut random = fastrand::Rng::with_seed(3);
    let library = build_noisy_library(&mut random, 60, [0.2; 4]);
    let texts = Vec::from_iter((0..600).map(|index| generate_noisy_text(&mut random, index % 4, 60, 0.2)));
    for (reject_rate, expected) in [(0.0, 0.0..1e-9), (0.05, 0.016..0.085), (0.3, 0.18..0.39)] {
        let library = library.clone().with_reject_rate(reject_rate).unwrap();
        let actual = compute_rejection_rate(&library, texts.iter().cloned());
        assert!(expected.contains(&actual), "{actual} at {reject_rate}");
    }
}

#[test]
fn confidence_is_calibrated() {
    let mut random = fastrand::Rng::with_seed(2);
    let library = build_noisy_library(&mut random, 30, [0.1; 4]);
    let (mut reliability, mut right) = (Reliability::default(), 0);
    for topic in (0..4).cycle().take(2000) {
        let analysis = library.analyze(&generate_noisy_text(&mut random, topic, 30, 0.1));
        reliability.record(analysis.confidence().unwrap(), analysis.nearest() == Some(topic));
        right += usize::from(analysis.nearest() == Some(topic));
    }
    assert!((800..1700).contains(&right), "the task must be hard enough to tell: {right}");
    assert!(reliability.calibration_error().unwrap() < 0.06, "{reliability:?}");
}

#[test]
fn another_reject_rate_needs_no_rebuild() {
    let set = Topics::new(30).set(3, 60);
    let texts = Vec::from_iter((0..30).map(|topic| Topics::new(20 + topic).generate_document(topic % 4)));
    for method in [Method::Carriers, Method::Paper] {
        for reject_rate in [0.0, 0.3, 0.9] {
            let built = Library::build(&set, &BuildOptions { method, reject_rate }).unwrap();
            let changed = build(&set, method).with_reject_rate(reject_rate).unwrap();
            assert_eq!(
                (changed.domains(), changed.classify_all(&texts)),
                (built.domains(), built.classify_all(&texts))
            );
        }
    }
}

/// The sample documents for which `keep` holds, by their label and language.
fn filter_sample_set(keep: impl Fn(&str, Language) -> bool) -> TrainingSet {
    let mut set = TrainingSet::new();
    for document in create_sample_set().documents() {
        let label = document.label.as_deref().unwrap();
        if keep(label, Language::of(&textral::text::NormalText::new(&document.text))) {
            set.add(label, &document.id, &document.text).unwrap();
        }
    }
    set
}

#[test]
fn language_alone_does_not_select_a_domain() {
    let set = filter_sample_set(|label, language| label == "sports" || language == Language::Chinese);
    let library = build(&set, Method::Carriers);
    assert_eq!(library.domains()[0].languages().keys().collect::<Vec<_>>(), [&Language::Chinese]);
    let verdicts = library.classify_all(&[FOOTBALL, RATE_CUT, FLU, BREAD]);
    assert_eq!(
        Vec::from_iter(verdicts.iter().map(|verdict| verdict.domain())),
        [Some("sports"), Some("economy"), Some("medicine"), None]
    );
    let english = filter_sample_set(|label, language| label != "sports" && language == Language::English);
    assert_eq!(english.documents().len(), 8);
    for document in english.documents() {
        assert!(
            [None, document.label.as_deref()].contains(&library.classify(&document.text).domain()),
            "{}",
            document.id
        );
    }
}

#[test]
fn single_domain_needs_no_background_in_chinese_or_english() {
    let library = build(&filter_sample_set(|label, _| label == "economy"), Method::Carriers);
    assert!(library.settings().general_texts > 0 && library.settings().background_documents == 0);
    assert_eq!(library.classify(RATE_CUT).domain(), Some("economy"));
    let other_domains = filter_sample_set(|label, _| label != "economy");
    assert!(
        compute_rejection_rate(&library, other_domains.documents().map(|document| document.text.clone()))
            > 0.8
    );
}

#[test]
fn document_about_two_domains_is_reported_as_both() {
    let mut topics = Topics::new(30);
    let library = build(&topics.set(4, 60), Method::Carriers);
    let text = [0, 0, 2, 2].map(|topic| topics.generate_document(topic)).join("\n");
    let analysis = library.analyze(&text);
    let mixture = analysis.mixture().unwrap();
    assert_eq!(library.analyze(&text.replace(' ', "  \r\n")).mixture().as_ref(), Some(&mixture));
    let mut names = mixture.each_ref().map(|part| part.domain);
    assert_eq!(analysis.verdict().domain(), Some(names[0]));
    names.sort_unstable();
    assert_eq!(names, ["领域 0", "领域 2"]);
    assert!(mixture.iter().all(|part| (0.2..0.8).contains(&part.share.unwrap())), "{mixture:?}");
    for topic in [1, 9] {
        assert_eq!(
            library.analyze(&[topic; 4].map(|topic| topics.generate_document(topic)).join("\n")).mixture(),
            None
        );
    }
}

#[test]
fn removing_top_attributed_words_changes_the_verdict() {
    let library = build(&create_sample_set(), Method::Carriers);
    for text in [FOOTBALL, RATE_CUT, FLU]
        .map(|text| format!("{text} {}", if text == FLU { "The coach." } else { "The doctor." }))
    {
        let analysis = library.analyze(&text);
        let (reasons, position) = (analysis.explain(&text), analysis.nearest().unwrap());
        assert!(
            reasons.len() > 5 && reasons.iter().all(|reason| reason.word == &text[reason.spans[0].clone()])
        );
        let without = |word_range: std::ops::Range<usize>| {
            let mut remaining = text.clone();
            for span in reasons[word_range].iter().flat_map(|reason| &reason.spans) {
                remaining.replace_range(span.clone(), &".".repeat(span.len()));
            }
            library.analyze(&remaining)
        };
        let distance = |word_count| without(word_count).against(position).unwrap().distance;
        let last = reasons.len() - 1;
        assert!(reasons[last].weight < 0.0 && distance(last..last + 1) < distance(0..0), "{reasons:?}");
        assert!(distance(0..0) < distance(0..1) && distance(0..1) < distance(0..3), "{reasons:?}");
        let supporting = reasons.iter().filter(|reason| reason.weight > 0.0).count().min(10);
        assert_ne!(without(0..supporting).verdict().domain(), analysis.verdict().domain(), "{reasons:?}");
    }
}

#[test]
fn mislabelled_document_is_found() {
    let mut topics = Topics::new(30);
    let mut set = topics.set(3, 40);
    set.add("领域 0", "stray", &topics.generate_document(1)).unwrap();
    let library = build(&set, Method::Carriers);
    let issues =
        Vec::from_iter(library.suspects().iter().map(|issue| (issue.id.as_str(), issue.nearest.as_str())));
    assert_eq!(issues, [("stray", "领域 1")]);
    assert_eq!(library.cross_validation().unwrap().figures().accuracy, Some(120.0 / 121.0));
}

#[test]
fn documented_example_matches_the_program() {
    let text = "The striker scored twice, and the goalkeeper saved a penalty to win the derby.";
    let issues = build(&create_sample_set(), Method::Carriers).classify(text).nearest.unwrap();
    let row = format!("| {} | {:.2} | {:.2} |", issues.domain, issues.distance, issues.threshold);
    let manual = std::fs::read_to_string("docs/method.md").unwrap();
    assert!(manual.contains(text) && manual.contains(&row), "{row}");
}
