//! Authorization and origin checks.

use serde_json::json;

use super::Server;
use crate::{CommandOutput, Workspace};

const TOKEN: &str = "0123456789abcdef";

#[test]
fn cross_origin_requests_are_rejected() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --edit");
    assert!(server.address.starts_with("127.0.0.1:"));
    server.post("/api/classify", json!([{ "text": "goal" }])).assert_status(200);
    let foreign_headers = [
        "Host: other.example",
        "Host: localhost.other.example",
        "Host: 127.0.0.1.other.example:80",
        "Origin: https://other.example",
        "Origin: http://127.0.0.1:1",
        "Origin: null",
        "Sec-Fetch-Site: cross-site",
        "Sec-Fetch-Site: same-site",
    ];
    for request in ["GET /api/results", "DELETE /api/results", "POST /api/classify", "OPTIONS /api/domains"] {
        for header in foreign_headers {
            let reply = server.send(request, &[header], b"");
            assert!(reply.status == 403 && !reply.head.contains("access-control"), "{request} {header}");
        }
    }
    let same_origin = format!("Origin: http://{}", server.address);
    for header in ["Host: LocalHost:9", "Host: [::1]:9", &same_origin, "Sec-Fetch-Site: same-origin"] {
        assert_eq!(server.send("GET /api/results", &[header], b"").assert_status(200)["total"], 1);
    }
    let page = server.send("GET /", &["Sec-Fetch-Site: cross-site"], b"");
    assert!(
        page.status == 200
            && page.head.contains("default-src 'none'")
            && page.head.contains("frame-ancestors 'none'")
    );
}

#[test]
fn non_loopback_address_requires_a_token_for_all_data() {
    let workspace = Workspace::with_library();
    let run_serve =
        |arguments| CommandOutput::new(workspace.create_serve_command(arguments).output().unwrap());
    run_serve("--host 0.0.0.0").assert_failure(&["needs a token"]);
    workspace.write("short", "secret");
    run_serve("--token-file short").assert_failure(&["short", "at least 16"]);

    workspace.write("token", format!("\u{FEFF}{TOKEN}\r\n"));
    let from_variable = Server::start(workspace.create_serve_command("-l lib").env("TEXTRAL_TOKEN", TOKEN));
    for server in [workspace.serve("-l lib --token-file token"), from_variable] {
        for (path, _) in server.get("/api/openapi.json")["paths"].as_object().unwrap().iter().skip(2) {
            server.request(&format!("GET {}", path.replace(['{', '}'], ""))).assert_error(401, "token");
        }
        let with = |token: &str| {
            server
                .send(
                    "GET /api/results",
                    &["Host: proxy.example", &format!("Authorization: Bearer {token}")],
                    b"",
                )
                .status
        };
        assert_eq!([with(""), with(&TOKEN[1..]), with(TOKEN)], [401, 401, 200]);
        assert_eq!(
            (server.get("/api/health"), server.request("GET /").status),
            (json!({ "status": "ok" }), 200)
        );
    }
}

#[test]
fn upload_file_name_is_never_used_as_a_path() {
    let workspace = Workspace::with_library();
    let rows = workspace
        .serve("-l lib")
        .upload("/api/classify", &[("inbox/flu.txt", b"The striker scored a goal.")])
        .assert_status(200);
    assert_eq!((&rows[0]["id"], &rows[0]["nearest"]), (&json!("inbox/flu.txt"), &json!("sports")));
}

#[test]
fn invalid_server_arguments_fail_at_startup() {
    let workspace = Workspace::with_library();
    let run_serve =
        |arguments: &str| CommandOutput::new(workspace.create_serve_command(arguments).output().unwrap());
    workspace.run("export -l lib -o copy").assert_success();
    run_serve("--edit").assert_failure(&["--library"]);
    run_serve("-l copy --edit").assert_failure(&["copy", "exported"]);
    run_serve("-l missing").assert_failure(&["missing"]);
    run_serve("-l no/such/directory --edit").assert_failure(&["directory does not exist"]);
    workspace.write("kept/results.sqlite", workspace.read("lib"));
    run_serve("-l lib").assert_failure(&["results.sqlite", "not a file of textral's results"]);
    assert_eq!(workspace.read("kept/results.sqlite"), workspace.read("lib"));
}

#[cfg(target_os = "linux")]
#[test]
fn results_are_stored_privately_in_the_user_data_directory() {
    use std::os::unix::fs::PermissionsExt;
    let workspace = Workspace::with_library();
    let server = Server::start(
        workspace
            .create_command("serve -l lib --port 0")
            .env("XDG_DATA_HOME", workspace.resolve_path("share")),
    );
    assert_eq!(
        server.get("/api/server")["data"],
        workspace.resolve_path("share/textral/results.sqlite").to_str().unwrap()
    );
    server.post("/api/classify", json!([{ "text": "goal" }])).assert_status(200);
    for name in workspace.list_files("share/textral").iter().map(String::as_str).chain([""]) {
        assert_eq!(
            workspace.resolve_path("share/textral").join(name).metadata().unwrap().permissions().mode()
                & 0o077,
            0
        );
    }
}

#[test]
fn token_is_generated_unless_the_user_declines_it() {
    let workspace = Workspace::with_library();
    let (mut first, second) = (workspace.serve("-l lib --edit"), workspace.serve("-l lib"));
    assert!(first.token.as_ref().is_some_and(|token| token.len() == 32) && first.token != second.token);
    for token in [second.token.clone(), None] {
        first.token = token;
        for path in ["results", "examples", "library/document?id=corpus/sports/tennis.txt"] {
            first.request(&format!("GET /api/{path}")).assert_error(401, "token");
        }
    }
    let open = workspace.serve("-l lib --no-token");
    assert_eq!((&open.token, &open.get("/api/results")["total"]), (&None, &json!(0)));
    CommandOutput::new(workspace.create_serve_command("--host 0.0.0.0 --no-token").output().unwrap())
        .assert_failure(&["needs a token"]);
}

#[test]
fn servers_that_share_a_data_directory_reach_only_their_own_library() {
    let workspace = Workspace::with_library();
    workspace.write("other/lib", workspace.read("lib"));
    let owner = workspace.serve("-l lib --edit");
    owner.post("/api/classify", json!([{ "text": "Xyzzy goal" }])).assert_status(200);
    owner.post("/api/classify?domains=sport,law", json!([{ "text": "Xyzzy court" }])).assert_status(200);
    owner.post("/api/results/1/correction", json!({ "domain": "sports" })).assert_status(202);
    let other = workspace.serve("-l other/lib --edit");
    for path in [
        "results/1",
        "results/2/analysis",
        "results/1/spectrum",
        "batches/1",
        "batches/2/review",
        "batches/1/download?output=zip",
    ] {
        other.request(&format!("GET /api/{path}")).assert_status(404);
    }
    for path in ["results/1/correction", "batches/1/unlabelled", "history/1/undo"] {
        other.post(&format!("/api/{path}"), json!({ "domain": "sports" })).assert_status(404);
    }
    other.post("/api/classify?batch=1", json!([{ "text": "goal" }])).assert_status(404);
    assert_eq!(other.request("DELETE /api/history").assert_status(200)["deleted"], 0);
    for server in [other, workspace.serve(""), workspace.serve("--domains sport,law")] {
        assert_eq!(
            (server.get("/api/results")["total"].take(), server.get("/api/batches")),
            (json!(0), json!([]))
        );
        assert!(
            !String::from_utf8(server.request("GET /api/results.csv").body).unwrap().contains("request:1")
        );
        server.request("DELETE /api/results/1").assert_status(404);
        assert_eq!(server.request("DELETE /api/results").assert_status(200)["deleted"], 0);
    }
    assert_eq!(
        (owner.get("/api/results")["total"].take(), owner.get("/api/history")[0]["step"].take()),
        (json!(2), json!(1))
    );
}

#[test]
fn legacy_results_are_assigned_by_library_name() {
    let workspace = Workspace::with_library();
    workspace.write("kept/results.sqlite", std::fs::read("tests/fixtures/results-1.sqlite").unwrap());
    assert_eq!(
        ["", "-l lib", ""].map(|arguments| workspace.serve(arguments).get("/api/results")["total"].take()),
        [0, 4, 0]
    );
}
