//! Classification by word embeddings: zero-shot, few-shot and cross-lingual.

use textral::document::Document;
use textral::library::{Basis, BuildError, DescriptionError, LabelError};
use textral::text::{Language, NormalText};
use textral::{Library, Method, TrainingSet};

use crate::library::Topics;
use crate::{BREAD, FLU, FOOTBALL, RATE_CUT, build, create_sample_set};

fn classify_texts(library: &Library, texts: &[&str]) -> Vec<String> {
    library.classify_all(texts).iter().map(|verdict| verdict.domain().unwrap_or("none").to_owned()).collect()
}

fn compute_accuracy(library: &Library, texts: &[(String, String)]) -> f64 {
    let right = texts.iter().filter(|(label, text)| library.classify(text).domain() == Some(label));
    right.count() as f64 / texts.len() as f64
}

#[test]
fn names_alone_classify_in_either_language_and_reject_other_subjects() {
    let library = Library::of_domains("sport，经济, recipes").unwrap();
    assert_eq!(
        classify_texts(&library, &[FOOTBALL, RATE_CUT, BREAD, FLU]),
        ["sport", "经济", "recipes", "none"]
    );
    assert_eq!(
        classify_texts(&library, &["他在决赛中打进两球，球队夺得冠军。", "Inflation slowed growth."]),
        ["sport", "经济"]
    );
    assert!(library.basis() == Some(Basis::Simulated) && library.cross_validation().is_none());
    assert_eq!(
        classify_texts(&Library::of_domains("medicine").unwrap(), &[FLU, FOOTBALL]),
        ["medicine", "none"]
    );
}

#[test]
fn out_of_vocabulary_names_accept_only_texts_that_contain_them() {
    for names in ["Fußball, Medizin", "Fußball, Medizin, recipes", "Fußball"] {
        let library = Library::of_domains(names).unwrap();
        assert_eq!(
            classify_texts(&library, &[RATE_CUT, FLU, "Fußball"]),
            ["none", "none", "Fußball"],
            "{names}"
        );
    }
}

#[test]
fn description_adds_embeddings_and_terms_to_a_code() {
    let mut set = TrainingSet::new();
    let list = "# Our queues\r\n\r\nK1: football, Zorblax\r\nK2 = 医学：疾病和治疗\r\nk1\ttennis\r\nK3\r\n";
    assert_eq!(set.describe_lines(list), Ok(3));
    let library = build(&set, Method::Carriers);
    assert_eq!(classify_texts(&library, &[FOOTBALL, FLU, "Zorblax", "tennis"]), ["K1", "K2", "K1", "K1"]);
    assert_eq!((library.domains()[1].chinese_name(), library.position("醫學")), (Some("医学"), Ok(1)));
    assert_eq!(Vec::from_iter(library.settings().left_out.keys()), ["K3"]);

    assert_eq!(set.describe_lines("law\n: no name"), Err(DescriptionError::Name(2, LabelError::Blank)));
    assert_eq!(set.domain_sizes().len(), 3, "a list that fails adds nothing");
    assert_eq!(Library::of_domains(" , ").err(), Some(BuildError::Description(DescriptionError::Empty)));
    assert_eq!(Library::of_domains("2024").err(), Some(BuildError::NothingToLearn("2024".into())));
}

#[test]
fn monolingual_library_classifies_the_other_language() {
    let (all, mut set) = (create_sample_set(), [TrainingSet::new(), TrainingSet::new()]);
    let mut texts = [Vec::new(), Vec::new()];
    for Document { id, label, text } in &Vec::from_iter(all.documents()) {
        let language = usize::from(Language::of(&NormalText::new(text)) == Language::Chinese);
        // The domain names are opaque codes, so that only the documents carry information.
        let code = format!("K{}", label.as_ref().unwrap().as_bytes()[0]);
        set[language].add(&code, id, text).unwrap();
        texts[1 - language].push((code, text.clone()));
    }
    for (set, texts) in set.iter().zip(&texts) {
        let right = compute_accuracy(&build(set, Method::Carriers), texts);
        assert!(right > 0.8, "{right}");
    }
}

#[test]
fn one_example_suffices_with_an_uninformative_name() {
    let count_correct = |names: [&str; 3]| {
        let mut set = TrainingSet::new();
        names
            .iter()
            .zip([FOOTBALL, RATE_CUT, FLU])
            .for_each(|(name, text)| set.add(name, "id", text).unwrap());
        let (library, samples) =
            (build(&set, Method::Carriers).with_reject_rate(0.0).unwrap(), create_sample_set());
        let nearest = samples
            .documents()
            .map(|document| (library.analyze(&document.text).nearest().unwrap(), document));
        let right = nearest.filter(|(index, document)| {
            document.label.as_deref() == Some(["sports", "economy", "medicine"][*index])
        });
        right.count()
    };
    for names in [["K1", "K2", "K3"], ["2023", "2024", "2025"], ["alpha", "misc", "other"]] {
        assert!(count_correct(names) >= 22, "{names:?}");
    }
}

#[test]
fn unlabelled_documents_add_cooccurring_words() {
    let mut topics = Topics::new(30);
    let names = ["football", "medicine", "banking"];
    let mut set = TrainingSet::new();
    set.describe_lines(&names.join("\n")).unwrap();
    let new = Vec::from_iter(
        (0..60).map(|index| (names[index % 3].to_owned(), topics.generate_document(index % 3))),
    );
    assert_eq!(compute_accuracy(&build(&set, Method::Carriers), &new), 0.0);

    let hints = ["soccer", "doctor", "loan"];
    let documents = (0..120).map(|index| Document {
        id: index.to_string(),
        label: Some("ignored".into()),
        text: topics.generate_document(index % 3) + if index < 30 { hints[index % 3] } else { "" },
    });
    assert_eq!(set.add_unlabelled(documents.collect()), []);
    let library = build(&set, Method::Carriers);
    assert_eq!(
        (library.basis(), library.domains().len(), set.background_size()),
        (Some(Basis::Unlabelled), 3, 0)
    );
    assert!(compute_accuracy(&library, &new) > 0.8);
}

#[test]
fn attributions_include_embedding_only_words() {
    let library = build(&create_sample_set(), Method::Carriers);
    let text = "The goalkeeper and the quarterback met a 外科大夫.";
    assert!(
        (0..3)
            .flat_map(|index| library.lexicon(index))
            .all(|entry| !["quarterback", "外科", "大夫"].contains(&entry.term))
    );
    let reasons = library.analyze(text).explain(text);
    let weight = |word: &str| reasons.iter().find(|reason| reason.word.contains(word)).unwrap().weight;
    assert!(weight("quarterback") > 0.0 && weight("外科") < 0.0, "{reasons:?}");
}

#[test]
fn near_duplicates_and_forms_do_not_lower_the_threshold() {
    let (mut topics, mut random, mut set) =
        (Topics::new(200), fastrand::Rng::with_seed(1), TrainingSet::new());
    for topic in (0..3).cycle().take(90) {
        let text = topics.generate_document(topic);
        for _ in 0..5 {
            let mut words: Vec<&str> = text.split(' ').collect();
            (0..3).for_each(|_| _ = words.remove(random.usize(..words.len())));
            set.add(&topic.to_string(), "id", &words.join(" ")).unwrap();
        }
    }
    let new =
        Vec::from_iter((0..300).map(|index| ((index % 3).to_string(), topics.generate_document(index % 3))));
    assert!(compute_accuracy(&build(&set, Method::Carriers), &new) >= 0.9);

    let mut form = |index: usize| {
        let name: String = (0..8).map(|_| random.lowercase()).collect();
        (
            (index % 3).to_string(),
            format!("{} Name: {name} Number: {}", [FOOTBALL, FLU, BREAD][index % 3], random.u32(..)),
        )
    };
    let mut set = TrainingSet::new();
    (0..120).map(&mut form).for_each(|(label, text)| set.add(&label, "id", &text).unwrap());
    assert!(compute_accuracy(&build(&set, Method::Carriers), &Vec::from_iter((0..120).map(form))) >= 0.9);
}

#[test]
fn small_domain_is_predicted_beside_large_ones() {
    let mut topics = Topics::new(30);
    let mut set = topics.set(3, 200);
    (0..3).for_each(|_| set.add("tiny", "id", &topics.generate_document(3)).unwrap());
    let new = Vec::from_iter((0..100).map(|_| ("tiny".to_owned(), topics.generate_document(3))));
    assert!(compute_accuracy(&build(&set, Method::Carriers), &new) >= 0.8);
}

#[test]
fn discriminative_stop_word_is_learned() {
    for [yes, no] in [["It was approved.", "It was not approved."], ["设备有问题。", "设备没有问题。"]]
    {
        let mut topics = Topics::new(300);
        let mut example = |index: usize| {
            (
                (index % 2).to_string(),
                format!(
                    "{} {} {}",
                    topics.generate_document(0),
                    [yes, no][index % 2],
                    topics.generate_document(0)
                ),
            )
        };
        let mut set = TrainingSet::new();
        (0..100).map(&mut example).for_each(|(label, text)| set.add(&label, "id", &text).unwrap());
        let library = build(&set, Method::Carriers).with_reject_rate(0.0).unwrap();
        assert!(
            library.settings().stop_terms
                && compute_accuracy(&library, &Vec::from_iter((0..200).map(example))) >= 0.9,
            "{no}"
        );
    }
}

#[test]
fn other_languages_use_subwords() {
    let mut set = TrainingSet::new();
    let texts = [
        ("K1", "Der Fußballverein gewinnt das Heimspiel"),
        ("K1", "Ein Fußballtrainer verliert das Endspiel"),
        ("K2", "Eine Krankenkasse bezahlt jede Behandlung"),
        ("K2", "Im Krankenhaus behandelt man die Kinder"),
    ];
    texts.iter().for_each(|(label, text)| set.add(label, "id", text).unwrap());
    let library = build(&set, Method::Carriers).with_reject_rate(0.0).unwrap();
    assert!(library.lexicon(0).iter().any(|entry| entry.term == "fußba"), "it is not taken for English");
    assert_eq!(classify_texts(&library, &["Fußballspieler", "Krankenschwester"]), ["K1", "K2"]);
}
