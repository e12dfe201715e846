//! jieba's dictionary as a double-array trie, read in place from the executable.
//!
//! The file has each character's code, and then the nodes. A node is a word prefix. Its child for a character is at its
//! base plus that character's code.

use std::hint::select_unpredictable;

use textral_common::UNIFIED_HAN;

use crate::util::prefetch;

static FILE: &[u8] = include_bytes!("../../assets/words.trie");
const CODE_BITS: u32 = 14;
const CHARACTERS: usize = *UNIFIED_HAN.end() as usize + 1 - *UNIFIED_HAN.start() as usize;
const NODES_START: usize = 2 * CHARACTERS;
const NODE_BYTES: usize = 5;

/// The code of a character that is not in `UNIFIED_HAN`. No word has it.
pub(super) const NOT_HAN: u16 = 0;
/// The code of a Chinese character that is in no word.
const RARE: u16 = 1;

/// The code of the code point `character`.
#[inline(always)]
pub(super) fn get_code(character: u32) -> u16 {
    let index = (character as usize).wrapping_sub(*UNIFIED_HAN.start() as usize);
    let code = u16::from_le_bytes(FILE[..NODES_START].as_chunks().0[index.min(CHARACTERS - 1)]);
    select_unpredictable(index < CHARACTERS, code, NOT_HAN)
}

/// The code of a Chinese character, also one outside `UNIFIED_HAN`.
pub(super) fn get_han_code(character: char) -> u16 {
    get_code(character.into()).max(RARE)
}

/// From the low bits: the character's code, whether it is a word, and the base. It is zero if no word has this prefix.
#[derive(Clone, Copy, Default)]
pub(super) struct Node(u64);

impl Node {
    #[inline(always)]
    pub fn from_first_code(code: u16) -> Self {
        Self::from_index(code.into())
    }

    #[inline(always)]
    pub fn get_child(self, code: u16) -> Self {
        let child = Self::from_index(self.get_base() + usize::from(code));
        Self(select_unpredictable(child.0 % (1 << CODE_BITS) == u64::from(code), child.0, 0))
    }

    /// Prefetches the child for `code`.
    #[inline(always)]
    pub fn prefetch_child(self, code: u16) {
        prefetch(FILE, NODES_START + NODE_BYTES * (self.get_base() + usize::from(code)));
    }

    #[inline(always)]
    pub fn has_children(self) -> bool {
        self.get_base() != 0
    }

    #[inline(always)]
    pub fn is_word(self) -> bool {
        self.0 >> CODE_BITS & 1 == 1
    }

    #[inline(always)]
    fn get_base(self) -> usize {
        (self.0 >> (CODE_BITS + 1)) as usize
    }

    #[inline(always)]
    fn from_index(index: usize) -> Self {
        // Includes the three preceding bytes, so that one 8-byte load suffices.
        let bytes =
            FILE[NODES_START - 3 + NODE_BYTES * index..].first_chunk().expect("the embedded trie is valid");
        Self(u64::from_le_bytes(*bytes) >> 24)
    }
}

/// Every word.
#[cfg(test)]
pub(super) fn list_words() -> Vec<String> {
    use std::collections::HashMap;

    let characters: HashMap<u16, char> = UNIFIED_HAN.map(|c| (get_code(c.into()), c)).collect();
    let mut children = HashMap::<usize, Vec<u16>>::new();
    for index in 1 << CODE_BITS..(FILE.len() - NODES_START) / NODE_BYTES {
        let code = (Node::from_index(index).0 % (1 << CODE_BITS)) as u16;
        children.entry(index - usize::from(code)).or_default().extend((code != NOT_HAN).then_some(code));
    }
    let mut open =
        Vec::from_iter(UNIFIED_HAN.map(|c| (c.to_string(), Node::from_first_code(get_code(c.into())))));
    let mut words = Vec::new();
    while let Some((start, node)) = open.pop() {
        let codes = children.get(&node.get_base()).into_iter().flatten();
        open.extend(codes.map(|code| (format!("{start}{}", characters[code]), node.get_child(*code))));
        words.extend(node.is_word().then_some(start));
    }
    words
}
