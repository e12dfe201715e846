//! Counts the occurrences of keys in one text.

use crate::text::{Key, SeededHasher};

/// Hash table slots per key. At this load the first probe almost always suffices.
const SLOTS_PER_ITEM: usize = 4;
const EMPTY_SLOT: u32 = u32::MAX;

/// The occurrences of one key.
#[derive(Clone, Copy, Default)]
pub struct Occurrences<T> {
    pub key: Key,
    pub times: u32,
    /// The word position of the first occurrence.
    pub first: u32,
    /// The caller's data for the first occurrence.
    pub value: T,
}

impl<T> Occurrences<T> {
    #[inline(always)]
    pub fn new(key: Key, times: u32, first: usize, value: T) -> Self {
        Self { key, times, first: first as u32, value }
    }
}

pub(super) struct Counter<T> {
    /// One for each key, in insertion order.
    pub items: Vec<Occurrences<T>>,
    slots: Vec<u32>,
    hasher: SeededHasher,
}

impl<T: Copy + Default> Counter<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), slots: Vec::new(), hasher: SeededHasher::random() }
    }

    /// Reserves slots for `key_count` more keys.
    fn reserve(&mut self, key_count: usize) {
        let required_slot_count = SLOTS_PER_ITEM * (self.items.len() + key_count);
        if self.slots.len() < required_slot_count {
            self.slots = vec![EMPTY_SLOT; required_slot_count.max(2 * self.slots.len())];
            for (item_index, item) in (0..).zip(&self.items) {
                let slot = find(&self.slots, self.hasher, |item_index| item_index == EMPTY_SLOT, item.key);
                self.slots[slot] = item_index;
            }
        }
    }

    /// Adds the occurrences, and visits each one's index in the input and in `items`.
    #[inline(never)]
    pub fn add(&mut self, uses: &[Occurrences<T>], mut visit: impl FnMut(usize, u32)) {
        let mut count = self.items.len();
        self.reserve(uses.len());
        self.items.resize(count + uses.len(), Occurrences::default());
        let (items, slots, hasher) = (self.items.as_mut_slice(), self.slots.as_mut_slice(), self.hasher);
        for (index, &new) in uses.iter().enumerate() {
            // Branchless insert: each key is written, and `count` advances only if it is new.
            items[count] = Occurrences { times: 0, ..new };
            let slot = find(
                slots,
                hasher,
                |item_index| items[count.min(item_index as usize)].key == new.key,
                new.key,
            );
            let item_index = count.min(slots[slot] as usize);
            let item = &mut items[item_index];
            (item.times, item.first) = (item.times + new.times, item.first.min(new.first));
            slots[slot] = item_index as u32;
            count += usize::from(item_index == count);
            visit(index, item_index as u32);
        }
        self.items.truncate(count);
    }
}

/// The first slot in the probe sequence of `key` whose item index passes `is_match`.
#[inline(always)]
fn find(slots: &[u32], hasher: SeededHasher, fits: impl Fn(u32) -> bool, key: Key) -> usize {
    let mut slot = hasher.get_slot(key, slots.len());
    while !fits(slots[slot]) {
        slot = slot.checked_sub(1).unwrap_or(slots.len() - 1);
    }
    slot
}
