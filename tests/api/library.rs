use textral::library::{BuildError, MAX_DOMAINS};
use textral::matching::{area, trimmed_mean};
use textral::text::TermKind;
use textral::{BuildOptions, Library, Method, TrainingSet};

use crate::{BREAD, FLU, FOOTBALL, RATE_CUT, build, create_sample_set};

/// Synthetic documents. Each topic has `topic_word_count` exclusive words, and all share 200 more.
pub struct Topics {
    random: fastrand::Rng,
    topic_word_count: usize,
}

impl Topics {
    pub fn new(topic_word_count: usize) -> Self {
        Self { random: fastrand::Rng::with_seed(7), topic_word_count }
    }

    pub fn generate_document(&mut self, topic: usize) -> String {
        let word = |_| match self.random.bool() {
            true => format!("topic{topic}word{} ", self.random.usize(..self.topic_word_count)),
            false => format!("common{} ", self.random.usize(..200)),
        };
        (0..40).map(word).collect()
    }

    pub fn set(&mut self, domains: usize, documents: usize) -> TrainingSet {
        let mut set = TrainingSet::new();
        for index in 0..domains * documents {
            let topic = index % domains;
            set.add(&format!("领域 {topic}"), &index.to_string(), &self.generate_document(topic)).unwrap();
        }
        set
    }
}

fn create_set(documents: &[(&str, &str)]) -> TrainingSet {
    let mut set = TrainingSet::new();
    documents.iter().for_each(|(domain, text)| set.add(domain, "id", text).unwrap());
    set
}

fn get_build_error(set: &TrainingSet) -> BuildError {
    Library::build(set, &BuildOptions::default()).err().unwrap()
}

#[test]
fn new_documents_get_their_domain_or_none() {
    let library = build(&create_sample_set(), Method::Carriers);
    let verdicts = library.classify_all(&[FOOTBALL, RATE_CUT, FLU, BREAD]);
    let domains: Vec<_> = verdicts.iter().map(|verdict| verdict.domain()).collect();
    assert_eq!(domains, [Some("sports"), Some("economy"), Some("medicine"), None]);
    assert!(verdicts[3].nearest.is_some(), "the threshold rejects the recipe, not a lack of known terms");
}

#[test]
fn few_known_words_do_not_accept_an_out_of_domain_text() {
    let library = build(&create_sample_set(), Method::Carriers);
    let french = "Le petit village au bord du lac accueille chaque été un marché où les habitants vendent \
                  fromages, confitures et fleurs, juste derrière le club près de la vieille église romane.";
    let verdict = library.classify(french);
    assert_eq!((verdict.domain(), verdict.nearest.is_some()), (None, true));
}

#[test]
fn document_with_no_known_term_has_no_nearest_domain() {
    for method in [Method::Carriers, Method::Paper] {
        let library = build(&create_sample_set(), method);
        for text in ["", " \n", "?!。", "zyzzyva qwerty"] {
            assert_eq!(library.classify(text).nearest, None, "{method}: {text:?}");
        }
        assert_eq!(library.classify("the of and").domain(), None, "{method}");
    }
}

#[test]
fn verdict_is_the_trimmed_mean_of_the_areas_under_both_methods() {
    for method in [Method::Carriers, Method::Paper] {
        let library = build(&create_sample_set(), method);
        let analysis = library.analyze(FLU);
        let distances = library.domains().iter().enumerate().filter_map(|(position, domain)| {
            let spectrum = analysis.spectrum(position)?;
            let areas = domain.spectra().outer_iter().map(|other| area(spectrum.view(), other)).collect();
            Some((trimmed_mean(areas)?, domain.name(), domain.threshold()))
        });
        let nearest = analysis.verdict().nearest.unwrap();
        let expected = distances.min_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(Some((nearest.distance, nearest.domain.as_str(), nearest.threshold)), expected);
    }
}

#[test]
fn verdict_is_invariant_to_script_width_case_and_wrapping() {
    let library = build(&create_sample_set(), Method::Carriers);
    let plain = library.classify("央行降低利率,经济增长 inflation");
    assert_eq!(plain.domain(), Some("economy"));
    assert_eq!(library.classify("央行降低利\r\n率，經濟增長　ＩＮＦＬＡＴＩＯＮ"), plain);
}

#[test]
fn tfidf_and_entropy_follow_their_definitions() {
    let apples = [("a", "apple apple pear"), ("a", "apple plum"), ("a", "apple fig")];
    let set = create_set(&[apples, [("b", "iron plum"), ("b", "iron zinc"), ("b", "iron tin")]].concat());
    let idf = |documents: f32| (6.0 / documents + 0.01).ln();
    for method in [Method::Carriers, Method::Paper] {
        let library = build(&set, method);
        let lexicon = library.lexicon(0);
        let entry =
            |term| lexicon.iter().find(|entry| entry.term == term && entry.kind == TermKind::Word).unwrap();
        let ratio = entry("apple").tfidf / entry("pear").tfidf;
        assert!((ratio - 4.0 * idf(3.0) / idf(1.0)).abs() < 1e-5, "{method}: {ratio}");
        let squares: f32 = lexicon.iter().map(|entry| entry.tfidf.powi(2)).sum();
        // `carriers` lists only the terms that have a weight.
        let minimum = if method == Method::Paper { 0.999 } else { 0.8 };
        assert!((minimum..1.001).contains(&squares), "{method}: {squares}");
        assert!((entry("apple").entropy - 1.5 * 2.0_f32.ln()).abs() < 1e-6);
        assert_eq!(entry("pear").entropy, if method == Method::Paper { 0.1 } else { 0.0 });
    }
}

#[test]
fn lexicon_omits_singleton_pairs() {
    let secret = "hidden plans red fox";
    let a = [("a", secret), ("a", secret), ("a", "red fox runs"), ("a", "fox den")];
    let b = [("b", secret), ("b", "blue whale"), ("b", "a blue whale sings loud songs")];
    let library = build(&create_set(&[&a[..], &b].concat()), Method::Carriers);
    let pairs =
        (0..2).flat_map(|domain| library.lexicon(domain)).filter(|entry| entry.kind == TermKind::WordPair);
    let pairs: std::collections::BTreeSet<_> = pairs.map(|entry| entry.term).collect();
    assert_eq!(Vec::from_iter(pairs), ["blue whale", "red fox"]);
}

#[test]
fn short_chinese_texts_get_character_terms() {
    let stocks = [("股票", "股市大涨"), ("股票", "股市下跌"), ("股票", "新股上市")];
    let football = [("足球", "球队夺冠"), ("足球", "球队输球"), ("足球", "球员转会")];
    let library = build(&create_set(&[stocks, football].concat()), Method::Carriers);
    assert_eq!(library.classify("球迷看球").nearest.unwrap().domain, "足球");
    assert!(library.settings().analyzer.characters);
    assert!(!build(&create_sample_set(), Method::Carriers).settings().analyzer.characters);
}

#[test]
fn single_domain_is_trained_against_a_background() {
    let mut topics = Topics::new(30);
    let mut set = topics.set(1, 40);
    let russian = create_set(&[("a", "один кот"), ("a", "два кота"), ("a", "три кота")]);
    assert_eq!(get_build_error(&russian), BuildError::LoneDomain("a".into()));
    let in_domain: Vec<_> = (0..20).map(|_| topics.generate_document(0)).collect();
    let accepted = |library: &Library, texts: &[String]| {
        library.classify_all(texts).iter().filter(|verdict| verdict.domain() == Some("领域 0")).count()
    };
    assert!(accepted(&build(&set, Method::Paper), &in_domain) >= 16);

    (0..60).for_each(|index| set.add_background("id", &topics.generate_document(1 + index % 3)).unwrap());
    let library = build(&set, Method::Carriers);
    assert_eq!(library.domains().len(), 1);
    assert!(accepted(&library, &in_domain) >= 16);
    assert_eq!(accepted(&library, &[topics.generate_document(1), topics.generate_document(9)]), 0);
}

#[test]
fn in_domain_document_is_not_used_as_background() {
    let mut set = create_set(&[("a", "one apple"), ("a", "two apples"), ("a", "three pears")]);
    ["One  APPLE", "iron", "zinc"].iter().for_each(|text| set.add_background("id", text).unwrap());
    assert_eq!(build(&set, Method::Carriers).settings().background_documents, 2);
}

#[test]
fn many_small_domains_are_all_predicted() {
    let mut topics = Topics::new(10);
    let library = build(&topics.set(120, 3), Method::Carriers);
    let new: Vec<_> = (0..120).map(|topic| topics.generate_document(topic)).collect();
    for (topic, verdict) in library.classify_all(&new).into_iter().enumerate() {
        assert_eq!(verdict.nearest.unwrap().domain, format!("领域 {topic}"));
    }
}

#[test]
fn documents_with_disjoint_terms_build_a_library() {
    let set =
        create_set(&[("a", "ant"), ("a", "bee"), ("a", "wasp"), ("b", "oak"), ("b", "elm"), ("b", "ash")]);
    assert_eq!(build(&set, Method::Carriers).classify("elm, oak").domain(), Some("b"));
}

#[test]
fn build_errors_and_omitted_domains_are_reported() {
    let mut set = create_sample_set();
    for (domain, text) in
        [("法律", "law"), ("copies", "same text"), ("copies", "Same\ntext"), ("copies", "other")]
    {
        set.add(domain, "id", text).unwrap();
    }
    let list_omitted =
        |set: &TrainingSet, method| Vec::from_iter(build(set, method).settings().left_out.clone());
    assert_eq!(list_omitted(&set, Method::Paper), [("copies".into(), 3), ("法律".into(), 1)]);
    assert_eq!(list_omitted(&set, Method::Carriers), []);
    let paper = BuildOptions { method: Method::Paper, ..BuildOptions::default() };
    let error = Library::build(&create_set(&[("a", "ant")]), &paper).err();
    assert_eq!(error, Some(BuildError::SmallDomains(vec![("a".into(), 1)])));

    let (mut set, stop_word_texts) =
        (create_sample_set(), ["the", "of it", "and so"].map(|text| ("K9", text)));
    stop_word_texts.iter().for_each(|(domain, text)| set.add(domain, "id", text).unwrap());
    assert_eq!(list_omitted(&set, Method::Paper), [("K9".into(), 3)]);
    assert_eq!(
        Library::build(&create_set(&stop_word_texts), &paper).err(),
        Some(BuildError::NothingToLearn("K9".into()))
    );
    assert_eq!(get_build_error(&TrainingSet::new()), BuildError::NoDomains);
    assert_eq!(
        get_build_error(&Topics::new(5).set(MAX_DOMAINS + 1, 1)),
        BuildError::TooManyDomains(MAX_DOMAINS + 1)
    );
}

#[test]
fn small_library_rejects_its_only_background_document() {
    let mut topics = Topics::new(150);
    let set = topics.set(8, 8);
    for topic in 0..8 {
        let (mut set, text) = (set.clone(), topics.generate_document(topic));
        set.add_background("corrected", &text).unwrap();
        assert_eq!(build(&set, Method::Carriers).classify(&text).domain(), None);
    }
}
