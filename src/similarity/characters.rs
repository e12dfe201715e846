//! Measures of two texts' characters, in linear memory. The shorter text comes first.

use std::cmp::Reverse;

use foldhash::HashMap;
use general_sam::{BTreeTransTable, GeneralSam, SAM_ROOT_NODE_ID};
use memchr::memmem;
use textral_core::Progress;

/// The number of 64-bit words that one pass updates, for instruction-level parallelism.
const STRIP_WORD_COUNT: usize = 4;

/// Both texts as indices into their common alphabet, and that alphabet.
fn encode_alphabet<T: Copy + Ord>(a: &[T], b: &[T]) -> ([Vec<usize>; 2], Vec<T>) {
    let mut alphabet = [a, b].concat();
    alphabet.sort_unstable();
    alphabet.dedup();
    ([a, b].map(|text| text.iter().map(|c| alphabet.partition_point(|other| other < c)).collect()), alphabet)
}

/// Myers's bit vectors, a strip of `b` at a time. rapidfuzz looks each Chinese character up in a
/// hash table for each word of bits, which takes several times as long, and can't be interrupted.
pub(super) fn compute_edit_distance<T: Copy + Ord>(a: &[T], b: &[T], progress: &dyn Progress) -> usize {
    let ([a, b], alphabet) = encode_alphabet(a, b);
    // For each letter of `a`, the sign of the horizontal difference along the last row so far.
    let (mut masks, mut steps) = (vec![[0_u64; STRIP_WORD_COUNT]; alphabet.len()], vec![[1_u8, 0]; a.len()]);
    let mut distance = a.len() as isize;
    for strip in b.chunks(64 * STRIP_WORD_COUNT) {
        progress.advance(0);
        strip.iter().enumerate().for_each(|(index, &letter)| masks[letter][index / 64] |= 1 << (index % 64));
        let (mut positive_deltas, mut negative_deltas) =
            ([u64::MAX; STRIP_WORD_COUNT], [0; STRIP_WORD_COUNT]);
        for (&letter, step) in a.iter().zip(&mut steps) {
            let [mut positive_carry, mut negative_carry] = step.map(u64::from);
            for word in 0..STRIP_WORD_COUNT {
                let (vertical, equal) =
                    (masks[letter][word] | negative_deltas[word], masks[letter][word] | negative_carry);
                let horizontal = ((equal & positive_deltas[word]).wrapping_add(positive_deltas[word])
                    ^ positive_deltas[word])
                    | equal;
                let (horizontal_positive, horizontal_negative) = (
                    negative_deltas[word] | !(horizontal | positive_deltas[word]),
                    positive_deltas[word] & horizontal,
                );
                let (shifted_positive, shifted_negative) =
                    (horizontal_positive << 1 | positive_carry, horizontal_negative << 1 | negative_carry);
                (positive_deltas[word], negative_deltas[word]) =
                    (shifted_negative | !(vertical | shifted_positive), shifted_positive & vertical);
                (positive_carry, negative_carry) = (horizontal_positive >> 63, horizontal_negative >> 63);
            }
            *step = [positive_carry as u8, negative_carry as u8];
        }
        for (index, &letter) in strip.iter().enumerate() {
            let bit = |bits: [u64; STRIP_WORD_COUNT]| (bits[index / 64] >> (index % 64) & 1) as isize;
            (distance, masks[letter]) =
                (distance + bit(positive_deltas) - bit(negative_deltas), [0; STRIP_WORD_COUNT]);
        }
    }
    distance as usize
}

pub(super) fn compute_subsequence_length([a, b]: &[Vec<char>; 2], progress: &dyn Progress) -> usize {
    let ([a, b], alphabet) = encode_alphabet(a, b);
    compute_prefix_lengths(&a, &b, &mut vec![[0; STRIP_WORD_COUNT]; alphabet.len()], progress)[b.len()]
        as usize
}

/// Walks the longer text through the shorter one's suffix automaton.
pub(super) fn find_common_substring([shorter, longer]: &[Vec<char>; 2]) -> String {
    let automaton = GeneralSam::<BTreeTransTable<char>>::from_chars(String::from_iter(shorter));
    let node = |state| automaton.get_node(state).expect("states come from the automaton");
    let (mut state, mut length, mut best) = (SAM_ROOT_NODE_ID, 0, 0..0);
    for (end, character) in (1..).zip(longer) {
        while state != SAM_ROOT_NODE_ID && !node(state).get_trans().contains_key(character) {
            state = node(state).get_suffix_parent_id();
            length = node(state).max_suffix_len();
        }
        if let Some(&next) = node(state).get_trans().get(character) {
            (state, length) = (next, length + 1);
        }
        if length > best.len() {
            best = end - length..end;
        }
    }
    longer[best].iter().collect()
}

/// Hirschberg's algorithm. The crates that return the subsequence itself need quadratic memory, or minutes.
pub(super) fn find_common_subsequence([a, b]: &[Vec<char>; 2], progress: &dyn Progress) -> String {
    let ([a, b], alphabet) = encode_alphabet(a, b);
    let (mut masks, mut common, mut parts) =
        (vec![[0; STRIP_WORD_COUNT]; alphabet.len()], String::new(), vec![(&a[..], &b[..])]);
    while let Some((a, b)) = parts.pop() {
        if a.len() <= 1 || b.is_empty() {
            common.extend(a.iter().filter(|letter| b.contains(letter)).map(|&letter| alphabet[letter]));
            continue;
        }
        let (front, back) = a.split_at(a.len() / 2);
        let reversed = |text: &[usize]| Vec::from_iter(text.iter().rev().copied());
        let before = compute_prefix_lengths(front, b, &mut masks, progress);
        let after = compute_prefix_lengths(&reversed(back), &reversed(b), &mut masks, progress);
        let split_index = (0..=b.len())
            .max_by_key(|&split_index| before[split_index] + after[b.len() - split_index])
            .unwrap_or(0);
        parts.extend([(back, &b[split_index..]), (front, &b[..split_index])]);
    }
    common
}

/// The common subsequence's length between `a` and each prefix of `b`, by Hyyrö's bit vectors, a
/// strip of `b` at a time. `masks` has zeros for each letter, before and after.
fn compute_prefix_lengths(
    a: &[usize],
    b: &[usize],
    masks: &mut [[u64; STRIP_WORD_COUNT]],
    progress: &dyn Progress,
) -> Vec<u32> {
    let (mut lengths, mut carries) = (vec![0], vec![false; a.len()]);
    for strip in b.chunks(64 * STRIP_WORD_COUNT) {
        progress.advance(0);
        strip.iter().enumerate().for_each(|(index, &letter)| masks[letter][index / 64] |= 1 << (index % 64));
        let mut unmatched = [u64::MAX; STRIP_WORD_COUNT];
        for (&letter, carry) in a.iter().zip(&mut carries) {
            for (unmatched, &mask) in unmatched.iter_mut().zip(&masks[letter]) {
                let sum;
                (sum, *carry) = unmatched.carrying_add(*unmatched & mask, *carry);
                *unmatched = sum | (*unmatched & !mask);
            }
        }
        for (index, &letter) in strip.iter().enumerate() {
            masks[letter] = [0; STRIP_WORD_COUNT];
            lengths.push(lengths[lengths.len() - 1] + (!unmatched[index / 64] >> (index % 64) & 1) as u32);
        }
    }
    lengths
}

/// Only letters and digits count. Each fragment consumes one occurrence, longest first.
pub(super) fn compute_mismatch(texts: [&str; 2]) -> f64 {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
    let mut texts = texts.map(|text| (letters(text), text.replace(' ', "")));
    texts.sort();
    let [(shorter_length, shorter), (longer_length, longer)] = texts;
    let mut fragments: Vec<&str> = shorter.split(|c: char| !c.is_alphanumeric()).collect();
    fragments.retain(|fragment| !fragment.is_empty());
    fragments.sort_by_key(|fragment| Reverse(fragment.len()));
    let (mut remaining, mut searched, mut matched) = (longer.into_bytes(), HashMap::default(), 0);
    for fragment in fragments {
        let start = searched.entry(fragment).or_insert(0);
        let match_offset = memmem::find(&remaining[*start..], fragment.as_bytes());
        *start = match_offset.map_or(remaining.len(), |index| *start + index + fragment.len());
        if match_offset.is_some() {
            remaining[*start - fragment.len()..*start].fill(0);
            matched += letters(fragment);
        }
    }
    (shorter_length + longer_length - 2 * matched) as f64 / (shorter_length + longer_length).max(1) as f64
}

#[cfg(test)]
mod tests {
    use rapidfuzz::distance::{lcs_seq, levenshtein};

    #[test]
    fn bit_parallel_distances_match_rapidfuzz() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..200 {
            let texts =
                [(); 2].map(|()| Vec::from_iter((0..random.usize(..700)).map(|_| random.char('一'..='七'))));
            let [a, b] = texts.each_ref().map(|text| text.iter().copied());
            assert_eq!(
                super::compute_edit_distance(&texts[0], &texts[1], &()),
                levenshtein::distance(a.clone(), b.clone())
            );
            assert_eq!(super::compute_subsequence_length(&texts, &()), lcs_seq::similarity(a, b));
        }
    }
}
