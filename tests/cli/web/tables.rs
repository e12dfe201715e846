//! Table downloads, multi-label examples and plots, over HTTP.

use serde_json::json;

use super::wait_until;
use crate::{Workspace, get_column};

#[test]
fn table_response_matches_the_command_line() {
    let workspace = Workspace::with_library();
    workspace.write("a.csv", "编号,subject,正文\n007,Derby,The striker scored a goal and the coach praised the team\n008,,央行宣布下调贷款利率，市场反应平稳\n009,,zyzzyva\n");
    let (server, table) = (workspace.serve("-l lib"), workspace.read("a.csv"));
    let query = "keep_columns=true&text_column=subject&text_column=%E6%AD%A3%E6%96%87&only=sports&only=_none&precision=0.8&top=2";
    let flags = "--keep-columns --text-column subject --text-column 正文 --only sports --only _none --precision 0.8 --top 2";
    for format in ["csv", "tsv", "jsonl", "json", "parquet"] {
        let reply = server.upload(&format!("/api/classify?{query}&output={format}"), &[("a.csv", &table)]);
        workspace.run(&format!("classify -l lib a.csv {flags} -o out.{format}")).assert_success();
        assert!(
            reply.head.contains(&format!("results.{format}"))
                && reply.body == workspace.read(&format!("out.{format}")),
            "{format}"
        );
    }
    let inferred = server.upload("/api/classify?keep_columns=true", &[("a.csv", &table)]);
    assert!(
        inferred
            .head
            .contains("textral-note: a.csv: taking the texts from the column \"%E6%AD%A3%E6%96%87\"")
    );
    assert_eq!(get_column(&inferred.assert_status(200), "编号"), json!(["007", "008", "009"]));
    let parquet =
        server.upload("/api/classify", &[("b.parquet", &workspace.read("out.parquet"))]).assert_status(200);
    assert_eq!(parquet[0]["domain"], "sports");
    for (query, reason) in [
        ("output=exe", "not an output format"),
        ("only=law", "no domain"),
        ("precision=0.999", "can't promise"),
    ] {
        server.upload(&format!("/api/classify?{query}"), &[("a.csv", &table)]).assert_error(400, reason);
    }
    let image = server.request("GET /api/results/1/spectrum.svg?language=zh&top=2");
    assert!(
        image.head.contains("image/svg+xml") && String::from_utf8(image.body).unwrap().contains("置信度")
    );
}

#[test]
fn example_with_several_labels_is_one_document_in_each() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let example = json!([{ "id": "sale", "label": "sports|economy", "text": "The club sold its striker to pay the bank." }]);
    assert_eq!(
        server.post("/api/examples?label_separator=%7C", example.clone()).assert_status(202)[0]["domains"],
        json!(["sports", "economy"])
    );
    wait_until(|| {
        server.post("/api/classify?store=false", example.clone()).assert_status(200)[0]["domains"].is_array()
    });
    let listed = get_column(
        &workspace.run("info -l lib --documents --format jsonl").assert_success().parse_rows(),
        "id",
    );
    assert_eq!(listed.as_array().unwrap().iter().filter(|id| *id == "sale").count(), 2);
}

#[test]
fn uploads_from_common_http_clients_are_parsed() {
    let workspace = Workspace::new();
    let (server, text) = (workspace.serve(""), "主队在足球比赛中夺得冠军");
    let gbk = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    let rows = server
        .send("POST /api/classify", &[], &gbk(&format!("[{{}}, {{\"text\": \"{text}\", \"n\": NaN}}]")))
        .assert_status(200);
    assert_eq!(crate::get_column(&rows, "domain"), json!([null, "sports"]));
    let names = [
        r#"name="text""#,
        r#"name=file; filename="a"; filename*=UTF-8''%E7%90%83.txt"#,
        r#"name="file"; filename="足球比赛通知.txt""#,
    ];
    let parts =
        names.map(|name| format!("--b0undary\r\nContent-Disposition: form-data; {name}\r\n\r\n{text}\r\n"));
    let rows = server
        .send(
            "POST /api/classify",
            &[&super::create_form_header()],
            &gbk(&(parts.concat() + "--b0undary--\r\n")),
        )
        .assert_status(200);
    assert_eq!(crate::get_column(&rows, "id"), json!(["text", "球.txt", "足球比赛通知.txt"]));
    assert_eq!(crate::get_column(&rows, "domain"), json!(["sports", "sports", "sports"]));
    let rows = server
        .upload("/api/classify?no_ocr=true", &[("a.png", &crate::read_fixture("scan.png"))])
        .assert_status(200);
    assert!(rows[0]["error"].as_str().unwrap().contains("OCR is off"));
}

#[test]
fn explicit_charset_is_obeyed() {
    let workspace = Workspace::new();
    let server = workspace.serve("");
    let send_form = |charset: &str, content: &[u8]| {
        let head = format!(
            "--b0undary\r\nContent-Disposition: form-data; name=file; filename=a.csv\r\nContent-Type: text/csv; charset=\"{charset}\"\r\n\r\n"
        );
        server.send(
            "POST /api/classify?keep_columns=true",
            &[&super::create_form_header()],
            &[head.as_bytes(), content, b"\r\n--b0undary--\r\n"].concat(),
        )
    };
    // These bytes are valid in all three.
    for (charset, expected) in [("gbk", "茅"), ("UTF-8", "é"), ("latin1", "Ã©")] {
        assert_eq!(send_form(charset, "text\né".as_bytes()).assert_status(200)[0]["text"], expected);
        let header = format!("Content-Type: application/json; charset={charset}");
        assert_eq!(
            server
                .send("POST /api/classify", &[&header], r#"[{"id": "é", "text": "a"}]"#.as_bytes())
                .assert_status(200)[0]["id"],
            expected
        );
    }
    send_form("klingon", b"text\na").assert_error(400, "klingon");
}

#[test]
fn table_of_ids_reaches_stored_documents_and_no_files() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let table = b"id,label\ncorpus/sports/tennis.txt,economy\ninbox/flu.txt,medicine\n";
    let rows = server.upload("/api/examples?on_conflict=replace", &[("a.csv", table)]).assert_status(202);
    assert_eq!((&rows[0]["domain"], &rows[1]["error_code"]), (&json!("economy"), &json!("unresolved_id")));
}
