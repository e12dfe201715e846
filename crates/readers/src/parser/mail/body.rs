//! The parts of a message that every mail format has.

use super::authored::{extract_authored_text, is_forward_subject};
use crate::entry::ParseError;
use crate::format::{Job, detect_by_signature};
use crate::parser::context::Parser;
use crate::parser::html;
use crate::parser::text::append;

/// A plain body this many times shorter than the HTML is only a placeholder.
const MAX_HTML_TO_PLAIN_RATIO: usize = 3;
/// The elements in which mail programs put a signature.
const SIGNATURE_SELECTOR: &str =
    ".gmail_signature, .moz-signature, #Signature, #signature, #AppleMailSignature";

/// Appends the subject, and what the sender wrote in one of the two copies of the body.
pub(super) fn append_body(
    subject: &str,
    plain: &str,
    page: &str,
    text: &mut String,
) -> Result<(), ParseError> {
    if plain.trim_start().starts_with("-----BEGIN PGP MESSAGE-----") {
        return Err(create_encrypted_error());
    }
    let html_text = if page.is_empty() { String::new() } else { convert_html(page)? };
    let body =
        if MAX_HTML_TO_PLAIN_RATIO * plain.trim().len() < html_text.len() { &html_text } else { plain };
    append(text, subject)?;
    append(text, &extract_authored_text(body, is_forward_subject(subject)))
}

pub(super) fn create_encrypted_error() -> ParseError {
    ParseError::Unsupported("Encrypted mail".into())
}

/// The text of an HTML body, with quotations and signatures marked as in plain text.
fn convert_html(source: &str) -> Result<String, ParseError> {
    let page = html::parse_visible(source)?;
    page.select(SIGNATURE_SELECTOR).prepend_html("<div>--</div>");
    let is_outermost =
        |quote: &&dom_query::NodeRef| !quote.ancestors_it(None).any(|node| node.has_name("blockquote"));
    for quote in Vec::from_iter(page.select("blockquote").nodes().iter().filter(is_outermost)) {
        let lines =
            String::from_iter(html::extract_node_text(*quote).lines().flat_map(|line| ["> ", line, "\n"]));
        quote.rename("pre");
        quote.set_text(lines);
    }
    Ok(html::extract_node_text(page.root()))
}

/// Appends an attachment's text. It skips an image that `is_inline`, such as a logo.
pub(super) fn append_attachment(
    name: &str,
    bytes: Vec<u8>,
    is_inline: bool,
    parser: Parser,
    text: &mut String,
) -> Result<(), ParseError> {
    if is_inline && detect_by_signature(&bytes) == Some(Job::Image) {
        return Ok(());
    }
    append(text, &parser.parse_attachment(name, bytes))
}
