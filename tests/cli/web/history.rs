//! Corrections, history and undo.

use serde_json::{Value, json};

use super::editing::{RECIPES, create_documents};
use super::{Server, read_texts};
use crate::{Workspace, get_column};

impl Server {
    fn undo(&self, step: &Value) -> Value {
        self.request(&format!("POST /api/history/{step}/undo")).assert_status(202)["step"].take()
    }

    /// Returns all state that an edit can change.
    fn get_contents(&self) -> [Value; 3] {
        self.get_domain_sizes();
        ["examples", "domains", "library"].map(|name| self.get(&format!("/api/{name}")))
    }
}

#[test]
fn every_edit_can_be_undone_and_redone_also_after_a_restart() {
    let workspace = Workspace::with_library();
    let mut server = workspace.serve("-l lib --edit");
    server.post("/api/classify", read_texts(&workspace, "inbox")).assert_status(200);
    let (before, example) = (server.get_contents(), server.get("/api/examples?domain=sports")[0].take());
    let move_request = json!({ "id": example["id"], "key": example["key"], "from": { "domain": "sports" }, "to": { "background": true } });
    let changes = [
        ("POST /api/domains".to_owned(), json!({ "domain": "food" })),
        ("POST /api/domains/description".into(), json!({ "domain": "sports", "description": "chess" })),
        ("POST /api/domains/rename".into(), json!({ "old": "sports", "new": "Sports" })),
        ("POST /api/domains/rename".into(), json!({ "old": "sports", "new": "economy", "merge": true })),
        ("DELETE /api/domains?domain=medicine".into(), Value::Null),
        ("POST /api/examples?domain=food".into(), create_documents(&RECIPES)),
        ("POST /api/examples/move".into(), move_request),
        (format!("DELETE /api/examples?domain=sports&id={}", example["id"].as_str().unwrap()), Value::Null),
        ("POST /api/results/1/correction".into(), json!({ "domain": "food" })),
        ("POST /api/batches/1/unlabelled".into(), Value::Null),
    ];
    for (request, body) in changes {
        server
            .send(&request, &["Content-Type: application/json"], body.to_string().as_bytes())
            .assert_status(202);
        let (after, step) = (server.get_contents(), server.wait_until_rebuilt()["step"].take());
        assert_ne!(after, before, "{request}");
        drop(server);
        server = workspace.serve("-l lib --edit");
        let undoing = server.undo(&step);
        server.request(&format!("POST /api/history/{step}/undo")).assert_error(404, "no step");
        assert_eq!(server.get_contents(), before, "{request}");
        let redo = server.undo(&undoing);
        assert_eq!(server.get_contents(), after, "{request}");
        server.undo(&redo);
    }
    assert_eq!((server.get_contents(), server.get("/api/results/1").get("corrected")), (before, None));
}

#[test]
fn corrected_text_gets_the_corrected_domain() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let mut documents = read_texts(&workspace, "inbox");
    documents.as_array_mut().unwrap().push(json!({ "text": "The striker scored." }));
    server.post("/api/classify", documents.clone()).assert_status(200);
    for (document, number) in documents.as_array().unwrap().iter().zip(1..) {
        for answer in [json!({ "domain": format!("K{number}") }), json!({ "background": true })] {
            server.post(&format!("/api/results/{number}/correction"), answer.clone()).assert_status(202);
            server.get_domain_sizes();
            let row =
                server.post("/api/classify?store=false", json!([document])).assert_status(200)[0].take();
            assert_eq!(row["domain"], answer["domain"], "{row}");
        }
    }
}

#[test]
fn untrainable_edit_does_not_block_others() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let labels = (0..=textral::library::MAX_DOMAINS)
        .map(|number| json!({ "text": "goal", "label": format!("d{number}x") }));
    server.post("/api/examples", labels.collect()).assert_status(202);
    server.post("/api/examples?domain=food", create_documents(&RECIPES)).assert_status(202);
    assert!(server.wait_until_rebuilt()["error"].as_str().unwrap().contains("over the limit"));
    assert_eq!(server.get("/api/library")["documents"], 27);
    let history = server.get("/api/history");
    assert_eq!(get_column(&history, "waiting"), json!([false, true]));
    server.undo(&history[1]["step"]);
    assert_eq!(server.get_domain_sizes().as_object().unwrap().len(), 4);
}

#[test]
fn label_issues_survive_a_restart_and_are_not_exported() {
    let workspace = Workspace::new();
    let mut random = fastrand::Rng::with_seed(1);
    let subjects = [
        ("sport", "goal striker coach match league penalty keeper derby"),
        ("bank", "loan rate credit bond deposit lender debt yield"),
    ];
    for number in 0..300 {
        let (label, words) = (subjects[number % 2].0, subjects[(number + usize::from(number == 7)) % 2].1);
        let words = Vec::from_iter(words.split(' '));
        let text = String::from_iter(
            (0..30).map(|_| format!("{}{} ", words[random.usize(..8)], char::from(b'a' + random.u8(..12)))),
        );
        workspace.append(
            "rows.jsonl",
            format!("{}\n", json!({ "id": format!("secret{number}"), "label": label, "text": text })),
        );
    }
    workspace.run("build rows.jsonl -o lib").assert_success().assert_stderr_contains(&["secret7:"]);
    let server = workspace.serve("-l lib --edit");
    let label_issues = server.get("/api/library/doubts");
    assert_eq!(get_column(&label_issues["suspects"], "id"), json!(["secret7"]));
    assert_eq!(
        label_issues["pairs"],
        json!([{ "domains": ["bank", "sport"], "examples": label_issues["suspects"] }])
    );
    server
        .post(
            "/api/library/doubts/dismissal",
            json!({ "key": label_issues["suspects"][0]["key"], "label": "bank", "dismissed": true }),
        )
        .assert_status(200);
    assert_eq!(server.get("/api/library/doubts"), json!({ "suspects": [], "pairs": [] }));
    server.post("/api/domains/rename", json!({ "old": "bank", "new": "finance" })).assert_status(202);
    server.wait_until_rebuilt();
    let generation = server.get("/api/server")["edition"].take();
    assert_eq!(server.get("/api/library/doubts")["suspects"], json!([]));
    workspace.run("rename -l lib finance money").assert_success().assert_stderr_contains(&["secret7:"]);
    super::wait_until(|| server.get("/api/server")["edition"] != generation);
    assert_eq!(server.get("/api/library/doubts")["suspects"], json!([]));
    workspace.run("export -l lib -o copy").assert_success();
    assert_eq!(textral::Library::open(workspace.resolve_path("copy")).unwrap().suspects(), []);
    workspace
        .serve("-l copy")
        .request("GET /api/library/document?id=secret7")
        .assert_error(404, "no example");
}

#[test]
fn clearing_the_history_deletes_removed_texts() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    server.post("/api/examples?domain=sports", create_documents(&["Xyzzy scored a goal"])).assert_status(202);
    server.request("DELETE /api/examples?domain=sports&id=note").assert_status(202);
    server.wait_until_rebuilt();
    assert!(super::deletion::is_on_disk(&workspace, "Xyzzy"));
    assert_eq!(
        server.request("DELETE /api/history").assert_status(200),
        json!({ "deleted": 2, "overwritten": true })
    );
    assert!(!super::deletion::is_on_disk(&workspace, "Xyzzy"));
}
