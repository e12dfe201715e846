//! Every format and encoding, and the files that must be rejected.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use encoding_rs::{BIG5, GB18030, GBK, WINDOWS_1252};
use serde_json::json;

use crate::{Workspace, compress_gzip, get_column, read_fixture, remove_whitespace};

const CHINESE: &str = "央行宣布下调贷款利率，银行随即增加对企业的贷款。市场预期物价保持稳定，企业投资和居民消费都将回升，\
                       全年经济增长有望加快，出口企业的利润也会改善。";
const ENGLISH: &str = "The central bank cut interest rates, and markets expect inflation to stay low while firms \
                       borrow more and invest in the coming year.";

pub(crate) fn create_zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        writer
            .start_file(*name, zip::write::SimpleFileOptions::default().compression_level(Some(1)))
            .unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn create_ole(stream: &str, content: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream(stream).unwrap().write_all(content).unwrap();
    file.into_inner().into_inner()
}

/// A Word 6 file with these 32-bit fields, and these bytes from offset 0x200 on.
pub(crate) fn create_word6(fields: &[(usize, u32)], body: &[u8]) -> Vec<u8> {
    let mut stream = vec![0; 0x200];
    for (offset, value) in [(0, 0x0065_A5DC), (0x18, 0x200)].iter().chain(fields) {
        stream[*offset..offset + 4].copy_from_slice(&value.to_le_bytes());
    }
    create_ole("WordDocument", &[&stream, body].concat())
}

/// The office files hold a tracked deletion, which must be omitted, and a struck-through word, which must be kept.
#[test]
fn article_gives_one_text_and_verdict_in_every_format_under_any_name() {
    let workspace = Workspace::with_library();
    let plain = format!("央行降息\n{CHINESE}\n{ENGLISH}\nprices wages\n");
    let (start, end) = CHINESE.split_at(9);
    let html = format!(
        "<!-- saved --><!DOCTYPE html><title>tab</title><style>p {{}}</style><script>var a = '<p>goal';</script>\
         <h1>央行降息</h1><p>{start}\r\n  {end}</p><section>{}</section><section>prices</section>wa<b>ges</b>",
        ENGLISH.replace(", ", "&#44;&nbsp;")
    );
    let markdown = format!(
        "# 央行降息\n\n{start}**{}\n\n{}\n\n| prices | wages |\n|---|---|\n",
        end.replacen("布", "布**", 1),
        ENGLISH.replace("markets", "[_markets_](https://example.org/goal/coach)")
    );
    let office =
        ["article.doc", "article.docx", "article.odt", "article.rtf", "article.pdf", "owner-password.pdf"];
    let text_formats =
        [plain.clone().into(), html.into(), markdown.into(), compress_gzip(&read_fixture("article.docx"))];
    let files: Vec<Vec<u8>> = office.map(read_fixture).into_iter().chain(text_formats).collect();
    for (number, content) in files.iter().enumerate() {
        let name = format!("same/{number}{}", [".txt", ".PDF", ""][number % 3]);
        workspace.write(&name, content);
        assert_eq!(
            remove_whitespace(&workspace.run(&format!("text {name}")).assert_success().stdout),
            remove_whitespace(&plain),
            "{name}"
        );
    }
    let rows = workspace.run("classify -l lib same --format jsonl").assert_success().parse_rows();
    assert_eq!(rows[0]["domain"], "economy");
    assert_eq!(get_column(&rows, "distance"), json!(vec![&rows[0]["distance"]; files.len()]));
    assert_eq!(
        workspace.run_with_stdin("classify -l lib - --format jsonl", &files[1]).assert_success().parse_rows()
            [0]["distance"],
        rows[0]["distance"]
    );
}

#[test]
fn verdict_is_invariant_to_script_width_and_wrapping() {
    let workspace = Workspace::with_library();
    let text = format!("{CHINESE}{ENGLISH}");
    let wide = |c: char| if c.is_ascii_graphic() { char::from_u32(c as u32 + 0xFEE0).unwrap() } else { c };
    let wrapped =
        CHINESE.chars().collect::<Vec<_>>().chunks(7).map(String::from_iter).collect::<Vec<_>>().join("\r\n");
    let traditional =
        "銀貸業場預價穩資費將經濟長潤會調隨對".chars().zip("银贷业场预价稳资费将经济长润会调随对".chars());
    workspace.write("same/plain", &text);
    workspace
        .write("same/spaced", CHINESE.replace("", " ").replace(" ， ", "，").replace(" 。 ", "。") + ENGLISH);
    workspace.write("same/wide", text.chars().map(wide).collect::<String>());
    workspace.write("same/wrapped", wrapped + &ENGLISH.replace(' ', "\n"));
    workspace.write(
        "same/traditional",
        traditional.fold(text, |text, (old, new)| text.replace(new, &old.to_string())),
    );
    let rows = workspace.run("classify -l lib same --format jsonl").assert_success().parse_rows();
    assert_eq!(get_column(&rows, "distance"), json!(vec![&rows[0]["distance"]; 5]));
}

#[test]
fn legacy_encodings_are_read() {
    let workspace = Workspace::new();
    let after_english = format!("{}{CHINESE}\n", "plain words ".repeat(20_000));
    let texts = [
        (GBK, format!("{CHINESE}\n")),
        (GBK, after_english),
        (GB18030, format!("{CHINESE}𠮷\n")),
        (BIG5, "中央銀行宣布調降貸款利率，市場預期物價將保持穩定。\n".to_owned()),
        (WINDOWS_1252, "The café’s “special” costs £4 – or €5.\n".to_owned()),
    ];
    for (encoding, text) in texts {
        workspace.write("file", encoding.encode(&text).0);
        assert!(workspace.run("text file").assert_success().stdout == text, "{}", encoding.name());
    }
    workspace.write("page", GBK.encode(&format!("<html><meta charset=gbk><p>{CHINESE}")).0);
    assert_eq!(workspace.run("text page").assert_success().stdout.trim(), CHINESE);
}

#[test]
fn plain_text_that_resembles_another_format_is_unchanged() {
    let workspace = Workspace::new();
    for text in [
        "BMW sales rose.\n",
        "A file starts with %PDF-1.4 and a line of binary.\n",
        "<Untitled> a < b and c > d\n",
        "Pictures, text, sound\nare the three things that we keep.\n",
        "Text\nof a speech\n",
        "From: the manager\nSubject: holidays\nPlease book them early.\n",
        "From 9:30 we are open\nto all visitors.\n",
        "[\"Yes\", he said.] The curtain fell.\n",
        "\u{1b}[1mbold\u{1b}[0m \u{1b}[31mred\u{1b}[0m a[i](x) 2 * 3 * 4\n",
    ] {
        workspace.write("file", text);
        assert_eq!(workspace.run("text file").assert_success().stdout, text);
    }
}

#[test]
fn word_6_is_read_also_after_a_fast_save() {
    let workspace = Workspace::new();
    let text = b"One \x13 PAGE \x142\x15\rtwo\x07";
    workspace
        .write("plain.doc", create_word6(&[(0x34, text.len() as u32)], &[&text[..], b"header"].concat()));
    assert_eq!(workspace.run("text plain.doc").assert_success().stdout, "One 2\ntwo\n");

    let bounds = [0_u32, 4, 7].map(u32::to_le_bytes).concat();
    let piece_descriptors =
        [0x206_u32, 0x200].map(|start| [&[0, 0], &start.to_le_bytes()[..], &[0, 0]].concat()).concat();
    let body = [&b"twooldone \x01\x01\x00x\x02\x1c\0\0\0"[..], &bounds, &piece_descriptors].concat();
    workspace.write("fast.doc", create_word6(&[(0x0A, 4), (0x34, 7), (0x160, 0x20A)], &body));
    assert_eq!(workspace.run("text fast.doc").assert_success().stdout, "one two\n");
}

#[test]
fn file_without_text_reports_its_path_and_cause() {
    let workspace = Workspace::new();
    let half = |name| read_fixture(name)[..read_fixture(name).len() * 3 / 4].to_vec();
    let mut random = fastrand::Rng::with_seed(1);
    let files: [(Vec<u8>, &str); 17] = [
        (read_fixture("password.pdf"), "password-protected"),
        (create_ole("EncryptedPackage", b"secret"), "password-protected"),
        (create_word6(&[(0x0A, 0x100)], b""), "password-protected"),
        (half("article.pdf"), "damaged or incomplete"),
        (half("article.docx"), "damaged or incomplete"),
        (half("article.odt"), "damaged or incomplete"),
        (half("article.doc"), "damaged or incomplete"),
        (half("article.rtf"), "damaged or incomplete"),
        (half("workbook.xlsx"), "damaged or incomplete"),
        (compress_gzip(CHINESE.as_bytes())[..60].into(), "damaged or incomplete"),
        (create_zip(&[("a.txt", b"goal")]), "archive"),
        (fs::read("plots/accepted.png").unwrap(), "image"),
        (std::iter::repeat_with(|| random.u8(..)).take(4096).collect(), "binary"),
        (b"<html><img src=a.png></html>".into(), "no text"),
        (b"<?xml version='1.0'?><?mso-application progid='Word.Document'?>".into(), "Office XML"),
        (compress_gzip(&[b'a'; 1 << 20]).repeat(257), "limit of 256 MiB"),
        (create_zip(&[("word/document.xml", &vec![b' '; 129 << 20])]), "unpacked size"),
    ];
    for (content, cause) in files {
        workspace.write("bad", content);
        assert_eq!(workspace.run("text bad --no-ocr").assert_failure(&["bad: ", cause]).stdout, "");
    }
}

#[test]
fn corrupt_file_fails_only_its_row() {
    let workspace = Workspace::with_library();
    let mut random = fastrand::Rng::with_seed(2);
    for name in ["article.doc", "article.docx", "article.rtf", "article.pdf", "workbook.xls"] {
        for number in 0..40 {
            let mut bytes = read_fixture(name);
            for _ in 0..=number {
                let offset = random.usize(8..bytes.len());
                bytes[offset] = random.u8(..);
            }
            workspace.write(format!("damaged/{number}-{name}"), bytes);
        }
    }
    let rows = workspace
        .run("classify -l lib damaged inbox/flu.txt --format jsonl")
        .assert_failure(&["of 201"])
        .parse_rows();
    assert_eq!(rows[200]["domain"], "medicine");
}

#[test]
#[ignore = "needs ../shared"]
fn sample_documents_give_their_expected_text_or_cause() {
    let (workspace, samples) = (Workspace::new(), Path::new("../shared/documents"));
    let words = |text: &str| {
        Vec::from_iter(
            text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).map(str::to_owned),
        )
    };
    let mut compared = 0;
    for entry in fs::read_dir(samples.join("readable")).unwrap() {
        let path = entry.unwrap().path();
        let Some(file) = path.to_str().unwrap().strip_suffix(".expected.txt") else { continue };
        workspace.write("file", fs::read(file).unwrap());
        // The sample set marks these two as optional.
        let (text, expected) = (
            workspace.run("text file").assert_success().stdout,
            fs::read_to_string(&path).unwrap().replace(['⛳', '⭐'], ""),
        );
        assert_eq!(
            (remove_whitespace(&text), words(&text)),
            (remove_whitespace(&expected), words(&expected)),
            "{file}"
        );
        compared += 1;
    }
    assert!(compared >= 47);
    let causes = [
        ("scanned", "OCR"),
        ("password", "password-protected"),
        ("truncated", "damaged or incomplete"),
        ("empty", "empty"),
        ("image", "an image"),
        ("archive", "an archive"),
        ("random", "binary"),
    ];
    for entry in fs::read_dir(samples.join("refused")).unwrap().map(Result::unwrap) {
        let (_, cause) =
            causes.iter().find(|(start, _)| entry.file_name().to_str().unwrap().starts_with(start)).unwrap();
        workspace.write("file", fs::read(entry.path()).unwrap());
        workspace.run("text file --no-ocr").assert_failure(&[cause]);
    }
}

#[test]
#[ignore = "needs ../shared and Tesseract"]
fn regression_samples_give_their_expected_text() {
    for directory in ["faults", "misread", "exports"] {
        let mut check = std::process::Command::new("../shared/documents/check");
        let output = check
            .arg(env!("CARGO_BIN_EXE_textral"))
            .arg(format!("../shared/documents/{directory}"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
fn corruption_affects_only_the_corrupt_characters() {
    let (workspace, mut random) = (Workspace::new(), fastrand::Rng::with_seed(3));
    for number in 0..60 {
        let mut bytes = CHINESE.as_bytes().to_vec();
        match number % 3 {
            0 => bytes[random.usize(..30)] = random.u8(0x80..),
            1 => drop(bytes.drain(..random.usize(1..30))),
            _ => bytes.insert(random.usize(..30), 0xFF),
        }
        bytes.truncate(bytes.len() - random.usize(..3));
        workspace.write(format!("hit/{number}"), bytes);
    }
    for text in workspace.read_field("hit", "text").as_array().unwrap() {
        assert!(text.as_str().unwrap().contains(&CHINESE[33..CHINESE.len() - 3]), "{text}");
    }
    workspace.write("lost", format!("{}words", "\u{FFFD}".repeat(30)));
    workspace.run("text lost").assert_failure(&["lost: ", "encoding"]);
}

#[test]
fn short_texts_radicals_and_marked_rtf_are_read() {
    let workspace = Workspace::new();
    for (encoding, text) in
        [(GBK, "经济增长"), (GBK, "足球比赛"), (WINDOWS_1252, "It costs £5"), (WINDOWS_1252, "£5 for a café")]
    {
        assert_eq!(workspace.extract_text("short", encoding.encode(text).0), text);
    }
    assert_eq!(workspace.extract_text("radicals", "⼈⺠银⾏"), "人民银行");
    let rtf = r"{\rtf1\ansi Rates {\v secret }fell\par}";
    assert_eq!(workspace.extract_text("a.rtf", format!("\u{FEFF}\r\n{rtf}")), "Rates fell");
    let wide = format!("\u{FEFF}{rtf}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(workspace.extract_text("b.rtf", wide), "Rates fell");
}
