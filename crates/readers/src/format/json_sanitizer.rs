//! Repairs the invalid JSON that Python and JavaScript write.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;

const NON_FINITE_LITERALS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
/// JSON with none of these needs no repair.
static SIGNS: LazyLock<[Finder; 4]> = LazyLock::new(|| ["NaN", "Infinity", "\\ud", "\\uD"].map(Finder::new));

/// Replaces NaN and the infinities with `null`, and an unpaired surrogate with U+FFFD.
pub fn sanitize_json(json: &str) -> Cow<'_, str> {
    let bytes = json.as_bytes();
    if SIGNS.iter().all(|sign| sign.find(bytes).is_none()) {
        return json.into();
    }
    let escaped =
        |offset: usize| u16::from_str_radix(json.get(offset..offset + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut sanitized, mut copied, mut offset, mut is_in_string) = (String::new(), 0, 0, false);
    while let Some(&byte) = bytes.get(offset) {
        is_in_string ^= byte == b'"';
        let (length, replacement) = match byte {
            b'\\' if is_in_string => match (escaped(offset), escaped(offset + 6)) {
                (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
                (Some(0xD800..=0xDFFF), _) => (6, Some("\\ufffd")),
                _ => (2, None),
            },
            b'N' | b'I' | b'-' if !is_in_string => {
                let word =
                    NON_FINITE_LITERALS.iter().find(|word| bytes[offset..].starts_with(word.as_bytes()));
                word.map_or((1, None), |word| (word.len(), Some("null")))
            }
            _ => (1, None),
        };
        if let Some(replacement) = replacement {
            sanitized.extend([&json[copied..offset], replacement]);
            copied = offset + length;
        }
        offset += length;
    }
    (sanitized + &json[copied..]).into()
}
