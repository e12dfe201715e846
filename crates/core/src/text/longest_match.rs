//! Splits Chinese at the longest dictionary word, from left to right.
//!
//! A walk from word to word stalls on cache misses and branch mispredictions. Here the longest word is first found at
//! every character, one level of the trie at a time.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::trie::{NOT_HAN, Node};
use super::word_lists::WordLists;

/// The prefetch distance, in lookups.
const PREFETCH_DISTANCE: usize = 48;

/// The byte ranges of the words in many runs of `text`. `offsets` and `codes` have an item for each character, and a
/// `NOT_HAN` for each run's end.
pub(super) fn find_longest_matches(
    text: &str,
    offsets: &[u32],
    codes: &[u16],
    lists: &WordLists,
) -> Vec<Range<u32>> {
    let (lengths, has_lists) = (find_longest_lengths(codes), !lists.is_empty());
    let (mut words, mut word_count, mut index) = (vec![0..0; codes.len()], 0, 0);
    while index + 1 < codes.len() {
        let (start, is_word, mut length) =
            (offsets[index], codes[index] != NOT_HAN, usize::from(lengths[index]));
        if has_lists && is_word {
            length = length.max(lists.count_longest_entry(&text[start as usize..]));
        }
        index += length;
        // Branchless filter: each is written, and `word_count` advances only to keep it.
        words[word_count] = start..offsets[index];
        word_count += usize::from(is_word);
    }
    words.truncate(word_count);
    words
}

/// For each character, the length of the longest word that starts with it, and at least 1.
fn find_longest_lengths(codes: &[u16]) -> Vec<u8> {
    let mut lengths = vec![1; codes.len()];
    // The start and the node of each prefix that can be extended.
    let (mut prefixes, mut count) = (vec![(0, Node::default()); codes.len()], 0);
    for pair in codes.windows(2).take(PREFETCH_DISTANCE) {
        Node::from_first_code(pair[0]).prefetch_child(pair[1]);
    }
    for (start, (pair, length)) in codes.windows(2).zip(&mut lengths).enumerate() {
        if let Some(&[first, second]) = codes.get(start + PREFETCH_DISTANCE..start + PREFETCH_DISTANCE + 2) {
            Node::from_first_code(first).prefetch_child(second);
        }
        let node = Node::from_first_code(pair[0]).get_child(pair[1]);
        (*length, prefixes[count]) = (1 + u8::from(node.is_word()), (start, node));
        count += usize::from(node.has_children());
    }
    let mut length = 2;
    while count > 0 {
        let previous_count = std::mem::take(&mut count);
        for &(start, node) in &prefixes[..previous_count.min(PREFETCH_DISTANCE)] {
            node.prefetch_child(codes[start + length]);
        }
        for index in 0..previous_count {
            let (start, node) = prefixes[(previous_count - 1).min(index + PREFETCH_DISTANCE)];
            node.prefetch_child(codes[start + length]);
            let (start, node) = prefixes[index];
            let node = node.get_child(codes[start + length]);
            lengths[start] = select_unpredictable(node.is_word(), length as u8 + 1, lengths[start]);
            prefixes[count] = (start, node);
            count += usize::from(node.has_children());
        }
        length += 1;
    }
    lengths
}
