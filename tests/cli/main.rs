//! End-to-end tests of the program.

mod build;
mod changes;
mod classify;
mod column_inference;
mod data_files;
mod descriptions;
mod details;
mod discover;
mod documents;
mod editing;
mod exports;
mod labels;
mod limits;
mod mail;
mod output;
mod overwriting;
mod pages;
mod pdf;
mod plots;
#[cfg(unix)]
mod readme;
mod reports;
mod round_trips;
mod scans;
mod similarity;
mod sorting;
mod starter;
mod table_directories;
mod tables;
mod web;
mod word;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A temporary working directory with a copy of `examples/`.
struct Workspace(TempDir);

struct CommandOutput {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        let entries = walkdir::WalkDir::new("examples").into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            workspace.write(file.path().strip_prefix("examples").unwrap(), fs::read(file.path()).unwrap());
        }
        workspace
    }

    /// Also builds the sample library as `lib`.
    fn with_library() -> Self {
        let workspace = Self::new();
        workspace.run("build corpus -o lib").assert_success();
        workspace
    }

    fn resolve_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.resolve_path(name)).unwrap()
    }

    fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.resolve_path(&name).parent().unwrap()).unwrap();
        fs::write(self.resolve_path(name), content).unwrap();
    }

    fn append(&self, name: &str, content: String) {
        let mut file = fs::File::options().append(true).create(true).open(self.resolve_path(name)).unwrap();
        file.write_all(content.as_bytes()).unwrap();
    }

    /// Lists the files under `directory`, including hidden ones, in sorted order.
    fn list_files(&self, directory: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.resolve_path(directory))
            .sort_by_file_name()
            .into_iter()
            .map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .map(|file| file.path().strip_prefix(self.resolve_path(directory)).unwrap().display().to_string())
            .collect()
    }

    fn create_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_textral"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Returns the text extracted from a file with this content, with whitespace collapsed.
    #[track_caller]
    fn extract_text(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        self.write(name, content);
        Vec::from_iter(self.run(&format!("text {name}")).assert_success().stdout.split_whitespace()).join(" ")
    }

    /// Returns one field of each document of `input`.
    #[track_caller]
    fn read_field(&self, input: &str, field: &str) -> Value {
        get_column(&self.run(&format!("text {input} --format jsonl")).assert_success().parse_rows(), field)
    }

    fn run(&self, arguments: &str) -> CommandOutput {
        self.run_with_stdin(arguments, "")
    }

    fn run_with_stdin(&self, arguments: &str, input: impl AsRef<[u8]>) -> CommandOutput {
        let mut child = self.create_command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
        CommandOutput::new(child.wait_with_output().unwrap())
    }

    /// Runs under `ulimit` with these flags.
    #[cfg(unix)]
    fn run_limited(&self, limit: &str, arguments: &str) -> CommandOutput {
        let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {arguments}");
        let mut shell = Command::new("sh");
        CommandOutput::new(
            shell
                .args(["-c", &script, env!("CARGO_BIN_EXE_textral")])
                .current_dir(self.0.path())
                .output()
                .unwrap(),
        )
    }
}

impl CommandOutput {
    fn new(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn assert_success(self) -> Self {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    fn assert_stderr_contains(self, words: &[&str]) -> Self {
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{words:?} not in: {}", self.stderr);
        self
    }

    #[track_caller]
    fn assert_failure(self, words: &[&str]) -> Self {
        assert_eq!(self.status, 2, "{}", self.stderr);
        self.assert_stderr_contains(words)
    }

    fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    fn parse_rows(&self) -> Value {
        self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
    }
}

fn read_fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new("tests/fixtures/documents").join(name)).unwrap()
}

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut compressed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    compressed.write_all(bytes).unwrap();
    compressed.finish().unwrap()
}

fn remove_whitespace(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Returns one field of every row.
fn get_column(rows: &Value, field: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}
