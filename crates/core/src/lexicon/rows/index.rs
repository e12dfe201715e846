//! A hash table from keys to rows. It is used as it is stored, with no decoding.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use crate::text::{Key, SeededHasher};
use crate::util::prefetch;

const SLOTS_PER_BUCKET: usize = 8;
/// The mean number of keys per bucket. One bucket in twenty is then full, and sends a lookup on to the next.
const MEAN_LOAD: usize = 4;

/// One cache line: the low 32 bits of each key, and then each [`RowId`]. Empty slots are zero, and come last.
type Bucket = [[[u8; 4]; SLOTS_PER_BUCKET]; 2];

/// The index of a row's first block, and in the lowest bit whether its word is a negator.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RowId(u32);

impl RowId {
    /// An empty row, for every unknown key.
    pub(super) const UNKNOWN: Self = Self(0);

    #[inline(always)]
    pub(super) fn new(block_index: usize, is_negator: bool) -> Self {
        Self((block_index as u32) << 1 | u32::from(is_negator))
    }

    #[inline(always)]
    pub(super) fn get_block_index(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline(always)]
    pub(super) fn is_negator(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Maps keys to rows. An unknown key is taken for a known one about once in a billion lookups.
#[derive(Clone)]
pub struct RowIndex {
    /// The buckets, and then the hasher's multiplier.
    bytes: Vec<u8>,
    bucket_count: usize,
    hasher: SeededHasher,
}

impl RowIndex {
    /// The first entry for a key is kept. `seed` must be a hash of the keys, so that nobody can choose colliding ones.
    pub(super) fn new(entries: &[(Key, RowId)], seed: u64) -> Self {
        let (bucket_count, hasher) = (entries.len() / MEAN_LOAD + 1, SeededHasher(seed | 1));
        let mut buckets = vec![Bucket::default(); bucket_count];
        for &(key, row) in entries {
            let (mut bucket_index, check) =
                (hasher.get_slot(key, bucket_count), (key.0 as u32).to_le_bytes());
            loop {
                let [checks, rows] = &mut buckets[bucket_index];
                let slot = (0..SLOTS_PER_BUCKET).find(|&slot| rows[slot] == [0; 4] || checks[slot] == check);
                if let Some(slot) = slot {
                    if rows[slot] == [0; 4] {
                        (checks[slot], rows[slot]) = (check, row.0.to_le_bytes());
                    }
                    break;
                }
                bucket_index = (bucket_index + 1) % bucket_count;
            }
        }
        let bytes = [buckets.as_flattened().as_flattened().as_flattened(), &hasher.0.to_le_bytes()].concat();
        Self { bytes, bucket_count, hasher }
    }

    /// `None` unless some bucket has an empty slot, which ends every search.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let (buckets, multiplier) = bytes.split_last_chunk()?;
        let (bucket_count, hasher) =
            (buckets.len() / size_of::<Bucket>(), SeededHasher(u64::from_le_bytes(*multiplier)));
        let index = Self { bytes, bucket_count, hasher };
        (0..bucket_count)
            .any(|bucket| index.get_bucket(bucket)[1][SLOTS_PER_BUCKET - 1] == [0; 4])
            .then_some(index)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline(always)]
    fn get_bucket(&self, bucket_index: usize) -> [&[[u8; 4]]; 2] {
        let words = self.bytes.as_chunks::<{ size_of::<Bucket>() }>().0[bucket_index].as_chunks().0;
        words.split_at(SLOTS_PER_BUCKET).into()
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, key: Key) {
        prefetch(&self.bytes, size_of::<Bucket>() * self.hasher.get_slot(key, self.bucket_count));
    }
}

/// A bucket is compared without a branch, so that successive lookups overlap.
#[inline(always)]
pub(super) fn find_row<S: Simd>(simd: S, index: &RowIndex, key: Key) -> RowId {
    let mut bucket_index = index.hasher.get_slot(key, index.bucket_count);
    loop {
        let [checks, rows] = index.get_bucket(bucket_index);
        let checks = u32x8::load_array(simd, std::array::from_fn(|slot| u32::from_le_bytes(checks[slot])));
        let matches = checks.simd_eq(key.0 as u32).to_bitmask() as u32;
        // One rarely false condition, which the compiler can't split into two unpredictable ones.
        if u32::from_le_bytes(rows[SLOTS_PER_BUCKET - 1]) & u32::from(matches == 0).wrapping_neg() == 0 {
            let row = u32::from_le_bytes(rows[matches.trailing_zeros() as usize % SLOTS_PER_BUCKET]);
            return RowId(select_unpredictable(matches != 0, row, 0));
        }
        bucket_index = (bucket_index + 1) % index.bucket_count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_index_finds_each_key_and_no_other() {
        let mut random = fastrand::Rng::with_seed(7);
        for key_count in [0, 1, 9, 20_000] {
            let mut entries = Vec::from_iter(
                (1..=key_count).map(|position| (Key(random.u64(..)), RowId::new(position, random.bool()))),
            );
            entries.extend(entries.first().map(|&(key, _)| (key, RowId::new(key_count + 1, false))));
            let index = RowIndex::from_bytes(RowIndex::new(&entries, random.u64(..)).bytes).unwrap();
            let find = |key| crate::vectorized!(find_row(&index, key));
            assert!(entries[..key_count].iter().all(|&(key, row)| find(key) == row));
            assert!((0..20_000).all(|_| find(Key(random.u64(..))) == RowId::UNKNOWN));
        }
        assert!(RowIndex::from_bytes(vec![1; 200]).is_none());
    }
}
