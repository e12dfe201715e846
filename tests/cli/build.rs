use std::fs;

use serde_json::{Value, json};
use textral::document::Inputs;

use crate::{Workspace, get_column};

fn build_and_list_domains(workspace: &Workspace, inputs: &str) -> Value {
    let summary =
        workspace.run(&format!("build {inputs} -o lib --force --format json")).assert_success().parse_json();
    get_column(&summary["domains"], "domain")
}

#[test]
fn labels_come_from_subdirectories_directories_or_the_flag() {
    let workspace = Workspace::new();
    assert_eq!(build_and_list_domains(&workspace, "corpus"), json!(["economy", "medicine", "sports"]));
    assert_eq!(
        build_and_list_domains(&workspace, "corpus/sports/ corpus/economy/."),
        json!(["economy", "sports"])
    );
    assert_eq!(
        build_and_list_domains(&workspace, "corpus/sports --background corpus/economy --background inbox"),
        json!(["sports"])
    );
    assert_eq!(build_and_list_domains(&workspace, "corpus --domain 新闻 --method paper"), json!(["新闻"]));

    fs::create_dir(workspace.resolve_path("corpus/体育 新闻")).unwrap();
    fs::rename(workspace.resolve_path("corpus/sports"), workspace.resolve_path("corpus/体育 新闻/2024"))
        .unwrap();
    assert_eq!(build_and_list_domains(&workspace, "corpus"), json!(["economy", "medicine", "体育 新闻"]));
}

#[test]
fn label_variants_map_to_one_domain() {
    let workspace = Workspace::with_library();
    let clean = ["lexicon -l lib --domain sports", "eval -l lib corpus"]
        .map(|command| workspace.run(command).assert_success().stdout);
    for (label, file) in [("Sports", "tennis"), ("ｓｐｏｒｔｓ", "league"), ("sports．", "足球")] {
        let old = format!("corpus/sports/{file}.txt");
        let text = String::from_utf8(workspace.read(&old)).unwrap();
        workspace.write(format!("{file}.jsonl"), json!({ "label": label, "text": text }).to_string());
        fs::remove_file(workspace.resolve_path(old)).unwrap();
    }
    let inputs = "corpus tennis.jsonl league.jsonl 足球.jsonl";
    workspace
        .run(&format!("build {inputs} -o lib --force"))
        .assert_success()
        .assert_stderr_contains(&["\"Sports\" is taken as \"sports\""]);
    let commands = ["lexicon -l lib --domain SPORTS", &format!("eval -l lib {inputs}")];
    assert_eq!(commands.map(|command| workspace.run(command).assert_success().stdout), clean);
}

#[cfg(target_os = "linux")]
#[test]
fn non_utf8_directory_names_stay_distinct_domains() {
    use std::os::unix::ffi::OsStrExt;
    let workspace = Workspace::new();
    for (domain, bytes) in [("economy", b"\xbe\xad"), ("sports", b"\xbc\xc3")] {
        let corpus = workspace.resolve_path("corpus");
        fs::rename(corpus.join(domain), corpus.join(std::ffi::OsStr::from_bytes(bytes))).unwrap();
    }
    assert_eq!(build_and_list_domains(&workspace, "corpus"), json!([r"\xbc\xc3", r"\xbe\xad", "medicine"]));
}

#[test]
fn output_is_invariant_to_threads_order_ids_and_input_kind() {
    let workspace = Workspace::new();
    // Enough documents for several chunks and batches.
    let documents: Vec<_> =
        Inputs::new([workspace.resolve_path("corpus")]).batches().flatten().map(Result::unwrap).collect();
    let row = |index: usize| {
        let document = &documents[index % documents.len()];
        let text: String = document.text.chars().skip(index / documents.len()).collect();
        format!("{}\n", json!({ "label": document.label, "text": text }))
    };
    workspace.write("forward.jsonl", (0..600).map(row).collect::<String>());
    workspace.write("backward.jsonl", (0..600).rev().map(row).collect::<String>());
    workspace.write("same-as-corpus.jsonl", (0..24).map(row).collect::<String>());
    for method in ["carriers", "paper"] {
        let outputs = |input: &str, threads: usize| {
            let build = format!("build {input} -o lib --force --method {method}");
            [&build, "lexicon -l lib", "classify -l lib forward.jsonl"].map(|command| {
                workspace
                    .run(&format!("{command} --format jsonl --threads {threads}"))
                    .assert_success()
                    .stdout
            })
        };
        let (expected, file) = (outputs("forward.jsonl", 1), workspace.read("lib"));
        assert!(
            outputs("forward.jsonl", 5) == expected && workspace.read("lib") == file,
            "{method}: threads"
        );
        assert!(outputs("backward.jsonl", 2) == expected, "{method}: order");
        assert!(outputs("corpus", 2) == outputs("same-as-corpus.jsonl", 2), "{method}: kind");
    }
}

#[test]
fn skipped_documents_are_listed() {
    let workspace = Workspace::new();
    workspace.write("corpus/loose.txt", "no label");
    workspace.write("corpus/sports/dashes.txt", "---");
    workspace.write("corpus/sports/.DS_Store", [0, 255]);
    workspace.write("corpus/sports/~$report.docx", [0, 255]);
    workspace.write("corpus/.git/config", "hidden");
    fs::create_dir(workspace.resolve_path("corpus/law")).unwrap();
    let listed = [
        "loose.txt: it has no label",
        "dashes.txt: the document has no words",
        "\"law\" is learned from its name",
    ];
    workspace
        .run("build corpus -o corpus/lib")
        .assert_success()
        .assert_stderr_contains(&listed)
        .assert_stderr_contains(&["2 skipped", "holds the full text"]);
    workspace
        .run("build corpus -o corpus/lib --force")
        .assert_success()
        .assert_stderr_contains(&["2 skipped"]);

    workspace.write("corpus/sports/cut.pdf", "%PDF-1.4");
    workspace.run("build corpus -o lib").assert_failure(&["cut.pdf: the PDF is damaged", "Wrote lib"]);
    assert_eq!(workspace.run("info -l lib --format json").assert_success().parse_json()["documents"], 24);
}

#[test]
fn failed_build_reports_its_cause_and_changes_no_file() {
    let workspace = Workspace::with_library();
    workspace.write("small/法律/only.txt", "合同");
    workspace.write("blank.txt", "---");
    workspace.write("rows.jsonl", "{\"text\": \"a\"}");
    let (before, entries) =
        (workspace.read("lib"), fs::read_dir(workspace.resolve_path("")).unwrap().count());
    let failures: [(&str, &[&str]); 9] = [
        ("corpus -o lib", &["lib", "--force"]),
        ("small/法律 -o lib --force --method paper", &["\"法律\" has 1"]),
        ("corpus/sports --background blank.txt -o lib --force", &["background", "has 0"]),
        ("corpus/sports corpus/economy corpus/typo -o lib --force", &["corpus/typo"]),
        ("inbox/flu.txt -o lib --force", &["no labelled documents"]),
        ("corpus -o lib --force --reject-rate 5", &["0.05 for 5%"]),
        ("corpus -o lib --force --method other", &["carriers", "paper"]),
        ("corpus -o nowhere/lib", &["nowhere/lib", "directory does not exist"]),
        ("corpus rows.jsonl -o rows.jsonl --force", &["its own inputs"]),
    ];
    for (arguments, words) in failures {
        assert_eq!(workspace.run(&format!("build {arguments}")).assert_failure(words).stdout, "");
    }
    assert!(workspace.read("lib") == before);
    assert_eq!(fs::read_dir(workspace.resolve_path("")).unwrap().count(), entries);
}
