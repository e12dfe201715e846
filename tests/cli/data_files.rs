//! JSON, XML, feeds, directories of tables, and exported tables.

use encoding_rs::GBK;
use rust_xlsxwriter::{Format, Workbook};
use serde_json::json;

use crate::Workspace;

#[test]
fn records_are_rows_in_any_shape_of_json() {
    let workspace = Workspace::new();
    let records = json!([{ "id": 1, "text": "粮食产量继续增长" }, { "id": 2, "text": "A late goal" }]);
    let shapes = [
        records.to_string(),
        format!("\u{FEFF}{records:#}").replace('\n', "\r\n"),
        format!("{:#}\n{:#}", records[0], records[1]),
        json!({ "count": 2, "result": { "items": records } }).to_string(),
        json!({ "id": { "0": 1, "1": 2 }, "text": { "0": records[0]["text"], "1": records[1]["text"] } })
            .to_string(),
        json!({ "columns": ["id", "text"], "index": [0, 1], "data": [[1, records[0]["text"]], [2, records[1]["text"]]] }).to_string(),
        json!({ "a": records[0], "b": records[1] }).to_string(),
        json!({ "id": { "a": 1, "b": 2 }, "remark": { "a": records[0]["text"], "b": records[1]["text"] } }).to_string(),
        format!("{{\"data\": [\n{},\n{}\n]}}", records[0], records[1]),
        format!("{}\n{}", records[0], records[1])
            .replace('}', r#", "n": NaN, "m": -Infinity, "cut": "\ud83d"}"#),
    ];
    let legacy = GBK.encode(&format!("{}\n{}", records[0], records[1])).0.into_owned();
    for shape in shapes.map(String::into_bytes).into_iter().chain([legacy]) {
        workspace.write("data.json", &shape);
        let actual = [workspace.read_field("data.json", "id"), workspace.read_field("data.json", "text")];
        assert_eq!(
            actual,
            [json!(["1", "2"]), json!(["粮食产量继续增长", "A late goal"])],
            "{}",
            shape.escape_ascii()
        );
    }
    assert_eq!(
        workspace.extract_text("cut.jsonl", r#"{"text": "NaN \ud83d\ude00 \\ud83d \ude00"}"#),
        "NaN 😀 \\ud83d \u{FFFD}"
    );
    workspace.write("short.json", &records.to_string()[..20]);
    workspace.run("text short.json").assert_failure(&["short.json: ", "not valid JSON"]);
}

#[test]
fn notebooks_and_other_json_give_their_words() {
    let workspace = Workspace::new();
    let cells = json!([
        { "cell_type": "markdown", "source": ["# Crop ", "**yields**"] },
        { "cell_type": "code", "source": "plot(wheat)", "outputs": [{ "text": "1234" }] },
    ]);
    assert_eq!(
        workspace.extract_text("a.ipynb", json!({ "cells": cells, "nbformat": 4 }).to_string()),
        "Crop yields plot(wheat)"
    );
    let loose = json!({ "lead": "Wheat came in early", "close": { "line": "The mills are full now" }, "photo": "QUJD".repeat(99) });
    assert_eq!(
        workspace.extract_text("b.json", format!("{loose:#}")),
        "Wheat came in early The mills are full now"
    );
}

#[test]
fn xml_gives_its_text_and_a_feed_its_items() {
    let workspace = Workspace::new();
    assert_eq!(
        workspace.extract_text(
            "a",
            "<doc k='v'><h>Caf&#233; &amp; tea</h><t>R&D in <i>Chin</i>a<![CDATA[ < 2%]]></t></doc>"
        ),
        "Café & tea R&D in China < 2%"
    );
    workspace.write("rss", "<rss><channel><title>Site</title><item><title>Rain &amp;amp; hail</title><link>https://example.org/1</link>\
        <description>&lt;p&gt;Wet&lt;/p&gt;</description><content:encoded><![CDATA[<p>Wet <b>fields</b></p>]]></content:encoded></item></channel></rss>");
    workspace.write(
        "atom",
        "<?xml version='1.0'?><feed><entry><title>Rain &amp; hail</title><link href='https://example.org/1'/>\
        <content type='xhtml'><div><p>Wet <b>fields</b></p></div></content></entry></feed>",
    );
    for feed in ["rss", "atom"] {
        assert_eq!(
            [workspace.read_field(feed, "id"), workspace.read_field(feed, "text")],
            [json!(["https://example.org/1"]), json!(["Rain & hail\nWet fields"])]
        );
    }
    workspace.write("cut", "<?xml version='1.0'?><doc><t>Wet");
    workspace.run("text cut").assert_failure(&["cut: ", "truncated"]);
}

#[test]
fn directory_of_tables_yields_their_rows() {
    let workspace = Workspace::new();
    workspace.write("parts/0.csv", "label,text\nfarm,Wheat\n,Loose\n");
    workspace.write("parts/1.jsonl", r#"{"label": "sport", "text": "Goal"}"#);
    workspace.write("parts/2.csv", "label,text\n");
    workspace.write("parts/_SUCCESS", "");
    assert_eq!(workspace.read_field("parts", "label"), json!(["farm", null, "sport"]));
    workspace.write("by/farm/a.csv", "source,content\nweb,Wheat and barley grow\nweb,Rye and oats grow\n");
    workspace.write("by/sport/a.jsonl", r#"{"text": "Goal"}"#);
    assert_eq!(workspace.read_field("by", "label"), json!(["farm", "farm", "sport"]));
    workspace.write("by/sport/note.txt", "A late goal");
    assert_eq!(
        workspace.read_field("by", "id"),
        json!(["by/farm/a.csv", "by/sport/a.jsonl", "by/sport/note.txt"])
    );
}

#[test]
fn unescaped_quotes_and_missing_values_keep_all_rows() {
    let workspace = Workspace::new();
    workspace.write(
        "a.tsv",
        "label\ttext\r\nNULL\t\"Go, he said\r\nnan\tOats\r\nN/A\tA pipe of 2\"\r\nNA\t\"Two\nlines\"\r\n",
    );
    assert_eq!(
        workspace.read_field("a.tsv", "text"),
        json!(["\"Go, he said", "Oats", "A pipe of 2\"", "Two\nlines"])
    );
    assert_eq!(workspace.read_field("a.tsv", "label"), json!([null, null, null, "NA"]));
}

#[test]
fn merged_labels_and_padded_ids_are_read_as_displayed() {
    let (workspace, mut workbook) = (Workspace::new(), Workbook::new());
    let sheet = workbook.add_worksheet();
    sheet
        .write_row(0, 0, ["label", "id", "text"])
        .unwrap()
        .write_column(1, 2, ["Wheat", "Rye", "Goal"])
        .unwrap();
    sheet.merge_range(1, 0, 2, 0, "farm", &Format::new()).unwrap();
    for (row, number) in [(1, 7), (2, 8), (3, 12345)] {
        sheet.write_number_with_format(row, 1, number, &Format::new().set_num_format("\"A\"-000")).unwrap();
    }
    workspace.write("a.xlsx", workbook.save_to_buffer().unwrap());
    let page = "<meta charset=gbk><table><tr><td colspan=3>导出<tr><th>label<th>id<th>text\
                <tr><td rowspan=2>farm<td>A-007<td>Wheat<tr><td>A-008<td>Rye<tr><td>&nbsp;<td>A-12345<td>Goal</table>";
    workspace.write("a.xls", GBK.encode(page).0);
    for name in ["a.xlsx", "a.xls"] {
        assert_eq!(
            [workspace.read_field(name, "label"), workspace.read_field(name, "id")],
            [json!(["farm", "farm", null]), json!(["A-007", "A-008", "A-12345"])]
        );
    }
}

#[test]
fn declared_entities_are_expanded_once_and_media_captions_ignored() {
    let workspace = Workspace::new();
    let doctype =
        "<!DOCTYPE doc [ <!ENTITY crop 'wheat'> <!ENTITY twice '&crop;&crop;'> <!ENTITY file SYSTEM 'a'> ]>";
    assert_eq!(
        workspace.extract_text("a", format!("{doctype}<doc><t>Early &crop;&twice;&file;harvest</t></doc>")),
        "Early wheat harvest"
    );
    let caption = "<media:content><media:title>A man on a very old tractor</media:title></media:content>";
    let items = format!(
        "<item><title>Rain</title><description>Wet</description>{caption}<media:title>Dog</media:title></item><item><title>Film</title><media:description>Hail</media:description></item>"
    );
    assert_eq!(workspace.extract_text("rss", format!("<rss>{items}</rss>")), "Rain Wet Film Hail");
}
