use std::fs;
use std::io::Cursor;

use serde_json::json;

use crate::{Workspace, get_column};

const RED: [u8; 3] = [214, 39, 40];
const BLUE: [u8; 3] = [31, 95, 200];
const SHADE: [u8; 3] = [214, 192, 236];
/// The title and the legend lie above this row.
const CHART_TOP: usize = 115;

struct Png {
    title: String,
    width: usize,
    pixels: Vec<u8>,
}

impl Png {
    fn open(workspace: &Workspace, name: &str) -> Self {
        let mut reader = png::Decoder::new(Cursor::new(workspace.read(name))).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut pixels).unwrap().width as usize;
        Self { title: reader.info().utf8_text[0].get_text().unwrap(), width, pixels }
    }

    /// Counts the chart's pixels of `color`.
    fn count(&self, color: [u8; 3]) -> usize {
        self.pixels.as_chunks().0[CHART_TOP * self.width..].iter().filter(|&&pixel| pixel == color).count()
    }
}

#[test]
fn plot_shows_both_spectra_the_area_and_the_verdict() {
    let workspace = Workspace::with_library();
    let rows = workspace
        .run("classify -l lib inbox/降息.txt inbox/bread.txt --plot out --format jsonl")
        .assert_success()
        .parse_rows();
    assert_eq!(get_column(&rows, "plot"), json!(["out/00001-降息.txt.png", "out/00002-bread.txt.png"]));
    let [accepted, rejected] = [0, 1].map(|row| Png::open(&workspace, rows[row]["plot"].as_str().unwrap()));
    let format_field = |field: &str| format!("{:.3}", rows[0][field].as_f64().unwrap());
    let detail = format!(
        "Distance to economy: {} < threshold {}",
        format_field("distance"),
        format_field("threshold")
    );
    let confidence = (100.0 * rows[0]["confidence"].as_f64().unwrap()).floor();
    assert_eq!(accepted.title, format!("inbox/降息.txt  →  economy, confidence {confidence}%\n{detail}"));
    assert!(rejected.title.contains("→  none") && rejected.title.contains('≥'));
    assert!([RED, BLUE].iter().all(|&color| accepted.count(color) > 300 && rejected.count(color) > 300));
    assert!(rejected.count(SHADE) > 3 * accepted.count(SHADE));
}

#[test]
fn every_kind_of_plot_is_drawn_under_both_methods() {
    let workspace = Workspace::new();
    workspace.write("unknown.txt", "zyzzyva");
    let plots = [
        ("-o x.png", "mean library spectrum", [false, true]),
        ("-o x.png inbox/flu.txt --domain medicine", "Distance to medicine", [true, true]),
        ("-o x.png inbox/derby.txt corpus/sports/league.txt", "Area between the spectra", [true, true]),
        ("-o x.png unknown.txt", "no known term", [false, false]),
        ("-o x.png unknown.txt inbox/flu.txt", "no known term", [false, true]),
    ];
    for method in ["carriers", "paper"] {
        workspace.run(&format!("build corpus -o lib --force --method {method}")).assert_success();
        for (arguments, words, colors) in plots {
            workspace.run(&format!("plot -l lib {arguments}")).assert_success();
            let png = Png::open(&workspace, "x.png");
            assert!(png.title.contains(words), "{method} {arguments}: {}", png.title);
            assert_eq!([RED, BLUE].map(|color| png.count(color) > 0), colors, "{method} {arguments}");
        }
    }
}

#[test]
fn different_chinese_names_render_differently() {
    let workspace = Workspace::new();
    let images = ["体育", "足球"].map(|name| {
        workspace
            .run(&format!("build corpus/sports --domain {name} --background corpus/economy -o lib --force"))
            .assert_success();
        workspace.run("plot -l lib -o x.png").assert_success();
        Png::open(&workspace, "x.png").pixels
    });
    assert!(images[0] != images[1]);
}

#[test]
fn eval_plots_with_and_without_out_of_domain_documents() {
    let workspace = Workspace::with_library();
    let cases =
        [("corpus/sports inbox", "AUROC"), ("corpus", "against wrong domains"), ("inbox", "No label")];
    for (inputs, detail) in cases {
        workspace.run(&format!("eval -l lib {inputs} --plot out")).assert_success();
        assert!(Png::open(&workspace, "out/confusion.png").title.starts_with("Confusion matrix"));
        assert!(Png::open(&workspace, "out/precision-coverage.png").title.contains("at 95%"));
        let curve = Png::open(&workspace, "out/error-curve.png");
        assert!(curve.title.contains(detail) && curve.count(BLUE) > 0 && curve.count(RED) > 0, "{inputs}");
    }
}

#[test]
fn plot_names_neither_traverse_paths_nor_collide() {
    let workspace = Workspace::with_library();
    let ids = ["../../x", "/tmp/x", "..", "x", "x", "C:\\x", &"长".repeat(300)];
    workspace
        .write("rows.jsonl", ids.map(|id| format!("{}\n", json!({ "id": id, "text": "goal" }))).concat());
    workspace.run("classify -l lib rows.jsonl --plot out").assert_success();
    assert_eq!(fs::read_dir(workspace.resolve_path("out")).unwrap().count(), ids.len());
    for _ in 0..2 {
        assert_eq!(
            workspace
                .run("classify -l lib inbox --plot inbox/plots --format jsonl")
                .assert_success()
                .stdout
                .lines()
                .count(),
            4
        );
    }
}

#[test]
fn plot_rejects_invalid_arguments() {
    let workspace = Workspace::with_library();
    let before = workspace.read("inbox/flu.txt");
    workspace.run("plot -l lib inbox/derby.txt -o inbox/flu.txt").assert_failure(&[".png"]);
    assert_eq!(workspace.read("inbox/flu.txt"), before);
    workspace.run("plot -l lib inbox -o x.png").assert_failure(&["more than one document"]);
    workspace.run("plot -l lib missing.txt -o x.png").assert_failure(&["missing.txt"]);
    workspace.run("plot -l lib inbox/flu.txt --domain law -o x.png").assert_failure(&["no domain \"law\""]);
    assert!(!workspace.resolve_path("x.png").exists());
}

#[test]
fn blend_distance_is_marked_in_every_output() {
    let workspace = Workspace::new();
    workspace.write("lib", fs::read("tests/fixtures/format-2-carriers.library").unwrap());
    workspace.write(
        "both.txt",
        ["降息", "降息", "derby", "derby"].map(|name| workspace.read(&format!("inbox/{name}.txt"))).concat(),
    );
    let run = |command: &str| {
        workspace
            .run(&format!("{command} -l lib both.txt --reject-rate 0.9 --format jsonl"))
            .assert_success()
            .parse_rows()[0]
            .take()
    };
    let row = run("classify --top 2");
    let [blend, single_domain] =
        [&row["distance"], &row["top"][0]["distance"]].map(|format_field| format_field.as_f64().unwrap());
    assert!(row["distance_to"] == "blend" && blend < single_domain, "{row}");
    assert_eq!(row["mixture"][0]["distance"], single_domain);
    assert_eq!(run("plot -o x.png")["distance_to"], "blend");
    let title = Png::open(&workspace, "x.png").title;
    assert!(
        title.contains(&format!("to the blend: {blend:.3}"))
            && title.ends_with(&format!("alone: {single_domain:.3}")),
        "{title}"
    );
    assert!(
        workspace.run("classify -l lib inbox/flu.txt --format jsonl").assert_success().parse_rows()[0]
            .get("distance_to")
            .is_none()
    );
}

/// Lists the text labels of an SVG plot.
fn list_svg_labels(workspace: &Workspace, arguments: &str) -> Vec<String> {
    workspace.run(&format!("plot -o x.SVG {arguments}")).assert_success();
    let svg = String::from_utf8(workspace.read("x.SVG")).unwrap();
    let texts = svg.lines().filter_map(|line| line.strip_suffix("</text>")?.split_once('>'));
    texts.map(|(_, text)| text.to_owned()).collect()
}

#[test]
fn strongest_lines_have_domain_and_word_labels_in_both_languages() {
    let workspace = Workspace::with_library();
    workspace.write(
        "<b>&.txt",
        "The striker and the goalkeeper had a vaccine at the hospital, after the virus spread.",
    );
    let has = |labels: &[String], words: &[&str]| {
        words.iter().all(|word| labels.iter().any(|label| label.contains(word)))
    };
    let english = list_svg_labels(&workspace, "-l lib <b>&.txt");
    assert!(
        has(&english, &["&lt;b&gt;&amp;.txt", "sports ", "medicine ", "goalkeeper", "vaccine", "confidence"]),
        "{english:?}"
    );
    assert!(!english.iter().any(|label| label.contains("goalkeeper") && label.contains("vaccine")));
    assert!(
        !has(&english, &["economy "])
            && has(&list_svg_labels(&workspace, "-l lib <b>&.txt --top 3"), &["economy "])
    );
    for arguments in
        ["", " inbox/降息.txt --top 2", " inbox/降息.txt --passages", " inbox/降息.txt inbox/降息.txt"]
    {
        let chinese = list_svg_labels(&workspace, &format!("--language zh{arguments}"));
        let is_english = |label: &&String| {
            ["economy", "Frequency", "Document", "threshold", "Verdict", "other"]
                .iter()
                .any(|word| label.contains(word))
        };
        assert!(has(&chinese, &["经济"]) && !chinese.iter().any(|label| is_english(&label)), "{chinese:?}");
    }
}

#[test]
fn plot_of_two_hundred_domains_keeps_its_size_and_labels_only_peaks() {
    let workspace = Workspace::new();
    workspace.write(
        "many.txt",
        (0..199).map(|index| format!("K{index}: word{index}x\n")).collect::<String>() + "football",
    );
    workspace.run("build --describe many.txt -o lib").assert_success();
    let labels = list_svg_labels(&workspace, "-l lib inbox/derby.txt");
    assert!(labels.len() < 50 && labels.iter().any(|label| label.starts_with("football (")), "{labels:?}");
    workspace.run("plot -l lib inbox/derby.txt -o x.png").assert_success();
    assert_eq!(Png::open(&workspace, "x.png").width, 1280);
}
