//! Size limits, concurrency, parser timeouts and shutdown.

use std::io::Write;
use std::thread;

use serde_json::json;

use super::{Reply, read_texts, wait_until};
use crate::pdf::create_endless_pdf;
use crate::{Workspace, compress_gzip, get_column, read_fixture};

#[test]
fn upload_over_a_limit_is_rejected_entirely() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --max-upload 1");
    Reply::read(server.send_head("POST /api/classify", &["Expect: 100-continue"], 1 << 40))
        .assert_error(413, "1 MiB");
    // This client sends the whole body before it reads the response.
    server.upload("/api/classify", &[("big", &vec![b'a'; 40 << 20])]).assert_error(413, "1 MiB");
    let rows = compress_gzip("{\"text\":\"a\"}\n".repeat(100_001).as_bytes());
    server
        .upload("/api/classify", &[("small", b"goal"), ("rows.gz", &rows)])
        .assert_error(413, "100000 documents");
    assert_eq!(server.get("/api/results")["total"], 0);
}

#[test]
fn full_queue_returns_503_and_recovers() {
    let workspace = Workspace::with_library();
    let server = workspace.serve("-l lib --queue 1");
    let mut first = server.send_head("POST /api/classify", &["Expect: 100-continue"], 2);
    thread::sleep(std::time::Duration::from_millis(500));
    let second = server.post("/api/classify", json!([]));
    second.assert_error(503, "queue is full");
    assert!(second.head.contains("retry-after: 1"));
    server.get("/api/health");
    first.write_all(b"[]").unwrap();
    Reply::read(first).assert_status(200);
    server.post("/api/classify", json!([])).assert_status(200);
}

#[test]
fn parser_timeout_fails_its_row_and_blocks_no_other_request() {
    let workspace = Workspace::with_library();
    let (server, valid_file) =
        (workspace.serve("-l lib --time-limit 4 --threads 1"), read_fixture("article.pdf"));
    thread::scope(|scope| {
        let blocked_request = scope.spawn(|| {
            server
                .upload("/api/classify", &[("bad", &create_endless_pdf()), ("good", &valid_file)])
                .assert_status(200)
        });
        thread::sleep(std::time::Duration::from_millis(200));
        server.post("/api/classify", json!([{ "id": "meanwhile", "text": "goal" }])).assert_status(200);
        let rows = blocked_request.join().unwrap();
        assert!(rows[0]["error"].as_str().unwrap().contains("time limit") && rows[1]["nearest"].is_string());
    });
    assert_eq!(get_column(&server.get("/api/results")["results"], "id"), json!(["good", "bad", "meanwhile"]));
}

#[test]
fn sixty_four_concurrent_clients_match_the_command_line() {
    let workspace = Workspace::with_library();
    let (server, documents) = (workspace.serve("-l lib"), read_texts(&workspace, "corpus"));
    let expected = workspace.run("classify -l lib corpus --format jsonl").assert_success().parse_rows();
    thread::scope(|scope| {
        for client in 0..64 {
            let (server, documents, expected) = (&server, &documents, &expected);
            scope.spawn(move || {
                for index in (client..client + 5).map(|iteration| iteration % 24) {
                    let [id, text] = ["id", "text"].map(|field| documents[index][field].as_str().unwrap());
                    assert_eq!(
                        server.upload("/api/classify", &[(id, text.as_bytes())]).assert_status(200)[0],
                        expected[index]
                    );
                }
            });
        }
    });
    assert_eq!(server.get("/api/results")["total"], 64 * 5);
}

#[cfg(unix)]
#[test]
fn shutdown_completes_accepted_requests() {
    let workspace = Workspace::with_library();
    let mut server = workspace.serve("-l lib --queue 1");
    let (_idle, body) = (
        std::net::TcpStream::connect(&server.address),
        super::create_form(&[("late.pdf", &read_fixture("article.pdf"))]),
    );
    let mut accepted = server.send_head("POST /api/classify", &[&super::create_form_header()], body.len());
    thread::sleep(std::time::Duration::from_millis(500));
    server.request("GET /api/results").assert_error(503, "queue is full");
    server.send_signal("TERM");
    wait_until(|| std::net::TcpStream::connect(&server.address).is_err());
    accepted.write_all(&body).unwrap();
    assert!(Reply::read(accepted).assert_status(200)[0]["nearest"].is_string());
    assert!(server.process.wait().unwrap().success());
    assert_eq!(workspace.serve("-l lib").get("/api/results/1")["id"], "late.pdf");
}

#[cfg(unix)]
#[test]
fn idle_connections_and_stalled_uploads_are_evicted() {
    let workspace = Workspace::with_library();
    let mut command = std::process::Command::new("sh");
    command.args([
        "-c",
        "ulimit -n 256; exec \"$0\" serve -l lib --port 0 --data kept --queue 60",
        env!("CARGO_BIN_EXE_textral"),
    ]);
    let server = super::Server::start(
        command.current_dir(workspace.resolve_path("")).stdout(std::process::Stdio::piped()),
    );
    let mut idle = Vec::from_iter((0..400).map(|_| std::net::TcpStream::connect(&server.address).unwrap()));
    server.post("/api/classify", json!([{ "text": "goal" }])).assert_status(200);
    // The newest connection is still open, so the response did not depend on the idle timeout.
    idle[399].write_all(b"GET /api/health HTTP/1.0\r\nHost: localhost\r\n\r\n").unwrap();
    Reply::read(idle.remove(399)).assert_status(200);
    let mut stalled = Vec::from_iter((0..60).map(|_| server.send_head("POST /api/classify", &[], 2)));
    wait_until(|| {
        thread::sleep(std::time::Duration::from_millis(300));
        server.post("/api/classify", json!([])).status == 200
    });
    stalled[59].write_all(b"[]").unwrap();
    Reply::read(stalled.remove(59)).assert_status(200);
}
