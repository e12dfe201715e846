//! Libraries whose domains share their carriers.

use textral::library::{Analysis, IfExists};
use textral::matching::{area, trimmed_mean};
use textral::plot::{Against, PlotRenderer};
use textral::similarity::{Index, SearchMeasure};
use textral::{Library, Method, TrainingSet};

use crate::library::Topics;
use crate::{BREAD, build};

const DOMAINS: usize = 210;

fn format_name(topic: usize) -> String {
    format!("领域 {topic}")
}

/// Topics whose domains have the same carrier as the first one's.
fn list_shared_carrier_domains(library: &Library) -> Vec<usize> {
    let carrier = |topic| library.carrier(library.position(&format_name(topic)).unwrap());
    (0..DOMAINS).filter(|&topic| carrier(topic) == carrier(0)).collect()
}

fn build_library(topics: &mut Topics) -> (Library, TrainingSet) {
    let set = topics.set(DOMAINS, 6);
    (build(&set, Method::Carriers), set)
}

#[test]
fn verdict_has_the_minimum_area_and_survives_saving() {
    let mut topics = Topics::new(12);
    let (library, set) = build_library(&mut topics);
    let directory = tempfile::tempdir().unwrap();
    library.save(directory.path().join("lib"), &set, IfExists::Refuse).unwrap();
    let opened = Library::open(directory.path().join("lib")).unwrap();
    assert!(list_shared_carrier_domains(&library).len() > 4);
    for topic in 0..DOMAINS {
        let text = topics.generate_document(topic);
        let analysis = library.analyze(&text);
        let areas = library.domains().iter().enumerate().map(|(position, domain)| {
            let spectrum = analysis.spectrum(position).unwrap().view();
            let areas = domain.spectra().outer_iter().map(|other| area(spectrum, other)).collect();
            (trimmed_mean(areas).unwrap(), domain.name())
        });
        let (min_area, domain) = areas.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let nearest = analysis.verdict().nearest.unwrap();
        assert_eq!(
            (nearest.distance, &*nearest.domain, domain),
            (min_area, &*format_name(topic), &*format_name(topic))
        );
        assert_eq!(opened.classify(&text), analysis.verdict());
        assert!(analysis.ranking()[1].distance > min_area + 0.3);
    }
    assert!(library.lexicons().eq((0..DOMAINS).map(|position| library.lexicon(position))));
    assert_eq!(library.classify(BREAD).domain(), None);
}

#[test]
fn domains_that_share_a_carrier_are_distinguished() {
    let mut topics = Topics::new(12);
    let (library, set) = build_library(&mut topics);
    let [first, second] = *list_shared_carrier_domains(&library).first_chunk().unwrap();
    let text = topics.generate_document(first) + &topics.generate_document(second);
    let analysis = library.analyze(&text);
    let mut actual =
        analysis.mixture().unwrap().map(|part| (part.domain.to_owned(), part.share.unwrap() > 0.2));
    actual.sort();
    let mut expected = [first, second].map(|topic| (format_name(topic), true));
    expected.sort();
    assert_eq!(actual, expected);
    assert!(analysis.verdict().domain().is_some());
    let image = PlotRenderer::default().against_domains("both", &text, &analysis, Against::Top(2)).unwrap();
    assert!(expected.iter().all(|(name, _)| image.svg().contains(&format!("{name} ("))));

    let index = Index::new(library.clone(), &set, &());
    let actual =
        index.search(SearchMeasure::Spectrum).unwrap().nearest(&topics.generate_document(second), 7).unwrap();
    assert!(actual[..6].iter().all(|actual| actual.domain == Some(&format_name(second))));
    assert!(actual[6].score < actual[5].score / 2.0);
}

#[test]
fn several_labels_on_one_carrier_all_apply() {
    let mut topics = Topics::new(12);
    let (single_label_library, mut set) = build_library(&mut topics);
    for number in 0..3 * DOMAINS {
        let pair = [number % DOMAINS, (7 * number + number / DOMAINS + 1) % DOMAINS];
        let text = String::from_iter(pair.map(|topic| topics.generate_document(topic)));
        pair.iter()
            .for_each(|&topic| set.add(&format_name(topic), &format!("both {number}"), &text).unwrap());
    }
    let library = build(&set, Method::Carriers);
    for pair in list_shared_carrier_domains(&single_label_library).windows(2) {
        let text = topics.generate_document(pair[0]) + &topics.generate_document(pair[1]);
        let domains = library.analyze(&text).domains();
        assert!(
            domains.len() == 2 && pair.iter().all(|&topic| domains.contains(&&*format_name(topic))),
            "{domains:?}"
        );
    }
}

#[test]
fn batch_gives_each_text_the_analysis_that_it_has_alone() {
    for domain_count in [2, 21, 47, 48] {
        let mut topics = Topics::new(12);
        let library = build(&topics.set(domain_count, 4), Method::Carriers);
        let mut texts = Vec::from_iter((0..37).map(|index| topics.generate_document(index % domain_count)));
        (texts[3], texts[9], texts[20]) = (String::new(), BREAD.to_owned(), texts[0].clone() + &texts[1]);
        let summarize = |analysis: &Analysis| {
            format!("{:?}", (analysis.verdict(), analysis.ranking(), analysis.mixture()))
        };
        let expected = Vec::from_iter(texts.iter().map(|text| summarize(&library.analyze(text))).enumerate());
        for count in [0, 1, 3, texts.len()] {
            let actual = library.analyze_each(&texts[..count], String::as_str, |index, analysis| {
                (index, summarize(&analysis))
            });
            assert_eq!(actual, expected[..count]);
        }
    }
}
