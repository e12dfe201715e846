//! Tables that textral writes, a person fills in, and textral reads again.

use serde_json::json;

use crate::{Workspace, get_column};

#[test]
fn reviewed_table_labels_the_stored_documents() {
    let workspace = Workspace::new();
    workspace.write("tweets.csv", "id,text,day\nt1,@coach the striker scored a goal,Mon\nt2,=rates and inflation rose at the bank,Tue\n");
    workspace.run("build corpus --unlabelled tweets.csv -o lib").assert_success();
    workspace.run("review -l lib tweets.csv -o tweets.csv --force").assert_failure(&["one of the inputs"]);
    workspace.run("review -l lib tweets.csv --keep-columns -o kept.xlsx").assert_success();
    let kept = workspace.run("classify -l lib kept.xlsx --keep-columns --format csv").assert_success().stdout;
    assert!(kept.starts_with("\u{FEFF}id,text,day,nearest,confidence,label,"), "{kept}");

    workspace
        .run("review -l lib tweets.csv -o todo.csv")
        .assert_success()
        .assert_stderr_contains(&["2 of 2 rows"]);
    let table = String::from_utf8(workspace.read("todo.csv")).unwrap();
    assert!(table.contains(",'@coach") && table.contains(",'=rates"));
    workspace.write("todo.csv", table.replace(",\n", ",sports\n"));
    let summary = workspace.run("add -l lib todo.csv --format json").assert_success().parse_json();
    assert_eq!([&summary["documents"], &summary["unlabelled_documents"]], [26, 0]);
}

#[test]
fn signed_numbers_get_no_apostrophe() {
    let workspace = Workspace::new();
    let cells = ["-1,200.50", "-3%", "+1 200,5", "-$5", "-1e-3", "-1+cmd|x", "-A1", "+1-555"];
    workspace
        .write("a.jsonl", cells.map(|cell| format!("{}\n", json!({ "n": cell, "text": "goal" }))).concat());
    let table = workspace.run("classify a.jsonl --keep-columns --format csv").assert_success().stdout;
    let written = Vec::from_iter(
        csv::Reader::from_reader(table.as_bytes()).records().map(|row| row.unwrap()[0].to_owned()),
    );
    assert_eq!(written, ["-1,200.50", "-3%", "+1 200,5", "-$5", "-1e-3", "'-1+cmd|x", "'-A1", "'+1-555"]);
}

#[test]
fn table_of_ids_and_labels_refers_to_stored_documents_and_files() {
    let workspace = Workspace::new();
    workspace.write(
        "pool.csv",
        "id,text\nthe first of many rows,The doctor gave the patient a vaccine at the hospital\n",
    );
    workspace.run("build corpus --unlabelled pool.csv -o lib").assert_success();
    workspace.write(
        "inbox/labels.csv",
        "ID,Label\nthe first of many rows,medicine\ninbox/derby.txt,sports\n降息.txt,economy\n",
    );
    let metrics = workspace.run("eval -l lib inbox/labels.csv --format json").assert_success().parse_json();
    assert_eq!((&metrics["documents"], &metrics["accuracy"]), (&json!(3), &json!(1.0)));
    let summary = workspace.run("add -l lib inbox/labels.csv --format json").assert_success().parse_json();
    assert_eq!(
        (get_column(&summary["domains"], "documents"), &summary["unlabelled_documents"]),
        (json!([9, 9, 9]), &json!(0))
    );
    workspace.write("gone.jsonl", r#"{"id": "gone.txt", "label": "sports"}"#);
    workspace.run("add -l lib gone.jsonl").assert_failure(&["gone.jsonl:1", "neither a stored document"]);
}
