//! The Unicode ranges of Chinese characters.

pub const UNIFIED_HAN: std::ops::RangeInclusive<char> = '\u{4E00}'..='\u{9FFF}';

#[inline]
pub fn is_han(c: char) -> bool {
    UNIFIED_HAN.contains(&c)
        || matches!(c, '\u{3400}'..='\u{4DBF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}')
}
