//! Document IDs, and the labels that `add` takes from textral's own output.

use serde_json::{Value, json};

use crate::{Workspace, get_column};

impl Workspace {
    fn get_domain_sizes(&self) -> Value {
        let info = self.run("info -l lib --format json").assert_success().parse_json();
        let domains = info["domains"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| (row["domain"].as_str().unwrap(), row["documents"].clone()));
        domains.chain([("background", info["background_documents"].clone())]).collect()
    }

    fn list_texts(&self) -> Vec<[String; 2]> {
        textral::TrainingSet::open(self.resolve_path("lib"))
            .unwrap()
            .documents()
            .map(|document| [document.id, document.text])
            .collect()
    }
}

#[test]
fn id_identifies_one_document() {
    let workspace = Workspace::new();
    workspace.write("jan.csv", "id,label,text\n1,sport,late goal\n2,bank,rate cut\n");
    workspace.write("feb.csv", "id,label,text\n1,bank,new loan\n2,sport,cup final\n");
    workspace
        .run("build jan.csv feb.csv -o lib")
        .assert_success()
        .assert_stderr_contains(&["same ID", "\"1 (2)\""]);
    workspace
        .run("add -l lib feb.csv --replace")
        .assert_success()
        .assert_stderr_contains(&["0 added, 0 replaced, 2 already"]);

    workspace.write("feb.csv", "id,label,text\n1,bank,a bigger loan\n2,sport,cup final\n");
    workspace.run("add -l lib feb.csv --replace").assert_failure(&["\"2 (2)\"", "unrelated"]);
    workspace.write("fix.csv", "id,label,text\n1 (2),bank,a bigger loan\n");
    workspace.run("add -l lib fix.csv --replace").assert_success().assert_stderr_contains(&["1 replaced"]);
    workspace.run("remove -l lib --id 2").assert_success().assert_stderr_contains(&["1 removed"]);
    workspace.write("mar.csv", "id,label,text\n1,sport,penalty kick\n");
    workspace.run("add -l lib mar.csv").assert_failure(&["--on-conflict keep"]);
    workspace
        .run("add -l lib mar.csv --on-conflict keep")
        .assert_success()
        .assert_stderr_contains(&["1 added"]);
    let expected =
        [["1", "late goal"], ["1 (2)", "a bigger loan"], ["1 (3)", "penalty kick"], ["2 (2)", "cup final"]];
    assert_eq!(workspace.list_texts(), expected);
}

#[test]
fn shared_ids_of_format_3_are_listed_and_removed_one_at_a_time() {
    let workspace = Workspace::new();
    workspace.write("lib", std::fs::read("tests/fixtures/format-3-records.library").unwrap());
    let ids = get_column(
        &workspace.run("info -l lib --documents --format jsonl").assert_success().parse_rows(),
        "id",
    );
    assert!(["1", "1 (2)", "1 (3)"].iter().all(|id| ids.as_array().unwrap().contains(&json!(id))));
    let mut expected = workspace.list_texts();
    expected.retain(|[id, _]| id != "2");
    workspace.run("remove -l lib --id 2").assert_success().assert_stderr_contains(&["1 removed"]);
    assert_eq!((workspace.list_texts(), expected.len()), (expected.clone(), 42));
}

#[test]
fn domain_keeps_its_chinese_name_and_persists_without_examples() {
    let workspace = Workspace::new();
    workspace.write("domains.txt", "sports = 体育: football\nfood\n");
    workspace.run("build corpus --describe domains.txt -o lib").assert_success();
    for command in ["rename -l lib sports games", "rename -l lib games food --merge"] {
        let info = workspace.run(&format!("{command} --format json")).assert_success().parse_json();
        assert!(
            get_column(&info["domains"], "chinese_name").as_array().unwrap().contains(&json!("体育")),
            "{command}"
        );
    }
    workspace.run("add -l lib inbox/bread.txt --domain baking").assert_success();
    workspace
        .run("remove -l lib --id inbox/bread.txt")
        .assert_success()
        .assert_stderr_contains(&["\"baking\" has no document left"]);
    assert_eq!(workspace.get_domain_sizes()["baking"], 0);
}

#[test]
fn predictions_are_never_learned_as_labels() {
    let workspace = Workspace::with_library();
    let library = workspace.read("lib");
    let texts = (0..6).map(|index| {
        format!("{} {index}\n", ["The striker scored a goal", "The bank cut its rate"][index % 2])
    });
    workspace.write("new.csv", format!("text\n{}", String::from_iter(texts)));
    for format in ["csv", "jsonl"] {
        let review =
            workspace.run(&format!("review -l lib new.csv --format {format}")).assert_success().stdout;
        let verdicts = workspace
            .run(&format!("classify -l lib new.csv --keep-columns --format {format}"))
            .assert_success()
            .stdout;
        let without_label = review.replace(",label\n", ",note\n").replace("\"label\"", "\"note\"");
        for table in [review, without_label, verdicts] {
            workspace.write(format!("t.{format}"), &table);
            workspace.run(&format!("add -l lib t.{format}")).assert_failure(&["it has no label"]);
        }
    }
    workspace.write("t.csv", "text,status\ngoal,open\nloan,open\nrate,closed\ncup,closed\n");
    workspace.run("add -l lib t.csv").assert_failure(&[
        "[\"closed\", \"open\"]",
        "\"status\"",
        "--label-column",
    ]);
    assert!(workspace.read("lib") == library);

    workspace.write("t.csv", "id,nearest,confidence,text,label\na,sports,0.5,Knead the dough,_none\nb,sports,0.5,A new loan,economy\n");
    workspace.write("own.csv", "text,domain,textral_domain,nearest\nA late goal,sports,economy,economy\n");
    workspace.write("plain.csv", "text,domain\nThe cup final,sports\nBake a cake,food\n");
    workspace.run("add -l lib t.csv own.csv plain.csv").assert_success();
    assert_eq!(
        workspace.get_domain_sizes(),
        json!({ "economy": 9, "food": 1, "medicine": 8, "sports": 10, "background": 1 })
    );
}

#[test]
fn sorted_directory_is_added_under_its_domains() {
    let workspace = Workspace::with_library();
    workspace.run("rename -l lib sports sports/games").assert_success();
    workspace.write("inbox/empty.pdf", "");
    workspace.run("classify -l lib inbox --sort-into sorted").assert_failure(&["1  _none", "1  _unreadable"]);
    workspace.run("add -l lib sorted").assert_failure(&["empty.pdf", "4 added"]);
    assert_eq!(
        workspace.get_domain_sizes(),
        json!({ "economy": 9, "medicine": 9, "sports/games": 9, "background": 1 })
    );
}
