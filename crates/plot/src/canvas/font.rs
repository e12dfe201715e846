//! The embedded font, and text that it can draw.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};

/// WenQuanYi Micro Hei: `assets/README.md` has its credit.
static FILE: &[u8] = include_bytes!("../../assets/wqy-microhei.ttc");

pub(super) static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(FILE).expect("the embedded font is valid"));

/// Replaces each character that the font lacks with its code point.
pub(super) fn escape_missing_glyphs(text: &str) -> String {
    let spell = |c: char| match c {
        _ if c.is_whitespace() => " ".to_owned(),
        _ if c.is_control() || FONT.glyph_id(c).0 == 0 => format!("[U+{:04X}]", u32::from(c)),
        _ => c.to_string(),
    };
    text.chars().map(spell).collect()
}

/// The width of drawable text, in the unit of `size`.
pub fn measure_text(text: &str, size: f32) -> f32 {
    text.chars().map(|c| get_advance(c, size)).sum()
}

pub(super) fn get_advance(c: char, size: f32) -> f32 {
    FONT.as_scaled(size).h_advance(FONT.glyph_id(c))
}

/// Escapes `text`, and shortens it to `max_width`. The ellipsis is in the middle, since paths and names differ at their
/// ends.
pub fn fit_text(text: &str, size: f32, max_width: f32) -> String {
    let text = escape_missing_glyphs(text);
    if measure_text(&text, size) <= max_width {
        return text;
    }
    let half = |characters: &mut dyn Iterator<Item = char>| {
        let mut left = (max_width - get_advance('…', size)) / 2.0;
        let fits = |&c: &char| {
            left -= get_advance(c, size);
            left >= 0.0
        };
        characters.take_while(fits).collect::<Vec<_>>()
    };
    let (start, end) = (half(&mut text.chars()), half(&mut text.chars().rev()));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_has_glyphs_and_missing_glyphs_are_escaped() {
        assert_eq!(escape_missing_glyphs("经济 體育 π ≥ …"), "经济 體育 π ≥ …");
        assert_eq!(escape_missing_glyphs("𠮷🦀\u{7}"), "[U+20BB7][U+1F980][U+0007]");
    }

    #[test]
    fn every_common_chinese_character_has_an_outline() {
        let missing = ('\u{4E00}'..='\u{9FA5}')
            .filter(|&c| FONT.glyph_id(c).0 == 0 || FONT.outline(FONT.glyph_id(c)).is_none());
        assert_eq!(missing.collect::<String>(), "");
    }

    #[test]
    fn truncation_keeps_prefix_and_suffix() {
        let text = fit_text(&format!("start{}end.txt", "很长".repeat(100)), 16.0, 200.0);
        assert!(text.starts_with("start") && text.ends_with("end.txt") && text.contains('…'), "{text}");
        assert!(measure_text(&text, 16.0) <= 200.0);
    }
}
