//! Normalises case, width, script and whitespace.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use fearless_simd::Level;
use hanconv::RawDictionary;
use textral_common::{UNIFIED_HAN, convert_radical, is_han, is_radical};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;
use xxhash_rust::xxh3::xxh3_128;

use super::ascii;
use super::emoji::find_base_emoji;

/// Text in NFKC and lower case, in simplified Chinese characters, with single spaces.
///
/// ```
/// # use textral_core as textral;
/// use textral::text::NormalText;
/// assert_eq!(NormalText::new(" ＧＤＰ\t與經\r\n濟 ").as_str(), "gdp 与经济");
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NormalText(String);

impl NormalText {
    /// Normalises `text`.
    pub fn new(text: &str) -> Self {
        let writer = Self::write(Writer::with_capacity(text.len()), text);
        writer.restart_joining_spaced().map_or(writer, |second_pass| Self::write(second_pass, text)).finish()
    }

    fn write(mut writer: Writer, text: &str) -> Writer {
        let mut remaining = text;
        while !remaining.is_empty() {
            let plain = writer.extend_while_plain(remaining);
            let Some(first) = remaining[plain..].chars().next() else { break };
            let is_stable = |c: char| c.is_ascii() || UNIFIED_HAN.contains(&c);
            let after = plain + first.len_utf8();
            let end = remaining[after..].find(is_stable).map_or(remaining.len(), |length| after + length);
            writer.extend(remaining[plain..end].nfkc());
            remaining = &remaining[end..];
        }
        writer
    }

    /// The normalised text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A hash that is equal for texts that differ only in spacing, width, script or letter case. A library treats those
    /// as copies.
    pub fn fingerprint(&self) -> u128 {
        xxh3_128(self.0.as_bytes())
    }

    /// Whether there is a letter, a digit or an emoji.
    pub fn has_words(&self) -> bool {
        self.0.contains(char::is_alphanumeric)
            || self.0.split_word_bounds().any(|word| find_base_emoji(word).is_some())
    }

    /// Whether there is a Chinese character.
    pub fn has_han(&self) -> bool {
        self.0.contains(is_han)
    }
}

/// The key that identifies a label's domain. It ignores letter case, width, script, spacing, a final full stop, and the
/// `.0` that exports append to an integer.
pub fn label_key(label: &str) -> String {
    let label = NormalText::new(label).0;
    let label = label.trim_end_matches(['.', '。']);
    label.strip_suffix(".0").filter(|integer| integer.parse::<i64>().is_ok()).unwrap_or(label).to_owned()
}

/// The code point at the start of `bytes` if its UTF-8 encoding has three bytes, and otherwise zero.
#[inline(always)]
pub(super) fn decode_wide_character(bytes: &[u8]) -> u32 {
    let [first, second, third] = bytes.first_chunk().map_or([0; 3], |bytes| bytes.map(u32::from));
    let code_point = (first & 0xF) << 12 | (second & 0x3F) << 6 | third & 0x3F;
    std::hint::select_unpredictable(first >> 4 == 0xE, code_point, 0)
}

/// The normal form of each Chinese character, punctuation mark and full-width letter: up to three bytes, and then their
/// count. It is zero for all other characters.
static WIDE_FORMS: LazyLock<Box<[u32; 1 << 16]>> = LazyLock::new(|| {
    let mut forms: Box<[u32; 1 << 16]> =
        vec![0; 1 << 16].try_into().expect("the slice has the array's length");
    let mut set = |c: char, form: &str| {
        let mut bytes = [0, 0, 0, form.len() as u8];
        bytes[..form.len()].copy_from_slice(form.as_bytes());
        forms[c as usize] = if form.len() < bytes.len() { u32::from_le_bytes(bytes) } else { 0 };
    };
    for (c, form) in UNIFIED_HAN.map(|c| (c, c)).chain(SIMPLIFIED.iter().map(|(&c, &form)| (c, form))) {
        if UNIFIED_HAN.contains(&c) {
            set(c, form.encode_utf8(&mut [0; 4]));
        }
    }
    for c in ('！'..='～').chain('〈'..='】').chain("、。〔〕—‘’“”".chars()) {
        let mut writer = Writer::with_capacity(4);
        writer.extend(std::iter::once(c).nfkc());
        set(c, writer.as_str());
    }
    forms
});

/// The minimum length of an ASCII run for the SIMD path.
const SHORT_ASCII: usize = 12;
/// The buffer size for three-byte characters.
const WIDE_BYTES: usize = 384;

/// Spaces between single Chinese characters are removed from this count on: `SPACED_TEXT` in a text with no adjacent
/// characters, and otherwise `SPACED_RUN` consecutive ones.
const SPACED_TEXT: usize = 3;
const SPACED_RUN: usize = 7;

/// The white space since the last character written.
#[derive(Default, PartialEq)]
enum Gap {
    #[default]
    None,
    Space,
    LineBreak,
}

#[derive(Default)]
pub(super) struct Writer {
    text: String,
    gap: Gap,
    /// The number of spaces between two Chinese characters so far, and the indices of those to remove.
    han_gaps: usize,
    joined: Vec<usize>,
    /// `han_gaps` at the last pair of adjacent Chinese characters, and the maximum gap count since any such pair. These
    /// rule out letter spacing for most texts without a second pass.
    gaps_at_pair: Option<usize>,
    max_gap_count: usize,
}

impl Writer {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ..Self::default() }
    }

    /// A writer for a second pass, if the text has a space between every two characters, as OCR output does. A
    /// segmented text also has short runs of single characters, and is left unchanged.
    pub fn restart_joining_spaced(&self) -> Option<Self> {
        if self.han_gaps < SPACED_TEXT || self.gaps_at_pair.is_some() && self.max_gap_count < SPACED_RUN {
            return None;
        }
        let (mut joined, mut start, mut gaps, mut last) = (Vec::new(), 0, 0, "");
        let mut has_pairs = false;
        for word in self.text.split(' ') {
            gaps += usize::from(last.ends_with(is_han) && word.starts_with(is_han));
            if word.chars().zip(word.chars().skip(1)).any(|(a, b)| is_han(a) && is_han(b)) {
                joined.extend((start..gaps).filter(|_| gaps - start >= SPACED_RUN));
                (start, has_pairs) = (gaps, true);
            }
            last = word;
        }
        joined.extend((start..gaps).filter(|_| !has_pairs || gaps - start >= SPACED_RUN));
        (!joined.is_empty()).then(|| Self { joined, ..Self::with_capacity(self.text.len()) })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn finish(self) -> NormalText {
        NormalText(self.text)
    }

    /// Writes the longest prefix of `text` that needs no NFKC table lookup, and returns its length.
    fn extend_while_plain(&mut self, text: &str) -> usize {
        let mut remaining = text;
        loop {
            let length = match remaining.chars().next() {
                Some('\u{3000}') => {
                    self.extend(" ".chars());
                    '\u{3000}'.len_utf8()
                }
                Some(c) if c.is_ascii() => {
                    let run = Encoding::ascii_valid_up_to(remaining.as_bytes());
                    let run = &remaining[..run - usize::from(starts_with_accent(&remaining[run..]))];
                    self.extend_ascii(run);
                    run.len()
                }
                Some(c) if c.len_utf8() == 3 => self.extend_wide(remaining),
                _ => 0,
            };
            if length == 0 {
                return text.len() - remaining.len();
            }
            remaining = &remaining[length..];
        }
    }

    fn extend_ascii(&mut self, text: &str) {
        if text.len() < SHORT_ASCII {
            return self.extend(text.chars());
        }
        let is_graphic = |c: char| c.is_ascii_graphic();
        let start = text.find(is_graphic).map_or(text.len(), |first| first + 1);
        let end = text.rfind(is_graphic).map_or(start, |last| last + 1);
        self.extend(text[..start].chars());
        // Between the first and last graphic characters, every gap becomes a space.
        ascii::fold(Level::new(), &text[start..end], &mut self.text);
        self.extend(text[end..].chars());
    }

    /// Writes the longest prefix of `text` that `WIDE_FORMS` covers, and returns its length.
    fn extend_wide(&mut self, text: &str) -> usize {
        let (forms, mut bytes) = (&**WIDE_FORMS, [0; WIDE_BYTES + 4]);
        let (mut read, mut written, mut last) = (0, 0, 0);
        for character in text.as_bytes().as_chunks::<3>().0.iter().take(WIDE_BYTES / 3) {
            let form = forms[decode_wide_character(character) as usize].to_le_bytes();
            if form == [0; 4] {
                break;
            }
            bytes[written..][..4].copy_from_slice(&form);
            (read, last, written) = (read + 3, written, written + usize::from(form[3]));
        }
        if read > 0 && starts_with_accent(&text[read..]) {
            (read, written) = (read - 3, last);
        }
        let mut run = simdutf8::basic::from_utf8(&bytes[..written]).expect("the forms are UTF-8").chars();
        if let Some(first) = run.next() {
            self.push(first);
            self.text.push_str(run.as_str());
            if is_han(first) && run.as_str().starts_with(is_han) {
                self.gaps_at_pair = Some(self.han_gaps);
            }
        }
        read
    }

    /// The characters must be in NFKC.
    pub fn extend(&mut self, characters: impl Iterator<Item = char>) {
        for c in characters {
            match c {
                '\n' | '\r' | '\u{2028}' => self.gap = Gap::LineBreak,
                // Soft hyphens, joiners and byte order marks are invisible.
                '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => {}
                '’' => self.push('\''),
                '。' | '、' | '“' | '”' => self.push(c),
                _ if c.is_ascii_graphic() => self.push(c.to_ascii_lowercase()),
                _ if is_han(c) => self.push(simplify_character(c)),
                _ if is_radical(c) => self.push(simplify_character(convert_radical(c))),
                _ if c.is_whitespace() || c.is_control() => {
                    if self.gap == Gap::None {
                        self.gap = Gap::Space;
                    }
                }
                // Lower-casing Σ on its own never gives the final form.
                'ς' => self.push('σ'),
                _ => c.to_lowercase().for_each(|lower| self.push(lower)),
            }
        }
    }

    #[inline]
    fn push(&mut self, c: char) {
        if self.gap != Gap::None {
            // Chinese lines wrap anywhere, also inside a word.
            let is_between_han = is_han(c) && self.text.ends_with(is_han);
            let is_space = is_between_han && self.gap == Gap::Space;
            let is_joined =
                is_between_han && (!is_space || self.joined.binary_search(&self.han_gaps).is_ok());
            self.han_gaps += usize::from(is_space);
            self.max_gap_count = self.max_gap_count.max(self.han_gaps - self.gaps_at_pair.unwrap_or(0));
            if !is_joined && !self.text.is_empty() {
                self.text.push(' ');
            }
            self.gap = Gap::None;
        }
        self.text.push(c);
    }
}

/// jieba's dictionary has no traditional forms.
static SIMPLIFIED: LazyLock<foldhash::HashMap<char, char>> = LazyLock::new(|| {
    let pairs = RawDictionary::TSCharacters.iter();
    pairs.filter_map(|(from, to)| Some((from.chars().next()?, to.chars().next()?))).collect()
});

fn simplify_character(c: char) -> char {
    SIMPLIFIED.get(&c).copied().unwrap_or(c)
}

/// Whether NFKC may compose the first character with the preceding one. Half-width voicing marks compose only with
/// kana.
#[inline]
fn starts_with_accent(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii() && !UNIFIED_HAN.contains(&c) && is_combining_mark(c))
}
