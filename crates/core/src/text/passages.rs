//! Splits a long text into passages that can each be classified.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// About 130 English words, or 270 Chinese characters.
const PASSAGE_BYTES: usize = 800;
/// Above this count, the passages get longer.
const MAX_PASSAGES: usize = 200;

/// The byte range of each passage. They cover the text, have about equal lengths, and end at a nearby paragraph or
/// sentence boundary if there is one.
pub fn passages(text: &str) -> Vec<Range<usize>> {
    split_into_segments(text, ((text.len() + PASSAGE_BYTES / 2) / PASSAGE_BYTES).clamp(1, MAX_PASSAGES))
}

/// Like [`passages`], with exactly `count` ranges.
pub(crate) fn split_into_segments(text: &str, count: usize) -> Vec<Range<usize>> {
    let search_radius = (text.len() / count / 3).min(PASSAGE_BYTES);
    let boundaries = (1..count).map(|index| {
        let ideal = text.len() / count * index;
        let [start, end] =
            [ideal - search_radius, ideal + search_radius].map(|offset| text.floor_char_boundary(offset));
        let best = |segments: &mut dyn Iterator<Item = (usize, &str)>| {
            let ends = segments.map(|(offset, segment)| (start + offset + segment.len(), segment));
            ends.map(|(offset, segment)| {
                (rank_boundary(segment, &text[..offset], &text[offset..]), offset.abs_diff(ideal), offset)
            })
            .min()
        };
        // Word segmentation is slow, so it is only the fallback.
        let is_pause = |c: char| c.is_whitespace() || matches!(c, '。' | '！' | '？' | '，');
        let pause = best(&mut text[start..end].match_indices(is_pause))
            .filter(|&(boundary_rank, ..)| boundary_rank < 3);
        pause
            .or_else(|| best(&mut text[start..end].split_word_bound_indices()))
            .map_or(end, |(.., offset)| offset)
    });
    let bounds: Vec<usize> = [0].into_iter().chain(boundaries).chain([text.len()]).collect();
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The cost of splitting after `piece`. Lower is better.
fn rank_boundary(segment: &str, before: &str, after: &str) -> u8 {
    let is_space = segment.starts_with(char::is_whitespace);
    let ends_sentence = || {
        before[before.floor_char_boundary(before.len().saturating_sub(16))..]
            .trim_end()
            .ends_with(['.', '!', '?', '。', '！', '？'])
    };
    match segment {
        _ if after.starts_with(char::is_whitespace) => 4,
        "\n" | "\r\n" if ends_sentence() => 0,
        "。" | "！" | "？" => 1,
        _ if is_space && ends_sentence() => 1,
        _ if is_space || segment == "，" => 2,
        _ => 3,
    }
}
