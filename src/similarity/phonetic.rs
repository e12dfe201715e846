//! Edit distances between the pronunciations of two normalised texts.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use foldhash::HashMap;
use pinyin::ToPinyin;
use textral_core::{Progress, vectorized};

use super::characters::compute_edit_distance;

/// The high bits identify a group of similar syllables, and the low bits a syllable within it.
type Syllable = u32;
const OTHER_INITIAL: Syllable = 0b10000;
const OTHER_FINAL: Syllable = 0b01000;
const TONE: Syllable = 0b00111;
const GROUP_SHIFT: u32 = 5;

/// In tenths.
const SUBSTITUTION_COST: u8 = 10;
const SIMILAR_SOUND_COST: u8 = 3;
const TONE_COST: u8 = 2;
/// The number of rows per strip, which fits in the L1 cache.
const STRIP: usize = 2048;
const LANES: usize = 64;

const SIMILAR_INITIALS: [(&str, &str); 5] = [("zh", "z"), ("ch", "c"), ("sh", "s"), ("l", "n"), ("f", "h")];

/// A Chinese character gives its commonest reading, and any other letter or digit itself.
fn to_syllables(texts: [&str; 2]) -> [Vec<Syllable>; 2] {
    let mut groups = HashMap::default();
    let mut syllable = |character: char| {
        let Some(pronunciation) = character.to_pinyin().map(|pinyin| pinyin.with_tone_num_end()) else {
            return Syllable::from(character) << GROUP_SHIFT;
        };
        let letters = pronunciation.trim_end_matches(|c: char| c.is_ascii_digit());
        let tone = pronunciation[letters.len()..].parse().unwrap_or(0);
        let short = letters.strip_suffix('g').unwrap_or(letters);
        let similar =
            SIMILAR_INITIALS.iter().find_map(|(from, to)| Some(format!("{to}{}", short.strip_prefix(from)?)));
        let marks = OTHER_INITIAL * u32::from(similar.is_some()) + OTHER_FINAL * u32::from(short != letters);
        let unused = Syllable::from(char::MAX) + 1 + groups.len() as Syllable;
        *groups.entry(similar.unwrap_or_else(|| short.to_owned())).or_insert(unused) << GROUP_SHIFT
            | marks
            | tone
    };
    texts.map(|text| text.chars().filter(|c| c.is_alphanumeric()).map(&mut syllable).collect())
}

pub(super) fn compute_pinyin_distance(texts: [&str; 2], progress: &dyn Progress) -> usize {
    let [a, b] = to_syllables(texts).map(|text| Vec::from_iter(text.iter().map(|syllable| syllable & !TONE)));
    compute_edit_distance(&a, &b, progress)
}

pub(super) fn compute_sound_distance(texts: [&str; 2], progress: &dyn Progress) -> f64 {
    let [a, b] = to_syllables(texts);
    vectorized!(compute_weighted_distance(&a, &b, progress)) as f64 / f64::from(SUBSTITUTION_COST)
}

/// A text's low bits, and each byte of its group IDs, as planes with one vector of padding.
fn split_byte_planes(text: impl ExactSizeIterator<Item = Syllable> + Clone) -> [Vec<u8>; 4] {
    let bytes = |syllable: Syllable| {
        (syllable >> GROUP_SHIFT << 8 | syllable & ((1 << GROUP_SHIFT) - 1)).to_le_bytes()
    };
    std::array::from_fn(|plane| {
        text.clone().map(|syllable| bytes(syllable)[plane]).chain([0; LANES]).collect()
    })
}

/// The Wagner–Fischer table, one anti-diagonal of a strip at a time, since those cells are independent. It stores only
/// the differences between neighbours, offset by `SUBSTITUTION_COST`, so a cell takes one byte.
#[inline(always)]
fn compute_weighted_distance<S: Simd>(
    simd: S,
    a: &[Syllable],
    b: &[Syllable],
    progress: &dyn Progress,
) -> usize {
    let (columns, b) = (b.len(), split_byte_planes(b.iter().rev().copied()));
    let mut horizontal_deltas = vec![2 * SUBSTITUTION_COST; columns + LANES];
    let lane_indices = u8x64::load_array(simd, std::array::from_fn(|lane| lane as u8));
    let [zero, substitution, similar, tone] =
        [0, SUBSTITUTION_COST, SIMILAR_SOUND_COST, TONE_COST].map(|cost| u8x64::splat(simd, cost));
    for strip in a.chunks(STRIP).filter(|_| columns > 0) {
        progress.advance(0);
        let (rows, a) = (strip.len(), split_byte_planes(strip.iter().copied()));
        let mut vertical_deltas = vec![2 * SUBSTITUTION_COST; rows + LANES];
        for diagonal in 0..rows + columns - 1 {
            let end = rows.min(diagonal + 1);
            for row in (diagonal.saturating_sub(columns - 1)..end).step_by(LANES) {
                let column = columns - 1 + row - diagonal;
                let marks = load(simd, &a[0], row) ^ load(simd, &b[0], column);
                let groups = (load(simd, &a[1], row) ^ load(simd, &b[1], column))
                    | (load(simd, &a[2], row) ^ load(simd, &b[2], column))
                    | (load(simd, &a[3], row) ^ load(simd, &b[3], column));
                let partial_cost = (marks & OTHER_INITIAL as u8).min(similar)
                    + (marks & OTHER_FINAL as u8).min(similar)
                    + (marks & TONE as u8).simd_eq(zero).select(zero, tone);
                let (left, above) =
                    (load(simd, &vertical_deltas, row), load(simd, &horizontal_deltas, column));
                let corner = groups.simd_eq(zero).select(partial_cost, substitution).min(left).min(above)
                    + 2 * SUBSTITUTION_COST;
                let is_in_range = lane_indices.simd_lt(u8x64::splat(simd, (end - row).min(LANES) as u8));
                is_in_range.select(corner - above, left).store_slice(&mut vertical_deltas[row..row + LANES]);
                is_in_range
                    .select(corner - left, above)
                    .store_slice(&mut horizontal_deltas[column..column + LANES]);
            }
        }
    }
    let substitution = usize::from(SUBSTITUTION_COST);
    horizontal_deltas[..columns].iter().map(|&step| usize::from(step)).sum::<usize>() + a.len() * substitution
        - columns * substitution
}

#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8], index: usize) -> u8x64<S> {
    u8x64::from_slice(simd, &bytes[index..index + LANES])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_cost(a: Syllable, b: Syllable) -> usize {
        let differs = |bits: Syllable, cost: u8| if (a ^ b) & bits == 0 { 0 } else { cost };
        let similar = differs(OTHER_INITIAL, SIMILAR_SOUND_COST) + differs(OTHER_FINAL, SIMILAR_SOUND_COST);
        (similar + differs(TONE, TONE_COST))
            .max(differs(Syllable::MAX << GROUP_SHIFT, SUBSTITUTION_COST))
            .into()
    }

    #[test]
    fn simd_distance_matches_the_scalar_table() {
        let (mut random, substitution) = (fastrand::Rng::with_seed(7), usize::from(SUBSTITUTION_COST));
        for max_lengths in [[150, 150]; 200].into_iter().chain([[3 * STRIP, 300]; 4]) {
            let [a, b] = max_lengths.map(|max_lengths| {
                Vec::from_iter(
                    (0..random.usize(..max_lengths)).map(|_| random.u32(..96) | random.u32(..2) << 24),
                )
            });
            let mut row: Vec<usize> = (0..=b.len()).map(|column| column * substitution).collect();
            for &syllable in &a {
                let above = row.clone();
                row[0] += substitution;
                for index in 0..b.len() {
                    row[index + 1] = (row[index].min(above[index + 1]) + substitution)
                        .min(above[index] + compute_cost(syllable, b[index]));
                }
            }
            for level in textral_core::list_levels() {
                assert_eq!(vectorized!(level, compute_weighted_distance(&a, &b, &())), row[b.len()]);
            }
        }
    }
}
