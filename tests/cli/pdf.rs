//! PDFs that imitate real producers, and PDFs that exhaust the parser.

use std::io::Write;

use serde_json::json;

use crate::{Workspace, get_column};

const IMAGE_OPERATORS: &str = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q ";
const BODY_TEXT: &str =
    "The coach told the team that a late goal could still win the match and the league this season";

/// Pages with the fonts `L` (Latin), `C` (Chinese) and `U` (no Unicode), and forms `X0`, `X1`….
/// It has no cross-reference table, as readers rebuild that.
pub(crate) fn create_pdf(pages: &[String], forms: &[String]) -> Vec<u8> {
    let composite = |name, encoding, ordering| {
        format!(
            "<</Type/Font/Subtype/Type0/BaseFont/{name}/Encoding/{encoding}/DescendantFonts[<</Type/Font\
             /Subtype/CIDFontType0/BaseFont/{name}/CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})/Supplement 0>>\
             /FontDescriptor<</Type/FontDescriptor/FontName/{name}/Flags 6>>>>]>>"
        )
    };
    let stream = |head: &str, content: &str| {
        format!("<<{head}/Length {}>>stream\n{content}\nendstream", content.len())
    };
    let first_page = 4 + forms.len();
    let page_references: String =
        (0..pages.len()).map(|index| format!("{} 0 R ", first_page + 2 * index)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!(
            "<</Type/Pages/Kids[{page_references}]/Count {}/MediaBox[0 0 600 800]/Resources 3 0 R>>",
            pages.len()
        ),
        format!(
            "<</Font<</L<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/C{}/U{}>>/XObject<<{}>>>>",
            composite("STSong-Light", "UniGB-UCS2-H", "GB1"),
            composite("Unknown", "Identity-H", "Identity"),
            (0..forms.len()).map(|index| format!("/X{index} {} 0 R", 4 + index)).collect::<String>(),
        ),
    ];
    objects.extend(forms.iter().map(|form| stream("/Subtype/Form/BBox[0 0 600 800]/Resources 3 0 R", form)));
    for page in pages {
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", objects.len() + 2));
        objects.push(
            page.strip_prefix("HEX")
                .map_or_else(|| stream("", page), |hex| stream("/Filter[/AHx/Fl/Fl]", hex)),
        );
    }
    let body: String = objects
        .iter()
        .zip(1..)
        .map(|(object, number)| format!("{number} 0 obj\n{object}\nendobj\n"))
        .collect();
    format!("%PDF-1.7\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n").into()
}

pub(crate) fn draw_latin(x: f64, y: u32, text: &str) -> String {
    format!("BT /L 10 Tf {x} {y} Td ({text}) Tj ET ")
}

fn draw_chinese(x: f64, y: u32, text: &str) -> String {
    let codes: String = text.encode_utf16().map(|code| format!("{code:04X}")).collect();
    format!("BT /C 10 Tf 4 Tc {x} {y} Td <{codes}> Tj 0 Tc ET ")
}

#[test]
fn glyphs_are_assembled_into_words() {
    let workspace = Workspace::new();
    let pages = [
        (draw_latin(50.0, 700, "fall illness") + &draw_latin(50.3, 700, "fall illness"), "fall illness\n"),
        (
            draw_chinese(50.0, 700, "经济")
                + &draw_chinese(50.3, 700, "经济")
                + &draw_chinese(78.0, 700, "增长"),
            "经济增长\n",
        ),
        ("BT /L 10 Tf 50 700 Td [(W) 80 (ords) -300 (apart)] TJ ET".into(), "Words apart\n"),
        ("BT /L 10 Tf 0 1 -1 0 99 99 Tm [(on) -300 (its) -300 (side)] TJ ET".into(), "on its side\n"),
        (draw_latin(50.0, 700, "a con-") + &draw_latin(50.0, 688, "trolled game"), "a controlled game\n"),
        (
            draw_latin(50.0, 700, "well known, well-") + &draw_latin(50.0, 688, "known"),
            "well known, well-known\n",
        ),
        (format!("/Span <</ActualText <FEFF2F082EA0>>> BDC {} EMC", draw_latin(50.0, 700, "xy")), "人民\n"),
        ("BT /L 10 Tf 3 Tc 50 700 Td (ANNUAL REPORT) Tj ET".into(), "ANNUAL REPORT\n"),
        ("BT /L 10 Tf 3 Tc 50 700 Td [(NEW) -400 (RULES)] TJ ET".into(), "NEW RULES\n"),
        ("BT /L 10 Tf 50 700 Td [(if) -300 (a) -300 (n) -300 (is)] TJ ET".into(), "if a n is\n"),
        (
            draw_latin(50.0, 700, "shown")
                + &draw_latin(900.0, 700, "beside")
                + &draw_latin(50.0, 2000, "above"),
            "shown\n",
        ),
        (
            draw_latin(50.0, 700, "har")
                + "BT /L 60 Tf .7 .7 -.7 .7 99 99 Tm (DRAFT) Tj ET "
                + &draw_latin(64.45, 700, "bour"),
            "harbour\n",
        ),
        (
            draw_latin(50.0, 700, "har")
                + "BT /L 60 Tf 99 99 Td (COPY) Tj ET "
                + &draw_latin(64.45, 700, "bour"),
            "harbour\nCOPY\n",
        ),
        (
            draw_latin(50.0, 700, "a con-")
                + &draw_latin(300.0, 20, "7")
                + &draw_latin(50.0, 688, "trolled game"),
            "a controlled game\n7\n",
        ),
        (format!("{IMAGE_OPERATORS} 3 Tr {}", draw_latin(50.0, 700, "found by OCR")), "found by OCR\n"),
    ];
    for (page, text) in pages {
        workspace.write("file", create_pdf(&[page], &[]));
        assert_eq!(workspace.run("text file").assert_success().stdout, text);
    }
}

#[test]
fn stamped_scan_is_detected_and_text_over_an_image_is_not() {
    let workspace = Workspace::new();
    let notice = draw_latin(9.0, 400, BODY_TEXT)
        + &draw_latin(9.0, 380, "Licensed to one reader, not for resale or for any other use");
    let numbered = |extra: &str| {
        Vec::from_iter((1..=30).map(|page| {
            format!("{IMAGE_OPERATORS}{extra}{}", draw_latin(9.0, 9, &format!("Page {page} of 30")))
        }))
    };
    let stamped = |stamp_text: String| vec![IMAGE_OPERATORS.to_owned() + &stamp_text];
    for pages in [
        stamped(String::new()),
        stamped(draw_latin(9.0, 9, "CONFIDENTIAL")),
        stamped(draw_chinese(9.0, 9, "扫描全能王 创建")),
        numbered(""),
        numbered(&notice),
    ] {
        workspace.write("file", create_pdf(&pages, &[]));
        workspace.run("text file --no-ocr").assert_failure(&["scan", "OCR"]);
    }
    workspace.write("file", create_pdf(&stamped(notice), &[]));
    assert!(workspace.run("text file --no-ocr").assert_success().stdout.starts_with(BODY_TEXT));
    workspace.write("file", create_pdf(&["BT /U 10 Tf 9 9 Td <001100120013> Tj ET".into()], &[]));
    workspace.run("text file --no-ocr").assert_failure(&["no Unicode map"]);
}

#[test]
fn form_values_are_extracted_except_passwords() {
    let field = |entries: &str| format!("<</Subtype/Widget/Rect[0 0 9 9]{entries}>>");
    let fields = [
        "/FT/Tx/V(sore throat)",
        "/Parent<</FT/Ch/V[<FEFF611F5192>]>>",
        "/FT/Tx/Ff 8192/V(secret)",
        "/FT/Tx/F 2/V(unseen)",
    ];
    let plain = String::from_utf8(create_pdf(&[draw_latin(50.0, 700, "Complaint:")], &[])).unwrap();
    let form = plain.replace("/Type/Page/", &format!("/Annots[{}]/Type/Page/", fields.map(field).concat()));
    assert_eq!(Workspace::new().extract_text("form", form), "Complaint: sore throat 感冒");
}

#[test]
fn two_thousand_pages_are_read_and_more_than_the_limit_are_rejected() {
    let workspace = Workspace::new();
    workspace.write("long", create_pdf(&vec![draw_latin(9.0, 9, BODY_TEXT); 2000], &[]));
    assert_eq!(workspace.run("text long").assert_success().stdout.lines().count(), 2000);
    workspace.write("longer", create_pdf(&vec![String::new(); 20_001], &[]));
    workspace.run("text longer").assert_failure(&["20001 pages", "limit of 20000"]);
}

/// Each form draws the next fifty times.
pub(crate) fn create_endless_pdf() -> Vec<u8> {
    let forms: Vec<_> = (1..=9).map(|next| format!("/X{next} Do ").repeat(50)).collect();
    create_pdf(&["/X0 Do".into()], &forms)
}

#[test]
fn parser_timeout_fails_one_row() {
    let workspace = Workspace::with_library();
    workspace.write("box/1", create_endless_pdf());
    workspace.write("box/2", create_pdf(&[draw_latin(9.0, 9, BODY_TEXT)], &[]));
    let rows = workspace
        .run("classify -l lib box --format jsonl --threads 1 --time-limit 3")
        .assert_failure(&["1 of 2"])
        .parse_rows();
    assert!(rows[0]["error"].as_str().unwrap().contains("time limit of 3 s"));
    assert_eq!(get_column(&rows, "domain"), json!([null, "sports"]));
}

#[cfg(target_os = "linux")]
#[test]
fn parser_out_of_memory_fails_one_row() {
    let workspace = Workspace::with_library();
    let deflate = |block: &[u8], times| {
        let mut compressed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        (0..times).for_each(|_| compressed.write_all(block).unwrap());
        compressed.finish().unwrap()
    };
    let hex: String =
        deflate(&deflate(&[b' '; 1 << 20], 400), 1).iter().map(|byte| format!("{byte:02X}")).collect();
    workspace.write("box/1", create_pdf(&[format!("HEX{hex}>")], &[]));
    workspace.write("box/2", create_pdf(&[draw_latin(9.0, 9, BODY_TEXT)], &[]));
    let rows = workspace
        .run_limited("-d 300000", "classify -l lib box --format jsonl --threads 1")
        .assert_failure(&["1 of 2"])
        .parse_rows();
    assert!(rows[0]["error"].as_str().unwrap().contains("memory"), "{rows}");
    assert_eq!(get_column(&rows, "domain"), json!([null, "sports"]));
}

#[test]
fn portfolio_gives_its_embedded_files_and_not_its_cover() {
    let files =
        "/Names<</EmbeddedFiles<</Kids[<</Names[(a)<</F(a.txt)/EF<</F 4 0 R>>>>(b)<</F(b.txt)>>]>>]>>>>";
    let pdf =
        String::from_utf8(create_pdf(&[draw_latin(9.0, 9, BODY_TEXT)], &["Wheat and rye".into()])).unwrap();
    let workspace = Workspace::new();
    assert_eq!(
        workspace.extract_text("a", pdf.replace("/Type/Catalog", &format!("/Type/Catalog{files}"))),
        BODY_TEXT
    );
    assert_eq!(
        workspace
            .extract_text("b", pdf.replace("/Type/Catalog", &format!("/Type/Catalog/Collection<<>>{files}"))),
        "Wheat and rye"
    );
    workspace.run("text b").assert_stderr_contains(&["an embedded file could not be read"]);
}
