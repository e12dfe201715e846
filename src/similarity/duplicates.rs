//! Near-duplicate texts, by MinHash in bands. Only texts that agree in a band are compared.

use std::cmp::Ordering;

use fearless_simd::Simd;
use rayon::prelude::*;
use textral_core::text::{NormalText, Segmenter};
use textral_core::vectorized;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The approximate score of a text with one word in eleven changed.
pub const DEFAULT_MIN_SCORE: f64 = 0.7;
const LOWEST_MIN_SCORE: f64 = 0.3;
/// The probability of missing a pair whose score equals the minimum.
const MISS_PROBABILITY: f64 = 0.001;
/// Similar forms fill a band's buckets, so a text is compared only with this many neighbours on each side, or more
/// while the total stays under `MAX_COMPARISON_COUNT`.
const MIN_NEIGHBOURS: usize = 32;
const MAX_COMPARISON_COUNT: usize = 1_000_000;

/// Two texts that are nearly the same, and so in one group.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// The index of the earlier text.
    pub first: usize,
    /// The index of the later text.
    pub second: usize,
    /// The Jaccard similarity of their sets of adjacent word pairs.
    pub score: f64,
    /// The number of their group, from 1.
    pub group: usize,
}

/// Why no pairs were listed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DuplicateError {
    /// The minimum is out of range.
    #[error("the minimum score must be from {LOWEST_MIN_SCORE} to 1, not {0}")]
    MinScore(f64),
}

/// The groups of texts that are connected by pairs with at least `min_score`, in group order. A group of `n` texts has
/// the `n − 1` pairs of a spanning tree.
pub fn near_duplicates(
    texts: &[impl AsRef<str> + Sync],
    min_score: f64,
) -> Result<Vec<Pair>, DuplicateError> {
    near_duplicates_from(texts, 0, min_score)
}

/// Like [`near_duplicates`], but skips pairs whose texts both precede `first_new`.
pub fn near_duplicates_from(
    texts: &[impl AsRef<str> + Sync],
    first_new: usize,
    min_score: f64,
) -> Result<Vec<Pair>, DuplicateError> {
    if !(LOWEST_MIN_SCORE..=1.0).contains(&min_score) {
        return Err(DuplicateError::MinScore(min_score));
    }
    let rows = if min_score < 0.6 { 3 } else { 4 };
    let bands = (MISS_PROBABILITY.ln() / (1.0 - min_score.powi(rows)).ln()).ceil().max(1.0) as usize;
    let sets: Vec<Vec<u32>> = texts.par_iter().map(|text| compute_shingles(text.as_ref())).collect();
    let keys: Vec<Vec<u64>> =
        sets.par_iter().map(|set| vectorized!(compute_band_keys(set, bands, rows))).collect();
    let neighbour_count =
        MIN_NEIGHBOURS.max(MAX_COMPARISON_COUNT / texts.len().saturating_sub(first_new).max(1));
    let mut order = Vec::from_iter((0..sets.len()).filter(|&index| !sets[index].is_empty()));
    let (mut groups, mut pairs) = (DisjointSets(Vec::from_iter(0..sets.len())), Vec::new());
    for band in 0..bands {
        // Sorting by the other bands makes similar texts adjacent within a bucket.
        order.par_sort_unstable_by_key(|&index| (&keys[index][band..], &keys[index][..band], index));
        for bucket in order.chunk_by(|&a, &b| keys[a][band] == keys[b][band]) {
            for (bucket_offset, &second) in
                bucket.iter().enumerate().filter(|&(_, &index)| index >= first_new)
            {
                let neighbours = &bucket[bucket_offset.saturating_sub(neighbour_count)
                    ..bucket.len().min(bucket_offset + neighbour_count + 1)];
                for &first in neighbours.iter().filter(|&&first| first < second) {
                    let ends = [groups.find_root(first), groups.find_root(second)];
                    let score =
                        if ends[0] == ends[1] { 0.0 } else { compute_jaccard(&sets[first], &sets[second]) };
                    if score >= min_score {
                        groups.0[ends[0].max(ends[1])] = ends[0].min(ends[1]);
                        pairs.push(Pair { first, second, score, group: 0 });
                    }
                }
            }
        }
    }
    pairs.iter_mut().for_each(|pair| pair.group = groups.find_root(pair.first));
    pairs.sort_unstable_by_key(|pair| (pair.group, pair.second, pair.first));
    for (group, group_id) in pairs.chunk_by_mut(|a, b| a.group == b.group).zip(1..) {
        group.iter_mut().for_each(|pair| pair.group = group_id);
    }
    Ok(pairs)
}

/// A union-find forest: each text points to an earlier one of its group, or to itself.
struct DisjointSets(Vec<usize>);

impl DisjointSets {
    /// The group's first text.
    fn find_root(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }
}

/// The sorted hashes of the text's adjacent word pairs, or of its only word.
fn compute_shingles(text: &str) -> Vec<u32> {
    let (mut shingles, mut previous) = (Vec::new(), None);
    Segmenter::ForwardMaximumMatching.for_each_word(&NormalText::new(text), |word| {
        let before = previous.replace(xxh3_64(word.as_bytes()));
        shingles.extend(before.map(|seed| xxh3_64_with_seed(word.as_bytes(), seed) as u32));
    });
    shingles.extend(previous.filter(|_| shingles.is_empty()).map(|only| only as u32));
    shingles.sort_unstable();
    shingles.dedup();
    shingles.shrink_to_fit();
    shingles
}

/// MinHash: two sets have the same minimum under a random permutation with probability equal to their Jaccard
/// similarity.
#[inline(always)]
fn compute_band_keys<S: Simd>(_: S, set: &[u32], bands: usize, rows: i32) -> Vec<u64> {
    let (mut random, mut keys) = (fastrand::Rng::with_seed(0), vec![0; bands]);
    for key in &mut keys {
        for _ in 0..rows {
            let (mask, factor, mut min_hash) = (random.u32(..), random.u32(..) | 1, u32::MAX);
            for shingle in set {
                min_hash = min_hash.min((shingle ^ mask).wrapping_mul(factor));
            }
            *key = xxh3_64_with_seed(&min_hash.to_le_bytes(), *key);
        }
    }
    keys
}

fn compute_jaccard(a: &[u32], b: &[u32]) -> f64 {
    let (mut in_a, mut in_b, mut shared) = (0, 0, 0);
    while in_a < a.len() && in_b < b.len() {
        let order = a[in_a].cmp(&b[in_b]);
        shared += usize::from(order == Ordering::Equal);
        (in_a, in_b) = (in_a + usize::from(order.is_le()), in_b + usize::from(order.is_ge()));
    }
    shared as f64 / (a.len() + b.len() - shared) as f64
}
