//! The values of a form's fields.

use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;

// Flags of an annotation, and of a field.
const HIDDEN: u32 = 1 << 1 | 1 << 5;
const PASSWORD: u32 = 1 << 13;

/// The values of a page's fields. Many programs write no appearance stream for them.
pub(super) fn extract_values(page: &Page) -> Vec<String> {
    let annotations = page.raw().get::<Array>(b"Annots");
    let visible = annotations
        .iter()
        .flat_map(|all| all.iter::<Dict>())
        .filter(|field| field.get::<u32>(b"F").unwrap_or(0) & HIDDEN == 0);
    visible.filter_map(|field| extract_value(&field)).collect()
}

fn extract_value(field: &Dict) -> Option<String> {
    let iter_ancestors =
        || std::iter::successors(Some(field.clone()), |field| field.get::<Dict>(b"Parent")).take(32);
    let kind = iter_ancestors().find_map(|field| field.get::<Name>(b"FT"))?;
    let flags = iter_ancestors().find_map(|field| field.get::<u32>(b"Ff")).unwrap_or(0);
    if !matches!(kind.as_ref(), b"Tx" | b"Ch") || flags & PASSWORD != 0 {
        return None;
    }
    iter_ancestors().find_map(|field| {
        let chosen = || {
            Some(
                Vec::from_iter(
                    field.get::<Array>(b"V")?.iter::<object::String>().map(|item| decode_text_string(&item)),
                )
                .join("\n"),
            )
        };
        field.get::<object::String>(b"V").map(|typed| decode_text_string(&typed)).or_else(chosen)
    })
}

/// Without a byte order mark it is in PDFDocEncoding, which is Latin-1 where it matters.
pub(super) fn decode_text_string(string: &object::String) -> String {
    encoding_rs::WINDOWS_1252.decode(string.as_bytes()).0.into_owned()
}
