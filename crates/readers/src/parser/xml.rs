//! XML: the text of its elements. In an RSS or Atom feed, only the titles and the stories.

use foldhash::HashMap;
use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use serde_json::json;

use super::html;
use super::text::{append, create_damaged_error, end_line, is_listed};
use crate::entry::ParseError;
use crate::format::{check_expansion, is_block_element, is_feed};

const MAX_DEPTH: usize = 1_000;

pub(super) enum Node<'a> {
    Open(&'a Tag<'a>),
    Text(&'a str),
    /// With its name, which has no prefix.
    Close(&'a str),
}

pub(super) struct Tag<'a>(BytesStart<'a>);

impl Tag<'_> {
    /// Without its prefix, as an attribute's is.
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    fn get_prefix(&self) -> &str {
        self.0.name().prefix().map_or("", |prefix| prefix.into_inner())
    }

    pub fn get_attribute(&self, name: &str) -> Option<String> {
        let attribute_entry = self
            .0
            .attributes()
            .with_checks(false)
            .flatten()
            .find(|attribute_entry| attribute_entry.key.local_name().into_inner() == name)?;
        Some(
            quick_xml::escape::unescape(&attribute_entry.value)
                .map_or_else(|_| attribute_entry.value.to_string(), Into::into),
        )
    }
}

/// Visits each node with its depth. An entity that the file declares is expanded once, and never from another file.
pub(super) fn walk(
    source: &str,
    mut visit: impl FnMut(Node, usize) -> Result<(), ParseError>,
) -> Result<(), ParseError> {
    let mut reader = Reader::from_str(source);
    (reader.config_mut().expand_empty_elements, reader.config_mut().allow_dangling_amp) = (true, true);
    let (mut depth, mut text, mut entities, mut expanded_bytes) = (0, String::new(), HashMap::default(), 0);
    loop {
        let event = reader
            .read_event()
            .map_err(|error| create_damaged_error(format!("it is not valid XML: {error}")))?;
        if matches!(event, Event::Start(_) | Event::End(_)) && !text.is_empty() {
            visit(Node::Text(&text), depth)?;
            text.clear();
        }
        match event {
            Event::Start(_) if depth == MAX_DEPTH => return Err(ParseError::TooDeep(MAX_DEPTH)),
            Event::Start(tag) => {
                depth += 1;
                visit(Node::Open(&Tag(tag)), depth)?;
            }
            Event::End(tag) => {
                visit(Node::Close(tag.local_name().into_inner()), depth)?;
                depth -= 1;
            }
            Event::Text(words) => text.push_str(&words),
            Event::CData(words) => text.push_str(&words),
            Event::GeneralRef(name) => match (name.resolve_char_ref(), resolve_predefined_entity(&name)) {
                (Ok(Some(c)), _) => text.push(c),
                (_, Some(known)) => text.push_str(known),
                _ if entities.contains_key(&*name) => {
                    let value = &entities[&*name];
                    expanded_bytes += String::len(value);
                    check_expansion(source.len() as u64, expanded_bytes as u64)?;
                    text.push_str(value);
                }
                // Feeds use HTML's names, such as `&eacute;`, without defining them.
                _ => text.push(htmlize::unescape(format!("&{};", &*name)).trim().parse().unwrap_or(' ')),
            },
            Event::DocType(declarations) => entities = parse_entities(&declarations),
            Event::Eof if depth > 0 => return Err(create_damaged_error("the XML is truncated")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// The internal entities of a doctype. One that refers to another entity is omitted.
fn parse_entities(doctype: &str) -> HashMap<String, String> {
    let entities = doctype.split("<!ENTITY").skip(1).filter_map(|declaration| {
        let (name, value) = declaration.trim_start().split_once(char::is_whitespace)?;
        let mut value = value.trim_start().chars();
        let quote = value.next().filter(|c| matches!(c, '"' | '\''))?;
        Some((
            name.to_owned(),
            quick_xml::escape::unescape(value.as_str().split_once(quote)?.0).ok()?.into_owned(),
        ))
    });
    entities.collect()
}

pub(super) fn extract_text(source: &str) -> Result<String, ParseError> {
    let items = parse_items(source)?;
    let mut writer = Writer::default();
    for item in &items {
        append(&mut writer.text, &item.to_text())?;
    }
    if items.is_empty() {
        walk(source, |node, _| writer.write(node))?;
    }
    Ok(writer.text)
}

/// Writes each element on its own line, unless it is inline in its parent's text.
#[derive(Default)]
struct Writer {
    text: String,
    /// For each open element, whether it has had text of its own, and whether it is visible.
    open: Vec<(bool, bool)>,
}

impl Writer {
    fn write(&mut self, node: Node) -> Result<(), ParseError> {
        if let Node::Close(_) = node {
            self.open.pop();
        }
        let (is_in_text_element, is_visible) = self.open.last().copied().unwrap_or((false, true));
        let name = match node {
            Node::Text(_) if !is_visible => return Ok(()),
            Node::Text(words) if words.trim().is_empty() && !is_in_text_element => return Ok(()),
            Node::Text(words) => {
                self.open.last_mut().into_iter().for_each(|open| open.0 = true);
                let is_html =
                    words.contains('>') && ["</", "<br", "<p>", "<img"].iter().any(|tag| words.contains(tag));
                self.text.push_str(&if is_html { html::extract_text(words)? } else { words.to_owned() });
                return Ok(());
            }
            Node::Open(tag) => {
                self.open.push((false, is_visible && !is_listed(tag.name(), "script style")));
                tag.name()
            }
            Node::Close(name) => name,
        };
        if !is_in_text_element || is_block_element(name) {
            end_line(&mut self.text);
        }
        Ok(())
    }
}

#[derive(Default)]
struct Item {
    link: Option<String>,
    id: Option<String>,
    title: String,
    /// The longest of its summary and its content, since one repeats the other.
    content: String,
    /// The longest description of its media. A video's item has no other.
    media_description: String,
}

impl Item {
    fn to_text(&self) -> String {
        format!(
            "{}\n{}",
            self.title,
            if self.content.is_empty() { &self.media_description } else { &self.content }
        )
    }
}

/// A feed's items. Other XML has none.
fn parse_items(source: &str) -> Result<Vec<Item>, ParseError> {
    let (mut items, mut open, mut field) = (Vec::new(), None::<(usize, Item)>, Writer::default());
    let mut is_media_field = false;
    if !is_feed(source) {
        return Ok(items);
    }
    walk(source, |node, depth| {
        match (&mut open, node) {
            (None, Node::Open(tag)) if is_listed(tag.name(), "item entry") => {
                open = Some((depth, Item::default()))
            }
            (None, _) => {}
            (Some((own, _)), Node::Close(_)) if depth == *own => {
                items.extend(open.take().map(|(_, item)| item))
            }
            (Some((own, item)), Node::Open(tag)) if depth == *own + 1 => {
                let is_alternate_link =
                    tag.name() == "link" && tag.get_attribute("rel").is_none_or(|rel| rel == "alternate");
                item.link = item.link.take().or(tag.get_attribute("href").filter(|_| is_alternate_link));
                is_media_field = is_listed(tag.get_prefix(), "media itunes");
                field = Writer { text: String::new(), open: vec![(false, true)] };
            }
            (Some((own, item)), Node::Close(name)) if depth == *own + 1 => match (name, field.text.trim()) {
                (_, "") => {}
                ("description" | "summary" | "group", text)
                    if is_media_field && text.len() > item.media_description.len() =>
                {
                    item.media_description = text.to_owned()
                }
                _ if is_media_field => {}
                ("link", link) => item.link = Some(link.to_owned()),
                ("guid" | "id", id) => item.id = Some(id.to_owned()),
                // What was escaped as HTML still has its entities.
                ("title", title) => item.title = htmlize::unescape(title).into_owned(),
                ("description" | "summary" | "content" | "encoded", content)
                    if content.len() > item.content.len() =>
                {
                    item.content = htmlize::unescape(content).into_owned()
                }
                _ => {}
            },
            (Some(_), node) => field.write(node)?,
        }
        Ok(())
    })?;
    Ok(items)
}

/// A feed's items, each as a line of JSON.
pub(super) fn extract_feed_items(source: &str) -> Result<Vec<String>, ParseError> {
    let line = |item: &Item| {
        json!({"id": item.id.as_ref().or(item.link.as_ref()), "link": item.link, "text": item.to_text()})
            .to_string()
    };
    Ok(parse_items(source.trim_start())?.iter().map(line).collect())
}
