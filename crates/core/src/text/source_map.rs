//! Maps offsets in the normalised text to offsets in the source text.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::normalize::{NormalText, Writer};

/// A normalised text with a map to its source offsets.
///
/// ```
/// # use textral_core as textral;
/// let written = "The  ＧＤＰ of 經\n濟";
/// let located = textral::text::LocatedText::new(written);
/// assert_eq!(located.normal().as_str(), "the gdp of 经济");
/// assert_eq!(&written[located.source(4..7)], "ＧＤＰ");
/// ```
#[derive(Debug, Clone)]
pub struct LocatedText {
    normal: NormalText,
    segments: Vec<Segment>,
}

/// A run of characters whose byte lengths are unchanged, or one cluster whose length changes.
#[derive(Debug, Clone)]
struct Segment {
    normal: Range<usize>,
    source: Range<usize>,
    is_byte_aligned: bool,
}

impl LocatedText {
    /// Normalises `text`.
    pub fn new(text: &str) -> Self {
        let first = Self::write(Writer::with_capacity(text.len()), text);
        let (writer, segments) =
            first.0.restart_joining_spaced().map_or(first, |second_pass| Self::write(second_pass, text));
        Self { normal: writer.finish(), segments }
    }

    fn write(mut writer: Writer, text: &str) -> (Writer, Vec<Segment>) {
        let mut segments = Vec::<Segment>::new();
        for (offset, cluster) in text.grapheme_indices(true) {
            let before = writer.as_str().len();
            if cluster.is_ascii() {
                writer.extend(cluster.chars());
            } else {
                writer.extend(cluster.nfkc());
            }
            let written = &writer.as_str()[before..];
            let (trimmed, end) = (written.trim_start_matches(' '), before + written.len());
            let is_byte_aligned = trimmed.len() == cluster.len()
                && [trimmed, cluster].iter().all(|text| text.chars().nth(1).is_none());
            let segment = Segment {
                normal: end - trimmed.len()..end,
                source: offset..offset + cluster.len(),
                is_byte_aligned,
            };
            match segments.last_mut() {
                _ if trimmed.is_empty() => {}
                Some(last)
                    if last.is_byte_aligned
                        && is_byte_aligned
                        && end - last.normal.end == segment.source.end - last.source.end =>
                {
                    (last.normal.end, last.source.end) = (end, segment.source.end);
                }
                _ => segments.push(segment),
            }
        }
        (writer, segments)
    }

    /// The normalised text.
    pub fn normal(&self) -> &NormalText {
        &self.normal
    }

    /// The byte range in the source text for the range `word` of the normalised text.
    ///
    /// # Panics
    /// If `word` ends outside the normalised text.
    pub fn source(&self, word: Range<usize>) -> Range<usize> {
        let segment = |offset: usize| {
            &self.segments[self.segments.partition_point(|segment| segment.normal.end <= offset)]
        };
        let (first, last) = (segment(word.start), segment(word.end.saturating_sub(1)));
        let map_offset =
            |segment: &Segment, distance: usize| if segment.is_byte_aligned { distance } else { 0 };
        first.source.start + map_offset(first, word.start.saturating_sub(first.normal.start))
            ..last.source.end - map_offset(last, last.normal.end - word.end)
    }
}
