//! Laws of reading and writing text tables.

use std::io::Cursor;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};
use textral::document::Inputs;
use textral::output::{Record, TableFormat, TableWriter, cells_as_json};
use textral::rows::row;

use crate::create_seeded_config;

const COLUMNS: [&str; 3] = ["id", "text", "note"];

fn read_cells(name: &str, content: Vec<u8>) -> Vec<Value> {
    let inputs = Inputs::default().keeping_columns(true);
    let entries = inputs.entries_of(name, Cursor::new(content)).flatten();
    entries.map(|entry| serde_json::from_str(&cells_as_json(entry.cells.unwrap())).unwrap()).collect()
}

fn to_objects(cells: &[(String, String)]) -> Vec<Value> {
    Vec::from_iter(
        cells
            .iter()
            .enumerate()
            .map(|(index, (text, note))| json!({ "id": format!("r{index}"), "text": text, "note": note })),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..create_seeded_config() })]

    #[test]
    fn valid_rfc_4180_file_gives_its_cells(cells in vec(("[ab,\"\\\\\r\n ]{0,20}", "[ab,\"\\\\\n]{0,8}"), 1..8), uses_crlf: bool) {
        let terminator = if uses_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
        let (mut writer, rows) = (csv::WriterBuilder::new().terminator(terminator).from_writer(Vec::new()), to_objects(&cells));
        writer.write_record(COLUMNS).unwrap();
        rows.iter().for_each(|row| writer.write_record(COLUMNS.map(|name| row[name].as_str().unwrap())).unwrap());
        prop_assert_eq!(read_cells("a.csv", writer.into_inner().unwrap()), rows);
    }

    #[test]
    fn written_csv_reads_back_to_the_same_cells(cells in vec(("[a1=+@'%,\"\r\n -]{0,8}", "['=a-]{0,4}"), 1..6)) {
        let (mut content, rows) = (Vec::new(), to_objects(&cells));
        let mut table = TableWriter::new(&mut content, TableFormat::Csv, COLUMNS.map(String::from).into(), true, ".".as_ref()).unwrap();
        table.write(rows.iter().map(|fields| Record { cells: None, fields: Some(row(fields)) }).collect()).unwrap();
        table.finish().unwrap();
        let records = Vec::from_iter(csv::Reader::from_reader(&content[..]).into_records().map(Result::unwrap));
        prop_assert!(records.iter().flatten().all(|cell| !cell.trim_start().starts_with('=') || cell.trim() == "="));
        prop_assert_eq!(read_cells("a.csv", content), rows);
    }
}
