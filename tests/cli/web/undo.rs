//! Undoing steps out of order, and the history of an earlier release.

use serde_json::{Value, json};

use super::editing::{RECIPES, create_documents};
use super::{Reply, Server, read_texts};
use crate::{Workspace, get_column};

const REMOVE_TENNIS: &str = "DELETE /api/examples?domain=sports&id=corpus/sports/tennis.txt";

impl Server {
    /// Returns the step's number.
    #[track_caller]
    fn submit(&self, path: &str, body: Value) -> Value {
        self.post(&format!("/api/{path}"), body).assert_status(202)["step"].take()
    }

    fn request_undo(&self, step: impl std::fmt::Display) -> Reply {
        self.request(&format!("POST /api/history/{step}/undo"))
    }

    fn get_description(&self, domain: &str) -> Value {
        let domains = self.get("/api/domains");
        domains.as_array().unwrap().iter().find(|row| row["domain"] == domain).unwrap()["description"].clone()
    }
}

#[test]
fn undoing_a_removal_keeps_a_later_description_and_a_later_name() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let removal = server.request(REMOVE_TENNIS).assert_status(202)["step"].take();
    server.submit("domains/description", json!({ "domain": "sports", "description": "chess" }));
    server.submit("domains/rename", json!({ "old": "sports", "new": "games" }));
    assert_eq!(server.get_domain_sizes()["games"], 7);
    server.request_undo(removal).assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 8, "games": 8, "medicine": 8 }));
    assert_eq!(server.get_description("games"), "chess");
}

#[test]
fn undoing_a_rename_keeps_later_examples_in_the_domain() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let rename = server.submit("domains/rename", json!({ "old": "sports", "new": "games" }));
    server
        .post("/api/examples?domain=games", create_documents(&["A late goal won the cup"]))
        .assert_status(202);
    server.wait_until_rebuilt();
    workspace.run("add -l lib inbox/derby.txt --domain games").assert_success();
    server.request_undo(rename).assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 8, "medicine": 8, "sports": 10 }));
}

#[test]
fn undo_that_would_lose_a_later_write_names_that_step() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    for _ in 0..2 {
        server.post("/api/classify", read_texts(&workspace, "inbox")).assert_status(200);
    }
    let move_example = |from: &str, to: &str| {
        let body =
            json!({ "id": "corpus/sports/tennis.txt", "from": { "domain": from }, "to": { "domain": to } });
        server.submit("examples/move", body)
    };
    let correct = |result: u8, domain: &str| {
        server.submit(&format!("results/{result}/correction"), json!({ "domain": domain }))
    };
    let pairs = [
        [move_example("sports", "economy"), move_example("economy", "medicine")],
        [correct(1, "economy"), correct(1, "medicine")],
        [correct(2, "sports"), correct(6, "sports")],
        [server.submit("domains", json!({ "domain": "health" })), correct(3, "health")],
    ];
    let sizes = server.get_domain_sizes();
    for [first, second] in &pairs {
        let response = server.request_undo(first);
        response.assert_error(409, &format!("later step {second} "));
        assert_eq!(response.assert_status(409)["conflict"]["step"], *second);
    }
    assert_eq!(server.get_domain_sizes(), sizes);
    for step in pairs.iter().flat_map(|pair| pair.iter().rev()) {
        server.request_undo(step).assert_status(202);
    }
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 8, "medicine": 8, "sports": 8 }));
}

#[test]
fn undo_is_rejected_after_an_external_change_to_its_document() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let removal = server.request(REMOVE_TENNIS).assert_status(202)["step"].take();
    server.wait_until_rebuilt();
    workspace.run("add -l lib corpus/sports/tennis.txt --domain economy").assert_success();
    server.request_undo(removal).assert_error(409, "outside this history");
}

#[test]
fn undoing_the_first_import_leaves_no_library_until_it_is_redone() {
    let workspace = Workspace::new();
    let server = workspace.serve("-l new --edit");
    server.post("/api/examples?domain=food", create_documents(&RECIPES)).assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "food": 3 }));
    let undo = server.request_undo(1).assert_status(202)["step"].take();
    assert_eq!(server.wait_until_rebuilt()["error"], Value::Null);
    assert_eq!(
        (server.get("/api/examples"), server.get("/api/server")["ready"].take()),
        (json!([]), json!(false))
    );
    assert!(!workspace.resolve_path("new").exists());
    server.request_undo(undo).assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "food": 3 }));
    server.request("DELETE /api/domains?domain=food").assert_error(409, "needs a domain");
}

#[test]
fn discarding_an_undo_restores_its_step_and_its_result() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    server.post("/api/classify", read_texts(&workspace, "inbox")).assert_status(200);
    let correction = server.submit("results/1/correction", json!({ "domain": "food" }));
    server.wait_until_rebuilt();
    let library = workspace.read("lib");
    // The rebuild then fails, and the cached training set stays valid.
    server.get("/api/domains");
    let mut permissions = workspace.resolve_path("lib").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(workspace.resolve_path("lib"), permissions).unwrap();
    server.request_undo(correction).assert_status(202);
    assert!(server.wait_until_rebuilt()["error"].as_str().unwrap().contains("read-only"));
    server.request("DELETE /api/changes").assert_status(202);
    assert_eq!(get_column(&server.get("/api/history"), "undone"), json!([false]));
    assert_eq!(server.get("/api/results/1")["corrected"], json!({ "domain": "food" }));
    assert!(server.get_domain_sizes()["food"] == 1 && workspace.read("lib") == library);
}

#[test]
fn request_with_an_idempotency_key_applies_once() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let send = |request: &str, key: &str| server.send(request, &[&format!("Idempotency-Key: {key}")], b"");
    let steps = [(); 2].map(|()| send(REMOVE_TENNIS, "a").assert_status(202)["step"].take());
    assert_eq!(steps, [1, 1]);
    send("DELETE /api/domains?domain=medicine", "a").assert_error(422, "step 1");
    assert_eq!(
        [(); 2].map(|()| send("POST /api/history/1/undo", "b").assert_status(202)["step"].take()),
        [2, 2]
    );
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 8, "medicine": 8, "sports": 8 }));
}

/// Release 0.3.0 wrote these steps: 1 removes an example of sports, 2 describes sports, 3 renames it to games, 4 adds
/// two examples of food, 5 corrects result 2, 6 moves an example to the background, 7 undoes that, and 8 merges
/// medicine into economy. Three are pending: 9 adds an example of law, 10 undoes that, and 11 corrects result 1.
fn serve_version_2_history(workspace: &Workspace) -> Server {
    workspace.write("lib", std::fs::read("tests/fixtures/results-2.library").unwrap());
    workspace.write("kept/results.sqlite", std::fs::read("tests/fixtures/results-2.sqlite").unwrap());
    let (connection, path) = (
        rusqlite::Connection::open(workspace.resolve_path("kept/results.sqlite")).unwrap(),
        workspace.resolve_path("lib").canonicalize().unwrap(),
    );
    for table in ["changes", "steps", "dismissed"] {
        connection
            .execute(&format!("UPDATE {table} SET library = ?"), [path.as_os_str().as_encoded_bytes()])
            .unwrap();
    }
    workspace.serve("-l lib --edit")
}

#[test]
fn legacy_history_migrates_and_undoes_to_the_first_library() {
    let workspace = Workspace::new();
    let server = serve_version_2_history(&workspace);
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 16, "food": 3, "games": 8 }));
    let history = server.get("/api/history");
    assert_eq!(get_column(&history, "step"), json!([11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1]));
    assert_eq!(
        get_column(&server.get("/api/results")["results"], "id"),
        json!(["adhoc", "derby.txt", "bread.txt"])
    );
    assert_eq!(server.get("/api/batches").as_array().unwrap().len(), 2);
    for step in [11, 8, 5, 4, 3, 2, 1] {
        server.request_undo(step).assert_status(202);
    }
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 8, "medicine": 8, "sports": 8 }));
    workspace.run("build corpus -o fresh").assert_success();
    for command in ["info --documents", "lexicon", "classify inbox"] {
        let [migrated, fresh] = ["lib", "fresh"]
            .map(|name| workspace.run(&format!("{command} -l {name}")).assert_success().stdout);
        assert_eq!(migrated, fresh);
    }
}

#[test]
fn legacy_history_undoes_out_of_order() {
    let workspace = Workspace::new();
    let server = serve_version_2_history(&workspace);
    server.request_undo(4).assert_error(409, "later step 11 ");
    for step in [1, 10, 7] {
        server.request_undo(step).assert_status(202);
    }
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 15, "food": 3, "games": 9, "law": 1 }));
    assert_eq!(server.get_description("games"), "chess");
}
