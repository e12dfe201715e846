//! Web pages.

use encoding_rs::{BIG5, WINDOWS_1251};

use crate::Workspace;

const ARTICLE: &str = "Farmers in the valley brought in the wheat two weeks early this year, after a dry spring, \
                     and the mills expect more grain than they can store before the autumn.";

fn create_links(words: &str) -> String {
    words.split(',').map(|word| format!("<div><a href=/x>{word}</a> 01-02</div>")).collect()
}

#[test]
fn article_is_extracted_without_boilerplate_also_from_divs() {
    let (menu, related_links) = (
        create_links("Football,Tennis,Cricket"),
        create_links("Keeper injured again,Derby ends in a draw,New stadium opens"),
    );
    let page = format!(
        "<html><div>{menu}</div><div><h1>Early harvest</h1></div><div><div><p>{ARTICLE}</p><p>{ARTICLE}</p>\
         <table><caption>Tonnes</caption><tr><td>Wheat<tfoot><tr><td>Total</table><dl><div><dt>Rye<dd>A grain</div></dl>\
         </div><div><h3>Most read</h3>{related_links}</div></div><div>All rights reserved. <a href=/t>Terms</a></div>"
    );
    assert_eq!(
        Workspace::new().extract_text("page", page),
        format!("Early harvest {ARTICLE} {ARTICLE} Tonnes Wheat Total Rye A grain")
    );
}

#[test]
fn page_without_an_article_is_read_in_full() {
    assert_eq!(
        Workspace::new().extract_text(
            "page",
            format!("<html><h1>Index</h1><nav>{}</nav>", create_links("Oats,Rye,Rice"))
        ),
        "Index Oats 01-02 Rye 01-02 Rice 01-02"
    );
}

#[test]
fn hidden_text_and_ruby_are_omitted() {
    let page = "<html><style>.shut, #x { display: none } @media print { .wide { display: none } }</style>\
                <p class=wide><ruby>农<rp>(</rp><rt>nóng</rt><rp>)</rp></ruby>田<p hidden>a<p style='VISIBILITY : hidden !important'>b\
                <p class='a shut'>c<p id=x>d</p><template>e</template><dialog>f</dialog>";
    assert_eq!(Workspace::new().extract_text("page", page), "农田");
}

#[test]
fn declared_charset_is_used_unless_inconsistent() {
    let workspace = Workspace::new();
    assert_eq!(
        workspace.extract_text(
            "a",
            BIG5.encode("<meta http-equiv=Content-Type content='text/html; charset=big5'><p>Tea (茶)").0
        ),
        "Tea (茶)"
    );
    assert_eq!(
        workspace.extract_text(
            "b",
            WINDOWS_1251.encode("<?xml version='1.0' encoding='windows-1251'?><a>I (я)</a>").0
        ),
        "I (я)"
    );
    assert_eq!(workspace.extract_text("c", "<meta charset=gbk><p>农田灌溉"), "农田灌溉");
}

#[test]
fn nesting_has_a_limit() {
    let workspace = Workspace::new();
    assert_eq!(workspace.extract_text("old", format!("<html>{}{ARTICLE}", "<span>".repeat(3000))), ARTICLE);
    for nested_html in [
        format!("<html>{}", "<span>".repeat(6000)),
        format!("<?xml version='1.0'?>{}", "<n>".repeat(2000)),
        "{\"a\":\n".repeat(500),
    ] {
        workspace.write("deep/file", nested_html);
        workspace.run("text deep").assert_failure(&["nested deeper than the limit"]);
    }
}

#[test]
fn style_rules_cascade() {
    let workspace = Workspace::new();
    let style = "<style>.tab.open { display: block } .tab, div > i { display: none } #x { display: none !important }</style>";
    let body = "<p class='tab open'>Oats<p class=tab>Rye<p class=tab style='display: inline'>Rice<p id=x style='display: block'>Corn</p><div><i>Hay</i></div>";
    assert_eq!(workspace.extract_text("a", format!("<html>{style}{body}")), "Oats Rice");
    let pending = format!("<html><h1>News</h1><div style='visibility: hidden'>{ARTICLE}</div>");
    assert_eq!(workspace.extract_text("b", &pending), "News");
    assert_eq!(workspace.extract_text("c", pending + "<script>show()</script>"), format!("News {ARTICLE}"));
    let xhtml = "<html xmlns='http://www.w3.org/1999/xhtml'><head><title/></head><body><script src='a'/>Oats<br/>Rye</body></html>";
    assert_eq!(workspace.extract_text("d", xhtml), "Oats Rye");
}
