//! HTML: the visible text.

use std::cell::{Cell, OnceCell};

use dom_query::{Document, NodeData, NodeId, NodeRef};
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::{Tracer, TreeBuilderOpts};
use html5ever::{ParseOpts, parse_document};
use quick_xml::events::Event;

use super::css::Cascade;
use super::text::{end_line, is_listed, is_unspaced};
use crate::entry::ParseError;
use crate::format::is_block_element;

/// Old pages open a `font` in each paragraph, and never close one.
const MAX_DEPTH: usize = 5_000;
/// The depth is checked after each chunk of this size.
const CHUNK_BYTES: usize = 8 << 10;

/// The text of a page or a fragment.
pub(super) fn extract_text(source: &str) -> Result<String, ParseError> {
    Ok(extract_node_text(parse_visible(source)?.root()))
}

/// Parses the page, and removes its metadata and its hidden elements.
pub(super) fn parse_visible(source: &str) -> Result<Document, ParseError> {
    let page = parse_page(expand_empty_elements(source).as_deref().unwrap_or(source))?;
    let metadata = remove_elements(&page, is_metadata)?;
    let metadata =
        Vec::from_iter(metadata.iter().flat_map(|node| [*node].into_iter().chain(node.descendants_it())));
    let is_screen_sheet =
        |node: &&NodeRef| node.has_name("style") && node.attr("media").is_none_or(|media| &*media != "print");
    let style_sheets =
        String::from_iter(metadata.iter().filter(is_screen_sheet).map(|node| node.text().to_string()));
    let cascade = Cascade::new(&style_sheets, page.root());
    let count_letters = |node: &NodeRef| node.text().matches(char::is_alphanumeric).count();
    let (has_script, page_letter_count) =
        (metadata.iter().any(|node| node.has_name("script")), OnceCell::new());
    // Pages hide their main content until a script has loaded.
    let is_main_content = |node: &NodeRef| {
        node.has_name("html")
            || node.has_name("body")
            || (has_script
                && 3 * count_letters(node)
                    > 2 * page_letter_count.get_or_init(|| count_letters(&page.root())))
    };
    remove_elements(&page, |node| cascade.is_hidden(*node) && !is_main_content(node))?;
    Ok(page)
}

/// Detaches the outermost elements that `is_removed`, and returns them in document order.
fn remove_elements(
    page: &Document,
    is_removed: impl Fn(&NodeRef) -> bool,
) -> Result<Vec<NodeRef<'_>>, ParseError> {
    let (mut stack, mut removed) = (vec![(page.root(), 0)], Vec::new());
    while let Some((node, depth)) = stack.pop() {
        if depth > MAX_DEPTH {
            return Err(ParseError::TooDeep(MAX_DEPTH));
        } else if is_removed(&node) {
            removed.push(node);
        } else {
            stack.extend(node.children_it(true).filter(NodeRef::is_element).map(|child| (child, depth + 1)));
        }
    }
    removed.iter().for_each(NodeRef::remove_from_parent);
    Ok(removed)
}

/// Rewrites `<script/>` as `<script></script>`, since HTML ignores the slash. `None` unless `source` is valid XHTML.
fn expand_empty_elements(source: &str) -> Option<String> {
    source[..source.floor_char_boundary(CHUNK_BYTES)].find("http://www.w3.org/1999/xhtml")?;
    let (mut reader, mut expanded, mut offset) = (quick_xml::Reader::from_str(source), String::new(), 0);
    loop {
        match reader.read_event().ok()? {
            Event::Empty(tag) => {
                let end = reader.buffer_position() as usize;
                expanded.extend([source.get(offset..end)?, "</", tag.name().into_inner(), ">"]);
                offset = end;
            }
            Event::Eof => return Some(expanded + &source[offset..]),
            _ => {}
        }
    }
}

/// Counts the parser's open elements and its active formatting elements, which are mostly among those.
#[derive(Default)]
struct HandleCounter(Cell<usize>);

impl Tracer for HandleCounter {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.update(|count| count + 1);
    }
}

/// The parser scans its open elements for most tags, so it takes quadratic time on a deep page. This stops it early.
fn parse_page(mut source: &str) -> Result<Document, ParseError> {
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let mut parser = parse_document(Document::default(), ParseOpts { tree_builder, ..ParseOpts::default() });
    while !source.is_empty() {
        let (chunk, remaining) = source.split_at(source.floor_char_boundary(CHUNK_BYTES));
        parser.process(chunk.into());
        let counter = HandleCounter::default();
        parser.tokenizer.sink.trace_handles(&counter);
        if counter.0.get() > 2 * MAX_DEPTH {
            return Err(ParseError::TooDeep(MAX_DEPTH));
        }
        source = remaining;
    }
    Ok(parser.finish())
}

fn is_metadata(element: &NodeRef) -> bool {
    const NAMES: &str = "head title script style template noscript noembed iframe rt rp rtc datalist";
    element.node_name().is_some_and(|name| is_listed(&name, NAMES))
}

/// The text, with a line for each block.
pub(super) fn extract_node_text(node: NodeRef) -> String {
    let mut writer = Writer::default();
    writer.write_node(node, false);
    writer.text
}

#[derive(Default)]
struct Writer {
    text: String,
    /// The white space since the last word: a line break if it had one.
    gap: Option<char>,
}

impl Writer {
    fn write_node(&mut self, node: NodeRef, keeps_lines: bool) {
        node.query(|node| {
            if let NodeData::Text { contents } = &node.data {
                self.write_text(contents, keeps_lines);
            }
        });
        let name = node.node_name().unwrap_or_default();
        let is_block = is_block_element(&name);
        if is_block {
            end_line(&mut self.text);
        }
        node.children_it(false).for_each(|child| self.write_node(child, keeps_lines || &*name == "pre"));
        if is_block {
            end_line(&mut self.text);
        }
    }

    fn write_text(&mut self, words: &str, keeps_lines: bool) {
        for c in words.chars() {
            match c {
                '\n' if keeps_lines => end_line(&mut self.text),
                '\n' => self.gap = Some('\n'),
                _ if c.is_ascii_whitespace() || c == '\u{A0}' => self.gap = self.gap.or(Some(' ')),
                _ => {
                    if let (Some(gap), Some(last)) = (self.gap.take(), self.text.chars().next_back()) {
                        // A Chinese line wraps inside a word too.
                        let is_wrap = gap == '\n' && is_unspaced(c) && is_unspaced(last);
                        self.text.extend((last != '\n' && !is_wrap).then_some(' '));
                    }
                    self.text.push(c);
                }
            }
        }
    }
}
