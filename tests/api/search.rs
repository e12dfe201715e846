//! Searching a library's documents.

use std::collections::HashSet;

use tempfile::TempDir;
use textral::library::{Revision, StoreErrorKind};
use textral::similarity::{
    Centroids, CompareOptions, Comparison, Inapplicable, Index, Measure, SearchMeasure, Synonyms,
    WordVectors, near_duplicates,
};
use textral::{IfExists, Library, Method, TrainingSet};

use crate::{BREAD, FLU, FOOTBALL, RATE_CUT, build, create_sample_set};

fn build_index(set: &TrainingSet, method: Method) -> Index {
    Index::new(build(set, method), set, &())
}

fn dump_search_results(index: &Index) -> String {
    let neighbours =
        SearchMeasure::ALL.iter().map(|&measure| index.search(measure).unwrap().nearest(FLU, 99).unwrap());
    format!("{:?}", Vec::from_iter(neighbours))
}

#[test]
fn every_measure_finds_a_document_itself_and_then_its_domain() {
    let set = create_sample_set();
    let index = build_index(&set, Method::Carriers);
    for &measure in SearchMeasure::ALL {
        let search = index.search(measure).unwrap();
        for document in set.documents() {
            let neighbours = search.nearest(&document.text, 5).unwrap();
            let self_match = neighbours.iter().find(|neighbours| neighbours.id == document.id).unwrap();
            assert!(
                self_match.score > 0.9999 && neighbours.is_sorted_by(|a, b| a.score >= b.score),
                "{measure}"
            );
        }
        for (text, domain) in [(FOOTBALL, "sports"), (RATE_CUT, "economy"), (FLU, "medicine")] {
            let neighbours = search.nearest(text, 2).unwrap();
            assert_eq!(
                Vec::from_iter(neighbours.iter().map(|neighbours| neighbours.domain)),
                [Some(domain); 2],
                "{measure}"
            );
        }
        let expected = if measure == SearchMeasure::Spectrum {
            Err(Inapplicable::NoDomain("the text"))
        } else {
            Ok(vec![])
        };
        assert_eq!([search.nearest("zorba", 5), search.nearest("", 5)], [expected.clone(), expected]);
    }
    assert!(build_index(&set, Method::Paper).search(SearchMeasure::Spectrum).is_err());
}

#[test]
fn search_and_a_comparison_agree() {
    let set = create_sample_set();
    let (index, mut options) = (build_index(&set, Method::Carriers), CompareOptions::default());
    options.index = Some(&index);
    let neighbours = index.search(SearchMeasure::Lsi).unwrap().nearest(FLU, 6).unwrap();
    assert_eq!(neighbours.len(), 6);
    for neighbour in neighbours {
        let text = &set.documents().find(|document| document.id == neighbour.id).unwrap().text;
        let compared =
            Comparison::new(index.library(), FLU, text).with(options).measure(Measure::Lsi).unwrap();
        assert!((compared - neighbour.score).abs() < 1e-3, "{compared} and {}", neighbour.score);
    }
}

#[test]
fn out_of_vocabulary_query_matches_similar_words() {
    let index = build_index(&create_sample_set(), Method::Carriers);
    let (mut synonyms, directory) = (Synonyms::default(), TempDir::new().unwrap());
    synonyms.add(["jab", "vaccine"]);
    std::fs::write(directory.path().join("vectors"), "jab 1 0\nvaccine 2 0\ngoal 0 1\n").unwrap();
    let vectors = WordVectors::read(directory.path().join("vectors"), |_| true).unwrap();
    let plain = index.search(SearchMeasure::Cosine).unwrap().nearest("vaccine", 1).unwrap();
    for search in [index.search_with_synonyms(&synonyms), index.search_with_vectors(&vectors)] {
        let neighbours = search.nearest("jab", 1).unwrap();
        assert!(neighbours[0].id == plain[0].id && (neighbours[0].score - plain[0].score).abs() < 1e-5);
    }
}

#[test]
fn stored_index_round_trips_and_is_ignored_if_stale_or_corrupt() {
    let (set, directory) = (create_sample_set(), TempDir::new().unwrap());
    let [path, old] = ["lib", "old"].map(|name| directory.path().join(name));
    let library = build(&set, Method::Carriers);
    library.save(&path, &set, IfExists::Refuse).unwrap();
    let (mut first, mut stale) = (Index::open(&path, &()).unwrap(), Index::open(&path, &()).unwrap());
    assert!(first.is_unsaved() && first.save(|| ()).is_ok() && !first.is_unsaved());
    let reopened = Index::open(&path, &()).unwrap();
    assert!(!reopened.is_unsaved() && dump_search_results(&reopened) == dump_search_results(&first));
    assert_eq!(Library::open(&path).unwrap().classify(FLU), library.classify(FLU));
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(
        dump_search_results(&one_thread.install(|| build_index(&set, Method::Carriers))),
        dump_search_results(&first)
    );

    std::fs::copy(&path, &old).unwrap();
    let mut revision = Revision::begin(&path, || ()).unwrap();
    revision.documents.add("medicine", "new", FLU).unwrap();
    revision.commit(&()).unwrap();
    drop(revision);
    assert!(matches!(stale.save(|| ()).unwrap_err().kind, StoreErrorKind::Changed));
    let edits = [
        format!("ATTACH '{}' AS old; CREATE TABLE search AS SELECT * FROM old.search", old.display()),
        "UPDATE search SET data = zeroblob(length(data)) WHERE name = 'scales'".into(),
    ];
    for edit in edits {
        rusqlite::Connection::open(&path).unwrap().execute_batch(&edit).unwrap();
        let mut index = Index::open(&path, &()).unwrap();
        assert!(index.is_unsaved() && index.save(|| ()).is_ok());
        assert_eq!(index.search(SearchMeasure::Cosine).unwrap().nearest(FLU, 1).unwrap()[0].id, "new");
    }
}

#[test]
fn libraries_of_every_released_format_can_be_indexed() {
    let directory = TempDir::new().unwrap();
    let files = std::fs::read_dir("tests/fixtures").unwrap().map(|file| file.unwrap().path());
    let files: Vec<_> = files
        .filter(|path| textral::TrainingSet::open(path).is_ok_and(|set| set.documents().len() == 24))
        .collect();
    assert!(files.len() >= 4);
    for file in files {
        let (path, before) =
            (directory.path().join(file.file_name().unwrap()), Library::open(&file).unwrap());
        std::fs::write(&path, std::fs::read(&file).unwrap()).unwrap();
        Index::open(&path, &()).unwrap().save(|| ()).unwrap();
        let index = Index::open(&path, &()).unwrap();
        let neighbours = index.search(SearchMeasure::Cosine).unwrap().nearest(FOOTBALL, 1).unwrap();
        assert_eq!((index.is_unsaved(), neighbours[0].domain), (false, Some("sports")));
        assert_eq!(
            (index.library().format_version(), index.library().classify(FLU)),
            (before.format_version(), before.classify(FLU))
        );
        assert!(before.idf("team") > 0.0 && before.idf("team") < before.idf("zorba"));
    }
}

#[test]
fn near_duplicates_match_exhaustive_comparison() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut texts: Vec<Vec<u32>> = (0..30).map(|_| (0..60).map(|_| random.u32(..400)).collect()).collect();
    for _ in 0..60 {
        let mut copy = texts[random.usize(..texts.len())].clone();
        (0..random.usize(..12)).for_each(|_| copy[random.usize(..60)] = random.u32(..400));
        texts.push(copy);
    }
    let sets: Vec<HashSet<_>> = texts.iter().map(|words| words.windows(2).collect()).collect();
    let score = |a: usize, b: usize| {
        sets[a].intersection(&sets[b]).count() as f64 / sets[a].union(&sets[b]).count() as f64
    };
    let written: Vec<String> =
        texts.iter().map(|words| words.iter().map(|word| format!("w{word} ")).collect()).collect();
    for min_score in [0.3, 0.7, 1.0] {
        let all = (0..texts.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let expected: HashSet<_> = all.filter(|&(a, b)| score(a, b) >= min_score).collect();
        let neighbours = near_duplicates(&written, min_score).unwrap();
        assert!(
            !neighbours.is_empty()
                && neighbours.iter().all(|pair| pair.score == score(pair.first, pair.second))
        );
        let groups = |pairs: &mut dyn Iterator<Item = (usize, usize)>| {
            let mut groups = Vec::from_iter(0..texts.len());
            for (first, second) in pairs {
                let (kept, merged_group) =
                    (groups[first].min(groups[second]), groups[first].max(groups[second]));
                groups.iter_mut().filter(|group| **group == merged_group).for_each(|group| *group = kept);
            }
            groups
        };
        let linked = groups(&mut neighbours.iter().map(|pair| (pair.first, pair.second)));
        assert_eq!(linked, groups(&mut expected.into_iter()));
        assert_eq!(neighbours.len(), texts.len() - HashSet::<_>::from_iter(&linked).len());
        assert!(neighbours.windows(2).all(|next| {
            next[1].group == next[0].group + usize::from(linked[next[0].first] != linked[next[1].first])
        }));
    }
    let form = "thank you for your order which has left our store and will be with you in two days number";
    let forms = Vec::from_iter((0..5000).map(|number| format!("{form} {number}")));
    assert!(near_duplicates(&forms, 0.7).unwrap().iter().map(|pair| pair.group).eq([1; 4999]));
    assert!(
        near_duplicates(&["", "?"], 0.7).unwrap().is_empty() && near_duplicates(&[""], f64::NAN).is_err()
    );
}

#[test]
fn baseline_predicts_the_centroid_with_maximum_cosine() {
    let mut set = TrainingSet::new();
    for (label, text) in [("a", "ant"), ("a", "ape"), ("a", "asp"), ("b", "bat"), ("b", "bee"), ("b", "boa")]
    {
        set.add(label, text, text).unwrap();
    }
    let centroids = Centroids::new(&Library::starter(), &set);
    let nearest = centroids.classify("ant bat bee").nearest.unwrap();
    assert!(nearest.domain == "b" && (nearest.distance - 1.0 / 3.0).abs() < 1e-6);
    assert_eq!(centroids.classify(BREAD).nearest, None);
}
