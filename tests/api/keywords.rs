//! Keywords and topics.

use textral::Library;
use textral::keywords::{KeywordMethod, KeywordOptions, TopicError, Topics, keywords, transition_point};

fn extract_terms(library: &Library, text: &str, change: impl FnOnce(&mut KeywordOptions)) -> Vec<String> {
    let mut options = KeywordOptions::default();
    change(&mut options);
    keywords(library, text, &options).into_iter().map(|keyword| keyword.term).collect()
}

#[test]
fn each_method_ranks_by_its_own_rule() {
    let library = Library::starter();
    assert_eq!(
        extract_terms(&library, "The people, the people and a telescope in 1610: x", |_| ()),
        ["telescope", "people"]
    );

    assert_eq!([1, 6, 55].map(transition_point), [1.0, 3.0, 10.0]);
    let text =
        format!("{} {} {} aa bb cc dd ee ff", "often ".repeat(9), "middle ".repeat(3), "near ".repeat(4));
    assert_eq!(
        extract_terms(&library, &text, |options| (options.method, options.top) =
            (KeywordMethod::Transition, 2)),
        ["middle", "near"]
    );

    let text = format!("{} aa bb hub cc dd ee ff hub gg hh ii jj hub kk ll", "echo ".repeat(20));
    assert_eq!(
        extract_terms(&library, &text, |options| options.method = KeywordMethod::Cooccurrence)[0],
        "hub"
    );
    for &method in KeywordMethod::ALL {
        assert!(extract_terms(&library, "the 7", |options| options.method = method).is_empty());
        assert_eq!(extract_terms(&library, "comet", |options| options.method = method), ["comet"]);
    }
}

#[test]
fn parts_of_speech_filter_chinese_keywords() {
    let library = Library::starter();
    let chosen = |tag: &str| {
        let mut actual = extract_terms(&library, "北京的银行提高了 GDP", |options| {
            options.parts_of_speech = vec![tag.parse().unwrap()]
        });
        actual.sort();
        actual
    };
    assert_eq!(
        [chosen("n"), chosen("NS"), chosen("v")],
        [vec!["gdp", "北京", "银行"], vec!["gdp", "北京"], vec!["gdp", "提高"]]
    );
    assert!("noun".parse::<textral::text::PartOfSpeech>().is_err());
}

#[test]
fn topics_recover_the_generating_clusters_in_any_order() {
    let (mut random, tokenizer) = (fastrand::Rng::with_seed(6), Library::starter().word_tokenizer());
    let mut text = |subject: usize| {
        let word = |_| {
            format!("{}{} ", if random.bool() { ["aa", "bb", "cc"][subject] } else { "any" }, random.u8(..20))
        };
        (0..80).map(word).collect::<String>()
    };
    let mut texts: Vec<String> = (0..60).map(|index| text([0, 0, 0, 1, 1, 2][index % 6])).collect();
    texts.push("nothing shared".into());
    let actual = Topics::find(&tokenizer, &texts, 3, 0, &()).unwrap();
    for (topic, (prefix, documents)) in actual.topics.iter().zip([("aa", 30), ("bb", 20), ("cc", 10)]) {
        assert!(
            topic.documents == documents && topic.terms[..20].iter().all(|term| term.starts_with(prefix)),
            "{topic:?}"
        );
    }
    assert_eq!(actual.of_documents[54..], [Some(0), Some(0), Some(0), Some(1), Some(1), Some(2), None]);
    texts.reverse();
    assert_eq!(Topics::find(&tokenizer, &texts, 3, 0, &()).unwrap().topics, actual.topics);

    assert_eq!(Topics::find(&tokenizer, &["comet tail", "comet dust"], 9, 0, &()).unwrap().topics.len(), 1);
    assert_eq!(Topics::find(&tokenizer, &["comet tail"], 2, 0, &()), Err(TopicError::NothingShared));
    assert_eq!(Topics::find(&tokenizer, &texts, 0, 0, &()), Err(TopicError::Count(0)));
}
