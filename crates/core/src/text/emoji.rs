//! Emoji are words.

/// Each line has emoji, a colon, and the words for what they express. Their Unicode names describe only the picture.
const EXPRESSIONS: &str = include_str!("../../assets/emoji.txt");

/// The emoji that a Unicode word segment is, without its skin tone or the parts that are joined to it.
pub(crate) fn find_base_emoji(segment: &str) -> Option<&str> {
    let is_modifier = |c| matches!(c, '\u{FE0F}' | '\u{200D}' | '\u{1F3FB}'..='\u{1F3FF}');
    segment.split(is_modifier).next().filter(|base| is_emoji(base))
}

pub(crate) fn is_emoji(word: &str) -> bool {
    // Excludes © and ®, and spares other words the lookup.
    word.starts_with(|c| c > '®') && emojis::get(word).is_some()
}

/// English words for an emoji.
pub(crate) fn describe_emoji(word: &str) -> Option<&'static str> {
    let name = emojis::get(word)?.name();
    let mut lines = EXPRESSIONS.lines().filter_map(|line| line.split_once(": "));
    Some(lines.find(|(emoji, _)| emoji.contains(word)).map_or(name, |(_, words)| words))
}
