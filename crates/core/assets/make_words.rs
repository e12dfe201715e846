//! Makes `assets/words.trie` from jieba's dictionary. `src/text/trie.rs` describes the format.
//!
//! `cargo run --release -p textral-core --example make_words < dict.txt > crates/core/assets/words.trie`

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::error::Error;
use std::io::{self, Write};

const HAN: std::ops::RangeInclusive<char> = '\u{4E00}'..='\u{9FFF}';
const CODES: usize = 1 << 14;

fn main() -> Result<(), Box<dyn Error>> {
    let mut words = BTreeMap::<Vec<char>, u32>::new();
    for line in io::stdin().lines() {
        if let [word, frequency, ..] = Vec::from_iter(line?.split(' '))[..] {
            words.insert(word.chars().collect(), frequency.parse()?);
        }
    }
    words.retain(|word, _| word.iter().all(|c| HAN.contains(c)));

    let codes = assign_codes(&words);
    let mut children = BTreeMap::<&[char], BTreeSet<usize>>::new();
    for word in words.keys() {
        (1..word.len())
            .for_each(|end| _ = children.entry(&word[..end]).or_default().insert(codes[&word[end]]));
    }
    let bases = assign_bases(&children);
    let mut nodes = vec![0_u64; bases.values().max().unwrap_or(&0) + CODES];
    for start in children.keys().copied().chain(words.keys().map(Vec::as_slice)) {
        let (last, parent) = start.split_last().ok_or("a word is empty")?;
        let is_word = usize::from(words.contains_key(start));
        let (base, check) = bases.get(parent).map_or((0, CODES - 1), |&base| (base, codes[last]));
        nodes[base + codes[last]] = (check + CODES * (is_word + 2 * bases.get(start).unwrap_or(&0))) as u64;
    }

    assert!(codes.len() + 2 < CODES && nodes.len() < 1 << 25);
    let mut file = Vec::from_iter(HAN.flat_map(|c| (*codes.get(&c).unwrap_or(&1) as u16).to_le_bytes()));
    file.extend(nodes.into_iter().flat_map(|node| node.to_le_bytes().into_iter().take(5)));
    Ok(io::stdout().write_all(&file)?)
}

/// Numbers the characters from 2 on, the commonest first, so that common words lie close together.
fn assign_codes(words: &BTreeMap<Vec<char>, u32>) -> HashMap<char, usize> {
    let mut uses = BTreeMap::<char, u32>::new();
    for (word, frequency) in words {
        word.iter().for_each(|&c| *uses.entry(c).or_default() += frequency);
    }
    let mut characters = Vec::from_iter(uses);
    characters.sort_by_key(|&(_, uses)| Reverse(uses));
    characters.into_iter().map(|(c, _)| c).zip(2..).collect()
}

/// Gives each parent a base of its own, at which its children's places are all free.
fn assign_bases<'a>(children: &BTreeMap<&'a [char], BTreeSet<usize>>) -> HashMap<&'a [char], usize> {
    let mut parents = Vec::from_iter(children.iter().map(|(&parent, codes)| (parent, Vec::from_iter(codes))));
    parents.sort_by_key(|(_, codes)| (Reverse(codes.len()), *codes[0]));
    let (mut is_occupied, mut used, mut bases) = (vec![false; 1 << 22], HashSet::new(), HashMap::new());
    is_occupied[..CODES].fill(true);
    for same_size_parents in parents.chunk_by(|a, b| a.1.len() == b.1.len() && (a.1.len() > 1 || a.1 == b.1))
    {
        // What had no room for the last parent hardly has any for the next.
        let mut base = 1;
        for (parent, codes) in same_size_parents {
            while codes.iter().any(|&code| is_occupied[base + code]) || !used.insert(base) {
                base += 1;
            }
            codes.iter().for_each(|&code| is_occupied[base + code] = true);
            bases.insert(*parent, base);
        }
    }
    bases
}
