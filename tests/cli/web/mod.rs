//! Tests of `textral serve`, over HTTP on loopback. `tests/browser` tests the page.

mod batches;
mod deletion;
mod discovery;
mod editing;
mod freshness;
mod history;
mod limits;
mod results;
mod safety;
mod similarity;
mod tables;
mod undo;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::Workspace;

const BOUNDARY: &str = "b0undary";

struct Server {
    process: Child,
    /// `127.0.0.1:PORT`.
    address: String,
    /// The generated token, which every request sends.
    token: Option<String>,
}

struct Reply {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Workspace {
    fn create_serve_command(&self, arguments: &str) -> Command {
        let mut command = self.create_command(format!("serve --port 0 --data kept {arguments}").trim_end());
        command.env_remove("TEXTRAL_TOKEN");
        command
    }

    fn serve(&self, arguments: &str) -> Server {
        Server::start(&mut self.create_serve_command(arguments))
    }
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let (mut process, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let (address, fragment) = line.trim().trim_start_matches("http://").split_once('/').unwrap();
        Self {
            process,
            address: address.to_owned(),
            token: fragment.strip_prefix("#token=").map(str::to_owned),
        }
    }

    /// Sends a request's head. In HTTP/1.0 the reply ends with the connection, and has no chunks.
    fn send_head(&self, request: &str, headers: &[&str], length: usize) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let default_host = (!headers.iter().any(|header| header.starts_with("Host")))
            .then(|| format!("Host: {}", self.address));
        let authorization = self.token.as_ref().map(|token| format!("Authorization: Bearer {token}"));
        let headers: String = headers
            .iter()
            .copied()
            .chain(default_host.as_deref())
            .chain(authorization.as_deref())
            .flat_map(|line| [line, "\r\n"])
            .collect();
        write!(stream, "{request} HTTP/1.0\r\nContent-Length: {length}\r\n{headers}\r\n").unwrap();
        stream
    }

    fn send(&self, request: &str, headers: &[&str], body: &[u8]) -> Reply {
        let mut stream = self.send_head(request, headers, body.len());
        stream.write_all(body).unwrap();
        Reply::read(stream)
    }

    fn request(&self, request: &str) -> Reply {
        self.send(request, &[], b"")
    }

    #[track_caller]
    fn get(&self, path: &str) -> Value {
        self.request(&format!("GET {path}")).assert_status(200)
    }

    fn post(&self, path: &str, content: Value) -> Reply {
        self.send(
            &format!("POST {path}"),
            &["Content-Type: application/json"],
            format!("{content:#}").as_bytes(),
        )
    }

    fn upload(&self, path: &str, files: &[(&str, &[u8])]) -> Reply {
        self.send(&format!("POST {path}"), &[&create_form_header()], &create_form(files))
    }

    #[cfg(unix)]
    fn send_signal(&self, name: &str) {
        let sent = Command::new("sh").args(["-c", &format!("kill -{name} {}", self.process.id())]).status();
        assert!(sent.unwrap().success());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Reply {
    fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let body = bytes.split_off(memchr::memmem::find(&bytes, b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        Self { status: head[9..12].parse().unwrap(), head, body }
    }

    #[track_caller]
    fn assert_status(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", String::from_utf8_lossy(&self.body));
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    fn assert_error(&self, status: u16, reason: &str) {
        let error = self.assert_status(status)["error"].take();
        assert!(error.as_str().unwrap().contains(reason), "{error}");
    }
}

fn create_form_header() -> String {
    format!("Content-Type: multipart/form-data; boundary={BOUNDARY}")
}

fn create_form(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut body = Vec::new();
    for (name, content) in files {
        write!(
            body,
            "--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n"
        )
        .unwrap();
        body.extend([content, &b"\r\n"[..]].concat());
    }
    write!(body, "--{BOUNDARY}--\r\n").unwrap();
    body
}

/// Reads the files of `directory` as `[{"id", "text"}]`.
fn read_texts(workspace: &Workspace, directory: &str) -> Value {
    let names = workspace.list_files(directory).into_iter().map(|name| format!("{directory}/{name}"));
    names.map(|id| json!({ "text": String::from_utf8(workspace.read(&id)).unwrap(), "id": id })).collect()
}

#[track_caller]
pub(crate) fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
