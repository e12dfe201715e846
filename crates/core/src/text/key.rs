//! A term's 64-bit hash. The keys of stems and pairs are computed without building their strings.

use std::hash::BuildHasher;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

/// A 64-bit hash of a term, which the row index stores in part, so a change needs a new format version.
/// Colliding terms count as one. That occurs in about one of 40,000
/// corpora of thirty million terms.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

/// Digits of π.
const SEEDS: [u64; 4] =
    [0x243F_6A88_85A3_08D3, 0x1319_8A2E_0370_7344, 0xA409_3822_299F_31D0, 0x082E_FA98_EC4E_6C89];

impl Key {
    pub fn from_term(term: &str) -> Self {
        Self::from_span(term, 0..term.len())
    }

    /// The key of `text[term]`. It is faster than `from_term` when 16 bytes can be loaded from the term's start.
    #[inline]
    pub fn from_span(text: &str, term: Range<usize>) -> Self {
        let start = ShortTerm::from_span(text, term.clone());
        match start.find_space() {
            None if term.len() <= ShortTerm::BYTES => start.to_key(),
            Some(offset) => {
                let suffix = term.start + offset + 1..term.end;
                let next = ShortTerm::from_span(text, suffix.clone());
                match suffix.len() <= ShortTerm::BYTES && !next.has_space() {
                    true => start.truncate(offset).to_key().combine(next.to_key()),
                    false => Self::from_long_term(&text[term]),
                }
            }
            None => Self::from_long_term(&text[term]),
        }
    }

    /// The key of `word` with `range` replaced by `bytes`. Both the word and the result must have no space, and fit a
    /// `ShortTerm`.
    #[inline(always)]
    pub(crate) fn from_splice(word: ShortTerm, range: Range<usize>, bytes: &[u8]) -> Self {
        let suffix = word.0.unbounded_shr(8 * range.end as u32);
        let suffix = bytes.iter().rev().fold(suffix, |term, &byte| term << 8 | u128::from(byte));
        word.truncate(range.start).with(range.start, ShortTerm(suffix)).to_key()
    }

    fn from_long_term(term: &str) -> Self {
        let word = |word: &str| match word.len() <= ShortTerm::BYTES {
            true => ShortTerm::from_span(word, 0..word.len()).to_key(),
            false => Self(xxh3_64(word.as_bytes())),
        };
        term.rsplit(' ').map(word).reduce(|suffix, first| first.combine(suffix)).unwrap_or_default()
    }

    /// The key of `"{self} {rest}"`, where `self` is the key of a single word.
    #[inline]
    pub(super) fn combine(self, suffix: Self) -> Self {
        Self(fold_multiply(self.0 ^ SEEDS[2], suffix.0 ^ SEEDS[3]))
    }
}

/// Maps keys to table slots. The multiplier is odd and unpredictable, which prevents hash flooding.
#[derive(Debug, Clone, Copy)]
pub struct SeededHasher(pub u64);

impl SeededHasher {
    pub fn random() -> Self {
        Self(foldhash::fast::RandomState::default().hash_one(0_u8) | 1)
    }

    #[inline(always)]
    pub fn get_slot(self, key: Key, slot_count: usize) -> usize {
        ((u128::from(key.0.wrapping_mul(self.0)) * slot_count as u128) >> 64) as usize
    }
}

#[inline]
fn fold_multiply(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// Up to 16 bytes of normalised text, which has no zero byte, padded with zeros.
#[derive(Clone, Copy)]
pub(crate) struct ShortTerm(u128);

const EACH_BYTE: u128 = u128::MAX / 0xFF;
const HIGH_BITS: u128 = 0x80 * EACH_BYTE;

/// `MASKS[n]` has all bits of the low `n` bytes set.
const MASKS: [u128; 17] = {
    let (mut masks, mut length) = ([0; 17], 1);
    while length < masks.len() {
        masks[length] = masks[length - 1] << 8 | 0xFF;
        length += 1;
    }
    masks
};

impl ShortTerm {
    pub const BYTES: usize = 16;

    #[inline(always)]
    pub fn from_span(text: &str, span: Range<usize>) -> Self {
        let suffix = &text.as_bytes()[span.start..];
        let bytes = suffix.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; Self::BYTES];
            padded[..suffix.len()].copy_from_slice(suffix);
            padded
        });
        Self(u128::from_le_bytes(bytes)).truncate(span.len())
    }

    #[inline(always)]
    pub fn truncate(self, bytes: usize) -> Self {
        Self(self.0 & MASKS[bytes.min(Self::BYTES)])
    }

    /// `mark` must be ASCII.
    #[inline(always)]
    pub fn from_mark(mark: char) -> Self {
        Self(mark.into())
    }

    /// Appends `rest` after the first `length` bytes.
    #[inline(always)]
    pub fn with(self, length: usize, suffix: Self) -> Self {
        Self(self.0 | suffix.0 << (8 * length))
    }

    /// Prepends the ASCII character `mark`.
    #[inline(always)]
    pub fn prepend(self, mark: char) -> Self {
        Self(self.0 << 8 | u128::from(mark))
    }

    /// Whether the first `length` bytes are all in `a..=z`.
    #[inline]
    pub fn is_lower_case(self, length: usize) -> bool {
        let mask_at_least = |byte: u8| (self.0 & !HIGH_BITS) + u128::from(0x80 - byte) * EACH_BYTE;
        mask_at_least(b'a') & !mask_at_least(b'z' + 1) & !self.0 & HIGH_BITS == MASKS[length] & HIGH_BITS
    }

    #[inline(always)]
    pub fn has_space(self) -> bool {
        self.find_space().is_some()
    }

    /// The offset of the first space.
    #[inline(always)]
    fn find_space(self) -> Option<usize> {
        let differences = self.0 ^ (u128::from(b' ') * EACH_BYTE);
        let zeros = differences.wrapping_sub(EACH_BYTE) & !differences & HIGH_BITS;
        (zeros != 0).then(|| zeros.trailing_zeros() as usize / 8)
    }

    /// The key of a term with no space.
    #[inline]
    pub fn to_key(self) -> Key {
        Key(fold_multiply(self.0 as u64 ^ SEEDS[0], (self.0 >> 64) as u64 ^ SEEDS[1]))
    }
}
