use std::fs;

use serde_json::{Value, json};

use crate::{Workspace, get_column};

const CLASSIFY: &str = "classify -l lib --format jsonl";

#[test]
fn each_document_gets_a_row_in_input_order() {
    let rows = Workspace::with_library()
        .run_with_stdin(&format!("{CLASSIFY} inbox/降息.txt - inbox"), "zyzzyva")
        .assert_success()
        .parse_rows();
    let ids =
        ["inbox/降息.txt", "-", "inbox/bread.txt", "inbox/derby.txt", "inbox/flu.txt", "inbox/降息.txt"];
    assert_eq!(get_column(&rows, "id"), json!(ids));
    assert_eq!(get_column(&rows, "domain"), json!(["economy", null, null, "sports", "medicine", "economy"]));
    assert_eq!(
        rows[1],
        json!({ "id": "-", "domain": null, "nearest": null, "distance": null, "threshold": null, "confidence": null })
    );
    for row in [&rows[0], &rows[2]] {
        let is_below_threshold = row["distance"].as_f64().unwrap() < row["threshold"].as_f64().unwrap();
        assert_eq!(row["domain"] == row["nearest"], is_below_threshold);
    }
}

#[test]
fn table_is_rows_when_named_or_piped_and_one_document_among_others() {
    let workspace = Workspace::with_library();
    let table =
        "\u{FEFF}{\"Text\": \"goal coach\", \"ID\": 12345678901234567890123}\r\n\r\n{\"text\": \"央行利率\"}";
    workspace.write("box/rows.txt", table);
    workspace.write("box/z", "goal");
    let named = workspace.run(&format!("{CLASSIFY} box/rows.txt box")).assert_success().parse_rows();
    assert_eq!(
        get_column(&named, "id"),
        json!(["12345678901234567890123", "box/rows.txt:3", "box/rows.txt", "box/z"])
    );
    let piped = workspace.run_with_stdin(&format!("{CLASSIFY} -"), table).assert_success().parse_rows();
    assert_eq!(get_column(&piped, "domain"), json!(["sports", "economy"]));
}

#[test]
fn verdict_is_invariant_to_file_format() {
    let workspace = Workspace::with_library();
    let text = String::from_utf8(workspace.read("inbox/降息.txt")).unwrap();
    let marked = format!("\u{FEFF}{text}");
    workspace.write("same/plain.txt", &text);
    workspace.write("same/marked.TXT", &marked);
    workspace.write("same/padded", text.clone() + &"\0".repeat(500));
    workspace.write("same/utf16le.txt", marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    workspace.write("same/utf16be.txt", marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    let rows = workspace.run(&format!("{CLASSIFY} same")).assert_success().parse_rows();
    assert_eq!(rows[0]["domain"], "economy");
    assert_eq!(get_column(&rows, "distance"), json!(vec![&rows[0]["distance"]; 5]));
}

#[test]
fn invalid_document_fails_only_its_row() {
    let workspace = Workspace::with_library();
    let files: [(&str, &[u8], &str); 10] = [
        ("empty.txt", b"", "empty"),
        ("torn.jsonl", b"{\"text\": \"\xc3\xa9\xc3\xa9\xc3\xa9\xff\"}", "not valid UTF-8"),
        ("zeros.txt", &[0; 64], "binary"),
        ("report.txt", b"%PDF-1.4 goal", "PDF"),
        ("rows.CSV", b"a,b\n1,2\n", "no \"text\" column"),
        ("array.json", b"[\n {\"text\": \"goal\"}", "not valid JSON"),
        ("page.xls", b"<?xml version='1.0'?><Workbook>", "Excel 2003 XML"),
        ("cut.jsonl", b"{\"text\": \"go", "not one JSON object"),
        ("blank.jsonl", b"\n\n", "empty"),
        ("named.jsonl", b"{\"id\": \"x\", \"text\": null}", "named.jsonl:1: the row has no \"text\""),
    ];
    files.iter().for_each(|(name, content, _)| workspace.write(name, content));
    fs::create_dir(workspace.resolve_path("hollow")).unwrap();
    fs::File::create(workspace.resolve_path("huge.txt")).unwrap().set_len(257 << 20).unwrap();
    let invalid_inputs =
        [("missing.txt", "os error 2"), ("hollow", "no documents"), ("huge.txt", "limit of 256 MiB")];
    for (name, cause) in files.map(|(name, _, cause)| (name, cause)).into_iter().chain(invalid_inputs) {
        let rows = workspace
            .run(&format!("{CLASSIFY} {name} inbox/flu.txt"))
            .assert_failure(&["1 of 2"])
            .parse_rows();
        assert!(rows[0]["error"].as_str().unwrap().contains(cause), "{name}: {}", rows[0]);
        assert_eq!((rows[0].get("domain"), &rows[1]["domain"]), (None, &json!("medicine")));
    }
    let rows = workspace
        .run_with_stdin(&format!("{CLASSIFY} -"), "{\"text\": \"goal\"}\n[1]\n{\"text\": \"goal\"}")
        .assert_failure(&[])
        .parse_rows();
    assert_eq!(get_column(&rows, "nearest"), json!(["sports", null, "sports"]));
}

#[cfg(unix)]
#[test]
fn symlink_cycle_is_skipped() {
    let workspace = Workspace::with_library();
    std::os::unix::fs::symlink(".", workspace.resolve_path("inbox/loop")).unwrap();
    assert_eq!(workspace.run(&format!("{CLASSIFY} inbox")).assert_success().stdout.lines().count(), 4);
}

#[test]
fn ids_stay_text_in_every_format() {
    let workspace = Workspace::with_library();
    let ids = ["=SUM(A1)", "a,\"b\"\n\u{1b}[2J 中"];
    workspace
        .write("rows.jsonl", ids.map(|id| format!("{}\n", json!({ "id": id, "text": "goal" }))).concat());
    let printed = |format: &str| {
        workspace.run(&format!("classify -l lib rows.jsonl --format {format}")).assert_success()
    };
    assert_eq!(get_column(&printed("json").parse_json(), "id"), json!(ids));

    let csv = printed("csv").stdout;
    assert!(csv.starts_with(
        "\u{FEFF}id,domain,nearest,distance,threshold,error,confidence,mixture,distance_to,warning,error_code\n"
    ));
    let cells =
        csv::Reader::from_reader(csv.as_bytes()).into_records().map(|record| record.unwrap()[0].to_owned());
    assert_eq!(cells.collect::<Value>(), json!(["'=SUM(A1)", ids[1]]));

    let table = printed("table").stdout;
    assert_eq!((table.lines().count(), table.contains('\u{1b}')), (3, false));
}

#[test]
fn closed_pipe_exits_without_an_error_message() {
    let workspace = Workspace::with_library();
    for command in ["classify -l lib inbox", "lexicon -l lib --format csv", "info -l lib --format json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = workspace.create_command(command).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{command}");
        assert!(!String::from_utf8_lossy(&output.stderr).contains("error"), "{command}");
    }
}
