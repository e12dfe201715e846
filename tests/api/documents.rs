use std::fs;

use proptest::prelude::*;
use tempfile::TempDir;
use textral::document::{Inputs, ParseError, ReadError, Reader, Workers, read_text};
use textral::sort::{ArchiveNames, OutputCategory};

use crate::create_seeded_config;

const ARTICLE: &str = "tests/fixtures/documents/article.docx";

#[test]
fn worker_process_matches_in_process_parsing() {
    let reader = Reader::with_workers(Workers::new(env!("CARGO_BIN_EXE_textral"), ["--serve-as-worker"]));
    for _ in 0..2 {
        assert_eq!(reader.read_file(ARTICLE).unwrap(), read_text(ARTICLE).unwrap());
        assert!(matches!(reader.read(&b"%PDF-1.4"[..]), Err(ReadError::Parse(ParseError::DamagedPdf))));
    }
}

#[cfg(unix)]
#[test]
fn worker_exit_becomes_an_error_with_its_cause() {
    let failures = [
        ("kill -9 $$", "SIGKILL"),
        ("echo 'thread has overflowed its stack' >&2; exit 134", "stack overflow"),
        ("echo 'index out of bounds' >&2; exit 101", "index out of bounds"),
    ];
    for (script, cause) in failures {
        let error = Reader::with_workers(Workers::new("sh", ["-c", script])).read_file(ARTICLE).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(create_seeded_config())]

    #[test]
    fn csv_round_trips(
        texts in prop::collection::vec("[a中\"][a中 ,;\t\"\n]{0,12}[a中\"]", 1..6),
        separator in prop::sample::select(&b",;\t"[..]),
        quotes_all: bool,
    ) {
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("table.csv");
        let style = if quotes_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let mut writer = csv::WriterBuilder::new().delimiter(separator).quote_style(style).from_path(&path).unwrap();
        writer.write_record(["text", "label"]).unwrap();
        texts.iter().for_each(|text| writer.write_record([text, text]).unwrap());
        drop(writer);
        let read: Vec<_> = Inputs::new([path]).batches().flatten().map(Result::unwrap).collect();
        prop_assert_eq!(Vec::from_iter(read.iter().map(|row| row.text.clone())), texts);
        prop_assert!(read.iter().all(|row| row.label.as_ref() == Some(&row.text)));
    }

    #[test]
    fn any_table_gives_at_least_one_row(body in "[a中 ,\t\"\r\n]{0,40}") {
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("table.csv");
        fs::write(&path, format!("id,text\n{body}")).unwrap();
        prop_assert!(Inputs::new([path]).batches().flatten().count() > 0);
    }

    #[test]
    fn domain_directory_names_are_unique_and_not_hidden(first in "(_none|[./\\\\%2Fa ]{0,4})", second in "[./\\\\%2Fa ]{0,4}") {
        let name = OutputCategory::Domain(&first).get_directory_name();
        prop_assert!(!name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\']));
        prop_assert_ne!(&name, &OutputCategory::None.get_directory_name());
        prop_assert_eq!(name == OutputCategory::Domain(&second).get_directory_name(), first == second);
    }

    #[test]
    fn archive_keeps_a_valid_name_and_every_extension(stem in "(com2024|[a%2F 长]{1,120})") {
        let (name, mut names) = (format!("{stem}.pdf"), ArchiveNames::default());
        let entries = [(); 2].map(|()| names.next(OutputCategory::Domain("100% wool"), &name, true));
        let [first, second] = entries.each_ref().map(|entry| entry.strip_prefix("100% wool/").unwrap());
        prop_assert_eq!(first == name, name.len() <= 255);
        prop_assert!(first != second && [first, second].iter().all(|name| name.ends_with(".pdf") && name.len() <= 255));
    }
}
