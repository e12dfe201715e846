//! What a client needs to stay current: revisions, preconditions, and answers under the current names.

use serde_json::json;

use crate::{Workspace, get_column};

const GOAL: &str = "The striker scored a goal in the football match";

#[test]
fn every_change_and_restart_shows_in_the_server_status() {
    let workspace = Workspace::with_library();
    let mut seen = std::collections::HashSet::new();
    for _ in 0..2 {
        let server = workspace.serve("-l lib");
        let mut assert_is_new = |is_expected| {
            let status = server.get("/api/server");
            assert_eq!(
                seen.insert(["instance", "edition", "revision"].map(|name| status[name].to_string())),
                is_expected
            );
        };
        assert_is_new(true);
        server.post("/api/classify", json!([{ "text": GOAL }])).assert_status(200);
        assert_is_new(true);
        server.get("/api/results");
        assert_is_new(false);
        server.request("DELETE /api/results").assert_status(200);
        assert_is_new(true);
    }
}

#[test]
fn required_domain_is_not_created_again_and_a_repeated_answer_makes_no_step() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    server.post("/api/classify", json!([{ "id": "a", "text": GOAL }])).assert_status(200);
    let correct =
        || server.post("/api/results/1/correction?require_domain=medicine", json!({ "domain": "medicine" }));
    assert_eq!(correct().assert_status(202)["action"], "correct");
    assert_eq!(correct().assert_status(202).get("action"), None);
    server.post("/api/domains/rename", json!({ "old": "medicine", "new": "health" })).assert_status(202);
    correct().assert_error(404, "medicine");
    assert_eq!(server.get("/api/results/1")["corrected"], json!({ "domain": "health" }));
    for (query, total) in [
        ("domain=health", 1),
        ("search=HEAL", 1),
        ("domain=sports", 1),
        ("domain=medicine", 0),
        ("results=", 0),
    ] {
        assert_eq!(server.get(&format!("/api/results?{query}"))["total"], total, "{query}");
    }
}

#[test]
fn domain_list_is_one_step() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    server.post("/api/domains/list", json!({ "list": "law = 法律: court; weather" })).assert_status(202);
    assert_eq!(
        get_column(&server.get("/api/domains"), "chinese_name"),
        json!([null, "法律", null, null, null])
    );
    assert_eq!(get_column(&server.get("/api/history"), "domains"), json!([["law", "weather"]]));
    server.request("POST /api/history/1/undo").assert_status(202);
    assert_eq!(get_column(&server.get("/api/domains"), "domain"), json!(["economy", "medicine", "sports"]));
}

#[test]
fn result_with_several_labels_is_found_by_each_and_has_its_blend() {
    let (workspace, subjects) = (
        Workspace::new(),
        [
            ("bank", "loan rate credit deposit"),
            ("sport", "goal striker coach match"),
            ("food", "bread soup oven"),
        ],
    );
    let rows = (0..90).map(|index| {
        let chosen = &[subjects[index % 3], subjects[(index + 1) % 3]][..1 + index / 3 % 2];
        let (labels, words): (Vec<_>, Vec<_>) = chosen.iter().copied().unzip();
        format!("{}\n", json!({ "label": labels, "text": format!("{} item{index} code{index} entry{index}", words.join(" ")) }))
    });
    workspace.write("train.jsonl", String::from_iter(rows));
    assert!(workspace.create_command("build train.jsonl -o lib").output().unwrap().status.success());
    let server = workspace.serve("-l lib");
    server
        .post("/api/classify", json!([{ "text": "loan rate credit deposit goal striker coach match" }]))
        .assert_status(200);
    for (domain, total) in [("bank", 1), ("sport", 1), ("food", 0)] {
        for parameter in ["domain", "search"] {
            assert_eq!(
                server.get(&format!("/api/results?{parameter}={domain}"))["total"],
                total,
                "{parameter}={domain}"
            );
        }
    }
    let spectra = server.get("/api/results/1/spectrum");
    assert_eq!(spectra["blend"]["domains"].as_array().unwrap().len(), 2);
    assert_ne!(spectra["blend"]["spectrum"], spectra["library"]);
    assert!(server.get("/api/results/1/spectrum?domain=food")["blend"].is_null());
}

#[test]
fn rejection_reason_agrees_with_the_spectrum() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib");
    let texts = ["tennis", "The quantum compiler emits bytecode for the kernel scheduler"];
    server.post("/api/classify", texts.map(|text| json!({ "text": text })).into()).assert_status(200);
    let reasons =
        [1, 2].map(|result| server.get(&format!("/api/results/{result}/analysis"))["why_none"].take());
    assert_eq!(reasons, ["little_text", "faint"]);
}
