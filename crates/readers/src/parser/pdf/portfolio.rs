//! PDF portfolios, whose documents are embedded files. Their own page is only a notice for old viewers.

use foldhash::HashSet;
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Object, Stream};

use super::form::decode_text_string;
use crate::entry::ParseError;
use crate::parser::context::Parser;
use crate::parser::text::append;

/// The text of the embedded files. It is empty unless the PDF is a portfolio.
pub(super) fn extract_text(pdf: &Pdf, parser: Parser) -> Result<String, ParseError> {
    let catalog =
        pdf.xref().get::<Dict>(pdf.xref().root_id()).filter(|catalog| catalog.contains_key(b"Collection"));
    let name_tree = catalog.and_then(|catalog| catalog.get::<Dict>(b"Names")?.get::<Dict>(b"EmbeddedFiles"));
    let (mut nodes, mut visited, mut text) = (Vec::from_iter(name_tree), HashSet::default(), String::new());
    while let Some(node) = nodes.pop() {
        let children = node.get::<Array>(b"Kids");
        // A damaged tree may have a cycle.
        let children =
            children.iter().flat_map(Array::iter::<Dict>).filter(|child| visited.insert(child.obj_id()));
        nodes.extend(Vec::from_iter(children).into_iter().rev());
        let entries = node.get::<Array>(b"Names");
        for file in entries.iter().flat_map(Array::iter::<Object>).filter_map(Object::into_dict) {
            let name = file.get::<object::String>(b"UF").or_else(|| file.get(b"F"));
            let name = name.as_ref().map(decode_text_string).unwrap_or_default();
            let stream = file.get::<Dict>(b"EF").and_then(|streams| streams.get::<Stream>(b"F"));
            match stream.and_then(|stream| stream.decoded().ok()) {
                Some(bytes) => append(&mut text, &parser.parse_attachment(&name, bytes.into_owned()))?,
                None => parser.report_omission("an embedded file", ParseError::DamagedPdf),
            }
        }
    }
    Ok(text)
}
