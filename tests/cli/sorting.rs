//! `classify --sort-into`.

use std::fs;

use serde_json::json;

use crate::{Workspace, get_column};

const SORT: &str = "classify -l lib inbox --sort-into inbox/sorted --format jsonl";

#[test]
fn files_are_copied_by_verdict_and_a_rerun_is_incremental() {
    let workspace = Workspace::with_library();
    workspace.write("inbox/2026/may/derby.txt", workspace.read("inbox/derby.txt"));
    workspace.write("inbox/empty.pdf", "");
    let originals = workspace.list_files("inbox");
    let rows = workspace
        .run(SORT)
        .assert_failure(&["6 copied, 0 already there", "2  sports", "1  _none", "1  _unreadable"])
        .parse_rows();
    let copies = [
        "_none/bread.txt",
        "_unreadable/empty.pdf",
        "economy/降息.txt",
        "medicine/flu.txt",
        "sports/2026/may/derby.txt",
        "sports/derby.txt",
    ];
    assert_eq!(workspace.list_files("inbox/sorted"), copies);
    assert_eq!(rows[0]["copy"], "inbox/sorted/sports/2026/may/derby.txt");
    assert!(originals.iter().all(|file| workspace.resolve_path("inbox").join(file).is_file()));
    assert_eq!(workspace.read("inbox/sorted/medicine/flu.txt"), workspace.read("inbox/flu.txt"));

    // Simulates the state after a killed run.
    fs::remove_file(workspace.resolve_path("inbox/sorted/medicine/flu.txt")).unwrap();
    workspace.write("inbox/sorted/.textral-sort.draft", "half a file");
    workspace.write("inbox/sorted/.textral-sort.lock", "");
    assert_eq!(workspace.run(SORT).assert_failure(&["1 copied, 5 already there"]).parse_rows(), rows);
    assert_eq!(workspace.list_files("inbox/sorted"), copies);
}

#[test]
fn another_file_of_the_same_name_is_never_overwritten() {
    let workspace = Workspace::with_library();
    let same_length = vec![b'x'; workspace.read("inbox/flu.txt").len()];
    workspace.write("inbox/sorted/medicine/flu.txt", &same_length);
    for _ in 0..2 {
        workspace.run(SORT).assert_success();
        assert_eq!(workspace.list_files("inbox/sorted/medicine"), ["flu (2).txt", "flu.txt"]);
    }
    assert_eq!(workspace.read("inbox/sorted/medicine/flu.txt"), same_length);
    workspace.run("classify -l lib inbox --sort-into inbox/.").assert_failure(&["into itself"]);
}

#[test]
#[cfg(target_os = "linux")]
fn unreadable_existing_file_only_occupies_its_name() {
    let workspace = Workspace::with_library();
    workspace.write("inbox/sorted/medicine/other.txt", "");
    // Not even root can read this file's first byte.
    std::os::unix::fs::symlink("/proc/self/mem", workspace.resolve_path("inbox/sorted/medicine/flu.txt"))
        .unwrap();
    workspace.run(SORT).assert_success();
    assert_eq!(workspace.read("inbox/sorted/medicine/flu (2).txt"), workspace.read("inbox/flu.txt"));
}

#[test]
fn labels_and_ids_do_not_traverse_paths() {
    let workspace = Workspace::new();
    let outside = workspace.resolve_path("outside").display().to_string();
    for (domain, label) in [("economy", "../../outside"), ("medicine", "_unreadable"), ("sports", &outside)] {
        workspace
            .run(&format!("text corpus/{domain} --format jsonl"))
            .assert_success()
            .parse_rows()
            .as_array()
            .unwrap()
            .iter()
            .for_each(|row| {
                workspace
                    .append("train.jsonl", format!("{}\n", json!({ "label": label, "text": row["text"] })));
            });
    }
    workspace.run("build train.jsonl -o lib").assert_success();
    let ids = [
        "../../../outside",
        &outside,
        "..",
        "..\\..\\outside",
        &"长".repeat(300),
        "a\0b",
        "CON",
        "a/b",
        "a%2Fb",
    ];
    for (id, file) in ids.iter().zip(["降息", "flu", "derby"].iter().cycle()) {
        let text = String::from_utf8(workspace.read(&format!("inbox/{file}.txt"))).unwrap();
        workspace.append("rows.jsonl", format!("{}\n", json!({ "id": id, "text": text })));
    }
    let before = workspace.list_files("");
    let rows = workspace
        .run("classify -l lib rows.jsonl --sort-into a/b/sorted --plot a/b/plots --format jsonl")
        .assert_success()
        .parse_rows();
    assert_eq!(
        (workspace.list_files("a/b/sorted").len(), workspace.list_files("a/b/plots").len()),
        (ids.len(), ids.len())
    );
    assert_eq!(workspace.list_files("").len(), before.len() + 2 * ids.len());
    assert_eq!(get_column(&rows, "copy")[7], "a/b/sorted/%5Funreadable/rows/a%2Fb.txt");
    assert_eq!(workspace.read("a/b/sorted/%5Funreadable/rows/a%2Fb.txt"), workspace.read("inbox/flu.txt"));
}

#[test]
fn rows_that_share_an_id_each_get_one_copy() {
    let workspace = Workspace::with_library();
    for number in (0..40).chain(10..20) {
        let text = format!("The striker scored a goal and the goalkeeper saved penalty {number}.");
        workspace.append("rows.jsonl", format!("{}\n", json!({ "id": "same", "text": text })));
    }
    let copies = || {
        get_column(
            &workspace
                .run("classify -l lib rows.jsonl --sort-into out --format jsonl")
                .assert_success()
                .parse_rows(),
            "copy",
        )
    };
    let first = copies();
    assert_eq!((&first[39], &first[40]), (&json!("out/sports/rows/same (40).txt"), &first[10]));
    assert_eq!((copies(), workspace.list_files("out").len()), (first, 40));
}
