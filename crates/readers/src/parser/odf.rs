//! OpenDocument: the visible text of an ODT file, and the merged cells of an ODS file. anydoc keeps hidden text, and
//! calamine ignores merges.

use foldhash::{HashMap, HashSet};

use super::context::Parser;
use super::package::Package;
use super::sheet_rows::MergedRange;
use super::styles::Styles;
use super::text::{end_line, is_listed};
use super::xml::{Node, Tag, walk};
use crate::entry::ParseError;

const CONTENT: &str = "content.xml";
/// Deletions, comments, ruby, note numbers, alternative texts, templates and embedded data.
const SKIPPED_ELEMENTS: &str = "tracked-changes annotation ruby-text note-citation title desc number forms \
                                table-of-content-source binary-data math hidden-paragraph";

pub(super) fn extract_text(bytes: &[u8], parser: Parser) -> Result<String, ParseError> {
    let mut package = Package::open(bytes)?;
    if package.read_xml("META-INF/manifest.xml").is_ok_and(|manifest| manifest.contains("encryption-data")) {
        return Err(ParseError::Password);
    }
    let content = package.read_xml(CONTENT)?;
    let hidden_styles = find_hidden_styles([&package.read_xml("styles.xml").unwrap_or_default(), &content])?;
    let is_hidden = |tag: &Tag| {
        is_listed(tag.name(), SKIPPED_ELEMENTS)
            || tag.get_attribute("style-name").is_some_and(|style| hidden_styles.contains(&style))
            || (tag.name() == "section"
                && tag.get_attribute("display").is_some_and(|display| display == "none"))
            || (tag.name() == "hidden-text"
                && tag.get_attribute("is-hidden").is_some_and(|value| value == "true"))
    };
    let (mut body, mut notes, mut images) = (String::new(), String::new(), Vec::new());
    let (mut hidden_depth, mut note_depth, mut paragraph_depth) = (None, 0, 0);
    walk(&content, |node, depth| {
        let text = if note_depth > 0 { &mut notes } else { &mut body };
        match node {
            Node::Close(_) if hidden_depth == Some(depth) => hidden_depth = None,
            _ if hidden_depth.is_some() => {}
            Node::Open(tag) if is_hidden(tag) => hidden_depth = Some(depth),
            Node::Open(tag) => match tag.name() {
                "p" | "h" => {
                    paragraph_depth += 1;
                    end_line(text);
                }
                "note" => note_depth += 1,
                "s" | "tab" | "frame" => text.push(' '),
                "line-break" => text.push('\n'),
                "image" => {
                    images.extend(tag.get_attribute("href").filter(|part| package.find_index(part).is_some()))
                }
                _ => {}
            },
            Node::Text(words) if paragraph_depth > 0 => text.push_str(words),
            Node::Close("p" | "h") => {
                paragraph_depth -= 1;
                end_line(text);
            }
            Node::Close("note") => note_depth -= 1,
            _ => {}
        }
        Ok(())
    })?;
    parser.fall_back_to_images(body + &notes, images.iter().map(|part| package.read_bytes(part)))
}

fn find_hidden_styles(parts: [&str; 2]) -> Result<HashSet<String>, ParseError> {
    let (mut styles, mut name) = (Styles::default(), String::new());
    for part in parts {
        walk(part, |node, _| {
            match node {
                Node::Open(tag) if tag.name() == "style" => {
                    name = tag.get_attribute("name").unwrap_or_default();
                    styles.get_mut(&name).parent = tag.get_attribute("parent-style-name");
                }
                Node::Open(tag) if tag.name() == "text-properties" && !name.is_empty() => {
                    styles.get_mut(&name).is_hidden =
                        tag.get_attribute("display").map(|display| display == "none");
                }
                Node::Close("style") => name.clear(),
                _ => {}
            }
            Ok(())
        })?;
    }
    Ok(styles.list_hidden())
}

/// Each sheet's ranges of cells that span several rows, by the sheet's name.
pub(super) fn find_merged_ranges(bytes: &[u8]) -> Result<HashMap<String, Vec<MergedRange>>, ParseError> {
    let (mut ranges, mut sheet) = (HashMap::<_, Vec<_>>::default(), String::new());
    let (mut row, mut next_row, mut column) = (0, 0, 0);
    walk(&Package::open(bytes)?.read_xml(CONTENT)?, |node, _| {
        let Node::Open(tag) = node else { return Ok(()) };
        let parse_count =
            |name| tag.get_attribute(name).and_then(|count| count.parse::<u32>().ok()).unwrap_or(1);
        match tag.name() {
            "table" => (sheet, next_row) = (tag.get_attribute("name").unwrap_or_default(), 0),
            "table-row" => {
                (row, next_row, column) =
                    (next_row, next_row + u64::from(parse_count("number-rows-repeated")), 0)
            }
            "table-cell" | "covered-table-cell" => {
                if let row_count @ 2.. = parse_count("number-rows-spanned") {
                    let columns = column..column + parse_count("number-columns-spanned") as usize;
                    ranges
                        .entry(sheet.clone())
                        .or_default()
                        .push(MergedRange { rows: row..row + u64::from(row_count), columns });
                }
                column += parse_count("number-columns-repeated") as usize;
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(ranges)
}
