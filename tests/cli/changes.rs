//! `add`, `remove` and `export`, also when killed or run concurrently.

use std::fs;
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::{Workspace, get_column};

/// Captures all user-visible output of a library.
fn capture_outputs(workspace: &Workspace, library: &str) -> [String; 3] {
    ["info", "lexicon", "classify inbox"].map(|command| {
        workspace.run(&format!("{command} -l {library} --format jsonl")).assert_success().stdout
    })
}

fn count_documents(workspace: &Workspace) -> u64 {
    workspace.run("info -l lib --format json").assert_success().parse_json()["documents"].as_u64().unwrap()
}

#[test]
fn add_and_remove_match_a_full_build() {
    let workspace = Workspace::new();
    workspace.write("words.txt", "企业贷款\n");
    for options in ["--reject-rate 0.2 --dictionary words.txt --max-terms 300", "--method paper"] {
        let build_from_scratch = |inputs: &str| {
            workspace.run(&format!("build {inputs} -o fresh --force {options}")).assert_success();
            capture_outputs(&workspace, "fresh")
        };
        workspace
            .run(&format!("build corpus/economy corpus/sports -o lib --force {options}"))
            .assert_success();
        let two_domains = workspace.read("lib");
        workspace
            .run("add -l lib corpus")
            .assert_success()
            .assert_stderr_contains(&["8 added, 0 replaced, 16 already there"]);
        assert_eq!(capture_outputs(&workspace, "lib"), build_from_scratch("corpus"));

        workspace.run("add -l lib inbox/derby.txt --domain Sports").assert_success();
        workspace.write("extra/sports/derby.txt", workspace.read("inbox/derby.txt"));
        assert_eq!(
            capture_outputs(&workspace, "lib"),
            build_from_scratch("corpus/economy corpus/medicine corpus/sports extra/sports")
        );

        workspace
            .run("remove -l lib --id inbox/derby.txt")
            .assert_success()
            .assert_stderr_contains(&["1 removed"]);
        workspace
            .run("remove -l lib --domain medicine")
            .assert_success()
            .assert_stderr_contains(&["8 removed"]);
        assert!(workspace.read("lib") == two_domains, "not a byte of what was removed stays");
    }
}

#[test]
fn known_document_changes_nothing_and_a_changed_one_needs_replace() {
    let workspace = Workspace::with_library();
    let before = workspace.read("lib");
    workspace.run("add -l lib ./corpus/").assert_success().assert_stderr_contains(&["0 added"]);
    workspace
        .run("add -l lib corpus/sports/tennis.txt --domain economy")
        .assert_failure(&["tennis.txt", "--replace"]);
    workspace.write("corpus/sports/tennis.txt", "A new racket won the final.");
    workspace.write("corpus/sports/new.txt", "The team scored.");
    workspace.run("add -l lib corpus").assert_failure(&["\"corpus/sports/tennis.txt\"", "--replace"]);
    assert!(workspace.read("lib") == before);

    workspace
        .run("add -l lib corpus --replace")
        .assert_success()
        .assert_stderr_contains(&["1 added, 1 replaced, 23 already there"]);
    workspace.run("build corpus -o fresh").assert_success();
    assert!(workspace.read("lib") == workspace.read("fresh"));
    for (text, added) in [("one goal", "1 added"), ("two goals", "1 added"), ("one goal", "0 added")] {
        workspace
            .run_with_stdin("add -l lib - --domain sports", text)
            .assert_success()
            .assert_stderr_contains(&[added]);
    }
}

#[test]
fn invalid_edit_reports_its_cause_and_changes_no_file() {
    let workspace = Workspace::new();
    workspace.run("build corpus/economy corpus/sports -o lib").assert_success();
    workspace.run("export -l lib -o copy").assert_success();
    let (library, files) = (workspace.read("lib"), workspace.list_files(""));
    let failures: [(&str, &[&str]); 10] = [
        ("remove -l lib --id nobody", &["lib", "\"nobody\""]),
        ("remove -l lib --domain law", &["no domain \"law\""]),
        ("remove -l lib --domain sports --domain economy", &["nothing has changed", "no labelled documents"]),
        ("add -l lib inbox/flu.txt", &["it has no label"]),
        ("add -l missing corpus", &["missing"]),
        ("add -l copy corpus", &["copy", "exported copy"]),
        ("remove -l copy --domain sports", &["exported copy"]),
        ("export -l lib -o ./lib --force", &["its source"]),
        ("export -l lib -o copy", &["--force"]),
        ("add -l lib corpus --stop-words nowhere", &["nowhere"]),
    ];
    for (command, words) in failures {
        workspace.run(command).assert_failure(words);
    }
    assert!(workspace.read("lib") == library && workspace.list_files("") == files);
}

#[test]
fn text_under_two_labels_is_reported_and_so_is_its_copy_on_removal() {
    let workspace = Workspace::new();
    workspace.write("corpus/economy/copy.txt", workspace.read("corpus/sports/tennis.txt"));
    workspace.run("build corpus -o lib").assert_success().assert_stderr_contains(&[
        "2 labels",
        "corpus/economy/copy.txt",
        "corpus/sports/tennis.txt",
    ]);
    let listed = workspace.run("info -l lib --documents --format jsonl").assert_success().parse_rows();
    assert!(
        listed.as_array().unwrap().contains(&json!({ "id": "corpus/economy/copy.txt", "label": "economy" }))
    );
    workspace
        .run("remove -l lib --id corpus/economy/copy.txt")
        .assert_success()
        .assert_stderr_contains(&["stays", "corpus/sports/tennis.txt"]);
}

#[test]
fn export_classifies_the_same_without_texts_or_ids() {
    let workspace = Workspace::new();
    workspace.write("stop.txt", "coach\n");
    for method in ["carriers", "paper"] {
        workspace
            .run(&format!("build corpus -o lib --force --method {method} --stop-words stop.txt"))
            .assert_success();
        let summary =
            workspace.run("export -l lib -o copy --force --format json").assert_success().parse_json();
        assert_eq!((&summary["holds_texts"], &summary["stop_words"]), (&json!(false), &json!(1)));
        assert_eq!(capture_outputs(&workspace, "copy")[1..], capture_outputs(&workspace, "lib")[1..]);
        let has_id = |file| memchr::memmem::find(&workspace.read(file), b"tennis.txt").is_some();
        assert!(
            has_id("lib") && !has_id("copy") && workspace.read("copy").len() < workspace.read("lib").len()
        );
    }
}

#[test]
fn word_lists_affect_the_lexicon_and_are_stored() {
    let workspace = Workspace::new();
    workspace
        .write("words.txt", encoding_rs::GBK.encode("# 我们自己的词典，每行一个词\r\n央行降低 10 n\r\n").0);
    workspace.write("stop.txt", "\u{FEFF}Coach\n教練\n");
    workspace.write("corpus/sports/new.txt", "Two coaches.");
    workspace.write("corpus/economy/new.txt", "昨天央行降低了利率。");
    workspace
        .run("build corpus/economy corpus/medicine -o lib --dictionary words.txt --stop-words stop.txt")
        .assert_success();
    ["words.txt", "stop.txt"].iter().for_each(|list| fs::remove_file(workspace.resolve_path(list)).unwrap());
    workspace.run("add -l lib corpus/sports").assert_success();
    let terms =
        get_column(&workspace.run("lexicon -l lib --format jsonl").assert_success().parse_rows(), "term")
            .to_string();
    assert!(terms.contains("\"央行降低\"") && terms.contains("\"team\""));
    assert!(!terms.contains("\"coach\"") && !terms.contains("the coach") && !terms.contains("\"教练\""));
}

#[test]
fn library_of_format_1_can_be_changed_and_exported() {
    let workspace = Workspace::new();
    workspace.write("lib", fs::read("tests/fixtures/format-1-carriers.library").unwrap());
    workspace
        .run("export -l lib -o copy")
        .assert_success()
        .assert_stderr_contains(&["verdicts differ a little"]);
    let classify_with = |library| {
        get_column(
            &workspace
                .run(&format!("classify -l {library} inbox --format jsonl"))
                .assert_success()
                .parse_rows(),
            "domain",
        )
    };
    assert_eq!(classify_with("copy"), classify_with("lib"));
    workspace.run("classify -l lib inbox --reject-rate 0.1").assert_failure(&["lib", "textral rebuild"]);
    assert!(
        !workspace
            .run("classify -l lib inbox --reject-rate 0 --explain --top 2 --passages")
            .assert_success()
            .stdout
            .contains("txt  (none)")
    );

    workspace.write("old", workspace.read("lib"));
    workspace.run("rebuild -l old").assert_success();
    workspace.run("classify -l old inbox --reject-rate 0.1").assert_success();
    let summary = workspace
        .run("add -l lib inbox/flu.txt --domain medicine --format json")
        .assert_success()
        .parse_json();
    assert_eq!((&summary["documents"], &summary["format_version"]), (&json!(25), &json!(4)));
}

#[test]
fn concurrent_writers_lose_no_update_and_do_not_block_readers() {
    let workspace = Workspace::with_library();
    let mut writers: Vec<_> = (0..6)
        .map(|number| {
            workspace.write(format!("new/{number}"), format!("goal number {number}"));
            workspace.create_command(&format!("add -l lib new/{number} --domain sports")).spawn().unwrap()
        })
        .collect();
    let mut seen = vec![24];
    while writers.iter_mut().any(|writer| writer.try_wait().unwrap().is_none()) {
        seen.push(count_documents(&workspace));
    }
    assert!(writers.iter_mut().all(|writer| writer.wait().unwrap().success()));
    assert!(seen.is_sorted());
    assert_eq!(count_documents(&workspace), 30);
}

#[test]
fn killed_edit_leaves_a_valid_library() {
    let workspace = Workspace::with_library();
    // Long texts with few distinct terms, so that the kill can land during the write.
    let mut random = fastrand::Rng::with_seed(4);
    workspace.write(
        "long.txt",
        (0..1_000_000).map(|_| *random.choice(&[' ', '!', '?', '-', '+']).unwrap()).collect::<String>()
            + "goal",
    );
    let (old, files) = (workspace.read("lib"), workspace.list_files(""));
    let add = "add -l lib long.txt --domain sports";
    workspace.run(add).assert_success();
    let new = workspace.read("lib");
    let has_draft = || {
        fs::read_dir(workspace.resolve_path(""))
            .unwrap()
            .any(|entry| entry.unwrap().path().extension() == Some("draft".as_ref()))
    };
    for round in 0..16 {
        workspace.write("lib", &old);
        let mut writer = workspace.create_command(add).spawn().unwrap();
        thread::sleep(Duration::from_millis(round * 5));
        while round % 2 == 1 && !has_draft() && writer.try_wait().unwrap().is_none() {}
        thread::sleep(Duration::from_millis(round));
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert!([&old, &new].contains(&&workspace.read("lib")), "round {round}");
    }
    workspace.run(add).assert_success();
    assert!(workspace.read("lib") == new);
    assert_eq!(workspace.list_files(""), files, "the next writer clears up");
}

#[cfg(unix)]
#[test]
fn write_without_disk_space_keeps_the_old_library() {
    let workspace = Workspace::with_library();
    let (before, files) = (workspace.read("lib"), workspace.list_files(""));
    for command in [
        "build corpus -o lib --force --method paper",
        "add -l lib inbox/flu.txt --domain medicine",
        "remove -l lib --domain sports",
    ] {
        for blocks in [0, 10, 40] {
            workspace
                .run_limited(&format!("-f {blocks}"), command)
                .assert_failure(&["error: lib: ", "nothing has changed"]);
            assert!(workspace.read("lib") == before && workspace.list_files("") == files);
        }
    }
}

#[test]
fn updated_table_adds_rows_and_keeps_existing_ones() {
    let workspace = Workspace::with_library();
    let add = |rows: &str, flag: &str| {
        workspace.write("tickets.csv", format!("label,text\n{rows}"));
        workspace.run(format!("add -l lib tickets.csv {flag}").trim_end())
    };
    add("sports,A late goal\neconomy,Rates rose\n", "").assert_success().assert_stderr_contains(&["2 added"]);
    add("medicine,A new drug\nsports,The cup final\n", "")
        .assert_success()
        .assert_stderr_contains(&["2 added, 0 replaced"]);
    let file = workspace.read("lib");
    add("medicine,A new drug\nsports,The cup final\n", "")
        .assert_success()
        .assert_stderr_contains(&["0 added, 0 replaced, 2 already"]);
    add("sports,The cup final\nsports,A late goal\n", "--replace")
        .assert_success()
        .assert_stderr_contains(&["0 added, 0 replaced"]);
    assert!(workspace.read("lib") == file);
    add("economy,Prices fell\n", "--replace")
        .assert_success()
        .assert_stderr_contains(&["1 added, 0 replaced"]);

    // The same text in the same row is the same document, so a new label is a correction.
    add("economy,A new drug\n", "").assert_failure(&["\"tickets.csv:2 (2)\"", "--replace"]);
    add("economy,A new drug\n", "--replace")
        .assert_success()
        .assert_stderr_contains(&["0 added, 1 replaced"]);
    let listed = workspace.run("info -l lib --documents --format csv").assert_success().stdout;
    let rows = Vec::from_iter(
        listed.lines().filter_map(|line| line.strip_prefix("tickets.csv:")?.strip_suffix(',')),
    );
    assert_eq!(rows, ["2 (2),economy", "2 (3),economy", "3,economy", "2,sports", "3 (2),sports"]);
}

#[test]
fn removal_arguments_may_overlap() {
    let workspace = Workspace::with_library();
    let ids = "--id corpus/sports/tennis.txt --id corpus/economy/jobs.txt --id corpus/economy/jobs.txt";
    workspace
        .run(&format!("remove -l lib --domain Sports --domain sports {ids}"))
        .assert_success()
        .assert_stderr_contains(&["9 removed"]);
    assert_eq!(count_documents(&workspace), 15);
}

#[cfg(unix)]
#[test]
fn new_files_with_texts_are_private_and_a_change_keeps_the_mode() {
    use std::os::unix::fs::PermissionsExt;
    let workspace = Workspace::new();
    let run = |command: &str| workspace.run_limited("-c 0; umask 022", command).assert_success();
    let mode = |name: &str| workspace.resolve_path(name).metadata().unwrap().permissions().mode() & 0o777;
    let set_mode = |name: &str, mode| {
        fs::set_permissions(workspace.resolve_path(name), PermissionsExt::from_mode(mode)).unwrap()
    };
    run("build corpus -o lib");
    run("export -l lib -o copy");
    assert_eq!([mode("lib"), mode("copy")], [0o600, 0o644]);
    run("build corpus -o copy --force");
    assert_eq!(mode("copy"), 0o600, "it was open to all only while it held no texts");

    set_mode("lib", 0o640);
    for change in
        ["add -l lib inbox/flu.txt --domain medicine", "index -l lib", "build corpus -o lib --force"]
    {
        run(change);
        assert_eq!(mode("lib"), 0o640, "{change}");
    }
    workspace.write("rows.csv", "id,text\na,The striker scored a goal and the team won the match\n");
    set_mode("inbox/flu.txt", 0o640);
    run("classify -l lib rows.csv inbox/flu.txt --sort-into out");
    assert_eq!([mode("out/sports/rows/a.txt"), mode("out/medicine/flu.txt")], [0o600, 0o640]);
}

#[test]
fn rename_and_merge_match_a_full_build() {
    let workspace = Workspace::with_library();
    workspace.run("rename -l lib chess games").assert_failure(&["no domain \"chess\""]);
    workspace.run("rename -l lib sports Economy").assert_failure(&["--merge"]);
    workspace.run("rename -l lib SPORTS games").assert_success();
    workspace.run("rename -l lib medicine games --merge").assert_success();
    for directory in ["sports", "medicine"] {
        workspace.list_files(&format!("corpus/{directory}")).iter().for_each(|name| {
            workspace.write(
                format!("games/{directory}-{name}"),
                workspace.read(&format!("corpus/{directory}/{name}")),
            )
        });
    }
    workspace.run("build games corpus/economy -o fresh").assert_success();
    let [changed, build_from_scratch] = ["lib", "fresh"].map(|name| {
        workspace.run(&format!("classify -l {name} inbox --format jsonl")).assert_success().stdout
    });
    assert!(changed == build_from_scratch && build_from_scratch.contains("games"));
}

#[test]
fn review_lists_each_new_text_once() {
    let workspace = Workspace::with_library();
    workspace.write("inbox/copy.txt", workspace.read("inbox/flu.txt"));
    let rows =
        workspace.run("review -l lib inbox corpus/sports --format jsonl").assert_success().parse_rows();
    let mut ids: Vec<String> = serde_json::from_value(get_column(&rows, "id")).unwrap();
    ids.sort();
    assert_eq!(ids, ["bread", "copy", "derby", "降息"].map(|name| format!("inbox/{name}.txt")));
    assert_eq!(
        workspace.run("review -l lib inbox --top 1 --format jsonl").assert_success().parse_rows(),
        json!([rows[0]])
    );
}
