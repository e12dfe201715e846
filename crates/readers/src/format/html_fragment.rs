//! HTML inside a table's cell, as rich-text editors write it.
//!
//! A cell is read outside the worker processes, and may be prose such as `List<String>`. So this builds no tree, and
//! removes only the tags of known elements.

const INLINE_ELEMENTS: &str = "a abbr b big cite code col colgroup del em font head html i img ins kbd label link mark meta \
                               o:p s small span strike strong sub sup tbody tfoot thead tt u wbr";
/// Their content is not text.
const METADATA_ELEMENTS: [&str; 3] = ["script", "style", "title"];

pub(crate) fn is_block_element(name: &str) -> bool {
    matches!(
        name,
        "address"
            | "article"
            | "aside"
            | "blockquote"
            | "body"
            | "br"
            | "button"
            | "caption"
            | "center"
            | "dd"
            | "details"
            | "dialog"
            | "div"
            | "dl"
            | "dt"
            | "fieldset"
            | "figcaption"
            | "figure"
            | "footer"
            | "form"
            | "h1"
            | "h2"
            | "h3"
            | "h4"
            | "h5"
            | "h6"
            | "header"
            | "hr"
            | "legend"
            | "li"
            | "main"
            | "menu"
            | "nav"
            | "ol"
            | "option"
            | "p"
            | "pre"
            | "section"
            | "summary"
            | "table"
            | "td"
            | "text"
            | "textarea"
            | "th"
            | "tr"
            | "ul"
    )
}

/// A start or end tag of a known element, a comment or a doctype.
struct Tag<'a> {
    name: &'a str,
    is_end: bool,
    length: usize,
}

/// The tag at the start of `lowercase`, which starts with `<`.
fn parse_tag(lowercase: &str) -> Option<Tag<'_>> {
    if lowercase.starts_with("<!--") {
        return Some(Tag { name: "", is_end: false, length: lowercase.find("-->")? + "-->".len() });
    }
    let content = &lowercase[1..1 + lowercase[1..].find(['<', '>'])?];
    let name = content.trim_start_matches('/').split(|c: char| c.is_ascii_whitespace() || c == '/').next()?;
    let is_known = is_block_element(name)
        || name == "!doctype"
        || METADATA_ELEMENTS.contains(&name)
        || INLINE_ELEMENTS.split(' ').any(|known| known == name);
    let tag = Tag { name, is_end: content.starts_with('/'), length: content.len() + "<>".len() };
    (is_known && lowercase[..tag.length].ends_with('>')).then_some(tag)
}

/// The visible text of `cell`. A cell with no end tag, line break or image is not HTML, and is returned unchanged.
pub(crate) fn strip_html(cell: String) -> String {
    if memchr::memchr(b'<', cell.as_bytes()).is_none() {
        return cell;
    }
    let (lowercase, mut text) = (cell.to_ascii_lowercase(), String::new());
    // These are text if no end follows them. The last end is found once, so that the time stays linear.
    let last_comment_end = lowercase.rfind("-->");
    let last_ends = METADATA_ELEMENTS.map(|name| lowercase.rfind(&format!("</{name}")));
    let append =
        |text: &mut String, source: &str| text.push_str(&htmlize::unescape(source).replace('\u{A0}', " "));
    let (mut offset, mut is_html, mut open_metadata) = (0, false, None);
    for start in memchr::memchr_iter(b'<', cell.as_bytes()) {
        let is_text = start < offset || (cell[start..].starts_with("<!--") && last_comment_end < Some(start));
        let Some(tag) = (!is_text).then(|| parse_tag(&lowercase[start..])).flatten() else { continue };
        if open_metadata.is_none() {
            append(&mut text, &cell[offset..start]);
        }
        let metadata_index = METADATA_ELEMENTS.iter().position(|&name| name == tag.name);
        open_metadata = match open_metadata {
            None => metadata_index.filter(|&index| !tag.is_end && last_ends[index] > Some(start)),
            open => open.filter(|_| !tag.is_end || metadata_index != open),
        };
        text.extend((is_block_element(tag.name) && !text.ends_with('\n')).then_some('\n'));
        is_html |= tag.is_end || matches!(tag.name, "br" | "img");
        offset = start + tag.length;
    }
    append(&mut text, &cell[offset..]);
    if is_html { text.trim().to_owned() } else { cell }
}
