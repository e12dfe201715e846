//! Detects a text's language from its script.

use std::ops::RangeInclusive;

use fearless_simd::Level;
use serde::{Deserialize, Serialize};
use textral_common::is_han;

use super::normalize::NormalText;
use super::scan::{self, Padded};

const BLOCK_BYTES: usize = 8 << 10;

/// The supported languages, and all others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Language {
    /// Mostly Chinese characters.
    #[serde(rename = "zh")]
    Chinese,
    /// Mostly Latin letters, with almost no accents.
    #[serde(rename = "en")]
    English,
    /// Anything else.
    #[serde(rename = "other")]
    Other,
}

/// Whether it is a letter that is neither English nor Chinese.
#[inline]
fn is_foreign(c: char) -> bool {
    !c.is_ascii() && !is_han(c) && c.is_alphabetic()
}

impl Language {
    /// The language of most of `text`.
    pub fn of(text: &NormalText) -> Self {
        let (mut latin, mut han, mut other, mut remaining) = (0, 0, 0, text.as_str());
        while !remaining.is_empty() {
            let block;
            (block, remaining) = remaining.split_at(remaining.floor_char_boundary(BLOCK_BYTES));
            let other_offsets = scan::find_other_characters(Level::new(), &Padded::new(block.as_bytes()));
            let count = |bytes: RangeInclusive<u8>| {
                usize::from(block.bytes().map(|byte| u16::from(bytes.contains(&byte))).sum::<u16>())
            };
            latin += count(b'a'..=b'z');
            // Each non-ASCII character has one leading byte in this range.
            han += count(0xC0..=0xFF) - other_offsets.len();
            for c in other_offsets.into_iter().filter_map(|offset| block[offset as usize..].chars().next()) {
                han += usize::from(is_han(c));
                // Skips the Unicode table lookup for common Chinese punctuation.
                other += usize::from(!matches!(c, '。' | '、' | '“' | '”') && is_foreign(c));
            }
        }
        // A Chinese character counts as three letters.
        match 3 * han > latin {
            true if 4 * other < han => Self::Chinese,
            false if 60 * other < latin => Self::English,
            _ => Self::Other,
        }
    }
}
