//! Lookups in the built-in embedding table, which is read in place from the executable.

use std::hint::select_unpredictable;

use textral_common::is_han;
use textral_meaning::TABLE;

use crate::text::{Key, describe_emoji};
use crate::util::prefetch;

/// The version of the table, which each library records.
pub const TABLE_VERSION: u32 = textral_meaning::EDITION;
/// The hash table of words comes first, and the vectors follow it.
const SLOT_COUNT: usize = 160_000;
const PROBE_COUNT: usize = 4;
pub(super) const VECTOR_BYTES: usize = 64;
const LENGTH_BITS: u32 = 14;
/// The quantisation step of a stored length.
const LENGTH_STEP: f32 = 1.0 / 65_536.0;
/// The length of the table's longest Chinese word.
const MAX_CHARACTERS: usize = 5;
/// Shorter parts of an unknown English word are mostly unrelated abbreviations.
const MIN_LETTERS: usize = 3;

/// A word of the table: whether it is in a dictionary, its row, and its vector's length.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct WordVector(pub(crate) u32);

#[inline(always)]
fn get_slots() -> &'static [[u8; 8]] {
    &TABLE.as_chunks().0[..SLOT_COUNT]
}

#[inline(always)]
fn get_vectors() -> &'static [[u8; VECTOR_BYTES]] {
    TABLE[8 * SLOT_COUNT..].as_chunks().0
}

#[inline(always)]
fn get_start_slot(key: Key) -> usize {
    (((key.0 >> 32) * SLOT_COUNT as u64) >> 32) as usize
}

#[cold]
fn get_wrapped_slots(first: usize) -> [[u8; 8]; PROBE_COUNT] {
    std::array::from_fn(|step| get_slots()[(first + step) % SLOT_COUNT])
}

impl WordVector {
    pub fn from_word(word: &str) -> Option<Self> {
        Self::from_key(Key::from_term(word))
    }

    /// Prefetches the slot of `key`.
    #[inline(always)]
    pub fn prefetch(key: Key) {
        prefetch(get_slots(), get_start_slot(key));
    }

    /// Also prefetches the word's vector.
    #[inline]
    pub fn from_key(key: Key) -> Option<Self> {
        let mut start_slot = get_start_slot(key);
        loop {
            // The matching slot is unpredictable, so `PROBE_COUNT` slots are read without a branch.
            let probed_slots = get_slots()[start_slot..]
                .first_chunk()
                .copied()
                .unwrap_or_else(|| get_wrapped_slots(start_slot));
            let (mut matched, mut has_gap) = (0, false);
            for slot in probed_slots.map(u64::from_le_bytes).into_iter().rev() {
                matched = select_unpredictable((slot >> 32) as u32 == key.0 as u32, slot, matched);
                has_gap |= slot == 0;
            }
            if matched != 0 {
                let word = Self(matched as u32);
                word.prefetch_vector();
                return Some(word);
            } else if has_gap {
                return None;
            }
            start_slot = (start_slot + PROBE_COUNT) % SLOT_COUNT;
        }
    }

    /// A word of the table, drawn uniformly.
    #[cfg(test)]
    pub fn random(random: &mut fastrand::Rng) -> Self {
        let mut drawn =
            std::iter::repeat_with(|| u64::from_le_bytes(get_slots()[random.usize(..SLOT_COUNT)]));
        Self(drawn.find(|&slot| slot != 0).expect("the random sequence is infinite") as u32)
    }

    /// Prefetches its vector.
    #[inline(always)]
    pub fn prefetch_vector(self) {
        prefetch(get_vectors(), self.get_row_index());
    }

    /// Whether it is an ordinary word, and not the name of a person, a place or a firm.
    pub fn is_common(self) -> bool {
        self.0 >> 31 == 1
    }

    #[inline(always)]
    fn get_row_index(self) -> usize {
        (self.0 << 1 >> (LENGTH_BITS + 1)) as usize
    }

    /// The scale of its components. It is small for a frequent word.
    #[inline(always)]
    pub(super) fn get_length(self) -> f32 {
        (self.0 & ((1 << LENGTH_BITS) - 1)) as f32 * LENGTH_STEP
    }

    #[inline(always)]
    pub(super) fn get_bits(self) -> &'static [u8; VECTOR_BYTES] {
        get_vectors().get(self.get_row_index()).unwrap_or(&[0; VECTOR_BYTES])
    }
}

/// Visits the vector of the word with this `key`, or else those of its substitutes.
#[inline]
pub(crate) fn for_each_vector(word: &str, key: Key, mut visit: impl FnMut(WordVector)) {
    match WordVector::from_key(key) {
        Some(vector) => visit(vector),
        None => for_each_subword(word, visit),
    }
}

/// Visits the substitutes for an out-of-vocabulary word: the longest known pieces of a Chinese word, the words for an
/// emoji, or the parts of an English word, with a suffix stripped if necessary.
fn for_each_subword(word: &str, mut visit: impl FnMut(WordVector)) {
    if !word.starts_with(is_han) {
        if let Some(words) = Some(word).filter(|word| !word.is_ascii()).and_then(describe_emoji) {
            return words.split([' ', '-']).filter_map(WordVector::from_word).for_each(visit);
        }
        let parts = word.split(['.', '_', '\'', '’', ':']).filter(|part| part.len() >= MIN_LETTERS);
        for part in parts {
            let full_part = Some(part).filter(|part| part.len() < word.len());
            let stem =
                ["s", "es", "ed", "d", "ing", "ly"].into_iter().filter_map(|end| part.strip_suffix(end));
            let mut forms = full_part.into_iter().chain(stem.filter(|stem| stem.len() > MIN_LETTERS));
            forms.find_map(WordVector::from_word).into_iter().for_each(&mut visit);
        }
        return;
    }
    let mut remaining = word;
    while let Some(first) = remaining.chars().next() {
        let start = &remaining[..remaining
            .char_indices()
            .nth(MAX_CHARACTERS)
            .map_or(remaining.len(), |(start_slot, _)| start_slot)];
        let mut ends = start
            .char_indices()
            .rev()
            .map(|(start_slot, c)| start_slot + c.len_utf8())
            .filter(|&end| end < word.len());
        let longest = ends.find_map(|end| Some((end, WordVector::from_word(&remaining[..end])?)));
        longest.into_iter().for_each(|(_, subword)| visit(subword));
        remaining = &remaining[longest.map_or(first.len_utf8(), |(end, _)| end)..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::embedding::{dot, normalize_vector, sum_words};

    #[test]
    fn synonyms_have_similar_embeddings_across_languages() {
        let vector =
            |word| normalize_vector(sum_words([(WordVector::from_word(word).expect(word), 1.0)].into_iter()));
        let subjects =
            [["football", "soccer", "足球"], ["doctor", "physician", "医生"], ["loan", "mortgage", "贷款"]];
        for (start_slot, word) in subjects.as_flattened().iter().enumerate() {
            for (other_index, other) in subjects.as_flattened().iter().enumerate() {
                let cosine = dot(&vector(word), &vector(other));
                assert_eq!(cosine > 0.3, start_slot / 3 == other_index / 3, "{word} and {other}: {cosine}");
            }
        }
    }

    #[test]
    fn names_are_not_common_words_and_unknown_words_have_subwords() {
        let is_common = |word| WordVector::from_word(word).map(WordVector::is_common);
        assert_eq!(
            ["invoice", "发票", "johnson", "王", "qzxv"].map(is_common),
            [true, true, false, false].map(Some).into_iter().chain([None]).collect::<Vec<_>>()[..]
        );
        for (word, expected) in
            [("足球贷款", &["足球", "贷款"][..]), ("doctor's", &["doctor"]), ("qzxv", &[])]
        {
            let mut subwords = Vec::new();
            for_each_subword(word, |subword| subwords.push(Some(subword)));
            assert_eq!(
                subwords,
                Vec::from_iter(expected.iter().map(|subword| WordVector::from_word(subword)))
            );
        }
    }

    /// Stored libraries depend on it. A changed table needs a new `EDITION`.
    #[test]
    fn released_table_has_not_changed() {
        assert_eq!((TABLE_VERSION, xxhash_rust::xxh3::xxh3_64(TABLE)), (1, 6720798430940359005));
    }
}
