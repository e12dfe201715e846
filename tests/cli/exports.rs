//! Labelled data as annotation, ticket and survey tools export it.

use serde_json::{Value, json};

use crate::{CommandOutput, Workspace};

const TEXTS: [&str; 4] = [
    "Wheat and barley grow in the north field",
    "The striker scored a goal in the final",
    "Farmers sow rye after the autumn rain",
    "The coach praised the young goalkeeper today",
];

/// Builds from a file whose `{0}` to `{3}` stand for `TEXTS`. Also returns each text's labels, and `null` for one that
/// was not stored.
fn build_from_template(name: &str, template: &str, flags: &str) -> (Value, CommandOutput) {
    let workspace = Workspace::new();
    let content = TEXTS
        .iter()
        .enumerate()
        .fold(template.to_owned(), |content, (index, text)| content.replace(&format!("{{{index}}}"), text));
    workspace.write(name, content);
    let output = workspace.run(format!("build {name} -o lib {flags}").trim());
    let set = textral::Library::open(workspace.resolve_path("lib"))
        .ok()
        .and_then(|library| library.training_set().unwrap());
    let documents = Vec::from_iter(set.iter().flat_map(|set| set.documents()));
    let list_labels = |text: &str| {
        let mut labels = Vec::from_iter(
            documents
                .iter()
                .filter(|document| document.text.ends_with(text))
                .map(|document| document.label.as_deref().unwrap_or("_none")),
        );
        labels.sort();
        json!((!labels.is_empty()).then(|| labels.join("+")))
    };
    (TEXTS.map(list_labels).into_iter().collect(), output)
}

fn format_lines(objects: [Value; 4]) -> String {
    objects.map(|object| format!("{object}\n")).concat()
}

#[test]
fn every_shape_of_a_label_cell_gives_the_same_labels() {
    let expected = json!(["farm", "sport", "farm+sport", null]);
    let shapes: [[Value; 4]; 8] = [
        [json!("farm"), json!(["sport"]), json!(["farm", "sport"]), json!(null)],
        [json!("['farm']"), json!("('sport',)"), json!("['farm' 'sport']"), json!("nan")],
        [json!("farm"), json!("sport〖tennis〗"), json!("farm┋sport"), json!("(跳过)")],
        [
            json!({ "choices": ["farm"] }),
            json!("sport"),
            json!(r#"{"choices": ["farm", "sport"]}"#),
            json!(""),
        ],
        [
            json!([{ "name": "farm", "id": 7 }]),
            json!("[{'name': 'sport', 'default': False}]"),
            json!({ "nodes": [{ "name": "farm" }, { "name": "sport" }] }),
            json!(null),
        ],
        [
            json!({ "farm": 1, "sport": 0 }),
            json!({ "farm": 0.1, "sport": 0.9 }),
            json!({ "farm": true, "sport": true }),
            json!({}),
        ],
        [
            json!({ "taxonomy": [["farm"]] }),
            json!({ "taxonomy": [["sport"]] }),
            json!({ "taxonomy": [["farm"], ["sport"]] }),
            json!(null),
        ],
        [json!("farm"), json!("sport"), json!("[\"farm\",\"sport\"]"), json!("N/A")],
    ];
    for labels in shapes {
        let objects =
            std::array::from_fn(|index| json!({ "text": format!("{{{index}}}"), "label": labels[index] }));
        assert_eq!(build_from_template("a.jsonl", &format_lines(objects), "").0, expected, "{labels:?}");
    }
}

#[test]
fn each_export_layout_gives_its_labels() {
    let annotate =
        |choices: Value| json!({ "result": [{ "type": "choices", "value": { "choices": choices } }] });
    let cancelled = json!({ "was_cancelled": true, "result": annotate(json!(["sport"]))["result"] });
    let (farm, sport) = (annotate(json!(["farm"])), annotate(json!(["sport"])));
    let label_studio = json!([
        { "id": 1, "data": { "body": "{0}" }, "annotations": [farm, sport, farm], "predictions": [sport] },
        { "id": 2, "data": { "body": "{1}" }, "annotations": [sport] },
        { "id": 3, "data": { "body": "{2}" }, "annotations": [annotate(json!(["farm", "sport"]))] },
        { "id": 4, "data": { "body": "{3}" }, "annotations": [cancelled] },
    ]);
    let options = json!([{ "id": 0, "text": "farm" }, { "id": 1, "text": "sport" }]);
    let prodigy = [("{0}", json!([0]), "accept"), ("{1}", json!([1]), "accept"), ("{2}", json!([0, 1]), "accept"), ("{3}", json!([0]), "ignore")]
        .map(|(text, accept, answer)| json!({ "text": text, "options": options, "accept": accept, "answer": answer }));
    let github = [("{0}", json!([{ "name": "farm" }])), ("{1}", json!([{ "name": "sport" }])), ("{2}", json!([{ "name": "farm" }, { "name": "sport" }])), ("{3}", json!([]))]
        .map(|(body, labels)| json!({ "number": 1, "title": "Note", "body": body, "state": "open", "labels": labels }));
    let tables = [
        ("studio.json", label_studio.to_string()),
        ("prodigy.jsonl", format_lines(prodigy)),
        ("github.json", json!(github).to_string()),
        ("jira.csv", "Summary,Issue key,Issue id,Status Category,Labels,Labels,Description,Comment\nA,K-1,1,Done,farm,,{0},{1}\nB,K-2,2,Done,sport,,{1},\nC,K-3,3,Open,farm,sport,{2},\nD,K-4,4,Open,,,{3},".into()),
        ("answers.csv", "text,label,answer\n{0},farm,Yes\n{1},sport,No\n{2},farm┋sport,No\n{3},,No".into()),
        ("indicators.csv", "text,farm,sport\n{0},1,0\n{1},FALSE,TRUE\n{2},1,1\n{3},,".into()),
        ("monkey.csv", "Respondent ID,Collector ID,Which topics?,,,Tell us more\n,,farm,sport,Other (please specify),Open-Ended Response\n1,9,farm,,,{0}\n2,9,,sport,,{1}\n3,9,farm,sport,,{2}\n4,9,,,,{3}".into()),
        ("fasttext.txt", "__label__farm {0}\n__label__sport, {1}\n__label__farm,__label__sport {2}\n{3}".into()),
        ("votes.csv", "id,text,label,annotator\n1,{0},farm,a\n2,{1},sport,a\n3,{2},farm,a\n3,{2},sport,a\n4,{3},farm,a\n1,{0},sport,b\n4,{3},sport,b\n1,{0},farm,c".into()),
    ];
    for (name, content) in tables {
        let (labels, output) = build_from_template(name, &content, "");
        assert_eq!(labels, json!(["farm", "sport", "farm+sport", null]), "{name}: {}", output.stderr);
    }
    let qualtrics = "StartDate,Status,ResponseId,Q1,Q2\n开始日期,类型,回答 ID,Which topic?,Tell us more\n2026-01-02,IP,R_1,farm,{0}\n2026-01-02,IP,R_2,sport,{1}\n2026-01-03,Preview,R_3,farm,{2}\n2026-01-03,Preview,R_4,sport,{3}";
    let (labels, output) = build_from_template("qualtrics.csv", qualtrics, "");
    assert_eq!(labels, json!(["farm", "sport", "farm", "sport"]));
    assert!(!output.assert_stderr_contains(&["Qualtrics", "above row 3"]).stdout.contains("topic"));
}

#[test]
fn joined_labels_name_the_separator_flag() {
    let table = "text,label\n{0},C#\n{1},Java\n{2},C##Java\n{3},Java#C#";
    build_from_template("a.csv", table, "").1.assert_stderr_contains(&["--label-separator \"#\""]);
    assert_eq!(
        build_from_template("a.csv", table, "--label-separator #").0,
        json!(["C#", "Java", "C#+Java", "C#+Java"])
    );
    let (labels, output) =
        build_from_template("a.csv", "text,label\n{0},C#\n{1},C\n{2},Bags/Men\n{3},Shoes/Men", "");
    assert_eq!(
        (labels, output.stderr.contains("--label-separator")),
        (json!(["C#", "C", "Bags/Men", "Shoes/Men"]), false)
    );
}

#[test]
fn doubtful_labels_get_a_warning_and_vectors_an_error() {
    let repeated = "id,text,label\n1,{0},farm\n2,{1},sport\n1,{0},sport";
    build_from_template("a.csv", repeated, "").1.assert_stderr_contains(&["a.csv", "\"1\"", "annotator"]);
    build_from_template("a.csv", "text,label\n{0},farm\n{1},[]\n{2},[]\n{3},[]", "")
        .1
        .assert_stderr_contains(&["3 of 4 rows have an empty list"]);
    for vectors in [
        ["\"[1, 0]\"", "\"[0, 1]\""],
        ["[1. 0. 0.]", "[0. 1. 0.]"],
        ["\"[True, False]\"", "\"[False, True]\""],
    ] {
        let table = format!("text,label\n{{0}},{}\n{{1}},{}", vectors[0], vectors[1]);
        build_from_template("a.csv", &table, "").1.assert_failure(&["a.csv", "vectors of 0 and 1"]);
    }
    assert_eq!(
        build_from_template("a.csv", "text,label\n{0},[0]\n{1},[1]\n{2},\"[0, 1]\"", "").0,
        json!(["0", "1", "0+1", null])
    );
}

#[test]
fn html_in_a_cell_gives_its_text_and_prose_is_unchanged() {
    let workspace = Workspace::new();
    let cells = [
        (
            "<style>p{}</style><P class='a'>Wheat&nbsp;&amp; <b>r</b>ye</P><!-- x --><p>小麦</p>",
            "Wheat & rye\n小麦",
        ),
        ("Oats<br />List<String> if a < b", "Oats\nList<String> if a < b"),
        ("<b>Set</b> the <title> or <!-- not", "Set the  or <!-- not"),
        ("Use <div> for a &amp; b <me@example.org>", "Use <div> for a &amp; b <me@example.org>"),
    ];
    workspace.write("a.jsonl", cells.map(|(cell, _)| format!("{}\n", json!({ "text": cell }))).concat());
    assert_eq!(workspace.read_field("a.jsonl", "text"), json!(cells.map(|(_, text)| text)));
    let rows = workspace.run("classify a.jsonl --keep-columns --format jsonl").assert_success().parse_rows();
    assert_eq!(rows[0]["text"], cells[0].0);
}
