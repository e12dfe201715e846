//! Proposing domains.

use std::collections::BTreeSet;

use textral::discovery::{DiscoverError, DiscoverOptions, Discovery, discover};
use textral::document::Document;
use textral::library::{Basis, Operation};
use textral::{BuildOptions, Library, TrainingSet};

const SUBJECTS: [&str; 4] = [
    "goal coach striker league referee stadium tennis marathon champion trophy keeper penalty season derby tournament medal \
     rugby cricket sprint athlete captain defender kickoff scoreline olympics golf boxing hockey racket umpire",
    "bank inflation loan tax shares budget export wages recession currency bonds investor deficit tariff mortgage dividend \
     savings pension debt credit profit merger revenue audit equity trader lender subsidy payroll finance",
    "doctor vaccine surgery patient hospital virus therapy nurse diagnosis tumour clinic fever antibiotic infection dose \
     symptom surgeon allergy asthma diabetes injection pharmacy transplant anaesthetic bacteria cough insulin ward rash pill",
    "面包 面粉 烤箱 酵母 黄油 蛋糕 米饭 面条 饺子 酱油 大蒜 生姜 牛肉 鸡蛋 豆腐 蔬菜 白糖 厨师 菜谱 调料 辣椒 香油 馒头 火锅 海鲜 \
     猪肉 点心 奶油 果酱 沙拉",
];

/// Text `i` is on the subject `subjects[i % subjects.len()]`. Its last word makes it distinct.
fn generate_texts(count: usize, subjects: &[usize], seed: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let generate = |index: usize| {
        let mut words = Vec::from_iter(SUBJECTS[subjects[index % subjects.len()]].split(' '));
        random.shuffle(&mut words);
        format!("{} case{seed}x{index}", words[..5].join(" "))
    };
    (0..count).map(generate).collect()
}

fn run(
    texts: &[String],
    domain_count: Option<usize>,
    known: Option<(&Library, Option<&TrainingSet>)>,
) -> Result<Discovery, DiscoverError> {
    let options = DiscoverOptions { domain_count, ..DiscoverOptions::default() };
    discover(&Vec::from_iter(texts.iter().map(String::as_str)), &options, known, &())
}

fn to_documents(texts: &[String]) -> Vec<Document> {
    texts
        .iter()
        .zip(0..)
        .map(|(text, index)| Document { id: format!("d{index}"), label: None, text: text.clone() })
        .collect()
}

#[track_caller]
fn assert_finds_subjects(discovery: &Discovery, text_count: usize, subject_count: usize) {
    let pairs = BTreeSet::from_iter(
        (0..text_count).map(|index| (index % subject_count, discovery.assignments[index].unwrap())),
    );
    assert_eq!(
        (discovery.domains.len(), pairs.len()),
        (subject_count, subject_count),
        "{:?}",
        discovery.domains
    );
}

#[test]
fn subjects_are_found_in_any_order_and_on_any_number_of_threads() {
    for (seed, count) in [(1, 40), (2, 120), (3, 400)] {
        let mut texts = generate_texts(count, &[0, 1, 2, 3], seed);
        let discovery = run(&texts, None, None).unwrap();
        assert_finds_subjects(&discovery, count, 4);
        assert!(!discovery.domains[discovery.assignments[3].unwrap()].name.contains(|c: char| c.is_ascii()));
        texts.reverse();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1 + 2 * (seed as usize % 2)).build().unwrap();
        let reversed = pool.install(|| run(&texts, None, None)).unwrap();
        assert!(reversed.assignments.iter().rev().eq(&discovery.assignments));
        assert!(reversed.domains.iter().zip(&discovery.domains).all(|(a, b)| a.keywords == b.keywords));
    }
}

#[test]
fn requested_count_is_exact_and_names_are_distinct() {
    let texts = generate_texts(60, &[0, 1], 4);
    for count in [1, 2, 7, 25] {
        let discovery = run(&texts, Some(count), None).unwrap();
        assert_eq!(BTreeSet::from_iter(discovery.domains.iter().map(|domain| &domain.name)).len(), count);
        assert_eq!(discovery.domains.iter().map(|domain| domain.members.len()).sum::<usize>(), 60);
        assert!(discovery.compute_map().iter().flat_map(|(_, point)| point).all(|value| value.is_finite()));
    }
    assert!(matches!(run(&texts, Some(31), None), Err(DiscoverError::DomainCount(31, _))));
}

#[test]
fn texts_outside_the_sample_are_assigned() {
    let texts = generate_texts(3600, &[0, 1, 2], 5);
    assert_finds_subjects(&run(&texts, Some(3), None).unwrap(), 3600, 3);
}

#[test]
fn boilerplate_addresses_and_near_duplicates_make_no_domain_or_name() {
    let mut texts = generate_texts(90, &[0, 1, 2], 6);
    for (index, text) in texts.iter_mut().enumerate() {
        let footer = if index % 2 == 0 {
            "\nThis message is confidential. Notify the sender, and delete every copy."
        } else {
            ""
        };
        *text = format!("@desk{0} {text} https://site{0}.example/news{footer}", index % 3);
    }
    let copy = "The striker and the keeper argued about a penalty with the referee before the derby at the old stadium";
    texts.extend((b'a'..=b'z').map(|letter| format!("{copy} {}", String::from(letter as char).repeat(4))));
    let discovery = run(&texts, None, None).unwrap();
    assert_finds_subjects(&discovery, 90, 3);
    assert!(discovery.assignments[90..].iter().all(|&domain| domain == discovery.assignments[0]));
    let keywords = discovery.domains.iter().flat_map(|domain| &domain.keywords);
    assert!(
        keywords.clone().count() > 20
            && keywords.into_iter().all(|word| SUBJECTS.concat().contains(word.as_str()))
    );
}

#[test]
fn too_few_different_texts_are_an_error() {
    let texts = generate_texts(19, &[0, 1], 7);
    assert_eq!(
        run(&[&texts[..], &["…".into()]].concat(), None, None).unwrap_err(),
        DiscoverError::TooFewDocuments(19)
    );
    let notices = Vec::from_iter(
        (0..50).map(|number| format!("Your order {number} has been shipped and will arrive soon")),
    );
    assert_eq!(run(&notices, None, None).unwrap_err(), DiscoverError::TooFewDistinct(1));
    assert_eq!(run(&vec![texts[0].clone(); 50], None, None).unwrap_err(), DiscoverError::TooFewDistinct(1));
}

#[test]
fn library_learns_pseudo_labels_through_edits_and_guarantees_nothing() {
    let texts = generate_texts(120, &[0, 1, 2], 8);
    let mut discovery = run(&texts, None, None).unwrap();
    // Without names or keywords, only the pseudo-labels tell the domains apart.
    for (domain, name) in discovery.domains.iter_mut().zip(["alpha", "beta", "gamma"]) {
        (domain.name, domain.keywords) = (name.into(), Vec::new());
    }
    let mut set = TrainingSet::new();
    set.add_proposed(&discovery.domains, &to_documents(&texts)).unwrap();
    set.apply_operation(&Operation::Rename { old: "alpha".into(), new: "beta".into(), merge: true }).unwrap();
    let (directory, library) =
        (tempfile::TempDir::new().unwrap(), Library::build(&set, &BuildOptions::default()).unwrap());
    library.save(directory.path().join("lib"), &set, textral::IfExists::Refuse).unwrap();
    let stored = Library::open(directory.path().join("lib")).unwrap().training_set().unwrap().unwrap();
    let library = Library::build(&stored, &BuildOptions::default()).unwrap();
    for (index, text) in generate_texts(30, &[0, 1, 2], 9).iter().enumerate() {
        let expected = ["beta", "beta", "gamma"][discovery.assignments[index % 3].unwrap()];
        assert_eq!(library.domains()[library.analyze(text).nearest().unwrap()].name(), expected);
    }
    assert_eq!(library.basis(), Some(Basis::Unlabelled));
    assert!(library.with_precision(0.5).is_err());
}

#[test]
fn only_a_subject_that_the_library_lacks_is_proposed() {
    for example_count in [8, 160] {
        let mut set = TrainingSet::new();
        for (index, text) in generate_texts(example_count, &[0, 1], 10).iter().enumerate() {
            set.add(["sport", "money"][index % 2], &index.to_string(), text).unwrap();
        }
        let library = Library::build(&set, &BuildOptions::default()).unwrap();
        for set in [Some(&set), None] {
            let discovery = run(&generate_texts(150, &[0, 1, 2], 11), None, Some((&library, set))).unwrap();
            assert_eq!(
                Vec::from_iter(discovery.domains.iter().map(|domain| &domain.members)),
                [&Vec::from_iter((2..150).step_by(3))]
            );
            // A known subject has only become more frequent.
            let discovery =
                run(&generate_texts(150, &[0, 0, 0, 0, 0, 0, 0, 1], 12), None, Some((&library, set)))
                    .unwrap();
            assert_eq!(discovery.domains, []);
        }
    }
}
