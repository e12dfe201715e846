//! Directories of tables, and the labels that directories give.

use serde_json::json;

use crate::{Workspace, get_column};

const TABLE: &str = "id,text\na,Wheat and barley grow\nb,The striker scored a goal\n";

#[test]
fn readme_and_earlier_results_are_skipped_and_named() {
    let workspace = Workspace::new();
    workspace.write("data/part.csv", TABLE);
    workspace.write("data/README.txt", "Exported in May");
    workspace.run("classify data/part.csv -o data/plain.csv").assert_success();
    workspace.run("classify data/part.csv --keep-columns -o data/kept.xlsx").assert_success();
    let output = workspace.run("classify data --format jsonl").assert_success();
    assert_eq!(get_column(&output.parse_rows(), "id"), json!(["a", "b"]));
    output.assert_stderr_contains(&["README.txt", "plain.csv", "kept.xlsx"]);
}

#[test]
fn table_among_documents_has_a_warning() {
    let workspace = Workspace::new();
    workspace.write("inbox/part.csv", TABLE);
    let output = workspace.run("classify inbox --format jsonl").assert_success();
    let rows = output.assert_stderr_contains(&["inbox/part.csv", "one document"]).parse_rows();
    let warned = Vec::from_iter(
        rows.as_array().unwrap().iter().filter(|row| row["warning"].is_string()).map(|row| &row["id"]),
    );
    assert_eq!(warned, ["inbox/part.csv"]);
}

#[test]
fn partitions_are_columns() {
    let workspace = Workspace::new();
    workspace.write("data/year=2025/topic=a%2Fb/0.csv", "text\nWheat grows\n");
    workspace.write("data/year=2026/topic=__HIVE_DEFAULT_PARTITION__/0.csv", "text\nA late goal\n");
    assert_eq!(workspace.read_field("data", "label"), json!(["a/b", null]));
    assert_eq!(workspace.read_field("data --label-column year", "label"), json!(["2025", "2026"]));
    let rows = workspace.run("classify data --keep-columns --format jsonl").assert_success().parse_rows();
    assert_eq!(
        [get_column(&rows, "year"), get_column(&rows, "topic")],
        [json!(["2025", "2026"]), json!(["a/b", null])]
    );
}

#[test]
fn delta_table_gives_only_its_current_files() {
    let workspace = Workspace::new();
    workspace.write("data/old.csv", TABLE);
    workspace.write("data/new part.csv", "id,text\nc,Rye\n");
    let commits = [json!({ "add": { "path": "old.csv" } }), json!({ "remove": { "path": "old.csv" } })];
    commits.iter().enumerate().for_each(|(version, commit)| {
        workspace.write(format!("data/_delta_log/{version}.json"), commit.to_string())
    });
    assert_eq!(workspace.read_field("data", "id"), json!(["c"]));
}

#[test]
fn maildir_folders_are_labels() {
    let workspace = Workspace::new();
    for path in ["cur/1", "tmp/2", "dovecot-uidlist", ".Farm/cur/3", ".Farm/maildirfolder", ".&T1OAsg-/cur/4"]
    {
        workspace.write(format!("mail/{path}"), "From: a@example.org\nSubject: Hi\n\nWheat\n");
    }
    assert_eq!(workspace.read_field("mail", "label"), json!(["体育", "Farm", null]));
}

#[test]
fn background_directory_is_no_domain() {
    let workspace = Workspace::new();
    for inputs in ["corpus", "corpus/economy corpus/medicine corpus/sports"] {
        let summary = workspace
            .run(&format!("build {inputs} --background corpus/medicine/ -o lib --force --format json"))
            .assert_success()
            .parse_json();
        assert_eq!(
            (get_column(&summary["domains"], "domain"), &summary["background_documents"]),
            (json!(["economy", "sports"]), &json!(8))
        );
    }
}
