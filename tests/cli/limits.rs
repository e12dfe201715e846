//! Decompression bombs and other limits. `benches/limits.py` measures their time and memory.

use std::io::Write;
use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, DictionaryArray, Int32Array, RecordBatch, StringArray};
use serde_json::json;

use crate::{Workspace, compress_gzip};

#[test]
fn rows_and_pages_over_a_limit_are_rejected() {
    let workspace = Workspace::new();
    workspace.write(
        "commas.csv.gz",
        compress_gzip(format!("id,text\n{}\n2,goal\n", ",".repeat(1_000_000)).as_bytes()),
    );
    let outcome = workspace.run("text commas.csv.gz --format jsonl");
    assert_eq!(outcome.status, 2);
    assert!(
        outcome.stdout.contains("goal")
            && (outcome.stdout + &outcome.stderr).contains("more cells than the limit")
    );

    workspace.write("deep.html", format!("<html><body>{}goal", "<div>".repeat(200_000)));
    workspace.run("text deep.html").assert_failure(&["deep.html", "nested deeper"]);
}

#[test]
fn decompression_bomb_is_rejected() {
    let (workspace, mut encoder) =
        (Workspace::new(), flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best()));
    encoder.write_all("0,".repeat(1 << 20).as_bytes()).unwrap();
    let zeros = encoder.finish().unwrap().repeat(40);
    for start in ["[", "[{\"text\":\"goal\"},"] {
        let content = [compress_gzip(start.as_bytes()), zeros.clone(), compress_gzip(b"0]")].concat();
        workspace.write("files/zeros.json.gz", content);
        for input in ["files/zeros.json.gz", "files"] {
            workspace
                .run(&format!("text {input}"))
                .assert_failure(&["zeros.json.gz", "500 times its compressed size"]);
        }
    }
}

#[test]
fn wide_table_output_has_unique_column_names() {
    let workspace = Workspace::new();
    workspace.write("wide.csv", format!("text{}\ngoal{}\n", ",x".repeat(16_000), ",1".repeat(16_000)));
    let row = workspace.run("classify wide.csv --keep-columns --format jsonl").assert_success().parse_json();
    assert_eq!((&row["x"], &row["x_16000"], row.get("x_16001")), (&json!("1"), &json!("1"), None));
}

#[cfg(target_os = "linux")]
#[test]
fn parquet_output_of_many_columns_fits_a_small_address_space() {
    let workspace = Workspace::new();
    workspace.write("wide.csv", format!("text{}\ngoal{}\n", ",x".repeat(6000), ",1".repeat(6000)));
    workspace
        .run_limited("-v 3000000", "classify wide.csv --keep-columns --threads 2 -o out.parquet")
        .assert_success();
    assert_eq!(workspace.read_field("out.parquet", "text"), json!(["goal"]));
}

/// A Parquet footer in Thrift's compact protocol, whose schema is a chain of groups that ends in one column.
fn encode_nested_parquet(depth: usize) -> Vec<u8> {
    let mut footer = vec![0x15, 0x02, 0x19, 0xFC];
    let mut element_count = depth + 1;
    while element_count >= 0x80 {
        footer.push(element_count as u8 | 0x80);
        element_count >>= 7;
    }
    footer.push(element_count as u8);
    footer.extend([0x35, 0x00, 0x18, 0x01, b'a', 0x15, 0x02, 0x00].repeat(depth));
    footer.extend([0x15, 0x02, 0x25, 0x00, 0x18, 0x01, b'a', 0x00, 0x16, 0x00, 0x19, 0x0C, 0x00]);
    [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat()
}

fn encode_repeated_parquet(text: &str, row_count: usize) -> Vec<u8> {
    let texts = DictionaryArray::<Int32Type>::new(
        Int32Array::from(vec![0; row_count]),
        Arc::new(StringArray::from(vec![text])),
    );
    let batch = RecordBatch::try_from_iter([("text", Arc::new(texts) as ArrayRef)]).unwrap();
    let properties = parquet::file::properties::WriterProperties::builder()
        .set_compression(parquet::basic::Compression::ZSTD(Default::default()))
        .set_dictionary_page_size_limit(usize::MAX);
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn parquet_over_a_limit_is_rejected_from_a_file_and_a_pipe() {
    let workspace = Workspace::new();
    let long_text = "goal ".repeat(300_000);
    for (content, cause) in [
        (encode_nested_parquet(20_000), "nested deeper"),
        (encode_repeated_parquet(&long_text, 100), "packed size"),
    ] {
        workspace.write("bad.parquet", &content);
        workspace.run("text bad.parquet").assert_failure(&["bad.parquet", cause]);
        workspace.run_with_stdin("text -", &content).assert_failure(&[cause]);
    }
    workspace.write("good.parquet", encode_repeated_parquet("goal", 300));
    assert_eq!(workspace.read_field("good.parquet", "text"), json!(vec!["goal"; 300]));
}

#[test]
fn sheet_with_cells_in_its_last_column_is_read() {
    let (workspace, mut workbook) = (Workspace::new(), rust_xlsxwriter::Workbook::new());
    let sheet = workbook.add_worksheet();
    for row in 0..2000 {
        let (text, label) = if row == 0 { ("text", "label") } else { ("goal", "sport") };
        sheet.write(row, 0, text).unwrap().write(row, 16_383, label).unwrap();
    }
    workspace.write("far.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(workspace.read_field("far.xlsx", "label"), json!(vec!["sport"; 1999]));
}

#[cfg(unix)]
#[test]
fn directory_with_many_symlinks_is_read_once_per_label() {
    let workspace = Workspace::with_library();
    workspace.write("level18/goal.txt", "The striker scored a goal.");
    for level in 0..18 {
        std::fs::create_dir(workspace.resolve_path(format!("level{level}"))).unwrap();
        for name in ["sports", "economy"] {
            std::os::unix::fs::symlink(
                format!("../level{}", level + 1),
                workspace.resolve_path(format!("level{level}/{name}")),
            )
            .unwrap();
        }
    }
    workspace.write("out.csv", "");
    workspace
        .run("classify level0 -o out.csv --force")
        .assert_success()
        .assert_stderr_contains(&["1 of 1 rows"]);
    workspace.run("add -l lib level0").assert_success().assert_stderr_contains(&["2 added"]);
}
