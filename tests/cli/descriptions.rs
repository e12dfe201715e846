//! `--describe`, `--unlabelled` and `--domains`.

use serde_json::{Value, json};

use crate::{Workspace, get_column};

fn classify_with(workspace: &Workspace, library: &str) -> Value {
    get_column(
        &workspace.run(&format!("classify {library} inbox --format jsonl")).assert_success().parse_rows(),
        "domain",
    )
}

#[test]
fn domain_names_sort_a_directory_without_a_library() {
    let workspace = Workspace::new();
    workspace
        .run("classify --domains sport,经济,recipes inbox --sort-into out")
        .assert_success()
        .assert_stderr_contains(&["No labelled document has checked"]);
    assert_eq!(
        workspace.list_files("out"),
        ["_none/flu.txt", "recipes/bread.txt", "sport/derby.txt", "经济/降息.txt"]
    );
    workspace.run("classify --domains sport -l lib inbox").assert_failure(&["--domains", "--library"]);
    workspace.run("classify --domains , inbox").assert_failure(&["contains no domain"]);
    workspace
        .run("classify --domains sport,K3 inbox")
        .assert_success()
        .assert_stderr_contains(&["no domain yet", "\"K3\""]);
}

#[test]
fn descriptions_and_unlabelled_documents_are_kept_for_a_rebuild_and_out_of_an_export() {
    let workspace = Workspace::new();
    workspace.write(
        "domains.txt",
        encoding_rs::GBK.encode("K1：足球、篮球和其他体育比赛\r\nK2: doctors and illness\r\n").0,
    );
    let build = "build --describe domains.txt --unlabelled corpus -o lib --format json";
    let summary = workspace.run(build).assert_success().parse_json();
    assert_eq!(
        [&summary["documents"], &summary["unlabelled_documents"], &summary["background_documents"]],
        [0, 24, 0]
    );
    let file = workspace.read("lib");
    workspace.run("rebuild -l lib").assert_success();
    workspace
        .run("add -l lib --describe domains.txt --unlabelled corpus")
        .assert_success()
        .assert_stderr_contains(&["0 added, 0 replaced, 24 already there."]);
    assert!(workspace.read("lib") == file);
    workspace.run("export -l lib -o copy").assert_success();
    assert_eq!(classify_with(&workspace, "-l copy"), classify_with(&workspace, "-l lib"));

    workspace.write("more.txt", "economy\nrecipes: baking");
    workspace
        .run("add -l lib --describe more.txt")
        .assert_success()
        .assert_stderr_contains(&["2 domains described"]);
    assert_eq!(classify_with(&workspace, "-l lib"), json!(["recipes", "K1", "K2", "economy"]));
    // Labelling an unlabelled document is not a conflict.
    let summary =
        workspace.run("add -l lib corpus/sports --domain K1 --format json").assert_success().parse_json();
    assert_eq!([&summary["documents"], &summary["unlabelled_documents"]], [8, 16]);
    workspace.run("remove -l lib --domain recipes --id corpus/economy/jobs.txt").assert_success();
    let listed = workspace.run("info -l lib --documents --format jsonl").assert_success().stdout;
    assert_eq!((listed.lines().count(), listed.matches("\"unlabelled\":true").count()), (23, 15));
    assert_eq!(
        workspace.run("info -l lib --format json").assert_success().parse_json()["domains"]
            .as_array()
            .unwrap()
            .len(),
        3
    );

    workspace.write("bad.txt", "law\n: nameless");
    workspace
        .run("build --describe bad.txt -o other")
        .assert_failure(&["bad.txt: entry 2: a domain needs a name"]);
    workspace.run("build --unlabelled corpus -o other").assert_failure(&["no labelled documents"]);
}

#[test]
fn small_class_does_not_fail_the_build_and_keeps_its_rows() {
    let workspace = Workspace::new();
    workspace.write("corpus/law/a.txt", "The court ruled on the appeal.");
    workspace.write("corpus/law/b.txt", "The judge fined the lawyer.");
    for (method, words, domains) in [("carriers", "fewer than 3 documents", 4), ("paper", "no domain yet", 3)]
    {
        let built = workspace
            .run(&format!("build corpus -o lib --force --method {method} --format json"))
            .assert_success();
        assert_eq!(built.parse_json()["domains"].as_array().unwrap().len(), domains);
        assert_eq!(built.assert_stderr_contains(&[words]).stderr.matches("\"law\" (2)").count(), 1);
    }
    workspace.write("c.txt", "The court heard the judge and the lawyer.");
    let summary = workspace.run("add -l lib c.txt --domain law --format json").assert_success().parse_json();
    assert_eq!((&summary["domains"][1]["documents"], &summary["left_out"]), (&json!(3), &json!({})));
}

#[test]
fn search_and_comparison_use_embeddings() {
    let workspace = Workspace::new();
    workspace.run("build corpus -o lib").assert_success();
    let neighbours =
        workspace.run("similar -l lib --query 内科大夫 --top 6 --format jsonl").assert_success().parse_rows();
    assert_eq!(get_column(&neighbours, "domain"), json!(vec!["medicine"; 6]));
    assert!(
        get_column(&neighbours, "id").as_array().unwrap().iter().any(|id| id.as_str().unwrap().is_ascii())
    );
    let semantic = |other| {
        workspace
            .run(&format!("compare --text physician {other} --measure semantic --format json"))
            .assert_success()
            .parse_json()["semantic"]
            .as_f64()
            .unwrap()
    };
    assert!(semantic("医生") > 0.5 && semantic("football") < 0.2);
}

#[test]
fn keywords_use_library_idfs_or_warn() {
    let workspace = Workspace::new();
    workspace.run("build corpus -o carriers").assert_success();
    workspace.run("build corpus -o paper --method paper").assert_success();
    for name in ["1-carriers", "1-paper", "2-paper", "1-export"] {
        workspace.write(name, std::fs::read(format!("tests/fixtures/format-{name}.library")).unwrap());
    }
    let score = |library: &str| {
        let neighbours = workspace
            .run_with_stdin(&format!("keywords -l {library} - --format jsonl"), "inflation")
            .assert_success();
        (
            neighbours.parse_rows()[0]["score"].as_f64().unwrap(),
            neighbours.stderr.contains("general text"),
            neighbours.stdout.contains("warning"),
        )
    };
    let own_idf_score = score("carriers").0;
    for library in ["paper", "1-carriers", "1-paper", "2-paper"] {
        assert!(
            matches!(score(library), (idf, false, false) if (idf - own_idf_score).abs() < 0.2),
            "{library}"
        );
    }
    assert!(matches!(score("1-export"), (idf, true, true) if idf > own_idf_score + 0.5));
    workspace
        .run("compare -l 1-export --text goal team")
        .assert_success()
        .assert_stderr_contains(&["general text"]);
}
