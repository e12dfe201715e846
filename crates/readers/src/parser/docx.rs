//! DOCX: the visible text. anydoc drops some of it, and keeps hidden text.

use foldhash::HashSet;

use super::context::Parser;
use super::html;
use super::package::Package;
use super::styles::Styles;
use super::text::{append, create_damaged_error, end_line};
use super::xml::{Node, Tag, walk};
use crate::entry::{ParseError, ReadError};
use crate::format::decode;

pub(super) fn extract_text(bytes: &[u8], parser: Parser) -> Result<String, ParseError> {
    let mut package = Package::open(bytes)?;
    let main = package.read_relations("")?.into_values().find(|(kind, _)| kind == "officeDocument");
    let main = main.map_or_else(|| "word/document.xml".to_owned(), |(_, part)| part);
    let relations = package.read_relations(&main)?;
    let related =
        |target_kind: &str| relations.values().find(|(kind, _)| kind == target_kind).map(|(_, part)| part);
    let styles = related("styles")
        .and_then(|part| package.read_xml(part).and_then(|xml| find_hidden_styles(&xml)).ok());
    let mut writer = Writer {
        package,
        parser,
        styles: styles.unwrap_or_default(),
        notes: HashSet::default(),
        text: String::new(),
        images: Vec::new(),
        entries_to_skip: None,
    };
    writer.write_part(&main)?;
    for part in ["footnotes", "endnotes"].into_iter().filter_map(related) {
        if writer.package.find_index(part).is_some() {
            writer.write_part(part)?;
        }
    }
    let Writer { mut package, text, images, .. } = writer;
    parser.fall_back_to_images(text, images.iter().map(|part| package.read_bytes(part)))
}

fn is_on(switch: &Tag) -> bool {
    !matches!(switch.get_attribute("val").as_deref(), Some("0" | "false" | "off"))
}

/// The styles that hide their text, or inherit that.
fn find_hidden_styles(xml: &str) -> Result<HashSet<String>, ParseError> {
    let (mut styles, mut id) = (Styles::default(), String::new());
    walk(xml, |node, _| {
        let Node::Open(tag) = node else { return Ok(()) };
        match tag.name() {
            "style" => id = tag.get_attribute("styleId").unwrap_or_default(),
            "vanish" => styles.get_mut(&id).is_hidden = Some(is_on(tag)),
            "basedOn" => styles.get_mut(&id).parent = tag.get_attribute("val"),
            _ => {}
        }
        Ok(())
    })?;
    Ok(styles.list_hidden())
}

struct Writer<'a> {
    package: Package<'a>,
    parser: Parser<'a>,
    styles: HashSet<String>,
    /// The footnotes and endnotes that the shown text refers to.
    notes: HashSet<(String, Option<String>)>,
    text: String,
    /// The parts that hold its pictures.
    images: Vec<String>,
    /// In a drop-down list, the number of entries before the chosen one.
    entries_to_skip: Option<usize>,
}

/// An open element.
#[derive(Clone, Copy, Default)]
struct Scope {
    is_skipped: bool,
    is_hidden: bool,
    is_text_element: bool,
    /// Whether it is an `AlternateContent`, whose first choice has been read.
    has_chosen: bool,
}

impl Writer<'_> {
    fn write_part(&mut self, part: &str) -> Result<(), ParseError> {
        let (relations, mut open) = (self.package.read_relations(part)?, vec![Scope::default()]);
        walk(&self.package.read_xml(part)?, |node, depth| {
            match node {
                Node::Open(tag) => {
                    let scope =
                        if open[depth - 1].is_skipped { open[depth - 1] } else { self.open(tag, &mut open) };
                    open.push(scope);
                    let id = match tag.name() {
                        "altChunk" | "chart" | "imagedata" if !scope.is_skipped => tag.get_attribute("id"),
                        "relIds" if !scope.is_skipped => tag.get_attribute("dm"),
                        "blip" if !scope.is_skipped => tag.get_attribute("embed"),
                        _ => None,
                    };
                    match id.and_then(|id| relations.get(&id)) {
                        Some((kind, part)) if kind == "image" => self.images.push(part.clone()),
                        Some((_, part)) => self.insert(part, tag.name() == "altChunk")?,
                        None => {}
                    }
                }
                Node::Text(words) if open[depth].is_text_element => self.text.push_str(words),
                Node::Text(_) => {}
                Node::Close(name) => {
                    if open.pop().is_some_and(|scope| name == "p" && !scope.is_skipped) {
                        end_line(&mut self.text);
                    }
                }
            }
            Ok(())
        })
    }

    fn open(&mut self, tag: &Tag, open: &mut [Scope]) -> Scope {
        let last = open.len() - 1;
        let mut scope = Scope { is_hidden: open[last].is_hidden, ..Scope::default() };
        // Properties are in a child element of their run or paragraph.
        let owner = &mut open[last.saturating_sub(1)].is_hidden;
        match tag.name() {
            "vanish" => *owner = is_on(tag),
            "rStyle" | "pStyle" => {
                *owner |= tag.get_attribute("val").is_some_and(|style| self.styles.contains(&style))
            }
            "del" | "moveFrom" | "rt" | "rPrChange" | "pPrChange" | "sdtPr" | "tabs" => {
                scope.is_skipped = true
            }
            "Choice" | "Fallback" => scope.is_skipped = std::mem::replace(&mut open[last].has_chosen, true),
            "footnote" | "endnote" => {
                scope.is_skipped =
                    !self.notes.contains(&(format!("{}Reference", tag.name()), tag.get_attribute("id")))
            }
            "txbxContent" => end_line(&mut self.text),
            _ if scope.is_hidden => {}
            "footnoteReference" | "endnoteReference" => {
                self.notes.insert((tag.name().to_owned(), tag.get_attribute("id")));
            }
            "t" => scope.is_text_element = true,
            "ddList" => self.entries_to_skip = Some(0),
            "result" => self.entries_to_skip = tag.get_attribute("val").and_then(|index| index.parse().ok()),
            "listEntry" => {
                self.text.extend(tag.get_attribute("val").filter(|_| self.entries_to_skip == Some(0)));
                self.entries_to_skip = self.entries_to_skip.and_then(|count| count.checked_sub(1));
            }
            // WordArt.
            "textpath" => self.text.extend(tag.get_attribute("string").map(|text| text + "\n")),
            "oMath" => {
                scope.is_skipped = true;
                self.text.push(' ');
            }
            "tab" | "ptab" | "sym" | "drawing" | "pict" | "object" => self.text.push(' '),
            "br" | "cr" => self.text.push('\n'),
            "noBreakHyphen" => self.text.push('-'),
            _ => {}
        }
        scope
    }

    /// Appends the text of an embedded file, chart or diagram.
    fn insert(&mut self, part: &str, is_file: bool) -> Result<(), ParseError> {
        if is_file {
            let is_page =
                part.rsplit('.').next().is_some_and(|end| end.contains("htm") && !end.starts_with('m'));
            let text = match self.package.read_bytes(part)? {
                bytes if bytes.is_empty() => return Ok(()),
                bytes if is_page && !crate::format::is_message(&bytes) => {
                    html::extract_text(&decode(bytes)?)?
                }
                bytes => self.parser.parse_embedded(bytes).map_err(|error| match error {
                    ReadError::Parse(error) => error,
                    other => create_damaged_error(other),
                })?,
            };
            return append(&mut self.text, &text);
        }
        let Some(xml) = self.package.find_index(part).map(|_| self.package.read_xml(part)).transpose()?
        else {
            return Ok(());
        };
        let mut is_text_element = false;
        end_line(&mut self.text);
        walk(&xml, |node, _| {
            match node {
                Node::Open(tag) => is_text_element = matches!(tag.name(), "t" | "v"),
                Node::Text(words) if is_text_element && words.parse::<f64>().is_err() => {
                    self.text.push_str(words)
                }
                Node::Close("p" | "v") => end_line(&mut self.text),
                _ => is_text_element = false,
            }
            Ok(())
        })
    }
}
