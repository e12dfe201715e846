//! Creating and editing a library with `--edit`.

use serde_json::{Value, json};

use super::{Server, read_texts, wait_until};
use crate::{Workspace, get_column};

impl Server {
    /// Waits until no rebuild is running, and returns the status of the changes.
    pub fn wait_until_rebuilt(&self) -> Value {
        wait_until(|| self.get("/api/changes")["rebuilding"] == false);
        self.get("/api/changes")
    }

    pub fn get_domain_sizes(&self) -> Value {
        assert_eq!(self.wait_until_rebuilt()["error"], Value::Null);
        let library = self.get("/api/library");
        let domains = library["domains"].as_array().unwrap().iter();
        domains.map(|domain| (domain["domain"].as_str().unwrap(), domain["documents"].clone())).collect()
    }
}

pub fn create_documents(texts: &[&str]) -> Value {
    texts.iter().map(|text| json!({ "id": "note", "text": text })).collect()
}

pub const RECIPES: [&str; 3] =
    ["Knead the dough with flour.", "Bake the dough in the oven.", "Flour and yeast make bread rise."];

#[test]
fn api_edits_match_a_command_line_build() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l new --edit");
    server.post("/api/classify", json!([])).assert_error(409, "no library yet");
    server.post("/api/domains", json!({ "domain": " sports " })).assert_status(202);
    server.post("/api/domains", json!({ "domain": "SPORTS" })).assert_error(409, "already");
    server.post("/api/domains", json!({ "domain": " " })).assert_error(400, "needs a name");
    assert_eq!(server.get_domain_sizes(), json!({ "sports": 0 }));

    for domain in ["sports", "economy", "medicine"] {
        server
            .post(
                &format!("/api/examples?domain={domain}"),
                read_texts(&workspace, &format!("corpus/{domain}")),
            )
            .assert_status(202);
    }
    assert_eq!(server.wait_until_rebuilt()["waiting"], json!([]));
    let expected = workspace.run("classify -l lib inbox --format jsonl").parse_rows();
    assert_eq!(server.post("/api/classify", read_texts(&workspace, "inbox")).assert_status(200), expected);
    assert_eq!(workspace.run("classify -l new inbox --format jsonl").parse_rows(), expected);
}

#[test]
fn examples_are_learned_once_each_even_across_a_kill() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let rows = server
        .post("/api/examples?domain=food", create_documents(&[RECIPES[0], RECIPES[1], RECIPES[1], "…"]))
        .assert_status(202);
    assert_eq!(get_column(&rows, "error"), json!([null, null, null, "the document has no words"]));
    server
        .upload("/api/examples", &[("t.csv", b"label,text\nSports,A late goal won the cup\n")])
        .assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 8, "food": 2, "medicine": 8, "sports": 9 }));
    server.post("/api/examples?domain=Food", create_documents(&RECIPES[2..])).assert_status(202);
    drop(server);

    let server = workspace.serve("-l lib --edit");
    assert_eq!(server.get_domain_sizes()["food"], 3);
    assert_eq!(
        get_column(&server.get("/api/examples?domain=food"), "id"),
        json!(["note", "note (2)", "note (3)"])
    );
    for id in ["note", "note%20(2)", "note%20(3)"] {
        server.request(&format!("DELETE /api/examples?domain=food&id={id}")).assert_status(202);
    }
    assert_eq!(server.get_domain_sizes()["food"], 0, "it stays, by its name");
    server.request("DELETE /api/examples?domain=sports&id=t.csv:2").assert_status(202);
    server.request("DELETE /api/domains?domain=food").assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 8, "medicine": 8, "sports": 8 }));
    assert_eq!(server.wait_until_rebuilt()["waiting"], json!([]));
}

#[test]
fn correction_moves_a_text_without_blocking_classification() {
    let workspace = Workspace::with_library();
    let (server, bread) = (workspace.serve("-l lib --edit"), json!([read_texts(&workspace, "inbox")[0]]));
    let verdict = || server.post("/api/classify", bread.clone()).assert_status(200)[0].take();
    let before = verdict();
    server.post("/api/results/1/correction", json!({ "domain": "medicine" })).assert_status(202);
    let mut seen = Vec::new();
    wait_until(|| {
        seen.push(verdict());
        server.get("/api/changes")["rebuilding"] == false
    });
    let after = verdict();
    assert_eq!((&before["domain"], &after["domain"]), (&Value::Null, &json!("medicine")));
    assert!(seen.iter().all(|row| *row == before || *row == after));

    server.post("/api/results/1/correction", json!({ "domain": "economy" })).assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 9, "medicine": 8, "sports": 8 }));
    server.post("/api/examples?background=true", create_documents(&RECIPES)).assert_status(202);
    server.post("/api/results/1/correction", json!({ "background": true })).assert_status(202);
    assert_eq!(
        (&server.get_domain_sizes()["economy"], &server.get("/api/library")["background_documents"]),
        (&json!(8), &json!(4))
    );
    assert_eq!(server.get("/api/results/1")["corrected"], json!({ "domain": null }));
}

#[test]
fn failed_rebuild_reports_its_cause_and_keeps_pending_edits() {
    let workspace = Workspace::new();
    let server = workspace.serve("-l new --edit");
    server
        .post(
            "/api/examples?domain=russian",
            create_documents(&["первый текст", "второй текст", "третий текст"]),
        )
        .assert_status(202);
    assert!(server.wait_until_rebuilt()["error"].as_str().unwrap().contains("only domain"));
    server.post("/api/examples?domain=food", create_documents(&RECIPES)).assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "food": 3, "russian": 3 }));
    server.post("/api/domains", json!({ "domain": "empty" })).assert_status(202);
    assert_eq!(server.request("DELETE /api/changes").assert_status(202)["waiting"], json!([]));
}

#[test]
fn edits_require_the_edit_flag() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib");
    for request in [
        "POST /api/domains",
        "DELETE /api/domains?domain=sports",
        "POST /api/examples?domain=a",
        "POST /api/results/1/correction",
    ] {
        server.request(request).assert_error(403, "--edit");
    }
}

#[test]
fn missing_library_is_not_recreated_from_pending_edits() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    std::fs::rename(workspace.resolve_path("lib"), workspace.resolve_path("away")).unwrap();
    server.post("/api/examples?domain=food", create_documents(&RECIPES)).assert_status(202);
    let state = server.wait_until_rebuilt();
    assert!(state["error"].as_str().unwrap().contains("lib: "), "{state}");
    assert_eq!(
        (&state["waiting"][0]["examples"], workspace.resolve_path("lib").exists()),
        (&json!(3), false)
    );
    assert_eq!(server.get("/api/library")["documents"], 24);

    std::fs::rename(workspace.resolve_path("away"), workspace.resolve_path("lib")).unwrap();
    server.request("POST /api/changes").assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 8, "food": 3, "medicine": 8, "sports": 8 }));
}

#[test]
fn names_descriptions_and_unlabelled_documents_work_as_on_the_command_line() {
    let workspace = Workspace::new();
    let server = workspace.serve("-l new --edit");
    let expected =
        workspace.run("classify --domains sport,economy inbox --format jsonl").assert_success().parse_rows();
    assert_eq!(
        server
            .post("/api/classify?domains=sport,economy", read_texts(&workspace, "inbox"))
            .assert_status(200),
        expected
    );
    server.post("/api/classify?domains=,", json!([])).assert_error(400, "contains no domain");

    server.post("/api/domains", json!({ "domain": "K1" })).assert_status(202);
    let state = server.wait_until_rebuilt();
    assert_eq!((&state["error"], &state["waiting"][0]["domain"]), (&Value::Null, &json!("K1")));
    server
        .post("/api/domains", json!({ "domain": "K1", "description": "football, tennis" }))
        .assert_status(202);
    server.post("/api/domains", json!({ "domain": "economy" })).assert_status(202);
    server.post("/api/examples?unlabelled=true", read_texts(&workspace, "corpus")).assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "K1": 0, "economy": 0 }));
    workspace.write("domains.txt", "K1: football, tennis\neconomy");
    let built = workspace
        .run("build --describe domains.txt --unlabelled corpus -o lib --format json")
        .assert_success()
        .parse_json();
    assert_eq!(server.get("/api/library"), built);
    server.request("DELETE /api/domains?domain=k1").assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 0 }));
}

#[test]
fn creating_a_domain_never_overwrites_a_description() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let create = |domain: &str, description: &str| {
        server.post("/api/domains", json!({ "domain": domain, "description": description }))
    };
    assert_eq!(create("food", "bread, soup").assert_status(202)["action"], "create_domain");
    create("Food", "pasta").assert_error(409, "\"food\" already");
    assert_eq!(create("Sports", "chess").assert_status(202)["action"], "describe");
    create("_none", "").assert_error(400, "background");
    assert_eq!(
        get_column(&server.get("/api/domains"), "description"),
        json!(["", "bread, soup", "", "chess"])
    );
}

#[test]
fn known_id_follows_the_conflict_policy() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let add = |query: &str, index: usize| {
        server.post(&format!("/api/examples?domain=food{query}"), create_documents(&[RECIPES[index]]))
    };
    add("", 0).assert_status(202);
    add("&on_conflict=refuse", 1).assert_error(409, "\"note\"");
    add("&on_conflict=replace", 1).assert_status(202);
    add("", 2).assert_status(202);
    assert_eq!(get_column(&server.get("/api/examples?domain=food"), "start"), json!(RECIPES[1..]));
    let rows = server
        .upload("/api/examples", &[("t.csv", b"text,status\na,open\nb,open\nc,closed\nd,closed\n")])
        .assert_status(202);
    assert!(rows[0]["error"].as_str().unwrap().contains("\"status\""), "{rows}");
}

#[test]
fn correction_keeps_the_other_labels_of_a_multi_label_text() {
    let workspace = Workspace::new();
    let subjects = [
        ("bank", "loan rate credit deposit"),
        ("sport", "goal striker coach match"),
        ("food", "bread soup flour oven"),
    ];
    for index in 0..90 {
        let chosen = &[subjects[index % 3], subjects[(index + 1) % 3]][..1 + index / 3 % 2];
        let (labels, words): (Vec<_>, Vec<_>) = chosen.iter().copied().unzip();
        let text = format!("{} item{index} code{index} entry{index}", words.join(" "));
        workspace
            .append("train.jsonl", format!("{}\n", json!({ "id": index, "label": labels, "text": text })));
    }
    workspace.run("build train.jsonl -o lib").assert_success();
    let server = workspace.serve("-l lib --edit");
    let rows = server
        .post("/api/classify", create_documents(&["loan rate credit deposit goal striker coach match"]))
        .assert_status(200);
    assert_eq!(rows[0]["domains"].as_array().unwrap().len(), 2, "{rows}");
    let correct = |body: Value| {
        server.post("/api/results/1/correction", body).assert_status(202);
        server.get("/api/results/1/analysis")["training_labels"].take()
    };
    assert_eq!(correct(json!({ "domain": "sport" })), json!(["bank", "sport"]));
    assert_eq!(correct(json!({ "domain": "food" })), json!(["bank", "food", "sport"]));
    assert_eq!(correct(json!({ "domains": ["food"] })), json!(["food"]));
}
