//! Removes what documents share although it is not their subject: addresses, handles and boilerplate.

use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

/// The start of a document names its subject, and this bounds the memory for each.
const MAX_TEXT_BYTES: usize = 6000;
/// A sentence is boilerplate if this many different texts have it, and also this fraction of them.
const MIN_BOILERPLATE_COUNT: usize = 8;
const MIN_BOILERPLATE_FRACTION: f32 = 0.01;
/// The letters of about four words.
const MIN_CONTENT_BYTES: usize = 20;

/// `texts` must be distinct. One that is hardly more than boilerplate keeps it, and so is found to be a near-duplicate.
pub(super) fn clean_texts(texts: &[&str]) -> Vec<String> {
    let texts: Vec<String> = texts
        .par_iter()
        .map(|text| remove_addresses(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)]))
        .collect();
    let mut frequencies = HashMap::<u64, (usize, usize)>::default();
    for (index, text) in texts.iter().enumerate() {
        for (_, hash) in iter_sentences(text) {
            let (count, last_index) = frequencies.entry(hash).or_insert((1, index));
            (*count, *last_index) = (*count + usize::from(*last_index != index), index);
        }
    }
    let min_count = MIN_BOILERPLATE_COUNT.max((MIN_BOILERPLATE_FRACTION * texts.len() as f32) as usize);
    let remove_boilerplate = |text: String| {
        let kept = iter_sentences(&text).filter(|(_, hash)| frequencies[hash].0 < min_count);
        let kept = String::from_iter(kept.map(|(sentence, _)| sentence));
        if kept.matches(char::is_alphabetic).map(str::len).sum::<usize>() >= MIN_CONTENT_BYTES {
            kept
        } else {
            text
        }
    };
    texts.into_par_iter().map(remove_boilerplate).collect()
}

/// Each sentence or line, with the hash of its letters, so that a changed date or number makes no difference.
fn iter_sentences(text: &str) -> impl Iterator<Item = (&str, u64)> {
    text.split_inclusive(['\n', '.', '!', '?', '。', '！', '？'])
        .map(|sentence| (sentence, xxh3_64(sentence.replace(|c: char| !c.is_alphabetic(), "").as_bytes())))
}

/// An address ends at a space, or where Chinese text resumes. A handle may be Chinese, and then ends at punctuation.
fn remove_addresses(text: &str) -> String {
    let (mut kept, mut is_in_handle) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive(|c: char| !c.is_ascii_graphic()) {
        let token = piece.trim_end_matches(|c: char| !c.is_ascii_graphic());
        let ending = &piece[token.len()..];
        let has_entity = ["&lt;", "&gt;", "&amp;", "&quot;"].iter().any(|entity| token.contains(entity));
        let is_address =
            has_entity || token.contains("://") || token.starts_with("www.") || token.contains('@');
        is_in_handle = (is_in_handle || token.ends_with('@')) && ending.starts_with(char::is_alphabetic);
        kept.push_str(if is_in_handle {
            ""
        } else if is_address {
            ending
        } else {
            piece
        });
    }
    kept
}
