//! Deletion of results, and what remains on disk.

use serde_json::{Value, json};

use super::{Server, wait_until};
use crate::Workspace;

pub fn is_on_disk(workspace: &Workspace, word: &str) -> bool {
    let files = workspace
        .list_files("kept")
        .into_iter()
        .filter_map(|name| std::fs::read(workspace.resolve_path("kept").join(name)).ok());
    files.into_iter().any(|bytes| memchr::memmem::find(&bytes, word.as_bytes()).is_some())
}

fn create_long_texts(count: usize, kilobytes: usize) -> Value {
    json!(vec![json!({ "text": "Xyzzy goal".to_owned() + &" ".repeat(1000 * kilobytes) }); count])
}

#[test]
fn blank_filter_deletes_nothing() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib");
    server.post("/api/classify", create_long_texts(2, 0)).assert_status(200);
    for filter in ["search=", "search=%20+", "domain=", "search=&after=0", "outcome=", "before="] {
        server.request(&format!("DELETE /api/results?{filter}")).assert_status(400);
    }
    assert_eq!(server.get("/api/results?search=")["total"], 2);
    assert_eq!(server.request("DELETE /api/results").assert_status(200)["deleted"], 2);
}

#[test]
fn deleted_text_is_purged_when_the_last_reader_closes() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib");
    server.post("/api/classify", create_long_texts(1, 0)).assert_status(200);
    let reader = rusqlite::Connection::open(workspace.resolve_path("kept/results.sqlite")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM texts").unwrap();
    let reply = server.request("DELETE /api/results/1").assert_status(200);
    assert_eq!(reply, json!({ "deleted": 1, "overwritten": false }));
    reader.execute_batch("COMMIT").unwrap();
    wait_until(|| !is_on_disk(&workspace, "Xyzzy"));
}

#[test]
fn file_shrinks_also_if_an_earlier_release_made_it() {
    let workspace = Workspace::with_library();
    workspace.write("kept/results.sqlite", std::fs::read("tests/fixtures/results-1.sqlite").unwrap());
    let server = workspace.serve("-l lib");
    assert_eq!(
        server.get("/api/results/3")["text"].as_str().unwrap().as_bytes(),
        workspace.read("inbox/flu.txt")
    );
    server.post("/api/classify", create_long_texts(40, 100)).assert_status(200);
    let bytes = || workspace.resolve_path("kept/results.sqlite").metadata().unwrap().len();
    assert!(bytes() > 4_000_000);
    let reply = server.request("DELETE /api/results?search=xyzzy").assert_status(200);
    assert_eq!(reply, json!({ "deleted": 40, "overwritten": true }));
    assert!(bytes() < 100_000 && !is_on_disk(&workspace, "Xyzzy"));
    assert_eq!(server.get("/api/results")["total"], 4);
}

#[test]
#[ignore = "mounts a small disk, which needs Linux's user namespaces"]
fn results_can_be_deleted_from_a_full_disk() {
    let workspace = Workspace::with_library();
    std::fs::create_dir(workspace.resolve_path("kept")).unwrap();
    let script = "mount -t tmpfs -o size=32m disk kept && exec \"$0\" serve -l lib --port 0 --data kept";
    let mut command = std::process::Command::new("unshare");
    command
        .args(["-rm", "sh", "-c", script, env!("CARGO_BIN_EXE_textral")])
        .current_dir(workspace.resolve_path(""));
    let server =
        Server::start(command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::null()));
    let fill = || {
        (0..1000).take_while(|_| server.post("/api/classify", create_long_texts(20, 5)).status == 200).count()
    };
    // Longer than the reserved disk space.
    server.post("/api/classify", create_long_texts(1, 6000)).assert_status(200);
    assert!((50..1000).contains(&fill()));
    for result_id in [2, 1] {
        let reply = server.request(&format!("DELETE /api/results/{result_id}")).assert_status(200);
        assert_eq!(reply, json!({ "deleted": 1, "overwritten": true }));
        fill();
    }
    assert_eq!(server.request("DELETE /api/results").assert_status(200)["overwritten"], true);
    assert_eq!(server.get("/api/results")["total"], 0);
    assert!(fill() > 100);
}

fn is_in_library(workspace: &Workspace, word: &str) -> bool {
    textral::TrainingSet::open(workspace.resolve_path("lib"))
        .unwrap()
        .documents()
        .any(|document| document.text.contains(word))
}

#[test]
fn deletion_lists_remaining_copies_which_can_be_deleted() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    let documents = json!([{ "id": "a", "text": "Xyzzy goal" }, { "id": "b", "text": "Plugh loan" }]);
    server.post("/api/classify", documents).assert_status(200);
    for (result, domain) in [(1, "sports"), (2, "economy")] {
        server
            .post(&format!("/api/results/{result}/correction"), json!({ "domain": domain }))
            .assert_status(202);
    }
    server.request("DELETE /api/domains?domain=economy").assert_status(202);
    server.wait_until_rebuilt();
    let copies = ["results/1", "results"].map(|path| {
        server.request(&format!("DELETE /api/{path}")).assert_status(200)["remaining_copies"][0].take()
    });
    let locations = copies.each_ref().map(|copy| json!([copy["library"], copy["history"]]));
    assert_eq!(locations, [json!([["a"], []]), json!([[], [3]])]);
    assert!(is_in_library(&workspace, "Xyzzy") && is_on_disk(&workspace, "Plugh"));

    let keys = copies.each_ref().map(|copy| &copy["key"]);
    assert_eq!(server.post("/api/copies/deletion", json!({ "keys": keys })).assert_status(200)["deleted"], 2);
    server.wait_until_rebuilt();
    // The rest of the removed domain can still be restored.
    assert_eq!(crate::get_column(&server.get("/api/history"), "step"), json!([3]));
    server.request("POST /api/history/3/undo").assert_status(202);
    assert_eq!(server.get_domain_sizes(), json!({ "economy": 8, "medicine": 8, "sports": 8 }));
    assert!(
        ["Xyzzy", "Plugh"]
            .iter()
            .all(|word| !is_on_disk(&workspace, word) && !is_in_library(&workspace, word))
    );
}

#[test]
fn clearing_the_history_also_clears_a_pending_removal() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    server
        .post("/api/examples?domain=sports", json!([{ "id": "a", "text": "Xyzzy goal" }]))
        .assert_status(202);
    server.wait_until_rebuilt();
    // This transaction blocks the rebuild.
    let revision = textral::library::Revision::begin(workspace.resolve_path("lib"), || ()).unwrap();
    server.request("DELETE /api/examples?domain=sports&id=a").assert_status(202);
    assert_eq!(
        server.request("DELETE /api/history").assert_status(200),
        json!({ "deleted": 2, "overwritten": false })
    );
    drop(revision);
    assert_eq!(
        (server.get_domain_sizes()["sports"].take(), server.get("/api/history")),
        (json!(8), json!([]))
    );
    assert!(!is_on_disk(&workspace, "Xyzzy") && !is_in_library(&workspace, "Xyzzy"));
}

#[test]
fn request_that_fails_output_validation_is_not_stored() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib");
    for numbered in [false, true] {
        let path = format!("/api/classify?keep_columns=true&output=xlsx&numbered={numbered}");
        server.post(&path, create_long_texts(1, 40)).assert_error(400, "Excel");
    }
    assert!(server.get("/api/results")["total"] == 0 && !is_on_disk(&workspace, "Xyzzy"));
}
