//! A hash table from keys to `u32` values.
//!
//! A general table's lookup is dominated by cache misses and branch mispredictions. This one supports
//! [`prefetch`](KeyTable::prefetch), and is nearly branchless.

use std::hint::select_unpredictable;

use super::key::{Key, SeededHasher};
use crate::util::prefetch;

const SLOTS_PER_BUCKET: usize = 5;
/// The mean number of keys per bucket. With more, too many overflow into the next bucket.
const MAX_LOAD: usize = 2;
/// The value of an empty slot. No key may have it.
const EMPTY_SLOT: u32 = u32::MAX;

/// One cache line.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Bucket {
    keys: [Key; SLOTS_PER_BUCKET],
    ids: [u32; SLOTS_PER_BUCKET],
    filled: u32,
}

#[derive(Debug, Clone)]
pub struct KeyTable {
    buckets: Vec<Bucket>,
    /// The number of keys that can be inserted before the table grows.
    remaining_capacity: usize,
    hasher: SeededHasher,
}

impl KeyTable {
    pub fn with_capacity(keys: usize) -> Self {
        let empty =
            Bucket { keys: [Key(0); SLOTS_PER_BUCKET], ids: [EMPTY_SLOT; SLOTS_PER_BUCKET], filled: 0 };
        Self {
            buckets: vec![empty; keys / MAX_LOAD + 1],
            remaining_capacity: keys,
            hasher: SeededHasher::random(),
        }
    }

    #[inline(always)]
    fn get_start_bucket(&self, key: Key) -> usize {
        self.hasher.get_slot(key, self.buckets.len())
    }

    /// Prefetches the key's bucket.
    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        prefetch(&self.buckets, self.get_start_bucket(key));
    }

    /// The bucket and slot that hold `key`, or where it would be inserted.
    #[inline(always)]
    fn find_slot(&self, key: Key) -> (usize, usize) {
        let mut bucket_index = self.get_start_bucket(key);
        loop {
            let Bucket { keys, filled, .. } = &self.buckets[bucket_index];
            let slots = (0..SLOTS_PER_BUCKET).rev();
            let slot = slots.fold(*filled as usize, |matched, slot| {
                select_unpredictable(keys[slot] == key, slot, matched)
            });
            if slot < SLOTS_PER_BUCKET {
                return (bucket_index, slot);
            }
            bucket_index = (bucket_index + 1) % self.buckets.len();
        }
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<u32> {
        let (bucket, slot) = self.find_slot(key);
        Some(self.buckets[bucket].ids[slot]).filter(|&id| id != EMPTY_SLOT)
    }

    /// Returns the key's value, after inserting `new` if it had none.
    #[inline(always)]
    pub fn get_or_insert(&mut self, key: Key, new: u32) -> u32 {
        if self.remaining_capacity == 0 {
            self.grow();
        }
        let (bucket, slot) = self.find_slot(key);
        let Bucket { keys, ids, filled } = &mut self.buckets[bucket];
        let is_new = ids[slot] == EMPTY_SLOT;
        let id = select_unpredictable(is_new, new, ids[slot]);
        (keys[slot], ids[slot]) = (key, id);
        *filled += u32::from(is_new);
        self.remaining_capacity -= usize::from(is_new);
        id
    }

    #[cold]
    fn grow(&mut self) {
        // The same hasher preserves the key order, so both tables are accessed sequentially.
        let larger = Self { hasher: self.hasher, ..Self::with_capacity(2 * MAX_LOAD * self.buckets.len()) };
        for Bucket { keys, ids, filled } in std::mem::replace(self, larger).buckets {
            for (key, id) in keys.into_iter().zip(ids).take(filled as usize) {
                self.get_or_insert(key, id);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn table_matches_hash_map_while_growing() {
        let (mut table, mut plain) = (KeyTable::with_capacity(0), HashMap::new());
        let mut random = fastrand::Rng::with_seed(7);
        let keys: Vec<Key> = (0..5000).map(|_| Key(random.u64(..))).chain([Key(0); 3]).collect();
        for new in 0..20_000 {
            let key = keys[random.usize(..keys.len())];
            assert_eq!(table.get(key), plain.get(&key).copied());
            assert_eq!(table.get_or_insert(key, new), *plain.entry(key).or_insert(new));
        }
    }
}
