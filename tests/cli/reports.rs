use serde_json::json;

use crate::{Workspace, get_column};

#[test]
fn eval_prints_all_metrics_and_per_domain_precision_and_recall() {
    let workspace = Workspace::with_library();
    for (label, file) in [("sports", "derby"), ("sports", "flu"), ("economy", "降息"), ("cooking", "bread")]
    {
        workspace.write(format!("test/{label}/{file}.txt"), workspace.read(&format!("inbox/{file}.txt")));
    }
    let mut metrics = workspace.run("eval -l lib test --format json").assert_success().parse_json();
    let domains = metrics.as_object_mut().unwrap().remove("domains").unwrap();
    let calibration_error = metrics.as_object_mut().unwrap().remove("calibration_error").unwrap();
    assert!((0.2..0.5).contains(&calibration_error.as_f64().unwrap()), "one of three sure answers is wrong");
    // A cutoff answers the documents whose confidence is above that of the incorrect verdict, which is the second.
    let rows = workspace
        .run("classify -l lib test/sports test/economy --format jsonl")
        .assert_success()
        .parse_rows();
    assert_eq!(get_column(&rows, "domain"), json!(["sports", "medicine", "economy"]));
    let answered = rows
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["confidence"].as_f64() > rows[1]["confidence"].as_f64())
        .count() as f64
        / 4.0;
    let expected = json!({
        "documents": 4, "accuracy": 2.0 / 3.0, "macro_f1": (1.0 + 2.0 / 3.0) / 3.0, "false_rejection": 0.0,
        "false_acceptance": 0.0, "decision_accuracy": 0.75, "auroc": 1.0, "answered": 0.75,
        "answered_precision": 2.0 / 3.0, "answered_at_90": answered, "answered_at_95": answered,
        "answered_at_99": answered,
    });
    for name in ["accuracy_interval", "answered_precision_interval"] {
        let interval: [f64; 2] =
            serde_json::from_value(metrics.as_object_mut().unwrap().remove(name).unwrap()).unwrap();
        assert_eq!(interval.map(|bound| (100.0 * bound).round()), [21.0, 94.0], "two of three are correct");
    }
    assert_eq!(metrics, expected);
    assert_eq!(get_column(&domains, "precision"), json!([1.0, 0.0, 1.0]));
    assert_eq!(get_column(&domains, "recall"), json!([1.0, null, 0.5]));

    let table = workspace.run("eval -l lib test").assert_success().stdout;
    assert!(
        table.contains("sports    2          1.0000     0.5000")
            && table.contains("decision_accuracy            0.7500")
            && table.contains("accuracy_interval            0.21–0.94")
    );
    let csv = workspace.run("eval -l lib test --format csv").assert_success().stdout;
    assert!(
        csv.contains("nearest_f1,rejected,total_documents,accuracy,")
            && csv.contains("\neconomy,1,1.0,1.0,1.0,0.0,4,")
    );
}

#[test]
fn eval_reports_missing_or_unknown_labels() {
    let workspace = Workspace::with_library();
    workspace
        .run("eval -l lib inbox/flu.txt")
        .assert_failure(&["flu.txt: it has no label", "no labelled documents"]);
    workspace
        .run("eval -l lib inbox")
        .assert_success()
        .assert_stderr_contains(&["no label is one of the library's domains"]);
    let labelled =
        workspace.run("eval -l lib inbox/flu.txt --domain medicine --format json").assert_success();
    assert_eq!(labelled.parse_json()["accuracy"], 1.0);
}

#[test]
fn info_shows_the_domains_and_that_the_file_holds_texts() {
    let workspace = Workspace::with_library();
    let info = workspace
        .run("info -l lib --format json")
        .assert_success()
        .assert_stderr_contains(&["holds the full text"])
        .parse_json();
    assert_eq!((&info["method"], &info["format_version"]), (&json!("carriers"), &json!(4)));
    assert_eq!(info["domains"][0]["languages"], json!({ "zh": 4, "en": 4 }));
    assert_eq!(get_column(&info["domains"], "documents"), json!([8, 8, 8]));
    workspace.run("info -l inbox/flu.txt").assert_failure(&["inbox/flu.txt: this is not a textral library"]);
}

#[test]
fn lexicon_lists_terms_by_descending_weight() {
    let workspace = Workspace::with_library();
    let rows = workspace.run("lexicon -l lib --domain sports --format jsonl").assert_success().parse_rows();
    let rows = rows.as_array().unwrap();
    assert!(rows.iter().all(|row| row["domain"] == "sports"));
    assert!(rows.is_sorted_by(|a, b| a["weight"].as_f64().unwrap() >= b["weight"].as_f64().unwrap()));
    let coach = rows[..10].iter().find(|row| row["term"] == "教练").unwrap();
    assert!((coach["entropy"].as_f64().unwrap() - 4.0_f64.ln()).abs() < 1e-6);
    assert!(coach["tfidf"].as_f64().unwrap() > 0.0);
    assert_eq!(
        workspace.run("lexicon -l lib --top 2 --format jsonl").assert_success().stdout.lines().count(),
        6
    );
    workspace.run("lexicon -l lib --domain law").assert_failure(&["lib", "no domain \"law\""]);
}

#[test]
fn completions_and_man_pages_include_all_flags() {
    let workspace = Workspace::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = workspace.run(&format!("completions {shell}")).assert_success().stdout;
        assert!(script.contains("sort-into") && script.contains("topics"), "{shell}");
    }
    assert!(workspace.run("man").assert_success().stdout.contains(".TH textral 1"));
    workspace.run("man -o man1").assert_success();
    assert!(String::from_utf8(workspace.read("man1/textral-similar.1")).unwrap().contains("duplicates"));
}

#[test]
fn single_domain_omits_trivial_metrics() {
    let workspace = Workspace::new();
    let built = workspace.run("build corpus/sports -o lib --format json").assert_success().parse_json();
    assert_eq!(
        [&built["cv_accuracy"], &built["cv_macro_f1"], &built["domains"][0]["cv_precision"]],
        [&json!(null); 3]
    );
    let metrics = workspace
        .run("eval -l lib corpus --reject-rate 0 --baseline centroid --format json")
        .assert_success();
    assert_eq!(metrics.stderr, "");
    let (metrics, table) =
        (metrics.parse_json(), workspace.run("eval -l lib corpus").assert_success().stdout);
    let (domain, empty) = (&metrics["domains"][0], ["accuracy", "macro_f1", "centroid_accuracy"]);
    assert!(empty.iter().all(|name| metrics[name].is_null()) && domain["nearest_f1"].is_null());
    assert!(domain["precision"].as_f64().unwrap() < 0.5);
    let names = Vec::from_iter(table.lines().skip(3).filter_map(|line| line.split(' ').next()));
    assert_eq!(names[..3], ["documents", "false_rejection", "false_acceptance"]);
    assert!(!table.contains("f1"), "{table}");
}
