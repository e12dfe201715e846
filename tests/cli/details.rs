//! The optional output of `classify` and `build`.

use serde_json::json;

use crate::{Workspace, get_column};

fn join_documents(workspace: &Workspace, domain: &str) -> String {
    workspace.run(&format!("text corpus/{domain}")).assert_success().stdout
}

#[test]
fn top_lists_domains_by_ascending_distance() {
    let workspace = Workspace::with_library();
    let row =
        &workspace.run("classify -l lib inbox/flu.txt --top 2 --format jsonl").assert_success().parse_rows()
            [0];
    let top = row["top"].as_array().unwrap();
    assert_eq!((top.len(), &top[0]["domain"], &top[0]["distance"]), (2, &row["domain"], &row["distance"]));
    assert!(top[0]["distance"].as_f64().unwrap() < top[1]["distance"].as_f64().unwrap());
    assert!(top[0]["share"].as_f64() > Some(0.7) && row["confidence"].as_f64() > Some(0.8));
}

#[test]
fn explain_returns_source_spellings() {
    let workspace = Workspace::with_library();
    let text = "ＣＯＡＣＨ 和教練 praised the Team for a GOAL in the league, said the doctor.";
    let row = &workspace
        .run_with_stdin("classify -l lib - --explain --format jsonl", text)
        .assert_success()
        .parse_rows()[0];
    let words = get_column(&row["for"], "word");
    assert!(
        ["ＣＯＡＣＨ", "教練", "Team"].iter().all(|word| words.as_array().unwrap().contains(&json!(word))),
        "{words}"
    );
    assert_eq!(row["against"][0]["word"], "doctor");
    assert!(
        workspace
            .run_with_stdin("classify -l lib - --explain", text)
            .assert_success()
            .stdout
            .contains("教練, ")
    );
}

#[test]
fn passages_track_topic_changes() {
    let workspace = Workspace::with_library();
    let (first, second) =
        (join_documents(&workspace, "sports").repeat(2), join_documents(&workspace, "economy").repeat(2));
    workspace.write("both.txt", first.clone() + &second);
    let row =
        &workspace.run("classify -l lib both.txt --passages --format jsonl").assert_success().parse_rows()[0];
    assert_eq!(get_column(&row["mixture"], "domain").as_array().unwrap().len(), 2);
    let (passages, boundary) = (row["passages"].as_array().unwrap(), first.chars().count() as u64);
    assert!(passages.len() >= 4 && passages.windows(2).all(|pair| pair[0]["end"] == pair[1]["start"]));
    assert_eq!(passages[passages.len() - 1]["end"], boundary + second.chars().count() as u64);
    for passage in passages {
        match (passage["start"].as_u64(), passage["end"].as_u64()) {
            (_, Some(end)) if end <= boundary => assert_eq!(passage["domain"], "sports"),
            (Some(start), _) if start >= boundary => assert_eq!(passage["domain"], "economy"),
            _ => {}
        }
    }

    workspace.run("build corpus -o paper --method paper").assert_success();
    workspace.write("unknown.txt", "zyzzyva");
    for (library, file) in [("lib", "both.txt"), ("paper", "both.txt"), ("lib", "unknown.txt")] {
        workspace.run(&format!("plot -l {library} {file} --passages -o along.png")).assert_success();
        let image = png::Decoder::new(std::io::Cursor::new(workspace.read("along.png"))).read_info().unwrap();
        assert_eq!(image.info().width, 1280);
    }
    workspace.run("plot -l lib both.txt both.txt --passages -o along.png").assert_failure(&["one document"]);
}

#[test]
fn reject_rate_can_be_set_when_classifying() {
    let workspace = Workspace::with_library();
    let classify_at_rate = |rate: &str| {
        get_column(
            &workspace
                .run(&format!("classify -l lib inbox --format jsonl --reject-rate {rate}"))
                .assert_success()
                .parse_rows(),
            "domain",
        )
    };
    let nones =
        |rate| classify_at_rate(rate).as_array().unwrap().iter().filter(|domain| domain.is_null()).count();
    assert_eq!((nones("0"), nones("0.05")), (0, 1));
    assert!(nones("0.99") > 1);
    workspace.run("eval -l lib corpus --reject-rate 5").assert_failure(&["0.05 for 5%"]);
}

#[test]
fn build_prints_cross_validation_metrics_and_label_issues() {
    let workspace = Workspace::new();
    workspace.write("corpus/economy/stray.txt", workspace.read("inbox/derby.txt"));
    let built = workspace.run("build corpus -o lib --format json").assert_success();
    let summary = built
        .assert_stderr_contains(&[
            "\"economy\" taken for \"sports\": 1",
            "stray.txt: labelled \"economy\", reads like \"sports\"",
        ])
        .parse_json();
    assert!((0.7..1.0).contains(&summary["cv_accuracy"].as_f64().unwrap()));
    assert_eq!(summary["domains"][0]["cv_recall"], 8.0 / 9.0, "all but the stray one");
    assert_eq!(workspace.run("info -l lib --format json").assert_success().parse_json(), summary);
}
