//! Column inference for tables without the default column names.

use serde_json::json;

use crate::{Workspace, get_column};

const ROWS: [(&str, &str); 6] = [
    ("sports", "The striker scored a late goal and the team won"),
    ("economy", "The bank raised interest rates to slow inflation"),
    ("sports", "The coach praised the team after the match"),
    ("economy", "Markets expect the bank to hold its rates"),
    ("sports", "Fans cheered the goal of the young striker"),
    ("economy", "Inflation fell and the bank may cut rates"),
];

fn create_table(header: &str, line: impl Fn(usize, &str, &str) -> String) -> String {
    let lines = ROWS.iter().enumerate().map(|(index, (label, text))| line(index, label, text) + "\n");
    header.to_owned() + &lines.collect::<String>()
}

#[test]
fn inferred_columns_give_the_same_library() {
    let workspace = Workspace::new();
    let dated =
        |index, label: &str, text: &str| format!("T-{index},2026-01-0{},{text},{label}", 1 + index / 3);
    let nested = |_, label: &str, text: &str| {
        json!({ "meta": { "topic": label }, "post": { "said": text } }).to_string()
    };
    let tables = [
        (
            "a.csv",
            create_table("ticket,opened,what they wrote,queue\n", dated),
            "\"what they wrote\"",
            "\"queue\"",
        ),
        ("b.csv", create_table("一月工单\n\n单号,日期,工单内容,类别\n", dated), "\"工单内容\"", "\"类别\""),
        (
            "c.csv",
            create_table("sep=,\nJanuary,,,\n", dated),
            "no header, so taking the texts from the column \"column_3\"",
            "\"column_4\"",
        ),
        (
            "d.txt",
            create_table("", |_, label, text| format!("{label}\t{text}")),
            "\"column_2\"",
            "\"column_1\"",
        ),
        (
            "e.csv",
            create_table(",Review,Class\n", |index, label, text| format!("{index},{text},{label}")),
            "\"Review\"",
            "\"Class\"",
        ),
        ("f.jsonl", create_table("", nested), "\"post.said\"", "\"meta.topic\""),
    ];
    let verdicts = |name: &str| {
        let built = workspace.run(&format!("build {name} -o lib --force")).assert_success();
        (built, workspace.run("classify -l lib inbox --format jsonl").assert_success().stdout)
    };
    workspace.write("clean.csv", create_table("label,text\n", |_, label, text| format!("{label},{text}")));
    let (built, expected) = verdicts("clean.csv");
    assert!(!built.stderr.contains("taking"));
    for (name, content, text, label) in tables {
        workspace.write(name, content);
        let (built, actual) = verdicts(name);
        let notes = Vec::from_iter(built.stderr.lines().filter(|line| line.contains("taking")));
        assert!(
            matches!(notes[..], [note] if note.contains(text) && note.contains(label)),
            "{name}: {notes:?}"
        );
        assert_eq!(actual, expected, "{name}");
    }
}

#[test]
fn single_column_rows_are_not_headers_and_are_not_split() {
    let workspace = Workspace::new();
    for header in ["", "Feedback\n", "备注\n"] {
        workspace
            .write("one.csv", create_table(header, |index, _, text| text.replacen(' ', ", ", index % 3)));
        let texts =
            get_column(&workspace.run("text one.csv --format jsonl").assert_success().parse_rows(), "text");
        assert_eq!((texts.as_array().unwrap().len(), &texts[0]), (ROWS.len(), &json!(ROWS[0].1)), "{header}");
    }
}

#[test]
fn ambiguous_columns_are_listed() {
    let workspace = Workspace::new();
    workspace.write(
        "qa.csv",
        create_table("question,answer\n", |index, _, text| format!("{text},{}", ROWS[5 - index].1)),
    );
    workspace.run("classify qa.csv -o out.csv").assert_failure(&[
        "qa.csv",
        "\"question\", \"answer\"",
        "--text-column",
    ]);
    assert!(!workspace.resolve_path("out.csv").exists());
    workspace.write(
        "two.csv",
        create_table("text,queue,priority\n", |index, label, text| {
            format!("{text},{label},{}", ["low", "high"][index / 3])
        }),
    );
    workspace.run("build two.csv -o lib").assert_failure(&["\"queue\", \"priority\"", "--label-column"]);
    workspace.run("classify two.csv").assert_success();
    workspace.run("build two.csv -o lib --label-column queue").assert_success();
}

#[test]
fn several_text_columns_are_joined_and_each_must_exist() {
    let workspace = Workspace::new();
    workspace.write("a.csv", "subject,mail.body\nLate goal,The team won\n,No subject\n");
    workspace.write("a.jsonl", "{\"subject\": \"Late goal\", \"mail\": {\"Body\": \"The team won\"}}\n{\"mail\": {\"body\": \"No subject\"}}");
    for name in ["a.csv", "a.jsonl"] {
        let run = |second| {
            workspace.run(&format!("text {name} --text-column subject --text-column {second} --format jsonl"))
        };
        assert_eq!(
            get_column(&run("mail.body").assert_success().parse_rows(), "text"),
            json!(["Late goal\nThe team won", "No subject"])
        );
        run("mail.bdoy").assert_failure(&["no \"mail.bdoy\" column", "\"subject\""]);
    }
}

#[test]
fn repeated_warnings_are_aggregated() {
    let workspace = Workspace::new();
    workspace.write("a.jsonl", "{\"text\": \"goal\", \"label\": \"a\"}\n".repeat(10_000));
    workspace.write("b.csv", format!("text,label\n{}", "goal,\n".repeat(10_000)));
    for (arguments, cause) in [("a.jsonl --text-column body", "no \"body\""), ("b.csv", "no label")] {
        let outcome = workspace
            .run(&format!("build {arguments} -o lib"))
            .assert_failure(&["skipped 10000 documents", cause]);
        assert_eq!(outcome.stderr.lines().count(), 2, "{}", outcome.stderr);
    }
}

#[test]
fn commas_do_not_split_a_headerless_tsv() {
    let workspace = Workspace::new();
    workspace.write(
        "a.tsv",
        create_table("", |_, label, text| format!("{label}\t{}", text.replacen(' ', ", ", 2))),
    );
    let rows = workspace.run("text a.tsv --format jsonl").assert_success().parse_rows();
    assert_eq!(rows[0]["text"], ROWS[0].1.replacen(' ', ", ", 2));
}

#[test]
fn default_fields_are_found_at_the_end_of_a_wide_row() {
    let workspace = Workspace::new();
    let fields = String::from_iter((0..2000).map(|index| format!("\"f{index}\": 1, ")));
    workspace.write("a.jsonl", format!("{{{fields}\"text\": \"goal\", \"label\": \"sport\", \"id\": 7}}"));
    let rows = workspace.run("text a.jsonl --format jsonl").assert_success().parse_rows();
    assert_eq!(rows, json!([{ "id": "7", "label": "sport", "text": "goal" }]));
}
