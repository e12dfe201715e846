//! `textral discover`.

use serde_json::json;

use crate::{Workspace, get_column};

pub(crate) const TICKETS: &str = include_str!("../../examples/tickets.csv");

#[test]
fn table_becomes_domains_a_map_and_a_library() {
    let workspace = Workspace::new();
    workspace.write("t.csv", TICKETS);
    workspace.write("stop.txt", "parcel\n");
    let output = workspace
        .run("discover t.csv -o new --plot map.svg --stop-words stop.txt --format jsonl")
        .assert_success();
    let domains = output.parse_rows();
    assert_eq!(get_column(&domains, "document_count"), json!([16, 16, 16, 16]));
    let keywords = get_column(&domains, "keywords").to_string();
    assert!(keywords.contains("courier") && !keywords.contains("parcel"), "{keywords}");
    let (map, name) =
        (String::from_utf8(workspace.read("map.svg")).unwrap(), domains[0]["domain"].as_str().unwrap());
    assert!(map.contains(&format!("{} (16)", name.replace('&', "&amp;"))));

    let rows = workspace
        .run("discover t.csv --per-document --keep-columns --stop-words stop.txt --format jsonl")
        .parse_rows();
    let verdicts = workspace.run("classify -l new t.csv --format jsonl").parse_rows();
    assert_eq!(
        (get_column(&rows, "domain"), &rows[0]["ticket"]),
        (get_column(&verdicts, "nearest"), &json!("T-1001"))
    );
    workspace.run("classify -l new t.csv --precision 0.8").assert_failure(&["precision"]);
    workspace.run("discover t.csv -o new").assert_failure(&["--force"]);
    workspace.run("discover t.csv -o t.csv --force").assert_failure(&["t.csv"]);
    workspace.run("discover t.csv -l new").assert_success().assert_stderr_contains(&["No subject"]);
    assert_eq!(workspace.read("t.csv"), TICKETS.as_bytes());
}

#[test]
fn library_is_extended_by_the_subjects_that_it_lacks() {
    let workspace = Workspace::with_library();
    workspace.write("t.csv", TICKETS);
    let rows = workspace
        .run("discover t.csv inbox/derby.txt -l lib -o more --per-document --format jsonl")
        .assert_success()
        .parse_rows();
    let proposed_count = rows.as_array().unwrap().iter().filter(|row| row["domain"].is_string()).count();
    assert!(proposed_count >= 32, "{rows}");
    assert_eq!(
        workspace.run("classify -l more inbox/derby.txt --format jsonl").parse_rows()[0]["domain"],
        "sports"
    );
    workspace.run("export -l lib -o shared").assert_success();
    workspace.run("discover t.csv -l shared -o other").assert_failure(&["shared", "no documents"]);
}

#[test]
fn small_or_repeated_input_gets_a_message() {
    let workspace = Workspace::new();
    workspace.run("discover inbox").assert_failure(&["at least 20 documents", "there are 4"]);
    workspace.write("t.csv", format!("text\n{}", "The parcel is late\n".repeat(30)));
    workspace.run("discover t.csv").assert_failure(&["copies"]);
}
