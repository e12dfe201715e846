//! Tables with varying separators, encodings and layouts.

use serde_json::{Value, json};

use crate::{Workspace, compress_gzip, get_column, read_fixture};

const CLEAN: &str =
    "id,label,text\n7,1,\"goal, \"\"coach\"\"\nand team\"\n8,经济,央行宣布下调贷款利率，市场反应平稳\n";

fn read(workspace: &Workspace, arguments: &str) -> Value {
    workspace.run(&format!("text {arguments} --format jsonl")).assert_success().parse_rows()
}

#[test]
fn table_variants_give_the_same_rows() {
    let workspace = Workspace::new();
    let expected = json!([
        { "id": "7", "label": "1", "text": "goal, \"coach\"\nand team" },
        { "id": "8", "label": "经济", "text": "央行宣布下调贷款利率，市场反应平稳" },
    ]);
    let separated = |separator: &str| CLEAN.replace(", ", "\0").replace(',', separator).replace('\0', ", ");
    let jsonl: String = expected.as_array().unwrap().iter().map(|row| format!("{row}\r")).collect();
    let utf16 = format!("\u{FEFF}{}", separated("\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; 16] = [
        CLEAN.into(),
        separated(";").into(),
        separated(", ").into(),
        separated("|").replace('\n', "\r").into(),
        format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")).into(),
        CLEAN
            .replace("id,label,text", "ID ,Label, TEXT,")
            .replace("team\"", "team\",")
            .replace("稳", "稳,")
            .into(),
        format!("sep=,\nText\nExported,today\n\n{CLEAN},,\n  \n").into(),
        CLEAN.replace("\n8", "\nid,label,text\n8").into(),
        encoding_rs::GBK.encode(CLEAN).0.into(),
        utf16,
        compress_gzip(CLEAN.as_bytes()),
        zstd::encode_all(CLEAN.as_bytes(), 3).unwrap(),
        liblzma::encode_all(jsonl.as_bytes(), 6).unwrap(),
        jsonl.replace("\"7\"", "7").replace("\"1\"", "1").into(),
        [compress_gzip(&jsonl.as_bytes()[..9]), compress_gzip(&jsonl.as_bytes()[9..])].concat(),
        jsonl.replace("\"text\"", "\"Text\"").into(),
    ];
    for (number, content) in saved.iter().enumerate() {
        workspace.write("table.CSV", content);
        assert_eq!(read(&workspace, "table.CSV"), expected, "{number}");
        assert_eq!(
            workspace.run_with_stdin("text - --format jsonl", content).assert_success().parse_rows(),
            expected,
            "{number}, piped"
        );
    }
}

#[test]
fn gbk_table_with_a_long_ascii_prefix_is_decoded() {
    let workspace = Workspace::new();
    let table = format!("text,label\n{}央行宣布下调贷款利率,经济\n", "plain words,a\n".repeat(30_000));
    workspace.write("late.csv", encoding_rs::GBK.encode(&table).0);
    assert_eq!(
        read(&workspace, "late.csv")[30_000],
        json!({ "id": "late.csv:30002", "label": "经济", "text": "央行宣布下调贷款利率" })
    );
}

#[test]
fn unescaped_quote_or_separator_keeps_all_rows() {
    let workspace = Workspace::new();
    workspace.write(
        "a.tsv",
        "label\ttext\na\t\"Opened only\nb\t\"Both\" he said\nc\t5\" disk\nd\tone\ttoo many\ne\n",
    );
    let rows = workspace
        .run("text a.tsv --format jsonl")
        .assert_failure(&["a.tsv:5: the row has 3 cells", "a.tsv:6"])
        .parse_rows();
    assert_eq!(
        get_column(&rows, "text"),
        json!(["\"Opened only", "\"Both\" he said", "5\" disk", null, null])
    );
    workspace.write("one.csv", "text\nno quotes, yet whole\n\"quoted, too\"\n");
    assert_eq!(
        get_column(&read(&workspace, "one.csv"), "text"),
        json!(["no quotes, yet whole", "quoted, too"])
    );
}

#[test]
fn every_sheet_with_a_text_column_is_read() {
    let workspace = Workspace::new();
    for format in ["xlsx", "xls", "ods"] {
        workspace.write("book", read_fixture(&format!("workbook.{format}")));
        let expected = json!([
            { "id": "20260101001", "label": "1", "text": "goal, coach" },
            { "id": "book:6", "label": "经济", "text": "央行利率" },
            { "id": "book:More:2", "label": null, "text": "doctor" },
        ]);
        assert_eq!(read(&workspace, "book"), expected, "{format}");
        workspace
            .run("text book --text-column body")
            .assert_failure(&["book: the table has no \"body\" column", "\"Label\""]);
    }
}

#[test]
fn fasttext_lines_give_all_their_labels() {
    let workspace = Workspace::new();
    workspace
        .write("train.txt", "__label__sports __label__news goal coach\n\n央行 利率 __label__2\nno label\n");
    let rows = read(&workspace, "train.txt");
    assert_eq!(get_column(&rows, "label"), json!([["sports", "news"], "2", null]));
    assert_eq!(rows[1], json!({ "id": "train.txt:3", "label": "2", "text": "央行 利率" }));
}

#[test]
fn columns_may_be_named_and_then_must_exist() {
    let workspace = Workspace::new();
    workspace.write("a.csv", "编号,Topic,正文\n1,x,goal\n");
    workspace.write("a.jsonl", "{\"编号\": 1, \"Topic\": \"x\", \"正文\": \"goal\"}");
    for table in ["a.csv", "a.jsonl"] {
        let named = format!("{table} --text-column 正文 --id-column 编号");
        assert_eq!(
            read(&workspace, &format!("{named} --label-column topic")),
            json!([{ "id": "1", "label": "x", "text": "goal" }])
        );
        workspace.run(&format!("text {named} --label-column tpoic")).assert_failure(&[table, "no \"tpoic\""]);
        workspace.run(&format!("text {table} --text-column 内容")).assert_failure(&[table, "no \"内容\""]);
    }
    for (content, cause) in [("text,text\na,b\n", "more than one"), ("id,text\n", "empty below its header")] {
        workspace.write("b.csv", content);
        workspace.run("text b.csv").assert_failure(&[cause]);
    }
}

#[test]
fn library_from_a_table_equals_one_from_directories() {
    let workspace = Workspace::with_library();
    workspace.write(
        "corpus.csv",
        workspace.run("text corpus --format csv").assert_success().stdout.replacen("label", "topic", 1),
    );
    workspace.write("other.csv", "text\nknead the flour\nboil the water\nchop the onion\n");
    workspace.run("build corpus.csv --label-column topic -o from-table").assert_success();
    let verdicts = |library| {
        workspace.run(&format!("classify -l {library} inbox --format jsonl")).assert_success().stdout
    };
    assert_eq!(verdicts("from-table"), verdicts("lib"));
    workspace
        .run("build corpus.csv --label-column topic --background other.csv -o with-background")
        .assert_success();
}

#[test]
fn later_row_with_the_word_text_is_no_header() {
    let workspace = Workspace::new();
    for (table, row_count) in [
        ("id,type,message\n1,image,A late goal won it\n2,text,Wheat grows in the north\n", 2),
        (
            "type,message\nimage,A late goal won the match\ntext,Wheat grows\nvoice,Rye grows in the north\n",
            3,
        ),
        (
            "image,A late goal won the match\ntext,Wheat grows in the north field\nimage,Rye grows here too\n",
            3,
        ),
        ("Exported,today\nBy,Ann\nRows,one\nlabel,text\nfarm,Wheat\n", 1),
    ] {
        workspace.write("a.csv", table);
        assert_eq!(read(&workspace, "a.csv").as_array().unwrap().len(), row_count, "{table}");
    }
}

#[test]
fn backslash_escapes_are_read_where_the_rfc_is_broken() {
    let workspace = Workspace::new();
    workspace.write("a.csv", "text,n\n\"a \\\"b\\\", c\",1\n\"5\\\", wide\",2\n\"C:\\\",3\n\"x\\\"\",4\n");
    assert_eq!(workspace.read_field("a.csv", "text"), json!(["a \"b\", c", "5\", wide", "C:\\", "x\""]));
}

#[test]
fn gbk_labels_among_english_texts_are_decoded() {
    let workspace = Workspace::new();
    for label in ["医学", "图片", "支付", "投诉"] {
        workspace.write("a.csv", encoding_rs::GBK.encode(&format!("text,label\nplain words,{label}\n")).0);
        assert_eq!(workspace.read_field("a.csv", "label"), json!([label]));
    }
    for label in ["é", "£5", "да", "μ", "donʼt"] {
        workspace.write("a.csv", format!("text,label\nplain words,{label}\n"));
        assert_eq!(workspace.read_field("a.csv", "label"), json!([label]));
    }
}

#[test]
fn sheets_with_the_text_column_are_read_and_the_others_named() {
    let (workspace, mut workbook) = (Workspace::new(), rust_xlsxwriter::Workbook::new());
    let complaint = "The parcel came a week late";
    let sheets: [(&str, &[&str], usize); 4] = [
        ("Jan", &["complaint"], 3),
        ("Feb", &["complaint", "agent"], 1),
        ("Notes", &["remark"], 1),
        ("Old", &["complaint"], 1),
    ];
    for (name, header, row_count) in sheets {
        let sheet = workbook.add_worksheet().set_name(name).unwrap().set_hidden(name == "Old");
        sheet
            .write_row(0, 0, header.to_vec())
            .unwrap()
            .write_column(1, 0, vec![complaint; row_count])
            .unwrap();
    }
    workspace.write("a.xlsx", workbook.save_to_buffer().unwrap());
    let output = workspace.run("text a.xlsx").assert_success();
    assert_eq!(output.stdout.matches(complaint).count(), 4);
    output.assert_stderr_contains(&["\"Notes\" (no text column), \"Old\" (hidden)"]);
}
