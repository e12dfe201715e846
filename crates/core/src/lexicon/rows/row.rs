//! One row: what a token adds to a text's sums. `docs/library-format.md` gives its bytes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use crate::embedding::WordVector;
use crate::signal::{Amplitudes, BANDS};

/// A row is whole blocks of half a cache line.
pub(super) const BLOCK_BYTES: usize = 32;
const HEADER_BYTES: usize = 12;
/// Up to this many classes, a dense row is one block.
const MAX_ALWAYS_DENSE_COUNT: usize = BLOCK_BYTES - HEADER_BYTES;
/// A sparse entry takes as long to add as this many classes of a dense row.
const SPARSE_ENTRY_COST: usize = 6;
/// A class and its weight.
const ENTRY_BYTES: usize = 3;

/// The lowest two bits of the flags are the band, and the highest ten the number of sparse entries.
const ENTRY_COUNT_SHIFT: u32 = 6;
const DENSE: usize = (u16::MAX >> ENTRY_COUNT_SHIFT) as usize;
/// The row is a word, or a part of one.
pub(super) const IS_WITHIN_WORD: u16 = 1 << 2;
/// The row is a word that counts towards a text's length, unlike a stop word.
pub(super) const IS_COUNTED: u16 = 1 << 3;
pub(super) const IS_CHINESE: u16 = 1 << 4;
/// Further vectors follow the weights, up to a zero.
const HAS_MORE_VECTORS: u16 = 1 << 5;

/// A row before it is quantised.
#[derive(Default)]
pub(super) struct RowValues {
    /// Each class's weight times the term's scale, in the order of the classes.
    pub weights: Vec<(u16, f32)>,
    /// The sums of the squared scales and of the squared IDFs of its terms.
    pub squares: f32,
    pub mass: f32,
    pub band: u8,
    pub flags: u16,
    pub vectors: Vec<WordVector>,
}

impl RowValues {
    pub fn write(&self, class_count: usize, bytes: &mut Vec<u8>) {
        // The upper half of an `f32`, rounded.
        let encode_bfloat16 = |value: f32| (value.to_bits().saturating_add(1 << 15) >> 16) as u16;
        let max_weight =
            self.weights.iter().map(|(_, weight)| weight.abs()).fold(f32::MIN_POSITIVE, f32::max);
        let step = encode_bfloat16(max_weight / f32::from(i8::MAX));
        let quantize = |&(class, weight): &(u16, f32)| {
            (class, (weight / decode_bfloat16(step) + 0.5_f32.copysign(weight)) as i8 as u8)
        };
        let entries = self.weights.iter().map(quantize).filter(|&(_, weight)| weight != 0);
        let entry_count = entries.clone().count();
        let is_dense =
            class_count <= MAX_ALWAYS_DENSE_COUNT + SPARSE_ENTRY_COST * entry_count || entry_count >= DENSE;
        let entry_count = if is_dense { DENSE } else { entry_count };
        let flags = self.flags
            | u16::from(self.band)
            | if self.vectors.len() > 1 { HAS_MORE_VECTORS } else { 0 }
            | (entry_count as u16) << ENTRY_COUNT_SHIFT;
        bytes.extend(
            [step, encode_bfloat16(self.squares), encode_bfloat16(self.mass), flags]
                .map(u16::to_le_bytes)
                .as_flattened(),
        );
        bytes.extend(self.vectors.first().map_or(0, |vector| vector.0).to_le_bytes());
        if is_dense {
            let start = bytes.len();
            bytes.resize(start + class_count, 0);
            entries.for_each(|(class, weight)| bytes[start + usize::from(class)] = weight);
        } else {
            bytes.extend(entries.flat_map(|(class, weight)| [class as u8, (class >> 8) as u8, weight]));
        }
        if let [_, more @ ..] = &self.vectors[..]
            && !more.is_empty()
        {
            bytes.extend(more.iter().map(|vector| vector.0).chain([0]).flat_map(u32::to_le_bytes));
        }
        bytes.resize(bytes.len().next_multiple_of(BLOCK_BYTES), 0);
    }
}

#[inline(always)]
fn decode_bfloat16(upper_half: u16) -> f32 {
    f32::from_bits(u32::from(upper_half) << 16)
}

type Block = [u8; BLOCK_BYTES];

/// A stored row. No bytes can make its methods panic, so a table needs no validation.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    header: &'a Block,
    /// Its blocks, and all after them.
    blocks: &'a [Block],
    class_count: usize,
}

impl<'a> Row<'a> {
    /// The row that starts with the block at `block_index`.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], block_index: usize, class_count: usize) -> Self {
        let blocks = bytes.as_chunks().0.get(block_index..).unwrap_or_default();
        Self { header: blocks.first().unwrap_or(&[0; BLOCK_BYTES]), blocks, class_count }
    }

    /// The bytes from `offset` after the header on.
    #[inline(always)]
    fn get_body(self, offset: usize) -> &'a [u8] {
        self.blocks.as_flattened().get(HEADER_BYTES + offset..).unwrap_or_default()
    }

    #[inline(always)]
    fn get_field(self, index: usize) -> u16 {
        u16::from_le_bytes(self.header.as_chunks().0[index])
    }

    /// The value of one unit of its quantised weights.
    #[inline(always)]
    fn get_step(self) -> f32 {
        decode_bfloat16(self.get_field(0))
    }

    #[inline(always)]
    pub fn get_squares(self) -> f32 {
        decode_bfloat16(self.get_field(1))
    }

    #[inline(always)]
    pub fn get_mass(self) -> f32 {
        decode_bfloat16(self.get_field(2))
    }

    #[inline(always)]
    pub fn get_flags(self) -> u16 {
        self.get_field(3)
    }

    /// It is zero if the row has none.
    #[inline(always)]
    pub fn get_first_vector(self) -> WordVector {
        WordVector(u32::from_le_bytes(self.header.as_chunks().0[2]))
    }

    /// `None` for a dense row.
    #[inline(always)]
    fn count_entries(self) -> Option<usize> {
        Some(usize::from(self.get_flags() >> ENTRY_COUNT_SHIFT)).filter(|&count| count != DENSE)
    }

    #[inline(always)]
    fn iter_entries(self, count: usize) -> impl Iterator<Item = (usize, f32)> {
        let entries = self.get_body(0).as_chunks().0.iter().take(count);
        entries.map(|&[low, high, weight]| (u16::from_le_bytes([low, high]).into(), f32::from(weight as i8)))
    }

    fn count_weight_bytes(self) -> usize {
        self.count_entries().map_or(self.class_count, |count| ENTRY_BYTES * count)
    }

    /// Visits the vectors after the first.
    #[inline(always)]
    pub fn for_each_further_vector(self, visit: impl FnMut(WordVector)) {
        if self.get_flags() & HAS_MORE_VECTORS != 0 {
            let vectors = self
                .get_body(self.count_weight_bytes())
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(u32::from_le_bytes);
            vectors.take_while(|&bits| bits != 0).map(WordVector).for_each(visit);
        }
    }

    #[inline(always)]
    pub fn get_weight(self, class: usize) -> f32 {
        let weight = match self.count_entries() {
            Some(count) => self.iter_entries(count).find(|entry| entry.0 == class).map(|entry| entry.1),
            None => self
                .get_body(class)
                .first()
                .filter(|_| class < self.class_count)
                .map(|&weight| f32::from(weight as i8)),
        };
        self.get_step() * weight.unwrap_or(0.0)
    }
}

/// Rows are summed in groups of this size.
const GROUP_SIZE: usize = 64;

/// For each class and band, adds the weights of some rows of `table` times their values.
///
/// Dense rows are first listed by band, so that a band's sums stay in registers.
#[inline(always)]
pub(super) fn add_rows<'a, S: Simd>(
    simd: S,
    table: &[u8],
    mut rows: impl Iterator<Item = (Row<'a>, f32)>,
    amplitudes: &mut [Amplitudes],
) {
    // Each row's distance from the end of `table`, in blocks, and its factor.
    let mut lists = [[(0_u32, 0.0); GROUP_SIZE]; BANDS];
    let table: &[Block] = table.as_chunks().0;
    let block_count = (HEADER_BYTES + amplitudes.len()).div_ceil(BLOCK_BYTES);
    loop {
        // Each byte is the length of a band's list.
        let (mut lengths, mut row_count) = (0_u32, 0);
        for (row, value) in rows.by_ref().take(GROUP_SIZE) {
            let (factor, band) = (value * row.get_step(), usize::from(row.get_flags()) % BANDS);
            row_count += 1;
            if let Some(count) = row.count_entries() {
                for (class, weight) in row.iter_entries(count) {
                    amplitudes.get_mut(class).into_iter().for_each(|bands| bands[band] += factor * weight);
                }
            } else {
                lists[band][(lengths >> (8 * band)) as usize % GROUP_SIZE] =
                    (row.blocks.len() as u32, factor);
                lengths += 1 << (8 * band);
            }
        }
        for (band, length) in lengths.to_le_bytes().into_iter().enumerate() {
            for block_index in 0..if length > 0 { block_count } else { 0 } {
                // Byte `4 · lane + shift` of each block is added to that lane of `sums[shift]`.
                let mut sums = [f32x8::splat(simd, 0.0); 4];
                for &(distance, factor) in &lists[band][..length.into()] {
                    let words = table
                        .get(table.len() - distance as usize + block_index)
                        .unwrap_or(&[0; BLOCK_BYTES])
                        .as_chunks()
                        .0;
                    let words =
                        i32x8::load_array(simd, std::array::from_fn(|lane| i32::from_le_bytes(words[lane])));
                    for (shift, sum) in (0..).zip(&mut sums) {
                        *sum = (words << (24 - 8 * shift) >> 24).to_float::<f32x8<S>>().mul_add(factor, *sum);
                    }
                }
                let ((first, second), (third, fourth)) =
                    (sums[0].interleave(sums[2]), sums[1].interleave(sums[3]));
                let ((a, b), (c, d)) = (first.interleave(third), second.interleave(fourth));
                let block_sums = [a.to_array(), b.to_array(), c.to_array(), d.to_array()];
                let (header_bytes, first_class) = match block_index {
                    0 => (HEADER_BYTES, 0),
                    _ => (0, BLOCK_BYTES * block_index - HEADER_BYTES),
                };
                for (bands, sum) in
                    amplitudes[first_class..].iter_mut().zip(&block_sums.as_flattened()[header_bytes..])
                {
                    bands[band] += sum;
                }
            }
        }
        if row_count < GROUP_SIZE {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vectorized;

    #[test]
    fn dense_and_sparse_rows_keep_their_values_within_one_step() {
        let mut random = fastrand::Rng::with_seed(2);
        for class_count in [1, 2, 20, 21, 77, 300, 10_001].repeat(20) {
            let density = random.f32().powi(3);
            let weights = (0..class_count as u16).map(|class| (class, random.f32() - 0.6, random.f32()));
            let weights =
                weights.filter_map(|(class, weight, draw)| (draw < density).then_some((class, weight)));
            let values = RowValues {
                weights: weights.collect(),
                band: random.u8(..BANDS as u8),
                vectors: (0..random.usize(..4)).map(|_| WordVector::random(&mut random)).collect(),
                ..RowValues::default()
            };
            let mut bytes = Vec::new();
            values.write(class_count, &mut bytes);
            bytes.extend([0x55; BLOCK_BYTES]);
            let row = Row::new(&bytes, 0, class_count);
            let mut vectors = Vec::from_iter(Some(row.get_first_vector()).filter(|vector| vector.0 != 0));
            row.for_each_further_vector(|vector| vectors.push(vector));
            assert_eq!(vectors, values.vectors);

            let mut expected = vec![0.0; class_count];
            values.weights.iter().for_each(|&(class, weight)| expected[usize::from(class)] = weight);
            for level in crate::util::list_levels() {
                let mut sums = vec![[1.0; BANDS]; class_count];
                vectorized!(level, add_rows(&bytes, std::iter::repeat_n((row, 0.02), 150), &mut sums));
                for class in (0..class_count).step_by(1 + class_count / 300) {
                    assert!((row.get_weight(class) - expected[class]).abs() <= 0.6 / 127.0);
                    assert!(
                        (sums[class][usize::from(values.band)] - 1.0 - 3.0 * row.get_weight(class)).abs()
                            < 1e-4
                    );
                }
            }
        }
    }
}
