//! Multi-label documents, and `--precision`.

use serde_json::{Value, json};

use crate::{Workspace, get_column};

const NAMES: [&str; 6] = ["K1", "K2", "K3", "K4", "K5", "K6"];

/// Generates documents with up to `max_labels` labels, and `topic_word_count` words for each label.
fn generate_documents(
    seed: u64,
    count: usize,
    max_labels: usize,
    topic_word_count: usize,
) -> Vec<(Vec<&'static str>, String)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let document = |_| {
        let size = random.usize(1..=max_labels);
        let mut labels = random.choose_multiple(NAMES, size);
        labels.sort_unstable();
        let mut words = Vec::from_iter((0..8).map(|_| format!("common{}", random.usize(..60))));
        for label in &labels {
            words.extend((0..topic_word_count).map(|_| format!("{label}word{}", random.usize(..12))));
        }
        // Adds words of another domain as noise.
        let noise_word_count = random.usize(..3) * usize::from(max_labels == 1);
        words.extend(
            (0..noise_word_count).map(|_| format!("{}word{}", NAMES[random.usize(..2)], random.usize(..12))),
        );
        random.shuffle(&mut words);
        (labels, words.join(" "))
    };
    (0..count).map(document).collect()
}

fn write(
    workspace: &Workspace,
    name: &str,
    documents: &[(Vec<&str>, String)],
    line: impl Fn(&[&str], &str) -> String,
) {
    let header = if name.ends_with(".csv") { "label,text\n" } else { "" };
    workspace.write(
        name,
        documents.iter().fold(header.to_owned(), |table, (labels, text)| table + &line(labels, text) + "\n"),
    );
}

fn as_json(labels: &[&str], text: &str) -> String {
    json!({ "label": labels, "text": text }).to_string()
}

fn create_workspace(max_labels: usize, topic_word_count: usize, count: usize) -> Workspace {
    let workspace = Workspace::new();
    write(&workspace, "train.jsonl", &generate_documents(1, count, max_labels, topic_word_count), as_json);
    write(&workspace, "test.jsonl", &generate_documents(2, count, max_labels, topic_word_count), as_json);
    workspace.run("build train.jsonl -o lib").assert_success();
    workspace
}

#[test]
fn multi_label_formats_give_the_same_predictions() {
    let workspace = create_workspace(3, 5, 300);
    let classify_with = |library: &str| {
        workspace
            .run(&format!("classify -l {library} test.jsonl --top 6 --format jsonl"))
            .assert_success()
            .parse_rows()
    };
    let (rows, mut exact) = (classify_with("lib"), 0);
    for (row, (labels, _)) in rows.as_array().unwrap().iter().zip(generate_documents(2, 300, 3, 5)) {
        let mut domains =
            Vec::from_iter(row["domains"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()));
        assert_eq!(domains.first().copied(), row["domain"].as_str());
        assert_eq!(row["domain"].is_string(), row["distance"].as_f64() < row["threshold"].as_f64());
        let get_share = |name: &&str| {
            row["top"].as_array().unwrap().iter().find(|line| line["domain"] == *name).unwrap()["share"]
                .as_f64()
        };
        assert!(domains.iter().skip(1).map(get_share).is_sorted_by(|a, b| a >= b), "{row}");
        domains.sort_unstable();
        exact += usize::from(domains == labels);
    }
    assert!(exact >= 270, "{exact}");

    let train = generate_documents(1, 300, 3, 5);
    write(&workspace, "split.csv", &train, |labels, text| format!("{},{text}", labels.join("; ")));
    write(&workspace, "pandas.csv", &train, |labels, text| format!("\"['{}']\",{text}", labels.join("', '")));
    write(&workspace, "fasttext.txt", &train, |labels, text| {
        format!("__label__{} {text}", labels.join(" __label__"))
    });
    for input in ["split.csv --label-separator ;", "pandas.csv", "fasttext.txt"] {
        let built = workspace.run(&format!("build {input} -o other --force --format json")).assert_success();
        assert!(
            built.parse_json()["documents"] == 300 && !built.stderr.contains("warning"),
            "{}",
            built.stderr
        );
        assert_eq!(classify_with("other"), rows, "{input}");
    }
    workspace.run("export -l lib -o export").assert_success();
    assert_eq!(classify_with("export"), rows);
    assert_eq!(workspace.run("similar -l lib --duplicates --format jsonl").assert_success().stdout, "");
}

#[test]
fn eval_and_only_count_all_of_a_documents_domains() {
    let workspace = create_workspace(3, 2, 200);
    let predicted = get_column(
        &workspace.run("classify -l lib test.jsonl --format jsonl").assert_success().parse_rows(),
        "domains",
    );
    let pairs = Vec::from_iter(predicted.as_array().unwrap().iter().zip(generate_documents(2, 200, 3, 2)));
    let counts = NAMES.map(|name| {
        let cases = pairs.iter().map(|(predicted, (labels, _))| {
            [predicted.as_array().unwrap().contains(&json!(name)), labels.contains(&name)]
        });
        cases.fold([0.0; 3], |[predicted, labelled, true_positives], [a, b]| {
            [predicted + f64::from(a), labelled + f64::from(b), true_positives + f64::from(a && b)]
        })
    });
    let f1 = |[predicted, labelled, true_positives]: [f64; 3]| 2.0 * true_positives / (predicted + labelled);
    let micro = f1([0, 1, 2].map(|index| counts.iter().map(|count| count[index]).sum()));
    let metrics = workspace.run("eval -l lib test.jsonl --format json").assert_success().parse_json();
    assert_eq!((&metrics["documents"], &metrics["micro_f1"]), (&json!(200), &json!(micro)));
    assert!((metrics["macro_f1"].as_f64().unwrap() - counts.map(f1).iter().sum::<f64>() / 6.0).abs() < 1e-12);
    assert_eq!(
        workspace
            .run("classify -l lib test.jsonl --only K6 --format jsonl")
            .assert_success()
            .stdout
            .lines()
            .count() as f64,
        counts[5][0]
    );
}

#[test]
fn document_is_added_changed_and_removed_with_all_its_labels() {
    let workspace = Workspace::with_library();
    assert!(
        workspace.run("classify -l lib inbox --format jsonl").assert_success().parse_rows()[0]
            .get("domains")
            .is_none()
    );
    let add = |labels: &[&str], text, flags| {
        workspace.write("new.jsonl", as_json(labels, text));
        workspace.run(&format!("add -l lib new.jsonl{flags}"))
    };
    let listed = || {
        let rows = workspace.run("info -l lib --documents --format jsonl").assert_success().parse_rows();
        let topic_word_count =
            rows.as_array().unwrap().iter().filter(|row| row["id"].as_str().unwrap().starts_with("new"));
        Value::from_iter(topic_word_count.map(|row| json!([row["id"], row["label"]])))
    };
    add(&["sports", "economy"], "The club sold its striker", "")
        .assert_success()
        .assert_stderr_contains(&["1 added"]);
    add(&["economy", "sports"], "The club sold its striker", "")
        .assert_success()
        .assert_stderr_contains(&["0 added, 0 replaced, 1 already"]);
    add(&["sports", "medicine"], "The striker needs surgery", "")
        .assert_success()
        .assert_stderr_contains(&["1 added"]);
    add(&["sports"], "The club sold its striker", "").assert_failure(&["--replace"]);
    add(&["sports"], "The club sold its striker", " --replace")
        .assert_success()
        .assert_stderr_contains(&["1 replaced"]);
    assert_eq!(
        listed(),
        json!([["new.jsonl:1 (2)", "medicine"], ["new.jsonl:1", "sports"], ["new.jsonl:1 (2)", "sports"]])
    );
    add(&[], "Knead the dough well", "").assert_success();
    assert_eq!(
        workspace.run("info -l lib --format json").assert_success().parse_json()["background_documents"],
        1
    );
}

#[test]
fn target_precision_is_met_and_the_threshold_still_applies() {
    let workspace = create_workspace(1, 1, 1500);
    let metrics = |flags: &str| {
        workspace.run(&format!("eval -l lib test.jsonl --format json{flags}")).assert_success().parse_json()
    };
    let (default_metrics, precision_metrics) = (metrics(""), metrics(" --precision 0.95"));
    let get_metric = |metrics: &Value, name: &str| metrics[name].as_f64().unwrap();
    assert!(get_metric(&default_metrics, "answered_precision") < 0.93, "{default_metrics}");
    assert!(get_metric(&precision_metrics, "answered_precision") >= 0.935, "{precision_metrics}");
    assert!(
        get_metric(&precision_metrics, "answered") >= 0.9 * get_metric(&precision_metrics, "answered_at_95"),
        "{precision_metrics}"
    );
    assert!(get_metric(&default_metrics, "answered_at_90") > get_metric(&default_metrics, "answered_at_99"));
    let rows = workspace
        .run("classify -l lib test.jsonl --precision 0.95 --format jsonl")
        .assert_success()
        .parse_rows();
    for row in rows.as_array().unwrap() {
        assert_eq!(row["domain"] == row["nearest"], row["distance"].as_f64() < row["threshold"].as_f64());
    }
}

#[test]
fn unreachable_precision_reports_the_maximum() {
    let workspace = Workspace::with_library();
    let failure = workspace.run("classify -l lib inbox --precision 0.99").assert_failure(&[
        "lib: ",
        "can't promise",
        "0.99",
    ]);
    let best = failure.stderr.split("documents reach ").nth(1).unwrap().split(' ').next().unwrap();
    workspace.run(&format!("classify -l lib inbox --precision {best}")).assert_success();
    workspace.run("classify inbox --precision 0.9").assert_failure(&["no labelled document"]);
    for precision in ["95", "1", "0", "NaN"] {
        workspace
            .run(&format!("classify -l lib inbox --precision {precision}"))
            .assert_failure(&["such as 0.95"]);
    }
    workspace.write("old", std::fs::read("tests/fixtures/format-2-carriers.library").unwrap());
    let rows =
        workspace.run("classify -l old inbox --precision 0.7 --format jsonl").assert_success().parse_rows();
    assert!(rows[0]["domain"].is_null() && rows[1]["domain"] == "sports", "{rows}");
}
