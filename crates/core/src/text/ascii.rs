//! The normal form of ASCII text, 64 bytes at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, mask8x64, u8x64};

use crate::vectorized;

const WINDOW: usize = 64;

/// Appends `text` in lower case, with each run of whitespace or control bytes collapsed to one space.
pub(super) fn fold(level: Level, text: &str, folded: &mut String) {
    #[inline(always)]
    fn fold_windows<S: Simd>(
        simd: S,
        text: &[u8],
        buffer: &mut [u8],
        is_after_whitespace: &mut bool,
    ) -> usize {
        let mut length = 0;
        for chunk in text.chunks(WINDOW) {
            let mut window = chunk.first_chunk().copied().unwrap_or_else(|| {
                let mut padded = [b'x'; WINDOW];
                padded[..chunk.len()].copy_from_slice(chunk);
                padded
            });
            let dropped = fold_window(simd, &mut window, is_after_whitespace);
            buffer[length..][..WINDOW].copy_from_slice(&window);
            length += chunk.len() - dropped;
        }
        length
    }
    let (mut buffer, mut is_after_whitespace) = ([0; 8 * WINDOW], false);
    for chunk in text.as_bytes().chunks(buffer.len()) {
        let length = vectorized!(level, fold_windows(chunk, &mut buffer, &mut is_after_whitespace));
        folded.push_str(simdutf8::basic::from_utf8(&buffer[..length]).expect("it is ASCII"));
    }
}

/// Returns the number of bytes removed.
#[inline(always)]
fn fold_window<S: Simd>(simd: S, window: &mut [u8; WINDOW], is_after_whitespace: &mut bool) -> usize {
    let bytes = u8x64::load_array_ref(simd, window);
    let is_gap = (bytes - b'!').simd_gt(b'~' - b'!');
    let lower = (bytes - b'A').simd_lt(26).select(bytes + (b'a' - b'A'), bytes);
    let (folded, gaps) = (is_gap.select(u8x64::splat(simd, b' '), lower), is_gap.to_bitmask());
    let repeats = gaps & (gaps << 1 | u64::from(*is_after_whitespace));
    *is_after_whitespace = gaps >> (WINDOW - 1) != 0;
    if repeats == 0 { folded } else { folded.compress(mask8x64::from_bitmask(simd, !repeats)) }
        .store_array(window);
    repeats.count_ones() as usize
}

#[cfg(test)]
mod tests {
    #[test]
    fn simd_folding_matches_scalar() {
        let mut random = fastrand::Rng::with_seed(8);
        for length in 0..1200 {
            let text: String = (0..length).map(|_| char::from(random.u8(..128) >> random.u8(..2))).collect();
            let mut plain: Vec<char> = text
                .chars()
                .map(|c| if c.is_ascii_graphic() { c.to_ascii_lowercase() } else { ' ' })
                .collect();
            plain.dedup_by(|a, b| (*a, *b) == (' ', ' '));
            for level in crate::util::list_levels() {
                let mut folded = String::new();
                super::fold(level, &text, &mut folded);
                assert_eq!(folded, String::from_iter(&plain));
            }
        }
    }
}
