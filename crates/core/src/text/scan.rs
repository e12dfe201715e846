//! SIMD scans of normalised text, 64 bytes at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, mask8x64, u8x64};

use crate::vectorized;

const WINDOW: usize = 64;

/// Bytes with zeros around them, so that whole windows can be read.
pub(super) struct Padded(Vec<u8>);

impl Padded {
    pub fn new(bytes: &[u8]) -> Self {
        Self([&[0][..], bytes, &[0; WINDOW + 1]].concat())
    }

    pub fn zeros(length: usize) -> Self {
        Self(vec![0; length + WINDOW + 2])
    }

    /// The bytes, and zeros after them.
    #[inline(always)]
    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.0[1..]
    }

    /// The window offsets. They also cover the offset after the last byte.
    #[inline(always)]
    fn iter_windows(&self) -> std::iter::StepBy<std::ops::Range<usize>> {
        (0..self.0.len() - WINDOW - 1).step_by(WINDOW)
    }

    /// The windows that start at `offset - 1`, `offset` and `offset + 1`.
    #[inline(always)]
    fn load_neighbourhood<S: Simd>(&self, simd: S, offset: usize) -> [u8x64<S>; 3] {
        let bytes = &self.0[offset..offset + WINDOW + 2];
        let (before, current, after) = (&bytes[..WINDOW], &bytes[1..=WINDOW], &bytes[2..]);
        [u8x64::from_slice(simd, before), u8x64::from_slice(simd, current), u8x64::from_slice(simd, after)]
    }
}

/// Collects the positions of set bits.
struct Offsets {
    offsets: Vec<u32>,
    count: usize,
}

impl Offsets {
    /// This many offsets are written at once, which is faster than a branch for each.
    const BLOCK_SIZE: usize = 12;

    #[inline(always)]
    fn new(capacity: usize) -> Self {
        Self { offsets: Vec::with_capacity(capacity + 2 * Self::BLOCK_SIZE), count: 0 }
    }

    #[inline(always)]
    fn push(&mut self, index: usize, mut bits: u64) {
        let end = self.count + bits.count_ones() as usize;
        if self.offsets.len() < end + Self::BLOCK_SIZE {
            self.offsets.resize(end + end / 4 + 2 * Self::BLOCK_SIZE, 0);
        }
        while self.count < end {
            for slot in &mut self.offsets[self.count..][..Self::BLOCK_SIZE] {
                (*slot, bits) = (index as u32 + bits.trailing_zeros(), bits & bits.wrapping_sub(1));
            }
            self.count += Self::BLOCK_SIZE;
        }
        self.count = end;
    }

    #[inline(always)]
    fn finish(mut self) -> Vec<u32> {
        self.offsets.truncate(self.count);
        self.offsets
    }
}

/// The offsets of the characters that are neither ASCII nor in `UNIFIED_HAN`.
pub(super) fn find_other_characters(level: Level, text: &Padded) -> Vec<u32> {
    #[inline(always)]
    fn scan<S: Simd>(simd: S, text: &Padded) -> Vec<u32> {
        let mut offsets = Offsets::new(0);
        for offset in text.iter_windows() {
            let [_, bytes, next] = text.load_neighbourhood(simd, offset);
            offsets.push(offset, bytes.simd_ge(0xC0).to_bitmask() & !mask_han_starts(bytes, next));
        }
        offsets.finish()
    }
    vectorized!(level, scan(text))
}

/// Where each character of `UNIFIED_HAN` starts, and where each run of them ends.
pub(super) fn find_han_characters(level: Level, text: &Padded) -> Vec<u32> {
    #[inline(always)]
    fn scan<S: Simd>(simd: S, text: &Padded) -> Vec<u32> {
        let (mut offsets, mut before) = (Offsets::new(text.0.len() / 2), 0);
        for offset in text.iter_windows() {
            let [_, bytes, next] = text.load_neighbourhood(simd, offset);
            let starts = mask_han_starts(bytes, next);
            offsets.push(offset, starts | starts << 3 | before >> (WINDOW - 3));
            before = starts;
        }
        offsets.finish()
    }
    vectorized!(level, scan(text))
}

/// `UNIFIED_HAN` is `E4 B8 80` to `E9 BF BF` in UTF-8.
#[inline(always)]
fn mask_han_starts<S: Simd>(bytes: u8x64<S>, next: u8x64<S>) -> u64 {
    ((bytes - 0xE5).simd_lt(5) | (bytes.simd_eq(0xE4) & next.simd_ge(0xB8))).to_bitmask()
}

/// The start and end offsets of the Unicode words (UAX #29) in the ASCII of `text`, and of the words that are `marked`
/// with ones. A run of underscores counts as a word.
pub(super) fn find_word_boundaries(level: Level, text: &Padded, marked: &[Padded; 2]) -> [Vec<u32>; 2] {
    #[inline(always)]
    fn scan<S: Simd>(simd: S, text: &Padded, marked: &[Padded; 2]) -> [Vec<u32>; 2] {
        let (mut starts, mut ends, mut before) =
            (Offsets::new(text.0.len() / 2), Offsets::new(text.0.len() / 2), 0);
        for offset in text.iter_windows() {
            let word_mask = mask_word_bytes(text.load_neighbourhood(simd, offset));
            let after_word_mask = word_mask << 1 | before >> (WINDOW - 1);
            starts.push(
                offset,
                word_mask & !after_word_mask
                    | marked[0].load_neighbourhood(simd, offset)[1].simd_eq(1).to_bitmask(),
            );
            ends.push(
                offset,
                after_word_mask & !word_mask
                    | marked[1].load_neighbourhood(simd, offset)[1].simd_eq(1).to_bitmask(),
            );
            before = word_mask;
        }
        [starts.finish(), ends.finish()]
    }
    vectorized!(level, scan(text, marked))
}

/// A bit for each byte that is part of a word.
#[inline(always)]
fn mask_word_bytes<S: Simd>([before, bytes, after]: [u8x64<S>; 3]) -> u64 {
    let joins_both = bytes.simd_eq(b'.') | bytes.simd_eq(b'\'');
    let joins_letters = (joins_both | bytes.simd_eq(b':')) & is_letter(before) & is_letter(after);
    let joins_digits =
        (joins_both | bytes.simd_eq(b',') | bytes.simd_eq(b';')) & is_digit(before) & is_digit(after);
    (is_letter(bytes) | is_digit(bytes) | bytes.simd_eq(b'_') | joins_letters | joins_digits).to_bitmask()
}

#[inline(always)]
fn is_letter<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    (bytes - b'a').simd_lt(26)
}

#[inline(always)]
fn is_digit<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    (bytes - b'0').simd_lt(10)
}

#[cfg(test)]
mod tests {
    use unicode_segmentation::UnicodeSegmentation;

    use super::*;
    use textral_common::UNIFIED_HAN;

    #[test]
    fn simd_word_boundaries_match_unicode_segmentation() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in (0..200).cycle().take(2000) {
            let mut character = || match random.bool() {
                true => char::from(random.u8(b' '..=b'~').to_ascii_lowercase()),
                false => char::from(b"az09_.':,; "[random.usize(..11)]),
            };
            let text: String = (0..length).map(|_| character()).collect();
            for level in crate::util::list_levels() {
                let [starts, ends] = find_word_boundaries(
                    level,
                    &Padded::new(text.as_bytes()),
                    &[length; 2].map(Padded::zeros),
                );
                let words =
                    starts.into_iter().zip(ends).map(|(start, end)| &text[start as usize..end as usize]);
                let words = words.filter(|word| word.bytes().any(|byte| byte != b'_'));
                assert!(words.eq(text.unicode_words()), "{text:?}");
            }
        }
    }

    #[test]
    fn simd_character_offsets_match_scalar() {
        let characters = ['-', 'é', '\u{4DFF}', '\u{4E00}', '经', '\u{9FFF}', '\u{A000}', '𠮷'];
        let mut random = fastrand::Rng::with_seed(2);
        for length in (0..200).cycle().take(1000) {
            let text: String = (0..length).map(|_| characters[random.usize(..characters.len())]).collect();
            let is_han = |c: char| UNIFIED_HAN.contains(&c);
            let offsets = |test: &dyn Fn(&str, &str) -> bool| {
                let boundaries = (0..=text.len()).filter(|&offset| text.is_char_boundary(offset));
                Vec::from_iter(
                    boundaries
                        .filter(|&offset| test(&text[..offset], &text[offset..]))
                        .map(|offset| offset as u32),
                )
            };
            let (han, other) = (
                offsets(&|before, after| before.ends_with(is_han) || after.starts_with(is_han)),
                offsets(&|_, after| after.starts_with(|c: char| !c.is_ascii() && !is_han(c))),
            );
            let (padded, marks) = (Padded::new(text.as_bytes()), [1, 0].map(|mark| vec![mark; text.len()]));
            for level in crate::util::list_levels() {
                assert_eq!(find_han_characters(level, &padded), han);
                assert_eq!(find_other_characters(level, &padded), other);
                let edges =
                    find_word_boundaries(level, &padded, &marks.each_ref().map(|marks| Padded::new(marks)));
                assert_eq!(edges, [Vec::from_iter(0..text.len() as u32), Vec::new()]);
            }
        }
    }
}
