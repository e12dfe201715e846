//! The library file. These tests need no Cargo feature, so that they are quick to build for other systems.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use textral::document::Inputs;
use textral::library::{FORMAT_VERSION, Operation, Revision, StoreErrorKind};
use textral::similarity::Index;
use textral::{IfExists, Library, Method, TrainingSet};

use crate::common::{BREAD, FLU, FOOTBALL, RATE_CUT, build, create_sample_set};

const TEXTS: [&str; 4] = [FOOTBALL, RATE_CUT, FLU, BREAD];

fn save_sample_library(method: Method) -> (TempDir, PathBuf, Library) {
    let (directory, set) = (TempDir::new().unwrap(), create_sample_set());
    let (path, library) = (directory.path().join("样本 #1%3F.library"), build(&set, method));
    library.save(&path, &set, IfExists::Refuse).unwrap();
    (directory, path, library)
}

fn get_open_error(path: &Path) -> StoreErrorKind {
    let error = Library::open(path).err().expect("the file should be refused");
    assert!(error.to_string().contains(path.to_str().unwrap()));
    error.kind
}

fn run_sql(path: &Path, sql: &str) {
    rusqlite::Connection::open(path).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn library_round_trips_and_rebuilds_from_its_texts() {
    for method in [Method::Carriers, Method::Paper] {
        let (directory, path, library) = save_sample_library(method);
        for copy in
            [Library::open(&path).unwrap(), build(&textral::TrainingSet::open(&path).unwrap(), method)]
        {
            assert_eq!(copy.settings(), library.settings());
            assert_eq!(copy.domains(), library.domains());
            assert_eq!(copy.lexicon(1), library.lexicon(1));
            assert_eq!(copy.classify_all(&TEXTS), library.classify_all(&TEXTS));
        }
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1, "no draft or journal stays behind");
    }
}

#[test]
fn stored_term_order_is_independent_of_the_texts() {
    let (_directory, path, _) = save_sample_library(Method::Carriers);
    let query = "SELECT data FROM parts WHERE name = 'terms.deferred'";
    let frame: Vec<u8> =
        rusqlite::Connection::open(path).unwrap().query_one(query, [], |row| row.get(0)).unwrap();
    let terms = String::from_utf8(zstd::decode_all(&frame[..]).unwrap()).unwrap();
    assert!(terms.lines().count() > 100 && terms.lines().is_sorted());
}

const FIXTURES: [&str; 9] = [
    "1-carriers",
    "1-paper",
    "1-export",
    "2-carriers",
    "2-paper",
    "2-export",
    "3-carriers",
    "3-paper",
    "3-export",
];

fn get_fixture_path(name: &str) -> PathBuf {
    format!("tests/fixtures/format-{name}.library").into()
}

/// The fixtures are never regenerated: every release must open them.
#[test]
fn every_released_format_opens_whole() {
    for name in FIXTURES {
        let library = Library::open(get_fixture_path(name)).unwrap();
        assert_eq!(library.settings().method == Method::Paper, name.ends_with("paper"));
        assert_eq!(library.holds_texts(), !name.ends_with("export"));
        let domains: Vec<_> =
            library.domains().iter().map(|domain| (domain.name(), domain.documents())).collect();
        assert_eq!(domains, [("economy", 8), ("medicine", 8), ("sports", 8)]);
        assert_eq!(library.word_lists().stop_words().len(), usize::from(!name.starts_with('1')));
        if library.holds_texts() {
            assert_eq!(
                Vec::from_iter(textral::TrainingSet::open(get_fixture_path(name)).unwrap().domain_sizes()),
                domains
            );
        }
    }
}

/// The fixture has 41 labelled or background documents, of which 36 share IDs in pairs and one has two labels.
#[test]
fn format_3_library_keeps_every_text_label_and_description_in_format_4() {
    let (directory, library) =
        (TempDir::new().unwrap(), Library::open(get_fixture_path("3-records")).unwrap());
    let (path, set) = (directory.path().join("saved"), library.training_set().unwrap().unwrap());
    let sizes = [("K9", 0), ("billing", 15), ("delivery", 14), ("login", 12)];
    assert_eq!((set.domain_sizes(), set.background_size(), set.unlabelled_size()), (sizes.into(), 1, 1));
    let ids = std::collections::BTreeSet::from_iter(set.documents().map(|document| document.id));
    assert_eq!(ids.len(), 42);

    library.save(&path, &set, IfExists::Refuse).unwrap();
    assert!(!Library::open(&path).unwrap().exports_exactly());
    let rebuilt = Revision::begin(&path, || ()).unwrap().commit(&()).unwrap();
    assert!(textral::TrainingSet::open(&path).unwrap().documents().eq(set.documents()));
    assert_eq!((rebuilt.domains()[0].chinese_name(), rebuilt.settings().left_out.len()), (Some("账单"), 1));
}

/// Each fixture's `.tsv` has the verdicts on `probes.jsonl` that the release which wrote it gave. Under `carriers` the
/// migration moves distances, and a text of a few words may no longer be rejected.
#[test]
fn every_released_format_keeps_its_verdicts() {
    let probes = Inputs::new(["tests/fixtures/probes.jsonl"]);
    let probes: Vec<_> = probes.batches().flatten().map(Result::unwrap).collect();
    for name in FIXTURES {
        let library = Library::open(get_fixture_path(name)).unwrap();
        let pinned = fs::read_to_string(get_fixture_path(name).with_extension("tsv")).unwrap();
        assert_eq!((pinned.lines().count(), probes.len()), (22, 21));
        for (probe, line) in probes.iter().zip(pinned.lines().skip(1)) {
            let cells: Vec<_> = line.split('\t').map(|cell| Some(cell).filter(|&cell| cell != "-")).collect();
            let analysis = library.analyze(&probe.text);
            let verdict = analysis.verdict();
            let nearest = verdict.nearest.as_ref();
            let may_be_accepted = probe.text.chars().count() < 40 && verdict.domain() == cells[2];
            assert_eq!(Some(probe.id.as_str()), cells[0]);
            assert!(verdict.domain() == cells[1] || may_be_accepted, "{name}: {verdict:?} in {line}");
            assert_eq!(analysis.confidence().is_some(), cells[5].is_some(), "{name}: {line}");
            if name.ends_with("paper") {
                assert_eq!(nearest.map(|nearest| nearest.domain.as_str()), cells[2], "{name}");
                let numbers = nearest.into_iter().flat_map(|nearest| [nearest.distance, nearest.threshold]);
                for (number, cell) in numbers.zip(&cells[3..]) {
                    // The last digits depend on the processor.
                    let pinned: f64 = cell.unwrap().parse().unwrap();
                    assert!((number - pinned).abs() < 2e-4 * pinned.max(1.0), "{name}: {number} in {line}");
                }
            }
        }
    }
}

#[test]
fn truncated_file_is_rejected_at_any_length() {
    let (_directory, path, _) = save_sample_library(Method::Carriers);
    let complete_file = fs::read(&path).unwrap();
    for length in
        [20, 99, 100, 4096, complete_file.len() / 2, complete_file.len() - 4096, complete_file.len() - 1]
    {
        fs::write(&path, &complete_file[..length]).unwrap();
        assert!(matches!(get_open_error(&path), StoreErrorKind::Damaged(_)), "cut at {length}");
    }
}

#[test]
fn corrupt_byte_is_rejected_or_changes_no_verdict() {
    let (_directory, path, library) = save_sample_library(Method::Carriers);
    let (complete_file, expected) = (fs::read(&path).unwrap(), library.classify(FLU));
    let mut random = fastrand::Rng::with_seed(3);
    let mut rejected_count = 0;
    for index in (0..100).chain((0..200).map(|_| random.usize(..complete_file.len()))) {
        let mut changed = complete_file.clone();
        changed[index] ^= 0x41;
        fs::write(&path, changed).unwrap();
        match Library::open(&path) {
            Ok(library) => assert_eq!(library.classify(FLU), expected, "byte {index}"),
            Err(_) => rejected_count += 1,
        }
    }
    assert!(rejected_count > 100);
}

#[test]
fn newer_unrelated_and_missing_files_have_distinct_errors() {
    let (directory, path, _) = save_sample_library(Method::Carriers);
    run_sql(&path, &format!("PRAGMA user_version = {}", FORMAT_VERSION + 1));
    assert!(matches!(get_open_error(&path), StoreErrorKind::Newer(version) if version == FORMAT_VERSION + 1));

    let other = directory.path().join("other");
    assert!(matches!(get_open_error(&other), StoreErrorKind::Io(_)));
    assert!(!other.exists());
    run_sql(&other, "PRAGMA journal_mode = WAL; CREATE TABLE parts (name, data)");
    assert!(matches!(get_open_error(&other), StoreErrorKind::Foreign));
    for content in ["", FOOTBALL] {
        fs::write(&other, content).unwrap();
        assert!(matches!(get_open_error(&other), StoreErrorKind::Foreign));
    }
    assert!(matches!(get_open_error(directory.path()), StoreErrorKind::NotAFile));
}

#[test]
fn save_overwrites_only_when_requested() {
    let (_directory, path, library) = save_sample_library(Method::Carriers);
    fs::write(&path, "precious").unwrap();
    let rejected_count = library.save(&path, &create_sample_set(), IfExists::Refuse).unwrap_err();
    assert!(matches!(rejected_count.kind, StoreErrorKind::Exists));
    assert_eq!(fs::read(&path).unwrap(), b"precious");
    library.save(&path, &create_sample_set(), IfExists::Replace).unwrap();
    assert_eq!(Library::open(&path).unwrap().domains(), library.domains());
}

#[cfg(unix)]
#[test]
fn overwrite_preserves_permissions_and_symlinks() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (directory, path, _) = save_sample_library(Method::Carriers);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    let link = directory.path().join("link");
    symlink(&path, &link).unwrap();
    build(&create_sample_set(), Method::Paper).save(&link, &create_sample_set(), IfExists::Replace).unwrap();
    assert!(link.is_symlink());
    assert_eq!(Library::open(&path).unwrap().settings().method, Method::Paper);
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn library_round_trips_through_bytes_and_corruption_is_rejected() {
    let library = build(&create_sample_set(), Method::Carriers).with_reject_rate(0.3).unwrap();
    let bytes = library.to_bytes().unwrap();
    let copy = Library::from_bytes(&bytes).unwrap();
    assert!(!copy.holds_texts() && copy.classify(FOOTBALL) == library.classify(FOOTBALL));
    for length in [0, 50, 4096, bytes.len() - 1] {
        assert!(Library::from_bytes(&bytes[..length]).is_err());
    }
}

#[test]
fn tampered_document_table_blocks_edits() {
    let (directory, new, _) = save_sample_library(Method::Carriers);
    let first = "rowid = (SELECT min(rowid) FROM documents WHERE label = 'sports')";
    let damages = [
        (format!("DELETE FROM documents WHERE {first}"), true),
        (format!("UPDATE documents SET label = 'economy' WHERE {first}"), true),
        (format!("UPDATE documents SET label = NULL WHERE {first}"), true),
        (format!("INSERT INTO documents SELECT * FROM documents WHERE {first}"), true),
        (format!("UPDATE documents SET id = 'other' WHERE {first}"), false),
        (
            format!(
                "UPDATE documents SET text = (SELECT max(text) FROM documents WHERE label = 'economy') WHERE {first}"
            ),
            false,
        ),
    ];
    let path = directory.path().join("damaged");
    for source in [
        new.clone(),
        get_fixture_path("1-carriers"),
        get_fixture_path("2-carriers"),
        get_fixture_path("2-paper"),
    ] {
        // Earlier formats have no digest, so only their document counts are checked.
        for (sql, _) in damages.iter().filter(|(_, changes_counts)| *changes_counts || source == new) {
            fs::write(&path, fs::read(&source).unwrap()).unwrap();
            run_sql(&path, sql);
            let before = fs::read(&path).unwrap();
            let error = Revision::begin(&path, || ()).err().expect(sql);
            assert!(error.to_string().contains("do not match the stored digest"), "{error}");
            assert!(textral::TrainingSet::open(&path).is_err() && fs::read(&path).unwrap() == before);
        }
    }
}

#[test]
fn save_requires_the_matching_training_set() {
    let (directory, path, library) = save_sample_library(Method::Carriers);
    let (mut subset, mut other) = (create_sample_set(), create_sample_set());
    let id = subset.documents().find(|document| document.id.ends_with("tennis.txt")).unwrap().id;
    for set in [&mut subset, &mut other] {
        set.apply_operation(&Operation::Remove { domains: Vec::new(), ids: vec![id.clone()] }).unwrap();
    }
    other.add("sports", &id, FOOTBALL).unwrap();
    let (old, before) = (Library::open(get_fixture_path("1-carriers")).unwrap(), fs::read(&path).unwrap());
    for (library, set) in
        [(&library, &subset), (&library, &other), (&library, &TrainingSet::new()), (&old, &subset)]
    {
        let error = library.save(&path, set, IfExists::Replace).unwrap_err();
        assert!(matches!(error.kind, StoreErrorKind::OtherDocuments));
    }
    let copy = Library::from_bytes(&library.to_bytes().unwrap()).unwrap();
    assert!(matches!(
        copy.export(&path, IfExists::Replace).unwrap_err().kind,
        StoreErrorKind::WouldLoseTexts
    ));
    assert!(fs::read(&path).unwrap() == before);

    // A library from an earlier format keeps its parameters when saved in the current one.
    let copy_path = directory.path().join("again");
    old.save(&copy_path, &old.training_set().unwrap().unwrap(), IfExists::Refuse).unwrap();
    assert_eq!(Library::open(&copy_path).unwrap().classify_all(&TEXTS), old.classify_all(&TEXTS));
}

/// On Windows, an open file can't always be locked or replaced.
#[test]
fn file_can_be_changed_and_indexed_while_it_is_in_use() {
    let (directory, path, _) = save_sample_library(Method::Carriers);
    let (opened, mut stale) = (Library::open(&path).unwrap(), Index::open(&path, &()).unwrap());
    Index::open(&path, &()).unwrap().save(|| ()).unwrap();
    assert!(!Index::of_library(&opened, &()).unwrap().unwrap().is_unsaved());
    let path = &path;
    std::thread::scope(|scope| {
        for (domain, text) in [("sports", FOOTBALL), ("medicine", FLU), ("economy", RATE_CUT)] {
            scope.spawn(move || {
                let mut revision = Revision::begin(path, || ()).unwrap();
                revision.documents.add(domain, "new", text).unwrap();
                revision.commit(&()).unwrap();
                Library::open(path).unwrap();
            });
        }
    });
    assert_eq!(textral::library::list_documents(path, false).unwrap().len(), 27);
    assert!(matches!(stale.save(|| ()).unwrap_err().kind, StoreErrorKind::Changed));
    assert!(matches!(opened.training_set().unwrap_err().kind, StoreErrorKind::Changed));
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}
