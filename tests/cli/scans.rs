//! OCR of images and scanned pages.

use crate::pdf::{create_pdf, draw_latin};
use crate::{CommandOutput, Workspace, read_fixture, remove_whitespace};

const PHRASES: [&str; 3] = ["粮食产量", "农民收入", "高标准农田"];

/// Runs with `PATH` set to one directory of the workspace.
fn run_with_tools(workspace: &Workspace, arguments: &str) -> CommandOutput {
    CommandOutput::new(
        workspace.create_command(arguments).env("PATH", workspace.resolve_path("tools")).output().unwrap(),
    )
}

#[cfg(unix)]
fn install_mock_tesseract(workspace: &Workspace, languages: &str, script_body: &str) {
    use std::os::unix::fs::PermissionsExt;
    workspace.write(
        "tools/tesseract",
        format!("#!/bin/sh\n[ \"$1\" = --list-langs ] && printf '{languages}' && exit\n{script_body}\n"),
    );
    std::fs::set_permissions(workspace.resolve_path("tools/tesseract"), PermissionsExt::from_mode(0o755))
        .unwrap();
}

#[test]
fn missing_tesseract_error_has_an_install_hint() {
    let workspace = Workspace::new();
    let bitmap = [&b"BM\x36\x10\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0"[..], &[b'x'; 4000]].concat();
    for content in [read_fixture("scan.png"), read_fixture("scan.tiff"), read_fixture("scan.pdf"), bitmap] {
        workspace.write("file", content);
        run_with_tools(&workspace, "text file").assert_failure(&[
            "file: ",
            "OCR",
            "Tesseract is not installed",
            "install",
        ]);
        assert!(
            !run_with_tools(&workspace, "text file --no-ocr")
                .assert_failure(&["file: ", "OCR"])
                .stderr
                .contains("install")
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn missing_language_is_reported_and_a_hang_times_out() {
    let workspace = Workspace::new();
    workspace.write("file", read_fixture("scan.png"));
    install_mock_tesseract(&workspace, r"eng\n", "");
    run_with_tools(&workspace, "text file").assert_failure(&["apt install tesseract-ocr-chi-sim"]);
    install_mock_tesseract(&workspace, r"eng\nchi_sim\n", "echo $$ > pid; exec /bin/sleep 600");
    run_with_tools(&workspace, "text file --time-limit 1").assert_failure(&["time limit of 4 s"]);
    let state = format!("/proc/{}/stat", String::from_utf8(workspace.read("pid")).unwrap().trim());
    crate::web::wait_until(|| std::fs::read_to_string(&state).ok().is_none_or(|state| state.contains(") Z")));
}

#[test]
#[ignore = "needs Tesseract"]
fn tesseract_reads_every_page_in_both_languages() {
    let workspace = Workspace::new();
    for name in ["scan.png", "scan.pdf", "scan.tiff"] {
        let text = workspace.extract_text(name, read_fixture(name));
        assert!(PHRASES.iter().all(|phrase| text.contains(phrase)), "{name}: {text}");
    }
    assert!(
        workspace
            .run("text scan.tiff")
            .assert_stderr_contains(&["--no-ocr"])
            .stdout
            .contains("young goalkeeper"),
        "its second page lies on its side"
    );
    workspace.write("cut.png", &read_fixture("scan.png")[..300]);
    workspace.run("text cut.png").assert_failure(&["cut.png: ", "damaged"]);
}

#[test]
#[ignore = "needs Tesseract"]
fn tesseract_reads_the_scanned_pages_among_others() {
    let workspace = Workspace::new();
    let mut reader = png::Decoder::new(std::io::Cursor::new(read_fixture("scan.png"))).read_info().unwrap();
    let mut dots = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut dots).unwrap();
    let hex: String = dots.iter().map(|byte| format!("{byte:02X}")).collect();
    let scan = format!("q 600 0 0 330 0 300 cm BI /W 1400 /H 500 /BPC 1 /CS /G /F /AHx ID {hex}> EI Q");
    let typed = ["first", "second", "third"]
        .map(|word| draw_latin(9.0, 9, &format!("The {word} page has a text of its own, which is typed")));
    let text = workspace.extract_text("file", create_pdf(&[&typed[..], &[scan]].concat(), &[]));
    assert!(text.starts_with("The first page") && remove_whitespace(&text).contains(PHRASES[0]), "{text}");
    for output in [workspace.run("text file --no-ocr"), run_with_tools(&workspace, "text file")] {
        assert!(
            output
                .assert_success()
                .assert_stderr_contains(&["1 of 4 pages", "OCR"])
                .stdout
                .ends_with("typed\n")
        );
    }
}

#[test]
fn truncated_tiff_is_damaged() {
    let (workspace, content) = (Workspace::new(), read_fixture("scan.tiff"));
    workspace.write("cut.tiff", &content[..content.len() * 9 / 10]);
    workspace.run("text cut.tiff").assert_failure(&["cut.tiff: ", "damaged", "page 2"]);
}
