//! Hyperparameter selection, validation, and the terms of short texts.

use textral::document::Document;
use textral::library::PrecisionError;
use textral::{Library, Method, TrainingSet};

use crate::library::Topics;
use crate::{BREAD, build, create_sample_set};

/// Each domain comes with its texts, which `|` separates.
fn build_from_lists(domains: &[(&str, &str)]) -> Library {
    let mut set = TrainingSet::new();
    for (domain, texts) in domains {
        texts.split('|').for_each(|text| set.add(domain, "id", text).unwrap());
    }
    build(&set, Method::Carriers)
}

fn assert_domains(library: &Library, domains: &[(&str, &str)]) {
    for (domain, texts) in domains {
        texts
            .split('|')
            .for_each(|text| assert_eq!(library.classify(text).domain(), Some(*domain), "{text}"));
    }
}

#[test]
fn one_more_example_keeps_the_verdicts_from_names() {
    let samples = Vec::from_iter(create_sample_set().documents());
    let mut set = TrainingSet::new();
    set.describe_lines("economy\nmedicine\nsports").unwrap();
    for document in [&samples[0], &samples[1], &samples[2], &samples[23], &samples[12]] {
        set.add(document.label.as_deref().unwrap(), "id", &document.text).unwrap();
        let library = build(&set, Method::Carriers);
        let correct = samples
            .iter()
            .filter(|sample| library.classify(&sample.text).domain() == sample.label.as_deref());
        assert!(correct.count() >= 23, "{}", document.id);
    }
}

#[test]
fn random_labels_with_unlabelled_documents_validate_at_chance_and_back_no_guarantee() {
    let (mut topics, mut random, mut set) =
        (Topics::new(200), fastrand::Rng::with_seed(3), TrainingSet::new());
    for index in 0..200 {
        set.add(&random.u8(..4).to_string(), "id", &topics.generate_document(index % 40)).unwrap();
    }
    let unlabelled = (0..600).map(|index| Document {
        id: format!("unlabelled {index}"),
        label: None,
        text: topics.generate_document(index % 40),
    });
    assert_eq!(set.add_unlabelled(unlabelled.collect()), []);
    let library = build(&set, Method::Carriers);
    let [lower, upper] = library.cross_validation().unwrap().figures().accuracy_interval.unwrap();
    assert!(lower < 0.25 && 0.25 < upper && upper - lower < 0.15, "{lower} to {upper}");
    assert!(matches!(
        library.with_precision(0.9),
        Err(PrecisionError::OutOfReach { missing_label_count: 200.., .. })
    ));
}

#[test]
fn unrelated_keywords_select_a_lower_embedding_weight() {
    let (list, mut random) =
        (std::fs::read_to_string("spectra/domains.txt").unwrap(), fastrand::Rng::with_seed(6));
    let words =
        list.split(' ').filter(|word| word.len() > 4 && word.bytes().all(|byte| byte.is_ascii_lowercase()));
    let mut words = Vec::from_iter(std::collections::BTreeSet::from_iter(words));
    random.shuffle(&mut words);
    let mut generate_text = |domain: usize| {
        let keywords = random.choose_multiple(words[6 * domain..][..6].iter().copied(), 3);
        let mut text = [keywords, random.choose_multiple(words[200..500].iter().copied(), 10)].concat();
        random.shuffle(&mut text);
        (format!("K{domain}"), text.join(" "))
    };
    let mut set = TrainingSet::new();
    (0..20)
        .cycle()
        .take(100)
        .map(&mut generate_text)
        .for_each(|(label, text)| set.add(&label, "id", &text).unwrap());
    let library = build(&set, Method::Carriers);
    let get_embedding_weight =
        |library: &Library| library.settings().hyperparameters.unwrap().embedding_weight;
    assert!(
        get_embedding_weight(&library) < get_embedding_weight(&build(&create_sample_set(), Method::Carriers))
    );
    let texts = (0..20).cycle().take(200).map(generate_text);
    assert!(texts.filter(|(label, text)| library.classify(text).domain() == Some(label)).count() >= 180);
}

#[test]
fn common_domain_gets_the_ambiguous_texts() {
    let (mut topics, mut set) = (Topics::new(300), TrainingSet::new());
    for index in 0..200 {
        set.add(if index % 8 == 0 { "K1" } else { "K2" }, "id", &topics.generate_document(0)).unwrap();
    }
    let library = build(&set, Method::Carriers);
    let common_count =
        (0..200).filter(|_| library.analyze(&topics.generate_document(0)).nearest() == Some(1)).count();
    assert!(common_count > 180, "{common_count}");
}

#[test]
fn corrected_text_gets_its_label_against_similar_examples() {
    let mut topics = Topics::new(150);
    let set = topics.set(4, 12);
    for (topic, label) in [(0, "领域 1"), (1, "领域 2"), (2, "K7")] {
        let (mut set, text) = (set.clone(), topics.generate_document(topic));
        set.add(label, "corrected", &text).unwrap();
        assert_eq!(build(&set, Method::Carriers).classify(&text).domain(), Some(label));
    }
}

#[test]
fn forms_accept_a_surname_that_no_example_has() {
    let mut random = fastrand::Rng::with_seed(4);
    let options = Vec::from_iter(
        "north south east west early late urgent routine annual weekly large small".split(' '),
    );
    let mut fill_form = |index: usize| {
        let title = ["Leave request", "Expense claim", "Equipment order"][index % 3];
        format!("{title}. Options: {}", random.choose_multiple(options.iter().copied(), 6).join(", "))
    };
    let mut set = TrainingSet::new();
    (0..120).for_each(|index| set.add(&format!("K{}", index % 3), "id", &fill_form(index)).unwrap());
    let library = build(&set, Method::Carriers);
    for index in 0..30 {
        assert_domains(&library, &[(&format!("K{}", index % 3), &format!("Okonkwo. {}", fill_form(index)))]);
    }
}

#[test]
fn sentiment_spam_and_abbreviations_work_from_their_names() {
    for [positive, negative] in [["positive", "negative"], ["好评", "差评"]] {
        let library = Library::of_domains(&format!("{positive}, {negative}")).unwrap();
        assert_domains(
            &library,
            &[
                (positive, "Lovely staff and a tasty meal|味道很棒，下次还来|🥰|👍🏿"),
                (negative, "A dreadful, dirty room|难吃，送得太慢了|😠"),
            ],
        );
        assert!(library.classify(BREAD).domain().is_some(), "a sentiment applies to any text");
    }
    let spam = ("Spam", "You have won a voucher, call now to collect it|恭喜您获得大奖，点击领取");
    assert_domains(
        &Library::of_domains("Spam, not spam").unwrap(),
        &[spam, ("not spam", "Are you coming home for lunch?|晚上一起去吃饭吗")],
    );
    assert_domains(
        &Library::of_domains("IT, HR").unwrap(),
        &[("IT", "My keyboard and router are dead"), ("HR", "How do I apply for a promotion?")],
    );
}

#[test]
fn stop_words_and_negations_decide_short_texts() {
    let library = build_from_lists(&[
        ("K1", "it works|it is working|the door opens|it is not broken|the lock is not stuck|it never fails"),
        (
            "K2",
            "it is broken|the lock is stuck|it fails|it is not working|the door never opens|it no longer works",
        ),
        ("K3", "who is it|who are they|who was that|who is he"),
    ]);
    assert_domains(
        &library,
        &[("K1", "the door isn't really stuck"), ("K2", "the lock isn't even working"), ("K3", "who is she")],
    );
}

#[test]
fn dotted_abbreviations_and_code_prefixes_match_their_examples() {
    let library = build_from_lists(&[
        ("K1", "UN talks resume|UN budget grows|aid from the UN"),
        ("K2", "U.S. talks end|U.S. budget falls|aid from the U.S."),
    ]);
    assert_domains(&library, &[("K1", "U.N. election"), ("K2", "US election")]);

    let (mut random, mut set) = (fastrand::Rng::with_seed(5), TrainingSet::new());
    let prefixes = ["QX", "ZRT", "KPLM", "W"];
    for prefix in prefixes.repeat(5) {
        set.add(&format!("{prefix}1"), "id", &format!("{prefix}{:05}", random.u32(..100_000))).unwrap();
    }
    let library = build(&set, Method::Carriers);
    prefixes
        .iter()
        .for_each(|prefix| assert_domains(&library, &[(&format!("{prefix}1"), &format!("{prefix}00042"))]));
}

#[test]
fn misspelt_word_is_classified_and_explained_as_the_known_one() {
    let library = build_from_lists(&[
        ("K1", "send the invoice again|a wrong amount was billed|when is the refund paid"),
        ("K2", "the courier never came|my parcel is damaged|the delivery is late"),
    ]);
    assert_domains(&library, &[("K1", "invoise|refnud"), ("K2", "couriier|parcle")]);
    let get_weight = |text| library.analyze(text).explain(text)[0].weight;
    assert!(get_weight("refnud") > 0.7 * get_weight("refund"));
    assert_eq!(library.classify("qzxvk").domain(), None);
}
