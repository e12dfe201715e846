//! Proposing and accepting domains.

use serde_json::json;

use crate::discover::TICKETS;
use crate::{Workspace, get_column};

#[test]
fn upload_gets_the_rows_of_the_command_line_and_stores_nothing() {
    let workspace = Workspace::new();
    workspace.write("t.csv", TICKETS);
    let (server, files) = (workspace.serve(""), [("t.csv", TICKETS.as_bytes())]);
    for (query, flags) in [("k=3", "-k 3"), ("per_document=true", "--per-document")] {
        let expected = workspace.run(&format!("discover t.csv {flags} --format jsonl")).parse_rows();
        assert_eq!(server.upload(&format!("/api/discover?{query}"), &files).assert_status(200), expected);
    }
    assert!(server.upload("/api/discover.png", &files).body.starts_with(b"\x89PNG"));
    server.upload("/api/discover?k=0", &files).assert_error(422, "from 1 to");
    server.post("/api/discover", json!([{ "text": "goal" }])).assert_error(422, "at least 20");
    assert_eq!(server.get("/api/results")["total"], 0);
}

#[test]
fn accepted_domains_sort_the_batch_after_a_restart() {
    for arguments in ["", "-l new --edit"] {
        let workspace = Workspace::new();
        let server = workspace.serve(arguments);
        server.post("/api/batches", json!({})).assert_status(201);
        server.upload("/api/classify?batch=1", &[("t.csv", TICKETS.as_bytes())]).assert_status(200);
        let mut proposals = server.post("/api/batches/1/discover", json!({})).assert_status(200);
        let (mut expected, names) = (vec![json!(null); 64], ["one, or so", "two", "three", "four"]);
        for (proposal, name) in proposals.as_array_mut().unwrap().iter_mut().zip(names) {
            proposal["domain"] = name.into();
            for result in proposal["results"].as_array().unwrap() {
                expected[result.as_u64().unwrap() as usize - 1] = name.into();
            }
        }
        server
            .post("/api/batches/1/domains", json!([proposals[0], proposals[0]]))
            .assert_error(409, "one, or so");
        let status = if arguments.is_empty() { 200 } else { 202 };
        server.post("/api/batches/1/domains", proposals).assert_status(status);
        drop(server);
        let server = workspace.serve(arguments);
        super::wait_until(|| server.get("/api/server")["ready"] == true);
        assert_eq!(
            get_column(&server.get("/api/batches/1/download?output=json"), "nearest"),
            json!(expected)
        );
    }
}
