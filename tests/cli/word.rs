//! Visible and hidden text in Word files.

use serde_json::json;

use crate::Workspace;
use crate::documents::{create_word6, create_zip};

fn create_docx(body: &str, parts: &[(&str, &str, &str)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let list = |parts: &[(&str, &str, &str)]| {
        let format_relation = |(kind, name, _): &(&str, &str, &str)| {
            format!("<Relationship Id='{kind}' Type='{RELATIONS}/{kind}' Target='{name}'/>")
        };
        format!(
            "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/relationships'>{}</Relationships>",
            String::from_iter(parts.iter().map(format_relation))
        )
    };
    let document = format!(
        "<w:document xmlns:w='http://schemas.openxmlformats.org/wordprocessingml/2006/main' xmlns:r='{RELATIONS}'><w:body>{body}</w:body></w:document>"
    );
    let mut files = vec![
        ("_rels/.rels".to_owned(), list(&[("officeDocument", "word/document.xml", "")])),
        ("word/document.xml".to_owned(), document),
        ("word/_rels/document.xml.rels".to_owned(), list(parts)),
    ];
    files.extend(parts.iter().map(|(_, name, content)| (format!("word/{name}"), content.to_string())));
    create_zip(&Vec::from_iter(files.iter().map(|(name, content)| (name.as_str(), content.as_bytes()))))
}

fn run(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>")
}

#[test]
fn ruby_content_controls_and_hyphens_give_their_words() {
    let body = format!(
        "<w:p>{}<w:r><w:ruby><w:rt>{}</w:rt><w:rubyBase>{}</w:rubyBase></w:ruby></w:r></w:p>\
         <w:tbl><w:sdt><w:sdtContent><w:tr><w:sdt><w:sdtContent><w:tc><w:p>{}<w:r><w:noBreakHyphen/><w:t>time</w:t></w:r>\
         </w:p></w:tc></w:sdtContent></w:sdt></w:tr></w:sdtContent></w:sdt></w:tbl>",
        run("", "农"),
        run("", "tián"),
        run("", "田"),
        run("", "half"),
    );
    assert_eq!(Workspace::new().extract_text("a.docx", create_docx(&body, &[])), "农田 half-time");
}

#[test]
fn hidden_text_is_omitted_also_by_style() {
    let styles = "<w:styles><w:style w:styleId='A'><w:rPr><w:vanish/></w:rPr></w:style>\
                  <w:style w:styleId='B'><w:basedOn w:val='A'/></w:style></w:styles>";
    let body = [
        format!(
            "<w:p><w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>{}{}</w:p>",
            run("", "one"),
            run("<w:vanish/>", "x")
        ),
        format!("<w:p>{}{}</w:p>", run("<w:rStyle w:val='B'/>", "x"), run("<w:vanish w:val='0'/>", "two")),
        format!(
            "<w:p><w:pPr><w:pStyle w:val='B'/></w:pPr>{}{}</w:p>",
            run("", "x"),
            run("<w:vanish w:val='false'/>", "three")
        ),
    ];
    assert_eq!(
        Workspace::new()
            .extract_text("a.docx", create_docx(&body.concat(), &[("styles", "styles.xml", styles)])),
        "one two three"
    );
}

#[test]
fn alt_chunk_is_parsed_in_its_format() {
    let body = format!("<w:p>{}</w:p><w:altChunk r:id='aFChunk'/>", run("", "Notes"));
    let archive = "MIME-Version: 1.0\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n<p>A la=\r\nte goal";
    for (name, part) in [
        ("c.html", "A <em>late</em> goal"),
        ("c.rtf", r"{\rtf1 A late goal\par}"),
        ("c.txt", "A late goal"),
        ("c.mht", archive),
    ] {
        assert_eq!(
            Workspace::new().extract_text("a.docx", create_docx(&body, &[("aFChunk", name, part)])),
            "Notes A late goal",
            "{name}"
        );
    }
}

#[test]
fn word_6_omits_tracked_deletions() {
    let mut body = b"keep cut this".to_vec();
    body.resize(0x200, 0);
    // A page of three runs, of which the second has a font size and the deletion mark.
    body.extend([0x200_u32, 0x205, 0x209, 0x20D].map(u32::to_le_bytes).concat());
    body.extend([0, 16, 0]);
    body.resize(0x220, 0);
    body.extend([5, 99, 65, 1, 65, 1]);
    body.resize(0x3FF, 0);
    body.extend([3, 0, 2, 0, 0, 0x0D, 2, 0, 0, 2, 0]);
    assert_eq!(
        Workspace::new().extract_text("a.doc", create_word6(&[(0x34, 13), (0xB8, 0x600), (0xBC, 10)], &body)),
        "keep this"
    );
}

#[test]
fn drop_down_gives_its_chosen_entry_and_word_art_its_text() {
    let format_list = |result: &str| {
        format!(
            "<w:p><w:ddList>{result}<w:listEntry w:val='Oats'/><w:listEntry w:val='Rye'/></w:ddList></w:p>"
        )
    };
    let body = format_list("<w:result w:val='1'/>")
        + &format_list("")
        + "<w:p><w:pict><textpath string='Harvest'/></w:pict></w:p>";
    assert_eq!(Workspace::new().extract_text("a.docx", create_docx(&body, &[])), "Rye Oats Harvest");
}

#[test]
fn open_document_omits_hidden_text_and_repeats_merged_cells() {
    let create_file = |kind: &str, body: &str| {
        let namespaces = ["office", "text", "table", "style"]
            .map(|name| format!("xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'"));
        let content = format!(
            "<office:document-content {}><style:style style:name='A'><style:text-properties text:display='none'/></style:style>\
             <style:style style:name='B' style:parent-style-name='A'/><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
            namespaces.join(" ")
        );
        let media_type = format!("application/vnd.oasis.opendocument.{kind}");
        create_zip(&[
            ("mimetype", media_type.as_bytes()),
            ("META-INF/manifest.xml", b"<manifest/>"),
            ("content.xml", content.as_bytes()),
        ])
    };
    let workspace = Workspace::new();
    let body = "<text:p>Oats<text:span text:style-name='B'>Hay</text:span><text:note><text:note-citation>1</text:note-citation><text:p>Note</text:p></text:note><text:s/>grow</text:p>\
                <text:section text:display='none'><text:p>Rye</text:p></text:section>";
    assert_eq!(workspace.extract_text("a.odt", create_file("text", body)), "Oats grow Note");
    let format_cell = |span: usize, text: &str| {
        format!(
            "<table:table-cell office:value-type='string' table:number-rows-spanned='{span}'><text:p>{text}</text:p></table:table-cell>"
        )
    };
    let rows = [
        format_cell(1, "text") + &format_cell(1, "label"),
        format_cell(1, "Oats") + &format_cell(2, "farm"),
        format_cell(1, "Rye") + "<table:covered-table-cell/>",
        format_cell(1, "Goal"),
    ];
    let rows = rows.map(|cells| format!("<table:table-row>{cells}</table:table-row>")).concat();
    workspace.write(
        "a.ods",
        create_file("spreadsheet", &format!("<table:table table:name='S'>{rows}</table:table>")),
    );
    assert_eq!(workspace.read_field("a.ods", "label"), json!(["farm", "farm", null]));
}
