//! Markdown: the visible text, without markup and URLs.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::html;
use crate::entry::ParseError;

pub(super) fn extract_text(source: &str) -> Result<String, ParseError> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    let (mut text, mut html_block) = (String::new(), String::new());
    for event in Parser::new_ext(source, options) {
        match event {
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::Html(line) => html_block.push_str(&line),
            Event::End(TagEnd::HtmlBlock) => {
                text.push_str(&html::extract_text(&std::mem::take(&mut html_block))?)
            }
            Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image,
            ) => {}
            Event::End(_) | Event::Start(Tag::List(_)) | Event::SoftBreak | Event::HardBreak => {
                text.push('\n')
            }
            Event::InlineHtml(tag) if tag.starts_with("<br") => text.push('\n'),
            _ => {}
        }
    }
    Ok(text)
}
