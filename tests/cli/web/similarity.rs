//! Comparing, searching and keywords over HTTP.

use serde_json::json;

use super::{read_texts, wait_until};
use crate::Workspace;

#[test]
fn responses_match_the_command_line_and_write_nothing() {
    let workspace = Workspace::with_library();
    let (server, before) = (workspace.serve("-l lib"), workspace.read("lib"));
    let files = ["inbox/flu.txt", "inbox/bread.txt"].map(|name| (name, workspace.read(name)));
    let mut compared = server
        .upload("/api/compare?tf=log&show=true", &files.each_ref().map(|(name, bytes)| (*name, &bytes[..])))
        .assert_status(200);
    let similar =
        server.post("/api/similar?measure=lsi&top=3", read_texts(&workspace, "inbox")).assert_status(200);
    let keywords = server
        .post("/api/keywords?method=cooccurrence&pos=n,v", read_texts(&workspace, "inbox"))
        .assert_status(200);
    assert!(workspace.read("lib") == before && server.get("/api/results")["total"] == 0);

    let left_out = compared.as_object_mut().unwrap().remove("left_out").unwrap();
    assert!(left_out["spectrum"].as_str().unwrap().contains("second text"));
    let errors = compared.as_object_mut().unwrap().remove("left_out_errors").unwrap();
    assert_eq!(errors["spectrum"]["error_code"], "text_has_no_domain");
    let printed = |command: &str| {
        workspace.run(&format!("{command} -l lib --format json")).assert_success().parse_json()
    };
    assert_eq!(compared, printed("compare inbox/flu.txt inbox/bread.txt --tf log --show"));
    assert_eq!(similar, printed("similar inbox --measure lsi --top 3"));
    assert_eq!(keywords, printed("keywords inbox --method cooccurrence --pos n,v"));

    workspace.run("add -l lib inbox/bread.txt --domain sports").assert_success();
    wait_until(|| {
        server.upload("/api/similar", &[("bread", &files[1].1)]).assert_status(200)[0]["id"]
            == "inbox/bread.txt"
    });
}

#[test]
fn inapplicable_request_is_rejected_with_its_cause() {
    let workspace = Workspace::new();
    let (server, two) = (workspace.serve(""), json!([{ "text": "a" }, { "text": "b" }]));
    server.post("/api/compare", read_texts(&workspace, "inbox")).assert_error(400, "not 4");
    server.post("/api/compare?measure=lsi", two.clone()).assert_error(422, "no documents");
    server.upload("/api/compare", &[("a.txt", b"a"), ("empty.txt", b"")]).assert_error(422, "empty.txt");
    server.post("/api/similar", two.clone()).assert_error(409, "no documents");
    server.post("/api/keywords?pos=noun", two.clone()).assert_error(400, "part of speech");
    server.post("/api/keywords?top=99999", two).assert_error(413, "limit");
}
